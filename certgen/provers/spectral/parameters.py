"""Chooses values for a claim's scalars that meet its hypotheses."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from math import floor, log2

import gmpy2

from certgen import tree
from certgen.contract import build, walk
from certgen.contract import terms as t
from certgen.errors import UnsupportedError
from certgen.evaluator.domains import Exact
from certgen.provers.spectral.experiment import Experiment, Sample, holds
from certgen.provers.spectral.goals import SolverGoal
from certgen.provers.spectral.hints import Sign

_MOST_ATTEMPTS = 2000
_PRIME_BITS = (10, 20)
"""Small primes keep closed forms easy to read off, and large ones fit in narrow ranges."""
_NOT_SCALAR = t.Forall | t.Vector | t.Apply | t.Integral | t.Solves | t.BigO


@dataclass(frozen=True)
class Wish:
    """Other reals are positive and near 1, as far as the hypotheses let them be."""

    signs: Mapping[t.Term, Sign] = field(default_factory=dict)
    """These are binding."""
    sizes: Mapping[t.Term, float] = field(default_factory=dict)
    variant: int = 0


class Parameters:
    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        entry = experiment.entry
        facts = map(entry.resolve, experiment.claim.facts)
        scalar_facts = [fact for fact in facts if _is_scalar(fact)]
        scalars = [entry.resolve(scalar) for scalar in experiment.goal.scalars]
        reads = [read for read in walk.find(t.Read, *scalar_facts, *scalars) if _is_constant(read)]
        self._unknowns: list[t.Term] = [*experiment.variables, *reads]
        self._facts = {fact: self._unknowns_in(fact) for fact in scalar_facts}
        self.in_goal = self._unknowns_in(*scalars)
        self.definitions = self._definitions()
        """What the equalities among the hypotheses give some unknowns as."""
        free = [unknown for unknown in self._unknowns if unknown not in self.definitions]
        self.order = [*sorted(free, key=lambda u: not _is_whole(u)), *self.definitions]
        """Each comes after those that define it."""
        numbers = (abs(number.value) for number in walk.find(t.Number, *self._facts))
        self._landmarks = sorted({number for number in numbers if 2.0**-900 < number < 2.0**900})
        self._attempts = 0
        axes = experiment.goal.solves.axes if isinstance(experiment.goal, SolverGoal) else ()
        self.differences = [
            length
            for length in (entry.resolve(axis.length) for axis in axes)
            if isinstance(length, t.Binary) and length.operator is t.Operator.SUB
        ]
        """The lengths of axes that are given as `b - a`."""

    @property
    def reals(self) -> list[t.Term]:
        return [unknown for unknown in self.order if not _is_whole(unknown)]

    @property
    def integers(self) -> list[t.Term]:
        return [unknown for unknown in self.order if _is_whole(unknown)]

    def generic(self) -> Sample:
        sample = self.sample(Wish())
        if sample is None:
            span = self._experiment.claim.span
            raise UnsupportedError(
                "found no values of the parameters that meet the hypotheses", span
            )
        return reduce(self._with_generic_length, self.differences, sample)

    def _with_generic_length(self, sample: Sample, length: t.Binary) -> Sample:
        """Closed forms have `b - a` in them, so that gets the prime of `b`."""
        if not {length.left, length.right} <= sample.primes.keys():
            return sample
        start, end = (Fraction(sample.values[term]) for term in (length.right, length.left))
        size, prime = _prime_near(float(end - start), _PRIME_BITS[0], set(sample.primes.values()))
        values = self.with_value(sample, length.left, start + size).values
        moved = Sample(values, {**sample.primes, length.left: prime})
        return moved if self.admits(moved) else sample

    def sample(self, wish: Wish) -> Sample | None:
        self._attempts = 0
        free = (unknown for unknown in wish.signs if unknown not in self.definitions)
        if not all(self._extend(Sample({}), [unknown], wish) for unknown in free):
            return None
        constrained = [u for u in self.order if any(u in used for used in self._facts.values())]
        constrained.sort(
            key=lambda u: (u in self.definitions, u in self.definitions or u not in wish.signs)
        )
        sample: Sample | None = Sample({})
        for group in (*([u] for u in self.order if u not in constrained), constrained):
            sample = sample and self._extend(sample, group, wish)
        return sample

    def signs(self, unknown: t.Term) -> tuple[Sign, ...]:
        """Those that the hypotheses were seen to allow."""
        return tuple(sign for sign in Sign if self.sample(Wish({unknown: sign})))

    def with_definitions(self, unknowns: set[t.Term]) -> set[t.Term]:
        """These, and the unknowns that define them."""
        for unknown, term in reversed(self.definitions.items()):
            unknowns = unknowns | self._unknowns_in(term) if unknown in unknowns else unknowns
        return unknowns

    def admits(self, sample: Sample) -> bool:
        scene = self._experiment.scene(sample)
        return all(holds(scene, fact) for fact in self._facts)

    def with_value(self, sample: Sample, unknown: t.Term, value: Exact) -> Sample:
        """The unknowns that are defined from it follow."""
        values = {**sample.values, unknown: value}
        for defined, term in self.definitions.items():
            values[defined] = self._experiment.scene(Sample(values)).value(term)
        return Sample(values)

    def _extend(self, sample: Sample, rest: list[t.Term], wish: Wish) -> Sample | None:
        if not rest:
            return sample
        unknown, known = rest[0], {*sample.values, rest[0]}
        due = [fact for fact, used in self._facts.items() if unknown in used and known >= used]
        for value, prime in self._candidates(sample, unknown, wish):
            if wish.signs.get(unknown, sign_of(value)) is not sign_of(value):
                continue
            self._attempts += bool(due)
            if self._attempts > _MOST_ATTEMPTS:
                return None
            primes = {**sample.primes, unknown: prime} if prime else sample.primes
            longer = Sample({**sample.values, unknown: value}, primes)
            if all(holds(self._experiment.scene(longer), fact) for fact in due) and (
                found := self._extend(longer, rest[1:], wish)
            ):
                return found
        return None

    def _candidates(
        self, sample: Sample, unknown: t.Term, wish: Wish
    ) -> Iterator[tuple[Exact, int]]:
        """Values in order of preference, each with its prime or with 0."""
        if unknown in self.definitions:
            scene, term = self._experiment.scene(sample), self.definitions[unknown]
            if holds(scene, t.Compare(tree.Relation.EQ, term, term)):
                yield scene.value(term), 0
        elif _is_whole(unknown):
            yield from ((value, 0) for value in self._whole_numbers(unknown, wish.variant))
        else:
            spread = 1.3 + 0.45 * ((len(sample.primes) + wish.variant) % 4)
            between = ((a + b) / 2 for a, b in itertools.pairwise([Fraction(0), *self._landmarks]))
            beyond = (landmark * 1.5 for landmark in self._landmarks[-1:])
            powers = (spread * 4.0 ** (side * step) for step in range(12) for side in (-1, 1))
            targets = [
                wish.sizes.get(unknown, 1) * spread,
                *map(float, between),
                *map(float, beyond),
                *powers,
            ]
            if wished := wish.sizes.get(unknown):
                edges = (float(x) * side for x in self._landmarks for side in (0.99, 1.01))
                targets[1:] = sorted([*edges, *targets[1:]], key=lambda x: abs(log2(x / wished)))
            for sign, bits, target in itertools.product((1, -1), _PRIME_BITS, targets):
                value, prime = _prime_near(target, bits, set(sample.primes.values()))
                yield sign * value, prime
            ends = (sign * landmark for landmark in self._landmarks for sign in (1, -1))
            yield from ((value, 0) for value in (*ends, Fraction(0)))

    def _whole_numbers(self, unknown: t.Term, variant: int) -> list[int]:
        near = (s * int(x) + step for x in self._landmarks for step in (0, 1, -1) for s in (1, -1))
        usual = [1, 0, -1, 2]
        name = unknown.name if isinstance(unknown, t.Variable) else ""
        type = (
            unknown.type if isinstance(unknown, t.Read) else self._experiment.entry.types.get(name)
        )
        values = dict.fromkeys([*usual[variant % len(usual) :], *usual, *near])
        return [
            v for v in values if not isinstance(type, tree.IntType) or type.min <= v <= type.max
        ]

    def _unknowns_in(self, *roots: t.Term) -> set[t.Term]:
        leaves = (*walk.find(t.Variable, *roots), *walk.find(t.Read, *roots))
        return {leaf for leaf in leaves if leaf in self._unknowns}

    def _definitions(self) -> dict[t.Term, t.Term]:
        found: dict[t.Term, t.Term] = {}
        for fact in self._facts:
            if isinstance(fact, t.Compare) and fact.relation is tree.Relation.EQ:
                for unknown, term in ((fact.left, fact.right), (fact.right, fact.left)):
                    is_used = unknown in self._unknowns_in(term, *found.values())
                    if unknown in self._unknowns and unknown not in found and not is_used:
                        found[unknown] = term
                        break
        return found


def sign_of(value: Exact) -> Sign:
    return Sign.POSITIVE if value > 0 else Sign.NEGATIVE if value < 0 else Sign.ZERO


def _prime_near(target: float, bits: int, taken: set[int]) -> tuple[Fraction, int]:
    """A prime that is not `taken`, times a power of two."""
    scale = Fraction(2) ** (floor(log2(target)) - bits)
    prime = int(gmpy2.next_prime(int(target / scale)))
    while prime in taken:
        prime = int(gmpy2.next_prime(prime))
    return prime * scale, prime


def _is_whole(term: t.Term) -> bool:
    return build.sort_of(term) is t.Sort.INT


def _is_constant(read: t.Read) -> bool:
    return walk.is_on_entry(read) and not walk.free_variables(read)


def _is_scalar(fact: t.Term) -> bool:
    if any(isinstance(node, _NOT_SCALAR) for node in walk.descendants(fact)):
        return False
    return walk.is_on_entry(fact) and all(map(_is_constant, walk.find(t.Read, fact)))
