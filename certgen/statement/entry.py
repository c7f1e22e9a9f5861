"""The state in which a claim's function is called. Trusted.

Both the Coq statement and the evaluator's start state come from `entry_of`. Every pointer
parameter, and every pointer that it reaches, points to the start of an object of its own.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from certgen import tree
from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.model import Claim, Frame
from certgen.contract.terms import Place, Term, Variable
from certgen.errors import UnsupportedError
from certgen.statement.addresses import Cell, address_of, cell_at, without_lone_reads
from certgen.statement.object_builder import ObjectBuilder, initialised_globals
from certgen.statement.objects import (
    Argument,
    Entries,
    Object,
    Segment,
)

_ZERO, _ONE = build.integer(0), build.integer(1)


@dataclass(frozen=True, slots=True)
class Entry:
    objects: tuple[Object, ...]
    """The globals, in the program's order, then what pointers reach."""
    arguments: tuple[Argument, ...]
    """One for each of the function's parameter registers."""
    setup: tree.Stmt
    variables: tuple[Variable, ...]
    """Scalar parameters, the contract's constants and lone cells, those in `fixed` included."""
    types: Mapping[str, tree.IntType | tree.Precision]
    """The C types of the `variables` that have one."""
    fixed: Mapping[str, int]
    """The values that the instance, or a hypothesis `x == 3`, gives to integer `variables`."""
    callbacks: Mapping[str, t.SmoothFunction]
    """By the name in a `Callback`, or in a `FunctionAddress` that the program does not define."""
    streams: Mapping[int, Entries]
    """The values of each `input` in the body, by the number of its stream."""
    argument_count: Variable | None = None
    """The `argc` of `main`. The statement holds for any value; samples keep to what C allows."""

    @property
    def arrays(self) -> tuple[Entries, ...]:
        contents = (segment.content for o in self.objects for segment in o.segments)
        return (*(c for c in contents if isinstance(c, Entries)), *self.streams.values())

    def object_at(self, place: Place) -> int | None:
        """The position of the object that a place lies in on entry."""
        address = address_of(self.objects, place)
        return address.object if address else None

    def cell(self, place: Place, type: tree.Scalar) -> Cell | None:
        """The cell at a place on entry, if it is plainly in one segment."""
        return cell_at(self.objects, place, type)

    def direct(self, node: walk.N) -> walk.N:
        """With each read of a known cell on entry as a variable, or an `Element` of `arrays`."""

        def change(read: walk.Node) -> walk.Node:
            if not isinstance(read, t.Read) or read.moment is not t.Moment.ENTRY:
                return read
            cell = self.cell(read.place, read.type)
            match cell and cell.segment.content:
                case Variable() | t.Number() as content:
                    return content
                case Entries(name) if cell:
                    indices = (cell.index,) if cell.copy is None else (cell.copy, cell.index)
                    return t.Element(name, indices, build.sort_of(read))
            return read

        return walk.rewrite(node, change)

    def resolve(self, term: Term) -> Term:
        """`term` with lone cells on entry as variables, and with the `fixed` values put in."""
        return _simplify(without_lone_reads(self.objects, term), self.fixed)


def entry_of(claim: Claim, frame: Frame) -> Entry:
    """With an empty frame, the objects that are not `stated` show which extents a frame needs."""
    if claim.obstacle:
        raise claim.obstacle
    builder = ObjectBuilder(claim, frame)
    objects, arguments = builder.build()
    fixed = _fixed_values(claim, objects, builder.variables)
    entry = Entry(
        objects=objects,
        arguments=tuple(_concrete(argument, fixed) for argument in arguments),
        setup=tree.Seq(tuple(g.initialiser for g in initialised_globals(claim))),
        variables=tuple(builder.variables),
        types=builder.types,
        fixed=fixed,
        callbacks=builder.callbacks,
        streams={
            number: Entries(name, view.precision)
            for _, view, stream in claim.inputs
            for number, name in stream.parts.items()
        },
        argument_count=next(
            (a for a in arguments[: claim.subject.starts_program] if isinstance(a, Variable)), None
        ),
    )
    return replace(entry, objects=tuple(_with_concrete_sizes(entry, claim)))


def _fixed_values(
    claim: Claim, objects: tuple[Object, ...], variables: list[Variable]
) -> dict[str, int]:
    integers = {variable.name for variable in variables if variable.sort is t.Sort.INT}
    fixed = dict(claim.instance)
    equations = [
        f for f in claim.facts if isinstance(f, t.Compare) and f.relation is tree.Relation.EQ
    ]
    for equation in equations * 2:
        sides = [without_lone_reads(objects, side) for side in (equation.left, equation.right)]
        for unknown, other in (sides, sides[::-1]):
            value = build.integer_value(other, fixed)
            if isinstance(unknown, Variable) and unknown.name in integers and value is not None:
                fixed.setdefault(unknown.name, value)
    return {name: value for name, value in fixed.items() if name in integers}


def _concrete(content: Argument, fixed: Mapping[str, int]) -> Argument:
    if isinstance(content, Variable) and content.name in fixed:
        return build.integer(fixed[content.name])
    return content


def _simplify(term: Term, fixed: Mapping[str, int]) -> Term:
    def fold(node: walk.Node) -> walk.Node:
        if isinstance(node, t.Variable | t.Binary | t.Unary) and build.sort_of(node) is t.Sort.INT:
            value = build.integer_value(node, fixed)
            return node if value is None else build.integer(value)
        return node

    return walk.rewrite(term, fold)


def _with_concrete_sizes(entry: Entry, claim: Claim) -> Iterator[Object]:
    def size(term: Term) -> Term:
        resolved = entry.resolve(term)
        if not set(walk.free_variables(resolved)) <= set(entry.variables) or any(
            isinstance(node, t.Read | t.Local) for node in walk.descendants(resolved)
        ):
            raise UnsupportedError("an extent that depends on more than scalars", claim.span)
        return resolved

    def segment(s: Segment) -> Segment:
        content = (
            _concrete(s.content, entry.fixed) if isinstance(s.content, Variable) else s.content
        )
        return replace(s, count=size(s.count), content=content)

    block: Term = _ONE
    for o in entry.objects:
        copies = o.copies and size(o.copies)
        segments = tuple(map(segment, o.segments))
        yield replace(o, count=size(o.count), segments=segments, block=block, copies=copies)
        taken = _ONE if copies is None else t.Binary(t.Operator.MAX, _ZERO, copies)
        block = _simplify(build.plus(block, taken), {})
