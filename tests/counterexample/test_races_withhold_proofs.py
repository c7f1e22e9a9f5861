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


SCALED = """/*@ instance n = 4; ensures c: forall {{int k | 0 <= k < n}} y[k] == 2*x[k];
    ensures last: \\result == 2*x[n - 1]; */
double scale(int n, const double *x, double *y)
{{
    int i, j;
    double a = 2, t = 0, w[1] = {{2}};
{}
    return t;
}}"""
LOOP = "\nfor (i = 0; i < n; i++) {{ {} }}\n".format
FOR, THEN = "#pragma omp parallel for ", "t = 2 * x[n - 1];"


@pytest.mark.parametrize(
    ("body", "verdicts"),
    [
        (FOR + "private(a)" + LOOP("y[i] = a * x[i];") + THEN, "refuted refuted"),
        (FOR + "private(w)" + LOOP("y[i] = w[0] * x[i];") + THEN, "refuted refuted"),
        (
            FOR + "firstprivate(a, w)" + LOOP("y[i] = (a*w[0] - 2) * x[i];") + THEN,
            "emitted emitted",
        ),
        (FOR + "private(t)" + LOOP("y[i] = t = 2 * x[i];"), "emitted refuted"),
        (FOR + "lastprivate(t)" + LOOP("y[i] = t = 2 * x[i];"), "emitted emitted"),
        (FOR + LOOP("y[i] = 2 * x[i];") + "t = y[i - 1];", "refuted refuted"),
        (FOR + "firstprivate(a)" + LOOP("y[i] = (a++ - i) * x[i];") + THEN, "refuted emitted"),
        (
            FOR + "collapse(2) private(i, j, a)\nfor (i = 0; i < 2; i++) for (j = 0; j < 2; j++)"
            "{ a = x[2*i + j]; y[2*i + j] = 2 * a; }\n" + THEN,
            "emitted emitted",
        ),
        ("#pragma omp parallel loop" + LOOP("y[i] = t = 2 * x[i];"), "refuted refuted"),
        ("#pragma omp parallel" + LOOP("y[i] = 2 * x[i];") + THEN, "refuted refuted"),
        (
            "#pragma omp parallel\n#pragma omp single" + LOOP("y[i] = 2 * x[i];") + THEN,
            "emitted emitted",
        ),
        (f"#ifdef _OPENMP\n{FOR}\n#endif" + LOOP("y[i] = t = 2 * x[i];"), "refuted refuted"),
        (f"#ifdef _OPENMP\n{FOR}\n#endif" + LOOP("y[i] = 2 * x[i];") + THEN, "emitted emitted"),
        (FOR + "lastprivate(a)" + LOOP("y[i] = a * x[i];") + THEN, "refuted refuted"),
        (
            FOR + "reduction(+: t)" + LOOP("t += 1; y[i] = (t - i + 1) * x[i];") + THEN,
            "refuted emitted",
        ),
        (FOR + "reduction(*: t)" + LOOP("y[i] = 2 * x[i]; t += i/3 * y[i];"), "emitted refuted"),
        (
            FOR + "reduction(+: t)" + LOOP("y[i] = 2 * x[i]; if (i < 3) continue; t += y[i];"),
            "emitted emitted",
        ),
        ("#ifdef _OPENMP\na = 3;\n#endif" + LOOP("y[i] = a * x[i];") + THEN, "refuted emitted"),
        ("#ifdef _OPENMP\nbind();\n#endif" + LOOP("y[i] = a * x[i];") + THEN, "unknown unknown"),
    ],
)
def test_the_openmp_build_must_agree_with_the_serial_one(emit, body, verdicts):
    certificate = emit(SCALED.format(body))
    assert [certificate.claim(name).verdict for name in ("c", "last")] == verdicts.split()


