"""The eight cosine and sine transforms, written out as FFTW's manual defines them."""

TERMS = {
    "dct1": "(j == 0 || j == n - 1 ? 1 : 2) * cos(M_PI * j * k / (n - 1))",
    "dct2": "2 * cos(M_PI * (j + 0.5) * k / n)",
    "dct3": "(j == 0 ? 1 : 2) * cos(M_PI * j * (k + 0.5) / n)",
    "dct4": "2 * cos(M_PI * (j + 0.5) * (k + 0.5) / n)",
    "dst1": "2 * sin(M_PI * (j + 1) * (k + 1) / (n + 1))",
    "dst2": "2 * sin(M_PI * (j + 0.5) * (k + 1) / n)",
    "dst3": "(j == n - 1 ? 1 : 2) * sin(M_PI * (j + 1) * (k + 0.5) / n)",
    "dst4": "2 * sin(M_PI * (j + 0.5) * (k + 0.5) / n)",
}


def transform(computed, claimed):
    return f"""#include <math.h>
/*@ instance n = 6; input a[j < n] = x[j]; output b[k < n] = y[k];
    ensures {claimed}: b == {claimed}(a); */
void {computed}_sum(int n, const double *x, double *y) {{
    for (int k = 0; k < n; k++) {{
        y[k] = 0;
        for (int j = 0; j < n; j++) y[k] += {TERMS[computed]} * x[j];
    }}
}}
"""


def test_all_eight_are_proved(verify):
    report = verify("".join(transform(kind, kind) for kind in TERMS))
    assert {claim.name: claim.verdict for claim in report.claims} == dict.fromkeys(TERMS, "proved")


def test_none_passes_for_its_neighbour(emit):
    kinds = list(TERMS)
    report = emit("".join(map(transform, kinds, kinds[1:] + kinds[:1]))).report
    assert [claim.verdict for claim in report.claims] == ["refuted"] * 8


def test_a_fast_transform_whose_period_changes_sign_stays_sparse(verify):
    source = """#include <fftw3.h>
/*@ instance n = 64; input a[j < n] = x[j]; output b[k < n] = y[k]; ensures fast: b == dct4(a); */
void fast(int n, double *x, double *y) {
    fftw_execute(fftw_plan_r2r_1d(n, x, y, FFTW_REDFT11, FFTW_ESTIMATE));
}
"""
    assert verify(source).claim("fast").verdict == "proved"
