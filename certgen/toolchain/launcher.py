"""Lets a certificate's Makefile find this certgen, though it is not on PATH.

A certificate stores no absolute path. It stores a digest, which names a script in the cache.
"""

import shlex
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import certgen
from certgen.toolchain.cache import cache_folder


def leave_launcher(digest: str) -> None:
    """Does nothing where the cache cannot be written: the Makefile then looks on PATH."""
    home = str(Path(certgen.__file__).parents[1])
    program = f"import sys; sys.path.insert(0, {home!a}); import certgen.cli; certgen.cli.main()"
    script = f'#!/bin/sh\nexec {shlex.join([sys.executable, "-P", "-c", program])} "$@"\n'
    folder = cache_folder() / "launchers"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            new = Path(scratch, digest)
            new.write_text(script)
            new.chmod(0o755)
            new.replace(folder / digest)
