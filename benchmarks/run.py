"""Times certgen's commands on each kind of claim, and prints a Markdown table.

usage: run.py [--large] [TEXT]    runs the rows whose name holds TEXT
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

CASES = Path(__file__).parents[1] / "tests" / "cases"


@dataclass(frozen=True)
class Row:
    name: str
    source: str
    options: tuple[str, ...] = ()
    is_large: bool = False


def at_size(name: str, source: str, n: int, *options: str) -> Row:
    return Row(f"{name}, n = {n}", source, ("--set", f"n={n}", *options), is_large=n > 4096)


ROWS = [
    *(at_size("Poisson solver", "spectral/poisson.c", n) for n in (64, 1024, 4096, 16384, 65536)),
    at_size("Radix-4 FFT", "spectral/radix4.c", 4096),
    Row("Poisson solver, 16 x 32", "realc/poisson2d.c"),
    Row("Five-point stencil, all sizes", "order/five_point.c"),
    Row("Heat equation converges, all sizes", "convergence/heat1d.c"),
    Row("Whole error budget, n = 64", "error/poisson_budget.c"),
]


def measure(*arguments: str) -> tuple[float, float]:
    """Seconds on the clock, and the peak megabytes of the largest process."""
    started = time.monotonic()
    command = [sys.executable, "-m", "certgen", *arguments]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"exit status {child.returncode}: certgen {' '.join(arguments)}")
    return time.monotonic() - started, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", nargs="?", default="")
    parser.add_argument("--large", action="store_true", help="also sizes that take minutes")
    wanted = parser.parse_args()
    print("| Claim | `emit` | `verify` | Peak memory |\n|---|---|---|---|")
    for row in ROWS:
        if wanted.text in row.name and (wanted.large or not row.is_large):
            with tempfile.TemporaryDirectory() as scratch:
                folder = f"{scratch}/timed.cert"
                arguments = (str(CASES / row.source), *row.options, "-o", folder, "--timeout=3600")
                emit, _ = measure("emit", *arguments)
                measure("prepare", folder)  # Compiles the library, which is not timed.
                verify, memory = measure("verify", *arguments)
            print(f"| {row.name} | {emit:.1f} s | {verify:.1f} s | {memory:.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
