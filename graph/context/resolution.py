"""Sorts a request's candidates into those in force and those that are conditional."""

from collections import defaultdict

from msgspec import Struct

from graph.context.conditional import Conditional
from graph.index.groups import BY_ORDER, SIZE, Candidates, Group, as_columns, merged_by_order
from rules.cases import Cases
from rules.diagram import Needs
from rules.domain import TIME
from rules.resolver import Resolver, for_any
from rules.steps import UNLIMITED, StepBudget

MOST_CONDITIONAL = 200_000
"""The limit on conditional groups. Later groups are not counted, and a query is refused."""
_STEPS_ON_THE_LOOP = 20_000


class Resolution(Struct, gc=False):
    cases: Cases
    in_force: list[Group]
    conditional: Conditional | None
    complete: bool
    valid_until: int
    """If nothing new is approved, the same request gets the same rules until this time."""
    _count: int = -1
    """Counting takes a step for each group, so it is done only if it is needed or comes cheap."""

    def count(self) -> int:
        """Returns how many rules are in force or conditional."""
        if self._count < 0:
            self._count = _count(self.in_force, self.conditional)
        return self._count


def _count(in_force: list[Group], conditional: Conditional | None) -> int:
    return sum(map(SIZE, in_force)) + (sum(conditional.rule_counts.values()) if conditional else 0)


def resolve(candidates: Candidates, cases: Cases, *, may_block: bool = True) -> Resolution:
    """Resolves the candidates. The result is sorted by `order`, whichever index found them."""
    resolver = Resolver(cases, UNLIMITED if may_block else StepBudget(_STEPS_ON_THE_LOOP))
    in_force, undecided = resolver.sort(candidates.closed)
    parts = [as_columns(undecided)] if undecided else []
    if settled := candidates.settled:
        parts += settled.columns
        resolver.next_change = min(resolver.next_change, settled.next_change)
    found = 0
    for batch in candidates.open:
        _, undecided = resolver.sort(batch.groups)
        more = [as_columns(undecided)] if undecided else []
        more += batch.columns
        resolver.next_change = min(resolver.next_change, batch.next_change)
        parts += more
        found += sum(len(part.kinds) for part in more)
        if found > MOST_CONDITIONAL:
            break
    conditional = Conditional(parts, MOST_CONDITIONAL, may_block=may_block) if parts else None
    complete, end = conditional is None or conditional.complete, cases[TIME][1]
    is_lasting = complete and resolver.next_change > end
    valid_until = resolver.next_change if is_lasting else end
    if not settled:
        return Resolution(cases, in_force, conditional, complete, valid_until)
    count = settled.rules_in_force + _count(in_force, conditional)
    in_force = merged_by_order(in_force, settled.in_force)
    return Resolution(cases, in_force, conditional, complete, valid_until, count)


def combined(cases: Cases, resolutions: list[Resolution], *, may_block: bool = True) -> Resolution:
    """Combines the resolutions for each value of a list. Only `order` identifies a group."""
    in_force = {group.order: group for each in resolutions for group in each.in_force}
    groups: dict[int, Group] = {}
    outcomes: dict[int, list[Needs]] = defaultdict(list)
    for each in resolutions:
        for group, needs in zip(*each.conditional.all(), strict=True) if each.conditional else ():
            if group.order not in in_force:
                groups[group.order] = group
                outcomes[group.order].append(needs)
    conditional, complete = None, all(each.complete for each in resolutions)
    if groups:
        undecided = {group: for_any(outcomes[order]) or () for order, group in groups.items()}
        conditional = Conditional([as_columns(undecided)], MOST_CONDITIONAL, may_block=may_block)
        complete = conditional.complete = complete and conditional.complete
    valid_until = min(each.valid_until for each in resolutions) if complete else cases[TIME][1]
    ordered = sorted(in_force.values(), key=BY_ORDER)
    return Resolution(cases, ordered, conditional, complete, valid_until)
