"""Translates the OpenMP build as one execution that its threads could make.

No theorem is about this tree. It is run beside the serial one, and can only withhold a proof.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from certgen import tree
from certgen.frontend import openmp, operators, variables
from certgen.frontend.code import AtAddress, Place, sequence
from certgen.frontend.model import InRegisters
from certgen.frontend.symbols import Automatic, Static
from certgen.frontend.syntax import Node
from certgen.tree import IntType

if TYPE_CHECKING:
    from certgen.frontend.context import Context

_TEAM_SIZE = 2


@contextmanager
def construct(context: Context, directive: openmp.Directive, node: Node) -> Iterator[None]:
    """Around the statement that a pragma stands before."""
    counters = directive.for_loop(node).counters - directive.copied_out
    unset = directive.unset | counters
    with (
        openmp.region(context, directive),
        _each_thread(context, directive, node),
        _copies(context, directive, unset | directive.copied_in if directive.is_written else ()),
    ):
        yield


@contextmanager
def iteration(
    context: Context, directive: openmp.Directive | None, parallel: tree.Parallel | None
) -> Iterator[None]:
    """Around a loop's body. Unless they come in chunks, each iteration may have its own thread."""
    if directive and parallel and parallel.is_certain and not parallel.is_orphaned:
        is_alone = directive.loops == 1 and not directive.has_chunks
        names = (directive.unset | directive.copied_in) - directive.counters
        with _copies(context, directive, names if is_alone else ()):
            yield
    else:
        yield


@contextmanager
def _each_thread(context: Context, directive: openmp.Directive, node: Node) -> Iterator[None]:
    """A region that shares out no work is a parallel loop over its threads."""
    is_whole = context.unit.source.is_threaded and openmp.is_run_by_all(directive, node)
    parallel = is_whole and openmp.parallel_loop(context, replace(directive, loops=1), node)
    if not parallel:
        yield
        return
    with context.captured() as body:
        yield
    thread, span = context.register("thread", IntType.I32), directive.span
    following = tree.IntBinary(tree.IntOp.ADD, IntType.I32, tree.Var(thread), tree.Int(1))
    test = tree.Compare(tree.Relation.LT, tree.Var(thread), tree.Int(_TEAM_SIZE))
    context.emit(
        tree.Set(thread, tree.Int(0)),
        tree.Loop(test, sequence(body), tree.Set(thread, following), parallel, span=span),
    )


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
        context.emit(*(tree.Unset(register, span=context.span) for register in copy.registers))
    elif isinstance(copy, InRegisters):
        context.write(copy, context.read(original))
    elif has_value and isinstance(original, AtAddress):
        size = operators.size_expression(context, copy.type)
        context.emit(tree.Copy(False, copy.address, original.address, size, span=context.span))
