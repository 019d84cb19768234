"""The learner's edition of a lesson, made from its source by nbgrader's preprocessors."""

import copy
import re
from typing import ClassVar
from urllib.parse import unquote

from nbformat import NotebookNode
from nbgrader import preprocessors, utils
from nbgrader.nbgraderformat import MetadataValidator
from traitlets import import_item
from traitlets.config import Config

# Every course's nbgrader_config.py has a copy of this list, so the two classes keep their names.
STEPS = [
    "nbgrader.preprocessors.IncludeHeaderFooter",
    "nbgrader.preprocessors.LockCells",
    "mlnotes.course.edition.ClearAnswers",
    "nbgrader.preprocessors.ClearOutput",
    "nbgrader.preprocessors.CheckCellMetadata",
    "nbgrader.preprocessors.ComputeChecksums",
    "nbgrader.preprocessors.SaveCells",
    "nbgrader.preprocessors.ClearHiddenTests",
    "nbgrader.preprocessors.ClearMarkScheme",
    "nbgrader.preprocessors.ComputeChecksums",
    "nbgrader.preprocessors.CheckCellMetadata",
    "mlnotes.course.edition.UnlockPractice",
]
CONCEPT_ANSWER = re.compile(r'### BEGIN SOLUTION\n(\w+) = "[a-z]"\n### END SOLUTION')


class ClearAnswers(preprocessors.ClearSolutions):
    """Clears solutions as nbgrader does, but leaves a concept question a letter to fill in."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: dict, cell_index: int
    ) -> tuple[NotebookNode, dict]:
        question = CONCEPT_ANSWER.fullmatch(cell.source.strip())
        if question and utils.is_solution(cell):
            cell.source = f'{question[1]} = "?"  # replace the ? with your letter'
            return cell, resources
        cell, resources = super().preprocess_cell(cell, resources, cell_index)
        _drop_unused_pictures(cell)
        return cell, resources


def _drop_unused_pictures(cell: NotebookNode) -> None:
    """A pasted picture stays in its cell even when the line that showed it has gone."""
    text, pictures = cell.source + unquote(cell.source), cell.pop("attachments", {})
    if shown := {name: data for name, data in pictures.items() if f"attachment:{name}" in text}:
        cell.attachments = shown


class UnlockPractice(preprocessors.NbGraderPreprocessor):
    """Lets Run All go on past a failed check, and lets learners play with the demonstrations."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: dict, cell_index: int
    ) -> tuple[NotebookNode, dict]:
        if cell.cell_type == "code" and utils.is_grade(cell):
            cell.metadata.tags = sorted({*cell.metadata.get("tags", []), "raises-exception"})
        elif cell.cell_type == "code":
            cell.metadata.pop("editable", None)
        return cell, resources


class Validator(MetadataValidator):
    """nbgrader's check of the cells' metadata, made once for cells that differ only in their ids.

    It takes a millisecond a cell, which is a second for all the lessons of a course.
    """

    passed: ClassVar[set[str]] = set()  # shared, since all notebooks have the same few kinds

    def validate_cell(self, cell: NotebookNode) -> None:
        marks = repr(cell.metadata.get("nbgrader", "absent"))
        kind = cell.cell_type + re.sub(r"'grade_id': '[a-zA-Z0-9_-]+'", "a valid id", marks)
        if kind not in self.passed:
            super().validate_cell(cell)
            self.passed.add(kind)


def learner_edition(source: NotebookNode) -> NotebookNode:
    """A copy of the lesson with its answers, hidden tests and outputs taken out."""
    return _after_steps(copy.deepcopy(source), Config(), [])


def grader_edition(source: NotebookNode, config: Config) -> NotebookNode:
    """The source itself, made into the learner's edition but with its hidden tests left in."""
    return _after_steps(source, config, ["ClearHiddenTests", "ClearMarkScheme"])


def _after_steps(notebook: NotebookNode, config: Config, skipped: list[str]) -> NotebookNode:
    """Run `STEPS`, less those that need a course folder. One that is listed twice runs last."""
    skipped = [*skipped, "IncludeHeaderFooter", "SaveCells", "CheckCellMetadata"]
    Validator().validate_nb(notebook)
    for index, step in enumerate(STEPS):
        if step.rpartition(".")[2] not in skipped and step not in STEPS[index + 1 :]:
            notebook, _ = import_item(step)(config=config).preprocess(notebook, {})
    return notebook
