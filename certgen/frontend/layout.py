"""Sizes, alignments and layouts on LP64."""

from collections.abc import Iterator

from certgen import tree
from certgen.ctype import Array, Complex, CType, FunctionType, Member, Pointer, Struct, Unsupported
from certgen.errors import UnsupportedError
from certgen.tree import IntType, PointerType, Precision


def size_of(type: CType) -> int:
    """Of a type whose size is fixed."""
    match type:
        case IntType() | Precision():
            return type.size
        case Pointer():
            return PointerType.POINTER.size
        case Complex(precision):
            return 2 * precision.size
        case Array(element, int(length)):
            return length * size_of(element)
        case Struct(members=tuple()):
            return type.size
    raise unusable(type)


def alignment_of(type: CType) -> int:
    match type:
        case Array(element):
            return alignment_of(element)
        case Complex(precision):
            return precision.size
        case Struct(members=tuple()):
            return type.alignment
    return size_of(type)


def unusable(type: CType) -> UnsupportedError:
    match type:
        case Unsupported(description):
            return UnsupportedError(f"{description} is not supported")
        case Struct(tag):
            return UnsupportedError(f"struct {tag} is incomplete or has an unsupported member")
    return UnsupportedError("an object of unknown size is not supported")


def lay_out(struct: Struct, fields: list[tuple[str, CType]]) -> None:
    members, end, alignment = [], 0, 1
    for name, type in fields:
        offset = _round_up(end, alignment_of(type))
        is_flexible = isinstance(type, Array) and type.length is None
        members.append(Member(name, type, offset))
        end = offset + (0 if is_flexible else size_of(type))
        alignment = max(alignment, alignment_of(type))
    struct.members, struct.alignment = tuple(members), alignment
    struct.size = _round_up(end, alignment)


def _round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


def members_of(type: CType) -> tuple[Member, ...]:
    if isinstance(type, Struct) and type.members is not None:
        return type.members
    raise unusable(type)


def find_member(type: CType, name: str) -> Member | None:
    """Looks inside anonymous members too."""
    for member in members_of(type):
        if member.name == name:
            return member
        if not member.name and (inner := find_member(member.type, name)):
            return Member(name, inner.type, member.offset + inner.offset)
    return None


def scalars_of(
    type: CType, offset: int = 0, path: str = ""
) -> Iterator[tuple[int, tree.Scalar, str]]:
    """The offset, the type and the spelling (such as `.x[2]`) of each scalar, in order."""
    match type:
        case IntType() | Precision():
            yield offset, type, path
        case Pointer():
            yield offset, PointerType.POINTER, path
        case Complex(precision):
            yield offset, precision, f"{path}.re"
            yield offset + precision.size, precision, f"{path}.im"
        case Array(element, int() | None as length):
            for index in range(length or 0):
                yield from scalars_of(
                    element, offset + index * size_of(element), f"{path}[{index}]"
                )
        case _:
            for member in members_of(type):
                yield from scalars_of(member.type, offset + member.offset, f"{path}.{member.name}")


def scalar_types(type: CType) -> set[tree.Scalar]:
    if isinstance(type, Array):
        return scalar_types(type.element)
    if isinstance(type, Struct):
        return {scalar for member in members_of(type) for scalar in scalar_types(member.type)}
    return {scalar for _, scalar, _ in scalars_of(type)}


def holds_array(type: CType) -> bool:
    if isinstance(type, Struct):
        return any(holds_array(member.type) for member in members_of(type))
    return isinstance(type, Array)


def decayed(type: CType) -> CType:
    """The type that a parameter really has."""
    if isinstance(type, Array):
        return Pointer(type.element)
    return Pointer(type) if isinstance(type, FunctionType) else type


def is_unprototyped(type: FunctionType) -> bool:
    return type.variadic and not type.parameters


def are_compatible(one: CType, other: CType) -> bool:
    """Whether what is held as `one` can be used as `other`, perhaps in another file."""
    match one, other:
        case Pointer(FunctionType() as first), Pointer(FunctionType() as second):
            return are_compatible(first, second)
        case Pointer(), Pointer():
            return True
        case Array(), Array():
            are_fixed = isinstance(one.length, int) and isinstance(other.length, int)
            is_same_length = not are_fixed or one.length == other.length
            return is_same_length and are_compatible(one.element, other.element)
        case Struct(members=tuple(first)), Struct(members=tuple(second)):
            return one is other or all_compatible([m.type for m in first], [m.type for m in second])
        case FunctionType(), FunctionType():
            is_open = is_unprototyped(other)
            return are_compatible(one.result, other.result) and (
                is_open or all_compatible(list(one.parameters), list(other.parameters))
            )
    return one == other


def all_compatible(one: list[CType], other: list[CType]) -> bool:
    return len(one) == len(other) and all(map(are_compatible, one, other))
