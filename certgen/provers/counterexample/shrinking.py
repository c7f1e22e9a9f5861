"""Runs with ever smaller steps: they refute an `O(...)`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise

import gmpy2

from certgen.contract import orders, walk
from certgen.contract import terms as t
from certgen.contract.terms import Sort, Variable
from certgen.evaluator.run import Run
from certgen.provers.counterexample import goals
from certgen.provers.counterexample.functions import Scalar
from certgen.provers.counterexample.goals import Observation
from certgen.provers.counterexample.trials import Trial, Trials
from certgen.statement.factors import independent_of_steps

_FINE = (24, 25, 26, 27)
_COARSE = (2, 3, 4)
_DOUBLINGS = {1: (3, 4, 5, 6), 2: (1, 2, 3, 4)}
_LEAST_GROWTH = 0.75
_FIRST_GROWTH = 1.4
"""As a factor. With less from the first run to the second, the rest are not made."""
STEADY = 0.15

Path = Mapping[Variable, int]
"""How many times each step is halved, or each size doubled, from one run to the next."""


@dataclass(frozen=True, slots=True)
class Divergence:
    """Runs in which an error, divided by its `O(...)` terms, grows without limit."""

    runs: Sequence[tuple[Trial, Run, Observation]]
    growth: float
    """As a power of 2, from each run to the next."""
    path: Path


def moved_along(
    trials: Trials, trial: Trial, path: Path, level: int, held: Sequence[Variable]
) -> Trial | None:
    scalars = dict(trial.scalars)
    for variable, speed in path.items():
        factor = 2 ** (level * speed)
        old = scalars[variable.name]
        scalars[variable.name] = old * factor if variable.sort is Sort.INT else old / factor
    chosen = trials.chooser.choose(scalars, pinned=[v.name for v in (*held, *path)])
    return None if chosen is None else replace(trial, scalars=chosen)


def levels_of(path: Path) -> Sequence[int]:
    sizes = sum(variable.sort is Sort.INT for variable in path)
    return _DOUBLINGS.get(sizes, ()) if sizes else _FINE


def steady_growth(values: Sequence[Scalar]) -> float | None:
    """The power of 2 by which each value exceeds the one before, if that hardly varies."""
    if len(values) < 3 or not all(values):
        return None
    growths = [float(gmpy2.log2(after / before)) for before, after in pairwise(values)]
    return growths[-1] if max(growths) - min(growths) < STEADY else None


def step_variables(trials: Trials, big_o: t.BigO) -> list[Variable]:
    found: list[Variable] = []
    for step in orders.steps_of(big_o):
        inside = [
            v
            for v in walk.free_variables(trials.entry.resolve(step))
            if v in trials.chooser.variables
        ]
        found += [v for v in inside if v.sort is Sort.INT] or inside
    return list(dict.fromkeys(found))


def divergence(trials: Trials, trial: Trial, big_o: t.BigO) -> Divergence | None:
    """All that the factors may depend on is held fixed: the functions and the other reals."""
    claim, steps = trials.claim, step_variables(trials, big_o)
    hypotheses = [hypothesis.term for hypothesis in claim.hypotheses]
    held = independent_of_steps(trials.chooser.variables, claim.goal, hypotheses, trials.entry)
    paths = [dict.fromkeys(steps, 1)]
    if len(steps) > 1 and all(step.sort is Sort.REAL for step in steps):
        paths += [{step: 1 if step == slow else 3 for step in steps} for slow in steps]

    def observed(path: Path, levels: Sequence[int]) -> Iterator[tuple[Trial, Run, Observation]]:
        for level in levels:
            moved = moved_along(trials, trial, path, level, held)
            if moved is None or (run := trials.start(moved)) is None:
                return
            judgements = run.execute(lambda scene: goals.judge(scene, claim.goal))
            seen = [j.worst[big_o] for j in judgements if big_o in j.worst]
            if not seen or not (worst := max(seen, key=lambda one: one.excess)).excess:
                return
            yield moved, run, worst

    for path in paths:
        each = observed(path, levels_of(path))
        runs = list(islice(each, 2))
        if len(runs) < 2 or runs[1][2].excess < _FIRST_GROWTH * runs[0][2].excess:
            continue
        runs += each
        growth = steady_growth([seen.excess for _, _, seen in runs])
        if len(runs) == len(levels_of(path)) and growth and growth > _LEAST_GROWTH:
            shown = list(observed(path, _COARSE)) if levels_of(path) == _FINE else []
            return Divergence(shown if len(shown) == len(_COARSE) else runs, growth, path)
    return None
