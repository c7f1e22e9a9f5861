"""From the provers' outcomes to the verdicts that users see."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from certgen.certificate.attempts import Attempt, Certified
from certgen.contract.printing import show
from certgen.errors import Span
from certgen.provers.interface import Refuted, Unknown
from certgen.results import ClaimResult, Diagnostic, Report, Verdict


def result_of(attempt: Attempt, *, checked: bool) -> ClaimResult:
    """`checked` says that Coq has accepted the proof, if there is one."""
    result, outcome = _judged(attempt, checked), attempt.outcome
    mode = (outcome.proof if isinstance(outcome, Certified) else outcome).growing_mode
    return replace(result, growing_mode=mode, notes=(*result.notes, str(mode))) if mode else result


def _judged(attempt: Attempt, checked: bool) -> ClaimResult:
    claim, outcome = attempt.claim, attempt.outcome
    result = ClaimResult(
        claim.subject.name,
        claim.name,
        claim.instance,
        Verdict.UNKNOWN,
        claim.text,
        claim.span,
        tuple(show(h.term, claim.subject) for h in claim.hypotheses),
    )
    match outcome:
        case Unknown():
            blame = (outcome.span or claim.span,)
            return replace(result, reason=outcome.reason, blame=blame, help=outcome.help)
        case Refuted():
            return replace(
                result,
                verdict=Verdict.REFUTED,
                reason=outcome.reason,
                blame=outcome.blame,
                witness=outcome.witness,
                notes=outcome.notes,
                help=outcome.help,
                reproducer=Path(attempt.reproducer_path) if attempt.reproducer else None,
            )
        case Certified():
            lacking = outcome.requires
            holds = Verdict.PROVED if checked else Verdict.EMITTED
            return replace(
                result,
                verdict=Verdict.CONDITIONAL if lacking else holds,
                conditions=outcome.conditions,
                requires=lacking,
                reason=f"holds only with {' and '.join(lacking)}" if lacking else "",
                help="\n".join(f"add `requires {line};`" for line in lacking),
                constants=outcome.proof.constants,
                bound=outcome.proof.bound,
                notes=outcome.proof.notes,
            )


def relocated(report: Report, paths: Mapping[str, str], certificate: Path) -> Report:
    """Turns the names of a certificate's sources into the paths that the user knows."""

    def move(span: Span) -> Span:
        return replace(span, file=paths.get(os.path.normpath(span.file), span.file))

    def moved(diagnostics: tuple[Diagnostic, ...]) -> tuple[Diagnostic, ...]:
        return tuple(replace(d, span=d.span and move(d.span)) for d in diagnostics)

    return replace(
        report,
        claims=tuple(
            replace(
                claim,
                span=move(claim.span),
                blame=tuple(map(move, claim.blame)),
                reproducer=claim.reproducer and certificate / claim.reproducer,
            )
            for claim in report.claims
        ),
        findings=tuple(replace(finding, span=move(finding.span)) for finding in report.findings),
        errors=moved(report.errors),
        warnings=moved(report.warnings),
        sources={paths.get(name, name): text for name, text in report.sources.items()},
    )
