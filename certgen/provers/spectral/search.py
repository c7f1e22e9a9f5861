"""Decides a spectral claim by precise runs, and gathers the hints for its proof."""

from dataclasses import replace
from fractions import Fraction
from math import prod

from certgen.arithmetic import rounded_up
from certgen.contract import terms as t
from certgen.contract import walk
from certgen.contract.model import Claim, Frame
from certgen.contract.printing import show
from certgen.errors import UnsupportedError
from certgen.evaluator.domains import PRECISE
from certgen.evaluator.extents import frame_of, strays_of
from certgen.evaluator.start import Cell, noise
from certgen.evaluator.transforms import TRIGONOMETRIC, Mpc
from certgen.provers.interface import Found, Refuted
from certgen.provers.ranges import Ranges
from certgen.provers.spectral import chains, fitting, formulas, recognition
from certgen.provers.spectral import hints as h
from certgen.provers.spectral.chains import Chain
from certgen.provers.spectral.experiment import Experiment, Signal, Trial
from certgen.provers.spectral.formulas import Expr
from certgen.provers.spectral.goals import Goal, PlainGoal, SolverGoal, TransformGoal
from certgen.provers.spectral.hinges import require_steady_course
from certgen.provers.spectral.parameters import Parameters
from certgen.provers.spectral.pilot import pilot_of
from certgen.provers.spectral.refutation import refute
from certgen.provers.spectral.roots import Remembering, Roots
from certgen.provers.spectral.study import Study
from certgen.provers.spectral.survey import Region, survey

FEWEST_POINTS_FOR_AN_ORDER = 16
_LARGEST_DENSE = 4096
_SPARSE_ENTRIES = 16
_FILL = 0.25
_EXTREME_SCALES = (Fraction(1, 2**100), Fraction(2**100))


def search(claim: Claim, goal: Goal) -> Found[h.Hints] | Refuted:
    """Raises `UnsupportedError` where it can tell neither."""
    with PRECISE.arithmetic():
        experiment = Experiment(claim, goal)
        parameters = Parameters(experiment)
        sample, domain = parameters.generic(), Remembering()
        trial = experiment.trial(
            sample, _first_signal(experiment.size(sample)), domain, guarded=True
        )
        if not trial.fault:
            _require_meaning(goal, trial)
        if trial.failed:
            return refute(experiment, parameters, trial)
        pilot = pilot_of(Study(experiment, parameters, trial))
        study = Study(experiment, parameters, trial, pilot)
        region = _failure_at_another_scale(study) or survey(study)
        if isinstance(region, Trial):
            return refute(experiment, parameters, region)
        require_steady_course(study)
        traced = None if study.pilot else study.trace
        roots = Roots.of(traced) if traced else Roots.of_run(domain, study.trace)
        return Found(_frame(study, region), _hints(study, region, roots))


def _failure_at_another_scale(study: Study) -> Trial | None:
    """Code that branches on the data may be wrong only for tiny or huge inputs."""
    trial, experiment = study.trial, study.experiment
    if trial.run.decisions and study.trace and any(n.is_data for n in study.trace.compared):
        for scale in _EXTREME_SCALES:
            signal = experiment.admitted(trial.sample, trial.signal.scaled(scale))
            if signal and (scaled := experiment.trial(trial.sample, signal)).failed:
                return scaled
    return None


def _first_signal(size: int) -> Signal:
    """A large input is nearly constant, to make a short witness. Its spectrum is generic."""
    if size <= _LARGEST_DENSE:
        return Signal.random(0)
    positions = (int(abs(noise(i)) * size) for i in range(_SPARSE_ENTRIES))
    return Signal.of({(at, part): noise(at, part) for at in positions for part in (0, 1)}, _FILL)


def _require_meaning(goal: Goal, trial: Trial) -> None:
    if not isinstance(goal, SolverGoal):
        return
    solves = goal.solves
    walls = [i for i, axis in enumerate(solves.axes) if axis.boundary is not t.Boundary.PERIODIC]
    if any(d.orders[i] % 2 for d in (*solves.on_output, *solves.on_input) for i in walls):
        raise UnsupportedError("an odd derivative along a Dirichlet or Neumann axis")
    if solves.order is not None and min(trial.observation.shape) < FEWEST_POINTS_FOR_AN_ORDER:
        raise UnsupportedError(
            f"`to order` means little below {FEWEST_POINTS_FOR_AN_ORDER} points on an axis"
        )


def _frame(study: Study, region: Region) -> Frame:
    observation, fixed = study.observation, study.experiment.entry.fixed
    sizes = [*fixed.values(), *observation.shape, prod(observation.shape)]
    frame = frame_of((trial.run for trial in region.trials), strays_of(study.trial.run, sizes))
    return replace(frame, conventions=region.conventions, further_requires=region.further_requires)


def _hints(study: Study, region: Region, roots: Roots) -> h.Hints:
    goal, shape = study.experiment.goal, study.observation.shape
    parameters = tuple(_parameter(study, term, region) for term in study.named)
    hints = h.Hints(0, parameters, (), (), shape=shape, facts=_facts(study))
    match goal:
        case SolverGoal():
            hints = _solver_hints(study, goal, region, hints)
        case TransformGoal():
            chain = _transform_chain(study, goal)
            hints = replace(hints, chain=chain.links, lines=chain.lines)
        case PlainGoal():
            _require_one_path(study)
    for parameter in parameters:
        if parameter.value:
            roots.add_constant(parameter.value)
    for link in hints.chain:
        _include_roots_of(link, shape, roots)
    return replace(hints, root_order=roots.order, square_roots=tuple(sorted(roots.square_roots)))


