"""Composite quadrature rules, on samples or on a callback."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from math import factorial

import sympy

from certgen.inference.stencils.forms import Expr, Form
from certgen.inference.stencils.probe import Observation
from certgen.inference.stencils.sheet import Goal, Proposal, Sheet, show
from certgen.inference.stencils.taylor import HIGHEST_ORDER

_MOST_MISSING = 2
_LONGEST_PERIOD = 6
_NAMES = {
    (1, sympy.Rational(1, 2)): "rectangle rule",
    (2, sympy.Rational(1, 12)): "trapezoid rule",
    (2, sympy.Rational(1, 24)): "midpoint rule",
    (4, sympy.Rational(1, 180)): "Simpson's rule",
    (4, sympy.Rational(1, 2880)): "Simpson's rule",
    (4, sympy.Rational(1, 80)): "Simpson's 3/8 rule",
    (6, sympy.Rational(2, 945)): "Boole's rule",
}


@dataclass(frozen=True)
class _Rule:
    low: Expr
    step: Expr
    panels: Expr
    weights: Mapping[Expr, Expr]
    """By distance from `low`. Both are in steps."""


def integral(value: str, form: Form, seen: Observation, sheet: Sheet) -> Proposal | None:
    """`form` has samples of one source, and the run has one size."""
    [source], [(size, n)] = {sample.source for sample in form.weights}, seen.sizes.items()
    is_callback = source in seen.callbacks
    rule = (_of_callback if is_callback else _of_samples)(form, size, n)
    if not rule or not all(x.is_Rational for x in itertools.chain(*rule.weights.items())):
        return None
    panels, weights = rule.panels.xreplace(seen.sizes), list(rule.weights.values())
    high = sympy.cancel(rule.low + rule.panels * rule.step)
    words = f"integral of {source} over [{show(rule.low)}, {show(sympy.factor(high))}]"
    listed = ", ".join(map(str, [*weights[:4], "...", *weights[-3:]]))
    notes = (f"weights, in steps of {show(rule.step)}, at {size} = {n}: {listed}",)
    order, constant = _first_error(rule, panels)
    if not order:
        caveat = f"at {size} = {n} the weights add up to {sum(weights)} steps, not {panels}"
        return Proposal(words, caveats=(caveat,), notes=notes)
    f = sheet.function(source, "x", source if is_callback else None)
    period = _period(rule)
    sheet.require(f"{size} >= {show(period + size - rule.panels)}")
    if period > 1:
        sheet.require(f"{size} % {period} == {n % period}")
    sheet.require_positive(sympy.numer(rule.step))
    if not is_callback:
        i, last = sheet.free("i"), show(size + (max(rule.weights) - n))
        sample = f"{source}[{i}] == {f.at([sympy.Symbol(i) * rule.step])}"
        sheet.assume_samples(source, f"forall {{int {i} | 0 <= {i} <= {last}}} {sample}")
    error = f"{value} - \\int({f.name}, {show(rule.low)}, {show(sympy.factor(high))})"
    bound = sympy.Mul(rule.panels * rule.step ** (order + 1), sheet.bound(f, (order,)), constant)
    texts = (f"fabs({error}) <= {show(bound)}", f"{error} == O(({show(rule.step)})^{order})")
    name = _NAMES.get((order, constant), "rule")
    words = f"{words}: composite {name}, order {order}, constant {constant}"
    return Proposal(words, (Goal("integral", texts),), notes=notes)


def _of_samples(form: Form, size: Expr, n: int) -> _Rule | None:
    """The step is the weights' common factor, or that over the number of panels."""
    total, unit = sympy.factor(sum(form.weights.values())).as_coeff_Mul()
    last = max(sample.at for sample in form.weights)
    if not unit.free_symbols or abs(last - n) > _MOST_MISSING:
        return None
    if total < 0:
        total, unit = -total, -unit
    count = total if total == last + 1 else last
    panels = size + (count - n)
    step = unit / panels if total == 1 else unit
    in_run = step.xreplace({size: n})
    weights = {sympy.Integer(s.at): sympy.cancel(w / in_run) for s, w in form.weights.items()}
    return _Rule(sympy.S.Zero, step, panels, dict(sorted(weights.items())))


def _of_callback(form: Form, size: Expr, n: int) -> _Rule | None:
    """The points lie along `unit`, which is the interval's length or else the step."""
    weights = {sample.at: weight for sample, weight in form.weights.items()}
    total, unit = sympy.factor(sum(weights.values())).as_coeff_Mul()
    if total < 0:
        total, unit = -total, -unit
    origin = next(iter(weights))
    along = {point: sympy.cancel((point - origin) / unit) for point in weights}
    if not total or not all(x.is_Rational for x in along.values()):
        return None
    first, span = min(along, key=along.__getitem__), max(along.values()) - min(along.values())
    is_length = span <= 1
    nearest = min(high - low for low, high in itertools.pairwise(sorted(along.values())))
    gaps = 1 / nearest if is_length else span
    is_closed = gaps.is_Integer and (span == 1 or not is_length)
    count = gaps if is_closed and abs(gaps - n) <= _MOST_MISSING else n
    panels, step = size + (count - n), unit / count if is_length else unit
    starts = (sympy.expand(first - step * sympy.Rational(k, 2)) for k in range(3))
    low = min(starts, key=lambda start: (sympy.count_ops(start), start != 0))
    scaled = {sympy.cancel((x - low) / step): sympy.cancel(w / step) for x, w in weights.items()}
    if not all(x.is_Rational for x in scaled):
        return None
    return _Rule(low, unit / panels if is_length else unit, panels, dict(sorted(scaled.items())))


def _first_error(rule: _Rule, panels: Expr) -> tuple[int, Expr]:
    """The lowest degree that is not integrated exactly, and the error on it for each panel."""
    for degree in range(HIGHEST_ORDER):
        found = sum(weight * x**degree for x, weight in rule.weights.items())
        if error := found - sympy.Rational(panels ** (degree + 1), degree + 1):
            return degree, abs(error) / (panels * factorial(degree))
    return 0, sympy.S.Zero


def _period(rule: _Rule) -> int:
    """After how many steps the inner weights repeat."""
    inner = dict(list(rule.weights.items())[1:-1])
    periods = range(1, _LONGEST_PERIOD + 1)
    return next((p for p in periods if all(inner.get(x + p, w) == w for x, w in inner.items())), 1)
