/* Spectral along one axis and three-point along the other, with a size from logarithms. */
#include "fft.h"

#define N 16

static void transpose(double a[N][N])
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < i; j++) {
            double t = a[i][j]; a[i][j] = a[j][i]; a[j][i] = t;
        }
}

static void fft2(double re[N][N], double im[N][N], int sign)
{
    int depth = (int)(log(N) / log(1.99));
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < N; i++)
            fft(re[i], im[i], 1 << depth, sign);
        transpose(re);
        transpose(im);
    }
}

/*@ input g[i < N, j < N] = a[i][j];
    output u[i < N, j < N] = a[i][j];
    solves \D[u,{x,2}] + \D[u,{y,2}] == g on x: periodic(L), y: periodic(L) to order 2; */
void solve(double L, double a[N][N])
{
    double im[N][N] = {{0}};
    fft2(a, im, -1);
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            double kx = 2 * M_PI / L * (i <= N / 2 ? i : i - N), ky = 2 * N / L * sin(M_PI * j / N);
            double factor = i || j ? -1 / (N * N * (kx * kx + ky * ky)) : 0;
            a[i][j] *= factor;
            im[i][j] *= factor;
        }
    fft2(a, im, 1);
}
