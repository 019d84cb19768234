"""The `mlnotes` command. It only parses: each command imports its work when it runs."""

import io
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path


def main(argv: list[str] | None = None) -> int:
    """Run one command, and return its exit code."""
    parser = _parser()
    args, rest = parser.parse_known_args(argv)
    args.rest = rest
    if args.command is None:
        parser.print_help()
        return 2 if args.rest else 0
    if args.rest and args.command not in (_start, _teach):
        parser.error(f"unrecognized arguments: {' '.join(args.rest)}")
    if isinstance(sys.stdout, io.TextIOWrapper):  # not every console can show ✓ and θ
        sys.stdout.reconfigure(errors="replace")
    # nbformat imports jsonschema, which imports this if it can. It takes a second to load, for a
    # kind of address that notebooks do not use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]

    from mlnotes.course.lessons import CourseError

    try:
        return args.command(args)
    except (CourseError, OSError) as error:
        print(f"mlnotes: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nmlnotes: interrupted.", file=sys.stderr)
        return 130


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="mlnotes", description="A hands-on machine-learning course.")
    parser.add_argument(
        "--version", action="store_const", dest="command", const=_version, help="show the version"
    )
    parser.set_defaults(command=None)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def add(command: Callable[[Namespace], int], name: str, summary: str) -> ArgumentParser:
        child = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        child.set_defaults(command=command)
        return child

    def add_lab(command: Callable[[Namespace], int], name: str, summary: str, default: str) -> None:
        child = add(command, name, summary)
        child.usage = f"mlnotes {name} [DIR] [JUPYTERLAB OPTIONS]"
        child.epilog = f"DIR defaults to {default}. Try --no-browser or --port 8899."

    add_lab(_start, "start", "Copy missing lessons into DIR and open JupyterLab.", "my-course")

    check = add(_check, "check", "Run your notebooks and print the score of each exercise.")
    check.add_argument(
        "paths", nargs="*", type=Path, metavar="PATH", help="notebooks, folders or lessons' numbers"
    )

    update = add(_update, "update", "Put your work into the newest edition of each lesson.")
    update.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="default: my-course")

    reset = add(_reset, "reset", "Make a lesson blank again, keeping a backup.")
    reset.add_argument("notebook", type=Path, metavar="NOTEBOOK", help="or a lesson's number")
    for child in (update, reset):
        child.add_argument("--force", action="store_true", help="even if it is open in JupyterLab")

    add_lab(_teach, "teach", "Make an nbgrader course in DIR and open Formgrader.", "my-class")

    grade = add(_grade, "grade", "Grade a zip or a folder of submissions.")
    grade.add_argument("submissions", type=Path, metavar="SUBMISSIONS")
    grade.add_argument(
        "--timeout", type=_seconds, metavar="SECONDS", help="of processor time, kept for the course"
    )
    grade.add_argument(
        "--no-sandbox", action="store_true", help="let the students' code do all that you can"
    )
    grade.add_argument(
        "--lesson", metavar="NAME", help="the assignment meant, where that is unclear"
    )
    whose = grade.add_mutually_exclusive_group()
    whose.add_argument("--student", metavar="NAME", help="it is all this student's work")
    whose.add_argument("--inside", metavar="FOLDER", help="the students are in this folder of it")

    accept = add(_accept, "accept", "Make scores that are held for review final.")
    accept.add_argument("students", nargs="*", metavar="STUDENT", help="as in grades.csv")
    accept.add_argument("--all", action="store_true", help="every score that needs review")
    accept.add_argument("--lesson", metavar="NAME", help="its name or number; default: all")

    export = add(_export, "export", "Write the grades for Canvas, Moodle or a spreadsheet.")
    export.add_argument(
        "sheet", nargs="?", type=Path, metavar="SHEET", help="the LMS's grade sheet, to fill in"
    )
    export.add_argument("--lesson", metavar="NAME", help="its name or number; default: all")
    export.add_argument("--column", metavar="TITLE", help="the Canvas assignment to fill in")
    export.add_argument(
        "--points", type=_points, metavar="NUMBER", help="the column's maximum, to scale scores to"
    )
    export.add_argument(
        "--match",
        type=_pair,
        action="append",
        default=[],
        metavar="STUDENT=ID",
        help="a student in grades.csv, and their id in the sheet",
    )
    export.add_argument("-o", "--output", type=Path, metavar="FILE", help="the CSV to write")
    for child in (commands.choices["teach"], grade, accept, export):
        child.add_argument(
            "--course", type=Path, default=Path("my-class"), metavar="DIR", help="default: my-class"
        )

    build = add(_build, "build", "Regenerate notebooks/ from solutions/, in a checkout.")
    build.add_argument("lessons", nargs="*", metavar="LESSON", help="default: every lesson")
    build.add_argument("--run", action="store_true", help="run the solutions and save the outputs")
    return parser


def _seconds(text: str) -> float:
    if not re.fullmatch(r"\d{0,6}\.?\d+", text) or not float(text):
        raise ArgumentTypeError(f"{text} is not a number of seconds above 0")
    return float(text)


def _points(text: str) -> float:
    if not re.fullmatch(r"\d{1,6}(\.\d\d?)?", text) or not float(text):
        raise ArgumentTypeError(f"{text} is not a plain number above 0, such as 1000 or 7.5")
    return float(text)


def _pair(text: str) -> tuple[str, str]:
    student, _, id = text.rpartition("=")
    if not (student and id):
        raise ArgumentTypeError(f"{text} is not of the form STUDENT=ID")
    return student, id


def _version(args: Namespace) -> int:
    from importlib.metadata import version

    print(f"mlnotes {version('mlnotes')}")
    return 0


def _start(args: Namespace) -> int:
    from mlnotes.course.launch import split_folder, start

    return start(*split_folder(args.rest))


def _check(args: Namespace) -> int:
    from mlnotes.course.folder import default_folder
    from mlnotes.grading.commands.check import check_paths

    return 0 if check_paths(args.paths or [default_folder()]) else 1


def _update(args: Namespace) -> int:
    from mlnotes.course.folder import default_folder, update

    return 0 if update(args.folder or default_folder(), args.force) else 1


def _reset(args: Namespace) -> int:
    from mlnotes.course.folder import reset

    reset(args.notebook, args.force)
    return 0


def _teach(args: Namespace) -> int:
    from mlnotes.course.launch import split_folder
    from mlnotes.grading.commands.teach import teach

    folder, options = split_folder(args.rest)
    return teach(folder or args.course, options)


def _grade(args: Namespace) -> int:

    from mlnotes.grading.commands.grade import grade

    options = {name: vars(args)[name] for name in ("timeout", "student", "inside", "lesson")}
    grade(args.submissions, args.course, confined=not args.no_sandbox, **options)
    return 0


def _accept(args: Namespace) -> int:
    from mlnotes.course.lessons import CourseError
    from mlnotes.grading.commands.accept import accept

    if bool(args.students) == args.all:
        raise CourseError("Name the students whose scores to accept, or else give --all.")
    return 0 if accept(args.course, args.students, args.lesson) else 1


def _export(args: Namespace) -> int:
    from mlnotes.grading.commands.export import export

    matches = dict(args.match)
    export(args.course, args.sheet, args.lesson, args.column, args.output, args.points, matches)
    return 0


def _build(args: Namespace) -> int:
    from mlnotes.course.authoring import build

    for name in build(Path(), args.lessons, args.run):
        print(f"Built {name}")
    return 0
