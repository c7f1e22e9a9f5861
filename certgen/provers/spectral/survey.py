"""Tries a claim over the whole range of its parameters. Call inside `PRECISE.arithmetic()`.

The checker takes the real parameters sign by sign, so that is how they are surveyed here.
"""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.errors import UnsupportedError
from certgen.evaluator.domains import PRECISE
from certgen.evaluator.extents import extents_of
from certgen.evaluator.scene import close
from certgen.evaluator.transforms import Mpc
from certgen.provers.spectral.experiment import Sample, Signal, Trial
from certgen.provers.spectral.goals import SolverGoal
from certgen.provers.spectral.hints import Sign
from certgen.provers.spectral.parameters import Wish, sign_of
from certgen.provers.spectral.study import Study
from certgen.provers.spectral.trace import Node
from certgen.tree import RealFn, RealOp, Relation

Signs = Mapping[t.Term, tuple[Sign, ...]]

_MOST_CASES = 81
_LARGEST_SURVEYED = 8192
"""Beyond this size, a run is too slow to spend on extreme values."""
_EXTREME_BITS = 70
_LARGE_BITS = 16
"""With no threshold to cross, more would only make a small pivot, as in `2 + a*h*h`, cancel."""
_RESONANT_MODES = 6
_PRODUCTS = (RealOp.MUL, RealOp.DIV, RealFn.NEG)
_CONDITIONS = {
    (Sign.POSITIVE, Sign.NEGATIVE, Sign.ZERO): None,
    (Sign.POSITIVE, Sign.NEGATIVE): Relation.NE,
    (Sign.POSITIVE, Sign.ZERO): Relation.GE,
    (Sign.NEGATIVE, Sign.ZERO): Relation.LE,
    (Sign.POSITIVE,): Relation.GT,
    (Sign.NEGATIVE,): Relation.LT,
}


@dataclass(frozen=True)
class Region:
    """Where the claim was seen to hold."""

    signs: Signs
    conventions: tuple[t.Term, ...]
    further_requires: tuple[t.Term, ...]
    trials: list[Trial]


def survey(study: Study) -> Region | Trial:
    """Or a failed trial, if no condition on signs makes the claim hold."""
    region = _lasting_region(study.pilot) if study.pilot else None
    if region and _is_inside(study.trial.sample, region.signs):
        return replace(region, trials=[study.trial])
    signs = {term: study.parameters.signs(term) for term in study.relevant}
    nonzero = [u for u in signs if Sign.ZERO in signs[u][1:] and u in _divisor_factors(study)]
    signs |= {term: signs[term][:-1] for term in nonzero}
    conventions = tuple(build.compare(Relation.NE, term, build.real(0)) for term in nonzero)
    trials = [study.trial]
    failures: list[Trial] = []
    for seed, sample in enumerate(_samples(study, signs), 1):
        trial = study.experiment.trial(sample, Signal.random(seed))
        (failures if trial.failed else trials).append(trial)
    for narrowed, conditions in _narrowings(signs):
        inside = [trial for trial in trials if _is_inside(trial.sample, narrowed)]
        if inside and not any(_is_inside(trial.sample, narrowed) for trial in failures):
            return Region(narrowed, conventions, conditions, inside)
    return _least_extreme(study, failures[0])


def _lasting_region(pilot: Study) -> Region | None:
    """The pilot's, if there the parameters change nothing that could vary with the size."""
    if pilot.trace is None or pilot.trace.has_threshold:
        return None
    region = survey(pilot)
    if isinstance(region, Trial):
        return None

    def traits(trial: Trial) -> object:
        response = trial.observation.response
        modes = response and (response.equation.dropped, f"{max(response.constants):.9g}")
        return modes, extents_of([trial.run])

    return region if all(traits(trial) == traits(pilot.trial) for trial in region.trials) else None


def _is_inside(sample: Sample, signs: Signs) -> bool:
    return all(sign_of(sample.values[term]) in allowed for term, allowed in signs.items())


def _narrowings(signs: Signs) -> list[tuple[Signs, tuple[t.Term, ...]]]:
    """With the conditions that give each, the widest first."""

    def options(term: t.Term) -> Iterator[tuple[tuple[Sign, ...], list[t.Term]]]:
        yield signs[term], []
        for kept, relation in _CONDITIONS.items():
            if relation and set(kept) < set(signs[term]):
                yield kept, [build.compare(relation, term, build.real(0))]

    choices = sorted(
        itertools.product(*map(options, signs)), key=lambda c: -sum(len(s) for s, _ in c)
    )
    return [
        (
            {term: kept for term, (kept, _) in zip(signs, choice, strict=True)},
            tuple(condition for _, conditions in choice for condition in conditions),
        )
        for choice in choices
    ]


