"""Each construct gives what gcc gives, and is undefined where its sanitizers say so."""

# ruff: noqa: E501

import pytest

from tests.frontend.harness import (
    FAULT,
    SANITIZERS,
    Refused,
    both_results,
    evaluate,
    functions_of,
    subjects_of,
)

PRELUDE = r"""
#include <assert.h>
#include <complex.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <stddef.h>
typedef struct { double x, y; } pair;
struct mixed { char c; double d; short s[3]; struct { int u, v; }; pair p; long double e; };
struct tail { int n; double cells[]; };
struct three { double v[3]; int last; };
union either { float f; int i; };
enum colour { RED, GREEN = 5, BLUE };
enum sign { MINUS = -1, PLUS = 1 };
static const double table[][2] = {{1, 2}, 3, 4, [3] = {7}};
static const char *const words[] = {"ab", "c\n\x41\101"};
static int counter, *to_counter = &counter;
static const int width = 2 * BLUE;
static int next(void) { return ++counter; }
static int remembered(void) { static int calls = 10; return calls++; }
static double twice(double x) { return 2 * x; }
static double apply(double f(double), double x) { return f(x) + (*f)(x); }
static pair swapped(pair p) { return (pair){p.y, p.x}; }
static struct three scaled(struct three t) { t.v[1] *= 3; return t; }
static double trace(int n, int m, double a[n][m]) { m = 0; return a[n - 1][1] + sizeof *a; }
static long sum(const int *a, int n) { return n == 1 ? *a : sum(a, n / 2) + sum(a + n / 2, n - n / 2); }
static void bump(double *x) { *x += 1; }
static double old_style(x, c) float x; char c; { return x + c; }
static double through(int n) { int *p = &n; *p += 1; return n; }
static int *dangling(void) { int x = 1, *volatile p = &x; return p; }
static void axpy(int n, double *restrict y, const double *restrict x) { while (n--) y[n] += x[0]; }
static double (*const methods[])(double) = {twice, sqrt};
#define MAXIMUM(a, b) ({ __typeof__(a) a_ = (a); typeof(b) b_ = (b); a_ > b_ ? a_ : b_; })
#define ROOT(x) _Generic((x), float: sqrtf, default: sqrt)(x)
#define PARTS(z) (creal(z) + 100 * cimag(z))
"""

