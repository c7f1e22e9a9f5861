/* FFTW's basic interface, as its manual describes it, for the type REAL and the prefix X. */
#include <stdlib.h>
#include <string.h>
#include "fftw_transforms.h"
#include "model.h"

enum { MAX_RANK = 8 };
enum family { COMPLEX_TO_COMPLEX, REAL_TO_COMPLEX, COMPLEX_TO_REAL, REAL_TO_REAL };

struct X(plan_s) {
    enum family family;
    long era;
    int rank, sign, is_in_place, destroys_input;
    int n[MAX_RANK], kinds[MAX_RANK];
    long size, last;             /* The number of points in all, and on the last axis. */
    long real_row, complex_row;  /* How far apart the rows of a real-input transform lie. */
    long in_bytes, out_bytes;
    void *in, *out;
    /* Null but for a batch. Its code joins only the programs that plan one. */
    void (**batch)(X(plan), void *, void *);
};

/* How often FFTW has been cleaned up, which ends every plan. */
static long X(era);

static void fftw_check_plan(X(plan) plan)
{
    if (plan->era != X(era))
        __certgen_fault("an FFTW plan is used after FFTW is cleaned up");
}

/* The planner is not thread-safe. This write is what two threads race for. */
static void fftw_enter_planner(void) { X(era) += 0; }

/* Leaves the bytes with no value, so that reading one is a fault. */
static void fftw_overwrite(void *array, long bytes)
{
    char nothing[bytes];
    memcpy(array, nothing, bytes);
}

static void fftw_measure_arrays(X(plan) plan)
{
    long rows = plan->size / plan->last;
    plan->complex_row = plan->family == COMPLEX_TO_COMPLEX ? plan->last : plan->last / 2 + 1;
    int is_padded = plan->is_in_place && plan->family != REAL_TO_REAL;
    plan->real_row = is_padded ? 2 * plan->complex_row : plan->last;
    long reals = rows * plan->real_row * sizeof(REAL);
    long complexes = rows * plan->complex_row * sizeof(COMPLEX);
    int is_real = plan->family == REAL_TO_REAL;
    plan->in_bytes = is_real || plan->family == REAL_TO_COMPLEX ? reals : complexes;
    plan->out_bytes = is_real || plan->family == COMPLEX_TO_REAL ? reals : complexes;
}

static void fftw_take_axes(X(plan) plan, const int *n, const X(r2r_kind) *kinds)
{
    plan->size = plan->last = 1;
    for (int axis = 0; axis < plan->rank; axis++) {
        int kind = kinds ? kinds[axis] : FFTW_R2HC;
        if (n[axis] < (kind == FFTW_REDFT00 ? 2 : 1) || kind < 0 || kind > FFTW_RODFT11)
            __certgen_fault("an FFTW plan is given a size or a kind that is not allowed");
        plan->n[axis] = plan->last = n[axis];
        plan->kinds[axis] = kind;
        plan->size *= n[axis];
        plan->destroys_input |= kind == FFTW_HC2R;
    }
}

static X(plan) fftw_new_plan(enum family family, int rank, const int *n, const X(r2r_kind) *kinds,
                             void *in, void *out, int sign, unsigned flags)
{
    __certgen_assume("FFTW does what its manual says, as certgen's model of it does");
    if (rank < 0 || (sign != FFTW_FORWARD && sign != FFTW_BACKWARD))
        __certgen_fault("an FFTW plan is given a rank or a sign that is not allowed");
    if (rank > MAX_RANK || flags > 2 * FFTW_ESTIMATE - 1)
        __certgen_unsupported("this rank or flag of an FFTW plan");
    int preserves = flags & FFTW_PRESERVE_INPUT;
    if (preserves && family == COMPLEX_TO_REAL && rank > 1)
        __certgen_unsupported("FFTW_PRESERVE_INPUT for a c2r transform on several axes");
    X(plan) plan = malloc(sizeof *plan);
    plan->family = family;
    fftw_enter_planner();
    plan->era = X(era);
    plan->rank = rank;
    plan->sign = sign;
    plan->in = in;
    plan->out = out;
    plan->batch = NULL;
    plan->is_in_place = in == out;
    plan->destroys_input = family == COMPLEX_TO_REAL || flags & FFTW_DESTROY_INPUT;
    fftw_take_axes(plan, n, kinds);
    plan->destroys_input &= !preserves;
    fftw_measure_arrays(plan);
    if (!(flags & FFTW_ESTIMATE)) {
        fftw_overwrite(in, plan->in_bytes);
        fftw_overwrite(out, plan->out_bytes);
    }
    return plan;
}

