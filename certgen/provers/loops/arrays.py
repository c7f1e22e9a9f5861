"""How a region is seen: its arrays, their shapes, and the index of a cell in several dimensions.

Both are learnt from the accesses, and each lesson starts the run again.
"""

from collections.abc import Iterable
from dataclasses import replace

from certgen import tree
from certgen.provers.loops.bounds import with_remedy
from certgen.provers.loops.conditions import Condition, at_most, below, every
from certgen.provers.loops.path import Mode, Path, Restart
from certgen.provers.loops.script import LayOut, Reshape
from certgen.provers.loops.state import Array, ArrayKey, Cell, Index, Pointer, Region
from certgen.provers.polynomial import ONE, ZERO, Polynomial, lift, product, quotient


def lay_out(key: int, path: Path) -> None:
    """Gives a bare region the arrays that the code is known to use."""
    region = path.state.regions[key]
    arrays = {}
    for number, (type, at) in enumerate(path.run.knowledge.cells.get(region.site, ()), start=1):
        length = quotient(region.size, type.size) if at is None else ONE
        arrays[number] = Array(type, at or 0, type.size, (length,), length=length)
        if at is not None and not (at % type.size == 0 <= at and _holds(region, at + type.size)):
            raise path.stuck(f"an access may lie outside {region.name}")
    if arrays:
        path.state = path.state.with_region(key, replace(region, arrays=arrays))
        path.steps.append(LayOut(key, arrays))
    for number in arrays:
        reshape(ArrayKey(key, number), path)


def _holds(region: Region, size: int) -> bool:
    return region.size.value is not None and size <= region.size.value


def reshape(key: ArrayKey, path: Path) -> None:
    """Gives an array that is flat within a block, with no layers, its known shape."""
    array = path.state.array(key)
    known = path.run.knowledge.strides.get((path.state.regions[key.region].site, key.array))
    if not known:
        return
    strides = _ordered(known)
    inner = [a.exact_quotient(b) for a, b in zip(strides, [*strides[1:], ONE], strict=True)]
    rows, spare = array.inner[0].divide(strides[0])
    if not array.is_open and not path.proves(at_most(0, spare)):
        rows, spare = rows - 1, spare + strides[0]
        path.require(at_most(0, spare), "an array is not made of whole rows")
    shape = (rows, *(length for length in inner if length))
    whole = (*array.shape[: array.outer], *shape)
    path.state = path.state.with_array(key, replace(array, shape=whole))
    path.steps.append(Reshape(key, shape))


def _ordered(strides: Iterable[Polynomial]) -> list[Polynomial]:
    return sorted(strides, key=lambda s: (s.degree, s.terms[0][1], s.terms), reverse=True)


def learn_strides(key: ArrayKey, strides: Iterable[Polynomial], path: Path) -> None:
    site = path.state.regions[key.region].site, key.array
    known = path.run.knowledge.strides.setdefault(site, set())
    count = len(known)
    for stride in strides:
        nests = all(stride.exact_quotient(s) or s.exact_quotient(stride) for s in known)
        if stride != ONE and nests:
            known.add(stride)
    if len(known) > count:
        raise Restart


def strides_of(array: Array) -> list[Polynomial]:
    return [product(array.inner[axis:]) for axis in range(1, len(array.inner))]


def strides_in(flat: Polynomial, path: Path) -> list[Polynomial]:
    """The factors of the bound variables, if they tell of rows."""
    parts = (_line(flat, name) for name in path.variables if name in flat.names)
    slopes = [s if s.terms[0][1] > 0 else -s for s, _ in filter(None, parts)]
    sizes = set(path.run.entry.types)
    return [s for s in slopes if s.names <= sizes and (s.value is None or len(slopes) > 1)]


def _line(flat: Polynomial, name: str) -> tuple[Polynomial, Polynomial] | None:
    """In `(k % 2)*n + i`, the factor of `k` is a row's length too."""
    if line := flat.linear_in(name):
        return line
    line = flat.replace({atom: ZERO for atom in flat.atoms if atom.division}).linear_in(name)
    return line if line and line[0] != ZERO else None


def array_at(pointer: Pointer, type: tree.Scalar, path: Path) -> tuple[ArrayKey, Polynomial]:
    """The array that a pointer points into, and the position in it."""
    region = region_of(pointer, path)
    fitting = [
        (ArrayKey(pointer.region, number), array, position)
        for number, array in region.arrays.items()
        if array.element is type
        and (position := (pointer.offset - array.start).exact_quotient(array.step))
    ]
    for key, array, position in fitting:
        inside = every([at_most(0, position), below(position, product(array.inner))])
        if len(region.arrays) == 1 or array.is_open or path.evident(inside):
            return key, position
    if region.is_bare:
        learn_cell(region, type, pointer.offset.value, path)
    elif fitting:
        return max(fitting, key=lambda f: (f[1].inner != (ONE,), -abs(f[2].constant)))[::2]
    raise path.stuck(f"{region.name} is accessed at a type or an offset that is not followed")


def region_of(pointer: Pointer, path: Path) -> Region:
    if pointer.region not in path.state.regions:
        raise path.stuck("a pointer is used after its object has gone")
    return path.state.regions[pointer.region]


def learn_cell(region: Region, type: tree.Scalar, at: int | None, path: Path) -> None:
    """A bare region is one array until it shows a second type. It is then lone cells."""
    cells = path.run.knowledge.cells
    known = cells.get(region.site, [])
    lone = [(t, other) for t, other in known if other is not None]
    if not known:
        cells[region.site] = [(type, None)]
    elif at is not None and all(at + type.size <= o or o + t.size <= at for t, o in lone):
        if known == [(type, None)]:
            return
        cells[region.site] = [*lone, (type, at)]
    else:
        return
    raise Restart


def cell_at(key: ArrayKey, row: Index, position: Polynomial, path: Path) -> Cell:
    if path.mode is not Mode.GLANCE:
        learn_strides(key, strides_in(position, path), path)
    return Cell(key, (*row, *split_position(position, path.state.array(key).inner, path)))


def split_position(position: Polynomial, shape: Index, path: Path) -> Index:
    index: Index = ()
    for length in reversed(shape[1:]):
        rows, column = position.divide(length)
        carry = _carry(column, length, path)
        position, index = rows + carry, (column - carry * length, *index)
    return (position, *index)


def _carry(column: Polynomial, length: Polynomial, path: Path) -> Polynomial:
    """How many rows on a column lies that may be beyond the ends of its row."""

    def within(low: int, high: int) -> bool:
        return path.evident(every([at_most(length * low, column), below(column, length * high)]))

    for carry in (0, -1, 1):
        if within(carry, carry + 1):
            return lift(carry)
    if column.value is not None:
        return lift(-1 if column.value < 0 else 0)
    if not within(-1, 2):
        path.learn_rows(column, length)
    if length.value is not None and length.value > 0 and not within(-1, 2):
        return quotient(column, length.value)
    if path.is_fixed(column) or not within(-1, 2):
        return lift(-1 if path.evident(below(column, 0)) else 0)
    return lift(-1 if path.test(below(column, 0)) else 0 if path.test(below(column, length)) else 1)


def require_inside(condition: Condition, position: Polynomial, name: str, path: Path) -> None:
    if not path.proves(condition):
        reason = f"an access may lie outside {name}"
        raise with_remedy(path.failure(condition, reason, path.is_fixed(position)), condition, path)
