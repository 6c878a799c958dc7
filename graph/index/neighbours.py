"""Reads sketches of the approved rules whose scopes may overlap some others, by index seeks."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import product
from math import prod
from operator import itemgetter
from typing import NamedTuple

from cypher.statements import queries
from graph.index.keys import KeyRange, seeks_for
from graph.index.masks import whole_footprints
from graph.index.scope_prefixes import prefixes_of
from graph.store.database import Reader
from graph.store.domains import Head, Verified
from rules.cases import cases_of
from rules.extents import ROOT, starting_with
from rules.footprint import Footprint
from rules.scopes import Boxes
from text.likeness import directions

_QUERIES = queries("rivals")
_MOST_CASES = 64
_AFTER_ALL = "\U0010ffff"
_FEWEST_KEPT, _MOST_KEPT = 200, 50_000

_Footprints = dict[tuple[str, str], tuple[str, str, int, bytes, bytes]]
"""Each one's key, rule, end, stored form and sketch, by its key and rule."""


class _Kept(NamedTuple):
    """The footprints under one start at one revision, which the next check brings up to date."""

    revision: int
    hash: str
    """The change log's hash tells a revision from one that was only rehearsed."""
    verified: Verified | None
    """What was read before the last verification may have been repaired since."""
    footprints: _Footprints


_kept: dict[tuple[str, str], _Kept] = {}
"""It has what was last read under each key prefix of each domain."""


def ranges_around(head: Head, boxes: Boxes) -> tuple[list[KeyRange], list[KeyRange]]:
    """Returns the scope keys at or above `boxes`, and those within or across them."""
    above: list[KeyRange] = []
    within: list[KeyRange] = []
    anywhere = cases_of(head.domain, {})
    for prefixes in _corners(boxes):
        narrowed = {name: starting_with(prefix.removeprefix(ROOT)) for name, prefix in prefixes}
        seeks = seeks_for(head.shapes, anywhere | narrowed)
        above += (KeyRange(start=key, parts=[]) for key in seeks.closed)
        within += seeks.open
    return above, within


def _corners(boxes: Boxes) -> Iterator[Iterable[tuple[str, str]]]:
    """Yields each choice of one prefix per dimension. A dimension with too many is left open."""
    for box in boxes:
        prefixes = sorted(prefixes_of(box).items(), key=lambda item: len(item[1]))
        while prod(len(each) for _, each in prefixes) > max(1, _MOST_CASES // len(boxes)):
            prefixes.pop()
        yield from product(*([(name, prefix) for prefix in each] for name, each in prefixes))


class Neighbours:
    """The footprints under some key prefixes that last past `time`, up to a limit."""

    def __init__(self, reader: Reader, head: Head, starts: list[str], time: int, limit: int):
        found, is_cut = _read(reader, head, starts, limit)
        self._unread: set[str] = set()
        self._whole = cache(partial(_whole, reader, head))
        if is_cut:
            last = max(at for at, start in enumerate(starts) if start in found)
            self._unread = set(starts[last:])
        # The store's own order differs between a batch's rehearsal and its approval.
        rows = sorted(row for each in found.values() for row in each.values() if row[2] > time)
        self._keys: list[str] = list(map(itemgetter(0), rows))
        self.ids: list[str] = list(map(itemgetter(1), rows))
        self._stored: list[bytes] = list(map(itemgetter(3), rows))
        self.directions = directions(list(map(itemgetter(4), rows)))

    def footprint(self, row: int) -> Footprint:
        return self._whole(self._stored[row])

    def holds_all_of(self, ranges: list[KeyRange]) -> bool:
        return self._unread.isdisjoint(each["start"] for each in ranges)

    def under(self, start: str) -> range:
        return range(bisect_left(self._keys, start), bisect_left(self._keys, start + _AFTER_ALL))

    def rows_in(self, ranges: list[KeyRange]) -> list[int]:
        found: set[int] = set()
        for each in ranges:
            rows: Iterable[int] = self.under(each["start"])
            for part in each["parts"]:
                rows = [row for row in rows if part in self._keys[row]]
            found.update(rows)
        return sorted(found)


def _read(
    reader: Reader, head: Head, starts: list[str], limit: int
) -> tuple[dict[str, _Footprints], bool]:
    """Returns the footprints under each start that has any, and whether the limit was reached."""
    name, revision = head.domain.name, head.revision
    kept = {s: each for s in starts if (each := _kept.get((name, s))) and each.revision <= revision}
    revisions = sorted({revision, *(each.revision for each in kept.values())})
    hashes = dict(reader.value(_QUERIES["hashes"], domain=name, revisions=revisions))
    kept = {
        start: each
        for start, each in kept.items()
        if (each.hash, each.verified) == (hashes.get(each.revision), head.verified)
    }
    found, count = _updated(reader, head, starts, limit, kept)
    if count < limit and revision in hashes:
        as_read = partial(_Kept, revision, hashes[revision], head.verified)
        _keep({(name, start): as_read(footprints) for start, footprints in found.items()})
    elif kept:  # Which footprints come within the limit must not depend on what was kept.
        found, count = _updated(reader, head, starts, limit, {})
    return found, count == limit


def _updated(
    reader: Reader, head: Head, starts: list[str], limit: int, kept: dict[str, _Kept]
) -> tuple[dict[str, _Footprints], int]:
    """Applies to `kept` what has changed since, and says how many footprints were looked at."""
    known = [[start, kept[start].revision if start in kept else 0] for start in starts]
    where = {"domain": head.domain.name, "revision": head.revision}
    rows = reader.rows(_QUERIES["sketches"], starts=known, limit=limit, **where)
    found = {}
    for row in rows:
        start = row["start"]
        footprints = found[start] = dict(kept[start].footprints) if start in kept else {}
        for key, rule in row["ended"]:
            footprints.pop((key, rule), None)
        footprints |= {(each[0], each[1]): tuple(each) for each in row["begun"]}
    return found, sum(row["read"] for row in rows)


def _keep(found: dict[tuple[str, str], _Kept]) -> None:
    large = {place: each for place, each in found.items() if len(each.footprints) >= _FEWEST_KEPT}
    if _size(large) <= _MOST_KEPT:
        if _size(_kept | large) > _MOST_KEPT:
            _kept.clear()
        _kept.update(large)


def _size(kept: dict[tuple[str, str], _Kept]) -> int:
    return sum(len(each.footprints) for each in kept.values())


def _whole(reader: Reader, head: Head, stored: bytes) -> Footprint:
    return whole_footprints(reader, head.domain.name, head.revision, [stored])[stored]
