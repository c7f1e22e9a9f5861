/* A complex diagonal, a speed of either sign, and parameters in a struct. */
#include <stdlib.h>
#include "fft.h"

struct medium { int cells; double length, speed, decay; };

/*@ requires p->cells == 16 && p->length > 0 && p->decay > 0;
    input g[i < 16] = f[i];
    output u[i < 16] = f[i];
    solves p->speed*\D[u,{x,1}] + p->decay*u == g on x: periodic(p->length); */
void solve(const struct medium *p, double *f)
{
    int n = p->cells;
    double *im = calloc(n, sizeof *im);
    fft(f, im, n, -1);
    for (int m = 0; m < n; m++) {
        double a = p->decay, b = p->speed * 2 * M_PI / p->length * (m < n / 2 ? m : m - n);
        double re = f[m], size = (a * a + b * b) * n;
        f[m] = (re * a + im[m] * b) / size;
        im[m] = (im[m] * a - re * b) / size;
    }
    fft(f, im, n, 1);
    free(im);
}
