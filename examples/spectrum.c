/* A discrete Fourier transform in place, on interleaved real and imaginary parts. */
#include <math.h>

static void swap(double *a, double *b)
{
    double kept = *a;
    *a = *b;
    *b = kept;
}

static int reversed(int index, int n)
{
    int result = 0;
    for (int bit = 1; bit < n; bit *= 2, index /= 2)
        result = 2 * result + index % 2;
    return result;
}

/*@ instance n = 32;
    input  a[j < n] = z[2*j] + I*z[2*j + 1];
    output b[k < n] = z[2*k] + I*z[2*k + 1];
    ensures forward: b == dft(a);
*/
void spectrum(int n, double *z)
{
    for (int span = n / 2; span > 0; span /= 2)
        for (int low = 0; low < n; low++) {
            if (low & span)
                continue;
            double *p = z + 2 * low, *q = p + 2 * span;
            double angle = -M_PI * (low % span) / span;
            double re = p[0] - q[0], im = p[1] - q[1];
            p[0] += q[0];
            p[1] += q[1];
            q[0] = re * cos(angle) - im * sin(angle);
            q[1] = re * sin(angle) + im * cos(angle);
        }
    for (int j = 0; j < n; j++) {
        int k = reversed(j, n);
        if (j < k) {
            swap(&z[2 * j], &z[2 * k]);
            swap(&z[2 * j + 1], &z[2 * k + 1]);
        }
    }
}
