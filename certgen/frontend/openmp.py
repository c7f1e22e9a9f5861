"""What OpenMP pragmas say about sharing. Claims are about the serial program.

This serves only the search for races, which refutes claims. So where the sharing is not plain
(locks, thread numbers, `threadprivate`) a loop is not marked as parallel.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

from pycparser import c_ast

from certgen import tree
from certgen.errors import Span
from certgen.frontend import builtins
from certgen.frontend.model import InRegisters
from certgen.frontend.symbols import Automatic, Static, Symbol
from certgen.frontend.syntax import Node, descendants
from certgen.tree import Register

if TYPE_CHECKING:
    from certgen.frontend.context import Context

_CLAUSE = re.compile(r"(\w+)\s*(?:\(((?:[^()]|\([^()]*\))*)\))?")
_PRIVATISING = {"private", "firstprivate", "lastprivate", "reduction", "linear"}
_DIVIDING = {"for", "sections", "section", "single", "loop", "master", "masked", "barrier"}
_WITH_NO_BARRIER = {"nowait", "section", "master", "masked"}
_UNKNOWN = "["
"""Among private names, it stands for some that are not known. No variable has this name."""
_COORDINATION = re.compile(r"omp_(get_(ancestor_)?thread_num|(set|test)_(nest_)?lock)")
_TEAM = re.compile(r"\s*omp\s.*\bparallel\b")
_EXCLUSION = re.compile(r"\s*omp\s+(critical|atomic|ordered)\b")


@dataclass(frozen=True)
class Directive:
    span: Span
    starts_region: bool
    loops: int
    """How many nested loops are shared out."""
    private: frozenset[str]
    is_certain: bool = True
    """False with an `if` clause or one thread."""
    unset: frozenset[str] = frozenset()
    """The names whose copies start with no value."""
    copied_in: frozenset[str] = frozenset()
    """Those whose copies start with the original's value, and leave it as it was."""
    copied_out: frozenset[str] = frozenset()
    unset_until_last: frozenset[str] = frozenset()
    """Those of `copied_out` that start with no value."""
    reductions: tuple[tuple[str, str], ...] = ()
    """The operator and the name, for each sum and product."""
    counters: frozenset[str] = frozenset()
    words: frozenset[str] = frozenset()
    """The names of the construct and of its clauses."""
    has_chunks: bool = False
    is_written: bool = True
    """False for the inner loops of a `collapse`."""

    @property
    def divides_work(self) -> bool:
        return bool(self.words & _DIVIDING)

    @property
    def ends_in_barrier(self) -> bool:
        return not self.words & _WITH_NO_BARRIER

    def after(self, earlier: Directive | None) -> Directive:
        """A `parallel` directly before a `for` makes a `parallel for`."""
        if earlier is None or not earlier.starts_region or self.starts_region:
            return self
        return replace(
            self,
            span=earlier.span,
            starts_region=True,
            is_certain=earlier.is_certain,
            private=earlier.private | self.private,
            unset=earlier.unset | self.unset,
            copied_in=earlier.copied_in | self.copied_in,
            reductions=earlier.reductions + self.reductions,
        )

    def for_loop(self, node: Node) -> Directive:
        """With the counters of the loops that are shared out, which are private too."""
        counters = set(self.counters)
        for _ in range(self.loops if isinstance(node, c_ast.For) else 0):
            if node is not None and isinstance(node.init, c_ast.Assignment):
                counters.add(getattr(node.init.lvalue, "name", ""))
            elif node is not None and isinstance(node.init, c_ast.DeclList):
                counters |= {declared.name for declared in node.init.decls}
            node = node and _only_loop(node.stmt)
        return replace(self, private=self.private | counters, counters=frozenset(counters))

    def for_inner_loop(self, body: Node) -> Directive | None:
        is_collapsed = self.loops > 1 and _only_loop(body) is not None
        inner = replace(self, starts_region=False, loops=self.loops - 1, is_written=False)
        return inner if is_collapsed else None


def _only_loop(body: Node) -> Node | None:
    items = (body.block_items or []) if isinstance(body, c_ast.Compound) else [body]
    return items[0] if len(items) == 1 and isinstance(items[0], c_ast.For) else None


def parse(text: str, span: Span) -> Directive | None:
    clauses = _CLAUSE.findall(text)
    words = {word for word, _ in clauses}
    if not words & {"parallel", *_DIVIDING} or words & {"cancel", "cancellation"}:
        return None

    def named(*kinds: str) -> frozenset[str]:
        lists = (_listed(word, arguments) for word, arguments in clauses if word in kinds)
        return frozenset(name for names in lists for name in names)

    private, copied_out = set(named(*_PRIVATISING)), named("lastprivate", "linear")
    last = named("lastprivate")
    if "private" in dict(clauses).get("default", ""):
        private.add(_UNKNOWN)
    collapse = dict(clauses).get("collapse", "1").strip()
    is_loop = words & {"for", "loop"}
    is_plain = is_loop and re.fullmatch(r"\d", collapse) and not dict(clauses).get("ordered")
    loops = int(collapse) if is_plain else 0
    may_be_serial = "if" in words or dict(clauses).get("num_threads", "").strip() == "1"
    return Directive(
        span,
        "parallel" in words,
        loops,
        frozenset(private),
        is_certain=not may_be_serial,
        unset=named("private"),
        copied_in=named("firstprivate") - copied_out,
        copied_out=copied_out,
        has_chunks="," in dict(clauses).get("schedule", ""),
        unset_until_last=frozenset() if "conditional" in last else last - named("firstprivate"),
        reductions=tuple(
            (operator, name)
            for word, arguments in clauses
            if word == "reduction"
            and (operator := arguments.partition(":")[0].strip()) in ("+", "-", "*")
            for name in _listed(word, arguments)
        ),
        words=frozenset(words),
    )


