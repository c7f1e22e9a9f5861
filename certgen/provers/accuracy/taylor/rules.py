"""Bounds on an error that has no sum in it: in Newton's form, and then in Taylor's."""

from collections.abc import Iterator

from certgen.contract.terms import Term
from certgen.provers.accuracy.algebra import roots
from certgen.provers.accuracy.reasoning.scope import Scope
from certgen.provers.accuracy.taylor import newton, stencils
from certgen.provers.accuracy.taylor.plans import Demand
from certgen.provers.accuracy.taylor.stencils import Estimate


def estimates(scope: Scope, error: Term, demand: Demand) -> Iterator[Estimate]:
    """Taylor's terms at irrational points would not be seen to cancel."""
    yield from newton.estimates(scope, error, demand)
    samples = filter(None, map(scope.symbols.samples.get, scope.value(error).symbols))
    if not any(roots.roots_in(scope.symbols, x) for sample in samples for x in sample.point):
        yield from stencils.estimates(scope, error, demand)
