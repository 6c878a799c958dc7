"""Rules with the same footprint, such as most articles of a law, are resolved as one."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import NamedTuple

import msgspec

from graph.index.anchors import anchors_of, depth
from graph.index.cards import Card
from rules.footprint import Footprint
from rules.moments import NEVER
from rules.scopes import Box
from rules.tree import STEP

read_footprint = msgspec.msgpack.Decoder(Footprint).decode
read_card = msgspec.msgpack.Decoder(Card).decode

_PINNED, _UNPINNED = "0", "1"
_OVERHEAD = 700


class Group(msgspec.Struct, eq=False, gc=False):
    order: str
    """Identifies the group, and sorts it: pinned first, then most specific, then newest."""
    footprint: Footprint
    cards: tuple[Card, ...]
    """In the order of their serials."""
    cost: int
    cheapest: int
    rows: bytes | None = None
    """Each card's row in the text index and its cost, packed by the first query that wants it."""

    @property
    def pinned(self) -> bool:
        return self.order[0] == _PINNED


def group_of(order: str, footprint: Footprint, cards: Iterable[Card]) -> Group:
    ordered = tuple(sorted(cards, key=lambda card: card.serial))
    costs = [card.cost for card in ordered]
    return Group(order, footprint, ordered, sum(costs), min(costs, default=0))


class Candidates(NamedTuple):
    """At least the groups that can match a request. Any extra leave the answer unchanged."""

    closed: Sequence[Group]
    """Includes every group in force."""
    open: Iterable[Group]
    """Further groups, by `order`, of which only the first may be read."""


def order_of(footprint: Footprint, packed: bytes, *, pinned: bool) -> str:
    vagueness = 0xFFF - min(0xFFF, *map(_specificity, footprint.boxes))
    age = NEVER - footprint.starts
    digest = blake2b(packed, digest_size=12).hexdigest()
    return f"{_PINNED if pinned else _UNPINNED}{vagueness:03x}{age:016x}{digest}"


def _specificity(box: Box) -> int:
    """Each condition counts, and counts more for each level of a tree or letter of a prefix."""
    return 16 * len(box) + sum(
        min(depth(anchor) * (8 if STEP in anchor else 1) for anchor in anchors)
        for anchors in anchors_of(box).values()
    )


def weight_of(footprint: bytes, card: bytes) -> int:
    """About how many bytes a resident index needs for one rule."""
    return _OVERHEAD + 2 * len(footprint) + len(card)
