/* The DFT by Stockham's algorithm, which swaps two buffers and needs no bit reversal. */
#include <math.h>
#include <stdlib.h>

/*@ instance n = 64;
    input  a[j < n] = x[2*j] + I*x[2*j + 1];
    output b[k < n] = y[2*k] + I*y[2*k + 1];
    ensures is_dft: b == dft(a);
*/
void fft(int n, const double *x, double *y)
{
    double *work = malloc(2 * n * sizeof *work), *from = y, *to = work;
    for (int i = 0; i < 2 * n; i++)
        y[i] = x[i];
    for (int half = n / 2, run = 1; half > 0; half /= 2, run *= 2) {
        for (int k = 0; k < half; k++) {
            double c = cos(M_PI * k / half), s = -sin(M_PI * k / half);
            for (int i = 0; i < run; i++) {
                double *p = from + 2 * (run * k + i), *q = p + n;
                double *sum = to + 2 * (2 * run * k + i), *difference = sum + 2 * run;
                double re = p[0] - q[0], im = p[1] - q[1];
                sum[0] = p[0] + q[0];
                sum[1] = p[1] + q[1];
                difference[0] = c * re - s * im;
                difference[1] = c * im + s * re;
            }
        }
        double *filled = to;
        to = from;
        from = filled;
    }
    if (from != y)
        for (int i = 0; i < 2 * n; i++)
            y[i] = from[i];
    free(work);
}
