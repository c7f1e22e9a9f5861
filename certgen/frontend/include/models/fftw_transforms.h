/* The one-dimensional transforms that FFTW's manual defines, in n log n steps where
   the length has small factors. */
#include <complex.h>
#include <fftw3.h>
#include <math.h>

typedef REAL complex COMPLEX;

/* e^(2 pi i k / n) */
static COMPLEX fftw_turn(long k, long n)
{
    double angle = 2 * M_PI * k / n;
    return __builtin_complex((REAL)cos(angle), (REAL)sin(angle));
}

static void fftw_fill_roots(COMPLEX *roots, long n, int sign)
{
    for (long k = 0; k < n; k++)
        roots[k] = fftw_turn(sign * k, n);
}

/* Joins the transforms of length m of `radix` interleaved parts into one. */
static void fftw_merge(COMPLEX *z, long radix, long m, const COMPLEX *roots, long step)
{
    COMPLEX turned[radix];
    for (long k = 0; k < m; k++) {
        for (long r = 0; r < radix; r++)
            turned[r] = z[r * m + k] * roots[r * k * step];
        for (long q = 0; q < radix; q++) {
            COMPLEX sum = turned[0];
            for (long r = 1; r < radix; r++)
                sum += turned[r] * roots[r * q % radix * m * step];
            z[q * m + k] = sum;
        }
    }
}

/* out[k] is the sum over j < n of in[j * stride] * w^(j k), where w^k is roots[k * step]. */
static void fftw_decimate(
    COMPLEX *out, const COMPLEX *in, long n, long stride, const COMPLEX *roots, long step)
{
    if (n == 1) {
        *out = *in;
        return;
    }
    long radix = 2;
    while (n % radix)
        radix++;
    long m = n / radix;
    for (long r = 0; r < radix; r++)
        fftw_decimate(out + r * m, in + r * stride, m, stride * radix, roots, step * radix);
    if (radix > 2) {
        fftw_merge(out, radix, m, roots, step);
        return;
    }
    for (long k = 0; k < m; k++) {
        COMPLEX even = out[k], odd = out[k + m] * roots[k * step];
        out[k] = even + odd;
        out[k + m] = even - odd;
    }
}

static int fftw_is_odd(int kind) { return kind >= FFTW_RODFT00; }

/* The period of the sequence whose DFT gives a real-to-real transform of n points. */
static long fftw_period(int kind, long n)
{
    if (kind < FFTW_REDFT00)
        return n;
    return 2 * (kind == FFTW_REDFT00 ? n - 1 : kind == FFTW_RODFT00 ? n + 1 : n);
}

static int fftw_has_large_factor(long n)
{
    for (long p = 2; p <= 7; p++)
        while (n % p == 0)
            n /= p;
    return n > 1;
}

/* A sine or cosine transform of x[0], x[stride], ..., in place. Each is a DFT of the mirrored
   sequence, in which the points, or the frequencies, or both, may lie half a step further on. */
static void fftw_mirrored(int kind, REAL *x, long n, long stride, const COMPLEX *roots)
{
    int is_odd = fftw_is_odd(kind), variant = kind - (is_odd ? FFTW_RODFT00 : FFTW_REDFT00);
    int half_point = variant / 2, half_frequency = variant % 2;
    long first_point = is_odd && !half_point, first_frequency = is_odd && !half_frequency;
    long period = fftw_period(kind, n);
    if (fftw_has_large_factor(period)) { /* The plain sum is then the shorter way. */
        REAL given[n];
        for (long j = 0; j < n; j++) {
            long p = j + first_point;
            given[j] = ((2 * p + half_point) % period ? 2 : 1) * x[j * stride];
        }
        for (long k = 0; k < n; k++) {
            REAL sum = 0;
            for (long j = 0; j < n; j++) {
                long point = 2 * (j + first_point) + half_point;
                long frequency = 2 * (k + first_frequency) + half_frequency;
                double angle = 2 * M_PI * (point * frequency % (4 * period)) / (4 * period);
                sum += given[j] * (REAL)(is_odd ? sin(angle) : cos(angle));
            }
            x[k * stride] = sum;
        }
        return;
    }
    COMPLEX extended[period], spectrum[period];
    for (long p = 0; p < period; p++)
        extended[p] = 0;
    for (long j = 0; j < n; j++) {
        long p = j + first_point, mirror = (period - p - half_point) % period;
        extended[mirror] = is_odd != half_frequency ? -x[j * stride] : x[j * stride];
        extended[p] = x[j * stride];
    }
    for (long p = 0; half_frequency && p < period; p++)
        extended[p] *= fftw_turn(-p, 2 * period);
    fftw_decimate(spectrum, extended, period, 1, roots, 1);
    for (long k = 0; k < n; k++) {
        long q = k + first_frequency;
        COMPLEX y = spectrum[q];
        if (half_point)
            y *= fftw_turn(-(2 * q + half_frequency), 4 * period);
        x[k * stride] = is_odd ? -__imag__ y : __real__ y;
    }
}

/* FFTW_R2HC, FFTW_HC2R or FFTW_DHT, in place. `roots` are those of the forward DFT. */
static void fftw_periodic(int kind, REAL *x, long n, long stride, const COMPLEX *roots)
{
    COMPLEX z[n], spectrum[n];
    for (long j = 0; j < n; j++) {
        REAL own = x[j * stride], mirror = x[(n - j) % n * stride];
        if (kind != FFTW_HC2R || j == 0 || 2 * j == n)
            z[j] = own;
        else /* The conjugate of the spectrum, since the transform below is the forward one. */
            z[j] = 2 * j < n ? own - I * mirror : mirror + I * own;
    }
    fftw_decimate(spectrum, z, n, 1, roots, 1);
    for (long k = 0; k < n; k++) {
        if (kind == FFTW_DHT)
            x[k * stride] = __real__ spectrum[k] - __imag__ spectrum[k];
        else if (kind == FFTW_R2HC && 2 * k > n)
            x[k * stride] = __imag__ spectrum[n - k];
        else
            x[k * stride] = __real__ spectrum[k];
    }
}
