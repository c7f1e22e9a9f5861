"""What a prover is given, and what it answers.

A prover works in two steps. `search` finds hints, which a certificate stores as data. `render`
turns hints into Coq and SMT-LIB text, quickly and always to the same bytes, so that
`certgen check` can regenerate that text and need not trust it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Generic, Protocol, TypeVar

from certgen.contract.model import Claim, Frame
from certgen.errors import Span, UnsupportedError
from certgen.provers.figures import Figure

Hints = TypeVar("Hints")
"""Frozen dataclasses, tuples, enums, integers, fractions and identifiers: never Coq text."""


@dataclass(frozen=True, slots=True)
class Found(Generic[Hints]):
    frame: Frame
    hints: Hints


@dataclass(frozen=True, slots=True)
class GrowingMode:
    """A wave that each time step amplifies, away from the boundary."""

    wavelengths: tuple[int, ...]
    """In cells, along each axis. 0 where the wave is constant."""
    factor: str
    """In the syntax of contracts. Its modulus, where it is complex."""
    modulus: float
    parameters: Mapping[str, Fraction]
    """Values that the contract allows, at which the factor has that modulus."""

    def __str__(self) -> str:
        lengths = " by ".join(str(length or "unlimited") for length in self.wavelengths)
        values = ", ".join(f"{name} = {value}" for name, value in self.parameters.items())
        return (
            f"growing mode: each step multiplies the wave of length {lengths} cells by "
            f"{self.factor}, of size {self.modulus:.4g}" + (f" for {values}" if values else "")
        )


@dataclass(frozen=True, slots=True)
class Refuted:
    reason: str
    blame: tuple[Span, ...]
    """The likeliest line first."""
    witness: Mapping[str, object]
    """A concrete input, as JSON values."""
    notes: tuple[str, ...] = ()
    help: str = ""
    figures: tuple[Figure, ...] = ()
    growing_mode: GrowingMode | None = None


@dataclass(frozen=True, slots=True)
class Unknown:
    reason: str
    span: Span | None = None
    help: str = ""
    growing_mode: GrowingMode | None = None


class NotProved(UnsupportedError):
    """A failure of which more is known than its reason."""

    def __init__(self, unknown: Unknown) -> None:
        super().__init__(unknown.reason, unknown.span, unknown.help)
        self.unknown = unknown


class BoundNotMet(UnsupportedError):
    def __init__(self, best: Fraction) -> None:
        super().__init__(
            f"the best bound that certgen can prove is {float(best):.3g}",
            help="claim that number, or narrow the ranges of the inputs",
        )


@dataclass(frozen=True, slots=True)
class Query:
    """A stand-alone SMT-LIB file in which every `check-sat` must answer `unsat`."""

    name: str
    text: str


@dataclass(frozen=True, slots=True)
class Proof:
    imports: tuple[str, ...]
    """Modules of the library, such as `Spectral.CheckSolver`."""
    text: str
    """Coq text that ends in `Theorem holds : <statement>`. It gets a module of its own."""
    exports: tuple[str, ...] = ()
    """Further theorems in `text`, whose assumptions are audited too."""
    queries: tuple[Query, ...] = ()
    notes: tuple[str, ...] = ()
    """What was found, for people: the chain, the stencil, the error budget."""
    constants: Mapping[str, Fraction] = field(default_factory=dict)
    bound: float | None = None
    growing_mode: GrowingMode | None = None
    """What the frame's further `requires` rule out."""
    figures: tuple[Figure, ...] = ()
    runs: tuple[str, ...] = ()
    """Costly, self-contained parts of `text`. Coq checks one once, however many proofs have it."""


class Prover(Protocol[Hints]):
    @property
    def name(self) -> str: ...

    @property
    def hints_type(self) -> type[Hints]: ...

    def accepts(self, claim: Claim) -> bool:
        """Whether the claim is of this prover's kind."""

    def search(self, claim: Claim) -> Found[Hints] | Refuted | Unknown:
        """May also raise `UnsupportedError`, which means `Unknown`, or `InputError`."""

    def render(self, claim: Claim, found: Found[Hints], statement: str) -> Proof:
        """`statement` is the qualified Coq name of the claim's statement."""
