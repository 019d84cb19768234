"""Print the benchmark table: `python -m benchmarks [PART...]`."""

import argparse
import importlib
import pkgutil
from pathlib import Path

from benchmarks.timing import Row

PARTS = [
    module.name
    for module in pkgutil.iter_modules([str(Path(__file__).parent)])
    if not module.name.startswith("_") and module.name != "timing"
]


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds:,.1f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def line(row: Row) -> str:
    speed = target = ""
    if row.peer is not None:
        ratio = row.peer / row.ours
        speed = f"{ratio:.2f}×" if ratio < 10 else f"{ratio:.0f}×"
        if row.target is not None:
            target = f"{row.target:g}×: {'met' if ratio >= row.target else 'MISSED'}"
    cells = [row.what, duration(row.ours), row.beside, duration(row.peer), speed, target, row.note]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(PARTS)}")
    parts = parser.parse_args().parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}. Choose from {', '.join(PARTS)}.")
    print("| What | Ours | Beside | Theirs | Speed | Target | Note |")
    print("| --- | ---: | --- | ---: | ---: | --- | --- |")
    for part in parts:
        for row in importlib.import_module(f"benchmarks.{part}").rows():
            print(line(row), flush=True)


if __name__ == "__main__":
    main()
