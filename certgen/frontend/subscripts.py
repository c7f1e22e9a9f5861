"""`a[i]`. The semantics bounds whole objects, so an array inside one is checked here."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from pycparser import c_ast

from certgen import tree
from certgen.ctype import Array, CType, Member
from certgen.frontend import expressions, operators
from certgen.frontend.code import SKIP, AtAddress, Place
from certgen.frontend.folding import integer_value
from certgen.frontend.layout import members_of
from certgen.frontend.syntax import Node
from certgen.tree import Expr, Relation

if TYPE_CHECKING:
    from certgen.frontend.context import Context, Operand


def element(context: Context, node: Node, is_accessed: bool | None = None) -> AtAddress:
    """Unless told, an element is accessed if it is not itself an array."""
    operands: list[Callable[[], Operand]] = [
        partial(_base, context, node.name, is_accessed),
        partial(expressions.value_of, context, node.subscript),
    ]
    base, index = context.in_any_order(operands)
    position = expressions.as_value(context, index)
    pointer = operators.pointer_arithmetic(
        context, "+", expressions.as_value(context, base), position
    )
    result = expressions.dereference(pointer)
    if is_accessed is None:
        is_accessed = not isinstance(result.type, Array)
    is_whole = isinstance(node.name, c_ast.ID) or node.name in context.open_ended
    if is_accessed and not is_whole:
        _check_index(context, base.type, position.expr)
    return result


def _base(context: Context, node: Node, is_accessed: bool | None) -> Operand:
    """An array stays a place, so that its length is known."""
    with context.at(node):
        if isinstance(node, c_ast.ArrayRef):
            base: Operand = element(context, node, is_accessed is not False)
        else:
            base = expressions.operand_of(context, node)
        return base if isinstance(base.type, Array) else expressions.as_value(context, base)


def _check_index(context: Context, array: CType, index: Expr) -> None:
    if not isinstance(array, Array) or array.length is None:
        return
    known = integer_value(index)
    if known is not None and isinstance(array.length, int) and 0 <= known < array.length:
        return
    span = context.span
    length = tree.Int(array.length) if isinstance(array.length, int) else array.length
    from_start = tree.Compare(Relation.LE, tree.Int(0), index, span=span)
    before_end = tree.Compare(Relation.LT, index, length, span=span)
    fault = context.fault("an index is outside its row, or its member of a struct")
    context.emit(tree.If(tree.Cond(from_start, before_end, tree.Int(0)), SKIP, fault, span=span))


def is_check(statement: tree.Stmt) -> bool:
    """Whether it does nothing but test for a fault."""
    return (
        isinstance(statement, tree.If)
        and statement.yes is SKIP
        and isinstance(statement.no, tree.Abort)
    )


def note_member(context: Context, node: Node, struct: Place, member: Member) -> None:
    """An array that ends a struct behind a pointer may be longer than it is declared."""
    is_last = member == members_of(struct.type)[-1]
    if is_last and isinstance(member.type, Array) and not isinstance(_root(node), c_ast.ID):
        context.open_ended.add(node)
        if member.type.length is not None:
            context.assume(f"`{member.name}`, which ends a struct, may reach the end of its object")


def _root(node: Node) -> Node:
    while isinstance(node, c_ast.StructRef) and node.type == ".":
        node = node.name
    return node
