"""Where a text applies: its maker's territory, narrowed by its title and its own clauses."""

import re
from collections.abc import Iterator, Sequence

from ingestion.extraction.citations import masked
from ingestion.extraction.clauses import Clause, plain
from ingestion.extraction.commencement_en import ITSELF
from ingestion.extraction.history import history_lines
from ingestion.extraction.jurisdiction import jurisdiction_of
from ingestion.extraction.outline import Outline
from ingestion.extraction.places import chinese_places, enclosing, english_places, within
from ingestion.extraction.results import Found
from ingestion.extraction.shapes import is_sentence
from rules.regions import region_tree

_NATIONAL = re.compile(
    r"中华人民共和国|国务院|全国人|最高人民|中央军|国家.{0,12}[局委]"
    r"|中国.{0,12}(?:委员会|银行|协会)"
    r"|[银保证]监|总[局署]|(?:财政|公安|商务|交通|运输|教育|保障|农业|农村|信息化|建设|环境|水利"
    r"|民政|司法|自然资源|卫生|铁道|劳动)部"
)
_AUTHORITY = re.compile(r".{0,16}?(?:人民代表大会|人大|政府|法院|厅|局|委员会|委|办公室)")
_BEFORE_MAKER = re.compile(r".{0,40}?\d[日号]|中共|[(（]|【[颁发]布\w\w】|发文机关[：|]*")
_TRIAL_AREA = re.compile(r"在([^，。《]{2,300}?)(?:暂时|开展|试行|进行|实施)")
_EXCLUDES = re.compile(r"不适用|除|以外|之外|参照|包括|驻|[赴往到]|户籍")
_BOUNDED = re.compile(r"(?:的)?(?:行政区域|行政区划|范围|辖区|区域|地区|境内|经济特区|内|[。；]|$)")
_BETWEEN = re.compile(r"(?:地区)?(?:、|和|及|与|以及)")
_LIMIT_EN = re.compile(
    r"\b(?:(?P<extends>extends?) (?:only )?to"
    r"|appl(?:y|ies) (?:only )?(?:in relation to|as respects|throughout|within|in|to)"
    r"(?: [a-z -]{3,60}?(?<!made)(?<!born)(?<!produced)(?<!manufactured)(?<!originating)"
    r"(?<!arriving) (?:in|within))?) "
    r"(?P<places>(?:the )?[A-Z][\w-]*(?:,? (?:and |or |of |the ){0,2}[A-Z][\w-]*){0,12})"
    r"(?: only)?(?=[.;]?$|,? (?:and|but) (?:appl|come|extend|shall))"
)

Places = list[Found[str]]


def territory_of(
    document: Outline,
    title: str | None,
    applicability: list[Clause],
    clauses: list[Clause],
    margins: Sequence[str],
) -> tuple[Found[str] | None, Places]:
    """The narrowest single place, and the places within it if the text names several."""
    if document.language == "zh":
        region = _chinese_maker(document, title or "")
        limits = _chinese_limits(title or "", applicability, clauses, region)
    else:
        region = jurisdiction_of(document, title or "", margins)
        limits = _english_limits(title or "", clauses, region)
    several: Places = []
    for codes, quote in limits:
        if region and not all(within(code, region.value) for code in codes):
            continue
        place = enclosing(codes)
        if place and (region is None or place != region.value or region.inferred):
            region, several = Found(value=place, quote=quote), []
        if len(codes) > 1 and not (place and _covers(place, codes)):
            several = [Found(value=code, quote=quote) for code in codes]
    return region, several


def _covers(place: str, codes: list[str]) -> bool:
    """The United Kingdom is the sum of its four countries. Other places are left open."""
    parts = region_tree().children.get(place, [])
    return place in codes or (
        place.startswith("GB") and bool(parts) and all(_covers(part, codes) for part in parts)
    )


