"""Coq's side of spectral claims: it accepts right code of many shapes, and nothing altered."""

import re
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
POISSON = Path(__file__).parents[1] / "cases" / "spectral" / "poisson.c"
SMALL = {"n": 16}


@pytest.mark.parametrize("program", sorted(PROGRAMS.glob("*.c")), ids=lambda path: path.stem)
def test_proves_right_code(verify, program):
    claims = verify(program).claims
    assert {(claim.verdict, claim.reason) for claim in claims} == {("proved", "")}


def fails_in_the_kernel(certificate, check):
    """Whether the computation named `check` came out false, rather than something else failing."""
    made = certificate.make("proofs")
    return made.returncode != 0 and re.search(
        rf'"true = true".*"\(?{check}', made.stdout, re.DOTALL
    )


def test_the_unaltered_certificate_checks(emit):
    assert emit(POISSON, instance=SMALL).make().returncode == 0


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        pytest.param(r"(\(\* line 77:.*?)\(Qmake 4 1\)", r"\1(Qmake 5 1)", id="constant"),
        pytest.param(r"(\(\* line 94:.*?)\(Eint 2\)", r"\1(Eint 1)", id="index"),
        pytest.param(r"(\(\* line 70:.*?)Clt", r"\1Cle", id="out of bounds"),
    ],
)
def test_coq_rejects_a_changed_tree(emit, pattern, replacement):
    certificate = emit(POISSON, instance=SMALL)
    tree = certificate.text("Program.v")
    certificate.replace("Program.v", tree, re.sub(pattern, replacement, tree, count=1, flags=re.S))
    assert certificate.text("Program.v") != tree
    assert fails_in_the_kernel(certificate, "check_code")


def with_diagonal(proof, change):
    return re.sub(r"(diagonal_entry : formula := )", rf"\1{change} ", proof, count=1)


@pytest.mark.parametrize(
    "corrupt",
    [
        pytest.param(lambda proof: with_diagonal(proof, "Integer 2 *"), id="diagonal"),
        pytest.param(lambda proof: re.sub(r"Numbers \d+", "Numbers 2", proof), id="root order"),
    ],
)
def test_coq_rejects_a_corrupted_hint(emit, corrupt):
    certificate = emit(POISSON, instance=SMALL)
    proof = certificate.text("Proof.v")
    certificate.replace("Proof.v", proof, corrupt(proof))
    assert fails_in_the_kernel(certificate, "check_code")


@pytest.mark.parametrize(
    ("right", "wrong", "function", "verdict"),
    [
        ("2 * i == N ? 0 : ", "", "slope", "refuted"),
        ("N * a == b", "a == b", "there_and_back", "refuted"),
        ('printf("residue %g\\n", worst)', "re[0] += worst", "with_a_residue", "unknown"),
    ],
)
def test_wrong_code_on_complex_vectors(emit, right, wrong, function, verdict):
    source = (PROGRAMS / "complex_field.c").read_text().replace(right, wrong)
    (claim,) = emit(
        source.replace('#include "fft.h"', (PROGRAMS / "fft.h").read_text()), function=function
    ).report.claims
    assert claim.verdict == verdict


def test_coq_rejects_a_corrupted_diagonal_between_complex_vectors(emit):
    certificate = emit(PROGRAMS / "complex_field.c", function="slope")
    proof = certificate.text("Proof.v")
    certificate.replace("Proof.v", proof, with_diagonal(proof, "Integer 2 *"))
    assert fails_in_the_kernel(certificate, "check_code")


def test_coq_rejects_a_range_that_the_hypotheses_do_not_give(emit):
    certificate = emit(PROGRAMS / "ranges.c")
    certificate.replace("Proof.v", "(1 # 100)", "(1 # 50)")
    assert certificate.make("proofs").returncode != 0


def test_coq_needs_the_range_to_decide_a_threshold(emit):
    certificate = emit(PROGRAMS / "ranges.c")
    certificate.replace("Proof.v", "(1 # 100)", "(1 # 100000000)")
    assert fails_in_the_kernel(certificate, "check_code")


@pytest.fixture
def wrong_sign(emit):
    """The right solver's certificate, with the tree of one that divides by +k^2."""
    source = POISSON.read_text().replace("= -4.0 * M_PI", "= 4.0 * M_PI")
    wrong = emit(source.replace(r"poisson: \D", r"poisson: -\D"), instance=SMALL)
    certificate = emit(POISSON, instance=SMALL)
    certificate.replace("Program.v", certificate.text("Program.v"), wrong.text("Program.v"))
    return certificate


def test_the_right_hints_do_not_prove_a_wrong_solver(wrong_sign):
    assert fails_in_the_kernel(wrong_sign, "check_code")


def test_a_wrong_solvers_own_chain_does_not_solve_the_equation(wrong_sign):
    proof = wrong_sign.text("Proof.v")
    wrong_sign.replace("Proof.v", proof, with_diagonal(proof, "Integer (-1) *"))
    assert fails_in_the_kernel(wrong_sign, "every_case")


def test_coq_rejects_a_transform_of_the_other_sign(emit):
    certificate = emit(POISSON.with_name("recursive.c"), function="ifft", instance=SMALL)
    proof = certificate.text("Proof.v")
    flipped = proof.replace("Dft (1)", "Dft (-1)").replace("kept (1)", "kept (-1)")
    certificate.replace("Proof.v", proof, flipped)
    assert fails_in_the_kernel(certificate, "check_transform")