DEFINED = r"""
return -1 < 1u;
return -1L < 1u;
return (unsigned char)200 + (signed char)200 + (short)70000 + (_Bool)0.5;
unsigned short a = 65535; return a + a + ~a + -a;
unsigned a = 1; return -a + ~a / 2.0;
return sizeof(1) + 10 * sizeof(2147483648) + 100 * sizeof(0x80000000) + 1000 * sizeof('a');
return 0xffffffff + 1 + 010 + 0b11 + '\377' + 1ul / 2;
return -7 / 2 * 10 + -7 % 2 + (-7 >> 1) * 100 + (1u << 31);
char c = 100; c += 100; c /= 2u; return c;
unsigned char c = 0; c--; return c++ + 0.5;
int i = 7; i *= 0.5; i -= 0.25; return i;
bool b = 0; b--; b += 2; return b;
float x = 0.1; return x * 3 + x * 0.1;
long double x = 1; return (x + 0x1p-60 - 1) * 1e18;
return (int)-2.7 + (unsigned)2.7 + (float)16777217 + (double)ULONG_MAX;
return FLT_EPSILON + DBL_EPSILON * DBL_MAX / 1e292 + (INT_MIN + 1L) + INT8_MAX;
enum colour c = RED; enum sign s = PLUS; return (c - 1 > 0) + 2 * (s - 2 > 0) + BLUE + width;
return 1 ? -1 : 1u;
return (0 ? 1 : 2.5f) + !0.0 + !!3 + (2 && 0.5) + (0 || 7);
int k = 0, r = 0 && k++; r += 1 || k++; r += 1 && k++; return 10 * k + r;
int k = 1; double x = k > 0 ? k++ : k--; return x + 10 * k;
int a[4] = {0}, i = 0, j = 2; a[i++] = j++; a[++i] = j--; return a[0] + 10 * a[2] + 100 * i + j;
double a[3]; a[0] = a[1] = a[2] = 1.5; int i; a[1] = i = 2.7; return a[0] + a[1] + 2[a];
int x = (next(), next()); return x + *to_counter;
remembered(); remembered(); return remembered();
return sizeof(struct mixed) + 1000 * offsetof(struct mixed, v) + _Alignof(struct mixed) / 64.0;
struct mixed m = {1, 2, 3, 4, 5, {6, 7}, .p.y = 8, 9}; return m.s[2] + m.v + m.p.x + m.p.y + m.e;
struct mixed a, b; a.d = 2; b = a; return b.d;
pair a = {1, 2}; a = swapped(a); a = (pair){a.y * 3, a.x}; return 10 * a.x + a.y + swapped(a).y;
pair a[2] = {{1, 2}}; a[0] = (pair){a[0].y, a[0].x}; a[1] = a[0]; return 10 * a[1].x + a[1].y;
pair a = {1, 2}, b = {3, 4}, all[] = {a, 5, 6, b}; return (0 ? a : b).x + all[1].y + sizeof all;
struct three t = {{1, 2, 3}}, u = scaled(t); return t.v[1] + 10 * u.v[1];
struct tail *t = malloc(sizeof *t + 16); t->cells[1] = 4; return t->cells[1] + sizeof *t;
return table[1][1] + table[2][0] + table[3][0] + sizeof table + words[1][1] + words[1][3];
char s[] = "a" "bc", t[2] = "xy", u[4] = {"z"}; return sizeof s + t[1] + u[3] + strlen(s);
int n = 2, m = 3; n++; double a[n][m]; n = 9; a[2][1] = 5; return trace(3, 3, a) + sizeof a;
int m = 3; m++; double (*a)[m] = calloc(2, sizeof *a); a[1][2] = 1; return &a[1][2] - *a + (a + 1 - a);
double a[4] = {1, 2, 3, 4}, *p = a + 3, **q = &p, x = *--*q; return x + (p > a) + (p - a) + p[-1];
int n = 1; n++; double a[2][n][n]; int j = n; return &a[0][1][j] - a[0][0] + (a[0] + j - a[0]) + sizeof a[0][j];
struct { int n; double c[1]; } *t = malloc(32); int j = 2; t->c[j] = 3; return t->c[j];
double a[2] = {1, 2}, b[2] = {3, 4}; axpy(2, a, b); return a[1];
int *p = 0, a[1]; return !p + (p == NULL) + (a != 0) + (p ? *p : 4);
return apply(twice, 3) + apply(fabs, -2) + methods[1](16) + (methods[0] == &twice);
return sum((int[]){1, 2, 3, 4, 5}, 5) + old_style(1.5, 300) + through(2);
double x = 1; bump(&x); bump(&(double){0}); return x;
int r = 0; for (int i = 0; i < 6; i++) switch (i) { case 0: continue; default: r += 100; case 1: r++; break; case 2: case 3: r += 10; } return r;
int r = 0; switch (-1u) { int x; case -1: x = 3; r = x; } switch (r) {} return r;
int r = 0; for (;;) { for (int j = 0; j < 9; j++) if (++r > 12) goto out; } r = 0; out: return r;
int n = 0, a[1] = {0}; goto two; one: *a += 10; two: *a += 1; for (int k = 0; k < 2; k++) if (++n < 3) goto one; else break; if (n < 5) goto two; return *a;
int r = 0; for (int i = 0; i < 2; i++) { int n = 0; again: r++; switch (n++) { case 0: goto again; default: break; } } return r;
int r = 0; for (int i = 0;; i++) { again: if (++r % 3) goto again; if (i < 2) continue; if (i == 3) break; r += 9; } return r;
int r = 0; switch (r) { case 1: one: r += 10; break; case 0: r++; goto one; } return r;
const int k = 3; static int twice_k = 2 * k; return twice_k++;
int r = 1; goto on; int a[2]; r = 5; on: a[0] = r; return a[0];
int n = 2; n++; int a[n]; a[0] = 1; if (n) goto end; a[0] = 2; end: return a[0];
int i = 0, r = 0; do { if (i == 2) continue; r += i; } while (++i < 5); return r;
int n = 5, r = 0; while (n--) { if (n == 1) break; if (n & 1) continue; r += n; } return r + n;
int r = 0; do { r++; if (r) break; r++; } while (0); return r;
int x = 1; { int x = 2; { typedef float x; x y = 0.1; return y; } }
double a[4] = {1, 2, 3, 4}, b[4]; memcpy(b, a, sizeof a); memmove(a + 1, a, 24); memset(b, 0, 16); return a[3] + b[1] + b[2];
double complex z = 1 + 2 * I, w = CMPLX(3, -4); z *= w; z -= I; z = conj(z) / 2; return PARTS(z);
double complex z[1] = {1 + 2 * I}; z[0] *= z[0]; *z /= 2.0i; return PARTS(z[0]) + cabs(3 + 4 * I);
float complex z = I; double x = z + 2; return x + (z == I) + (z != 1) + !z + PARTS(-z * z);
double complex z; __real__ z = 1; __imag__ z = 2; return PARTS(z) + ((double *)&z)[1];
return abs(-3) + labs(-4L) + fmax(1, 2) + fmod(7, 4) + lround(2.5) + rint(2.5) + rint(-3.5) + ldexp(3, 4);
return __builtin_clz(5) + __builtin_ctzl(40) + __builtin_popcount(255) + isnan(1.0) + isfinite(2.0);
int e, f; double m = frexp(-24, &e); m += frexp(0.1875, &f); m += ilogb(8); return m + 10 * e + 100 * f;
char s[4]; int a[2] = {1, 1}; bzero(a, 4); strcpy(s, "abc"); return s[2] + a[0] + a[1] + ffs(40) + ffs(0);
int k = 3; int m = MAXIMUM(k++, 2); return m + k + ROOT(2.0f) + ROOT(2);
int bool_ = 1, größe = 2, nullptr = 3; return bool_ + größe + nullptr;
assert(1 + 1 == 2); fprintf(stderr, "%d %*.2f %s\n", 1, 4, 2.0, "x"); return 0;
"""

