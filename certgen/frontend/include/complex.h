#ifndef __CERTGEN_COMPLEX_H
#define __CERTGEN_COMPLEX_H
#define complex _Complex
#define _Complex_I (1.0iF)
#define I _Complex_I
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))
#define CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))

#define __CERTGEN_C(T, name) T _Complex name(T _Complex);
#define __CERTGEN_COMPLEX(T, s) \
    T creal##s(T _Complex); T cimag##s(T _Complex); T cabs##s(T _Complex); T carg##s(T _Complex); \
    __CERTGEN_C(T, conj##s) __CERTGEN_C(T, cproj##s) __CERTGEN_C(T, cexp##s) \
    __CERTGEN_C(T, clog##s) __CERTGEN_C(T, csqrt##s) __CERTGEN_C(T, csin##s) \
    __CERTGEN_C(T, ccos##s) __CERTGEN_C(T, ctan##s) __CERTGEN_C(T, csinh##s) \
    __CERTGEN_C(T, ccosh##s) __CERTGEN_C(T, casin##s) \
    __CERTGEN_C(T, cacos##s) __CERTGEN_C(T, catan##s) \
    __CERTGEN_C(T, ctanh##s) __CERTGEN_C(T, casinh##s) __CERTGEN_C(T, cacosh##s) \
    __CERTGEN_C(T, catanh##s) T _Complex cpow##s(T _Complex, T _Complex);

__CERTGEN_COMPLEX(float, f)
__CERTGEN_COMPLEX(double, )
__CERTGEN_COMPLEX(long double, l)
#endif
