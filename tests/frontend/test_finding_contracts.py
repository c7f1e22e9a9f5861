"""Where contracts are found, what they can see, and which files are errors."""

import os
from pathlib import Path

import pytest

from certgen import tree
from certgen.ctype import Array, Pointer
from certgen.errors import InputError, Span
from certgen.frontend import limits
from certgen.frontend.load import load
from certgen.frontend.model import InMemory, InRegisters, Known
from certgen.frontend.traverse import walk
from tests.frontend.harness import CONTRACT, Refused, evaluate, subjects_of

FUNCTION = "int f(void) { return 1; }\n"


def texts(subject):
    return [" ".join(scoped.annotation.text.split()) for scoped in subject.annotations]


def error_of(folder, source, **others):
    with pytest.raises(InputError) as caught:
        subjects_of(folder, source, **others)
    return caught.value


@pytest.mark.parametrize(
    "before",
    [
        "/*@ a; */",
        "/*@\n  @ a;\n  @*/ /* why */",
        "//@ a;\n//@\n",
        "#if 0\n/*@ b; */ don't\n/* @ requires b; */\n#else\n/*@ a; */\n#endif\n",
        "/* a comment */ #define ON 1\n#if ON\n//@ a;\n#endif\n",
        'char s[] = "/*@ b; */", c = \'"\'; /*@ a; */',
        "// path\\\n/*@ b; */\n/*@ a; */",
        "/*@{*/ /*@unused@*/ //@param x\n/** @brief requires nothing */ /*@@@@*/ /*@ a; */",
        "/*@ a; */\n#pragma omp declare simd\n__attribute__((hot))",
    ],
)
def test_only_a_live_contract_is_found(tmp_path, before):
    (subject,) = subjects_of(tmp_path, before + FUNCTION)
    assert texts(subject) == ["a;"]


@pytest.mark.parametrize(
    ("source", "line", "message"),
    [
        ("\n/* @ requires a; */" + FUNCTION, 2, "looks like a contract"),
        ("/**@ ensures a; */" + FUNCTION, 1, "looks like a contract"),
        ("// @ instance n = 4;\n" + FUNCTION, 1, "looks like a contract"),
        ("/* requires a;\n @*/" + FUNCTION, 1, "looks like a contract"),
        ("/*@ a; */ int x;", 1, "before one function"),
        (FUNCTION + "/*@ a; */", 2, "before one function"),
        ("static\n/*@ a; */" + FUNCTION, 2, "between statements"),
        ("int f(void) {\nreturn 1 + /*@ a; */ 2; }", 2, "between statements"),
        ("void f(int x) { if (x) x++;\n//@ a;\nelse x--; }", 2, "between statements"),
        ("#define N 4 //@ a;\n" + FUNCTION, 1, "directive"),
        ("#define M(x) x\nint f(void) { return M /*@ a; */ (1); }", 2, "macro"),
        ("int f(void) {\nreturn x; }", 2, "undeclared"),
        ("void f(const int x) {\n\nx = 1; }", 3, "read-only"),
        ("\n#error no\n", 2, "no"),
        ("\n#include <mpi.h>\n", 2, "No such file"),
        ('#include "main.c"\n', 1, "nested"),
        ("\nint x = " + "(" * 300 + "1" + ")" * 300 + ";", 2, "limit of 256"),
    ],
)
def test_a_bad_file_is_an_error_at_its_line(tmp_path, source, line, message):
    error = error_of(tmp_path, source)
    assert (error.span.file, error.span.line) == ("main.c", line)
    assert message in error.message


