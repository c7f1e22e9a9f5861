"""Goals that bound an error, which speak of IEEE-754 execution. Trusted."""

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.model import Claim
from certgen.errors import UnsupportedError
from certgen.statement import continuum, program, repeatable, rounding
from certgen.statement.coq_terms import ATOM, TermPrinter, coq_list
from certgen.tree import Relation

_AT_MOST = {Relation.LE: "<=", Relation.LT: "<"}


def is_about_the_machine(goal: t.Term) -> bool:
    return any(measure.kind in t.ERRORS for measure in walk.find(t.Measure, goal))


def error_bounds(goal: t.Term) -> list[tuple[t.Measure, Relation, t.Term]]:
    """The goal's conjuncts, each as `error <= bound` or `error < bound`."""
    bounds: list[tuple[t.Measure, Relation, t.Term]] = []
    for part in walk.conjuncts(goal):
        match build.ascending(part):
            case t.Compare(Relation.LE | Relation.LT as relation, t.Measure() as error, bound) if (
                error.kind in t.ERRORS
                and walk.is_on_entry(bound)
                and not is_about_the_machine(bound)
            ):
                bounds.append((error, relation, bound))
            case _:
                help = "write `\\round_error(u) <= bound`, with a bound that is known on entry"
                raise UnsupportedError("this claim about an error", help=help)
    return bounds


def head(claim: Claim, printer: TermPrinter) -> str:
    """Stands for `ensures exact w j`."""
    printer.needs("Spec.Fourier", rounding.MODULE)
    return rounding.machine_ensures(_parameter_types(claim))


def head_of_one_run(claim: Claim, printer: TermPrinter) -> str:
    printer.needs(repeatable.MODULE)
    return repeatable.run_ensures(_parameter_types(claim))


def _parameter_types(claim: Claim) -> str:
    rounding.require_known_rounding(claim.subject)
    parameters = claim.subject.program.functions[claim.subject.name].parameters
    return coq_list(program.scalar(p.type) for p in parameters)


def goal(claim: Claim, printer: TermPrinter) -> str:
    return " /\\ ".join(_bounded(claim, *bound, printer) for bound in error_bounds(claim.goal))


def _bounded(
    claim: Claim, error: t.Measure, relation: Relation, bound: t.Term, printer: TermPrinter
) -> str:
    limit = _AT_MOST[relation], printer.text(bound, ATOM)
    match error.kind, error.operand:
        case t.MeasureKind.ROUND_ERROR, t.View(moment=t.Moment.CLAIM) as view:
            return rounding.vector_error("exit", printer.shape(view), printer.view(view), *limit)
        case t.MeasureKind.ROUND_ERROR, (t.Read(moment=t.Moment.CLAIM) | t.Local()) as cell:
            return rounding.scalar_error(printer.text(cell, ATOM), *limit)
        case t.MeasureKind.ERROR | t.MeasureKind.ERROR_BETWEEN, _:
            return continuum.error(claim, error, *limit, printer)
    raise UnsupportedError(f"`\\{error.kind.value}` of this")
