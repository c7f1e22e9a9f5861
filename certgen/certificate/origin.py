"""Ties a certificate to the files that it was emitted from, to tell when it is stale."""

import os
from pathlib import Path

from certgen.certificate.manifest import ORIGIN
from certgen.certificate.shipped import Shipped
from certgen.certificate.sources import Sources, unix_lines
from certgen.errors import CertgenError, Span


class StaleError(CertgenError):
    """A source has changed since its certificate was emitted. Exits 1."""


def origin_file(root: Path, certificate: Path) -> dict[str, bytes]:
    """The way from the certificate to its sources, unless that would spell an absolute path."""
    here, there = certificate.resolve(), root.resolve()
    if there != Path("/") and here.parts[:2] != there.parts[:2]:
        return {}
    return {ORIGIN: os.fsencode(os.path.relpath(there, here)) + b"\n"}


def find_origin(shipped: Shipped) -> Path | None:
    """Where the certificate says that its sources are, or else beside it."""
    if not shipped.path.is_dir():
        return None
    main = Path(shipped.manifest.options.files[0])
    recorded = os.fsdecode(shipped.files.get(ORIGIN, b"")).strip("\n")
    beside = "../" * len(main.parts)
    for way in filter(None, [recorded, beside]):
        root = os.path.normpath(shipped.path.resolve() / way)
        if os.path.isfile(Path(root, main)):  # noqa: PTH113 (never raises, whatever the name)
            return Path(os.path.relpath(root))
    return None


def require_fresh(sources: Sources, root: Path) -> None:
    help = "run `certgen emit` again"
    for name, content in sources.files.items():
        file = root / name
        if name.startswith("_external/") and not file.exists():
            continue
        if not file.is_file():
            raise StaleError("this source of the certificate is gone", Span(str(file)), help)
        with file.open("rb") as opened:
            if unix_lines(opened.read(2 * len(content) + 1)) != content:
                message = "this file has changed since the certificate was emitted"
                raise StaleError(message, Span(str(file)), help)
    for name in sorted(_files_read(sources, root) - sources.files.keys()):
        message = "the program now reads this file, which the certificate does not have"
        raise StaleError(message, Span(str(root / name)), help)


def _files_read(sources: Sources, root: Path) -> set[str]:
    """A new `.spec` file, or a header that hides another, changes no file that was stored."""
    try:
        read = sources.options.files_read(root)
    except CertgenError as error:
        read = [error.span.file] if error.span and error.span.line else []
    return {os.path.normpath(name) for name in read}