def _samples(study: Study, signs: Signs) -> Iterator[Sample]:
    parameters, base = study.parameters, study.trial.sample
    cases = [
        dict(zip(signs, case, strict=True))
        for case in itertools.islice(itertools.product(*signs.values()), _MOST_CASES + 1)
    ]
    if len(cases) > _MOST_CASES:
        raise UnsupportedError(
            "too many real parameters may have either sign",
            study.experiment.claim.span,
            help="give their signs, as in `requires alpha > 0;`",
        )
    extremes = _extremes(study) if len(study.observation.input) <= _LARGEST_SURVEYED else []
    covered = {term: sign_of(base.values[term]) for term in signs} if extremes else None
    wishes = [Wish(case, variant=1) for case in cases if case != covered]
    wishes += [Wish(sizes=sizes, variant=i) for i, sizes in enumerate(extremes, 1)]
    samples = (sample for wish in wishes if (sample := parameters.sample(wish)))
    yield from (s for s in (*samples, *_resonances(study, base)) if _is_inside(s, signs))


def _extremes(study: Study) -> list[dict[t.Term, float]]:
    """All large, and all small. Where the code compares reals, also one against the rest."""
    free = [term for term in study.relevant if term in study.trial.sample.primes]
    branches = study.trace is None or bool(study.trace.compared)
    odd_ones = [None, *(free if branches and len(free) > 1 else ())] if free else []
    size = _EXTREME_BITS if branches else _LARGE_BITS
    return [
        {term: 2.0 ** (-bits if term == odd else bits) for term in free}
        for odd in odd_ones
        for bits in (size, -size)
    ]


def _least_extreme(study: Study, failed: Trial) -> Trial:
    """A failure at more everyday values, if there is one."""
    sizes = {term: abs(float(failed.sample.values[term])) for term in failed.sample.primes}
    signs = {term: sign_of(failed.sample.values[term]) for term in sizes}
    for power in (
        (0.05, 0.1, 0.2, 0.4, 0.7) if any(not 1e-9 < s < 1e9 for s in sizes.values()) else ()
    ):
        sample = study.parameters.sample(Wish(signs, {u: s**power for u, s in sizes.items()}))
        if sample and (trial := study.experiment.trial(sample, failed.signal)).failed:
            return trial
    return failed


def _resonances(study: Study, base: Sample) -> Iterator[Sample]:
    """For each coefficient and sign, a value at which the equation sends a low mode to zero."""
    goal, parameters = study.experiment.goal, study.parameters
    if not isinstance(goal, SolverGoal) or not all(map(walk.is_on_entry, goal.scalars)):
        return
    equation, operator = study.trial.response.equation, goal.solves.on_output
    lengths = [study.experiment.entry.resolve(axis.length) for axis in goal.solves.axes]
    in_lengths = {node for length in lengths for node in walk.descendants(length)}

    def symbol(sample: Sample, position: int) -> Mpc:
        scene = study.experiment.scene(sample)
        values = tuple((scene.value(d.coefficient), d.orders) for d in operator)
        return equation.symbol(values, equation.grid.modes[position])

    for term in (u for u in base.primes if u in parameters.in_goal and u not in in_lengths):
        value = base.values[term]
        found: dict[Sign, Sample] = {}
        doubled = parameters.with_value(base, term, 2 * value)
        for position in range(min(_RESONANT_MODES, len(equation.grid.modes))):
            here, there = symbol(base, position), symbol(doubled, position)
            if close(here, there) or close(there, 2 * here):
                continue
            root = ((there - 2 * here) / (there - here)).real * PRECISE.number(value)
            sample = parameters.with_value(base, term, root)
            if root and parameters.admits(sample) and symbol(sample, position) == 0:
                found.setdefault(sign_of(root), sample)
        yield from found.values()


def _divisor_factors(study: Study) -> set[t.Term]:
    """The parameters in each divisor that is a product of parameters and constants."""
    if study.trace is None:
        return set()
    factors: dict[Node, frozenset[t.Term] | None] = {}

    def factors_of(node: Node) -> frozenset[t.Term] | None:
        if isinstance(node.source, t.Variable | t.Read):
            return frozenset([node.source])
        return None if node.is_data else factors.get(node, frozenset())

    for node in (node for node in study.trace.everything if node in study.trace.decisive):
        parts = [factors_of(operand) for operand in node.operands]
        if any(part is None or part for part in parts):
            is_product = node.operation in (*_PRODUCTS, RealOp.POW) and None not in parts
            factors[node] = frozenset().union(*filter(None, parts)) if is_product else None
    return {term for divisor in study.trace.divisors for term in factors_of(divisor) or ()}
