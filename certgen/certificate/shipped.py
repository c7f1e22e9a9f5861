"""Reads a certificate, folder or archive, into memory. Runs, follows and unpacks nothing."""

import fcntl
import gzip
import io
import os
import stat
import tarfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from certgen.certificate.manifest import (
    BUILD,
    MANIFEST,
    ORIGIN,
    SOURCES,
    AlteredError,
    Manifest,
    parse_manifest,
)
from certgen.certificate.sources import unix_lines
from certgen.certificate.store import STAGING_SUFFIX, locked
from certgen.errors import InputError, Span

_MOST_BYTES = 256 << 20


@dataclass(frozen=True, slots=True)
class Shipped:
    path: Path
    manifest: Manifest
    files: Mapping[str, bytes]
    """Those that belong to the certificate, with Unix line ends."""
    strays: tuple[str, ...]

    def altered(self, name: str, message: str) -> AlteredError:
        return AlteredError(message, Span(str(self.path / name)))


def find_certificates(path: Path) -> list[Path]:
    """`path` itself, or every certificate below it."""
    if not path.exists():
        raise InputError("no such certificate", Span(str(path)))
    found = list(_below(path)) if path.is_dir() else [path]
    if not found:
        raise InputError("there is no certificate in or below this folder", Span(str(path)))
    return found


def _below(folder: Path) -> Iterator[Path]:
    manifest = folder / MANIFEST
    if (
        folder.resolve().suffix == ".cert"
        or ((folder / "Audit.v").exists() and (folder / SOURCES).exists())
        or (manifest.is_file() and b'"certgen": {' in manifest.read_bytes())
    ):
        yield folder
        return
    for entry in sorted(folder.iterdir()):
        if entry.name.endswith(".cert.tar.gz"):
            yield entry
        elif entry.is_symlink() and entry.suffix != ".cert":
            continue
        elif entry.is_dir() and not entry.name.endswith((STAGING_SUFFIX, ".git")):
            yield from _below(entry)


def read_certificate(path: Path) -> Shipped:
    if not path.is_dir():
        members = _read_archive(path)
        return _select(path, {name: io.BytesIO(data) for name, data in members.items()})
    with locked(path, fcntl.LOCK_SH):
        return _select(path, {file.relative_to(path).as_posix(): file for file in _regular(path)})


def _regular(folder: Path) -> Iterator[Path]:
    for parent, _, names in os.walk(folder):
        files = (Path(parent, name) for name in names)
        yield from (file for file in files if stat.S_ISREG(file.lstat().st_mode))


def _select(path: Path, present: Mapping[str, Path | io.BytesIO]) -> Shipped:
    def read(name: str) -> bytes:
        match file := present.get(name):
            case io.BytesIO():
                return unix_lines(file.getvalue())
            case Path() if file.stat().st_size <= _MOST_BYTES:
                return unix_lines(file.read_bytes())
        problem = "too large" if file else "missing, or is not a regular file"
        raise AlteredError(f"this file is {problem}", Span(str(path / name)))

    manifest = parse_manifest(read(MANIFEST), str(path / MANIFEST))
    names = [*manifest.files, MANIFEST, *([ORIGIN] if ORIGIN in present else [])]
    others = sorted(present.keys() - set(names))
    strays = tuple(name for name in others if not name.startswith(f"{BUILD}/"))
    return Shipped(path, manifest, {name: read(name) for name in names}, strays)


def _read_archive(path: Path) -> dict[str, bytes]:
    if not path.is_file():
        raise InputError("this is neither a certificate folder nor an archive", Span(str(path)))
    with path.open("rb") as file:
        if not path.name.endswith((".gz", ".tgz")) and file.peek(2)[:2] != b"\x1f\x8b":
            help = "`certgen verify` takes C files"
            raise InputError("this is not a certificate or an archive", Span(str(path)), help)
        try:
            data = gzip.GzipFile(fileobj=file).read(_MOST_BYTES + 1)
            if len(data) > _MOST_BYTES:
                raise ValueError("it is too large")
            with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
                return _members(archive)
        except (EOFError, ValueError, gzip.BadGzipFile, tarfile.TarError, zlib.error) as error:
            message = f"this archive is truncated or damaged: {error}"
            raise AlteredError(message, Span(str(path))) from error


def _members(archive: tarfile.TarFile) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    tops = set()
    for member in archive:
        if member.isdir():
            continue
        parts = PurePosixPath(member.name).parts
        if len(parts) < 2 or parts[0] == "/" or ".." in parts:
            raise ValueError(f"{member.name!r} lies outside the certificate")
        name = "/".join(parts[1:])
        tops.add(parts[0])
        content = archive.extractfile(member) if member.isreg() and not member.issparse() else None
        if content is None or name in files or len(tops) > 1:
            raise ValueError(f"{member.name!r} is a link, a device, a duplicate or out of place")
        files[name] = content.read()
    return files


def pack(folder: str, files: Mapping[str, bytes]) -> bytes:
    """A `.tar.gz` with no owner and no date."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", encoding="utf-8") as archive:
        for name, content in sorted(files.items()):
            member = tarfile.TarInfo(f"{folder}/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    packed = io.BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", mtime=0) as file:
        file.write(buffer.getvalue())
    return packed.getvalue()