def test_files_that_are_not_c_text_are_refused(tmp_path):
    (tmp_path / "wide.c").write_text(FUNCTION, encoding="utf-16")
    (tmp_path / "large.c").write_bytes(b" " * (limits.FILE_BYTES + 1))
    os.mkfifo(tmp_path / "pipe.c")
    doubling = "".join(f"#define M{k + 1} M{k} M{k}\n" for k in range(21))
    (tmp_path / "macros.c").write_text(f"#define M0 ;\n{doubling}M21")
    messages = {
        **{"wide.c": "UTF-16", "large.c": "limit", "pipe.c": "regular", "macros.c": "tokens"},
        **{"absent.c": "cannot be read", "other.cpp": "only C"},
    }
    for name, message in messages.items():
        with pytest.raises(InputError, match=message):
            load([Path(name)], root=tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_lines_are_true_however_the_file_is_saved(tmp_path, encoding, newline):
    source = "// é\x85\x0c\n#define ONE \\\n 1\n//@ a;\n//@ b;\nint f(void) {\n return ONE / 0;\n}"
    file = tmp_path / '-d "é".c'
    file.write_text(source, encoding=encoding, newline=newline)
    for path in (file, Path(file.name)):
        (subject,) = load([path], root=tmp_path).subjects
        annotation = subject.annotations[0].annotation
        assert (annotation.span.line, annotation.text) == (4, "    a;\n    b;")
        assert subject.program.functions["f"].body.span.line == 7
        assert subject.span == Span(str(path), 6)


def test_a_prototype_names_the_parameters_by_position(tmp_path):
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc/f.h").write_text("#pragma once\n/*@ a; */ void f(int size, double *);")
    (tmp_path / "f.c").write_text("#include <f.h>\nvoid f(int n, double x[n]) {}")
    (tmp_path / "g.c").write_text('#include "inc/f.h"\n#include <f.h>\n')
    for folder in (Path("inc"), tmp_path / "inc"):
        loaded = load([Path("f.c")], [folder], root=tmp_path)
        assert loaded.sources == (Path("f.c"), folder / "f.h")
    (subject,) = load([Path("g.c"), Path("f.c")], [Path("inc")], root=tmp_path).subjects
    (scoped,) = subject.annotations
    n, x = subject.parameters
    assert scoped.scope["size"].registers == n.registers
    assert x.type == Array(tree.Precision.DOUBLE, tree.Var(*n.registers))


def test_array_lengths_mean_the_parameters_on_entry(tmp_path):
    source = CONTRACT + "void f(int n, const double a[][n + 1]) { n = 0; }"
    (subject,) = subjects_of(tmp_path, source)
    n, a = subject.parameters
    length = tree.IntBinary(tree.IntOp.ADD, tree.IntType.I32, tree.Var(*n.registers), tree.Int(1))
    row = Array(tree.Precision.DOUBLE, length)
    assert a.type == Array(row, None)
    assert subject.annotations[0].scope["a"].type == Pointer(row, to_const=True)


def test_a_contract_in_a_body_sees_the_names_there(tmp_path):
    source = """enum { K = 3 }; double seen, unseen; static const int c = K + 1;
        #define ALIAS seen
        void f(int p) {
            int n = 2 * c, i = 0; double a[4];
            for (int p = 0; p < n; p++, i++) //@ ALIAS c;
                a[p] = 0;
            int later;
        }"""
    (subject,) = subjects_of(tmp_path, source)
    (scoped,) = subject.annotations
    kinds = {name: type(binding) for name, binding in scoped.scope.items()}
    assert kinds == {
        **dict.fromkeys(["K", "c", "n"], Known),
        **dict.fromkeys(["seen", "a"], InMemory),
        **dict.fromkeys(["p", "i"], InRegisters),
    }
    assert scoped.scope["n"].value == tree.Int(8)
    assert scoped.scope["p"].registers != subject.parameters[0].registers
    assert list(subject.program.globals) == ["seen"]
    (loop,) = [n for n in walk(subject.program.functions["f"]) if isinstance(n, tree.Loop)]
    assert loop.body.statements[0] == tree.Observe(scoped.label)


def test_macros_are_those_in_force_at_the_contract(tmp_path):
    source = "#define A -1.0\n#define AT(i) x[i*A]\n/*@ a; */ int f(void) {\n#undef A\n//@ b;\n}"
    (subject,) = subjects_of(tmp_path, source)
    before, inside = (scoped.annotation.expand for scoped in subject.annotations)
    fragments = [fragment.replace(" ", "") for fragment in before(["AT", "AT(j)", "linux", "A"])]
    assert fragments == ["AT", "x[j*-1.0]", "linux", "-1.0"]
    assert inside(["AT(j)"]) == ["x[j*A]"]
    with pytest.raises(InputError):
        before(["AT(1, 2)"])


def test_a_spec_file_gives_contracts(tmp_path):
    spec = "// Notes\n\nfunction g:\n  a;\nfunction f: b;\n"
    f, g = subjects_of(tmp_path, FUNCTION + "/*@ c; */ void g(void) {}", main_spec=spec)
    assert (texts(f), texts(g)) == (["b;"], ["c;", "a;"])
    assert f.annotations[0].annotation.span == Span("main.spec", 5, 1)
    assert error_of(tmp_path, FUNCTION, main_spec="\nfunction h:\n").span.line == 2
    assert error_of(tmp_path, FUNCTION, main_spec="\n\nrequires a;").span.line == 3


def test_a_function_can_be_given_contracts(tmp_path):
    (tmp_path / "a.c").write_text("void g(void) {}\nint f(void) {\n int x = 1;\n x++;\n return x;}")
    loaded = load([tmp_path / "a.c"])
    assert (loaded.subjects, loaded.functions) == ((), ("g", "f"))
    subject = loaded.subject("f", "a;", {5: "b;"})
    assert texts(subject) == ["a;", "b;"]
    kinds = [type(statement) for statement in subject.program.functions["f"].body.statements]
    assert kinds == [tree.Set, tree.Set, tree.Observe, tree.Return]
    with pytest.raises(InputError, match="no function `h`"):
        load([tmp_path / "a.c"], function="h")


@pytest.mark.parametrize(
    "source",
    [
        CONTRACT + "int f(void);",
        CONTRACT + "int f(void) { return " + "1 + " * (limits.TREE_DEPTH + 1) + "1; }",
        "int f(void) { union { int a; } u; while (u.a) { /*@ a; */ } }",
        "int f(void) { int g(void) { return 1; } /*@ a; */ return 1; }",
        "__attribute__((constructor)) void g(void) {}" + CONTRACT + "int main() {}",
    ],
)
def test_no_contract_is_lost_to_unsupported_code(tmp_path, source):
    (subject,) = subjects_of(tmp_path, source)
    assert len(subject.annotations) == 1
    assert isinstance(evaluate(subject), Refused)
