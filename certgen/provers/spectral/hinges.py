"""Looks for values of the parameters at which the run's course hinges on rounding.

A generic value has so few bits that sums such as `x += L/n` are exact. A user's has all 53.
"""

import time
from collections.abc import Iterator
from fractions import Fraction
from random import Random

from certgen.evaluator.rounding import HingesOnRounding
from certgen.provers.spectral.experiment import Sample
from certgen.provers.spectral.study import Study

_MOST_SAMPLES = 256
_PATIENCE = 1
"""Seconds of processor time, after which no further value is tried."""
_SPREADS = (2, 2, 2, 2**-10)
"""By how much a value may grow or shrink. The last fits in a narrow range."""


def require_steady_course(study: Study) -> None:
    """Raises `HingesOnRounding`. The study's trial must have been guarded."""
    trial, trace, experiment = study.trial, study.trace, study.experiment
    if not (trial.run.decisions and trial.sample.primes) or (trace and not trace.may_tie):
        return
    deadline = time.process_time() + _PATIENCE
    for sample in filter(study.parameters.admits, _with_all_bits(study)):
        try:
            trial.run.replay(experiment.inputs(sample, trial.signal))
        except HingesOnRounding:  # Or else exact execution takes another course there too.
            experiment.trial(sample, trial.signal, guarded=True)
        if time.process_time() > deadline:
            return


def _with_all_bits(study: Study) -> Iterator[Sample]:
    generic, random = study.trial.sample, Random(0)
    for _ in range(_MOST_SAMPLES):
        sample, spread = generic, random.choice(_SPREADS)
        for term in generic.primes:
            value = float(generic.values[term]) * (1 + spread) ** random.uniform(-1, 1)
            sample = study.parameters.with_value(sample, term, Fraction(value))
        yield sample
