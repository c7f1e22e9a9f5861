"""Translates the OpenMP build as one execution that its threads could make.

No theorem is about this tree. It is run beside the serial one, and can only withhold a proof.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

from certgen import tree
from certgen.frontend import assignments, openmp, operators, variables
from certgen.frontend.code import TEMPORARY, AtAddress, Place, scalar, sequence
from certgen.frontend.model import InRegisters
from certgen.frontend.symbols import Automatic, Static
from certgen.frontend.syntax import Node
from certgen.tree import IntType, Precision, Role

if TYPE_CHECKING:
    from certgen.frontend.context import Context

_TEAM_SIZE = 2


def pending(context: Context, directive: openmp.Directive) -> openmp.Directive | None:
    """The directive for the next statement. A barrier has none, and is emitted at once."""
    if "barrier" not in directive.words:
        return directive
    with _trips(context, 1, _share(context, directive)):
        return None


@contextmanager
def construct(context: Context, directive: openmp.Directive, node: Node) -> Iterator[None]:
    """Around the statement that a pragma stands before."""
    counters = directive.for_loop(node).counters - directive.copied_out
    names = directive.unset | directive.copied_in | counters
    with (
        openmp.region(context, directive),
        _team(context, directive, node),
        _trips(context, 1, _share(context, directive)),
        _copies(context, directive, names if directive.is_written else ()),
    ):
        yield


@contextmanager
def iteration(
    context: Context, directive: openmp.Directive | None, parallel: tree.Parallel | None
) -> Iterator[None]:
    """Around a loop's body. Unless they come in chunks, each iteration may have its own thread."""
    has_team = parallel and parallel.is_certain and not parallel.is_orphaned
    is_alone = directive and directive.loops == 1 and not directive.has_chunks
    if not (directive and has_team and is_alone and context.unit.source.is_threaded):
        yield
        return
    for name in sorted(directive.unset_until_last - directive.counters):
        if isinstance(place := _place(context, name), InRegisters):
            _unset(context, place)
    names = (directive.unset | directive.copied_in) - directive.counters
    with _copies(context, directive, names), _reductions(context, directive):
        yield


def _team(
    context: Context, directive: openmp.Directive, node: Node
) -> AbstractContextManager[None]:
    """A region that shares out no work is a parallel loop over its threads."""
    if not context.unit.source.is_threaded or not directive.starts_region or directive.loops:
        return nullcontext()
    trips, role = (
        (_TEAM_SIZE, Role.ITERATIONS) if openmp.is_run_by_all(directive, node) else (1, Role.TEAM)
    )
    parallel = openmp.parallel_loop(context, replace(directive, loops=1), node, role)
    return _trips(context, trips, parallel)


def _share(context: Context, directive: openmp.Directive) -> tree.Parallel | None:
    is_own_team = directive.starts_region and directive.loops
    is_share = directive.divides_work and directive.is_written and not is_own_team
    if not is_share or not context.unit.source.is_threaded:
        return None
    role = Role.MASTER if "master" in directive.words else Role.SHARE
    return tree.Parallel(
        directive.span,
        frozenset(),
        frozenset(),
        role=role,
        ends_in_barrier=directive.ends_in_barrier,
    )


@contextmanager
def _trips(context: Context, count: int, parallel: tree.Parallel | None) -> Iterator[None]:
    """What is emitted meanwhile is the body of a loop, if there is a pragma for one."""
    if parallel is None:
        yield
        return
    with context.captured() as body:
        yield
    _emit_loop(context, count, body, parallel)


def _emit_loop(
    context: Context, count: int, body: list[tree.Stmt], parallel: tree.Parallel | None
) -> None:
    trip = context.register(TEMPORARY, IntType.I32)
    following = tree.IntBinary(tree.IntOp.ADD, IntType.I32, tree.Var(trip), tree.Int(1))
    test = tree.Compare(tree.Relation.LT, tree.Var(trip), tree.Int(count))
    context.emit(
        tree.Set(trip, tree.Int(0)),
        tree.Loop(test, sequence(body), tree.Set(trip, following), parallel, span=context.span),
    )


@contextmanager
def _reductions(context: Context, directive: openmp.Directive) -> Iterator[None]:
    """Each copy starts as 0 or 1, and then joins its original, one thread at a time."""
    scalars = {
        name: ("*" if operator == "*" else "+", place)
        for operator, name in directive.reductions
        if (place := _place(context, name)) and isinstance(place.type, IntType | Precision)
    }
    if not scalars:
        yield
        return
    with context.nested_scope(), context.captured() as statements:
        copies = {name: context.registers(name, place.type) for name, (_, place) in scalars.items()}
        for name, (operator, _) in scalars.items():
            context.scope[name] = Automatic(copies[name])
            assignments.store(
                context, copies[name], scalar(IntType.I32, tree.Int(int(operator == "*")))
            )
        with context.captured() as body:
            yield
        _emit_loop(context, 1, body, None)  # So that a `continue` goes on from here.
        outer, context.span = context.span, directive.span
        context.exclusive_lines.add((context.span.file, context.span.line))
        for name, (operator, original) in scalars.items():
            parts = context.read(original), context.read(copies[name])
            assignments.store(context, original, operators.binary(context, operator, *parts))
        context.span = outer
    context.emit(sequence(statements))


@contextmanager
def _copies(
    context: Context, directive: openmp.Directive, names: Collection[str]
) -> Iterator[None]:
    from certgen.frontend.statements import block

    if not names or not context.unit.source.is_threaded:
        yield
        return
    with block(context, []):
        for name in sorted(names):
            if original := _place(context, name):
                _declare_copy(context, name, original, name in directive.copied_in)
        yield


def _place(context: Context, name: str) -> Place | None:
    match context.scope.get(name):
        case Automatic(InRegisters() as place):
            return place
        case Automatic(place) if not isinstance(place, InRegisters):
            return AtAddress(place.type, place.address)
        case Static() as static:
            return context.linker.place_of(static, context.span)
    return None


def _declare_copy(context: Context, name: str, original: Place, has_value: bool) -> None:
    copy = variables.allocate(context, name, original.type, isinstance(original, AtAddress))
    context.scope[name] = variables.automatic(copy)
    if isinstance(copy, InRegisters) and not has_value:
        _unset(context, copy)
    elif isinstance(copy, InRegisters):
        context.write(copy, context.read(original))
    elif has_value and isinstance(original, AtAddress):
        size = operators.size_expression(context, copy.type)
        context.emit(tree.Copy(False, copy.address, original.address, size, span=context.span))


def _unset(context: Context, place: InRegisters) -> None:
    context.emit(*(tree.Unset(register, span=context.span) for register in place.registers))