def _chinese_maker(document: Outline, title: str) -> Found[str] | None:
    history = list(history_lines(document.front))
    names = [
        line
        for line in (*document.front, *document.back[:6])
        if len(line) < 60 and not is_sentence(line)
    ]
    maker: Found[str] | None = None
    # A local government's site may carry a national text under its own name.
    is_national = _NATIONAL.match(title) or _NATIONAL.search(masked("".join(history[:1])))
    for line in history if is_national else (*history, *names):
        text = _BEFORE_MAKER.sub("", plain(line, "zh"), count=1)
        place, start, end = next(chinese_places(text[:30]), ("", 1, 0))
        if start == 0 and _AUTHORITY.match(text, end):
            maker = Found(value=place, quote=line)
            break
    named = title.removeprefix("中共").removeprefix("关于印发《")
    place, start, _ = next(chinese_places(named[:40], maker.value if maker else "CN"), ("", 1, 0))
    if start == 0:
        return (
            maker
            if maker and maker.value != place and within(maker.value, place)
            else Found(value=place, quote=title)
        )
    if maker:
        return maker
    texts = (title, *document.front, *document.back, *(each.text for each in document.articles))
    national = next(filter(None, map(_NATIONAL.search, texts)), None)
    return national and Found(value="CN", quote=national[0], inferred=True)


def _chinese_limits(
    title: str, applicability: list[Clause], clauses: list[Clause], region: Found[str] | None
) -> Iterator[tuple[list[str], str]]:
    inside = region.value if region else "CN"
    if trial := _TRIAL_AREA.search(masked(title)):
        # A title that says 等十二个城市 leaves the full list to the first sentence.
        listing = ((_TRIAL_AREA.search(masked(each.plain)), each.words) for each in clauses[:20])
        areas = [(match[1], quote) for match, quote in listing if match and "等" not in match[1]]
        for area, quote in [(trial[1], title)] if "等" not in trial[1] else areas[:1]:
            if codes := _listed_places(area, inside, bounded=False):
                yield codes, quote
    limits = [(_applies_in(masked(each.plain), inside), each.words) for each in applicability]
    positive = [each for each in applicability if not _EXCLUDES.search(each.plain)]
    named = [(codes, quote) for codes, quote in limits if codes]
    # A second clause that names no place may reach further than the first.
    if named and (len(positive) == 1 or re.search("[仅只]", named[0][1])):
        yield named[0]


def _applies_in(text: str, inside: str) -> list[str]:
    if _EXCLUDES.search(text):
        return []
    subject = re.sub(
        r"^本.{1,6}?[仅只]?(?:适用于|适用范围为|限于|在)|^凡|^适用(?:地区|范围)：", "", text
    )
    subject = subject.removeprefix("在").removeprefix("本市").removeprefix("本省")
    return _listed_places(subject[:400], inside, bounded=True)


def _listed_places(text: str, inside: str, bounded: bool) -> list[str]:
    """The places that `text` opens with."""
    codes: list[str] = []
    at = 0
    for code, start, end in chinese_places(text, inside):
        if start != at and not (codes and _BETWEEN.fullmatch(text, at, start)):
            break
        codes.append(code)
        at = end
    goes_on = _BETWEEN.match(text, at) or text[at : at + 1] == "等"
    is_closed = (
        _BOUNDED.match(text, at)
        or not bounded
        or text[at - 1 : at] in "省市区县"
        or text[at] == "的"
    )
    return codes if is_closed and not goes_on else []


def _english_limits(
    title: str, clauses: list[Clause], region: Found[str] | None
) -> Iterator[tuple[list[str], str]]:
    """Extent first, then application: a text may extend to two countries and apply in one."""
    inside = region.value if region else None
    limits = [
        (bool(match["extends"]), english_places(match["places"], inside), clause.words)
        for clause in clauses
        if clause.place == "article"
        and re.match(ITSELF, clause.plain)
        and not re.match(r"This (?:Part|Chapter)|.*\b(?:not|also)\b", clause.plain)
        for match in _LIMIT_EN.finditer(clause.plain[:600])
    ]
    yield from ((codes, quote) for extends, codes, quote in limits if codes and extends)
    if inside and inside.startswith("GB"):
        for clause in clauses:
            if re.match(rf"{ITSELF} do(?:es)? not extend to Northern Ireland\.$", clause.plain):
                yield ["GB-GBN"], clause.words
        for aside in re.findall(r"\(([^()]+)\)", title):
            if codes := english_places(aside, inside):
                yield codes, title
    yield from ((codes, quote) for extends, codes, quote in limits if codes and not extends)
