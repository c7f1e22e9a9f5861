"""Lets a certificate's Makefile find this certgen, though it is not on PATH.

A certificate stores no absolute path. It stores a digest, which names a script in the cache.
"""

import os
import shlex
import sys
from pathlib import Path

import certgen
from certgen.user_cache import cache_folder, put


def leave_launcher(digest: str) -> None:
    """Does nothing where the cache cannot be written: the Makefile then looks on PATH."""
    home = str(Path(certgen.__file__).parents[1])
    program = f"import sys; sys.path.insert(0, {home!a}); import certgen.cli; certgen.cli.main()"
    script = f'#!/bin/sh\nexec {shlex.join([sys.executable, "-P", "-c", program])} "$@"\n'
    put(cache_folder() / "launchers" / digest, os.fsencode(script), 0o755)
