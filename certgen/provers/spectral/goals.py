"""The kinds of goal that this prover takes, and what one run shows of each.

Call `observe` inside `PRECISE.arithmetic()`.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import gmpy2

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.model import Claim
from certgen.evaluator import transforms
from certgen.evaluator.domains import Mpfr
from certgen.evaluator.scene import Result, Scene, close, differing, indices, largest
from certgen.evaluator.transforms import Mpc
from certgen.provers.spectral.modes import Equation, Grid, Operator
from certgen.provers.spectral.multiples import round_trip

Index = tuple[int, ...]


@dataclass(frozen=True)
class Mismatch:
    at: Mapping[str, Result]
    expected: Result
    actual: Result


@dataclass(frozen=True)
class Observation:
    """One pass of the claim's point."""

    shape: tuple[int, ...]
    input: list[Mpc]
    output: dict[Index, Mpc]
    """The entries that the goal speaks of, in row-major order."""
    mismatch: Mismatch | None
    response: "Response | None" = None
    facts: Mapping[t.Term, Result] = field(default_factory=dict)
    """The locals and lone cells that the goal reads where it stands."""
    known: Mapping[t.TransformKind, list[Mpc]] = field(default_factory=dict)
    """Transforms of the input that are already computed."""

    def transformed(self, kind: t.TransformKind) -> list[Mpc]:
        kinds = [kind] * len(self.shape)
        return self.known.get(kind) or transforms.transform(kinds, self.shape, self.input)


@dataclass(frozen=True)
class Response:
    """A solver's input and output, mode by mode."""

    equation: Equation
    order: int | None
    input: list[Mpc]
    output: list[Mpc]
    scalars: Mapping[t.Term, Result]
    """The values of the equation's lengths and coefficients, and of the reads in them."""

    @property
    def grid(self) -> Grid:
        return self.equation.grid

    @cached_property
    def needed(self) -> list[Mpc]:
        return [d * g for d, g in zip(self.equation.multipliers, self.input, strict=True)]

    @cached_property
    def scale(self) -> Mpfr:
        """The size against which noise in the output is judged."""
        natural = largest(self.equation.multipliers) * largest(self.input)
        return max(natural, largest(self.output))

    @cached_property
    def multipliers(self) -> list[Mpc]:
        """What the code multiplies each mode by, if it is diagonal. The input must be generic."""
        pairs = zip(self.output, self.input, strict=True)
        zero, scale = gmpy2.mpc(0), largest(self.output)
        return [zero if g == 0 or close(u, 0, scale) else u / g for u, g in pairs]

    @cached_property
    def constants(self) -> list[Mpfr]:
        """The `c` of `to order p` that each mode needs: 0 if it is exact, and maybe infinite."""
        constants: list[Mpfr] = [0] * len(self.output)
        for position in differing(self.output, self.needed, self.scale):
            constants[position] = self._constant(position)
        return constants

    @property
    def wrong(self) -> list[int]:
        """Positions among the modes."""
        return [position for position, constant in enumerate(self.constants) if constant > 1]

    def _constant(self, position: int) -> Mpfr:
        mode, actual = self.grid.modes[position], self.output[position]
        if self.order is None or not any(mode):
            return gmpy2.inf()
        each = [self.needed[position]]
        if self.grid.has_highest(mode):
            each = [self.equation.on_wave(w) * self.input[position] for w in self.grid.waves(mode)]
        if any(close(z, 0, self.scale) for z in each):
            return gmpy2.inf()
        coarseness = sum(angle * angle for angle in self.grid.angles(mode))
        return max(abs(actual - z) / abs(z) for z in each) / gmpy2.sqrt(coarseness) ** self.order


@dataclass(frozen=True)
class SolverGoal:
    solves: t.Solves

    @property
    def input(self) -> t.View | t.Stream:
        return self.solves.input

    @property
    def output(self) -> t.View:
        return self.solves.output

    @property
    def scalars(self) -> list[t.Term]:
        derivatives = (*self.solves.on_output, *self.solves.on_input)
        return [*(axis.length for axis in self.solves.axes), *(d.coefficient for d in derivatives)]

    def observe(self, scene: Scene) -> Observation:
        solves, shape = self.solves, scene.shape(self.output)
        grid = Grid(tuple(axis.boundary for axis in solves.axes), shape)

        def operator(derivatives: tuple[t.Derivative, ...]) -> Operator:
            return tuple((scene.value(d.coefficient), d.orders) for d in derivatives)

        lengths = tuple(scene.value(axis.length) for axis in solves.axes)
        equation = Equation(grid, lengths, operator(solves.on_output), operator(solves.on_input))
        given, found = scene.vector(self.input), scene.vector(self.output)
        parts = (node for scalar in self.scalars for node in walk.descendants(scalar))
        scalars = {part: scene.value(part) for part in parts if isinstance(part, t.Term)}
        spectra = grid.spectrum(given), grid.spectrum(found)
        response = Response(equation, solves.order, *spectra, scalars)
        wanted = grid.samples(response.needed) if response.wrong else None
        mismatch = _worst(self.output, shape, wanted, found) if wanted else None
        output = dict(zip(indices(shape), found, strict=True))
        return Observation(shape, given, output, mismatch, response)


