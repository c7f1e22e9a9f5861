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


@pytest.mark.parametrize(
    ("clauses", "body", "verdict"),
    [
        ("", "t = x[i]; y[i] = t;", "refuted"),
        ("private(t)", "t = x[i]; y[i] = t;", "emitted"),
        ("if(n > 100)", "t = x[i]; y[i] = t;", "unknown"),
        ("", "y[i] = x[i];\n#pragma omp atomic\ntotal += x[i];", "emitted"),
        ("", "y[i] = x[i];\n#pragma omp critical\n{\nadd(x[i]);\n}", "emitted"),
        ("", "y[i] = x[i]; add(x[i]);", "refuted"),
        ("", "t = x[i]; y[i] = t;\n#pragma omp atomic\ntotal += x[i];", "refuted"),
    ],
)
def test_races_beside_globals_and_exclusive_statements(emit, clauses, body, verdict):
    source = f"""int i; double t, total;
        void add(double v) {{ total += v; }}
        //@ instance n = 4; ensures c: forall {{int k | 0 <= k < n}} y[k] == x[k];
        void copy(int n, const double *x, double *y) {{
        #pragma omp parallel for {clauses}
        for (i = 0; i < n; i++) {{\n{body}\n}} }}"""
    claim = emit(source).claim("c")
    assert (claim.verdict, "race" in claim.reason) == (verdict, verdict != "emitted")


@pytest.mark.parametrize(
    ("outside", "inside", "verdict"),
    [("double *t = scratch();", "", "refuted"), ("", "double *t = scratch();", "emitted")],
)
def test_each_thread_has_the_blocks_that_it_allocates(emit, outside, inside, verdict):
    source = f"""#include <stdlib.h>
        double *scratch(void) {{ return malloc(sizeof(double)); }}
        //@ instance n = 4; ensures c: forall {{int k | 0 <= k < n}} y[k] == x[k];
        void copy(int n, const double *x, double *y) {{ {outside}
        #pragma omp parallel
        {{ {inside}
        #pragma omp for
        for (int i = 0; i < n; i++) {{ *t = x[i]; y[i] = *t; }} }} }}"""
    assert emit(source).claim("c").verdict == verdict


@pytest.mark.parametrize(
    ("clauses", "verdict"),
    [("", "refuted"), ("private(t)", "emitted"), ("num_threads(1)", "unknown")],
)
def test_a_parallel_directly_before_a_for(emit, clauses, verdict):
    source = SOURCE.format(claim=CLAIMS["at a size"], clauses="")
    source = source.replace("parallel for", f"parallel {clauses}\n#pragma omp for")
    assert emit(source).claim("c").verdict == verdict
