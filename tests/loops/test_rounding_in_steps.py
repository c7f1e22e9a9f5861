"""Rounding over any number of steps."""

import re
from fractions import Fraction

import pytest
import rod
from hypothesis import given, settings
from hypothesis import strategies as st

from certgen.contract import build
from certgen.contract import terms as t
from certgen.provers.loops.rounded import formulas
from certgen.provers.loops.rounded.estimates import estimate_of
from certgen.tree import Precision, RealFn, RealOp

UPWIND = """
/*@ requires n >= 2 && 0 <= steps <= 1e5 && 0 <= c <= 1;
  @ requires forall {int i | 0 <= i < n} fabs(u[i]) <= 1;
  @ ensures error: forall {int i | 0 <= i < n} \\round_error(u[i]) <= steps * 2e-6;
  @*/
void advect(int n, int steps, float c, float *u)
{
    for (int s = 0; s < steps; s++)
        for (int i = n - 1; i > 0; i--)
            u[i] -= c * (u[i] - u[i - 1]);
}
"""


def changed(old, new):
    assert old in UPWIND
    return UPWIND.replace(old, new)


def test_the_example_is_proved_and_real_runs_keep_its_bounds(verify, tmp_path):
    report = verify(rod.EXAMPLE)
    assert [claim.verdict for claim in report.claims] == ["proved", "proved"]
    assert all(f"steps * {rod.EACH_STEP}" in claim.text for claim in report.claims)
    assert any(line.startswith("repeatable") for line in report.claim("total").conditions)
    solvers = list(rod.compiled(tmp_path))
    for steps in (1, 30, 300):
        rounding, rounding_bound, total, total_bound = rod.errors(solvers, steps)
        assert 0 < rounding <= rounding_bound
        assert total_bound / 20 < total <= total_bound


def test_too_many_steps_in_float_are_conditional_on_a_limit(emit):
    claim = emit(changed("steps <= 1e5", "steps")).claim("error")
    assert claim.verdict == "conditional"
    assert re.fullmatch(r"steps <= \d{5,6}", claim.requires[0])


def test_coq_rejects_a_smaller_error(emit):
    certificate = emit(UPWIND)
    assert certificate.claim("error").verdict == "emitted"
    proof = certificate.text("Proof.v")
    hint = re.search(r"\(Combined .*\n.*(\(\d+\) \d+)\) off\d+'", proof)
    certificate.replace("Proof.v", hint[0], hint[0].replace(f"{hint[1]})", f"{hint[1]}0)"))
    result = certificate.make()
    assert result.returncode != 0
    assert "check_error" in result.stdout


def test_an_instance_gets_a_number(emit):
    source = changed(
        "requires n >= 2 && 0 <= steps <= 1e5 &&", "instance n = 500, steps = 1000; requires"
    )
    claim = emit(source.replace("steps * 2e-6", "1e-3")).claim("error")
    assert claim.verdict == "emitted"
    assert 1000 * 2**-24 < claim.bound <= 1e-3


def test_a_missing_cfl_condition_is_found(emit):
    claim = emit(changed("c <= 1", "c <= 3")).claim("error")
    assert (claim.verdict, claim.requires) == ("conditional", ("c <= 1",))


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("steps * 2e-6", "steps * 1e-9", "each step adds at most"),
        ("\\round_error(u[i]) <= steps * 2e-6", "fabs(\\machine(u[i])) <= 1", "each step adds"),
        *(
            ("\\round_error(u[i]) <= steps * 2e-6", claim, "could hold of an infinity")
            for claim in (
                "\\machine(u[i]) == \\machine(u[0])",
                "fabs(\\machine(u[i])) >= 0",
                "c * \\machine(u[i]) <= 2",
                "fabs(\\machine(u[i]) - u[i] + u[0]) <= 2",
                "\\machine(u[i]) > 5 ==> n < 0",
            )
        ),
        ("fabs(u[i]) <= 1", "fabs(u[i]) <= 3e38", "overflow"),
        ("fabs(u[i]) <= 1", "u[i] <= 1", "needs a bound on `u["),
        ("0 <= c <= 1", "0 <= c", "needs a range for `c`"),
        ("u[i] -= c", "if (u[i] > 0) u[i] -= c", "a comparison"),
    ],
)
def test_what_is_wrong_or_unbounded_is_not_proved(old, new, told, emit):
    claim = emit(changed(old, new)).claim("error")
    assert claim.verdict == "unknown"
    assert told in claim.reason + claim.help


def test_machine_is_of_a_cell_on_exit(emit):
    report = emit(changed("fabs(u[i]) <= 1", "\\machine(u[i]) <= 1")).report
    assert "in an `ensures`" in report.errors[0].message


def leaf(x):
    size = abs(Fraction(x))
    return formulas.Leaf(
        None, build.real(Fraction(x)), t.Unary(RealFn.ABS, build.real(size)), 0, size
    ), x


def combined(op, left, right):
    result = {RealOp.ADD: float.__add__, RealOp.SUB: float.__sub__, RealOp.MUL: float.__mul__}[op]
    return formulas.Operation(op, Precision.DOUBLE, (left[0], right[0])), result(left[1], right[1])


OPERATIONS = st.sampled_from([RealOp.ADD, RealOp.SUB, RealOp.MUL])
RUNS = st.recursive(
    st.floats(-1e6, 1e6).map(leaf),
    lambda run: st.builds(combined, OPERATIONS, run, run),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(RUNS)
def test_an_estimate_covers_the_processors_result(run):
    formula, result = run
    exact = build.rational_value(formulas.unrounded(formula, t.MeasureKind.EXACT), {})
    size = build.rational_value(formulas.size_of(formula), {})
    assert abs(Fraction(result) - exact) <= estimate_of(formula).error(size)
