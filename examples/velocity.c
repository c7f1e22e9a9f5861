/* The velocity of a particle from its positions, by a five-point difference. */

/*@ C(5) real p(real t);
    real M;
    requires dt > 0;
    requires forall {real t} fabs(\D[p,{t,5}](t)) <= M;
    requires forall {int i | 0 <= i < n} position[i] == p(i*dt);
    ensures fourth_order: forall {int i | 2 <= i < n - 2}
        speed[i] - \D[p,{t,1}](i*dt) == O(dt^4);
*/
void velocity(int n, double dt, const double *position, double *speed)
{
    for (int i = 2; i < n - 2; i++) {
        double near = position[i + 1] - position[i - 1];
        double far = position[i + 2] - position[i - 2];
        speed[i] = (8 * near - far) / (12 * dt);
    }
}
