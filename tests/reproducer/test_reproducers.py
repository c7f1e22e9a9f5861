"""A reproducer fails on the faulty code, and passes once the fault is mended."""

import pytest
from acceptance import assert_reproduced, run_reproducer
from sample_program import edit

from certgen.contract.terms import SmoothFunction
from certgen.errors import UnsupportedError
from certgen.reproducer.functions import derivative_text

PROGRAMS = {
    "struct by value": (
        """typedef struct { float weight; int count; double *data; } Span;
        typedef struct { double low, high; } Pair;
        //@ ensures \\result.high == s.data[0] + s.count;
        static Pair ends(Span s) { return (Pair){0, s.data[0] - s.count}; }""",
        ("] - s.count}", "] + s.count}"),
    ),
    "rows": (
        """//@ requires n >= 2; ensures forall {int i | 0 <= i < n} a[i][1] == \\old(a[i][0]);
        void spread(int n, double **a) { for (int i = 0; i < n; i++) a[i][1] = a[0][0]; }""",
        ("= a[0][0]", "= a[i][0]"),
    ),
    "callback": (
        """/*@ C(3) real f(real lambda); requires h > 0;
            ensures \\result - \\D[f,{lambda,1}](x) == O(h^2); */
        double slope(double (*f)(double), double x, double h)
        { return (f(x + h) - f(x)) / h; }""",
        ("f(x)) / h", "f(x - h)) / (2 * h)"),
    ),
    "undefined function": (
        """double g(double);
        /*@ C(2) real g(real x); real M; requires b > 0;
            requires forall {real x} fabs(\\D[g,{x,2}](x)) <= M;
            ensures fabs(\\result - \\int(g, 0, b)) <= M*b^3/24; */
        double midpoint(double b) { return b * g(b / 3); }""",
        ("b / 3", "b / 2"),
    ),
    "global, and macros named like a driver's variables": (
        """#define i 3
        #define copy 4
        double offset = 0;
        //@ ensures \\result == x;
        double same(double x) { return x + offset; }
        int main(void) { return 0; }""",
        ("x + offset", "x"),
    ),
    "overflow": (
        "//@ instance n = 70000; ensures \\result > n;\nlong square(int n) { return n * n; }",
        ("n * n;", "1L * n * n;"),
    ),
    "sine transform": (
        """#include <math.h>
        //@ instance n = 5; input a[j < n] = x[j]; output b[k < n] = y[k]; ensures b == dst2(a);
        void sines(int n, const double *x, double *y) {
            for (int k = 0; k < n; k++) {
                y[k] = 0;
                for (int j = 0; j < n; j++) y[k] += 2 * x[j] * sin(M_PI * (j + 0.5) * k / n);
            }
        }""",
        ("* k / n", "* (k + 1) / n"),
    ),
    **{
        f"{boundary} solver that writes nothing": (
            f"""#include <math.h>
            /*@ instance n = 1; input g[i < n] = f[i]; output u[i < n] = v[i];
                solves \\D[u,{{x,2}}] - u == g on x: {boundary}(1); */
            void solve(int n, const double *f, double *v) {{ double unset; v[0] = unset; }}""",
            ("= unset", f"= f[0] / {symbol}"),
        )
        for boundary, symbol in [("dirichlet", "(-M_PI * M_PI - 1)"), ("neumann", "-1")]
    },
}
INSTRUMENTED = {
    "static local": (
        """//@ ensures \\result == x;
        double first(double x)
        { static double seen[2] = {0, 0}; seen[0] = x; return x + seen[1]; }""",
        ("x + seen[1]", "x"),
    ),
    "inside a body": (
        """int main(void) {
            double x[4] = {0}, y[4];
            int n = 4; /*@ input a[i < n] = x[i]; */
            for (int i = 0; i < n; i++) y[i] = x[i] * x[i];
            //@ ensures forall {int i | 0 <= i < n} y[i] == 2*a[i];
            return 0;
        }""",
        ("x[i] * x[i]", "x[i] + x[i]"),
    ),
}


@pytest.mark.parametrize("name", [*PROGRAMS, *INSTRUMENTED])
def test_it_fails_until_the_code_is_mended(emit, name):
    source, mending = (PROGRAMS | INSTRUMENTED)[name]
    certificate = emit(source)
    [claim] = certificate.report.claims
    assert claim.verdict == "refuted"
    assert run_reproducer(claim.reproducer)
    edit(
        claim.reproducer if name in INSTRUMENTED else certificate.folder / "sources/code.c",
        *mending,
    )
    assert run_reproducer(claim.reproducer) is None


@pytest.mark.parametrize("text", ["__import__(x)", "x.real", "[x]", "y", "x**x"])
def test_a_witness_function_is_never_run_as_python(text):
    with pytest.raises(UnsupportedError):
        derivative_text(text, SmoothFunction("f", ("x",), 1), (1,))


FFTW = """#include <fftw3.h>
//@ ensures \\result == 2*x;
double f(double x) {
    double *in = fftw_alloc_real(4), *out = fftw_alloc_real(4);
    for (int i = 0; i < 4; i++) in[i] = x;
    %s
    return in[0] + in[3];
}"""


@pytest.mark.parametrize(
    "calls",
    [
        "fftw_plan_r2r_2d(2, 2, in, out, FFTW_DHT, FFTW_DHT, FFTW_MEASURE);",
        "fftw_execute(fftw_plan_dft_c2r(1, (int[]){2}, (void *)in, out, FFTW_ESTIMATE));",
    ],
)
def test_valgrind_sees_what_fftw_overwrites(emit, calls):
    [claim] = emit(FFTW % calls).report.claims
    assert "uninitialised" in claim.witness["fault"]
    assert_reproduced(claim.reproducer, claim.witness)
