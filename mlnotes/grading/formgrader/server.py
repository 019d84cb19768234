"""Fit nbgrader's Formgrader to a course on an LMS: our buttons, and nothing that cannot work.

Formgrader has no settings for any of this, so its handlers are changed before it loads them.
"""

import asyncio
import json
import logging
import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import jinja2
import sqlalchemy as sql
from nbgrader.api import Gradebook, SubmittedNotebook
from nbgrader.apps.api import NbGraderAPI
from nbgrader.server_extensions.formgrader import apihandlers, base, handlers
from tornado import web

from mlnotes.grading.classroom import Classroom
from mlnotes.grading.formgrader import buttons
from mlnotes.grading.record import ledger
from mlnotes.grading.record.rows import REVIEW, grade_rows

FILES = Path(__file__).parent / "templates"
PAGES = jinja2.Environment(  # ours come first, and extend nbgrader's as "stock/NAME"
    loader=jinja2.ChoiceLoader(
        [
            jinja2.FileSystemLoader([FILES, handlers.template_path]),
            jinja2.PrefixLoader({"stock": jinja2.FileSystemLoader(handlers.template_path)}),
        ]
    )
)
BUTTONS = {
    apihandlers.AssignHandler: buttons.generate,
    apihandlers.AutogradeHandler: buttons.autograde,
    apihandlers.GenerateAllFeedbackHandler: buttons.generate_feedback,
    apihandlers.GenerateFeedbackHandler: buttons.generate_feedback,
}
EXCHANGE = (
    apihandlers.ReleaseHandler,
    apihandlers.UnReleaseHandler,
    apihandlers.CollectHandler,
    apihandlers.ReleaseAllFeedbackHandler,
    apihandlers.ReleaseFeedbackHandler,
)
WITH_STATUS = (
    "get_submission",
    "get_submissions",
    "get_notebook_submissions",
    "get_student_submissions",
    "get_student_notebook_submissions",
)
ONE_AT_A_TIME = ThreadPoolExecutor(1)


class FormgraderAPI(NbGraderAPI):
    """What fills Formgrader's tables."""

    exchange_is_functional = False

    @cached_property
    def gradebook(self) -> Gradebook:
        """One for each request. nbgrader would open another for each of the course's lessons."""
        return super().gradebook

    @cached_property
    def held(self) -> set[str]:
        """The ids of the notebooks that need review, and of their submissions."""
        classroom = Classroom(Path(self.coursedir.root))
        with ledger.open_gradebook(classroom) as db:
            ids = [row.notebook_id for row in grade_rows(classroom, db) if row.status == REVIEW]
            owners = sql.select(SubmittedNotebook.assignment_id)
            return {*ids, *db.scalars(owners.where(SubmittedNotebook.id.in_(ids)))}


def _with_holds(fetch: Callable[..., Any]) -> Callable[..., Any]:
    """The same rows, but one that is held needs a person, and is not called graded."""

    def fetch_with_holds(tables: FormgraderAPI, *arguments: Any, **options: Any) -> Any:
        found = fetch(tables, *arguments, **options)
        for row in found if isinstance(found, list) else [found]:
            if row and row["id"] in tables.held:
                row["needs_manual_grade"] = True
        return found

    return fetch_with_holds


class Button(base.BaseApiHandler):
    """Does a button's work in another process, while the server goes on answering."""

    def initialize(self, button: Callable[..., None], course: Path) -> None:
        self.press = button, course

    @web.authenticated
    async def post(self, *arguments: str) -> None:
        work = ONE_AT_A_TIME.submit(_apart, *self.press, *arguments)
        self.write(json.dumps(await asyncio.wrap_future(work)))


def _apart(*arguments: Any) -> dict[str, Any]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(buttons.press, *arguments).result()


@web.authenticated
def _front_page(handler: base.BaseHandler) -> None:
    """nbgrader's would run the settings of any folder that a link names, even a student's."""
    handler.redirect(f"{handler.base_url}/formgrader/manage_assignments")


def _forget_marks(handler: base.BaseHandler) -> None:
    """The grader may change the gradebook between two requests."""
    if gradebook := handler.settings["nbgrader_gradebook"]:
        gradebook.db.rollback()


def adapt(course: Path) -> list[str]:
    """Make the changes, and return the options that the server needs for the rest."""
    base.NbGraderAPI = FormgraderAPI
    for name in WITH_STATUS:
        setattr(FormgraderAPI, name, _with_holds(getattr(NbGraderAPI, name)))
    base.BaseHandler.render = lambda _, name, **values: PAGES.get_template(name).render(values)
    base.BaseHandler.on_finish = _forget_marks
    apihandlers.default_handlers[:] = [
        (url, Button, dict(button=BUTTONS[kind], course=course)) if kind in BUTTONS else (url, kind)
        for url, kind in apihandlers.default_handlers
        if kind not in EXCHANGE
    ]
    handlers.FormgraderHandler.get = _front_page
    # Each request would complain of the exchange's folder.
    logging.getLogger("ServerApp").addFilter(lambda line: "Unwritable dir" not in str(line.msg))
    # labconfig/ there turns off the same tools in JupyterLab. Validate runs a notebook unconfined.
    paths = [str(FILES), os.environ.get("JUPYTER_CONFIG_PATH")]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, paths))
    unused = ("assignment_list", "course_list", "validate_assignment")
    return [
        f"--HTMLExporter.template_file={FILES / 'notebook.html.j2'}",
        *(f"--ServerApp.jpserver_extensions=nbgrader.server_extensions.{x}=False" for x in unused),
    ]
