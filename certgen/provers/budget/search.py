"""Finds the parts of an error budget."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from certgen.contract import build
from certgen.contract import terms as t
from certgen.contract.model import Claim, Extent, Frame
from certgen.errors import UnsupportedError
from certgen.provers.budget.bounds import require_second_order
from certgen.provers.budget.prover import Hints, exact_claim
from certgen.provers.budget.refutation import refute
from certgen.provers.budget.table import Table, smoothness_given
from certgen.provers.interface import Found, Refuted, Unknown
from certgen.provers.rounding.analysis import Hints as RoundingHints
from certgen.provers.rounding.analysis import analyse
from certgen.provers.rounding.problem import Problem
from certgen.provers.sharing import Shared
from certgen.provers.spectral import hints as spectral
from certgen.provers.spectral.goals import goal_of
from certgen.provers.spectral.prover import Spectral
from certgen.statement import continuum, machine
from certgen.statement.entry import entry_of
from certgen.statement.model import statement_of
from certgen.tree import Relation

_ANALYSES: Shared[Found[RoundingHints]] = Shared()


def asked(claim: Claim) -> Found[Hints] | Refuted | Unknown:
    statement_of(claim, Frame())  # Raises for a claim that cannot be stated.
    outputs = {error.operand for error, _, _ in machine.error_bounds(claim.goal)}
    if len(outputs) > 1:
        return Unknown("errors of several things in one claim", claim.span, "give each its own")
    solves = continuum.equation_for(claim, outputs.pop())
    require_second_order(solves)
    smoothness_given(claim, solves)
    try:
        return _budget(claim, solves.output)
    except UnsupportedError as obstacle:
        return refute(claim, solves) or Unknown(obstacle.message, obstacle.span, obstacle.help)


def _budget(claim: Claim, output: t.View) -> Found[Hints]:
    candidates = [i for i, solves in enumerate(claim.equations) if solves.output == output]
    for equation in sorted(candidates, key=lambda i: claim.equations[i].order or 0):
        require_second_order(claim.equations[equation])
        exact = Spectral().search(exact_claim(claim, equation))
        if isinstance(exact, Found):
            found = _with_rounding(claim, exact, output, equation)
            table_of(claim, found).varying  # noqa: B018  Raises if the claim is not met.
            return found
    raise UnsupportedError("the bound rests on the `solves` claim, which is not proved", claim.span)


def offered(claim: Claim) -> Found[Hints] | Refuted | Unknown:
    """An `Unknown` leaves the claim to the spectral prover alone."""
    exact, goal = Spectral().search(claim), goal_of(claim)
    if not isinstance(exact, Found):
        return exact
    assert goal and goal.output
    rounded = t.Measure(t.MeasureKind.ROUND_ERROR, goal.output)
    statement_of(replace(claim, goal=t.Compare(Relation.LE, rounded, build.real(0))), exact.frame)
    found = _with_rounding(claim, exact, goal.output, None)
    if isinstance(claim.goal, t.Solves):
        with suppress(UnsupportedError):
            continuum.equation_for(claim, goal.output)
            equation = claim.equations.index(claim.goal)
            whole = Found(found.frame, replace(found.hints, equation=equation))
            table_of(claim, whole).limits  # noqa: B018  Raises if a range is missing.
            return whole
    return found


def table_of(claim: Claim, found: Found[Hints]) -> Table:
    hints = found.hints
    assert hints.equation is not None
    if hints.exact.facts:
        raise UnsupportedError("an error bound for an equation that reads the function's locals")
    entry, solves = entry_of(claim, found.frame), claim.equations[hints.equation]
    constant = hints.exact.order_constant or Fraction(0)
    return Table(claim, entry, solves, hints.exact.shape[0], constant, hints.rounding)


def _with_rounding(
    claim: Claim, exact: Found[spectral.Hints], output: t.View, equation: int | None
) -> Found[Hints]:
    rounding = _ANALYSES.get(claim, output, lambda: analyse(Problem(claim), [output]))
    further = _widest(exact.frame.further_extents, rounding.frame.further_extents)
    extents = _widest(exact.frame.extents, rounding.frame.extents)
    frame = replace(
        exact.frame,
        extents=tuple(e for e in extents if all(e.pointer != f.pointer for f in further)),
        further_extents=further,
    )
    return Found(
        frame, Hints(exact.hints, rounding.hints.bounds[0], equation, rounding.hints.weights)
    )


def _widest(first: tuple[Extent, ...], second: tuple[Extent, ...]) -> tuple[Extent, ...]:
    """For each object, the extent that reaches furthest."""
    widest: dict[t.Place, Extent] = {}
    for extent in (*first, *second):
        widest[extent.pointer] = max(widest.get(extent.pointer, extent), extent, key=_reach)
    return tuple(widest.values())


def _reach(extent: Extent) -> int:
    return extent.unit * (build.integer_value(extent.count, {}) or 0)
