"""Which of a notebook's global names a piece of code reads and binds, found without running it."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

Names = frozenset[str]

ANYTHING = "*"  # read by code that can reach a global without naming it
LONGEST = 50_000  # characters: a longer cell is not analysed, so it may read anything
REFLECTIVE_NAME = re.compile(
    r"eval|exec|globals|locals|vars|dir|get_ipython|In|Out|_{1,3}|_i{1,3}|_i?\d+"
)
REFLECTIVE_CODE = re.compile(
    r"\b(import __main__|from __main__|__globals__|f_globals|user_ns|sys\.modules)\b"
    r"|\b(eval|exec|query|globals|locals|vars)\(|%(who|run|store|load\b|rerun|macro)"
)
NOT_ONLY_PYTHON = re.compile(r"\A\s|(^|=)\s*(%|!(?!=)|>>>|In \[)|\?", re.MULTILINE)
SHARED_STATE = re.compile(  # the parts of the stateless libraries that do leave a trace
    r"\brandom(\.(?!default_rng|RandomState|Generator)\w| import| as )|numpy import.*\brandom\b"
    r"|\.(seterr|set_printoptions|tofile|to_csv|(save|dump|write)\w*)\("
    r"|\b(open|setattr|delattr|__import__)\("
)
SYSTEM = {"builtins", "os", "pathlib", "random", "shutil", "subprocess", "sys", "warnings"}
STATELESS = {"numpy", "mlnotes", "math", "time", "matplotlib", "ipywidgets", "IPython"}
SHOWING = {"print", "display", "len", "round", "range", "float", "int", "str", "abs"}


@dataclass(frozen=True)
class Statement:
    """What one top-level statement can do to the notebook's globals."""

    source: str
    reads: Names = frozenset()  # now or, in the body of a function, later
    binds: Names = frozenset()
    data: Names = frozenset()  # names that it binds to something that might be changed in place
    plots: Names = frozenset()  # names that it imports from mlnotes.plots
    shown_by: Names | None = None  # if it is a bare expression, the names that it calls
    stores_in: Names = frozenset()  # x, in x.a = 1 or x[0] = 1
    defines: bool = False  # a def: its body has not run yet
    leaves_a_trace: bool = False  # it may change a file, or a library's settings
    holds_code: bool = False  # what it binds can be called later, and do the same


@lru_cache(maxsize=1024)
def statements(source: str) -> tuple[Statement, ...]:
    """The cell's statements. A cell that is not plain Python (magics, typos) counts as one."""
    if len(source) > LONGEST:
        return (Statement(source, reads=frozenset([ANYTHING]), leaves_a_trace=True),)
    tree = None
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
            return tuple(describe(node, text_of(node, source)) for node in tree.body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        if tree is None and not NOT_ONLY_PYTHON.search(source):  # a typo: none of it will run
            return (Statement(source, leaves_a_trace=True),)
        words = frozenset(re.findall(r"\w+", source))
        reads = words | {ANYTHING} if REFLECTIVE_CODE.search(source) else words
        return (Statement(source, reads, binds=words, leaves_a_trace=True),)


def text_of(node: ast.stmt, cell: str) -> str:
    """A statement's own code. A plain def has its lines to itself, and those are quicker to get."""
    if isinstance(node, ast.FunctionDef) and not node.decorator_list:
        return "\n".join(re.split(r"\r\n?|\n", cell)[node.lineno - 1 : node.end_lineno])
    return ast.unparse(node)


def describe(node: ast.stmt, source: str) -> Statement:
    table = symtable.symtable(source, "<cell>", "exec")
    reads = set(re.findall(r"\byours\.(\w+)", source))
    binds, rebinds_later = set(), set()
    for symbol in table.get_symbols():
        if symbol.is_assigned() or symbol.is_imported():
            binds.add(symbol.get_name())
        if symbol.is_referenced():
            reads.add(symbol.get_name())
    for symbol in inner_globals(table):
        reads.add(symbol.get_name())
        if symbol.is_global() and (symbol.is_assigned() or symbol.is_imported()):
            rebinds_later.add(symbol.get_name())
    inside = list(ast.walk(node))
    changed = {root(part.target) for part in inside if isinstance(part, ast.AugAssign)}
    reads |= binds if isinstance(node, ast.Delete) else binds & changed
    if REFLECTIVE_CODE.search(source) or any(map(REFLECTIVE_NAME.fullmatch, reads - binds)):
        reads.add(ANYTHING)

    libraries = imported(node)
    defines = is_plain_function(node)
    packages = {name.split(".")[0] for name in libraries}
    fixed = defines or (libraries and packages <= STATELESS)
    stores_in = {
        root(part)
        for part in inside
        if isinstance(part, ast.Attribute | ast.Subscript) and not isinstance(part.ctx, ast.Load)
    } & reads
    outermost = node.value if isinstance(node, ast.Expr) else None
    calls = frozenset(  # numpy, used for its value, leaves its arguments as they are
        root(part.func)
        for part in inside
        if isinstance(part, ast.Call) and (part is outermost or root(part.func) != "np")
    )
    draws = bool(libraries) and all(name.startswith("mlnotes.plots") for name in libraries)
    return Statement(
        source,
        reads=frozenset(reads),
        binds=frozenset(binds),
        data=frozenset(rebinds_later | (binds & stores_in if fixed else binds)),
        plots=frozenset(binds if draws else ()),
        shown_by=calls if isinstance(node, ast.Expr) else None,
        stores_in=frozenset(stores_in),
        defines=defines,
        leaves_a_trace=bool(
            SHARED_STATE.search(source) or packages & SYSTEM or "import *" in source
        ),
        holds_code=bool(re.search(r"\b(def|lambda|import)\b", source)),
    )


def inner_globals(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    """The globals that the functions, classes and comprehensions inside it mention."""
    for child in table.get_children():
        in_class = child.get_type() == "class"  # where `x = x` reads the global
        yield from (symbol for symbol in child.get_symbols() if in_class or symbol.is_global())
        yield from inner_globals(child)


def imported(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        return [f"{node.module}.{alias.name}" for alias in node.names]
    return []


def is_plain_function(node: ast.stmt) -> bool:
    """Whether it is a def with nowhere to keep state: no decorator, no mutable default."""
    if not isinstance(node, ast.FunctionDef) or node.decorator_list:
        return False
    defaults = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
    return all(isinstance(default, ast.Constant) for default in defaults)


def root(node: ast.expr) -> str:
    """The name that a.b[0].c starts from, or "" if it starts from something else."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
