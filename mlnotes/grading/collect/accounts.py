"""Give each sender an account: their student id in nbgrader's gradebook."""

import re

import sqlalchemy as sql
from nbgrader import api
from sqlalchemy import Connection

from mlnotes.grading.assignments import digest
from mlnotes.grading.collect.students import Student
from mlnotes.grading.record.ledger import PEOPLE, people


def enroll(db: Connection, senders: list[Student]) -> dict[Student, str]:
    """The account of each sender. It is their id, unless that is unsafe or is someone else's."""
    known = people(db)
    students = set(db.scalars(sql.select(api.Student.id)))
    by_identity = {_identity(student): account for account, student in known.items()}
    taken = {account.casefold() for account in known}
    accounts, new = {}, {}
    for student in senders:
        account = by_identity.get(_identity(student))
        if account is None and not student.lms and student.id in known:
            account = student.id  # a folder named after an account, as in submitted/
        if account is None:
            account = re.sub(r"[^\w .@-]", "_", student.id)[:48].strip(" .")
            if account != student.id or account.casefold() in taken:
                account = f"{account}-{digest(_identity(student))[:6]}"
            taken.add(account.casefold())
            by_identity[_identity(student)] = account
            new[account] = student
        accounts[student] = account
    if new:
        db.execute(
            PEOPLE.insert(),
            [dict(account=a, student=s.id, name=s.name, lms=s.lms) for a, s in new.items()],
        )
    if unlisted := [_student(a, student) for a, student in new.items() if a not in students]:
        db.execute(sql.insert(api.Student), unlisted)
    fill_in_names(db)
    return accounts


def fill_in_names(db: Connection) -> None:
    """Formgrader writes "None" for a first or a last name that is missing, but not if empty."""
    first, last = api.Student.first_name, api.Student.last_name
    surname = sql.func.coalesce(last, sql.case((first.is_(None), api.Student.id), else_=""))
    unnamed = sql.update(api.Student).where(first.is_(None) | last.is_(None))
    db.execute(unnamed.values(first_name=sql.func.coalesce(first, ""), last_name=surname))


def _identity(student: Student) -> tuple[str, str]:
    """Moodle's number belongs to one assignment, so it takes the name too to tell who is meant."""
    return student.id, student.name if student.lms == "moodle" else ""


def _student(account: str, student: Student) -> dict[str, str | None]:
    """Formgrader puts a name into its page as it stands, so the name must not hold a tag."""
    first, _, last = student.name.replace("<", "‹").replace(">", "›")[:128].rpartition(" ")
    return dict(
        id=account,
        first_name=first or None,
        last_name=last or None,
        lms_user_id=student.id if student.lms == "canvas" else None,
    )
