"""Small solvers in C, to which a test adds its own hypotheses and claims."""

BASES = {
    "periodic": ("2 * M_PI * (2 * k <= n ? k : k - n)", "cos(w * (i - j) / n) / n"),
    "dirichlet": (
        "M_PI * (k + 1)",
        "2 * sin(w * (i + 1) / (n + 1)) * sin(w * (j + 1) / (n + 1)) / (n + 1)",
    ),
    "neumann": ("M_PI * k", "(k ? 2 : 1) * cos(w * (i + 0.5) / n) * cos(w * (j + 0.5) / n) / n"),
}
"""A mode's angle over the whole axis, and what it takes from input `j` to output `i`."""


def contract(n, clauses):
    return f"/*@ instance n = {n}; input g[i < n] = f[i]; output u[i < n] = v[i];\n{clauses} */"


def series(boundary, clauses, n=4, response="k || w ? -L * L / (w * w) : 0"):
    """Sums the modes directly. `response` is what it multiplies each by."""
    angle, kernel = BASES[boundary]
    return f"""#include <math.h>
{contract(n, clauses)}
void solve(int n, double L, double alpha, const double *f, double *v) {{
    for (int i = 0; i < n; i++) {{
        v[i] = 0;
        for (int k = 0; k < n; k++) {{
            double w = {angle}, response = {response};
            for (int j = 0; j < n; j++) v[i] += response * ({kernel}) * f[j];
        }}
    }}
}}
"""


def shooting(clauses, n=16, sign=""):
    """The three-point Dirichlet problem, marched from one wall and corrected at the other."""
    return f"""{contract(n, clauses)}
void solve(int n, double L, const double *f, double *v) {{
    double h = L / (n + 1), slope = 0, value = 0;
    for (int i = 0; i < n; i++) {{
        v[i] = value;
        slope += {sign}h * h * f[i];
        value += slope;
    }}
    for (int i = 0; i < n; i++) v[i] -= value * (i + 1) / (n + 1);
}}
"""


def poisson(boundary, order=""):
    return rf"solves equation: \D[u,{{x,2}}] == g on x: {boundary}(L) {order};"
