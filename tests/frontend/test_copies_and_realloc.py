"""Structs that are copied with unset members, and blocks that are resized."""

import pytest
from acceptance import assert_reproduced

STRUCTS = """#include <stdlib.h>
typedef struct { double value, spare; } Pair;
static double first(Pair p) { return p.value; }
static double both(Pair p) { return p.value + p.spare; }
static double passed_on(Pair p) { return both(p); }
static double perhaps(Pair p, int wanted) { return wanted ? p.spare : p.value; }
static Pair made(double x) { Pair p;
    p.value = x;
    return p; }
//@ ensures same: \\result == x;
double f(double x) {
    Pair *cell = malloc(sizeof *cell), local;
    cell->value = local.value = x;
    BODY
}
"""
HARMLESS = [
    "return first(*cell);",
    "return perhaps(*cell, 0);",
    "double y = first(local); local.spare = 1;\n return y;",
    "Pair copy = *cell;\n return copy.value;",
    "Pair copy = *cell;\n copy.spare = 0;\n return copy.value + copy.spare;",
    "Pair copy = x > 0 ? *cell : local;\n return copy.value;",
    "Pair copy = local;\n *cell = copy;\n return cell->value;",
    "return made(x).value;",
]
FAULTY = [
    "return both(*cell);",
    "return passed_on(local);",
    "Pair copy = *cell;\n Pair again = copy;\n return again.value + again.spare;",
    "Pair copy = cell[1];\n return copy.value;",
]


@pytest.mark.parametrize(
    ("body", "verdict"), [*((b, "unknown") for b in HARMLESS), *((b, "refuted") for b in FAULTY)]
)
def test_only_the_use_of_an_unset_member_refutes(emit, body, verdict):
    assert emit(STRUCTS.replace("BODY", body)).claim("same").verdict == verdict


RESIZING = """#include <stdlib.h>
/*@ instance n = 2; input a[j < n] = x[j]; output b[k < n] = y[k]; ensures same: b == dft(a); */
void f(int n, const double *x, double *y) {
    double *other = malloc(8), *old = calloc(2, sizeof *old), *none = NULL;
    old[0] = x[0];
    old[1] = x[1];
    free(other);
    none = realloc(none, 8);
    double *new = realloc(old, SIZE * sizeof *new);
    y[0] = new[0] + READ;
    y[1] = new[0] - new[1];
    free(none);
    free(new);
}
"""


def test_realloc_keeps_the_contents(verify):
    assert verify(RESIZING, defines=["SIZE=3", "READ=new[1]"]).claim("same").verdict == "proved"


@pytest.mark.parametrize(
    ("size", "read", "fault"),
    [(3, "old[1]", "freed"), (3, "new[2]", "uninitialised"), (1, "new[1]", "end")],
)
def test_realloc_keeps_nothing_else(emit, size, read, fault):
    claim = emit(RESIZING, defines=[f"SIZE={size}", f"READ={read}"]).claim("same")
    assert claim.verdict == "refuted"
    assert fault in claim.reason
    assert_reproduced(claim.reproducer, claim.witness)


def test_realloc_of_a_null_pointer_serves_for_all_sizes(verify):
    source = """#include <stdlib.h>
    //@ requires n > 0; assigns \\nothing; ensures same: \\result == x;
    double f(int n, double x) {
        double *p = NULL;
        p = realloc(p, n * sizeof *p);
        p[0] = x;
        double y = p[0];
        free(p);
        return y;
    }"""
    assert verify(source).ok


def test_a_program_cannot_supply_the_list_of_blocks(emit):
    source = """#include <stdlib.h>
    int __certgen_blocks;
    void *__certgen_malloc(long bytes) { return 0; }
    void __certgen_free(void *start) {}
    //@ ensures zero: \\result == 0;
    int f(void) { free(realloc(malloc(1), 2)); return __certgen_blocks; }"""
    assert emit(source).claim("zero").verdict == "refuted"
