"""A contents list: lines that the file marks as one, or headings that all come again later."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ingestion.extraction.lines import Line
from ingestion.extraction.shapes import has_verb, is_sentence, opens_annex

_HEADER = re.compile(
    r"(?:\w{0,4}目[录次錄]|(?:tableof)?(?:contents|provisions)|arrangementof\w{4,12}|index)"
)
_GUIDE = re.compile(r"(?:附件\d*)?阅读(?:指引|提示)")
_LEADER = re.compile(r"(?:…{2,}|(?:\. ?){5,}|·{4,})")
_PAGE = re.compile(r"[\s|.…·]+\d{1,4}$")
_NEAR_THE_START = 300
_MOST_SENTENCES_ABOVE = 3
_LONG_LIST = 8
_MOST_STRAYS = 12


def contents_in(lines: Sequence[Line]) -> set[Line]:
    found = {line for line in lines if line.passage.role == "contents"}
    leaders = [line for line in lines[:_NEAR_THE_START] if _has_leader(line)]
    found |= set(leaders) if len(leaders) > 2 else set()
    repeats = _Repeats(lines, found)
    at = sentences = 0
    has_begun = False
    while at < min(len(lines), _NEAR_THE_START):
        has_header = bool(_HEADER.fullmatch(_key(lines[at].text)))
        sentences += _is_text(lines[at])
        has_begun = has_begun or bool(lines[at].label and _is_text(lines[at]))
        end = (
            repeats.end_of_list(at + has_header, has_header) if has_header or not has_begun else at
        )
        if not has_header and sentences > _MOST_SENTENCES_ABOVE and end - at < _LONG_LIST:
            end = at
        if end > at + has_header or (has_header and found.intersection(lines[at + 1 : at + 4])):
            found.update(lines[at:end])
        at = max(end, at + 1)
    return found | _guide(lines[:_NEAR_THE_START], found)


def _guide(lines: Sequence[Line], contents: set[Line]) -> set[Line]:
    """A policy's reading guide points to clauses, and runs on to the end of the contents list."""
    start = next((at for at, line in enumerate(lines) if _GUIDE.fullmatch(_key(line.text))), None)
    end = max((at for at, line in enumerate(lines) if line in contents), default=0)
    guide = [] if start is None else lines[start:end]
    # The title may stand among its lines.
    return {line for line in guide if not (line.is_caption and line.text.endswith("条款"))}


def _has_leader(line: Line) -> bool:
    leader = _LEADER.search(line.text)
    is_deleted = leader and not re.search(r"[^\W\d]", line.words[:200])
    return bool(leader and not is_deleted and len(line.text.rstrip(" .…·\t0123456789")) < 150)


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, text[:200])).casefold()


class _Repeats:
    def __init__(self, lines: Sequence[Line], known: set[Line]) -> None:
        self._lines = lines
        self._known = known
        self._places: dict[object, list[int]] = defaultdict(list)
        for at, line in enumerate(lines):
            if line not in known:
                self._places[_key(line.words)].append(at)
                if line.label:
                    self._places[line.label.order].append(at)

    def end_of_list(self, start: int, has_header: bool) -> int:
        """The end of the contents list that starts there, or `start` if none does."""
        again: list[int] = []
        end = at = start
        while at < (again[0] if again else len(self._lines)):
            line = self._lines[at]
            if line in self._known:
                end = at + 1
            elif again and self._starts_the_text(at):
                break
            elif again and at == end and self._lists_annex(at):
                end = at + 1
            elif later := self._again(at):
                again.append(later)
                end = at + 1
            elif _is_text(line) or at - end >= (
                _MOST_STRAYS if has_header or len(again) >= _LONG_LIST else 2 * (end > start)
            ):
                break
            at += 1
        if has_header and again and at == again[0] and all(e.label for e in self._lines[end:at]):
            end = at
        # A list that is merely repeated comes again all in one place.
        is_spread = again and max(again) - min(again) >= len(again) + (0 if has_header else 1)
        is_known = not self._known.isdisjoint(self._lines[start:end])
        is_enough = len(again) >= 2 if has_header else len(again) >= max(3, (end - start) * 2 / 3)
        return end if is_known or (is_enough and is_spread) else start

    def _starts_the_text(self, at: int) -> bool:
        label = self._lines[at].label
        under = self._lines[at + 1 : at + 2]
        return bool(
            label
            and label.is_first
            and any(has_verb(e.text) or e.text.endswith((";", "。")) for e in under)
        )

    def _lists_annex(self, at: int) -> bool:
        name = opens_annex(self._lines[at].text)
        later = self._lines[at + 1 :] if name else []
        return any(line.text.startswith(name or "") for line in later)

    def _again(self, at: int) -> int | None:
        """Where the heading that this line lists comes again."""
        line = self._lines[at]
        words = _key(_PAGE.sub("", line.words))
        if (
            len(line.text) > 250
            or (is_sentence(line.text) and not line.label and ": " in line.text)
            or line.text.endswith(("。", "；", ";"))
            or line.text.count(" | ") > 2
        ):
            return None
        same = self._places.get(words, []) if words else []
        numbered = self._places.get(line.label.order, []) if line.label else []
        later = [other for other in same if other > at][:1]
        later += [
            other
            for other in numbered[:50]
            if other > at and words and self._opens_with(other, words)
        ][:1]
        return min(later, default=None)

    def _opens_with(self, at: int, words: str) -> bool:
        return _key("".join(line.words for line in self._lines[at : at + 2])).startswith(words)


def _is_text(line: Line) -> bool:
    return len(line.text) > 250 or (is_sentence(line.text) and not line.label) or "。" in line.text
