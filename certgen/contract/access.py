"""C's side of a contract: what its names, subscripts and members denote. Trusted."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice

from certgen import ctype, tree
from certgen.contract import build, complex_parts, layout, numbers, subtrees
from certgen.contract import terms as t
from certgen.contract.syntax import Syntax
from certgen.contract.terms import Moment, Place, Term
from certgen.errors import UnsupportedError
from certgen.frontend.model import Binding, InMemory, InRegisters, Known, Subject

RESULT = "\\result"


@dataclass(frozen=True, slots=True)
class Stored:
    """An object in memory."""

    type: ctype.CType
    place: Place


@dataclass(frozen=True, slots=True)
class Address:
    target: ctype.CType
    place: Place


@dataclass(frozen=True, slots=True)
class Packed:
    """A struct, or an array in one, that is held scalar by scalar."""

    type: ctype.CType
    scalars: tuple[Term | Address, ...]


CValue = Term | Stored | Address | Packed


class Access:
    """Before a function, a parameter means its value on entry. In the body, its value there."""

    def __init__(self, subject: Subject, in_body: bool) -> None:
        self.subject = subject
        function = subject.program.functions[subject.name]
        changed = set(subtrees.assigned(function)) if in_body else set()
        self.entry_names = {
            register: name
            for p in subject.parameters
            for register, (name, _) in zip(
                p.registers, layout.scalars(layout.decayed(p.type), p.name), strict=False
            )
            if register not in changed
        }
        self.lengths: Mapping[tree.Register, Term] = {
            register: self._number(register)
            for register in (subtrees.registers(function) if in_body else self.entry_names)
            if isinstance(register.type, tree.IntType)
        }

    def bound(self, binding: Binding, node: Syntax) -> CValue:
        match binding:
            case Known(_, value):
                return numbers.known_term(value)
            case InMemory(type, tree.GlobalAddress(name)):
                if name not in self.subject.program.globals:
                    raise UnsupportedError(f"`{name}` is not part of the program", node.span)
                return Stored(type, t.Start(name, is_global=True))
            case InMemory(type, tree.Var(register)):
                return Stored(type, t.Held(register))
            case InRegisters(type, registers):
                return self._held(layout.decayed(type), registers, node)
        raise AssertionError(binding)

    def result(self, node: Syntax) -> CValue:
        if isinstance(self.subject.result, ctype.Void):
            raise node.error(f"`{self.subject.name}` returns nothing")
        scalars = layout.scalars(self.subject.result, RESULT)
        registers = tuple(
            tree.Register(number, name, _scalar(type))
            for number, (name, type) in enumerate(scalars, start=1)
        )
        return self._held(self.subject.result, registers, node)

    def _held(
        self, type: ctype.CType, registers: tuple[tree.Register, ...], node: Syntax
    ) -> CValue:
        types = [inner for _, inner in layout.scalars(type, "")]
        if len(types) != len(registers) or any(isinstance(i, ctype.Unsupported) for i in types):
            raise UnsupportedError(f"the type of `{node.text}`", node.span)
        scalars = tuple(
            Address(inner.target, self._pointer(r))
            if isinstance(inner, ctype.Pointer)
            else self._number(r)
            for inner, r in zip(types, registers, strict=True)
        )
        return _packed(type, scalars)

    def _number(self, register: tree.Register) -> Term:
        if name := self.entry_names.get(register):
            return t.Variable(name, build.scalar_sort(register.type))
        return t.Local(register)

    def _pointer(self, register: tree.Register) -> Place:
        name = self.entry_names.get(register)
        return t.Start(name, is_global=False) if name else t.Held(register)

    def span_of(self, type: ctype.CType, count: Term, node: Syntax) -> tuple[int, Term]:
        """`count` objects of a type, as a unit in bytes and a number of units."""
        unit = layout.fixed_size(type)
        if unit is not None:
            return unit, count
        unit = layout.fixed_size(layout.innermost(type))
        if unit is None:
            raise node.error(f"`{node.text}` goes through a pointer to a type that has no size")
        return unit, build.times(count, layout.element_count(type, self.lengths))

    def shifted(self, address: Address, count: Term, node: Syntax) -> Address:
        return Address(
            address.target, t.Plus(address.place, *self.span_of(address.target, count, node))
        )

    def element(self, value: object, index: Term, node: Syntax) -> CValue:
        match value, index:
            case Packed(ctype.Array(element, int(length)), scalars), t.Number(at) if (
                0 <= at < length
            ):
                width = len(scalars) // length
                return _packed(element, scalars[int(at) * width : (int(at) + 1) * width])
            case Packed(ctype.Array()), _:
                raise UnsupportedError("this subscript in a struct that is a value", node.span)
        address = self.shifted(pointer(value, node), index, node)
        return Stored(address.target, address.place)


def _scalar(type: ctype.CType) -> tree.Scalar:
    return type if isinstance(type, tree.IntType | tree.Precision) else tree.PointerType.POINTER


def _packed(type: ctype.CType, scalars: tuple[Term | Address, ...]) -> CValue:
    return (
        Packed(type, scalars)
        if isinstance(type, ctype.Struct | ctype.Array | ctype.Complex)
        else scalars[0]
    )


def is_pointer(value: object) -> bool:
    return isinstance(value, Address) or (
        isinstance(value, Stored) and isinstance(value.type, ctype.Array | ctype.Pointer)
    )


def pointer(value: object, node: Syntax) -> Address:
    match value:
        case Address():
            return value
        case Stored(ctype.Array(element), place):
            return Address(element, place)
        case Stored(ctype.Pointer(target), place):
            return Address(target, t.Follow(place))
    raise node.error(f"`{node.text}` needs an array or a pointer")


def member(value: object, name: Syntax) -> CValue:
    if isinstance(value, Stored | Packed) and isinstance(value.type, ctype.Struct):
        scalars = iter(value.scalars if isinstance(value, Packed) else ())
        for spelling, type, offset in layout.parts(value.type):
            if isinstance(value, Packed):
                own = tuple(islice(scalars, len(list(layout.scalars(type, "")))))
                if spelling == name.text:
                    return _packed(type, own)
            elif spelling == name.text:
                return Stored(type, _moved(value.place, offset))
        raise name.error(f"this struct has no member `{name.text}`")
    if isinstance(value, Stored | Packed) and isinstance(value.type, ctype.Unsupported):
        raise UnsupportedError(value.type.description, name.span)
    raise name.error(f"`{name.text}` is asked of something that is not a struct")


def _moved(place: Place, offset: int) -> Place:
    return t.Plus(place, 1, build.integer(offset)) if offset else place


def number(value: object, moment: Moment, node: Syntax) -> Term:
    """The number in a C value."""
    match value:
        case Stored(tree.IntType() | tree.Precision() as scalar, place):
            return t.Read(scalar, place, moment)
        case Stored(ctype.Complex(precision), place):
            imaginary = t.Read(precision, _moved(place, precision.size), moment)
            return complex_parts.joined(t.Read(precision, place, moment), imaginary)
        case Packed(ctype.Complex(), (real, imaginary)):
            return complex_parts.joined(number(real, moment, node), number(imaginary, moment, node))
        case Stored(ctype.Unsupported(description)):
            raise UnsupportedError(description, node.span)
    if isinstance(value, t.Term):
        return value
    raise node.error(f"`{node.text}` is not a number")


def root(place: Place) -> Place:
    """The pointer that a place is an offset from."""
    return root(place.base) if isinstance(place, t.Plus) else place
