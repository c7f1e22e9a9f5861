"""A solver's error budget: its parts, its totals, and whether they meet a claim."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from certgen.arithmetic import RELATIONS, rounded_up
from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.model import Claim
from certgen.errors import UnsupportedError
from certgen.provers.budget.bounds import Limits, RangeOf, limits_of
from certgen.provers.figures import BudgetFigure
from certgen.provers.interface import BoundNotMet
from certgen.provers.ranges import Range, Ranges
from certgen.statement import continuum, machine
from certgen.statement.continuum import Smoothness
from certgen.statement.entry import Entry

_ROOM = Fraction(102, 100)
"""What interval arithmetic needs between a total and a bound that both vary."""
_SAMPLES = 9
_MOST_VARYING = 2


@dataclass(frozen=True)
class Table:
    claim: Claim
    entry: Entry
    solves: t.Solves
    points: int
    order_constant: Fraction
    rounding: Fraction

    @cached_property
    def ranges(self) -> Ranges:
        return Ranges(self.claim, self.entry)

    @cached_property
    def smoothness(self) -> Smoothness:
        """The hypothesis that gives the least total. One whose limit has no range is no use."""
        given = smoothness_given(self.claim, self.solves)
        usable = [bound for bound in given if self.ranges.of(bound.limit)] or given

        def total(bound: Smoothness) -> Fraction:
            kinds = {measure.kind for measure in walk.find(t.Measure, self.claim.goal)}
            kind = t.MeasureKind.ERROR_BETWEEN
            limits = self._limits(bound, self.ranges.of)
            return self._total(kind if kind in kinds else t.MeasureKind.ERROR, limits)

        return min(usable, key=total)

    @cached_property
    def limits(self) -> Limits:
        """At the worst ends of the ranges."""
        return self._limits(self.smoothness, self.ranges.of)

    def total(self, kind: t.MeasureKind) -> Fraction:
        return rounded_up(self._total(kind, self.limits))

    @property
    def solution_slope(self) -> Fraction:
        return rounded_up(self.limits.solution_slope)

    @property
    def shares(self) -> dict[str, Fraction]:
        return {
            "discretisation": rounded_up(self.limits.discretisation),
            "interpolation": rounded_up(self.limits.interpolation),
            "rounding": self.rounding,
        }

    def notes(self) -> Iterator[str]:
        rows = self.shares | {
            "total at the points": self.total(t.MeasureKind.ERROR),
            "total between them": self.total(t.MeasureKind.ERROR_BETWEEN),
        }
        yield f"error budget of {self.solves.output.name}:"
        yield from (f"  {name:<20}{float(value):.2e}" for name, value in rows.items())
        yield f"the true solution's Lipschitz constant is at most {float(self.solution_slope):.3g}"

    def figure(self) -> BudgetFigure:
        shares = tuple((name, float(value)) for name, value in self.shares.items())
        return BudgetFigure(f"The error of {self.solves.output.name}", shares)

    @cached_property
    def varying(self) -> Mapping[t.Variable, Range]:
        """The variables with which a claimed bound must vary to be met. Usually there are none.

        Raises `UnsupportedError` if the claim is not met even so.
        """
        goals = machine.error_bounds(self.claim.goal)
        unmet = [
            error.kind
            for error, relation, claimed in goals
            if not (ends := self.ranges.of(claimed))
            or not RELATIONS[relation](self.total(error.kind), ends[0])
        ]
        if not unmet:
            return {}
        sizes = [self.solves.axes[0].length, self.smoothness.limit, *(goal[2] for goal in goals)]
        variables = (v for size in sizes for v in walk.free_variables(self.entry.resolve(size)))
        box = {v: ends for v in variables if (ends := self.ranges.of(v))}
        if sum(low < high for low, high in box.values()) <= _MOST_VARYING and all(
            map(self._is_met_at, _samples(box))
        ):
            return box
        raise BoundNotMet(self.total(unmet[0]))

    def _is_met_at(self, point: Mapping[t.Variable, t.Term]) -> bool:
        def value(term: t.Term) -> Fraction | None:
            return build.rational_value(walk.substitute(self.entry.resolve(term), point), {})

        def range_of(term: t.Term) -> Range | None:
            is_size = term in (self.solves.axes[0].length, self.smoothness.limit)
            exact = value(term) if is_size else None
            return self.ranges.of(term) if exact is None else (exact, exact)

        limits = self._limits(self.smoothness, range_of)
        return all(
            (bound := value(claimed)) is not None and _ROOM * self._total(e.kind, limits) < bound
            for e, _, claimed in machine.error_bounds(self.claim.goal)
        )

    def _limits(self, smooth: Smoothness, range_of: RangeOf) -> Limits:
        return limits_of(self.solves, self.points, self.order_constant, smooth, range_of)

    def _total(self, kind: t.MeasureKind, limits: Limits) -> Fraction:
        if kind is t.MeasureKind.ROUND_ERROR:
            return self.rounding
        between = limits.interpolation if kind is t.MeasureKind.ERROR_BETWEEN else 0
        return self.rounding + limits.discretisation + between


def smoothness_given(claim: Claim, solves: t.Solves) -> list[Smoothness]:
    if given := list(continuum.smoothness_bounds(claim, solves)):
        return given
    raise UnsupportedError(
        f"between its samples, `{solves.input.name}` may be anything",
        help=f"add `requires \\lipschitz({solves.input.name}) <= K;`",
    )


def _samples(box: Mapping[t.Variable, Range]) -> Iterator[dict[t.Variable, t.Term]]:
    lines = (
        dict.fromkeys(low + (high - low) * i / (_SAMPLES - 1) for i in range(_SAMPLES))
        for low, high in box.values()
    )
    for point in itertools.product(*lines):
        yield {v: t.Number(value, t.Sort.REAL) for v, value in zip(box, point, strict=True)}
