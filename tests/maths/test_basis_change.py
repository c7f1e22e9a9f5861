"""The change of basis between a Poisson solver and the three-point one."""

import numpy as np
import pytest
import sympy
from solvers import poisson, series, shooting

from certgen import api
from certgen.certificate.derive import derive
from certgen.certificate.sources import Options, gather
from certgen.provers.spectral.witness_entries import basis_change_of
from certgen.toolchain.smt import Answer, ask_z3
from certgen.toolchain.workers import Limits

BOUNDARIES = ["periodic", "dirichlet", "neumann"]


def written(tmp_path, source):
    (tmp_path / "code.c").write_text(source)
    return str(tmp_path / "code.c")


def change_of(tmp_path, source):
    sources = gather(Options((written(tmp_path, source),)))[0]
    (claim,) = derive(sources, Limits()).claims.values()
    return basis_change_of(claim)


def laplacian(boundary, n):
    matrix = np.eye(n, k=1) - 2 * np.eye(n) + np.eye(n, k=-1)
    if boundary != "dirichlet":
        matrix[[0, -1], [-1, 0] if boundary == "periodic" else [0, -1]] += 1
    return matrix


def test_a_wrong_sign_has_an_invertible_witness_and_is_still_refuted(tmp_path, emit):
    source = series("periodic", poisson("periodic"), response="k ? L * L / (w * w) : 0")
    change = change_of(tmp_path, source)
    assert change.is_invertible
    assert sympy.simplify(change.matrix() * change.matrix(-1)) == sympy.eye(4)
    assert change.distance > 1
    assert emit(source).claim("equation").verdict == "refuted"


@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_the_exact_entries_link_the_two_solvers(tmp_path, boundary):
    n = 6
    change = change_of(tmp_path, series(boundary, poisson(boundary), n))
    witness, inverse, pseudoinverse = (
        np.array(matrix.evalf(), float)
        for matrix in (change.matrix(), change.matrix(-1), change.pseudoinverse())
    )
    assert np.allclose(
        laplacian(boundary, n) @ pseudoinverse, np.eye(n) - (boundary != "dirichlet") / n
    )
    assert np.allclose(witness @ inverse, np.eye(n))
    angles = [2 * np.pi * k / change.grid.periods[0] for (k,) in change.grid.modes]
    spectral = sorted(-1 / angle**2 if angle else 0 for angle in angles)
    assert np.allclose(np.linalg.eigvalsh(witness @ pseudoinverse), spectral)


def test_shooting_is_the_three_point_solver(tmp_path):
    change = change_of(tmp_path, shooting(poisson("dirichlet", "to order 2"), n=5))
    assert change.matrix() == sympy.eye(5)


def test_the_command_shows_small_sizes_only(tmp_path):
    file = written(tmp_path, series("periodic", poisson("periodic")))
    assert "B multiplies mode 2 by 4/pi^2" in api.witness(file).notes
    report = api.witness(file, instance={"n": 17})
    assert report.exit_status == 3
    assert "--set" in report.errors[0].help


@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_z3_confirms_the_witness_and_rejects_a_changed_one(emit, boundary):
    certificate = emit(series(boundary, poisson(boundary)))
    assert "basis_change_witness" in certificate.text("Audit.v")
    changes = {
        "pseudoinverse": ("(* 6.0 distance", "(* 5.0 distance"),
        "witness": ("(/ three_point spectral)", "(/ spectral three_point)"),
    }
    for name, (old, new) in changes.items():
        (query,) = (path.read_text() for path in certificate.folder.rglob(f"*_{name}.smt2"))
        assert ask_z3(query, 60) is Answer.UNSAT
        assert ask_z3(query.replace(old, new), 60) is Answer.SAT


def test_other_equations_have_no_witness(emit):
    clauses = r"requires alpha > 0; solves \D[u,{x,2}] - alpha*u == g on x: periodic(L);"
    source = series("periodic", clauses, response="-1 / (w * w / (L * L) + alpha)")
    assert "basis_change_witness" not in emit(source).text("Proof.v")
