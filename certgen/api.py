"""certgen for Python programs. Each function is one command, and returns what `--json` prints.

Bad input does not raise: it is in the report's `errors`.

    report = api.verify(["poisson.c"], instance={"n": 256})
    assert report.ok, report
"""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypedDict, Unpack

from certgen.certificate import commands
from certgen.certificate.basis_change import show_witnesses
from certgen.certificate.failures import reporting
from certgen.certificate.shipped import find_certificates
from certgen.certificate.sources import Options
from certgen.certificate.store import write_atomically
from certgen.errors import InputError
from certgen.inference.model import Finding
from certgen.report.depfile import dependency_rule
from certgen.results import ClaimResult, Diagnostic, Problem, Report, Verdict, merge
from certgen.toolchain.doctor import examine
from certgen.toolchain.workers import Limits

__all__ = [
    "ClaimResult",
    "Diagnostic",
    "Finding",
    "Problem",
    "Report",
    "Verdict",
    "archive",
    "check",
    "doctor",
    "emit",
    "lift",
    "prepare",
    "verify",
    "witness",
]

AnyPath = str | os.PathLike[str]
Paths = AnyPath | Sequence[AnyPath]


class RunSettings(TypedDict, total=False):
    jobs: int
    timeout: float
    """Seconds for each claim."""
    progress: Callable[[str], None]
    """Called now and then during long work."""
    cache: bool
    """False to search and check again what has not changed since an earlier run."""


class Settings(RunSettings, total=False):
    include_dirs: Sequence[AnyPath]
    defines: Sequence[str]
    """`NAME` or `NAME=VALUE`."""
    spec: AnyPath | None
    function: str | None
    instance: Mapping[str, int]
    """As `--set`."""
    depfile: AnyPath | None


def emit(files: Paths, output: AnyPath | None = None, **settings: Unpack[Settings]) -> Report:
    """Writes the certificate, by default beside the first file. Needs no Coq."""
    return _emit(files, output, settings, then_check=False)


def verify(files: Paths, output: AnyPath | None = None, **settings: Unpack[Settings]) -> Report:
    """Writes the certificate and has Coq check it."""
    return _emit(files, output, settings, then_check=True)


def check(certificates: Paths, **settings: Unpack[RunSettings]) -> Report:
    """Checks folders, archives, and every certificate below a folder."""

    def check_below(path: str) -> Report:
        limits = _limits(settings)
        found = find_certificates(Path(path))
        return merge(reporting(partial(commands.check, each, limits)) for each in found)

    return reporting(
        lambda: merge(reporting(partial(check_below, p)) for p in _paths(certificates))
    )


def lift(files: Paths, **settings: Unpack[Settings]) -> Report:
    """Says what the code computes, in `findings`. Writes nothing."""
    report = reporting(lambda: commands.lift(_options(files, settings), _limits(settings)))
    return _with_excerpts(report)


def archive(
    certificate: AnyPath, output: AnyPath | None = None, **settings: Unpack[RunSettings]
) -> Report:
    """Writes a self-contained archive, by default `CERTIFICATE.tar.gz`."""

    def work() -> Report:
        path = Path(certificate)
        find_certificates(path)
        named = path if path.name not in ("", "..") else path.resolve()
        return commands.archive(path, Path(output or f"{named}.tar.gz"), _limits(settings))

    return reporting(work)


def witness(files: Paths, **settings: Unpack[Settings]) -> Report:
    """The exact entries of each small Poisson solver's change of basis, as notes."""
    return _with_excerpts(
        reporting(lambda: show_witnesses(_options(files, settings), _limits(settings)))
    )


def doctor(build: bool = False, **settings: Unpack[RunSettings]) -> Report:
    """Lists the tools that are found, as notes, and those that are missing, as errors."""
    return reporting(lambda: examine(build, _limits(settings).progress))


def prepare(certificate: AnyPath, **settings: Unpack[RunSettings]) -> Report:
    """What a certificate's Makefile calls, to get the compiled library and Z3."""
    return reporting(lambda: commands.prepare(Path(certificate), _limits(settings)))


def _emit(files: Paths, output: AnyPath | None, settings: Settings, *, then_check: bool) -> Report:
    def work() -> Report:
        options = _options(files, settings)
        folder = Path(output or os.path.splitext(options.files[0])[0] + ".cert")  # noqa: PTH122
        report = commands.emit(options, folder, _limits(settings), then_check=then_check)
        if depfile := settings.get("depfile"):
            rule = dependency_rule(os.fspath(depfile).removesuffix(".d"), report.sources)
            write_atomically(Path(depfile), rule)
        return report

    return _with_excerpts(reporting(work))


def _with_excerpts(report: Report) -> Report:
    """An error may come before the sources are copied."""
    named = {error.span.file for error in report.errors if error.span and error.span.line}
    unread = [name for name in named - report.sources.keys() if Path(name).is_file()]
    return replace(report, sources={**report.sources, **{n: Path(n).read_bytes() for n in unread}})


def _paths(given: Paths) -> tuple[str, ...]:
    paths = [given] if isinstance(given, str | os.PathLike) else given
    if not paths:
        raise InputError("no file was given")
    return tuple(os.fspath(path) for path in paths)


def _options(files: Paths, settings: Settings) -> Options:
    spec = settings.get("spec")
    return Options(
        _paths(files),
        tuple(os.fspath(folder) for folder in settings.get("include_dirs", ())),
        tuple(settings.get("defines", ())),
        os.fspath(spec) if spec else None,
        settings.get("function"),
        settings.get("instance", {}),
    )


def _limits(settings: RunSettings) -> Limits:
    if unknown := settings.keys() - Settings.__optional_keys__:
        raise InputError(f"there is no setting {', '.join(sorted(unknown))}")
    default = Limits()
    limits = Limits(
        settings.get("jobs", default.jobs),
        settings.get("timeout", default.timeout),
        settings.get("progress", default.progress),
        settings.get("cache", default.cache),
    )
    if limits.jobs < 1 or not 0 < limits.timeout < 1e9:
        raise InputError("the number of jobs and the time-out must be positive numbers")
    return limits
