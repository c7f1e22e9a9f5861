"""Runs a claim's function on concrete inputs. This is the evaluator's front door.

run = Runner(claim).start(Inputs.random({"L": 1.5}, seed=0))
if all(run.entry.value(hypothesis.term) for hypothesis in claim.hypotheses):
    failures = run.execute(lambda scene: scene.failure(claim.goal))
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

from certgen.contract.model import Claim, Frame
from certgen.contract.terms import SmoothFunction
from certgen.evaluator.domains import PRECISE, Domain, Hardware
from certgen.evaluator.faults import Limits, UndefinedBehaviour
from certgen.evaluator.machine import Executable, Machine, World
from certgen.evaluator.memory import Memory, Value
from certgen.evaluator.monitor import Monitor
from certgen.evaluator.races import RaceFinder
from certgen.evaluator.rounding import Agreed, Recording, Replaying
from certgen.evaluator.scene import Scene, State
from certgen.evaluator.start import Home, Inputs, Start
from certgen.frontend.traverse import has_parallel_loop
from certgen.statement.entry import entry_of
from certgen.tree import Precision

Seen = TypeVar("Seen")
Watcher = Callable[[int | None, State], None]


class Runner:
    """Compiles once, for any number of runs. Objects that have no extent grow as they are used."""

    def __init__(
        self,
        claim: Claim,
        frame: Frame | None = None,
        limits: Limits | None = None,
        executable: Executable | None = None,
    ) -> None:
        """An `executable` of the same program saves compiling it again."""
        self.claim = claim
        self.entry = entry_of(claim, frame or Frame())
        self.limits = limits or Limits()
        self.executable = executable or Executable(claim.subject.program)

    def start(self, inputs: Inputs, domain: Domain[Any] = PRECISE) -> "Run":
        return Run(self, inputs, domain)


class Run:
    def __init__(self, runner: Runner, inputs: Inputs, domain: Domain[Any]) -> None:
        self.runner = runner
        self.inputs = inputs
        self.domain = domain
        self.start = self._start(domain)
        """The objects that the function works on."""
        self.contract_reach: dict[int, int] = {}
        """How many bytes of each of `Entry.objects` the contract has been seen to read."""
        self.stream_lengths: dict[int, int] = {}
        self.taken: list[bool] = []
        """Which arms of branches and bodies of loops the run has been through."""
        self.decisions: list[int] = []
        """After `execute_guarded`, the outcome of each comparison and truncation of reals."""
        self._decided_by: dict[int | None, int] = {}
        """How many `decisions` had been taken when the run last passed each label."""

    @cached_property
    def before(self) -> State:
        zero = self.domain.number(0, Precision.DOUBLE)
        return State(self._start(self.domain), Memory(zero, self.runner.limits))

    @cached_property
    def entry(self) -> Scene:
        """For hypotheses, and for whatever else reads only the state on entry."""
        return Scene(self.before, self.before, self.contract_reach)

    def execute(
        self, at_claim: Callable[[Scene], Seen], monitor: Monitor | None = None
    ) -> list[Seen]:
        """Runs the function, once only, and calls `at_claim` each time that it passes the claim.

        Raises `UndefinedBehaviour`, which refutes the claim, or `UnsupportedError`.
        """
        return self._execute(self.domain, at_claim, monitor)

    def execute_guarded(self, at_claim: Callable[[Scene], Seen]) -> list[Seen]:
        """As `execute`, but also raises `DataRace` and `HingesOnRounding`."""
        recording = Recording(self.domain)
        self.decisions = recording.decisions
        program = self.runner.executable.program
        races = RaceFinder(program) if has_parallel_loop(program) else None
        try:
            seen = self._execute(recording, at_claim, races)
        except UndefinedBehaviour:
            self.replay(self.inputs)
            raise
        self.replay(self.inputs)
        return seen

    def watch(self, watcher: Watcher, monitor: Monitor | None = None) -> None:
        """As `execute`, but stops at every contract in the body, and on exit."""
        self._watch(self.domain, watcher, monitor)

    def replay(self, inputs: Inputs) -> None:
        """Raises `HingesOnRounding` unless IEEE-754 execution on `inputs` decides as this did."""
        if self.decisions:
            with suppress(Agreed):
                replaying = Replaying(Hardware(), self.decisions, self._claimed_decisions())
                self.runner.start(inputs, replaying).execute(lambda _: None)

    def _claimed_decisions(self) -> range:
        claim, counts = self.runner.claim, self._decided_by
        first = min((counts.get(label, 0) for label, _, _ in claim.inputs), default=0)
        return range(first, counts.get(claim.label, len(self.decisions)))

    def _start(self, domain: Domain[Any]) -> Start:
        return Start(self.runner.entry, self.inputs, domain, self.runner.executable.address_of)

    def _execute(
        self, domain: Domain[Any], at_claim: Callable[[Scene], Seen], monitor: Monitor | None
    ) -> list[Seen]:
        seen: list[Seen] = []

        def watcher(label: int | None, now: State) -> None:
            self._decided_by[label] = len(self.decisions)
            if label == self.runner.claim.label:
                seen.append(at_claim(Scene(self.before, now, self.contract_reach)))

        self._watch(domain, watcher, monitor)
        return seen

    def _watch(self, domain: Domain[Any], watcher: Watcher, monitor: Monitor | None) -> None:
        runner, subject = self.runner, self.runner.claim.subject

        def observe(label: int | None, registers: Mapping[int, Value]) -> None:
            watcher(label, State(self.start, machine.memory, registers))

        blocks = {name: self.start.block(Home(i)) for i, name in enumerate(subject.program.globals)}
        world = self._world()
        machine = Machine(runner.executable, domain, blocks, world, runner.limits, monitor, observe)
        self.taken = machine.taken
        for name, o in zip(blocks, runner.entry.objects, strict=False):
            if o.initialised:
                machine.initialise(name)
        parameters = subject.program.functions[subject.name].parameters
        arguments = zip(runner.entry.arguments, parameters, strict=True)
        results = machine.call(subject.name, [self.start.argument(a, r.type) for a, r in arguments])
        observe(None, dict(enumerate(results, 1)))

    def _world(self) -> World:
        number, inputs = self.domain.number, self.inputs

        def callback(function: SmoothFunction) -> Callable[..., Value]:
            def call(*arguments: Value) -> Value:
                at = tuple(PRECISE.number(x) if isinstance(x, float) else x for x in arguments)
                exact = inputs.functions[function.name].derivative((0,) * len(at), at)
                return number(exact, Precision.DOUBLE)

            return call

        def stream(name: int, index: int) -> Value:
            self.stream_lengths[name] = max(self.stream_lengths.get(name, 0), index + 1)
            return number(inputs.stream(name, index), Precision.DOUBLE)

        return World(
            {name: callback(function) for name, function in self.runner.entry.callbacks.items()},
            stream,
            inputs.choice,
        )
