"""The explorers of a lesson, made by running its source in this process."""

import ast
import contextlib
import io

from mlnotes.course.lessons import solution
from mlnotes.plots.explorer import Explorer


def explorers_of(lesson):
    cells = [cell.source for cell in solution(lesson).cells if cell.cell_type == "code"]
    last = max(
        (index for index, source in enumerate(cells) if "explore" in source.lower()), default=-1
    )
    namespace, found = {}, []
    for source in cells[: last + 1]:
        tree = ast.parse(source)
        shown = tree.body.pop().value if isinstance(tree.body[-1], ast.Expr) else ast.Constant(None)
        expression = ast.fix_missing_locations(ast.Expression(shown))
        with contextlib.redirect_stdout(io.StringIO()):
            exec(compile(tree, lesson, "exec"), namespace)
            found.append(eval(compile(expression, lesson, "eval"), namespace))
    return [value for value in found if isinstance(value, Explorer)]
