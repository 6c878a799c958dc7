"""Keeps a value that was corrected from coming back inside a turn or an anchor."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain

from graph.ranking.terms import fold, is_chinese, tokens
from memory.items import ENDED, Item
from memory.language.acts import plain

_READ = 4_000
_FILED_BY = 4
_NUMBER = re.compile(r"\d[\d,]{2,}(?:\.\d+)?")


class Outdated:
    """A user's ended versions, filed by the words that they start with."""

    def __init__(self, standing: Callable[[str], list[Item]]) -> None:
        self._standing = standing
        self._ended: dict[str, Item] = {}
        self._ids: dict[tuple[int, ...] | str, set[str]] = defaultdict(set)

    def update(self, fact: Item) -> None:
        if fact.state not in ENDED:
            self._ended.pop(fact.id, None)
            return
        self._ended[fact.id] = fact
        starts = [tuple(tokens(fold(phrase))[:_FILED_BY]) for phrase in _phrases(fact)]
        for key in filter(None, (*starts, fact.turn, fact.ended_by)):
            self._ids[key].add(fact.id)

    def cleared(self, item: Item, *, dated: bool = False) -> str | None:
        """The item's text with old values struck out, or None if they can't be told apart.

        An event asked for by its date keeps a value that has since moved on, as a quote does.
        """
        if not self._ended:
            return item.text
        text = struck = plain(item.text[:_READ])
        for fact in self._suspects(text, item.turn):
            if not _could_repeat(item, fact) or (dated and _has_moved_on(fact)):
                continue
            before, struck = struck, self._struck(struck, fact, item)
            reworded = item.kind == "anchor" and fact.turn == item.turn and struck == before
            if reworded and not self._stands_again(fact):
                return None
        return item.text if struck == text else struck + item.text[_READ:]

    def repeated_in(self, text: str, slot: str) -> bool:
        """Whether the text gives an old value of this key."""
        return any(
            _pattern(str(fact.value)).search(text)
            for fact in self._suspects(text, None)
            if fact.slot == slot and _is_telling(str(fact.value)) and not self._stands_again(fact)
        )

    def _suspects(self, text: str, turn: str | None) -> list[Item]:
        words = tokens(fold(text))
        shifted = [words[start:] for start in range(_FILED_BY)]
        runs = (zip(*shifted[:length], strict=False) for length in range(1, _FILED_BY + 1))
        keys = self._ids.keys() & {turn, *chain.from_iterable(runs)}
        ids = {id for key in keys for id in self._ids[key]}
        return [self._ended[id] for id in sorted(ids) if id in self._ended]

    def _stands_again(self, fact: Item) -> bool:
        same = (fact.gist, fact.audience)
        return any((now.gist, now.audience) == same for now in self._standing(str(fact.slot)))

    def _struck(self, text: str, fact: Item, item: Item) -> str:
        if self._stands_again(fact):
            return text
        current = [now for now in self._standing(str(fact.slot)) if now.audience == fact.audience]
        mark = "(已更正)" if is_chinese(text) else "(corrected)"
        for phrase in _phrases(fact):
            pattern = _pattern(phrase)
            is_near = item.turn in (fact.turn, fact.ended_by) or item.session == fact.session
            is_kept = any(pattern.search(str(now.value)) for now in current)
            travels = fact.reach != "conversation" and _is_telling(phrase)
            if (is_near or travels) and not is_kept:
                text = pattern.sub(mark, text)
        return text


def _has_moved_on(fact: Item) -> bool:
    return fact.state == "superseded" and fact.trigger in ("mentioned", "recurring")


def _could_repeat(item: Item, fact: Item) -> bool:
    """What the user says after a correction is news. What the assistant says may be an echo."""
    is_echo = item.role == "assistant" and item.session in (fact.ended_in, fact.session)
    return item.at <= (fact.ended_at or 0) or is_echo


def _phrases(fact: Item) -> Iterator[str]:
    phrases = list(filter(None, (fact.quote, plain(str(fact.value)))))
    yield from phrases
    # The figure alone, of a short value or of an instruction's limit.
    short = min(phrases, key=len, default="")
    if len(short) <= 20:
        yield from _NUMBER.findall(short)


def _is_telling(phrase: str) -> bool:
    """A "3" or a "yes" in another conversation is most likely about something else."""
    is_plain_answer = fold(phrase) in ("yes", "true", "false", "none")
    return len(phrase) >= (2 if is_chinese(phrase) else 3) and not is_plain_answer


def _pattern(phrase: str) -> re.Pattern[str]:
    body = re.sub(r"(?<=\d),?(?=\d)", ",?", re.escape(phrase))
    before = r"(?<![a-z\d])(?<!\d[.,])" if phrase[:1].isascii() else ""
    after = r"(?![a-z\d]|[.,]\d)" if phrase[-1:].isascii() else ""
    return re.compile(before + body + after, re.IGNORECASE)
