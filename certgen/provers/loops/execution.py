"""Runs a claim's function symbolically, from its statement to a script and its obligations."""

from contextlib import suppress
from dataclasses import dataclass, replace

from certgen.contract import build
from certgen.contract.model import Claim, Extent, Frame
from certgen.errors import UnsupportedError
from certgen.provers.loops import goals, start, statements
from certgen.provers.loops.oracle import Facts, Oracle
from certgen.provers.loops.path import Knowledge, Restart, Run
from certgen.provers.loops.rounded import values
from certgen.provers.loops.script import Act, Discharge, Step, all_steps
from certgen.provers.loops.state import State
from certgen.provers.obligation import Obligation
from certgen.statement import repeatable
from certgen.statement.entry import entry_of
from certgen.statement.model import Statement, statement_of

MOST_STARTS = 200


@dataclass(frozen=True, slots=True)
class Execution:
    frame: Frame
    run: Run
    statement: Statement
    entry_state: State
    facts: Facts
    """What the statement says of integers."""
    steps: list[Step]

    @property
    def discharges(self) -> list[Discharge]:
        return [step for step in all_steps(self.steps) if isinstance(step, Discharge)]

    @property
    def obligations(self) -> dict[Obligation, Obligation]:
        """From each distinct one in the script to the same with a name."""
        distinct = dict.fromkeys(step.obligation for step in self.discharges)
        return {o: replace(o, name=f"obligation_{n}") for n, o in enumerate(distinct, start=1)}


_latest: list[Execution] = []


def execution_of(claim: Claim, frame: Frame) -> Execution:
    """A proof is written right after it is found, and need not be run again."""
    known = (e for e in _latest if e.run.claim is claim and e.frame == frame)
    return next(known, None) or Executor(claim).execute(frame)


class Executor:
    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.oracle = Oracle()
        self._drafts = Knowledge()
        self.latest: tuple[Run, Facts] | None = None
        """The last run to start, and its facts on entry."""

    def execute(self, frame: Frame, is_draft: bool = False) -> Execution:
        """In a draft, an array of no stated extent reaches as far as the code goes.

        Any other run starts with no knowledge, so that it follows from the frame alone.
        """
        knowledge = self._drafts if is_draft else Knowledge()
        for _ in range(MOST_STARTS):
            with suppress(Restart):
                return self._attempt(frame, knowledge, is_draft)
        raise UnsupportedError("the code's memory has too many parts", self.claim.span)

    def _attempt(self, frame: Frame, knowledge: Knowledge, is_draft: bool) -> Execution:
        claim = self.claim
        open_regions: list[int] = []
        if is_draft:
            frame, open_regions = self._drafted(frame)
        statement = statement_of(claim, frame)
        run = Run(claim, statement.entry, self.oracle, knowledge)
        run.is_rounded = repeatable.is_about_one_run(claim, frame)
        path = start.first_path(run, statement, open_regions)
        execution = Execution(
            frame, run, statement, path.state, path.facts[: run.stated_facts], path.steps
        )
        self.latest = run, execution.facts
        path.steps.append(Act(None))
        function = claim.subject.program.functions[claim.subject.name]
        arguments = tuple(map(start.value_of, run.entry.arguments))
        if run.is_rounded:
            arguments = values.received_arguments(function, arguments)
        for _, ready in statements.execute(run.entry.setup, path):
            ready.steps.append(Act(None, is_call=True))
            for results, end in statements.call(function, arguments, ready):
                if claim.label is None:
                    goals.prove_claim(dict(enumerate(results, start=1)), end)
                elif not end.state.passed:
                    raise replace(end, span=claim.span).stuck("the run may not get to the claim")
        _latest[:] = [] if is_draft else [execution]
        return execution

    def _drafted(self, frame: Frame) -> tuple[Frame, list[int]]:
        """Any count above 1 makes the members of a struct arrays."""
        objects = dict(enumerate(entry_of(self.claim, frame).objects, start=1))
        structs = [objects[number] for number in sorted(self._drafts.struct_arrays)]
        extents = tuple(Extent(o.pointer, o.unit, build.integer(2)) for o in structs)
        unstated = [n for n, o in objects.items() if not o.stated and o.count == build.integer(0)]
        return replace(frame, extents=extents), [*unstated, *self._drafts.struct_arrays]
