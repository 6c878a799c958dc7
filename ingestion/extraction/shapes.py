"""What a line is, judged by its shape alone: a sentence, a heading, a signature."""

import re

from ingestion.extraction.days import DATE_EN, DATE_ZH
from ingestion.extraction.numerals import CHINESE, NUMBER_ZH, ROMAN

LIST_LABEL = re.compile(
    rf"[(（](?:{CHINESE}|\d{{1,3}}[A-Za-z]?|[a-z]{{1,4}})[)）]|{CHINESE}、|\d{{1,3}}[.．、)](?!\d)"
    r"|\d{1,3}(?:\.\w{1,4}){1,4}(?=$|\n| [A-Z]|(?<=[a-z]) )|[a-z][.)] |[•●▪·—–-] |\d{1,4} \|"
)
_SENTENCE_END = re.compile(r"(?:[.。;；:：!！?？—]|[;,] (?:and|or))[\"'’”)）\]]*$")
_ANNEX = re.compile(
    rf"(?P<zh>附\s*[件录表]\s*{NUMBER_ZH}?|附(?=[:：]|$))(?:$|[:：\s、.])"
    r"|(?P<en>(?:(?:FIRST|SECOND|THIRD|THE) )?(?:ANNEX(?:URE)?|Annex(?:ure)?|SCHEDULE|Schedule"
    rf"|APPENDIX|Appendix)(?: (?:\d{{1,3}}[A-Z]?|{ROMAN}|[A-Z])\b)?)"
    r"(?:$|\s*[:—–-]|\s+(?=[A-Z]|\([A-Z]|to [Pp]art))"
)
_BODY_END = re.compile(
    r"Done at \w|THE WHITE HOUSE|(?i:explanatory (?:note|memorandum)$|(?:end)?notes?$)|Dated:"
    r"|Signed by (?:the )?authority|Issued (?:in|on) .{0,60}\d{4}\.$|\[FR Doc"
    r"|(?:[A-Z][\w.'’-]* ){0,4}(?:Parliamentary Under.)?(?:Secretary|Minister) of State"
    r"(?:,? (?:for|of|and|the|[A-Z]\w*|\d\w*)){0,14}$"
    r"|抄\s*送[:：]|此复。?$|[(（]此页无正文|相关(?:链接|文件|政策|解读|阅读)"
)
_DATE_LINE = re.compile(rf"[^\d。，,；:：|.]{{0,40}}?(?<![自至于从到为]){DATE_ZH}")
_DATE_LINE_EN = re.compile(rf"{DATE_EN}\.?")
_DIVISION = re.compile(
    rf"第\s*(?P<zh>{NUMBER_ZH})\s*(?P<level>分编|编|部分|章|节)(?![的中第和至、，,]|规定)"
    r"|(?P<name>TITLE|Title|PART|Part|Subpart|CHAPTER|Chapter|Division|SECTION|Section|ARTICLE)"
    rf" (?P<en>\d{{1,4}}|{ROMAN}|[A-Z])[A-Za-z]?\b(?=$|\s*[.:—–-]|\s+[A-Z])"
    r"|(?P<closing>附\s*则)$"
)


def is_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.search(line[-12:]))


def is_caption(line: str) -> bool:
    """Short, unpunctuated, and no part of a list or a table."""
    is_plain = not (is_sentence(line) or LIST_LABEL.match(line) or " | " in line)
    longest = 160 if line[:1].isascii() else 40
    return is_plain and 1 < len(line) <= longest and not line[0].islower() and line[-1] not in ",，"


def opens_annex(line: str) -> str | None:
    """The annex's number, as written."""
    match = _ANNEX.match(line)
    if match is None or len(line) > 200 or line.endswith(("。", ";", "；", ".")):
        return None
    return (match["zh"] or match["en"]).strip()


def is_dateline(line: str) -> bool:
    """A date alone, or after the name of whoever signs."""
    if len(line) > 80:
        return False
    squeezed = "".join(line.split())
    signed = "年" in line and _DATE_LINE.fullmatch(squeezed)
    return bool(signed or _DATE_LINE_EN.fullmatch(line))


def ends_body(line: str) -> bool:
    return bool(_BODY_END.match(line))


def division(line: str) -> tuple[str, str] | None:
    """The level and the numeral of a heading such as 第二章 or CHAPTER IV."""
    match = _DIVISION.match(line)
    if match is None or len(line) > 200 or is_sentence(line):
        return None
    if match["closing"]:
        return "附则", ""
    return match["level"] or match["name"].lower(), match["zh"] or match["en"]
