"""Judges a goal on one run: which part fails and where, or how large an `O(...)` error is."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from certgen.contract import orders, walk
from certgen.contract import terms as t
from certgen.contract.terms import Term
from certgen.errors import UnsupportedError
from certgen.evaluator.memory import Pointer
from certgen.evaluator.scene import Bound, Scene, close, indices
from certgen.provers.counterexample import facts
from certgen.provers.counterexample.functions import Scalar
from certgen.tree import RealFn


@dataclass(frozen=True, slots=True)
class Observation:
    """One part of the goal, at one point of its range."""

    part: Term
    at: Bound
    sides: tuple[Scalar, ...]
    """Of a comparison. For `O(...)`, the size of the error and the sum of the terms."""
    cells: tuple[Pointer, ...]
    """What it reads where the claim stands. The middle entry stands for a whole vector."""

    @property
    def excess(self) -> Scalar:
        return self.sides[0] / self.sides[1]


@dataclass(frozen=True, slots=True)
class Judgement:
    failure: Observation | None
    worst: Mapping[Term, Observation]
    """For each `O(...)`, where its error is largest."""


def can_judge(goal: Term) -> bool:
    """A quantifier over reals is only sampled, which can show it false and never true."""
    kinds = {measure.kind for measure in walk.find(t.Measure, goal)}
    inner = [term for part in facts.split(goal) for term in (*part.guards, part.body)]
    return (
        kinds <= {t.MeasureKind.MEAN, t.MeasureKind.MAX_ABS}
        and not walk.find(t.Solves, goal)
        and not facts.ranges_over_reals(*inner)
    )


def points(scene: Scene, goal: Term) -> Iterator[tuple[Term, Bound]]:
    for part in facts.split(goal):
        yield from ((part.body, at) for at in scene.points(part.variables, part.guards, {}))


def judge(scene: Scene, goal: Term) -> Judgement:
    """A point that cannot be judged is an `UnsupportedError` only if no other fails."""
    worst: dict[Term, Observation] = {}
    obstacle = None
    for part, at in points(scene, goal):
        if not isinstance(part, t.BigO):
            try:
                if not scene.value(part, at):
                    return Judgement(_failure(scene, part, at), worst)
            except UnsupportedError as unjudged:
                obstacle = obstacle or unjudged
        elif all(0 < scene.value(step, at) <= 1 for step in orders.steps_of(part)):
            allowed = sum(
                math.prod(scene.value(step, at) ** n for step, n in o.steps) for o in part.terms
            )
            error = abs(scene.value(part.error, at))
            if part not in worst or error / allowed > worst[part].excess:
                worst[part] = Observation(part, at, (error, allowed), _cells(scene, part, at))
    if obstacle:
        raise obstacle
    return Judgement(None, worst)


def _failure(scene: Scene, part: Term, at: Bound) -> Observation:
    if isinstance(part, t.VectorsEqual) and scene.shape(part.left) == scene.shape(part.right):
        return _unequal_entry(scene, part, at)
    sides = (
        (scene.value(side, at) for side in (part.left, part.right))
        if isinstance(part, t.Compare)
        else ()
    )
    return Observation(part, at, tuple(sides), _cells(scene, part, at))


def _unequal_entry(scene: Scene, part: t.VectorsEqual, at: Bound) -> Observation:
    pairs = list(zip(scene.vector(part.left, at), scene.vector(part.right, at), strict=True))
    scale = max(abs(left) for left, _ in pairs)
    entries = zip(indices(scene.shape(part.left)), pairs, strict=True)
    index, sides = next((index, pair) for index, pair in entries if not close(*pair, scale))
    for view in walk.find(t.View, part):
        if view.moment is t.Moment.CLAIM:
            named = {variable.name: i for variable, i in zip(view.indices, index, strict=True)}
            return Observation(part, {**at, **named}, sides, tuple(scene.cells(view, index)))
    return Observation(part, at, sides, ())


def reads(part: Term) -> list[t.Read]:
    """Those whose place needs no variable that the part itself binds."""
    free = set(walk.free_variables(part))
    return [read for read in walk.find(t.Read, part) if set(walk.free_variables(read)) <= free]


def _cells(scene: Scene, part: Term, at: Bound) -> tuple[Pointer, ...]:
    later = [read for read in reads(part) if read.moment is t.Moment.CLAIM]
    cells = [scene.locate(read.place, read.moment, at) for read in later]
    for view in walk.find(t.View, part):
        if view.moment is t.Moment.CLAIM and all(shape := scene.shape(view)):
            cells += scene.cells(view, [length // 2 for length in shape])
    return tuple(cells)


def error_of(part: Term) -> Term | None:
    """`E` in `E == O(...)` or in `fabs(E) <= bound`."""
    if isinstance(part, t.BigO):
        return part.error
    match facts.at_most(part):
        case t.Compare(_, t.Unary(RealFn.ABS, error), _):
            return error
    return None
