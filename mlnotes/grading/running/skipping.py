"""Leave out the statements that cannot affect a score, such as most of a lesson's demonstrations.

A first pass, from the top, works out which names each statement can reach and which it may change.
A second, from the bottom, keeps each statement that may change a name that a statement kept below
it can reach. Every doubt is settled by keeping the statement.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from mlnotes.course.analysis import Names, Statement, parse, root, words

# Two made-up names, which are followed like any other.
ANY_NAME = "<any name>"  # read by code that can reach a global without naming it, as eval does
OUTSIDE = "<outside>"  # the files, and the libraries' settings

LONGEST = 50_000  # characters: a longer cell is taken to read any name
MOST_STATEMENTS = 2000  # past this, running everything is quicker than the analysis
REFLECTIVE_NAME = re.compile(
    r"eval|exec|globals|locals|vars|dir|get_ipython|In|Out|_{1,3}|_i{1,3}|_i?\d+"
)
REFLECTIVE_CODE = re.compile(
    r"\b(import __main__|from __main__|__globals__|f_globals|user_ns|sys\.modules)\b"
    r"|\b(eval|exec|query|globals|locals|vars)\(|%(who|run|store|load\b|rerun|macro)"
)
IPYTHON_MAY_RUN = re.compile(r"\A\s|(^|=)\s*(%|!(?!=)|>>>|In \[)|\?", re.MULTILINE)
CHANGES_OUTSIDE = re.compile(
    r"\brandom(\.(?!default_rng|RandomState|Generator)\w| import| as )|numpy import.*\brandom\b"
    r"|\.(seterr|set_printoptions|tofile|to_csv|(save|dump|write)\w*)\("
    r"|\b(open|setattr|delattr|__import__)\(|import \*"
)
SYSTEM = {"builtins", "os", "pathlib", "random", "shutil", "subprocess", "sys", "warnings"}
STATELESS = {"numpy", "mlnotes", "math", "time", "matplotlib", "ipywidgets", "IPython"}
READ_ONLY = {"print", "display", "len", "round", "range", "float", "int", "str", "abs"}


def trim(sources: Sequence[str], optional: Sequence[bool]) -> list[str]:
    """The source to run for each cell: all of it or, if it is optional, the part that matters."""
    program = [(cell, part) for cell, source in enumerate(sources) for part in _footprints(source)]
    if len(program) > MOST_STATEMENTS:
        return list(sources)
    effects = list(_effects([part for _, part in program]))
    kept: list[list[str]] = [[] for _ in sources]
    needed = {OUTSIDE}
    for (cell, part), (reaches, changes) in zip(reversed(program), reversed(effects)):
        if not optional[cell] or ANY_NAME in needed or changes & needed:
            needed |= reaches
            kept[cell].append(part.source)
    return [
        "\n".join(reversed(parts)) if may_skip else source
        for source, may_skip, parts in zip(sources, optional, kept)
    ]


@dataclass(frozen=True)
class Footprint:
    """The most that a statement could do, judged without the rest of the notebook."""

    source: str
    reads: Names = frozenset()
    binds: Names = frozenset()
    changes_outside: bool = True
    mutable: Names = frozenset()  # names that it binds to something that can change in place
    stores_in: Names = frozenset()
    plots: Names = frozenset()  # names that it imports from mlnotes.plots
    calls: Names | None = None  # if it is a bare expression: who may change their arguments
    only_defines: bool = False  # a plain def, whose body does not run yet
    binds_code: bool = False  # what it binds can be called later, and change the outside then


def _effects(program: list[Footprint]) -> Iterator[tuple[set[str], set[str]]]:
    """For each statement in turn, the names that it can reach, and those that it may change."""
    # What each name leads to: a function to its globals, an array to whatever it was made from.
    holds: dict[str, set[str]] = defaultdict(set)
    mutable, read_only = {OUTSIDE}, set(READ_ONLY)
    for part in program:
        reads = set(part.reads)
        if part.changes_outside or ANY_NAME in reads or part.stores_in - mutable:
            reads.add(OUTSIDE)
        reaches = _reachable(reads, holds)
        if part.only_defines:
            reaches, changes = set(), set()
        elif part.calls is not None and part.calls <= read_only:
            # Its arguments stay as they are, but a function among them may be called.
            changes = (reads & {OUTSIDE}) | (_reachable(reads - mutable, holds) & mutable)
        else:
            changes = reaches & mutable | ({OUTSIDE} if ANY_NAME in reaches else set())
        yield reaches, changes | part.binds
        for name in part.binds:
            holds[name] |= reads if part.binds_code else part.reads
        for name in (changes & part.reads) - part.binds:  # as `a` holds `b` after a.append(b)
            holds[name] |= part.reads
        mutable |= part.mutable
        read_only = (read_only - part.binds) | part.plots


def _reachable(names: set[str], holds: dict[str, set[str]]) -> set[str]:
    found, fresh = set(names), names
    while fresh:
        fresh = set().union(*(holds[name] for name in fresh if name in holds)) - found
        found |= fresh
    return found


@lru_cache(maxsize=1024)
def _footprints(source: str) -> list[Footprint]:
    """One for each of a cell's statements, or one for all of a cell that is not plain Python."""
    if len(source) > LONGEST:
        return [Footprint(source, reads=frozenset([ANY_NAME]))]
    if (code := parse(source)).valid and not code.has_magics:
        with suppress(RecursionError):
            return list(map(_footprint, code.statements))
    elif not IPYTHON_MAY_RUN.search(source):  # a syntax error, so none of it will run
        return [Footprint(source)]
    reads = words(source) | ({ANY_NAME} if REFLECTIVE_CODE.search(source) else set())
    return [Footprint(source, reads, binds=words(source))]


