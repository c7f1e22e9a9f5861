"""What a certificate holds for a spectral claim: the proof, the queries, and the chain in words."""

from dataclasses import replace
from fractions import Fraction

from certgen.contract.model import Claim
from certgen.evaluator.domains import PRECISE, Exact
from certgen.provers.figures import Figure, PlotFigure
from certgen.provers.interface import Found, Proof
from certgen.provers.spectral import formulas, presentation
from certgen.provers.spectral import hints as h
from certgen.provers.spectral.basis_change import with_witness
from certgen.provers.spectral.chains import Chain
from certgen.provers.spectral.goals import Goal, SolverGoal
from certgen.provers.spectral.modes import Grid
from certgen.provers.spectral.proof import proof_text
from certgen.provers.spectral.queries import Solver, queries


def evidence(claim: Claim, goal: Goal, found: Found[h.Hints], statement: str) -> Proof:
    imports, text, exports = proof_text(claim, found, statement)
    hints = found.hints
    if not hints.chain:
        return Proof(imports, text, exports)
    chain = Chain(hints.chain, hints.lines)
    terms = [parameter.term for parameter in hints.parameters]
    notation = presentation.notation_of(claim, goal, terms, hints.shape)
    notes = presentation.notes(chain, notation)
    figures: list[Figure] = [presentation.chain_figure(chain, notation)]
    if not isinstance(goal, SolverGoal) or hints.symbols is None:
        return Proof(imports, text, exports, notes=tuple(notes), figures=tuple(figures))
    grid = Grid(tuple(axis.boundary for axis in goal.solves.axes), hints.shape)
    order, line = goal.solves.order, presentation.one_line(chain, notation)
    solver = Solver(hints, hints.symbols, grid, order, line, notation.parameters)
    constants: dict[str, Fraction] = {}
    if hints.order_constant is not None:
        constants["c"] = hints.order_constant
        bound = f"{float(hints.order_constant):g} (wavenumber * spacing)^{order}"
        notes.append(f"each mode is off by a relative {bound} at most")
    with PRECISE.arithmetic():
        figures.append(_diagonal_figure(solver))
        proof = Proof(imports, text, exports, queries(solver), tuple(notes), constants)
        runs = (proof_text(claim, found, "")[1],) if claim.errors_claimed else ()
        proof = replace(proof, figures=tuple(figures), runs=runs)
        return with_witness(proof, goal.solves, solver, list(map(_typical, hints.parameters)))


def _diagonal_figure(solver: Solver) -> PlotFigure:
    values = list(map(_typical, solver.hints.parameters))
    waves = [solver.grid.modes[position] for position in presentation.plotted_modes(solver.grid)]
    left, right = solver.symbols.on_output, solver.symbols.on_input
    solution = h.IfZero(left, h.Const(Fraction(0)), h.Div(right, left))
    code = [formulas.value_of(solver.multiplier, values, solver.index_of(wave)) for wave in waves]
    needed = [formulas.value_of(solution, values, wave) for wave in waves]
    return presentation.diagonal_figure(
        solver.grid, code, needed, presentation.at(solver.names, values)
    )


def _typical(parameter: h.RealParameter) -> Exact:
    if parameter.value:
        return PRECISE.constant(parameter.value)
    return 1 if h.Sign.POSITIVE in parameter.signs else -(h.Sign.NEGATIVE in parameter.signs)
