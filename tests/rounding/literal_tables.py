"""A radix-2 FFT and a Poisson solver whose twiddles are correctly rounded literals."""

import mpmath

TEMPLATE = """
static const double cosine[] = {%(cosines)s};
static const double sine[] = {%(sines)s};

static void transform(int sign, const double *xr, const double *xi, double *re, double *im)
{
    for (int i = 0; i < %(n)d; i++) {
        int r = 0;
        for (int bit = 1; bit < %(n)d; bit *= 2)
            r = 2 * r + ((i & bit) != 0);
        re[r] = xr[i];
        im[r] = xi[i];
    }
    for (int half = 1; half < %(n)d; half *= 2)
        for (int k = 0; k < half; k++)
            for (int a = k, b = k + half; b < %(n)d; a += 2 * half, b += 2 * half) {
                double c = cosine[k * %(n)d / 2 / half], s = sign * sine[k * %(n)d / 2 / half];
                double tr = c * re[b] - s * im[b], ti = c * im[b] + s * re[b];
                re[b] = re[a] - tr;
                im[b] = im[a] - ti;
                re[a] += tr;
                im[a] += ti;
            }
}
"""

FFT = r"""
/*@ input g[i < %(n)d] = xr[i] + I * xi[i];
    output G[i < %(n)d] = re[i] + I * im[i];
    requires \max_abs(g) <= 1;
    ensures rounding: \round_error(G) <= 1e-10; */
void fft(const double *xr, const double *xi, double *re, double *im)
{
    transform(-1, xr, xi, re, im);
}
"""

SOLVER = r"""
/*@ input g[i < %(n)d] = rhs[i];
    output u[i < %(n)d] = phi[i];
    requires L == 1 && \max_abs(g) <= 1;
    ensures rounding: \round_error(u) <= 1e-10; */
void solve(double L, const double *rhs, double *phi)
{
    double other[%(n)d] = {0}, re[%(n)d], im[%(n)d];
    transform(-1, rhs, other, re, im);
    for (int i = 0; i < %(n)d; i++) {
        double k = 2 * 3.141592653589793 * (2 * i > %(n)d ? i - %(n)d : i) / L;
        double gain = i ? -1 / (k * k * %(n)d) : 0;
        re[i] *= gain;
        im[i] *= gain;
    }
    transform(1, re, im, phi, other);
}
"""


def program(function, n):
    with mpmath.workprec(100):
        angles = [mpmath.mpf(2 * k) / n for k in range(n // 2)]
        cosines = ", ".join(repr(float(mpmath.cospi(angle))) for angle in angles)
        sines = ", ".join(repr(float(mpmath.sinpi(angle))) for angle in angles)
    return (TEMPLATE + function) % {"n": n, "cosines": cosines, "sines": sines}
