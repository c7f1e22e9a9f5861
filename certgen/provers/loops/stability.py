"""Tells people why a time step is not stable: a mode that grows, or a negative weight.

This is von Neumann's analysis of the interior cells. No verdict rests on it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from math import sqrt

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.printing import show
from certgen.contract.terms import MeasureKind, Sort, Term
from certgen.errors import Span
from certgen.provers.accuracy.algebra.ratios import Ratio, total
from certgen.provers.accuracy.reasoning.scope import Scope, Search
from certgen.provers.interface import GrowingMode, NotProved, Unknown
from certgen.provers.loops import reals
from certgen.provers.loops.execution import Execution
from certgen.provers.loops.rounded import formulas
from certgen.provers.loops.script import (
    CellIs,
    Discharge,
    OpenCells,
    Step,
    StepThrough,
    Unround,
    all_steps,
)
from certgen.provers.obligation import Obligation
from certgen.provers.polynomial import polynomial, variable
from certgen.statement.solver import Solver
from certgen.tree import Relation

Offset = tuple[int, ...]
_COSINES = {0: 2, 2: 1, 3: 0, 4: -1, 6: -2}
"""In halves, of twelfths of a turn. Those of other angles are irrational."""
_WAVELENGTHS = (2, 4, 6)
_SIMPLE = (Fraction(1), Fraction(1, 2), Fraction(1, 4), Fraction(1, 10), Fraction(-1))
_MONOTONE_ONLY = "stability is proved only for explicit schemes whose weights are not negative"


@dataclass(frozen=True, slots=True)
class _Stencil:
    scope: Scope
    weights: dict[Offset, Ratio]
    allowed: tuple[Term, ...]
    """What the contract says of the parameters."""
    span: Span

    def example(self, excess: Ratio) -> dict[t.Variable, Fraction] | None:
        """Allowed values for the weights' variables at which `excess` is positive."""
        facts = [*self.allowed, _is_positive(excess, self.scope)]
        terms = map(self.scope.term, self.weights.values())
        unknowns = sorted(walk.find(t.Variable, *terms), key=lambda unknown: unknown.name)
        if Solver(facts).values(unknowns) is None:
            return None
        for unknown in unknowns:
            choices = (build.compare(Relation.EQ, unknown, build.real(x)) for x in _SIMPLE)
            facts += [*filter(lambda c: Solver([*facts, c]).values(unknowns), choices)][:1]
        return dict(zip(unknowns, Solver(facts).values(unknowns) or (), strict=False))


def require_monotone(execution: Execution) -> None:
    """Spares the search for a CFL condition where none could make the weights positive."""
    for stencil in _stencils(execution):
        weights = [weight for weight in stencil.weights.values() if weight]
        positive = (_is_positive(weight, stencil.scope) for weight in weights)
        is_hopeless = Solver([*stencil.allowed, *positive]).is_contradictory
        if is_hopeless and any(stencil.example(-weight) is not None for weight in weights):
            raise NotProved(explained(Unknown(_MONOTONE_ONLY, stencil.span), execution))


def _is_positive(ratio: Ratio, scope: Scope) -> Term:
    return t.Compare(Relation.GT, scope.term(ratio), build.real(0))


def explained(failure: Unknown, execution: Execution) -> Unknown:
    """With what the time loops add to the reason."""
    if not any(isinstance(step, StepThrough) for step in all_steps(execution.steps)):
        return failure
    failure = replace(failure, help=failure.help or "; ".join(execution.run.notes))
    if mode := growing_mode(execution):
        reason = "the time step is unstable for parameters that the contract allows"
        return replace(failure, reason=reason, help="", growing_mode=mode)
    for stencil in _stencils(execution):
        for offset, weight in stencil.weights.items():
            if stencil.example(-weight) is not None:
                where = f"the cell at offset {', '.join(map(str, offset))}"
                reason = f"the weight `{stencil.scope.show(weight)}` of {where} can be negative"
                return replace(failure, reason=reason, help=_MONOTONE_ONLY)
    return failure


def growing_mode(execution: Execution) -> GrowingMode | None:
    """For parameters that the contract allows, whatever the frame adds. The shortest wave first."""
    for stencil in _stencils(execution):
        rank = len(next(iter(stencil.weights)))
        for wavelength, moves in product(_WAVELENGTHS, [*product((1, 0), repeat=rank)][:-1]):
            if mode := _growth(stencil, tuple(wavelength * move for move in moves)):
                return mode
    return None


