"""Writes the Coq proof of an error budget."""

from dataclasses import replace
from fractions import Fraction

from certgen.contract import terms as t
from certgen.contract.model import Claim
from certgen.provers.budget.bounds import proportions
from certgen.provers.budget.prover import Hints, exact_claim
from certgen.provers.budget.search import table_of
from certgen.provers.budget.table import Table
from certgen.provers.interface import Found, Proof
from certgen.provers.numerals import coq_rational
from certgen.provers.rounding import proof as rounding
from certgen.provers.spectral.goals import goal_of
from certgen.provers.spectral.proof import proof_text
from certgen.provers.spectral.prover import Spectral
from certgen.statement import continuum, machine
from certgen.statement.coq_terms import ATOM, TermPrinter
from certgen.statement.model import statement_of
from certgen.templating import render

_IMPORTS = ("Coq.micromega.Lra", "Spec.Equation", "Spec.Error", "Error.Machine")


def asked(claim: Claim, found: Found[Hints], statement: str) -> Proof:
    exact = Found(found.frame, found.hints.exact)
    imports, text, _ = proof_text(exact_claim(claim, found.hints.equation), exact, "")
    table = table_of(claim, found)
    proof = _with_table(Proof(imports, text, runs=(text,)), table, found, statement)
    kinds = (error.kind for error, _, _ in machine.error_bounds(claim.goal))
    return replace(proof, bound=float(max(map(table.total, kinds))))


def offered(claim: Claim, found: Found[Hints], statement: str) -> Proof:
    proof = Spectral().render(claim, Found(found.frame, found.hints.exact), statement)
    if found.hints.equation is not None:
        return _with_table(proof, table_of(claim, found), found, "")
    goal = goal_of(claim)
    assert goal and goal.output
    note = f"\\round_error({goal.output.name}) <= {float(found.hints.rounding):.3g}"
    return replace(_with_rounding(proof, claim, goal.output, found), notes=(*proof.notes, note))


def _with_rounding(proof: Proof, claim: Claim, output: t.View, found: Found[Hints]) -> Proof:
    theorem = rounding.Bounded(
        "rounding_bounded", output, found.hints.rounding, found.hints.weights
    )
    run = rounding.bound_theorems(claim, found.frame, [theorem])
    return replace(
        proof,
        runs=(*proof.runs, run),
        imports=tuple(dict.fromkeys((*rounding.IMPORTS, *proof.imports))),
        text=proof.text + "\n" + run,
        exports=(*proof.exports, theorem.name),
    )


def _with_table(proof: Proof, table: Table, found: Found[Hints], statement: str) -> Proof:
    """`statement` is empty if the claim itself is proved already."""
    claim, output = table.claim, table.solves.output
    proof = _with_rounding(proof, claim, output, found)
    printer = TermPrinter(table.entry)
    varying = table.varying if statement else {}
    totals = [
        continuum.error(claim, t.Measure(kind, output), "<=", _number(table.total(kind)), printer)
        for kind in (t.MeasureKind.ERROR, t.MeasureKind.ERROR_BETWEEN)
    ]
    text = render(
        "budget/budget.v.j2",
        claim=statement,
        statement=statement_of(claim, found.frame),
        head=machine.head(claim, printer),
        problem=continuum.problem(claim, table.solves, printer),
        input=printer.vector(table.solves.input),
        output=printer.view(output),
        rounding=f"(Q2R {coq_rational(table.rounding)})",
        limits=_limits(table, None),
        varying_limits=_limits(table, printer) if varying else "",
        varying=[(printer.text(v), *map(_number, ends)) for v, ends in varying.items()],
        totals=totals,
        slope=_number(table.solution_slope),
    )
    return replace(
        proof,
        imports=(*_IMPORTS, *["Interval.Tactic"] * bool(varying), *proof.imports),
        text=proof.text + text,
        exports=(*proof.exports, "budget"),
        notes=(*proof.notes, *table.notes()),
        figures=(*proof.figures, table.figure()),
    )


def _limits(table: Table, printer: TermPrinter | None) -> str:
    """With a `printer`, the length and the smoothness are as the contract spells them."""
    limits, solves = table.limits, table.solves
    period, spacing, limit = map(_number, (limits.period, limits.spacing, limits.derivative_limit))
    if printer:
        lengths, spacings = proportions(solves, table.points)
        length = printer.text(solves.axes[0].length, ATOM)
        period, spacing = f"({lengths} * {length})", f"({length} / {spacings})"
        limit = printer.text(table.smoothness.limit, ATOM)
    fields = [
        *(_number(Fraction(limits.curvature_sign)), period, spacing, _number(limits.gain)),
        *(str(limits.is_damped).lower(), _number(limits.constant_gain)),
        *(str(limits.derivatives - 1), limit, str(limits.order - 2)),
        f"(Q2R {coq_rational(limits.order_constant)})" if solves.order else "0",
    ]
    return f"(Limits {' '.join(fields)})"


def _number(value: Fraction) -> str:
    return TermPrinter(None).text(t.Number(value, t.Sort.REAL), ATOM)
