"""Certified bounds against what gcc's code does, and against Gappa's bounds."""

import hardware
import pytest
import true_errors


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


@pytest.mark.parametrize("solver", true_errors.SOLVERS, ids=lambda solver: solver.file)
def test_no_distance_from_the_true_solution_is_above_the_bound(solver, emit, tmp_path):
    certificate, errors = emit(solver.source), true_errors.worst_errors(solver, tmp_path)
    for name, error in zip(("points", "between"), errors, strict=True):
        assert certificate.claim(name).bound / 10 < error <= certificate.claim(name).bound
