"""Works out which documents a rule's citation names.

A wrong match would serve one law's article as another's, so this is stricter than the matching of
a question's words in `text.ranking.titles`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache

from text.ranking.terms import is_chinese
from text.ranking.titles import acronyms_of, bare_title
from text.references.reading import MAIN_POLICY
from text.scripts import simplified

# A short name without 《》 starts after one of these, so 劳动合同法 is not read as 合同法.
_BEFORE_A_NAME = (
    "照据反用合于为有的在和与及或者除对成到施行是按依经前后犯即指属以由因将把被如若备定见足背了"
)
_DISTINCTIVE_LENGTH = 5
_RIDER = re.compile(r"附加|\b(?:rider|endorsement|add-on)", re.IGNORECASE)
_POLICY = re.compile(r"险|合同|条款|policy|insurance|cover|wording|plan\b", re.IGNORECASE)
_LAW = re.compile(
    r"(?:法|法典|条例|规定|规则|细则|通知|意见|指引|解释.?)$|(?:act|regulations?|rules|directive)\d*$"
)
_NUMBERED = re.compile(r"\d+/\d+")
_LONGEST_KEY = 400


@lru_cache(maxsize=1 << 14)
def document_key(title: str) -> str:
    """Returns what the versions of a document share: its title without years or punctuation."""
    return bare_title(simplified(title)).removeprefix("the")[:_LONGEST_KEY]


def is_rider(words: str) -> bool:
    return bool(_RIDER.search(words))


def endings(name: str) -> Iterator[str]:
    """Yields the keys that a name may stand for, the longest first."""
    key = document_key(name)
    yield key
    if is_chinese(name) and not name.startswith("《"):
        for at in range(1, len(key) - 1):
            if key[at - 1] in _BEFORE_A_NAME or len(key) - at >= _DISTINCTIVE_LENGTH:
                yield key[at:]


class Titles:
    """A domain's documents: each one's title, by its key."""

    def __init__(self, titles: Mapping[str, str]) -> None:
        self.by_key = titles

    def named(self, name: str) -> list[str]:
        """Returns the keys of the documents that a name stands for."""
        if name == MAIN_POLICY:
            return self._main_policies
        if key := next((key for key in endings(name) if key in self.by_key), None):
            return [key]
        if is_chinese(name):
            return []
        fitting = self._other_names.get(document_key(name), set())
        return list(fitting) if len(fitting) == 1 else []

    def could_name(self, name: str) -> set[str]:
        """Returns every document whose arrival can change what the name stands for."""
        return {*self.named(name), *self._other_names.get(document_key(name), ())}

    @cached_property
    def _main_policies(self) -> list[str]:
        return sorted(
            key
            for key, title in self.by_key.items()
            if _POLICY.search(title) and not is_rider(title) and not _LAW.search(key)
        )

    @cached_property
    def _other_names(self) -> dict[str, set[str]]:
        keys = defaultdict(set)
        for key, title in self.by_key.items():
            for other in _other_keys(title):
                keys[other].add(key)
        return keys


@lru_cache(maxsize=1 << 14)
def _other_keys(title: str) -> tuple[str, ...]:
    """Each approval reads every title in its domain."""
    return () if is_chinese(title) else tuple(map(document_key, _other_names(title)))


def _other_names(title: str) -> Iterable[str]:
    """Yields an English title's acronyms, and its words without a year or after its number."""
    yield from acronyms_of(title)
    yield re.sub(r",? \d{4}$", "", title)
    yield from re.findall(r"\(([^()]{12,})\)", title)
    if numbered := _NUMBERED.search(title):
        yield from (title[: numbered.end()], re.split(r"(?<=\d)(/[A-Z]+)? ", title)[0])
        yield re.split(r" of | on ", title)[0]
