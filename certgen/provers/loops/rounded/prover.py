"""The prover for `\\machine`, and for the `\\round_error` that per-cell intervals cannot bound."""

from dataclasses import dataclass, replace
from typing import Generic

from certgen.contract import terms as t
from certgen.contract import walk
from certgen.contract.model import Claim
from certgen.contract.terms import MeasureKind
from certgen.errors import UnsupportedError
from certgen.provers.interface import Found, Hints, Proof, Prover, Refuted, Unknown
from certgen.provers.time_loops import loops_in
from certgen.statement import repeatable

_OF_ROUNDING = {MeasureKind.ROUND_ERROR, MeasureKind.MACHINE}


@dataclass(frozen=True)
class Steps(Generic[Hints]):
    loops: Prover[Hints]
    name = "steps"

    @property
    def hints_type(self) -> type[Hints]:
        return self.loops.hints_type

    def accepts(self, claim: Claim) -> bool:
        kinds = {measure.kind for measure in walk.find(t.Measure, claim.goal)}
        has_loop = any(loops_in(claim.subject.program))
        is_wanted = MeasureKind.MACHINE in kinds or (kinds & _OF_ROUNDING and has_loop)
        return bool(is_wanted) and kinds <= {*_OF_ROUNDING, MeasureKind.MAX_ABS}

    def search(self, claim: Claim) -> Found[Hints] | Refuted | Unknown:
        answer = self.loops.search(_of_one_run(claim))
        if isinstance(answer, Found):
            return replace(answer, frame=replace(answer.frame, is_repeatable=True))
        return answer

    def render(self, claim: Claim, found: Found[Hints], statement: str) -> Proof:
        if not found.frame.is_repeatable:
            raise UnsupportedError("the stored frame is not one of this prover", claim.span)
        plain = replace(found, frame=replace(found.frame, is_repeatable=False))
        return self.loops.render(_of_one_run(claim), plain, statement)


_latest: list[tuple[Claim, Claim]] = []


def _of_one_run(claim: Claim) -> Claim:
    """The same object each time, so that the loops prover can reuse the search's run."""
    if not _latest or _latest[0][0] is not claim:
        _latest[:] = [(claim, replace(claim, goal=repeatable.goal_of(claim.goal)))]
    return _latest[0][1]
