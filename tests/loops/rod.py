"""Runs examples/heat_rounded.c under gcc, against mpmath.

Run as a script, this prints the errors beside the bounds that the example's contract states.
"""

import ctypes
import subprocess
import tempfile
from pathlib import Path

import mpmath

EXAMPLE = Path(__file__).parents[2] / "examples" / "heat_rounded.c"
HAS_FMA = " fma " in Path("/proc/cpuinfo").read_text()
FLAGS = ["-O0", "-O2", *(["-O2 -mfma -ffp-contract=fast"] if HAS_FMA else [])]
POINTS, H = 33, 1 / 32
TAU = 0.4 * H**2
EACH_STEP = 4e-15


def compiled(folder):
    for number, flags in enumerate(FLAGS):
        library = folder / f"rod{number}.so"
        command = ["gcc", *flags.split(), "-shared", "-fPIC", EXAMPLE, "-o", library]
        subprocess.run(command, check=True)
        yield ctypes.CDLL(str(library)).cool


def on_machine(cool, start, steps):
    rod, spare = (ctypes.c_double * POINTS)(*start), (ctypes.c_double * POINTS)()
    cool(POINTS, steps, ctypes.c_double(H), ctypes.c_double(TAU), rod, spare)
    return list(rod)


def exactly(start, steps):
    rod, ratio = [*map(mpmath.mpf, start)], mpmath.mpf(TAU) / H**2
    for _ in range(steps):
        triples = zip(rod, rod[1:], rod[2:], strict=False)
        rod[1:-1] = [b + ratio * (a - 2 * b + c) for a, b, c in triples]
    return rod


def temperature(t):
    """Its derivatives are bounded by `A = B = pi^4`."""
    return [mpmath.exp(-(mpmath.pi**2) * t) * mpmath.sinpi(i * H) for i in range(POINTS)]


def distance(ours, theirs):
    return float(max(abs(a - b) for a, b in zip(ours, theirs, strict=True)))


def errors(solvers, steps):
    """The rounding error and its bound, then the distance from the temperature and its bound."""
    with mpmath.workprec(200):
        start = [float(x) for x in temperature(0)]
        runs = [on_machine(cool, start, steps) for cool in solvers]
        exact, true = exactly(start, steps), temperature(steps * mpmath.mpf(TAU))
        truncation = steps * TAU * float(mpmath.pi**4) * (TAU / 2 + H**2 / 12)
        return (
            max(distance(run, exact) for run in runs),
            steps * EACH_STEP,
            max(distance(run, true) for run in runs),
            1e-16 + truncation + steps * EACH_STEP,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        solvers = list(compiled(Path(scratch)))
        print("| Steps | Rounding error | Bound | Distance from the true solution | Bound |")
        print("|---|---|---|---|---|")
        for steps in (1, 10, 100, 1000):
            print(f"| {steps} |", *(f"{x:.2g} |" for x in errors(solvers, steps)))
