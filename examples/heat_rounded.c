/* How far the doubles that an explicit heat solver returns lie from the true temperature. */

/*@ C(4) real T(real t, real x);
    real A, B;
    requires points >= 3 && steps >= 0;
    requires 1e-6 <= h <= 1 && 0 < tau <= 1 && tau/h^2 <= 1/2;
    assume forall {real t, x | t >= 0} \D[T,{t,1}](t,x) == \D[T,{x,2}](t,x);
    assume forall {real t, x | t >= 0} fabs(\D[T,{t,2}](t,x)) <= A && fabs(\D[T,{x,4}](t,x)) <= B;
    assume forall {real t | t >= 0} T(t, 0) == 0 && T(t, (points - 1)*h) == 0;
    requires forall {int i | 0 <= i < points} fabs(rod[i]) <= 1;
    requires forall {int i | 0 <= i < points} fabs(rod[i] - T(0, i*h)) <= 1e-16;
    output after[i < points] = rod[i];
    ensures rounding: \round_error(after) <= steps * 4e-15;
    ensures total: forall {int i | 0 <= i < points}
        fabs(\machine(rod[i]) - T(steps*tau, i*h))
            <= 1e-16 + steps*tau * (A*tau/2 + B*h^2/12) + steps * 4e-15;
*/
void cool(int points, int steps, double h, double tau, double *rod, double *next)
{
    double ratio = tau / (h * h);
    for (int step = 0; step < steps; step++) {
        for (int i = 1; i < points - 1; i++)
            next[i] = rod[i] + ratio * (rod[i - 1] - 2 * rod[i] + rod[i + 1]);
        for (int i = 1; i < points - 1; i++)
            rod[i] = next[i];
    }
}
