"""Arithmetic on integers and fractions. Trusted: the frontend folds and reads literals with it."""

import operator
from collections.abc import Callable, Iterator
from decimal import ROUND_CEILING, Context
from fractions import Fraction
from typing import Any

from certgen.tree import IntType, Relation

RELATIONS: dict[Relation, Callable[[Any, Any], bool]] = {
    Relation.EQ: operator.eq,
    Relation.NE: operator.ne,
    Relation.LT: operator.lt,
    Relation.LE: operator.le,
    Relation.GT: operator.gt,
    Relation.GE: operator.ge,
}

_RANGES = {type.name: (type.min, type.max) for type in IntType}


def wrap(type: IntType, value: int) -> int:
    low, high = _RANGES[type._name_]
    return low + (value - low) % (high - low + 1)


def truncated_quotient(left: int, right: int) -> int:
    size = abs(left) // abs(right)
    return size if (left < 0) == (right < 0) else -size


def convergents(number: Any) -> Iterator[tuple[int, int]]:
    """The numerators and denominators that its continued fraction gives, the simplest first."""
    above, below = map(int, number.as_integer_ratio())
    p, q, last_p, last_q = 1, 0, 0, 1
    while below:
        whole, above, below = above // below, below, above % below
        p, q, last_p, last_q = whole * p + last_p, whole * q + last_q, p, q
        yield p, q


def rounded_up(value: Fraction | float, digits: int = 3) -> Fraction:
    """To that many significant decimal digits."""
    return Fraction(Context(digits, ROUND_CEILING).divide(*value.as_integer_ratio()))
