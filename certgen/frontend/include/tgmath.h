#ifndef __CERTGEN_TGMATH_H
#define __CERTGEN_TGMATH_H
#include <complex.h>
#include <math.h>

#define __CERTGEN_REAL(name, x) _Generic((x), float: name##f, long double: name##l, default: name)
#define __CERTGEN_EITHER(name, cname, x) _Generic((x), \
    float: name##f, long double: name##l, default: name, \
    float _Complex: cname##f, double _Complex: cname, long double _Complex: cname##l)
/* Has the type of x, or is a double if x is an integer. */
#define __CERTGEN_FLOATING(x) _Generic((x), float: 0.0f, long double: 0.0L, default: 0.0, \
    float _Complex: 0.0if, double _Complex: 0.0i, long double _Complex: 0.0il)
#define __CERTGEN_BOTH(x, y) (__CERTGEN_FLOATING(x) + __CERTGEN_FLOATING(y))
#define __CERTGEN_PART(name, z) _Generic((z), float: name##f, long double: name##l, default: name, \
    float _Complex: name##f, long double _Complex: name##l)

#define sin(x) __CERTGEN_EITHER(sin, csin, x)(x)
#define cos(x) __CERTGEN_EITHER(cos, ccos, x)(x)
#define tan(x) __CERTGEN_EITHER(tan, ctan, x)(x)
#define asin(x) __CERTGEN_EITHER(asin, casin, x)(x)
#define acos(x) __CERTGEN_EITHER(acos, cacos, x)(x)
#define atan(x) __CERTGEN_EITHER(atan, catan, x)(x)
#define sinh(x) __CERTGEN_EITHER(sinh, csinh, x)(x)
#define cosh(x) __CERTGEN_EITHER(cosh, ccosh, x)(x)
#define exp(x) __CERTGEN_EITHER(exp, cexp, x)(x)
#define log(x) __CERTGEN_EITHER(log, clog, x)(x)
#define sqrt(x) __CERTGEN_EITHER(sqrt, csqrt, x)(x)
#define fabs(x) __CERTGEN_EITHER(fabs, cabs, x)(x)
#define pow(x, y) __CERTGEN_EITHER(pow, cpow, __CERTGEN_BOTH(x, y))(x, y)
#define tanh(x) __CERTGEN_EITHER(tanh, ctanh, x)(x)
#define asinh(x) __CERTGEN_EITHER(asinh, casinh, x)(x)
#define acosh(x) __CERTGEN_EITHER(acosh, cacosh, x)(x)
#define atanh(x) __CERTGEN_EITHER(atanh, catanh, x)(x)
#define exp2(x) __CERTGEN_REAL(exp2, x)(x)
#define expm1(x) __CERTGEN_REAL(expm1, x)(x)
#define log2(x) __CERTGEN_REAL(log2, x)(x)
#define log10(x) __CERTGEN_REAL(log10, x)(x)
#define log1p(x) __CERTGEN_REAL(log1p, x)(x)
#define cbrt(x) __CERTGEN_REAL(cbrt, x)(x)
#define erf(x) __CERTGEN_REAL(erf, x)(x)
#define erfc(x) __CERTGEN_REAL(erfc, x)(x)
#define tgamma(x) __CERTGEN_REAL(tgamma, x)(x)
#define lgamma(x) __CERTGEN_REAL(lgamma, x)(x)
#define floor(x) __CERTGEN_REAL(floor, x)(x)
#define ceil(x) __CERTGEN_REAL(ceil, x)(x)
#define round(x) __CERTGEN_REAL(round, x)(x)
#define trunc(x) __CERTGEN_REAL(trunc, x)(x)
#define rint(x) __CERTGEN_REAL(rint, x)(x)
#define nearbyint(x) __CERTGEN_REAL(nearbyint, x)(x)
#define lround(x) __CERTGEN_REAL(lround, x)(x)
#define lrint(x) __CERTGEN_REAL(lrint, x)(x)
#define atan2(x, y) __CERTGEN_REAL(atan2, __CERTGEN_BOTH(x, y))(x, y)
#define hypot(x, y) __CERTGEN_REAL(hypot, __CERTGEN_BOTH(x, y))(x, y)
#define fmin(x, y) __CERTGEN_REAL(fmin, __CERTGEN_BOTH(x, y))(x, y)
#define fmax(x, y) __CERTGEN_REAL(fmax, __CERTGEN_BOTH(x, y))(x, y)
#define fmod(x, y) __CERTGEN_REAL(fmod, __CERTGEN_BOTH(x, y))(x, y)
#define fdim(x, y) __CERTGEN_REAL(fdim, __CERTGEN_BOTH(x, y))(x, y)
#define copysign(x, y) __CERTGEN_REAL(copysign, __CERTGEN_BOTH(x, y))(x, y)
#define creal(z) __CERTGEN_PART(creal, z)(z)
#define cimag(z) __CERTGEN_PART(cimag, z)(z)
#define carg(z) __CERTGEN_PART(carg, z)(z)
#define conj(z) __CERTGEN_PART(conj, z)(z)
#endif
