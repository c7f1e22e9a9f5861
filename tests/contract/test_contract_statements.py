"""The state on entry, and the Coq text of statements."""

from dataclasses import replace
from fractions import Fraction

import pytest

from certgen.contract import build
from certgen.contract import terms as t
from certgen.contract.model import Extent, Frame
from certgen.errors import UnsupportedError
from certgen.statement.conditions import conditions_of, requires_of
from certgen.statement.entry import entry_of
from certgen.statement.model import statement_of
from certgen.statement.objects import Opaque, Storage
from certgen.statement.render import Stated
from certgen.statement.witness import find_witness
from tests.contract.harness import PRELUDE, claim, claims, compile_statements, function

N = t.Variable("n", t.Sort.INT)
VECTORS = "input a[i < 4] = x[i]; output b[i < 4] = y[i]; "
F = "C(3) real f(real s); "

LAYOUT = function(
    """C(1) real source(real s); instance n = 3, grid->cells = 2;
    requires \\valid(grid->data + (0..grid->cells - 1)) && \\valid(z + (0..n-1));
    requires \\valid(rows + (0..n-1)) && \\valid(flags + (0..n-1)) && calls == 5;
    requires \\forall integer r; 0 <= r < n ==> \\valid(rows[r] + (0..3));
    ensures \\old(rows[2][3] + grid->data[1] + grid->w[1] + cimag(z[1]) + flags[2] + by.w[0]) == 0;
    """,
    """void f(int n, struct grid *grid, double complex *z, float **rows, short *flags,
              struct grid by, double (*source)(double))""",
    "calls += table[1]; cache = 0;",
    before=PRELUDE
    + """struct grid { int cells; double dx, w[2], *data; };
    static const int table[2] = {1, 2}; int calls; double *cache;""",
)

# Each is true for the values that it forces, so Coq's lemma `satisfiable` tests the printer.
SATISFIABLE = [
    "requires n == 7 && m == -3 && m % 2 == -1 && (int)(m/2) == -1 && n - (m - 1) == 11;",
    "requires h == 1/2 && -h^2 == -1/4 && (-h)^2 == 1/4 && h^-2 == 4 && 1/(h*h) - (h - 1) == 9/2;",
    "requires n > 6 && n/2 < 4 && h == n/2 && \\max(h, 1) == h && fabs(-h) > \\min(n, 2);",
    "requires n % 2 == 1 && n > 2 && (n > 3 && h < 0 ? 1 : 2) == 1 && (h != 0 ? c : 0) == 5;",
    "requires (n < 0 || h > 3) && n > 0 && !(c >= 0) && (c < 0 ==> m > 10);",
    "requires h == 2*\\pi && h > 0 && 0 < c < \\pi;",
    "requires h > 0 && c > 0 && c/h <= 1/sqrt(2);",
    "requires c > 1 && h == sqrt(c) && h*m >= 3;",
    "requires n > 3; assume forall {int k | 0 <= k < n - 1} x[k] < x[k + 1];",
    "requires x[0] == 5 && n > 2; assume forall {int k | 0 < k < n} x[k] == 1;",
    "requires x[0] == 1 && x[1] == 4 && x[2] == 1;",
    "assume forall {int k | 0 <= k < n} 1 <= x[k] <= 2; requires n > 0;",
    F + "assume forall {real s} f(s) >= 1 && fabs(\\D[f,{s,1}](s)) <= c; requires c > 0;",
    F + "assume f(0) == 0 && f(1) == 2; requires n > 1 && h > 0;"
    "assume forall {int k | 0 <= k < n} x[k] == f(k*h);",
    F + "assume forall {real s} \\D[f,{s,2}](s) == 1;",
    VECTORS + "requires \\max_abs(a) <= 1 && \\mean(a) == 0;",
]
GOALS = [
    VECTORS + "ensures b == 2*I*dft(a, +1)/n && b[1] == idft(a)[n] && dct2(a) != -b;",
    VECTORS + "ensures cabs(\\mean(dft(b))) <= \\max_abs(a) && \\result == \\mean(a);",
    VECTORS + "requires \\max_abs(a) <= 1;"
    "ensures \\round_error(b) <= 1e-9 && 1 > \\round_error(\\result);",
    VECTORS + "solves \\D[b,{s,2}] - c*b == -a on s: dirichlet(h) to order 2;",
    F + "ensures \\result - \\int(f, 0, c) == O(h^2) + O(1/n);",
    "ensures \\exists integer k; y[k] == log2(h) + floor(c) + ceil(c) + tanh(exp(h)) + asin(h)^k;",
]


def stated(sources):
    each = [one for source in sources for one in claims(source)]
    return [Stated(f"claim{k}", one, Frame()) for k, one in enumerate(each)]


def test_statements_and_their_witnesses_compile(tmp_path):
    indexed = function(
        "requires n > 2; assume forall {int k | 0 <= k < n} 0 <= at[k] < n; ensures 1;",
        "void gather(int n, const int *at)",
        "",
    )
    contracts = [*(f"{hypotheses} ensures 1;" for hypotheses in SATISFIABLE), *GOALS]
    finished = compile_statements(tmp_path, stated([indexed, *map(function, contracts)]))
    assert finished.status == 0, finished.output


