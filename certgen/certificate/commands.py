"""The steps of `emit`, `verify`, `check`, `archive`, `lift` and `prepare`, in order."""

import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from certgen.certificate.attempts import Attempt, search
from certgen.certificate.contents import contents, report_page
from certgen.certificate.coq_files import modules_required
from certgen.certificate.derive import Derived, derive, inferred, nothing_found
from certgen.certificate.failures import reporting
from certgen.certificate.kernel import check_proofs
from certgen.certificate.manifest import (
    BUILD,
    MANIFEST,
    REPORT,
    SOURCES,
    AlteredError,
    parse_manifest,
    this_generator,
)
from certgen.certificate.origin import find_origin, origin_file, require_fresh
from certgen.certificate.regenerate import Regenerated, regenerate, stored_sources
from certgen.certificate.second_opinion import second_opinion
from certgen.certificate.shipped import Shipped, pack, read_certificate
from certgen.certificate.sources import Options, gather
from certgen.certificate.store import files_owned, store, write_atomically
from certgen.certificate.verdicts import relocated, result_of
from certgen.errors import InputError, Span
from certgen.provers.interface import Unknown
from certgen.results import Diagnostic, Report, merge
from certgen.toolchain.compiled_library import CompiledLibrary
from certgen.toolchain.coq import find_coq
from certgen.toolchain.launcher import leave_launcher
from certgen.toolchain.library import Library
from certgen.toolchain.smt import find_z3
from certgen.toolchain.workers import Limits


def emit(options: Options, output: Path, limits: Limits, *, then_check: bool) -> Report:
    sources, originals = gather(options)
    files_owned(output)

    def work() -> Report:
        derived = derive(sources, limits)
        attempts, doubts = second_opinion(search(derived, limits), limits)
        origin = origin_file(originals.root, output)
        store(output, contents(derived, attempts) | origin)
        leave_launcher(this_generator().digest)
        written = replace(
            doubts,
            outputs=(output,),
            notes=derived.notes,
            findings=derived.findings,
        )
        if not then_check:
            return merge([written, _report(attempts, checked=False)])
        failures = check_proofs(attempts, sources, limits)
        if rejected := {name: f.outcome for name, f in failures.items() if f.rejected}:
            store(output, contents(derived, _revised(attempts, rejected)) | origin)
        attempts = _revised(attempts, {name: f.outcome for name, f in failures.items()})
        _leave_report(output, derived, attempts)
        return merge([written, _report(attempts, checked=True)])

    return relocated(replace(reporting(work), sources=sources.files), originals.paths, output)


def check(path: Path, limits: Limits) -> Report:
    def work(_: Shipped, regenerated: Regenerated) -> Report:
        attempts, doubts = second_opinion(regenerated.attempts, limits)
        failures = check_proofs(attempts, regenerated.derived.sources, limits)
        attempts = _revised(attempts, {name: f.outcome for name, f in failures.items()})
        written = Report(outputs=_leave_report(path, regenerated.derived, attempts))
        return merge([doubts, written, _report(attempts, checked=True)])

    _withdraw_report(path)
    return _opened(path, limits, work)


def archive(path: Path, output: Path, limits: Limits) -> Report:
    def work(shipped: Shipped, regenerated: Regenerated) -> Report:
        derived, attempts = regenerated.derived, regenerated.attempts
        folder = Path(shipped.manifest.options.files[0]).with_suffix(".cert").name
        write_atomically(output, pack(folder, contents(derived, attempts, with_library=True)))
        return replace(_report(attempts, checked=False), outputs=(output,))

    if output.exists() and not (output.is_file() and output.name.endswith((".gz", ".tgz"))):
        raise InputError("this exists and is not an archive", Span(str(output)))
    return _opened(path, limits, work)


def lift(options: Options, limits: Limits) -> Report:
    loaded = options.load()
    findings = inferred(loaded, options, limits)
    if not findings:
        advice = ["certgen recognises transforms, spectral solvers and finite differences"]
        raise nothing_found("numerical kernel", advice, loaded, options)
    return Report(findings=findings)