/* Called once the input has been read. */
static void fftw_release_input(X(plan) plan, void *in, void *out)
{
    if (!plan->is_in_place) /* This is a fault if the arrays overlap. */
        memcpy(out, in, plan->in_bytes < plan->out_bytes ? plan->in_bytes : plan->out_bytes);
    if (plan->is_in_place || plan->destroys_input)
        fftw_overwrite(in, plan->in_bytes);
}

static void fftw_every_axis(X(plan) plan, COMPLEX *z)
{
    long stride = 1;
    for (int axis = plan->rank - 1; axis >= 0; stride *= plan->n[axis--]) {
        long n = plan->n[axis];
        COMPLEX roots[n], line[n];
        fftw_fill_roots(roots, n, plan->sign);
        for (long block = 0; block < plan->size; block += n * stride)
            for (long first = block; first < block + stride; first++) {
                fftw_decimate(line, z + first, n, stride, roots, 1);
                for (long k = 0; k < n; k++)
                    z[first + k * stride] = line[k];
            }
    }
}

/* The row whose index on each axis but the last is the negative of this row's. */
static long fftw_opposite_row(X(plan) plan, long row)
{
    long opposite = 0, stride = 1;
    for (int axis = plan->rank - 2; axis >= 0; axis--) {
        long n = plan->n[axis];
        opposite += (n - row / stride % n) % n * stride;
        stride *= n;
    }
    return opposite;
}

static void fftw_check_arrays(X(plan) plan, enum family family, void *in, void *out)
{
    fftw_check_plan(plan);
    if (plan->family != family || plan->is_in_place != (in == out))
        __certgen_fault("an FFTW plan is executed on arrays of another kind than it was made for");
}

static void fftw_run_dft(X(plan) plan, COMPLEX *in, COMPLEX *out)
{
    COMPLEX z[plan->size];
    for (long j = 0; j < plan->size; j++)
        z[j] = in[j];
    fftw_release_input(plan, in, out);
    fftw_every_axis(plan, z);
    for (long k = 0; k < plan->size; k++)
        out[k] = z[k];
}

static void fftw_run_r2c(X(plan) plan, REAL *in, COMPLEX *out)
{
    long n = plan->last, rows = plan->size / n;
    COMPLEX z[plan->size];
    for (long row = 0; row < rows; row++)
        for (long j = 0; j < n; j++)
            z[row * n + j] = in[row * plan->real_row + j];
    fftw_release_input(plan, in, out);
    fftw_every_axis(plan, z);
    for (long row = 0; row < rows; row++)
        for (long k = 0; k < plan->complex_row; k++)
            out[row * plan->complex_row + k] = z[row * n + k];
}

static void fftw_run_c2r(X(plan) plan, COMPLEX *in, REAL *out)
{
    long n = plan->last, rows = plan->size / n, half = plan->complex_row;
    COMPLEX z[plan->size];
    for (long row = 0; row < rows; row++) {
        long opposite = fftw_opposite_row(plan, row);
        for (long k = 0; k < n; k++) {
            if (k >= half)
                z[row * n + k] = ~in[opposite * half + n - k];
            else if (opposite == row && 2 * k % n == 0) /* Its own conjugate, so it is real. */
                z[row * n + k] = __real__ in[row * half + k];
            else
                z[row * n + k] = in[row * half + k];
        }
    }
    fftw_release_input(plan, in, out);
    fftw_every_axis(plan, z);
    for (long row = 0; row < rows; row++)
        for (long j = 0; j < n; j++)
            out[row * plan->real_row + j] = __real__ z[row * n + j];
}

static void fftw_run_r2r(X(plan) plan, REAL *in, REAL *out)
{
    REAL x[plan->size];
    for (long j = 0; j < plan->size; j++)
        x[j] = in[j];
    fftw_release_input(plan, in, out);
    long stride = 1;
    for (int axis = plan->rank - 1; axis >= 0; stride *= plan->n[axis--]) {
        int kind = plan->kinds[axis];
        long n = plan->n[axis], period = fftw_period(kind, n);
        COMPLEX roots[period];
        fftw_fill_roots(roots, period, FFTW_FORWARD);
        for (long block = 0; block < plan->size; block += n * stride)
            for (long first = block; first < block + stride; first++) {
                if (kind < FFTW_REDFT00)
                    fftw_periodic(kind, x + first, n, stride, roots);
                else
                    fftw_mirrored(kind, x + first, n, stride, roots);
            }
    }
    for (long k = 0; k < plan->size; k++)
        out[k] = x[k];
}

static void fftw_run(X(plan) plan, void *in, void *out)
{
    switch (plan->family) {
    case COMPLEX_TO_COMPLEX: fftw_run_dft(plan, in, out); break;
    case REAL_TO_COMPLEX: fftw_run_r2c(plan, in, out); break;
    case COMPLEX_TO_REAL: fftw_run_c2r(plan, in, out); break;
    case REAL_TO_REAL: fftw_run_r2r(plan, in, out); break;
    }
}

