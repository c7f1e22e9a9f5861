"""The object that `--json` prints. Fields that do not apply are left out."""

import json

from certgen.errors import Span
from certgen.inference.model import Finding
from certgen.provers.interface import GrowingMode
from certgen.report.wording import contracts_of
from certgen.results import ClaimResult, Diagnostic, Report

FORMAT = 1


def as_json(report: Report) -> dict[str, object]:
    return {
        "format": FORMAT,
        "claims": [_claim(claim) for claim in report.claims],
        "errors": [_diagnostic(error) for error in report.errors],
        **_present(
            warnings=[_diagnostic(warning) for warning in report.warnings],
            notes=list(report.notes),
            findings=[_finding(finding) for finding in report.findings],
            outputs=[str(output) for output in report.outputs],
        ),
    }


def _present(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}


def _span(span: Span | None) -> dict[str, object]:
    if span is None:
        return {}
    return _present(file=span.file, line=span.line or None, column=span.column or None)


def _diagnostic(diagnostic: Diagnostic) -> dict[str, object]:
    return _span(diagnostic.span) | _present(
        message=diagnostic.message, kind=diagnostic.problem, help=diagnostic.help
    )


def _finding(finding: Finding) -> dict[str, object]:
    return _present(
        function=finding.function,
        **_span(finding.span),
        meaning=finding.meaning,
        notes=list(finding.notes),
        contracts=[{"line": line, "text": text} for line, text in contracts_of(finding)],
    )


def _growing_mode(mode: GrowingMode) -> dict[str, object]:
    return {
        "wavelengths": list(mode.wavelengths),
        "factor": mode.factor,
        "modulus": mode.modulus,
        "parameters": {name: str(value) for name, value in mode.parameters.items()},
    }


def _claim(claim: ClaimResult) -> dict[str, object]:
    return _present(
        function=claim.function,
        name=claim.name,
        instance=dict(claim.instance),
        verdict=claim.verdict.value,
        text=claim.text,
        **_span(claim.span),
        hypotheses=list(claim.hypotheses),
        conditions=list(claim.conditions),
        requires=list(claim.requires),
        constants={term: str(constant) for term, constant in claim.constants.items()},
        bound=claim.bound,
        blame=[_span(span) for span in claim.blame],
        witness=json.loads(json.dumps(claim.witness), parse_constant=str),  # JSON has no NaN.
        growing_mode=claim.growing_mode and _growing_mode(claim.growing_mode),
        reason=claim.reason,
        notes=list(claim.notes),
        help=claim.help,
        reproducer=claim.reproducer and str(claim.reproducer),
    )
