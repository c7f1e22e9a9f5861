"""Trades a machine's value for the same with nothing rounded, plus a small error."""

from dataclasses import replace
from fractions import Fraction
from math import inf

from certgen.arithmetic import rounded_up
from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.printing import show
from certgen.contract.terms import MeasureKind, Operator, Sort, Term
from certgen.errors import UnsupportedError
from certgen.provers.loops import conditions, reals
from certgen.provers.loops.obligations import establish
from certgen.provers.loops.path import Path
from certgen.provers.loops.rounded import formulas
from certgen.provers.loops.rounded.ceilings import at_most, ceiling
from certgen.provers.loops.rounded.estimates import estimate_of
from certgen.provers.loops.rounded.formulas import Constant, Formula, Leaf, Operation, Stored
from certgen.provers.loops.script import Instance, Pose, Unround
from certgen.provers.polynomial import polynomial
from certgen.provers.ranges import Ranges
from certgen.tree import Precision, RealFn

_ZERO = Fraction(0)


def in_goal(goal: Term, path: Path) -> Term:
    """Leaves no value of the machine in it but open cells."""
    for measure in walk.find(t.Measure, goal):
        if isinstance(measure.operand, t.Rounded) and measure in walk.descendants(goal):
            if measure.operand.operation is not t.Origin.GIVEN:
                path.run.bound = inf
            goal = unround(measure.operand, measure.operand.precision, goal, path)
    return goal


def unround(value: Term, precision: Precision, goal: Term, path: Path) -> Term:
    formula = formula_of(value, path)
    for leaf in formulas.stored_in(formula):
        kept = next(kept for kept in reversed(path.kept) if kept.name == leaf.cell.name)
        path.steps.append(Pose(Instance(kept.settled, tuple(map(polynomial, leaf.cell.indices)))))
    if isinstance(formula, Stored):
        return goal
    size, error = bounds_of(formula, path)
    _establish_sizes(formula, size, path)
    path.serial += 1
    off = t.Variable(f"@off{path.serial}", Sort.REAL)
    path.steps.append(Unround(precision, formula, size, error, off))
    path.real_facts += (at_most(t.Unary(RealFn.ABS, off), error),)
    held = t.Binary(Operator.ADD, formulas.unrounded(formula, MeasureKind.MACHINE), off)
    sides: dict[Term, Term] = {
        t.Measure(MeasureKind.MACHINE, value): held,
        t.Measure(MeasureKind.EXACT, value): formulas.unrounded(formula, MeasureKind.EXACT),
    }
    return reals.replace_terms(goal, sides)


def _establish_sizes(formula: Formula, size: Fraction, path: Path) -> None:
    """Only Coq's context gets these facts, as no later obligation needs them."""
    for leaf in dict.fromkeys(formulas.leaves(formula)):
        if isinstance(leaf, Leaf) and isinstance(leaf.size, t.Number):
            establish(at_most(t.Unary(RealFn.ABS, leaf.value), leaf.size), replace(path))
    if not walk.is_constant(term := formulas.size_of(formula)):
        establish(at_most(term, size), _without_cells(path))


def _without_cells(path: Path) -> Path:
    """What is known of the parameters alone, which is the same on most paths."""
    return replace(path, clauses=(), real_facts=(), variables=())


def bounds_of(formula: Formula, path: Path) -> tuple[Fraction, Fraction]:
    """On its size and on its error."""
    try:
        estimate = estimate_of(formula)
    except UnsupportedError as error:
        raise UnsupportedError(error.message, path.span, error.help) from None
    size = ceiling(formulas.size_of(formula), _without_cells(path))
    if size is None:
        raise UnsupportedError("no bound on the size of what is computed here is found", path.span)
    return size, rounded_up(estimate.error(size), digits=2)


def formula_of(value: Term, path: Path, unkept: Precision = Precision.DOUBLE) -> Formula:
    """Open cells whose size is yet to be found have the precision `unkept`."""
    match value:
        case t.Element(name):
            kept = next((kept for kept in reversed(path.kept) if kept.name == name), None)
            return (
                Stored(kept.precision, value, kept.size) if kept else Stored(unkept, value, _ZERO)
            )
        case t.Rounded(t.Origin.WRITTEN, precision, (t.Number(written), t.Number(meant))):
            return Constant(precision, written, meant)
        case t.Rounded(t.Origin.RECEIVED, precision, (t.Number(meant),)):
            return Constant(precision, None, meant)
        case t.Rounded(t.Origin.RECEIVED, precision, (operand,)):
            return _parameter(precision, operand, path)
        case t.Rounded(t.Origin.GIVEN, _, (operand,)):
            is_scalar = isinstance(operand, t.Variable) and operand in path.run.entry.variables
            return _parameter(None, operand, path) if is_scalar else _datum(operand, path)
    assert isinstance(value, t.Rounded) and not isinstance(value.operation, t.Origin)
    operands = tuple(formula_of(operand, path, unkept) for operand in value.operands)
    return Operation(value.operation, value.precision, operands)


def _parameter(precision: Precision | None, value: Term, path: Path) -> Leaf:
    if isinstance(value, t.Promote):
        low, high = _integer_ends(value.operand, path)
    else:
        low, high = Ranges(path.run.claim, path.run.entry).ends(value)
    if low is None or high is None:
        name = show(value, path.run.claim.subject)
        help = f"require one, such as `{'1e-6' if low == 0 else '-1e6'} <= {name} <= 1e6`"
        raise UnsupportedError(
            f"a bound on rounding needs a range for `{name}`", path.run.claim.span, help
        )
    if low >= 0:
        return Leaf(precision, value, value, low, high)
    return Leaf(precision, value, t.Unary(RealFn.ABS, value), _ZERO, max(-low, high))


def _integer_ends(term: Term, path: Path) -> tuple[Fraction | None, Fraction | None]:
    value, widest = polynomial(term), 2**64
    lows = (n for n in (1, 0, -(2**32), -widest) if path.evident(conditions.at_most(n, value)))
    highs = (n for n in (2**32, widest) if path.evident(conditions.at_most(value, n)))
    return next(map(Fraction, lows), None), next(map(Fraction, highs), None)


def _datum(value: Term, path: Path) -> Leaf:
    high = ceiling(t.Unary(RealFn.ABS, value), path)
    if high is None:
        message = f"a bound on rounding needs a bound on `{show(value, path.run.claim.subject)}`"
        help = "bound each input by a number, as in `requires \\max_abs(before) <= 100;`"
        raise UnsupportedError(message, path.run.claim.span, help)
    return Leaf(None, value, build.real(high), _ZERO, high)
