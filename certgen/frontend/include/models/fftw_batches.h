/* FFTW's advanced interface: each transform of a batch runs on a copy with no gaps. */

/* Where the entries of one array lie. Distances are in reals. */
struct fftw_layout {
    long n[MAX_RANK], step[MAX_RANK], size, distance;
    int rank, parts;
};

struct fftw_batch {
    void (*run)(X(plan), void *, void *); /* First, since the plan points to it. */
    int count;
    struct fftw_layout in, out;
};

static void fftw_lay_out(struct fftw_layout *layout, X(plan) plan, int count, int is_complex,
                         int is_padded, const int *embed, long stride, long distance)
{
    long half = plan->last / 2 + 1;
    int is_halved = is_complex && plan->family != COMPLEX_TO_COMPLEX;
    layout->rank = plan->rank;
    layout->parts = is_complex ? 2 : 1;
    layout->distance = distance * layout->parts;
    layout->size = 1;
    long step = stride, span = 1;
    for (int axis = plan->rank - 1; axis >= 0; axis--) {
        int is_last = axis == plan->rank - 1;
        long n = is_last && is_halved ? half : plan->n[axis];
        long room = embed && axis ? embed[axis] : is_last && is_padded ? 2 * half : n;
        if (room < n || stride < 1)
            __certgen_unsupported("an FFTW plan whose rows overlap or run backwards");
        layout->n[axis] = n;
        layout->step[axis] = step * layout->parts;
        layout->size *= n;
        span += (n - 1) * step;
        step *= room;
    }
    if (count > 1 && distance < span && (distance < 1 || stride < count * distance))
        __certgen_unsupported("an FFTW plan whose transforms may overlap");
}

/* Entries are numbered in row-major order, through the whole batch. */
static REAL *fftw_entry(const struct fftw_layout *layout, REAL *array, long entry)
{
    for (int axis = layout->rank - 1; axis >= 0; entry /= layout->n[axis--])
        array += entry % layout->n[axis] * layout->step[axis];
    return array + entry * layout->distance;
}

static void fftw_overwrite_entries(const struct fftw_layout *layout, REAL *array, int count)
{
    for (long entry = 0; entry < count * layout->size; entry++)
        fftw_overwrite(fftw_entry(layout, array, entry), layout->parts * sizeof(REAL));
}

static void fftw_run_batch(X(plan) plan, void *in, void *out)
{
    const struct fftw_batch *batch = (void *)plan->batch;
    const struct fftw_layout *from = &batch->in, *to = &batch->out;
    REAL given[batch->count * from->size * from->parts], result[to->size * to->parts];
    if (in != out) /* This leads to a fault if the arrays overlap. */
        fftw_overwrite_entries(to, out, batch->count);
    for (long entry = 0; entry < batch->count * from->size; entry++)
        for (int part = 0; part < from->parts; part++)
            given[entry * from->parts + part] = fftw_entry(from, in, entry)[part];
    if (in == out || plan->destroys_input)
        fftw_overwrite_entries(from, in, batch->count);
    struct X(plan_s) *single = malloc(sizeof *single);
    memcpy(single, plan, sizeof *single);
    single->is_in_place = 0;
    for (long which = 0; which < batch->count; which++) {
        fftw_run(single, given + which * from->size * from->parts, result);
        for (long entry = 0; entry < to->size; entry++)
            for (int part = 0; part < to->parts; part++)
                fftw_entry(to, out, which * to->size + entry)[part] =
                    result[entry * to->parts + part];
    }
    free(single);
}

/* FFTW may have no plan that moves entries about in place. */
static void fftw_require_same_places(const struct fftw_batch *batch)
{
    const struct fftw_layout *in = &batch->in, *out = &batch->out;
    int differ = batch->count > 1 && in->distance != out->distance;
    for (int axis = 0; axis < in->rank; axis++)
        if (axis == in->rank - 1 && in->parts != out->parts)
            differ |= in->step[axis] != in->parts || out->step[axis] != out->parts;
        else
            differ |= in->step[axis] != out->step[axis];
    if (differ)
        __certgen_unsupported("an FFTW plan in place whose input and output are laid out unlike");
}

static X(plan) fftw_new_batch(
    enum family family, int rank, const int *n, const KIND *kinds, int count, void *in,
    const int *in_embed, int in_stride, int in_distance, void *out, const int *out_embed,
    int out_stride, int out_distance, int sign, unsigned flags)
{
    if (count < 1)
        __certgen_unsupported("an FFTW plan for no transforms");
    char one, other;
    X(plan) plan = fftw_new_plan(family, rank, n, kinds, &one, &other, sign, flags | FFTW_ESTIMATE);
    struct fftw_batch *batch = malloc(sizeof *batch);
    plan->batch = &batch->run;
    plan->in = in;
    plan->out = out;
    plan->is_in_place = in == out;
    batch->run = fftw_run_batch;
    batch->count = count;
    int is_r2c = family == REAL_TO_COMPLEX, is_c2r = family == COMPLEX_TO_REAL;
    int is_c2c = family == COMPLEX_TO_COMPLEX;
    fftw_lay_out(&batch->in, plan, count, is_c2c || is_c2r, is_r2c && in == out, in_embed,
                 in_stride, in_distance);
    fftw_lay_out(&batch->out, plan, count, is_c2c || is_r2c, is_c2r && in == out, out_embed,
                 out_stride, out_distance);
    if (in == out)
        fftw_require_same_places(batch);
    if (!(flags & FFTW_ESTIMATE)) {
        fftw_overwrite_entries(&batch->in, in, count);
        fftw_overwrite_entries(&batch->out, out, count);
    }
    return plan;
}

#define BATCH_PLANNER(name, family, In, Out, kinds, sign, ...) \
    X(plan) X(name)(int rank, const int *n, int count, In *in, const int *in_embed, \
                    int in_stride, int in_distance, Out *out, const int *out_embed, \
                    int out_stride, int out_distance, __VA_ARGS__) { \
        return fftw_new_batch(family, rank, n, kinds, count, in, in_embed, in_stride, in_distance, \
                              out, out_embed, out_stride, out_distance, sign, flags); \
    }

BATCH_PLANNER(plan_many_dft, COMPLEX_TO_COMPLEX, COMPLEX, COMPLEX, NULL, sign,
              int sign, unsigned flags)
BATCH_PLANNER(plan_many_dft_r2c, REAL_TO_COMPLEX, REAL, COMPLEX, NULL, FFTW_FORWARD, unsigned flags)
BATCH_PLANNER(plan_many_dft_c2r, COMPLEX_TO_REAL, COMPLEX, REAL, NULL, FFTW_BACKWARD,
              unsigned flags)
BATCH_PLANNER(plan_many_r2r, REAL_TO_REAL, REAL, REAL, kinds, FFTW_FORWARD,
              const KIND *kinds, unsigned flags)
