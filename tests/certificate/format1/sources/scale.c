#include "include/gain.h"

/*@ ensures doubled: forall {int i | 0 <= i < n} y[i] == 2*x[i]; */
void scale(int n, const double *x, double *y)
{
    for (int i = 0; i < n; i++)
        y[i] = GAIN * x[i];
}

double shift(double x)
{
    return x + 7;
}
