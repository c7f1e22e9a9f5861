"""Whole time loops, for any number of steps."""

import re
from fractions import Fraction
from pathlib import Path

import pytest

from certgen.contract.claims import claims_of
from certgen.errors import UnsupportedError
from certgen.frontend.load import load
from certgen.provers.accuracy.analyst import ANALYST
from certgen.provers.loops.search import search
from certgen.report.as_json import as_json

SMOOTHER = """
/*@ real top;
  @ requires n >= 3 && steps >= 0 && r >= 0 && top >= 0;
  @ requires 2*r <= 1;
  @ requires forall {int i | 0 <= i < n} u[i] <= top;
  @ ensures below: forall {int i | 0 <= i < n} \\result[i] <= top;
  @*/
double *smooth(double *u, double *next, int n, int steps, double r)
{
    next[0] = next[n - 1] = 0;
    for (int s = 0; s < steps; s++) {
        for (int i = 1; i < n - 1; i++)
            next[i] = u[i] + r * (u[i - 1] - 2 * u[i] + u[i + 1]);
        double *swap = u;
        u = next;
        next = swap;
    }
    return u;
}
"""


def test_swapped_buffers_keep_the_ends_that_no_step_writes(verify):
    assert verify(SMOOTHER).claim("below").verdict == "proved"


def test_other_shapes_of_time_loop(emit, verify):
    source = Path(__file__).with_name("steppers.c")
    assert [claim.verdict for claim in emit(source).report.claims] == ["emitted"] * 8
    for name in ("history", "and_back"):
        assert verify(source, function=name).claim(name).verdict == "proved"


def test_coq_rejects_the_statement_without_its_cfl_condition(emit):
    certificate = emit(SMOOTHER)
    certificate.replace("Statement.v", "2 * r' <= 1 ->", "True ->")
    result = certificate.make()
    assert result.returncode != 0
    assert re.search(r'File "[^"]*Proof\.v"', result.stdout)


def test_a_missing_cfl_condition_is_found(emit):
    claim = emit(SMOOTHER.replace("  @ requires 2*r <= 1;\n", "")).claim("below")
    assert claim.verdict == "conditional"
    assert "r <= 1/2" in claim.conditions


def test_a_missing_cfl_condition_shows_the_mode_that_grows(emit):
    report = emit(SMOOTHER.replace("  @ requires 2*r <= 1;\n", "")).report
    (claim,) = as_json(report)["claims"]
    mode = {"wavelengths": [2], "factor": "1 - 4*r", "modulus": 3.0, "parameters": {"r": "1"}}
    assert claim["growing_mode"] == mode
    assert "wave of length 2 cells by 1 - 4*r, of size 3 for r = 1" in claim["notes"][-1]


def searched(source, folder):
    """By the loops prover alone, with no search for a counterexample."""
    (folder / "f.c").write_text(source)
    (claim,) = claims_of(load([folder / "f.c"]).subjects[0], {})
    return search(claim, ANALYST)


def with_step(update):
    return SMOOTHER.replace("r * (u[i - 1] - 2 * u[i] + u[i + 1])", update)


def test_centred_advection_is_unstable_at_every_step_size(emit):
    claim = emit(with_step("r / 2 * (u[i - 1] - u[i + 1])")).claim("below")
    assert claim.verdict == "refuted"
    assert (claim.growing_mode.wavelengths, claim.growing_mode.factor) == ((4,), "sqrt(1 + r^2)")


@pytest.mark.parametrize(
    ("update", "reason"),
    [
        (
            "r / 2 * (u[i - 1] - u[i + 1]) + r * r / 2 * (u[i - 1] - 2 * u[i] + u[i + 1])",
            "the cell at offset 1 can be negative",
        ),
        ("r * (next[i - 1] - 2 * u[i] + u[i + 1])", "an implicit or iterative solver"),
    ],
)
def test_other_schemes_get_a_reason(update, reason, tmp_path):
    with pytest.raises(UnsupportedError) as failure:
        searched(with_step(update), tmp_path)
    assert reason in failure.value.message + failure.value.help


ORDER = """
/*@ C(2) real q(real t, real x);
  @ let dt = T/steps;
  @ requires n >= 2 && steps >= 1 && T > 0 && 0 < dt <= dx;
  @ assume forall {real t, x} \\D[q,{t,1}](t,x) + \\D[q,{x,1}](t,x) == 0;
  @ assume forall {real t | t >= 0} q(t, 0) == 0;
  @ assume forall {int i | 0 <= i < n} u[i] == q(0, i*dx);
  @ ensures order: forall {int i | 0 <= i < n} u[i] - q(T, i*dx) == O(dt) + O(dx);
  @*/
void advect(int n, int steps, double T, double dx, double *u)
{
    for (int s = 0; s < steps; s++)
        for (int i = n - 1; i > 0; i--)
            u[i] -= T / steps / dx * (u[i] - u[i - 1]);
}
"""


def test_the_order_of_a_whole_time_loop(verify):
    claim = verify(ORDER).claim("order")
    assert claim.verdict == "proved"
    assert claim.constants == {"dt": Fraction(1, 2), "dx": Fraction(1, 2)}


def test_too_high_an_order_is_not_proved(tmp_path):
    with pytest.raises(UnsupportedError, match=r"not shown to be O\(dt\) \+ O\(dx\^2\)"):
        searched(ORDER.replace("O(dx)", "O(dx^2)"), tmp_path)
