"""The claims that a certificate's sources make."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from certgen.certificate.sources import Options, Sources
from certgen.contract.claims import claims_of
from certgen.contract.model import Claim
from certgen.errors import InputError, Span


@dataclass(frozen=True, slots=True)
class Derived:
    sources: Sources
    claims: Mapping[str, Claim]
    """By the identifiers that name their Coq modules and their files."""
    notes: tuple[str, ...]
    """What a reader must know of the claims' scope."""


def derive(sources: Sources) -> Derived:
    options = sources.options
    with sources.staged() as root:
        loaded = options.load(root)
        _require_same_files(loaded.sources, sources)
        claims = [c for subject in loaded.subjects for c in claims_of(subject, options.instance)]
    if not claims:
        raise InputError(
            "found no claim to certify",
            Span(options.files[0]),
            "write a contract with an `ensures` or a `solves`",
        )
    for name in options.instance:
        if not any(name in claim.instance for claim in claims):
            raise InputError(f"--set names `{name}`, which is no integer variable of any claim")
    named = {
        f"c{number}_{identifier(claim.subject.name)}_{identifier(claim.name)}": claim
        for number, claim in enumerate(claims, 1)
    }
    return Derived(sources, named, _scope(options))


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
