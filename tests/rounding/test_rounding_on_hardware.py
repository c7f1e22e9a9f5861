"""Certified bounds against what gcc's code does, and against Gappa's bounds."""

import hardware
import pytest


@pytest.mark.parametrize("name", hardware.PROGRAMS)
def test_no_error_is_above_the_bound(name, emit, tmp_path):
    program = hardware.PROGRAMS[name]
    bound = emit(program.source).claim("rounding").bound
    worst = hardware.worst_error(program, tmp_path, trials=max(4, 1000 // program.n))
    assert bound / 1000 < worst <= bound


@pytest.mark.parametrize(
    ("name", "gappa"),
    [("table FFT, 16", 1.2e-14), ("table FFT, 32", 3.7e-14), ("table solver, 16", 1.0e-16)],
)
def test_within_twice_gappa(name, gappa, verify):
    claim = verify(hardware.PROGRAMS[name].source).claim("rounding")
    assert claim.verdict == "proved"
    assert claim.bound <= 2 * gappa
