"""The claims that a certificate's sources make."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from certgen.certificate.sources import Options, Sources
from certgen.contract.claims import claims_of
from certgen.contract.model import Claim
from certgen.errors import InputError, Span, UnsupportedError
from certgen.frontend.load import Loaded
from certgen.frontend.traverse import has_parallel_loop
from certgen.inference.model import Finding
from certgen.toolchain.workers import Crashed, Limits, TimedOut, run_tasks

_INFERRED = "the code has no contract, so these claims were inferred: make sure that you meant them"


@dataclass(frozen=True, slots=True)
class Derived:
    sources: Sources
    claims: Mapping[str, Claim]
    """By the identifiers that name their Coq modules and their files."""
    notes: tuple[str, ...]
    """What a reader must know of the claims' scope."""
    findings: tuple[Finding, ...]
    """What was inferred, where the sources have no contract."""


def derive(sources: Sources, limits: Limits) -> Derived:
    options = sources.options
    with sources.staged() as root:
        loaded = options.load(root)
        _require_same_files(loaded.sources, sources)
        findings = () if loaded.subjects else inferred(loaded, options, limits)
        claims = _claims(loaded, findings, options)
        if loaded.may_use_openmp:
            claims = _with_threaded(claims, findings, options, root)
    if not claims:
        nearest = [f"`{finding.function}`: {finding.meaning}" for finding in findings]
        advice = [*nearest, "write a contract with an `ensures` or a `solves`"]
        raise nothing_found("claim to certify", advice, loaded, options)
    for name in options.instance:
        if not any(name in claim.instance for claim in claims):
            raise InputError(f"--set names `{name}`, which is no integer variable of any claim")
    named = {
        f"c{number}_{identifier(claim.subject.name)}_{identifier(claim.name)}": claim
        for number, claim in enumerate(claims, 1)
    }
    return Derived(sources, named, (_INFERRED,) * bool(findings) + _scope(options), findings)


def inferred(loaded: Loaded, options: Options, limits: Limits) -> tuple[Finding, ...]:
    from certgen.inference.infer import infer

    activity = "working out what the code computes"
    [result] = run_tasks(
        lambda function: infer(loaded, function, options.instance),
        [options.function],
        jobs=1,
        activity=lambda _: activity,
        progress=limits.progress,
        timeout=limits.timeout,
    )
    if isinstance(result, TimedOut):
        help = "raise --timeout, or choose one function with --function"
        raise UnsupportedError(f"{activity} timed out after {limits.timeout:g} s", help=help)
    if isinstance(result, Crashed):
        raise RuntimeError(result.description)
    return result


def nothing_found(what: str, advice: list[str], loaded: Loaded, options: Options) -> InputError:
    from certgen.inference.infer import obstacles

    help = "\n".join([*obstacles(loaded, options.function), *advice])
    return InputError(f"found no {what}", Span(options.files[0]), help)


def _claims(loaded: Loaded, findings: Iterable[Finding], options: Options) -> list[Claim]:
    written = [c for subject in loaded.subjects for c in claims_of(subject, options.instance)]
    return written + [c for finding in findings for c in _inferred_claims(loaded, finding, options)]


def _with_threaded(
    claims: list[Claim], findings: Iterable[Finding], options: Options, root: Path
) -> list[Claim]:
    """A contract that only the serial build has says nothing of the other."""

    def key(claim: Claim) -> object:
        return claim.subject.name, claim.name, tuple(claim.instance.items())

    try:
        others = _claims(options.load(root, is_threaded=True), findings, options)
    except (InputError, UnsupportedError) as error:
        reason = f"the OpenMP build cannot be searched for races: {error.message}"
        obstacle = UnsupportedError(reason, error.span, "try `-D _OPENMP`")
        others = [replace(claim, obstacle=obstacle) for claim in claims]
    twins = {key(other): other for other in others}
    return [
        replace(claim, threaded=_if_it_matters(twins.get(key(claim)), claim)) for claim in claims
    ]


def _if_it_matters(twin: Claim | None, claim: Claim) -> Claim | None:
    if twin is None or twin.obstacle or has_parallel_loop(twin.subject.program):
        return twin
    return twin if twin.subject.program.functions != claim.subject.program.functions else None


def _inferred_claims(loaded: Loaded, finding: Finding, options: Options) -> list[Claim]:
    if not finding.has_contract:
        return []
    subject = loaded.subject(finding.function, finding.before, finding.inside)
    return [replace(claim, span=finding.span) for claim in claims_of(subject, options.instance)]


def identifier(text: str) -> str:
    """Safe in Coq, in a file name and in a Makefile."""
    return re.sub(r"[^A-Za-z0-9]+", "_", text)[:40]


def _scope(options: Options) -> tuple[str, ...]:
    given = [
        *(f"-D{define}" for define in options.defines),
        *([f"--function {options.function}"] if options.function else []),
        *([f"--spec {options.spec}"] if options.spec else []),
        *(f"--set {name}={value}" for name, value in options.instance.items()),
    ]
    return (f"emitted with {' '.join(given)}",) if given else ()


def _require_same_files(read: Iterable[Path], sources: Sources) -> None:
    for name in sorted({os.path.normpath(path) for path in read} - sources.files.keys()):
        raise InputError(
            f"the program reads {name}, which is not among the certificate's sources",
            Span(sources.options.files[0]),
            "include it by a relative name, and give its folder with -I",
        )
