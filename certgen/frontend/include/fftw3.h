#ifndef FFTW3_H
#define FFTW3_H
#include <stddef.h>
#include <stdio.h>

#define FFTW_FORWARD (-1)
#define FFTW_BACKWARD (+1)
#define FFTW_NO_TIMELIMIT (-1.0)

#define FFTW_MEASURE (0U)
#define FFTW_DESTROY_INPUT (1U << 0)
#define FFTW_UNALIGNED (1U << 1)
#define FFTW_CONSERVE_MEMORY (1U << 2)
#define FFTW_EXHAUSTIVE (1U << 3)
#define FFTW_PRESERVE_INPUT (1U << 4)
#define FFTW_PATIENT (1U << 5)
#define FFTW_ESTIMATE (1U << 6)
#define FFTW_WISDOM_ONLY (1U << 21)

enum __certgen_fftw_kind {
    FFTW_R2HC, FFTW_HC2R, FFTW_DHT,
    FFTW_REDFT00, FFTW_REDFT01, FFTW_REDFT10, FFTW_REDFT11,
    FFTW_RODFT00, FFTW_RODFT01, FFTW_RODFT10, FFTW_RODFT11
};

#if !defined FFTW_NO_Complex && defined _Complex_I && defined complex && defined I
#define __CERTGEN_FFTW_COMPLEX(R, C) typedef R _Complex C;
#else
#define __CERTGEN_FFTW_COMPLEX(R, C) typedef R C[2];
#endif

/* X is the prefix of each name, R the real type, C the complex one, P a plan and K a kind. */
#define __CERTGEN_FFTW(X, R, C, P, K) \
    __CERTGEN_FFTW_COMPLEX(R, C) \
    typedef struct X##plan_s *P; \
    typedef enum __certgen_fftw_kind K; \
    typedef struct { int n, is, os; } X##iodim; \
    void *X##malloc(size_t); \
    R *X##alloc_real(size_t); \
    C *X##alloc_complex(size_t); \
    void X##free(void *); \
    P X##plan_dft(int, const int *, C *, C *, int, unsigned); \
    P X##plan_dft_1d(int, C *, C *, int, unsigned); \
    P X##plan_dft_2d(int, int, C *, C *, int, unsigned); \
    P X##plan_dft_3d(int, int, int, C *, C *, int, unsigned); \
    P X##plan_dft_r2c(int, const int *, R *, C *, unsigned); \
    P X##plan_dft_r2c_1d(int, R *, C *, unsigned); \
    P X##plan_dft_r2c_2d(int, int, R *, C *, unsigned); \
    P X##plan_dft_r2c_3d(int, int, int, R *, C *, unsigned); \
    P X##plan_dft_c2r(int, const int *, C *, R *, unsigned); \
    P X##plan_dft_c2r_1d(int, C *, R *, unsigned); \
    P X##plan_dft_c2r_2d(int, int, C *, R *, unsigned); \
    P X##plan_dft_c2r_3d(int, int, int, C *, R *, unsigned); \
    P X##plan_r2r(int, const int *, R *, R *, const K *, unsigned); \
    P X##plan_r2r_1d(int, R *, R *, K, unsigned); \
    P X##plan_r2r_2d(int, int, R *, R *, K, K, unsigned); \
    P X##plan_r2r_3d(int, int, int, R *, R *, K, K, K, unsigned); \
    void X##execute(const P); \
    void X##execute_dft(const P, C *, C *); \
    void X##execute_dft_r2c(const P, R *, C *); \
    void X##execute_dft_c2r(const P, C *, R *); \
    void X##execute_r2r(const P, R *, R *); \
    void X##destroy_plan(P); \
    void X##cleanup(void); \
    int X##init_threads(void); \
    void X##plan_with_nthreads(int); \
    void X##cleanup_threads(void); \
    void X##set_timelimit(double); \
    void X##forget_wisdom(void); \
    P X##plan_many_dft(int, const int *, int, C *, const int *, int, int, \
                       C *, const int *, int, int, int, unsigned); \
    P X##plan_many_dft_r2c(int, const int *, int, R *, const int *, int, int, \
                           C *, const int *, int, int, unsigned); \
    P X##plan_many_dft_c2r(int, const int *, int, C *, const int *, int, int, \
                           R *, const int *, int, int, unsigned); \
    P X##plan_many_r2r(int, const int *, int, R *, const int *, int, int, \
                       R *, const int *, int, int, const K *, unsigned); \
    /* The rest have no model. */ \
    int X##import_wisdom_from_filename(const char *); \
    int X##export_wisdom_to_filename(const char *); \
    void X##print_plan(const P);

__CERTGEN_FFTW(fftw_, double, fftw_complex, fftw_plan, fftw_r2r_kind)
__CERTGEN_FFTW(fftwf_, float, fftwf_complex, fftwf_plan, fftwf_r2r_kind)
__CERTGEN_FFTW(fftwl_, long double, fftwl_complex, fftwl_plan, fftwl_r2r_kind)
#endif
