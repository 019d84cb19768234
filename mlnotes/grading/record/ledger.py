"""What nbgrader's gradebook has no place for: who sent which file, and what the checks said.

These tables live in gradebook.db beside nbgrader's own, so that one transaction covers both.
An `account` is nbgrader's student id, and a `key` is "assignment/notebook".
"""

import contextlib
import re
import secrets
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from nbgrader import api, dbutil
from sqlalchemy import JSON, BigInteger, Boolean, Column, Connection, Integer, String, Table, Text

from mlnotes.course.lessons import CourseError
from mlnotes.grading.classroom import Classroom
from mlnotes.grading.collect.students import Student

TABLES = sql.MetaData()
PEOPLE = Table(
    "mlnotes_person",
    TABLES,
    Column("account", String(128), primary_key=True),
    *(Column(name, Text) for name in ("student", "name", "lms")),
)
FILES = Table(
    "mlnotes_file",
    TABLES,
    Column("id", String(32), primary_key=True),
    *(Column(name, Text) for name in ("account", "path", "digest", "key", "problem", "note")),
    *(Column(name, BigInteger) for name in ("attempt", "modified")),
    *(Column(name, Boolean) for name in ("late", "blank")),
    Column("batch", Integer),
    Column("timestamp", sql.DateTime),
)
RUNS = Table(
    "mlnotes_run",
    TABLES,
    *(Column(name, String(256), primary_key=True) for name in ("account", "key")),
    *(Column(name, Text) for name in ("file", "stamp", "trouble")),
    Column("notes", JSON),
    # By grade id: passed, mistake, text, answers, and a digest of what was marked.
    Column("cells", JSON),
    Column("checks", Text),  # a digest of the mlnotes that ran it
    Column("doubts", JSON),
    Column("review", JSON),  # see review.py
)
SETTINGS = Table(
    "mlnotes_setting",
    TABLES,
    Column("name", String(32), primary_key=True),
    Column("value", JSON),
)


@dataclass(slots=True)
class SubmittedFile:
    """One file handed in. `problem` is the status of one that cannot be graded, `note` the cause.

    `batch` counts runs of the grader, and `digest` is empty where there were no bytes to keep.
    """

    account: str
    path: str
    digest: str = ""
    key: str = ""
    problem: str = ""
    note: str = ""
    attempt: int = 0
    modified: int = 0
    late: bool = False
    blank: bool = False
    batch: int = 0
    timestamp: datetime | None = None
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


@contextlib.contextmanager
def open_gradebook(classroom: Classroom) -> Iterator[Connection]:
    """A connection to the course's gradebook, which is made if there is none."""
    url = classroom.layout.db_url
    engine = sql.create_engine(url, connect_args={"timeout": 60} if "sqlite:" in url else {})
    try:
        with engine.connect() as db:
            _create_tables(db, classroom.layout.course_id or "default_course")
            yield db
    except sql.exc.DatabaseError as error:
        raise CourseError(f"The gradebook of {classroom.root} failed: {error.orig}") from error
    finally:
        engine.dispose()


def _create_tables(db: Connection, course_id: str) -> None:
    """As nbgrader's Gradebook does, but whole or not at all, and with no program on the PATH."""
    tables = sql.inspect(db).get_table_names()
    if SETTINGS.name not in tables:
        if db.dialect.name == "sqlite":
            db.exec_driver_sql("BEGIN")  # its driver would commit after every table
        if not tables:
            from alembic.runtime.migration import MigrationContext
            from alembic.script import ScriptDirectory

            api.Base.metadata.create_all(db)
            MigrationContext.configure(db).stamp(ScriptDirectory(dbutil.ALEMBIC_DIR), "head")
        if RUNS.name in tables:  # format 1
            for column in RUNS.c["checks", "doubts", "review"]:
                kind = column.type.compile(db.dialect)
                db.exec_driver_sql(f"ALTER TABLE {RUNS.name} ADD COLUMN {column.name} {kind}")
        else:
            for table in ("grade", "comment"):  # or each look-up reads the whole class
                db.exec_driver_sql(f"CREATE INDEX mlnotes_{table} ON {table} (notebook_id)")
        TABLES.create_all(db)
        db.execute(SETTINGS.insert().values(name="seed", value=secrets.randbits(32)))
    if not db.scalar(sql.select(api.Course.id).where(api.Course.id == course_id)):
        db.execute(sql.insert(api.Course).values(id=course_id))
    db.commit()


def setting(db: Connection, name: str, new: Any = None) -> Any:
    """One of the course's settings, or None. A `new` value is kept from now on."""
    if new is not None:
        db.execute(SETTINGS.delete().filter_by(name=name))
        db.execute(SETTINGS.insert().values(name=name, value=new))
    return db.scalar(sql.select(SETTINGS.c.value).filter_by(name=name))


def people(db: Connection) -> dict[str, Student]:
    """Everyone who has handed something in, by account."""
    return {account: Student(*rest) for account, *rest in db.execute(PEOPLE.select())}


def files(db: Connection) -> dict[str, list[SubmittedFile]]:
    """Every file ever handed in, by account."""
    found = defaultdict(list)
    for row in db.execute(FILES.select()):
        found[row.account].append(SubmittedFile(**row._asdict()))
    return found
