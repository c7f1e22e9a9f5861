"""Writes certificates so that a reader sees the old one or the new one, whatever goes wrong."""

import ctypes
import fcntl
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from certgen.certificate.manifest import BUILD, MANIFEST, ORIGIN, AlteredError, parse_manifest
from certgen.certificate.sources import write_files
from certgen.errors import InputError, Span

STAGING_SUFFIX = ".certgen-staging"
_AT_FDCWD = -100
_RENAME_EXCHANGE = 2


@contextmanager
def locked(certificate: Path, mode: int) -> Iterator[bool]:
    """Locks the parent folder, which outlasts a replacement. Some file systems cannot."""
    descriptor, held = None, False
    with suppress(OSError):
        descriptor = os.open(certificate.resolve().parent, os.O_RDONLY)
        fcntl.flock(descriptor, mode)
        held = True
    try:
        yield held
    finally:
        if descriptor is not None:
            os.close(descriptor)


def files_owned(folder: Path) -> set[str]:
    """What certgen may replace in `folder`. Refuses a folder that is not one of its own."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return set()
    if (folder / MANIFEST).is_file():
        with suppress(AlteredError):
            manifest = parse_manifest((folder / MANIFEST).read_bytes(), str(folder / MANIFEST))
            return {*manifest.files, MANIFEST, ORIGIN, BUILD}
    raise InputError(
        "this exists and is not a certificate, so certgen will not replace it",
        Span(str(folder)),
        "choose another folder with -o, or remove this one",
    )


def store(folder: Path, files: Mapping[str, bytes]) -> None:
    target = folder.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with locked(target, fcntl.LOCK_EX) as alone:
        if alone:
            _recover(target)
        owned = files_owned(folder)
        staging = Path(tempfile.mkdtemp(STAGING_SUFFIX, f".{target.name}.", target.parent))
        try:
            write_files(staging / "new", files)
            for name in files:
                _flush(staging / "new" / name)
            if target.exists():
                _carry_over(target, staging / "new", owned)
            _put_in_place(staging, target)
        finally:
            _discard(staging, target)


def write_atomically(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(STAGING_SUFFIX, ".", file.parent) as staging:
        new = Path(staging) / "new"
        new.write_bytes(content)
        _flush(new)
        new.replace(file)


def _flush(file: Path) -> None:
    with file.open("rb") as opened:
        os.fsync(opened.fileno())


def _carry_over(old: Path, new: Path, owned: set[str], prefix: str = "") -> None:
    """Links the user's own files into the new folder."""
    for entry in old.iterdir():
        name, kept = prefix + entry.name, new / entry.name
        if name in owned:
            continue
        is_folder = stat.S_ISDIR(entry.lstat().st_mode)
        if kept.exists() and not (is_folder and kept.is_dir()):
            message = "this file is not certgen's, and the new certificate needs its name"
            raise InputError(message, Span(str(entry)), "move it elsewhere")
        if not is_folder:
            kept.parent.mkdir(parents=True, exist_ok=True)
            try:
                os.link(entry, kept, follow_symlinks=False)
            except OSError:
                shutil.copy2(entry, kept, follow_symlinks=False)
            continue
        if not any(file.startswith(f"{name}/") for file in owned):
            kept.mkdir(parents=True, exist_ok=True)
        _carry_over(entry, kept, owned, f"{name}/")
    if new.exists():
        shutil.copymode(old, new)


def _put_in_place(staging: Path, target: Path) -> None:
    if target.exists():
        if _exchange(staging / "new", target):
            return
        target.rename(staging / "old")
    (staging / "new").rename(target)


def _exchange(first: Path, second: Path) -> bool:
    """Swaps two folders in one step, where the system can."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None)
    arguments = (_AT_FDCWD, bytes(first), _AT_FDCWD, bytes(second), _RENAME_EXCHANGE)
    return rename is not None and rename(*arguments) == 0


def _recover(target: Path) -> None:
    """Clears up after runs that were killed."""
    for entry in target.parent.iterdir():
        stem = entry.name.removesuffix(STAGING_SUFFIX)
        if stem != entry.name and stem.rpartition(".")[0] == f".{target.name}":
            _discard(entry, target)


def _discard(staging: Path, target: Path) -> None:
    if (staging / "old").exists() and not target.exists():
        (staging / "old").rename(target)
    shutil.rmtree(staging, ignore_errors=True)
