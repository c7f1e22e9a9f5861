"""Says what a wrong program computes, and which lines are at fault.

Call inside `PRECISE.arithmetic()`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import sympy

from certgen import tree
from certgen.contract import terms as t
from certgen.errors import Span
from certgen.evaluator.scene import close
from certgen.evaluator.transforms import Mpc
from certgen.provers.figures import Figure
from certgen.provers.spectral import chains, fitting, formulas, presentation
from certgen.provers.spectral import hints as h
from certgen.provers.spectral.experiment import Signal
from certgen.provers.spectral.formulas import Expr
from certgen.provers.spectral.goals import SolverGoal, TransformGoal
from certgen.provers.spectral.literals import Repaired
from certgen.provers.spectral.modes import Mode
from certgen.provers.spectral.study import Study
from certgen.provers.spectral.trace import Site, is_users


@dataclass(frozen=True)
class Diagnosis:
    reason: str
    blame: Sequence[Span] = ()
    notes: Sequence[str] = ()
    help: str = ""
    figures: Sequence[Figure] = ()
    mode: Mode | None = None
    """One on which a solver goes wrong."""


def diagnose(study: Study) -> Diagnosis:
    goal = study.experiment.goal
    if isinstance(goal, SolverGoal):
        found = _near_miss(study) or _wrong_diagonal(study, goal.solves)
    elif isinstance(goal, TransformGoal):
        found = _near_miss(study) or _other_transform(study, goal)
    else:
        return Diagnosis("the claim is false")
    return found or _foreign_cell(study) or _wrong_stage(study)


def _near_miss(study: Study) -> Diagnosis | None:
    sources = (node.source for node in study.trace.feeding) if study.trace else None
    domain = Repaired(None if sources is None else {s for s in sources if isinstance(s, tree.Real)})
    trial = study.experiment.trial(study.trial.sample, study.trial.signal, domain)
    if trial.failed or not domain.repairs:
        return None
    literal, name = domain.repairs[0]
    return Diagnosis(
        f"{float(literal.written):.16g} is not {name}: with {name} in its place, the claim holds",
        [node.span for node, _ in domain.repairs if is_users(node.span)],
        help="write the constant to 15 digits or more, or compute it, as in `M_PI` or `sqrt(0.5)`",
    )


def _foreign_cell(study: Study) -> Diagnosis | None:
    if (
        study.foreign_cell is None
        or study.experiment.trial(study.trial.sample, study.trial.signal.quiet()).failed
    ):
        return None
    return Diagnosis(
        f"the output depends on what `{study.foreign_cell}` holds on entry, which is not an input",
        _own_lines(study.links.forward if study.links else ()),
        help="set those cells before they are used",
    )


def _own_lines(sites: Sequence[Site]) -> list[Span]:
    return [site.line for site in sites]


def _other_transform(study: Study, goal: TransformGoal) -> Diagnosis | None:
    observation, links = study.observation, study.links
    found = chains.identify(observation, goal.transform.kind)
    factor = study.reader.number(found[1]) if found else None
    if found is None or factor is None:
        return _permuted(study, goal)
    chain = chains.transform_chain(found[0], len(observation.shape), factor, links)
    claimed = (
        t.TransformKind.DFT_PLUS
        if goal.transform.kind is t.TransformKind.IDFT
        else goal.transform.kind
    )
    is_scale = found[0] is claimed
    blame = [] if links is None else _own_lines(links.scale) * is_scale + _twiddle_lines(study)
    return Diagnosis(
        f"the code computes {presentation.one_line(chain, study.notation)}, "
        f"so its {'scale factor' if is_scale else 'transform'} is not the one claimed",
        blame,
        presentation.notes(chain, study.notation)[1:],
        figures=[
            presentation.chain_figure(
                chain, study.notation, h.Scale if is_scale else type(chain.links[0])
            )
        ],
    )


def _twiddle_lines(study: Study) -> list[Span]:
    """Where sines are taken and their angles are computed, then the lines that use them."""
    trace, links = study.trace, study.links
    if trace is None or links is None:
        return []
    sines = [n for n in trace.everything if n.operation is tree.RealFn.SIN and n in trace.feeding]
    nodes = (node for sine in sines for node in (*sine.operands, sine))
    return [node.site.line for node in nodes if node.site] + _own_lines(links.forward)


def _permuted(study: Study, goal: TransformGoal) -> Diagnosis | None:
    observation = study.observation
    right = observation.transformed(goal.transform.kind)
    positions = {presentation.number(value, 12): i for i, value in enumerate(right)}
    order = [positions.get(presentation.number(v, 12)) for v in observation.output.values()]
    if None in order or order == list(range(len(order))):
        return None
    first = next(i for i, position in enumerate(order) if position != i)
    return Diagnosis(
        f"the output is right but out of order: entry {first} holds mode {order[first]}",
        _own_lines(study.links.forward[::-1] if study.links else ()),
        help="a transform by decimation in frequency must end with a bit reversal",
    )


def _wrong_stage(study: Study) -> Diagnosis:
    from certgen.provers.spectral import stages

    trace, links, response = study.trace, study.links, study.observation.response
    reason = "the code mixes the modes" if response else "the code does not compute this transform"
    if trace is None or links is None:
        return Diagnosis(reason)
    if links.diagonal and links.backward:
        blame = [*links.lines(links.backward), *_own_lines(links.diagonal + links.backward)]
        return Diagnosis(f"{reason}: the first transform is right, and what follows is not", blame)
    is_small = len(study.observation.input) <= stages.LARGEST_SIZE
    store = stages.first_bad_store(trace, study.observation.shape) if is_small else None
    if store is None or store.site is None:
        return Diagnosis(reason, _own_lines(links.forward[::-1]))
    note = (
        f"line {store.site.line.line} is the first to store a value that no FFT would: it is not "
        "one Fourier coefficient of evenly spaced inputs"
    )
    return Diagnosis(
        reason, stages.blame_for(store), [note], "check its operands, their order and its twiddle"
    )


@dataclass(frozen=True)
class _Diagonal:
    """What the code multiplies the modes by, and how that differs from the equation."""

    multiplier: Expr | None
    summary: str = ""
    help: str = ""
    zeros: Sequence[Expr] = field(default_factory=list)
    example: tuple[int, Mpc] | None = None
    """A mode's position and its multiplier, in place of the first that is wrong."""


