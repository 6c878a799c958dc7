"""Turns text into terms: Chinese characters, stemmed words, and adjacent pairs of either.

A term is a 32-bit number worked out from its spelling, so there is no vocabulary to keep, and
a wording has the same terms in every index.
"""

import re
import zlib
from array import array
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from Stemmer import Stemmer  # type: ignore[import-not-found]

from text.normal_form import normalised
from text.scripts import simplified


class SearchableText(NamedTuple):
    """All the text by which a rule can be found."""

    text: str
    document: str = ""
    article: str = ""
    heading: str = ""
    phrasings: tuple[str, ...] = ()
    is_preferred: bool = False
    """Whether it outranks another text that matches as well."""


# What a wording is stored as. The impact is BM25's term-frequency factor, in 256ths of its limit.
ENTRY = np.dtype([("term", "<u4"), ("impact", "u1")])

BREAK = 0  # The token for punctuation, which no pair spans.
LAST_CHARACTER = 0x3FFFF  # A character's token is its code point; a word's is above this.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
STATE_NAME = "中华人民共和国"  # It opens most laws' titles, and tells none from another.

_SATURATION = 0.7  # BM25's k1
_LENGTH_BIAS = 0.75  # BM25's b
_USUAL_LENGTH = 120  # Fixed, since a mean over the index would change past scores as it grew.
_WORD_LENGTH = 3  # A word says about as much as three Chinese characters.

_SKIPPED = 1
_BREAKS = ",.;:!?。、"
_SPACED = (
    rf"[{_BREAKS}]"
    r"|\d{1,32}(?:\.\d{1,32}|,\d{3}(?!\d)){0,8}"  # 3.2.1 and 5,000 are one token each.
    rf"|[^\W\d_{_UNSPACED}]{{1,48}}"
)
_TOKEN = re.compile(f"[{_UNSPACED}]|{_SPACED}")
_CHARACTERS_OR_TOKEN = re.compile(f"([{_UNSPACED}]+)|({_SPACED})")
_CHARACTER = re.compile(f"[{_UNSPACED}]")
_STOP_WORD = re.compile(
    "a|an|the|of|to|in|on|at|by|for|from|with|and|or|as|is|are|was|were|be|been|being|it|its|s"
    "|this|that|these|those|which|such|any"
)
_SPELLINGS = (
    (re.compile(r"(?<=\w{3}[iy])s(?=(?:e[sdr]?|ing|ations?|ational)$)"), "z"),
    (re.compile(r"(?<=\w{3})our(?=(?:s|ed|al|able|ing)?$)"), "or"),
    (re.compile(r"(?<=licen|defen|offen)c"), "s"),
)
_Tokens = TypeVar("_Tokens", int, NDArray[np.int64])
_stem = Stemmer("english", maxCacheSize=0).stemWord


def fold(text: str) -> str:
    """Normalises the width and letter case of text."""
    return normalised(text).casefold()


def is_chinese(text: str) -> bool:
    return bool(_CHARACTER.search(text))


def tokens(folded: str) -> "array[int]":
    found = array("I")
    for characters, spelling in _CHARACTERS_OR_TOKEN.findall(folded):
        if characters:
            found.frombytes(characters.encode("utf-32-le"))
        elif (token := _token(spelling)) != _SKIPPED:
            found.append(token)
    return found


def placed_tokens(text: str) -> list[tuple[int, tuple[int, int]]]:
    """Returns the tokens of text as it was written, each with its span."""
    return [
        (token, match.span())
        for match in _TOKEN.finditer(text)
        for token in tokens(fold(simplified(match[0])))
    ]


def pair(first: _Tokens, second: _Tokens) -> _Tokens:
    """Returns the term for two tokens in a row. No two pairs of everyday characters share one."""
    return (first * 0x10001 + second) & 0xFFFFFFFF


def encode(wordings: Sequence[SearchableText]) -> list[bytes]:
    """Returns each wording's entries, in order of term."""
    sequences = [tokens(fold(_searchable(wording))) for wording in wordings]
    flat = np.frombuffer(b"".join(sequences), np.uint32).astype(np.int64)
    owner = np.repeat(np.arange(len(wordings)), [len(sequence) for sequence in sequences])
    real = flat != BREAK
    joined = real[:-1] & real[1:]
    singles = (owner << 32 | flat)[real]
    pairs = (owner[1:] << 32 | pair(flat[:-1], flat[1:]))[joined]
    keys, counts = np.unique(np.concatenate((singles, pairs)), return_counts=True)

    lengths = np.bincount(owner, np.where(flat > LAST_CHARACTER, _WORD_LENGTH, real))
    damping = _SATURATION * (1 - _LENGTH_BIAS + _LENGTH_BIAS * lengths / _USUAL_LENGTH)
    entries = np.empty(len(keys), ENTRY)
    entries["term"] = keys & 0xFFFFFFFF
    entries["impact"] = np.ceil(255 * counts / (counts + damping[keys >> 32]))
    bounds = np.searchsorted(keys, np.arange(len(wordings) + 1) << 32) * ENTRY.itemsize
    packed = entries.tobytes()
    return [packed[start:end] for start, end in pairwise(bounds.tolist())]


def _searchable(wording: SearchableText) -> str:
    """Joins the searchable fields. A final break keeps pairs from spanning two wordings."""
    title = wording.document.replace(STATE_NAME, "")
    return ";".join((title, wording.heading, wording.text, *wording.phrasings, ""))


@lru_cache(maxsize=1 << 16)
def _token(spelling: str) -> int:
    if spelling in _BREAKS:
        return BREAK
    if _STOP_WORD.fullmatch(spelling):
        return _SKIPPED
    for british, american in _SPELLINGS:
        spelling = british.sub(american, spelling)
    code = zlib.crc32(_stem(spelling.replace(",", "")).encode())
    return code if code > LAST_CHARACTER else code + LAST_CHARACTER + 1
