"""The path on entry: the statement's hypotheses, and its objects as regions."""

from collections.abc import Collection
from dataclasses import replace

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.terms import Number, Sort, Term, Variable
from certgen.provers.loops import arrays, clauses, goals, norms, reals
from certgen.provers.loops.conditions import Condition, conditions_in, conjuncts, formula_of
from certgen.provers.loops.path import Path, Run
from certgen.provers.loops.script import Clause, Sample
from certgen.provers.loops.state import (
    Array,
    ArrayKey,
    Function,
    Layer,
    Pointer,
    Region,
    State,
    Value,
    flat,
)
from certgen.provers.polynomial import ZERO, polynomial
from certgen.statement.model import Statement
from certgen.statement.objects import (
    Argument,
    Callback,
    Entries,
    Object,
    Opaque,
    Pointers,
    Segment,
    Storage,
)


def first_path(run: Run, statement: Statement, open_regions: Collection[int]) -> Path:
    objects = run.entry.objects
    regions: dict[int, Region] = {}
    tables: dict[int, ArrayKey] = {}
    for number, o in enumerate(objects, start=1):
        for position, segment in enumerate(_segments(o), start=1):
            if isinstance(segment.content, Pointers):
                tables[segment.content.target + 1] = ArrayKey(number, position)
    for number, o in enumerate(objects, start=1):
        regions[number] = _region(number, o, number in open_regions)
        if o.copies is not None:
            table = regions[tables[number].region].arrays[tables[number].array]
            regions[number] = _as_rows(number, regions[number], table)
    path = Path(run, State({}, regions, len(objects) + 1))
    for premise in statement.premises:
        for name, part in named_parts(premise.name, premise.term) if premise.term else ():
            _suppose(name, part, path)
    run.stated_facts = len(path.facts)
    for number, o in enumerate(objects, start=1):
        if o.initialised:
            arrays.lay_out(number, path)
        for position, segment in enumerate(_segments(o), start=1):
            _fill(ArrayKey(number, position), segment, path)
    for _, _, stream in run.claim.inputs:
        shape = tuple(polynomial(goals.stated(length, path)) for length in stream.shape)
        run.shapes |= dict.fromkeys(stream.parts.values(), (shape,))
    terms = [run.claim.goal, *(premise.term for premise in statement.premises if premise.term)]
    norms.bound_cells([goals.stated(term, path) for term in terms], goals.Goals({}).locate, path)
    _read_clauses(path)
    return path


def named_parts(name: str, term: Term) -> list[tuple[str, Term]]:
    """The conjuncts of a premise, each with the name under which it is introduced."""
    if isinstance(term, t.Logic) and term.connective is t.Connective.AND:
        return named_parts(f"{name}a", term.left) + named_parts(f"{name}b", term.right)
    return [(name, term)]


def _suppose(name: str, written: Term, path: Path) -> None:
    term = goals.stated(written, path)
    if not norms.is_pure(term):
        return
    formula = formula_of(term)
    if formula:
        path.assume(formula)
    if walk.find(t.Element, term):
        path.clauses += tuple(clauses.clauses_of(name, term))
        path.run.about_cells[name] = term
        return
    if not formula or not any(c.is_huge or c.truth for c in conditions_in(formula)):
        path.run.hypotheses[name] = term
    if not formula and isinstance(term, t.Compare):
        path.real_facts += (term,)


def _segments(o: Object) -> list[Segment]:
    return [segment for segment in o.segments if not isinstance(segment.content, Opaque)]


def _region(number: int, o: Object, is_open: bool) -> Region:
    members = {
        position: Array(
            s.type,
            s.first,
            s.stride,
            (polynomial(s.count),),
            open_axes={0: ArrayKey(number, position)} if is_open else {},
        )
        for position, s in enumerate(_segments(o), start=1)
    }
    return Region(
        f"`{o.name}`",
        (number, 0),
        polynomial(o.count) * o.unit,
        members,
        is_writable=o.storage is not Storage.READ_ONLY,
        is_bare=o.initialised,
    )


def _as_rows(number: int, row: Region, table: Array) -> Region:
    """One block like `row` for each cell of `table`."""
    outer = len(table.shape)
    members = {
        key: replace(
            array,
            shape=(*table.shape, *array.shape),
            outer=outer,
            open_axes={**table.open_axes, **{outer + a: own for a, own in array.open_axes.items()}},
        )
        for key, array in row.arrays.items()
    }
    start = Layer((), Pointer(number, ZERO, table.coordinates))
    return replace(row, arrays=members, directory=replace(table, layers=(start,), outer=0))


def value_of(argument: Argument) -> Value:
    match argument:
        case Variable(sort=sort) | Number(sort=sort):
            return polynomial(argument) if sort is Sort.INT else argument
        case Pointers(target):
            return Pointer(target + 1, ZERO)
        case Callback(name):
            return Function(name)


def _fill(key: ArrayKey, segment: Segment, path: Path) -> None:
    arrays.reshape(key, path)
    array, content = path.state.array(key), segment.content
    assert not isinstance(content, Opaque)
    outer, position = array.shape[: array.outer], array.flat(array.coordinates)
    row = array.coordinates[: array.outer]
    if isinstance(content, Entries):
        sort = build.scalar_sort(content.type)
        subscripts = (flat(outer, row), position)[-content.indices :]
        element = t.Element(content.name, tuple(i.term for i in subscripts), sort)
        value: Value = polynomial(element) if sort is Sort.INT else element
        path.run.named_arrays[content.name] = key
        path.run.shapes[content.name] = (outer, array.inner)[-content.indices :]
    elif isinstance(content, Pointers) and path.state.regions[content.target + 1].directory:
        value = Pointer(content.target + 1, ZERO, (*row, position))
    else:
        value = value_of(content)
    path.state = path.state.with_array(key, array.covered(Layer((), value)))


def _read_clauses(path: Path) -> None:
    for clause in path.clauses:
        scratch = clauses.inside(clause, path)
        for element in walk.find(t.Element, clause.body):
            if key := path.run.named_arrays.get(element.name):
                strides = arrays.strides_in(polynomial(element.indices[-1]), scratch)
                arrays.learn_strides(key, strides, path)
            goals.note_mention(element, scratch)
    for clause in path.clauses:
        definition = clauses.definition(clause)
        if clause.variables and definition and definition[0].name in path.run.named_arrays:
            _sample(clause, *definition, path)


def _sample(clause: Clause, cell: t.Element, value: Term, is_reversed: bool, path: Path) -> None:
    """Makes the cells of an array what the first hypothesis that defines them says."""
    key = path.run.named_arrays[cell.name]
    array = path.state.array(key)
    instance = clauses.match(clause, cell, array.coordinates, replace(path, steps=[]))
    if instance is None or len(array.layers) > 1:
        return
    guard = tuple(conjuncts(clauses.guard_of(instance)))
    plain = tuple(condition for condition in guard if isinstance(condition, Condition))
    if plain == guard:
        sample = reals.substitute(value, clauses.arguments(instance))
        layer = Layer(plain, polynomial(sample) if cell.sort is Sort.INT else sample)
        path.run.sampled[key] = plain
        path.steps.append(Sample(key, len(array.shape), layer, instance, is_reversed))
        path.state = path.state.with_array(key, array.covered(layer))
