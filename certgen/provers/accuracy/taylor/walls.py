"""Puts back the samples on a boundary, for which the code has a constant, or nothing at all."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from certgen.contract.terms import Variable
from certgen.provers.accuracy.algebra.ratios import ZERO, Ratio, total
from certgen.provers.accuracy.algebra.symbols import Sample
from certgen.provers.accuracy.reasoning.scope import Scope
from certgen.provers.accuracy.taylor import equations
from certgen.provers.accuracy.taylor.equations import Equation, Use


@dataclass(frozen=True, slots=True)
class _Neighbour:
    """The point of a wall that lies `distance` from the centre, along `axis`."""

    wall: Equation
    centre: Sample
    axis: int
    distance: Ratio

    def at(self, side: int) -> Sample:
        point = list(self.centre.point)
        point[self.axis] += self.distance * side
        return replace(self.centre, point=tuple(point))


def restored(
    scope: Scope, aliases: Sequence[Equation], error: Ratio
) -> tuple[Ratio, list[Use]] | None:
    """The error with a whole stencil, if that reaches a wall.

    The weights of a consistent scheme add up to 0, which tells the one that is missing.
    """
    samples = scope.symbols.samples
    walls = [alias for alias in aliases if _is_wall(scope, alias)]
    if not walls:
        return None
    error, uses = equations.reduced(scope, [a for a in aliases if a not in walls], error)
    weights = {samples[s]: error.slope(s) or ZERO for s in error.symbols if s in samples}
    centre = _centre(weights)
    neighbours = list(_neighbours(scope, walls, weights, centre)) if centre else []
    missing = [one for one in neighbours if one.at(1) not in weights]
    added = {one: weights[one.at(-1)] for one in missing if missing[1:] and one.at(-1) in weights}
    others = [one for one in missing if one not in added]
    for one in others:
        own = (w for s, w in weights.items() if replace(s, point=one.centre.point) == one.centre)
        lack = -total(own) - total(w for other, w in added.items() if other not in others)
        scaled = total(p for p in lack.summands() if set(p.symbols) & set(one.distance.symbols))
        added[one] = (scaled or lack) * Fraction(1, len(others))
    for one, weight in added.items():
        sample = scope.sample(one.at(1))
        value, used = equations.reduced(scope, [one.wall], sample)
        error, uses = error + (sample - value) * weight, uses + used
    return (error, uses) if neighbours else None


def _is_wall(scope: Scope, equation: Equation) -> bool:
    """Such as `u(t, L) == 20`."""
    samples = [s for s in equation.residual.symbols if s in scope.symbols.samples]
    return len(samples) == 1 and len(_fixed_axes(equation)) == 1


def _centre(weights: Mapping[Sample, Ratio]) -> Sample | None:
    """Where the exact value is taken, at the time of the others."""
    exact = [sample for sample, weight in weights.items() if weight.constant in (1, -1)]
    others = (s for s in weights if s not in exact and s.function == exact[0].function)
    if not exact or (other := next(others, None)) is None:
        return None
    places = zip(other.function.arguments, other.point, exact[0].point, strict=True)
    return replace(other, point=tuple(t if name == equations.TIME else x for name, t, x in places))


def _fixed_axes(equation: Equation) -> list[int]:
    arguments, variables = enumerate(equation.pivot.arguments), equation.clause.variables
    return [axis for axis, x in arguments if not (isinstance(x, Variable) and x in variables)]


def _neighbours(
    scope: Scope, walls: Sequence[Equation], present: Collection[Sample], centre: Sample
) -> Iterator[_Neighbour]:
    """A wall is one step away if the stencil goes as far the other way, or has no other point."""
    found: dict[Sample, _Neighbour] = {}
    own = [sample for sample in present if sample.function == centre.function]
    for wall in walls:
        function, [axis] = wall.pivot.function, _fixed_axes(wall)
        if function != centre.function or function.arguments[axis] == equations.TIME:
            continue
        distance = scope.value(wall.pivot.arguments[axis]) - centre.point[axis]
        if not distance:
            return
        offsets = {sample.point[axis] - centre.point[axis] for sample in own} - {ZERO}
        if -distance in offsets or not offsets:
            neighbour = _Neighbour(wall, centre, axis, distance)
            found.setdefault(neighbour.at(1), neighbour)
    yield from found.values()
