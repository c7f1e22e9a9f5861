/* Complex vectors: an equation with an odd derivative, round trips, and a scaled output. */
#include <stdio.h>

#include "fft.h"

#define N 8

/*@ input g[i < N] = re[i] + I*im[i];
    output u[i < N] = re[i] + I*im[i];
    solves u == \D[g,{x,1}] on x: periodic(L); */
void slope(double L, double *re, double *im)
{
    fft(re, im, N, 1);
    for (int i = 0; i < N; i++) {
        double k = 2 * i == N ? 0 : 2 * M_PI / L * (i < N / 2 ? i : i - N), t = re[i];
        re[i] = k * im[i] / N;
        im[i] = -k * t / N;
    }
    fft(re, im, N, -1);
}

/*@ input a[i < N] = re[i] + I*im[i];
    output b[i < N] = re[i] + I*im[i];
    ensures N * a == b; */
void there_and_back(double *re, double *im)
{
    fft(re, im, N, -1);
    fft(re, im, N, 1);
}

/*@ input a[i < N] = re[i];
    output b[i < N] = re[i];
    ensures b == a; */
void with_a_residue(double *re)
{
    double im[N] = {0}, worst = 0;
    fft(re, im, N, -1);
    fft(re, im, N, 1);
    for (int i = 0; i < N; i++) {
        re[i] /= N;
        if (fabs(im[i]) > worst)
            worst = fabs(im[i]);
    }
    if (worst > 1e-9)
        printf("residue %g\n", worst);
}

/*@ input a[i < N] = re[i] + I*im[i];
    output b[i < N] = re[i] + I*im[i];
    ensures sqrt(N) * b == dft(a); */
void unitary(double *re, double *im)
{
    fft(re, im, N, -1);
    for (int i = 0; i < N; i++) {
        re[i] /= sqrt(N);
        im[i] /= sqrt(N);
    }
}
