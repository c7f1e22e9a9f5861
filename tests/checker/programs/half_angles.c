/* A unitary FFT whose twiddles come from square roots alone, with its depth from a logarithm. */
#include <math.h>

/*@ instance n = 32;
    input a[j < n] = x[j] + I*y[j];
    output b[k < n] = p[k] + I*q[k];
    ensures b == dft(a) / sqrt(n); */
void unitary(int n, const double *x, const double *y, double *p, double *q)
{
    int depth = (int)round(log(n) / log(2));
    for (int i = 0; i < n; i++) {
        int r = 0;
        for (int b = 0; b < depth; b++) r |= (i >> b & 1) << (depth - 1 - b);
        p[r] = x[i] / sqrt(n);
        q[r] = y[i] / sqrt(n);
    }
    double c = -1, s = 0;
    for (int half = 1; half <= floor(sqrt(n * n - 1.0)); half *= 2) {
        double wr = 1, wi = 0;
        for (int k = 0; k < half; k++) {
            for (int a = k, b = k + half; a < n; a += 2 * half, b += 2 * half) {
                double tr = wr * p[b] - wi * q[b], ti = wr * q[b] + wi * p[b];
                p[b] = p[a] - tr; q[b] = q[a] - ti;
                p[a] += tr;       q[a] += ti;
            }
            double next = wr * c - wi * s;
            wi = wr * s + wi * c;
            wr = next;
        }
        s = -sqrt((1 - c) / 2);
        c = sqrt((1 + c) / 2);
    }
}
