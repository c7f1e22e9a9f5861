"""Runs a claim's function at chosen parameter values on a chosen input vector."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial, reduce
from math import prod

from certgen import tree
from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.model import Claim
from certgen.errors import UnsupportedError
from certgen.evaluator.domains import PRECISE, Domain, Exact, Mpfr
from certgen.evaluator.faults import UndefinedBehaviour
from certgen.evaluator.machine import Executable
from certgen.evaluator.run import Run, Runner
from certgen.evaluator.scene import Scene
from certgen.evaluator.start import Cell, Home, Inputs, noise
from certgen.provers.spectral.goals import Goal, Observation, Response, SolverGoal

Location = tuple[Home, int]


@dataclass(frozen=True)
class Sample:
    """Values for the scalars that a claim quantifies over: variables, and reads on entry."""

    values: Mapping[t.Term, Exact]
    primes: Mapping[t.Term, int] = field(default_factory=dict)
    """For a generic real, the prime in its numerator. It shows where the value has gone."""


def _zero(*_: object) -> int:
    return 0


@dataclass(frozen=True)
class Signal:
    entry: Callable[[int, int], Exact]
    """By row-major position, the input vector's real (0) or imaginary (1) part."""
    background: Callable[[Cell], Exact] = _zero
    """What every other cell holds on entry."""

    @staticmethod
    def random(seed: int) -> "Signal":
        background = Inputs.random({}, seed).cell
        return Signal(lambda position, part: noise(seed, position, part), background)

    @staticmethod
    def of(entries: Mapping[tuple[int, int], Exact], fill: Exact = 0) -> "Signal":
        return Signal(lambda position, part: entries.get((position, part), fill))

    def scaled(self, factor: Fraction) -> "Signal":
        return replace(self, entry=lambda *at: PRECISE.number(factor) * self.entry(*at))

    def quiet(self) -> "Signal":
        return Signal(self.entry)

    def less_mean(self, size: int) -> "Signal":
        """The first entry makes up for the others."""
        return replace(
            self,
            entry=lambda position, part: (
                self.entry(position, part)
                if position
                else -sum(self.entry(other, part) for other in range(1, size))
            ),
        )


@dataclass(frozen=True)
class Trial:
    sample: Sample
    signal: Signal
    run: Run
    observations: Sequence[Observation]
    fault: UndefinedBehaviour | None

    @property
    def failed(self) -> bool:
        return self.fault is not None or self.observation.mismatch is not None

    @property
    def observation(self) -> Observation:
        """The first at which the goal fails, or else the first of all."""
        return next((o for o in self.observations if o.mismatch), self.observations[0])

    @property
    def response(self) -> Response:
        assert self.observation.response
        return self.observation.response


class _ZeroFunction:
    def derivative(self, orders: tuple[int, ...], arguments: tuple[Mpfr, ...]) -> Exact:
        return 0

    def integral(self, low: Mpfr, high: Mpfr) -> Exact:
        return 0


