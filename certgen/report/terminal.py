"""A report as text, with diagnostics in the manner of a compiler's."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from certgen.errors import Span
from certgen.inference.model import Finding
from certgen.report.wording import contracts_of, describe_witness
from certgen.results import ClaimResult, Diagnostic, Report, Verdict
from certgen.text import printable, source_lines

_MOST_BLAMED = 3
_LONGEST_LINE = 200
_MARKED = re.compile(r"\w+(?:(?:\.|->)\w+|\[[^][]*\])*|.")


def paragraphs(report: Report) -> Iterator[tuple[str, bool]]:
    """Each piece of text, and whether it is a diagnostic rather than a result."""
    for note in report.notes:
        yield _joined([f"note: {note}"]), False
    for finding in report.findings:
        yield _joined(_finding(finding)), False
    for diagnostic in report.warnings:
        yield _joined(_diagnostic(diagnostic, report.sources)), True
    for claim in report.claims:
        yield _joined(_result(claim)), False
        if claim.verdict not in (Verdict.PROVED, Verdict.EMITTED):
            yield _joined(_explanation(claim, report.sources)), True
    for diagnostic in report.errors:
        yield _joined(_diagnostic(diagnostic, report.sources)), True
    counts = Counter(claim.verdict for claim in report.claims)
    tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])
    written = [f"wrote {output}" for output in report.outputs]
    if tally or written:
        yield _joined(["; ".join(filter(None, [tally, *written]))]), False


def _joined(lines: Iterator[str] | list[str]) -> str:
    return "\n".join(
        "".join(c if c.isprintable() else printable(c) or " " for c in line) for line in lines
    )


def _finding(finding: Finding) -> Iterator[str]:
    yield f"{finding.span}: {finding.function}: {finding.meaning}"
    yield from (f"    {line}" for note in finding.notes for line in note.split("\n"))
    for line, comment in contracts_of(finding):
        yield f"paste above line {line}:"
        yield from comment.split("\n")
    yield (
        "" if finding.has_contract else "    no contract describes it, so nothing is claimed of it"
    )


def _result(claim: ClaimResult) -> Iterator[str]:
    yield f"{claim.verdict}: {claim.title}"
    yield f"    {printable(claim.text)}"
    if claim.verdict is not Verdict.REFUTED:
        yield from (f"    {line}" for note in claim.notes for line in note.split("\n"))
    yield from (f"    constant of {term}: {value}" for term, value in claim.constants.items())
    if claim.bound is not None:
        yield f"    bound: {claim.bound}"
    yield from (f"    assuming {condition}" for condition in claim.conditions)


def _explanation(claim: ClaimResult, sources: Mapping[str, bytes]) -> Iterator[str]:
    first, *others = claim.blame[:_MOST_BLAMED] or (claim.span,)
    level = "error" if claim.verdict is Verdict.REFUTED else "warning"
    yield f"{first}: {level}[{claim.verdict}]: {claim.reason}"
    yield from _excerpt(first, sources)
    for span in others:
        yield f"{span}: note: this line takes part too"
        yield from _excerpt(span, sources)
    if claim.verdict is Verdict.REFUTED:
        yield from _labelled("note", *claim.notes, *describe_witness(claim.witness))
    if claim.reproducer:
        yield f"note: {claim.reproducer} shows the failure"
    yield from _labelled("help", claim.help)


def _diagnostic(diagnostic: Diagnostic, sources: Mapping[str, bytes]) -> Iterator[str]:
    level = f"error[{diagnostic.problem}]" if diagnostic.problem else "warning"
    yield from f"{diagnostic.span or 'certgen'}: {level}: {diagnostic.message}".split("\n")
    if diagnostic.span:
        yield from _excerpt(diagnostic.span, sources)
    yield from _labelled("help", diagnostic.help)


def _labelled(label: str, *texts: str) -> Iterator[str]:
    return (f"{label}: {line}" for text in texts for line in text.split("\n") if line)


def _excerpt(span: Span, sources: Mapping[str, bytes]) -> Iterator[str]:
    lines = source_lines(sources.get(span.file, b""))
    if not 1 <= span.line <= len(lines) or not lines[span.line - 1].strip():
        return
    line = lines[span.line - 1].rstrip()[:_LONGEST_LINE]
    start, end = len(line) - len(line.lstrip()), len(line)
    if start < span.column <= end and (marked := _MARKED.match(line, span.column - 1)):
        start, end = marked.span()
    indent, reach = (len(line[:position].expandtabs(4)) for position in (start, end))
    yield f"{span.line:5} | {line.expandtabs(4)}"
    yield f"      | {' ' * indent}{'^' * (reach - indent)}"
