"""C's conversions between types (C17 6.3)."""

from fractions import Fraction

from certgen import tree
from certgen.arithmetic import wrap
from certgen.ctype import Complex, CType, FunctionType, Pointer, Struct, Unsupported, Void
from certgen.errors import UnsupportedError
from certgen.frontend.code import NOTHING, Code, Value, by_value, scalar
from certgen.frontend.folding import integer_value
from certgen.frontend.layout import are_compatible, unusable
from certgen.tree import Expr, IntType, Precision


def real_constant(precision: Precision, value: int | Fraction) -> tree.Real:
    return tree.Real(precision, Fraction(value), tree.Rational(Fraction(value)))


ZERO = {precision: real_constant(precision, 0) for precision in Precision}
ONE = {precision: real_constant(precision, 1) for precision in Precision}
"""The parts of `I`, and the imaginary part of a real. Told by identity from a user's literals."""


def zero_of(type: tree.Scalar) -> Expr:
    if isinstance(type, Precision):
        return real_constant(type, 0)
    return tree.Int(0) if isinstance(type, IntType) else tree.Null()


def promoted(type: CType) -> CType:
    return IntType.I32 if isinstance(type, IntType) and type.size < 4 else type


def precision_of(type: CType) -> Precision | None:
    if isinstance(type, Complex):
        return type.precision
    return type if isinstance(type, Precision) else None


def common_type(one: CType, other: CType) -> IntType | Precision | Complex:
    """The usual arithmetic conversions."""
    one, other = promoted(one), promoted(other)
    if isinstance(one, IntType) and isinstance(other, IntType):
        return max(one, other, key=lambda type: (type.size, not type.signed))
    if not all(isinstance(type, IntType | Precision | Complex) for type in (one, other)):
        raise UnsupportedError("arithmetic on these types is not supported")
    precision = max(filter(None, map(precision_of, (one, other))), key=lambda p: p.size)
    is_complex = isinstance(one, Complex) or isinstance(other, Complex)
    return Complex(precision) if is_complex else precision


def truth(code: Code, value: Value) -> Expr:
    """An integer that is zero just when the value is."""
    return value.expr if isinstance(value.type, IntType) else boolean(code, value)


def boolean(code: Code, value: Value) -> Expr:
    """0 or 1."""
    if value.type is IntType.BOOL or (value.type is IntType.I32 and _is_boolean(value.expr)):
        return value.expr
    tests: list[Expr] = [
        tree.Compare(tree.Relation.NE, part, zero_of(type), span=code.span)
        for part, (_, type, _) in zip(value.parts, by_value(value.type), strict=True)
    ]
    if isinstance(value.type, Complex):
        return tree.IntBinary(tree.IntOp.OR, IntType.I32, tests[0], tests[1], span=code.span)
    return Value(IntType.I32, tuple(tests)).expr


def _is_boolean(expr: Expr) -> bool:
    if isinstance(expr, tree.Cond):
        return _is_boolean(expr.yes) and _is_boolean(expr.no)
    return isinstance(expr, tree.Compare) or (isinstance(expr, tree.Int) and expr.value in (0, 1))


def convert(code: Code, value: Value, target: CType) -> Value:
    """As by a cast or an assignment."""
    source = value.type
    match source, target:
        case _, Void():
            code.discard(value.parts)
            return NOTHING
        case _, Unsupported():
            raise unusable(target)
        case _, IntType.BOOL:
            return scalar(target, boolean(code, value))
        case Complex(), Complex(precision):
            return Value(
                target, tuple(_real(code, source.precision, p, precision) for p in value.parts)
            )
        case Complex(precision), IntType() | Precision():
            code.discard(value.parts[1:])
            return convert(code, scalar(precision, plain(value.parts[0])), target)
        case IntType() | Precision(), Complex(precision):
            return Value(target, (convert(code, value, precision).expr, ZERO[precision]))
        case IntType() | Precision(), IntType():
            return scalar(target, _integer(code, source, value.expr, target))
        case IntType(), Precision():
            return scalar(target, tree.ToReal(target, value.expr, span=code.span))
        case Precision(), Precision():
            return scalar(target, _real(code, source, value.expr, target))
        case IntType(), Pointer() if integer_value(value.expr) == 0:
            return scalar(target, tree.Null(span=code.span))
        case Pointer(), Pointer() if _may_convert(source, value.expr, target):
            return scalar(target, value.expr)
        case Struct(), Struct() if are_compatible(source, target):
            return Value(target, value.parts)
    if isinstance(source, Pointer) != isinstance(target, Pointer):
        raise UnsupportedError("a conversion between a pointer and a number is not supported")
    raise UnsupportedError("this conversion is not supported")


def plain(part: Expr) -> Expr:
    """A part of a complex number as an ordinary real: no longer `ZERO` or `ONE` itself."""
    if isinstance(part, tree.Real) and (
        part is ZERO[part.precision] or part is ONE[part.precision]
    ):
        return real_constant(part.precision, part.written)
    return part


def _may_convert(source: Pointer, expr: Expr, target: Pointer) -> bool:
    """A function must be called at its own type, which the semantics does not record."""
    is_function = isinstance(target.target, FunctionType)
    return (
        not is_function
        or isinstance(expr, tree.Null)
        or are_compatible(source.target, target.target)
    )


def _integer(code: Code, source: IntType | Precision, expr: Expr, target: IntType) -> Expr:
    if isinstance(source, IntType) and target.min <= source.min and source.max <= target.max:
        return expr
    if isinstance(expr, tree.Int):
        return tree.Int(wrap(target, expr.value), span=expr.span)
    return tree.ToInt(target, expr, span=code.span)


def _real(code: Code, source: Precision, expr: Expr, target: Precision) -> Expr:
    if source is target:
        return expr
    for markers in (ZERO, ONE):
        if expr is markers[source]:
            return markers[target]
    return tree.RealUnary(tree.RealFn.CONVERT, target, expr, span=code.span)


def as_argument(code: Code, value: Value) -> Value:
    """The default promotions, for an argument that has no declared type."""
    is_float = value.type is Precision.SINGLE
    return convert(code, value, Precision.DOUBLE if is_float else promoted(value.type))
