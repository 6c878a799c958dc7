"""Reads the citations in a text: 本法第五条至第七条, 前条, Article 6(1) of the GDPR, Rule 3.2.1."""

import re
from collections.abc import Iterable, Iterator
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from text.numerals import number
from text.ranking.numbering import NUMERAL
from text.ranking.terms import STATE_NAME
from text.scripts import simplified

MAIN_POLICY = "<main policy>"
"""The name that a rider gives the policy to which it is attached."""
UNNAMED = "<unnamed>"
"""The name of "that Act" when the text hasn't said which."""

_LEAD = 120  # characters before a citation that are read for a name
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_NARROW |= dict.fromkeys(map(ord, "\u3000\u00a0\u200e\u202f"), ord(" "))
_WIDE = re.compile(f"[{''.join(map(chr, _NARROW))}]")

_PART_ZH = rf"第? ?\(?{NUMERAL}\)? ?[款项]"
_ARTICLE_ZH = re.compile(
    rf"(?P<article>第 ?{NUMERAL}(?:\.\d+)* ?条(?:之{NUMERAL})?)(?P<part>(?:{_PART_ZH})*)"
    rf"(?P<more>(?:(?:[、和及或与至]|或者|以及)?第?(?:{NUMERAL}[款项]|\({NUMERAL}\)[款项]?))*)"
)
_DIVISIONS_ZH = re.compile(rf"(?:第{NUMERAL}[编章节]|附则|总则|[的中 ])*$")
_KIND_ZH = "法|法典|条例|规定|办法|细则|规则|解释|公约|协定|决定|条款|通则|准则|通知|合同|协议"
_OWN_ZH = re.compile(rf"(?<!基)本(?:实施|暂行|试行|司法|保险|附加险?)?(?:{_KIND_ZH})$")
_SAME_ZH = re.compile(rf"(?:该|(?<!合)同|上述)(?:{_KIND_ZH})$")
_MAIN_ZH = "主(?:保险|险)(?:合同)?(?:条款)?|主合同(?:条款)?"
_NAMED_ZH = re.compile(rf"\w{{1,40}}(?<!依)(?:{_KIND_ZH})(?:\([一二三四五六]\))?$")
_TITLE_ZH = re.compile(r"《((?:[^《》]|《[^《》]*》)+)》(?:\([^()]*\))?")
_PRECEDING = re.compile(
    r"(?<![提以目当之事售])前(?P<count>[一二两三四])?条(?![件款例约文目])"
    r"|\bthe (?:last )?(?a:preceding|previous|foregoing) (?:article|section|rule|clause)\b",
    re.IGNORECASE,
)

_NUMBER_EN = r"\d{1,4}(?:\.\d{1,4})*(?:[A-Za-z]\b)?(?: ?\(\w{1,4}\))*(?![\d/%]|[.,]\d)"
_MORE_EN = r"(?:(?:,|,? and|,? or| to) +(?:\(\w{1,4}\))+)*"
_NOT_A_QUANTITY = r"(?! *(?:per ?cent|(?:business |working )?days?|weeks?|months?|years?|hours?)\b)"
_ARTICLE_EN = re.compile(
    r"(?:\b(?P<unit>(?i:(?:article|section|rule|regulation|clause|paragraph)s?|(?:art|sec)s?\.))"
    r"|§§?) *"
    rf"(?P<number>{_NUMBER_EN})(?P<more>{_MORE_EN})"
)
_NEXT_EN = re.compile(
    r"(?: \([^()]{5,80}\))?(?:(?P<range> +(?:to|through) +|[–-])|,? +(?:and|or) +|, +)"
    rf"(?P<number>{_NUMBER_EN}){_NOT_A_QUANTITY}(?P<more>{_MORE_EN})"
)
_LIST_EN = re.compile(r"(?: \([^()]{5,80}\))?(?:,|,? and|,? or| to) +")
_WORD_EN = (
    r"(?!(?:Article|Section|Rule|Chapter|Part) \d)"
    r"(?:[A-Z][\w'’-]*|\([A-Z][^()]{0,60}\)|\d+(?:/\w+)*)"
)
_OF_EN = re.compile(
    r"(?: \([^()]{5,80}\))?(?:,? (?:of|in) (?:Part|Chapter|Title) \w+)*"
    r"(?:(?P<same> thereof| of (?:that|the said) [A-Z]\w+)"
    r"|(?P<main> of the (?i:main|base|basic) (?i:policy|cover|contract|plan))"
    rf"| of (?:the )?(?P<name>(?=[A-Z]){_WORD_EN}(?: (?:(?:and|of|on|for) )?{_WORD_EN}){{0,14}}))?"
)
_END_OF_NAME_EN = re.compile(
    r"(?:.*?\b(?:Act|Regulations|Rules|Code|Ordinance|Law)\b(?:,? \d{4})?"
    r"|.*?\d+/\d+(?:/[A-Z]+)?|.*)"
)
_ACRONYM_BEFORE = re.compile(r"\b((?:[A-Z]\.){3}|[A-Z]{3,6}) $")
_ANNEX = re.compile(
    r"\b(?:Annex|Schedule|Appendix) (?:\d{1,2}[A-Z]?|[IVX]{1,5}|[A-Z])\b"
    rf"|附(?:件|表|录) ?{NUMERAL}(?![0-9份])"
)
_HEADING = re.compile(
    r"(?:见|参照|按照|依照|根据|\b(?i:see|under|in|section|clause|headed|entitled)(?: the)? )"
    r"(?:本(?:合同|条款))?的?[“\"‘「](?:[\d.]+ ?)?(?P<heading>[^“”\"‘’「」\n]{2,60})[”\"’」]"
)
_MAIN_EN = r"(?:main|base|basic|underlying) (?:policy|cover|contract|plan)"
_MAIN_EXCLUSIONS = re.compile(
    rf"(?:{_MAIN_ZH})[^。;,\n]{{0,12}}?(?P<chinese>责任免除|除外责任|免责)"
    rf"|{_MAIN_EN}(?:['’]s)? (?:general )?exclusions?"
    rf"|exclusions?(?: \w+){{0,4}}? (?:of|in|under|to) (?:the|your) {_MAIN_EN}",
    re.IGNORECASE,
)


