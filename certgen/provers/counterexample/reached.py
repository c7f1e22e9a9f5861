"""The order of accuracy that the code does reach, measured on a function with no special form."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import gmpy2

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.contract.model import Claim
from certgen.contract.printing import spelling
from certgen.contract.terms import Operator, Sort, Term, Variable
from certgen.errors import CertgenError
from certgen.provers.counterexample import facts, goals, shrinking
from certgen.provers.counterexample.functions import Scalar
from certgen.provers.counterexample.goals import Observation
from certgen.provers.counterexample.shrinking import STEADY, Path
from certgen.provers.counterexample.trials import Trial, Trials

_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"]
_SMALL = 12
_FAR_SMALLER = 80
"""In halvings. A step that small is outweighed by any likely power of the others."""

Powers = Mapping[Variable, int]


def order_reached(trials: Trials, trial: Trial, seen: Observation, where: str) -> str | None:
    """Such as `the code is first order in h`."""
    if (error := goals.error_of(seen.part)) is None or not trial.functions:
        return None
    equations = (law.measured for law in trials.facts.laws if law.limit is None)
    is_evolving = any(any(call.orders) for call in walk.find(t.Apply, *equations))
    try:
        return (_of_a_step if is_evolving else _of_a_rule)(trials, trial, seen, error, where)
    except CertgenError:
        return None


def _of_a_rule(
    trials: Trials, trial: Trial, seen: Observation, error: Term, where: str
) -> str | None:
    path = dict.fromkeys(_grid_steps(trials, seen.part), 1)
    levels = shrinking.levels_of(path) if path else ()
    runs = (dict.fromkeys(path, level) for level in levels)
    growth = shrinking.steady_growth(list(_errors(trials, trial, runs, error, seen)))
    if growth is None or not math.isclose(growth, round(growth), abs_tol=STEADY):
        return None
    names = (f"1/{spelling(v.name)}" if v.sort is Sort.INT else spelling(v.name) for v in path)
    return f"the code is {_in_words(-round(growth))} in {', '.join(names)}{where}"


def _of_a_step(
    trials: Trials, trial: Trial, seen: Observation, error: Term, where: str
) -> str | None:
    """Each step in turn is left far larger than the others, which shows one term of the error."""
    calls = walk.find(t.Apply, trials.entry.resolve(error), *(f.body for f in trials.facts.cells))
    steps = _steps_of_a_scheme(trials, seen.part, calls)
    free = Trials(_without_limits(trials.claim))
    found = [_leading_term(free, trial, steps, step, error, seen) for step in steps]
    if not found or None in found:
        return None
    terms = [dict(powers) for powers in dict.fromkeys(tuple(p.items()) for p in found if p)]
    size = "the error is " + " + ".join(f"O({_monomial(powers)})" for powers in terms)
    time_step = _time_step(steps, calls)
    words = time_step and _orders_of_a_scheme(terms, time_step, trials.entry.resolve(error))
    return f"the code is {words}{where}: {size}" if words else size + where


def _steps_of_a_scheme(trials: Trials, part: Term, calls: Sequence[t.Apply]) -> list[Variable]:
    if isinstance(part, t.BigO):
        named = shrinking.step_variables(trials, part)
    else:
        bounded = facts.at_most(trials.entry.resolve(part))
        named = list(walk.free_variables(bounded.right)) if bounded else []
    spacings = walk.find(Variable, *calls)
    return [v for v in named if v.sort is Sort.REAL and v in spacings]


def _without_limits(claim: Claim) -> Claim:
    """A limit on the time step has no bearing on the order, and would keep the steps alike."""

    def relaxed(term: Term) -> Term:
        limits = (part for part in walk.conjuncts(term) if facts.at_most(part))
        dropped = [p for p in limits if not walk.find(t.Apply, p) and not walk.find(t.Read, p)]
        return build.all_of(part for part in walk.conjuncts(term) if part not in dropped)

    return replace(
        claim, hypotheses=tuple(replace(h, term=relaxed(h.term)) for h in claim.hypotheses)
    )


def _leading_term(
    trials: Trials,
    trial: Trial,
    steps: Sequence[Variable],
    largest: Variable,
    error: Term,
    seen: Observation,
) -> Powers | None:
    base = {step: _SMALL if step == largest else _FAR_SMALLER for step in steps}
    runs = [base, *({**base, step: base[step] + 1} for step in steps)]
    sizes = list(_errors(trials, trial, iter(runs), error, seen))
    if len(sizes) < len(runs) or not all(sizes):
        return None
    powers = [float(gmpy2.log2(sizes[0] / size)) for size in sizes[1:]]
    if any(not math.isclose(power, round(power), abs_tol=STEADY) for power in powers):
        return None
    return dict(zip(steps, map(round, powers), strict=True))


def _time_step(steps: Sequence[Variable], calls: Sequence[t.Apply]) -> Variable | None:
    timed = (call for call in calls if "t" in call.function.arguments)
    times = (call.arguments[call.function.arguments.index("t")] for call in timed)
    return next((v for v in walk.find(Variable, *times) if v in steps), None)


def _orders_of_a_scheme(terms: Sequence[Powers], time_step: Variable, error: Term) -> str | None:
    """Only where each term of the truncation error is a power of one step.

    The truncation error is the error over the time step, unless the claim has divided by that.
    """
    quotients = (b for b in walk.find(t.Binary, error) if b.operator is Operator.DIV)
    excess = not any(time_step in walk.free_variables(b.right) for b in quotients)
    words = []
    for powers in terms:
        own = {step: power - excess * (step == time_step) for step, power in powers.items()}
        match [(step, power) for step, power in own.items() if power]:
            case [(step, power)]:
                words.append(f"{_in_words(power)} in {spelling(step.name)}")
            case []:
                return "not consistent with the equation"
            case _:
                return None
    return " and ".join(words)


def _monomial(powers: Powers) -> str:
    def raised(sign: int) -> list[str]:
        sizes = ((spelling(step.name), power * sign) for step, power in powers.items())
        return [name if power == 1 else f"{name}^{power}" for name, power in sizes if power > 0]

    return "/".join(["*".join(raised(1)) or "1", *raised(-1)])


def _in_words(order: int) -> str:
    if order <= 0:
        return "not convergent"
    return f"of order {order}" if order > len(_ORDINALS) else f"{_ORDINALS[order - 1]} order"


def _grid_steps(trials: Trials, part: Term) -> list[Variable]:
    """The steps of an explicit bound: what it shares with the spacing of the samples."""
    if isinstance(part, t.BigO):
        return shrinking.step_variables(trials, part)
    bounded = facts.at_most(trials.entry.resolve(part))
    bound = (
        [v for v in walk.free_variables(bounded.right) if v in trials.chooser.variables]
        if bounded
        else []
    )
    calls = walk.find(
        t.Apply, trials.entry.resolve(part), *(fact.body for fact in trials.facts.cells)
    )
    products = [
        b
        for b in walk.find(t.Binary, *calls)
        if b.operator is Operator.MUL and walk.find(t.Promote, b)
    ]
    spacings = [v for v in walk.find(Variable, *products) if v in bound and v.sort is Sort.REAL]
    if walk.find(t.Integral, part):
        return [] if spacings else [v for v in bound if v.sort is Sort.INT]
    unused = [v for v in bound if v not in (*trials.claim.constants, *walk.find(Variable, *calls))]
    return spacings or [v for v in unused if v.sort is Sort.REAL]


def _errors(
    trials: Trials, trial: Trial, runs: Iterator[Path], error: Term, seen: Observation
) -> Iterator[Scalar]:
    """Each run says how often each step is halved. The equations keep their coefficients."""
    laws = trials.laws(trial.scalars)
    general = list(laws.solutions(laws.polynomials(trials.degree + 2), bounded=False))
    equations = [law.measured for law in trials.facts.laws if law.limit is None]
    coefficients = set(walk.find(Variable, *equations))
    coefficients -= set(walk.find(Variable, *walk.find(t.Apply, *equations)))
    held = [variable for variable in trials.chooser.variables if variable in coefficients]
    for halvings in runs if general else ():
        start = replace(trial, functions=general[-1])
        moved = shrinking.moved_along(trials, start, halvings, 1, held)
        if moved and (run := trials.start(moved, bounded=False)):
            yield from run.execute(lambda scene: abs(scene.value(error, seen.at)))[:1]
