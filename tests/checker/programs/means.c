/* Takes the mean off in physical space, before and after. */
#include <stdlib.h>
#include "fft.h"

static void centre(double *v, int n)
{
    double mean = 0;
    for (int i = 0; i < n; i++) mean += v[i];
    mean /= n;
    for (int i = 0; i < n; i++) v[i] -= mean;
}

/*@ instance n = 16; instance n = 256;
    requires L > 0;
    input g[i < n] = f[i];
    output u[i < n] = f[i];
    solves \D[u,{x,2}] == g on x: periodic(L); */
void solve(int n, double L, double *f)
{
    double *im = calloc(n, sizeof *im);
    centre(f, n);
    fft(f, im, n, -1);
    for (int m = 1; m < n; m++) {
        double k = 2 * M_PI / L * (m <= n / 2 ? m : m - n);
        f[m] /= -k * k * n;
        im[m] /= -k * k * n;
    }
    fft(f, im, n, 1);
    centre(f, n);
    free(im);
}
