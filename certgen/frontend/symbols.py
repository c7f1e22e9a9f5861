"""What a name can stand for."""

from __future__ import annotations

from collections import ChainMap
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from certgen.ctype import CType, FunctionType
from certgen.errors import Span, UnsupportedError
from certgen.frontend.layout import is_unprototyped
from certgen.frontend.model import InMemory, InRegisters, Known
from certgen.frontend.syntax import Declaration, Node

if TYPE_CHECKING:
    from certgen.frontend.unit import Unit


@dataclass(frozen=True)
class TypeName:
    """A typedef, or a tag, which is entered as `struct x` or `enum x`."""

    type: CType
    is_const: bool = False


@dataclass(frozen=True)
class Automatic:
    """A local or a parameter."""

    place: InRegisters | InMemory
    known: Known | None = None


@dataclass(eq=False)
class Static:
    """A global or a static local."""

    name: str
    type: CType
    is_const: bool
    is_private: bool
    """Whether it is `static`."""
    span: Span
    unit: Unit
    scope: Scope
    """In which its initialiser is read."""
    usage_key: Node
    initialiser: Node | None = None
    is_defined: bool = False
    key: str = ""
    """In `Program.globals`."""


@dataclass(eq=False)
class Definition:
    """A function with a body."""

    name: str
    type: FunctionType
    span: Span
    unit: Unit
    node: Node
    declaration: Declaration
    key: str = ""
    """In `Program.functions`."""


@dataclass(eq=False)
class FunctionName:
    name: str
    is_private: bool = False
    declared: list[tuple[int, FunctionType]] = field(default_factory=list)
    """The position and the type of each declaration."""
    definition: Definition | None = None

    def type_at(self, position: int) -> FunctionType | None:
        """None if a call there declares it implicitly."""
        visible = [type for start, type in self.declared if start <= position]
        return min(visible, key=is_unprototyped, default=None)


Symbol = TypeName | Known | Automatic | Static | FunctionName | UnsupportedError
"""`Known` is an enum constant. An error is raised when the name is used."""

Scope = ChainMap[str, Symbol]
