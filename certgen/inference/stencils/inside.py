"""Finds the stencils and time steps that stand inside a body, and writes contracts for them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import sympy

from certgen.errors import UnsupportedError
from certgen.frontend.load import Loaded
from certgen.frontend.model import InMemory, InRegisters, Known, Subject
from certgen.inference.model import Finding, placed
from certgen.inference.stencils.body import Boundary, survey
from certgen.inference.stencils.confirming import finding_of
from certgen.inference.stencils.constants import Macros, constant_of
from certgen.inference.stencils.finder import MOST_OUTPUTS, proposal_for
from certgen.inference.stencils.forms import Expr
from certgen.inference.stencils.grids import Grid
from certgen.inference.stencils.sheet import Proposal, Sheet, show
from certgen.inference.stencils.windows import Window, window_of

_FEWEST_CELLS = 4
_FIRST_TRIP = "the contract is about the loop's first trip, from any smooth data"


class _BodySheet(Sheet):
    """Each `input` stands before its kernel, and all else with the claims after it."""

    def __init__(self, subject: Subject, values: Mapping[Expr, Expr]) -> None:
        super().__init__(subject)
        self.start = 0
        self.ends: dict[str, int] = {}
        self._values = values
        self._first: Boundary | None = None
        self._mentioned: set[str] = set()
        self._unnamed: dict[str, Expr] = {}
        self._inputs: dict[str, tuple[int, str]] = {}

    def turn_to(self, grid: Grid, start: int, end: Boundary, macros: Macros) -> None:
        """A hypothesis cannot speak of a variable that is assigned to, so it gets the value."""
        first = self._first = self._first or end
        self.start, self.ends[grid.output] = start, end.line
        usable = {
            *macros.reals,
            *(n for n, b in first.scoped.scope.items() if isinstance(b, Known)),
        }
        forms = grid.seen.arrays[grid.output].values()
        symbols = {s for form in forms for w in form.weights.values() for s in w.free_symbols}
        self._mentioned |= {*map(str, symbols)}
        self._unnamed |= {str(s): self._values.get(s, s) for s in symbols if str(s) not in usable}

    def quantified(self, name: str) -> str:
        """It may hide a counter, the time or the coordinates, of which no claim speaks."""
        bindings = (scoped.scope.get(name) for scoped in self.subject.annotations)
        is_variable = any(isinstance(b, InRegisters | InMemory) for b in bindings)
        return name if is_variable and name not in self._mentioned else self.free(name)

    def sample(
        self, array: str, cell: str, indices: Sequence[Expr], lengths: Sequence[Expr]
    ) -> str:
        name = self.free(re.sub(r"\W+", "_", array) + "_in")
        ranges = ", ".join(f"{i} < {show(n)}" for i, n in zip(indices, lengths, strict=True))
        declared = self.start, f"input {name}[{ranges}] = {cell};"
        if self._inputs.setdefault(array, declared)[1] != declared[1]:
            raise UnsupportedError(f"`{array}` is read in two ways")
        return f"{name}[{', '.join(map(str, indices))}]"

    def require(self, fact: str) -> None:
        """What is about the body's own constants just holds."""
        if any(word in self.constants for word in re.findall(r"\w+", fact)):
            super().require(fact)

    def placed(self, claims: Sequence[tuple[str, str]]) -> tuple[str, dict[int, str]]:
        clauses = [*self._inputs.values(), (min(self.ends.values()), self.text(()))]
        clauses += [(self.ends[output], f"{clause};") for output, clause in claims]
        return placed([(line, re.sub(r"\b\w+", self._spelt, text)) for line, text in clauses])

    def _spelt(self, word: re.Match[str]) -> str:
        return f"({show(self._unnamed[word[0]])})" if word[0] in self._unnamed else word[0]


def find(loaded: Loaded, function: str, overrides: Mapping[str, int]) -> Finding | None:
    """For a function whose sizes are its own."""
    subject = loaded.subject(function)
    if subject.parameters and not subject.starts_program:
        return None
    if any(annotation.label is not None for annotation in subject.annotations):
        return None
    if (found := survey(loaded, function)) is None or not found.kernels:
        return None
    definitions = {
        sympy.Symbol(name): constant_of(term) for name, term in found.definitions.items()
    }
    definitions = {name: value for name, value in definitions.items() if value is not None}
    values = {name: name.subs([*definitions.items()][::-1]) for name in definitions}
    values = {name: value for name, value in values.items() if value.is_number}
    sheet = _BodySheet(found.subject, values)
    proposals: dict[str, Proposal] = {}
    stencils = []
    for kernel in found.kernels[:MOST_OUTPUTS]:
        with suppress(UnsupportedError):
            window = window_of(kernel, found.macros, values)
            grid = _plainest(window, definitions, found.subject)
            is_late = window.start > min(sheet.ends.values(), default=window.start)
            if not grid or grid.main in stencils or window.output in proposals or is_late:
                continue
            stencils.append(grid.main)
            sheet.turn_to(grid, window.start, kernel.end, found.macros)
            if proposal := proposal_for(grid, sheet):
                proposals[window.output] = _on_first_trip(proposal, kernel.first_trip)
    meant = {output: p for output, p in proposals.items() if p.goals or p.caveats}
    return finding_of(loaded, sheet, meant or proposals) if proposals else None


def _plainest(window: Window, definitions: Mapping[Expr, Expr], subject: Subject) -> Grid | None:
    """The one with a claim and a named spacing, for which the fewest symbols are written out."""
    ranked = []
    for grid in _grids(window, definitions):
        with suppress(UnsupportedError):
            proposal = proposal_for(grid, Sheet(subject))
            weights = (w for weights in grid.main.values() for w in weights.values())
            has_spacing = any(sympy.denom(weight).free_symbols for weight in weights)
            rank = (not (proposal and proposal.goals), not has_spacing)
            if not any(rank):
                return grid
            ranked.append((rank, grid))
    named = [pair for pair in ranked if not pair[0][1]]
    return min(named or ranked, key=lambda pair: pair[0], default=(None, None))[1]


def _grids(window: Window, definitions: Mapping[Expr, Expr]) -> Iterator[Grid]:
    """Each with one more symbol written out, from the latest, as long as others remain."""
    written: dict[Expr, Expr] = {}
    while grid := window.grid(written):
        yield grid
        used = {
            s for weights in grid.main.values() for w in weights.values() for s in w.free_symbols
        }
        derived = [s for s in definitions if s in used - {*written} and _is_derived(definitions[s])]
        if not derived:
            return
        written[derived[-1]] = definitions[derived[-1]]


def _is_derived(definition: Expr) -> bool:
    """A length over a number of cells is a spacing, which is left as it is."""
    divisor = sympy.denom(definition)
    return bool(definition.free_symbols) and not (divisor.is_number and divisor >= _FEWEST_CELLS)


def _on_first_trip(proposal: Proposal, condition: str) -> Proposal:
    if not condition or not proposal.goals:
        return proposal
    goals = (
        replace(goal, texts=tuple(f"{condition} ==> {text}" for text in goal.texts))
        for goal in proposal.goals
    )
    return replace(proposal, goals=tuple(goals), notes=(*proposal.notes, _FIRST_TRIP))
