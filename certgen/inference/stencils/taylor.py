"""Exact moments of a stencil: its Taylor expansion, one derivative at a time."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from math import factorial, prod

import sympy

from certgen.inference.stencils.forms import Expr
from certgen.inference.stencils.sheet import Orders

Weights = Mapping[tuple[Expr, ...], Expr]
"""By offset, in steps along each axis."""
Operator = dict[Orders, Expr]
"""The coefficient of each derivative."""

HIGHEST_ORDER = 18


def orders_of_degree(degree: int, axes: int) -> Iterator[Orders]:
    return (o for o in itertools.product(range(degree, -1, -1), repeat=axes) if sum(o) == degree)


def power(bases: Sequence[Expr], orders: Orders) -> Expr:
    return sympy.Mul(*(base**order for base, order in zip(bases, orders, strict=True)))


def moments(weights: Weights, degree: int) -> Operator:
    """The terms of this degree that are not zero, for steps of 1."""
    found = {}
    for orders in orders_of_degree(degree, len(next(iter(weights)))):
        total = sum(weight * power(offset, orders) for offset, weight in weights.items())
        if total := sympy.cancel(total):
            found[orders] = sympy.factor(total / prod(map(factorial, orders)))
    return found


def leading(weights: Weights, lowest: int = 0) -> Operator:
    """The first terms from degree `lowest` on. Empty if there are none."""
    if not any(map(any, weights)):
        return {} if lowest else moments(weights, 0)
    return next(filter(None, (moments(weights, d) for d in range(lowest, HIGHEST_ORDER))), {})


def degree_of(operator: Operator) -> int:
    return max(map(sum, operator), default=0)


def shifted(weights: Weights, centre: Sequence[Expr]) -> Weights:
    return {
        tuple(x - c for x, c in zip(offset, centre, strict=True)): weight
        for offset, weight in weights.items()
    }


def magnitude(coefficient: Expr, positive: Sequence[Expr]) -> Expr:
    """Its absolute value, given that some quantities are `positive`."""
    known = [sympy.factor(quantity).as_coeff_Mul() for quantity in positive]
    signs = {
        factor.as_base_exp()[0]: sympy.sign(number)
        for number, rest in known
        for factor in sympy.Mul.make_args(rest)
    }
    size = sympy.S.One
    for factor in sympy.Mul.make_args(sympy.factor(coefficient)):
        base, exponent = factor.as_base_exp()
        if factor.is_number:
            size *= abs(factor)
        elif exponent.is_even:
            size *= factor
        else:
            size *= (signs[base] * base if base in signs else sympy.Abs(base)) ** exponent
    return size
