"""The Python side of the spectral prover: chains, refutations and SMT-LIB queries."""

import tomllib
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spectral_sources import INVERSE_LAPLACIAN, POISSON, line_of, solver, transform

from certgen.contract.claims import claims_of
from certgen.errors import UnsupportedError
from certgen.evaluator.domains import PRECISE
from certgen.frontend.load import load
from certgen.provers.interface import Found, Refuted
from certgen.provers.spectral import hints as h
from certgen.provers.spectral import recognition
from certgen.provers.spectral.prover import Spectral
from certgen.statement.conditions import requires_of
from certgen.toolchain.smt import Answer, ask_z3

CASES = Path(__file__).parents[1] / "cases"
CHAIN_QUERIES = ("symbol", "composition", "order")
HELMHOLTZ = r"\D[u,{x,2}] - a*u == g on x: periodic(L)"
WITH_A = "double L, double a"
THREE_POINT = "double h = L/n; if (i) dr = h*h/(2*cos(k*h) - 2);"


@pytest.fixture
def search(tmp_path):
    def search(source, **instance):
        (tmp_path / "f.c").write_text(source)
        (claim,) = claims_of(load([Path("f.c")], root=tmp_path).subjects[0], instance)
        return claim, Spectral().search(claim)

    return search


def proof_of(claim, found):
    assert isinstance(found, Found)
    return Spectral().render(claim, found, "claim")


def answers(claim, found):
    queries = proof_of(claim, found).queries
    return {query.name: ask_z3(query.text, 60) for query in queries if query.name in CHAIN_QUERIES}


def test_the_chain_is_printed_with_its_lines():
    (claim,) = claims_of(load([CASES / "spectral/poisson.c"]).subjects[0], {})
    assert proof_of(claim, Spectral().search(claim)).notes[:5] == (
        "chain: Scale(1/n) . DFT(-) . Diag(-L^2/(4 pi^2 k^2)) . DFT(+)",
        "  DFT(+): line 72",
        "  Diag(-L^2/(4 pi^2 k^2)): lines 83-84; 0 where k = 0",
        "  DFT(-): line 92",
        "  Scale(1/n): line 94",
    )


def refuted_cases():
    for folder in (CASES / "spectral", CASES / "realc"):
        for case in tomllib.loads((folder / "expected.toml").read_text())["case"]:
            for name, wanted in case["claims"].items():
                file = folder / case["files"][0]
                if wanted["verdict"] == "refuted" and "args" not in case and "omp" not in file.name:
                    yield pytest.param(file, name, wanted.get("blame"), id=file.stem)


@pytest.mark.parametrize(("file", "name", "blame"), list(refuted_cases()))
def test_wrong_cases_are_refuted_at_their_lines(file, name, blame):
    claims = (claim for subject in load([file]).subjects for claim in claims_of(subject, {}))
    result = Spectral().search(next(claim for claim in claims if claim.name == name))
    assert isinstance(result, Refuted)
    assert blame is None or set(blame) & {span.line for span in result.blame[:3]}


RIGHT = {
    "poisson": solver(),
    "helmholtz": solver("dr = -1/(k*k + a);", HELMHOLTZ, WITH_A, "requires a > 0;"),
    "derivative": solver("di = k;", r"u == \D[g,{x,1}] on x: periodic(L)"),
    "advection": solver(
        "double m = pow(k*k + 1, 2) + a*a*k*k; dr = -(k*k + 1)/m; di = -a*k/m;",
        r"\D[u,{x,2}] + a*\D[u,{x,1}] - u == g on x: periodic(L)",
        WITH_A,
    ),
    "interval": solver(
        "k *= L/(L - a); " + INVERSE_LAPLACIAN,
        POISSON.replace("(L)", "(L - a)"),
        WITH_A,
        "requires L > 0;",
    ),
    "three-point": solver(THREE_POINT, POISSON + " to order 2"),
}


