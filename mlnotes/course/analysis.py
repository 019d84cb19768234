"""What a cell's Python defines and uses, found without running it."""

import ast
import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol, TypeVar

_MAGIC = re.compile(r"^([ \t]*)(?:%{1,2}[a-z]|![a-z]).*", re.MULTILINE)
_DEFINITION = re.compile(r"^(?:def +|class +|(?=\w+ *=[^=]))(\w+)", re.MULTILINE)
_LONGEST = 200_000  # characters; a longer cell is pasted data, and is not worth parsing


@dataclass(frozen=True)
class Statement:
    """One statement at the top level of a cell."""

    lines: range
    binds: frozenset[str]
    uses: frozenset[str]
    function: bool  # it defines a function or a class
    assignment: bool
    stub: bool  # it is an exercise's placeholder


@dataclass(frozen=True)
class Code:
    """A cell's statements. One with a syntax error has none, but may show what it would bind."""

    statements: tuple[Statement, ...]
    binds: frozenset[str]
    uses: frozenset[str]
    valid: bool

    def definition(self, names: frozenset[str]) -> Statement | None:
        """The last statement that binds one of `names`."""
        return next((s for s in reversed(self.statements) if s.binds & names), None)


@lru_cache(maxsize=256)
def parse(source: str) -> Code:
    """The outline of `source`, which may hold IPython's magics."""
    tree = _tree(source) if len(source) <= _LONGEST else None
    if tree is None:
        return Code((), frozenset(_DEFINITION.findall(source)), frozenset(), valid=False)
    statements = tuple(map(_statement, tree.body))
    binds = frozenset(name for statement in statements for name in statement.binds)
    uses = frozenset(name for statement in statements for name in statement.uses)
    return Code(statements, binds, uses, valid=True)


class _Part(Protocol):
    @property
    def binds(self) -> frozenset[str]: ...
    @property
    def uses(self) -> frozenset[str]: ...


Part = TypeVar("Part", bound=_Part)


def needed(names: Iterable[str], parts: Sequence[Part]) -> list[Part]:
    """The parts that bind `names`, and those that they rely on in turn, in their order."""
    binders: dict[str, list[int]] = {}
    for index, part in enumerate(parts):
        for name in part.binds:
            binders.setdefault(name, []).append(index)
    wanted, found = list(names), set()
    while wanted:
        for index in binders.pop(wanted.pop(), []):
            found.add(index)
            wanted.extend(parts[index].uses)
    return [parts[index] for index in sorted(found)]


def excerpt(source: str, names: frozenset[str]) -> str:
    """The part of `source` that defines `names`."""
    lines = source.split("\n")
    spans = dict.fromkeys(part.lines for part in needed(names, parse(source).statements))
    return "\n\n\n".join("\n".join(lines[span.start : span.stop]) for span in spans)


def _tree(source: str) -> ast.Module | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(_MAGIC.sub(r"\1pass", source))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def _statement(node: ast.stmt) -> Statement:
    stored, loaded, parameters = set[str](), set[str](), set[str]()
    for child in ast.walk(node):
        if isinstance(child, ast.Name):
            (loaded if isinstance(child.ctx, ast.Load) else stored).add(child.id)
        elif isinstance(child, ast.arg):
            parameters.add(child.arg)
        elif isinstance(child, ast.alias):
            stored.add((child.asname or child.name).partition(".")[0])
        elif isinstance(child, ast.FunctionDef | ast.ClassDef):
            stored.add(child.name)
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        first = min(part.lineno for part in (node, *node.decorator_list))
        stored, loaded, function = {node.name}, loaded - stored, True
    else:
        first, function = node.lineno, isinstance(getattr(node, "value", None), ast.Lambda)
    return Statement(
        lines=range(first - 1, node.end_lineno or first),
        binds=frozenset(stored),
        uses=frozenset(loaded - parameters),
        function=function,
        assignment=isinstance(node, ast.Assign | ast.AnnAssign),
        stub=_is_stub(node),
    )


def _is_stub(node: ast.stmt) -> bool:
    """Whether `node` is `name = "?"`, or raises NotImplementedError before it can return."""
    match node:
        case ast.Assign(value=ast.Constant(value="?")):
            return True
        case ast.Raise(exc=ast.Call(func=ast.Name(id=error)) | ast.Name(id=error)):
            return error == "NotImplementedError"
        case ast.FunctionDef(body=body) if _is_stub(body[-1]):
            return not any(isinstance(child, ast.Return) for child in ast.walk(node))
    return False
