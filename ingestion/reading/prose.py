"""Finds where a provision starts and joins wrapped lines, for every format."""

import re
from collections.abc import Iterable
from functools import cache

HAN = "\u3400-\u9fff"
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_WIDE = re.compile(f"[{HAN}\u3000-\u303f\uff00-\uffef]")
_NUMERAL = "[〇零一二三四五六七八九十百千]+"
_LABEL = (
    rf"[(（](?:{_NUMERAL}|\d{{1,3}}[a-zA-Z]?|[a-zA-Z]{{1,2}}|[ivxl]+)[)）]"
    rf"|{_NUMERAL}、|\d{{1,3}}(?:\.\d{{1,3}})*[.．、)](?!\d)|[a-z][.)](?!\S)|[•●▪◦·\uf0b7]"
)
_HEADING = (
    rf"第\s*(?:{_NUMERAL}|\d+(?:-\d+)?)\s*(?:[条條章节節]|分?[编編])(?:之{_NUMERAL})?(?:\s|$)"
    rf"|附[件录錄表]? ?(?:{_NUMERAL}|\d+)?(?:[:：]|$)"
    r"|(?i:annex|appendix|schedule|table|form) \w{1,4}$"
    r"|(?:Article|ARTICLE|Section|SECTION|Sec\.|SEC\.|§|CHAPTER|Chapter|PART|TITLE|ANNEX|SCHEDULE)"
    r"\s*[\dIVXL][\w.-]*(?:$|\s+[A-Z\[(–—-])|\d{1,3}(?:\.\d{1,3})+\s+[A-Z]"
)
_OPENING = re.compile(f"{_LABEL}|{_HEADING}")
_OPENS_HEADING = re.compile(_HEADING)
_BARE_LABEL = re.compile(rf"[‘“'\"]?(?:{_LABEL}|[—–-]|\d{{1,3}}(?:\.\d+)+)")
_CLOSING = re.compile(r"(?:[.。;；:：!！?？—]|[;,] (?:and|or))[\"'’”)）\]⁰¹²³⁴-⁹]*$")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\u00ad\u200b\u2060\ufeff\ufffe\uffff]")
_SPACES = re.compile(r"[^\S\u3000]{2,}|[^\S\u3000 ]")


def tidy(text: str) -> str:
    """Returns one line with single spaces. Ideographic spaces stay, as they set numbers apart."""
    if text.isprintable() and "  " not in text:
        return text.strip()
    return _SPACES.sub(" ", _INVISIBLE.sub("", text)).strip()


def tidied(texts: Iterable[str]) -> list[str]:
    return [text for text in map(tidy, texts) if text]


def raised(digits: str) -> str:
    """Writes digits as superscripts, so that a footnote's number can't be read as an amount."""
    return digits.translate(str.maketrans("0123456789", RAISED))


def opens_provision(line: str) -> bool:
    return bool(_OPENING.match(line))


def opens_heading(line: str) -> bool:
    return bool(_OPENS_HEADING.match(line))


def is_bare_label(text: str) -> bool:
    return bool(_BARE_LABEL.fullmatch(text))


def closes_sentence(line: str) -> bool:
    return bool(_CLOSING.search(line[-12:]))


@cache
def is_wide(character: str) -> bool:
    return bool(_WIDE.match(character))


def join(lines: Iterable[str]) -> str:
    """Joins wrapped lines. No space is added in Chinese, or after a hyphen or a dash."""
    pieces: list[str] = []
    for line in lines:
        if pieces and not _runs_on(pieces[-1], line):
            pieces.append(" ")
        pieces.append(line)
    return "".join(pieces)


def _runs_on(before: str, after: str) -> bool:
    hyphenated = before[-1] in "-–—/\u00ad" and before[-2:-1].strip() != ""
    return hyphenated or is_wide(before[-1]) or is_wide(after[0])


def integer(attribute: str | None, default: int) -> int:
    return int(attribute) if attribute and re.fullmatch(r"[0-9]{1,6}", attribute) else default


def list_label(number: int, style: str) -> str:
    """Returns an item's label. `style` is how the list writes its first number: 1, a, A, i or I."""
    label = str(number)
    if style in ("a", "A") and 0 < number <= 260:
        label = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif style in ("i", "I") and 0 < number < 100:
        tens = ("", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc")
        units = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
        label = tens[number // 10] + units[number % 10]
    return f"{label.upper() if style.isupper() else label}."
