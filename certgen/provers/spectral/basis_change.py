"""What a Poisson certificate adds: the change of basis from the three-point solver to this one.

It is a further theorem of a claim that is proved anyway, and never a reason for a verdict.
Call inside `PRECISE.arithmetic()`.
"""

from collections.abc import Sequence
from dataclasses import replace

from certgen.contract import terms as t
from certgen.evaluator.domains import Exact
from certgen.provers.interface import Proof, Query
from certgen.provers.spectral import formulas
from certgen.provers.spectral import hints as h
from certgen.provers.spectral.queries import Solver, preamble
from certgen.templating import render


def is_poisson(solves: t.Solves) -> bool:
    """Whether a multiple of the output's Laplacian is a multiple of the input."""
    axes = range(len(solves.axes))
    curvatures = [tuple(2 * (axis == other) for other in axes) for axis in reversed(axes)]
    return (
        sorted(d.orders for d in solves.on_output) == curvatures
        and len({d.coefficient for d in solves.on_output}) == 1
        and [any(d.orders) for d in solves.on_input] == [False]
    )


def with_witness(proof: Proof, solves: t.Solves, solver: Solver, values: Sequence[Exact]) -> Proof:
    """`values` are typical ones for the parameters."""
    is_exact = not solver.hints.order_constant
    if not is_poisson(solves) or (solves.order is not None and not _keeps_modes(solver, values)):
        return proof
    words = preamble(solver, exact=True) if is_exact else {}
    queries = [Query("witness", render("spectral/witness.smt2.j2", **words, is_exact=is_exact))]
    if len(solves.axes) == 1:
        text = render("spectral/pseudoinverse.smt2.j2", boundary=solves.axes[0].boundary.value)
        queries.append(Query("pseudoinverse", text))
    return replace(
        proof,
        imports=(*proof.imports, "Spectral.CheckBasisChange"),
        text=proof.text + render("spectral/basis_change.v.j2", sign=solver.sign),
        exports=(*proof.exports, "basis_change_witness"),
        queries=(*proof.queries, *queries),
        notes=(*proof.notes, _note(len(solves.axes), is_exact)),
    )


def _keeps_modes(solver: Solver, values: Sequence[Exact]) -> bool:
    """A solver that is not exact may send a mode to zero. Then nothing undoes the change."""
    if any(h.Sign.ZERO in parameter.signs for parameter in solver.hints.parameters):
        return False
    indices = (solver.index_of(mode) for mode in solver.grid.modes if any(mode))
    sizes = [abs(formulas.value_of(solver.multiplier, values, index)) for index in indices]
    return not sizes or min(sizes) > max(sizes) * 2.0**-100


def _note(axes: int, is_exact: bool) -> str:
    start = "basis change from the three-point solver: invertible, "
    if is_exact and axes == 1:
        return start + "(sin t / t)^2 for t = wavenumber * spacing / 2, within t^2/3 of 1"
    return start + "within (wavenumber * spacing)^2/12 of 1" + ", plus the above" * (not is_exact)
