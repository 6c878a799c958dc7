"""Chooses the rules that the budget has room for. A rule that doesn't fit blocks no other."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graph.context import fragment
from graph.context.ranker import Pool
from graph.context.standing import Standing
from graph.index.cards import Card
from graph.index.groups import Group
from rules.diagram import Needs
from rules.domain import Language
from rules.errors import Invalid

_BATCH = 64
_TOP = 10

Choice = tuple[Group, Card]


class Shown(NamedTuple):
    rules: list[Card]
    conditional: list[Choice]
    omitted: int


def every_need(needs: Iterable[Needs]) -> Needs:
    return tuple(sorted(set().union(*set(needs))))


class Budget:
    def __init__(self, standing: Standing, language: Language, tokens: int, held_back: int) -> None:
        """`held_back` of the tokens are for text that follows the fragment and can't be cut."""
        self._standing = standing
        self._language = language
        in_force, conditional = standing.in_force, standing.conditional
        self._count = sum([len(group.cards) for group in (*in_force, *conditional)])
        self._in_force_cost = sum([group.cost for group in in_force])
        frame = fragment.OPEN.cost + fragment.CLOSE.cost + held_back
        whole = frame + self._in_force_cost
        if conditional:
            self._needs = every_need(conditional.values())
            self._heading = fragment.phrase(language, "ask", self._needs).cost
            self._suffixes = {
                needs: fragment.phrase(language, "depends", needs).cost
                for needs in set(conditional.values())
            }
            whole += self._heading + self._conditional_cost(conditional)
        elif not in_force:
            whole += fragment.phrase(language, "nothing").cost
        self._all_fit = whole <= tokens and standing.complete
        self._room = tokens - frame
        if not self._all_fit:
            self._set_aside(tokens, whole)

    def _conditional_cost(self, groups: Iterable[Group]) -> int:
        needs, suffixes = self._standing.conditional, self._suffixes
        return sum([group.cost + len(group.cards) * suffixes[needs[group]] for group in groups])

    def _set_aside(self, tokens: int, whole: int) -> None:
        """Makes room for the pinned rules, and for the lines that say what was cut."""
        standing, language = self._standing, self._language
        pinned = sum(group.cost for group in standing.in_force if group.pinned)
        self._in_force_cost -= pinned
        self._room -= fragment.cut_line(language, self._count, exact=standing.complete).cost
        if standing.conditional:
            self._room -= fragment.phrase(language, "cut_ask", self._needs).cost
            if first := [group for group in standing.conditional if group.pinned]:
                pinned += self._heading + self._conditional_cost(first)
                self._heading = 0
        self._room -= pinned
        if self._room < 0 or not self._count:
            needed = min(whole, tokens - self._room) if self._count else whole
            cause = "the pinned rules need" if pinned else "the shortest answer needs"
            message = f"max_tokens is {tokens}, but {cause} a budget of {needed}"
            raise Invalid(message, needed_tokens=needed)

    def in_order(self) -> Shown:
        """With no query: the most specific first, then the newest."""
        in_force, conditional = self._standing.in_force, self._standing.conditional
        if self._all_fit:
            every = [(group, card) for group in conditional for card in group.cards]
            return Shown([card for group in in_force for card in group.cards], every, 0)
        rules = self._first_fit(in_force)
        self._room -= self._heading if conditional else 0
        return self._shown(rules, self._first_fit(conditional))

    def _first_fit(self, groups: Iterable[Group]) -> list[Choice]:
        chosen, room = [], self._room
        for group in groups:
            if group.pinned:
                chosen += [(group, card) for card in group.cards]
            elif group.cheapest <= room:
                suffix = self._suffix(group)
                for card in group.cards:
                    if card.cost + suffix <= room:
                        chosen.append((group, card))
                        room -= card.cost + suffix
                        if room < group.cheapest:
                            break
        self._room = room
        return chosen

    def _suffix(self, group: Group) -> int:
        needs = self._standing.conditional.get(group)
        return self._suffixes[needs] if needs else 0

    def by_score(self, pool: Pool, query: str) -> Shown:
        """`pool` holds the groups in force, then the conditional ones."""
        in_force, conditional = self._standing.in_force, self._standing.conditional
        scores = pool.scores(query)
        split = len(in_force)
        pinned_rules, rules = self._lane(pool, scores, in_force, 0)
        if not conditional:
            return self._shown(pinned_rules + self._best_fit(pool, rules), [])
        pinned_maybes, maybes = self._lane(pool, scores, conditional, split)
        if self._all_fit or self._in_force_cost <= self._room:
            shown = self._best_fit(pool, rules)
            self._room -= self._heading
            return self._shown(pinned_rules + shown, pinned_maybes + self._best_fit(pool, maybes))
        # Rules in force could fill the budget. A conditional rule that would rank in their top
        # ten may be the very answer, so such rules get up to a quarter of it.
        bar = np.sort(rules.scores)[-_TOP:][0]
        whole, share = self._room, self._room // 4
        self._room = share - self._heading
        best_maybes = self._best_fit(pool, maybes.only(maybes.scores > bar))
        self._room = whole - (share - self._room if best_maybes else 0)
        return self._shown(pinned_rules + self._best_fit(pool, rules), pinned_maybes + best_maybes)

    def _lane(
        self, pool: Pool, scores: NDArray[Any], groups: Iterable[Group], first: int
    ) -> tuple[list[Choice], "_Lane"]:
        """The pinned cards of these groups, and the others with their scores and costs."""
        groups = list(groups)
        pinned = next((i for i, group in enumerate(groups) if not group.pinned), len(groups))
        start, stop = pool.starts[first + pinned], pool.starts[first + len(groups)]
        costs = pool.costs[start:stop]
        if groups and self._suffix(groups[0]):
            suffixes = [self._suffix(group) for group in groups[pinned:]]
            costs = costs + np.repeat(suffixes, [len(group.cards) for group in groups[pinned:]])
        always = [(group, card) for group in groups[:pinned] for card in group.cards]
        return always, _Lane(np.arange(start, stop), scores[start:stop], costs)

    def _best_fit(self, pool: Pool, lane: "_Lane") -> list[Choice]:
        chosen = []
        while len(lane.numbers):
            best = _best(lane.scores)
            for number, cost in zip(
                lane.numbers[best].tolist(), lane.costs[best].tolist(), strict=True
            ):
                if cost <= self._room:
                    chosen.append(pool[number])
                    self._room -= cost
            left = lane.costs <= self._room
            left[best] = False
            lane = lane.only(left)
        return chosen

    def _shown(self, rules: list[Choice], conditional: list[Choice]) -> Shown:
        omitted = self._count - len(rules) - len(conditional)
        return Shown([card for _, card in rules], conditional, omitted)


class _Lane(NamedTuple):
    numbers: NDArray[Any]
    scores: NDArray[Any]
    costs: NDArray[Any]

    def only(self, wanted: NDArray[np.bool_]) -> "_Lane":
        at = np.flatnonzero(wanted)
        return _Lane(self.numbers[at], self.scores[at], self.costs[at])


def _best(scores: NDArray[Any]) -> NDArray[np.intp]:
    """The positions of some of the highest scores, best first, with ties in their own order."""
    if len(scores) <= 8 * _BATCH:
        return np.argsort(-scores, kind="stable")
    # The maxima of a few slices give a bar that at least as many scores reach.
    bar = scores[: len(scores) // _BATCH * _BATCH].reshape(-1, _BATCH).max(axis=0).min()
    above = np.flatnonzero(scores > bar)
    level = np.flatnonzero(scores == bar)[:_BATCH] if len(above) < _BATCH else above[:0]
    return np.concatenate((above[np.argsort(-scores[above], kind="stable")], level))
