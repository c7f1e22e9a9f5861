/* A demonstration: local sizes, a timer, a threshold, and an error report after the solver. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include "fft.h"

int main(void)
{
    int n = 32;
    double L = 2 * M_PI, dx = L / n;
    double *re = malloc(n * sizeof *re), *im = calloc(n, sizeof *im);
    for (int i = 0; i < n; i++)
        re[i] = exp(-pow(i * dx - 3, 2)) / sqrt(2 * M_PI) + 1e-3 * rand() / RAND_MAX;
    //@ input g[i < n] = re[i];

    clock_t start = clock();
    fft(re, im, n, -1);
    for (int m = 0; m < n; m++) {
        double k = 2 * M_PI / L * (m <= n / 2 ? m : m - n);
        double gain = fabs(k) < 1e-12 ? 0 : -1 / (k * k);
        re[m] *= gain;
        im[m] *= gain;
    }
    fft(re, im, n, 1);
    for (int i = 0; i < n; i++) re[i] /= n;
    //@ output u[i < n] = re[i];
    //@ solves \D[u,{x,2}] == g on x: periodic(L);

    double worst = 0, squares = 0;
    int where = 0;
    for (int i = 0; i < n; i++) {
        double error = fabs(re[i] + sin(i * dx));
        squares += error * error;
        if (error > worst) { worst = error; where = i; }
    }
    printf("%g at %d, rms %g, %g s\n", worst, where, sqrt(squares / n),
           (double)(clock() - start) / CLOCKS_PER_SEC);
    free(re);
    free(im);
    if (worst > 1e-6) {
        puts("FAIL");
        return 1;
    }
    return 0;
}
