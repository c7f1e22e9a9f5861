"""Reads the cells that a function wrote as one stencil on a grid, with exceptions at its ends."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod

import sympy

from certgen.inference.stencils.forms import Expr, Form
from certgen.inference.stencils.probe import Observation
from certgen.inference.stencils.sheet import Function, Sheet, show, signed_sum
from certgen.inference.stencils.taylor import Weights

Point = tuple[int, ...]
Stencil = Mapping[str, Weights]
"""For each array that is read."""

_WIDEST_MARGIN = 8
_MOST_AXES = 3
_PADDINGS = (0, 1, 2)


@dataclass(frozen=True)
class Grid:
    seen: Observation
    output: str
    shape: tuple[Expr, ...]
    """The slowest axis first."""
    stencils: Mapping[Point, Stencil]
    main: Stencil
    interior: tuple[Point, ...]
    """Where `main` is applied."""
    wrapped: frozenset[int]
    """The axes that are periodic."""

    @property
    def lengths(self) -> Point:
        return tuple(int(size.xreplace(self.seen.sizes)) for size in self.shape)

    @property
    def box(self) -> list[range]:
        return [range(min(column), max(column) + 1) for column in zip(*self.interior, strict=True)]

    @property
    def is_uniform(self) -> bool:
        """Whether the interior is a box with narrow margins."""
        margins = (
            max(side.start, abs(n - side.stop))
            for side, n in zip(self.box, self.lengths, strict=True)
        )
        is_full = prod(map(len, self.box)) == len(self.interior) > 1
        return is_full and max(margins) <= _WIDEST_MARGIN

    @property
    def ends(self) -> list[Point]:
        return sorted(self.stencils.keys() - set(self.interior))

    def from_end(self, axis: int, index: int) -> Expr:
        return self.shape[axis] + (index - self.lengths[axis])

    def place(self, point: Point) -> list[Expr]:
        """A point for any size: counted from the nearer end."""
        return [
            self.from_end(axis, i) if 2 * i > self.lengths[axis] else sympy.Integer(i)
            for axis, i in enumerate(point)
        ]

    def indices(self, sheet: Sheet) -> list[Expr]:
        return [sympy.Symbol(sheet.quantified(letter)) for letter in "ijk"[: len(self.shape)]]

    def cell(self, array: str, indices: Sequence[Expr]) -> str:
        if self.seen.rows[array]:
            return array + "".join(f"[{show(index)}]" for index in indices)
        flat = indices[0]
        for index, size in zip(indices[1:], self.shape[1:], strict=True):
            flat = flat * size + index
        return f"{array}[{show(flat)}]"

    def ranges(self, sheet: Sheet, box: Sequence[range]) -> str:
        return " && ".join(
            f"{side.start} <= {index} < {show(self.from_end(axis, side.stop))}"
            for axis, (index, side) in enumerate(zip(self.indices(sheet), box, strict=True))
        )

    def forall(self, sheet: Sheet, box: Sequence[range]) -> str:
        names = ", ".join(map(str, self.indices(sheet)))
        return f"forall {{int {names} | {self.ranges(sheet, box)}}}"

    def formula(self, indices: Sequence[Expr], stencil: Stencil) -> str:
        terms = (
            (sympy.factor(weight), self.cell(array, _moved(indices, offset)))
            for array, weights in stencil.items()
            for offset, weight in weights.items()
        )
        return f"{self.cell(self.output, indices)} = {signed_sum(terms)}"

    def exception(self, point: Point) -> str:
        """What one of the `ends` gets."""
        place, stencil = self.place(point), self.stencils[point]
        if stencil:
            return self.formula(place, stencil)
        return f"{self.cell(self.output, place)} is set by no stencil"

    def cells_read(self, array: str) -> list[range]:
        """The box of those on which some result depends."""
        points = [
            _moved(point, offset)
            for point, stencil in self.stencils.items()
            for offset in stencil.get(array, ())
        ]
        return [
            range(self.lengths[axis]) if axis in self.wrapped else range(min(on), max(on) + 1)
            for axis, on in enumerate(zip(*points, strict=True))
        ]

    def assume_samples(
        self, sheet: Sheet, array: str, f: Function, steps: Sequence[Expr], *time: Expr
    ) -> None:
        """That `array` holds `f` at the nodes, and that `f` is periodic where indices wrap."""
        indices = self.indices(sheet)
        box = [
            range(max(side.stop, n if len(indices) > 1 else 0))
            for side, n in zip(self.cells_read(array), self.lengths, strict=True)
        ]
        value = f.at([*time, *(i * h for i, h in zip(indices, steps, strict=True))])
        lengths = [self.from_end(axis, side.stop) for axis, side in enumerate(box)]
        cell = sheet.sample(array, self.cell(array, indices), indices, lengths)
        sheet.assume_samples(array, f"{self.forall(sheet, box)} {cell} == {value}")
        for axis in sorted(self.wrapped):
            later = list(f.variables)
            later[len(time) + axis] += f" + {show(self.shape[axis] * steps[axis])}"
            sheet.assume(f.everywhere(f"{f.at(later)} == {f.at(f.variables)}"))

    def require_room(self, sheet: Sheet) -> None:
        """For one interior point, and for the widest stencil."""
        stencils = [self.main, *(self.stencils[point] for point in self.ends)]
        offsets = [offset for s in stencils for weights in s.values() for offset in weights]
        for axis, (size, side) in enumerate(zip(self.shape, self.box, strict=True)):
            margins = side.start + self.lengths[axis] - side.stop
            least = 1 + max(margins, *(abs(offset[axis]) for offset in offsets))
            if size.free_symbols:
                sheet.require(f"{show(size)} >= {least}")


def grid_of(seen: Observation, output: str, shapes: Sequence[tuple[Expr, ...]] = ()) -> Grid | None:
    """On the shape that gives the most regular and compact stencil. None if it is pointwise."""
    cells = seen.arrays[output]
    called = {i for i, f in cells.items() if any(s.source in seen.callbacks for s in f.weights)}
    cells = {index: Form(None) if index in called else form for index, form in cells.items()}
    seen = replace(seen, arrays={**seen.arrays, output: cells})
    if all(len(form.weights) <= 1 for form in cells.values()):
        return None
    grids = filter(
        None, (_laid_out(seen, output, shape) for shape in shapes or _shapes(seen, output))
    )
    grid = min(grids, key=_irregularity, default=None)
    return grid if grid and any(len(weights) > 1 for weights in grid.main.values()) else None


def _irregularity(grid: Grid) -> tuple[int, ...]:
    offsets = [offset for weights in grid.main.values() for offset in weights]
    slack = sum(abs(n - side.stop) for n, side in zip(grid.lengths, grid.box, strict=True))
    radius = sum(abs(x) for offset in offsets for x in offset)
    return not grid.is_uniform, radius, len(grid.wrapped), -len(grid.interior), slack


def _shapes(seen: Observation, output: str) -> Iterator[tuple[Expr, ...]]:
    rows, sizes = seen.rows[output], list(seen.sizes)
    fixed = tuple(sympy.Integer(length) for length in rows if length)
    if len(fixed) == len(rows):
        height = -(-max(seen.reach.values()) // prod(fixed))
        yield from ((size, *fixed) for size in sizes or [sympy.Integer(height)])
    for axes in [len(rows) + 1] if rows else range(2, _MOST_AXES + 1):
        shapes = [(*sizes,) * axes] if len(sizes) == 1 else itertools.permutations(sizes, axes)
        for shape, padding in itertools.product(shapes, _PADDINGS if not fixed else ()):
            yield tuple(size + padding for size in shape)


def _laid_out(seen: Observation, output: str, shape: tuple[Expr, ...]) -> Grid | None:
    lengths = [int(size.xreplace(seen.sizes)) for size in shape]
    cells = sorted(seen.arrays[output].items())
    if len(shape) > _MOST_AXES or _point(cells[-1][0], lengths)[0] > lengths[0] + _WIDEST_MARGIN:
        return None
    stencils, wraps = {}, {}
    for index, form in cells:
        point = _point(index, lengths)
        stencils[point], wraps[point] = _stencil(form, point, lengths)
    keys = {point: _key(stencil) for point, stencil in stencils.items() if stencil}
    if not keys:
        return None
    [(commonest, _)] = Counter(keys.values()).most_common(1)
    interior = tuple(point for point, key in keys.items() if key == commonest)
    wrapped = frozenset(axis for point in interior for axis in wraps[point])
    return Grid(seen, output, shape, stencils, stencils[interior[0]], interior, wrapped)


def _stencil(form: Form, point: Point, lengths: Sequence[int]) -> tuple[Stencil, set[int]]:
    """With the axes along which it wraps around."""
    stencil: dict[str, dict[Point, Expr]] = {}
    wrapped = set()
    for sample, weight in form.weights.items():
        offset = [x - p for x, p in zip(_point(sample.at, lengths), point, strict=True)]
        for axis, length in enumerate(lengths):
            if 2 * abs(offset[axis]) > length:
                offset[axis] = (offset[axis] + length // 2) % length - length // 2
                wrapped.add(axis)
        stencil.setdefault(sample.source, {})[tuple(offset)] = weight
    return {array: dict(sorted(stencil[array].items())) for array in sorted(stencil)}, wrapped


def _key(stencil: Stencil) -> tuple[object, ...]:
    return tuple((array, *weights.items()) for array, weights in stencil.items())


def _point(index: int, lengths: Sequence[int]) -> Point:
    inner: list[int] = []
    for length in reversed(lengths[1:]):
        index, rest = divmod(index, length)
        inner.insert(0, rest)
    return index, *inner


def _moved(point: Sequence[Expr], offset: Sequence[Expr]) -> list[Expr]:
    return [x + d for x, d in zip(point, offset, strict=True)]