class WrittenCitation(Struct, frozen=True, omit_defaults=True):
    label: str
    """The provision as it is written, without its document: 第十六条第二款, or a heading."""
    name: str = ""
    """The document's name, or "" for the citing one. Other words may precede a Chinese name."""
    last: str = ""
    """The end of a range that starts at `label`."""
    is_heading: bool = False
    preceding: int = 0
    """How many of the articles just before the citing one are meant."""
    start: int = 0
    end: int = 0
    """Where it stands in the text, without the name."""


def read_citations(text: str) -> list[WrittenCitation]:
    """Returns the citations of a rule or a reply, in order. Each member of a list is one."""
    plain = normalised(text)
    found = [*_chinese(plain), *_english(plain), *_unnumbered(plain)]
    return sorted(found, key=attrgetter("start"))


def normalised(text: str) -> str:
    """Returns `text` with simplified characters and narrow punctuation, at the same length."""
    return _WIDE.sub(lambda wide: wide[0].translate(_NARROW), simplified(text))


def _chinese(text: str) -> list[WrittenCitation]:
    found: list[WrittenCitation] = []
    for match in _ARTICLE_ZH.finditer(text):
        start, end = match.span()
        lead = text[max(0, start - _LEAD) : start]
        if not lead.rpartition("\n")[2].strip() and text[end : end + 1] in (" ", "\t", "\n"):
            continue  # It is the number with which an article opens.
        # Several paragraphs of one article are cited as the article.
        label = match["article"] + ("" if match["more"] else match["part"])
        gap = text[found[-1].end : start] if found else "。"
        if gap in ("至", "到"):
            found[-1] = replace(found[-1], last=label, end=end)
            continue
        if (name := _name_before(lead, found)) is None:  # A name holds to the end of its sentence.
            name = "" if "。" in gap or "\n" in gap else found[-1].name
        found.append(WrittenCitation(label, name, start=start, end=end))
    return found


def _name_before(lead: str, earlier: list[WrittenCitation]) -> str | None:
    lead = _DIVISIONS_ZH.sub("", lead)
    titles = list(_TITLE_ZH.finditer(lead))
    if titles and titles[-1].end() == len(lead):
        return f"《{titles[-1][1]}》"
    ending = lead[-12:]
    if _OWN_ZH.search(ending):
        return ""
    if re.search(f"(?:{_MAIN_ZH})$", ending):
        return MAIN_POLICY
    if _SAME_ZH.search(ending):
        return f"《{titles[-1][1]}》" if titles else _last_name(earlier)
    if not (named := _NAMED_ZH.search(lead[-45:])) or re.search("[条款项]的?规定$", named[0]):
        return None
    _, state, rest = named[0].rpartition(STATE_NAME)
    return f"《{state}{rest}》" if state else rest


