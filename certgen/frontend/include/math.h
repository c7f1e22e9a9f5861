#ifndef __CERTGEN_MATH_H
#define __CERTGEN_MATH_H
typedef float float_t;
typedef double double_t;

#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#ifdef _GNU_SOURCE
#define M_PIl 3.141592653589793238462643383279502884L
#define M_PIf 3.14159265358979323846f
#endif

#define INFINITY (__builtin_inff())
#define HUGE_VAL (__builtin_inf())
#define HUGE_VALF (__builtin_inff())
#define HUGE_VALL (__builtin_infl())
#define NAN (__builtin_nanf(""))
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define fpclassify(x) __builtin_fpclassify(0, 1, 4, 3, 2, x)
#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf(x)
#define isfinite(x) __builtin_isfinite(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)

#define __CERTGEN_1(T, name) T name(T);
#define __CERTGEN_2(T, name) T name(T, T);
#define __CERTGEN_MATH(T, s) \
    __CERTGEN_1(T, sin##s) __CERTGEN_1(T, cos##s) __CERTGEN_1(T, tan##s) \
    __CERTGEN_1(T, asin##s) __CERTGEN_1(T, acos##s) __CERTGEN_1(T, atan##s) \
    __CERTGEN_1(T, sinh##s) __CERTGEN_1(T, cosh##s) __CERTGEN_1(T, tanh##s) \
    __CERTGEN_1(T, asinh##s) __CERTGEN_1(T, acosh##s) __CERTGEN_1(T, atanh##s) \
    __CERTGEN_1(T, exp##s) __CERTGEN_1(T, exp2##s) __CERTGEN_1(T, expm1##s) \
    __CERTGEN_1(T, log##s) __CERTGEN_1(T, log2##s) __CERTGEN_1(T, log10##s) \
    __CERTGEN_1(T, log1p##s) __CERTGEN_1(T, logb##s) __CERTGEN_1(T, fabs##s) \
    __CERTGEN_1(T, sqrt##s) __CERTGEN_1(T, cbrt##s) __CERTGEN_1(T, erf##s) \
    __CERTGEN_1(T, erfc##s) __CERTGEN_1(T, tgamma##s) __CERTGEN_1(T, lgamma##s) \
    __CERTGEN_1(T, floor##s) __CERTGEN_1(T, ceil##s) __CERTGEN_1(T, round##s) \
    __CERTGEN_1(T, trunc##s) __CERTGEN_1(T, rint##s) __CERTGEN_1(T, nearbyint##s) \
    __CERTGEN_2(T, pow##s) __CERTGEN_2(T, atan2##s) __CERTGEN_2(T, hypot##s) \
    __CERTGEN_2(T, fmin##s) __CERTGEN_2(T, fmax##s) __CERTGEN_2(T, fmod##s) \
    __CERTGEN_2(T, fdim##s) __CERTGEN_2(T, copysign##s) __CERTGEN_2(T, remainder##s) \
    __CERTGEN_2(T, nextafter##s) \
    T fma##s(T, T, T); T ldexp##s(T, int); T scalbn##s(T, int); \
    T frexp##s(T, int *); T modf##s(T, T *); int ilogb##s(T); \
    long lround##s(T); long long llround##s(T); long lrint##s(T); long long llrint##s(T);

__CERTGEN_MATH(float, f)
__CERTGEN_MATH(double, )
__CERTGEN_MATH(long double, l)

/* Programs that are compiled as strict C use these names for themselves. */
#if defined _GNU_SOURCE || defined _XOPEN_SOURCE
double j0(double);
double j1(double);
double jn(int, double);
#endif
#ifdef _GNU_SOURCE
void sincos(double, double *, double *);
void sincosf(float, float *, float *);
#endif
#endif
