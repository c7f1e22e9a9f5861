"""What expressions and clauses mean, where a careless reading would differ."""

from fractions import Fraction

import pytest

from certgen import tree
from certgen.contract import build, subtrees, walk
from certgen.contract import terms as t
from certgen.contract.printing import show
from certgen.evaluator.run import Runner
from certgen.evaluator.start import Inputs
from certgen.frontend import traverse
from tests.contract.harness import PRELUDE, claim, claims, function

MACROS = f"""{PRELUDE}
#define HALF (1/2)
#define SUM 4+4
#define TWO_PI 2*M_PI
#define XOR (6^3)
#define BITS (1 << 4 | 1)
#define SQR(a) a*a
#define MID(a) (a/2)
#define AT(i) x[(i) + 1]
#define NARROW ((unsigned char)300)
typedef float real_t;
typedef unsigned char byte;
static const short taps[] = {{1, 2, 3}};
#define TAPS (sizeof taps / sizeof(taps[0]))
#define THIRD ((real_t)1 / 3 + (byte)256)
#define input 99
#define i 77
enum {{ SEVEN = 7 }};
static const double third = 1.0 / 3;
"""

TRUE = [
    "1/12 * 12 == 1",
    "n/2 == 3.5",
    "n <= 7e0 && 7.0 == n && n < 7.5 && n != 7.5 && -3.5 < m",
    "x[n/2] == 3 && x[(0 - 1)/2] == 0",
    "(int)(n/2) == 3 && (int)(m/2) == -1",
    "m % 2 == -1 && n % m == 1",
    "-h^2 == -1/4 && 2^-1 == h && 2^3^2 == 512 && 2^m == 1/8",
    "n - m - 1 == 9 && 8/4/2 == 1",
    "0 < h < 1 <= n && !(0 < n < 5) && 9 >= n > m",
    "n < 0 ==> m > 0 ==> \\false",
    "(n > 0 ? h : c) == 1/2 && (n < 0 ? 1 : m < 0 ? 2 : 3) == 2",
    "(n > 0 <==> m < 0) && (n > 0) + (m > 0) == 1",
    "n > 0 && forall {int k | 0 <= k < n} k < 0 || x[k] == k",
    "forall {int n | 0 <= n < 3} n != 7",
    "\\forall integer i, j; 0 <= i < j < n ==> x[i] < x[j]",
    "!(\\forall integer k; 0 <= k < n ==> x[k] == 4)",
    "fabs(m) == 3 && \\abs(c) == 2 && sqrt(4*h*h) == 1 && \\max(n, c) == 7 && pow(c, 3) == -8",
    "010 == 8 && 0x10 == 16 && 1e-2 == 1/100 && .5f == h && 0x1p-1 == h",
    "(1 + 2*I)*(1 - 2*I) == 5 && I^2 == -1 && cabs(3 + 4*I) == 5 && cimag(conj(I)) == -1",
    "HALF == 0 && 2*SUM == 16 && XOR == 5 && BITS == 17 && NARROW == 44",
    "TWO_PI^2 == 4*\\pi^2",
    "SQR(n + 1) == 15 && 1/SQR(h) == 1",
    "MID(n) == 3 && MID(h) == 1/4 && AT(MID(n)) == 4",
    "TAPS == 3 && THIRD == 1/3",
    "\\forall size_t k; k < n ==> x[k] >= 0",
    "SEVEN == n && 3*third == 1",
    "x != NULL && *x == 0 && *(x + 2) == 2",
]


def is_true(one):
    inputs = Inputs({"n": 7, "m": -3, "h": 0.5, "c": -2}, lambda cell: cell.position, None)
    return Runner(one).start(inputs).entry.value(one.goal)


@pytest.mark.parametrize("text", TRUE)
def test_expression_is_true_and_prints_as_itself(text):
    written = claim(f"ensures {text};", before=MACROS)
    assert is_true(written)
    assert is_true(claim(f"ensures {show(written.goal, written.subject)};"))
    assert not is_true(claim(f"ensures !({text});", before=MACROS))


def test_a_let_keeps_the_names_of_its_own_place():
    assert is_true(claim("let d = n; ensures forall {int n | 0 <= n < 3} d == 7;"))


def test_keywords_are_usable_as_names():
    source = function(
        "ensures order: output[order].real == input[on];",
        "void f(int order, int on, const double *input, struct z *output)",
        "",
        before="struct z { double imag, real; };",
    )
    (one,) = claims(source)
    assert show(one.goal, one.subject) == "output[order].real == input[on]"


def test_hypotheses_read_the_entry_and_claims_the_exit():
    one = claim("requires y[0] > 0; ensures y[0] == \\old(y[0]);")
    assert one.hypotheses[0].term.left.moment is t.Moment.ENTRY
    assert [one.goal.left.moment, one.goal.right.moment] == [t.Moment.CLAIM, t.Moment.ENTRY]


def test_a_prototype_names_parameters_by_position():
    source = "/*@ ensures a > b; */ void f(int b, int a);\nvoid f(int a, int b) {}"
    (one,) = claims(source)
    assert (one.goal.left.name, one.goal.right.name) == ("b", "a")
    assert show(one.goal, one.subject) == "a > b"


def test_instances_and_overrides():
    source = function("instance n = 4, m = 2; instance n = 8; ensures n > 0;")
    assert [c.instance for c in claims(source)] == [{"n": 4, "m": 2}, {"n": 8}]
    assert [c.instance for c in claims(source, n=5, other=1)] == [{"n": 5, "m": 2}, {"n": 5}]
    assert [c.instance for c in claims(function("ensures n > 0;"), n=5)] == [{"n": 5}]


