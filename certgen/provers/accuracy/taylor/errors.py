"""Bounds on the absolute value of an error, the likeliest first."""

from collections.abc import Callable, Iterator
from itertools import combinations_with_replacement

from certgen.contract import printing
from certgen.contract import terms as t
from certgen.contract.terms import Term
from certgen.provers.accuracy.algebra import facts
from certgen.provers.accuracy.algebra.facts import StuckError
from certgen.provers.accuracy.algebra.ratios import ZERO, Ratio, Symbol, total
from certgen.provers.accuracy.reasoning import assumptions, signs
from certgen.provers.accuracy.reasoning.scope import Scope
from certgen.provers.accuracy.taylor import rules, stages, sums, uneven, unrolling
from certgen.provers.accuracy.taylor.plans import Demand, Planner
from certgen.provers.accuracy.taylor.stencils import Estimate
from certgen.tree import RealFn


def is_error(scope: Scope, ratio: Ratio) -> bool:
    """Whether it has a sample or a sum in it."""
    atoms = (scope.symbols.atoms[symbol] for symbol in scope.symbols.within(ratio))
    return any(isinstance(atom, t.Apply | t.Sum) for atom in atoms)


def error_part(scope: Scope, ratio: Ratio) -> Ratio:
    """With the cells that stand for samples."""
    if not is_error(scope, ratio):
        return ZERO
    noises = Planner(scope, Demand(bool)).with_noise(ratio)[0]
    cells = set(ratio.symbols) - set(noises.symbols)
    return total(p for p in ratio.summands() if is_error(scope, p) or cells & set(p.symbols))


def prepared(scope: Scope, error: Ratio) -> Scope:
    """With what the hypotheses say of its cells."""
    return uneven.within_ends(assumptions.with_instances(scope, error, t.Element), error)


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
    if unrolling.sums_in(scope, scope.value(error)):
        yield from sums.estimates(scope, error, demand)
        return
    yield from rules.estimates(scope, error, demand)
    yield from stages.estimates(scope, error, demand)


def bound_of(scope: Scope, costs: tuple[Ratio, ...]) -> Term:
    """For people."""
    sizes: dict[Ratio, Ratio] = {}
    for size in (signs.magnitude(scope, cost) for cost in costs if cost):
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

    def resembles(own: dict[Symbol, int], pair: tuple[dict[Symbol, int], ...]) -> bool:
        """Of the geometric mean of two terms, which may be one and the same."""
        bounds = constants - on_grid - set(samples)
        return all(own.get(s, 0) == term.get(s, 0) for s in bounds for term in pair) and all(
            2 * own.get(s, 0) >= sum(term.get(s, 0) for term in pair) for s in on_grid
        )

    def affords(cost: Ratio) -> bool:
        cost = unsigned(scope, cost)
        pairs = list(combinations_with_replacement(wanted, 2))
        return all(any(resembles(dict(m), pair) for pair in pairs) for m in cost.terms)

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