void X(execute)(const X(plan) plan)
{
    fftw_check_plan(plan);
    if (plan->batch)
        (*plan->batch)(plan, plan->in, plan->out);
    else
        fftw_run(plan, plan->in, plan->out);
}

#define NEW_ARRAYS(name, family, run, In, Out) \
    void X(name)(const X(plan) plan, In *in, Out *out) { \
        __certgen_assume("new arrays for an FFTW plan are aligned as its own arrays are"); \
        fftw_check_arrays(plan, family, in, out); \
        if (plan->batch) \
            (*plan->batch)(plan, in, out); \
        else \
            run(plan, in, out); \
    }

NEW_ARRAYS(execute_dft, COMPLEX_TO_COMPLEX, fftw_run_dft, COMPLEX, COMPLEX)
NEW_ARRAYS(execute_dft_r2c, REAL_TO_COMPLEX, fftw_run_r2c, REAL, COMPLEX)
NEW_ARRAYS(execute_dft_c2r, COMPLEX_TO_REAL, fftw_run_c2r, COMPLEX, REAL)
NEW_ARRAYS(execute_r2r, REAL_TO_REAL, fftw_run_r2r, REAL, REAL)

/* A planner of any rank, and its forms for one, two and three axes. `...` are its last parameters. */
#define PLANNERS(name, family, In, Out, sign, ...) \
    X(plan) X(name)(int rank, const int *n, In *in, Out *out, __VA_ARGS__) { \
        return fftw_new_plan(family, rank, n, NULL, in, out, sign, flags); \
    } \
    X(plan) X(name##_1d)(int n0, In *in, Out *out, __VA_ARGS__) { \
        return fftw_new_plan(family, 1, &n0, NULL, in, out, sign, flags); \
    } \
    X(plan) X(name##_2d)(int n0, int n1, In *in, Out *out, __VA_ARGS__) { \
        return fftw_new_plan(family, 2, (int[]){n0, n1}, NULL, in, out, sign, flags); \
    } \
    X(plan) X(name##_3d)(int n0, int n1, int n2, In *in, Out *out, __VA_ARGS__) { \
        return fftw_new_plan(family, 3, (int[]){n0, n1, n2}, NULL, in, out, sign, flags); \
    }

PLANNERS(plan_dft, COMPLEX_TO_COMPLEX, COMPLEX, COMPLEX, sign, int sign, unsigned flags)
PLANNERS(plan_dft_r2c, REAL_TO_COMPLEX, REAL, COMPLEX, FFTW_FORWARD, unsigned flags)
PLANNERS(plan_dft_c2r, COMPLEX_TO_REAL, COMPLEX, REAL, FFTW_BACKWARD, unsigned flags)

typedef X(r2r_kind) KIND;

X(plan) X(plan_r2r)(int rank, const int *n, REAL *in, REAL *out, const KIND *kinds, unsigned flags)
{
    return fftw_new_plan(REAL_TO_REAL, rank, n, kinds, in, out, FFTW_FORWARD, flags);
}

X(plan) X(plan_r2r_1d)(int n0, REAL *in, REAL *out, KIND k0, unsigned flags)
{
    return X(plan_r2r)(1, &n0, in, out, &k0, flags);
}

X(plan) X(plan_r2r_2d)(int n0, int n1, REAL *in, REAL *out, KIND k0, KIND k1, unsigned flags)
{
    return X(plan_r2r)(2, (int[]){n0, n1}, in, out, (KIND[]){k0, k1}, flags);
}

X(plan) X(plan_r2r_3d)(
    int n0, int n1, int n2, REAL *in, REAL *out, KIND k0, KIND k1, KIND k2, unsigned flags)
{
    return X(plan_r2r)(3, (int[]){n0, n1, n2}, in, out, (KIND[]){k0, k1, k2}, flags);
}

#include "fftw_batches.h"

void X(destroy_plan)(X(plan) plan)
{
    fftw_enter_planner();
    if (plan)
        fftw_check_plan(plan);
    free(plan);
}

void *X(malloc)(size_t bytes) { return malloc(bytes); }
REAL *X(alloc_real)(size_t count) { return malloc(count * sizeof(REAL)); }
COMPLEX *X(alloc_complex)(size_t count) { return malloc(count * sizeof(COMPLEX)); }
void X(free)(void *block) { free(block); }

void X(cleanup)(void) { X(era)++; }
void X(cleanup_threads)(void) { X(cleanup)(); }
int X(init_threads)(void) { return 1; }
void X(plan_with_nthreads)(int count) {}
void X(set_timelimit)(double seconds) {}
void X(forget_wisdom)(void) {}
