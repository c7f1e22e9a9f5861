"""`\\lipschitz`, `\\derivative_bound`, `\\error` and `\\error_between`, as `Spec/Error.v` has them.

Trusted.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from certgen.contract import terms as t
from certgen.contract import walk
from certgen.contract.model import Claim
from certgen.errors import UnsupportedError
from certgen.statement.coq_terms import NOT, TermPrinter, coq_list
from certgen.tree import Relation

MODULE = "Spec.Error"

_DISTANCES = {
    t.MeasureKind.ERROR: "errors_at_points",
    t.MeasureKind.ERROR_BETWEEN: "errors_between",
}


@dataclass(frozen=True, slots=True)
class Smoothness:
    """`vector` samples a function whose derivative of this `order` is at most `limit`."""

    vector: t.Vector
    order: int
    limit: t.Term


def smoothness_of(fact: t.Term) -> Smoothness | None:
    match fact:
        case t.Compare(Relation.LE, t.Measure(t.MeasureKind.LIPSCHITZ) as measure, limit) | (
            t.Compare(Relation.GE, limit, t.Measure(t.MeasureKind.LIPSCHITZ) as measure)
        ) if isinstance(measure.operand, t.Vector):
            return Smoothness(measure.operand, measure.order, limit)
    return None


def smoothness_bounds(claim: Claim, solves: t.Solves) -> Iterator[Smoothness]:
    """What the hypotheses say of the equation's input."""
    for bound in map(smoothness_of, claim.facts):
        if bound and bound.vector == solves.input:
            yield bound


def equation_for(claim: Claim, output: walk.Node) -> t.Solves:
    """The one against whose true solution `output` is measured."""
    equations = [solves for solves in claim.equations if solves.output == output]
    if not equations:
        raise UnsupportedError("an error with no true solution", help="add a `solves` clause")
    if len({(e.input, e.on_output, e.on_input, e.axes) for e in equations}) > 1:
        raise UnsupportedError("the error of an output that has several equations")
    if len(equations[0].axes) != 1:
        raise UnsupportedError("the error against the true solution, on more than one axis")
    first = equations[0]
    factors = (d.coefficient for d in (*first.on_output, *first.on_input))
    if not all(map(walk.is_on_entry, (first.axes[0].length, *first.output.shape, *factors))):
        raise UnsupportedError("the error of a solver whose equation reads the function's locals")
    return first


def hypothesis(claim: Claim, term: t.Term, printer: TermPrinter) -> str:
    facts = list(walk.conjuncts(term))
    if not any(map(smoothness_of, facts)):
        return printer.text(term, NOT)
    return " /\\ ".join(_fact(claim, fact, printer) for fact in facts)


def _fact(claim: Claim, fact: t.Term, printer: TermPrinter) -> str:
    """With no single axis to give it a meaning, a bound is not assumed, which claims more."""
    bound = smoothness_of(fact)
    if bound is None:
        return printer.text(fact, NOT)
    equations = [solves for solves in claim.equations if solves.input == bound.vector]
    if len({solves.axes for solves in equations}) != 1 or len(equations[0].axes) != 1:
        return "True"
    printer.needs("Coquelicot.Complex", "Spec.Vectors", MODULE)
    (axis,) = printer.axes(equations[0])
    bounds = _bounds([bound], printer)
    return f"(exists G, admissible ({axis}) {bounds} {printer.vector(bound.vector)} G)"


def _bounds(bounds: list[Smoothness], printer: TermPrinter) -> str:
    return coq_list(f"({bound.order}%nat, {printer.text(bound.limit)})" for bound in bounds) + "%R"


def problem(claim: Claim, solves: t.Solves, printer: TermPrinter) -> str:
    """The two operators, the axis and the bounds, as `true_solutions` takes them."""
    printer.needs("Coquelicot.Complex", MODULE)
    bounds = _bounds(list(smoothness_bounds(claim, solves)), printer)
    return f"{printer.operators(solves)} ({printer.axes(solves)[0]}) {bounds}"


def error(claim: Claim, measure: t.Measure, relation: str, bound: str, printer: TermPrinter) -> str:
    solves = equation_for(claim, measure.operand)
    distance = (
        f"{_DISTANCES[measure.kind]} ({printer.axes(solves)[0]}) "
        f"(may_hold exit {printer.view(solves.output)}) (fun e => e {relation} {bound})%R"
    )
    text = f"true_solutions {problem(claim, solves, printer)} {printer.vector(solves.input)}"
    return printer.with_equal_shapes(solves.output, solves.input, f"{text} ({distance})")[0]
