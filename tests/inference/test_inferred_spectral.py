"""What `lift` says of transforms and solvers."""

import re
from pathlib import Path

import pytest
from spectral_sources import solver, transform

from certgen.contract.claims import claims_of
from certgen.frontend.load import load
from certgen.inference.infer import infer
from certgen.provers.interface import Found
from certgen.provers.spectral.prover import Spectral
from certgen.statement.conditions import requires_of

CASES = Path(__file__).parents[1] / "cases"
PERIODIC = "periodic on [0, L]"
POISSON = "solves u'' = g - mean(g)"


def stripped(name):
    text = (CASES / name).read_text()
    return re.sub(r"/\*@.*?\*/|//@[^\n]*", lambda m: "\n" * m[0].count("\n"), text, flags=re.S)


@pytest.fixture
def lift(tmp_path):
    """Also checks that the contract, once in place, is accepted with nothing added."""

    def lift(source, function, **overrides):
        (tmp_path / "f.c").write_text(source)
        loaded = load([Path("f.c")], root=tmp_path)
        (finding,) = infer(loaded, function, overrides)
        for claim in claims_of(loaded.subject(function, finding.before, finding.inside), {}):
            found = Spectral().search(claim)
            assert isinstance(found, Found)
            assert not requires_of(claim, found.frame)
        return finding

    return lift


@pytest.mark.parametrize(
    ("name", "function", "meaning"),
    [
        ("spectral/poisson.c", "transform", "DFT, sign +, unscaled"),
        ("spectral/poisson.c", "poisson", f"{POISSON}, {PERIODIC}"),
        ("spectral/periodic_demo.c", "main", f"{POISSON}, periodic on [0, 3]"),
        ("spectral/recursive.c", "ifft", "inverse DFT: sign +, scaled by 1/n"),
        ("spectral/derivative.c", "spectral_derivative", f"first derivative: u = g', {PERIODIC}"),
        ("spectral/helmholtz.c", "helmholtz_periodic", "solves u'' - alpha u = g, periodic"),
        ("spectral/fast_poisson.c", "pois1p", f"{POISSON} to order 2, periodic"),
        ("realc/dirichlet_dst.c", "dst", "DST1, unscaled"),
        ("realc/rfft.c", "rfft", "DFT, sign -, unscaled: the lower half"),
        ("realc/poisson2d.c", "poisson2d", "solves u_xx + u_yy = g - mean(g), x: periodic"),
        ("error/thomas.c", "poisson_dirichlet", "solves u'' = g to order 2, u = 0 at both ends"),
    ],
)
def test_right_programs_get_their_meaning_and_a_contract(lift, name, function, meaning):
    finding = lift(stripped(name), function)
    assert finding.meaning.startswith(meaning)
    assert finding.has_contract


@pytest.mark.parametrize(
    ("name", "function", "difference"),
    [
        ("transforms.c", "SolvePoisson", "the output is nPts times the solution"),
        ("ring_field.c", "main", "wavenumbers above n/2"),
        ("pressure.c", "solve_pressure", "1/width times"),
        ("streamfunction.c", "streamfunction", "mode 0: multiplies by 1"),
        ("inverse_laplacian.c", "inverse_laplacian", "|k|"),
        ("spectrum.c", "spectrum", "3.14159 is not pi"),
        ("fft_inplace.c", "fft_inplace", "does not compute this transform"),
        ("fft_unrolled.c", "fft_forward", "does not compute this transform"),
    ],
)
def test_wrong_programs_get_the_nearest_meaning_and_no_contract(lift, name, function, difference):
    finding = lift(stripped(f"spectral/{name}"), function)
    assert finding.meaning.startswith("nearest meaning: ")
    assert difference in " ".join((finding.meaning, *finding.notes))
    assert not finding.has_contract


def test_a_missing_normalisation_is_not_taken_for_a_longer_domain(lift):
    source = stripped("spectral/periodic_demo.c").replace("N 128", "N 16")
    finding = lift(source.replace("data[2 * i] / N", "data[2 * i]"), "main")
    assert finding.meaning.startswith(f"nearest meaning: {POISSON}, periodic on [0, 3]")


def test_a_threshold_gets_a_contract_for_one_length(lift):
    finding = lift(solver("if (k*k > 1e-12) dr = -1/(k*k);", equation=""), "solve")
    assert "but not at L = " in finding.meaning
    assert "requires L == 1;" in finding.before


def test_a_spacing_gives_the_length(lift):
    source = solver(equation="", parameters="double h").replace("M_PI/L", "M_PI/(n*h)")
    assert "periodic(n*h)" in lift(source, "solve").before.replace("h*n", "n*h")


def test_two_ends_give_the_length(lift):
    source = solver(equation="", parameters="double a, double b").replace("M_PI/L", "M_PI/(b - a)")
    finding = lift(source, "solve")
    assert finding.meaning.startswith(POISSON)
    assert "periodic(b - a)" in finding.before


def test_a_size_can_be_set(lift):
    finding = lift(transform("fft(x, y, n, -1);", ""), "run", n=32)
    assert finding.before.startswith("instance n = 32;")


@pytest.mark.parametrize("command", ["lift", "emit"])
def test_a_missing_file_is_named_as_the_obstacle(certgen, tmp_path, command):
    (tmp_path / "f.c").write_text("""#include <stdlib.h>
        void fft(double *a, int n); void fail(void) { exit(1); }
        void solve(double *a, int n) { fft(a, n); a[1] /= -4.0; fft(a, n); }""")
    result = certgen(command, "f.c", cwd=tmp_path)
    assert result.returncode == 2
    assert re.search(r"f\.c:3.*`fft` has no body", result.stderr)