def _may_call_own_code(node: Node) -> bool:
    if not isinstance(node, c_ast.FuncCall):
        return False
    return not (isinstance(node.name, c_ast.ID) and builtins.find(node.name.name))


def is_run_by_all(directive: Directive, statement: Node) -> bool:
    """Whether each of several threads surely runs the whole of it."""

    def may_divide(node: Node) -> bool:
        if isinstance(node, c_ast.Pragma):
            return node.string.startswith("omp") and not _EXCLUSION.match(node.string)
        return _may_call_own_code(node)

    is_plain = directive.starts_region and directive.is_certain and not directive.divides_work
    return is_plain and not any(map(may_divide, descendants(statement)))


def note_lines(context: Context, items: list[Node]) -> None:
    """Of those statements among `items` that one thread runs at a time, or that each runs."""
    for pragma, item in pairwise(items):
        for kind, lines in ((_EXCLUSION, context.exclusive_lines), (_TEAM, context.team_lines)):
            if isinstance(pragma, c_ast.Pragma) and kind.match(pragma.string):
                spans = (context.unit.span_of(node) for node in descendants(item) if node.coord)
                lines.update((span.file, span.line) for span in spans)


def _listed(clause: str, arguments: str) -> list[str]:
    """The variables of a clause. A section such as `a[0:n]` gives `_UNKNOWN`."""
    names = arguments.partition(":")[2] if clause == "reduction" else arguments
    return re.findall(r"[^\W\d]\w*|\[", names)


def _registers(symbol: Symbol) -> tuple[Register, ...]:
    """Of an object in memory, the pointer to it."""
    if not isinstance(symbol, Automatic):
        return ()
    if isinstance(symbol.place, InRegisters):
        return symbol.place.registers
    return (symbol.place.address.register,) if isinstance(symbol.place.address, tree.Var) else ()


def _visible(context: Context, but: frozenset[str] = frozenset()) -> frozenset[Register]:
    names = context.local_names()
    return frozenset(
        register for name in names.keys() - but for register in _registers(names[name])
    )


def _are_variables(context: Context, names: frozenset[str]) -> bool:
    return all(isinstance(context.scope.get(name), Automatic | Static) for name in names)


def _globals(context: Context, names: frozenset[str]) -> frozenset[str]:
    symbols = map(context.scope.get, names)
    return frozenset(symbol.key for symbol in symbols if isinstance(symbol, Static))


@dataclass(frozen=True)
class Team:
    """The threads of a parallel region."""

    shared: frozenset[Register]
    directive: Directive


@contextmanager
def region(context: Context, directive: Directive) -> Iterator[None]:
    outer = context.team
    context.assume("OpenMP pragmas are ignored: the claim is about the serial program")
    if directive.starts_region:
        team = Team(_visible(context, directive.private), directive)
        context.team = team if _are_variables(context, directive.private) else None
    try:
        yield
    finally:
        context.team = outer


def parallel_loop(
    context: Context,
    directive: Directive | None,
    body: Node,
    role: tree.Role = tree.Role.ITERATIONS,
) -> tree.Parallel | None:
    if directive is None or not directive.loops:
        return None
    is_orphaned = _is_orphaned(context, directive)
    if (team := Team(frozenset(), directive) if is_orphaned else context.team) is None:
        return None
    inner = frozenset(node.name for node in descendants(body) if isinstance(node, c_ast.Decl))
    if not _are_variables(context, directive.private - inner):
        return None
    if _threads_coordinate(context, body, is_orphaned):
        return None
    private = directive.private | (set() if role is tree.Role.TEAM else _privatised_inside(body))
    shared = team.shared & _visible(context, private)
    return tree.Parallel(
        directive.span,
        shared - context.objects,
        (_visible(context) - shared) & context.objects,
        _globals(context, private | team.directive.private),
        team.directive.is_certain,
        is_orphaned,
        role,
    )


def _is_orphaned(context: Context, directive: Directive) -> bool:
    """Whether its `parallel` can only be in a caller, whose private objects must be known."""
    is_in_region = (context.span.file, context.span.line) in context.team_lines
    is_alone = context.team is None and not directive.starts_region and not is_in_region
    return is_alone and context.unit.source.is_threaded


def _privatised_inside(body: Node) -> set[str]:
    """The names that nested pragmas may make private: those in clauses, and loop counters."""
    pragmas = [node.string for node in descendants(body) if isinstance(node, c_ast.Pragma)]
    pragmas = [text for text in pragmas if text.startswith("omp") and not _EXCLUSION.match(text)]
    if not pragmas:
        return set()
    starts = [node.init for node in descendants(body) if isinstance(node, c_ast.For)]
    counters = {getattr(getattr(start, "lvalue", None), "name", "") for start in starts}
    return counters.union(re.findall(r"\w+", " ".join(pragmas)))


def _threads_coordinate(context: Context, body: Node, is_orphaned: bool) -> bool:
    """In this function or, for an orphaned loop or one with calls before or in it, in any."""
    assert context.function is not None
    own = context.function.declaration
    tokens = context.unit.tokens
    if any("threadprivate" in text or text == "_Thread_local" for text, _ in tokens):
        return True
    last = max(context.unit.position_of(node) for node in descendants(body) if node.coord)
    has_calls = any(
        _may_call_own_code(node) and context.unit.position_of(node) <= last
        for node in descendants(context.function.node)
        if node.coord
    )
    everywhere = (token for unit in context.linker.units for token in unit.tokens)
    searched = everywhere if has_calls or is_orphaned else tokens[own.start : own.end]
    return any(span.file and _COORDINATION.match(text) for text, span in searched)
