"""Bounds on the absolute value of an error, the likeliest first."""

from collections.abc import Callable, Iterator
from math import prod

from certgen.contract import printing
from certgen.contract import terms as t
from certgen.contract.terms import Term
from certgen.provers.accuracy.algebra import facts
from certgen.provers.accuracy.algebra.facts import StuckError
from certgen.provers.accuracy.algebra.ratios import ONE, ZERO, Ratio, Symbol, total
from certgen.provers.accuracy.reasoning import signs
from certgen.provers.accuracy.reasoning.scope import Scope
from certgen.provers.accuracy.taylor import stages, stencils, sums
from certgen.provers.accuracy.taylor.plans import Demand, Planner
from certgen.provers.accuracy.taylor.stencils import Estimate
from certgen.tree import RealFn


def is_error(scope: Scope, ratio: Ratio) -> bool:
    """Whether it has a sample or a sum in it."""
    atoms = (scope.symbols.atoms[symbol] for symbol in scope.symbols.within(ratio))
    return any(isinstance(atom, t.Apply | t.Sum) for atom in atoms)


def error_part(scope: Scope, ratio: Ratio) -> Ratio:
    return total(part for part in ratio.summands() if is_error(scope, part))


def within(scope: Scope, error: Term, limit: Ratio) -> Iterator[Estimate]:
    """First those whose every piece looks like a term of the limit."""
    demands = (Demand(_resembling(scope, error, limit), judges_noise=False), Demand(lambda _: True))
    seen = set()
    for estimate in (found for demand in demands for found in estimates(scope, error, demand)):
        key = estimate.costs, tuple(plan.pieces for plan in estimate.plans)
        if key not in seen:
            seen.add(key)
            yield estimate
    if not seen:
        raise StuckError(no_estimate(scope))


def estimates(scope: Scope, error: Term, demand: Demand) -> Iterator[Estimate]:
    if sums.sums_in(scope, scope.value(error)):
        yield from sums.estimates(scope, error, demand)
        return
    yield from stencils.estimates(scope, error, demand)
    yield from stages.estimates(scope, error, demand)


def magnitude(scope: Scope, ratio: Ratio) -> Ratio:
    """Its absolute value, with `fabs` only on the factors of unknown sign."""
    coefficient, factors = ratio.factors

    def size(factor: Ratio, power: int) -> Ratio:
        if power % 2 == 0:
            return factor**power
        known = (side for side in (factor, -factor) if signs.holds(scope, side))
        return (next(known, None) or scope.value(facts.absolute(scope.term(factor)))) ** power

    return prod(map(size, factors, factors.values()), start=ONE) * abs(coefficient)


def bound_of(scope: Scope, costs: tuple[Ratio, ...]) -> Term:
    """For people."""
    sizes: dict[Ratio, Ratio] = {}
    for size in (magnitude(scope, cost) for cost in costs if cost):
        shape = size * (1 / size.leading)
        sizes[shape] = sizes.get(shape, ZERO) + size
    terms = [scope.symbols.factored(size) for size in sizes.values()] or [scope.term(ZERO)]
    result = terms[0]
    for term in terms[1:]:
        result = facts.add(result, term)
    return result


def too_large(scope: Scope, estimate: Estimate) -> str:
    found = printing.show(bound_of(scope, estimate.costs))
    return f"the best bound found is `{found}`, which the hypotheses do not put within the claim"


def no_estimate(scope: Scope) -> str:
    if scope.search.leftover:
        return f"the error's Taylor expansion leaves `{scope.search.leftover}`"
    return "the hypotheses do not bound the derivatives that the error depends on"


def _resembling(scope: Scope, error: Term, limit: Ratio) -> Callable[[Ratio], bool]:
    """A cost must have the bounds of some term of the limit, and powers of the steps as high."""
    limit = unsigned(scope, limit)
    samples = scope.symbols.samples
    on_grid = {
        s for x in _points(scope, error) for s in x.symbols if not scope.symbols.is_integer(s)
    }
    constants = {
        s for bound in Planner(scope, Demand(bool)).bounds for s in scope.value(bound.limit).symbols
    }
    wanted = [dict(monomial) for monomial in limit.terms]

    def resembles(own: dict[Symbol, int], other: dict[Symbol, int]) -> bool:
        return all(
            own.get(s, 0) == other.get(s, 0) for s in constants - on_grid - set(samples)
        ) and all(own.get(s, 0) >= other.get(s, 0) for s in on_grid)

    def affords(cost: Ratio) -> bool:
        cost = unsigned(scope, cost)
        return all(any(resembles(dict(m), other) for other in wanted) for m in cost.terms)

    return affords


def _points(scope: Scope, error: Term) -> Iterator[Ratio]:
    for symbol in scope.value(error).symbols:
        if sample := scope.symbols.samples.get(symbol):
            yield from sample.point


def unsigned(scope: Scope, ratio: Ratio) -> Ratio:
    """With `fabs(e)` read as `e`."""
    atoms, arguments = scope.symbols.atoms, scope.symbols.arguments
    sizes = [
        s for s in ratio.symbols if isinstance(a := atoms[s], t.Unary) and a.function is RealFn.ABS
    ]
    return ratio.substitute(
        {symbol: arguments[symbol][0] for symbol in sizes if arguments[symbol][0]}
    )
