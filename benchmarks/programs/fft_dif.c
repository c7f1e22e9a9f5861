/* The DFT by radix-2 decimation in frequency. */
#include "radix2.h"

/*@ instance n = 64;
    input  a[j < n] = x[2*j] + I*x[2*j + 1];
    output b[k < n] = y[2*k] + I*y[2*k + 1];
    ensures is_dft: b == dft(a);
*/
void fft(int n, const double *x, double *y)
{
    for (int i = 0; i < 2 * n; i++)
        y[i] = x[i];
    for (int half = n / 2; half > 0; half /= 2)
        for (int k = 0; k < half; k++) {
            double c = cos(M_PI * k / half), s = -sin(M_PI * k / half);
            for (int i = k; i < n; i += 2 * half) {
                double *p = y + 2 * i, *q = p + 2 * half;
                double re = p[0] - q[0], im = p[1] - q[1];
                p[0] += q[0];
                p[1] += q[1];
                q[0] = c * re - s * im;
                q[1] = c * im + s * re;
            }
        }
    reverse_bits(n, 1, y);
}
