/* The Poisson equation on a periodic cube of n x n x n points. */
#include <stdlib.h>

#include "radix2.h"

static void transform(int n, int sign, double *z)
{
    for (int stride = 1; stride < n * n * n; stride *= n)
        for (int outer = 0; outer < n * n * n; outer += n * stride)
            for (int inner = 0; inner < stride; inner++)
                radix2(n, stride, sign, z + 2 * (outer + inner));
}

static double wavenumber(int index, int n, double L)
{
    return 2 * M_PI / L * (index <= n / 2 ? index : index - n);
}

/*@ instance n = 8;
    requires L > 0;
    input  g[i < n, j < n, k < n] = source[(i*n + j)*n + k];
    output u[i < n, j < n, k < n] = solution[(i*n + j)*n + k];
    solves poisson: \D[u,{x,2}] + \D[u,{y,2}] + \D[u,{z,2}] == g
        on x: periodic(L), y: periodic(L), z: periodic(L);
*/
void solve(int n, double L, const double *source, double *solution)
{
    int points = n * n * n;
    double *hat = calloc(2 * points, sizeof *hat);
    for (int p = 0; p < points; p++)
        hat[2 * p] = source[p];
    transform(n, -1, hat);
    for (int p = 0; p < points; p++) {
        double kx = wavenumber(p / (n * n), n, L), ky = wavenumber(p / n % n, n, L);
        double kz = wavenumber(p % n, n, L);
        double factor = p == 0 ? 0 : -1 / ((kx * kx + ky * ky + kz * kz) * points);
        hat[2 * p] *= factor;
        hat[2 * p + 1] *= factor;
    }
    transform(n, +1, hat);
    for (int p = 0; p < points; p++)
        solution[p] = hat[2 * p];
    free(hat);
}
