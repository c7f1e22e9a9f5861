"""Schemes in two stages, such as a staggered step whose second sweep reads the first one's result.

A subterm of the code's formula that approximates a sample at another time is bounded on its own,
and the rest of the error is bounded with that sample in its place.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import islice, takewhile

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Operator, Term
from certgen.provers.accuracy.algebra import facts, symbols
from certgen.provers.accuracy.algebra.facts import Fact
from certgen.provers.accuracy.algebra.ratios import Ratio, total
from certgen.provers.accuracy.reasoning.scope import Scope
from certgen.provers.accuracy.taylor import equations, expansions, stencils
from certgen.provers.accuracy.taylor.plans import Demand
from certgen.provers.accuracy.taylor.stencils import Estimate

_ADVANCES = (Fraction(1), Fraction(1, 2), Fraction(-1), Fraction(-1, 2))
_MOST_STAGES = 8
_CENTRES_TRIED = 6


@dataclass(frozen=True, slots=True)
class _Stage:
    written: Term
    exact: Term
    weight: Ratio
    """In the whole error."""
    estimate: Estimate


def estimates(scope: Scope, error: Term, demand: Demand) -> Iterator[Estimate]:
    if not equations.equations_of(scope):
        return
    parts = islice(facts.distinct(_inner_sums(scope, error, False)), _MOST_STAGES)
    each = (_stage(scope, error, part, demand) for part in parts)
    found = list(filter(None, takewhile(bool, each)))
    if not found:
        return
    rest = _replaced(error, {stage.written: stage.exact for stage in found})
    earlier = [cost * stage.weight for stage in found for cost in stage.estimate.costs]
    for last in stencils.estimates(scope, rest, demand):
        yield Estimate(
            (*last.costs, *earlier), partial(_prove, scope, error, found, last), last.plans
        )


def _prove(scope: Scope, error: Term, found: Sequence[_Stage], last: Estimate) -> Fact:
    parts = [(scope.term(stage.weight), stage.estimate.prove()) for stage in found]
    return stencils.triangle(scope, error, [(build.real(1), last.prove()), *parts])


def _replaced(term: Term, values: dict[Term, Term]) -> Term:
    return walk.rewrite(
        term, lambda node: values.get(node, node) if isinstance(node, t.Binary) else node
    )


def _inner_sums(scope: Scope, term: Term, is_inner: bool) -> Iterator[Term]:
    """The largest sums inside a product that are an average of samples, plus a correction."""
    operator = term.operator if isinstance(term, t.Binary) else None
    if is_inner and operator in (Operator.ADD, Operator.SUB) and _average(scope, scope.value(term)):
        yield term
    else:
        for operand in symbols.operands(term) or ():
            yield from _inner_sums(
                scope, operand, is_inner or operator in (Operator.MUL, Operator.DIV)
            )


def _average(scope: Scope, value: Ratio) -> symbols.Sample | None:
    """The sample at the centre of the terms with numeric weights, if those add up to 1."""
    samples = scope.symbols.samples
    plain = [
        (samples[part.symbols[0]], part.leading)
        for part in value.summands()
        if len(part.symbols) == 1 and part.symbols[0] in samples
    ]
    kinds = {(sample.function, sample.orders) for sample, _ in plain}
    if len(kinds) != 1 or len(plain) == len(value.terms) or sum(w for _, w in plain) != 1:
        return None
    axes = range(len(plain[0][0].point))
    centre = tuple(total(sample.point[axis] * w for sample, w in plain) for axis in axes)
    return replace(plain[0][0], point=centre)


def _stage(scope: Scope, error: Term, written: Term, demand: Demand) -> _Stage | None:
    unknown = scope.symbols.fresh("stage")
    weight = scope.value(_replaced(error, {written: unknown})).slope(scope.symbol_of(unknown))
    start = _average(scope, scope.value(written))
    if weight is None or start is None or scope.symbols.has_samples(weight):
        return None
    centres = min(demand.centres, _CENTRES_TRIED)
    own = replace(demand, affords=lambda cost: demand.affords(cost * weight), centres=centres)
    for sample in _later(scope, error, start):
        exact = scope.symbols.sample_term(sample)
        if estimate := next(stencils.estimates(scope, facts.subtract(written, exact), own), None):
            return _Stage(written, exact, weight, estimate)
    return None


def _later(scope: Scope, error: Term, start: symbols.Sample) -> Iterator[symbols.Sample]:
    """The sample a step or half a step on in time, or along each axis if none is time."""
    samples = [scope.symbols.samples.get(symbol) for symbol in scope.value(error).symbols]
    names = start.function.arguments
    for name in [equations.TIME] if equations.TIME in names else names:
        axis = names.index(name)
        met = (
            s.point[s.function.arguments.index(name)]
            for s in samples
            if s and name in s.function.arguments
        )
        offsets = (x - start.point[axis] for x in met if x != start.point[axis])
        for step in facts.distinct(map(expansions.direction, offsets)):
            for advance in _ADVANCES:
                point = list(start.point)
                point[axis] += step * advance
                yield replace(start, point=tuple(point))
