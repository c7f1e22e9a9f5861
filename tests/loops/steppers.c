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

static void upwind(int n, double c, const double *from, double *to)
{
    to[0] = 0;
    for (int i = 1; i < n; i++)
        to[i] = (1 - c) * from[i] + c * from[i - 1];
}

/*@ requires n >= 1 && steps >= 0 && 0 <= c <= 1;
    requires forall {int i | 0 <= i < n} u[i] >= 0;
    ensures by_parity: forall {int i | 0 <= i < n} \result[i] >= 0; */
double *by_parity(int n, int steps, double c, double *u, double *v)
{
    for (int s = 0; s < steps; s++) {
        if (s % 2)
            upwind(n, c, v, u);
        else
            upwind(n, c, u, v);
    }
    return steps % 2 ? v : u;
}

struct river { int n; double c, clock, *u, *next; };

/*@ requires r->n >= 1 && steps >= 0 && 0 <= r->c <= 1 && r->clock >= 0;
    requires forall {int i | 0 <= i < r->n} r->u[i] <= r->clock;
    ensures members: forall {int i | 0 <= i < r->n} r->u[i] <= \old(r->clock); */
void members(struct river *r, int steps)
{
    for (int s = 0; s < steps; s++) {
        upwind(r->n, r->c, r->u, r->next);
        double *old = r->u;
        r->u = r->next;
        r->next = old;
        r->clock += 1;
    }
}

/*@ requires n >= 1 && steps >= 0 && 0 <= c <= 1;
    requires forall {int i | 0 <= i < n} u[i] >= 0;
    ensures ghosts: forall {int i | 0 <= i < n} u[i] >= 0; */
void ghosts(int n, int steps, double c, double *u)
{
    double padded[n + 2];
    for (int i = 0; i < n; i++)
        padded[i + 1] = u[i];
    for (int s = 0; s < steps; s++) {
        padded[0] = padded[n];
        for (int i = n; i > 0; i--)
            padded[i] += c * (padded[i - 1] - padded[i]);
    }
    for (int i = 0; i < n; i++)
        u[i] = padded[i + 1];
}

/*@ C(2) real q(real t, real x);
    real A, B, h, k;
    requires n >= 1 && steps >= 0 && steps % 2 == 0 && 0 < k <= h && c == k/h;
    assume forall {real t, x} \D[q,{t,1}](t,x) + \D[q,{x,1}](t,x) == 0;
    assume forall {real t, x} fabs(\D[q,{t,2}](t,x)) <= A && fabs(\D[q,{x,2}](t,x)) <= B;
    assume forall {real t | t >= 0} q(t, 0) == 0;
    assume forall {int i | 0 <= i < n} u[i] == q(0, i*h);
    ensures and_back: forall {int i | 0 <= i < n}
        fabs(u[i] - q(steps*k, i*h)) <= steps*k*(A*k + B*h)/2; */
void and_back(int n, int steps, double c, double *u, double *v)
{
    for (int s = 0; s < steps; s += 2) {
        upwind(n, c, u, v);
        upwind(n, c, v, u);
    }
}

/*@ C(2) real q(real t, real x);
    C(0) real start(real x);
    real A, B, E;
    requires n >= 1 && steps >= 0 && 0 < k <= h;
    assume forall {real t, x} \D[q,{t,1}](t,x) + \D[q,{x,1}](t,x) == 0;
    assume forall {real t, x} fabs(\D[q,{t,2}](t,x)) <= A && fabs(\D[q,{x,2}](t,x)) <= B;
    assume forall {real t | t >= 0} q(t, -h) == 0;
    assume forall {real x} fabs(start(x) - q(0, x)) <= E;
    ensures unstored_wall: forall {int i | 0 <= i < n}
        fabs(u[i] - q(\result, i*h)) <= E + \result*(A*k + B*h)/2; */
double unstored_wall(int n, int steps, double h, double k, double (*start)(double), double *u)
{
    double time = 0;
    for (int i = 0; i < n; i++)
        u[i] = start(i * h);
    for (int s = 0; s < steps; s++, time += k)
        for (int i = n - 1; i >= 0; i--)
            u[i] -= k / h * (u[i] - (i > 0 ? u[i - 1] : 0));
    return time;
}
