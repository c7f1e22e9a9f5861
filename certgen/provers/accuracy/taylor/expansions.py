"""Expands a sum of samples about a point, one axis at a time.

Along an axis, the samples that lie off the point are a sum of products of a rule on that axis and
a sum on the others. Each rule is its Taylor polynomial plus a remainder of some degree. In the
end every piece is either a Taylor term or a product of remainders that one derivative bounds.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, product
from math import prod

from certgen.provers.accuracy.algebra import kernels
from certgen.provers.accuracy.algebra.kernels import Rule, Weights
from certgen.provers.accuracy.algebra.ratios import ONE, ZERO, Ratio, common_denominator

Place = tuple[Ratio, int]
"""An offset along one axis, and an order of derivative."""
Functional = Mapping[tuple[Place, ...], Ratio]
_Row = dict[tuple[Place, ...], Fraction]

ALTERNATIVES = 3
_MOMENTS_COMPARED = 3


@dataclass(frozen=True, slots=True)
class Factor:
    """A rule on one axis, on the grid of this step."""

    rule: Rule
    step: Ratio

    @property
    def is_taylor_term(self) -> bool:
        return self.rule == kernels.derivative_at_origin(self.rule.degree)


@dataclass(frozen=True, slots=True)
class Product:
    coefficient: Ratio
    factors: tuple[Factor, ...]


@dataclass(frozen=True, slots=True)
class _Part:
    """`weights` along this axis, times `others`."""

    step: Ratio
    weights: Weights
    others: Functional


@dataclass(frozen=True, slots=True)
class Expander:
    smoothness: Sequence[int]
    """For each axis, the highest degree."""
    accepts: Callable[[Product], bool]
    spend: Callable[[], None]

    def expand(self, functional: Functional, done: tuple[Factor, ...] = ()) -> list[list[Product]]:
        """A few ways to write it as a sum, with the lowest degrees first."""
        most = ALTERNATIVES**2 if len(self.smoothness) == 1 else ALTERNATIVES
        return list(islice(self._expansions(functional, done), most))

    def _expansions(
        self, functional: Functional, done: tuple[Factor, ...]
    ) -> Iterator[list[Product]]:
        self.spend()
        functional = {places: weight for places, weight in functional.items() if weight}
        if not functional:
            yield []
        elif len(done) == len(self.smoothness):
            if self.accepts(whole := Product(functional[()], done)):
                yield [whole]
        else:
            parts = list(_parts(functional))
            choices = [list(islice(self._remainders(part, done), ALTERNATIVES)) for part in parts]
            for chosen in islice(product(*choices), ALTERNATIVES**3):
                remainders = [piece for _, pieces in chosen for piece in pieces]
                taylor = _taylor_terms(functional, parts, [degree for degree, _ in chosen])
                inner = [
                    self.expand(others, (*done, Factor(kernels.derivative_at_origin(order), ONE)))
                    for order, others in taylor.items()
                ]
                for tail in product(*inner):
                    yield remainders + [piece for pieces in tail for piece in pieces]

    def _remainders(
        self, part: _Part, done: tuple[Factor, ...]
    ) -> Iterator[tuple[int, list[Product]]]:
        lowest = max(order for _, order in part.weights)
        for degree in range(lowest, self.smoothness[len(done)] + 1):
            factor = Factor(kernels.remainder(part.weights, degree), part.step)
            for pieces in self.expand(part.others, (*done, factor)):
                yield degree, pieces


def direction(offset: Ratio) -> Ratio:
    """The step of which an offset is a rational multiple."""
    return offset * (1 / offset.leading)


def _taylor_terms(
    functional: Functional, parts: Sequence[_Part], degrees: Sequence[int]
) -> dict[int, Functional]:
    """For each order, what multiplies that derivative at the point."""
    terms: dict[int, dict[tuple[Place, ...], Ratio]] = defaultdict(
        lambda: defaultdict(lambda: ZERO)
    )
    for ((offset, order), *others), weight in functional.items():
        if not offset:
            terms[order][tuple(others)] += weight
    for part, degree in zip(parts, degrees, strict=True):
        for order in range(degree):
            if moment := kernels.moment(part.weights, order):
                for places, weight in part.others.items():
                    terms[order][places] += weight * part.step**order * moment
    return dict(sorted(terms.items()))


def _parts(functional: Functional) -> Iterator[_Part]:
    by_step: dict[Ratio, dict[tuple[Place, ...], Ratio]] = defaultdict(dict)
    for places, weight in functional.items():
        offset, order = places[0]
        if offset:
            by_step[direction(offset)][places] = weight / direction(offset) ** order
    for step, entries in by_step.items():
        for coefficient, table in _rational_tables(entries):
            rows: dict[tuple[Fraction, int], _Row] = defaultdict(dict)
            for ((offset, order), *others), value in table.items():
                rows[offset.leading, order][tuple(others)] = value
            for weights, row in _rank_one_terms(rows):
                scale = weights[max(weights)]
                scaled = {places: coefficient * (value * scale) for places, value in row.items()}
                yield _Part(step, {node: w / scale for node, w in weights.items()}, scaled)


def _rational_tables(entries: Functional) -> Iterator[tuple[Ratio, _Row]]:
    """Splits symbolic weights by monomial, and joins the tables that are proportional."""
    denominator = common_denominator(list(entries.values()))
    tables: dict[Ratio, _Row] = defaultdict(dict)
    for places, weight in entries.items():
        for monomial, value in (weight * denominator).terms.items():
            tables[Ratio.monomial(monomial)][places] = value
    joined: dict[tuple[tuple[tuple[Place, ...], Fraction], ...], Ratio] = defaultdict(lambda: ZERO)
    for coefficient, table in tables.items():
        first = next(iter(table.values()))
        joined[tuple((places, value / first) for places, value in table.items())] += (
            coefficient * first
        )
    for shape, coefficient in joined.items():
        yield coefficient / denominator, dict(shape)


def _rank_one_terms(rows: Mapping[tuple[Fraction, int], _Row]) -> Iterator[tuple[Weights, _Row]]:
    """In a basis that is reduced by moments, which parts an average from a difference."""
    columns = list(dict.fromkeys(places for row in rows.values() for places in row))
    powers = sorted(product(range(_MOMENTS_COMPARED), repeat=len(columns[0])), key=sum)
    vectors = {
        node: [_moment(row, power) for power in powers] + [row.get(c, Fraction(0)) for c in columns]
        for node, row in rows.items()
    }
    for pivot, vector in _reduced_basis(list(vectors.values())).items():
        weights = {node: own[pivot] for node, own in vectors.items() if own[pivot]}
        yield weights, {c: v for c, v in zip(columns, vector[len(powers) :], strict=True) if v}


def _moment(row: _Row, powers: Sequence[int]) -> Fraction:
    def along(place: Place, power: int) -> Fraction:
        position = place[0].leading if place[0] else Fraction(0)
        return kernels.moment({(position, place[1]): Fraction(1)}, power)

    return sum(
        (prod(map(along, places, powers), start=v) for places, v in row.items()), Fraction(0)
    )


def _reduced_basis(vectors: list[list[Fraction]]) -> dict[int, list[Fraction]]:
    """The rows of the reduced echelon form, by their pivots."""

    def cleared(vector: list[Fraction], pivot: int, row: list[Fraction]) -> list[Fraction]:
        return [a - vector[pivot] * b for a, b in zip(vector, row, strict=True)]

    basis: dict[int, list[Fraction]] = {}
    for vector in vectors:
        for pivot, row in basis.items():
            vector = cleared(vector, pivot, row)
        if any(vector):
            pivot = next(column for column, value in enumerate(vector) if value)
            row = [value / vector[pivot] for value in vector]
            basis = {p: cleared(other, pivot, row) for p, other in basis.items()} | {pivot: row}
    return dict(sorted(basis.items()))
