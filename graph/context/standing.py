"""Sorts a request's candidates into those in force and those that are conditional."""

from operator import attrgetter
from typing import NamedTuple

from graph.index.groups import Candidates, Group
from rules.cases import Cases
from rules.diagram import Needs
from rules.domain import TIME
from rules.resolver import Resolver

MOST_CONDITIONAL = 10_000
"""Groups. Past this many, those last in order are neither ranked nor counted."""

_ORDER = attrgetter("order")


class Standing(NamedTuple):
    in_force: list[Group]
    conditional: dict[Group, Needs]
    complete: bool
    valid_until: int
    """If nothing new is approved, the same request gets the same rules until this time."""


def stand(candidates: Candidates, cases: Cases) -> Standing:
    """Both collections are by `order`, and don't depend on which index gave the candidates."""
    resolver = Resolver(cases)
    resolve = resolver.needs
    in_force, conditional = [], {}
    for group in candidates.closed:
        needs = resolve(group.footprint)
        if needs:
            conditional[group] = needs
        elif needs is not None:
            in_force.append(group)
    enough = len(conditional) + MOST_CONDITIONAL
    for group in candidates.open:
        if needs := resolve(group.footprint):
            conditional[group] = needs
            if len(conditional) > enough:
                break
    in_force.sort(key=_ORDER)
    complete = len(conditional) <= MOST_CONDITIONAL
    if conditional:
        best = sorted(conditional, key=_ORDER)[:MOST_CONDITIONAL]
        conditional = {group: conditional[group] for group in best}
    end = cases[TIME][1]
    return Standing(
        in_force, conditional, complete, max(resolver.next_change, end) if complete else end
    )