class Experiment:
    def __init__(self, claim: Claim, goal: Goal, executable: Executable | None = None) -> None:
        self.claim = claim
        self.goal = goal
        self.runner = Runner(claim, executable=executable)
        self.entry = self.runner.entry
        self.variables = [v for v in self.entry.variables if v.name not in self.entry.fixed]
        self._layouts: dict[tuple[Exact, ...], list[tuple[Location, int, int]]] = {}
        self._require_concrete_sizes()

    def at(self, instance: Mapping[str, int]) -> "Experiment":
        """The same at other sizes."""
        return Experiment(replace(self.claim, instance=instance), self.goal, self.runner.executable)

    def trial(
        self, sample: Sample, signal: Signal, domain: Domain[Mpfr] = PRECISE, guarded: bool = False
    ) -> Trial:
        run = self.runner.start(self.inputs(sample, signal), domain)
        try:
            observations = (run.execute_guarded if guarded else run.execute)(self._observe)
        except UndefinedBehaviour as fault:
            return Trial(sample, signal, run, (), fault)
        if not observations:
            raise UnsupportedError("the run never reaches this claim", self.claim.span)
        return Trial(sample, signal, run, observations, None)

    def inputs(self, sample: Sample, signal: Signal) -> Inputs:
        vector, scalars = self.goal.input, self.scalar_inputs(sample)
        placed = {at: signal.entry(position, part) for at, position, part in self._layout(sample)}
        parts = (vector.real, vector.imaginary) if isinstance(vector, t.Stream) else ()

        def stream(name: int, index: int) -> Exact:
            if name in parts:
                return signal.entry(index, parts.index(name))
            return signal.background(Cell(Home(-name), index, tree.Precision.DOUBLE, "", index))

        placed |= scalars.placed
        return replace(scalars, cell=signal.background, stream=stream, placed=placed)

    def scalar_inputs(self, sample: Sample) -> Inputs:
        """With 0 for every cell, and 1 for each variable that `sample` lacks."""
        variables = {variable.name: sample.values.get(variable, 1) for variable in self.variables}
        functions = {function.name: _ZeroFunction() for function in self.claim.functions}
        inputs = Inputs(variables, _zero, _zero, functions)
        reads = [(r, value) for r, value in sample.values.items() if isinstance(r, t.Read)]
        if not reads:
            return inputs
        run = self.runner.start(inputs)
        cells = ((run.entry.locate(read.place, read.moment, {}), value) for read, value in reads)
        placed = {(run.before.start.homes[block], at): value for (block, at), value in cells}
        return replace(inputs, placed=placed)

    def scene(self, sample: Sample) -> Scene:
        """For terms over the scalars alone."""
        return self.runner.start(self.scalar_inputs(sample)).entry

    def size(self, sample: Sample) -> int:
        """How many entries the input has, or 0 if that is not known on entry."""
        vector = self.goal.input
        if vector is None or not all(map(walk.is_on_entry, vector.shape)):
            return 0
        return prod(self.scene(sample).shape(vector))

    def admitted(self, sample: Sample, signal: Signal) -> Signal | None:
        """A multiple of `signal` that meets the hypotheses."""
        signals = (signal, *(signal.scaled(Fraction(1, 2**bits)) for bits in (4, 12, 30, 200)))
        return next((s for s in signals if self.broken_hypothesis(sample, s) is None), None)

    def broken_hypothesis(self, sample: Sample, signal: Signal) -> t.Term | None:
        """One that this input cannot be shown to meet."""
        scene = self.runner.start(self.inputs(sample, signal)).entry
        for fact in self.claim.facts:
            if not holds(scene, walk.rewrite(fact, self._without_lipschitz)):
                return fact
        return None

    def _observe(self, scene: Scene) -> Observation:
        reads: list[t.Term] = [
            *walk.find(t.Local, self.claim.goal),
            *walk.find(t.Read, self.claim.goal),
        ]
        lone = (
            r
            for r in reads
            if not walk.is_on_entry(r) and not walk.free_variables(self.entry.resolve(r))
        )
        return replace(self.goal.observe(scene), facts={read: scene.value(read) for read in lone})

    def _without_lipschitz(self, node: walk.Node) -> walk.Node:
        """An upper bound on the least Lipschitz constant of a function through the samples."""
        match node, self.goal:
            case t.Measure(t.MeasureKind.LIPSCHITZ, operand, order), SolverGoal(solves):
                bound: t.Term = build.real(0)
                for axis, n in zip(solves.axes, solves.input.shape, strict=True):
                    slope = build.binary(t.Operator.DIV, n, axis.length)
                    bound = build.binary(t.Operator.ADD, bound, slope)
                bound = build.binary(t.Operator.MUL, build.real(4), bound)
                if order > 1:  # The interpolant's, which has a term for each entry.
                    factors = [*solves.input.shape, *[bound] * order]
                    bound = reduce(partial(build.binary, t.Operator.MUL), factors)
                return build.binary(
                    t.Operator.MUL, bound, t.Measure(t.MeasureKind.MAX_ABS, operand)
                )
        return node

    def _layout(self, sample: Sample) -> list[tuple[Location, int, int]]:
        """Where each part of each entry of the input lies on entry."""
        view = self.goal.input
        if not isinstance(view, t.View):
            return []
        whole = {v: x for v, x in sample.values.items() if build.sort_of(v) is t.Sort.INT}
        key = tuple(whole.values())
        if key not in self._layouts:
            run = self.runner.start(self.scalar_inputs(Sample(whole)))
            self._layouts[key] = [
                ((run.before.start.homes[block], offset), position, part)
                for part, cells in enumerate(run.entry.all_cells(view))
                for position, (block, offset) in enumerate(cells)
            ]
        return self._layouts[key]

    def _require_concrete_sizes(self) -> None:
        vectors = (vector for vector in (self.goal.input, self.goal.output) if vector)
        lengths = [self.entry.resolve(length) for vector in vectors for length in vector.shape]
        if free := [v.name for length in lengths for v in walk.free_variables(length)]:
            raise UnsupportedError(
                f"this claim is proved at concrete sizes only, and `{free[0]}` has no value",
                self.claim.span,
                help=f"add `instance {free[0]} = 64;`, or pass `--set {free[0]}=64`",
            )
        if any(isinstance(length, t.Number) and length.value < 1 for length in lengths):
            raise UnsupportedError("the claim is about an empty vector", self.claim.span)


def holds(scene: Scene, fact: t.Term) -> bool:
    """False also where it cannot be evaluated, or only by sampling reals."""
    if any(v.sort is not t.Sort.INT for q in walk.find(t.Forall, fact) for v in q.variables):
        return False
    try:
        return bool(scene.value(fact))
    except (UnsupportedError, UndefinedBehaviour):
        return False
