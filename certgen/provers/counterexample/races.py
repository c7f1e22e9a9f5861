"""Withholds a proof of the serial program from OpenMP code that has a data race."""

import time
from itertools import islice

from certgen.contract.model import Claim
from certgen.evaluator.domains import PRECISE
from certgen.evaluator.faults import Limits, UndefinedBehaviour
from certgen.evaluator.races import DataRace
from certgen.provers.counterexample import report
from certgen.provers.counterexample.trials import Trials
from certgen.provers.interface import Refuted, Unknown

_MOST_TRIALS = 400
_ENOUGH_RUNS = 40
_PATIENCE = 2
"""Seconds of processor time, after which one clean run at a claim's own sizes is enough."""


def objection_to_proof(claim: Claim) -> Refuted | Unknown | None:
    """None if the runs that were made show no race."""
    with PRECISE.arithmetic():
        return _objection(Trials(claim, Limits()) if claim.instance else Trials(claim))


def _objection(trials: Trials) -> Refuted | Unknown | None:
    deadline = time.process_time() + _PATIENCE
    clean_runs = 0
    for trial in islice(trials, _MOST_TRIALS):
        if run := trials.start(trial):
            try:
                run.execute_guarded(lambda _: None)
            except DataRace as race:
                return report.fault(trials, trial, run, race)
            except UndefinedBehaviour:
                continue  # The proof rules it out, under conditions that this input misses.
            clean_runs += 1
            is_late = trials.claim.instance and time.process_time() > deadline
            if clean_runs == _ENOUGH_RUNS or is_late:
                break
    if clean_runs:
        return None
    return Unknown("found no input on which to look for races in the OpenMP loops")
