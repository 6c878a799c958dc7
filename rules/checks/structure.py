"""Errors that leave a change set with no meaning."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from pydantic import MISSING

from rules.errors import Invalid
from rules.findings import Finding, error
from rules.model import MAX_BOXES, Instrument, Rule
from rules.proposal import Proposal
from rules.scopes import extent_of

Findings = Iterator[Finding]


def changes_something(proposal: Proposal) -> Findings:
    before, after = proposal.before, proposal.after
    if (
        before.entries == after.entries
        and set(before.overrides) == set(after.overrides)
        and {r.text_form() for r in before.repeals} == {r.text_form() for r in after.repeals}
    ):
        yield error("no_change", None, "The draft changes nothing.", "Add a change, or reject it.")


def ids_are_new(proposal: Proposal) -> Findings:
    changes = proposal.changes
    for id, count in Counter(entry.id for entry in changes.entries()).items():
        if count > 1:
            yield error("duplicate_id", id, f"{id} is written {count} times.", "Use each id once.")
    for entry in changes.instruments + changes.rules:
        if proposal.before.known(entry.id):
            advice = "Choose another id, or list it under correct to replace the approved one."
            yield error("id_in_use", entry.id, f"The id {entry.id} is already used.", advice)


def corrections_have_originals(proposal: Proposal) -> Findings:
    for entry in proposal.changes.correct:
        original = proposal.before.known(entry.id)
        if original is None:
            message = f"There is no approved {entry.id} to correct."
            yield error("unknown_id", entry.id, message, "Check the id, or add it as new.")
        elif type(original) is not type(entry):
            message = f"{entry.id} can't change between being a rule and an instrument."
            yield error("kind_changed", entry.id, message, "Withdraw it, and add a new id.")


def removals_have_targets(proposal: Proposal) -> Findings:
    before, changes = proposal.before, proposal.changes
    for id in changes.withdraw:
        if id not in before.entries:
            message = f"There is no {id} to withdraw."
            yield error("unknown_id", id, message, "Check the id; it may be withdrawn already.")
    repeals = {(repeal.rule, repeal.by) for repeal in before.repeals}
    overrides = {(override.loser, override.winner) for override in before.overrides}
    dropped = [("repeal", (r.rule, r.by), repeals) for r in changes.drop_repeals]
    dropped += [("override", (o.loser, o.winner), overrides) for o in changes.drop_overrides]
    for kind, (target, actor), edges in dropped:
        if (target, actor) not in edges:
            message = f"There is no {kind} of {target} by {actor} to drop."
            yield error("unknown_edge", target, message, "Check both ids and their order.", [actor])


def edges_reach_entries(proposal: Proposal) -> Findings:
    changes = proposal.changes
    pairs = [(repeal.rule, repeal.by) for repeal in changes.repeals]
    pairs += [(override.loser, override.winner) for override in changes.overrides]
    pairs += [(pair.rule, pair.other) for pair in changes.both_apply]
    for one, other in pairs:
        for end, far_end in ((one, other), (other, one)):
            if end not in proposal.after.entries:
                state = "is withdrawn" if end in proposal.after.withdrawn else "does not exist"
                message = f"The edge between {one} and {other} names {end}, which {state}."
                yield error("unknown_id", end, message, "Check the id.", [far_end])
    for repeal in changes.repeals:
        target = proposal.after.entries.get(repeal.rule)
        holder = target.instrument if isinstance(target, Rule) else None
        # A rule may end its own instrument on a date of the repeal's own: a sunset clause.
        if repeal.by == repeal.rule or (repeal.by == holder and not repeal.effective_from):
            message = f"{repeal.rule} would be repealed by itself."
            yield error("self_repeal", repeal.rule, message, "Give it an effective_to instead.")


def rules_have_instruments(proposal: Proposal) -> Findings:
    for entry in proposal.changes.entries():
        named = isinstance(entry, Rule) and entry.instrument
        if named and proposal.after.instrument_of(entry) is None:
            message = f"{entry.id} belongs to {named}, which is not an instrument."
            yield error("unknown_instrument", entry.id, message, "Check the id, or add it.")


def entries_have_dates(proposal: Proposal) -> Findings:
    for entry in proposal.changes.entries():
        if entry.effective_from is MISSING and (
            isinstance(entry, Instrument) or not entry.instrument
        ):
            advice = "Give effective_from, or null if it has not commenced."
            yield error("date_missing", entry.id, f"{entry.id} has no effective date.", advice)


def scopes_fit_the_domain(proposal: Proposal) -> Findings:
    scopes = [(entry.id, entry.scope) for entry in proposal.changes.entries()]
    scopes += [(repeal.rule, repeal.scope or []) for repeal in proposal.changes.repeals]
    for id, scope in scopes:
        for box in scope:
            for dimension, condition in box.items():
                try:
                    extent_of(dimension, condition, proposal.domain)
                except Invalid as problem:
                    advice = "Use the domain's dimensions and values, or have an admin add them."
                    yield error("bad_scope", id, f"The scope of {id}: {problem}.", advice)


def scopes_stay_small(proposal: Proposal) -> Findings:
    book = proposal.after
    for id in sorted(proposal.affected & book.entries.keys()):
        entry = book.entries[id]
        holder = book.instrument_of(entry)
        if holder and (count := len(entry.scope) * len(holder.scope)) > MAX_BOXES:
            message = f"With its instrument, {id} has {count} boxes; the limit is {MAX_BOXES}."
            yield error("too_complex", id, message, "Merge boxes by listing several values in one.")


def overrides_have_no_cycle(proposal: Proposal) -> Findings:
    book = proposal.after
    above = defaultdict(list)
    for override in book.overrides:
        above[override.loser].append(override.winner)
    for loser in list(above):
        for member in book.rules_of(loser):
            if member != loser:
                above[member].append(loser)
    try:
        TopologicalSorter(above).prepare()
    except CycleError as cycle:
        first, *rest = ids = cycle.args[1]
        message = f"These override each other in a circle: {' → '.join(ids)}."
        yield error("override_cycle", first, message, "Drop one of the overrides.", rest[:-1])


CHECKS = (
    changes_something,
    ids_are_new,
    corrections_have_originals,
    removals_have_targets,
    edges_reach_entries,
    rules_have_instruments,
    entries_have_dates,
    scopes_fit_the_domain,
    scopes_stay_small,
    overrides_have_no_cycle,
)
