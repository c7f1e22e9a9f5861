"""For the report: a stencil's weights, and its error bound as the step shrinks."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from certgen.contract import build, printing, walk
from certgen.contract import terms as t
from certgen.provers.accuracy.algebra.ratios import ONE, Monomial, Ratio
from certgen.provers.accuracy.output.notes import equation_scale, offsets
from certgen.provers.accuracy.taylor.plans import Plan
from certgen.provers.figures import Figure, PlotFigure, Series, StencilFigure

_STEPS = tuple(Fraction(1, 2**halvings) for halvings in range(11))


def figures_of(case: str, plans: Sequence[Plan]) -> Iterator[Figure]:
    """Only for a weighted sum of one function's values on an even grid."""
    where = f", where {case}" if case else ""
    for plan in plans:
        scale = equation_scale(plan) or ONE
        weights = _weights(plan, plan.samples / scale)
        places = [offsets(plan, monomial) for monomial in weights]
        if len(places) < 2 or any(len(x.terms) > 1 for place in places for x in place):
            continue
        factored = plan.scope.symbols.factored
        points = [tuple(float(x.leading) if x else 0.0 for x in place) for place in places]
        labels = [printing.show(plan.scope.term(weight)) for weight in weights.values()]
        if len(set(points)) == len(points):
            yield StencilFigure(f"The stencil{where}", tuple(zip(points, labels, strict=True)))
        steps = [factored(x * (1 / x.leading)) for place in places for x in place if x]
        costs = [factored(cost / scale) for cost in plan.truncation]
        yield from _convergence(list(dict.fromkeys(steps)), costs, where)


def _weights(plan: Plan, ratio: Ratio) -> dict[Monomial, Ratio]:
    samples = plan.scope.symbols.samples
    weights = ratio.collect([symbol for symbol in ratio.symbols if symbol in samples]) or {}
    if any(sum(power for _, power in monomial) != 1 for monomial in weights):
        return {}
    return {m: weight for m, weight in weights.items() if not any(samples[m[0][0]].orders)}


def _convergence(steps: list[t.Term], costs: list[t.Term], where: str) -> Iterator[Figure]:
    names = [step.name for step in steps if isinstance(step, t.Variable)]
    others = {v.name: Fraction(1) for cost in costs for v in walk.free_variables(cost)}
    points = []
    for step in _STEPS:
        values = others | dict.fromkeys(names, step)
        parts = [build.rational_value(cost, values) for cost in costs]
        if len(names) < len(steps) or None in parts or not any(parts):
            return
        points.append((float(step), sum(abs(float(part or 0)) for part in parts)))
    series = Series("the proved bound, with every other parameter at 1", tuple(points))
    label = " = ".join(map(printing.spelling, names))
    yield PlotFigure(f"Convergence{where}", label, "error", (series,), log_x=True, log_y=True)
