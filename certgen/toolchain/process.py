"""Runs one external program, and leaves no child behind however the run ends."""

import ctypes
import os
import resource
import select
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from certgen.errors import CertgenError

_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


class ToolError(CertgenError):
    """A program or library that certgen needs is missing or broken. Exits 2."""


@dataclass(frozen=True, slots=True)
class Finished:
    status: int | None
    """None after a time-out."""
    output: str
    """Standard output and standard error, interleaved."""


def die_with_parent() -> None:
    """Has Linux kill this process even if its parent is killed with no chance to clean up."""
    if _prctl is not None:
        _prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))


def _prepare_child() -> None:
    die_with_parent()
    _, most = resource.getrlimit(resource.RLIMIT_STACK)
    resource.setrlimit(resource.RLIMIT_STACK, (most, most))  # vm_compute recurses deeply.


def run(
    command: Sequence[str],
    folder: Path | None = None,
    timeout: float | None = None,
    milestone: str | None = None,
    defaults: Mapping[str, str] = {},
) -> Finished:
    """The time allowed starts again whenever the program prints `milestone`.

    `defaults` are variables for its environment, where the user has not set them.
    """
    try:
        child = subprocess.Popen(
            command,
            cwd=folder,
            env={**defaults, **os.environ},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            preexec_fn=_prepare_child,
        )
    except OSError as error:
        raise ToolError(f"cannot run {command[0]}: {error.strerror}") from error
    with child:
        try:
            assert child.stdout is not None
            output, ended = _read(child.stdout.fileno(), timeout, milestone)
            return Finished(child.wait() if ended else None, output.decode(errors="replace"))
        finally:
            child.kill()
            child.wait()


def _read(pipe: int, timeout: float | None, milestone: str | None) -> tuple[bytes, bool]:
    """What the pipe gives, and whether it ended in time."""
    output = b""
    passed = 0
    since = time.monotonic()
    while True:
        left = None if timeout is None else since + timeout - time.monotonic()
        if (left is not None and left <= 0) or not select.select([pipe], [], [], left)[0]:
            return output, False
        chunk = os.read(pipe, 1 << 20)
        if not chunk:
            return output, True
        output += chunk
        if milestone and (count := output.count(milestone.encode())) > passed:
            passed, since = count, time.monotonic()
