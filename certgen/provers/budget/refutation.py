"""Looks for a right-hand side on which one possible machine breaks a bound on `\\error`.

Each candidate is a short sum of waves, so its true solution and its derivatives are known exactly.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

import gmpy2

from certgen.contract import terms as t
from certgen.contract.model import Claim
from certgen.contract.printing import spelling
from certgen.errors import UnsupportedError
from certgen.evaluator.domains import PRECISE, Ieee, Mpfr
from certgen.evaluator.scene import close, largest
from certgen.evaluator.transforms import Mpc
from certgen.evaluator.witness import json_number, witness_of
from certgen.provers.interface import Refuted
from certgen.provers.spectral.experiment import Experiment, Sample, Signal, Trial, holds
from certgen.provers.spectral.goals import SolverGoal
from certgen.provers.spectral.modes import Equation
from certgen.provers.spectral.parameters import Parameters, Wish
from certgen.statement import continuum, machine

_FIRST_POINT = {t.Boundary.PERIODIC: 0, t.Boundary.DIRICHLET: 1, t.Boundary.NEUMANN: 0.5}
"""In spacings."""
_ROOM = 0.999
_MOST_HALVINGS = 40
_ROUNDED_INPUT = 1e-6
"""More than rounding the samples to `float` moves the solution by, as a share of it."""


@dataclass(frozen=True)
class _Waves:
    """The real part of a sum of waves, by the number of their turns in a full period."""

    equation: Equation
    amplitudes: Mapping[int, Mpc]
    text: str = ""

    def at(self, position: float) -> Mpfr:
        """`position` counts grid points."""
        grid = self.equation.grid
        (step,), x = grid.angles((1,)), position + _FIRST_POINT[grid.boundaries[0]]
        terms = [(a * gmpy2.rect(1, step * k * x)).real for k, a in self.amplitudes.items()]
        return PRECISE.zero if close(sum(terms), 0, self.derivative_bound(0)) else sum(terms)

    def derivative_bound(self, order: int) -> Mpfr:
        derivative = ((1, (order,)),)
        waves = self.amplitudes.items()
        return sum(abs(a * self.equation.symbol(derivative, (k,))) for k, a in waves)

    def scaled(self, factor: Mpfr) -> "_Waves":
        return _Waves(self.equation, {k: factor * a for k, a in self.amplitudes.items()}, self.text)

    def solution(self) -> "_Waves":
        equation = self.equation
        if any(k and equation.symbol(equation.on_output, (k,)) == 0 for k in self.amplitudes):
            raise UnsupportedError("the equation resonates")
        return _Waves(equation, {k: a * equation.on_wave((k,)) for k, a in self.amplitudes.items()})


def refute(claim: Claim, solves: t.Solves) -> Refuted | None:
    with PRECISE.arithmetic(), suppress(UnsupportedError):
        experiment = Experiment(claim, SolverGoal(solves))
        for sample in _samples(Parameters(experiment)):
            quiet = experiment.trial(sample, Signal.of({}), Ieee())
            for shape in () if quiet.fault else _candidates(quiet.response.equation):
                if refuted := _attempt(experiment, solves, sample, shape):
                    return refuted
    return None


def _samples(parameters: Parameters) -> list[Sample]:
    """Errors are greatest at the ends of the ranges."""
    wishes = (Wish(sizes=dict.fromkeys(parameters.reals, size)) for size in (2.0**20, 2.0**-20))
    samples = [sample for wish in wishes if (sample := parameters.sample(wish))]
    return [sample for i, sample in enumerate(samples) if sample not in samples[:i]]


def _candidates(equation: Equation) -> Iterator[_Waves]:
    """The lowest modes, times bumps that vanish at every grid point, and then alone."""
    (boundary,), (period,) = equation.grid.boundaries, equation.grid.periods
    is_sine = boundary is t.Boundary.DIRICHLET
    phase, name = (gmpy2.mpc(0, -1), "sin") if is_sine else (gmpy2.mpc(1), "cos")
    sign = "+" if boundary is t.Boundary.NEUMANN else "-"
    spacing, lowest = (f"{float(x):.6g} x" for x in _wavenumbers(equation, period, 1))
    modes = {1: f" {name}({lowest})"} | ({} if is_sine else {0: ""})
    for k, text in modes.items():
        side = phase / 2 if sign == "+" else -phase / 2
        amplitudes = {k: phase, k + period: side, k - period: side}
        yield _Waves(equation, amplitudes, f" (1 {sign} cos({spacing})){text}")
    yield from (_Waves(equation, {k: phase}, text) for k, text in modes.items())


def _wavenumbers(equation: Equation, *modes: int) -> list[Mpfr]:
    return [abs(equation.symbol(((1, (1,)),), (k,))) for k in modes]


def _attempt(
    experiment: Experiment, solves: t.Solves, sample: Sample, shape: _Waves
) -> Refuted | None:
    claim, scene, (n,) = experiment.claim, experiment.scene(sample), shape.equation.grid.shape
    bounds = [
        (b.limit, shape.derivative_bound(b.order))
        for b in continuum.smoothness_bounds(claim, solves)
    ]
    size = min((_ROOM * scene.value(limit) / unit for limit, unit in bounds if unit), default=1)
    if size <= 0 or any(scene.value(limit) < 0 for limit, _ in bounds):
        return None
    values = [shape.at(j) for j in range(n)]
    for _ in range(_MOST_HALVINGS):
        signal = Signal.of({(j, 0): size * value for j, value in enumerate(values)})
        if _is_admitted(experiment, solves, sample, signal):
            trial = experiment.trial(sample, signal, Ieee())
            story = f"{float(size):.6g}{shape.text}"
            return None if trial.fault else _broken(trial, solves, shape.scaled(size), story)
        size /= 2
    return None


def _is_admitted(experiment: Experiment, solves: t.Solves, sample: Sample, signal: Signal) -> bool:
    """By the hypotheses other than those on its smoothness."""
    scene = experiment.runner.start(experiment.inputs(sample, signal)).entry
    return all(
        ((bound := continuum.smoothness_of(fact)) and bound.vector == solves.input)
        or holds(scene, fact)
        for fact in experiment.claim.facts
    )


def _broken(trial: Trial, solves: t.Solves, given: _Waves, story: str) -> Refuted | None:
    claim, solution = trial.run.runner.claim, given.solution()
    output = [value.real for value in trial.observation.output.values()]
    doubt = _ROUNDED_INPUT * solution.derivative_bound(0) if largest(trial.observation.input) else 0
    points: dict[float, Mpfr] = dict(enumerate(output))
    middles = {j + 0.5: (output[j] + output[j + 1]) / 2 for j in range(len(output) - 1)}
    places = {t.MeasureKind.ERROR: [points], t.MeasureKind.ERROR_BETWEEN: [points, middles]}
    for error, _, bound in machine.error_bounds(claim.goal):
        allowed = trial.run.entry.value(bound)
        for held in filter(None, places.get(error.kind, [])):
            distance, at = max((abs(value - solution.at(j)), j) for j, value in held.items())
            if distance - doubt > allowed:
                witness = witness_of(trial.run) | {"right-hand side": story}
                if isinstance(at, int):
                    index = spelling(solves.output.indices[0].name)
                    witness |= {"at": {index: at}, "expected": json_number(solution.at(at))}
                name = solves.output.name
                where = (
                    f"`{name}[{at}]`"
                    if isinstance(at, int)
                    else f"the line after `{name}[{int(at)}]`"
                )
                return Refuted(
                    f"{where} is {float(distance):.3g} from the true solution, "
                    f"and the claim allows {float(allowed):.3g}",
                    (claim.span,),
                    witness,
                    (f"when `{solves.input.name}` samples {story}",),
                )
    return None