def _footprint(statement: Statement) -> Footprint:
    node, binds, stores_in = statement.node, statement.binds, statement.stores_in
    only_defines = _is_plain_def(node)
    source = statement.source if only_defines else ast.unparse(node)  # its line may hold others
    reads = statement.reads | statement.binds_later | set(re.findall(r"\byours\.(\w+)", source))
    if REFLECTIVE_CODE.search(source) or any(map(REFLECTIVE_NAME.fullmatch, reads - binds)):
        reads |= {ANY_NAME}
    imports = _imports(node)
    packages = {name.split(".")[0] for name in imports}
    stateless = only_defines or (imports and packages <= STATELESS)
    draws = imports and all(name.startswith("mlnotes.plots") for name in imports)
    return Footprint(
        source,
        reads,
        binds,
        changes_outside=bool(CHANGES_OUTSIDE.search(source) or packages & SYSTEM),
        mutable=statement.binds_later | (binds & stores_in if stateless else binds),
        stores_in=stores_in,
        plots=binds if draws else frozenset(),
        calls=_calls(node) if isinstance(node, ast.Expr) else None,
        only_defines=only_defines,
        binds_code=bool(re.search(r"\b(def|lambda|import)\b", source)),
    )


def _is_plain_def(node: ast.stmt) -> bool:
    """Whether it is a def with nowhere to keep state: no decorator, no mutable default."""
    if not isinstance(node, ast.FunctionDef) or node.decorator_list:
        return False
    defaults = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
    return all(isinstance(default, ast.Constant) for default in defaults)


def _imports(node: ast.stmt) -> list[str]:
    prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
    aliases = node.names if isinstance(node, ast.Import | ast.ImportFrom) else []
    return [prefix + alias.name for alias in aliases]


def _calls(node: ast.Expr) -> Names:
    """The names that it calls. A numpy function used for its value changes no argument."""
    calls = (part for part in ast.walk(node) if isinstance(part, ast.Call))
    return frozenset(root(c.func) for c in calls if c is node.value or root(c.func) != "np")
