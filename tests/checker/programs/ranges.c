/* Solvers that are right only within the ranges of their parameters. */
#include "fft.h"

#define N 8

static void divide_modes(const double *f, double *v, double length, double shift)
{
    double im[N] = {0};
    for (int i = 0; i < N; i++)
        v[i] = f[i];
    fft(v, im, N, -1);
    for (int i = 0; i < N; i++) {
        double k = 2 * M_PI / length * (i <= N / 2 ? i : i - N), symbol = shift - k * k;
        double factor = fabs(symbol) > 1e-12 ? 1 / (N * symbol) : 0;
        v[i] *= factor;
        im[i] *= factor;
    }
    fft(v, im, N, 1);
}

/*@ requires L <= 100 && L >= 1;
    input g[i < N] = f[i];
    output u[i < N] = v[i];
    solves \D[u,{x,2}] == g on x: periodic(L); */
void above_the_threshold(double L, const double *f, double *v)
{
    divide_modes(f, v, L, 0);
}

/*@ requires 1 <= L <= 3 && 0.1 <= a <= 4;
    input g[i < N] = f[i];
    output u[i < N] = v[i];
    solves \D[u,{x,2}] + a*u == g on x: periodic(L); */
void below_resonance(double L, double a, const double *f, double *v)
{
    divide_modes(f, v, L, a);
}
