"""Writes the contract for a guess, and has the spectral prover try it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle

import sympy

from certgen import tree
from certgen.contract import terms as t
from certgen.contract.claims import claims_of
from certgen.contract.model import Claim
from certgen.contract.printing import show
from certgen.errors import UnsupportedError
from certgen.evaluator.domains import PRECISE
from certgen.frontend.load import Loaded
from certgen.inference import wording
from certgen.inference.equations import equation_of
from certgen.inference.model import placed
from certgen.inference.screening import Guess
from certgen.inference.settings import Setting
from certgen.inference.wording import Meaning, Names
from certgen.provers.conventions import revised
from certgen.provers.interface import Found, Refuted
from certgen.provers.spectral import chains, presentation
from certgen.provers.spectral.experiment import Experiment, Signal
from certgen.provers.spectral.formulas import Notation
from certgen.provers.spectral.goals import goal_of
from certgen.provers.spectral.hints import Hints
from certgen.provers.spectral.parameters import Parameters
from certgen.provers.spectral.prover import Spectral
from certgen.provers.spectral.study import Study
from certgen.statement.conditions import requires_of


@dataclass(frozen=True)
class Draft:
    """A contract with one claim."""

    loaded: Loaded
    function: str
    guess: Guess
    names: Names
    instance: Mapping[str, int]
    meaning: Meaning
    requires: tuple[str, ...] = ()

    @property
    def clauses(self) -> Iterator[tuple[int | None, str]]:
        """Each with the line that it stands before, or None for before the function."""
        guess, names = self.guess, self.names
        if self.instance:
            yield (
                None,
                f"instance {', '.join(f'{name} = {n}' for name, n in self.instance.items())};",
            )
        yield from ((None, clause) for clause in self.requires)
        given = guess.input.declaration(names.input, names.letters, guess.shape)
        found = guess.output.declaration(names.output, names.letters, guess.output_shape)
        if given is None or found is None:
            raise UnsupportedError("the cells are not evenly spaced")
        yield guess.start.line, f"input {given};"
        yield guess.end.line, f"output {found};"
        yield guess.end.line, self.meaning.clause

    def claim(self) -> Claim:
        before, inside = placed(list(self.clauses))
        claims = claims_of(self.loaded.subject(self.function, before, inside), {})
        claim = next(claim for claim in claims if claim.name == self.names.claim)
        if claim.obstacle:
            raise claim.obstacle
        return claim


@dataclass(frozen=True)
class Outcome:
    draft: Draft
    holds: bool
    notes: tuple[str, ...]
    caveat: str = ""
    """How the code differs from the meaning."""

    @property
    def words(self) -> str:
        words = self.draft.meaning.words + (f"; but {self.caveat}" if self.caveat else "")
        return words if self.holds else f"nearest meaning: {words}"


def draft_of(
    loaded: Loaded, function: str, guess: Guess, setting: Setting, number: int
) -> Draft | None:
    """`number` tells several outputs of one function apart, from 0."""
    names = _names(loaded, function, guess, number)
    units = tuple(f"requires {name} == 1;" for name in setting.units)
    measuring = Meaning("", _any_clause(guess, names))
    stand_in = Draft(loaded, function, guess, names, setting.values, measuring, units)
    with PRECISE.arithmetic():
        study = _study(stand_in.claim())
        if guess.is_solver and (lengths := _differences(study)):
            measuring = Meaning("", _any_clause(guess, names, lengths))
            study = _study(replace(stand_in, meaning=measuring).claim())
        sizes = [(size.text, size.value) for size in guess.shape]
        notation = replace(
            study.notation, sizes=[] if sizes[0][0].isdigit() and guess.is_solver else sizes
        )
        if isinstance(guess.kind, tuple):
            equation = equation_of(study)
            if equation is None:
                return None
            spacings = sorted(
                set().union(*(length.free_symbols for length in equation.lengths)), key=str
            )
            requires = tuple(
                f"requires {wording.alone(p, notation.in_contract)} > 0;" for p in spacings
            )
            meaning = wording.solver(equation, guess.kind, names, notation)
            return replace(stand_in, meaning=meaning, requires=units + requires)
        found = chains.identify(study.observation, guess.kind)
        factor = study.reader.number(found[1]) if found else None
        is_half = guess.output_shape != guess.shape
        meaning = wording.transform(
            guess.kind, factor or sympy.Integer(1), guess.shape, is_half, names, notation
        )
        return replace(stand_in, meaning=meaning)


def tried(draft: Draft) -> Outcome:
    """Raises `UnsupportedError` if the prover cannot tell."""
    claim = draft.claim()
    result = Spectral().search(claim)
    if isinstance(result, Refuted):
        return _differing(draft, claim, result)
    assert isinstance(result, Found)
    requires = (
        *draft.requires,
        *(f"requires {fact};" for fact in requires_of(claim, revised(claim, result.frame))),
    )
    return Outcome(replace(draft, requires=requires), True, _chain_notes(claim, result.hints))


def _differing(draft: Draft, claim: Claim, refuted: Refuted) -> Outcome:
    """Code that fails only at extreme lengths gets a contract for a length of 1."""
    lines = [span for span in refuted.blame[:3] if span != claim.span]
    caveat = refuted.reason + (f" ({presentation.where(lines)})" if lines else "")
    arguments = refuted.witness.get("arguments")
    values = arguments.items() if isinstance(arguments, dict) else ()
    extreme = [(name, x) for name, x in values if isinstance(x, float) and not 0.01 < x < 100]
    at_one = tuple(clause.replace(" > 0;", " == 1;") for clause in draft.requires)
    if extreme and at_one != draft.requires:
        caveat = f"not at {extreme[0][0]} = {extreme[0][1]:.3g}: {caveat}"
        return replace(tried(replace(draft, requires=at_one)), caveat=caveat)
    return Outcome(draft, False, refuted.notes, caveat)


def _chain_notes(claim: Claim, hints: Hints) -> tuple[str, ...]:
    goal, terms = goal_of(claim), [parameter.term for parameter in hints.parameters]
    assert goal
    notation = presentation.notation_of(claim, goal, terms, hints.shape)
    return tuple(presentation.notes(chains.Chain(hints.chain, hints.lines), notation))


def _study(claim: Claim) -> Study:
    goal = goal_of(claim)
    assert goal
    experiment = Experiment(claim, goal)
    parameters = Parameters(experiment)
    trial = experiment.trial(parameters.generic(), Signal.random(0))
    if trial.fault:
        raise trial.fault
    return Study(experiment, parameters, trial)


def _differences(study: Study) -> list[str]:
    """Each `b - a` of two parameters that the output depends on. It may be an axis's length."""
    found = set()
    for node in study.trace.feeding if study.trace else ():
        ends = [o.source for o in node.operands if isinstance(o.source, t.Variable | t.Read)]
        if node.operation is tree.RealOp.SUB and len(set(ends)) == 2:
            found.add(" - ".join(show(end, study.experiment.claim.subject) for end in ends))
    return sorted(found)


