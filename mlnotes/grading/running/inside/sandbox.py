"""Confine a child: it may read Python and the system's libraries, and write in one folder."""

import os
import platform
import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mlnotes
from mlnotes import paths
from mlnotes.grading.running.inside import syscalls

SYSTEM = [
    "/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share",
    "/usr/local/lib", "/nix/store", "/etc/ld.so.cache", "/etc/localtime", "/etc/fonts",
    "/dev/urandom", "/dev/zero", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu",
    "/System/Library", "/Library/Fonts", "/opt/homebrew/Cellar", "/usr/local/Cellar",
]  # fmt: skip


def why_not() -> str | None:
    """What keeps this machine from confining a process, if anything."""
    try:
        import nono_py
    except ImportError:
        return "the sandbox library, nono-py, needs Python 3.11 to 3.14 on Linux or macOS"
    if not nono_py.is_supported():
        return nono_py.support_info().details
    if sys.platform == "linux":
        if not nono_py.detect_abi().has_truncate:
            return "this Linux is too old to stop a program from emptying a file"
        if platform.machine() not in syscalls.MACHINES:
            return f"there is no system call filter for {platform.machine()}"
    return None


class Sandbox:
    """Worked out once in the fork server, and entered by each child."""

    def __init__(self, scratch: Path, private: list[Path]) -> None:
        import nono_py

        self.nono = nono_py
        self.scratch = scratch
        self.private = [path.resolve() for path in [*private, *solutions(), Path.home()]]
        self.listings: dict[str, list[str]] = {}  # of each folder that holds a private one
        self.allowed = nono_py.CapabilitySet()
        self.allowed.block_network()
        self.allowed.allow_file(os.devnull, nono_py.AccessMode.READ_WRITE)
        self.allowed.allow_path(str(scratch), nono_py.AccessMode.READ_WRITE)
        for library in libraries():
            for path in self.without_private(library):
                allow = self.allowed.allow_path if path.is_dir() else self.allowed.allow_file
                allow(str(path), nono_py.AccessMode.READ)

        self.mirror_packages(scratch.with_name("mirror"))
        if sys.platform == "linux":
            syscalls.seccomp_filter(platform.machine())  # cached, so no child builds it again

    def mirror_packages(self, mirror: Path) -> None:
        """Let a Python that a cell starts import from the folders that it cannot list.

        Each is mirrored as a folder of links, which grant nothing that their targets do not.
        """
        mirror.mkdir()
        self.allowed.allow_path(str(mirror), self.nono.AccessMode.READ)
        for folder, names in self.listings.items():
            copy = mirror / folder.lstrip("/")
            copy.mkdir(parents=True, exist_ok=True)
            for name in names:
                if os.path.join(folder, name) not in self.listings:
                    (copy / name).symlink_to(Path(folder, name))
        hidden = [entry for entry in map(os.path.realpath, sys.path) if entry in self.listings]
        os.environ["PYTHONPATH"] = os.pathsep.join(f"{mirror}{entry}" for entry in hidden)

    def without_private(self, path: Path) -> Iterator[Path]:
        """The path or, if a private folder lies in it, everything else there."""
        if path in self.private:
            return
        if not any(folder.is_relative_to(path) for folder in self.private):
            yield path
        elif path.is_dir():
            self.listings[str(path)] = os.listdir(path)
            for entry in path.iterdir():
                if not entry.is_symlink():
                    yield from self.without_private(entry)

    def enter(self) -> str | None:
        """Confine this process for good. Returns the reason if that could not be done."""
        os.environ["HOME"] = os.environ["MPLCONFIGDIR"] = str(self.scratch)
        sys.dont_write_bytecode = True
        self.keep_listings()
        try:
            if sys.platform == "linux":
                # scikit-learn finds its thread pools in this process's own list of libraries.
                # It is kept open, or Linux may make the file anew, without the permission.
                self.libraries = os.open("/proc/self/maps", os.O_RDONLY)
                self.allowed.allow_file("/proc/self/maps", self.nono.AccessMode.READ)
                self.nono.apply_seccomp(self.allowed)
                syscalls.close_the_gaps()
            else:
                self.nono.apply(self.allowed)
        except (RuntimeError, OSError) as error:
            return str(error)
        return None

    def keep_listings(self) -> None:
        """A folder that holds a private one cannot be listed, yet `import` has to list it.

        That is the case for site-packages whenever the solutions are installed in it.
        """
        listdir = os.listdir

        def remembered(path: Any = ".") -> Any:
            try:
                return listdir(path)
            except PermissionError:
                if (listing := self.listings.get(os.path.realpath(path))) is None:
                    raise
                return list(listing)

        os.listdir = sys.modules["posix"].listdir = remembered  # type: ignore[attr-defined]


def solutions() -> list[Path]:
    """The solutions in use, and the copy that even an editable install puts in site-packages."""
    copies = (Path(entry, "mlnotes", "bundled", "solutions") for entry in sys.path)
    return [paths.SOLUTIONS, *filter(os.path.isdir, copies)]


def libraries() -> list[Path]:
    """What Python needs to read. Not all of sys.path: an editable install puts a checkout there."""
    prefixes = {sys.prefix, sys.base_prefix}
    candidates: list[str | Path] = [
        *SYSTEM,
        *(Path(prefix, part) for prefix in prefixes for part in ("bin", "lib", "pyvenv.cfg")),
        *(sysconfig.get_path(part) for part in ("stdlib", "platstdlib", "purelib", "platlib")),
        *(entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))),
        site.getusersitepackages(),
        Path(mlnotes.__file__).parent,
        paths.DATA,
    ]
    return sorted({Path(path).resolve() for path in candidates if os.path.exists(path)})
