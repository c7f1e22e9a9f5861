"""The HTML report: one file that works offline, with no script."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from certgen.contract import terms as t
from certgen.contract import walk
from certgen.contract.model import Claim
from certgen.contract.printing import show, show_pointer
from certgen.errors import Span
from certgen.inference.model import Finding
from certgen.provers.figures import ChainFigure, Figure
from certgen.report import drawing
from certgen.report.mathml import mathml
from certgen.report.wording import contracts_of, describe_witness
from certgen.results import ClaimResult
from certgen.templating import render
from certgen.text import source_lines
from certgen.tree import IntType

_OF_THE_MACHINE = {
    t.MeasureKind.MACHINE: "the number that IEEE-754 execution leaves in a cell",
    t.MeasureKind.ROUND_ERROR: "the greatest distance between IEEE-754 and exact execution",
    t.MeasureKind.ERROR: "the greatest distance from IEEE-754 execution to the true solution, "
    "at the grid points",
    t.MeasureKind.ERROR_BETWEEN: "the greatest distance from IEEE-754 execution to the true "
    "solution, with straight lines between the grid points",
}


@dataclass(frozen=True, slots=True)
class Section:
    claim: Claim
    result: ClaimResult
    figures: tuple[Figure, ...]

    @property
    def machine_words(self) -> dict[str, str]:
        """The claim's words that speak of rounding, and what each means."""
        kinds = (measure.kind for measure in walk.find(t.Measure, self.claim.goal))
        return {kind.value: _OF_THE_MACHINE[kind] for kind in kinds if kind in _OF_THE_MACHINE}

    @property
    def has_sizes(self) -> bool:
        return any(isinstance(p.type, IntType) for p in self.claim.subject.parameters)


def _prose(text: str) -> Markup:
    """A message, with what it has between backticks set as code."""
    parts = enumerate(re.split("`([^`]+)`", text))
    return Markup().join(Markup("<code>{}</code>").format(p) if n % 2 else p for n, p in parts)


def _definition(vector: t.View | t.Stream, claim: Claim) -> str:
    """Where a vector's entries lie."""
    subject = claim.subject
    views = (view for _, view, stream in claim.inputs if stream == vector)
    view = vector if isinstance(vector, t.View) else next(views)
    bounds = zip(view.indices, view.shape, strict=True)
    ranges = ", ".join(f"{show(index)} < {show(size, subject)}" for index, size in bounds)
    reads = (t.Read(view.precision, p, view.moment) for p in (view.real, view.imaginary) if p)
    cells = " + I*".join(show(read, subject) for read in reads)
    is_input = isinstance(vector, t.Stream) or view.moment is t.Moment.ENTRY
    return f"{'input' if is_input else 'output'} {view.name}[{ranges}] = {cells}"


def html_report(
    sections: Sequence[Section],
    sources: Mapping[str, bytes],
    *,
    title: str,
    notes: Sequence[str],
    findings: Sequence[Finding],
    checked: bool,
) -> str:
    """`checked` is for the report that `check` writes. The stored one cannot know the outcome."""
    numbers = {name: number for number, name in enumerate(sources)}
    listings = {name: source_lines(content.rstrip()) for name, content in sources.items()}

    def anchor(span: Span) -> str:
        name = os.path.normpath(span.file)
        is_listed = 1 <= span.line <= len(listings.get(name, ()))
        return f"f{numbers[name]}-{span.line}" if is_listed else ""

    links = [
        link
        for section in sections
        for figure in section.figures
        if isinstance(figure, ChainFigure)
        for link in figure.links
    ]
    blamed = [span for s in sections if s.result.verdict == "refuted" for span in s.result.blame]
    return render(
        "certificate/report.html.j2",
        sections=sections,
        title=title,
        notes=notes,
        findings=findings,
        contracts_of=contracts_of,
        checked=checked,
        listings=listings,
        anchor=anchor,
        blamed=set(map(anchor, blamed)),
        linked={anchor(span) for link in links for span in link.lines},
        mathml=mathml,
        prose=_prose,
        definition=_definition,
        show_pointer=show_pointer,
        describe_witness=describe_witness,
        drawing=drawing,
    )
