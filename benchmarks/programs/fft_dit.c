/* The DFT by radix-2 decimation in time. */
#include "radix2.h"

/*@ instance n = 64;
    input  a[j < n] = x[2*j] + I*x[2*j + 1];
    output b[k < n] = y[2*k] + I*y[2*k + 1];
    ensures is_dft: b == dft(a);
*/
void fft(int n, const double *x, double *y)
{
    for (int i = 0; i < 2 * n; i++)
        y[i] = x[i];
    radix2(n, 1, -1, y);
}
