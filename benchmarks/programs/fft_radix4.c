/* The DFT by recursive radix-4 decimation in time. n is a power of 4. */
#include <math.h>

static void radix4(int n, int stride, const double *x, double *y)
{
    if (n == 1) {
        y[0] = x[0];
        y[1] = x[1];
        return;
    }
    int quarter = n / 4;
    for (int r = 0; r < 4; r++)
        radix4(quarter, 4 * stride, x + 2 * r * stride, y + 2 * r * quarter);
    for (int k = 0; k < quarter; k++) {
        double *a = y + 2 * k, *b = a + 2 * quarter, *c = b + 2 * quarter, *d = c + 2 * quarter;
        double angle = 2 * M_PI * k / n;
        double c1 = cos(angle), c2 = cos(2 * angle), c3 = cos(3 * angle);
        double s1 = sin(angle), s2 = sin(2 * angle), s3 = sin(3 * angle);
        double br = c1 * b[0] + s1 * b[1], bi = c1 * b[1] - s1 * b[0];
        double cr = c2 * c[0] + s2 * c[1], ci = c2 * c[1] - s2 * c[0];
        double dr = c3 * d[0] + s3 * d[1], di = c3 * d[1] - s3 * d[0];
        double even_r = a[0] + cr, even_i = a[1] + ci, odd_r = a[0] - cr, odd_i = a[1] - ci;
        double sum_r = br + dr, sum_i = bi + di, gap_r = br - dr, gap_i = bi - di;
        a[0] = even_r + sum_r;
        a[1] = even_i + sum_i;
        b[0] = odd_r + gap_i;
        b[1] = odd_i - gap_r;
        c[0] = even_r - sum_r;
        c[1] = even_i - sum_i;
        d[0] = odd_r - gap_i;
        d[1] = odd_i + gap_r;
    }
}

/*@ instance n = 64;
    input  a[j < n] = x[2*j] + I*x[2*j + 1];
    output b[k < n] = y[2*k] + I*y[2*k + 1];
    ensures is_dft: b == dft(a);
*/
void fft(int n, const double *x, double *y)
{
    radix4(n, 1, x, y);
}
