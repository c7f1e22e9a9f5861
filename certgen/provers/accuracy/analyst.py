"""The analyst that the loops prover hands its obligations to.

The search is deterministic and quick, so a certificate stores only the factors of `O(...)`
terms, and the derivations are found again whenever the lemmas are printed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from certgen.contract import orders, walk
from certgen.contract import terms as t
from certgen.contract.model import Claim, Frame
from certgen.contract.terms import Term, Variable
from certgen.errors import UnsupportedError
from certgen.provers.accuracy import goals, requirements
from certgen.provers.accuracy.algebra import facts
from certgen.provers.accuracy.algebra.facts import Fact, StuckError
from certgen.provers.accuracy.orders import Factor, FactorFinder
from certgen.provers.accuracy.output import coq, figures, notes, queries
from certgen.provers.accuracy.reasoning import assumptions
from certgen.provers.accuracy.reasoning.scope import Search
from certgen.provers.interface import Unknown
from certgen.provers.obligation import Analysis, Lemmas, Obligation
from certgen.statement.entry import entry_of
from certgen.statement.factors import independent_of_steps


@dataclass(frozen=True, slots=True)
class AccuracyHints:
    factors: tuple[Factor, ...] = ()
    queried: tuple[str, ...] = ()
    """The SMT-LIB queries that Z3 was found to decide."""


@dataclass(frozen=True, slots=True)
class Outcome:
    search: Search
    fact: Fact | None
    reason: str = ""

    def proof(self) -> Fact:
        if self.fact is None:
            raise StuckError(self.reason)
        return self.fact


class Accuracy:
    def analyse(
        self, claim: Claim, obligations: Sequence[Obligation]
    ) -> Analysis[AccuracyHints] | Unknown:
        parameters = _parameters(claim)
        finder = factor_finder(claim, obligations)
        for obligation in obligations:
            if isinstance(obligation.goal, t.BigO):
                try:
                    finder.include(obligation, obligation.goal)
                except StuckError as error:
                    return _unknown(obligation, str(error))
        hints = AccuracyHints(tuple(map(finder.factor, walk.find(t.OrderTerm, claim.goal))))
        if finder.added:
            return Analysis(hints, conventions=tuple(finder.added.values()))
        explicit = [_explicit(obligation, hints) for obligation in obligations]
        failures = (o for o in explicit if outcome_of(o, parameters).fact is None)
        if (first := next(failures, None)) is None:
            queried = (
                name
                for o in explicit
                for name in queries.confirmed(o, outcome_of(o, parameters).proof())
            )
            return Analysis(replace(hints, queried=tuple(queried)))
        if limits := requirements.monotone_conditions(
            explicit, parameters, lambda o: outcome_of(o, parameters).proof()
        ):
            return Analysis(hints, further_requires=limits)
        failed = [first, *failures]
        if divisors := requirements.nonzero_divisors(failed, parameters - set(claim.constants)):
            return Analysis(hints, conventions=divisors)
        further = requirements.further_requires(
            failed, parameters, lambda o: outcome_of(o, parameters, thorough=False).proof()
        )
        if further:
            return Analysis(hints, further_requires=further)
        return _unknown(failed[0], outcome_of(failed[0], parameters).reason)

    def prove(
        self, claim: Claim, obligations: Sequence[Obligation], hints: AccuracyHints
    ) -> Lemmas:
        outcomes = [outcome_of(_explicit(o, hints), _parameters(claim)) for o in obligations]
        try:
            proved = [
                (o, outcome.proof()) for o, outcome in zip(obligations, outcomes, strict=True)
            ]
        except StuckError as error:
            raise UnsupportedError(f"the stored hints give no proof: {error}", claim.span) from None
        return Lemmas(
            imports=coq.IMPORTS,
            text=coq.lemmas_text(proved),
            factors=tuple(factor.value for factor in hints.factors),
            queries=tuple(queries.queries_of(proved, hints.queried)),
            notes=tuple(
                facts.distinct(
                    note
                    for o, outcome in zip(obligations, outcomes, strict=True)
                    for note in notes.notes_on(o.case, outcome.search.plans)
                )
            ),
            constants={f.order.text: f.constant for f in hints.factors if f.constant is not None},
            figures=tuple(
                dict.fromkeys(
                    figure
                    for o, outcome in zip(obligations, outcomes, strict=True)
                    for figure in figures.figures_of(o.case, outcome.search.plans)
                )
            ),
        )


ANALYST = Accuracy()


@lru_cache(maxsize=256)
def outcome_of(
    obligation: Obligation, parameters: frozenset[Variable], thorough: bool = True
) -> Outcome:
    """The goal may have premises, as an `O(...)` with its factors has."""
    search, goal = Search(parameters, thorough=thorough), obligation.goal
    premise = (
        goal.left if isinstance(goal, t.Logic) and goal.connective is t.Connective.IMPLIES else None
    )
    try:
        scope = assumptions.opening_scope(
            search, (*obligation.hypotheses, *filter(None, [premise]))
        )
        if premise and isinstance(goal, t.Logic):
            return Outcome(search, facts.given(premise, goals.prove(scope, goal.right)))
        return Outcome(search, goals.prove(scope, goal))
    except (StuckError, UnsupportedError) as error:
        return Outcome(search, None, str(error))


def _explicit(obligation: Obligation, hints: AccuracyHints) -> Obligation:
    values = {factor.order.text: factor.value for factor in hints.factors}
    return replace(
        obligation, goal=orders.with_factors(obligation.goal, lambda order: values[order.text])
    )


def _parameters(claim: Claim) -> frozenset[Variable]:
    return frozenset(entry_of(claim, Frame()).variables)


def factor_finder(claim: Claim, obligations: Sequence[Obligation]) -> FactorFinder:
    entry, written = entry_of(claim, Frame()), [hypothesis.term for hypothesis in claim.hypotheses]
    outer = independent_of_steps(entry.variables, claim.goal, written, entry)
    shared: list[Term] = [
        h
        for first in obligations[:1]
        for h in first.hypotheses
        if all(h in o.hypotheses for o in obligations)
    ]
    return FactorFinder(Search(_parameters(claim)), frozenset(outer), shared)


def _unknown(obligation: Obligation, reason: str) -> Unknown:
    return Unknown(
        f"where {obligation.case}: {reason}" if obligation.case else reason, obligation.span
    )
