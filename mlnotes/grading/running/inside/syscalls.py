"""What Linux offers beyond the sandbox library. Elsewhere, these functions do nothing.

Landlock guards what is in files, and TCP. It still lets a process connect to a Unix socket, change
a file's permissions or times, and use root's powers. A seccomp filter closes those gaps.
"""

import ctypes
import errno
import platform
import signal
import struct
import sys
from functools import cache

MACHINES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}  # as seccomp names them

# The numbers of each call on the two machines above, from the kernel's headers.
REFUSED = {
    "socket": (41, 198), "connect": (42, 203), "io_uring_setup": (425, 425),
    "shmget": (29, 194), "shmat": (30, 196), "shmctl": (31, 195), "semget": (64, 190),
    "msgget": (68, 186), "msgsnd": (69, 189), "msgrcv": (70, 188), "msgctl": (71, 187),
    "mq_open": (240, 180), "memfd_create": (319, 279),
    "add_key": (248, 217), "request_key": (249, 218), "keyctl": (250, 219),
}  # fmt: skip
IGNORED = {  # these seem to succeed, because honest code such as shutil.copy calls them
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53), "fchmodat2": (452, 452),
    "chown": (92, None), "fchown": (93, 55), "lchown": (94, None), "fchownat": (260, 54),
    "utime": (132, None), "utimes": (235, None), "futimesat": (261, None), "utimensat": (280, 88),
    "setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7), "setxattrat": (463, 463),
    "removexattr": (197, 14), "lremovexattr": (198, 15), "fremovexattr": (199, 16),
    "removexattrat": (466, 466),
    "setsid": (112, 157), "setpgid": (109, 154),  # so that one signal ends the whole family
}  # fmt: skip
PRLIMIT = (302, 261)  # allowed on this process alone
SOCKETPAIR = (53, 199)  # allowed for streams, which asyncio needs: a datagram can go anywhere

LOAD, MASK, IF_EQUAL, IF_AT_LEAST, RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
NUMBER, MACHINE, FIRST_ARGUMENT, SECOND_ARGUMENT = 0, 4, 16, 24
ALLOW, PRETEND, REFUSE = 0x7FFF0000, 0x00050000, 0x00050000 | errno.EPERM
X32_CALLS, SOCK_STREAM = 0x40000000, 1
PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 1, 22, 36, 38
SECCOMP_MODE_FILTER, CAPABILITY_VERSION, CAP_DAC_OVERRIDE = 2, 0x20080522, 1 << 1


def adopt_orphans() -> None:
    """Become the parent of any descendant whose own parent ends, so that it can be found."""
    prctl(PR_SET_CHILD_SUBREAPER, 1)


def die_with_parent() -> None:
    prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def close_the_gaps() -> None:
    """Drop root's powers, and install the seccomp filter."""
    # Root keeps one power, to read a Python that another user owns. Landlock still applies.
    header, powers = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
    raise_on_error(libc().capget(header, powers))
    kept = powers[0] & CAP_DAC_OVERRIDE
    raise_on_error(libc().capset(header, (ctypes.c_uint32 * 6)(kept, kept)))

    code = seccomp_filter(platform.machine())
    instructions = ctypes.create_string_buffer(code)
    program = ctypes.create_string_buffer(
        struct.pack("HP", len(code) // 8, ctypes.addressof(instructions))
    )
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(program))


@cache
def seccomp_filter(machine: str) -> bytes:
    """The tables above as a BPF program. A jump gives the lines to skip if true, and if false."""
    column = list(MACHINES).index(machine)
    refuse, allow = (RETURN, 0, 0, REFUSE), (RETURN, 0, 0, ALLOW)
    lines = [(LOAD, 0, 0, MACHINE), (IF_EQUAL, 1, 0, MACHINES[machine]), refuse]
    lines += [(LOAD, 0, 0, NUMBER), (IF_AT_LEAST, 0, 1, X32_CALLS), refuse]
    for table, outcome in (REFUSED, REFUSE), (IGNORED, PRETEND):
        for numbers in table.values():
            if (number := numbers[column]) is not None:
                lines += [(IF_EQUAL, 0, 1, number), (RETURN, 0, 0, outcome)]
    lines += [(IF_EQUAL, 0, 4, PRLIMIT[column]), (LOAD, 0, 0, FIRST_ARGUMENT)]
    lines += [(IF_EQUAL, 1, 0, 0), refuse, allow]
    lines += [(IF_EQUAL, 0, 4, SOCKETPAIR[column]), (LOAD, 0, 0, SECOND_ARGUMENT)]
    lines += [(MASK, 0, 0, 0xF), (IF_EQUAL, 1, 0, SOCK_STREAM), refuse, allow]
    return b"".join(struct.pack("HBBI", *line) for line in lines)


def prctl(option: int, first: int, second: int = 0) -> None:
    if sys.platform == "linux":
        raise_on_error(libc().prctl(option, *map(ctypes.c_ulong, (first, second, 0, 0))))


def raise_on_error(status: int) -> None:
    if status != 0:
        raise OSError(ctypes.get_errno(), "the kernel refused to restrict the process")


@cache
def libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)
