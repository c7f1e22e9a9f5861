"""The provers, in the order in which they are tried. The first proof or refutation wins.

Importing a prover takes longer than most proofs, so each is loaded only for claims that may be of
its kind.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any

from certgen.contract import terms as t
from certgen.contract import walk
from certgen.contract.model import Claim
from certgen.provers.interface import Found, Proof, Prover, Refuted, Unknown
from certgen.provers.time_loops import has_time_loop
from certgen.statement.machine import is_about_the_machine


@dataclass(frozen=True)
class Deferred:
    """Stands for the prover that `load` imports."""

    name: str
    may_accept: Callable[[Claim], bool]
    """True of every claim that the prover accepts."""
    load: Callable[[], Prover[Any]]
    modules: tuple[str, ...] = ()
    """Of its package: what it imports when it first searches and renders."""

    @cached_property
    def _prover(self) -> Prover[Any]:
        return self.load()

    @property
    def hints_type(self) -> type[Any]:
        return self._prover.hints_type

    def accepts(self, claim: Claim) -> bool:
        return self.may_accept(claim) and self._prover.accepts(claim)

    def search(self, claim: Claim) -> Found[Any] | Refuted | Unknown:
        return self._prover.search(claim)

    def render(self, claim: Claim, found: Found[Any], statement: str) -> Proof:
        return self._prover.render(claim, found, statement)

    def import_all(self) -> None:
        for module in self.modules:
            import_module(f"certgen.provers.{self.name}.{module}")


def _budget() -> Prover[Any]:
    from certgen.provers.budget.prover import Budget

    return Budget()


def _rounding() -> Prover[Any]:
    from certgen.provers.rounding.prover import Rounding

    return Rounding()


def _spectral() -> Prover[Any]:
    from certgen.provers.spectral.prover import Spectral

    return Spectral()


def _loops() -> Prover[Any]:
    from certgen.provers.accuracy.analyst import ANALYST, AccuracyHints
    from certgen.provers.loops.prover import Loops

    return Loops(ANALYST, AccuracyHints())


def _steps() -> Prover[Any]:
    from certgen.provers.loops.rounded.prover import Steps

    return Steps(_loops())


def _counterexample() -> Prover[Any]:
    from certgen.provers.counterexample.prover import Counterexample

    return Counterexample()


def _measures_an_error(claim: Claim) -> bool:
    return is_about_the_machine(claim.goal)


def _may_round_in_steps(claim: Claim) -> bool:
    """Per-cell intervals would follow a time loop step by step, and mostly in vain."""
    return bool(walk.find(t.Measure, claim.goal)) and has_time_loop(claim.subject.program)


def _may_round_otherwise(claim: Claim) -> bool:
    return bool(walk.find(t.Measure, claim.goal)) and not has_time_loop(claim.subject.program)


def _may_be_spectral(claim: Claim) -> bool:
    is_whole = isinstance(claim.goal, t.Solves | t.VectorsEqual)
    return bool(is_whole or walk.find(t.Transform, claim.goal) or claim.instance or claim.equations)


def _may_have_a_budget(claim: Claim) -> bool:
    measures = walk.find(t.Measure, *(hypothesis.term for hypothesis in claim.hypotheses))
    return _measures_an_error(claim) or (bool(measures) and _may_be_spectral(claim))


PROVERS = [
    Deferred("budget", _may_have_a_budget, _budget, ("search", "proof")),
    Deferred("steps", _may_round_in_steps, _steps),
    Deferred("rounding", _measures_an_error, _rounding),
    Deferred("steps", _may_round_otherwise, _steps),
    Deferred("spectral", _may_be_spectral, _spectral, ("search", "evidence")),
    Deferred("loops", lambda _: True, _loops, ("search", "proof")),
    Deferred("counterexample", lambda _: True, _counterexample),
]
"""`counterexample` stays last, so that `conditional` wins over `refuted`."""
