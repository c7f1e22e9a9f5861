/* Sums a real Fourier series mode by mode, so that no spectrum is ever stored. */
#include <math.h>

/*@ instance n = 15;
    requires dx > 0;
    input g[i < n] = f[i];
    output u[i < n] = phi[i];
    solves -\D[u,{x,2}] == g on x: periodic(n*dx); */
void solve(int n, double dx, const double *f, double *phi)
{
    for (int j = 0; j < n; j++) phi[j] = 0;
    for (int m = 1; 2 * m < n; m++) {
        double k = 2 * M_PI * m / (n * dx), a = 0, b = 0;
        for (int j = 0; j < n; j++) {
            a += f[j] * cos(k * j * dx);
            b += f[j] * sin(k * j * dx);
        }
        for (int j = 0; j < n; j++)
            phi[j] += 2.0 / n * (a * cos(k * j * dx) + b * sin(k * j * dx)) / pow(k, 2);
    }
}