def _any_clause(guess: Guess, names: Names, lengths: Sequence[str] = ("1",)) -> str:
    """Of the right kind, to measure the code with."""
    if isinstance(guess.kind, t.TransformKind):
        is_half, notation = guess.output_shape != guess.shape, Notation((), (), ())
        return wording.transform(
            guess.kind, sympy.Integer(1), guess.shape, is_half, names, notation
        ).clause
    parts = zip(wording.AXES, guess.kind, cycle(lengths), strict=False)
    axes = ", ".join(f"{x}: {boundary.value}({length})" for x, boundary, length in parts)
    return f"solves {names.claim}: {names.output} == {names.input} on {axes};"


def _names(loaded: Loaded, function: str, guess: Guess, number: int) -> Names:
    """They hide no name that the contract needs."""
    subject = loaded.subject(function)
    texts = [lane.template for lane in (*guess.input.parts, *guess.output.parts)]
    texts += [size.text for size in guess.shape]
    texts += [p.name for p in subject.parameters if isinstance(p.type, tree.Precision)]
    taken = {*re.findall(r"(?<![.\w])\w+", " ".join(texts)), *subject.program.globals}
    scalars = taken - {
        lane.template.partition("[")[0] for lane in (*guess.input.parts, *guess.output.parts)
    }

    def free(name: str, used: set[str]) -> str:
        return free(name + "_", used) if name in used else name

    given, found = ("g", "u") if guess.is_solver else ("a", "b")
    suffix = str(number + 1) if number else ""
    letters = [letter for letter in ("i", "j", "k", "m", "p", "q") if letter not in taken]
    letters += [free(f"i{axis}", taken) for axis in range(len(guess.shape))]
    return Names(free(given, scalars), free(found + suffix, scalars), letters, function + suffix)