def prepare(path: Path, limits: Limits) -> Report:
    """Links the compiled library and Z3 into the build folder, for the certificate's Makefile."""
    library = Library()
    texts = [file.read_text(encoding="utf-8", errors="replace") for file in path.glob("*.v")]
    compiled = CompiledLibrary(find_coq(), library, modules_required(library, texts))
    compiled.build(limits.progress)
    shutil.rmtree(path / BUILD / "library", ignore_errors=True)
    compiled.link_into(path / BUILD)
    (path / BUILD / "z3").unlink(missing_ok=True)
    (path / BUILD / "z3").symlink_to(find_z3())
    with suppress(AlteredError, OSError):  # The Makefile judges the files.
        manifest = parse_manifest((path / MANIFEST).read_bytes(), str(path / MANIFEST))
        if manifest.certgen.digest != this_generator().digest:
            message = "another build of certgen wrote these proofs, so Coq may now reject them"
            help = "`certgen check` derives them again, and `certgen emit` replaces them"
            return Report(warnings=(Diagnostic(message, help=help),))
    return Report()


def _opened(path: Path, limits: Limits, work: Callable[[Shipped, Regenerated], Report]) -> Report:
    shipped = read_certificate(path)
    sources = stored_sources(shipped)
    origin = find_origin(shipped)
    if origin is not None:
        require_fresh(sources, origin)

    def regenerate_and_work() -> Report:
        regenerated = regenerate(shipped, sources, limits)
        return merge([_remarks(shipped, origin, regenerated), work(shipped, regenerated)])

    paths = {name: str((origin or path / SOURCES) / name) for name in sources.files}
    return relocated(replace(reporting(regenerate_and_work), sources=sources.files), paths, path)


def _remarks(shipped: Shipped, origin: Path | None, regenerated: Regenerated) -> Report:
    """What the reader of someone else's certificate must know about the scope of the check."""
    notes = list(regenerated.derived.notes)
    if regenerated.searched_afresh:
        notes.append(
            f"written by another build of certgen ({shipped.manifest.certgen.version}): the proofs "
            "were re-derived from the stored sources, and the stored Coq text was not checked"
        )
    if origin is None:
        notes.append("the original files are not beside it: the claims are about its own sources/")
    strays = tuple(
        Diagnostic("this is not part of the certificate", Span(str(shipped.path / name)))
        for name in shipped.strays
    )
    return Report(
        findings=regenerated.derived.findings,
        warnings=strays,
        notes=tuple(f"{shipped.path}: {note}" for note in notes),
    )


def _leave_report(folder: Path, derived: Derived, attempts: list[Attempt]) -> tuple[Path, ...]:
    """An archive, or a folder that cannot be written, gets none."""
    if folder.is_dir() and not (folder / BUILD).is_symlink():
        page = report_page(derived, attempts, checked=True).encode(errors="backslashreplace")
        with suppress(OSError):
            write_atomically(folder / BUILD / REPORT, page)
            return (folder / BUILD / REPORT,)
    return ()


def _withdraw_report(folder: Path) -> None:
    """An earlier outcome must not outlive a check that fails."""
    if not (folder / BUILD).is_symlink():
        with suppress(OSError):
            (folder / BUILD / REPORT).unlink()


def _revised(attempts: list[Attempt], outcomes: Mapping[str, Unknown]) -> list[Attempt]:
    return [replace(a, outcome=outcomes.get(a.name, a.outcome)) for a in attempts]


def _report(attempts: list[Attempt], *, checked: bool) -> Report:
    warnings = dict.fromkeys(w for attempt in attempts for w in attempt.claim.warnings)
    return Report(
        claims=tuple(result_of(attempt, checked=checked) for attempt in attempts),
        warnings=tuple(Diagnostic(message, span) for span, message in warnings),
    )
