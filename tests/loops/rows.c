/* One true claim for each way of keeping the rows of a `double **`. */
#include <stdlib.h>
#include <string.h>

/*@ C(2) real f(real x, real y);
    requires nx >= 3 && ny >= 1 && h > 0;
    assume forall {int i, j | 0 <= i < nx && 0 <= j < ny} u[i][j] == f(i*h, j*h);
    ensures passed: forall {int i, j | 0 < i < nx && 0 <= j < ny}
        d[i][j] - \D[f,{x,1}](i*h, j*h) == O(h); */
void passed(int nx, int ny, double h, double **u, double **d)
{
    for (int i = 1; i < nx; i++) {
        const double *below = u[i - 1];
        for (int j = 0; j < ny; j++)
            d[i][j] = (u[i][j] - below[j]) / h;
    }
}

/*@ requires n >= 2 && m >= 1;
    ensures allocated: forall {int i, j | 0 < i < n && 0 <= j < m} u[i][j] == \old(u[i-1][j]); */
void allocated(int n, int m, double **u)
{
    double **old = malloc(n * sizeof *old);
    for (int i = 0; i < n; i++) {
        old[i] = malloc(m * sizeof **old);
        memcpy(old[i], u[i], m * sizeof **old);
    }
    for (int i = 1; i < n; i++)
        memcpy(u[i], old[i - 1], m * sizeof **old);
    for (int i = 0; i < n; i++)
        free(old[i]);
    free(old);
}

/*@ requires n >= 1 && m >= 1;
    ensures one_block: forall {int i, j | 0 <= i < n && 0 <= j < m} \result[i][j] == i + j; */
double **one_block(int n, int m)
{
    double **u = malloc(n * sizeof *u);
    u[0] = malloc(n * m * sizeof **u);
    for (int i = 1; i < n; i++)
        u[i] = u[i - 1] + m;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            u[i][j] = i + j;
    return u;
}

/*@ requires n >= 1;
    ensures cube: forall {int i, j, k | 0 <= i < n && 0 <= j < n && 0 <= k < n}
        \result[i][j][k] == (k == 0 ? u[j][i][0] : 0); */
double ***cube(int n, double ***u)
{
    double ***v = malloc(n * sizeof *v);
    for (int i = 0; i < n; i++) {
        v[i] = malloc(n * sizeof **v);
        for (int j = 0; j < n; j++) {
            v[i][j] = calloc(n, sizeof ***v);
            v[i][j][0] = u[j][i][0];
        }
    }
    return v;
}
