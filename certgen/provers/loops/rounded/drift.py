"""How rounding adds up over the steps of a stable time loop.

A step's rounding error is bounded by the size of the cells, and adds to that size. So the
invariant gets a second part, that no cell exceeds `start + k * (source + error)` after `k` steps,
and the number of steps is limited so that this stays below the size that `error` is found for.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce

from certgen.arithmetic import rounded_up
from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import MeasureKind, Operator, Sort, Term
from certgen.errors import UnsupportedError
from certgen.provers.accuracy.analyst import ANALYST
from certgen.provers.loops import clauses, conditions, goals, reals
from certgen.provers.loops.counting import Counting
from certgen.provers.loops.invariants import CELL
from certgen.provers.loops.obligations import establish, follows, obligation_for
from certgen.provers.loops.path import Lacks, Path
from certgen.provers.loops.rounded import formulas
from certgen.provers.loops.rounded.ceilings import (
    at_most,
    ceiling,
)
from certgen.provers.loops.rounded.formulas import Formula, Leaf, Stored
from certgen.provers.loops.rounded.unrounding import bounds_of, formula_of, unround
from certgen.provers.loops.script import Both, Clause, InRange, KeepCell, Kept, Turn
from certgen.provers.obligation import Analysis
from certgen.provers.polynomial import Polynomial, variable
from certgen.statement import repeatable
from certgen.tree import Precision, RealFn

_MARGINS = (Fraction(1, 100), Fraction(1, 10), Fraction(1), Fraction(10))
"""How far rounding may raise the size of a cell. A wider one allows more steps."""
_USUAL_MARGIN = Fraction(1, 10)
_ZERO = Fraction(0)


@dataclass(frozen=True, slots=True)
class Computed:
    """The value of the open cells in one case."""

    value: Term
    path: Path
    is_initial: bool


@dataclass(frozen=True, slots=True)
class Drift:
    precision: Precision
    counting: Counting
    start: Fraction
    source: Term | None
    """What a step can add to the size of a cell in exact arithmetic."""
    sourced: Fraction
    """What all the steps can."""
    first_error: Fraction
    error: Fraction = _ZERO
    """Of one step."""
    size: Fraction = _ZERO

    @property
    def most_steps(self) -> int:
        room = self.size - self.start - self.sourced
        return int(-rounded_up(-room / self.error, digits=2)) if self.error else 2**64

    def _growth(self, trip: Polynomial) -> Term:
        total = _grown(self.start, self._done(trip), self.error)
        added = self.source and t.Binary(Operator.MUL, self._done(trip), self.source)
        return t.Binary(Operator.ADD, total, added) if added else total

    def _done(self, trip: Polynomial) -> Term:
        return reals.of_integer(trip - self.counting.first)

    def strengthened(self, invariant: Term) -> Term:
        """With the bound on sizes, and with the best bound on `\\round_error` for the claim's."""
        trip, error = variable(self.counting.variable), repeatable.round_error(CELL)
        best = at_most(error, _grown(self.first_error, self._done(trip), self.error))
        invariant = walk.rewrite(
            invariant, lambda n: best if isinstance(n, t.Compare) and n.left == error else n
        )
        size = t.Unary(RealFn.ABS, t.Measure(MeasureKind.MACHINE, CELL))
        return build.all_of([at_most(size, self._growth(trip)), invariant])

    def limit_size(self, trip: Polynomial, path: Path) -> None:
        """Shows that the bound of this step is within `size`."""
        done = self._done(trip)
        path.steps.append(InRange(at_most(done, Fraction(self.most_steps))))
        if self.source:
            added = t.Binary(Operator.MUL, done, self.source)
            establish(at_most(added, self.sourced), replace(path, clauses=()))
        path.steps.append(InRange(at_most(self._growth(trip), self.size)))

    def keep(self, value: Term, invariant: Term, path: Path) -> None:
        """Proves the strengthened invariant of one cell."""
        goal = unround(value, self.precision, invariant, path)
        assert isinstance(goal, t.Logic)
        of_size, of_claim = path.branch(), path.branch()
        of_size.clauses = (*_not_of_open_cells(path), *(kept.growth for kept in path.kept))
        path.steps += [KeepCell(), Both(of_size.steps, of_claim.steps)]
        goals.Goals({}).prove(goal.left, of_size)
        goals.Goals({}).prove(goal.right, of_claim)

    def know(self, name: str, whole: Clause, path: Path) -> None:
        """Gives the path what Coq's invariant says of the open cells `name`."""
        growth, *claimed = clauses.parts_of(replace(whole, route=(*whole.route, Turn.RIGHT)))
        settled = replace(whole, route=(*whole.route, Turn.LEFT))
        path.kept += (Kept(name, self.precision, self.size, settled, growth),)
        path.clauses += tuple(claimed)


def _grown(start: Fraction, steps: Term, each: Fraction) -> Term:
    added = t.Binary(Operator.MUL, steps, build.real(each))
    return t.Binary(Operator.ADD, build.real(start), added) if start else added


