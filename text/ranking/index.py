"""The index of wordings, and a selection of its rows that can be scored."""

from collections.abc import Sequence
from functools import cached_property
from threading import Lock, Thread
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from text.ranking.bm25 import MOST_POINTS, SelectedRows, bm25
from text.ranking.citations import citations, promote
from text.ranking.fit import MATCHED, fit
from text.ranking.kernels import kernel
from text.ranking.neighbours import Surroundings, contenders, lay_out
from text.ranking.places import Catalogue, Places
from text.ranking.postings import MOST_ROWS, NO_POSTINGS, TermPostings, as_bits, inverted, no_rows
from text.ranking.query import emphases
from text.ranking.runs import Runs, in_reading_order, runs_of, spread
from text.ranking.terms import SearchableText, encode, fold
from text.scripts import simplified

_RELATED = 0.25  # of the best score; below it, a row shares words with the query only by chance
_BATCH = 128  # wordings; few enough that no single call keeps the GIL from a serving thread

# Scanning the selected rows beats the postings when they are few, or a small share of the index.
_FEW_ROWS = 256
_SMALL_SHARE = 32
_SCANS_AN_INVERSION = 10  # Inverting an index costs about as much as scanning it this often.

Numbers = NDArray[np.int32]
Scores = NDArray[np.float32]


class Ranking(NamedTuple):
    numbers: Numbers
    """The places in the selection, in any order, of the rows that score more than 0."""
    rows: Numbers
    scores: Scores
    """Each of those rows has one, up to 1."""
    best: float
    matched: bool
    """Whether any row is about the query."""
    floor: float
    """A row that scores no more than this has nothing to do with the query."""


class _Match(NamedTuple):
    numbers: Numbers
    rows: Numbers
    scores: Scores
    best: float
    fit: float
    uncited: float = 1
    """The best score before cited articles were lifted, as a share of the best after."""


_NO_MATCH = _Match(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0, np.float32), 0, 0)


class _Inversion(NamedTuple):
    postings: TermPostings
    held: int
    """How many rows the postings hold."""


_NO_INVERSION = _Inversion(NO_POSTINGS, 0)


class TextIndex:
    """Append-only. One thread may extend it while others score rows that it has returned.

    Rows can be scored as soon as they are added, by scanning them. Once that has cost as much as
    inverting the index would, a thread inverts it. The scores are the same either way.
    """

    def __init__(self) -> None:
        self.by_row = no_rows()
        self.catalogue = Catalogue()
        self.inversion = _NO_INVERSION
        self._length = 0
        self._scanned = 0
        self._inverting = Lock()

    def __len__(self) -> int:
        return self._length

    def extend(self, wordings: Sequence[SearchableText]) -> range:
        """Adds the wordings, and returns their rows."""
        first = len(self)
        for start in range(0, len(wordings), _BATCH):
            plain = [*map(_simplified_wording, wordings[start : start + _BATCH])]
            self.by_row = self.by_row.extended(len(self), encode(plain))
            self.catalogue.extend(len(self), plain)
            self._length += len(plain)
        return range(first, len(self))

    def select(self, rows: Numbers) -> "Selection":
        """Selects rows for scoring. They must be distinct, and may be in any order."""
        return Selection(self, self.runs(rows))

    def runs(self, rows: Numbers) -> Runs:
        """Returns the rows as runs. Those of several calls can be joined to make a `Selection`."""
        return runs_of(rows, self.catalogue.places)

    def invert(self) -> None:
        count = min(len(self), MOST_ROWS)
        self.inversion = _Inversion(inverted(self.by_row, count), count)

    def note_scan(self, rows: int) -> None:
        """Counts rows that were scanned only because the postings lack them."""
        self._scanned += rows
        if self._scanned > _SCANS_AN_INVERSION * len(self) and self._inverting.acquire(False):
            Thread(target=self._invert_and_release, name="invert", daemon=True).start()

    def _invert_and_release(self) -> None:
        try:
            self.invert()
        finally:
            self._scanned = 0
            self._inverting.release()


class _Plan(NamedTuple):
    """A selection, prepared for one inversion."""

    inversion: _Inversion
    selected: SelectedRows
    runs: Runs
    """They have their positions, and their numbers in the whole selection."""
    surroundings: Surroundings


