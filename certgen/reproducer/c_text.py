"""Types and numbers, spelt in C without any of the user's names or headers."""

import math
from collections.abc import Iterator
from fractions import Fraction

from certgen import ctype, tree
from certgen.contract import layout
from certgen.errors import UnsupportedError
from certgen.reproducer.witness import fraction
from certgen.tree import IntType, Precision

_REALS = {Precision.SINGLE: "float", Precision.DOUBLE: "double", Precision.EXTENDED: "long double"}
_WIDTHS = {1: "char", 2: "short", 4: "int", 8: "long"}


def declaration(type: ctype.CType | tree.Scalar, name: str = "") -> str:
    """A struct becomes an anonymous one of the same layout, and any pointer a `void *`."""
    match type:
        case IntType.BOOL:
            base = "_Bool"
        case IntType():
            sign = "unsigned " if not type.signed else "signed " if type.size == 1 else ""
            base = sign + _WIDTHS[type.size]
        case Precision():
            base = _REALS[type]
        case ctype.Complex(precision):
            base = f"{_REALS[precision]} _Complex"
        case ctype.Pointer() | tree.PointerType():
            return f"void *{name}"
        case ctype.Void():
            base = "void"
        case ctype.Array(element, int(length)):
            return declaration(element, f"{name}[{length}]")
        case ctype.Struct(members=tuple(members)):
            inner = "".join(f"{declaration(m.type, f'm{n}')}; " for n, m in enumerate(members))
            base = f"struct {{ {inner}}}"
        case _:
            raise UnsupportedError("a type that a reproducer cannot spell")
    return f"{base} {name}".rstrip()


def scalars(type: ctype.CType, start: int = 0) -> Iterator[tuple[int, tree.Scalar]]:
    """The offset and type of each scalar, in order."""
    match type:
        case IntType() | Precision():
            yield start, type
        case ctype.Pointer():
            yield start, tree.PointerType.POINTER
        case ctype.Array(element, int(length)) if size := layout.fixed_size(element):
            for index in range(length):
                yield from scalars(element, start + index * size)
        case _:
            for _, inner, offset in layout.parts(type):
                yield from scalars(inner, start + offset)


def cell(type: tree.Scalar, address: str, offset: int | str = 0) -> str:
    at = f"(char *){address} + {offset}" if offset else address
    return f"*({declaration(type, '*')})({at})"


def number(value: object) -> str:
    """A literal for a number of a witness or of a contract."""
    match value:
        case int():
            suffix = "" if abs(value) < 1 << 31 else "L" if abs(value) < 1 << 63 else "UL"
            return f"{int(value)}{suffix}" if abs(value) < 1 << 64 else f"{value}.0L"
        case float() if math.isfinite(value):
            return repr(value)
        case Fraction():
            whole = f"{value.numerator}.0L"
            return whole if value.denominator == 1 else f"({whole}/{value.denominator}.0L)"
        case str():
            return number(fraction(value))
        case [real, imaginary]:
            return f"({number(real)} + {number(imaginary)} * 1.0iL)"
    raise UnsupportedError(f"a witness holds {value!r:.40} where a number should be")


def string(text: str) -> str:
    def escaped(byte: int) -> str:
        return chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?' else f"\\{byte:03o}"

    return '"' + "".join(map(escaped, text.encode(errors="replace"))).replace("\\134", "\\\\") + '"'