def test_coq_finds_in_memory_what_the_statement_reads_directly(tmp_path):
    (one,) = stated([LAYOUT])
    statement = statement_of(one.claim, Frame())
    binders = " ".join(f"({b.name} : {b.type})" for b in statement.binders)
    lets = " ".join(f"let {name} := {value} in" for name, value in statement.definitions.items())
    (grid, z, rows, flags) = (
        f"Start {[o.name for o in statement.entry.objects].index(name) + 1}"
        for name in ("grid", "z", "rows", "flags")
    )
    more = f"""Import Spec.Calculus Spec.Copies. Local Open Scope Z_scope.
    Goal forall {binders}, {lets}
      real_at entry Single (Plus (Follow (Plus ({rows}) 16)) 12) = rows'2' 2 3 /\\
      real_at entry Double (Plus (Follow (Plus ({grid}) 32)) 8) = grid'data' 1 /\\
      real_at entry Double (Plus ({grid}) 24) = grid'w' 1 /\\
      real_at entry Double (Plus ({z}) 24) = z'im' 1 /\\
      int_at entry I16 (Plus ({flags}) 4) = flags' 2 /\\ int_at entry I32 ({grid}) = 2.
    Proof. repeat split. Qed."""
    direct = (
        "rows'2' 2%Z 3%Z + grid'data' 1%Z + grid'w' 1%Z + z'im' 1%Z + IZR (flags' 2)%Z + by'w'0'"
    )
    assert direct in statement.conclusion
    finished = compile_statements(tmp_path, [one], more)
    assert finished.status == 0, finished.output


def test_coq_rejects_a_witness_that_breaks_a_hypothesis(tmp_path):
    (one,) = stated([function("requires h > 1; ensures 1;")])
    witness = find_witness(one.claim, one.frame)
    wrong = [t.Number(Fraction(0), value.sort) for value in witness.variables]
    corrupted = replace(one, witness=replace(witness, variables=tuple(wrong)))
    finished = compile_statements(tmp_path, [corrupted])
    assert finished.status != 0
    assert "Statement.v" in finished.output


def test_no_witness_is_found_for_hypotheses_that_z3_cannot_refute():
    hidden = F + "assume forall {real s} f(s) == 0 && \\D[f,{s,1}](s) == 1; ensures 0;"
    with pytest.raises(UnsupportedError, match="might say nothing"):
        find_witness(claim(hidden), Frame())


def test_globals_hold_anything_unless_they_keep_their_values():
    (one,) = claims(LAYOUT)
    entry = entry_of(one, Frame())
    objects = {o.name: o for o in entry.objects}
    assert list(objects)[:3] == list(one.subject.program.globals)
    assert objects["table"].initialised
    assert objects["calls"].segments[0].content == build.integer(5)
    assert objects["cache"].segments[0].content == Opaque()
    assert entry.fixed == {"n": 3, "grid->cells": 2, "calls": 5}


def test_main_starts_with_every_global_initialised():
    (one,) = claims("int count = 2; int main(void) { count++; /*@ ensures count == 3; */ }")
    assert [o.initialised for o in entry_of(one, Frame()).objects] == [True]


def test_a_global_and_a_parameter_of_one_name_stay_apart():
    source = "int n; static int get(void) { return n; }" + function(
        "instance n = 1; ensures 1;", "int f(int n)", "return get();"
    )
    entry = entry_of(claims(source)[0], Frame())
    assert [v.name for v in entry.variables] == ["n", "n#2"]
    assert entry.fixed == {"n": 1}


def test_assigns_makes_all_other_objects_read_only():
    objects = entry_of(claim("assigns y[0..n-1];"), Frame()).objects
    assert [o.storage for o in objects] == [Storage.READ_ONLY, Storage.DECLARED]


def test_a_frame_is_printed():
    one = claim("ensures 1;")
    x, y = (
        Extent(t.Start(name, False), 8, build.plus(N, build.integer(k)))
        for k, name in enumerate("xy")
    )
    frame = Frame(extents=(x,), further_extents=(y,))
    assert requires_of(one, frame) == ("\\valid(y + (0..n))",)
    assert conditions_of(one, frame) == (
        "\\valid(x + (0..n - 1))",
        "\\valid(y + (0..n))",
        "x, y do not overlap",
    )


@pytest.mark.parametrize(
    ("contract", "outer"),
    [
        ("ensures y[0] == O(h);", ["c'"]),
        ("ensures y[0] == O((c/n)^2);", ["h'", "c'"]),
        ("instance n = 4; ensures y[0] == O((c/n)^2);", ["h'"]),
        ("requires c == 1/h; ensures y[0] == O(h);", []),
        ("requires c*h == 1; ensures y[0] == O(h);", []),
        ("requires c == n*h; ensures y[0] == O(h);", ["c'"]),
    ],
)
def test_factors_of_an_order_cannot_depend_on_what_fixes_the_step(contract, outer):
    assert [binder.name for binder in statement_of(claim(contract), Frame()).outer] == outer
