"""Source positions, and the errors that users see."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """A position in a user's file. A line or column of 0 is not known."""

    file: str
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)


class CertgenError(Exception):
    """The root of every error that is reported to users. Any other exception is our bug."""

    def __init__(self, message: str, span: Span | None = None, help: str = "") -> None:
        super().__init__(message, span, help)
        self.message = message
        self.span = span
        self.help = help

    def __str__(self) -> str:
        return f"{self.span}: {self.message}" if self.span else self.message


class InputError(CertgenError):
    """Bad usage, or a file that is unreadable, malformed or contradictory. Exits 2."""


class UnsupportedError(CertgenError):
    """Valid input that certgen cannot handle. The claims that reach it are `unknown`."""
