/* Functions to point to, where a program takes the address of a builtin. */
#include <math.h>
#include <stdlib.h>

#define UNARY(name) \
    double __certgen_call_##name(double x) { return name(x); } \
    float __certgen_call_##name##f(float x) { return name##f(x); }
#define BINARY(name) double __certgen_call_##name(double x, double y) { return name(x, y); }

UNARY(fabs) UNARY(sqrt) UNARY(exp) UNARY(log) UNARY(log2) UNARY(log10) UNARY(floor) UNARY(ceil)
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan)
UNARY(sinh) UNARY(cosh) UNARY(tanh)
BINARY(pow) BINARY(atan2) BINARY(fmin) BINARY(fmax) BINARY(hypot) BINARY(fmod)

void *__certgen_call_malloc(size_t size) { return malloc(size); }
void __certgen_call_free(void *block) { free(block); }
