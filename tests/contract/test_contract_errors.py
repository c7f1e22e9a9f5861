"""A bad contract gets an error with its line, and never a traceback or a hang."""

import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certgen.contract.claims import claims_of
from certgen.contract.model import Frame
from certgen.errors import InputError, UnsupportedError
from certgen.statement.conditions import conditions_of
from certgen.statement.model import statement_of
from tests.contract.harness import claims, function, loaded

VECTORS = "input a[i < n] = x[i]; output b[i < n] = y[i]; "
DOUBLING = "let a0 = h; " + "".join(f"let a{k + 1} = a{k} + a{k}; " for k in range(60))

BAD = {
    "ensures y[0] == 1": "expected `;`",
    "ensure y[0] == 1;": "starts no clause",
    "ensures y[0] = 1;": "unexpected `=`",
    "ensures y[0] == $;": "unexpected character",
    "ensures hh > 0;": "`hh` is not declared",
    "ensures y[h] == 0;": "not an integer",
    "ensures h;": "a condition is needed",
    "ensures y == 1;": "gets a pointer",
    "ensures n[0] == 1;": "needs an array",
    "ensures h.re == 1;": "not a struct",
    "ensures h % 2 == 0;": "needs integers",
    "ensures h/0 == 0;": "division by zero",
    "ensures I < 1;": "complex",
    "ensures 0 < n > 1;": "the same way",
    "ensures 09 == 9;": "not a number",
    "ensures 1e99999 > 0;": "too large",
    "ensures ((9^999)^999)^999 > 0;": "too large",
    "ensures " + "(" * 500 + "1" + ")" * 500 + ";": "nest at most",
    DOUBLING + "ensures a60 > 0;": "too large",
    "ensures " + "*".join(["(h + I*c)"] * 40) + " == 0;": "too large",
    "requires \\result > 0; ensures 1;": "only on exit",
    "real h; ensures 1;": "already a variable",
    "real M; int M; ensures 1;": "twice",
    "ensures p: 1; ensures p: 1;": "two claims named",
    "C(2) real f(real s); ensures \\D[f,{s,3}](0) == 0;": "only 2 derivatives",
    "C(2) real f(real s); ensures \\D[f,{t,1}](0) == 0;": "not of `t`",
    "C(2) real f(real s); ensures f(0, 1) == 0;": "takes 1 argument",
    "ensures !(y[0] == O(h));": "can stand only",
    "ensures y[0] == O(n);": "no step",
    "instance h = 1; ensures 1;": "not an integer parameter",
    "instance n = 3000000000; ensures 1;": "can never hold",
    "instance n = 4; requires n > 4; ensures 1;": "can never hold",
    "requires h == 2*\\pi && h < 6; ensures 1;": "can never hold",
    "C(1) real f(real s); assume forall {real s} fabs(f(s)) < -1; ensures 1;": "can never hold",
    "requires n > 0; assume forall {int i | 0 <= i < n} x[i] > x[0]; ensures 1;": "can never hold",
    VECTORS + "requires \\max_abs(a) < 0; ensures 1;": "can never hold",
    VECTORS + "requires b[0] == 0; ensures 1;": "no value on entry",
    VECTORS + "ensures \\old(fabs(b[0])) == 0;": "no value on entry",
    VECTORS + "instance n = 0; ensures b == a;": "no entries",
    VECTORS + "instance n = 4; input d[i < 5] = x[i]; ensures b == d;": "4 entries",
    VECTORS + "ensures b == dft(a, 2);": "+1 or -1",
    VECTORS + "solves b*b == a on s: periodic(h);": "linear",
    VECTORS + "solves b == a + 1 on s: periodic(h);": "neither the input nor the output",
    VECTORS + "solves b == a on s: periodic(h), t: periodic(h);": "one axis for each",
    VECTORS + "solves b == a on s: open(h);": "not `open`",
    VECTORS + "solves b == a on s: periodic(-1);": "positive",
    "input y[i < n] = y[i]; ensures y[0] == \\old(y[0]);": "both a vector and an array",
}


