"""Looks for an input on which one possible machine breaks a rounding claim.

That machine has a correctly rounded libm and fuses nothing.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import count
from typing import Any

import gmpy2

from certgen import tree
from certgen.arithmetic import RELATIONS
from certgen.contract import terms as t
from certgen.contract.printing import show, spelling
from certgen.errors import UnsupportedError
from certgen.evaluator.domains import PRECISE, Ieee
from certgen.evaluator.faults import UndefinedBehaviour
from certgen.evaluator.run import Run
from certgen.evaluator.scene import indices
from certgen.evaluator.start import Inputs, noise
from certgen.evaluator.witness import json_number, witness_of
from certgen.provers.interface import Refuted
from certgen.provers.ranges import Limit
from certgen.provers.rounding.problem import Measured, Problem, entries

Goal = tuple[Measured, tree.Relation, t.Term]

_MOST_TRIALS = 6
_MOST_SCALARS = 20_000
"""Over all trials but the first."""


def refute(problem: Problem, goals: Sequence[Goal]) -> Refuted | None:
    drawn = count()
    for seed in range(_MOST_TRIALS):
        inputs = _random_inputs(problem, seed, drawn)
        with suppress(UnsupportedError):
            if refuted := _attempt(problem, goals, inputs):
                return refuted
        if next(drawn) > _MOST_SCALARS:
            break
    return None


def _random_inputs(problem: Problem, seed: int, drawn: "count[int]") -> Inputs:
    """On odd seeds the data has one sign, so that its sums grow."""

    def pick(limit: Limit, precision: tree.Precision, key: object) -> Any:
        next(drawn)
        share = Fraction(noise(seed, key)) + Fraction(noise(key, seed)) / 3**20
        if isinstance(limit.term, t.Measure):
            is_complex = getattr(limit.term.operand, "imaginary", None) is not None
            value = (1 - abs(share) / 4 if seed % 2 else share) * limit.high
            return Ieee().number(value * Fraction(7, 10) if is_complex else value, precision)
        return Ieee().number(limit.low + abs(share) * (limit.high - limit.low), precision)

    return problem.inputs(pick, lambda name, is_real: abs(noise(seed, name)) if is_real else 1)


def _attempt(problem: Problem, goals: Sequence[Goal], inputs: Inputs) -> Refuted | None:
    run, claim = problem.runner.start(inputs), problem.claim
    with suppress(UndefinedBehaviour):
        if all(run.entry.value(hypothesis.term) for hypothesis in claim.hypotheses):
            return _compare(problem, goals, run)
    return None


def _compare(problem: Problem, goals: Sequence[Goal], run: Run) -> Refuted | None:
    try:
        exact = run.execute_guarded(lambda scene: [entries(scene, goal[0]) for goal in goals])
    except UndefinedBehaviour as fault:
        witness = {**witness_of(run), "fault": fault.message}
        blame = fault.blame or (problem.claim.span,)
        return Refuted(fault.message, blame, witness, fault.notes, fault.help)
    machine = problem.runner.start(run.inputs, Ieee())
    rounded = machine.execute(lambda scene: [entries(scene, goal[0]) for goal in goals])
    for exact_pass, rounded_pass in zip(exact, rounded, strict=True):
        for goal, expected, actual in zip(goals, exact_pass, rounded_pass, strict=True):
            if refuted := _broken(run, goal, expected, actual):
                return replace(refuted, witness={**witness_of(run), **refuted.witness})
    return None


def _broken(
    run: Run, goal: Goal, expected: list[list[Any]], actual: list[list[Any]]
) -> Refuted | None:
    measured, relation, bound = goal
    claim, limit = run.runner.claim, run.entry.value(bound)
    shape = run.entry.shape(measured) if isinstance(measured, t.View) else ()
    with PRECISE.arithmetic():
        errors = [abs(gmpy2.mpc(*a) - gmpy2.mpc(*b)) for a, b in zip(actual, expected, strict=True)]
    errors = [gmpy2.inf() if gmpy2.is_nan(error) else error for error in errors]
    if not errors or RELATIONS[relation](max(errors), limit):
        return None
    worst = errors.index(error := max(errors))
    index = list(indices(shape))[worst]
    if isinstance(measured, t.View):
        name = f"{measured.name}{list(index)}"
        at = {
            spelling(variable.name): i for variable, i in zip(measured.indices, index, strict=True)
        }
    else:
        name, at = show(measured, claim.subject), {}
    wrong = f"is off by {float(error):.3g}" if gmpy2.is_finite(error) else "overflows"
    reason = f"in IEEE-754 arithmetic `{name}` {wrong}, and the claim allows {float(limit):.3g}"
    return Refuted(reason, (claim.span,), {"at": at, "expected": _precisely(expected[worst])})


def _precisely(parts: list[Any]) -> object:
    """With more digits than the error that it is to show."""
    numbers = [json_number(Fraction(f"{part:.24e}")) for part in parts]
    return numbers if len(numbers) > 1 else numbers[0]
