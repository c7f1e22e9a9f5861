"""The sorts of terms, and constructors that keep terms well sorted."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import reduce

from certgen.contract import terms as t
from certgen.contract.terms import Operator, Sort, Term
from certgen.tree import IntType, RealFn, Relation, Scalar

_WIDENING = [Sort.INT, Sort.REAL, Sort.COMPLEX]
_LARGEST_POWER_BITS = 100_000


def scalar_sort(scalar: Scalar) -> Sort:
    return Sort.INT if isinstance(scalar, IntType) else Sort.REAL


def sort_of(term: Term) -> Sort:
    match term:
        case (
            t.Number(sort=sort)
            | t.Variable(sort=sort)
            | t.Promote(sort=sort)
            | t.Element(sort=sort)
        ):
            return sort
        case t.Pi() | t.Apply() | t.Integral() | t.Sum():
            return Sort.REAL
        case t.ImaginaryUnit() | t.Entry():
            return Sort.COMPLEX
        case t.Read(type=scalar):
            return scalar_sort(scalar)
        case t.Local(register):
            return scalar_sort(register.type)
        case t.Unary(RealFn.ABS, operand):
            return Sort.INT if sort_of(operand) is Sort.INT else Sort.REAL
        case t.Unary(operand=part) | t.Binary(right=part) | t.Power(base=part) | t.Cond(yes=part):
            return sort_of(part)
        case t.Measure(t.MeasureKind.MEAN, vector) if isinstance(vector, t.Vector):
            return Sort.REAL if is_real(vector) else Sort.COMPLEX
        case t.Measure():
            return Sort.REAL
        case t.Rounded():
            return Sort.MACHINE
    return Sort.BOOL


def is_real(vector: t.Vector) -> bool:
    """Whether the entries are plainly real."""
    match vector:
        case t.View(imaginary=imaginary) | t.Stream(imaginary=imaginary):
            return imaginary is None
        case t.Scaled(factor, operand):
            return sort_of(factor) is not Sort.COMPLEX and is_real(operand)
    return "dft" not in vector.kind.value and is_real(vector.operand)


def shape_of(vector: t.Vector) -> tuple[Term, ...]:
    return vector.shape if isinstance(vector, t.View | t.Stream) else shape_of(vector.operand)


def integer(value: int) -> t.Number:
    return t.Number(Fraction(value), Sort.INT)


def real(value: Fraction | int) -> t.Number:
    return t.Number(Fraction(value), Sort.REAL)


def promote(term: Term, sort: Sort) -> Term:
    """`term` at a sort at least as wide. An integer reaches the complex numbers through reals."""
    own = sort_of(term)
    if own is sort:
        return term
    if sort is Sort.COMPLEX:
        return t.Promote(promote(term, Sort.REAL), sort)
    return real(term.value) if isinstance(term, t.Number) else t.Promote(term, sort)


def balance(left: Term, right: Term, at_least: Sort = Sort.INT) -> tuple[Term, Term]:
    """Two numbers at the wider of their sorts."""
    sort = max(sort_of(left), sort_of(right), at_least, key=_WIDENING.index)
    return promote(left, sort), promote(right, sort)


def binary(operator: Operator, left: Term, right: Term) -> Term:
    at_least = Sort.REAL if operator is Operator.DIV else Sort.INT
    return t.Binary(operator, *balance(left, right, at_least))


def compare(relation: Relation, left: Term, right: Term) -> Term:
    return t.Compare(relation, *balance(left, right))


def ascending(term: Term) -> Term:
    """Turns a `>` or a `>=` round. Any other term stays as it is."""
    match term:
        case t.Compare(Relation.GE, left, right):
            return t.Compare(Relation.LE, right, left)
        case t.Compare(Relation.GT, left, right):
            return t.Compare(Relation.LT, right, left)
    return term


def plus(left: Term, right: Term) -> Term:
    """A sum of integers, with literals folded."""
    if isinstance(left, t.Number) and isinstance(right, t.Number):
        return t.Number(left.value + right.value, left.sort)
    if left == integer(0) or right == integer(0):
        return right if left == integer(0) else left
    match left, right:
        case t.Binary(Operator.SUB, rest, subtracted), _ if subtracted == right:
            return rest
        case t.Binary(Operator.ADD, rest, t.Number() as added), t.Number():
            return plus(rest, plus(added, right))
        case t.Binary(Operator.SUB, rest, t.Number(taken)), t.Number(value):
            return plus(rest, t.Number(value - taken, Sort.INT))
        case _, t.Number(value) if value < 0:
            return t.Binary(Operator.SUB, left, t.Number(-value, Sort.INT))
    return t.Binary(Operator.ADD, left, right)


def times(left: Term, right: Term) -> Term:
    """A product of integers, with literals folded."""
    if isinstance(left, t.Number) and isinstance(right, t.Number):
        return t.Number(left.value * right.value, left.sort)
    if integer(0) in (left, right):
        return integer(0)
    if left == integer(1) or right == integer(1):
        return right if left == integer(1) else left
    return t.Binary(Operator.MUL, left, right)


def all_of(parts: Iterable[Term]) -> Term:
    kept = [part for part in parts if part != t.Truth(True)]
    if not kept:
        return t.Truth(True)
    return reduce(lambda left, right: t.Logic(t.Connective.AND, left, right), kept)


def implies(guard: Term, body: Term) -> Term:
    return t.Logic(t.Connective.IMPLIES, guard, body)


def rational_value(term: Term, values: Mapping[str, int | Fraction]) -> Fraction | None:
    """The value of plain arithmetic on literals and the named variables, if it is that."""
    match term:
        case t.Number(value):
            return value
        case t.Variable(name) if name in values:
            return Fraction(values[name])
        case t.Promote(operand):
            return rational_value(operand, values)
        case t.Unary(RealFn.NEG | RealFn.ABS as function, operand):
            if (inner := rational_value(operand, values)) is not None:
                return -inner if function is RealFn.NEG else abs(inner)
        case t.Binary(_, left, right) | t.Power(left, right):
            a, b = rational_value(left, values), rational_value(right, values)
            if a is not None and b is not None:
                return operate(term.operator, a, b) if isinstance(term, t.Binary) else _power(a, b)
    return None


def integer_value(term: Term, values: Mapping[str, int | Fraction]) -> int | None:
    value = rational_value(term, values)
    return None if value is None or value.denominator != 1 else int(value)


def operate(operator: Operator, a: Fraction, b: Fraction) -> Fraction | None:
    """None for a division by zero."""
    match operator:
        case Operator.ADD:
            return a + b
        case Operator.SUB:
            return a - b
        case Operator.MUL:
            return a * b
        case Operator.MIN:
            return min(a, b)
        case Operator.MAX:
            return max(a, b)
    if b == 0:
        return None
    if operator is Operator.DIV:
        return a / b
    whole = Fraction(int(a / b))
    return whole if operator is Operator.QUOT else a - b * whole


def _power(base: Fraction, exponent: Fraction) -> Fraction | None:
    bits = base.numerator.bit_length() + base.denominator.bit_length()
    if abs(exponent) * bits > _LARGEST_POWER_BITS or (base == 0 and exponent < 0):
        return None
    return base ** int(exponent)