@pytest.mark.parametrize("contract", BAD, ids=lambda contract: contract[-40:])
def test_error_names_its_line(contract):
    with pytest.raises(InputError, match=re.escape(BAD[contract])) as raised:
        claims(function(f"\n\n{contract}"))
    assert (raised.value.span.file, raised.value.span.line) == ("code.c", 3)


def test_lines_survive_macros_that_span_lines():
    source = function(
        "ensures ADD(1,\n2) == 3;\nensures oops;", before="#define ADD(a, b) (a + b)\n"
    )
    with pytest.raises(InputError) as raised:
        claims(source)
    assert raised.value.span.line == 4


FUZZED = loaded("""
#define N 8
#define HALF(a) (a/2)
#define TEXT "text"
struct s { int k; double d, v[3], *p; struct s *next; };
double table[4][2];
struct s f(int n, double h, double *x, float **rows, struct s *p, struct s q, double _Complex *z,
           double w[n][n], void *v) { return q; }
""")
PREFIX = "C(3) real u(real t); real M; input a[i < n] = x[i]; output b[i < n] = z[i]; let d = h/n;"
ATOMS = "n h x rows p q z w v a b d u M i N TEXT I NULL table 0 1 2 0.5 1e9 \\pi \\result \\true"
FORMS = [
    *(
        f"({{}} {sign} {{}})"
        for sign in [
            "+",
            "-",
            "*",
            "/",
            "%",
            "^",
            "==",
            "!=",
            "<",
            ">=",
            "&&",
            "||",
            "==>",
            "<==>",
            "<<",
            "&",
            "..",
        ]
    ),
    *(
        f"{name}({{}})"
        for name in [
            "fabs",
            "sqrt",
            "dft",
            "dst1",
            "u",
            "O",
            "HALF",
            "creal",
            "\\old",
            "\\mean",
            "\\max_abs",
        ]
    ),
    *(
        f"{name}({{}})"
        for name in ["\\valid", "\\round_error", "\\error", "\\lipschitz", "\\D[u,{{t,1}}]"]
    ),
    *(f"({{}}){member}" for member in [".k", ".v", ".p", "->d", "->next", "->v"]),
    *(f"({sign}{{}})" for sign in ["-", "!", "*", "&", "(int)", "(double)"]),
    *["{}[{}]", "{}[{}]", "({} ? {} : {})", "\\int(u, {}, {})", "\\separated({}, {})"],
    *["(forall {{int i | {}}} {})", "(\\exists real i; {})", "\\D[b,{{s,{}}}]"],
]
CLAUSES = [
    *["ensures {};", "ensures {} == {};", "requires {}; ensures 1;", "assigns {};"],
    *["instance {} = {}; ensures 1;", "output o[i < {}] = {}; ensures o == a;"],
    *["solves {} == {} on s: periodic({});", "C({}) real e(real t); let l = {}; ensures l == l;"],
]


def filled(forms, parts):
    three = st.tuples(parts, parts, parts)
    return st.builds(lambda form, inner: form.format(*inner), st.sampled_from(forms), three)


expressions = st.recursive(
    st.sampled_from(ATOMS.split()), lambda e: filled(FORMS, e), max_leaves=12
)
soup = st.lists(st.sampled_from(re.findall(r"\\?\w+|\S", " ".join([PREFIX, *CLAUSES, *FORMS]))))


def state(contract):
    with suppress(InputError):
        for claim in claims_of(FUZZED.subject("f", before=f"{PREFIX}\n{contract}"), {}):
            with suppress(UnsupportedError):
                assert statement_of(claim, Frame()).conclusion
                assert conditions_of(claim, Frame())


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(filled(CLAUSES, expressions))
def test_any_clause_is_stated_or_refused(contract):
    state(contract)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.one_of(soup.map(" ".join), st.text()))
def test_any_text_is_read_or_refused(text):
    state(text)
