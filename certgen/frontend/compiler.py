"""Runs the C compiler, as a preprocessor and as the judge of what is valid C."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from certgen.errors import InputError, Span
from certgen.frontend import limits

HEADERS = Path(__file__).parent / "include"

_FLAGS = ("-x", "c", "-std=gnu17", "-nostdinc", "-w", "-Ulinux", "-Uunix", "-Wfatal-errors")
_ENVIRONMENT = {"LC_ALL": "C", "SOURCE_DATE_EPOCH": "0"}
"""With no `CPATH` and a fixed `__DATE__`, the same files give the same program."""
_LIMITED = (
    f"ulimit -v {limits.COMPILER_BYTES >> 10}; ulimit -f {limits.PREPROCESSED_BYTES >> 9}; "
    f'ulimit -t {limits.COMPILER_SECONDS}; ulimit -c 0; exec "$@"'
)
_DIAGNOSTIC = re.compile(r"^(.+?)(?::(\d+))?(?::(\d+))?: (?:fatal )?error: (.*)$", re.MULTILINE)


def run(arguments: Sequence[str], subject: Span, stdin: str = "", cwd: Path | None = None) -> str:
    """The compiler's output. An error with no position of its own is reported at `subject`."""
    if shutil.which("cc") is None:
        raise InputError("no C compiler `cc` was found", help="install gcc")
    with tempfile.TemporaryFile() as output:
        with subprocess.Popen(
            ["/bin/sh", "-c", _LIMITED, "sh", "cc", *_FLAGS, *arguments],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.PIPE,
            cwd=cwd,
            env={"PATH": os.environ.get("PATH", os.defpath), **_ENVIRONMENT},
            start_new_session=True,
        ) as process:
            messages = _wait(process, stdin, subject)
        if process.returncode:
            raise _first_error(messages, subject)
        output.seek(0)
        return output.read().decode(errors="surrogateescape")


def _wait(process: subprocess.Popen[bytes], stdin: str, subject: Span) -> str:
    try:
        text = stdin.encode(errors="surrogateescape")
        return process.communicate(text, limits.COMPILER_SECONDS)[1].decode(errors="replace")
    except subprocess.TimeoutExpired:
        message = f"the C compiler needs more than {limits.COMPILER_SECONDS} s for this"
        raise InputError(message, subject) from None
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def _first_error(messages: str, subject: Span) -> InputError:
    found = _DIAGNOSTIC.search(messages)
    if found is None:
        return InputError("the C compiler ran out of memory or of space for its output", subject)
    file, line, column, message = found.groups()
    is_placed = line and not file.startswith(("<", str(HEADERS)))
    span = Span(file.removeprefix("./"), int(line), int(column or 0)) if is_placed else subject
    is_missing = "No such file" in message
    return InputError(message, span, "name the header's folder with -I" if is_missing else "")
