"""Has Coq check proofs: none twice, and in as few runs as the cores and the failures allow."""

import math
import tempfile
from dataclasses import dataclass
from pathlib import Path

from certgen.certificate import audit
from certgen.certificate.attempts import OUR_BUG, Attempt, Certified, timed_out
from certgen.certificate.coq_files import MILESTONE, CoqFiles, modules_required
from certgen.certificate.earlier_runs import acceptance
from certgen.certificate.sources import Sources
from certgen.provers.interface import Unknown
from certgen.toolchain.compiled_library import CompiledLibrary
from certgen.toolchain.coq import Coq, find_coq
from certgen.toolchain.library import Library
from certgen.toolchain.process import Finished
from certgen.toolchain.workers import Crashed, Limits, TimedOut, run_tasks

_COST_OF_A_RUN = 2.5
"""Loading the libraries and listing the axioms, where a small proof costs 1."""
_POINTS_PER_UNIT_OF_COST = 512


@dataclass(frozen=True, slots=True)
class Failure:
    outcome: Unknown
    rejected: bool
    """False if Coq ran out of time, so that the proof may still be right."""
    position: int | None = None
    """In its batch, where that is known."""


def check_proofs(attempts: list[Attempt], sources: Sources, limits: Limits) -> dict[str, Failure]:
    """Coq has accepted, and the audit has passed, every certified claim that is not listed."""
    certified = [attempt for attempt in attempts if isinstance(attempt.outcome, Certified)]
    if not certified:
        return {}
    coq, library = find_coq(), Library()
    texts = {attempt.name: CoqFiles([attempt], sources).joined() for attempt in certified}
    compiled = CompiledLibrary(coq, library, modules_required(library, texts.values()))
    records = {
        name: acceptance(text, coq, compiled.keys(modules_required(library, [text])))
        for name, text in texts.items()
    }
    unchecked = [a for a in certified if not limits.cache or records[a.name].read() is None]
    if known := len(certified) - len(unchecked):
        limits.progress(
            f"{known} of {len(certified)} proofs are as Coq accepted them in an earlier run; "
            "--no-cache checks them again"
        )
    if unchecked:
        compiled.build(limits.progress)
    failures = _check(_batches(unchecked, limits.jobs), sources, coq, compiled, limits)
    for attempt in unchecked:
        if attempt.name in failures:
            records[attempt.name].forget()
        elif limits.cache:
            records[attempt.name].write(b"")
    return failures


def _batches(attempts: list[Attempt], jobs: int) -> list[list[Attempt]]:
    """Of about equal cost, and only as many as repay a run of Coq each.

    Proofs that share their first run stay together.
    """

    def cost(attempt: Attempt) -> float:
        points = math.prod(max(1, value) for value in attempt.claim.instance.values())
        return 1 + min(points, 1 << 30) / _POINTS_PER_UNIT_OF_COST

    groups: dict[str | int, list[Attempt]] = {}
    for position, attempt in enumerate(attempts):
        runs = attempt.outcome.proof.runs if isinstance(attempt.outcome, Certified) else ()
        groups.setdefault(runs[0] if runs else position, []).append(attempt)
    count = max(1, min(jobs, int(sum(map(cost, attempts)) / _COST_OF_A_RUN)))
    batches: list[list[Attempt]] = [[] for _ in range(count)]
    for group in sorted(groups.values(), key=lambda group: sum(map(cost, group)), reverse=True):
        min(batches, key=lambda batch: sum(map(cost, batch))).extend(group)
    return batches


def _check(
    batches: list[list[Attempt]],
    sources: Sources,
    coq: Coq,
    compiled: CompiledLibrary,
    limits: Limits,
) -> dict[str, Failure]:
    failures = {}
    while batches := [batch for batch in batches if batch]:
        results = run_tasks(
            lambda batch: _check_batch(batch, sources, coq, compiled, limits),
            batches,
            jobs=limits.jobs,
            activity=_activity,
            progress=limits.progress,
        )
        again = []
        for batch, result in zip(batches, results, strict=True):
            if result is None:
                continue
            assert not isinstance(result, TimedOut)  # `coq.compile` keeps the time.
            if isinstance(result, Crashed):
                result = Failure(Unknown(f"could not run Coq: {result.description}"), False)
            position = 0 if len(batch) == 1 else result.position
            if position is None:
                again += [batch[::2], batch[1::2]]
            else:
                failures[batch[position].name] = result
                again += [batch[:position], batch[position + 1 :]]
        batches = again
    return failures


def _activity(batch: list[Attempt]) -> str:
    what = batch[0].claim.name if len(batch) == 1 else f"{len(batch)} claims"
    return f"Coq is checking {what}"


def _check_batch(
    batch: list[Attempt], sources: Sources, coq: Coq, compiled: CompiledLibrary, limits: Limits
) -> Failure | None:
    with tempfile.TemporaryDirectory(prefix="certgen-") as scratch:
        compiled.link_into(Path(scratch))
        text = CoqFiles(batch, sources).joined()
        (Path(scratch) / "Certificate.v").write_text(text, encoding="utf-8")
        finished = coq.compile(Path(scratch), "Certificate.v", limits.timeout, MILESTONE)
    if finished.status != 0:
        return _failure(finished, len(batch), limits)
    if objections := audit.objections(finished.output.rpartition(MILESTONE)[2]):
        reason = f"the proof rests on an assumption that is not allowed: {objections[0][:200]}"
        return Failure(Unknown(reason, help=OUR_BUG), rejected=True)
    return None


def _failure(finished: Finished, count: int, limits: Limits) -> Failure:
    reached = finished.output.count(MILESTONE) - 1
    position = reached if 0 <= reached < count else None
    if finished.status is None:
        return Failure(timed_out("Coq", limits), False, position)
    if finished.status < 0:
        reason = f"Coq was killed by signal {-finished.status}, perhaps for want of memory"
        return Failure(Unknown(reason), False, position)
    message = " ".join(finished.output.rpartition("Error:")[2].split())
    if len(message) > 600:
        message = f"{message[:200]} ... {message[-400:]}"
    what = "statement" if reached < 0 else "proof"
    return Failure(Unknown(f"Coq rejected the {what}: {message}"), True, position)