def _wrong_diagonal(study: Study, solves: t.Solves) -> Diagnosis | None:
    response, links, notation = study.trial.response, study.links, study.notation
    other = study.experiment.trial(study.trial.sample, Signal.random(7))
    if other.fault or not all(
        close(u, d * g, response.scale)
        for u, d, g in zip(response.output, other.response.multipliers, response.input, strict=True)
    ):
        return None
    grid, measured = response.grid, other.response.multipliers
    found = _describe(study, solves, measured)
    position, actual = found.example or (response.wrong[0], measured[response.wrong[0]])
    plotted = presentation.plotted_modes(grid)
    code, needed = (
        [values[i] for i in plotted] for values in (measured, response.equation.multipliers)
    )
    diagnosis = Diagnosis(
        _mode_message(study, position, actual),
        _diagonal_blame(study, response.wrong),
        [found.summary] if found.summary else [],
        found.help,
        [presentation.diagonal_figure(grid, code, needed, _at(study))],
        grid.modes[position],
    )
    if found.multiplier is None:
        return diagnosis
    chain = chains.solver_chain(grid, found.multiplier, found.zeros, links, study.reader)
    return replace(
        diagnosis,
        notes=[*diagnosis.notes, *presentation.notes(chain, notation)],
        figures=[presentation.chain_figure(chain, notation, h.Diag), *diagnosis.figures],
    )


