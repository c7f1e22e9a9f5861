"""`\\error` and `\\error_between`, from C text to a verdict."""

import pytest
from solvers import poisson, series, shooting

RANGES = r"requires L == 1; requires \max_abs(g) <= 1;"
LIPSCHITZ = RANGES + r" requires \lipschitz(g) <= 1;"


def test_a_scheme_of_order_two_gets_its_whole_budget(verify):
    claims = r"ensures all: \error(u) <= 0.01 && 0.01 > \error_between(u) && \round_error(u) < 1;"
    claim = verify(shooting(LIPSCHITZ + poisson("dirichlet", "to order 2") + claims)).claim("all")
    assert claim.verdict == "proved"
    rows = ["discretisation", "interpolation", "rounding", "total at the", "total between"]
    assert all(any(row in note for note in claim.notes) for row in rows)


def test_a_damped_equation_with_ranges_and_smooth_data(verify):
    clauses = r"""requires 1 <= L <= 1.25 && 2 <= alpha <= 3;
        requires \max_abs(g) <= 1 && \derivative_bound(g, 3) <= 5 && \lipschitz(g) <= 100;
        solves equation: \D[u,{x,2}] - alpha*u == g on x: neumann(L);
        ensures near: \error(u) <= 0.012;"""
    source = series("neumann", clauses, response="-1 / (w * w / (L * L) + alpha)")
    assert verify(source).claim("near").verdict == "proved"


def test_a_coefficient_may_be_a_product(verify):
    clauses = (
        LIPSCHITZ
        + r"""requires 2 <= alpha <= 3;
        solves equation: \D[u,{x,2}] - alpha*alpha*u == g on x: periodic(L);
        ensures near: \error(u) <= alpha^2;"""
    )
    source = series("periodic", clauses, response="-1 / (w * w / (L * L) + alpha * alpha)")
    assert verify(source).claim("near").verdict == "proved"


def test_a_bound_may_vary_with_the_length_and_the_slope(verify):
    clauses = r"""real K; requires 1 <= L <= 20 && 0.5 <= K <= 8;
        requires \max_abs(g) <= 1 && \lipschitz(g) <= K;
        ensures near: \error(u) <= K * L^3 / (4 * n);"""
    assert (
        verify(series("periodic", poisson("periodic") + clauses)).claim("near").verdict == "proved"
    )


def test_the_budget_is_certified_where_no_claim_asks(verify):
    claim = verify(series("periodic", LIPSCHITZ + poisson("periodic"))).claim("equation")
    assert claim.verdict == "proved"
    assert "error budget of u:" in claim.notes


def test_a_bounded_input_alone_gives_the_rounding_bound(emit):
    certificate = emit(series("periodic", RANGES + poisson("periodic")))
    assert any(
        note.startswith(r"\round_error(u) <=") for note in certificate.claim("equation").notes
    )
    assert "rounding_bounded" in certificate.text("Audit.v")


def test_a_missing_range_costs_only_the_budget(emit):
    claim = emit(series("periodic", r"requires \max_abs(g) <= 1;" + poisson("periodic"))).claim(
        "equation"
    )
    assert claim.verdict == "emitted"
    assert not any("round" in note for note in claim.notes)


@pytest.mark.parametrize(
    ("clauses", "reason"),
    [
        (LIPSCHITZ + poisson("periodic") + r"ensures near: \error(u) <= 3e-3;", "the best bound"),
        (RANGES + poisson("periodic") + r"ensures near: \error(u) <= 1;", "may be anything"),
        (LIPSCHITZ + r"ensures near: \error(u) <= 1;", "no true solution"),
        (LIPSCHITZ + poisson("dirichlet") + r"ensures near: \error(u) <= 1;", "is not proved"),
        (
            r"real K; requires \lipschitz(g) <= K;"
            + RANGES
            + poisson("periodic")
            + r"ensures near: \error(u) <= K;",
            "a range for `K`",
        ),
        (
            LIPSCHITZ + r"solves u == \D[g,{x,1}] on x: periodic(L); ensures near: \error(u) <= 1;",
            "of this equation",
        ),
    ],
)
def test_what_cannot_be_bounded_says_why(emit, clauses, reason):
    claim = emit(series("periodic", clauses)).claim("near")
    assert claim.verdict == "unknown"
    assert reason in claim.reason


NEUMANN = series("neumann", LIPSCHITZ + poisson("neumann") + "CLAIM")
SMOOTH = RANGES + r"requires \derivative_bound(g, 6) <= 1000;"


@pytest.mark.parametrize(
    ("source", "claim", "given"),
    [
        (series("periodic", LIPSCHITZ + poisson("periodic") + "CLAIM"), "(u) <= 5e-4", "(1 - cos("),
        (NEUMANN, "(u) <= 2e-3", "(1 + cos("),
        (series("dirichlet", LIPSCHITZ + poisson("dirichlet") + "CLAIM"), "(u) <= 1e-3", "sin("),
        (series("periodic", SMOOTH + poisson("periodic") + "CLAIM"), "_between(u) <= 1e-5", "cos("),
        (shooting(LIPSCHITZ + poisson("dirichlet") + "CLAIM", sign="-"), "(u) <= 0.03", "sin("),
    ],
    ids=["periodic", "neumann", "dirichlet", "between the points", "wrong sign"],
)
def test_a_bound_that_is_too_small_is_refuted(emit, source, claim, given):
    result = emit(source.replace("CLAIM", rf"ensures near: \error{claim};")).claim("near")
    assert result.verdict == "refuted"
    assert "from the true solution" in result.reason
    assert any(given in note for note in result.notes)


def test_claims_share_their_runs_in_coq(emit):
    claims = r"ensures a: \error(u) <= 1; ensures b: \error_between(u) <= 1;"
    certificate = emit(series("periodic", LIPSCHITZ + poisson("periodic") + claims, n=2))
    for theorem in ("code_equals_chain", "rounding_bounded"):
        assert certificate.text("Proof.v").count(f"Theorem {theorem}") == 1
    assert certificate.make().returncode == 0


def test_the_order_of_a_derivative_bound_is_checked(emit):
    report = emit(
        series("periodic", r"requires \derivative_bound(g, 0) <= 1;" + poisson("periodic"))
    ).report
    assert report.exit_status == 2
    assert "whole number" in report.errors[0].message


def test_coq_rejects_a_limit_that_the_hypotheses_do_not_give(emit):
    certificate = emit(series("periodic", LIPSCHITZ + poisson("periodic"), n=2))
    certificate.replace("Proof.v", "(Limits 1 1 (1 / 2)", "(Limits 1 1 (1 / 4)")
    made = certificate.make()
    assert made.returncode != 0
    assert "Proof.v" in made.stdout