@pytest.mark.parametrize("name", RIGHT)
def test_z3_accepts_the_chain_and_rejects_a_wrong_one(search, name):
    claim, found = search(RIGHT[name])
    assert set(answers(claim, found).values()) == {Answer.UNSAT}
    first, diagonal, back, scale = found.hints.chain
    doubled = h.Diag(h.Mul(h.Const(Fraction(2)), diagonal.formula))
    wrong = [(first, doubled, back, scale), (first, diagonal, back, h.Scale(h.Const(Fraction(1))))]
    wrong += [(back, diagonal, first, scale)] * (name in ("derivative", "advection"))
    for chain in wrong:
        corrupted = replace(found, hints=replace(found.hints, chain=chain))
        assert set(answers(claim, corrupted).values()) == {Answer.SAT}


def test_z3_sees_a_mean_that_is_kept(search):
    claim, found = search(solver())
    first, diagonal, *rest = found.hints.chain
    kept = h.Diag(replace(diagonal.formula, then=h.Const(Fraction(1))))
    corrupted = replace(found, hints=replace(found.hints, chain=(first, kept, *rest)))
    assert answers(claim, corrupted)["symbol"] is Answer.SAT


def test_a_dirichlet_solver_has_no_mean_to_ask_about():
    (claim,) = claims_of(load([CASES / "realc/dirichlet_dst.c"]).subjects[1], {})
    assert answers(claim, Spectral().search(claim)) == {"symbol": Answer.UNSAT}


@pytest.mark.parametrize(
    ("diagonal", "reason", "note"),
    [
        ("if (i) dr = 1/(k*k);", "mode 1: multiplies by L^2/(4 pi^2), the", "the sign is wrong"),
        ("if (i) dr = -n/(k*k);", "mode 1:", "the output is n times the solution"),
        ("dr = i ? -1/(k*k) : 1;", "mode 0: multiplies by 1, the equation needs 0", "for mode 0"),
        ("k = 2*M_PI*i/L; if (i) dr = -1/(k*k);", "mode 9: multiplies by -L^2/(324", "above n/2"),
        ("if (k*k > 1e-12) dr = -1/(k*k);", " at L = ", "with L = "),
        ("if (i && k < 1e9) dr = -1/(k*k);", " at L = ", "with L = "),
        ("if (i) dr = -1/pow(k*3.14159265359/M_PI, 2);", "3.14159265359 is not pi", "should give"),
        (THREE_POINT, "mode 1:", "Diag(-L^2/(4 n^2 sin(pi k/n)^2))"),
        ("dr = -1/(k*k);", "division by zero", "i = 0"),
    ],
)
def test_a_wrong_diagonal_is_explained(search, diagonal, reason, note):
    source = solver(diagonal)
    _, result = search(source)
    assert reason in result.reason
    assert any(note in text for text in result.notes)
    assert line_of(source, diagonal) in [span.line for span in result.blame[:3]]


def test_the_witness_is_the_mode_at_fault(search):
    _, result = search(solver("if (i) dr = i == n/2 ? 0 : -1/(k*k);"))
    assert result.witness["objects"]["f"] == [1, -1] * 8
    assert result.witness["actual"] == 0
    assert result.witness["expected"] == pytest.approx(-((2 / 16 / 3.141592653589793) ** 2))


@pytest.mark.parametrize(
    ("source", "requires"),
    [
        (solver("dr = -1/(k*k + a);", HELMHOLTZ, WITH_A), ("a > 0",)),
        (solver(INVERSE_LAPLACIAN + " p[n] = 0;"), ("\\valid(p + (0..16))",)),
        (solver("if (i) dr = -1/(a*k*k);", "a*" + POISSON, WITH_A), ()),
    ],
)
def test_what_the_contract_lacks_is_found(search, source, requires):
    claim, found = search(source)
    assert requires_of(claim, found.frame) == requires


def test_a_resonance_is_found(search):
    equation = HELMHOLTZ.replace("- a", "+ a")
    _, result = search(solver("dr = 1/(a - k*k);", equation, WITH_A, "requires a > 0;"))
    assert result.reason == "division by zero"


