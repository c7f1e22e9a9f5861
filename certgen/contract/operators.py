"""The meaning of arithmetic and comparison, on numbers and on vectors. Trusted."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from itertools import islice

from certgen.contract import build, complex_parts, numbers, walk
from certgen.contract import terms as t
from certgen.contract.access import Address
from certgen.contract.cells import for_each_index
from certgen.contract.printing import RELATIONS
from certgen.contract.syntax import Syntax
from certgen.contract.terms import Operator, Sort, Term
from certgen.errors import UnsupportedError
from certgen.tree import RealFn, Relation

Operand = Term | t.Vector | Address
LARGEST_POWER = 1000
LARGEST_COMPLEX_TERM = 2000
_RELATIONS = {sign: relation for relation, sign in RELATIONS.items()}
_OPERATORS = {"+": Operator.ADD, "-": Operator.SUB, "*": Operator.MUL, "/": Operator.DIV}


def as_number(term: Term) -> Term:
    """A condition counts as 1 or 0, as in C."""
    if build.sort_of(term) is Sort.BOOL:
        return t.Cond(term, build.integer(1), build.integer(0))
    return term


def ordered(term: Term, node: Syntax) -> Term:
    """`term` as an integer or a real."""
    if (real := complex_parts.as_real(term)) is not None:
        return real
    if complex_parts.split(term) is None:
        raise UnsupportedError("an entry of this vector can only be compared by `==`", node.span)
    raise node.error(f"`{node.text}` needs a real number, and gets a complex one")


def negative(term: Term) -> Term:
    if isinstance(term, t.Number):
        return t.Number(-term.value, term.sort)
    return t.Unary(RealFn.NEG, term)


def negated(operand: Operand, node: Syntax) -> Term | t.Vector:
    if isinstance(operand, t.Vector):
        return t.Scaled(build.real(-1), operand)
    return negative(_scalar(operand, node))


def _scalar(operand: Operand, node: Syntax) -> Term:
    if isinstance(operand, t.Vector | Address):
        kind = "a pointer" if isinstance(operand, Address) else "a vector"
        raise node.error(f"`{node.text}` needs a number, and gets {kind}")
    return as_number(operand)


def arithmetic(sign: Syntax, left: Operand, right: Operand, in_subscript: bool) -> Term | t.Vector:
    if isinstance(left, t.Vector) or isinstance(right, t.Vector):
        return _scaled(sign, left, right)
    a, b = _scalar(left, sign), _scalar(right, sign)
    are_integers = build.sort_of(a) is build.sort_of(b) is Sort.INT
    if are_integers and (sign.text == "@/" or (sign.text == "/" and in_subscript)):
        result = _divided(Operator.QUOT, a, b, sign)
    elif sign.text.lstrip("@") == "/":
        result = _divided(Operator.DIV, a, b, sign)
    elif sign.text in _OPERATORS:
        result = build.binary(_OPERATORS[sign.text], a, b)
    elif not are_integers:
        help = "outside `[...]`, `/` gives a real number"
        raise sign.error(f"`{sign.text.lstrip('@')}` needs integers", help)
    elif sign.text == "%":
        result = _divided(Operator.REM, a, b, sign)
    else:
        result = numbers.bitwise(sign, a, b)
    return _folded(result, sign)


def _divided(operator: Operator, dividend: Term, divisor: Term, sign: Syntax) -> Term:
    if build.rational_value(divisor, {}) == 0:
        raise sign.error("division by zero")
    return build.binary(operator, dividend, divisor)


def _folded(term: Term, node: Syntax) -> Term:
    """An operator on two literals is a literal. Complex terms are kept small enough to split."""
    sort = build.sort_of(term)
    if sort is Sort.COMPLEX:
        for part in complex_parts.split(term) or (term,):
            if next(islice(walk.descendants(part), LARGEST_COMPLEX_TERM, None), None):
                raise node.error("this complex expression is too large")
    elif all(isinstance(child, t.Number) for child in walk.children(term)):
        value = build.rational_value(term, {})
        if value is None or max(abs(value.numerator), value.denominator) > numbers.LARGEST:
            raise node.error("this number is too large, or has no value")
        return t.Number(value, sort)
    return term


def _scaled(sign: Syntax, left: Operand, right: Operand) -> t.Vector:
    if sign.text == "*" and isinstance(right, t.Vector):
        left, right = right, left
    if sign.text.lstrip("@") not in ("*", "/") or not isinstance(left, t.Vector):
        raise UnsupportedError("vectors can only be scaled, indexed and compared", sign.span)
    factor = _scalar(right, sign)
    if sign.text != "*":
        factor = _folded(_divided(Operator.DIV, build.real(1), factor, sign), sign)
    return t.Scaled(build.balance(factor, factor, Sort.REAL)[0], left)


def power(base: Term, exponent: Term, in_subscript: bool, node: Syntax) -> Term:
    value = build.rational_value(exponent, {})
    if value is not None and abs(value) > LARGEST_POWER:
        raise node.error(f"an exponent may be at most {LARGEST_POWER}")
    if value is not None and value.denominator == 1:
        exponent = build.integer(int(value))
    elif value == Fraction(1, 2):
        return t.Unary(RealFn.SQRT, build.promote(ordered(base, node), Sort.REAL))
    if build.sort_of(exponent) is not Sort.INT:
        raise UnsupportedError("a power whose exponent is not an integer", node.span)
    if (real := complex_parts.as_real(base)) is None:
        if value is None or not 1 <= value <= 4:
            raise UnsupportedError("this power of a complex number", node.span)
        return reduce(lambda a, b: _folded(t.Binary(Operator.MUL, a, b), node), [base] * int(value))
    stays_integer = in_subscript if value is None else value >= 0
    return _folded(
        t.Power(real if stays_integer else build.promote(real, Sort.REAL), exponent), node
    )


def check_chain(signs: Sequence[Syntax]) -> None:
    texts = "".join(sign.text for sign in signs)
    if len(signs) > 1 and ("!" in texts or ("<" in texts and ">" in texts)):
        raise signs[1].error("chained comparisons must all point the same way", "join them by `&&`")


def null_test(sign: Syntax, other: Operand) -> Term:
    """A pointer parameter is never null."""
    if isinstance(other, Address) and isinstance(other.place, t.Start) and sign.text == "!=":
        return t.Truth(True)
    raise UnsupportedError("a comparison with a null pointer", sign.span)


def compared(sign: Syntax, left: Operand, right: Operand) -> Term:
    relation = _RELATIONS[sign.text]
    if isinstance(left, Address) and isinstance(right, Address):
        raise UnsupportedError("a comparison of pointers", sign.span)
    if relation not in (Relation.EQ, Relation.NE):
        a, b = (ordered(_scalar(side, sign), sign) for side in (left, right))
        return _of_reals(relation, a, b)
    if isinstance(left, t.Vector) and isinstance(right, t.Vector):
        if len(build.shape_of(left)) != len(build.shape_of(right)):
            raise sign.error("these vectors have different numbers of axes")
        equal = t.VectorsEqual(left, right)
        return equal if relation is Relation.EQ else t.Not(equal)
    return _equality(relation, _scalar(left, sign), _scalar(right, sign))


def entry_by_entry(term: Term) -> Term:
    """With each equality of vectors written out, if they have one shape and no transform."""

    def written_out(node: walk.Node) -> walk.Node:
        return (isinstance(node, t.VectorsEqual) and _each_entry(node.left, node.right)) or node

    return walk.rewrite(term, written_out)


def _each_entry(left: t.Vector, right: t.Vector) -> Term | None:
    shape, views = build.shape_of(left), walk.find(t.View, left, right)
    if not views or walk.find(t.Transform, left, right) or shape != build.shape_of(right):
        return None

    def entry(vector: t.Vector, index: tuple[Term, ...]) -> Term:
        if isinstance(vector, t.Scaled):
            return build.binary(Operator.MUL, vector.factor, entry(vector.operand, index))
        return t.Entry(vector, index)

    return for_each_index(
        views[0], lambda at: _equality(Relation.EQ, entry(left, at), entry(right, at))
    )


def _of_reals(relation: Relation, left: Term, right: Term) -> Term:
    """`n <= 1e6` compares integers, so that it counts as a limit on a size."""

    def beside(other: Term, side: Term) -> Term:
        if isinstance(side, t.Number) and build.sort_of(other) is Sort.INT:
            return build.integer(int(side.value)) if side.value.denominator == 1 else side
        return side

    return build.compare(relation, beside(right, left), beside(left, right))


def _equality(relation: Relation, left: Term, right: Term) -> Term:
    """Complex numbers are compared part by part, where they have parts."""
    a, b = complex_parts.as_real(left), complex_parts.as_real(right)
    if a is not None and b is not None:
        return _of_reals(relation, a, b)
    if (first := complex_parts.split(left)) and (second := complex_parts.split(right)):
        equal = build.all_of(
            t.Compare(Relation.EQ, *pair) for pair in zip(first, second, strict=True)
        )
        return equal if relation is Relation.EQ else t.Not(equal)
    return build.compare(relation, left, right)
