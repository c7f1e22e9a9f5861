"""Loads, stores and the other effects on memory: the twin of `Loops/Effects.v`."""

from dataclasses import replace

from certgen import tree
from certgen.contract.terms import Sort
from certgen.provers.loops import arrays
from certgen.provers.loops.bounds import upper_bound
from certgen.provers.loops.conditions import at_most, below, equal, every
from certgen.provers.loops.path import OPAQUE, Mode, Path, Reach, Restart
from certgen.provers.loops.reals import of_integer
from certgen.provers.loops.script import Hint
from certgen.provers.loops.state import (
    DIRECTORY,
    Array,
    ArrayKey,
    Beneath,
    Cell,
    Choice,
    Index,
    Layer,
    Null,
    Pointer,
    Region,
    Unknown,
    Value,
    When,
    at_index,
    names_in,
    parts_of,
    stacked,
    substitute,
    substitute_test,
    substitute_value,
)
from certgen.provers.polynomial import ONE, ZERO, Polynomial, polynomial

_NOWHERE = 0
"""The region of a pointer that a glance has lost track of."""


def look_up(array: Array, index: Index, path: Path) -> Value | Unknown:
    here = at_index(index)
    for layer in array.layers:
        if not path.test_all(condition.substitute(here) for condition in layer.guard):
            continue
        choice = layer.choice
        while isinstance(choice, When):
            choice = choice.yes if path.decide(substitute_test(choice.test, here)) else choice.no
        if not isinstance(choice, Beneath):
            return substitute_value(choice, here)
    return Unknown()


def as_pointer(value: Value, path: Path) -> Pointer:
    if not isinstance(value, Pointer):
        raise path.stuck("a null pointer may be used")
    return value


def load(type: tree.Scalar, address: Value, path: Path, by_contract: bool = False) -> Value:
    pointer = as_pointer(address, path)
    if path.mode is Mode.GLANCE and isinstance(type, tree.Precision):
        return path.fresh(Sort.REAL)
    if path.mode is Mode.GLANCE and isinstance(type, tree.PointerType):
        return _likely_pointer(pointer, path)
    if _is_vague(pointer, path):
        return polynomial(path.fresh(Sort.INT))
    cell = _access(type, pointer, path, by_contract)
    path.log.read.add(cell.array)
    found = look_up(path.state.array(cell.array), cell.index, path)
    value = path.known(found, f"a cell of {path.state.regions[pointer.region].name}")
    path.hint(Hint("At", (cell.array.region, cell.array.array), cell.index, value))
    return value


def _is_vague(pointer: Pointer, path: Path) -> bool:
    return path.mode is Mode.GLANCE and any(n.startswith(OPAQUE) for n in names_in(pointer))


def _likely_pointer(address: Pointer, path: Path) -> Value:
    """A glance makes no cases of where a table is read, as they would pass for a loop's tests."""
    if address.region != _NOWHERE:
        cell = _access(tree.PointerType.POINTER, address, path, by_contract=False)
        array, here = path.state.array(cell.array), at_index(cell.index)
        if not _is_vague(address, path):
            if not isinstance(held := look_up(array, cell.index, path), Unknown):
                return held
        else:
            for layer in array.layers:
                guard = every(layer.guard).substitute(here)
                for part in () if path.evident(guard.negation) else parts_of(layer.choice):
                    if isinstance(part, Pointer):
                        return path.known(substitute_value(part, here), "a pointer")
    return Pointer(_NOWHERE, polynomial(path.fresh(Sort.INT)))


def store(type: tree.Scalar, address: Value, value: Value, path: Path) -> None:
    pointer = as_pointer(address, path)
    if _is_vague(pointer, path):
        return
    _writable(pointer, path)
    cell = _access(type, pointer, path, by_contract=False)
    path.hint(Hint("To", (cell.array.region, cell.array.array), cell.index))
    path.state = path.state.with_value(cell, value)
    path.stored += (cell,)


def _writable(pointer: Pointer, path: Path) -> Region:
    region = arrays.region_of(pointer, path)
    if not region.is_writable:
        raise path.stuck(f"{region.name} is written, but is read-only")
    return region


