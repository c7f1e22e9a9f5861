"""Runs a function on error estimates, to find the bounds that Coq will prove."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import islice, product
from math import prod

from certgen import tree
from certgen.arithmetic import rounded_up
from certgen.contract import terms as t
from certgen.contract.model import Frame
from certgen.errors import UnsupportedError
from certgen.evaluator.extents import frame_of, strays_of
from certgen.evaluator.faults import UndefinedBehaviour
from certgen.evaluator.run import Run
from certgen.provers.interface import Found
from certgen.provers.ranges import Limit
from certgen.provers.rounding.domain import FORMATS, Errors, Quantity, anything, require_ranges
from certgen.provers.rounding.problem import Measured, Problem, entries
from certgen.provers.rounding.units import ErrorsInUnits, may_be_unit

_MARGIN = 1.001
_MOST_WEIGHTINGS = 16
_MOST_CELLS_IN_UNITS = 1 << 13
"""Over all the tries, since units make a run many times slower."""
_LEAST_MODULUS = 1e-150
"""Below this, the squares of the errors of a complex entry underflow."""


@dataclass(frozen=True, slots=True)
class Hints:
    bounds: tuple[Fraction, ...]
    """One for each thing that is measured."""
    weights: tuple[int, ...] = ()
    """For each of the limits on the inputs, if estimates are kept in units of some."""


def analyse(
    problem: Problem,
    measured: Sequence[Measured],
    is_enough: Callable[[Hints], bool] = lambda _: True,
) -> Found[Hints]:
    """The first bounds that are enough, or else the best. Raises `UnsupportedError` if none."""
    found: list[Found[Hints]] = []
    obstacles: list[UnsupportedError] = []
    for weights in ((), *_weightings(problem)):
        try:
            found.append(_analyse(problem, measured, weights))
        except UnsupportedError as obstacle:
            obstacles.append(obstacle)
            continue
        if is_enough(found[-1].hints):
            return found[-1]
    if not found:
        raise obstacles[0]
    return min(found, key=lambda result: result.hints.bounds)


def _weightings(problem: Problem) -> Iterator[tuple[int, ...]]:
    """Each says of every parameter whether the terms with more of it, or less, lead a sum."""
    choices = [(-1, 1) if may_be_unit(limit) else (0,) for limit in problem.limits]
    tries = min(_MOST_WEIGHTINGS, _MOST_CELLS_IN_UNITS // max(1, problem.cell_count))
    return filter(any, islice(product(*choices), tries))


def _analyse(
    problem: Problem, measured: Sequence[Measured], weights: tuple[int, ...]
) -> Found[Hints]:
    units = ErrorsInUnits(problem.limits, weights) if weights else None

    def pick(limit: Limit, precision: tree.Precision, _: object) -> Quantity:
        quantity = _quantity(limit, precision)
        return units.marked(limit, quantity) if units else quantity

    run = problem.runner.start(problem.inputs(pick, _otherwise), units or Errors())
    try:
        problem.read_inputs(run.entry)
        passes = run.execute(lambda scene: [_worst(entries(scene, m)) for m in measured])
    except UndefinedBehaviour as fault:
        help = "an integer that the code reads from memory needs a value: `requires p->n == 64;`"
        message = f"no rounding bound: {fault.message}"
        raise UnsupportedError(message, fault.span or problem.claim.span, help) from None
    if not passes:
        raise UnsupportedError("the function returns without passing the claim", problem.claim.span)
    bounds = tuple(rounded_up(max(errors) * _MARGIN) for errors in zip(*passes, strict=True))
    return Found(_frame(run, [*measured, *problem.vectors]), Hints(bounds, weights))


@cache
def _quantity(limit: Limit, precision: tree.Precision) -> Quantity:
    format, low, high = FORMATS[precision], limit.low, limit.high
    if isinstance(limit.term, t.Variable):
        return format.converted(low, high)
    quantity = format.stored(low, high)
    if isinstance(limit.term, t.Read) and low == high and quantity.known is None:
        raise UnsupportedError(
            f"a hypothesis sets a cell to {float(low):g}, which its type cannot hold exactly",
            help="give it a small range",
        )
    return quantity


def _otherwise(name: str, is_real: bool) -> Quantity | None:
    """An unknown integer is left out, so that to read it stops the run."""
    return anything(name) if is_real else None


def _worst(values: list[list[Quantity]]) -> float:
    def distance(parts: list[Quantity]) -> float:
        require_ranges(*parts)
        errors = [part.error for part in parts]
        return max(math.hypot(*errors), _LEAST_MODULUS) if len(parts) > 1 else errors[0]

    if any(not isinstance(part, Quantity) for parts in values for part in parts):
        raise UnsupportedError("`\\round_error` of an integer")
    distances = list(map(distance, values))
    if not all(map(math.isfinite, distances)):
        raise UnsupportedError("cannot bound the rounding error of the result")
    worst = max(distances, default=0.0)
    if len(values and values[0]) > 1 and worst > 1 / _LEAST_MODULUS:
        raise UnsupportedError(f"the error of a complex entry may be as large as {worst:.2g}")
    return worst


def _frame(run: Run, named: Sequence[Measured]) -> Frame:
    shapes = [run.entry.shape(view) for view in named if isinstance(view, t.View)]
    sizes = [*run.runner.entry.fixed.values(), *(n for s in shapes for n in (*s, prod(s)))]
    return frame_of([run], strays_of(run, sizes) if shapes else [])
