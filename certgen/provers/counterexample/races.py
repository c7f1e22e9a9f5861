"""Withholds a proof of the serial program from OpenMP code that its threads would get wrong."""

import time
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from certgen.contract import terms as t
from certgen.contract import walk
from certgen.contract.model import Claim
from certgen.errors import UnsupportedError
from certgen.evaluator.domains import PRECISE
from certgen.evaluator.faults import Limits, UndefinedBehaviour
from certgen.evaluator.races import DataRace
from certgen.evaluator.run import Run
from certgen.evaluator.scene import Scene, close
from certgen.provers.counterexample import goals, report
from certgen.provers.counterexample.functions import Scalar
from certgen.provers.counterexample.trials import Trial, Trials
from certgen.provers.interface import Refuted, Unknown

_MOST_TRIALS = 400
_ENOUGH_RUNS = 40
_PATIENCE = 2
"""Seconds of processor time, after which one clean run at a claim's own sizes is enough."""
_WITH_OPENMP = "with OpenMP"


def objection_to_proof(claim: Claim) -> Refuted | Unknown | None:
    """None if the runs that were made show no race, and agree with the serial program."""
    assert claim.threaded is not None
    with PRECISE.arithmetic():
        both = claim, claim.threaded
        return _objection(*(Trials(c, Limits()) if claim.instance else Trials(c) for c in both))


def _objection(serial: Trials, threaded: Trials) -> Refuted | Unknown | None:
    deadline = time.process_time() + _PATIENCE
    clean_runs = 0
    others = next((trial.scalars for trial in threaded), {})
    for trial in islice(serial, _MOST_TRIALS):
        trial = replace(trial, scalars={**others, **trial.scalars})
        if run := threaded.start(trial):
            try:
                if objection := _compared(serial, threaded, trial, run):
                    return objection
            except UndefinedBehaviour:
                continue  # The proof rules it out, under conditions that this input misses.
            clean_runs += 1
            has_own_sizes = serial.claim.instance or serial.claim.subject.starts_program
            is_late = has_own_sizes and time.process_time() > deadline
            if clean_runs == _ENOUGH_RUNS or is_late:
                break
    if clean_runs:
        return None
    return Unknown("found no input on which to look for races in the OpenMP loops")


def _compared(serial: Trials, threaded: Trials, trial: Trial, run: Run) -> Refuted | Unknown | None:
    """Raises `UndefinedBehaviour` only where the serial program has it."""
    claim = threaded.claim
    is_alike = claim.subject.program.functions == serial.claim.subject.program.functions
    try:
        seen = run.execute_guarded(lambda scene: [] if is_alike else _results(scene, claim))
    except DataRace as race:
        return report.fault(threaded, trial, run, race)
    except UndefinedBehaviour as fault:
        if _serial_results(serial, trial) is None:
            raise
        return _with_openmp(report.fault(threaded, trial, run, fault))
    expected = None if is_alike else _serial_results(serial, trial)
    if expected is None or _agree(seen, expected):
        return None
    if (failure := _failure(threaded, trial)) and not _failure(serial, trial):
        return _with_openmp(report.failure(threaded, trial, run, failure))
    reason = f"{_WITH_OPENMP}, the results differ from those of the serial program"
    return Unknown(reason, claim.span, "check the private variables, and the code under `_OPENMP`")


def _with_openmp(refuted: Refuted) -> Refuted:
    witness = {**refuted.witness, "openmp": True}
    return replace(refuted, reason=f"{_WITH_OPENMP}, {refuted.reason}", witness=witness)


def _serial_results(serial: Trials, trial: Trial) -> list[list[Scalar]] | None:
    run = serial.start(trial)
    return run.execute(lambda scene: _results(scene, serial.claim)) if run else None


def _results(scene: Scene, claim: Claim) -> list[Scalar]:
    """What the claim reads where it stands, as far as that can be evaluated."""
    values: list[Scalar] = []
    for view in walk.find(t.View, claim.goal, *claim.equations):
        if view.moment is t.Moment.CLAIM:
            values += scene.vector(view)
    with suppress(UnsupportedError):
        for part, at in goals.points(scene, claim.goal):
            cells: list[t.Term] = [*goals.reads(part), *walk.find(t.Local, part)]
            for cell in cells:
                with suppress(UnsupportedError, UndefinedBehaviour):
                    values.append(scene.value(cell, at))
    return values


def _agree(one: list[list[Scalar]], other: list[list[Scalar]]) -> bool:
    return list(map(len, one)) == list(map(len, other)) and all(
        all(map(close, first, second)) for first, second in zip(one, other, strict=True)
    )


def _failure(trials: Trials, trial: Trial) -> goals.Observation | None:
    goal, run = trials.claim.goal, trials.start(trial)
    if run is None or not goals.can_judge(goal):
        return None
    return next(filter(None, run.execute(lambda scene: goals.judge(scene, goal).failure)), None)
