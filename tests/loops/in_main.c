/* Kernels inside a body, among code that has no closed form. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#define N 400

static double u[N], du[N];

int main(void)
{
    const double dx = 1.0 / N;
    clock_t start = clock();
    for (int i = 0; i < N; i++)
        u[i] = sin(i * dx);
    /*@ input g[i < N] = u[i];
        C(3) real f(real x);
        real M;
        assume forall {int i | 0 <= i < N} g[i] == f(i*dx);
        assume forall {real x} fabs(\D[f,{x,3}](x)) <= M; */
    for (int i = 1; i < N - 1; i++)
        du[i] = (u[i + 1] - u[i - 1]) / (2 * dx);
    /*@ output d[i < N] = du[i];
        ensures slope: forall {int i | 0 < i < N - 1} fabs(d[i] - \D[f,{x,1}](i*dx)) <= M*dx^2/6; */
    double worst = 0;
    for (int i = 1; i < N - 1; i++)
        if (fabs(du[i] - cos(i * dx)) > worst)
            worst = fabs(du[i] - cos(i * dx));
    printf("%g in %ld ticks\n", worst, (long)(clock() - start));
    return 0;
}

void one_step(void)
{
    const int n = 50;
    double *now = calloc(n, sizeof *now), *next = malloc(n * sizeof *next);
    //@ input g[i < n] = now[i];
    for (int step = 0; step < 101; step++) {
        for (int i = 1; i < n - 1; i++)
            next[i] = (now[i - 1] + now[i + 1]) / 2;
        next[0] = next[n - 1] = 0;
        //@ ensures mean: forall {int i | 0 < i < n - 1} next[i] == (now[i-1] + now[i+1])/2;
        double *old = now;
        now = next;
        next = old;
    }
    for (int i = 0; i < n; i++)
        printf("%g\n", now[i]);
    free(now);
    free(next);
}