def test_an_equation_is_moved_into_two_operators():
    one = claim(
        """input f[i < n] = x[i]; output u[i < n] = y[i];
        solves 2*f - u/4 == -\\D[u,{s,2}] + \\D[f,{s,1}] on s: neumann(h) to order 2;"""
    )

    def operator(side):
        return {d.orders: build.rational_value(d.coefficient, {}) for d in side}

    assert operator(one.goal.on_output) == {(0,): Fraction(-1, 4), (2,): 1}
    assert operator(one.goal.on_input) == {(1,): 1, (0,): -2}
    assert [show(h.term) for h in one.hypotheses] == ["h > 0"]
    assert one.goal.order == 2


def test_orders():
    goal = claim("let d = c/n; ensures y[0] == x[0] + O(h*d^2) + O(1/m^3);").goal
    steps = {o.text: [(show(step), power) for step, power in o.steps] for o in goal.terms}
    assert steps == {"h*d^2": [("h", 1), ("c/n", 2)], "1/m^3": [("1/m", 3)]}
    assert show(goal.error, claim("ensures 1;").subject) == "y[0] - x[0]"


def test_an_order_in_a_hypothesis_has_an_unknown_factor():
    one = claim("assume x[0] == O(h^4); ensures 1;")
    assert show(one.hypotheses[0].term) == "0 < h && h <= 1 ==> fabs(x[0]) <= K*h^4"
    assert len(one.constants) == 1


def test_valid_and_declared_sizes_give_extents():
    one = claim(
        "requires \\valid_read(x + (0..n-1)) && n > 0 && \\separated(x, w); ensures 1;",
        "void f(int n, const float *x, double w[n][n + 1])",
        "",
    )
    extents = [(e.pointer.name, e.unit, show(e.count), e.writable) for e in one.extents]
    assert extents == [("x", 4, "n", False), ("w", 8, "n*(n + 1)", True)]
    assert [show(h.term) for h in one.hypotheses] == ["n > 0"]


def test_assigns_claims_that_the_rest_is_unchanged():
    one = claim("requires \\valid(y + (0..n-1)); assigns y[1..n-1];")
    assert (one.name, one.assigned) == ("assigns", (t.Start("y", False),))
    text = "forall {int k | 0 <= k && k < 1} y[k] == \\old(y[k])"
    assert show(one.goal, one.subject, in_claim=True) == text


BODY = """
void f(int n, double *y) {
    double a[4] = {0};
    //@ ensures before: a[1] == 0;
    //@ input g[i < 4] = a[i];
    n = 2;
    //@ output u[i < 4] = a[i];
    //@ ensures after: u == g && n == 2;
}
"""


def test_an_input_in_a_body_changes_only_the_claims_after_it():
    def streams(one):
        return [
            n
            for n in traverse.walk(*one.subject.program.functions.values())
            if isinstance(n, tree.Input)
        ]

    before, after = claims(BODY)
    assert (len(streams(before)), len(streams(after))) == (0, 1)
    for one in (before, after):
        run = Runner(one).start(Inputs.random({"n": 5}, seed=1))
        assert run.execute(lambda scene, goal=one.goal: scene.value(goal)) == [True]
    assert walk.find(t.Local, after.goal)
    numbers = [r.number for r in subtrees.registers(after.subject.program.functions["f"])]
    assert len(numbers) == len(set(numbers))


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("for (;n--;) { /*@ input g[i < 2] = y[i]; */ } /*@ ensures 1; */", "inside a loop"),
        ("/*@ ensures n > 0; */ if (n) f(n - 1, y);", "recursive"),
        ("/*@ output u[i < 2] = y[i]; */ y[0] = 1; /*@ ensures u[0] == 1; */", "elsewhere"),
        (
            "/*@ output u[i < 2] = y[i]; let d = u[0]; */ y[0] = 1; /*@ ensures d > 0; */",
            "elsewhere",
        ),
        ("/*@ input g[i < n] = y[i]; */ n--; /*@ ensures 1; */", "may change"),
        ("y[0] = 1; /*@ assume y[0] == 2; ensures y[0] == 2; */", "state inside a body"),
        ("/*@ ensures \\valid(y); */", "\\valid"),
    ],
)
def test_what_cannot_be_stated_is_an_obstacle(body, reason):
    (one,) = claims(f"void f(int n, double *y) {{ {body} }}")
    assert reason in one.obstacle.message
    assert one.goal == t.Truth(False)


def test_an_input_may_take_its_size_from_a_global_that_is_only_read():
    source = (
        "int n = 4; double a[4]; int main(void) { /*@ input g[i < n] = a[i]; ensures 1; */ %s }"
    )
    assert claims(source % "return n;")[0].obstacle is None
    assert "may change" in claims(source % "n = 2;")[0].obstacle.message


def test_an_unsupported_hypothesis_stops_every_claim():
    both = claims(function("requires x == y; ensures a: 1; ensures b: 1;"))
    assert ["pointers" in one.obstacle.message for one in both] == [True, True]


def test_warnings():
    (empty,) = claim("requires n > 2; ensures forall {int i | n <= i < 2} y[i] == 0;").warnings
    assert "always empty" in empty[1]
    (ignored,) = claim(
        "ensures 1;", body="/*@ loop invariant n > 0; */ while (0); return 0;"
    ).warnings
    assert "neither used nor checked" in ignored[1]


def test_typeset_signs_and_names_that_are_not_ascii(emit):
    source = """#define δ2 (2*Δx)
        /*@ requires Δx ≥ 0 &&\N{NO-BREAK SPACE}Δx ≠ 1; \\
            ensures less: *é ≤ \\at(*é, Pre) \N{MINUS SIGN} δ2; ensures more: *é ≥ \\old(*é); */
        void f(double Δx, double *é) { *é -= δ2; }"""
    assert [c.verdict for c in emit(source).report.claims] == ["emitted", "refuted"]
