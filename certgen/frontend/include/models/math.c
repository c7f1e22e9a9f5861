/* The functions of math.h and complex.h that are formulas in the others. */
#include <complex.h>
#include <math.h>
#include "model.h"

#define FORMULA(name) __certgen_assume(#name " is computed by its defining formula")
#define BRANCH_CUT __certgen_assume("a negative real number has the argument +pi, never -pi")

#define MODELS(T, s, S) \
    T exp2##s(T x) { return pow##s(2, x); } \
    T ldexp##s(T x, int k) { return x * pow##s(2, k); } \
    T scalbn##s(T x, int k) { return x * pow##s(2, k); } \
    T fdim##s(T x, T y) { return x > y ? x - y : 0; } \
    T fma##s(T x, T y, T z) { return x * y + z; } \
    long lround##s(T x) { return round##s(x); } \
    long long llround##s(T x) { return round##s(x); } \
    T modf##s(T x, T *whole) { *whole = trunc##s(x); return x - *whole; } \
    T frexp##s(T x, int *exponent) { \
        for (*exponent = 0; fabs##s(x) >= 1; ++*exponent) \
            x /= 2; \
        for (; x != 0 && fabs##s(x) < 0.5f; --*exponent) \
            x *= 2; \
        return x; \
    } \
    int ilogb##s(T x) { \
        int exponent; \
        if (frexp##s(x, &exponent) == 0) \
            __certgen_unsupported("the exponent of zero"); \
        return exponent - 1; \
    } \
    void sincos##s(T x, T *sine, T *cosine) { *sine = sin##s(x); *cosine = cos##s(x); } \
    T rint##s(T x) { \
        T nearest = round##s(x); \
        return fabs##s(x - nearest) == 0.5f ? 2 * round##s(x / 2) : nearest; \
    } \
    T nearbyint##s(T x) { return rint##s(x); } \
    long lrint##s(T x) { return rint##s(x); } \
    long long llrint##s(T x) { return rint##s(x); } \
    T copysign##s(T x, T y) { \
        if (y == 0 && x != 0) \
            __certgen_unsupported("the sign of a zero"); \
        return y < 0 ? -fabs##s(x) : fabs##s(x); \
    } \
    T expm1##s(T x) { FORMULA(expm1); return exp##s(x) - 1; } \
    T log1p##s(T x) { FORMULA(log1p); return log##s(1 + x); } \
    T asinh##s(T x) { FORMULA(asinh); return log##s(x + sqrt##s(x * x + 1)); } \
    T acosh##s(T x) { FORMULA(acosh); return log##s(x + sqrt##s(x * x - 1)); } \
    T atanh##s(T x) { FORMULA(atanh); return log##s((1 + x) / (1 - x)) / 2; } \
    T cbrt##s(T x) { \
        FORMULA(cbrt); \
        return x < 0 ? -pow##s(-x, (T)1 / 3) : pow##s(x, (T)1 / 3); \
    } \
    T complex clog##s(T complex z) { \
        FORMULA(clog); \
        BRANCH_CUT; \
        return CMPLX##S(log##s(cabs##s(z)), carg##s(z)); \
    } \
    T complex csqrt##s(T complex z) { \
        FORMULA(csqrt); \
        BRANCH_CUT; \
        T size = cabs##s(z), x = creal##s(z); \
        T y = sqrt##s((size - x) / 2); \
        return CMPLX##S(sqrt##s((size + x) / 2), cimag##s(z) < 0 ? -y : y); \
    } \
    T complex cpow##s(T complex z, T complex w) { \
        FORMULA(cpow); \
        T count = creal##s(w); \
        if (cimag##s(w) != 0 || count != floor##s(count) || fabs##s(count) > 1e9f) \
            return z == 0 && count > 0 ? 0 : cexp##s(w * clog##s(z)); \
        T complex power = 1; \
        for (int k = fabs##s(count); k > 0; k /= 2) { \
            if (k % 2) \
                power *= z; \
            if (k > 1) \
                z *= z; \
        } \
        return count < 0 ? 1 / power : power; \
    } \
    T complex csinh##s(T complex z) { \
        T x = creal##s(z), y = cimag##s(z); \
        return CMPLX##S(sinh##s(x) * cos##s(y), cosh##s(x) * sin##s(y)); \
    } \
    T complex ccosh##s(T complex z) { \
        T x = creal##s(z), y = cimag##s(z); \
        return CMPLX##S(cosh##s(x) * cos##s(y), sinh##s(x) * sin##s(y)); \
    } \
    T complex csin##s(T complex z) { return -I * csinh##s(I * z); } \
    T complex ccos##s(T complex z) { return ccosh##s(I * z); }

MODELS(float, f, F)
MODELS(double, , )
MODELS(long double, l, L)
