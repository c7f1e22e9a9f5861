"""False claims are refuted, with the right words and lines. True ones never are."""

import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certgen.contract.claims import claims_of
from certgen.errors import UnsupportedError
from certgen.evaluator.domains import PRECISE
from certgen.frontend.load import load
from certgen.provers.counterexample import prover
from certgen.provers.counterexample.functions import Function
from certgen.provers.interface import Refuted, Unknown
from tests.contract.harness import claims, function

CASES = Path(__file__).parents[1] / "cases"
STENCIL = """/*@ C(5) real f(real x); real M; requires n >= 5 && h > 0;
  assume forall {{int i | 0 <= i < n}} y[i] == f(i*h);
  assume forall {{real x}} fabs(\\D[f,{{x,{order}}}](x)) <= M;
  ensures forall {{int i | {points}}} {goal}; */
void differentiate(int n, double h, const double *y, double *d) {{
    for (int i = 1; i < n - 1; i++)
        d[i] = (y[i+1] - y[i-1]) / (2*h);
    d[0] = (y[1] - y[0]) / h;
    d[n-1] = (y[n-1] - y[n-2]) / h;
}}"""
ERROR = "d[i] - \\D[f,{x,1}](i*h)"
HEAT = """/*@ C(4) real u(real t, real x); real A, B;
  requires n >= 3 && steps >= 0 && dt > 0 && dx > 0 && dt <= dx^2/2;
  assume forall {{real t, x | t >= 0}} \\D[u,{{t,1}}](t,x) == \\D[u,{{x,2}}](t,x);
  assume forall {{real t, x | t >= 0}} fabs(\\D[u,{{t,2}}](t,x)) <= A;
  assume forall {{real t, x | t >= 0}} fabs(\\D[u,{{x,4}}](t,x)) <= B;
  assume forall {{real t}} u(t, 0) == 0 && u(t, (n-1)*dx) == 0;
  assume forall {{int i | 0 <= i < n}} v[i] == u(0, i*dx);
  ensures forall {{int i | 0 <= i < n}}
      fabs(v[i] - u(steps*dt, i*dx)) <= steps*dt*(A*dt/2 + B*dx^2/12); */
void heat(int n, int steps, double dx, double dt, double *v, double *w) {{
    for (int k = 0; k < steps; k++) {{
        for (int i = 1; i < n - 1; i++) w[i] = v[i] + {r} * (v[i-1] - 2*v[i] + v[i+1]);
        for (int i = 1; i < n - 1; i++) v[i] = w[i];
    }}
}}"""


def search(source):
    (claim,) = claims(source)
    try:
        return prover.Counterexample().search(claim)
    except UnsupportedError as error:
        return Unknown(error.message)


def stencil(goal, points="0 < i < n-1", order=3):
    return search(STENCIL.format(goal=goal, points=points, order=order))


def lines(refuted):
    return [span.line for span in refuted.blame]


def passes(answer):
    return isinstance(answer, Unknown) and "no input that was tried refutes" in answer.reason


def test_the_sharp_constant_passes_and_one_just_below_is_refuted():
    assert passes(stencil(f"fabs({ERROR}) <= M/6*h^2"))
    refuted = stencil(f"fabs({ERROR}) <= M/6.000001*h^2")
    assert "f(x) = x^3" in refuted.reason
    assert refuted.witness["constants"] == {"M": 6}
    assert refuted.notes == ("the code is second order in h at i = 1",)


def test_a_claim_that_covers_the_ends_is_told_their_order():
    refuted = stencil(f"fabs({ERROR}) <= M/6*h^2", points="0 <= i < n")
    assert refuted.notes == ("the code is first order in h at i = 0",)
    assert lines(refuted) == [8]
    assert (refuted.witness["at"], refuted.witness["functions"]) == ({"i": 0}, {"f": "x*x"})


