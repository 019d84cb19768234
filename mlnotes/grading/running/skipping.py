"""Leave out the parts of a lesson's demonstrations that cannot affect a score.

Going forward, we note what each name may hold on to: a function its globals, an array whatever it
was made from. Going backward, we keep each statement that binds or may change a name that
something kept after it can reach. Every doubt is settled by keeping the statement.
"""

from collections import defaultdict
from collections.abc import Sequence

from mlnotes.grading.running.names import ANYTHING, SHOWING, Statement, statements

MOST_STATEMENTS = 2000  # past this, running everything is quicker than thinking about it
TRACE = "!"  # held by a function that may change a file, or a library's settings

Effect = tuple[set[str], set[str]]  # the names that a statement can reach, and those it can change


def needed(sources: Sequence[str], optional: Sequence[bool]) -> list[str]:
    """The source to run for each cell: all of it or, if it is optional, the part that matters."""
    program = [(cell, part) for cell, source in enumerate(sources) for part in statements(source)]
    if len(program) > MOST_STATEMENTS:
        return list(sources)
    kept: list[list[str]] = [[] for _ in sources]
    live = {TRACE}
    effects = effects_of([part for _, part in program])
    for (cell, part), (reaches, changes) in zip(reversed(program), reversed(effects)):
        if not optional[cell] or ANYTHING in live or changes & live:
            live |= reaches
            kept[cell].append(part.source)
    return [
        "\n".join(reversed(parts)) if may_skip else source
        for source, may_skip, parts in zip(sources, optional, kept)
    ]


def effects_of(program: list[Statement]) -> list[Effect]:
    holds: dict[str, set[str]] = defaultdict(set)
    data = {TRACE}
    harmless = set(SHOWING)  # functions that only show their arguments
    effects: list[Effect] = []
    for part in program:
        reads = set(part.reads)
        if part.leaves_a_trace or ANYTHING in reads or part.stores_in - data:
            reads.add(TRACE)
        reaches = reachable(reads, holds)
        if part.defines:
            reaches, touched = set(), set()
        elif part.shown_by is not None and part.shown_by <= harmless:
            # Its arguments stay as they are, but a function among them may be called.
            touched = (reads & {TRACE}) | (reachable(reads - data, holds) & data)
        else:
            touched = reaches & data | ({TRACE} if ANYTHING in reaches else set())
        effects.append((reaches, touched | part.binds))
        for name in part.binds:
            holds[name] |= reads if part.holds_code else part.reads
        for name in (touched & part.reads) - part.binds:
            holds[name] |= part.reads
        data |= part.data
        harmless = (harmless - part.binds) | part.plots
    return effects


def reachable(names: set[str], holds: dict[str, set[str]]) -> set[str]:
    found, fresh = set(names), names
    while fresh:
        fresh = set().union(*(holds[name] for name in fresh if name in holds)) - found
        found |= fresh
    return found
