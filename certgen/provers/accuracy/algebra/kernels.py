"""Rules in one variable and their Peano constants, as `Accuracy/Peano.v` checks them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import pairwise
from math import comb, factorial

from certgen.arithmetic import rounded_up

Weights = Mapping[tuple[Fraction, int], Fraction]
"""By position and order of derivative."""
Polynomial = list[Fraction]
"""The constant term first."""

BISECTIONS = 12
_LARGEST_ROOT_DENOMINATOR = 200
_DIGITS = 7


@dataclass(frozen=True, slots=True, order=True)
class Node:
    position: Fraction
    order: int
    weight: Fraction


@dataclass(frozen=True, slots=True)
class Rule:
    """A sum over nodes that is zero on polynomials of less than this degree."""

    degree: int
    nodes: tuple[Node, ...]

    @property
    def low(self) -> Fraction:
        return self.nodes[0].position

    @property
    def high(self) -> Fraction:
        return self.nodes[-1].position


@dataclass(frozen=True, slots=True)
class Piece:
    """The kernel from `start` on, as a polynomial in the distance from there."""

    start: Fraction
    width: Fraction
    kernel: tuple[Fraction, ...]
    sign: int
    """0 on the short pieces that hold an irrational root."""


def derivative_at_origin(order: int) -> Rule:
    return Rule(order, (Node(Fraction(0), order, Fraction(1)),))


def moment(weights: Weights, power: int) -> Fraction:
    """The sum's value on `t^power / power!`."""
    parts = (
        weight * position ** (power - order) / factorial(power - order)
        for (position, order), weight in weights.items()
        if order <= power
    )
    return sum(parts, Fraction(0))


def remainder(weights: Weights, degree: int) -> Rule:
    """The sum, less its Taylor polynomial about 0. No weight may lie at 0."""
    taylor = {(Fraction(0), order): -moment(weights, order) for order in range(degree)}
    nodes = (Node(*place, weight) for place, weight in {**weights, **taylor}.items() if weight)
    return Rule(degree, tuple(sorted(nodes)))


@cache
def pieces(rule: Rule) -> tuple[Piece, ...]:
    positions = sorted({node.position for node in rule.nodes})
    return tuple(
        piece
        for start, end in pairwise(positions)
        for piece in _joined(rule, list(_subdivided(rule, start, end, BISECTIONS)))
    )


@cache
def constant(rule: Rule) -> Fraction:
    """The integral of the kernel's absolute value, rounded up where it is irrational."""
    cost = sum((abs(n.weight) for n in rule.nodes if n.order == rule.degree), Fraction(0))
    for piece in pieces(rule):
        above = (piece.sign * c if piece.sign else abs(c) for c in piece.kernel)
        cost += sum(c * piece.width ** (k + 1) / (k + 1) for k, c in enumerate(above))
    return cost if all(piece.sign for piece in pieces(rule)) else rounded_up(cost, _DIGITS)


def lagrange_constant(rule: Rule) -> Fraction:
    """What the triangle inequality gives on Lagrange's remainders about 0."""
    parts = (
        abs(node.weight * node.position ** (rule.degree - node.order))
        / factorial(rule.degree - node.order)
        for node in rule.nodes
    )
    return sum(parts, Fraction(0))


def with_cuts(rule: Rule) -> tuple[Node, ...]:
    """The nodes, and one of weight 0 wherever else a piece starts."""
    cuts = {piece.start for piece in pieces(rule)} - {node.position for node in rule.nodes}
    return tuple(sorted((*rule.nodes, *(Node(cut, 0, Fraction(0)) for cut in cuts))))


def _piece(rule: Rule, start: Fraction, end: Fraction) -> Piece:
    kernel = [Fraction(0)] * rule.degree
    for node in rule.nodes:
        power = rule.degree - 1 - node.order
        if node.position <= start:
            for k in range(power + 1):
                shift = (node.position - start) ** (power - k) * comb(power, k) * (-1) ** k
                kernel[k] += node.weight * shift / factorial(power)
    coefficients = _bernstein(kernel, end - start)
    sign = 1 if min(coefficients) >= 0 else -1 if max(coefficients) <= 0 else 0
    return Piece(start, end - start, tuple(kernel), sign)


def _bernstein(polynomial: Polynomial, width: Fraction) -> Polynomial:
    degree = len(polynomial)
    return [
        sum(
            (c * width**k * comb(degree - k, j - k) for k, c in enumerate(polynomial[: j + 1])),
            Fraction(0),
        )
        for j in range(degree + 1)
    ]


def _subdivided(rule: Rule, start: Fraction, end: Fraction, depth: int) -> Iterator[Piece]:
    piece = _piece(rule, start, end)
    if piece.sign or not depth:
        yield piece
        return
    middle = (start + end) / 2
    simple = middle.limit_denominator(min(_LARGEST_ROOT_DENOMINATOR, int(1 / piece.width) + 1))
    if start < simple < end and not _piece(rule, simple, end).kernel[0]:
        middle = simple
    yield from _subdivided(rule, start, middle, depth - 1)
    yield from _subdivided(rule, middle, end, depth - 1)


def _joined(rule: Rule, parts: list[Piece]) -> list[Piece]:
    """Without the cuts that prove needless."""
    kept = parts[:1]
    for part in parts[1:]:
        both = _piece(rule, kept[-1].start, part.start + part.width)
        kept[-1:] = [both] if both.sign else [kept[-1], part]
    return kept
