"""Joins the lines of plain text that were broken only because they reached the margin."""

import re
from collections import Counter
from itertools import pairwise

from ingestion.reading.prose import (
    HAN,
    closes_sentence,
    is_wide,
    join,
    opens_provision,
    tidy,
)

_MARGINS = range(36, 133)
_RAGGED = 12
_FIELD = re.compile(rf"[A-Z][A-Za-z]+:\s|【[{HAN}]+】")
_RULE = re.compile(r"\s*(?:[-=_*] ?){3,}\s*")


def unwrap(lines: list[str]) -> list[str]:
    lines = ["" if _RULE.fullmatch(line) else line.rstrip() for line in lines]
    margin = _margin(lines)
    paragraphs: list[list[str]] = []
    for before, line in pairwise(["", *lines]):
        if text := tidy(line):
            if not (paragraphs and tidy(before) and _continues(before, line, margin)):
                paragraphs.append([])
            paragraphs[-1].append(text)
    return [join(paragraph) for paragraph in paragraphs]


def _width(line: str) -> int:
    """In columns: a Chinese character takes two."""
    return len(line.encode("gb2312", "replace"))


def _margin(lines: list[str]) -> int | None:
    """The column at which most lines that break off in mid-sentence end, if there is one."""
    broken = [
        _width(line)
        for line, after in pairwise(lines)
        if after and len(line) >= _MARGINS.start / 2 and not closes_sentence(line)
    ]
    widths = Counter(broken)
    near = {
        margin: sum(widths[width] for width in range(margin - _RAGGED, margin + 1))
        for margin in _MARGINS
    }
    margin = max(near, key=near.__getitem__)
    overlong = sum(_width(line) > margin + _RAGGED for line in lines)
    return margin if near[margin] >= max(2, len(broken) / 2, 2 * overlong) else None


def _continues(before: str, line: str, margin: int | None) -> bool:
    text = line.lstrip()
    closed = closes_sentence(before)
    if text[0].islower() and not closed and not opens_provision(text):
        return True
    if margin is None or _FIELD.match(text) or (_indent(line) > _indent(before) + 1 and closed):
        return False
    if opens_provision(text) and (closed or is_wide(before[-1]) or is_wide(text[0])):
        return False
    word = 4 if is_wide(text[0]) else len(text.split(maxsplit=1)[0])
    return margin - word - 3 < _width(before) <= margin + _RAGGED


def _indent(line: str) -> int:
    return _width(line) - _width(line.lstrip())
