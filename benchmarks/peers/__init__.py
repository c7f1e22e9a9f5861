"""The same tasks for GAP and Gappa. Each is given the mathematics by hand: neither reads C."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.measuring import Measurement, measure
from benchmarks.peers.gappa import fft_script
from certgen.toolchain.coq import TUNING

_GAP_TASKS = Path(__file__).with_name("tasks.g")
_SOLVER_CHECKS = {
    "dense": "SolverByDenseProduct",
    "matrix": "SolverAsMatrix",
    "links": "SolverByLinks",
}
_GAPPA = ("gappa", "-Eno-auto-dichotomy")


def _gap(call: str, timeout: int, scratch: Path) -> Measurement:
    (scratch / "task.g").write_text(f'Print({call}, "\\n"); QUIT;\n')
    command: list[str | Path] = ["gap", "-q", "-b", "-A", "-m", "1g", "-o", "4g", _GAP_TASKS]
    measured, output = measure([*command, "task.g"], timeout, scratch)
    is_wrong = not measured.failure and output.split() != ["true"]
    return replace(measured, failure="wrong answer") if is_wrong else measured


def _gappa(n: int, timeout: int, scratch: Path) -> Measurement:
    (scratch / "fft.g").write_text(fft_script(n))
    return measure([*_GAPPA, "fft.g"], timeout, scratch)[0]


def _gappa_and_coq(n: int, timeout: int, scratch: Path) -> Measurement:
    (scratch / "fft.g").write_text(fft_script(n))
    found, proof = measure([*_GAPPA, "-Bcoq", "fft.g"], timeout, scratch)
    if found.failure:
        return found
    (scratch / "Bound.v").write_text(proof)
    checked, _ = measure(["coqc", "-q", "-noglob", "Bound.v"], timeout, scratch, TUNING)
    return Measurement(
        round(found.seconds + checked.seconds, 2),
        round(found.cpu_seconds + checked.cpu_seconds, 2),
        max(found.megabytes, checked.megabytes),
        checked.failure,
    )


TASKS: dict[str, Callable[[Path], Measurement]] = {
    **{
        f"gap {way} {n}": partial(_gap, f"{function}({n})", 150)
        for way, function in _SOLVER_CHECKS.items()
        for n in (64, 128, 256)
    },
    **{f"gap links {n}": partial(_gap, f"SolverByLinks({n})", 150) for n in (1024, 4096)},
    "gap elimination 32": partial(_gap, "BaseChange(32)", 60),
    "gap fft 4096": partial(_gap, "Radix2IsDft(4096)", 120),
    **{f"gappa coqc {n}": partial(_gappa_and_coq, n, 300) for n in (4, 8, 16)},
    "gappa 64": partial(_gappa, 64, 90),
}
