"""SARIF 2.1.0, which code-scanning services read."""

import os
from pathlib import Path
from urllib.parse import quote

from certgen import __version__
from certgen.errors import Span
from certgen.results import ClaimResult, Diagnostic, Problem, Report, Verdict

_RULES = {
    Verdict.REFUTED: "A concrete input shows that the claim is false.",
    Verdict.CONDITIONAL: "The claim holds only with a further requirement.",
    Verdict.UNKNOWN: "The claim is neither proved nor refuted.",
    Problem.INPUT: "A file or an argument is malformed.",
    Problem.TOOL: "A tool that certgen needs is missing or broken.",
    Problem.INTERNAL: "certgen has a bug.",
    Problem.STALE: "A source has changed since its certificate was emitted.",
    Problem.ALTERED: "A certificate is not what certgen wrote.",
    Problem.UNSUPPORTED: "The code uses a construct that certgen cannot handle.",
    "warning": "Something deserves a look, though it changes no verdict.",
}


def as_sarif(report: Report) -> dict[str, object]:
    """A claim that holds is no finding, since scanners show every result as an alert."""
    rules = [{"id": str(rule), "shortDescription": {"text": text}} for rule, text in _RULES.items()]
    run = {
        "tool": {"driver": {"name": "certgen", "version": __version__, "rules": rules}},
        "invocations": [
            {"executionSuccessful": report.exit_status != 2, "exitCode": report.exit_status}
        ],
        "results": [
            *(_claim(claim) for claim in report.claims if claim.verdict in _RULES),
            *map(_diagnostic, (*report.errors, *report.warnings)),
        ],
    }
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    }


def _claim(claim: ClaimResult) -> dict[str, object]:
    first, *others = dict.fromkeys([*claim.blame, claim.span])
    return {
        "ruleId": claim.verdict.value,
        "level": "error" if claim.verdict is Verdict.REFUTED else "warning",
        "message": _message(f"{claim.title}: {claim.reason}", claim.help),
        "locations": [_location(first)],
        "relatedLocations": [{"id": n, **_location(span)} for n, span in enumerate(others, 1)],
    }


def _diagnostic(diagnostic: Diagnostic) -> dict[str, object]:
    return {
        "ruleId": str(diagnostic.problem or "warning"),
        "level": "error" if diagnostic.problem else "warning",
        "message": _message(diagnostic.message, diagnostic.help),
        "locations": [_location(diagnostic.span)] if diagnostic.span else [],
    }


def _message(*lines: str) -> dict[str, str]:
    """Square brackets would start a link."""
    text = "\n".join(filter(None, lines))
    return {"text": text.replace("[", "\\[").replace("]", "\\]")}


def _location(span: Span) -> dict[str, object]:
    path = Path(span.file)
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(span.file))
    place: dict[str, object] = {"artifactLocation": {"uri": uri}}
    if span.line:
        place["region"] = {"startLine": span.line} | (
            {"startColumn": span.column} if span.column else {}
        )
    return {"physicalLocation": place}
