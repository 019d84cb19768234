"""Write files so that an interruption at any moment leaves each of them whole."""

import os
import secrets
import shutil
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path

BACKUPS = "backups"
PRIVATE = ".mlnotes"  # a folder beside the lessons, for the open tabs and the passed checks


def write(path: Path, data: bytes, *, sync: bool = True) -> None:
    """Give `path` these contents in one step, unless it has them already.

    `sync` waits for the disk. Turn it off for files that come in thousands and can be made again.
    """
    with suppress(FileNotFoundError):
        if path.read_bytes() == data:
            return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(data)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        try:
            os.replace(draft, path)
        except PermissionError as error:  # on Windows, while a spreadsheet has it open
            raise PermissionError(f"{path} cannot be replaced. Close it, and try again.") from error
    finally:
        draft.unlink(missing_ok=True)


def create(path: Path, data: bytes) -> bool:
    """Write `path` unless the name is taken, and say whether it was written."""
    if os.path.lexists(path):
        return False
    write(path, data)
    return True


def back_up(path: Path) -> Path:
    """Copy `path` into the backups folder beside it, under a name that no other backup has."""
    folder = path.parent / BACKUPS
    folder.mkdir(exist_ok=True)
    data, stem = path.read_bytes(), f"{path.stem}.{datetime.now():%Y-%m-%d-%H%M%S}"
    names = (folder / f"{stem}{f'-{n}' if n > 1 else ''}{path.suffix}" for n in count(1))
    backup = next(name for name in names if create(name, data))
    shutil.copymode(path, backup)
    return backup
