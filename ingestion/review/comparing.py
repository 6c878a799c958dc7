"""Compares two texts word by word, and two versions of a document article by article."""

import re
import unicodedata
from collections import Counter
from typing import Literal

from pydantic import Field
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

from base.errors import Invalid
from base.i18n import msg
from graph.store.rulebooks import members_in_order
from ingestion.review.draft_context import DraftContext
from rules.model import Instrument, Model, Rule

# Chinese has no spaces, so there each character is a word. A number stays whole in both.
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d\u2e80-\u9fff]+|\s+|.")
_PLAIN_MARKS = str.maketrans("。“”‘’", ".\"\"''")
_MOST_WORDS = 20_000
_ALIKE = 55
_COMPARED = 400
"""This many characters of an article decide which old article it is a version of."""

Piece = tuple[Literal["same", "removed", "added"], str]


class ArticlePair(Model):
    status: Literal["changed", "added", "removed", "same"]
    old: Rule | None
    new: Rule | None = Field(description="Paired by wording, so its number may differ.")


def word_diff(old: str, new: str, *, exact: bool = True) -> list[Piece]:
    """Returns the pieces that are the same, removed from `old`, or added in `new`.

    Unless it is `exact`, a character's width and a quotation mark's shape are no difference.
    """
    was, now = _WORD.findall(old), _WORD.findall(new)
    if max(len(was), len(now)) > _MOST_WORDS:
        was, now = old.splitlines(keepends=True), new.splitlines(keepends=True)
    pieces: list[Piece] = []
    removed = added = ""
    steps = Indel.opcodes(was, now) if exact else Indel.opcodes(_plain(was), _plain(now))
    for number, step in enumerate(steps):
        left = "".join(was[step.src_start : step.src_end])
        # One space or character that two rewritten passages share by chance would only shred them.
        is_chance = len(left) == 1 and 0 < number < len(steps) - 1
        if step.tag == "equal" and not is_chance:
            pieces += [("removed", removed), ("added", added), ("same", left)]
            removed = added = ""
        else:
            removed += left
            added += "".join(now[step.dest_start : step.dest_end])
    pieces += [("removed", removed), ("added", added)]
    return [piece for piece in pieces if piece[1]]


def _plain(words: list[str]) -> list[str]:
    return [unicodedata.normalize("NFKC", word).translate(_PLAIN_MARKS) for word in words]


def _says_the_same(old: str, new: str) -> bool:
    if old == new:
        return True
    was, now = (_WORD.findall(text) for text in _plain([old, new]))
    return [*filter(str.strip, was)] == [*filter(str.strip, now)]


def compare_versions(draft_context: DraftContext, new: str, old: str) -> list[ArticlePair]:
    """Compares the draft's instrument `new` with the approved `old`."""
    ids = members_in_order(draft_context.database, draft_context.domain.name, old)
    book = draft_context.approved({old, *ids})
    if not (
        isinstance(book.known(old), Instrument) and isinstance(draft_context.entry(new), Instrument)
    ):
        raise Invalid(
            msg("only a drafted instrument and an approved one can be compared by article")
        )
    approved = map(book.entries.get, ids)
    olds = [rule for rule in approved if isinstance(rule, Rule) and rule.instrument == old]
    written = draft_context.written.values()
    return _aligned(olds, [r for r in written if isinstance(r, Rule) and r.instrument == new])


def _aligned(olds: list[Rule], news: list[Rule]) -> list[ArticlePair]:
    """Pairs articles in the new order, with each removed one after the one that it followed."""
    partners = _partners(olds, news)
    places = {old: new for new, old in partners.items()}
    placed = []
    for number, rule in enumerate(news):
        old = olds[partners[number]] if number in partners else None
        same = old and _says_the_same(old.text, rule.text)
        pair = ArticlePair(
            status="same" if same else "changed" if old else "added", old=old, new=rule
        )
        placed.append((number, pair))
    after = -1
    for number, rule in enumerate(olds):
        after = places.get(number, after)
        if number not in places:
            placed.append((after, ArticlePair(status="removed", old=rule, new=None)))
    return [pair for _, pair in sorted(placed, key=lambda item: item[0])]


def _partners(olds: list[Rule], news: list[Rule]) -> dict[int, int]:
    """Pairs off the most similar articles first and, among equals, the nearest."""
    was, now = ([rule.text[:_COMPARED] for rule in rules] for rules in (olds, news))
    # Most articles are unchanged. One that each version has just once needs no search.
    in_old, in_new = _unique_places(was), _unique_places(now)
    partners = {new: in_old[opening] for opening, new in in_new.items() if opening in in_old}
    candidates = sorted(
        (-score, abs(new - old), new, old)
        for new, opening in enumerate(now)
        if new not in partners
        for _, score, old in process.extract(
            opening, was, scorer=fuzz.ratio, score_cutoff=_ALIKE, limit=5
        )
    )
    taken = set(partners.values())
    for *_, new, old in candidates:
        if new not in partners and old not in taken:
            partners[new] = old
            taken.add(old)
    return partners


def _unique_places(texts: list[str]) -> dict[str, int]:
    counts = Counter(texts)
    return {text: place for place, text in enumerate(texts) if counts[text] == 1}
