/* Rules whose proofs need the hypotheses on whole arrays. Every claim is true. */

/*@ C(2) real f(real x);
    real M, H, a, b;
    requires n >= 2 && x[0] == a && x[n-1] == b;
    assume forall {int i | 0 <= i < n-1} 0 < x[i+1] - x[i] <= H;
    assume forall {int i | 0 <= i < n} y[i] == f(x[i]);
    assume forall {real s | a <= s <= b} fabs(\D[f,{x,2}](s)) <= M;
    ensures uneven: fabs(\result - \int(f, a, b)) <= M*(b - a)*H^2/12; */
double trapezoids(int n, const double *x, const double *y)
{
    double sum = 0;
    for (int i = 1; i < n; i++)
        sum += 0.5 * (x[i] - x[i-1]) * (y[i] + y[i-1]);
    return sum;
}

/*@ C(2) real f(real x);
    real M, noise;
    requires n >= 2 && h > 0;
    assume forall {int i | 0 <= i < n} -noise <= y[i] - f(i*h) <= noise;
    assume forall {real x} fabs(\D[f,{x,2}](x)) <= M;
    ensures inexact: fabs(\result - \int(f, 0, (n-1)*h)) <= (n-1)*h*(M*h^2/12 + noise); */
double measured_area(int n, double h, const double *y)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += y[i];
    return h * (sum - (y[0] + y[n-1]) / 2);
}

/*@ C(2) real v(real t);
    real M;
    requires n >= 1 && dt > 0;
    assume forall {int k | 0 <= k < n} speed[k] == \int(v, k*dt, (k+1)*dt)/dt;
    assume forall {real t} fabs(\D[v,{t,2}](t)) <= M;
    ensures averages: forall {int k | 0 < k < n} at[k] - v(k*dt) == O(dt^2); */
void from_averages(int n, double dt, const double *speed, double *at)
{
    for (int k = 1; k < n; k++)
        at[k] = (speed[k-1] + speed[k]) / 2;
}

/*@ C(2) real v(real t);
    real M, T;
    requires n >= 1 && dt > 0 && n*dt <= T;
    assume forall {real t | 0 <= t <= T} fabs(\D[v,{t,2}](t)) <= M;
    ensures cumulative: forall {int k | 0 <= k < n} far[k] - \int(v, 0, (k+1)*dt) == O(dt^2); */
void odometer(double (*v)(double), int n, double dt, double *far)
{
    far[0] = v(dt / 2) * dt;
    for (int k = 1; k < n; k++)
        far[k] = far[k-1] + v((k + 0.5) * dt) * dt;
}

/*@ C(2) real f(real x);
    real M;
    requires n >= 2;
    assume forall {int i, j | 0 <= i < j < n} x[i] < x[j];
    assume forall {real s | x[0] <= s <= x[n-1]} fabs(\D[f,{x,2}](s)) <= M;
    ensures between_ends: forall {int i | 0 <= i < n-1}
        fabs(d[i] - \D[f,{x,1}](x[i])) <= M*(x[i+1] - x[i])/2; */
void slopes(double (*f)(double), int n, const double *x, double *d)
{
    for (int i = 0; i + 1 < n; i++)
        d[i] = (f(x[i+1]) - f(x[i])) / (x[i+1] - x[i]);
}

/*@ C(2) real f(real x);
    real M;
    requires n >= 1 && h > 0;
    assume forall {real x} fabs(\D[f,{x,2}](x)) <= M;
    ensures compensated: fabs(\result - \int(f, 0, n*h)) <= n*M*h^3/24; */
double compensated_midpoints(int n, double h, double (*f)(double))
{
    double sum = 0, lost = 0;
    for (int i = 0; i < n; i++) {
        double term = f((i + 0.5) * h) - lost, next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    return h * sum;
}

/*@ C(2) real f(real x);
    real M, h;
    requires n >= 1 && h > 0;
    assume forall {int i | 0 <= i <= n} coarse[i] == f(2*i*h);
    assume forall {real x} fabs(\D[f,{x,2}](x)) <= M;
    ensures refined: forall {int i | 0 <= i <= 2*n} fabs(fine[i] - f(i*h)) <= M*h^2/2; */
void refine(int n, const double *coarse, double *fine)
{
    for (int i = 0; i <= 2 * n; i++)
        fine[i] = i % 2 ? (coarse[i / 2] + coarse[i / 2 + 1]) / 2 : coarse[i / 2];
}
