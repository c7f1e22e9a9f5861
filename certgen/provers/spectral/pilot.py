"""A large claim's pilot: the same claim at a small size, where traces and surveys are cheap.

It stands in only if the claim holds there too, and the run goes through all of the same code.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from math import prod

import gmpy2

from certgen.contract import build
from certgen.errors import CertgenError
from certgen.provers.spectral.experiment import Experiment, Signal
from certgen.provers.spectral.parameters import Parameters
from certgen.provers.spectral.study import LARGEST_TRACED, Study

_LARGEST_UNAIDED = 256
_FEWEST_POINTS = 32
_LEAST_LENGTHS = (8, 16, 32, 128, 512)
_STEPS = (4, 3, 5, 7, 11, 13)
"""A length keeps its prime factors, and a power of 4 stays one."""


def pilot_of(study: Study) -> Study | None:
    """Call inside `PRECISE.arithmetic()`."""
    for instance in _smaller_instances(study.experiment):
        with suppress(CertgenError):
            experiment = study.experiment.at(instance)
            parameters = Parameters(experiment)
            trial = experiment.trial(parameters.generic(), Signal.random(0))
            arms = zip(trial.run.taken, study.trial.run.taken, strict=True)
            is_alike = parameters.order == study.parameters.order and all(a >= b for a, b in arms)
            if is_alike and not trial.failed:
                pilot = Study(experiment, parameters, trial)
                return pilot if pilot.trace else None
    return None


def _smaller_instances(experiment: Experiment) -> Iterator[dict[str, int]]:
    """The smallest first."""
    fixed = experiment.entry.fixed
    size = _size(experiment, fixed)
    if size <= _LARGEST_UNAIDED:
        return
    lengths = [n for shape in _shapes(experiment, fixed) for n in shape]
    previous = None
    for least in _LEAST_LENGTHS:
        smaller = {n: _shrunk(n, least) for n in (*lengths, *fixed.values())}
        powers = {p: _shrunk(p, least) for n in smaller for p in (n - 1, n, n + 1) if _is_power(p)}
        exponents = {a.bit_length() - 1: b.bit_length() - 1 for a, b in powers.items() if a != b}
        instance = {name: exponents.get(n, smaller[n]) for name, n in fixed.items()}
        points = _size(experiment, instance)
        if instance != previous and _FEWEST_POINTS - 1 <= points <= min(size // 2, LARGEST_TRACED):
            yield instance
        previous = instance


def _shapes(experiment: Experiment, values: Mapping[str, int]) -> list[list[int]]:
    direct = experiment.entry.direct
    return [
        [build.integer_value(direct(length), values) or 1 for length in vector.shape]
        for vector in experiment.claim.vectors
    ]


def _size(experiment: Experiment, values: Mapping[str, int]) -> int:
    return max(map(prod, _shapes(experiment, values)), default=max(values.values(), default=0))


def _is_power(n: int) -> bool:
    return n > 0 and bool(gmpy2.popcount(n) == 1)


def _shrunk(length: int, least: int) -> int:
    """Between walls, it is the length plus or minus 1 that has the small factors."""

    def divided(n: int) -> int:
        for step in _STEPS:
            prime = 2 if step == 4 else step
            while n % (step * prime) == 0 and n // step >= least:
                n //= step
        return n

    return min(divided(length + extra) - extra for extra in (0, 1, -1))
