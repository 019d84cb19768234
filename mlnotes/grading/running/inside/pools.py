"""Let `multiprocessing` work in the sandbox, which has no access to /dev/shm."""

import _multiprocessing
import ctypes
import mmap
import multiprocessing.heap
import os

from mlnotes.grading.running.inside.syscalls import libc, raise_on_error

MOST_WORKERS = 8  # a pool starts one for each core, which could pass the limit on processes


class UnnamedLock(_multiprocessing.SemLock):
    """Python's semaphore is a file in /dev/shm. This one is in memory that only forks inherit."""

    def __new__(
        cls, kind: int, value: int, maxvalue: int, *_: object, **__: object
    ) -> "UnnamedLock":
        memory = mmap.mmap(-1, mmap.PAGESIZE)
        address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        raise_on_error(libc().sem_init(ctypes.c_void_p(address), 1, value))
        lock = cls._rebuild(address, kind, maxvalue, None)
        lock.memory = memory
        return lock


def allow_pools() -> None:
    """Call this once, in the fork server, on Linux."""
    _multiprocessing.SemLock = UnnamedLock
    multiprocessing.heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    contexts = vars(multiprocessing.context)["_concrete_contexts"]
    contexts.update(dict.fromkeys(contexts, contexts["fork"]))  # only a fork has those locks
    vars(multiprocessing.context)["_default_context"]._default_context = contexts["fork"]
    cores = min(os.cpu_count() or 1, MOST_WORKERS)
    vars(os).update(cpu_count=lambda: cores, process_cpu_count=lambda: cores)
