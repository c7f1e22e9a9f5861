"""C's types on LP64. Qualifiers and typedefs are already resolved."""

from __future__ import annotations

from dataclasses import dataclass, field

from certgen.tree import Expr, IntType, Precision


@dataclass(frozen=True, slots=True)
class Void:
    pass


@dataclass(frozen=True, slots=True)
class Complex:
    precision: Precision


@dataclass(frozen=True, slots=True)
class Pointer:
    target: CType
    to_const: bool = False


@dataclass(frozen=True, slots=True)
class Array:
    """The length of a variable-length array is an expression over registers that never change.

    In a parameter's type it is over the parameters, and means their values on entry.
    """

    element: CType
    length: int | Expr | None


@dataclass(frozen=True, slots=True)
class Member:
    name: str
    type: CType
    offset: int


@dataclass(eq=False, slots=True)
class Struct:
    """Compared by identity, and filled in when its definition is met."""

    tag: str
    members: tuple[Member, ...] | None = field(default=None, repr=False)
    size: int = 0
    alignment: int = 1


@dataclass(frozen=True, slots=True)
class FunctionType:
    result: CType
    parameters: tuple[CType, ...]
    variadic: bool = False


@dataclass(frozen=True, slots=True)
class Unsupported:
    """A union, or another type that may be declared but not used."""

    description: str


CType = Void | IntType | Precision | Complex | Pointer | Array | Struct | FunctionType | Unsupported
