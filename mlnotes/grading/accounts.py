"""Give each sender an account: their student id in nbgrader's gradebook."""

import re

import sqlalchemy as sql
from nbgrader import api
from sqlalchemy import Connection

from mlnotes.grading.assignments import digest
from mlnotes.grading.ledger import PEOPLE, people
from mlnotes.grading.senders import Sender


def enroll(db: Connection, senders: list[Sender]) -> dict[Sender, str]:
    """The account of each sender. It is their id, unless that is unsafe or is someone else's."""
    known = people(db)
    students = set(db.scalars(sql.select(api.Student.id)))
    by_identity = {_identity(sender): account for account, sender in known.items()}
    taken = {account.casefold() for account in known}
    accounts, new = {}, {}
    for sender in senders:
        account = by_identity.get(_identity(sender))
        if account is None and not sender.lms and sender.student in known:
            account = sender.student  # a folder named after an account, as in submitted/
        if account is None:
            account = re.sub(r"[^\w .@-]", "_", sender.student)[:48].strip(" .")
            if account != sender.student or account.casefold() in taken:
                account = f"{account}-{digest(_identity(sender))[:6]}"
            taken.add(account.casefold())
            by_identity[_identity(sender)] = account
            new[account] = sender
        accounts[sender] = account
    if new:
        db.execute(
            PEOPLE.insert(),
            [dict(account=a, student=s.student, name=s.name, lms=s.lms) for a, s in new.items()],
        )
    if unlisted := [_student(a, sender) for a, sender in new.items() if a not in students]:
        db.execute(sql.insert(api.Student), unlisted)
    fill_in_names(db)
    return accounts


def fill_in_names(db: Connection) -> None:
    """Formgrader writes "None" for a first or a last name that is missing, but not if empty."""
    first, last = api.Student.first_name, api.Student.last_name
    surname = sql.func.coalesce(last, sql.case((first.is_(None), api.Student.id), else_=""))
    unnamed = sql.update(api.Student).where(first.is_(None) | last.is_(None))
    db.execute(unnamed.values(first_name=sql.func.coalesce(first, ""), last_name=surname))


def _identity(sender: Sender) -> tuple[str, str]:
    """Moodle's number belongs to one assignment, so it takes the name too to tell who is meant."""
    return sender.student, sender.name if sender.lms == "moodle" else ""


def _student(account: str, sender: Sender) -> dict[str, str | None]:
    """Formgrader puts a name into its page as it stands, so the name must not hold a tag."""
    first, _, last = sender.name.replace("<", "‹").replace(">", "›")[:128].rpartition(" ")
    return dict(
        id=account,
        first_name=first or None,
        last_name=last or None,
        lms_user_id=sender.student if sender.lms == "canvas" else None,
    )