def _access(type: tree.Scalar, pointer: Pointer, path: Path, by_contract: bool) -> Cell:
    key, position = arrays.array_at(pointer, type, path)
    if position != ZERO:
        _learn_struct_array(key, path)
    cell = arrays.cell_at(key, pointer.row, position, path)
    path.run.note_sizes(position)
    if path.mode is Mode.PROVE:
        _require_row(pointer, path)
        array, name = path.state.array(key), path.state.regions[key.region].name
        for axis in range(array.outer, len(array.shape)):
            i = cell.index[axis]
            arrays.require_inside(at_most(0, i), i, name, path)
            if axis in array.open_axes:
                note_reach(key, i + 1, path, by_contract)
            else:
                arrays.require_inside(below(i, array.shape[axis]), i, name, path)
    return cell


def _require_row(pointer: Pointer, path: Path) -> None:
    region = path.state.regions[pointer.region]
    if region.directory and path.mode is Mode.PROVE:
        is_inside = path.evident(every(region.directory.bounds(pointer.row)))
        if not is_inside or isinstance(look_up(region.directory, pointer.row, path), Unknown):
            raise path.stuck(f"a row of {region.name} may be used after it is freed")


def _block_hint(pointer: Pointer, path: Path) -> None:
    _require_row(pointer, path)
    path.hint(Hint("Whole", (pointer.region,), pointer.row))


def _learn_struct_array(key: ArrayKey, path: Path) -> None:
    """A pointer to a struct is taken to reach one, until it is indexed."""
    objects, array = path.run.entry.objects, path.state.array(key)
    is_unstated = key.region <= len(objects) and not objects[key.region - 1].stated
    if is_unstated and array.inner == (ONE,) and not array.is_open:
        path.run.knowledge.struct_arrays.add(key.region)
        raise Restart


def note_reach(key: ArrayKey, end: Polynomial, path: Path, by_contract: bool) -> None:
    limit = upper_bound(end, path)
    if limit is None or at_most(0, limit).is_huge:
        raise path.stuck(f"an index into {path.state.regions[key.region].name} has no bound")
    path.run.reaches[Reach(key, end, limit, path.facts, by_contract)] = None


def note_cell(key: ArrayKey, index: Index, path: Path) -> None:
    """That the contract speaks of a cell, so that the array has to reach it."""
    for axis, owner in path.state.array(key).open_axes.items():
        note_reach(owner, index[axis] + 1, path, by_contract=True)


def allocate(statement: tree.Local | tree.Malloc, size: Polynomial, path: Path) -> int:
    path.require(at_most(0, size), "the size of an object may be negative", is_fixed_index=True)
    path.run.note_sizes(size)
    key, is_heap = path.state.next_region, isinstance(statement, tree.Malloc)
    name = f"the memory allocated at line {path.span.line}"
    name = name if is_heap else f"`{statement.pointer.name}`"
    order = path.state.allocations + 1
    region = Region(name, (order, id(statement)), size, {}, is_heap)
    path.hint(Hint("Whole", (key,), ()))
    state = replace(path.state.with_region(key, region), next_region=key + 1, allocations=order)
    path.state = state.with_value(statement.pointer, Pointer(key, ZERO))
    return key


def free(address: Value, path: Path) -> None:
    if isinstance(address, Null):
        return
    pointer = as_pointer(address, path)
    if _is_vague(pointer, path):
        return
    region = arrays.region_of(pointer, path)
    if not region.is_heap or pointer.offset != ZERO:
        raise path.stuck("`free` may get a pointer that `malloc` did not give")
    _block_hint(pointer, path)
    if region.directory:
        entry = Cell(ArrayKey(pointer.region, DIRECTORY), pointer.row)
        path.state = path.state.with_value(entry, Unknown())
    else:
        path.state = path.state.without_region(pointer.region)


def freeze(address: Value, path: Path) -> None:
    pointer = as_pointer(address, path)
    frozen = replace(arrays.region_of(pointer, path), is_writable=False)
    _block_hint(pointer, path)
    path.state = path.state.with_region(pointer.region, frozen)


def zero(address: Value, count: Polynomial, path: Path) -> None:
    if path.mode is Mode.GLANCE:
        return
    target = as_pointer(address, path)
    region = _writable(target, path)
    require_span(target, count, path)
    _block_hint(target, path)
    for number, array in region.arrays.items():
        _overwrite(number, target, count, _zero_of(array), path)


def _zero_of(array: Array) -> Value:
    if isinstance(array.element, tree.PointerType):
        return Null()
    return ZERO if isinstance(array.element, tree.IntType) else of_integer(ZERO)


