"""Reads a kernel inside a body as a grid, by looking at the cells near its ends."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy

from certgen import ctype, tree
from certgen.contract import layout, walk
from certgen.contract import terms as t
from certgen.errors import UnsupportedError
from certgen.frontend.model import InMemory, InRegisters
from certgen.inference.stencils.body import Boundary, Kernel
from certgen.inference.stencils.constants import Macros, form_of
from certgen.inference.stencils.forms import Expr, Form, Forms
from certgen.inference.stencils.grids import Grid, grid_of
from certgen.inference.stencils.probe import Observation
from certgen.provers.loops import memory, rows
from certgen.provers.loops.counting import value_at
from certgen.provers.loops.expressions import evaluate
from certgen.provers.loops.state import ArrayKey, Cell, Pointer, Unknown, Value
from certgen.provers.loops.summary import real_in
from certgen.provers.polynomial import ZERO, lift, polynomial

_SIDES = {1: 24, 2: 13, 3: 9}
"""Of the grid that stands for a larger one, by its number of axes."""


@dataclass(frozen=True)
class Window:
    seen: Observation
    output: str
    shape: tuple[Expr, ...]
    start: int
    """The line before which all its inputs hold their samples."""

    def grid(self, definitions: Mapping[Expr, Expr]) -> Grid | None:
        """With these symbols written out, in turn."""
        written: dict[Expr, Expr] = {}

        def weight(old: Expr) -> Expr:
            if old not in written:
                written[old] = sympy.cancel(old.subs(list(definitions.items())))
            return written[old]

        cells = {
            index: Form({sample: weight(w) for sample, w in form.weights.items()})
            for index, form in self.seen.arrays[self.output].items()
        }
        return grid_of(replace(self.seen, arrays={self.output: cells}), self.output, [self.shape])


def window_of(kernel: Kernel, macros: Macros, values: Mapping[Expr, Expr]) -> Window:
    path = kernel.end.path
    array = path.state.array(kernel.output)
    lengths = [length.value or 0 for length in array.shape]
    if len(lengths) not in _SIDES or not all(lengths):
        raise UnsupportedError("the output has no fixed shape")
    shape, actual = [], dict[Expr, int]()
    for length in lengths:
        size, padding = macros.size(length, kernel.end.scoped, actual)
        shape.append(size + padding)
        actual[size] = length - padding
    declared = sorted(actual, key=lambda size: macros.order.get(size, 0))
    sizes = {size: min(actual[size], _SIDES[len(lengths)]) for size in declared}
    sides = [int(size.xreplace(sizes)) for size in shape]
    output, subscripts = _spelling(kernel.output, kernel.end)
    ranks, starts, forms, domain = {output: subscripts}, [], {}, Forms(values)
    for position, point in enumerate(itertools.product(*map(range, sides))):
        index = [
            i if 2 * i < m else i + n - m for i, m, n in zip(point, sides, lengths, strict=True)
        ]
        term = real_in(memory.look_up(array, tuple(map(lift, index)), path.branch()))
        cells = {}
        for element in walk.find(t.Element, term) if term else ():
            key, start = kernel.sources[element.name]
            if start.path.state.array(key).shape[1:] != array.shape[1:]:
                raise UnsupportedError("the arrays differ in shape")
            name, ranks[name] = _spelling(key, start)
            read = [polynomial(i).constant for i in element.indices]
            cells[element] = Form.sample(name, _shrunk(read, index, point, sides, lengths))
            starts.append(start.line)
        form = form_of(term, cells, domain) if term else None
        if form and form != Form.sample(output, position):
            forms[position] = form
    samples = [sample for form in forms.values() for sample in form.weights]
    reach = {s.source: s.at + 1 for s in sorted(samples, key=lambda s: s.at)}
    inner = {name: (None,) * (rank - 1) for name, rank in ranks.items()}
    seen = Observation(sizes, values, (), {output: forms}, {}, reach, inner, (), actual, values)
    return Window(seen, output, tuple(shape), max(starts, default=0))


def _shrunk(
    read: Sequence[int],
    index: Sequence[int],
    point: Sequence[int],
    sides: Sequence[int],
    lengths: Sequence[int],
) -> int:
    """The position in the small grid of a cell that is read for `index`, which is `point` there."""
    position = 0
    for r, i, p, side, n in zip(read, index, point, sides, lengths, strict=True):
        is_near = 2 * abs(r - i) < side
        position = position * side + (p + r - i if is_near else r if 2 * r < n else r - n + side)
    return position


def _spelling(key: ArrayKey, here: Boundary) -> tuple[str, int]:
    """A name for an array, and the number of subscripts that it takes."""
    state = here.path.state
    for name, type, pointer in _pointers(here):
        subscripts = 0
        while isinstance(type := layout.decayed(type), ctype.Pointer):
            type, subscripts = type.target, subscripts + 1
        leads_there = pointer.offset == ZERO and rows.led_to(pointer.region, state)[-1:] == [
            key.region
        ]
        is_whole = subscripts in (1, len(state.array(key).shape))
        if leads_there and is_whole and isinstance(type, tree.Precision):
            return name, subscripts
    raise UnsupportedError("an array has no plain name")


def _pointers(here: Boundary) -> Iterator[tuple[str, ctype.CType, Pointer]]:
    path = here.path
    for name, binding in here.scoped.scope.items():
        if isinstance(binding, InRegisters):
            scalars = zip(layout.scalars(binding.type, name), binding.registers, strict=False)
            found = [(*scalar, value_at(register, path)) for scalar, register in scalars]
        elif isinstance(binding, InMemory):
            found = [(name, binding.type, _held(binding, here))]
        else:
            continue
        yield from (
            (name, type, value) for name, type, value in found if isinstance(value, Pointer)
        )


def _held(binding: InMemory, here: Boundary) -> Value | Unknown:
    """The address of an array, or what a pointer in memory holds."""
    with suppress(UnsupportedError):
        address = evaluate(binding.address, here.path.branch())
        if not isinstance(binding.type, ctype.Pointer):
            return address
        if isinstance(address, Pointer) and here.path.state.regions[address.region].arrays:
            return value_at(Cell(ArrayKey(address.region, 1), (ZERO,)), here.path)
    return Unknown()
