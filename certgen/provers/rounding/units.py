"""Estimates in units of the parameters: the twin of `coq/Rounding/UnitDomain.v`."""

import operator
from collections.abc import Callable, Sequence
from functools import cache

from certgen.provers.ranges import Limit
from certgen.provers.rounding import estimates as e
from certgen.provers.rounding.domain import FORMATS, Binary, Errors, Quantity
from certgen.provers.rounding.estimates import Estimate, Tolerance
from certgen.tree import Precision, RealFn, RealOp

Powers = tuple[int, ...]
"""An exponent for each limit."""


class Scaled(Quantity):
    __slots__ = ("in_units", "powers")

    def __init__(self, plain: Quantity, powers: Powers, in_units: Estimate) -> None:
        super().__init__(plain.estimate, plain.known, plain.settled)
        self.powers = powers
        self.in_units = in_units


def may_be_unit(limit: Limit) -> bool:
    sizes = (1e-100 < abs(end) < 1e100 for end in (limit.low, limit.high))
    return limit.low < limit.high and limit.low * limit.high > 0 and all(sizes)


class ErrorsInUnits(Errors):
    """The scalar of each limit with a weight is a unit. A sum takes the unit that weighs more."""

    def __init__(self, limits: Sequence[Limit], weights: Sequence[int]) -> None:
        self._limits = limits
        self._weights = weights
        self._range = cache(self._range_of)

    def marked(self, limit: Limit, value: Quantity) -> Quantity:
        powers = tuple(int(other is limit) for other in self._limits)
        if not self._weight(powers):
            return value
        relative = value.estimate.relative
        return Scaled(value, powers, Estimate(e.ONE.low, e.ONE.high, relative, relative))

    def unary(self, function: RealFn, precision: Precision) -> Callable[[Quantity], Quantity]:
        plain, tolerance = super().unary(function, precision), FORMATS[precision].half_unit

        def apply(a: Quantity) -> Quantity:
            result = plain(a)
            if not isinstance(a, Scaled) or function not in (RealFn.NEG, RealFn.CONVERT):
                return result
            estimate = e.minus(a.in_units) if function is RealFn.NEG else a.in_units
            return self._rounded(a.powers, estimate, tolerance)

        return apply

    def binary(self, op: RealOp, precision: Precision) -> Binary:
        plain, format = super().binary(op, precision), FORMATS[precision]
        tolerance = format.libm_units if op is RealOp.POW else format.half_unit

        def apply(a: Quantity, b: Quantity) -> Quantity:
            result = plain(a, b)
            if result.known is not None or not (isinstance(a, Scaled) or isinstance(b, Scaled)):
                return result
            unrounded = self._binary(op, a, b)
            return self._rounded(*unrounded, tolerance) if unrounded else result

        return apply

    def _binary(self, op: RealOp, a: Quantity, b: Quantity) -> tuple[Powers, Estimate] | None:
        if op is RealOp.POW and b.known == 2:
            return self._binary(RealOp.MUL, a, a)
        (left, x), (right, y) = self._parts(a), self._parts(b)
        if op is RealOp.MUL:
            return tuple(map(operator.add, left, right)), e.times(x, y)
        if op is RealOp.DIV:
            return tuple(map(operator.sub, left, right)), e.quotient(x, y)
        if op not in (RealOp.ADD, RealOp.SUB):
            return None
        is_heavier = self._weight(left) < self._weight(right)
        unit = right if a.known == 0 or (b.known != 0 and is_heavier) else left
        x, y = (
            e.times(estimate, self._range(tuple(map(operator.sub, powers, unit))))
            for powers, estimate in ((left, x), (right, y))
        )
        return unit, (e.plus if op is RealOp.ADD else e.difference)(x, y)

    def _parts(self, value: Quantity) -> tuple[Powers, Estimate]:
        if isinstance(value, Scaled):
            return value.powers, value.in_units
        return (0,) * len(self._limits), value.estimate

    def _weight(self, powers: Powers) -> int:
        return int(sum(map(operator.mul, powers, self._weights)))

    def _rounded(self, powers: Powers, estimate: Estimate, tolerance: Tolerance) -> Scaled:
        unit, (_, per_size, at_least) = self._range(powers), tolerance
        least = at_least * e.reciprocal(unit).size + at_least
        rounded = e.perturbed(estimate, Tolerance(per_size * 2.0**53, per_size, least))
        return Scaled(Quantity(e.times(rounded, unit)), powers, rounded)

    def _range_of(self, powers: Powers) -> Estimate:
        result = e.ONE
        for limit, power in zip(self._limits, powers, strict=True):
            base = e.errorless(float(limit.low), float(limit.high)) if power else e.ONE
            result = e.times(result, e.power(base, power))
        return result
