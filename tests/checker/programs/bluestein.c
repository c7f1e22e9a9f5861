/* A DFT of any length, as a convolution with a chirp. */
#include <stdlib.h>
#include "fft.h"

/*@ instance n = 7;
    input a[j < n] = x[j] + I*y[j];
    output b[k < n] = x[k] + I*y[k];
    ensures b == dft(a); */
void chirp_z(int n, double *x, double *y)
{
    int m = 1 << (int)ceil(log2(2 * n - 1));
    double *ar = calloc(4 * m, sizeof *ar), *ai = ar + m, *br = ai + m, *bi = br + m;
    for (int j = 0; j < n; j++) {
        double c = cos(M_PI * j * j / n), s = sin(M_PI * j * j / n);
        ar[j] = x[j] * c + y[j] * s;
        ai[j] = y[j] * c - x[j] * s;
        br[j] = br[(m - j) % m] = c;
        bi[j] = bi[(m - j) % m] = s;
    }
    fft(ar, ai, m, -1);
    fft(br, bi, m, -1);
    for (int k = 0; k < m; k++) {
        double re = ar[k] * br[k] - ai[k] * bi[k];
        ai[k] = (ar[k] * bi[k] + ai[k] * br[k]) / m;
        ar[k] = re / m;
    }
    fft(ar, ai, m, 1);
    for (int k = 0; k < n; k++) {
        double c = cos(M_PI * k * k / n), s = sin(M_PI * k * k / n);
        x[k] = ar[k] * c + ai[k] * s;
        y[k] = ai[k] * c - ar[k] * s;
    }
    free(ar);
}
