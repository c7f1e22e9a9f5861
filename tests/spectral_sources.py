"""A solver and an FFT whose parts a test can replace."""

FFT = """#include <math.h>
#include <stdlib.h>
static void fft(double *re, double *im, int n, int sign) {
  for (int i = 1, j = 0; i < n; i++) {
    int m = n/2;
    for (; j >= m; m /= 2) j -= m;
    j += m;
    if (i < j) { double t = re[i]; re[i] = re[j]; re[j] = t; t = im[i]; im[i] = im[j]; im[j] = t; }
  }
  for (int h = 1; h < n; h *= 2)
    for (int k = 0; k < h; k++) {
      double c = cos(M_PI*k/h), s = sign*sin(M_PI*k/h);
      for (int i = k; i < n; i += 2*h) {
        double a = c*re[i+h] - s*im[i+h], b = s*re[i+h] + c*im[i+h];
        re[i+h] = re[i] - a; im[i+h] = im[i] - b; re[i] += a; im[i] += b;
      }
    }
}
"""
POISSON = r"\D[u,{x,2}] == g on x: periodic(L)"
INVERSE_LAPLACIAN = "if (i) dr = -1/(k*k);"


def solver(diagonal=INVERSE_LAPLACIAN, equation=POISSON, parameters="double L", requires=""):
    """`diagonal` sets `dr + i di` from the wavenumber `k`. With no `equation`, no contract."""
    vectors = "input g[i < n] = f[i]; output u[i < n] = p[i];"
    contract = f"/*@ instance n = 16; {requires} {vectors} solves it: {equation}; */"
    return f"""{FFT}{contract if equation else ""}
void solve(int n, {parameters}, const double *f, double *p) {{
  double *im = calloc(n, sizeof *im);
  for (int i = 0; i < n; i++) p[i] = f[i];
  fft(p, im, n, -1);
  for (int i = 0; i < n; i++) {{
    double k = 2*M_PI/L*(i <= n/2 ? i : i - n), dr = 0, di = 0;
    {diagonal}
    double t = p[i]*dr - im[i]*di; im[i] = p[i]*di + im[i]*dr; p[i] = t;
  }}
  fft(p, im, n, 1);
  for (int i = 0; i < n; i++) p[i] /= n;
  free(im);
}}
"""


def transform(body, goal):
    vectors = "input a[j < n] = x[j] + I*y[j]; output b[j < n] = x[j] + I*y[j];"
    contract = f"/*@ instance n = 16; {vectors} ensures it: {goal}; */" if goal else ""
    return f"{FFT}{contract}\nvoid run(int n, double *x, double *y) {{\n{body}\n}}\n"


def line_of(source, text):
    return source[: source.index(text)].count("\n") + 1