CLOSE = r"""
return PARTS(cexp(1 + 2 * I)) + PARTS(cexpf(I * 3)) + carg(-1 + I);
double complex z = 1 + 2 * I; return PARTS(z / (3 - I)) + PARTS(1 / z) + PARTS(cpow(z, -3));
double complex z = -1 - 2 * I; return PARTS(csqrt(z) + clog(z) + cpow(z, 0.5 * I) + csin(z) + ccos(z));
return cbrt(-27) + expm1(1) + log1p(2) + exp2(0.5) + asinh(1) + acosh(2) + atanh(0.5) + hypot(1, 2);
return M_PI + M_E + M_SQRT1_2 + M_2_PI + M_LN2 + atan2(1, -1) + copysign(2, -1) + fdim(3, 1);
"""

UNDEFINED = r"""
int x = INT_MAX; x++; return x;
int x = INT_MIN; x = -x; return x;
int x = INT_MIN, y = -1; return x % y;
unsigned short a = 65535; int b = a * a; return b;
int k = 32; return 1u << k;
int k = -1; return k << 1;
double x = 3e9; return (int)x;
double x = -1; return (unsigned)x;
int a[2] = {0}, i = 2; return a[i];
double *p = malloc(8); *p = 1; free(p); return *p;
double *p = malloc(8); free(p); free(p); return 0;
double *p; { double x = 1; p = &x; } return *p;
return *dangling();
int n = 0; n *= 2; double a[n]; return 0;
double a[4] = {0}; volatile int n = 24; memcpy(a, a + 1, n); return 0;
assert(1 > 2); return 0;
int *p = 0; return *p;
char *p = "abc"; *p = 0; return 0;
int k = 0; int r = 1 / k; return 0;
double a[2][3] = {0}; int j = 3; return a[0][j];
int n = 2; n++; double a[2][n][2]; a[0][n][0] = 1; return 0;
struct three t = {0}; int j = 3; t.v[j] = 0; return 0;
"""

