"""Scores the rules that apply against a query."""

from collections import deque
from functools import cached_property
from operator import attrgetter
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from base.errors import WouldBlock
from graph.index.groups import Group
from graph.index.rendered_rules import RenderedRule
from rules.domain import Language
from text.ranking import Selection, TextIndex
from text.ranking.postings import appended
from text.ranking.runs import RUN
from text.ranking.terms import is_chinese

# The event loop indexes, prepares and scores no more than this.
_QUICK_RULES = 100
_QUICK_TOKENS = 20_000
_QUICK_ROWS = 200_000
_QUICK_SCANNED_ROWS = 4_000
_QUICK_CHARACTERS = 1_000

_SAMPLE = 16
_KEPT_FROM = 100
_MOST_KEPT_ROWS = 1_000_000
_MOST_SEEN = 64
_RUNS = attrgetter("runs")


class Pool:
    """The rules of some groups, numbered in order. Each group is one of the selection's parts."""

    def __init__(
        self, groups: tuple[Group, ...], row_costs: NDArray[np.int32], selection: Selection
    ) -> None:
        self.groups = groups
        self.row_costs = row_costs
        self.selection = selection

    def __len__(self) -> int:
        return self.selection.size

    def __getitem__(self, number: int) -> tuple[Group, RenderedRule]:
        starts = self.selection.starts
        position = int(starts.searchsorted(number, "right")) - 1
        group = self.groups[position]
        return group, group.rules[number - starts.item(position)]

    def is_slow_to_score(self, wordings: list[str]) -> bool:
        is_long = sum(map(len, wordings)) > _QUICK_CHARACTERS
        return is_long or self.selection.scans_over(_QUICK_SCANNED_ROWS // len(wordings))

    def language_unlike(self, wordings: list[str]) -> Language | None:
        """Returns the language of a sample of the rules, if no wording is in its script."""
        asked = {is_chinese(wording) for wording in wordings if any(map(str.isalpha, wording))}
        if not asked or asked & self._scripts:
            return None
        return "zh" if True in self._scripts else "en"

    @cached_property
    def _scripts(self) -> set[bool]:
        numbers = range(0, len(self), -(-len(self) // _SAMPLE))
        return {is_chinese(self[number][1].wording().text) for number in numbers}


class Ranker:
    """Indexes the text of a rule when a query first has to rank it."""

    def __init__(self) -> None:
        self._index = TextIndex()
        self._rows: dict[int, int] = {}
        """Maps a rule's `_identity` to its row, for a rule that is read again or masked anew."""
        self._costs = np.zeros(0, np.int32)
        self._writing = Lock()
        self._pools: dict[int, Pool] = {}
        """It has pools by the hash of their groups, which is too slow to take twice."""
        self._kept_rows = 0
        self._seen: deque[int] = deque(maxlen=_MOST_SEEN)
        """It has a hash of each pool that was lately made and not kept."""

    def pool(self, groups: tuple[Group, ...], *, may_block: bool) -> Pool:
        if (pool := self._pools.get(mark := hash(groups))) is not None and pool.groups == groups:
            return pool
        if not all(packed := [*map(_RUNS, groups)]):
            self._add([group for group in groups if group.runs is None], may_block=may_block)
            packed = [*map(_RUNS, groups)]
        runs = np.frombuffer(bytearray().join(packed), RUN)
        pool = Pool(groups, self._costs, Selection(self._index, runs))
        if not may_block and len(pool) > _QUICK_ROWS:
            raise WouldBlock
        if len(pool) >= _KEPT_FROM:
            self._keep_if_recurring(pool, mark)
        return pool

    def _keep_if_recurring(self, pool: Pool, mark: int) -> None:
        """Preparing a pool costs as much as a query, but one that is kept takes much memory."""
        if mark not in self._seen:
            self._seen.append(mark)
            return
        self._kept_rows += pool.selection.positions
        if self._kept_rows > _MOST_KEPT_ROWS:
            self._pools, self._kept_rows = {}, pool.selection.positions
        self._pools[mark] = pool

    def _add(self, groups: list[Group], *, may_block: bool) -> None:
        is_long = sum(len(group.rules) for group in groups) > _QUICK_RULES
        is_long |= sum(group.cost for group in groups) > _QUICK_TOKENS
        if not may_block and (is_long or self._writing.locked()):
            raise WouldBlock
        with self._writing:
            found: dict[Group, list[int]] = {}
            new: dict[int, tuple[RenderedRule, bool]] = {}
            for group in groups:
                if group.runs is None:
                    is_local = group.is_local
                    keys = found[group] = [_identity(rule, is_local) for rule in group.rules]
                    pairs = zip(keys, group.rules, strict=True)
                    new |= {key: (rule, is_local) for key, rule in pairs if key not in self._rows}
            if new:
                rows = self._index.extend(
                    [rule.wording()._replace(is_preferred=local) for rule, local in new.values()]
                )
                costs = [rule.cost for rule, _ in new.values()]
                self._costs = appended(self._costs, rows.start, costs)
                self._rows.update(zip(new, rows, strict=True))
            for group, keys in found.items():
                its_rows = np.fromiter(map(self._rows.__getitem__, keys), np.int32, len(keys))
                group.runs = self._index.runs(its_rows).tobytes()


def _identity(rule: RenderedRule, is_local: bool) -> int:
    """Returns a number for a rule, which differs between versions that would rank differently."""
    return hash((rule.json, rule.phrasings, is_local)) << 64 | rule.serial
