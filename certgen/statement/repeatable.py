"""`\\machine`, and the rounding of time loops, in the words of `Spec/Repeatable.v`. Trusted."""

from collections.abc import Callable
from fractions import Fraction

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.cells import for_each_cell, is_real_result
from certgen.contract.model import Claim, Frame
from certgen.contract.terms import MeasureKind, Term
from certgen.errors import UnsupportedError
from certgen.tree import RealFn, RealOp, Relation

MODULE = "Spec.Repeatable"
SIDES = {MeasureKind.MACHINE: "held m", MeasureKind.EXACT: "meant m"}
CONDITIONS = (
    "repeatable: an operation on the same values is fused in the same way wherever it occurs "
    "(always so with -ffp-contract=off)",
)


def is_about_one_run(claim: Claim, frame: Frame) -> bool:
    kinds = {measure.kind for measure in walk.find(t.Measure, claim.goal)}
    is_asked = frame.is_repeatable and MeasureKind.ROUND_ERROR in kinds
    return is_asked or MeasureKind.MACHINE in kinds


def run_ensures(types: str) -> str:
    """Stands for `ensures exact w j`. `types` is the list of the parameters' scalar types."""
    return f"forall m, run_ensures m w j {types}"


def goal_of(goal: Term) -> Term:
    """With each real that it reads under `MACHINE` or `EXACT`. A second call changes nothing."""
    goal = walk.rewrite(walk.rewrite(goal, _cell_by_cell), _sided)
    if any(view.moment is t.Moment.CLAIM for view in walk.find(t.View, goal)):
        help = "write `\\round_error(u) <= bound` for a real vector, or speak of single cells"
        raise UnsupportedError("this use of an output vector in a claim about rounding", help=help)
    _require_finite_values(goal)
    return goal


def _require_finite_values(goal: Term) -> None:
    """All `Lost` numbers read as one arbitrary real, so a claim must be false of a large one."""
    _, guards, body = walk.unquantify(goal)
    parts = walk.conjuncts(body)
    if _sided_reads(*guards) or (parts == [body] and not _bounds_one_cell(body)):
        raise UnsupportedError(
            "a claim about rounding that could hold of an infinity or a NaN",
            help="bound one cell, as in `fabs(\\machine(y[i]) - E) <= bound`, "
            "and read any other as `\\old(x[i])`",
        )
    for part in parts if parts != [body] else ():
        _require_finite_values(part)


def _sided_reads(*terms: Term) -> list[t.Measure]:
    """Each occurrence."""
    nodes = (node for term in terms for node in walk.descendants(term))
    return [node for node in nodes if isinstance(node, t.Measure) and node.kind in SIDES]


def _bounds_one_cell(part: Term) -> bool:
    reads = _sided_reads(part)
    if not reads:
        return True
    leading = [read for read in reads if read.kind is MeasureKind.MACHINE] or reads
    if len(leading) > 1 or len({read.operand for read in reads}) > 1:
        return False
    match build.ascending(part):
        case t.Compare(Relation.LE | Relation.LT, t.Unary(RealFn.ABS, left), right):
            return _is_linear_in(leading[0], left, right)
        case t.Compare(Relation.LE | Relation.LT | Relation.EQ, left, right):
            return _is_linear_in(leading[0], left, right)
    return False


def _is_linear_in(read: t.Measure, *sides: Term) -> bool:
    """Whether a side is a multiple of `read` that is not zero, plus other terms."""

    def is_linear(term: Term) -> bool:
        match term:
            case t.Binary(t.Operator.ADD | t.Operator.SUB, left, right):
                return _is_linear_in(read, left, right)
            case t.Binary(t.Operator.MUL, left, right) if build.rational_value(left, {}):
                return is_linear(right)
            case t.Binary(t.Operator.MUL | t.Operator.DIV, left, right):
                return bool(build.rational_value(right, {})) and is_linear(left)
            case t.Unary(RealFn.NEG, operand):
                return is_linear(operand)
        return term == read

    return any(map(is_linear, sides))


def round_error(cell: Term) -> Term:
    sides = t.Measure(MeasureKind.MACHINE, cell), t.Measure(MeasureKind.EXACT, cell)
    return t.Unary(RealFn.ABS, t.Binary(t.Operator.SUB, *sides))


def _cell_by_cell(node: walk.Node) -> walk.Node:
    match node:
        case t.Compare(Relation.GE | Relation.GT, _, t.Measure(MeasureKind.ROUND_ERROR)):
            return _cell_by_cell(build.ascending(node))
        case t.Compare(
            Relation.LE | Relation.LT as relation,
            t.Measure(MeasureKind.ROUND_ERROR as kind, t.View(imaginary=None) as view),
            bound,
        ) if view.moment is t.Moment.CLAIM:
            return for_each_cell(view, lambda c: t.Compare(relation, t.Measure(kind, c), bound))
    return node


def _sided(node: walk.Node) -> walk.Node:
    match node:
        case t.Measure(kind, t.Measure(MeasureKind.EXACT, cell)) if is_real_result(cell):
            return round_error(cell) if kind is MeasureKind.ROUND_ERROR else t.Measure(kind, cell)
    return t.Measure(MeasureKind.EXACT, node) if is_real_result(node) else node


def fraction(value: Fraction) -> str:
    return f"(QArith_base.Qmake ({value.numerator}) {value.denominator})"


def result(term: t.Rounded, spell: Callable[[Term], str]) -> str:
    """No statement has one of these."""
    precision, operands = term.precision.value, " ".join(map(spell, term.operands))
    match term.operation:
        case t.Origin.GIVEN:
            return f"given {operands}"
        case t.Origin.RECEIVED:
            return f"received {precision} {operands}"
        case t.Origin.WRITTEN:
            digits, meant = (build.rational_value(one, {}) or Fraction() for one in term.operands)
            return f"written {precision} {fraction(digits)} (Rational {fraction(meant)})"
    head = "binary" if isinstance(term.operation, RealOp) else "unary"
    return f"{head} m {term.operation.value} {precision} {operands}"