UNDEFINED_AND_UNDETECTED = r"""
double x; return 0 * x;
for (int i = 0; i < 2; i++) { int x; if (i) return x; x = 1; } return 0;
for (int i = 0; i < 2; i++) { if (i) goto on; int x = 1; on: if (i) return x; } return 0;
const double a[1] = {1}; *(double *)a = 2; return 0;
int k = 0; return creal(1 + I * (1 / k));
int k = 0; (void)(1 / k); return 0;
int k = 0; printf("%d", 1 / k); return 0;
return calloc((size_t)1 << 62, 8) != 0;
exit(0);
"""

REFUSED = r"""
int i = 0; i = i++; return i;
int i = 0, a[2]; a[i] = i++; return 0;
int i = 0; return i++ + i++;
int a[2] = {0}, *p = a; return (*p)++ + a[0];
int a[2] = {0}, i = 0; a[i] = a[0]++; return 0;
return next() - next();
return counter + next();
return fmod(next(), next());
counter += next(); return 0;
int a[] = {next(), next()}; return a[0];
union either e; e.f = 1; return e.i;
struct { int bits : 3; } s = {1}; return s.bits;
int n = 1; n++; double a[n]; again: if (++n < 5) goto again; return 0;
goto inside; { inside: return 1; }
int n = 1; switch (n) { case 0: do { case 1: n++; } while (0); } return n;
double x; return (uintptr_t)&x % 8;
double (*f)(int) = (double (*)(int))twice; return f(1);
__asm__ volatile("nop"); return 0;
int x __attribute__((cleanup(free))) = 0; return 0;
int x; scanf("%d", &x); return x;
int x; printf("%n", &x); return 0;
printf("%d", 1.0); return 0;
double a[2]; memset(a, 1, sizeof a); return 0;
return 1 < INFINITY;
return 1e999 > 0;
__int128 x = 1; return x;
static volatile int flag; return flag;
int a[2] = {[0] = 1, [0] = 2}; return a[0];
return 0 ?: 1;
double a[2] = {1, 2}; axpy(2, a, a); return a[0];
pair a, b; a.x = 1; b = a; return b.x;
"""


def lines(text):
    return text.strip().split("\n")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    bodies = lines(DEFINED) + lines(CLOSE) + lines(UNDEFINED)
    return both_results(tmp_path_factory.mktemp("compared"), bodies, PRELUDE, SANITIZERS)


@pytest.fixture(scope="module")
def own_results(tmp_path_factory):
    bodies = lines(UNDEFINED_AND_UNDETECTED) + lines(REFUSED)
    subjects = subjects_of(tmp_path_factory.mktemp("own"), functions_of(bodies, PRELUDE))
    return {body: (evaluate(s), s.span.line) for body, s in zip(bodies, subjects, strict=True)}


@pytest.mark.parametrize("body", lines(DEFINED))
def test_the_value_is_that_of_gcc(results, body):
    ours, theirs = results[body]
    assert ours == theirs != FAULT


@pytest.mark.parametrize("body", lines(CLOSE))
def test_a_library_model_is_close_to_libm(results, body):
    ours, theirs = results[body]
    assert ours == pytest.approx(theirs, rel=1e-6)


@pytest.mark.parametrize("body", lines(UNDEFINED))
def test_what_a_sanitizer_stops_is_a_fault(results, body):
    assert results[body] == (FAULT, FAULT)


@pytest.mark.parametrize("body", lines(UNDEFINED_AND_UNDETECTED))
def test_what_no_sanitizer_sees_is_still_a_fault(own_results, body):
    assert own_results[body][0] == FAULT


@pytest.mark.parametrize("body", lines(REFUSED))
def test_an_unsupported_construct_is_refused_at_its_line(own_results, body):
    result, line = own_results[body]
    assert isinstance(result, Refused)
    assert result.line == line
