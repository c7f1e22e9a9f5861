"""Finds, in doubles, which vectors of a recording are a transform or a diagonal of which."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from math import prod
from typing import Any, TypeAlias

import numpy as np

from certgen.contract.terms import Boundary, TransformKind
from certgen.evaluator.start import noise
from certgen.evaluator.transforms import TRIGONOMETRIC
from certgen.inference.recording import Moment, Recording
from certgen.inference.vectors import Shape, Vector, halved, shapes, vectors
from certgen.provers.spectral.modes import Grid
from certgen.provers.spectral.trace import Node
from certgen.tree import RealFn, RealOp

Array: TypeAlias = Any

_EXACT = 1e-9
_NEAR_TRANSFORM = 0.75
_NEAR_DIAGONAL = 1e-3
_WIDEST_STENCIL = 9
_LONGEST_MATRIX = 2048
_NOT_LINEAR = complex("nan")


@dataclass(frozen=True)
class Guess:
    input: Vector
    start: Moment
    output: Vector
    end: Moment
    shape: Shape
    kind: TransformKind | tuple[Boundary, ...]
    error: float

    @property
    def is_solver(self) -> bool:
        return isinstance(self.kind, tuple)

    @property
    def is_exact(self) -> bool:
        return self.error < _EXACT

    @property
    def output_shape(self) -> Shape:
        return self.shape if len(self.output) == len(self.input) else halved(self.shape)


class Screening:
    def __init__(self, recording: Recording, sizes: Mapping[str, int]) -> None:
        self._recording = recording
        self._sizes = sizes
        self.mixes = False
        """Whether some input was seen to spread further than a stencil would spread it."""
        self.is_local = False
        """Whether some input was seen to spread, but only that far."""

    def guesses(self) -> Iterator[Guess]:
        moments, used = self._recording.moments, self._recording.used
        for number, start in enumerate(moments[:-1]):
            changed, others = (
                [lane.only(node in used for node in lane.nodes) for lane in lanes]
                for lanes in (start.changed, start.unchanged)
            )
            for vector in vectors(changed, others):
                yield from self._from(vector, start, moments[number + 1 :])

    def _from(self, input: Vector, start: Moment, ends: Sequence[Moment]) -> Iterator[Guess]:
        values = _vary(self._recording.nodes[start.first_node :], input)
        given = _entries(input, values)
        for end in ends:
            changed, others = (
                [
                    lane.only(_is_result(node, lane.nodes, values) for node in lane.nodes)
                    for lane in lanes
                ]
                for lanes in (end.changed, end.unchanged)
            )
            for output in vectors(changed, others):
                found = _entries(output, values)
                spread = np.count_nonzero(abs(found[1]) > _EXACT * abs(found[1]).max())
                if not np.isfinite(found).all():
                    continue
                if spread <= min(_WIDEST_STENCIL, len(output) // 2):
                    self.is_local |= bool(spread > 1)
                else:
                    self.mixes = True
                    for shape in shapes(len(input), self._sizes, input.parts[0]):
                        for kind, error in _meanings(given, found, shape, input, output):
                            yield Guess(input, start, output, end, shape, kind, error)


def _is_result(node: Node, lane: Sequence[Node], values: Mapping[Node, complex]) -> bool:
    """A zero counts too, such as the imaginary part of a real input's first mode."""
    return node in values or (not node.value and any(other in values for other in lane[:4]))


