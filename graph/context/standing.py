"""Sorts a request's candidates into those in force and those that are conditional."""

from collections.abc import Iterable
from operator import attrgetter

from msgspec import Struct

from graph.context.conditional import Conditional
from graph.index.groups import Candidates, Group, Sifted, sifted
from rules.cases import Cases
from rules.diagram import Needs
from rules.domain import TIME
from rules.resolver import Resolver

MOST_CONDITIONAL = 10_000
"""Groups. Past this many, those last in order are neither ranked nor counted."""

_ORDER = attrgetter("order")


class Standing(Struct, gc=False):
    in_force: list[Group]
    conditional: Conditional | None
    complete: bool
    valid_until: int
    """If nothing new is approved, the same request gets the same rules until this time."""


def stand(candidates: Candidates, cases: Cases) -> Standing:
    """Both collections are by `order`, and don't depend on which index gave the candidates."""
    resolver = Resolver(cases)
    in_force: list[Group] = []
    parts = _resolve(resolver, candidates.closed, in_force)
    found = 0
    for batch in candidates.open:
        more = _resolve(resolver, batch.groups, in_force)
        if batch.sifted:
            more.append(batch.sifted)
        resolver.next_change = min(resolver.next_change, batch.next_change)
        parts += more
        found += sum(len(part.kinds) for part in more)
        if found > MOST_CONDITIONAL:
            break
    in_force.sort(key=_ORDER)
    conditional = Conditional(parts, MOST_CONDITIONAL) if parts else None
    end = cases[TIME][1]
    if conditional and not conditional.complete:
        return Standing(in_force, conditional, complete=False, valid_until=end)
    return Standing(in_force, conditional, True, max(resolver.next_change, end))


def _resolve(resolver: Resolver, groups: Iterable[Group], in_force: list[Group]) -> list[Sifted]:
    """Adds to `in_force`, and gives back the conditional groups."""
    resolve = resolver.needs
    conditional: dict[Group, Needs] = {}
    for group in groups:
        needs = resolve(group.footprint)
        if needs:
            conditional[group] = needs
        elif needs is not None:
            in_force.append(group)
    return [sifted(conditional)] if conditional else []
