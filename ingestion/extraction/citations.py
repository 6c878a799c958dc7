"""The titles of other texts, and the provisions, that a sentence cites."""

import re
from collections.abc import Iterator

from ingestion.extraction.titles import EU_ACT

_EU_ACT = re.compile(EU_ACT)
_NEXT_EU_ACT = re.compile(
    r"(?:,| and|, and) ((?:\([A-Za-z, ]{2,12}\) )?(?:No )?\d+/\d+(?:/[A-Z]+)?)"
)
_ORDERS = re.compile(r"(?:Executive Orders?|E\.O\.) (?:No\. )?(\d{4,5}(?:(?:,|,? and) \d{4,5}\b)*)")
_KINDS = (
    "Act|Regulations?|Order|Rules|By-?[Ll]aws?|Determination|Ordinance|Code|Instrument|Scheme"
    "|Policy|Standard|Declaration|Directions?|Law|Measures?|Guidelines?|Procedures?|Notice"
)
_WORD = r"(?:[A-Z][\w’'&-]*,?|\([^()]{1,120}\)|and|of|for|the|on|to|in|from|etc\.?|\d{1,3})"
_SHORT_TITLE = re.compile(
    rf"(?!The |In |This |These )[A-Z][\w’'&-]*,? (?:{_WORD} ){{0,24}}?(?:{_KINDS})\b"
    r"(?: \([^()]{1,40}\))?(?:,? (?:of )?\d{4}(?: \(No\. ?\d+\))?"
    rf"|(?! (?:{_WORD} ){{0,6}}(?:{_KINDS}),? \d{{4}}))"
    r"|(?:Regulations|By-?[Ll]aw) (?:[Rr]especting|on|[Rr]elating to) [^,;.]{3,150}"
)
_LOCAL_ACT = re.compile(
    r"(?<![\w(] )(?<!\()(?:Ordinance|By-?[Ll]aw|Resolution) (?:No\. ?)?\d[\d/-]*"
)
_SERIAL = re.compile(r"(?<![\w/])\d{1,4}/\d{4}\b|\bAD \d{4}[-–]\d\d[-–]\d\d")


def bracketed(text: str) -> Iterator[tuple[str, int, int]]:
    """Each outermost 《title》, with where it starts and ends."""
    depth = start = 0
    for bracket in re.finditer("[《》]", text):
        if bracket[0] == "《":
            start = start if depth else bracket.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                yield text[start + 1 : bracket.start()], start, bracket.end()


def masked(text: str) -> str:
    """`text` with the inside of each 《title》 blanked, so that its words match nothing."""
    characters = list(text)
    for _, start, end in bracketed(text):
        characters[start + 1 : end - 1] = "□" * (end - start - 2)
    return "".join(characters)


def cited_in(text: str) -> list[str]:
    """The English titles in `text`: numbered acts if it has any, else short titles."""
    text = text[:2000]
    aside = re.sub(r"\([^()]{14,}\)", "", text)  # One title may cite another, in brackets.
    numbered = [*_eu_acts(aside), *_orders(aside)]
    named = _LOCAL_ACT.findall(text) or [match[0].strip() for match in _SHORT_TITLE.finditer(text)]
    return list(dict.fromkeys(numbered or named or _SERIAL.findall(text)))


def _eu_acts(text: str) -> Iterator[str]:
    for act in _EU_ACT.finditer(text):
        yield act[0].replace(f"{act['kind']}s ", f"{act['kind']} ")
        end = act.end()
        while another := _NEXT_EU_ACT.match(text, end):
            yield f"{act['kind']} {another[1]}"
            end = another.end()


def _orders(text: str) -> Iterator[str]:
    for serials in _ORDERS.findall(text):
        yield from (f"Executive Order {serial}" for serial in re.findall(r"\d+", serials))
