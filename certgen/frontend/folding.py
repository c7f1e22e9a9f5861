"""Integer constant expressions: array lengths, enum constants, case labels and designators."""

import operator
from collections.abc import Callable

from certgen import tree
from certgen.arithmetic import RELATIONS, truncated_quotient, wrap
from certgen.frontend.traverse import walk
from certgen.tree import IntOp, IntType

_OPERATIONS: dict[IntOp, Callable[[int, int], int]] = {
    IntOp.ADD: operator.add,
    IntOp.SUB: operator.sub,
    IntOp.MUL: operator.mul,
    IntOp.DIV: truncated_quotient,
    IntOp.REM: lambda a, b: a - b * truncated_quotient(a, b),
    IntOp.AND: operator.and_,
    IntOp.OR: operator.or_,
    IntOp.XOR: operator.xor,
    IntOp.SHL: operator.lshift,
    IntOp.SHR: operator.rshift,
}


def is_constant(expr: tree.Expr) -> bool:
    """Whether it is made of literals alone."""
    varying = (tree.Var, tree.Load, tree.GlobalAddress, tree.FunctionAddress, tree.Null)
    return not any(isinstance(node, varying) for node in walk(expr))


def integer_value(expr: tree.Expr) -> int | None:
    """None if it is not an integer constant, or is undefined."""
    match expr:
        case tree.Int(value):
            return value
        case tree.ToInt(type, operand):
            inner = integer_value(operand)
            return None if inner is None else wrap(type, inner)
        case tree.Cond(test, yes, no):
            holds = integer_value(test)
            return None if holds is None else integer_value(yes if holds else no)
        case tree.Compare(relation, left, right):
            a, b = integer_value(left), integer_value(right)
            return None if a is None or b is None else int(RELATIONS[relation](a, b))
        case tree.IntBinary(op, type, left, right):
            a, b = integer_value(left), integer_value(right)
            return None if a is None or b is None else _binary(op, type, a, b)
    return None


def _binary(op: IntOp, type: IntType, a: int, b: int) -> int | None:
    if op in (IntOp.DIV, IntOp.REM) and (b == 0 or truncated_quotient(a, b) > type.max):
        return None
    if op in (IntOp.SHL, IntOp.SHR) and not 0 <= b < 8 * type.size:
        return None
    if op is IntOp.SHL and a < 0:
        return None
    exact = _OPERATIONS[op](a, b)
    return None if type.signed and exact != wrap(type, exact) else wrap(type, exact)
