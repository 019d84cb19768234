"""Fit nbgrader's Formgrader to a course on an LMS: our buttons, and nothing that cannot work.

Formgrader has no settings for any of this, so its handlers are changed before it loads them.
"""

import asyncio
import json
import logging
import multiprocessing
import os
import sys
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
from mlnotes.grading.record.rows import grade_rows
from mlnotes.grading.record.status import Status

TEMPLATES = Path(__file__).parent / "templates"
PAGES = jinja2.Environment(  # ours come first, and extend nbgrader's as "stock/NAME"
    loader=jinja2.ChoiceLoader(
        [
            jinja2.FileSystemLoader([TEMPLATES, handlers.template_path]),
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
EXCHANGE = (  # nbgrader's own way to hand out and collect work, which the LMS replaces
    apihandlers.ReleaseHandler,
    apihandlers.UnReleaseHandler,
    apihandlers.CollectHandler,
    apihandlers.ReleaseAllFeedbackHandler,
    apihandlers.ReleaseFeedbackHandler,
)
SUBMISSION_QUERIES = (
    "get_submission",
    "get_submissions",
    "get_notebook_submissions",
    "get_student_submissions",
    "get_student_notebook_submissions",
)
ONE_AT_A_TIME = ThreadPoolExecutor(1)
# On Linux, the first button's process leaves nbgrader loaded for the later ones.
PROCESSES = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")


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
        with Classroom(Path(self.coursedir.root)).connected() as classroom:
            ids = [r.notebook_id for r in grade_rows(classroom) if r.status == Status.NEEDS_REVIEW]
            owners = sql.select(SubmittedNotebook.assignment_id)
            return {*ids, *classroom.db.scalars(owners.where(SubmittedNotebook.id.in_(ids)))}


def _with_holds(fetch: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a query, so that a score that is held for review shows as needing a manual grade."""

    def fetch_with_holds(api: FormgraderAPI, *arguments: Any, **options: Any) -> Any:
        found = fetch(api, *arguments, **options)
        for row in found if isinstance(found, list) else [found]:
            if row and row["id"] in api.held:
                row["needs_manual_grade"] = True
        return found

    return fetch_with_holds


class Button(base.BaseApiHandler):
    """Does a button's work in another process, while the server goes on answering."""

    def initialize(self, button: Callable[..., None], course: Path) -> None:
        self.press = button, course

    @web.authenticated
    async def post(self, *arguments: str) -> None:
        work = ONE_AT_A_TIME.submit(_in_a_new_process, *self.press, *arguments)
        self.write(json.dumps(await asyncio.wrap_future(work)))


def _in_a_new_process(*arguments: Any) -> dict[str, Any]:
    with ProcessPoolExecutor(1, PROCESSES) as process:
        return process.submit(buttons.press, *arguments).result()


@web.authenticated
def _front_page(handler: base.BaseHandler) -> None:
    """Replaces a page that runs the nbgrader_config.py of any folder named in its address."""
    handler.redirect(f"{handler.base_url}/formgrader/manage_assignments")


def _forget_cached_rows(handler: base.BaseHandler) -> None:
    """The grader may change the gradebook between two requests."""
    if gradebook := handler.settings["nbgrader_gradebook"]:
        gradebook.db.rollback()


def adapt(course: Path) -> list[str]:
    """Make the changes, and return the options that the server needs for the rest."""
    PROCESSES.set_forkserver_preload([buttons.__name__])
    base.NbGraderAPI = FormgraderAPI
    for name in SUBMISSION_QUERIES:
        setattr(FormgraderAPI, name, _with_holds(getattr(NbGraderAPI, name)))
    base.BaseHandler.render = lambda _, name, **values: PAGES.get_template(name).render(values)
    base.BaseHandler.on_finish = _forget_cached_rows
    apihandlers.default_handlers[:] = [
        (url, Button, dict(button=BUTTONS[kind], course=course)) if kind in BUTTONS else (url, kind)
        for url, kind in apihandlers.default_handlers
        if kind not in EXCHANGE
    ]
    handlers.FormgraderHandler.get = _front_page
    # Otherwise every request logs that the exchange's folder is missing.
    logging.getLogger("ServerApp").addFilter(lambda line: "Unwritable dir" not in str(line.msg))
    # Turn off the exchange's tabs, and Validate, which runs a notebook unconfined. In the browser,
    # templates/labconfig does that; on the server, the options below do.
    paths = [str(TEMPLATES), os.environ.get("JUPYTER_CONFIG_PATH")]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, paths))
    unused = ("assignment_list", "course_list", "validate_assignment")
    return [
        f"--HTMLExporter.template_file={TEMPLATES / 'notebook.html.j2'}",
        *(f"--ServerApp.jpserver_extensions=nbgrader.server_extensions.{x}=False" for x in unused),
    ]
