"""Rational stand-ins for irrational constants, so that Z3 can find values around them."""

import math
from collections.abc import Callable
from fractions import Fraction

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Operator, Term
from certgen.tree import RealFn, Relation

BOUNDS_OF_PI = build.all_of(
    [
        t.Compare(Relation.LT, build.real(Fraction("3.1415926")), t.Pi()),
        t.Compare(Relation.LT, t.Pi(), build.real(Fraction("3.1415927"))),
    ]
)
_MARGIN = Fraction(1, 10**7)


def irrationals(*terms: Term) -> list[Term]:
    """Pi, and each root, exponential and so on, whatever its argument."""
    nodes = (node for term in terms for node in walk.descendants(term))
    return list(
        dict.fromkeys(
            node for node in nodes if isinstance(node, t.Pi | t.Unary) and _is_irrational(node)
        )
    )


def _is_irrational(node: walk.Node) -> bool:
    is_function = isinstance(node, t.Unary) and node.function not in (RealFn.NEG, RealFn.ABS)
    return is_function or isinstance(node, t.Pi)


def is_linear_in_pi(term: Term) -> bool:
    """Whether pi is its only irrational, and is only scaled and added."""
    for node in walk.descendants(term):
        match node:
            case t.Binary(Operator.MUL, left, right) if irrationals(left) and irrationals(right):
                return False
            case t.Binary(Operator.DIV, _, part) | t.Power(part, _) if irrationals(part):
                return False
    return irrationals(term) in ([], [t.Pi()])


def at_ends_of_pi(term: Term) -> list[Term]:
    """With 3 and with 4 for pi: the bounds that Coq's witnesses know at no cost."""
    return [_replaced(term, lambda _: Fraction(3)), _replaced(term, lambda _: Fraction(4))]


def nearby(term: Term) -> list[Term]:
    """With each irrational constant a little too small, and a little too large."""

    def moved(sign: int) -> Term:
        seen: dict[Term, int] = {}

        def value(node: Term) -> Fraction | None:
            exact = _approximation(node)
            shift = sign * _MARGIN * seen.setdefault(node, len(seen) + 1)
            return None if exact is None else Fraction(f"{exact:.12g}") * (1 + shift)

        return _replaced(term, value)

    return [moved(-1), moved(1)]


def _replaced(term: Term, value_of: Callable[[Term], Fraction | None]) -> Term:
    def change(node: walk.Node) -> walk.Node:
        if (
            isinstance(node, t.Pi | t.Unary)
            and _is_irrational(node)
            and (value := value_of(node)) is not None
        ):
            return build.real(value)
        return node

    return walk.rewrite(term, change)


def _approximation(node: Term) -> float | None:
    if not isinstance(node, t.Unary):
        return math.pi
    argument = build.rational_value(node.operand, {})
    try:
        return (
            None if argument is None else float(getattr(math, node.function.name.lower())(argument))
        )
    except (ValueError, OverflowError):
        return None