def _not_of_open_cells(path: Path) -> list[Clause]:
    def is_open(clause: Clause) -> bool:
        return any(cell.sort is Sort.MACHINE for cell in walk.find(t.Element, clause.body))

    return [clause for clause in path.clauses if not is_open(clause)]


Case = tuple[Formula, Path]


def drift_of(
    survey: Sequence[Computed], precision: Precision, counting: Counting, path: Path
) -> Drift:
    """Raises `Lacks` if the contract allows too many steps, or an unstable one."""
    cases = [
        (one.is_initial, (formula_of(one.value, one.path, precision), one.path)) for one in survey
    ]
    initial = [case for is_initial, case in cases if is_initial]
    steps = [case for is_initial, case in cases if not is_initial]
    steps = [case for case in steps if not isinstance(case[0], Stored)]
    count = counting.last - counting.first
    for case in steps:
        _require_stable(*case)
    start, source = _start_and_source(initial, steps)
    first_error = max((bounds_of(*case)[1] for case in initial), default=_ZERO)
    drift = Drift(precision, counting, start, source, _sourced(source, count, path), first_error)
    for margin in _MARGINS:
        sized = _sized(drift, margin, steps)
        if path.evident(conditions.at_most(count, sized.most_steps)):
            break
    else:
        sized = _sized(drift, _USUAL_MARGIN, steps)
        limit = conditions.at_most(count, sized.most_steps)
        if path.evident(limit.negation):
            raise UnsupportedError(
                f"rounding is bounded for {sized.most_steps} steps at most", path.span
            )
        raise Lacks((limit.term,), path.span)
    _report(sized, count, path)
    return sized


def _start_and_source(initial: list[Case], steps: list[Case]) -> tuple[Fraction, Term | None]:
    """What is not an open cell counts as a boundary value if it can, and else as a source."""
    fresh = initial + [case for case in steps if not formulas.stored_in(case[0])]
    start = max((sum(bounds_of(*case), _ZERO) for case in fresh), default=_ZERO)
    sources: dict[Term, None] = {}
    for formula, path in steps:
        if formulas.stored_in(formula) and (source := formulas.source_of(formula)):
            highs = {leaf.high for leaf in formulas.leaves(formula) if isinstance(leaf, Leaf)}
            sizes = sorted({start, *(high for high in highs if high > start)})
            kept = (size for size in sizes if follows(*_staying_within(formula, size, path)))
            found = next(kept, None)
            start = start if found is None else found
            sources |= {source: None} if found is None else {}
    total = reduce(lambda a, b: t.Binary(Operator.ADD, a, b), sources) if sources else None
    return rounded_up(start, digits=3), total


def _require_stable(formula: Formula, path: Path) -> None:
    """A missing CFL condition is found first, since the bound on a step's error depends on it."""
    if not formulas.stored_in(formula) or formulas.source_of(formula):
        return
    goal, supposed = _staying_within(formula, Fraction(1), path)
    if not follows(goal, supposed):
        analysis = ANALYST.analyse(path.run.claim, [obligation_for(goal, supposed)])
        if isinstance(analysis, Analysis) and analysis.further_requires:
            raise Lacks(analysis.further_requires, path.span)


def _staying_within(formula: Formula, size: Fraction, path: Path) -> tuple[Term, Path]:
    """That the exact value is at most `size`, and a path on which its open cells are."""

    def within(term: Term) -> Term:
        return at_most(t.Unary(RealFn.ABS, term), size)

    cells = (t.Measure(MeasureKind.MACHINE, leaf.cell) for leaf in formulas.stored_in(formula))
    facts = (*path.real_facts, *map(within, cells))
    supposed = replace(path, clauses=tuple(_not_of_open_cells(path)), real_facts=facts)
    return within(formulas.unrounded(formula, MeasureKind.MACHINE)), supposed


def _sourced(source: Term | None, count: Polynomial, path: Path) -> Fraction:
    if source is None:
        return _ZERO
    total = ceiling(t.Binary(Operator.MUL, reals.of_integer(count), source), path)
    if total is None:
        help = "bound the time that the steps cover, as in `requires nt*dt <= 10;`"
        raise UnsupportedError(
            "the source term may make the cells grow without bound", path.span, help
        )
    return total


def _sized(drift: Drift, margin: Fraction, steps: list[Case]) -> Drift:
    size = rounded_up((drift.start + drift.sourced or Fraction(1)) * (1 + margin), digits=3)
    errors = (bounds_of(formulas.with_size(formula, size), path)[1] for formula, path in steps)
    return replace(drift, size=size, error=max(errors, default=_ZERO))


def _report(drift: Drift, count: Polynomial, path: Path) -> None:
    first = f", after {float(drift.first_error):.2g} at the start" if drift.first_error else ""
    note = (
        f"each step adds at most {float(drift.error):.2g} to the rounding error{first}, "
        f"and no cell exceeds {float(drift.size):.3g} in size"
    )
    path.run.notes[note] = None
    if count.value is not None:
        total = drift.first_error + count.value * drift.error
        path.run.bound = max(path.run.bound or 0, float(total))
