"""The per-user cache: what one run works out and later runs may use.

An entry's name is a digest of all that it depends on, so entries are never out of date. One that
is missing, damaged or cannot be written only costs time.
"""

import hashlib
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_DIGEST_BYTES = hashlib.sha256().digest_size


def cache_folder() -> Path:
    base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("CERTGEN_CACHE") or base / "certgen").absolute()


class Entry:
    def __init__(self, kind: str, *inputs: object) -> None:
        """The `repr` of the inputs must tell them apart, and be the same in every run."""
        self._key = hashlib.sha256(ascii(inputs).encode()).hexdigest()
        self._file = cache_folder() / kind / self._key

    def read(self) -> bytes | None:
        try:
            stored = self._file.read_bytes()
        except OSError:
            return None
        seal, content = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
        return content if seal == self._seal(content) else None

    def write(self, content: bytes) -> None:
        put(self._file, self._seal(content) + content)

    def forget(self) -> None:
        with suppress(OSError):
            self._file.unlink()

    def read_or_make(self, make: Callable[[], bytes]) -> bytes:
        content = self.read()
        if content is None:
            content = make()
            self.write(content)
        return content

    def _seal(self, content: bytes) -> bytes:
        return hashlib.sha256(self._key.encode() + content).digest()


def put(file: Path, content: bytes, mode: int = 0o644) -> None:
    """Writes a file of the cache in one step, or not at all."""
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
            new = Path(scratch, file.name)
            new.write_bytes(content)
            new.chmod(mode)
            new.replace(file)
