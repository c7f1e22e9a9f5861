"""The steps of `certgen witness`, which writes nothing and gives no verdict."""

from certgen.certificate.attempts import OUR_BUG
from certgen.certificate.derive import derive
from certgen.certificate.sources import Options, gather
from certgen.contract import terms as t
from certgen.contract.model import Claim
from certgen.errors import InputError, UnsupportedError
from certgen.results import Diagnostic, Problem, Report, merge
from certgen.toolchain.workers import Crashed, Limits, TimedOut, run_tasks


def show_witnesses(options: Options, limits: Limits) -> Report:
    sources, _ = gather(options)
    claims = [c for c in derive(sources, limits).claims.values() if isinstance(c.goal, t.Solves)]
    if not claims:
        raise InputError("there is no `solves` claim")
    results = run_tasks(
        _entries,
        claims,
        jobs=limits.jobs,
        activity=lambda claim: f"measuring {claim.name}",
        progress=limits.progress,
        timeout=limits.timeout,
    )
    return merge(map(_outcome, claims, results))


def _outcome(claim: Claim, result: Report | TimedOut | Crashed) -> Report:
    if isinstance(result, Crashed):
        return Report(errors=(Diagnostic(result.description, None, OUR_BUG, Problem.INTERNAL),))
    return _failure(claim, "the time ran out") if isinstance(result, TimedOut) else result


def _entries(claim: Claim) -> Report:
    from certgen.provers.spectral.witness_entries import basis_change_of, describe

    try:
        lines = describe(basis_change_of(claim))
    except UnsupportedError as error:
        return _failure(claim, error.message, error.help)
    return Report(notes=(f"{claim.subject.name}: {claim.name}", *lines))


def _failure(claim: Claim, reason: str, help: str = "") -> Report:
    message = f"no witness for `{claim.name}`: {reason}"
    return Report(errors=(Diagnostic(message, claim.span, help, Problem.UNSUPPORTED),))