@pytest.mark.parametrize(
    ("pragma", "verdict"),
    [("", "emitted"), ("omp parallel", "refuted"), ("omp parallel private(t)", "emitted")],
)
def test_a_for_whose_parallel_is_in_the_caller(emit, pragma, verdict):
    source = f"""void sweep(int n, const double *x, double *y, double *t) {{
        #pragma omp for
        for (int i = 0; i < n; i++) {{ *t = x[i]; y[i] = *t; }} }}
        //@ instance n = 4; ensures c: forall {{int k | 0 <= k < n}} y[k] == x[k];
        void copy(int n, const double *x, double *y) {{ double t[1];
        #pragma {pragma}
        sweep(n, x, y, t); }}"""
    claim = emit(source).claim("c")
    assert (claim.verdict, "race" in claim.reason) == (verdict, verdict == "refuted")


def test_other_results_withhold_a_claim_that_one_run_cannot_refute(emit):
    source = r"""/*@ instance n = 2; input a[i < n] = x[i]; requires \max_abs(a) <= 1;
            ensures c: \round_error(\result) <= 1e-15; */
        double total(int n, const double *x) { double s = 0;
        #pragma omp parallel for firstprivate(s)
        for (int i = 0; i < n; i++) s += x[i];
        return s; }"""
    claim = emit(source).claim("c")
    assert (claim.verdict, "results differ" in claim.reason) == ("unknown", True)


FILL, READ = LOOP("v[i] = x[i];"), LOOP("y[i] = v[i];")
PEEK = LOOP("y[i] = v[i] + 0 * v[0];")


@pytest.mark.parametrize(
    ("steps", "verdict"),
    [
        (f"@for{FILL}@for{PEEK}", "emitted"),
        (f"@for nowait{FILL}@for{PEEK}", "unknown"),
        (f"@for nowait{FILL}@for{READ}", "emitted"),
        (f"@master{FILL}@for{READ}", "unknown"),
        (f"@master{FILL}@barrier\n@for{READ}", "emitted"),
        (f"@single{FILL}@for{READ}", "emitted"),
        (f"{FILL}@for{READ}", "unknown"),
        (f"@for{FILL}@for{READ}count++;", "unknown"),
        (f"@for{FILL}@for{READ}@atomic\ncount++;", "emitted"),
        (f"@sections\n{{\n@section{FILL}@section{READ}}}", "unknown"),
        ("@single\np = malloc(8);\n@for" + LOOP("*p = x[i]; y[i] = *p;"), "refuted"),
    ],
)
def test_the_threads_of_a_region_are_ordered_only_by_barriers(emit, steps, verdict):
    source = f"""#include <stdlib.h>
        //@ instance n = 4; ensures c: forall {{int k | 0 <= k < n}} y[k] == x[k];
        void copy(int n, const double *x, double *y) {{ int i, count = 0; double v[4], *p;
        #pragma omp parallel private(i)
        {{\n{steps.replace("@", "#pragma omp ")}\n}} }}"""
    claim = emit(source).claim("c")
    assert (claim.verdict, "race" in claim.reason) == (verdict, verdict != "emitted")


@pytest.mark.parametrize(("guard", "verdict"), [("", "refuted"), ("omp critical", "emitted")])
def test_fftw_plans_are_made_by_one_thread_at_a_time(emit, guard, verdict):
    source = f"""#include <fftw3.h>
        //@ instance n = 2; input g[i < n] = a[i]; output u[i < n] = b[i]; ensures c: u == dct2(g);
        void f(int n, double *a, double *b) {{ fftw_plan p[2];
        #pragma omp parallel for
        for (int k = 0; k < 2; k++) {{
        #pragma {guard}
        p[k] = fftw_plan_r2r_1d(n, a, b, FFTW_REDFT10, FFTW_ESTIMATE);
        }}
        fftw_execute(p[0]); }}"""
    claim = emit(source).claim("c")
    assert (claim.verdict, "race" in claim.reason) == (verdict, verdict == "refuted")
