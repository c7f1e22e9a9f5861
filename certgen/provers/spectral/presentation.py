"""A chain, for people: one line of text, each link's source lines, and figures."""

from collections.abc import Sequence

from certgen.contract import printing
from certgen.contract import terms as t
from certgen.contract.model import Claim
from certgen.errors import Span
from certgen.evaluator.transforms import TRIGONOMETRIC, Mpc
from certgen.provers.figures import ChainFigure, ChainLink, PlotFigure, Series
from certgen.provers.spectral import formulas
from certgen.provers.spectral import hints as h
from certgen.provers.spectral.chains import Chain
from certgen.provers.spectral.formulas import Notation
from certgen.provers.spectral.goals import Goal, SolverGoal
from certgen.provers.spectral.modes import Grid

_MOST_POINTS = 256
_DFT_NAMES = {t.TransformKind.DFT: "DFT(-)", t.TransformKind.DFT_PLUS: "DFT(+)"}


def notation_of(
    claim: Claim, goal: Goal, parameters: Sequence[t.Term], shape: Sequence[int]
) -> Notation:
    spellings = ((term, printing.show(term, claim.subject)) for term in parameters)
    names = [f"({text})" if isinstance(term, t.Binary) else text for term, text in spellings]
    axes = goal.solves.axes if isinstance(goal, SolverGoal) else ()
    letter = "m" if "k" in names else "k"
    modes = [letter if len(axes) == 1 else letter + axis.name for axis in axes]
    lengths = enumerate(goal.input.shape if goal.input else ())
    plain = ("n" if len(shape) == 1 else f"n{axis + 1}" for axis in range(len(shape)))
    spelt = [
        printing.show(length) if isinstance(length, t.Variable) else default
        for (_, length), default in zip(lengths, plain, strict=True)
    ]
    if isinstance(goal, SolverGoal):
        periods = Grid(tuple(axis.boundary for axis in axes), tuple(shape)).periods
    else:
        form = TRIGONOMETRIC.get(goal.transform.kind) if goal.input else None
        periods = tuple(2 * (n + form.extra) for n in shape) if form else ()
    return Notation(names, modes, list(zip(spelt, shape, strict=True)), periods)


def label(link: h.Link, notation: Notation) -> str:
    match link:
        case h.Dft(sign):
            return f"DFT({'+' if sign > 0 else '-'})"
        case h.Transforms(kinds):
            names = [_DFT_NAMES.get(kind, kind.name) for kind in kinds]
            return names[0] if len(set(names)) == 1 else f"({' x '.join(names)})"
    return f"{type(link).__name__}({notation.show(formulas.to_sympy(link.formula))})"


def _shown(chain: Chain) -> list[tuple[h.Link, tuple[Span, ...]]]:
    """A factor of 1 is left out."""
    pairs = zip(chain.links, chain.lines or [()] * len(chain.links), strict=True)
    return [(link, lines) for link, lines in pairs if not _is_unit(link)]


def _is_unit(link: h.Link) -> bool:
    return isinstance(link, h.Scale) and formulas.to_sympy(link.formula) == 1


def one_line(chain: Chain, notation: Notation) -> str:
    return " . ".join(label(link, notation) for link, _ in reversed(_shown(chain)))


def notes(chain: Chain, notation: Notation) -> list[str]:
    """The chain, then a line for each link about which there is more to say."""
    result = [f"chain: {one_line(chain, notation)}"]
    if len(chain.lines) > 2 and not chain.lines[0] and not chain.lines[2]:
        result[0] += f", fused in {where(chain.lines[1])}"
        chain = Chain(chain.links)
    for link, lines in _shown(chain):
        cases = notation.special_cases(link.formula) if isinstance(link, h.Diag) else []
        if details := [*([where(lines)] if lines else []), *cases]:
            result.append(f"  {label(link, notation)}: {'; '.join(details)}")
    return result


def where(lines: Sequence[Span]) -> str:
    """Such as `lines 3, 7-9`."""
    runs: list[list[int]] = []
    for line in sorted({span.line for span in lines}):
        if runs and line == runs[-1][-1] + 1:
            runs[-1][1:] = [line]
        else:
            runs.append([line])
    numbers = ", ".join("-".join(map(str, run)) for run in runs)
    return f"line {numbers}" if numbers.isdigit() else f"lines {numbers}"


def chain_figure(chain: Chain, notation: Notation, at_fault: type | None = None) -> ChainFigure:
    return ChainFigure(
        tuple(
            ChainLink(label(link, notation), lines, type(link) is at_fault)
            for link, lines in _shown(chain)
        )
    )


def plotted_modes(grid: Grid) -> list[int]:
    """Positions of modes along the last axis, with the other axes at their first."""
    count = grid.shape[-1]
    stop = count // 2 + 1 if grid.boundaries[-1] is t.Boundary.PERIODIC else count
    return list(range(0, stop, -(-stop // _MOST_POINTS)))


def diagonal_figure(grid: Grid, code: Sequence[Mpc], needed: Sequence[Mpc], at: str) -> PlotFigure:
    """The values are those at `plotted_modes`."""
    wavenumbers = [grid.modes[position][-1] for position in plotted_modes(grid)]
    is_odd = any(abs(value.imag) > abs(value.real) for value in needed)

    def points(values: Sequence[Mpc]) -> tuple[tuple[float, float], ...]:
        parts = (float(value.imag if is_odd else value.real) for value in values)
        pairs = zip(wavenumbers, parts, strict=True)
        return tuple((float(k), float(f"{y:.6g}")) for k, y in pairs if abs(y) < float("inf"))

    return PlotFigure(
        f"What each mode is multiplied by{at}",
        "wavenumber",
        "imaginary part" if is_odd else "real part",
        (Series("the equation", points(needed)), Series("the code", points(code), dots=True)),
    )


def at(names: Sequence[str], values: Sequence[Mpc]) -> str:
    pairs = ", ".join(f"{name} = {number(x)}" for name, x in zip(names, values, strict=True))
    return f" at {pairs}" if pairs else ""


def number(value: Mpc, digits: int = 6) -> str:
    z = complex(value)
    real, imaginary = (0.0 if abs(part) < 1e-40 * abs(z) else part for part in (z.real, z.imag))
    if not imaginary:
        return f"{real + 0.0:.{digits}g}"
    return f"{real:.{digits}g}{imaginary:+.{digits}g}i" if real else f"{imaginary:.{digits}g}i"


def numbers(first: Mpc, second: Mpc) -> tuple[str, str]:
    """With enough digits to tell them apart."""
    digits = next((d for d in range(6, 17) if number(first, d) != number(second, d)), 17)
    return number(first, digits), number(second, digits)
