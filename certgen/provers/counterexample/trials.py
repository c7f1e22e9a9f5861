"""Complete inputs that are confirmed to meet every hypothesis of a claim."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from certgen import tree
from certgen.contract import terms as t
from certgen.contract import walk
from certgen.contract.model import Claim
from certgen.errors import UnsupportedError
from certgen.evaluator.domains import PRECISE, Exact
from certgen.evaluator.faults import Limits, UndefinedBehaviour
from certgen.evaluator.run import Run, Runner
from certgen.evaluator.scene import Bound
from certgen.evaluator.start import Cell, Inputs, noise
from certgen.provers.counterexample.facts import facts_of
from certgen.provers.counterexample.functions import Scalar
from certgen.provers.counterexample.laws import Functions, Laws
from certgen.provers.counterexample.styles import Style, styles
from certgen.provers.counterexample.values import CellKey, ScalarChooser, choose_cells

_LIMITS = Limits(steps=1_500_000)
_HIGHEST_DEGREE = 20
_SEEDS = 3
_FUNCTIONS_WHEN_COSTLY = 2


@dataclass(frozen=True, slots=True)
class Trial:
    style: Style
    scalars: Bound
    functions: Functions
    seed: int = 0


class Trials:
    """Use it inside `PRECISE.arithmetic()`."""

    def __init__(self, claim: Claim, limits: Limits = _LIMITS) -> None:
        stated = tuple(extent for extent in claim.extents if not extent.is_guess)
        self.claim = claim
        self.runner = Runner(replace(claim, extents=stated), limits=limits)
        self.entry = self.runner.entry
        self.facts = facts_of(claim, self.entry)
        self._plain = self.runner.start(Inputs.random({}, 0)).entry
        self.chooser = ScalarChooser(self._plain, self.entry, self.facts.scalar)
        exponents = (n for order in walk.find(t.OrderTerm, claim.goal) for _, n in order.steps)
        wanted = max(exponents, default=0) + max(
            (sum(a.orders) for a in walk.find(t.Apply, claim.goal)), default=0
        )
        self.degree = min(
            _HIGHEST_DEGREE, max([2, wanted, *(f.smoothness for f in claim.functions)])
        )

    def __iter__(self) -> Iterator[Trial]:
        """Those that are promising. `start` decides whether each meets the hypotheses."""
        seen: list[object] = []
        for style in styles(self.claim, self.entry, self.chooser.variables):
            scalars = self.chooser.choose(style.preferred, style.at_edges)
            if scalars is None or (key := (scalars, style.amplitude, style.at_edges)) in seen:
                continue
            seen.append(key)
            if not self.claim.functions:
                seeds = [0] if style.is_costly else range(len(seen) * _SEEDS)[-_SEEDS:]
                yield from (Trial(style, scalars, {}, seed) for seed in seeds)
                continue
            for seed, functions in enumerate(self._functions(scalars, style)):
                yield self._tightened(Trial(style, scalars, functions, seed))

    def laws(self, scalars: Bound) -> Laws:
        return Laws(self.facts.laws, self.claim.functions, self._plain, scalars)

    def _functions(self, scalars: Bound, style: Style) -> Iterator[Functions]:
        laws = self.laws(scalars)
        polynomials = list(laws.solutions(laws.polynomials(self.degree)))
        yield from (
            polynomials[-_FUNCTIONS_WHEN_COSTLY:]
            if style.is_costly
            else map(self._plainer, polynomials)
        )
        sizes = [value for value in scalars.values() if isinstance(value, int) and value > 3]
        modes = [1] if style.is_costly else [1, *(m for n in sizes for m in (n - 2, n // 2))]
        lines = laws.polynomials(1)
        for mode in dict.fromkeys(modes):
            solutions = laws.solutions([*lines, *laws.waves(mode)])
            wavy = [one for one in solutions if any(f.has_wave for f in one.values())]
            yield from wavy[:1] + wavy[1:][-_FUNCTIONS_WHEN_COSTLY:]

    def _plainer(self, functions: Functions) -> Functions:
        """`x^4` for `x^4/24`, unless an equation has a constant term."""
        sizes = [abs(c) for function in functions.values() for c in function.terms.values()]
        scaled = (
            {name: f.scaled(1 / min(sizes)) for name, f in functions.items()}
            if sizes
            else functions
        )
        sources = (law for law in self.facts.laws if law.limit is None)
        return scaled if all(_is_homogeneous(law.measured) for law in sources) else functions

    def _tightened(self, trial: Trial) -> Trial:
        """Each bound that is a free constant at its least, and the functions within the others."""
        laws = self.laws(trial.scalars)
        bounds = [(law, laws.highest(law, trial.functions)) for law in self.facts.laws if law.limit]
        least: dict[str, Scalar] = {}
        for law, highest in bounds:
            if isinstance(law.limit, t.Variable) and law.limit in self.claim.constants:
                needed = highest + law.is_strict * (abs(highest) + 1) / 2**20
                least[law.limit.name] = max(
                    least.get(law.limit.name, -math.inf), PRECISE.number(needed)
                )
        if not self.chooser.allow({**trial.scalars, **least}):
            least = {}
        laws = laws.with_scalars(least)
        room = [
            laws.value(law.limit) / highest for law, highest in bounds if law.limit and highest > 0
        ]
        scale = min((one for one in room if one > 0), default=1)
        functions = {name: f.scaled(scale) for name, f in trial.functions.items()}
        return replace(trial, scalars=laws.scalars, functions=functions)

    def start(self, trial: Trial, bounded: bool = True) -> Run | None:
        """None unless the hypotheses hold. Without `bounded`, functions may pass their bounds."""
        laws = self.laws(trial.scalars)
        if not bounded:
            laws = replace(laws, laws=[law for law in laws.laws if law.limit is None])
        if not laws.hold(trial.functions):
            return None
        try:
            run = self.runner.start(self._inputs(trial))
            is_allowed = all(run.entry.value(fact) for fact in self.facts.finite)
        except UndefinedBehaviour as fault:
            raise UnsupportedError(f"in a hypothesis, {fault.message}", self.claim.span) from None
        return run if is_allowed else None

    def _inputs(self, trial: Trial) -> Inputs:
        types = {array.name: array.type for array in self.entry.arrays}

        def free(key: CellKey, type: tree.Scalar) -> Exact:
            value = round(noise(trial.seed, key) * 16) / 16 or 1
            if isinstance(type, tree.IntType):
                return min(type.max, round(abs(value) * 3))
            return PRECISE.number(value * trial.style.amplitude)

        def inputs(decided: Mapping[CellKey, Scalar]) -> Inputs:
            def cell(at: Cell) -> Exact:
                key = at.name, (*at.home.path, at.position)
                return decided[key] if key in decided else free(key, at.type)

            def stream(number: int, index: int) -> Exact:
                key = self.entry.streams[number].name, (index,)
                return decided[key] if key in decided else free(key, tree.Precision.DOUBLE)

            return Inputs(trial.scalars, cell, stream, trial.functions)

        scene = self.runner.start(inputs({})).entry
        return inputs(
            choose_cells(
                scene, self.facts.cells, lambda key: free(key, types[key[0]]), trial.style.at_edges
            )
        )


def _is_homogeneous(term: t.Term) -> bool:
    match term:
        case t.Binary(t.Operator.ADD | t.Operator.SUB, left, right):
            return _is_homogeneous(left) and _is_homogeneous(right)
        case t.Number(value):
            return value == 0
    return bool(walk.find(t.Apply, term))
