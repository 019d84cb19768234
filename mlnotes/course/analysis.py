"""What a cell's code defines, reads and checks, found without running it."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Protocol, TypeVar

Names = frozenset[str]

LONGEST = 200_000  # characters; a longer cell is pasted data, and is not worth parsing
_MAGIC_LINE = re.compile(r"^([ \t]*)(?:%{1,2}[a-z]|![a-z]).*", re.MULTILINE)
_DEFINITION_LINE = re.compile(r"^(?:def +|class +|(?=\w+ *=[^=]))(\w+)", re.MULTILINE)
_CALL_WITH_NAME = re.compile(r"""(?<![\w.])([\w.]+)\(\s*["'](\w+)["'](?=\s*,([^)]*)|)""")


@dataclass(frozen=True, eq=False)
class Statement:
    """One statement at the top level of a cell, and the notebook's global names that it touches."""

    node: ast.stmt
    lines: range  # counted from 0
    source: str  # those lines, as they were typed
    binds: Names  # `from module import *` binds "*"
    reads: Names  # as it runs, or later, when a function that it defines is called
    binds_later: Names  # by a `global` line in such a function

    @property
    def is_function(self) -> bool:
        """Whether it defines something to call: with `def`, `class` or `name = lambda`."""
        is_lambda = isinstance(getattr(self.node, "value", None), ast.Lambda)
        return is_lambda or isinstance(self.node, ast.FunctionDef | ast.ClassDef)

    @property
    def is_assignment(self) -> bool:
        return isinstance(self.node, ast.Assign | ast.AnnAssign)

    @property
    def is_placeholder(self) -> bool:
        """Whether it is `name = "?"`, or raises NotImplementedError before it can return."""
        last = self.node
        while isinstance(last, ast.FunctionDef):
            last = last.body[-1]
        match last:
            case (
                ast.Assign(value=ast.Constant("?"))
                | ast.Raise(ast.Name("NotImplementedError"))
                | ast.Raise(ast.Call(ast.Name("NotImplementedError")))
            ):
                return not any(isinstance(part, ast.Return) for part in ast.walk(self.node))
        return False

    @property
    def stores_in(self) -> Names:
        """The globals whose contents it assigns or deletes: `x`, in `x.a = 1` or `x[0] = 1`."""
        parts = (p for p in ast.walk(self.node) if isinstance(p, ast.Attribute | ast.Subscript))
        return self.reads & {root(part) for part in parts if not isinstance(part.ctx, ast.Load)}


@dataclass(frozen=True)
class Code:
    """A whole cell. One that is not `valid` Python has no statements, and `binds` is a guess."""

    statements: tuple[Statement, ...]
    binds: Names
    reads: Names
    valid: bool = True
    has_magics: bool = False  # IPython's `%` and `!` lines, each of which is read as `pass`

    def definition(self, names: Names) -> Statement | None:
        """The last statement that binds one of `names`."""
        return next((s for s in reversed(self.statements) if s.binds & names), None)


@lru_cache(maxsize=512)
def parse(source: str) -> Code:
    """The statements of a cell, with the names that they bind and read."""
    python, tree = source, None
    if len(source) <= LONGEST and not (tree := syntax_tree(source)):
        tree = syntax_tree(python := _MAGIC_LINE.sub(r"\1pass", source))
    if tree is None:
        return Code((), frozenset(_DEFINITION_LINE.findall(source)), frozenset(), valid=False)
    typed, parsed = re.split(r"\r\n?|\n", source), python.encode().splitlines()
    statements = tuple(_statement(node, typed, parsed) for node in tree.body)
    binds = frozenset(name for statement in statements for name in statement.binds)
    reads = frozenset(name for statement in statements for name in statement.reads)
    return Code(statements, binds, reads, has_magics=python != source)


def syntax_tree(python: str) -> ast.Module | None:
    """The tree of plain Python, or None if Python cannot parse it."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(python)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def _statement(node: ast.stmt, typed: list[str], parsed: list[bytes]) -> Statement:
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", []))) - 1
    source = "\n".join(typed[first : node.end_lineno])
    own = parsed[first : node.end_lineno]
    own[-1] = own[-1][: node.end_col_offset]  # a line may hold several statements: a = 1; b = 2
    binds, reads, binds_later = _global_names(node, b"\n".join(own)[node.col_offset :].decode())
    return Statement(node, range(first, first + len(own)), source, binds, reads, binds_later)


def _global_names(node: ast.stmt, python: str) -> tuple[Names, Names, Names]:
    """A statement's `binds`, `reads` and `binds_later`, by Python's own rules of scope."""
    try:
        with warnings.catch_warnings(action="ignore"):
            table = symtable.symtable(python, "<cell>", "exec")
    except (SyntaxError, RecursionError):  # such as two parameters with one name
        return words(python), words(python), frozenset()
    outer, inner = table.get_symbols(), list(_inner_globals(table))
    binds = {s.get_name() for s in outer if s.is_assigned() or s.is_imported()}
    binds_later = {
        s.get_name() for s in inner if s.is_global() and (s.is_assigned() or s.is_imported())
    }
    read = set()
    for part in ast.walk(node):
        match part:
            case ast.Name(name, ast.Load() | ast.Del()) | ast.AugAssign(ast.Name(name)):
                read.add(name)
            case ast.alias("*"):
                binds.add("*")
    reads = read & {symbol.get_name() for symbol in outer + inner}
    return frozenset(binds), frozenset(reads), frozenset(binds_later)


def _inner_globals(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    """The names that may mean a global in the functions, classes and comprehensions in a scope."""
    for child in table.get_children():
        in_class = child.get_type() == "class"  # where `x = x` reads the global
        yield from (symbol for symbol in child.get_symbols() if in_class or symbol.is_global())
        yield from _inner_globals(child)


def words(source: str) -> Names:
    """Every word in the text: all the names that code could mention, if it cannot be analysed."""
    return frozenset(re.findall(r"\w+", source))


def root(node: ast.expr) -> str:
    """The name that `a.b[0].c` starts from, or "" if it starts from something else."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


class _HasNames(Protocol):
    @property
    def binds(self) -> Names: ...
    @property
    def reads(self) -> Names: ...


Part = TypeVar("Part", bound=_HasNames)


def dependencies(names: Iterable[str], parts: Sequence[Part]) -> list[Part]:
    """The statements or cells that bind `names`, and those that they rely on in turn, in order."""
    binders: dict[str, list[int]] = {}
    for index, part in enumerate(parts):
        for name in part.binds:
            binders.setdefault(name, []).append(index)
    wanted, found = list(names), set()
    while wanted:
        for index in binders.pop(wanted.pop(), []):
            found.add(index)
            wanted.extend(parts[index].reads)
    return [parts[index] for index in sorted(found)]


def excerpt(source: str, names: Names) -> str:
    """The part of a cell that defines `names`."""
    parts = {part.lines: part.source for part in dependencies(names, parse(source).statements)}
    return "\n\n\n".join(parts.values())


class CheckCall(NamedTuple):
    """A call such as `mlnotes.check("compute_cost", my_cost)` in a cell."""

    function: str  # mlnotes.check
    exercise: str  # compute_cost
    answer: str  # my_cost; of a longer expression, the part before the first closing bracket
    start: int  # its position in the cell's text
    top_level: bool  # it begins its line, with no indent


def check_calls(source: str, function: str = "check") -> list[CheckCall]:
    """Each call of `function` whose first argument is a name in quotes.

    The text is searched, as a call also counts in a magic and in a cell with a syntax error.
    """
    calls = []
    for call in _CALL_WITH_NAME.finditer(source):
        called, exercise, answer = call.groups("")
        if called.rpartition(".")[2] == function:
            top_level = call.start() == 0 or source[call.start() - 1] == "\n"
            calls.append(CheckCall(called, exercise, answer.strip(), call.start(), top_level))
    return calls
