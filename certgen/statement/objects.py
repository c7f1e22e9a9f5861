"""Memory and arguments on entry, as data: the twins of `segment` and `object` in `Spec/Call.v`.

Counts and block numbers are integer terms over `Entry.variables`, with no reads. They are
`Number`s wherever the instance decides them; `build.integer_value` evaluates the others.
"""

from dataclasses import dataclass
from enum import Enum

from certgen import ctype, tree
from certgen.contract.terms import Number, Place, Term, Variable


class Storage(Enum):
    DECLARED = "Declared"
    READ_ONLY = "ReadOnly"


@dataclass(frozen=True, slots=True)
class Entries:
    """Any values: a function of the cell's index, after the copy's index if there are copies."""

    name: str
    type: tree.IntType | tree.Precision
    indices: int = 1


@dataclass(frozen=True, slots=True)
class Pointers:
    """Cell `i` of copy `r` points to the start of copy `r * count + i` of `objects[target]`."""

    target: int


@dataclass(frozen=True, slots=True)
class Callback:
    """The address of a contract's function. `name` is a key of `Entry.callbacks`."""

    name: str


@dataclass(frozen=True, slots=True)
class Opaque:
    """A pointer that may hold anything. Coq leaves it unset, so a run that reads it proves nothing.

    Such a run refutes nothing either.
    """


Argument = Variable | Number | Pointers | Callback
Content = Argument | Entries | Opaque
"""A `Variable` or a `Number` fills a segment of one cell."""


@dataclass(frozen=True, slots=True)
class Segment:
    type: tree.Scalar
    first: int
    stride: int
    count: Term
    content: Content


@dataclass(frozen=True, slots=True)
class Object:
    name: str
    """As C spells it, for messages."""
    pointer: Place
    """Where it starts. An `Extent` for it has this `pointer`."""
    storage: Storage
    element: ctype.CType
    """Never an array: arrays of several dimensions are flat."""
    unit: int
    """The size of `element`."""
    count: Term
    segments: tuple[Segment, ...]
    block: Term
    """The block of its first copy. Without copies, that is its position in `objects`, from 1."""
    copies: Term | None = None
    """The rows of a `double **` are one object with copies. Such objects come last."""
    stated: bool = True
    """False when no extent says how far it reaches: it then has no cells, or one struct
    if the contract speaks of no other.
    """
    initialised: bool = False
    """A global that has no segments, and gets its values from `Entry.setup`."""

    @property
    def axis(self) -> object:
        """Equal for arrays that one size may bound. A table and its rows have a size each."""
        is_table = isinstance(self.element, ctype.Pointer)
        return self.element if is_table else self.copies is not None
