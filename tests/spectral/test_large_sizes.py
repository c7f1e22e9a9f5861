"""A large claim is searched with the help of a small pilot, which must never change the answer."""

from pathlib import Path

import pytest
from spectral_sources import INVERSE_LAPLACIAN, POISSON, solver, transform

from certgen.contract.claims import claims_of
from certgen.frontend.load import load
from certgen.provers.interface import Found, Refuted
from certgen.provers.spectral import search as searching
from certgen.provers.spectral.prover import Spectral

THREE_POINT = "double h = L/n; if (i) dr = h*h/(2*cos(k*h) - 2);"
UNITARY = "fft(x, y, n, -1); for (int j = 0; j < n; j++) { x[j] /= sqrt(n); y[j] /= sqrt(n); }"
FLIPS = "fft(x, y, n, -1); if (n > 100) for (int j = 0; j < n; j++) x[j] = -(-x[j]);"


@pytest.fixture
def search(tmp_path, monkeypatch):
    """At n = 512. Also gives the size of the pilot."""
    pilot_of = searching.pilot_of

    def search(source, piloted=True):
        pilots = [None]

        def noted(study):
            pilots.append(pilot_of(study) if piloted else None)
            return pilots[-1]

        monkeypatch.setattr(searching, "pilot_of", noted)
        (tmp_path / "f.c").write_text(source)
        (claim,) = claims_of(load([Path("f.c")], root=tmp_path).subjects[0], {"n": 512})
        return Spectral().search(claim), pilots[-1] and len(pilots[-1].observation.input)

    return search


@pytest.mark.parametrize(
    ("source", "pilot"),
    [
        (solver(), 32),
        (solver(THREE_POINT, POISSON + " to order 2"), 32),
        (transform(UNITARY, "b == (1/sqrt(n))*dft(a)"), 32),
        (transform(FLIPS, "b == dft(a)"), 128),
    ],
    ids=["poisson", "three-point", "unitary", "code for large sizes"],
)
def test_a_pilot_finds_what_a_full_trace_does(search, source, pilot):
    found, size = search(source)
    assert isinstance(found, Found)
    assert size == pilot
    assert found == search(source, piloted=False)[0]


@pytest.mark.parametrize(
    ("diagonal", "reason"),
    [
        ("int big = i * 5000000; " + INVERSE_LAPLACIAN, "signed overflow"),
        ("if ((unsigned char) i) dr = -1/(k*k);", "mode 256"),
    ],
)
def test_a_fault_of_the_full_size_alone_is_refuted(search, diagonal, reason):
    assert reason in search(solver(diagonal))[0].reason


def test_a_threshold_is_surveyed_at_the_full_size(search):
    source = solver("if (i && k < 20000) dr = -1/(k*k);", requires="requires 0.01 <= L <= 2;")
    assert isinstance(search(source)[0], Refuted)
