"""What contracts need to know of C's types: sizes, elements and array lengths as terms."""

from collections.abc import Iterator, Mapping

from certgen import ctype, tree
from certgen.contract import build
from certgen.contract.terms import Operator, Term
from certgen.errors import UnsupportedError
from certgen.frontend.layout import decayed as decayed
from certgen.frontend.layout import size_of

_OPERATORS = {
    tree.IntOp.ADD: Operator.ADD,
    tree.IntOp.SUB: Operator.SUB,
    tree.IntOp.MUL: Operator.MUL,
    tree.IntOp.DIV: Operator.QUOT,
    tree.IntOp.REM: Operator.REM,
}


def fixed_size(type: ctype.CType) -> int | None:
    """None for a variable-length array, and for a type that has no size."""
    try:
        return size_of(type)
    except UnsupportedError:
        return None


def innermost(type: ctype.CType) -> ctype.CType:
    """The element type of an array of any number of dimensions."""
    return innermost(type.element) if isinstance(type, ctype.Array) else type


def element_count(type: ctype.CType, registers: Mapping[tree.Register, Term]) -> Term:
    """How many of its `innermost` elements a type holds."""
    if not isinstance(type, ctype.Array):
        return build.integer(1)
    if type.length is None:
        raise UnsupportedError("an array of unknown length")
    length = tree.Int(type.length) if isinstance(type.length, int) else type.length
    return build.times(integer_term(length, registers), element_count(type.element, registers))


def integer_term(expression: tree.Expr, registers: Mapping[tree.Register, Term]) -> Term:
    """An array's length as mathematics."""
    match expression:
        case tree.Int(value):
            return build.integer(value)
        case tree.Var(register) if register in registers:
            return registers[register]
        case tree.ToInt(_, operand):
            return integer_term(operand, registers)
        case tree.IntBinary(op, _, left, right) if op in _OPERATORS:
            operands = integer_term(left, registers), integer_term(right, registers)
            return build.binary(_OPERATORS[op], *operands)
    raise UnsupportedError("an array length that is not plain arithmetic", expression.span)


def parts(type: ctype.CType) -> Iterator[tuple[str, ctype.CType, int]]:
    """The members of a struct or of a complex number, with offsets. Anonymous ones are opened."""
    match type:
        case ctype.Complex(precision):
            yield "re", precision, 0
            yield "im", precision, precision.size
        case ctype.Struct(members=members):
            for member in members or ():
                if member.name or not isinstance(member.type, ctype.Struct):
                    yield member.name, member.type, member.offset
                else:
                    yield from ((n, t, member.offset + at) for n, t, at in parts(member.type))


def scalars(type: ctype.CType, name: str) -> Iterator[tuple[str, ctype.CType]]:
    """The scalars of a value that is held in registers, in order, each with its C spelling."""
    match type:
        case ctype.Complex() | ctype.Struct():
            for member, member_type, _ in parts(type):
                yield from scalars(member_type, f"{name}.{member}")
        case ctype.Array(element, int(length)):
            for index in range(length):
                yield from scalars(element, f"{name}[{index}]")
        case _:
            yield name, type
