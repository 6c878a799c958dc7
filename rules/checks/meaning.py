"""Findings on a change set that compiles, but may not do what its author meant."""

from collections.abc import Iterator

from rules.cases import cases_of
from rules.diagram import TooComplex
from rules.findings import Finding, error, warning
from rules.footprint import Footprint
from rules.moments import NEVER, spell
from rules.proposal import Proposal
from rules.resolver import Resolver
from rules.rulebook import Rulebook

Findings = Iterator[Finding]


def entries_can_hold(proposal: Proposal) -> Findings:
    for entry in proposal.changes.entries():
        if not proposal.after.stands(entry.id):
            continue
        reach = proposal.after.reach(entry.id)
        if not reach.boxes:
            message = f"No case can match the scope of {entry.id}."
            advice = "Check its conditions against each other and against its instrument's."
            yield error("empty_scope", entry.id, message, advice)
        if reach.ends <= reach.starts < NEVER:
            message = f"{entry.id} ends no later than it starts."
            advice = "effective_to is the first moment at which it no longer applies."
            yield error("ends_before_start", entry.id, message, advice)


def rules_survive_their_masks(proposal: Proposal) -> Findings:
    before, after = proposal.before, proposal.after
    resolver = Resolver(cases_of(proposal.domain, {}))

    def holds(footprint: Footprint) -> bool:
        if footprint.is_empty:
            return False
        return (len(footprint.boxes) == 1 and not footprint.masks) or (
            resolver.needs(footprint) is not None
        )

    for id, footprint in proposal.footprints.items():
        try:
            if holds(footprint) or after.reach(id).is_empty:
                continue
        except TooComplex as problem:
            advice = "Split the rule, or make its exceptions simpler."
            yield error("too_complex", id, f"{id} is too complex: {problem}.", advice)
            continue
        if before.entries.get(id) != after.entries[id] or holds(before.footprint(id)):
            maskers = [repeal.by for repeal in after.repeals_of(id)]
            maskers += [override.winner for override in after.overrides_of(id)]
            message = f"{id} would never be served: other rules mask all of it."
            advice = "Check the dates and scopes of what repeals or overrides it."
            yield warning("wholly_masked", id, message, advice, maskers)


def edges_have_effect(proposal: Proposal) -> Findings:
    book, changes = proposal.after, proposal.changes
    edges = [(r.rule, r.by, book.repeal_mask(r)) for r in changes.repeals]
    edges += [(o.loser, o.winner, book.reach(o.winner)) for o in changes.overrides]
    for target, actor, mask in edges:
        reaches = [reach for reach in _reaches(book, target) if reach.starts < NEVER]
        if reaches and mask.starts < NEVER and not any(map(mask.meets, reaches)):
            message = f"{actor} and {target} never apply to the same case at the same time."
            advice = "Check their dates and scopes, or drop the edge."
            yield warning("edge_never_overlaps", target, message, advice, [actor])


def _reaches(book: Rulebook, target: str) -> list[Footprint]:
    return [book.reach(id) for id in book.rules_of(target)] or [book.reach(target)]


def repeals_follow_their_ends(proposal: Proposal) -> Findings:
    book = proposal.after
    for repeal in proposal.changes.repeals:
        starts = book.repeal_mask(repeal).starts
        for id in (repeal.rule, repeal.by):
            if starts < book.reach(id).starts < NEVER:
                date = spell(starts, book.domain.zone)
                message = f"The repeal of {repeal.rule} is dated {date}, before {id} starts."
                advice = "Check the dates, and which of the two repeals the other."
                yield warning("early_repeal", repeal.rule, message, advice, [repeal.by])


def backdating(proposal: Proposal, now: int) -> Findings:
    """One finding for the whole draft, since an old regulation backdates every article."""
    book, changes = proposal.after, proposal.changes
    starts = [(book.reach(entry.id).starts, entry.id) for entry in changes.entries()]
    starts += [(book.repeal_mask(repeal).starts, repeal.rule) for repeal in changes.repeals]
    starts += [(book.reach(edge.winner).starts, edge.loser) for edge in changes.overrides]
    if past := [(start, id) for start, id in starts if start < now]:
        earliest, id = min(past, key=lambda pair: pair[0])
        message = (
            f"The draft takes effect in the past, from {spell(earliest, book.domain.zone)}, "
            "so answers about past events will change."
        )
        advice = "Accept this if the date is right. Earlier revisions keep their answers."
        yield warning("backdated", id, message, advice)


CHECKS = (entries_can_hold, rules_survive_their_masks, edges_have_effect, repeals_follow_their_ends)
