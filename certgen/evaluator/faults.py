"""The two ways in which a run ends early.

`UndefinedBehaviour` refutes every claim of the function. `errors.UnsupportedError` means that the
run left the dialect or met a limit, which says nothing about the claims.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from certgen.errors import CertgenError, Span, UnsupportedError


class UndefinedBehaviour(CertgenError):
    """Something that C leaves undefined, a failed `assert`, or a data race.

    Whoever finds the fault gives the message and the related lines. The machine adds the rest.
    """

    def __init__(self, message: str, related: tuple[tuple[Span, str], ...] = ()) -> None:
        super().__init__(message)
        self.related = related
        self.callers: tuple[Span, ...] = ()
        self.values: Mapping[str, int] = {}
        """The integer locals of the function at fault."""

    @property
    def blame(self) -> tuple[Span, ...]:
        own = (self.span,) if self.span else ()
        return (*own, *(span for span, _ in self.related), *self.callers)

    @property
    def notes(self) -> tuple[str, ...]:
        values = ", ".join(f"{name} = {value}" for name, value in self.values.items())
        return (
            *([f"at that moment, {values}"] if values else []),
            *(f"{what} at {span}" for span, what in self.related),
        )


class UninitialisedRead(UndefinedBehaviour):
    pass


class LimitReached(UnsupportedError):
    pass


@dataclass(frozen=True, slots=True)
class Limits:
    steps: int = 40_000_000
    """Loop iterations and calls."""
    bytes: int = 1 << 30
    """Of the objects that are alive at one time."""
    cells: int = 8_000_000
    """Scalars that those objects hold."""
