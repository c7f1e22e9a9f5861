"""`certgen witness`: the exact entries of a small Poisson solver's change of basis.

The solver's operator is measured by running it, so it need not be written as a chain, nor be right.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sympy

from certgen.contract import terms as t
from certgen.contract.model import Claim
from certgen.errors import UnsupportedError
from certgen.evaluator.domains import PRECISE
from certgen.evaluator.scene import close
from certgen.evaluator.transforms import Mpc
from certgen.provers.spectral import fitting, formulas
from certgen.provers.spectral.basis_change import is_poisson
from certgen.provers.spectral.experiment import Experiment, Signal
from certgen.provers.spectral.formulas import Expr
from certgen.provers.spectral.goals import SolverGoal
from certgen.provers.spectral.modes import Grid
from certgen.provers.spectral.parameters import Parameters
from certgen.provers.spectral.study import Study

MOST_POINTS = 16


@dataclass(frozen=True)
class BasisChange:
    """`B`: the solver is `B` after the three-point Laplacian's pseudoinverse, to scale."""

    grid: Grid
    eigenvalues: tuple[Expr, ...]
    """In the order of the grid's modes."""

    @property
    def is_invertible(self) -> bool:
        return all(value != 0 for value in self.eigenvalues)

    @property
    def distance(self) -> float:
        """From the identity, in the 2-norm."""
        return max(abs(complex(value) - 1) for value in self.eigenvalues)

    def matrix(self, power: int = 1) -> Expr:
        return _matrix(self.grid, [value**power for value in self.eigenvalues])

    def pseudoinverse(self) -> Expr:
        """In units of the spacing squared."""
        chords = (2 * sympy.sin(_half_angle(self.grid, k)) for (k,) in self.grid.modes)
        rounded = _matrix(self.grid, [-1 / c**2 if c else c for c in chords]).evalf(40)
        return rounded.applyfunc(lambda entry: sympy.Rational(entry).limit_denominator(10**6))


def basis_change_of(claim: Claim) -> BasisChange:
    solves = claim.goal
    if not (isinstance(solves, t.Solves) and is_poisson(solves) and len(solves.axes) == 1):
        raise UnsupportedError("an equation other than Poisson's on one axis", claim.span)
    with PRECISE.arithmetic():
        study = _study(claim, solves)
        response = study.trial.response
        pairs = zip(response.multipliers, response.equation.multipliers, strict=True)
        if any(measured != 0 and exact == 0 for measured, exact in pairs):
            raise UnsupportedError("it keeps the mean, so no change of basis links it", claim.span)
        modes = range(len(response.grid.modes))
        return BasisChange(response.grid, tuple(_eigenvalue(study, solves, i) for i in modes))


def describe(change: BasisChange) -> Iterator[str]:
    modes = zip(change.grid.modes, change.eigenvalues, strict=True)
    yield from (f"B multiplies mode {k} by {_shown(value)}" for (k,), value in modes)
    state = "invertible" if change.is_invertible else "singular"
    yield f"B is {state}, and {change.distance:.3g} from the identity"
    matrices = {"pseudoinverse / spacing^2": change.pseudoinverse(), "B": change.matrix()}
    if change.is_invertible:
        matrices["inverse of B"] = change.matrix(-1)
    for name, matrix in matrices.items():
        rows = matrix.tolist()[: 1 if change.grid.is_periodic else None]
        yield f"{name}, {'circulant, with the first row' if change.grid.is_periodic else 'by rows'}"
        yield from ("  " + ",  ".join(map(_shown, row)) for row in rows)


def _shown(value: Expr) -> str:
    return str(value).replace("**", "^")


def _study(claim: Claim, solves: t.Solves) -> Study:
    experiment = Experiment(claim, SolverGoal(solves))
    parameters = Parameters(experiment)
    sample = parameters.generic()
    if experiment.size(sample) > MOST_POINTS:
        help = f"give a size of at most {MOST_POINTS} with `--set`"
        raise UnsupportedError("too many entries to show", claim.span, help)
    first, second = (experiment.trial(sample, Signal.random(seed)) for seed in (0, 1))
    if fault := first.fault or second.fault:
        raise UnsupportedError(fault.message, claim.span)
    pairs = zip(first.response.multipliers, second.response.multipliers, strict=True)
    if not all(close(a, b, abs(a)) for a, b in pairs):
        raise UnsupportedError("the code mixes the modes of the axis", claim.span)
    return Study(experiment, parameters, first)


def _half_angle(grid: Grid, wavenumber: int) -> Expr:
    return sympy.pi * sympy.Rational(abs(wavenumber), grid.periods[0])


def _eigenvalue(study: Study, solves: t.Solves, position: int) -> Expr:
    response = study.trial.response
    (wavenumber,), measured = response.grid.modes[position], response.multipliers[position]
    if wavenumber == 0 or measured == 0:
        return sympy.Integer(int(wavenumber == 0))
    angle = _half_angle(response.grid, wavenumber)
    spectral = (sympy.sin(angle) / angle) ** 2
    ratio = measured / response.equation.multipliers[position]
    if (factor := study.reader.number(ratio * _value(spectral))) and factor.is_Rational:
        return factor
    if factor := study.reader.number(ratio):
        return factor * spectral
    fit = fitting.fit(response.grid, response.multipliers, study.reader)
    if fit is None or position in fit.exceptions:
        raise UnsupportedError("found no closed form for the diagonal", study.experiment.claim.span)
    on_output, on_input = study.reader.symbols(solves, response)
    return (fit.multiplier * on_output / on_input).subs(formulas.mode(0), wavenumber) * spectral


def _value(number: Expr) -> Mpc:
    return formulas.value_of(formulas.to_formula(number), (), ())


def _matrix(grid: Grid, eigenvalues: Sequence[Expr]) -> Expr:
    """The kernel on the ring that the axis unfolds into, plus or minus its mirror image."""
    (boundary,), (n,), (period,) = grid.boundaries, grid.shape, grid.periods
    modes = [(k, value) for (k,), value in zip(grid.modes, eigenvalues, strict=True)]

    def kernel(distance: int) -> Expr:
        terms = []
        for k, value in modes:
            angle = 2 * sympy.pi * sympy.Rational(k * distance, period)
            wave = sympy.cos(angle) + sympy.I * sympy.sin(angle) * int(grid.is_periodic)
            terms.append(value * wave * (1 if grid.is_periodic or k == 0 else 2) / period)
        return sympy.Add(*terms)

    ring = [kernel(distance) for distance in range(period)]
    sign, gap = {t.Boundary.DIRICHLET: (-1, 2), t.Boundary.NEUMANN: (1, 1)}.get(boundary, (0, 0))
    return sympy.Matrix(
        n, n, lambda i, j: sympy.expand(ring[i - j] + sign * ring[(i + j + gap) % period])
    )
