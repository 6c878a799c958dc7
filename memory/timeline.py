"""A user's turns in order: finds those that answer a query, and what may have changed them."""

from collections.abc import Iterator
from datetime import tzinfo

import numpy as np

from memory.items import DAY, MemoryItem
from memory.language.references import days_named_in
from memory.language.signs import ASKS, CHANGE, DATED, FIGURE, NAME, PERSONAL, TELLS
from memory.search import Scores
from memory.speakers import NOBODY
from memory.user_index import Mask, Ranked, UserIndex
from rules.moments import instant


def _where(sign: int, value: float, otherwise: float) -> Scores:
    """Returns a table with a value for each byte of signs."""
    return np.where(np.arange(256) & sign, value, otherwise)


# These weights find the turns that answer a query.
_NEIGHBOURS = {-2: 0.25, -1: 0.22, 1: 0.3, 2: 0.18}
"""A turn gains this share of the score of the turn so many places from it."""
_ANSWER_SHARE = _where(ASKS, 0.4, 0)
"""It gains this much more from a question just before it, whose words it seldom repeats."""
_SESSION_SHARE = 0.2
"""It gains this share of the best score in its session."""
_TELLING = _where(TELLS, 1, 0.9) * _where(PERSONAL, 1.15, 1) * _where(DATED, 1.2, 1)
"""A turn that tells of the speaker's own life, or of when something happened, counts for more."""
_SPEAKER_FACTOR = 1.7
_TURN_TAKING = [0.8**distance * (1 if distance % 2 else -1) for distance in map(abs, range(-9, 10))]
"""Where two take turns, one who is addressed speaks at an odd distance from that turn."""
_DATE_FACTOR = 2.0
_TOLD_WITHIN = 7 * DAY
"""People speak of an event for about this long after it."""
_LEAST_SHARE = 0.2
"""A turn that scores under this share of the best is no match."""

# These weights add up to the chance that a later turn of the user's changed an earlier turn.
_NEXT_TURNS = np.array([0.35, 0.25, 0.15, 0.1, 0.1, 0.1])
"""The user's next turns in the session have these. A figure after a figure doubles them."""
_OBJECTION, _OBJECTION_JUST_AFTER = 0.15, 0.5
_SHARED_WORDS = 2.2
_OF_REPLY = 0.8
"""The assistant's reply often names what a turn left unsaid, and counts this much beside it."""
_CHANGE = _where(CHANGE, 0.07, 0)
_STATEMENT = _where(TELLS, 0.03, 0) * _where(ASKS, 0.5, 1)
_SAME_SORT = _where(FIGURE, 0.12, 0) + _where(NAME, 0.08, 0)
"""A figure may replace a figure, and a name a name."""
_QUESTION_FACTOR = _where(TELLS, 1, 0.4)
LIKELY = 0.8
"""A turn with this chance is always shown with the earlier turn."""
MOST_LATER = 12
_MOST_KEPT_CHANGES = 64


