"""`import mlnotes` and `mlnotes --help` beside `import numpy`, each in a new process."""

import functools
import statistics
import subprocess
import sys
from collections.abc import Iterator

from benchmarks.timing import Row, once

COMMANDS = {
    "import numpy": ["-c", "import numpy"],
    "import mlnotes": ["-c", "import mlnotes"],
    "mlnotes --help": ["-m", "mlnotes", "--help"],
}


def rows() -> Iterator[Row]:
    times: dict[str, list[float]] = {name: [] for name in COMMANDS}
    for _ in range(15):  # in turns, so that a busy moment falls on all three
        for name, arguments in COMMANDS.items():
            command = [sys.executable, *arguments]
            run = functools.partial(subprocess.run, command, check=True, capture_output=True)
            times[name].append(once(run))
    peer = statistics.median(times.pop("import numpy"))
    for name, taken in times.items():
        yield Row(f"`{name}`", statistics.median(taken), peer, "`import numpy`", 0.5)
