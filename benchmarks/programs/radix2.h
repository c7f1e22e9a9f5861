/* An unscaled radix-2 FFT by decimation in time, in place, on interleaved complex points. */
#include <math.h>

static void reverse_bits(int n, int stride, double *z)
{
    for (int i = 0, j = 0; i < n; i++) {
        if (i < j) {
            double *p = z + 2 * stride * i, *q = z + 2 * stride * j;
            double re = p[0], im = p[1];
            p[0] = q[0];
            p[1] = q[1];
            q[0] = re;
            q[1] = im;
        }
        int bit = n >> 1;
        for (; j & bit; bit >>= 1)
            j ^= bit;
        j |= bit;
    }
}

/* The n points lie `stride` points apart. `sign` is that of the exponent. */
static void radix2(int n, int stride, int sign, double *z)
{
    reverse_bits(n, stride, z);
    for (int half = 1; half < n; half *= 2)
        for (int k = 0; k < half; k++) {
            double c = cos(M_PI * k / half), s = sign * sin(M_PI * k / half);
            for (int i = k; i < n; i += 2 * half) {
                double *p = z + 2 * stride * i, *q = p + 2 * stride * half;
                double re = c * q[0] - s * q[1], im = c * q[1] + s * q[0];
                q[0] = p[0] - re;
                q[1] = p[1] - im;
                p[0] += re;
                p[1] += im;
            }
        }
}
