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

void many_steps(void)
{
    const double dx = 1.0 / (N - 1), dt = 2e-6;
    /*@ input g[i < N] = u[i];
        C(4) real T(real t, real x);
        real A, B;
        assume forall {real t, x} \D[T,{t,1}](t,x) == \D[T,{x,2}](t,x);
        assume forall {real t, x} fabs(\D[T,{t,2}](t,x)) <= A && fabs(\D[T,{x,4}](t,x)) <= B;
        assume forall {real t} T(t, 0) == 0 && T(t, 1) == 0;
        assume forall {int i | 0 <= i < N} g[i] == T(0, i*dx); */
    for (int step = 0; step < 5000; step++) {
        for (int i = 1; i < N - 1; i++)
            du[i] = dt / (dx * dx) * (u[i + 1] - 2 * u[i] + u[i - 1]);
        for (int i = 1; i < N - 1; i++)
            u[i] += du[i];
    }
    /*@ ensures converges: forall {int i | 0 <= i < N}
            fabs(u[i] - T(5000*dt, i*dx)) <= 5000*dt * (A*dt/2 + B*dx^2/12); */
}

void norm(void)
{
    //@ input g[i < N] = u[i];
    for (int i = 1; i < N; i++)
        du[i] = (u[i] - u[i - 1]) / 2;
    //@ output d[i < N - 1] = du[i + 1];
    //@ ensures stable: \max_abs(d) <= \max_abs(g);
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
