"""What OpenMP pragmas say about sharing. Claims are about the serial program.

This serves only the search for races, which refutes claims. So where the sharing is not plain
(locks, `critical`, `atomic`, thread numbers, private globals) a loop is not marked as parallel.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pycparser import c_ast

from certgen import tree
from certgen.errors import Span
from certgen.frontend.model import InRegisters
from certgen.frontend.symbols import Automatic, Symbol
from certgen.frontend.syntax import Node, descendants
from certgen.tree import Register

if TYPE_CHECKING:
    from certgen.frontend.context import Context

_CLAUSE = re.compile(r"(\w+)\s*(?:\(((?:[^()]|\([^()]*\))*)\))?")
_PRIVATISING = {"private", "firstprivate", "lastprivate", "reduction", "linear"}
_UNKNOWN = "["
"""Among private names, it stands for some that are not known. No variable has this name."""
_COORDINATION = re.compile(
    r"#pragma omp\s+(critical|atomic|ordered)|omp_(get_thread_num|set_(nest_)?lock)"
)


@dataclass(frozen=True)
class Directive:
    span: Span
    starts_region: bool
    loops: int
    """How many nested loops are shared out."""
    private: frozenset[str]

    def for_loop(self, node: Node) -> Directive:
        """With the counters of the loops that are shared out, which are private too."""
        counters = set()
        for _ in range(self.loops):
            if node is not None and isinstance(node.init, c_ast.Assignment):
                counters.add(getattr(node.init.lvalue, "name", ""))
            elif node is not None and isinstance(node.init, c_ast.DeclList):
                counters |= {declared.name for declared in node.init.decls}
            node = node and _only_loop(node.stmt)
        return replace(self, private=self.private | counters)

    def for_inner_loop(self, body: Node) -> Directive | None:
        is_collapsed = self.loops > 1 and _only_loop(body) is not None
        return replace(self, starts_region=False, loops=self.loops - 1) if is_collapsed else None


def _only_loop(body: Node) -> Node | None:
    items = (body.block_items or []) if isinstance(body, c_ast.Compound) else [body]
    return items[0] if len(items) == 1 and isinstance(items[0], c_ast.For) else None


def parse(text: str, span: Span) -> Directive | None:
    clauses = _CLAUSE.findall(text)
    words = {word for word, _ in clauses}
    if not words & {"parallel", "for"}:
        return None
    private = {
        name
        for word, arguments in clauses
        if word in _PRIVATISING
        for name in _listed(word, arguments)
    }
    if "private" in dict(clauses).get("default", ""):
        private.add(_UNKNOWN)
    collapse = dict(clauses).get("collapse", "1").strip()
    is_plain = "for" in words and re.fullmatch(r"\d", collapse) and not words & {"if", "ordered"}
    return Directive(
        span, "parallel" in words, int(collapse) if is_plain else 0, frozenset(private)
    )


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


def _are_local(context: Context, names: frozenset[str]) -> bool:
    return all(isinstance(context.scope.get(name), Automatic) for name in names)


@contextmanager
def region(context: Context, directive: Directive | None) -> Iterator[None]:
    outer = context.shared_by_threads
    if directive is not None:
        context.assume("OpenMP pragmas are ignored: the claim is about the serial program")
        if directive.starts_region:
            is_plain = _are_local(context, directive.private)
            context.shared_by_threads = _visible(context, directive.private) if is_plain else None
    try:
        yield
    finally:
        context.shared_by_threads = outer


def parallel_loop(
    context: Context, directive: Directive | None, body: Node
) -> tree.Parallel | None:
    if directive is None or not directive.loops or context.shared_by_threads is None:
        return None
    inner = frozenset(node.name for node in descendants(body) if isinstance(node, c_ast.Decl))
    if not _are_local(context, directive.private - inner) or _threads_coordinate(context, body):
        return None
    private = directive.private | _privatised_inside(body)
    shared = context.shared_by_threads & _visible(context, private)
    private_objects = (_visible(context) - shared) & context.objects
    return tree.Parallel(directive.span, shared - context.objects, private_objects)


def _privatised_inside(body: Node) -> set[str]:
    """The names that nested pragmas may make private: those in clauses, and loop counters."""
    pragmas = [node.string for node in descendants(body) if isinstance(node, c_ast.Pragma)]
    if not any(text.startswith("omp") for text in pragmas):
        return set()
    starts = [node.init for node in descendants(body) if isinstance(node, c_ast.For)]
    counters = {getattr(getattr(start, "lvalue", None), "name", "") for start in starts}
    return counters.union(re.findall(r"\w+", " ".join(pragmas)))


def _threads_coordinate(context: Context, body: Node) -> bool:
    """In this loop or, if it makes calls, in another function of the file."""
    assert context.function is not None
    own = context.function.declaration
    positions = [context.unit.position_of(node) for node in descendants(body) if node.coord]
    has_calls = any(isinstance(node, c_ast.FuncCall) for node in descendants(body))
    for at, (text, span) in enumerate(context.unit.tokens):
        if "threadprivate" in text or text == "_Thread_local":
            return True
        if span.file and _COORDINATION.match(text):
            is_here = min(positions) <= at <= max(positions) or text == "omp_get_thread_num"
            if is_here or (has_calls and not own.start <= at < own.end):
                return True
    return False
