"""What the search hands to the Coq checker: the operator chain, and how to write numbers."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from fractions import Fraction

from certgen import tree
from certgen.contract.terms import Term, TransformKind
from certgen.errors import Span


@dataclass(frozen=True, slots=True)
class Const:
    value: Fraction


@dataclass(frozen=True, slots=True)
class Pi:
    pass


@dataclass(frozen=True, slots=True)
class ImaginaryUnit:
    pass


@dataclass(frozen=True, slots=True)
class Parameter:
    index: int
    """A position in `Hints.parameters`."""


@dataclass(frozen=True, slots=True)
class Mode:
    """The wavenumber along an axis, counted from 0.

    It is in `(-n/2, n/2]` on a periodic axis, `[1, n]` on a Dirichlet one and `[0, n)` on a
    Neumann one.
    """

    axis: int


@dataclass(frozen=True, slots=True)
class Add:
    left: Formula
    right: Formula


@dataclass(frozen=True, slots=True)
class Mul:
    left: Formula
    right: Formula


@dataclass(frozen=True, slots=True)
class Div:
    left: Formula
    right: Formula


@dataclass(frozen=True, slots=True)
class Cos:
    angle: Formula


@dataclass(frozen=True, slots=True)
class Sin:
    angle: Formula


@dataclass(frozen=True, slots=True)
class Sqrt:
    radicand: Formula


@dataclass(frozen=True, slots=True)
class IfZero:
    test: Formula
    then: Formula
    otherwise: Formula


Formula = (
    Const | Pi | ImaginaryUnit | Parameter | Mode | Add | Mul | Div | Cos | Sin | Sqrt | IfZero
)


@dataclass(frozen=True, slots=True)
class Dft:
    """Unnormalised, over every axis. `sign` is that of the exponent."""

    sign: int


@dataclass(frozen=True, slots=True)
class Transforms:
    """One unnormalised transform for each axis, where some are sine or cosine transforms.

    Into modes, a solver has `DFT`, `DST1` or `DCT2` for a periodic, Dirichlet or Neumann axis.
    Out of them it has `DFT_PLUS`, `DST1` or `DCT3`.
    """

    kinds: tuple[TransformKind, ...]


@dataclass(frozen=True, slots=True)
class Diag:
    formula: Formula


@dataclass(frozen=True, slots=True)
class Scale:
    formula: Formula


Link = Dft | Transforms | Diag | Scale


class Sign(Enum):
    POSITIVE = "positive"
    NEGATIVE = "negative"
    ZERO = "zero"


@dataclass(frozen=True, slots=True)
class RealParameter:
    """A real `Variable` of `Entry.variables`, or a `Read` on entry, that the run depends on."""

    term: Term
    signs: tuple[Sign, ...]
    """Those that the hypotheses allow."""
    value: tree.Constant | None = None
    """Where a hypothesis fixes it."""
    equals: Term | None = None
    """Where a hypothesis gives it in terms of earlier parameters, as `dx == L/n` does."""
    least: Fraction = Fraction(0)
    """The least size that the hypotheses allow."""
    greatest: Fraction | None = None


@dataclass(frozen=True, slots=True)
class Symbols:
    """What a `solves` equation multiplies each mode by, on either side."""

    on_output: Formula
    on_input: Formula


@dataclass(frozen=True, slots=True)
class Hints:
    root_order: int
    """A multiple of 4, such that every angle that matters is a multiple of `2 pi / root_order`."""
    parameters: tuple[RealParameter, ...]
    square_roots: tuple[tuple[Fraction, Fraction], ...]
    """Pairs `(q, r)` such that `q cos(r pi)` is the value of an irrational `sqrt` in the run."""
    chain: tuple[Link, ...]
    """In order of application. A solver's real output is the real part of the chain's."""
    order_constant: Fraction | None = None
    """For `to order p`: a `c`, at most 1, that bounds every mode's error."""
    facts: tuple[tuple[Term, Formula], ...] = ()
    """The value of each local or lone cell that the goal reads where it stands."""
    shape: tuple[int, ...] = ()
    symbols: Symbols | None = None
    """For the SMT-LIB queries and the report only."""
    lines: tuple[tuple[Span, ...], ...] = ()
    """For people only: where in the source each link is. Empty for a link that is fused."""
