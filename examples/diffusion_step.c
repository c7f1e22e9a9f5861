/* One explicit step of u_t = kappa u_xx: its discrete equation, and the truncation error. */

int level; /* steps taken so far */

/*@ C(4) real u(real t, real x);
    real Mtt, Mxxxx;
    requires level >= 0 && dt > 0 && kappa >= 0;
    assume forall {real t, x | t >= 0} \D[u,{t,1}](t,x) == kappa * \D[u,{x,2}](t,x);
    assume forall {real t, x} fabs(\D[u,{t,2}](t,x)) <= Mtt && fabs(\D[u,{x,4}](t,x)) <= Mxxxx;
    ensures scheme: forall {int k | 0 < k < cells - 1}
        (next[k] - now[k])/dt == kappa * (now[k-1] - 2*now[k] + now[k+1])/dx^2;
    let s = level*dt;
    ensures truncation: forall {int k | 0 < k < cells - 1}
        fabs((u(s + dt, k*dx) - u(s, k*dx))/dt
             - kappa * (u(s, (k-1)*dx) - 2*u(s, k*dx) + u(s, (k+1)*dx))/dx^2)
        <= Mtt/2 * dt + kappa * Mxxxx/12 * dx^2;
*/
void advance(int cells, const double *now, double *next, double kappa, double dt, double dx)
{
    const double ratio = kappa * dt / (dx * dx);

    for (int k = 1; k < cells - 1; k++)
        next[k] = now[k] + ratio * (now[k - 1] - 2 * now[k] + now[k + 1]);
}
