"""Withholds a proof of the serial program from OpenMP code that has a data race."""

from dataclasses import dataclass
from itertools import islice
from typing import Generic

from certgen import tree
from certgen.contract.model import Claim
from certgen.evaluator.domains import PRECISE
from certgen.evaluator.faults import UndefinedBehaviour
from certgen.evaluator.races import DataRace
from certgen.frontend.traverse import walk
from certgen.provers.counterexample import report
from certgen.provers.counterexample.trials import Trials
from certgen.provers.interface import Found, Hints, Proof, Prover, Refuted, Unknown

_MOST_TRIALS = 400
_ENOUGH_RUNS = 40


@dataclass(frozen=True)
class RaceChecked(Generic[Hints]):
    """A prover that never runs the code on numbers, and so cannot see a race itself."""

    prover: Prover[Hints]

    @property
    def name(self) -> str:
        return self.prover.name

    @property
    def hints_type(self) -> type[Hints]:
        return self.prover.hints_type

    def accepts(self, claim: Claim) -> bool:
        return self.prover.accepts(claim)

    def search(self, claim: Claim) -> Found[Hints] | Refuted | Unknown:
        answer = self.prover.search(claim)
        if isinstance(answer, Found) and _has_parallel_loop(claim.subject.program):
            with PRECISE.arithmetic():
                return _objection(Trials(claim)) or answer
        return answer

    def render(self, claim: Claim, found: Found[Hints], statement: str) -> Proof:
        return self.prover.render(claim, found, statement)


def _has_parallel_loop(program: tree.Program) -> bool:
    nodes = (node for function in program.functions.values() for node in walk(function.body))
    return any(isinstance(node, tree.Loop) and node.parallel for node in nodes)


def _objection(trials: Trials) -> Refuted | Unknown | None:
    clean_runs = 0
    for trial in islice(trials, _MOST_TRIALS):
        if run := trials.start(trial):
            try:
                run.execute_guarded(lambda _: None)
            except DataRace as race:
                return report.fault(trials, trial, run, race)
            except UndefinedBehaviour:
                continue  # The proof rules it out, under conditions that this input misses.
            clean_runs += 1
            if clean_runs == _ENOUGH_RUNS:
                break
    if clean_runs:
        return None
    return Unknown("found no input on which to look for races in the OpenMP loops")
