"""Finds the titles of other texts, and the provisions, that a sentence cites."""

import re
from collections.abc import Iterator

from ingestion.extraction.results import Extracted, Repealed
from ingestion.extraction.titles import EU_ACT
from text.days import first_date
from text.numerals import NUMBER_ZH
from text.scripts import simplified

ASIDE_ZH = re.compile(r"[(（][^()（）]*[)）]")
_ISSUING_NUMBER = re.compile(r"[〔\[【(（]((?:19|20)\d\d)[〕\]】)）]第?(\d{1,4})号")
_PROVISION_ZH = re.compile(
    rf"第{NUMBER_ZH}条(?:之{NUMBER_ZH})?(?:[、和]?第[(（]?{NUMBER_ZH}[)）]?[款项])*"
    rf"(?:至第{NUMBER_ZH}条)?(?:中?的?(?:[有相]关|关于|涉及|部分|最后|但书|[以之]外)[^、，。]*|中[^、，。]+)?"
)
_SOME_OF_IT = re.compile(
    r"中|的?第|的?附|[里内]?的?[有相]关|关于|涉及|的?部分|，?除|.{0,6}与本.{0,12}(?:不一致|抵触|不符)"
)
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
_NUMBERED = re.compile(r"\b(?:[A-Z]\w+ ){0,3}No\.? ?\d+(?: of |/)\d{4}\b")
_SERIAL = re.compile(r"(?<![\w/])\d{1,4}/\d{4}\b|\bAD \d{4}[-–]\d\d[-–]\d\d")


def bracketed(text: str) -> Iterator[tuple[str, int, int]]:
    """Yields each outermost 《title》, with where it starts and ends."""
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
    """Blanks the inside of each 《title》, so that its words match no pattern."""
    if "《" not in text:
        return text
    characters = list(text)
    for _, start, end in bracketed(text):
        characters[start + 1 : end - 1] = "□" * (end - start - 2)
    return "".join(characters)


def cited_in(text: str) -> list[str]:
    """Returns the English titles in `text`: numbered acts if it has any, else short titles."""
    text = text[:2000]
    aside = re.sub(r"\([^()]{14,}\)", "", text)  # One title may cite another, in brackets.
    numbered = [*_eu_acts(aside), *_orders(aside)]
    named = _LOCAL_ACT.findall(text) or [match[0].strip() for match in _SHORT_TITLE.finditer(text)]
    return list(
        dict.fromkeys(numbered or named or _NUMBERED.findall(text) or _SERIAL.findall(text))
    )


def issuing_number(text: str) -> str | None:
    """法释〔2009〕5号 gives 2009-5. The issuer's letters are left out, as their spelling varies."""
    match = _ISSUING_NUMBER.search(text)
    return f"{match[1]}-{int(match[2])}" if match else None


def cited(title: str, quote: str, issue: str, provisions: list[str]) -> Extracted[Repealed]:
    """Builds a Chinese citation. `issue` is the words that may give its number and day of issue."""
    written = "".join(quote.split())
    at = simplified(written).find(title)
    repealed = Repealed(
        title=written[at : at + len(title)] if at >= 0 else title,
        articles=provisions,
        number=issuing_number(issue),
        issued=first_date(issue),
    )
    return Extracted(value=repealed, quote=quote)


def provisions_zh(tail: str) -> list[str]:
    """Returns the provisions or the subject to which the words after a title confine it."""
    if not _SOME_OF_IT.match(tail):
        return []
    tail = re.sub("(?:同时|予以|一并)+$", "", tail).strip("，、")
    provisions = _PROVISION_ZH.findall(tail) if re.match("中?的?第", tail) else []
    is_all = provisions and not re.search("[第附]", _PROVISION_ZH.sub("", tail))
    return provisions if is_all else [*provisions, tail]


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