def _last_name(earlier: list[WrittenCitation]) -> str:
    return next((each.name for each in reversed(earlier) if each.name), UNNAMED)


def _english(text: str) -> list[WrittenCitation]:
    found: list[WrittenCitation] = []
    listed: list[WrittenCitation] = []
    for match in _ARTICLE_EN.finditer(text):
        listed += _numbers(match)
        end = listed[-1].end
        if (joint := _LIST_EN.match(text, end)) and _ARTICLE_EN.match(text, joint.end()):
            continue  # The name, if any, follows the last of the list.
        name = _name_around(text, listed[0].start, end, found)
        if not _ANNEX.match(name):  # A paragraph of a schedule is cited as the schedule.
            found += [replace(each, name=name) for each in listed if _is_provision(each.label)]
        listed = []
    return _joined_ranges(text, found)


def _numbers(match: re.Match[str]) -> list[WrittenCitation]:
    """Returns each number after one word, as in "Articles 5, 7 and 9 to 12"."""
    word = match["unit"] or match[0].partition(match["number"])[0].strip()
    unit = word.removesuffix("s").replace("§§", "§")

    def label(found: re.Match[str]) -> str:
        cited = found["number"].replace(" ", "")
        return f"{unit} {cited.rpartition('(')[0] or cited if found['more'] else cited}"

    numbers = [WrittenCitation(label(match), start=match.start(), end=match.end())]
    while following := _NEXT_EN.match(match.string, numbers[-1].end):
        if following["range"] and (unit != word or following["range"].strip().isalpha()):
            numbers[-1] = replace(numbers[-1], last=label(following), end=following.end())
        elif unit != word or "." in following["number"]:
            start = following.start("number")
            numbers.append(WrittenCitation(label(following), start=start, end=following.end()))
        else:
            break
    return numbers


def _is_provision(label: str) -> bool:
    """Leaves out the citing article's own paragraphs, and the year in "Regulations 2015"."""
    return not re.fullmatch(r"(?i)paragraph \d+[^.]*|(?:regulation|rule) (?:19|20)\d\d\D*", label)


def _joined_ranges(text: str, found: list[WrittenCitation]) -> list[WrittenCitation]:
    """Makes one citation of "Article 5 to Article 9"."""
    joined: list[WrittenCitation] = []
    for each in found:
        if joined and text[joined[-1].end : each.start] == " to ":
            joined[-1] = replace(joined[-1], last=each.label, end=each.end)
        else:
            joined.append(each)
    return joined


def _name_around(text: str, start: int, end: int, earlier: list[WrittenCitation]) -> str:
    after = _OF_EN.match(text, end)
    if after and after["same"]:
        return _last_name(earlier)
    if after and after["main"]:
        return MAIN_POLICY
    if after and after["name"] and (name := _END_OF_NAME_EN.match(after["name"])):
        return name[0]
    acronym = _ACRONYM_BEFORE.search(text[max(0, start - 8) : start])
    return acronym[1] if acronym and not text[start : start + 3].isupper() else ""


def _unnumbered(text: str) -> Iterator[WrittenCitation]:
    folded = text.casefold()

    def matches(pattern: re.Pattern[str], *signs: str) -> Iterable[re.Match[str]]:
        """Every match holds one of `signs`, which are far quicker to look for."""
        return pattern.finditer(text) if any(sign in folded for sign in signs) else ()

    for match in matches(_PRECEDING, "前", "preceding", "previous", "foregoing"):
        count = number(match["count"] or "1")
        yield WrittenCitation(match[0], preceding=count, start=match.start(), end=match.end())
    for match in matches(_ANNEX, "附", "annex", "schedule", "appendix"):
        is_elsewhere = re.match(r" (?:to|of) (?:the |that )?[A-Z]", text[match.end() :][:12])
        if not is_elsewhere:
            yield WrittenCitation(match[0], is_heading=True, start=match.start(), end=match.end())
    for match in matches(_HEADING, *'“"‘「'):
        start, end = match.span("heading")
        yield WrittenCitation(match["heading"], is_heading=True, start=start, end=end)
    for match in matches(_MAIN_EXCLUSIONS, "主", "exclusion"):
        label = "责任免除" if match["chinese"] else "exclusions"
        start, end = match.span()
        yield WrittenCitation(label, MAIN_POLICY, is_heading=True, start=start, end=end)
