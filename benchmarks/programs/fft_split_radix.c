/* The DFT by the recursive split-radix algorithm. */
#include <math.h>

static void split_radix(int n, int stride, const double *x, double *y)
{
    if (n == 1) {
        y[0] = x[0];
        y[1] = x[1];
        return;
    }
    if (n == 2) {
        y[0] = x[0] + x[2 * stride];
        y[1] = x[1] + x[2 * stride + 1];
        y[2] = x[0] - x[2 * stride];
        y[3] = x[1] - x[2 * stride + 1];
        return;
    }
    int quarter = n / 4;
    split_radix(2 * quarter, 2 * stride, x, y);
    split_radix(quarter, 4 * stride, x + 2 * stride, y + 4 * quarter);
    split_radix(quarter, 4 * stride, x + 6 * stride, y + 6 * quarter);
    for (int k = 0; k < quarter; k++) {
        double *a = y + 2 * k, *b = a + 2 * quarter, *c = b + 2 * quarter, *d = c + 2 * quarter;
        double angle = 2 * M_PI * k / n;
        double c1 = cos(angle), s1 = sin(angle), c3 = cos(3 * angle), s3 = sin(3 * angle);
        double cr = c1 * c[0] + s1 * c[1], ci = c1 * c[1] - s1 * c[0];
        double dr = c3 * d[0] + s3 * d[1], di = c3 * d[1] - s3 * d[0];
        double sum_r = cr + dr, sum_i = ci + di, gap_r = cr - dr, gap_i = ci - di;
        c[0] = a[0] - sum_r;
        c[1] = a[1] - sum_i;
        d[0] = b[0] - gap_i;
        d[1] = b[1] + gap_r;
        a[0] += sum_r;
        a[1] += sum_i;
        b[0] += gap_i;
        b[1] -= gap_r;
    }
}

/*@ instance n = 64;
    input  a[j < n] = x[2*j] + I*x[2*j + 1];
    output b[k < n] = y[2*k] + I*y[2*k + 1];
    ensures is_dft: b == dft(a);
*/
void fft(int n, const double *x, double *y)
{
    split_radix(n, 1, x, y);
}
