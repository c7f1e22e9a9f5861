"""Rebuilds a shipped certificate from its sources and hints, and names any file that differs.

What comes out was made by this certgen: no shipped Coq text, query or Makefile is ever run.
"""

import re
from dataclasses import dataclass, replace

from certgen.certificate.attempts import MORE_TIME, Attempt, Certified, replay, search
from certgen.certificate.contents import contents, record_path
from certgen.certificate.derive import Derived, derive
from certgen.certificate.manifest import MANIFEST, SOURCES, AlteredError, sha256, this_generator
from certgen.certificate.shipped import Shipped
from certgen.certificate.sources import Sources
from certgen.contract.model import Frame
from certgen.errors import CertgenError, UnsupportedError
from certgen.provers.interface import Refuted, Unknown
from certgen.toolchain.process import ToolError
from certgen.toolchain.workers import Limits


@dataclass(frozen=True, slots=True)
class Regenerated:
    derived: Derived
    attempts: list[Attempt]
    searched_afresh: bool
    """Whether another certgen wrote it, so that its hints and Coq text went unused."""


def stored_sources(shipped: Shipped) -> Sources:
    """Also checks every stored file against the manifest."""
    for name, digest in shipped.manifest.files.items():
        if sha256(shipped.files[name]) != digest:
            raise shipped.altered(name, f"this file does not match its SHA-256 in {MANIFEST}")
    for name in shipped.manifest.options.files:
        spec = SOURCES + name.removesuffix(".c") + ".spec"
        if spec in shipped.strays:
            raise shipped.altered(spec, f"{MANIFEST} leaves this contract out")
    files = {
        name.removeprefix(SOURCES): content
        for name, content in sorted(shipped.files.items())
        if name.startswith(SOURCES)
    }
    return Sources(shipped.manifest.options, files)


def regenerate(shipped: Shipped, sources: Sources, limits: Limits) -> Regenerated:
    if shipped.manifest.certgen.digest != this_generator().digest:
        _require_one_generator(shipped)
        derived = derive(sources, limits)
        if not derived.findings:  # Another build may infer other claims.
            _require_same_claims(shipped, derived)
        return Regenerated(derived, search(derived, limits), searched_afresh=True)
    try:
        derived = derive(sources, limits)
        _require_same_claims(shipped, derived)
        attempts = _replay(shipped, derived, limits)
    except (AlteredError, ToolError, UnsupportedError):
        raise
    except CertgenError as error:
        message = f"these options and sources give no certificate: {error}"
        raise shipped.altered(MANIFEST, message) from error
    expected = contents(derived, attempts, with_library=shipped.manifest.with_library)
    for name, content in expected.items():
        if shipped.files.get(name) != content:
            raise shipped.altered(name, "this file is not what certgen derives from the sources")
    return Regenerated(
        derived, _confirmed(shipped, derived, attempts, limits), searched_afresh=False
    )


def _require_one_generator(shipped: Shipped) -> None:
    """A manifest alone cannot pass a certificate off as the work of another build."""
    named = re.findall(rb"\b[0-9a-f]{24}\b", shipped.files.get("Makefile", b""))
    if named and shipped.manifest.certgen.digest not in map(bytes.decode, named):
        raise shipped.altered(MANIFEST, "this names another build of certgen than the Makefile")


def _require_same_claims(shipped: Shipped, derived: Derived) -> None:
    made = {(c.subject.name, c.name, *sorted(c.instance.items())) for c in derived.claims.values()}
    listed = {(c.function, c.name, *sorted(c.instance.items())) for c in shipped.manifest.claims}
    for function, name, *_ in sorted(made - listed):
        raise shipped.altered(MANIFEST, f"the claim `{name}` of `{function}` is left out")
    for function, name, *_ in sorted(listed - made):
        raise shipped.altered(MANIFEST, f"the sources make no such claim `{name}` of `{function}`")


def _replay(shipped: Shipped, derived: Derived, limits: Limits) -> list[Attempt]:
    records = {name: shipped.files.get(record_path(name), b"") for name in derived.claims}
    attempts = replay(derived, records, limits)
    for attempt in attempts:
        if isinstance(attempt.outcome, Unknown) and attempt.record() != records[attempt.name]:
            if attempt.outcome.help == MORE_TIME:
                raise UnsupportedError(attempt.outcome.reason, attempt.claim.span, MORE_TIME)
            message = f"these hints give no proof from the stored sources: {attempt.outcome.reason}"
            raise shipped.altered(record_path(attempt.name), message)
    return attempts


def _confirmed(
    shipped: Shipped, derived: Derived, attempts: list[Attempt], limits: Limits
) -> list[Attempt]:
    """Searches again for what Coq cannot vouch for.

    A frame is part of the statement, so a forged one could pass off any hypothesis as a calling
    convention. A refutation has no proof at all.
    """
    doubtful = {
        attempt.name: attempt
        for attempt in attempts
        if not isinstance(attempt.outcome, Unknown) and _unproved_part(attempt) != Frame()
    }
    revised = {attempt.name: attempt for attempt in attempts}
    claims = {name: attempt.claim for name, attempt in doubtful.items()}
    for fresh in search(replace(derived, claims=claims), limits):
        if isinstance(fresh.outcome, Unknown):
            reason = f"could not confirm the stored result: {fresh.outcome.reason}"
            revised[fresh.name] = replace(fresh, outcome=replace(fresh.outcome, reason=reason))
        elif _unproved_part(fresh) != _unproved_part(doubtful[fresh.name]):
            message = "this verdict or its assumptions are not those that certgen finds"
            raise shipped.altered(record_path(fresh.name), message)
        elif isinstance(fresh.outcome, Refuted):
            revised[fresh.name] = fresh
    return list(revised.values())


def _unproved_part(attempt: Attempt) -> Frame | None:
    return attempt.outcome.frame if isinstance(attempt.outcome, Certified) else None
