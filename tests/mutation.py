"""Small automatic slips in each solution. `python -m tests.mutation` prints the share rejected."""

import ast
import copy
import signal

from mlnotes.checking import Exercise, examine
from mlnotes.exercises import lessons, of_lesson
from tests.solutions import answers, define, sources

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.USub: [ast.UAdd],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
PAIRS = [("min", "max"), ("argmin", "argmax"), ("minimum", "maximum"), ("sum", "mean")]
NAMES = dict(PAIRS + [(b, a) for a, b in PAIRS])


def changes(node):
    """(field, new value) for each slip that this node allows."""
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp | ast.UnaryOp):
        return [("op", other()) for other in OPERATORS.get(type(node.op), [])]
    if isinstance(node, ast.Compare):
        return [("ops", [op(), *node.ops[1:]]) for op in OPERATORS.get(type(node.ops[0]), [])]
    if isinstance(node, ast.Constant) and isinstance(node.value, bool):
        return [("value", not node.value)]
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        return [("value", node.value + 1)] + [("value", 0)] * (node.value == 1)
    if isinstance(node, ast.Slice):
        return [(end, None) for end in ("lower", "upper", "step") if getattr(node, end)]
    if isinstance(node, ast.keyword) and node.arg == "axis":
        return [("value", ast.Constant(None))]
    if isinstance(node, ast.Attribute) and node.attr in {*NAMES, "T"}:
        return [("attr", NAMES.get(node.attr, "real"))]
    return []


def mutants(source):
    """(the changed line, the whole source) for each mutation."""
    tree = ast.parse(source)
    lines = ast.unparse(tree).splitlines()
    for index, node in enumerate(ast.walk(tree)):
        for field, value in changes(node):
            mutant = copy.deepcopy(tree)
            setattr(list(ast.walk(mutant))[index], field, value)
            text = ast.unparse(mutant)
            yield next(b for a, b in zip(lines, text.splitlines()) if a != b).strip(), text


def passes(exercise, answer):
    """Whether the answer passes. One that never returns is interrupted, as a learner would."""
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, 10)
    try:
        return examine(exercise, answer).passed
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def survivors(lesson, exercise):
    return {
        line
        for line, source in mutants(sources(lesson)[exercise.name])
        if passes(exercise, define(source, answers(lesson))[exercise.name])
    }


if __name__ == "__main__":
    made = alive = 0
    for lesson in lessons():
        for exercise in of_lesson(lesson).values():
            if isinstance(exercise, Exercise):
                made += len(list(mutants(sources(lesson)[exercise.name])))
                alive += len(survivors(lesson, exercise))
    print(f"{made - alive} of {made} mutations rejected ({1 - alive / made:.1%})")