def _growth(stencil: _Stencil, wavelengths: Offset) -> GrowingMode | None:
    """A wavelength of 0 is an axis along which the mode is constant."""
    scope = stencil.scope
    phased = [
        (sum(12 // length * step for length, step in zip(wavelengths, o, strict=True) if length), w)
        for o, w in stencil.weights.items()
    ]
    squared = total(v * w * _cosine(a - b) for a, v in phased for b, w in phased)
    if (values := stencil.example(squared - Ratio.number(1))) is None:
        return None
    named = {unknown.name: value for unknown, value in values.items()}
    if (size := build.rational_value(scope.term(squared), named)) is None:
        return None
    real = total(weight * _cosine(phase) for phase, weight in phased)
    factor = _shown(real, scope) if real * real == squared else f"sqrt({_shown(squared, scope)})"
    return GrowingMode(wavelengths, factor, sqrt(size), {show(v): x for v, x in values.items()})


def _shown(ratio: Ratio, scope: Scope) -> str:
    """The constant first, as in `1 - 4*r`."""
    rest = ratio - Ratio.number(constant := ratio.constant_term)
    if not constant or not rest:
        return show(scope.term(ratio))
    operator = t.Operator.SUB if rest.leading < 0 else t.Operator.ADD
    size = scope.term(-rest if rest.leading < 0 else rest)
    return show(t.Binary(operator, build.real(constant), size))


def _cosine(twelfths: int) -> Fraction:
    return Fraction(_COSINES[min(twelfths % 12, -twelfths % 12)], 2)


def _stencils(execution: Execution) -> Iterator[_Stencil]:
    """The widest of each time loop, as the narrower ones are those of the boundary."""
    for loop in all_steps(execution.steps):
        trips = loop.trips[0] if isinstance(loop, StepThrough) else []
        opened = (step for step in all_steps(trips) if isinstance(step, OpenCells))
        found = [
            stencil
            for cells in opened
            for value, obligation in _cases([*all_steps(cells.steps)])
            if (stencil := _stencil(value, cells.index, obligation, execution))
        ]
        widest = max((len(stencil.weights) for stencil in found), default=0)
        yield from (stencil for stencil in found if len(stencil.weights) == widest)


def _cases(steps: Sequence[Step]) -> Iterator[tuple[Term, Obligation]]:
    """Each value of a cell with nothing rounded, and the first obligation about it."""
    value = None
    for step in steps:
        match step:
            case CellIs():
                value = step.value
            case Unround(formula=formula):
                measured = formulas.unrounded(formula, MeasureKind.EXACT)
                value = walk.rewrite(
                    measured, lambda n: n.operand if isinstance(n, t.Measure) else n
                )
            case Discharge(fact=None) if value:
                yield value, step.obligation
                value = None


def _stencil(
    value: Term, index: Sequence[str], obligation: Obligation, execution: Execution
) -> _Stencil | None:
    """None unless the value is linear in open cells at fixed offsets, with constant weights."""
    run, scope = execution.run, Scope(Search())
    cells = [cell for cell in walk.find(t.Element, value) if cell.name not in run.named_arrays]
    unknowns: dict[Term, Term] = {
        c: t.Variable(f"@cell{n}", Sort.REAL) for n, c in enumerate(cells)
    }
    if not cells or walk.find(t.Rounded, value):
        return None
    form, weights = scope.value(reals.replace_terms(value, unknowns)), {}
    for cell in cells:
        gaps = [polynomial(i) - variable(name) for i, name in zip(cell.indices, index, strict=True)]
        weight = form.slope(scope.symbol_of(unknowns[cell]))
        if weight is None or not _is_of_parameters(scope.term(weight), execution):
            return None
        if any(gap.value is None for gap in gaps):
            return None
        weights[tuple(gap.constant for gap in gaps)] = weight
    added = {part for term in execution.frame.further_requires for part in walk.conjuncts(term)}
    allowed = (
        h for h in obligation.hypotheses if h not in added and _is_of_parameters(h, execution)
    )
    return _Stencil(scope, weights, tuple(allowed), obligation.span)


def _is_of_parameters(term: Term, execution: Execution) -> bool:
    parts = walk.descendants(term)
    is_plain = not any(isinstance(part, t.Forall | t.Apply | t.Element) for part in parts)
    return is_plain and reals.names_in(term) <= execution.run.parameters
