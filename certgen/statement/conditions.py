"""What a theorem assumes beyond its contract, in the syntax of contracts."""

from collections.abc import Iterable, Sequence

from certgen.contract import build, layout
from certgen.contract import terms as t
from certgen.contract.model import Claim, Extent, Frame
from certgen.contract.printing import show, show_pointer
from certgen.statement import machine, repeatable, rounding
from certgen.statement.entry import entry_of
from certgen.statement.objects import Object, Pointers
from certgen.tree import IntType, Relation

_FEW = 1000


def conditions_of(claim: Claim, frame: Frame) -> tuple[str, ...]:
    subject = claim.subject
    written = [e.pointer for e in claim.extents if not e.is_guess]
    objects = entry_of(claim, frame).objects
    reached = [o for o in objects if not (isinstance(o.pointer, t.Start) and o.pointer.is_global)]
    lines = [_convention(term, claim) for term in frame.conventions]
    lines += [show(term, subject) for term in frame.further_requires]
    lines += [_valid(o, objects, claim) for o in reached if o.pointer not in written]
    if len(reached) > 1 or (reached and (subject.program.globals or reached[0].copies)):
        others = " and the globals" if subject.program.globals else ""
        lines.append(f"{', '.join(o.name for o in reached)}{others} do not overlap")
    if repeatable.is_about_one_run(claim, frame):
        lines += repeatable.CONDITIONS
    elif machine.is_about_the_machine(claim.goal):
        lines += rounding.CONDITIONS
    return tuple(dict.fromkeys([*lines, *subject.assumptions]))


def _convention(term: t.Term, claim: Claim) -> str:
    """`n - 2 does not overflow`, for `n >= -2147483646`."""
    match term:
        case t.Compare(Relation.GE, t.Variable(sort=t.Sort.INT) as size, t.Number(least)):
            for type in (IntType.I32, IntType.I64):
                if 0 < (room := int(least) - type.min) < _FEW:
                    difference = show(build.plus(size, build.integer(-room)), claim.subject)
                    return f"{difference} does not overflow"
    return show(term, claim.subject)


def requires_of(claim: Claim, frame: Frame) -> tuple[str, ...]:
    """What makes the verdict `conditional`: each is the body of a `requires` to add."""
    lacking = [show(term, claim.subject) for term in frame.further_requires]
    if frame.further_extents:
        lacking += _valid_lines(frame.further_extents, claim, entry_of(claim, frame).objects)
    return tuple(lacking)


def _valid_lines(extents: Iterable[Extent], claim: Claim, objects: Sequence[Object]) -> list[str]:
    pointers = [extent.pointer for extent in extents]
    return [_valid(o, objects, claim) for o in objects if o.pointer in pointers]


def _valid(o: Object, objects: Sequence[Object], claim: Claim) -> str:
    if o.count == build.integer(0):
        return f"{o.name} is not null"
    last = show(build.plus(o.count, build.integer(-1)), claim.subject)
    if o.copies is not None:
        row, ranges = _any_row(o, objects, claim)
        names, guard = ", ".join(ranges), " && ".join(ranges.values())
        return f"forall {{int {names} | {guard}}} \\valid({row} + (0..{last}))"
    pointer = show_pointer(o.pointer, claim.subject)
    if _has_rows(o, claim):
        return f"{pointer} has {show(o.count, claim.subject)} cells in all"
    return f"\\valid({pointer})" if last == "0" else f"\\valid({pointer} + (0..{last}))"


def _any_row(o: Object, objects: Sequence[Object], claim: Claim) -> tuple[str, dict[str, str]]:
    """Such as `u[r][r2]`, with the range of each subscript."""
    pointers = Pointers(objects.index(o))
    table, count = next((p, s.count) for p in objects for s in p.segments if s.content == pointers)
    start, ranges = _any_row(table, objects, claim) if table.copies else (table.name, {})
    index = f"r{len(ranges) + 1}" if ranges else "r"
    member = o.name.removeprefix(table.name).removesuffix("[]")
    is_array_member = member.startswith("->") or table.count == build.integer(1)
    row = f"{start}{member}[{index}]" if is_array_member else f"{start}[{index}]{member}"
    return row, {**ranges, index: f"0 <= {index} < {show(count, claim.subject)}"}


def _has_rows(o: Object, claim: Claim) -> bool:
    """Whether it is a parameter such as `double (*a)[2]`, whose count is not of its elements."""
    types = (layout.decayed(p.type) for p in claim.subject.parameters if p.name == o.name)
    return any(getattr(type, "target", o.element) != o.element for type in types)
