/* One true claim for each way of writing a loop. */
#include <stdlib.h>
#include <string.h>

/*@ ensures unsigned_down: forall {int i | 0 <= i < n} y[i] == 2*x[i]; */
void unsigned_down(size_t n, const double *x, double *y)
{
    for (size_t i = n; i-- > 0;)
        y[i] = 2 * x[i];
}

/*@ requires n >= 3; ensures in_place: forall {int i | 0 < i < n-1} u[i] == \old(u[i-1]) + \old(u[i+1]); */
void in_place(int n, double *u)
{
    double previous = u[0];
    for (int i = 1; i < n - 1; i++) {
        double here = u[i];
        u[i] = previous + u[i + 1];
        previous = here;
    }
}

/*@ requires n >= 3; ensures temporary: forall {int i | 0 < i < n-1} u[i] == \old(u[i-1]); */
int temporary(int n, double *u)
{
    double *copy = malloc(n * sizeof *copy);
    if (!copy)
        return -1;
    memcpy(copy, u, n * sizeof *copy);
    for (int i = 1; i < n - 1; i++)
        u[i] = copy[i - 1];
    free(copy);
    return 0;
}

/*@ requires n >= 3; ensures scatter: forall {int i | 0 < i < n-1} d[i] == u[i+1] - 2*u[i] + u[i-1]; */
void scatter(int n, const double *u, double *d)
{
    memset(d, 0, n * sizeof(double));
    for (int i = 0; i < n - 1; i++) {
        double flux = u[i + 1] - u[i];
        d[i] += flux;
        d[i + 1] -= flux;
    }
}

/*@ requires n >= 2; ensures trailing: forall {int i | 0 <= i < n} y[i] == x[(i + n - 1) % n]; */
void trailing(int n, const double *x, double *y)
{
    for (int i = 0, j = n - 1; i < n; j = i++)
        y[i] = x[j];
}

/*@ requires nx >= 3 && ny >= 3; ensures flat: forall {int i, j | 0 < i < nx && 0 <= j < ny} y[i*ny+j] == x[(i-1)*ny+j]; */
void flat(int nx, int ny, const double *x, double *y)
{
    for (int k = 0; k < nx * ny; k++)
        if (k / ny > 0)
            y[k] = x[k - ny];
}

/*@ requires nx >= 2 && ny >= 2; ensures ring: forall {int i, j | 0 <= i < nx && 0 <= j < ny} y[i*ny+j] == x[((i+nx-1) % nx)*ny + j]; */
void ring(int nx, int ny, const double *x, double *y)
{
    for (int i = 0; i < nx; i++)
        for (int j = 0; j < ny; j++)
            *y++ = x[(i ? i - 1 : nx - 1) * ny + j];
}

/*@ requires n >= 1; ensures ghost: forall {int i | 0 <= i < n} y[i] == x[(i + n - 1) % n]; */
void ghost(int n, const double *x, double *y)
{
    double base[n + 1], *u = base + 1;
    memcpy(u, x, n * sizeof *u);
    u[-1] = u[n - 1];
    for (int i = 0; i < n; i++)
        y[i] = u[i - 1];
}

/*@ requires n >= 2; ensures tiled: forall {int i | 0 < i < n} y[i] == x[i-1]; */
void tiled(int n, const double *x, double *y)
{
    for (int start = 1; start < n; start += 64)
        for (int i = start; i < start + 64 && i < n; i++)
            y[i] = x[i - 1];
}

/*@ requires n >= 2; ensures nodes: forall {int i | 0 <= i < n} x[i] == a + i*h; */
void nodes(int n, double a, double h, double *x, double *mass)
{
    x[0] = a;
    for (int i = 1; i < n; i++)
        x[i] = x[i - 1] + h;
    for (int i = 0; i + 1 < n; i++)
        mass[i + 1] = mass[i] + x[i];
}

/*@ requires n >= 2; ensures greatest: forall {int i | 0 <= i < n} y[i] == x[i]/2; */
double greatest(int n, const double *x, double *y)
{
    double most = 0;
    for (int i = 0; i < n; i++)
        if ((y[i] = x[i] / 2) > most)
            most = y[i];
    return most;
}