def test_an_order_is_refuted_by_shrinking_steps():
    assert passes(stencil(f"{ERROR} == O(h^2)"))
    refuted = stencil(f"{ERROR} == O(h^3)")
    steps = [run["arguments"]["h"] for run in refuted.witness["runs"]]
    assert steps == [steps[0], steps[0] / 2, steps[0] / 4]
    assert refuted.notes[-1].startswith("the code is second order")


def test_an_order_in_the_number_of_panels():
    source = """/*@ C(2) real f(real x); let h = (b - a)/n; requires n >= 1 && a < b;
      ensures \\result - \\int(f, a, b) == O(h^2); */
    double rule(double (*f)(double), double a, double b, int n) {
        double sum = 0;
        for (int i = 0; i < n; i++) sum += f(a + (i + SHIFT) * (b - a) / n);
        return sum * (b - a) / n;
    }"""
    assert passes(search(source.replace("SHIFT", "0.5")))
    assert search(source.replace("SHIFT", "0")).notes[-1] == "the code is first order in 1/n"


def test_a_solution_between_walls_refutes_a_wrong_time_step():
    assert passes(search(HEAT.format(r="dt/(dx*dx)")))
    refuted = search(HEAT.format(r="dt/(2*dx*dx)"))
    assert "sin(" in refuted.witness["functions"]["u"]
    assert 12 in lines(refuted)[:3]


F = "C(2) real f(real s); "
TRUE_UNDER_HYPOTHESES = [
    ("requires x[0] > 100; ensures \\result > 100;", "return x[0];"),
    ("requires h == 2*c && c > 7; ensures \\result == h;", "return c + c;"),
    ("requires n % 8 == 0 && n > 20; ensures \\result == n/8;", "return n / 8;"),
    (
        "requires n > 1; assume forall {int i | 0 < i < n} x[i] > x[i-1]; ensures \\result > 0;",
        "return x[n-1] - x[0];",
    ),
    (
        "requires h > 0;" + F + "assume forall {real s} f(s + h) == f(s); ensures f(0) == f(2*h);",
        "return 0;",
    ),
    (
        F + "assume forall {real s} fabs(\\D[f,{s,1}](s)) <= 1; ensures fabs(f(1) - f(0)) <= 1;",
        "return 0;",
    ),
    (F + "assume forall {real s} f(s) >= 1; ensures f(h) > 0;", "return 0;"),
    ("ensures \\result == 1/h + 1/n;", "return 1/h + 1.0/n;"),
    (
        "ensures forall {int i | 0 <= i < n} y[i] == 1;",
        "for (int i = 0; i < n; i++) y[i] = 1; y[n-3] = 1; return 0;",
    ),
    ("ensures \\result == 0;", "return sin(h)*sin(h) + cos(h)*cos(h) - 1;"),
    ("assigns y[0..n-1];", "for (int i = 0; i < n; i++) y[i] = y[i+1]; return 0;"),
]


@pytest.mark.parametrize(("contract", "body"), TRUE_UNDER_HYPOTHESES)
def test_inputs_keep_to_the_hypotheses_and_conventions(contract, body):
    assert passes(search(function(contract, body=body, before="#include <math.h>\n")))


@pytest.mark.parametrize(
    ("contract", "body"),
    [
        ("assume forall {real s} s*s >= h; ensures h <= 0;", "return 0;"),
        ("ensures !(forall {real s} s != 12345);", "return 0;"),
        (
            "ensures forall {int i | 0 <= i < n} y[i] == x[i-1];",
            "for (int i = 0; i < n; i++) y[i] = x[i-1]; return 0;",
        ),
    ],
)
def test_what_cannot_be_confirmed_refutes_nothing(contract, body):
    source = function(contract, body=body)
    assert not prover.Counterexample().accepts(claims(source)[0]) or isinstance(
        search(source), Unknown
    )


