/* The Poisson equation on a periodic square of n x n points. */
#include <stdlib.h>

#include "radix2.h"

static void transform(int n, int sign, double *z)
{
    for (int i = 0; i < n; i++)
        radix2(n, 1, sign, z + 2 * n * i);
    for (int j = 0; j < n; j++)
        radix2(n, n, sign, z + 2 * j);
}

/*@ instance n = 16;
    requires L > 0;
    input  g[i < n, j < n] = source[i*n + j];
    output u[i < n, j < n] = solution[i*n + j];
    solves poisson: \D[u,{x,2}] + \D[u,{y,2}] == g on x: periodic(L), y: periodic(L);
*/
void solve(int n, double L, const double *source, double *solution)
{
    int points = n * n;
    double *z = calloc(2 * points, sizeof *z), unit = 2 * M_PI / L;
    for (int p = 0; p < points; p++)
        z[2 * p] = source[p];
    transform(n, -1, z);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double kx = unit * (i <= n / 2 ? i : i - n), ky = unit * (j <= n / 2 ? j : j - n);
            int p = i * n + j;
            double factor = p == 0 ? 0 : -1 / ((kx * kx + ky * ky) * points);
            z[2 * p] *= factor;
            z[2 * p + 1] *= factor;
        }
    transform(n, +1, z);
    for (int p = 0; p < points; p++)
        solution[p] = z[2 * p];
    free(z);
}
