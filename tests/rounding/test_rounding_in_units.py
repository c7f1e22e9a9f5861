"""Eliminations whose pivots depend on parameters with wide ranges."""

import ctypes
from types import SimpleNamespace

import hardware
import mpmath

THOMAS = """#include <math.h>
/*@ instance n = 15; input g[i < n] = f[i]; output u[i < n] = v[i];
    requires 0.5 <= L <= 2 && 0.1 <= alpha <= 10 && \\max_abs(g) <= 1;
    ensures rounding: \\round_error(u) <= 1e-9; */
void {name}(int n, double L, double alpha, const double *f, double *v) {{
    double h = L / (n + 1), off = {off}, diagonal = {diagonal}, b[n];
    b[0] = diagonal;
    v[0] = f[0];
    for (int i = 1; i < n; i++) {{
        double w = off / b[i - 1];
        b[i] = diagonal - w * off;
        v[i] = f[i] - w * v[i - 1];
    }}
    v[n - 1] /= b[n - 1];
    for (int i = n - 2; i >= 0; i--) v[i] = (v[i] - off * v[i + 1]) / b[i];
}}
"""
MATRICES = {
    "poisson": ("1 / (h * h)", "-2 / (h * h)"),
    "helmholtz": ("1 / pow(h, 2)", "-2 * off - alpha"),
    "heat": ("-alpha * 0.001 / (h * h)", "1 - 2 * off"),
}


def source(name):
    off, diagonal = MATRICES[name]
    return THOMAS.format(name=name, off=off, diagonal=diagonal)


def test_coq_proves_the_bounds(verify):
    claims = verify("".join(map(source, MATRICES))).claims
    assert [claim.verdict for claim in claims] == ["proved"] * len(MATRICES)


def test_the_bound_holds_on_hardware(emit, tmp_path):
    bound, n, worst = emit(source("helmholtz")).claim("rounding").bound, 15, 0
    program = SimpleNamespace(source=source("helmholtz"), function="helmholtz")
    array = ctypes.c_double * n
    for function in hardware.compiled(program, tmp_path):
        for length, alpha in ((1.99, 0.11), (1.7, 0.3), (0.51, 9.9)):
            given, output = [1 - i / 997 for i in range(n)], array()
            function(n, ctypes.c_double(length), ctypes.c_double(alpha), array(*given), output)
            with mpmath.workprec(120):
                off = (mpmath.mpf(n + 1) / length) ** 2
                row = {0: -2 * off - alpha, 1: off}
                matrix = [[row.get(abs(i - j), 0) for j in range(n)] for i in range(n)]
                exact = mpmath.lu_solve(matrix, given)
                worst = max(worst, *(abs(u - z) for u, z in zip(output, exact, strict=True)))
    assert bound / 1000 < worst <= bound


def test_coq_rejects_units_that_do_not_keep_the_pivots_from_zero(emit):
    certificate = emit(source("helmholtz"))
    certificate.replace("Proof.v", "[-1; -1; 0]%Z", "[0; -1; 0]%Z")
    assert certificate.make().returncode != 0
