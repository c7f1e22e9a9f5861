"""`solves ... to order p`, for schemes other than the three-point Poisson solver."""

from fractions import Fraction

from solvers import contract

FORWARD = (
    contract(16, r"solves slope: u == \D[g,{x,1}] on x: periodic(L) to order 1;")
    + """
void forward(int n, double L, const double *f, double *v) {
    for (int i = 0; i < n; i++) v[i] = (f[(i + 1) % n] - f[i]) * n / L;
}
"""
)

NUMEROV = (
    contract(31, r"solves compact: \D[u,{x,2}] == g on x: dirichlet(L) to order 4;")
    + """
void numerov(int n, double L, const double *f, double *v) {
    double h = L / (n + 1), slope = 0, value = 0;
    for (int i = 0; i < n; i++) {
        v[i] = value;
        slope += h * h * ((i ? f[i - 1] : 0) + 10 * f[i] + (i < n - 1 ? f[i + 1] : 0)) / 12;
        value += slope;
    }
    for (int i = 0; i < n; i++) v[i] -= value * (i + 1) / (n + 1);
}
"""
)

SCREENED = (
    contract(
        16, r"requires a > 0; solves screened: \D[u,{x,2}] - a*u == g on x: neumann(L) to order 2;"
    )
    + """
void screened(int n, double L, double a, const double *f, double *v) {
    double h = L / n, c[n];
    for (int i = 0; i < n; i++) {
        v[i] = -h * h * f[i];
        c[i] = (i == 0 || i == n - 1 ? 1 : 2) + a * h * h;
    }
    for (int i = 1; i < n; i++) { c[i] -= 1 / c[i - 1]; v[i] += v[i - 1] / c[i - 1]; }
    v[n - 1] /= c[n - 1];
    for (int i = n - 2; i >= 0; i--) v[i] = (v[i] + v[i + 1]) / c[i];
}
"""
)


def test_a_one_sided_difference_and_a_compact_scheme(verify):
    report = verify(FORWARD + NUMEROV)
    assert [claim.verdict for claim in report.claims] == ["proved", "proved"]
    assert report.claim("slope").constants["c"] <= Fraction(1, 2)


def test_a_one_sided_difference_is_not_of_order_three(emit):
    assert emit(FORWARD.replace("order 1", "order 3")).claim("slope").verdict == "refuted"


def test_a_nearly_singular_pivot_refutes_nothing(emit):
    assert emit(SCREENED).claim("screened").verdict != "refuted"
