"""`manifest.json`: what made a certificate, from what, and what it holds."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path, PurePosixPath

import certgen
from certgen.certificate.codec import decode, encode
from certgen.certificate.sources import Options
from certgen.errors import CertgenError, InputError, Span
from certgen.templating import data_folder

FORMAT = 1
MANIFEST = "manifest.json"
ORIGIN = "origin.txt"
REPORT = "report.html"
SOURCES = "sources/"
BUILD = "build"
PLATFORM = "LP64, signed char, IEEE-754 rounding to nearest"

_SHIPPED_SUFFIXES = {".py", ".lark", ".h", ".c", ".j2", ".v"}
_PACKAGES_THAT_SHAPE_OUTPUT = ("jinja2", "numpy", "pycparser", "sympy", "z3-solver")


class AlteredError(CertgenError):
    """A certificate is not what certgen wrote. The span is the file at fault. Exits 1."""


@dataclass(frozen=True, slots=True)
class Generator:
    version: str
    digest: str
    """Equal digests promise equal bytes from equal sources and hints."""


@dataclass(frozen=True, slots=True)
class ListedClaim:
    id: str
    function: str
    name: str
    instance: Mapping[str, int]
    verdict: str
    conditions: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Manifest:
    format: int
    certgen: Generator
    platform: str
    options: Options
    with_library: bool
    claims: tuple[ListedClaim, ...]
    files: Mapping[str, str]
    """The SHA-256 of each stored file, but for the manifest and the origin."""

    def to_bytes(self) -> bytes:
        return json.dumps(encode(self, Manifest), indent=1, ensure_ascii=False).encode() + b"\n"


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@cache
def this_generator() -> Generator:
    package = Path(certgen.__file__).parent
    files = {}
    for folder in (package, data_folder("coq"), data_folder("templates")):
        for file in folder.rglob("*"):
            if file.suffix in _SHIPPED_SUFFIXES:
                files[file] = (file.name, sha256(file.read_bytes()))
    versions = [metadata.version(name) for name in _PACKAGES_THAT_SHAPE_OUTPUT]
    digest = sha256(repr((sorted(files.values()), versions)).encode())
    return Generator(certgen.__version__, digest[:24])


def parse_manifest(content: bytes, where: str) -> Manifest:
    try:
        data = json.loads(content)
        written = data.get("format") if isinstance(data, dict) and "certgen" in data else None
        if isinstance(written, int) and written > FORMAT:
            raise InputError(
                f"this certificate has format {written}, and certgen {certgen.__version__} "
                f"reads formats up to {FORMAT}",
                Span(where),
                "upgrade certgen",
            )
        manifest = decode(data, Manifest, prose=True)
        _validate(manifest)
    except (ValueError, RecursionError) as error:
        raise AlteredError(f"this is not a valid manifest: {error}", Span(where)) from error
    return manifest


def _validate(manifest: Manifest) -> None:
    if manifest.format != FORMAT:
        raise ValueError(f"there is no format {manifest.format}")
    for name in (*manifest.files, *manifest.options.paths):
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts or str(path) != name or not name.isprintable():
            raise ValueError(f"{name!r} is not a plain path inside the certificate")
    if not manifest.options.files:
        raise ValueError("it names no source")
    for name in (*manifest.options.files, *filter(None, [manifest.options.spec])):
        if SOURCES + name not in manifest.files:
            raise ValueError(f"it has no digest of {name!r}")
