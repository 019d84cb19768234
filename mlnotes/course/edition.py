"""The learner's edition of a lesson, made from its source by nbgrader's preprocessors."""

import copy
import re
from urllib.parse import unquote

from nbformat import NotebookNode
from nbgrader import preprocessors, utils

LETTER = re.compile(r'### BEGIN SOLUTION\n(\w+) = "[a-z]"\n### END SOLUTION')


class ClearAnswers(preprocessors.ClearSolutions):
    """Clears solutions as nbgrader does, but leaves a concept question a letter to fill in."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: dict, cell_index: int
    ) -> tuple[NotebookNode, dict]:
        question = LETTER.fullmatch(cell.source.strip())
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


STEPS = [
    preprocessors.LockCells,
    ClearAnswers,
    preprocessors.ClearOutput,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
    preprocessors.ComputeChecksums,
    preprocessors.CheckCellMetadata,
    UnlockPractice,
]


def learner_edition(source: NotebookNode) -> NotebookNode:
    """A copy of the lesson with its answers and outputs taken out."""
    notebook, resources = copy.deepcopy(source), dict[str, object]()
    for step in STEPS:
        notebook, resources = step().preprocess(notebook, resources)
    return notebook