class Timeline:
    """Holds the turns that some audiences see, and all of their ranking that needs no query."""

    def __init__(self, index: UserIndex, visible: Mask) -> None:
        self._index, self.visible = index, visible
        rows = np.flatnonzero(visible & index.columns["is_turn"])
        rows = rows[np.lexsort((index.columns["at"][rows], index.columns["session"][rows]))]
        self._rows = rows
        """These are the index's rows of turns, by session and then by time."""
        self._session, self._at, self._by_user, self._objects, self._signs = (
            index.columns[name][rows] for name in ("session", "at", "by_user", "objects", "signs")
        )
        goes_on = self._session[1:] == self._session[:-1]
        self._starts = np.flatnonzero(np.diff(self._session, prepend=-1))
        self._lengths = np.diff(self._starts, append=len(rows))
        self._gains = {
            distance: share * (self._session[abs(distance) :] == self._session[: -abs(distance)])
            for distance, share in _NEIGHBOURS.items()
        }
        self._gains[-1] += _ANSWER_SHARE.take(self._signs[:-1]) * goes_on
        self._telling = _TELLING.take(self._signs)
        self._of_reply = _OF_REPLY * (goes_on & ~self._by_user[1:])
        self._prior = self._with_replies(_CHANGE.take(self._signs)) + _STATEMENT.take(self._signs)
        # The last term breaks ties in favour of later turns, so that a top-k need not sort them.
        self._prior += _OBJECTION * self._objects + (self._prior > 0) * rows * 1e-9
        self._factor = _QUESTION_FACTOR.take(self._signs) * self._by_user
        self._changes: dict[str, list[Ranked]] = {}

    def matching(
        self, query: str, scores: Scores, speakers: list[int], zone: tzinfo
    ) -> Iterator[Ranked]:
        """Yields turns, best first, by their words, neighbours, session, speaker and date."""
        if not len(self._rows):
            return
        own = scores.take(self._rows)
        merit = own.copy()
        for distance, gains in self._gains.items():
            if distance < 0:
                merit[-distance:] += gains * own[:distance]
            else:
                merit[:-distance] += gains * own[distance:]
        best = _SESSION_SHARE * np.maximum.reduceat(own, self._starts)
        merit += best.repeat(self._lengths) * (merit > 0)
        if days := days_named_in(query, instant(int(self._at.max()), zone)):
            then = (self._at >= days[0]) & (self._at < days[1] + _TOLD_WITHIN)
            merit[then] = _DATE_FACTOR * merit[then] + max(_LEAST_SHARE * merit.max(), 1)
        merit *= self._telling
        if speakers:
            merit *= np.where(self._spoken_by(speakers), _SPEAKER_FACTOR, 1)
        top = merit.max()
        for score, turn in self._index.best(self._rows, merit, _LEAST_SHARE * top):
            yield Ranked(score / top, turn)

    def latest(self, session: str) -> Iterator[MemoryItem]:
        """Yields a session's turns, the newest first."""
        rows = self._rows[self._session == self._index.session_code(session)]
        return (self._index.rows[row] for row in rows[::-1])

    def before(self, turn: MemoryItem) -> list[MemoryItem]:
        """Returns the turn just before this one in its session, if there is one."""
        start, place, _ = self._place_of(turn)
        return [self._index.rows[row] for row in self._rows[start:place][-1:]]

    def changes(self, turn: MemoryItem) -> list[Ranked]:
        """Returns the user's later turns that may have changed this one, the likeliest first.

        Whether they did is for the model to read.
        """
        if turn.id not in self._changes:
            if len(self._changes) == _MOST_KEPT_CHANGES:
                self._changes.clear()
            self._changes[turn.id] = self._find_changes(turn)
        return self._changes[turn.id]

    def _find_changes(self, turn: MemoryItem) -> list[Ranked]:
        row, later = self._index.row_of.get(turn.id), self._factor * (self._at > turn.at)
        if row is None or not later.any():
            return []
        start, place, end = self._place_of(turn)
        # The other half of the exchange is the reply to a user's turn, or what a reply answers.
        is_users = turn.role == "user"
        other = place + 1 if is_users else place - 1
        is_exchange = start <= other < end and self._by_user[other] != is_users
        likeness = self._index.search.likeness(row, self._rows[other] if is_exchange else None)
        own_signs = self._index.columns["signs"][row]
        chances = self._with_replies(_SHARED_WORDS * likeness.take(self._rows)) + self._prior
        if own_signs & (FIGURE | NAME):
            chances += _SAME_SORT.take(self._signs & own_signs)
        after = place + np.flatnonzero(later[place:end])[: len(_NEXT_TURNS)]
        is_figure = self._signs[after] & own_signs & FIGURE
        chances[after] += _NEXT_TURNS[: len(after)] * np.where(is_figure, 2, 1)
        chances *= later
        chances[after] += _OBJECTION_JUST_AFTER * self._objects[after]
        return [*self._index.best(self._rows, chances, 0, most=MOST_LATER)]

    def _with_replies(self, values: Scores) -> Scores:
        """Raises each turn's value, in place, to a share of that of the assistant's reply to it."""
        np.maximum(values[:-1], self._of_reply * values[1:], out=values[:-1])
        return values

    def _spoken_by(self, speakers: list[int]) -> Mask:
        """Goes by a turn's label, or else by whom the turns around it address."""
        label, hearer = (self._index.columns[each][self._rows] for each in ("speaker", "hearer"))
        is_named = np.zeros(self._index.speakers.count + 1, np.bool_)
        is_named[speakers] = True
        reach = len(_TURN_TAKING) // 2
        votes = np.convolve(is_named.take(hearer), _TURN_TAKING)[reach:-reach]
        return np.where(label == NOBODY, votes > 0, is_named.take(label))

    def _place_of(self, turn: MemoryItem) -> tuple[int, int, int]:
        """Returns where a turn's session starts, where the turn is, and where the session ends."""
        code = np.int32(self._index.session_code(turn.session))
        start, end = (int(self._session.searchsorted(code, side)) for side in ("left", "right"))
        return start, start + int(self._at[start:end].searchsorted(turn.at)), end
