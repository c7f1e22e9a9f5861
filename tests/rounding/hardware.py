"""Searches for the inputs on which compiled code is furthest from mpmath.

Run as a script, this prints each certified bound beside the worst error that it finds.
"""

import ctypes
import random
import re
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import literal_tables as tables
import mpmath

from certgen import api

CASES = Path(__file__).parents[1] / "cases" / "error"
HAS_FMA = " fma " in Path("/proc/cpuinfo").read_text()
FLAGS = ["-O0", "-O2", *(["-O2 -mfma -ffp-contract=fast"] if HAS_FMA else [])]


@cache
def roots(n, sign):
    return [mpmath.expjpi(mpmath.mpf(2 * sign * k) / n) for k in range(n // 2)]


def dft(values, sign=-1):
    if len(values) == 1:
        return values
    even, odd = dft(values[::2], sign), dft(values[1::2], sign)
    turned = [root * x for root, x in zip(roots(len(values), sign), odd, strict=True)]
    return [x + side * y for side in (1, -1) for x, y in zip(even, turned, strict=True)]


def poisson(values):
    n = len(values)
    gains = [0, *(-1 / (n * (2 * mpmath.pi * min(k, n - k)) ** 2) for k in range(1, n))]
    return dft([gain * x for gain, x in zip(gains, dft(values), strict=True)], 1)


def second_difference(values):
    n = len(values)
    return [(values[i - 1] - 2 * values[i] + values[(i + 1) % n]) * n * n for i in range(n)]


@dataclass(frozen=True)
class Program:
    source: str
    function: str
    n: int
    parameters: str
    """`n`, `L`, and the real and imaginary parts of the input (`x`, `y`) and output (`u`, `v`)."""
    exact: Callable
    real: type = ctypes.c_double


def case(name):
    """With no claim but that on rounding, and room for any bound."""
    others = r"(solves|ensures (?!rounding:)|requires \\lipschitz)[^;]*;"
    source = re.sub(others, "", (CASES / f"{name}.c").read_text())
    return re.sub(r"(\\round_error\(\w\) <=)[^;]*", r"\1 1", source).replace("//@ \n", "")


PROGRAMS = {
    "poisson_budget.c": Program(case("poisson_budget"), "poisson", 64, "nLxu", poisson),
    "poisson_small.c": Program(case("poisson_small"), "poisson_small", 64, "nLxu", poisson),
    "poisson_large.c": Program(case("poisson_large"), "poisson_large", 1024, "nLxu", poisson),
    "poisson_float.c": Program(
        case("poisson_float"), "poissonFloat", 64, "Lxu", poisson, ctypes.c_float
    ),
    "fft1024.c": Program(case("fft1024"), "fft", 1024, "nxyuv", dft),
    "fft_ticks.c": Program(case("fft_ticks"), "real_fft", 256, "nxuv", dft),
    "stencil.c": Program(case("stencil"), "second_difference", 100, "xunL", second_difference),
    "table FFT, 16": Program(tables.program(tables.FFT, 16), "fft", 16, "xyuv", dft),
    "table FFT, 32": Program(tables.program(tables.FFT, 32), "fft", 32, "xyuv", dft),
    "table solver, 16": Program(tables.program(tables.SOLVER, 16), "solve", 16, "Lxu", poisson),
}


def compiled(program, folder):
    """The function, once for each of `FLAGS`."""
    (folder / "code.c").write_text(program.source)
    functions = []
    for i, flags in enumerate(FLAGS):
        library = folder / f"code{i}.so"
        command = ["gcc", *flags.split(), "-shared", "-fPIC", "code.c", "-lm", "-o", library]
        subprocess.run(command, cwd=folder, check=True)
        functions.append(getattr(ctypes.CDLL(str(library)), program.function))
    return functions


def error_on(program, functions, values):
    array = program.real * program.n
    x, y = array(*(z.real for z in values)), array(*(z.imag for z in values))
    with mpmath.workprec(120):
        expected = program.exact([mpmath.mpc(*parts) for parts in zip(x, y, strict=True)])
        worst = 0
        for function in functions:
            named = {"n": ctypes.c_long(program.n), "L": program.real(1), "x": x, "y": y}
            named |= {"u": array(), "v": array()}
            function(*(named[name] for name in program.parameters))
            results = zip(named["u"], named["v"], expected, strict=True)
            worst = max(worst, *(abs(mpmath.mpc(u, v) - z) for u, v, z in results))
    return float(worst)


def loud_input(program, chance):
    """Nearly the largest input that feeds one mode."""
    mode = chance.choice([0, 1, 1, program.n - 1, program.n // 2, chance.randrange(program.n)])
    shift = chance.random()
    waves = [complex(mpmath.expjpi(2 * (mode * j / program.n + shift))) for j in range(program.n)]
    peaks = waves if "y" in program.parameters else [1 if w.real > 0 else -1 for w in waves]
    return [complex(peak * chance.uniform(0.9, 0.9999)) for peak in peaks]


def worst_error(program, folder, trials):
    """Half of the trials are fresh inputs, and half are small changes to the worst so far."""
    functions, chance = compiled(program, folder), random.Random(0)
    worst, culprit = 0.0, None
    for trial in range(trials):
        values = loud_input(program, chance)
        if culprit and 2 * trial >= trials:
            values = list(culprit)
            values[chance.randrange(program.n)] *= chance.uniform(0.999, 1)
        if (error := error_on(program, functions, values)) > worst:
            worst, culprit = error, values
    return worst


def main():
    print("| Program | Bound | Worst error found | Ratio |\n|---|---|---|---|")
    for name, program in PROGRAMS.items():
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            worst = worst_error(program, folder, trials=min(1600, 100_000 // program.n))
            claim = api.verify(folder / "code.c", folder / "code.cert").claim("rounding")
        assert claim.verdict == "proved"
        print(
            f"| {name} | {claim.bound:.3g} | {worst:.2g} | {claim.bound / worst:.0f} |", flush=True
        )


if __name__ == "__main__":
    main()