def test_only_inputs_that_meet_the_hypotheses_refute(search):
    requires = r"requires \mean(g) == 0 && \max_abs(g) <= 0.01;"
    with pytest.raises(UnsupportedError, match="mean"):
        search(solver("dr = i ? -1/(k*k) : 1;", requires=requires))
    _, result = search(solver("dr = i ? 1/(k*k) : 1;", requires=requires))
    given = result.witness["objects"]["f"]
    assert sum(given) == 0
    assert max(map(abs, given)) <= 0.01


def test_parameters_stay_in_their_ranges(search):
    source = solver("if (k*k > 1e-12) dr = -1/(k*k);", requires="requires 1 <= L <= 2;")
    assert isinstance(search(source)[1], Found)


def test_an_order_on_an_axis_with_two_ends(search):
    equation = POISSON.replace("(L)", "(b - a)") + " to order 2"
    source = solver(THREE_POINT, equation, parameters="double a, double b")
    _, found = search(source.replace("M_PI/L", "M_PI/(b - a)").replace("L/n", "(b - a)/n"))
    assert found.hints.order_constant == Fraction(149, 1000)


def test_a_pole_of_the_tangent_refutes_nothing(search):
    with pytest.raises(UnsupportedError, match="finite only thanks to rounding"):
        search(solver("if (i) dr = 1 / tan(M_PI * i / n);"))


def test_an_order_comes_with_its_constant(search):
    assert search(RIGHT["three-point"])[1].hints.order_constant == Fraction(149, 1000)
    _, result = search(solver(THREE_POINT, POISSON + " to order 6"))
    assert "order 6 would need c = " in result.reason
    with pytest.raises(UnsupportedError, match="16 points"):
        search(RIGHT["three-point"], n=8)


SCALED = "fft(x, y, n, -1); for (int j = 0; j < n; j++) { x[j] /= sqrt(n); y[j] /= sqrt(n); }"


@pytest.mark.parametrize(
    ("body", "goal", "chain"),
    [
        ("fft(y, x, n, -1);", "b == dft(a, +1)", "DFT(+)"),
        (SCALED, "b == (1/sqrt(n))*dft(a)", "Scale(1/sqrt(n)) . DFT(-)"),
        (
            "fft(x, y, n, -1); x[20] = 0;",
            "forall {int k | 0 <= k <= n/2} b[k] == dft(a)[k]",
            "DFT(-)",
        ),
    ],
)
def test_transforms_are_lifted(search, body, goal, chain):
    assert proof_of(*search(transform(body, goal), n=32)).notes[0] == f"chain: {chain}"


@pytest.mark.parametrize(
    ("body", "goal", "reason"),
    [
        ("fft(x, y, n, 1);", "b == dft(a)", "computes DFT(+), so its transform"),
        ("fft(x, y, n, 1);", "b == idft(a)", "computes DFT(+), so its scale factor"),
        ("fft(x, y, n, -1); x[3] = 0;", "b == dft(a)", "does not compute"),
    ],
)
def test_a_wrong_transform_is_named(search, body, goal, reason):
    _, result = search(transform(body, goal))
    assert reason in result.reason
    assert result.witness["expected"] != result.witness["actual"]


def test_a_claim_with_no_size_asks_for_one(search):
    with pytest.raises(UnsupportedError) as caught:
        search(solver().replace("instance n = 16;", ""))
    assert "instance n = 64" in caught.value.help


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.fractions(-1000, 1000, max_denominator=1000).filter(bool),
    st.integers(-4, 4),
    st.tuples(st.integers(-2, 2), st.integers(-2, 2)),
)
def test_monomials_are_read_back(factor, pi_power, powers):
    generic = [(Fraction(1000003, 1 << 19), 1000003), (Fraction(1000033, 1 << 20), 1000033)]
    exact = factor * generic[0][0] ** powers[0] * generic[1][0] ** (powers[1] // 2)
    with PRECISE.arithmetic():
        value = PRECISE.number(exact) * PRECISE.pi**pi_power
        expected = recognition.Monomial(factor, pi_power, (powers[0], powers[1] // 2))
        assert recognition.monomial(value, generic) == expected
        assert recognition.monomial(value + PRECISE.context.exp(1), generic) is None
