"""Literals, casts and C's constant expressions, as terms. Trusted."""

import operator
import re
from fractions import Fraction

from certgen import tree
from certgen.contract import build
from certgen.contract import terms as t
from certgen.contract.syntax import Syntax
from certgen.contract.terms import Operator, Sort, Term
from certgen.errors import UnsupportedError
from certgen.frontend.folding import integer_value
from certgen.frontend.literals import real_literal
from certgen.tree import IntType, RealFn

LONGEST_NUMBER = 400
LARGEST_EXPONENT = 1000
LARGEST = 10**2000
_REAL_OPERATORS = {
    tree.RealOp.ADD: Operator.ADD,
    tree.RealOp.SUB: Operator.SUB,
    tree.RealOp.MUL: Operator.MUL,
    tree.RealOp.DIV: Operator.DIV,
}
_BIT_OPERATORS = {"&": operator.and_, "|": operator.or_, "@^": operator.xor}
_NARROW = {"char": 8, "short": 16}


def literal(node: Syntax) -> Term:
    """A literal from a macro, marked `@`, has the reading that it has in the code."""
    text = node.text.lstrip("@").lower()
    exponent = re.search(r"e[+-]?([0-9]+)", "" if text.startswith("0x") else text)
    if len(text) > LONGEST_NUMBER or (exponent and int(exponent[1]) > LARGEST_EXPONENT):
        raise node.error("this number is too large")
    if whole := re.fullmatch(r"(0x[0-9a-f]+|0[0-7]*|[1-9][0-9]*)(u?l{0,2}|l{1,2}u)", text):
        digits = whole[1]
        return build.integer(int(digits, 16 if "x" in digits else 8 if digits[0] == "0" else 10))
    if not re.fullmatch(r"([0-9]*[.e][0-9e+-]*|0x\.?[0-9a-f].*p[0-9+-]+)[fl]?", text):
        raise node.error(f"`{text}` is not a number")
    if node.text.startswith("@"):
        return constant_term(real_literal(text, node.span).meant)
    is_hexadecimal = text.startswith("0x")
    return build.real(real_literal(text).written if is_hexadecimal else Fraction(text.rstrip("fl")))


def constant_term(constant: tree.Constant) -> Term:
    match constant:
        case tree.Rational(value):
            return build.real(value)
        case tree.PiPower(factor, power):
            return _scaled(factor, t.Pi() if power == 1 else t.Power(t.Pi(), build.integer(power)))
        case tree.Root(factor, radicand):
            return _scaled(factor, t.Unary(RealFn.SQRT, build.real(radicand)))
        case tree.Cosine(half_turns):
            return t.Unary(RealFn.COS, _scaled(half_turns, t.Pi()))


def _scaled(factor: Fraction, term: Term) -> Term:
    return term if factor == 1 else t.Binary(Operator.MUL, build.real(factor), term)


def known_term(expression: tree.Expr) -> Term:
    """The value of a constant's initialiser, in exact arithmetic."""
    if (value := integer_value(expression)) is not None:
        return build.integer(value)
    match expression:
        case tree.Real(meant=meant):
            return constant_term(meant)
        case tree.ToReal(_, operand):
            return build.promote(known_term(operand), Sort.REAL)
        case tree.RealUnary(RealFn.CONVERT, _, operand):
            return known_term(operand)
        case tree.RealUnary(function, _, operand):
            return t.Unary(function, known_term(operand))
        case tree.RealBinary(op, _, left, right) if op in _REAL_OPERATORS:
            return t.Binary(_REAL_OPERATORS[op], known_term(left), known_term(right))
    raise UnsupportedError(
        "a constant whose initialiser a contract cannot express", expression.span
    )


def cast(spelling: Syntax, operand: Term) -> Term:
    words = spelling.text.strip("()").split()
    if {"float", "double", "real"} & set(words):
        return build.promote(operand, Sort.REAL)
    type = _integer_type(words)
    value = build.rational_value(operand, {})
    if value is not None and "integer" not in words:
        return build.integer((int(value) - type.min) % (type.max - type.min + 1) + type.min)
    if build.sort_of(operand) is Sort.INT and type.size >= IntType.I32.size:
        return operand
    match operand:
        case t.Binary(Operator.DIV, left, right) if type.signed and type.size >= IntType.I32.size:
            if (dividend := _as_integer(left)) and (divisor := _as_integer(right)):
                return t.Binary(Operator.QUOT, dividend, divisor)
    raise UnsupportedError(f"a cast to `{' '.join(words)}` that may change a value", spelling.span)


def _as_integer(real: Term) -> Term | None:
    if isinstance(real, t.Number) and real.value.denominator == 1:
        return build.integer(int(real.value))
    return real.operand if isinstance(real, t.Promote) else None


def _integer_type(words: list[str]) -> IntType:
    if exact := re.fullmatch(r"(u?)int([0-9]+)_t", words[0]):
        return IntType(f"{'U' if exact[1] else 'I'}{exact[2]}")
    wide = 64 if {"long", "size_t"} & set(words) else 32
    bits = next((_NARROW[word] for word in words if word in _NARROW), wide)
    return IntType(f"{'U' if {'unsigned', 'size_t'} & set(words) else 'I'}{bits}")


def bitwise(sign: Syntax, left: Term, right: Term) -> Term:
    """A shift to the left, or any operator on bits between constants."""
    a, b = build.integer_value(left, {}), build.integer_value(right, {})
    if sign.text == "<<" and b is None:
        return build.times(left, t.Power(build.integer(2), right))
    if a is None or b is None:
        raise UnsupportedError(f"`{sign.text.lstrip('@')}` on a variable", sign.span)
    if sign.text in _BIT_OPERATORS:
        return build.integer(_BIT_OPERATORS[sign.text](a, b))
    if not 0 <= b < 64:
        raise sign.error("a shift must be by 0 to 63 bits")
    return build.integer(a << b if sign.text == "<<" else a >> b)
