"""All that can be learnt from a claim's function at one generic sample of its parameters."""

from fractions import Fraction
from functools import cached_property

from certgen.contract import terms as t
from certgen.contract.model import Frame
from certgen.evaluator.domains import Exact
from certgen.evaluator.extents import extents_of
from certgen.evaluator.start import Cell
from certgen.provers.spectral import presentation
from certgen.provers.spectral.experiment import Experiment, Sample, Trial
from certgen.provers.spectral.formulas import Notation
from certgen.provers.spectral.links import Links
from certgen.provers.spectral.parameters import Parameters
from certgen.provers.spectral.reader import Reader
from certgen.provers.spectral.trace import Trace, trace
from certgen.statement.entry import entry_of

LARGEST_TRACED = 4096


class Study:
    """`trial` must have ended normally. Use inside `PRECISE.arithmetic()`.

    With a `pilot`, the trace and the links are the pilot's.
    """

    def __init__(
        self,
        experiment: Experiment,
        parameters: Parameters,
        trial: Trial,
        pilot: "Study | None" = None,
    ) -> None:
        self.pilot = pilot
        self.experiment = experiment
        self.parameters = parameters
        self.trial = trial
        self.observation = trial.observation

    @cached_property
    def trace(self) -> Trace | None:
        if self.pilot:
            return self.pilot.trace
        if len(self.observation.input) > LARGEST_TRACED:
            return None
        return trace(self.experiment, self.trial.sample, self.observation.output)

    @cached_property
    def links(self) -> Links | None:
        if self.pilot:
            return self.pilot.links
        response = self.observation.response
        return Links(self.trace, response.grid if response else None) if self.trace else None

    @cached_property
    def relevant(self) -> list[t.Term]:
        """The real parameters that the goal, the output or the run's course depends on."""
        reals = self.parameters.reals
        if self.trace:
            sources = (node.source for node in self.trace.feeding | self.trace.decisive)
            used: set[t.Term] = {
                source for source in sources if isinstance(source, t.Variable | t.Read)
            }
            used = self.parameters.with_definitions(used | self.parameters.in_goal)
            reals = [term for term in reals if term in used]
        return [term for term in reals if isinstance(term, t.Read) or term in self._scalars]

    @cached_property
    def differences(self) -> dict[t.Term, t.Binary]:
        """For the `b` of each axis whose length is `b - a`, that length."""
        differences = self.parameters.differences
        free = [term for term in self.relevant if term not in self.parameters.definitions]
        starts = [difference.right for difference in differences]
        return {
            d.left: d
            for d in differences
            if d.left in free and d.left not in starts and d.right in free
        }

    @cached_property
    def named(self) -> list[t.Term]:
        """The checker's parameters. It knows only their signs, so `b - a` is one, and gives `b`."""
        free = [term for term in self.relevant if term not in self.parameters.definitions]
        first = [term for term in free if term not in self.differences]
        return list(
            dict.fromkeys([*first, *self.differences.values(), *self.differences, *self.relevant])
        )

    @cached_property
    def _scalars(self) -> tuple[t.Variable, ...]:
        """A struct's members are variables only until the struct turns out to be one of many."""
        return entry_of(self.experiment.claim, Frame(extents_of([self.trial.run]))).variables

    @cached_property
    def reader(self) -> Reader:
        sample = self.trial.sample
        lengths: dict[t.Term, Exact] = {
            d: sample.values[d.left] - sample.values[d.right] for d in self.differences.values()
        }
        primes = dict(sample.primes)
        for end, length in self.differences.items():
            if end in primes and Fraction(lengths[length]).numerator % primes[end] == 0:
                primes[length] = primes.pop(end)
        return Reader(
            self.experiment.entry, self.named, Sample({**sample.values, **lengths}, primes)
        )

    @cached_property
    def notation(self) -> Notation:
        claim, goal = self.experiment.claim, self.experiment.goal
        return presentation.notation_of(claim, goal, self.named, self.observation.shape)

    @cached_property
    def foreign_cell(self) -> str | None:
        """A cell that is no part of the input, and whose value on entry feeds the output."""
        sources = [node.source for node in self.trace.feeding] if self.trace else []
        cells = [source for source in sources if isinstance(source, Cell) and source.name]
        if not cells:
            return None
        first = min(cells, key=lambda cell: (cell.home, cell.offset))
        return f"{first.name}[{first.position}]"
