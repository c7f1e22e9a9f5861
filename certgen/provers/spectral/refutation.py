"""Makes a failed trial a refutation with a simple input. Call inside `PRECISE.arithmetic()`."""

from collections.abc import Iterator
from fractions import Fraction

from certgen.contract import printing
from certgen.errors import UnsupportedError
from certgen.evaluator.faults import UndefinedBehaviour
from certgen.evaluator.scene import indices
from certgen.evaluator.witness import json_number, witness_of
from certgen.provers.interface import Refuted
from certgen.provers.spectral import presentation
from certgen.provers.spectral.diagnosis import diagnose
from certgen.provers.spectral.experiment import Experiment, Sample, Signal, Trial
from certgen.provers.spectral.modes import Mode
from certgen.provers.spectral.parameters import Parameters
from certgen.provers.spectral.study import Study
from certgen.provers.spectral.trace import is_users

_LARGEST_SIMPLIFIED = 8192
_ROUND_NUMBERS = (2, 3, 5, 7)


def refute(experiment: Experiment, parameters: Parameters, failed: Trial) -> Refuted:
    """Raises `UnsupportedError` if no input that meets the hypotheses is seen to fail."""
    trial = _admitted(experiment, failed)
    if trial.fault:
        return _undefined(trial, trial.fault)
    diagnosis = diagnose(Study(experiment, parameters, trial))
    simple, story = _simplest(experiment, parameters, trial, diagnosis.mode)
    mismatch = simple.observation.mismatch
    assert mismatch
    witness = witness_of(simple.run)
    witness["at"] = {printing.spelling(name): json_number(x) for name, x in mismatch.at.items()}
    notes = list(diagnosis.notes)
    if mismatch.actual is not None:
        witness |= {
            "expected": json_number(mismatch.expected),
            "actual": json_number(mismatch.actual),
        }
        actual, expected = presentation.numbers(mismatch.actual, mismatch.expected)
        at = ", ".join(f"{printing.spelling(name)} = {x}" for name, x in mismatch.at.items())
        story += f" with {reals}," if (reals := _reals(simple)) else ""
        notes.append(
            f"{story} the code gives {actual}{at and ' at '}{at}, and should give {expected}"
        )
    blame = tuple(dict.fromkeys((*diagnosis.blame, experiment.claim.span)))
    return Refuted(
        diagnosis.reason, blame, witness, tuple(notes), diagnosis.help, tuple(diagnosis.figures)
    )


def _undefined(trial: Trial, fault: UndefinedBehaviour) -> Refuted:
    blame = tuple(dict.fromkeys(filter(is_users, fault.blame))) or (trial.run.runner.claim.span,)
    witness = witness_of(trial.run) | {"fault": fault.message}
    notes = (*fault.notes, *([f"with {reals}"] if (reals := _reals(trial)) else []))
    return Refuted(fault.message, blame, witness, notes, fault.help)


def _reals(trial: Trial) -> str:
    """The values of the real parameters."""
    subject, arguments = trial.run.runner.claim.subject, trial.run.runner.entry.arguments
    values = trial.sample.values.items()
    reals = ((term, x) for term, x in values if term in arguments and not isinstance(x, int))
    return ", ".join(f"{printing.show(u, subject)} = {presentation.number(x)}" for u, x in reals)


def _admitted(experiment: Experiment, failed: Trial) -> Trial:
    sample, signal = failed.sample, failed.signal
    broken = experiment.broken_hypothesis(sample, signal)
    if broken is None:
        return failed
    centred = signal.less_mean(experiment.size(sample))
    for variant in (signal, signal.quiet(), centred, centred.quiet()):
        if (admitted := experiment.admitted(sample, variant)) and (
            trial := experiment.trial(sample, admitted, guarded=True)
        ).failed:
            return trial
    raise UnsupportedError(
        f"the claim fails unless `{printing.show(broken, experiment.claim.subject)}`, "
        "and the checker can use only hypotheses about scalars",
        experiment.claim.span,
        help="make the code right for every input, or certify a caller that sets these cells",
    )


def _simplest(
    experiment: Experiment, parameters: Parameters, trial: Trial, mode: Mode | None
) -> tuple[Trial, str]:
    """A failed trial whose input is easy to describe, and the description."""
    if len(trial.observation.input) <= _LARGEST_SIMPLIFIED:
        for signal, story in _simple_signals(experiment, trial, mode):
            for sample in (*_round_samples(parameters, trial.sample), trial.sample):
                if admitted := experiment.admitted(sample, signal):
                    simple = experiment.trial(sample, admitted)
                    if simple.failed and not simple.fault:
                        return simple, story if admitted is signal else f"{story} scaled down,"
    return trial, "for the witness,"


def _round_samples(parameters: Parameters, sample: Sample) -> list[Sample]:
    for unknown, value in zip(sample.primes, _ROUND_NUMBERS, strict=False):
        sign = 1 if sample.values[unknown] > 0 else -1
        sample = parameters.with_value(sample, unknown, Fraction(sign * value))
    return [sample] if parameters.admits(sample) else []


def _simple_signals(
    experiment: Experiment, trial: Trial, mode: Mode | None
) -> Iterator[tuple[Signal, str]]:
    vector, observation = experiment.goal.input, trial.observation
    if vector is None:
        return
    points = list(indices(observation.shape))
    if mode is not None:
        grid = trial.response.grid
        wave = {(position, 0): grid.real_mode(mode, index) for position, index in enumerate(points)}
        yield Signal.of(wave), f"when `{vector.name}` is mode {grid.label(mode)} alone,"
    position = _failing_position(experiment, trial)
    for part, unit in enumerate(("1", "i")[: 1 + (vector.imaginary is not None)]):
        entry = f"{vector.name}[{', '.join(map(str, points[position]))}]"
        yield Signal.of({(position, part): 1}), f"when `{entry}` is {unit} and the rest is 0,"


def _failing_position(experiment: Experiment, trial: Trial) -> int:
    """By bisection, which finds one if the code is linear. Most faults show on the first two."""
    low, high = 0, len(trial.observation.input)
    while high - low > 1:
        middle = 2 if low == 0 and high > 2 else (low + high) // 2
        cells = ((position, part) for position in range(low, middle) for part in (0, 1))
        half = Signal.of({cell: trial.signal.entry(*cell) for cell in cells})
        low, high = (low, middle) if experiment.trial(trial.sample, half).failed else (middle, high)
    return low
