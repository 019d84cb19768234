"""Give each student an account: the id in nbgrader's gradebook, and the name of their folders."""

import re
from collections.abc import Iterable

import sqlalchemy as sql
from nbgrader import api

from mlnotes.grading.assignments import digest
from mlnotes.grading.record import ledger
from mlnotes.grading.record.ledger import STUDENTS, Student


def enroll(db: sql.Connection, students: Iterable[Student]) -> dict[Student, str]:
    """Each student's account. It is their id, unless that is someone else's or unsafe in a path."""
    known = ledger.students(db)
    in_gradebook = set(db.scalars(sql.select(api.Student.id)))
    by_identity = {_identity(student): account for account, student in known.items()}
    taken = {account.casefold() for account in known}
    accounts = {}
    for student in students:
        account = by_identity.get(_identity(student))
        if account is None and not student.lms and student.id in known:
            account = student.id  # a folder named after an account, as in submitted/
        if account is None:
            account = re.sub(r"[^\w .@-]", "_", student.id)[:48].strip(" .")
            if account != student.id or account.casefold() in taken:
                account = f"{account}-{digest(_identity(student))[:6]}"
            taken.add(account.casefold())
            by_identity[_identity(student)] = account
            row = dict(account=account, student=student.id, name=student.name, lms=student.lms)
            db.execute(STUDENTS.insert(), row)
            if account not in in_gradebook:
                db.execute(api.Student.__table__.insert(), _for_nbgrader(account, student))
        accounts[student] = account
    fill_in_names(db)
    return accounts


def fill_in_names(db: sql.Connection) -> None:
    """Make missing names empty, or Formgrader shows "None". With neither name, it shows the id."""
    first, last = api.Student.first_name, api.Student.last_name
    surname = sql.func.coalesce(last, sql.case((first.is_(None), api.Student.id), else_=""))
    unnamed = sql.update(api.Student).where(first.is_(None) | last.is_(None))
    db.execute(unnamed.values(first_name=sql.func.coalesce(first, ""), last_name=surname))


def _identity(student: Student) -> tuple[str, str]:
    """Moodle's number belongs to one assignment, so it takes the name too to tell who is meant."""
    return student.id, student.name if student.lms == "moodle" else ""


def _for_nbgrader(account: str, student: Student) -> dict[str, str | None]:
    """Formgrader puts a name into its page without escaping it, so it must not hold a tag."""
    first, _, last = student.name.replace("<", "‹").replace(">", "›")[:128].rpartition(" ")
    lms_id = student.id if student.lms == "canvas" else None
    return dict(id=account, first_name=first or None, last_name=last or None, lms_user_id=lms_id)
