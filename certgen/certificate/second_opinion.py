"""Has Z3 answer the queries that come with each proof."""

from dataclasses import replace

from certgen.certificate.attempts import OUR_BUG, Attempt, Certified
from certgen.provers.interface import Unknown
from certgen.results import Diagnostic, Report
from certgen.toolchain.smt import Answer, ask_z3
from certgen.toolchain.workers import Limits, run_tasks

_UNDECIDED = "Z3 could not decide a query, so this claim has no second opinion"


def second_opinion(attempts: list[Attempt], limits: Limits) -> tuple[list[Attempt], Report]:
    """Withdraws each proof that Z3 contradicts. Warns of those that it cannot decide."""
    queries = [
        (attempt, query)
        for attempt in attempts
        if isinstance(attempt.outcome, Certified)
        for query in attempt.outcome.proof.queries
    ]
    activities = {q.text: f"{a.claim.name}: Z3 is checking {q.name}" for a, q in queries}
    results = run_tasks(
        lambda text: ask_z3(text, limits.timeout),
        list(activities),
        jobs=limits.jobs,
        activity=activities.__getitem__,
        progress=limits.progress,
    )
    answers = dict(zip(activities, results, strict=True))
    revised = {attempt.name: attempt for attempt in attempts}
    undecided = {}
    for attempt, query in queries:
        answer = answers[query.text]
        if answer is Answer.UNDECIDED:
            undecided[attempt.name] = Diagnostic(_UNDECIDED, attempt.claim.span)
        elif answer is not Answer.UNSAT:
            verb = "contradicts" if answer is Answer.SAT else "failed on"
            doubt = Unknown(f"Z3 {verb} the query {query.name}", help=OUR_BUG)
            revised[attempt.name] = replace(attempt, outcome=doubt)
    return list(revised.values()), Report(warnings=tuple(undecided.values()))