@pytest.mark.parametrize(
    ("contract", "body", "words"),
    [
        ("ensures \\result == h;", "return m == 0 ? c : h;", "m = 0"),
        ("ensures \\result == x[0];", "return x[0] > 1e6 ? 0 : x[0];", "is false"),
        ("ensures y[n-1] == 1;", "if (n <= 3000) y[n-1] = 1; return 0;", "n = 3001"),
        ("ensures \\result == n + m;", "return n + m;", "overflow"),
        ("ensures 1;", "double a[2]; a[0] = 1; return a[1];", "uninitialised"),
        ("assigns y[0..n-1];", "*(double *)x = 0; return 0;", "read-only"),
        ("assigns y[1..n-2];", "y[0] = 0; return 0;", "\\old(y[k])"),
        (
            "real K; assume fabs(x[0] - 1) <= K*h; ensures fabs(\\result - 1) <= 0.99*K*h;",
            "return x[0];",
            "error",
        ),
    ],
)
def test_faults_that_ordinary_inputs_miss(contract, body, words):
    assert words in search(function(contract, body=body)).reason


def test_hypotheses_on_arrays_of_structs_and_on_rows_are_met():
    contract = """assume forall {int i | 0 <= i < n} z[i].re > 5 && rows[i][1] == 2*z[i].re;
        requires n > 1; ensures \\result > BOUND;"""
    signature = "double f(int n, struct z *z, double **rows)"
    source = function(contract, signature, "return rows[n-1][1];", "struct z { double re, im; };")
    assert passes(search(source.replace("BOUND", "10")))
    assert isinstance(search(source.replace("BOUND", "11")), Refuted)


def false_cases():
    for folder in (CASES / name for name in ("order", "traps", "input")):
        for case in tomllib.loads((folder / "expected.toml").read_text())["case"]:
            wanted = {
                name: c for name, c in case.get("claims", {}).items() if c["verdict"] == "refuted"
            }
            if wanted:
                yield pytest.param(
                    folder / case["files"][0], wanted, id=f"{folder.name}/{case['files'][0]}"
                )


@pytest.mark.parametrize(("file", "wanted"), list(false_cases()))
def test_each_false_case_is_refuted_at_its_line(file, wanted):
    every = {c.name: c for subject in load([file]).subjects for c in claims_of(subject, {})}
    for name, expected in wanted.items():
        refuted = prover.Counterexample().search(every[name])
        assert isinstance(refuted, Refuted)
        assert set(lines(refuted)[:3]) & set(expected.get("blame", lines(refuted)))


small = st.integers(-3, 3)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(small, max_size=4), small, small, small, small)
def test_composition_and_derivatives_agree_with_values(coefficients, rate, scale, shift, at):
    with PRECISE.arithmetic():
        one = PRECISE.number(1)
        f = Function.wave([rate * one * 1j]) + Function.wave([-rate * one * 1j])
        for power, coefficient in enumerate(coefficients):
            f += Function.monomial([power], coefficient * one)
        inner = Function.monomial([1], scale * one) + Function.monomial([0], shift * one)
        chained = f.composed([inner]).derivative((1,), (at * one,))
        assert abs(chained - scale * f.derivative((1,), ((scale * at + shift) * one,))) < 1e-90
        assert abs(f.derivative((0,), (at * one,)) - f.constant) <= f.swing([(-3, 3)]) + 1e-90


@pytest.mark.parametrize(
    "body", ["memset(y, 0, n);", "for (int i = 0; i < n; i++) y[i] = x[i] - fmin(x[i], 1e9);"]
)
def test_a_half_cleared_cell_or_a_clamp_hides_no_failure(emit, body):
    source = f"""#include <math.h>\n#include <string.h>
        //@ instance n = 4; ensures zero: forall {{int i | 0 <= i < n}} y[i] == 0;
        void clear(int n, const double *x, double *y) {{ {body} }}"""
    assert emit(source).claim("zero").verdict == "refuted"
