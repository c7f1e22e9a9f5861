"""Finds the transforms and the solvers in code with no contract.

The function is run at small sizes, with each integer tried as a size, a sign or a flag. What looks
like a transform or a diagonal gets a contract, which the spectral prover then tries.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from certgen import ctype, tree
from certgen.contract import layout
from certgen.errors import CertgenError, UnsupportedError
from certgen.evaluator.domains import PRECISE
from certgen.evaluator.faults import LimitReached, UndefinedBehaviour
from certgen.frontend.load import Loaded
from certgen.frontend.model import Subject
from certgen.inference.drafts import Outcome, draft_of, tried
from certgen.inference.model import Finding, placed
from certgen.inference.recording import Recorder
from certgen.inference.screening import Guess, Screening
from certgen.inference.settings import LARGER, SIZES, SMALL_SIZES, Setting, settings

_MOST_INTEGERS = 5
_LARGEST_GUESSED = 128
_MOST_DRAFTS = 6
_MOST_OVERRUNS = 6


def find(loaded: Loaded, function: str, overrides: Mapping[str, int]) -> Finding | None:
    subject = loaded.subject(function)
    if any(annotation.label is not None for annotation in subject.annotations):
        return None
    types = (layout.decayed(parameter.type) for parameter in subject.parameters)
    takes_arrays = any(isinstance(type, ctype.Pointer) for type in types)
    places = [True] if subject.starts_program else [False] if takes_arrays else [False, True]
    searches = (_Search(loaded, function, in_body, overrides) for in_body in places)
    return next(filter(None, (search.finding() for search in searches)), None)


class _Search:
    def __init__(
        self, loaded: Loaded, function: str, in_body: bool, overrides: Mapping[str, int]
    ) -> None:
        self._loaded = loaded
        self._function = function
        self._recorder = Recorder(loaded, function, in_body)
        self._subject: Subject = self._recorder.subject
        self._overrides = overrides
        self._nearest: list[tuple[Guess, Setting]] = []
        self._faults: list[tuple[UndefinedBehaviour, Setting]] = []
        self._ran = False
        self._too_long: set[frozenset[str]] = set()
        self._overruns = 0
        self._mixes = False
        self._is_stencil = False

    def finding(self) -> Finding | None:
        """A line of a large size is guessed at a small one, and only tried at its own."""
        large = [n for n in self._recorder.integers if self._overrides.get(n, 0) > _LARGEST_GUESSED]
        if len(large) == 1:
            small = {**self._overrides, large[0]: SIZES[0][0]}
            search = _Search(self._loaded, self._function, self._recorder.in_body, small)
            guessed = search._best_outcomes()
            with suppress(CertgenError):
                drafts = [o.draft for o in guessed if o.holds and len(o.draft.guess.shape) == 1]
                moved = {large[0]: self._overrides[large[0]]}
                outcomes = [tried(replace(d, instance={**d.instance, **moved})) for d in drafts]
                if len(outcomes) == len(guessed) > 0 and all(o.holds for o in outcomes):
                    return self._finding(outcomes)
        if outcomes := self._best_outcomes():
            return self._finding(outcomes)
        is_plain = len(self._recorder.integers) < 2 or self._subject.starts_program
        return self._undefined() if self._faults and not self._ran and is_plain else None

    def _best_outcomes(self) -> list[Outcome]:
        integers = [] if self._subject.starts_program else self._recorder.integers[:_MOST_INTEGERS]
        states = set(integers) - {parameter.name for parameter in self._subject.parameters}
        for sizes in (*SIZES, *SMALL_SIZES) if integers else SIZES[:1]:
            if sizes in SMALL_SIZES and not self._too_long:
                break
            for setting in settings(integers, states, sizes, self._overrides):
                if outcomes := self._try(setting):
                    return outcomes
                if self._is_stencil or self._overruns > _MOST_OVERRUNS:
                    break
            if self._is_stencil or not (self._mixes or self._faults or self._too_long):
                return []
        self._nearest.sort(key=lambda pair: (not pair[0].is_solver, round(pair[0].error, 1)))
        return [o for guess, at in self._nearest[:1] for o in self._outcomes([guess], at)]

    def _undefined(self) -> Finding:
        fault, setting = self._faults[0]
        at = "".join(f" at {name} = {value}" for name, value in setting.values.items())
        meaning = f"undefined behaviour{at}: {fault.message} ({fault.span})"
        return Finding(self._function, self._subject.span, meaning, fault.notes)

    def _try(self, setting: Setting) -> list[Outcome]:
        """With generic reals, and then with each real taken for a sign."""
        is_large = any(size > SMALL_SIZES[0][0] for size in setting.sizes.values())
        if is_large and frozenset(setting.sizes) in self._too_long:
            return []
        outcomes = self._outcomes(self._exact_guesses(setting), setting)
        reals = [p.name for p in self._subject.parameters if isinstance(p.type, tree.Precision)]
        if outcomes or not self._mixes or len(reals) != 1:
            return outcomes
        signed = replace(setting, units=(reals[0],))
        return self._outcomes(self._exact_guesses(signed), signed)

    def _exact_guesses(self, setting: Setting) -> list[Guess]:
        try:
            with PRECISE.arithmetic():
                recording = self._recorder.record(setting.values, setting.units)
        except UndefinedBehaviour as fault:
            self._faults.append((fault, setting))
            return []
        except LimitReached:
            self._overruns += 1
            self._too_long.add(frozenset(setting.sizes))
            return []
        except UnsupportedError:
            return []
        screening = Screening(recording, setting.sizes)
        with np.errstate(all="ignore"):  # An unstable run may overflow.
            guesses = list(screening.guesses())
        self._ran = True
        self._mixes |= screening.mixes
        self._is_stencil |= screening.is_local and not self._mixes
        self._nearest += [(guess, setting) for guess in guesses if not guess.is_exact]
        return sorted((guess for guess in guesses if guess.is_exact), key=_preference)

    def _outcomes(self, guesses: Sequence[Guess], setting: Setting) -> list[Outcome]:
        """A solver may have several outputs. Any other function gets its first meaning."""
        outcomes: list[Outcome] = []
        for guess in guesses[:_MOST_DRAFTS]:
            if outcomes and not _is_further_output(guess, outcomes):
                continue
            with suppress(CertgenError):
                draft = draft_of(self._loaded, self._function, guess, setting, len(outcomes))
                outcomes += [tried(draft)] if draft else []
        return self._at_larger_size(outcomes, setting)

    def _at_larger_size(self, outcomes: list[Outcome], setting: Setting) -> list[Outcome]:
        if len(setting.sizes) != 1 or not outcomes or len(outcomes[0].draft.guess.shape) != 1:
            return outcomes
        ((name, size),) = setting.sizes.items()
        if name in self._overrides or size not in LARGER or not any(o.holds for o in outcomes):
            return outcomes
        instance = setting.values | {name: LARGER[size]}
        with suppress(CertgenError):
            larger = [tried(replace(outcome.draft, instance=instance)) for outcome in outcomes]
            lost = [new for old, new in zip(outcomes, larger, strict=True) if old.holds > new.holds]
            if not lost:
                pairs = zip(outcomes, larger, strict=True)
                return [replace(new, caveat=new.caveat or old.caveat) for old, new in pairs]
            caveat = f"not at {name} = {LARGER[size]}: {lost[0].caveat}"
            return [replace(outcomes[0], caveat=caveat), *outcomes[1:]]
        return outcomes

    def _finding(self, outcomes: Sequence[Outcome]) -> Finding:
        held = [outcome for outcome in outcomes if outcome.holds]
        notes = [note for outcome in outcomes for note in outcome.notes]
        instance = ", ".join(f"{name} = {n}" for name, n in outcomes[0].draft.instance.items())
        notes += [f"tried at {instance}"] if instance and not held else []
        meaning = "; and ".join(outcome.words for outcome in outcomes)
        clauses = placed([clause for outcome in held for clause in outcome.draft.clauses])
        return Finding(self._function, self._subject.span, meaning, tuple(notes), *clauses)


def _preference(guess: Guess) -> tuple[int, ...]:
    """Solvers first, then what was not all zeros, then what spans the most of the body."""
    is_blank = not any(node.value for lane in guess.input.parts for node in lane.nodes)
    lines = -(guess.end.line or 0), guess.start.line or 0
    return (
        not guess.is_solver,
        is_blank,
        *lines,
        len(guess.shape),
        guess.is_solver and len(guess.input.parts),
    )


def _is_further_output(guess: Guess, outcomes: Sequence[Outcome]) -> bool:
    earlier = [outcome.draft.guess for outcome in outcomes]
    known = {lane.template for other in earlier for lane in other.output.parts}
    return (
        guess.is_solver
        and guess.end.line is None
        and guess.input is earlier[0].input
        and known.isdisjoint(lane.template for lane in guess.output.parts)
    )
