/* Integer wavenumbers in Fourier space, the length at the very end, and no Nyquist special case. */
#include <stdlib.h>
#include "fft.h"

/*@ instance n = 16;
    input g[i < n] = f[i];
    output d[i < n] = slope[i];
    solves d == \D[g,{x,1}] on x: periodic(b - a); */
void differentiate(int n, double a, double b, const double *f, double *slope)
{
    double re[n], im[n];
    for (int i = 0; i < n; i++) re[i] = f[i], im[i] = 0;
    fft(re, im, n, 1);
    for (int m = 0; m < n; m++) {
        double k = m < n / 2 ? m : m - n, old = re[m];
        re[m] = k * im[m];
        im[m] = -k * old;
    }
    fft(re, im, n, -1);
    for (int i = 0; i < n; i++) slope[i] = re[i] * 2 * M_PI / (b - a) / n;
}
