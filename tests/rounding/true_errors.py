"""Compares compiled solvers with the true solution, for Lipschitz right-hand sides.

Run as a script, this prints each certified bound beside the worst error that it finds.
"""

import ctypes
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

import hardware
import numpy as np

from certgen import api

FINE = 64
"""Points of the reference grid in one spacing."""


@dataclass(frozen=True)
class Solver:
    file: str
    function: str
    n: int
    length: float = 1
    slope: float = 1
    has_walls: bool = False
    sign: int = 1
    """Of `u''` in the equation."""

    @property
    def source(self):
        """With this length and slope, the first `solves` alone, and room for any bound."""
        text = (hardware.CASES / self.file).read_text()
        text = re.sub(r"(ensures|requires|solves order_four)[^;]*;", "", text)
        solves = re.search(r"solves [^;]*\((\w+)\)[^;()]*;", text)
        ranges = (
            rf"{solves[1]} == {self.length} && \max_abs(g) <= 1 && \lipschitz(g) <= {self.slope}"
        )
        claims = r"ensures points: \error(u) <= 9; ensures between: \error_between(u) <= 9;"
        return text.replace(solves[0], f"requires {ranges}; {solves[0]} {claims}")


SOLVERS = [
    Solver("poisson_budget.c", "poisson", 64),
    Solver("long_domain.c", "track_potential", 256, length=20, slope=0.5),
    Solver("sine_series.c", "string_shape", 31, slope=2, has_walls=True, sign=-1),
    Solver("circulant.c", "circulant_solve", 64),
    Solver("thomas.c", "poisson_dirichlet", 31, has_walls=True),
    Solver("sweep.c", "sweep", 127, has_walls=True),
]


def triangle(x, period):
    """An odd wave whose slope is 1 or -1."""
    return period / 4 - np.abs((x + period / 4) % period - period / 2)


def right_hand_sides(x, period, spacing, slope):
    """Hats that the grid cannot see, and triangle waves."""
    hats = slope * np.abs(triangle(x, 2 * spacing))
    for turns in (1, 2):
        yield hats * np.sign(triangle(x, period / turns))
        yield np.clip(slope * triangle(x, period / turns), -1, 1)


def worst_errors(solver, folder):
    """At the grid points, and between them."""
    points = 2 * (solver.n + 1) if solver.has_walls else solver.n
    period = solver.length * (1 + solver.has_walls)
    x = np.arange(points * FINE) * period / (points * FINE)
    nodes = (np.arange(solver.n) + solver.has_walls) * FINE
    axis = slice(0, len(x) // (1 + solver.has_walls))
    squares = (2 * np.pi * np.arange(len(x) // 2 + 1) / period) ** 2
    squares[0] = np.inf
    worst = np.zeros(2)
    for function in hardware.compiled(solver, folder):
        for given in right_hand_sides(x, period, period / points, solver.slope):
            true = np.fft.irfft(-solver.sign * np.fft.rfft(given) / squares)
            array = ctypes.c_double * solver.n
            output = array()
            function(solver.n, ctypes.c_double(solver.length), array(*given[nodes]), output)
            ring = np.zeros(points)
            ring[nodes // FINE] = output
            distance = np.abs(np.interp(x, x[::FINE], ring, period=period) - true)
            worst = np.maximum(worst, [distance[nodes].max(), distance[axis].max()])
    return worst


def main():
    print(
        r"| Program | n | `\error` bound | Worst found | Ratio | `\error_between` bound | Ratio |"
    )
    print("|---" * 7 + "|")
    for solver in SOLVERS:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            errors = worst_errors(solver, folder)
            report = api.verify(folder / "code.c", folder / "code.cert")
        assert report.exit_status == 0
        points, between = (report.claim(name).bound for name in ("points", "between"))
        row = [
            solver.file,
            solver.n,
            f"{points:.3g}",
            f"{errors[0]:.2g}",
            f"{points / errors[0]:.1f}",
        ]
        print("", *row, f"{between:.3g}", f"{between / errors[1]:.1f}", "", sep=" | ", flush=True)


if __name__ == "__main__":
    main()
