"""Every file of a certificate, as bytes. The same sources and outcomes give the same bytes."""

from collections.abc import Sequence

from certgen.certificate import audit
from certgen.certificate.attempts import Attempt, Certified
from certgen.certificate.coq_files import CoqFiles, modules_required
from certgen.certificate.derive import Derived, identifier
from certgen.certificate.manifest import (
    FORMAT,
    MANIFEST,
    PLATFORM,
    REPORT,
    SOURCES,
    ListedClaim,
    Manifest,
    sha256,
    this_generator,
)
from certgen.certificate.verdicts import result_of
from certgen.provers.figures import Figure
from certgen.provers.interface import Refuted
from certgen.report.html import Section, html_report
from certgen.results import Report
from certgen.templating import render
from certgen.toolchain import coq, smt
from certgen.toolchain.library import Library, module_path


def record_path(name: str) -> str:
    return f"hints/{name}.json"


def contents(
    derived: Derived, attempts: Sequence[Attempt], *, with_library: bool = False
) -> dict[str, bytes]:
    """In the order in which they derive from each other, so the first to differ is the cause."""
    results = tuple(result_of(attempt, checked=False) for attempt in attempts)
    any_proof = any(isinstance(attempt.outcome, Certified) for attempt in attempts)
    proofs = CoqFiles(attempts, derived.sources).shipped() if any_proof else {}
    queries = _queries(attempts)
    library = Library()
    needed = library.closure(modules_required(library, proofs.values())) if with_library else {}
    texts = {
        **proofs,
        **queries,
        **{a.reproducer_path: a.reproducer for a in attempts if a.reproducer},
        "summary.txt": render(
            "certificate/summary.txt.j2", claims=results, notes=derived.notes, platform=PLATFORM
        ),
        REPORT: report_page(derived, attempts, checked=False),
        "Makefile": render(
            "certificate/Makefile.j2",
            any_proof=any_proof,
            all_hold=Report(results).ok,
            queries=list(queries),
            query_seconds=smt.QUERY_SECONDS,
            flags=coq.FLAGS,
            tuning=coq.TUNING,
            how_to_install=coq.HOW_TO_INSTALL,
            audit=audit,
            with_library=with_library,
            library=needed,
            digest=this_generator().digest,
        ),
        ".gitignore": "/build/\n",
        ".gitattributes": "* -text\n",
    }
    files = {
        **{SOURCES + name: content for name, content in derived.sources.files.items()},
        **{record_path(attempt.name): attempt.record() for attempt in attempts},
        **{f"library/{module_path(module, '.v')}": library.sources[module] for module in needed},
        **{name: text.encode(errors="backslashreplace") for name, text in texts.items()},
    }
    listed = tuple(
        ListedClaim(attempt.name, r.function, r.name, r.instance, r.verdict.value, r.conditions)
        for attempt, r in zip(attempts, results, strict=True)
    )
    digests = {name: sha256(content) for name, content in files.items()}
    manifest = Manifest(
        FORMAT, this_generator(), PLATFORM, derived.sources.options, with_library, listed, digests
    )
    return {**files, MANIFEST: manifest.to_bytes()}


def report_page(derived: Derived, attempts: Sequence[Attempt], *, checked: bool) -> str:
    sections = [Section(a.claim, result_of(a, checked=checked), _figures(a)) for a in attempts]
    notes = [*derived.notes, f"the platform is {PLATFORM}"]
    title = ", ".join(derived.sources.options.files)
    return html_report(
        sections,
        derived.sources.files,
        title=title,
        notes=notes,
        findings=derived.findings,
        checked=checked,
    )


def _figures(attempt: Attempt) -> tuple[Figure, ...]:
    outcome = attempt.outcome
    if isinstance(outcome, Certified):
        return outcome.proof.figures
    return outcome.figures if isinstance(outcome, Refuted) else ()


def _queries(attempts: Sequence[Attempt]) -> dict[str, str]:
    return {
        f"queries/{attempt.name}_{number}_{identifier(query.name)}.smt2": query.text
        for attempt in attempts
        if isinstance(attempt.outcome, Certified)
        for number, query in enumerate(attempt.outcome.proof.queries, 1)
    }
