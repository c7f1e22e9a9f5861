"""Moves the samples of a periodic function next to each other, where a stencil wraps around."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product

from certgen.contract import terms as t
from certgen.contract import walk
from certgen.contract.terms import Term
from certgen.provers.accuracy.algebra.ratios import Ratio
from certgen.provers.accuracy.reasoning import instances
from certgen.provers.accuracy.reasoning.clauses import Clause
from certgen.provers.accuracy.reasoning.scope import Scope
from certgen.provers.accuracy.taylor import equations
from certgen.provers.accuracy.taylor.equations import Use

_UNFOLDINGS_TRIED = 60
_MOST_AMBIGUOUS_SAMPLES = 7


@dataclass(frozen=True, slots=True)
class Period:
    """`earlier` equals the sample that lies `length` further along `axis`."""

    clause: Clause
    earlier: t.Apply
    axis: int
    length: Ratio


def unwrapped(
    scope: Scope, error: Term, without_cells: Callable[[Ratio], Ratio]
) -> Iterator[tuple[Ratio, list[Use]]]:
    """Ways to read the error, each with the equations that make it so.

    `without_cells` puts, in place of each cell, the sample that it is close to. That moves too.
    """
    periods = [period for clause in scope.clauses if (period := _period_of(scope, clause))]
    uses: list[Use] = []
    nearest = noiseless = without_cells(scope.value(error)) if periods else scope.value(error)
    for period in periods:
        nearest = _gathered(scope, period, nearest, uses)
    yield scope.value(error) + nearest - noiseless, uses
    if uses:
        yield scope.value(error), []
    if len(periods) == 1:
        yield from islice(_unfolded(scope, periods[0], error), _UNFOLDINGS_TRIED)


def _period_of(scope: Scope, clause: Clause) -> Period | None:
    residual = equations.residual_of(scope, clause)
    if (
        not residual
        or len(residual.symbols) != 2
        or not set(residual.symbols) <= set(scope.symbols.samples)
    ):
        return None
    first, second = residual.symbols
    one, other = scope.symbols.samples[first], scope.symbols.samples[second]
    if residual != (Ratio.symbol(first) - Ratio.symbol(second)) * residual.leading:
        return None
    if replace(one, point=other.point) != other:
        return None
    moves = [
        (axis, y - x)
        for axis, (x, y) in enumerate(zip(one.point, other.point, strict=True))
        if x != y
    ]
    bound = {scope.symbol_of(variable) for variable in clause.variables}
    if len(moves) != 1 or bound & scope.symbols.within(moves[0][1]):
        return None
    return Period(clause, scope.symbols.sample_term(one), *moves[0])


def _is_of(period: Period, atom: object) -> bool:
    wanted = period.earlier
    return isinstance(atom, t.Apply) and (atom.function, atom.orders) == (
        wanted.function,
        wanted.orders,
    )


def _gathered(scope: Scope, period: Period, error: Ratio, uses: list[Use]) -> Ratio:
    """Each sample goes to within half a period of a derivative, or else of the last sample."""
    samples = scope.symbols.samples
    own = [
        s for s in error.symbols if s in samples and samples[s].function == period.earlier.function
    ]
    if not own:
        return error
    centre = samples[max(own, key=lambda s: (any(samples[s].orders), samples[s].point[0], s))]
    moved = {}
    for symbol in own:
        turns = (samples[symbol].point[period.axis] - centre.point[period.axis]) / period.length
        shift = -round(_limit(turns))
        if shift in (1, -1) and _is_of(period, scope.symbols.atoms[symbol]):
            moved[symbol] = _shifted(scope, period, Ratio.symbol(symbol), shift, uses)
    return error.substitute(moved)


def _limit(turns: Ratio) -> float:
    """Its value for a large size, and a small step."""
    if not turns.divisors:
        return float(turns.constant_term)
    far = turns.substitute({symbol: Ratio.number(10**6) for symbol in turns.symbols}).constant
    return float(far or 0)


def _shifted(scope: Scope, period: Period, value: Ratio, shift: int, uses: list[Use]) -> Ratio:
    sample = scope.symbols.samples[value.symbols[0]]
    point = list(sample.point)
    point[period.axis] += period.length * shift
    new = scope.sample(replace(sample, point=tuple(point)))
    earlier = tuple(map(scope.term, sample.point if shift > 0 else point))
    values = instances.match(scope, period.clause.variables, period.earlier.arguments, earlier)
    if values is None:
        return value
    uses.append(Use(period.clause, (), values, new.symbols[0]))
    return new


def _unfolded(scope: Scope, period: Period, error: Term) -> Iterator[tuple[Ratio, list[Use]]]:
    """On a ring of one or two cells, one cell is several neighbours: each mention may move."""
    mentions = [node for node in walk.descendants(error) if _is_of(period, node)]
    places = [scope.value(m.arguments[period.axis]) for m in mentions if isinstance(m, t.Apply)]
    if len(places) > _MOST_AMBIGUOUS_SAMPLES or any(
        ((x - places[0]) / period.length).symbols for x in places
    ):
        return
    choices = sorted(product((0, -1, 1), repeat=len(places)), key=lambda c: sum(map(abs, c)))
    for shifts in choices[1:]:
        yield _with_shifts(scope, period, error, shifts)


def _with_shifts(
    scope: Scope, period: Period, error: Term, shifts: Sequence[int]
) -> tuple[Ratio, list[Use]]:
    uses: list[Use] = []
    remaining = iter(shifts)

    def move(node: walk.Node) -> walk.Node:
        if isinstance(node, t.Apply) and _is_of(period, node) and (shift := next(remaining)):
            return scope.term(_shifted(scope, period, scope.value(node), shift, uses))
        return node

    return scope.value(walk.rewrite(error, move)), uses
