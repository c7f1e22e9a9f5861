/* A four-point Hadamard transform, with a bound on its rounding error in single precision. */

/*@ input  a[i < 4] = x[i];
    output b[i < 4] = y[i];
    requires \max_abs(a) <= 1;
    ensures rounding: \round_error(b) <= 5e-7;
*/
void hadamard(const float *x, float *y)
{
    float sum[2], difference[2];
    for (int i = 0; i < 2; i++) {
        sum[i] = x[i] + x[i + 2];
        difference[i] = x[i] - x[i + 2];
    }
    y[0] = sum[0] + sum[1];
    y[1] = sum[0] - sum[1];
    y[2] = difference[0] + difference[1];
    y[3] = difference[0] - difference[1];
}
