"""What nbgrader's gradebook has no place for: who sent which file, and what the checks said.

These tables live in gradebook.db beside nbgrader's own, so that one transaction covers both.
"""

import re
import secrets
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from nbgrader import api, dbutil

import mlnotes
from mlnotes.course.lessons import CourseError
from mlnotes.grading.assignments import digest
from mlnotes.paths import DATA

TABLES = sql.MetaData()
STUDENTS = sql.Table(  # a `Student` for each account
    "mlnotes_person",
    TABLES,
    sql.Column("account", sql.String(128), primary_key=True),
    *(sql.Column(name, sql.Text) for name in ("student", "name", "lms")),
)
FILES = sql.Table(  # each row is a `SubmittedFile`
    "mlnotes_file",
    TABLES,
    sql.Column("id", sql.String(32), primary_key=True),
    *(sql.Column(n, sql.Text) for n in ("account", "path", "digest", "key", "problem", "note")),
    *(sql.Column(name, sql.BigInteger) for name in ("attempt", "modified")),
    *(sql.Column(name, sql.Boolean) for name in ("late", "blank")),
    sql.Column("batch", sql.Integer),
    sql.Column("timestamp", sql.DateTime),
)
RUNS = sql.Table(  # the last grading of each student's work on each notebook
    "mlnotes_run",
    TABLES,
    *(sql.Column(name, sql.String(256), primary_key=True) for name in ("account", "key")),
    sql.Column("file", sql.Text),  # the id of the file that was run
    sql.Column("stamp", sql.Text),  # the assignment's, at the time
    sql.Column("trouble", sql.Text),  # limits that it hit, and signs of tampering
    sql.Column("notes", sql.JSON),  # the repairs that the notebook needed
    sql.Column("cells", sql.JSON),  # the answer and its result for each cell with points
    sql.Column("checks", sql.Text),  # `checks_version`, at the time
    sql.Column("doubts", sql.JSON),  # the reasons to hold the score
    sql.Column("review", sql.JSON),  # what has been done to settle them: see review.py
)
SETTINGS = sql.Table(
    "mlnotes_setting",
    TABLES,
    sql.Column("name", sql.String(32), primary_key=True),
    sql.Column("value", sql.JSON),
)
THE_RUN = (RUNS.c.account == sql.bindparam("who")) & (RUNS.c.key == sql.bindparam("what"))
FIND_RUN, UPDATE_RUN = RUNS.select().where(THE_RUN), RUNS.update().where(THE_RUN)


@dataclass(frozen=True, slots=True)
class Student:
    """`id` is the LMS's, or else the name of their folder. `lms` is "canvas", "moodle" or ""."""

    id: str
    name: str
    lms: str = ""

    def __str__(self) -> str:
        return self.id if self.name in ("", self.id) else f"{self.name} ({self.id})"

    @property
    def anonymous(self) -> bool:
        return self.lms == "canvas" and not self.name and self.id.startswith("anon_")


@dataclass(slots=True)
class SubmittedFile:
    """One file that a student has handed in, whether or not it can be graded."""

    account: str
    path: str  # in its batch
    digest: str = ""  # empty if there were no bytes to keep
    key: str = ""  # empty if its assignment is unknown
    problem: str = ""  # the status of a file that cannot be graded
    note: str = ""
    attempt: int = 0  # Canvas's upload number, or the time of Moodle's download
    modified: int = 0
    late: bool = False
    blank: bool = False  # it has no answer that the student's other notebooks lack
    batch: int = 0  # counted from 1; negative if the file is dated before an earlier batch's
    timestamp: datetime | None = None  # from nbgrader's timestamp.txt
    id: str = ""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def kept_at(self) -> Path:
        """Where the course keeps the file as it came, under a name that is safe on any system."""
        ending = re.sub(r"[^\w.-]", "_", self.name, flags=re.ASCII)[-60:].rstrip(".")
        if not ending.lower().endswith((".ipynb", ".pdf", ".zip", ".docx", ".txt")):
            ending += ".txt"  # so that opening a student's page or program does not run it
        return Path("received", self.account, f"{self.digest[:10]}-{ending}")


@contextmanager
def connect(url: str, course_id: str, root: Path) -> Iterator[sql.Connection]:
    """A connection to the gradebook of the course in `root`, which is made if there is none."""
    engine = sql.create_engine(url, connect_args={"timeout": 60} if "sqlite:" in url else {})
    try:
        with engine.connect() as db:
            if SETTINGS.name not in (tables := sql.inspect(db).get_table_names()):
                _create_tables(db, tables)
            if not db.scalar(sql.select(api.Course.id).filter_by(id=course_id)):
                db.execute(sql.insert(api.Course).values(id=course_id))
            db.commit()
            yield db
    except sql.exc.DatabaseError as error:
        raise CourseError(f"The gradebook of {root} failed: {error.orig}") from error
    finally:
        engine.dispose()


def _create_tables(db: sql.Connection, existing: list[str]) -> None:
    """Add what is missing, in one transaction.

    nbgrader's `Gradebook` would leave half its tables if killed, and needs alembic on the PATH.
    """
    if db.dialect.name == "sqlite":
        db.exec_driver_sql("BEGIN")  # its driver would commit after every table
    if not existing:
        api.Base.metadata.create_all(db)
        MigrationContext.configure(db).stamp(ScriptDirectory(dbutil.ALEMBIC_DIR), "head")
    if RUNS.name in existing:  # a gradebook of format 1
        for column in RUNS.c["checks", "doubts", "review"]:
            kind = column.type.compile(db.dialect)
            db.exec_driver_sql(f"ALTER TABLE {RUNS.name} ADD COLUMN {column.name} {kind}")
    else:
        for table in ("grade", "comment"):  # without these, each look-up reads the whole class
            db.exec_driver_sql(f"CREATE INDEX mlnotes_{table} ON {table} (notebook_id)")
    TABLES.create_all(db)
    setting(db, "seed", secrets.randbits(32))


def setting(db: sql.Connection, name: str, new: Any = None) -> Any:
    """One of the course's settings, or None. A `new` value replaces it."""
    if new is not None:
        db.execute(SETTINGS.delete().filter_by(name=name))
        db.execute(SETTINGS.insert().values(name=name, value=new))
    return db.scalar(sql.select(SETTINGS.c.value).filter_by(name=name))


@cache
def checks_version() -> str:
    """A digest of all in this mlnotes that could change a score."""
    code = sorted(Path(mlnotes.__file__).parent.rglob("*.py"))
    return digest(*(path.read_bytes() for path in [*code, *sorted(DATA.glob("*.csv"))]))


def students(db: sql.Connection) -> dict[str, Student]:
    """Everyone who has handed something in, by account."""
    return {account: Student(*rest) for account, *rest in db.execute(STUDENTS.select())}


def files(db: sql.Connection) -> dict[str, list[SubmittedFile]]:
    """Every file ever handed in, by account."""
    found = defaultdict(list)
    for row in db.execute(FILES.select()):
        found[row.account].append(SubmittedFile(**row._asdict()))
    return found


def last_run(db: sql.Connection, file: SubmittedFile) -> Any:
    """The row of `RUNS` for this file's student and notebook, or None."""
    return db.execute(FIND_RUN, dict(who=file.account, what=file.key)).first()


def update_run(db: sql.Connection, file: SubmittedFile, /, **values: object) -> None:
    """Change the row that `last_run` gives."""
    db.execute(UPDATE_RUN, dict(values, who=file.account, what=file.key))