class Selection:
    """The rows that apply to one request. Its first query prepares it, so keep a large one."""

    def __init__(self, index: TextIndex, runs: Runs) -> None:
        self._index = index
        self._runs = runs
        self.starts = _part_starts(runs)
        """The number of the first row of each part that was joined, and then the count of all."""
        self.size: int = self.starts.item(-1)
        self._is_large = self.size > max(_FEW_ROWS, len(index) // _SMALL_SHARE)
        self._last_plan: _Plan | None = None

    @property
    def positions(self) -> int:
        """About how many positions it has once prepared, which is what takes memory."""
        return len(self._index) if self._is_large else self.size

    def scores(self, query: str) -> Scores:
        """Returns a score for each selected row, in order. Higher is better, and 0 is no match."""
        match = self._match(query)
        scores = np.zeros(self.size, np.float32)
        scores[match.numbers] = match.scores
        return scores

    def rank(self, wordings: Sequence[str]) -> Ranking:
        """Scores the rows against several wordings of one question.

        The best row's score is the fit of the best wording, and the others are in proportion.
        """
        matches = [match for match in map(self._match, wordings) if match.fit]
        numbers, rows, scores, best, best_fit, uncited = (
            self._fused(matches) if matches[1:] else matches[0] if matches else _NO_MATCH
        )
        if best:
            scores *= np.float32(best_fit) / np.float32(best)
        floor = _RELATED * best_fit * uncited
        return Ranking(numbers, rows, scores, best_fit, best_fit >= MATCHED, floor)

    def _fused(self, matches: list[_Match]) -> _Match:
        """Squares put a row that one wording finds above one that all of them merely touch."""
        total = np.zeros(self.size, np.float32)
        for match in matches:
            total[match.numbers] += np.square(match.scores) * np.float32(match.fit / match.best**2)
        numbers = (total > 0).nonzero()[0].astype(np.int32)
        scores = np.sqrt(total[numbers])
        best_fit, uncited = max(m.fit for m in matches), min(m.uncited for m in matches)
        return _Match(numbers, self._rows[numbers], scores, float(scores.max()), best_fit, uncited)

    def _match(self, query: str) -> _Match:
        folded, size = fold(simplified(query)), self.size
        if not (size and (wanted := emphases(folded))):
            return _NO_MATCH
        (inversion, selected, runs, layout), index = self._plan(), self._index
        terms, emphasis = np.array([[*wanted], [*wanted.values()]], np.uint32)
        points, counts = bm25(terms, emphasis, selected, inversion.postings, index.by_row)
        if self._is_large and len(selected.scanned):
            index.note_scan(len(selected.scanned))
        numbers, rows, scores, most, best = contenders(points, size, layout)
        if cited := list(citations(folded, query)):
            # Even a row that is no contender has points, which say whose article 5 is meant.
            every = points.take(spread(runs, "position")).astype(np.float32)
            every[numbers] = scores
            promote(every, cited, self._places, index.catalogue.titles)
            if (lifted := float(every.max())) > best:
                numbers = np.union1d(numbers, (every > best).nonzero()[0]).astype(np.int32)
                rows = self._rows[numbers]
                return _Match(numbers, rows, every[numbers], lifted, 1, best / lifted)
        how_well = fit(wanted, terms, emphasis, counts, size, most / MOST_POINTS)
        return _Match(numbers, rows, scores, best, how_well)

    @cached_property
    def _rows(self) -> Numbers:
        return spread(self._runs, "row")

    @cached_property
    def _places(self) -> Places:
        return self._index.catalogue.places.of(self._rows)

    def scans_over(self, most: int) -> bool:
        """Whether a query has to scan more rows than this, which is what makes it slow."""
        return self.size > most and len(self._plan().selected.scanned) > most

    def _plan(self) -> _Plan:
        inversion = self._index.inversion if self._is_large else _NO_INVERSION
        if (plan := self._last_plan) and plan.inversion is inversion:
            return plan
        columns, width = inversion.postings.columns.shape
        runs, flags, scanned = _positioned(self._runs, inversion.held, width)
        selected = SelectedRows(self.size, flags, as_bits(flags), np.full(columns, -1), scanned)
        ordered = in_reading_order(runs, self._index.catalogue.places)
        layout = lay_out(ordered, width + len(scanned))
        plan = self._last_plan = _Plan(inversion, selected, runs, layout)
        return plan


@kernel
def _part_starts(runs: Runs) -> NDArray[np.int64]:
    starts, parts, size = np.empty(len(runs) + 1, np.int64), 0, 0
    for run in runs:
        starts[parts] = size
        parts, size = parts + (run["number"] == 0), size + run["length"]
    starts[parts] = size
    return starts[: parts + 1]


@kernel
def _positioned(runs: Runs, held: int, width: int) -> tuple[Runs, NDArray[np.uint8], Numbers]:
    """Numbers and positions the runs. Flags those that the postings hold, and lists other rows."""
    placed, flags, size, unheld = runs.copy(), np.zeros(width, np.uint8), 0, 0
    for n in range(len(placed)):
        run = placed[n]
        row, length = run["row"], run["length"]
        run["number"], size = size, size + length
        if row + length <= held:
            run["position"], flags[row : row + length] = row, 1
        else:
            run["position"], unheld = width + unheld, unheld + length
    scanned = np.empty(unheld, np.int32)
    for n in range(len(placed) if unheld else 0):
        row, first = placed[n]["row"], placed[n]["position"] - width
        for step in range(placed[n]["length"] if first >= 0 else 0):
            scanned[first + step] = row + step
    return placed, flags, scanned


def _simplified_wording(wording: SearchableText) -> SearchableText:
    text, document, article, heading, phrasings, is_preferred = wording
    text, document, article, heading = map(simplified, (text, document, article, heading))
    return SearchableText(
        text, document, article, heading, tuple(map(simplified, phrasings)), is_preferred
    )
