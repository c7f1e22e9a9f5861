/* The rounding error of the radix-2 FFT. The claim is loose: the bound that is proved is printed. */
#include "radix2.h"

/*@ instance n = 16;
    input  a[j < n] = z[2*j] + I*z[2*j + 1];
    output b[k < n] = z[2*k] + I*z[2*k + 1];
    requires \max_abs(a) <= 1;
    ensures rounding: \round_error(b) <= 1e-14 * n * n;
*/
void fft(int n, double *z)
{
    radix2(n, 1, -1, z);
}
