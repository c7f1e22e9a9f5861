"""Whole time loops, for any number of steps."""

import re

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
