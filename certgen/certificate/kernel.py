"""Has Coq check proofs, in as few runs as their failures allow."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from certgen.certificate import audit
from certgen.certificate.attempts import OUR_BUG, Attempt, Certified, timed_out
from certgen.certificate.coq_files import MILESTONE, CoqFiles, modules_required
from certgen.certificate.sources import Sources
from certgen.provers.interface import Unknown
from certgen.toolchain.cache import CompiledLibrary
from certgen.toolchain.coq import Coq, find_coq
from certgen.toolchain.library import Library
from certgen.toolchain.process import Finished
from certgen.toolchain.workers import Crashed, Limits, TimedOut, run_tasks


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
    modules = modules_required(library, CoqFiles(certified, sources).shipped().values())
    compiled = CompiledLibrary(coq, library, modules)
    compiled.build(limits.progress)
    failures = {}
    batches = [certified[start :: limits.jobs] for start in range(limits.jobs)]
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
            if isinstance(result, Crashed | TimedOut):
                result = Failure(Unknown(f"could not run Coq: {result}"), rejected=False)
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
    files = CoqFiles(batch, sources)
    with tempfile.TemporaryDirectory(prefix="certgen-") as scratch:
        compiled.link_into(Path(scratch))
        for name, text in (("Program", files.program), ("Batch", files.batch())):
            file = f"certificate/{name}.v"
            (Path(scratch) / file).write_text(text, encoding="utf-8")
            finished = coq.compile(Path(scratch), file, limits.timeout, MILESTONE)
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