def copy(statement: tree.Copy, to: Value, start: Value, count: Polynomial, path: Path) -> None:
    if path.mode is Mode.GLANCE:
        return
    target, source = as_pointer(to, path), as_pointer(start, path)
    _writable(target, path)
    to_key, from_key = _copied_arrays(target, source, path)
    into, copied = path.state.array(to_key), path.state.array(from_key)
    for pointer, key, array in ((target, to_key, into), (source, from_key, copied)):
        position = pointer.offset.divide(ONE * array.step)[0]
        arrays.learn_strides(key, arrays.strides_in(position, path), path)
        require_span(pointer, count, path)
    distance = source.offset - target.offset
    may_meet = target.region == source.region and not statement.may_overlap
    if may_meet and path.test_all(map(equal, target.row, source.row)):
        gap = distance if path.test(at_most(0, distance)) else -distance
        path.require(at_most(count, gap), "the two ranges of `memcpy` may overlap")
    rows = distance.exact_quotient(into.pitch)
    if rows is None or into.inner[1:] != copied.inner[1:]:
        raise path.stuck("a copy that does not keep to the rows of its arrays")
    _block_hint(target, path)
    _block_hint(source, path)
    path.hint(Hint("From", (from_key.array,), (rows, *[ZERO] * len(into.inner[1:]))))
    path.log.read.add(from_key)
    first, *others = into.coordinates[into.outer :]
    moved = at_index((*source.row, first + rows, *others))
    cells = substitute(stacked(copied.layers, Unknown()), moved)
    _overwrite(to_key.array, target, count, cells, path)


def _copied_arrays(target: Pointer, source: Pointer, path: Path) -> tuple[ArrayKey, ArrayKey]:
    """Both regions are one array, of the same type and with the same rows."""
    regions = [arrays.region_of(pointer, path) for pointer in (target, source)]
    for region, other in (regions, regions[::-1]):
        if region.is_bare and not region.arrays and len(other.arrays) == 1:
            arrays.learn_cell(region, other.arrays[1].element, None, path)
    layouts = [[(a.element, a.start, a.step) for a in r.arrays.values()] for r in regions]
    if len(layouts[0]) != 1 or layouts[0] != layouts[1]:
        raise path.stuck("a copy of objects that are not plain arrays of one type")
    keys = ArrayKey(target.region, 1), ArrayKey(source.region, 1)
    for key, other_key in (keys, keys[::-1]):
        arrays.learn_strides(key, arrays.strides_of(path.state.array(other_key)), path)
    return keys


def require_span(pointer: Pointer, count: Polynomial, path: Path) -> None:
    if path.mode is not Mode.PROVE:
        return
    region, end = path.state.regions[pointer.region], pointer.offset + count
    path.run.note_sizes(end)
    for condition in (at_most(0, pointer.offset), at_most(0, count)):
        arrays.require_inside(condition, end, region.name, path)
    for number, array in region.arrays.items():
        if array.is_open:
            rows, spare = end.divide(array.pitch)
            rows += 0 if path.evident(at_most(spare, 0)) else 1
            note_reach(ArrayKey(pointer.region, number), rows, path, by_contract=False)
            return
    arrays.require_inside(at_most(end, region.size), end, region.name, path)


def _overwrite(number: int, target: Pointer, count: Polynomial, new: Choice, path: Path) -> None:
    key, start = ArrayKey(target.region, number), target.offset
    array = path.state.array(key)
    first = array.flat(array.coordinates) * array.step + array.start
    last, end = first + array.element.size, start + count
    rows = [(edge - array.start).exact_quotient(array.pitch) for edge in (start, end)]
    layers = [Layer((at_most(start, first), at_most(last, end)), new)]
    if start == ZERO and count == path.state.regions[key.region].size:
        layers = [Layer((), new)]
    elif rows[0] and rows[1] and array.step == array.element.size:
        along = array.coordinates[array.outer]
        layers = [Layer((at_most(rows[0], along), below(along, rows[1])), new)]
    else:
        layers.append(Layer((below(start, last), below(first, end)), Unknown()))
    in_row = (Layer((*array.at(target.row), *layer.guard), layer.choice) for layer in layers)
    path.state = path.state.with_array(key, array.covered(*in_row))
