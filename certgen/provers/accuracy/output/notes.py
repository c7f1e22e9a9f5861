"""What was found, for people: the stencil or the discrete operator, and its error."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce

from certgen.contract import build, printing, walk
from certgen.contract import terms as t
from certgen.contract.terms import Sort, Term
from certgen.provers.accuracy.algebra import facts, symbols
from certgen.provers.accuracy.algebra.ratios import ONE, ZERO, Monomial, Ratio, content_of
from certgen.provers.accuracy.reasoning.scope import Scope
from certgen.provers.accuracy.taylor import errors
from certgen.provers.accuracy.taylor.plans import Plan


def notes_on(case: str, plans: Sequence[Plan]) -> Iterator[str]:
    prefix = f"where {case}: " if case else ""
    for plan in plans:
        if any(piece.stencils for piece in plan.pieces):
            yield from (prefix + note for note in _of_plan(plan))


def _of_plan(plan: Plan) -> Iterator[str]:
    scale = equation_scale(plan)
    formula = printing.show(operator(plan, plan.samples / (scale or ONE)))
    costs = tuple(cost / (scale or ONE) for cost in plan.truncation)
    bound = printing.show(errors.bound_of(plan.scope, costs))
    if scale:
        yield f"discrete operator: {formula}"
        yield f"truncation error: at most {bound}"
    elif plan.is_panel:
        yield f"the error of one panel is at most {bound}"
    elif any(symbols.integrand_of(s.function) for piece in plan.pieces for s in piece.stencils):
        yield f"the error is at most {bound}"
    elif len(plan.samples.terms) > 1:
        yield f"fabs({formula}) <= {bound}"


def equation_scale(plan: Plan) -> Ratio | None:
    """The factor by which the error exceeds the residual of the equation that it uses."""
    slopes = (plan.taylor.slope(use.symbol) for use in plan.uses)
    orders = (sum(plan.scope.symbols.samples[use.symbol].orders) for use in plan.uses)
    found = [(order, slope) for order, slope in zip(orders, slopes, strict=True) if order and slope]
    return min(found, key=lambda pair: pair[0])[1] if found else None


def operator(plan: Plan, ratio: Ratio) -> Term:
    """Its samples about the centre, in groups with whole weights and one common factor."""
    scope = plan.scope
    weights = ratio.collect([s for s in ratio.symbols if s in scope.symbols.samples]) or {}
    ordered = sorted(weights, key=lambda monomial: _place(plan, monomial), reverse=True)
    is_uneven = any(len(x.terms) > 1 for m in weights for x in offsets(plan, m)) and any(
        len(weight.terms) > 1 for weight in weights.values()
    )
    groups: dict[Ratio, dict[Monomial, Fraction]] = defaultdict(dict)
    for monomial in ordered:
        for part in [weights[monomial]] if is_uneven else weights[monomial].summands():
            groups[part * (1 / part.leading)][monomial] = part.leading
    alike: dict[tuple[tuple[Monomial, Fraction], ...], Ratio] = defaultdict(lambda: ZERO)
    for factor, group in groups.items():
        content = _content(list(group.values()))
        alike[tuple((monomial, value / content) for monomial, value in group.items())] += (
            factor * content
        )
    terms: list[Term] = []
    for shape, factor in alike.items():
        sign = -1 if not terms and factor.leading < 0 else 1
        parts = (
            _scaled(scope, Ratio.number(w * sign), _samples(plan, m, is_uneven)) for m, w in shape
        )
        terms.append(_scaled(scope, factor * sign, reduce(_joined, parts)))
    return reduce(_joined, terms or [build.real(0)])


def _content(values: Sequence[Fraction]) -> Fraction:
    """What leaves whole weights, of which the first is positive."""
    return content_of(values) if values[0] > 0 else -content_of(values)


def offsets(plan: Plan, monomial: Monomial) -> list[Ratio]:
    samples = (plan.scope.symbols.samples[symbol] for symbol, _ in monomial)
    return [
        x - plan.centre.get(name, x)
        for sample in samples
        for name, x in zip(sample.function.arguments, sample.point, strict=True)
    ]


def _place(plan: Plan, monomial: Monomial) -> tuple[bool, list[Fraction]]:
    """Values go before derivatives, and later points before earlier ones."""
    is_value = not any(any(plan.scope.symbols.samples[symbol].orders) for symbol, _ in monomial)
    return is_value, [x.leading if x else Fraction(0) for x in offsets(plan, monomial)]


def _samples(plan: Plan, monomial: Monomial, as_written: bool) -> Term:
    """With each argument's name in place of the centre."""
    scope, factors = plan.scope, []
    for symbol, power in monomial:
        sample = scope.symbols.samples[symbol]
        names = (t.Variable(name, Sort.REAL) for name in sample.function.arguments)
        point = tuple(
            _joined(name, scope.symbols.factored(offset)) if offset else name
            for name, offset in zip(names, offsets(plan, ((symbol, 1),)), strict=True)
        )
        moved = t.Apply(sample.function, sample.orders, point)
        factors += [scope.symbols.atoms[symbol] if as_written else moved] * power
    return facts.product(factors)


def _joined(left: Term, right: Term) -> Term:
    if isinstance(right, t.Unary) and symbols.operands(right):
        return facts.subtract(left, right.operand)
    return facts.add(left, right)


def _scaled(scope: Scope, factor: Ratio, group: Term) -> Term:
    """Such as `-kappa*(...)/dx^2`."""
    marker = scope.symbols.fresh("group")
    return walk.substitute(scope.symbols.factored(factor * scope.value(marker)), {marker: group})
