"""Pure statements about smooth functions: what is proved, and what must not be."""

import tomllib
from fractions import Fraction
from pathlib import Path

import cvc5
import pytest
from pure_contracts import analysed, run_coqc

from certgen.contract.printing import show
from certgen.provers.interface import Unknown
from certgen.toolchain.smt import Answer, ask_z3

TRUE = tomllib.loads(Path(__file__).with_name("true_bounds.toml").read_text())


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bounds")
    return {name: analysed(case["contract"], folder) for name, case in TRUE.items()}


@pytest.mark.parametrize("name", TRUE)
def test_finds_the_constants_and_adds_only_what_is_missing(results, name):
    answer, lemmas, added = results[name]
    assert lemmas, answer
    expected = TRUE[name].get("adds", [])
    assert (len(added) if isinstance(expected, int) else list(map(show, added))) == expected
    for order, constant in TRUE[name].get("constants", {}).items():
        assert lemmas.constants[order] == Fraction(constant)


def test_coq_accepts_every_lemma(results, tmp_path):
    finished = run_coqc([lemmas.text for _, lemmas, _ in results.values()], tmp_path)
    assert finished.status == 0, finished.output


def distinct_queries(results):
    return sorted({query.text for _, lemmas, _ in results.values() for query in lemmas.queries})


def test_z3_confirms_every_query(results):
    assert ask_z3("(reset)\n".join(distinct_queries(results)), 600) is Answer.UNSAT


def cvc5_answer(text, effort=20_000):
    terms = cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    solver.setOption("rlimit", str(effort))
    parser = cvc5.InputParser(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "query")
    output = ""
    while not (command := parser.nextCommand()).isNull():
        output += command.invoke(solver, symbols)
    return output.split()[0]


def test_cvc5_reads_every_query_and_contradicts_none(results):
    assert {cvc5_answer(text) for text in distinct_queries(results)} <= {"unsat", "unknown"}


@pytest.mark.parametrize("name", ["central", "forward_with_either_sign", "eighth_order"])
def test_cvc5_confirms_the_queries_of_a_stencil(results, name):
    assert {cvc5_answer(query.text, 10**7) for query in results[name][1].queries} == {"unsat"}


def test_a_query_has_taylor_expansions_and_notices_a_smaller_constant(results):
    (query,) = results["central"][1].queries
    assert "(f3 xi1)" in query.text and "(f3 xi2)" in query.text
    assert ask_z3(query.text.replace("(* h h)) 6.0)", "(* h h)) 6.1)"), 600) is Answer.SAT


@pytest.mark.parametrize("name", ["laplacian", "diffusion_without_signs"])
def test_a_claim_in_several_variables_has_a_query_that_needs_its_bounds(results, name):
    text = results[name][1].queries[0].text
    assert text.startswith("; Claim") and "QF_NRA" in text
    kept = (line for line in text.splitlines() if not line.startswith("(assert (<= (magnitude"))
    assert ask_z3("\n".join(kept), 600) is Answer.SAT


@pytest.mark.parametrize("old, new", [("(/ 4.0 9.0)", "(/ 5.0 9.0)"), ("(- 56.0)", "(- 55.0)")])
def test_a_kernel_query_notices_a_changed_constant_or_weight(results, old, new):
    text = results["eighth_order"][1].queries[-1].text
    assert old in text
    assert ask_z3(text.replace(old, new), 600) is Answer.SAT


def test_a_step_prints_its_discrete_operator_and_truncation_error(results):
    assert results["diffusion_without_signs"][1].notes == (
        "discrete operator: (u(t + dt, x) - u(t, x))/dt"
        " - kappa*(u(t, x + dx) - 2*u(t, x) + u(t, x - dx))/dx^2",
        "truncation error: at most M1*dt/2 + kappa*M2*dx^2/12",
    )


@pytest.mark.parametrize(
    "name, old, new",
    [
        ("central", "Node (1 # 1) 0 (1 # 1)", "Node (1 # 1) 0 (2 # 1)"),
        ("central", "(1 # 1) (1 # 3)", "(1 # 1) (1 # 4)"),
        ("central", "smooth 1 3", "smooth 1 2"),
        ("central", "h' ^ 2 / 6", "h' ^ 2 / 7"),
        ("midpoint_on_a_range", "Rule 3 (-1 # 2)", "Rule 3 (-1 # 4)"),
        ("hermite_interpolation", "smooth 1 4", "smooth 1 3"),
        ("one_sided_on_an_uneven_grid", "[1; 1; 2]%nat", "[0; 1; 2]%nat"),
    ],
)
def test_coq_rejects_a_corrupted_hint(results, tmp_path, name, old, new):
    text = results[name][1].text
    assert old in text
    assert run_coqc([text.replace(old, new)], tmp_path).status != 0


@pytest.mark.parametrize(
    "name, old, new",
    [
        ("central", "h^2/6", "h^2/6.001"),
        ("central", "0.5*", "0.51*"),
        ("eighth_order", "O(h^8)", "O(h^9)"),
        ("eighth_order", "4/105", "4/104"),
        ("kernel_that_changes_sign", "0.133", "0.1329"),
        ("interpolation_anywhere", "s <= a + h}", "s <= a + h/2}"),
        ("wrap_around", "assume forall {real s} g(s + len) == g(s);", ""),
        ("inexact_input", "4*K", "3*K"),
        ("mixed_derivative", "{x,1},{y,3}", "{y,4}"),
        ("staggered_acoustics", "- dt/(rho*dx)", "+ dt/(rho*dx)"),
        ("midpoint_on_a_range", "sum(i, 0, n,", "sum(i, 1, n,"),
        ("three_eighths_rule", " && n % 3 == 0", ""),
        ("maximum_norm", "- 2*b", "- b"),
        ("one_sided_on_an_uneven_grid", "M/6*", "M/6.01*"),
        ("cubic_interpolation_anywhere", "3/128", "3/129"),
        ("gauss_with_two_nodes", "sqrt(1/12)", "sqrt(1/13)"),
        ("gauss_with_two_nodes", "4320", "4321"),
    ],
)
def test_a_false_statement_is_not_proved_under_any_condition(tmp_path, name, old, new):
    contract = TRUE[name]["contract"]
    assert old in contract
    answer, _, added = analysed(contract.replace(old, new), tmp_path)
    assert isinstance(answer, Unknown), list(map(show, added))
