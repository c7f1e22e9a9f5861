"""A refuted claim about a step of a PDE says what order the step does reach."""

import pytest

from certgen.provers.counterexample.prover import Counterexample
from tests.contract.harness import claims

STEP = """/*@ C(3) real u(real t, real x); real A, B, a, dt, dx;
  requires n >= 3 && dt > 0 && dx > 0 && a > 0 && nu*dx == a*dt && nu <= 1;
  assume forall {{real t, x}} \\D[u,{{t,1}}](t,x) + a*\\D[u,{{x,1}}](t,x) == 0;
  assume forall {{real t, x}} fabs(\\D[u,{{t,3}}](t,x)) <= A && fabs(\\D[u,{{x,3}}](t,x)) <= B;
  assume forall {{int i | 0 <= i < n}} v[i] == u(0, i*dx);
  ensures forall {{int i | 0 < i < n-1}} fabs(w[i] - u(dt, i*dx)) <= dt*(A*dt^2 + a*B*dx^2); */
void step(int n, const double *v, double *w, double nu) {{
    for (int i = 1; i < n - 1; i++) w[i] = {formula};
}}"""


@pytest.mark.parametrize(
    "formula, note",
    [
        (
            "v[i] - nu*(v[i] - v[i-1])",
            "the code is first order in dt and first order in dx at i = 1:"
            " the error is O(dt^2) + O(dt*dx)",
        ),
        (
            "(v[i+1] + v[i-1])/2 - nu/2*(v[i+1] - v[i-1])",
            "the error is O(dt^2) + O(dx^2) at i = 1",
        ),
        (
            "v[i] - nu*(v[i+1] - v[i-1])",
            "the code is not consistent with the equation at i = 1: the error is O(dt)",
        ),
    ],
)
def test_a_step_that_is_not_of_second_order(formula, note):
    (claim,) = claims(STEP.format(formula=formula))
    assert Counterexample().search(claim).notes == (note,)


def test_a_wrong_result_is_not_put_down_to_the_cells_that_the_claim_reads():
    source = "/*@ ensures \\result == x[0]; */ double first(const double *x) { return x[1]; }"
    (claim,) = claims(source)
    assert Counterexample().search(claim).notes == ()
