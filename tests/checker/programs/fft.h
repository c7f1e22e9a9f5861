/* A plain radix-2 FFT for the programs beside it. */
#include <math.h>

static void fft(double *re, double *im, int n, int sign)
{
    for (int i = 1, j = 0; i < n; i++) {
        int bit = n >> 1;
        for (; j & bit; bit >>= 1)
            j ^= bit;
        j ^= bit;
        if (i < j) {
            double t = re[i]; re[i] = re[j]; re[j] = t;
            t = im[i]; im[i] = im[j]; im[j] = t;
        }
    }
    for (int half = 1; half < n; half *= 2)
        for (int k = 0; k < half; k++) {
            double c = cos(M_PI * k / half), s = sign * sin(M_PI * k / half);
            for (int a = k, b = k + half; a < n; a += 2 * half, b += 2 * half) {
                double x = c * re[b] - s * im[b], y = c * im[b] + s * re[b];
                re[b] = re[a] - x; im[b] = im[a] - y;
                re[a] += x;        im[a] += y;
            }
        }
}
