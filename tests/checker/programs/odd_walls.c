/* Sine transforms whose periods are no powers of two, on a rectangle. */
#include <fftw3.h>
#include <math.h>

/*@ instance nx = 8, ny = 3;
    instance nx = 2, ny = 10;
    input g[i < nx, j < ny] = v[i*ny + j];
    output u[i < nx, j < ny] = v[i*ny + j];
    solves \D[u,{x,2}] + \D[u,{y,2}] == g on x: dirichlet(Lx), y: dirichlet(Ly); */
void solve(int nx, int ny, double Lx, double Ly, double *v)
{
    fftw_plan plan = fftw_plan_r2r_2d(nx, ny, v, v, FFTW_RODFT00, FFTW_RODFT00, FFTW_ESTIMATE);
    fftw_execute(plan);
    for (int i = 0; i < nx; i++)
        for (int j = 0; j < ny; j++) {
            double kx = M_PI * (i + 1) / Lx, ky = M_PI * (j + 1) / Ly;
            v[i * ny + j] /= -(kx * kx + ky * ky) * 4 * (nx + 1) * (ny + 1);
        }
    fftw_execute(plan);
    fftw_destroy_plan(plan);
}