def _facts(study: Study) -> tuple[tuple[t.Term, h.Formula], ...]:
    facts = study.observation.facts
    return tuple((read, formulas.to_formula(study.reader.term(read, facts))) for read in facts)


def _parameter(study: Study, term: t.Term, region: Region) -> h.RealParameter:
    signs = region.signs.get(term, (h.Sign.POSITIVE,))
    if length := study.differences.get(term):
        return h.RealParameter(term, signs, equals=t.Binary(t.Operator.ADD, length.right, length))
    definition = study.parameters.definitions.get(term)
    if definition is None:
        return _with_size(h.RealParameter(term, signs), study)
    if study.parameters.with_definitions({term}) != {term}:
        return h.RealParameter(term, signs, equals=definition)
    return h.RealParameter(term, signs, recognition.constant(study.trial.sample.values[term]))


def _with_size(parameter: h.RealParameter, study: Study) -> h.RealParameter:
    low, high = Ranges(study.experiment.claim, study.experiment.entry).ends(parameter.term)
    greatest = None if low is None or high is None else max(-low, high)
    return replace(parameter, least=Fraction(max(low or 0, -(high or 0), 0)), greatest=greatest)


def _include_roots_of(link: h.Link, shape: tuple[int, ...], roots: Roots) -> None:
    match link:
        case h.Dft():
            roots.include(shape)
        case h.Transforms(kinds):
            forms = zip(map(TRIGONOMETRIC.get, kinds), shape, strict=True)
            roots.include(form.root_order(n) if form else n for form, n in forms)
        case h.Diag(formula) | h.Scale(formula):
            for value in formulas.square_roots(formula):
                roots.add_square_root(value)
            for angle in formulas.first_angles(formula, len(shape)):
                roots.add_angle(angle)


def _require_one_path(study: Study) -> None:
    """Else a prover that reasons about all values does better."""
    decisive = study.trace.decisive if study.trace else ()
    if any(isinstance(node.source, Cell) for node in decisive):
        raise UnsupportedError("the run's course depends on the data")
    if free := [term for term in study.parameters.integers if term in study.parameters.in_goal]:
        raise UnsupportedError(f"no instance gives `{show(free[0])}` a value")


def _transform_chain(study: Study, goal: TransformGoal) -> Chain:
    found = chains.identify(study.observation, goal.transform.kind)
    if found is None:
        raise UnsupportedError("the claim seems to hold, but the output is not a scaled transform")
    kind, factor = found
    scale = study.reader.number(factor) or _claimed_factor(study, goal, factor)
    return chains.transform_chain(kind, len(study.observation.shape), scale, study.links)


def _claimed_factor(study: Study, goal: TransformGoal, factor: Mpc) -> Expr:
    """For a factor such as `(b - a)/n`, which is no monomial."""
    scene = study.experiment.scene(study.trial.sample)
    for term in (s.factor for s in walk.find(t.Scaled, goal.term) if walk.is_on_entry(s.factor)):
        values = {n: scene.value(n) for n in walk.descendants(term) if isinstance(n, t.Term)}
        for power in (1, -1):
            if rest := study.reader.number(factor / values[term] ** power):
                return rest * study.reader.term(term, values) ** power
    raise UnsupportedError("the claim seems to hold, but found no closed form for its factor")


def _solver_hints(study: Study, goal: SolverGoal, region: Region, hints: h.Hints) -> h.Hints:
    grid = study.trial.response.grid
    on_output, on_input = study.reader.symbols(goal.solves, study.trial.response)
    responses = [trial.response for trial in region.trials]
    dropped = {frozenset(response.equation.dropped) for response in responses}
    is_mean = dropped == {frozenset([(0,) * len(grid.shape)])}
    zeros = [chains.mean_test(grid)] if is_mean else [on_output] if any(dropped) else []
    multiplier = formulas.tidy(on_input / on_output) if on_output != 0 else on_output
    worst = max(max(response.constants) for response in responses)
    if worst:
        multiplier, zeros = _approximate_multiplier(study, zeros)
    chain = chains.solver_chain(grid, multiplier, zeros, study.links, study.reader)
    return replace(
        hints,
        chain=chain.links,
        lines=chain.lines,
        order_constant=None if goal.solves.order is None else _order_constant(float(worst)),
        symbols=h.Symbols(formulas.to_formula(on_output), formulas.to_formula(on_input)),
    )


def _approximate_multiplier(study: Study, zeros: list[Expr]) -> tuple[Expr, list[Expr]]:
    response = study.trial.response
    grid, measured = response.grid, response.multipliers
    if fit := fitting.fit(grid, measured, study.reader):
        dropped = set(response.equation.dropped)
        others = [position for position in fit.exceptions if grid.modes[position] not in dropped]
        if (tests := chains.zero_tests(grid, others, measured)) is not None:
            return fit.multiplier, zeros + tests
    raise UnsupportedError("the claim seems to hold, but found no closed form for the diagonal")


def _order_constant(constant: float) -> Fraction:
    """To three digits, with room to spare, and to 1 at most."""
    return min(rounded_up(constant * (1 + 1e-6)), Fraction(1))