def _vary(nodes: Sequence[Node], input: Vector) -> dict[Node, complex]:
    """What depends on `input`: on a random one (real part), and on an impulse (imaginary part)."""
    values = {
        node: complex(noise(position, part), position == len(input) // 3 and not part)
        for part, lane in enumerate(input.parts)
        for position, node in enumerate(lane.nodes)
    }
    for node in nodes:
        if node.operands:
            left, right = values.get(node.operands[0]), values.get(node.operands[-1])
            if left is not None or right is not None:
                values[node] = _linear(node, left, right)
    return values


def _linear(node: Node, left: complex | None, right: complex | None) -> complex:
    operation = node.operation
    if left is not None and right is not None:
        if operation is RealOp.ADD or operation is RealOp.SUB:
            return left + right if operation is RealOp.ADD else left - right
        return (
            left
            if operation is RealFn.CONVERT
            else -left
            if operation is RealFn.NEG
            else _NOT_LINEAR
        )
    varied, constant = left or right or 0j, float(node.operands[right is None].value)
    if operation is RealOp.MUL:
        return varied * constant
    if operation is RealOp.DIV and right is None and constant:
        return varied / constant
    if operation in (RealOp.ADD, RealOp.SUB) and not constant:
        return -varied if operation is RealOp.SUB and left is None else varied
    return _NOT_LINEAR


def _entries(vector: Vector, values: Mapping[Node, complex]) -> Array:
    """A row for each of the two inputs."""
    parts = [np.array([values.get(node, 0j) for node in lane.nodes]) for lane in vector.parts]
    return sum(
        unit * np.stack([part.real, part.imag])
        for unit, part in zip((1 + 0j, 1j), parts, strict=False)
    )


def _meanings(
    given: Array, found: Array, shape: Shape, input: Vector, output: Vector
) -> Iterator[tuple[TransformKind | tuple[Boundary, ...], float]]:
    lengths = [size.value for size in shape]
    given, is_complex = given.reshape(2, *lengths), len(output.parts) == 2
    kept = [size.value for size in halved(shape)]
    is_half = is_complex and len(input.parts) == 1 and len(output) == prod(kept)
    if len(output) != len(input) and not is_half:
        return
    found = found.reshape(2, *(kept if is_half else lengths))
    dfts = [TransformKind.DFT, TransformKind.DFT_PLUS]
    for kind in dfts if is_complex else TRIGONOMETRIC if len(input.parts) == 1 else ():
        spectrum = _transform([kind] * len(shape), given)[..., : found.shape[-1]]
        error = _distance(spectrum, found)
        is_permuted = _distance(*(np.sort(abs(v[0]), None) for v in (spectrum, found))) < _EXACT
        is_flat = len(input.parts) == 2 and np.ptp(abs(found[1])) < _EXACT * abs(found[1]).max()
        if is_complex and (is_permuted or is_flat or error < _NEAR_TRANSFORM):
            yield kind, min(error, _NEAR_TRANSFORM) if is_permuted else error
        elif error < _NEAR_DIAGONAL:
            yield kind, error
    if len(input.parts) == len(output.parts) and not is_half:
        for boundaries in itertools.product(Boundary, repeat=len(shape)):
            kinds = Grid(boundaries, tuple(lengths)).into_modes
            before, after = _transform(kinds, given), _transform(kinds, found)
            crossed = after[0] * before[1], after[1] * before[0]
            error = float(
                np.linalg.norm(crossed[0] - crossed[1]) / (np.linalg.norm(crossed[0]) or np.nan)
            )
            if error < _NEAR_DIAGONAL:
                yield boundaries, error


def _distance(model: Array, found: Array) -> float:
    """From `found` to the nearest multiple of `model`, relative to `found`."""
    factor = np.vdot(model, found) / (np.vdot(model, model) or 1)
    return float(np.linalg.norm(found - factor * model) / (np.linalg.norm(found) or 1))


def _transform(kinds: Sequence[TransformKind], rows: Array) -> Array:
    for axis, kind in enumerate(kinds, 1):
        if kind not in TRIGONOMETRIC:
            rows = (np.fft.fft if kind is TransformKind.DFT else np.fft.ifft)(rows, axis=axis)
        elif rows.shape[axis] <= _LONGEST_MATRIX:
            rows = np.moveaxis(
                np.tensordot(rows, _matrix(kind, rows.shape[axis]), (axis, 0)), -1, axis
            )
    return rows


@cache
def _matrix(kind: TransformKind, n: int) -> Array:
    form, points = TRIGONOMETRIC[kind], np.arange(n)
    angles = (
        np.pi
        * np.outer(points + float(form.shift_j), points + float(form.shift_k))
        / (n + form.extra)
    )
    matrix = 2 * (np.sin if form.is_sine else np.cos)(angles)
    matrix[list(form.halved)] /= 2
    return matrix
