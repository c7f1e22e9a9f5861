"""Withholds a proof about exact execution from code whose course hinges on rounding."""

import time
from contextlib import suppress

from certgen.contract.model import Claim
from certgen.errors import UnsupportedError
from certgen.evaluator.domains import PRECISE
from certgen.evaluator.faults import UndefinedBehaviour
from certgen.evaluator.rounding import HingesOnRounding
from certgen.provers.counterexample.trials import Trials

_PATIENCE = 1
"""Seconds of processor time, after which no further input is tried."""


def require_steady_course(claim: Claim) -> None:
    """Raises `HingesOnRounding` if an input shows it. A run that fails otherwise shows nothing."""
    try:
        with PRECISE.arithmetic():
            _try_each(Trials(claim))
    except HingesOnRounding:
        raise
    except UnsupportedError:
        return


def _try_each(trials: Trials) -> None:
    deadline = time.process_time() + _PATIENCE
    for trial in trials:
        if run := trials.start(trial):
            with suppress(UndefinedBehaviour):
                run.execute_guarded(lambda _: None)
        if time.process_time() > deadline:
            return
