"""What a command answers: the objects behind `--json`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from pathlib import Path

from certgen.errors import Span
from certgen.inference.model import Finding
from certgen.provers.interface import GrowingMode


class Verdict(StrEnum):
    PROVED = "proved"
    EMITTED = "emitted"
    REFUTED = "refuted"
    CONDITIONAL = "conditional"
    UNKNOWN = "unknown"


class Problem(StrEnum):
    INPUT = "input"
    TOOL = "tool"
    INTERNAL = "internal"
    STALE = "stale"
    ALTERED = "altered"
    UNSUPPORTED = "unsupported"


_EXIT_STATUS: dict[StrEnum, int] = {
    Verdict.PROVED: 0,
    Verdict.EMITTED: 0,
    Verdict.REFUTED: 1,
    Verdict.CONDITIONAL: 3,
    Verdict.UNKNOWN: 3,
    Problem.INPUT: 2,
    Problem.TOOL: 2,
    Problem.INTERNAL: 2,
    Problem.STALE: 1,
    Problem.ALTERED: 1,
    Problem.UNSUPPORTED: 3,
}


@dataclass(frozen=True, slots=True)
class Diagnostic:
    message: str
    span: Span | None = None
    help: str = ""
    problem: Problem | None = None
    """None for a warning."""


@dataclass(frozen=True, slots=True)
class ClaimResult:
    function: str
    name: str
    instance: Mapping[str, int]
    verdict: Verdict
    text: str
    span: Span
    hypotheses: tuple[str, ...]
    """Those of the contract."""
    conditions: tuple[str, ...] = ()
    """What the theorem assumes beyond the contract."""
    requires: tuple[str, ...] = ()
    """What a `conditional` claim's contract lacks."""
    constants: Mapping[str, Fraction] = field(default_factory=dict)
    bound: float | None = None
    blame: tuple[Span, ...] = ()
    witness: Mapping[str, object] = field(default_factory=dict)
    reason: str = ""
    notes: tuple[str, ...] = ()
    help: str = ""
    reproducer: Path | None = None
    """A C program that shows a refutation."""
    growing_mode: GrowingMode | None = None

    @property
    def title(self) -> str:
        sizes = ", ".join(f"{name} = {value}" for name, value in self.instance.items())
        return f"{self.function}: {self.name}" + (f" ({sizes})" if sizes else "")


@dataclass(frozen=True, slots=True)
class Report:
    claims: tuple[ClaimResult, ...] = ()
    errors: tuple[Diagnostic, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()
    notes: tuple[str, ...] = ()
    outputs: tuple[Path, ...] = ()
    """The certificate, archive or report that was written."""
    findings: tuple[Finding, ...] = ()
    """What code with no contract computes."""
    sources: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """The files that spans point into, for excerpts."""

    @property
    def exit_status(self) -> int:
        causes = [*(c.verdict for c in self.claims), *(e.problem for e in self.errors if e.problem)]
        return max((_EXIT_STATUS[cause] for cause in causes), key=(0, 3, 1, 2).index, default=0)

    @property
    def ok(self) -> bool:
        return self.exit_status == 0

    def claim(self, name: str) -> ClaimResult:
        """The only claim of that name."""
        found = [claim for claim in self.claims if claim.name == name]
        if len(found) != 1:
            raise KeyError(f"{len(found)} claims are named {name}; errors: {self.errors}")
        return found[0]


def merge(reports: Iterable[Report]) -> Report:
    parts = list(reports)
    return Report(
        tuple(claim for part in parts for claim in part.claims),
        tuple(error for part in parts for error in part.errors),
        tuple(warning for part in parts for warning in part.warnings),
        tuple(note for part in parts for note in part.notes),
        tuple(output for part in parts for output in part.outputs),
        tuple(finding for part in parts for finding in part.findings),
        {name: text for part in parts for name, text in part.sources.items()},
    )
