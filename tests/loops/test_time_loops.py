"""Whole time loops, for any number of steps."""

import re
from fractions import Fraction
from pathlib import Path

import pytest

from certgen.contract.claims import claims_of
from certgen.contract.printing import show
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


def test_under_a_cfl_condition_the_time_step_need_not_be_in_the_order(emit):
    source = (
        ORDER.replace("let dt = T/steps;", "real T;")
        .replace("double T,", "double dt,")
        .replace("T / steps", "dt")
        .replace("T > 0", "steps*dt <= T")
        .replace("q(T, i*dx) == O(dt) + O(dx)", "q(steps*dt, i*dx) == O(dx)")
    )
    assert emit(source).claim("order").verdict == "emitted"


RIVER = """
/*@ C(2) real q(real t, real x);
  @ C(0) real wind(real x);
  @ real A, B, V;
  @ requires n >= 2 && steps >= 0 && dt > 0 && dx > 0 && V*dt <= dx;
  @ assume forall {real x} 0 <= wind(x) <= V;
  @ assume forall {real t, x} \\D[q,{t,1}](t,x) + wind(x)*\\D[q,{x,1}](t,x) == 0;
  @ assume forall {real t, x} fabs(\\D[q,{t,2}](t,x)) <= A && fabs(\\D[q,{x,2}](t,x)) <= B;
  @ assume forall {real t | t >= 0} q(t, 0) == 0;
  @ assume forall {int i | 0 <= i < n} u[i] == q(0, i*dx);
  @ ensures near: forall {int i | 0 <= i < n}
  @     fabs(u[i] - q(steps*dt, i*dx)) <= steps*dt*(A*dt + V*B*dx)/2;
  @*/
void advect(int n, int steps, double dt, double dx, double (*wind)(double), double *u)
{
    for (int s = 0; s < steps; s++)
        for (int i = n - 1; i > 0; i--)
            u[i] -= wind(i * dx) * dt / dx * (u[i] - u[i - 1]);
}
"""


def test_a_coefficient_may_vary_in_space(verify):
    assert verify(RIVER).claim("near").verdict == "proved"


def test_a_step_too_many_is_blamed_on_the_head_of_the_loop(emit):
    source = (Path(__file__).parents[2] / "examples" / "heat.c").read_text()
    claim = emit(source.replace("step < steps", "step <= steps")).claim("converges")
    assert claim.verdict == "refuted"
    assert "step < steps" in source.split("\n")[claim.blame[0].line - 1]


@pytest.mark.parametrize(
    ("given", "otherwise"), [("dt <= dx", "abort()"), ("dx <= 1", "return -1")]
)
def test_code_may_check_its_own_cfl_condition(emit, given, otherwise):
    certificate = emit(rf"""#include <stdlib.h>
        /*@ requires n >= 1 && dt > 0 && dx > 0 && {given};
            requires forall {{int i | 0 <= i < n}} u[i] >= 0;
            ensures sign: \result == 0 ==> forall {{int i | 0 <= i < n}} u[i] >= 0; */
        int advect(int n, int steps, double dt, double dx, double *u) {{
            if (dt / dx > 1) {otherwise};
            for (int s = 0; s < steps; s++)
                for (int i = n - 1; i > 0; i--) u[i] -= dt / dx * (u[i] - u[i - 1]);
            return 0;
        }}""")
    assert certificate.claim("sign").verdict == "emitted"


def test_the_other_half_of_a_cfl_condition_is_found(tmp_path):
    source = r"""/*@ C(3) real q(real t, real x);
        real A, B, C;
        requires steps >= 0 && dt > 0 && dx > 0 && c*dt <= dx;
        assume forall {real t, x} \D[q,{t,1}](t,x) + c*\D[q,{x,1}](t,x) == 0;
        assume forall {real t, x} q(t, x + 8*dx) == q(t, x) && fabs(\D[q,{t,2}](t,x)) <= A;
        assume forall {real t, x} fabs(\D[q,{x,2}](t,x)) <= B && fabs(\D[q,{x,3}](t,x)) <= C;
        assume forall {int i | 0 <= i < 8} u[i] == q(0, i*dx);
        ensures forall {int i | 0 <= i < 8} fabs(u[i] - q(steps*dt, i*dx))
            <= steps*(A*dt^2/2 + B*dx^2/2 + fabs(c)*C*dt*dx^2/6); */
    void f(int steps, double c, double dt, double dx, double *u) {
        for (int s = 0; s < steps; s++) {
            double v[10] = {u[7], [9] = u[0]};
            for (int i = 0; i < 8; i++) v[i + 1] = u[i];
            for (int i = 0; i < 8; i++)
                u[i] = (v[i] + v[i + 2]) / 2 - c * dt / dx / 2 * (v[i + 2] - v[i]);
        } }"""
    frame, _ = searched(source, tmp_path)
    assert list(map(show, frame.further_requires)) == ["c*dt/dx + 1 >= 0"]
