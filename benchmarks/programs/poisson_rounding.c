/* The rounding error of a periodic Poisson solver. The bound that is proved is printed. */
#include <stdlib.h>

#include "radix2.h"

/*@ instance n = 64;
    input  g[i < n] = source[i];
    output u[i < n] = solution[i];
    requires L == 1;
    requires \max_abs(g) <= 1;
    ensures rounding: \round_error(u) <= 1e-9;
*/
void solve(int n, double L, const double *source, double *solution)
{
    double *z = calloc(2 * n, sizeof *z);
    for (int i = 0; i < n; i++)
        z[2 * i] = source[i];
    radix2(n, 1, -1, z);
    for (int k = 0; k < n; k++) {
        double wavenumber = 2 * M_PI * (k <= n / 2 ? k : k - n) / L;
        double factor = k == 0 ? 0 : -1 / (wavenumber * wavenumber * n);
        z[2 * k] *= factor;
        z[2 * k + 1] *= factor;
    }
    radix2(n, 1, +1, z);
    for (int i = 0; i < n; i++)
        solution[i] = z[2 * i];
    free(z);
}
