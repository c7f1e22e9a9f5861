"""Writes the Coq proof of a rounding bound."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from certgen import tree
from certgen.contract import terms as t
from certgen.contract.model import Claim, Frame
from certgen.provers.numerals import coq_rational
from certgen.provers.ranges import Limit, Ranges
from certgen.provers.rounding.problem import Measured
from certgen.statement import machine
from certgen.statement.coq_terms import ATOM, TermPrinter
from certgen.statement.model import Statement, statement_of
from certgen.templating import render

IMPORTS = (
    "Coquelicot.Complex",
    *("C.Syntax", "C.Memory", "C.Semantics", "Spec.Call", "Spec.Copies", "Spec.Fourier"),
    *("Spec.Vectors", "Spec.Rounding", "Rounding.Check", "Rounding.Tactics"),
)


@dataclass(frozen=True, slots=True)
class Bounded:
    """The theorem `name` says that the error of `measured` is at most `bound`."""

    name: str
    measured: Measured
    bound: Fraction
    weights: tuple[int, ...]


def bound_theorems(claim: Claim, frame: Frame, theorems: Sequence[Bounded]) -> str:
    """Each has the binders and premises of the claim's statement, then libm and its hypothesis."""
    statement = statement_of(claim, frame)
    printer = TermPrinter(statement.entry)
    limits = Ranges(claim, statement.entry).limits()
    return render(
        "rounding/bounds.v.j2",
        statement=statement,
        head=machine.head(claim, printer),
        limits=[_limit(limit, statement, printer) for limit in limits],
        theorems=[
            (b.name, _measured(b.measured, printer), coq_rational(b.bound), b.weights)
            for b in theorems
        ],
    )


def proof_text(claim: Claim, frame: Frame, theorems: Sequence[Bounded], name: str) -> str:
    conclusion = render(
        "rounding/claim.v.j2", claim=name, statement=statement_of(claim, frame), theorems=theorems
    )
    return bound_theorems(claim, frame, theorems) + conclusion


def _measured(measured: Measured, printer: TermPrinter) -> str:
    match measured:
        case t.View():
            return f"(OfVector {printer.shape(measured)} {printer.view(measured)})"
        case t.Read(type, place, moment):
            return f"(OfCell {type.value} ({printer.place(place, moment)}))"
        case t.Local(register):
            return f"(OfRegister {register.number}%positive)"


def _limit(limit: Limit, statement: Statement, printer: TermPrinter) -> tuple[str, str]:
    """As data, and the term that it bounds as the hypotheses spell it."""
    ends = f"{coq_rational(limit.low)} {coq_rational(limit.high)}"
    match limit.term:
        case t.Variable() as parameter:
            data = f"ArgumentBetween {statement.entry.arguments.index(parameter)} {ends}"
        case t.Read(tree.Precision() as type, place, moment):
            data = f"CellBetween {type.value} ({printer.place(place, moment)}) {ends}"
        case t.Measure(operand=t.View() as view):
            vector = f"{printer.shape(view)} {printer.view(view)}"
            data = f"VectorWithin {vector} {coq_rational(limit.high)}"
        case t.Measure(operand=t.Stream(real=real, imaginary=imaginary) as stream):
            names = f"{real}%positive " + (f"(Some {imaginary}%positive)" if imaginary else "None")
            data = f"StreamWithin {printer.shape(stream)} {names} {coq_rational(limit.high)}"
    return data, printer.text(limit.term, ATOM)
