/* Time loops of shapes that the acceptance cases lack. */

#define N 64

/*@ real top;
    requires steps >= 0 && 0 <= c <= 1 && top >= 0;
    requires forall {int i | 0 <= i < N} u[0][i] <= top;
    ensures alternating: forall {int i | 0 <= i < N} u[steps % 2][i] <= top; */
void alternating(int steps, double c, double u[2][N])
{
    int now = 0;
    for (int s = 0; s < steps; s++, now = 1 - now) {
        u[1 - now][0] = 0;
        for (int i = 1; i < N; i++)
            u[1 - now][i] = (1 - c) * u[now][i] + c * u[now][i - 1];
    }
}

/*@ requires n >= 1 && steps >= 0 && 0 <= c <= 1;
    requires forall {int i | 0 <= i < n} u[i] >= 0;
    ensures history: forall {int i | 0 <= i < n} u[steps*n + i] >= 0; */
void history(int n, int steps, double c, double *u)
{
    for (int s = 0; s < steps; s++) {
        u[(s + 1) * n] = 1;
        for (int i = 1; i < n; i++)
            u[(s + 1) * n + i] = (1 - c) * u[s * n + i] + c * u[s * n + i - 1];
    }
}

/*@ requires steps >= 1 && 0 <= c <= 1;
    requires forall {int i | 0 <= i < N} u[i] <= 0;
    ensures tested_last: forall {int i | 0 <= i < N} u[i] <= steps; */
void tested_last(int steps, double c, double *u, double *old)
{
    int s = 0;
    do {
        for (int i = 0; i < N; i++)
            old[i] = u[i];
        for (int i = 1; i < N; i++)
            u[i] += 1 - c * (old[i] - old[i - 1]);
    } while (++s < steps);
}
