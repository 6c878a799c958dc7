"""Finds the expectations that a draft would break.

A draft breaks one if its answer falls further short of some demand than it does without the draft.
So one that already fails blocks only the drafts that make it worse.
"""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from hashlib import sha256

from base.errors import Invalid
from graph.context.answer import RenderedAnswer
from graph.context.proposed import ProposedRevision
from graph.context.request import ContextRequest
from graph.context.service import cases_asked
from graph.store.breaches import Breach, Regression, RuleExcerpt
from graph.store.database import Reader
from graph.store.domains import Head
from ingestion.expectations import store
from ingestion.expectations.judging import ServedRules, shortfall
from ingestion.expectations.model import SavedExpectation
from rules.cases import cases_of
from rules.checks import structural_errors
from rules.domain import Domain
from rules.findings import Finding, Phrase, Value, found, joined
from rules.moments import NEVER, format_moment, ticks
from rules.proposal import Proposal
from rules.resolver import Resolver

_MOST_LATER_TIMES = 20
_MOST_LISTED = 10
_EXCERPT = 600


def breaches_by(
    reader: Reader, head: Head, proposal: Proposal, earlier: list[Breach]
) -> list[Breach]:
    """Returns the breaches. Each keeps its `earlier` acceptance if its outcome is the same."""
    if structural_errors(proposal):
        return []
    proposed = ProposedRevision(reader, head, proposal)
    accepted = {breach.outcome: breach.accepted for breach in earlier}
    return [
        breach.model_copy(update={"accepted": accepted.get(breach.outcome)})
        for expectation in store.all_in(reader, head.domain.name)
        if (breach := _first_breach(head.domain, proposed, expectation))
    ]


def finding_for(breach: Breach) -> Finding:
    """Returns an error, or else a warning if a reviewer has accepted the new outcome."""
    phrases: list[Phrase] = [
        (f"now_{each.after}", f"“{each.subject}”") for each in breach.regressions[:_MOST_LISTED]
    ]
    values: dict[str, Value] = {
        "name": breach.expectation,
        "changes": joined("semicolon", phrases),
        "starting": ("starting", breach.starting) if breach.starting else "",
        "outcome": breach.outcome,
    }
    if breach.accepted is None:
        return found("error", "expectation_broken", None, (), (), values)
    values |= {"by": breach.accepted.by.name, "reason": breach.accepted.reason}
    return found("warning", "outcome_accepted", None, (), (), values)


def _first_breach(
    domain: Domain, proposed: ProposedRevision, expectation: SavedExpectation
) -> Breach | None:
    for starting, request in _affected_requests(domain, proposed, expectation.request):
        after = _served(proposed.after, request)
        if not after.unmet(expectation):
            continue
        before = _served(proposed.before, request)
        regressions = [
            Regression(demand=demand, subject=subject, before=was, after=now)
            for demand, subject in expectation.demands()
            if shortfall(demand, was := before.presence(demand, subject))
            < shortfall(demand, now := after.presence(demand, subject))
        ]
        if regressions:
            gone, new = _only_in(before, after, regressions), _only_in(after, before, regressions)
            differences = (expectation.request, *regressions, *gone, *new)
            bound = [expectation.name, starting or "", *(each.text_form() for each in differences)]
            return Breach(
                expectation=expectation.name,
                starting=starting,
                regressions=regressions,
                before=_excerpts(gone),
                after=_excerpts(new),
                outcome=sha256("\n".join(bound).encode()).hexdigest()[:32],
            )
    return None


def _affected_requests(
    domain: Domain, proposed: ProposedRevision, request: ContextRequest
) -> Iterator[tuple[str | None, ContextRequest]]:
    """Yields the request if the draft reaches its case, with the later time that it was moved to.

    A request with no time is always about the present, so it is also tried at the later times at
    which the draft changes something.
    """
    try:
        whenever = Resolver(cases_of(domain, request.context_scope))
    except Invalid:  # The domain no longer has one of its facts, which running it reports.
        return
    near = [each for each in proposed.changed_footprints if whenever.needs(each) is not None]
    tried: dict[str | None, ContextRequest] = {None: request}
    if request.context_time is None:
        now = ticks(datetime.now(UTC))
        later = {time for each in near for time in each.change_times() if now < time < NEVER}
        for time in sorted(later)[:_MOST_LATER_TIMES]:
            moment = format_moment(time, domain.zone)
            tried[moment] = request.model_copy(update={"context_time": moment})
    for starting, asked in tried.items():
        resolver = Resolver(cases_asked(domain, asked)[1])
        if any(resolver.needs(footprint) is not None for footprint in near):
            yield starting, asked


def _served(
    answer: Callable[[ContextRequest], RenderedAnswer], request: ContextRequest
) -> ServedRules:
    try:
        return ServedRules(answer(request))
    except Invalid:  # An agent would get no rule, as when the pinned ones outgrow its budget.
        return ServedRules(None)


def _only_in(
    one: ServedRules, other: ServedRules, regressions: list[Regression]
) -> list[RuleExcerpt]:
    """Returns the rules that `other` lacks or has differently, starting with those at issue."""
    at_issue = {rule.id for each in regressions for rule in one.matching(each.demand, each.subject)}
    differing = (rule for id, rule in one.by_id.items() if other.by_id.get(id) != rule)
    return sorted(differing, key=lambda rule: (rule.id not in at_issue, rule.id))


def _excerpts(rules: list[RuleExcerpt]) -> list[RuleExcerpt]:
    return [
        rule.model_copy(update={"text": rule.text[:_EXCERPT] + "…"})
        if rule.text[_EXCERPT:]
        else rule
        for rule in rules[:_MOST_LISTED]
    ]
