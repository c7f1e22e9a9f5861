"""Finds a frame in which the run goes through and every obligation holds."""

from certgen.contract.model import Claim, Frame
from certgen.errors import UnsupportedError
from certgen.provers.interface import NotProved, Unknown
from certgen.provers.loops import frames, stability
from certgen.provers.loops.execution import Execution, Executor
from certgen.provers.loops.path import Stuck
from certgen.provers.obligation import Analyst, Hints

_MOST_ROUNDS = 24


class _Widen(Exception):
    """The search goes on with more hypotheses."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame


def search(claim: Claim, analyst: Analyst[Hints]) -> tuple[Frame, Hints | None]:
    """Raises `UnsupportedError` with the line and the reason, if there is no proof."""
    executor, assumed = Executor(claim), Frame()
    for _ in range(_MOST_ROUNDS):
        try:
            frame, execution = _execute(assumed, executor)
            return frame, _analyse(assumed, execution, executor, analyst)
        except _Widen as widen:
            assumed = widen.frame
        except Stuck as stuck:
            if (cured := frames.cured(assumed, stuck, executor)) is None:
                raise UnsupportedError(stuck.message, stuck.span, stuck.help) from None
            assumed = cured
    raise UnsupportedError("the proof needs ever more hypotheses", claim.span)


def _execute(assumed: Frame, executor: Executor) -> tuple[Frame, Execution]:
    draft = executor.execute(assumed, is_draft=True)
    if sizes := frames.sizes_for_fixed_indices(draft):
        raise _Widen(frames.assuming(assumed, sizes, is_convention=True))
    frame, execution = frames.with_extents(assumed, draft), draft
    for _ in range(_MOST_ROUNDS):
        frame = frames.with_needs(frame, execution.run)
        execution = executor.execute(frame)
        if not execution.run.conventions and not execution.run.limits:
            return frame, execution
    raise UnsupportedError("no limit on the sizes rules out an overflow", executor.claim.span)


def _analyse(
    assumed: Frame, execution: Execution, executor: Executor, analyst: Analyst[Hints]
) -> Hints | None:
    obligations = list(execution.obligations.values())
    if not obligations and not execution.statement.factors:
        return None
    stability.require_monotone(execution)
    analysis = analyst.analyse(executor.claim, obligations)
    if isinstance(analysis, Unknown):
        _try_larger_sizes(assumed, execution, executor, analyst)
        raise NotProved(stability.explained(analysis, execution))
    if analysis.conventions or analysis.further_requires:
        assumed = frames.assuming(assumed, analysis.conventions, is_convention=True)
        raise _Widen(frames.assuming(assumed, analysis.further_requires, is_convention=False))
    return analysis.hints


def _try_larger_sizes(
    assumed: Frame, execution: Execution, executor: Executor, analyst: Analyst[Hints]
) -> None:
    """If only the cases of a few cells fail, the contract lacks a least size."""
    names = execution.obligations
    small, others = [], []
    for step in execution.discharges:
        if least := frames.least_size(step.facts, executor):
            small.append((least, names[step.obligation]))
        else:
            others.append(names[step.obligation])
    claim = executor.claim
    if not small or not others or isinstance(analyst.analyse(claim, others), Unknown):
        return
    for least, obligation in small:
        if isinstance(analyst.analyse(claim, [obligation]), Unknown):
            raise _Widen(frames.assuming(assumed, [least.term], is_convention=False))
