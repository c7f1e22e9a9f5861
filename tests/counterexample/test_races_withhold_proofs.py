"""A race refutes a claim that is true of the serial program, whichever prover takes it."""

import pytest

SOURCE = """
/*@ requires n >= 3 && h > 0 && h < 1;
    {claim}
*/
void scale(int n, double h, const double *x, double *y)
{{
    double t;
#pragma omp parallel for {clauses}
    for (int i = 1; i < n - 1; i++) {{
        t = x[i + 1] - x[i - 1];
        y[i] = t * h;
    }}
}}
"""
CLAIMS = {
    "all sizes": "ensures c: forall {int i | 0 < i < n-1} y[i] == (x[i+1] - x[i-1]) * h;",
    "rounding": r"""instance n = 8; input a[i < n] = x[i]; output b[i < n-2] = y[i+1];
        requires \max_abs(a) <= 1; ensures c: \round_error(b) <= 1e-14;""",
    "at a size": "instance n = 8; ensures c: n == 8;",
}


@pytest.mark.parametrize("kind", CLAIMS)
@pytest.mark.parametrize(("clauses", "verdict"), [("", "refuted"), ("private(t)", "emitted")])
def test_only_a_shared_temporary_is_refuted(emit, kind, clauses, verdict):
    claim = emit(SOURCE.format(claim=CLAIMS[kind], clauses=clauses)).claim("c")
    assert claim.verdict == verdict
    assert ("race" in claim.reason) == (verdict == "refuted")
