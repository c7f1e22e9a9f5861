"""Runs one command and measures it, and keeps the measurements in `results.json`."""

import json
import os
import platform
import re
import resource
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from certgen.toolchain.coq import find_coq

ROOT = Path(__file__).parents[1]
_STORE = Path(__file__).with_name("results.json")
TIMED_OUT = "timed out"


@dataclass(frozen=True)
class Measurement:
    seconds: float
    """On the clock."""
    cpu_seconds: float
    """User and system time, of all its processes."""
    megabytes: int
    """The peak of its largest process."""
    failure: str = ""

    def __str__(self) -> str:
        figures = f"{self.seconds} s, {self.cpu_seconds} CPU s, {self.megabytes} MB"
        return f"{figures}, {self.failure}" if self.failure else figures


def measure(
    command: Sequence[str | Path],
    timeout: int,
    folder: Path = ROOT,
    environment: Mapping[str, str] = {},
    statuses: Sequence[int] = (0,),
) -> tuple[Measurement, str]:
    """Also gives its standard output. `timeout` is in CPU seconds, for each of its processes."""
    with tempfile.TemporaryFile("w+") as output:
        started = time.monotonic()
        child = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, **environment},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        resource.prlimit(child.pid, resource.RLIMIT_CPU, (timeout, timeout))
        try:
            _, status, usage = os.wait4(child.pid, 0)
        except KeyboardInterrupt:
            os.killpg(child.pid, signal.SIGKILL)
            raise
        seconds = time.monotonic() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    cpu_seconds = usage.ru_utime + usage.ru_stime
    is_late = child.returncode == -signal.SIGKILL and cpu_seconds > timeout / 2
    failure = TIMED_OUT if is_late else f"exit status {child.returncode}"
    return Measurement(
        round(seconds, 2),
        round(cpu_seconds, 2),
        usage.ru_maxrss >> 10,
        "" if child.returncode in statuses else failure,
    ), text


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{len(os.sched_getaffinity(0))} cores ({model[1] if model else platform.machine()}), "
        f"with Coq {find_coq().version.split()[0]} and Python {platform.python_version()}"
    )


@dataclass
class Results:
    machine: str
    rows: dict[str, Measurement]

    @staticmethod
    def load() -> "Results":
        stored = json.loads(_STORE.read_text())
        rows = {name: Measurement(**row) for name, row in stored["rows"].items()}
        return Results(stored["machine"], rows)

    def save(self) -> None:
        rows = ",\n".join(
            f"  {json.dumps(name)}: {json.dumps(asdict(row))}"
            for name, row in sorted(self.rows.items())
        )
        _STORE.write_text(f'{{"machine": {json.dumps(self.machine)}, "rows": {{\n{rows}\n}}}}\n')
