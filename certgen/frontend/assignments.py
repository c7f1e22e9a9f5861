"""Assignments, `++` and `--`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pycparser import c_ast

from certgen import tree
from certgen.ctype import CType, Pointer, Struct
from certgen.errors import UnsupportedError
from certgen.frontend import expressions, operators, sequencing
from certgen.frontend.code import NOTHING, AtAddress, Place, Value, scalar
from certgen.frontend.conversions import convert
from certgen.frontend.layout import scalar_types, size_of
from certgen.frontend.model import InRegisters
from certgen.frontend.syntax import Node
from certgen.tree import IntType, Stmt

if TYPE_CHECKING:
    from certgen.frontend.context import Context, Operand

_ONE = scalar(IntType.I32, tree.Int(1))


def source_of(context: Context, node: Node, target: CType) -> Operand:
    """A struct in memory stays a place, since members that were never set may be copied."""
    if not isinstance(target, Struct):
        return expressions.value_of(context, node)
    source = expressions.operand_of(context, node)
    return source if isinstance(source, AtAddress) else expressions.as_value(context, source)


def store(context: Context, target: Place, source: Operand) -> None:
    if isinstance(target, AtAddress) and isinstance(source, AtAddress):
        size = tree.Int(size_of(target.type))
        context.emit(tree.Copy(True, target.address, source.address, size, span=context.span))
    else:
        context.move(target, convert(context, expressions.as_value(context, source), target.type))


def assign(context: Context, node: Node, is_used: bool) -> Value:
    with context.captured() as left_effects:
        target = expressions.place_of(context, node.lvalue)
    with context.captured() as right_effects:
        source = source_of(context, node.rvalue, target.type)
    left = None if node.op == "=" else context.read(target)
    address = (
        scalar(Pointer(target.type), target.address) if isinstance(target, AtAddress) else target
    )
    context.check_order([(left_effects, left or address), (right_effects, source)])
    # In `a[i] = a[j] = 0` the two stores may meet, but they store the same value.
    is_chain = isinstance(node.rvalue, c_ast.Assignment) and source.type == target.type
    _check_single_write(context, target, left_effects + ([] if is_chain else right_effects))
    context.emit(*left_effects, *right_effects)
    if left is not None:
        source = operators.binary(
            context, node.op[:-1], left, expressions.as_value(context, source)
        )
    if not is_used:
        store(context, target, source)
        return NOTHING
    return _stored(context, target, expressions.as_value(context, source))


def step(context: Context, node: Node, is_used: bool) -> Value:
    with context.captured() as effects:
        target = expressions.place_of(context, node.expr)
    _check_single_write(context, target, effects)
    context.emit(*effects)
    old = context.read(target)
    is_postfix = node.op.startswith("p")
    if is_used and is_postfix:
        old = context.pinned(old)
    new = operators.binary(context, node.op[-1], old, _ONE)
    if is_used and not is_postfix:
        return _stored(context, target, new)
    store(context, target, new)
    return old if is_used else NOTHING


def _stored(context: Context, target: Place, value: Value) -> Value:
    """Stores the value, and gives the value of the assignment."""
    value = convert(context, value, target.type)
    if isinstance(target, InRegisters):
        context.move(target, value)
        return context.read(target)
    value = context.pinned(value)
    context.write(target, value)
    return value


def _check_single_write(context: Context, target: Place, effects: list[Stmt]) -> None:
    """The operands' own effects are not ordered before the store. Calls are."""
    if not effects:
        return
    if isinstance(target, InRegisters):
        is_written = not context.footprint(effects).sets.isdisjoint(target.registers)
    else:
        stores = [
            tree.Store(type, target.address, tree.Null()) for type in scalar_types(target.type)
        ]
        cells = context.footprint(stores).writes
        writes = context.footprint(effects).writes
        is_written = any(cell.may_meet(write) for cell in cells for write in writes)
    if is_written:
        raise UnsupportedError(sequencing.REASON)
