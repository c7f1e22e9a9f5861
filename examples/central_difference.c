/* The slope of equally spaced samples: second order inside, first order at the two ends. */

/*@ C(3) real f(real x);
    real M;
    assume forall {int k | 0 <= k < count} value[k] == f(k*step);
    assume forall {real x} fabs(\D[f,{x,3}](x)) <= M;
    ensures inside: forall {int k | 0 < k < count - 1}
        fabs(slope[k] - \D[f,{x,1}](k*step)) <= M/6 * step^2;
*/
void slopes(int count, double step, const double value[], double slope[])
{
    slope[0] = (value[1] - value[0]) / step;
    for (int k = 1; k + 1 < count; k++)
        slope[k] = (value[k + 1] - value[k - 1]) / (2 * step);
    slope[count - 1] = (value[count - 1] - value[count - 2]) / step;
}
