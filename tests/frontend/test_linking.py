"""Several files, statics, and what a name stands for."""

import pytest

from certgen import tree
from certgen.errors import InputError
from certgen.frontend.compiler import HEADERS
from certgen.frontend.parsed import Parsed
from certgen.frontend.preprocess import Options, preprocess
from certgen.frontend.traverse import walk
from tests.frontend.harness import CONTRACT, FAULT, Refused, evaluate, functions_of, subjects_of


def result_of(folder, body, prelude="", **others):
    (subject,) = subjects_of(folder, functions_of([body], prelude), **others)
    return evaluate(subject)


def test_each_file_has_its_own_statics(tmp_path):
    other = """static int k = 2; static int own(void) { return k++; }
        const int shared = 300; int tentative; int theirs(void) { return own(); }"""
    prelude = """static int k = 1; static int own(void) { return k++; }
        extern const int shared; int theirs(void);"""
    body = "extern int tentative; int a = own(); return a + 10 * theirs() + shared + tentative;"
    assert result_of(tmp_path, body, prelude, other_c=other) == 321


@pytest.mark.parametrize(
    ("other", "expected"),
    [("double cos(double x) { return 7; }", 7), ("static double cos(double x) { return 7; }", 1)],
)
def test_a_users_function_hides_the_librarys(tmp_path, other, expected):
    assert result_of(tmp_path, "return cos(0);", "#include <math.h>", other_c=other) == expected


def test_a_model_does_not_call_the_users_functions(tmp_path):
    prelude = "#include <math.h>\ndouble pow(double x, double y) { return 0; }"
    assert result_of(tmp_path, "return exp2(3);", prelude) == 8


def test_library_functions_need_no_header(tmp_path):
    assert result_of(tmp_path, "return sqrt(4) + abs(-1.5) + g(2);", b_c="g(x) { return x; }") == 5


def test_type_generic_mathematics(tmp_path):
    body = (
        "return sizeof sqrt(2.0f) + 10 * sizeof pow(2.0f, 2) + fabs(3 + 4 * I) + cimag(exp(0 * I));"
    )
    assert result_of(tmp_path, body, "#include <tgmath.h>") == 89


@pytest.mark.parametrize(
    ("prelude", "body", "other"),
    [
        ("float g(float);", "return g(1);", "double g(double x) { return x; }"),
        ("double g();", "return g(1);", "double g(double x) { return x; }"),
        ("", "return g(1.0);", "double g(double x) { return x; }"),
        ("extern float x;", "return x;", "double x = 1;"),
        ("extern double *x;", "return x[0];", "double x[2];"),
        ("int g(void);", "return g();", "static int g(void) { return 1; }"),
        ('double sin(double) __asm__("other");', "return sin(0);", ""),
        ("", "return sin(0);", 'double sin(double) __attribute__((alias("g"))); void g() {}'),
        ("#pragma pack(1)\nstruct s { char c; int i; };", "return sizeof(struct s);", ""),
        ("struct __attribute__((packed)) s { char c; int i; };", "return sizeof(struct s);", ""),
        ("struct s { _Alignas(32) char c; };", "return sizeof(struct s);", ""),
        ("typedef float v __attribute__((vector_size(16)));", "return sizeof(v);", ""),
        ("typedef double row[(int)2.5];", "int k = 9; return sizeof(row);", ""),
        ("", "const double *const p = 0; static const double *q = p; return !q;", ""),
        ("", "double g(double); return g(1);", "static double g(double x) { return x; }"),
        ("typedef int v __attribute__((mode(QI)));", "v x = 300; return x;", ""),
    ],
)
def test_declarations_that_cannot_be_trusted_are_refused(tmp_path, prelude, body, other):
    assert isinstance(result_of(tmp_path, body, prelude, other_c=other), Refused)


def test_a_second_definition_is_an_error(tmp_path):
    with pytest.raises(InputError, match=r"already defined at main\.c:1"):
        subjects_of(tmp_path, "void g(void) {}", other_c="void g(void) {}")


def test_code_that_is_not_reached_need_not_be_supported(tmp_path):
    prelude = """int g(int x, ...) { __asm__("nop"); return x ?: 1; }
        static __int128 wide = 1; union u { int a; } v;"""
    assert result_of(tmp_path, "if (0) g(v.a); return 2;", prelude) == 2


@pytest.mark.parametrize(
    ("elsewhere", "keeps"),
    [
        ("double x = w[0] + sizeof w;", True),
        ("int w[2]; w[0] = 1;", True),
        ("const double *p = w + 1; double x = *p++ + p[-1];", True),
        ("reads(w);", True),
        ("w[1]++;", False),
        ("*w = 1;", False),
        ("1[w] = 1;", False),
        ("double *p = &w[1]; p[0] = 1;", False),
        ("double *p = w, *q = 1 ? p : p; *q++ = 1;", False),
        ("escaped = w;", False),
        ("casts(w);", False),
        ("void (*reads)(const double *) = casts; reads(w);", False),
        ("unknown(w);", False),
        ("double *p = ({ w; }); *p = 1;", False),
        ('__asm__("" : "=m"(w));', False),
    ],
)
def test_a_static_keeps_its_value_only_if_nothing_can_write_it(tmp_path, elsewhere, keeps):
    source = f"""static double w[] = {{1, 2}}, *escaped; void unknown(const double *);
        double reads(const double *p) {{ return p ? p[0] : 0; }}
        void casts(const double *p) {{ *(double *)p = 1; }}
        void g(void) {{ {elsewhere} }}
        {CONTRACT} double f(void) {{ return w[0]; }}"""
    (subject,) = subjects_of(tmp_path, source)
    assert subject.program.globals["w"].keeps_initial_value == keeps


