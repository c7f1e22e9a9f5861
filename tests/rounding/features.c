/* One function for each thing that the rounding analysis knows. Every claim is true. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

//@ requires 0.25 <= x <= 0.5;
//@ ensures \round_error(\result) <= 1e-12;
double elementary(double x)
{
    return sin(x) + cos(100 * x) + tan(x) + asin(x) + acos(x) + atan(x) + sinh(x) + cosh(x)
        + tanh(x) + exp(-x) + log(x) + log2(x) + log10(x) + sqrt(x) + fabs(x - 0.3) + pow(x, -3)
        + pow(x, 1.5) + atan2(x, 2) + hypot(x, 1) + fmin(x, 0.3) + fmax(x, 0.3) + floor(x + 1);
}

//@ instance n = 8;
//@ ensures \round_error(\result) <= 0;
double exact_integers(int n)
{
    int bits = (int)log2(n), again = (int)(log(n) / log(2.0) + 0.5);
    double count = 0;
    for (double k = 0; k < pow(2, bits); k += 0.5)
        count += k == sqrt(16.0) ? again : ceil(k);
    return 2 - 2 * cos(0.0) == 0 ? count : 0.1;
}

//@ ensures \round_error(\result) <= 1e-14;
double spellings_of_pi(void)
{
    return 4 * atan(1.0) + acos(-1.0) + 0.70710678118654752440 + 0.92387953251128674 + M_1_PI;
}

/* An absolute error alone would be 1e8 times too large. */
//@ requires 0.01 <= L <= 100 && fabs(x) <= 1;
//@ ensures \round_error(\result) <= 1e-12;
double wide_range(double L, double x)
{
    double k = 2 * M_PI / L;
    return x / (k * k + 1 / (L * L));
}

//@ instance n = 10;
//@ requires L == 2 * \pi && h == L / n && c == 0.1;
//@ ensures \round_error(\result) < 1e-15 * c * 10;
double parameters_that_no_double_holds(int n, double L, double h, double c)
{
    return c * L + h;
}

struct grid { int n; double dx; float *cells; };

//@ requires p->n == 5 && 0.5 <= p->dx <= 2;
//@ input g[i < p->n] = p->cells[i];
//@ requires \max_abs(g) <= 10;
//@ ensures \round_error(\result) <= 1e-5 && \round_error(total[0]) <= 1e-13;
float mixed_precisions(const struct grid *p, double *total)
{
    long double sum = 0;
    for (int i = 0; i < p->n; i++)
        sum += p->cells[i] * p->dx;
    *total = sum;
    return sum;
}

//@ instance n = 3;
//@ input g[i < n, j < 2] = rows[i][j];
//@ output u[i < n] = z[i];
//@ requires \max_abs(g) <= 1;
//@ ensures \round_error(u) <= 1e-14;
void rows_to_complex(int n, double **rows, double complex *z)
{
    for (int i = 0; i < n; i++) {
        double pair[2];
        memcpy(pair, rows[i], sizeof pair);
        z[i] = (pair[0] + I * pair[1]) * cexp(I * i);
    }
}

//@ requires fabs(x) <= 1e-300;
//@ ensures \round_error(\result) <= 1e-320;
double underflow(double x)
{
    return x * 1e-15;
}

//@ real M;
//@ requires M <= 2;
void inside_a_body(void)
{
    double a[4], sum = 0;
    for (int i = 0; i < 4; i++)
        a[i] = rand() / (double)RAND_MAX;
    //@ input g[i < 4] = a[i];
    //@ requires \max_abs(g) <= M;
    for (int i = 0; i < 4; i++) {
        sum = fma(a[i], 0.1, sum);
        //@ ensures \round_error(sum) <= 1e-15;
    }
}