@dataclass(frozen=True)
class TransformGoal:
    term: t.Term
    input: t.View | t.Stream
    output: t.View
    transform: t.Transform

    @property
    def scalars(self) -> list[t.Term]:
        return [self.term]

    def observe(self, scene: Scene) -> Observation:
        shape, given = scene.shape(self.input), scene.vector(self.input)
        mismatch = None
        if isinstance(self.term, t.VectorsEqual):
            entries = zip(indices(scene.shape(self.output)), scene.vector(self.output), strict=True)
            output = dict(entries)
            if scene.failure(self.term) is not None:
                sides = _sides(self.term.left, self.term.right, self.output)
                actual, expected = map(scene.vector, sides)
                mismatch = _worst(self.output, shape, expected, actual)
        else:
            claimed = sorted(set(self._claimed(scene)))
            output = {index: gmpy2.mpc(*scene.parts(self.output, index)) for index in claimed}
            mismatch = _mismatch(scene, self.term, self.output)
        is_plain = self.transform.operand == self.input
        known = {self.transform.kind: scene.vector(self.transform)} if is_plain else {}
        return Observation(shape, given, output, mismatch, known=known)

    def _claimed(self, scene: Scene) -> Iterator[Index]:
        for part in walk.conjuncts(self.term):
            variables, guards, body = walk.unquantify(part)
            entries = [e for e in walk.find(t.Entry, body) if _unscaled(e.vector) == self.output]
            if not entries or walk.find(t.Forall, body):
                yield from indices(scene.shape(self.output))
                continue
            for point in scene.points(variables, guards, {}):
                yield from (tuple(scene.value(i, point) for i in e.index) for e in entries)


@dataclass(frozen=True)
class PlainGoal:
    """A fact about integers, such as `\\result == 0`, that comes with a spectral claim."""

    term: t.Term
    input: None = None
    output: None = None

    @property
    def scalars(self) -> list[t.Term]:
        return []

    def observe(self, scene: Scene) -> Observation:
        return Observation((), [], {}, _mismatch(scene, self.term, None))


Goal = SolverGoal | TransformGoal | PlainGoal


def goal_of(claim: Claim) -> Goal | None:
    term = claim.goal
    if isinstance(term, t.Solves):
        return SolverGoal(term)
    if any(isinstance(node, t.Measure | t.Solves) for node in walk.descendants(term)):
        return None
    if solves := round_trip(term):
        return SolverGoal(solves)
    vectors: list[t.View | t.Stream] = [*walk.find(t.View, term), *walk.find(t.Stream, term)]
    outputs = [v for v in vectors if isinstance(v, t.View) and v.moment is t.Moment.CLAIM]
    inputs = [vector for vector in vectors if vector not in outputs]
    transforms = walk.find(t.Transform, term)
    if transforms and len(inputs) == len(outputs) == 1:
        return TransformGoal(term, inputs[0], outputs[0], transforms[0])
    is_concrete = bool(claim.instance) or bool(claim.equations)
    return PlainGoal(term) if is_concrete and all(map(_is_plain, walk.conjuncts(term))) else None


def _is_plain(term: t.Term) -> bool:
    return (
        isinstance(term, t.Compare)
        and build.sort_of(term.left) is t.Sort.INT
        and all(
            isinstance(node, t.Compare | t.Local | t.Number | t.Variable | t.Binary | t.Unary)
            for node in walk.descendants(term)
        )
    )


def _unscaled(vector: t.Vector) -> t.Vector:
    return _unscaled(vector.operand) if isinstance(vector, t.Scaled) else vector


def _sides(left: walk.N, right: walk.N, output: t.View | None) -> tuple[walk.N, walk.N]:
    """The side that the code computes, then the other."""
    on_right = output in walk.find(t.View, right) if output else walk.find(t.Local, right)
    return (right, left) if on_right else (left, right)


def _mismatch(scene: Scene, term: t.Term, output: t.View | None) -> Mismatch | None:
    for part in walk.conjuncts(term):
        if (at := scene.failure(part)) is not None:
            body = walk.unquantify(part)[2]
            if not isinstance(body, t.Compare):
                return Mismatch(at, None, None)
            actual, expected = (
                scene.value(side, at) for side in _sides(body.left, body.right, output)
            )
            return Mismatch(at, expected, actual)
    return None


def _worst(view: t.View, shape: Index, expected: list[Mpc], actual: list[Mpc]) -> Mismatch:
    entries = zip(indices(shape), expected, actual, strict=False)
    index, wanted, found = max(entries, key=lambda entry: float(abs(entry[1] - entry[2])))
    names = (variable.name for variable in view.indices)
    return Mismatch(dict(zip(names, index, strict=True)), wanted, found)