def test_exit_is_a_return_only_in_main(tmp_path):
    source = f"""#include <stdlib.h>
        {CONTRACT} int f(void) {{ exit(3); }} {CONTRACT} int main(void) {{ exit(3); }}"""
    assert list(map(evaluate, subjects_of(tmp_path, source))) == [FAULT, 3]


def test_calls_may_come_in_any_order_if_they_touch_nothing_in_common(tmp_path):
    prelude = """#include <stdlib.h>
        static int calls;
        static double *made(int n) { double *p = malloc(8 * n); p[0] = n; return p; }
        static double counted(void) { calls++; return 1; }"""
    body = """double **rows = malloc(16), ***p = &rows; (*p)[0] = made(2); rows[1] = calloc(1, 8);
        return *made(3) + rows[0][0] + counted();"""
    assert result_of(tmp_path, body, prelude) == 6


def test_plain_code_gives_a_plain_tree(tmp_path):
    source = CONTRACT + "void f(long n, double *x) { for (int i = 0; i < n; i++) x[i] *= 2; }"
    (subject,) = subjects_of(tmp_path, source)
    function = subject.program.functions["f"]
    start, loop = function.body.statements
    n, x, i = map(tree.Var, (*function.parameters, start.target))
    double, cell = tree.Precision.DOUBLE, tree.Shift(x, 8, i)
    two = tree.ToReal(double, tree.Int(2))
    product = tree.RealBinary(tree.RealOp.MUL, double, tree.Load(double, cell), two)
    step = tree.Set(start.target, tree.IntBinary(tree.IntOp.ADD, tree.IntType.I32, i, tree.Int(1)))
    assert loop == tree.Loop(
        tree.Compare(tree.Relation.LT, i, n), tree.Store(double, cell, product), step
    )


@pytest.mark.parametrize(
    ("pragmas", "inside", "sharing"),
    [
        ("parallel for", "", [("j n s", "")]),
        ("parallel for private(j, a) reduction(+ : s)", "", [("n", "a")]),
        ("parallel for collapse(2) schedule(static, 4)", "", [("n s", ""), ("n s", "")]),
        ("parallel private(j)\n{ int t;\n#pragma omp for", "", [("n s", "")]),
        ("parallel for", "\n#pragma omp atomic\n", [("j n s", "")]),
        ("parallel for reduction(+ : total)", "", [("j n s", "")]),
        ("parallel for default(firstprivate)", "", []),
        ("parallel for", "\n#pragma omp task private(s)\n", [("n", "")]),
        ("simd", "", []),
    ],
)
def test_what_openmp_threads_share(tmp_path, pragmas, inside, sharing):
    source = f"""double total; {CONTRACT} void f(int n) {{ int i, j; double s = 0, a[2];
        #pragma omp {pragmas}
        for (i = 0; i < n; i++) for (j = 0; j < n; j++) {inside} s += 1;
        {"}" * pragmas.count("{")} }}"""
    (subject,) = subjects_of(tmp_path, source)
    loops = [node for node in walk(subject.program.functions["f"]) if isinstance(node, tree.Loop)]

    def names(registers):
        return " ".join(sorted(register.name for register in registers))

    marked = [loop.parallel for loop in loops if loop.parallel]
    assert [(names(p.shared), names(p.private_objects)) for p in marked] == sharing


def test_every_header_parses_and_agrees_with_the_others(tmp_path):
    names = [path.relative_to(HEADERS) for path in sorted(HEADERS.rglob("*.h"))]
    includes = "".join(f"#include <{name}>\n" for name in names if name.parts[0] != "models")
    (tmp_path / "all.c").write_text(includes)
    parsed = Parsed(preprocess("all.c", Options(root=tmp_path)))
    assert [d.refusal for d in parsed.declarations if d.refusal] == []


def test_the_models_of_the_system_behave_as_specified(tmp_path):
    headers = ("omp", "stdio", "stdlib", "string", "sys/time")
    body = """struct timeval now; gettimeofday(&now, 0); srand(time(0));
        double *p, start = omp_get_wtime() + drand48() + now.tv_usec;
        int failed = posix_memalign((void **)&p, 64, 8) + omp_get_thread_num();
        *p = omp_get_max_threads() + (strcmp("ab", "ac") < 0) + !strcmp("a", "a");
        FILE *file = fopen("out", "w"); fwrite(p, 8, 1, file); fprintf(file, "%g", *p);
        failed += fclose(file); return *p + failed + 0 * start;"""
    prelude = "".join(f"#include <{header}.h>\n" for header in headers)
    assert result_of(tmp_path, body, prelude) == 3
    assert isinstance(result_of(tmp_path, "realloc(malloc(1), 0); return 0;", prelude), Refused)
    assert isinstance(result_of(tmp_path, 'fopen("in", "r"); return 0;', prelude), Refused)
