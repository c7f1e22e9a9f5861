"""What the front end hands on: each function that has a contract, with the program it reaches."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from certgen import tree
from certgen.ctype import CType
from certgen.errors import Span


@dataclass(frozen=True, slots=True)
class Annotation:
    """One contract comment, or one run of `//@` lines, or one group of a `.spec` file.

    Comment markers and leading `@` are blanked, so the n-th line of `text` is line
    `span.line + n` of the file.
    """

    text: str
    span: Span
    expand: Callable[[list[str]], list[str]]
    """Expands the macros that are defined at this point, in each of the given fragments."""


@dataclass(frozen=True, slots=True)
class InRegisters:
    """A local or parameter that is held scalar by scalar, in the order of its layout."""

    type: CType
    registers: tuple[tree.Register, ...]


@dataclass(frozen=True, slots=True)
class InMemory:
    """An object at `address`: a `GlobalAddress`, or the `Var` that points to a local object."""

    type: CType
    address: tree.GlobalAddress | tree.Var


@dataclass(frozen=True, slots=True)
class Known:
    """An enum constant, or a `const` or unwritten scalar whose initialiser is constant."""

    type: CType
    value: tree.Expr


Binding = InRegisters | InMemory | Known


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    type: CType
    """An array parameter keeps its `Array` type, which gives its declared extent."""
    registers: tuple[tree.Register, ...]


@dataclass(frozen=True, slots=True)
class ScopedAnnotation:
    """An annotation, with the C names that it can see."""

    annotation: Annotation
    scope: Mapping[str, Binding]
    """Before a function, a parameter is bound to its `Parameter.registers`, by position."""
    label: int | None
    """Inside a body, the label of the `Observe` that stands for it."""
    typedefs: Mapping[str, CType] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Subject:
    """A function to certify."""

    name: str
    """Its key in `program.functions`."""
    span: Span
    parameters: tuple[Parameter, ...]
    result: CType
    program: tree.Program
    global_types: Mapping[str, CType]
    annotations: tuple[ScopedAnnotation, ...]
    starts_program: bool
    """Whether it is `main`, so that every global has its initial value."""
    assumptions: tuple[str, ...] = ()
    """What the translation relies on, for `conditions`: readings of literals, library models."""
