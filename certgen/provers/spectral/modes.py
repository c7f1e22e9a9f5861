"""A grid's modes, and what an equation multiplies each by. Call inside `PRECISE.arithmetic()`."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod

import gmpy2

from certgen.contract.terms import Boundary, TransformKind
from certgen.evaluator import transforms
from certgen.evaluator.domains import PRECISE, Mpfr
from certgen.evaluator.scene import close, largest
from certgen.evaluator.transforms import Mpc

Mode = tuple[int, ...]
"""A wavenumber for each axis, as `hints.Mode` counts it."""
Operator = tuple[tuple[Mpfr, tuple[int, ...]], ...]
"""Coefficients, each with the order of its derivative along each axis."""

_INTO_MODES = {
    Boundary.PERIODIC: TransformKind.DFT,
    Boundary.DIRICHLET: TransformKind.DST1,
    Boundary.NEUMANN: TransformKind.DCT2,
}
_OUT_OF_MODES = {
    Boundary.PERIODIC: TransformKind.DFT_PLUS,
    Boundary.DIRICHLET: TransformKind.DST1,
    Boundary.NEUMANN: TransformKind.DCT3,
}


@dataclass(frozen=True)
class Grid:
    boundaries: tuple[Boundary, ...]
    shape: tuple[int, ...]

    @property
    def is_periodic(self) -> bool:
        return all(boundary is Boundary.PERIODIC for boundary in self.boundaries)

    @property
    def into_modes(self) -> tuple[TransformKind, ...]:
        return tuple(_INTO_MODES[boundary] for boundary in self.boundaries)

    @property
    def out_of_modes(self) -> tuple[TransformKind, ...]:
        return tuple(_OUT_OF_MODES[boundary] for boundary in self.boundaries)

    @property
    def intervals(self) -> tuple[int, ...]:
        """How many grid spacings each axis is long."""
        axes = zip(self.boundaries, self.shape, strict=True)
        return tuple(n + (boundary is Boundary.DIRICHLET) for boundary, n in axes)

    @cached_property
    def periods(self) -> tuple[int, ...]:
        """The same, for one period of the first mode. A round trip multiplies by their product."""
        axes = zip(self.boundaries, self.intervals, strict=True)
        return tuple(n if boundary is Boundary.PERIODIC else 2 * n for boundary, n in axes)

    @cached_property
    def modes(self) -> list[Mode]:
        """In the order of `spectrum`."""
        return list(itertools.product(*map(_wavenumbers, self.boundaries, self.shape)))

    def is_highest(self, mode: Mode, axis: int) -> bool:
        """Whether it is the Nyquist mode, a cosine, along that axis."""
        return self.boundaries[axis] is Boundary.PERIODIC and 2 * mode[axis] == self.shape[axis]

    def has_highest(self, mode: Mode) -> bool:
        return any(self.is_highest(mode, axis) for axis in range(len(mode)))

    def waves(self, mode: Mode) -> list[Mode]:
        """The waves of which a mode is the mean."""
        signs = ((k, -k) if self.is_highest(mode, axis) else (k,) for axis, k in enumerate(mode))
        return list(itertools.product(*signs))

    def angles(self, mode: Mode) -> list[Mpfr]:
        """Angular wavenumber times spacing."""
        return [2 * PRECISE.pi * k / period for k, period in zip(mode, self.periods, strict=True)]

    def spectrum(self, values: Sequence[Mpc]) -> list[Mpc]:
        return transforms.transform(self.into_modes, self.shape, values)

    def samples(self, spectrum: Sequence[Mpc]) -> list[Mpc]:
        """The inverse of `spectrum`."""
        values = transforms.transform(self.out_of_modes, self.shape, spectrum)
        return [value / prod(self.periods) for value in values]

    def real_mode(self, mode: Mode, index: Sequence[int]) -> Mpfr:
        """A real basis function that holds this mode, at one grid point."""
        phase, walls = PRECISE.zero, 1
        for boundary, angle, j in zip(self.boundaries, self.angles(mode), index, strict=True):
            if boundary is Boundary.PERIODIC:
                phase += angle * j
            elif boundary is Boundary.DIRICHLET:
                walls *= gmpy2.sin(angle * (j + 1))
            else:
                walls *= gmpy2.cos(angle * (j + 0.5))
        value = walls * gmpy2.cos(phase)
        return PRECISE.zero if close(value, 0, 1) else value

    def label(self, mode: Mode) -> str:
        """A periodic mode goes by its index in a DFT."""
        axes = zip(mode, self.shape, strict=True)
        numbers = ", ".join(str(k + n if k < 0 else k) for k, n in axes)
        return numbers if len(mode) == 1 else f"({numbers})"


def _wavenumbers(boundary: Boundary, n: int) -> list[int]:
    if boundary is Boundary.PERIODIC:
        return [k if 2 * k <= n else k - n for k in range(n)]
    return [k + (boundary is Boundary.DIRICHLET) for k in range(n)]


@dataclass(frozen=True)
class Equation:
    """A `solves` equation at given values of the parameters."""

    grid: Grid
    lengths: tuple[Mpfr, ...]
    on_output: Operator
    on_input: Operator

    @cached_property
    def _units(self) -> list[Mpc]:
        """What one derivative multiplies the first mode by, along each axis."""
        axes = zip(self.grid.intervals, self.grid.periods, self.lengths, strict=True)
        return [gmpy2.mpc(0, 2 * PRECISE.pi * n / (period * length)) for n, period, length in axes]

    def symbols(self, operator: Operator, waves: Sequence[Mode]) -> list[Mpc]:
        """Each is an `mpfr` if every derivative is even, which is quicker."""
        columns = []
        for coefficient, orders in operator:
            factor = coefficient * prod(map(pow, self._units, orders))
            factor = factor if sum(orders) % 2 else factor.real
            columns.append([factor * prod(map(pow, wave, orders)) for wave in waves])
        if len(columns) <= 1:
            return columns[0] if columns else [PRECISE.zero] * len(waves)
        totals = ((sum(terms), largest(terms)) for terms in zip(*columns, strict=True))
        return [PRECISE.zero if close(total, 0, size) else total for total, size in totals]

    def symbol(self, operator: Operator, wave: Mode) -> Mpc:
        return self.symbols(operator, [wave])[0]

    def on_waves(self, waves: Sequence[Mode]) -> list[Mpc]:
        below, above = (self.symbols(side, waves) for side in (self.on_output, self.on_input))
        return [a / b if b != 0 else b for a, b in zip(above, below, strict=True)]

    def on_wave(self, wave: Mode) -> Mpc:
        return self.on_waves([wave])[0]

    @cached_property
    def dropped(self) -> list[Mode]:
        """The modes that the left side sends to zero."""
        pairs = zip(self.grid.modes, self.multipliers, strict=True)
        return [mode for mode, d in pairs if d == 0 and self.symbol(self.on_output, mode) == 0]

    @cached_property
    def multipliers(self) -> list[Mpc]:
        """For each of the grid's modes. A dropped mode has 0."""
        grid, multipliers = self.grid, self.on_waves(self.grid.modes)
        highest = {n // 2 for n in grid.shape}
        for position, mode in enumerate(grid.modes):
            if not highest.isdisjoint(mode) and grid.has_highest(mode):
                each = self.on_waves(grid.waves(mode))
                multipliers[position] = sum(each) / len(each)
        return multipliers