def _describe(study: Study, solves: t.Solves, measured: Sequence[Mpc]) -> _Diagonal:
    response, reader = study.trial.response, study.reader
    grid, wrong = response.grid, response.wrong
    on_output, on_input = reader.symbols(solves, response)
    right = formulas.tidy(on_input / on_output)
    mean = [i for i, mode in enumerate(grid.modes) if not any(mode) and measured[i] == 0]
    if unwrapped := _unwrapped(study, measured):
        summary = "wavenumbers above n/2 are taken as they are, and not as k - n"
        zeros = chains.zero_tests(grid, mean, measured) or []
        return _Diagonal(right, summary, "use `k <= n/2 ? k : k - n`", zeros, unwrapped)
    fit = fitting.fit(grid, measured, reader)
    if fit is None:
        return _Diagonal(None, f"{len(wrong)} of the {len(measured)} modes are wrong")
    zeroed = [position for position in fit.exceptions if measured[position] == 0]
    zeros = (
        chains.zero_tests(grid, zeroed, measured) or chains.zero_tests(grid, mean, measured) or []
    )
    ratio = sympy.cancel(fit.multiplier / right) if right != 0 else sympy.Integer(1)
    if ratio == 1:
        labels = [grid.label(grid.modes[position]) for position in wrong[:4]]
        listed = ", ".join(labels) + (f" and {len(wrong) - 4} more" if len(wrong) > 4 else "")
        return _Diagonal(fit.multiplier, f"it is right but for mode {listed}", zeros=zeros)
    if not ratio.has(*map(formulas.mode, range(len(grid.shape)))):
        summary = f"the output is {study.notation.show(ratio)} times the solution"
        return _Diagonal(
            fit.multiplier, "the sign is wrong" if ratio == -1 else summary, zeros=zeros
        )
    is_difference = fit.multiplier.has(sympy.sin) and solves.order is None
    help = "this is a finite difference: claim it `to order 2`" if is_difference else ""
    return _Diagonal(
        fit.multiplier, f"the equation needs {study.notation.show(right)}", help, zeros
    )


def _unwrapped(study: Study, measured: Sequence[Mpc]) -> tuple[int, Mpc] | None:
    """The first mode that shows it, if the code takes a DFT's index for the wavenumber."""
    equation = study.trial.response.equation
    grid, scale = equation.grid, max(map(abs, measured))
    periods = [
        n if b is t.Boundary.PERIODIC else 0
        for b, n in zip(grid.boundaries, grid.shape, strict=True)
    ]

    def taken(mode: Mode, sign: int) -> Mpc:
        wave = tuple(sign * k % n if n else k for k, n in zip(mode, periods, strict=True))
        return equation.on_wave(wave)

    for mode, value in zip(grid.modes, measured, strict=True):
        real_part = (taken(mode, 1) + taken(mode, -1).conjugate()) / 2
        if any(mode) and not close(value, real_part, scale):
            return None
    differing = ((i, taken(mode, 1)) for i, mode in enumerate(grid.modes) if min(mode) < 0)
    return next((d for d in differing if not close(d[1], equation.multipliers[d[0]])), None)


def _mode_message(study: Study, position: int, actual: Mpc) -> str:
    response = study.trial.response
    needed = response.equation.multipliers[position]
    forms = [study.reader.number(value) for value in (actual, needed)]
    if any(form is None for form in forms):
        (found, wanted), at = presentation.numbers(actual, needed), _at(study)
    else:
        (found, wanted), at = map(replace(study.notation, sizes=()).show, forms), ""
    is_usual = all(0.01 < value < 100 for value in study.reader.values)
    at = at if is_usual else _at(study)
    label = response.grid.label(response.grid.modes[position])
    message = f"mode {label}: multiplies by {found}, the equation needs {wanted}{at}"
    if response.order is None or not (constant := response.constants[position]) < float("inf"):
        return message
    worst = max(c for c in response.constants if c < float("inf"))
    return f"{message}; order {response.order} would need c = {float(max(worst, constant)):.3g}"


def _at(study: Study) -> str:
    return presentation.at(study.notation.parameters, study.reader.values)


def _diagonal_blame(study: Study, wrong: Sequence[int]) -> list[Span]:
    links, grid = study.links, study.trial.response.grid
    if links is None:
        return []
    if not links.diagonal:
        return _own_lines(links.scale + links.forward)
    usual = [mode for i, mode in enumerate(grid.modes) if i not in set(wrong[:64])]
    shared = links.factor_lines(usual[-8:]) if len(wrong) < 64 else []
    factors = links.factor_lines([grid.modes[position] for position in wrong[:8]])
    own = _own_lines(links.diagonal)
    factors = sorted((line for line in factors if line not in own), key=lambda line: line in shared)
    return [
        *factors[:1],
        *own[:1],
        *_thresholds(study),
        *factors[1:],
        *own[1:],
        *_own_lines(links.scale),
    ]


def _thresholds(study: Study) -> list[Span]:
    """Where a real is compared with a literal that is not zero."""
    sources = (node.source for node in study.trace.compared if node.value) if study.trace else ()
    return list(dict.fromkeys(s.span for s in sources if isinstance(s, tree.Real) and s.span.line))
