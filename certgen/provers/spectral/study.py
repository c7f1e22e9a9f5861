"""All that can be learnt from a claim's function at one generic sample of its parameters."""

from functools import cached_property

from certgen.contract import terms as t
from certgen.contract.model import Frame
from certgen.evaluator.extents import extents_of
from certgen.evaluator.start import Cell
from certgen.provers.spectral import presentation
from certgen.provers.spectral.experiment import Experiment, Trial
from certgen.provers.spectral.formulas import Notation
from certgen.provers.spectral.links import Links
from certgen.provers.spectral.parameters import Parameters
from certgen.provers.spectral.reader import Reader
from certgen.provers.spectral.trace import Trace, trace
from certgen.statement.entry import entry_of

_LARGEST_TRACED = 4096


class Study:
    """`trial` must have ended normally. Use inside `PRECISE.arithmetic()`."""

    def __init__(self, experiment: Experiment, parameters: Parameters, trial: Trial) -> None:
        self.experiment = experiment
        self.parameters = parameters
        self.trial = trial
        self.observation = trial.observation

    @cached_property
    def trace(self) -> Trace | None:
        if len(self.observation.input) > _LARGEST_TRACED:
            return None
        return trace(self.experiment, self.trial.sample, self.observation.output)

    @cached_property
    def links(self) -> Links | None:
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
    def _scalars(self) -> tuple[t.Variable, ...]:
        """A struct's members are variables only until the struct turns out to be one of many."""
        return entry_of(self.experiment.claim, Frame(extents_of([self.trial.run]))).variables

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.experiment.entry, self.relevant, self.trial.sample)

    @cached_property
    def notation(self) -> Notation:
        claim, goal = self.experiment.claim, self.experiment.goal
        return presentation.notation_of(claim, goal, self.relevant, self.observation.shape)

    @cached_property
    def foreign_cell(self) -> str | None:
        """A cell that is no part of the input, and whose value on entry feeds the output."""
        sources = [node.source for node in self.trace.feeding] if self.trace else []
        cells = [source for source in sources if isinstance(source, Cell) and source.name]
        if not cells:
            return None
        first = min(cells, key=lambda cell: (cell.home, cell.offset))
        return f"{first.name}[{first.position}]"
