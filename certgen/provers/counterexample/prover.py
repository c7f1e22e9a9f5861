"""The prover that only refutes. It goes last, since `conditional` wins over `refuted`."""

import time
from contextlib import suppress
from typing import NoReturn

from certgen.contract import terms as t
from certgen.contract import walk
from certgen.contract.model import Claim
from certgen.errors import CertgenError, UnsupportedError
from certgen.evaluator.domains import PRECISE
from certgen.evaluator.faults import UndefinedBehaviour
from certgen.evaluator.rounding import HingesOnRounding
from certgen.evaluator.run import Run
from certgen.provers.counterexample import goals, report, shrinking
from certgen.provers.counterexample.trials import Trial, Trials
from certgen.provers.interface import Found, Refuted, Unknown

_PATIENCE = 15
"""Seconds of processor time, after which no further input is tried."""
_MOST_OBSTACLES = 2


class Counterexample:
    name = "counterexample"
    hints_type = type(None)

    def accepts(self, claim: Claim) -> bool:
        return goals.can_judge(claim.goal)

    def search(self, claim: Claim) -> Refuted | Unknown:
        with PRECISE.arithmetic():
            return _search(Trials(claim))

    def render(self, claim: Claim, found: Found[None], statement: str) -> NoReturn:
        raise UnsupportedError("a search for counterexamples proves nothing")


def _search(trials: Trials) -> Refuted | Unknown:
    deadline = time.process_time() + _PATIENCE
    obstacles: list[UnsupportedError] = []
    passed = 0
    for trial in trials:
        try:
            if run := trials.start(trial):
                if refuted := _attempt(trials, trial, run):
                    return refuted
                passed += 1
        except UnsupportedError as obstacle:
            obstacles.append(obstacle)
        lasting = [one for one in obstacles if not isinstance(one, HingesOnRounding)]
        if (len(lasting) >= _MOST_OBSTACLES and not passed) or time.process_time() > deadline:
            break
    if obstacles:
        return Unknown(obstacles[0].message, obstacles[0].span, obstacles[0].help)
    if passed:
        return Unknown("no proof was found, and no input that was tried refutes the claim")
    return Unknown("no proof was found, and no input that meets the hypotheses")


def _attempt(trials: Trials, trial: Trial, run: Run) -> Refuted | None:
    goal = trials.claim.goal
    try:
        judgements = run.execute_guarded(lambda scene: goals.judge(scene, goal))
    except UndefinedBehaviour as fault:
        _refuse_cells_before_a_pointer(run)
        return report.fault(trials, trial, run, fault) if trial.style.trusts_faults else None
    if not judgements:
        raise report.never_reached(trials, trial)
    for judgement in judgements:
        if judgement.failure:
            return report.failure(trials, trial, run, judgement.failure)
    for big_o in walk.find(t.BigO, goal) if not trial.style.is_costly else ():
        with suppress(CertgenError):
            if found := shrinking.divergence(trials, trial, big_o):
                return report.divergence(trials, found)
    return None


def _refuse_cells_before_a_pointer(run: Run) -> None:
    """A claim about `u[-1]` says that the cell is there, so to touch it is no fault."""
    claim, offsets = run.runner.claim, []
    with suppress(CertgenError):
        for part, at in goals.points(run.entry, claim.goal):
            reads = (read for read in goals.reads(part) if not walk.find(t.Held, read))
            offsets += [run.entry.locate(read.place, t.Moment.ENTRY, at)[1] for read in reads]
    if min(offsets, default=0) < 0:
        raise UnsupportedError(
            "a claim about cells before the one that a pointer points to", claim.span
        )
