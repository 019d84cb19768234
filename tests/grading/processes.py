"""Commands in processes of their own, forked from one that has loaded nbgrader already."""

import multiprocessing
import os
import sys
import sysconfig

from nbgrader.apps import nbgraderapp

from mlnotes.cli import main

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["nbgrader.apps.nbgraderapp", "mlnotes.grading.grader"])


def start_grading(course, archive):
    process = FORKS.Process(target=_mlnotes, args=("grade", archive, "--course", course.root))
    process.start()
    return process


def nbgrader(course, *arguments):
    """Run one of nbgrader's own commands in the course."""
    process = FORKS.Process(target=_nbgrader, args=(course.root, *arguments))
    process.start()
    assert exit_code(process) == 0


def exit_code(process):
    process.join()
    return process.exitcode


def _mlnotes(*arguments):
    sys.stdout = open(os.devnull, "w")  # noqa: SIM115
    sys.exit(main(list(map(str, arguments))))


def _nbgrader(folder, *arguments):
    os.chdir(folder)
    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    sys.argv = ["nbgrader", *arguments]
    nbgraderapp.main()
