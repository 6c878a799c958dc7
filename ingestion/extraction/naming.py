"""A document's title, and what the title and the header say that it is."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from ingestion.extraction.citations import bracketed, cited_in
from ingestion.extraction.clauses import Clause, header, plain
from ingestion.extraction.outline import Outline
from ingestion.extraction.results import Found
from ingestion.extraction.shapes import division, is_caption, is_dateline, is_sentence
from ingestion.extraction.titles import EU_ACT

KINDS_ZH = (
    "法典|条例|办法|规定|决定|决议|通知|通告|公告|细则|规则|规程|规范|规章|解释|批复|答复|意见|指引|指南|准则|"
    "标准|方案|制度|章程|条款|政策|措施|守则|通则|总则|手册|协议|合同|纪要|修正案|须知|承诺|安排|纲要|公约|法|函"
)
_TITLE_ZH = re.compile(rf"(?:{KINDS_ZH})(?:[(（][^()（）]{{1,20}}[)）]){{0,2}}$")
_REFERENCE = re.compile(r"[(（](?:\d{4}|[^()（）]{0,16}\d号)[)）]$")
_NOT_A_TITLE = re.compile(
    r"^[^《》]*[。，：|>]|^【|^[(（]|号[)）]?$|文件$|^目录$|^附件|[员会局部]规章$"
)
_COVERING = re.compile(r"关于印发《(.{3,200})》的通知|《([^《》]{3,200})》[已业][经于]")
_LABELLED = re.compile(r"(?:【标题】|Title: ?)(.+)")
_CITATION = re.compile(
    r"(?:(?:This|These) [\w -]{2,25} (?:may be cited as|(?:shall be|is|are) (?:called|known as))"
    r"(?: and may be cited as)?|^This(?: \w+)? is(?= the .*\d{4})) (?:the )?[“\"‘]{0,2}"
    r"(?P<title>[A-Z].{5,250}?)"
    r"[”\"’]{0,2}(?:,? and (?:shall|comes?|takes?|is)\b|\.?$)"
)
_EU_TITLE = re.compile(rf"(?:Proposal for an? )?{EU_ACT}", re.IGNORECASE)
_EU_TITLE_ENDS = re.compile(r"\(Text with|THE [A-Z]|Official Journal|\(OJ|Having")
_ORDER = re.compile(
    r"(?:Title 3\W+(?:The President )?)?(Executive Order \d+)(?: of \w+ \d+, \d{4})? ?(.*)"
)
_FILING = re.compile(r"RIN |\[|.*\bCFR\b|.*\]$")
_KIND_EN = re.compile(
    r"\b(?:act|regulations?|order|rules|by-?laws?|code|policy|standards?|requirements|ordinance"
    r"|determination|terms|guidelines?|bill|notice|law|procedures?)\b",
    re.IGNORECASE,
)
_FILE_NAME = re.compile(r"\.\w{3,4}$|^Microsoft Word|^untitled", re.IGNORECASE)
_CONSULTATION = re.compile(
    r"[(（][^()（）]{0,12}(?:征求意见稿?|草案|送审稿|讨论稿|审议稿)[^()（）]{0,8}[)）]"
    r"(?:》.{0,12}意见的\w\w)?$"
    r"|征求意见稿$|草案$|^ACTION: ?(?:\w+ )?(?:notice of )?proposed|^Proposal for an?\b|^A BILL\b"
    r"|^(?:(?:consultation|exposure) )?draft(?:$| (?:for|statutory|regul|order|bill|by-?law)|\W\W)"
    r"|[(\[](?:consultation )?draft[)\]]|\bBill,? \d{4}$",
    re.IGNORECASE,
)
_NO_LONGER_LAW = re.compile(
    r"\((?:revoked|repealed)\)$|时效性\W{1,3}(?:已?失效|已?废止)|^\W?已(?:失效|废止)\W?$"
)


def title_of(document: Outline, clauses: list[Clause], hint: str | None) -> str | None:
    front = header(document.front)
    found = _chinese(front) if document.language == "zh" else _english(front, clauses)
    labelled = (match[1] for line in front if (match := _LABELLED.match(line)))
    hints = [hint] if hint and not _FILE_NAME.search(hint) else []
    title = next(found, None) or next(labelled, None)
    if title is None and document.language == "en" and not hints:
        title = next(_headlines(front), None)
    title = title or next(iter([*hints, *filter(is_caption, front)]), None)
    covering = _COVERING.search(title or "".join(front[:8]))
    if covering and document.articles and document.articles[0].kind == "article":
        return covering[1] or covering[2]
    return title and title[:1000]


def _chinese(front: list[str]) -> Iterator[str]:
    """The title nearest to the text comes first, as a covering notice stands before it."""
    squeezed = ("".join(line.split()) for line in front if len(line) < 200)
    lines = [_REFERENCE.sub("", line) for line in takewhile(_precedes_contents, squeezed)]
    for at in range(len(lines) - 1, -1, -1):
        line = lines[at]
        if not _TITLE_ZH.search(line) or not _could_be_title(line):
            continue
        start = at
        while start and at - start < 5 and _continues(lines[max(0, start - 3) : start], line):
            start -= 1
            line = lines[start] + line
        edition = "".join(lines[at + 1 : at + 2])
        if len(line) > 2 and not re.fullmatch(r"附则|.{0,20}(?:法院|委员会|政府)公告", line):
            yield (
                line + edition
                if re.fullmatch(r"[(（](?:试行|\S{0,8}[稿案版])[)）]", edition)
                else line
            )


def _precedes_contents(line: str) -> bool:
    return line != "目录" and not division(line)


def _could_be_title(line: str) -> bool:
    is_history = re.search(r"\d日.{0,40}(?:通过|[公发]布)", line)
    return bool(line) and not (
        _NOT_A_TITLE.search(plain(line, "zh")) or is_dateline(line) or is_history
    )


def _continues(above: list[str], line: str) -> bool:
    """Whether `line` is the rest of a title that began in the lines above it."""
    before = above[-1]
    if not _could_be_title(before) or is_sentence(before):
        return False
    if line.count("》") > line.count("《") or line.startswith("的"):
        return True
    if line.startswith("关于"):
        return bool(re.search("(?:院|部|局|厅|会|委|政府|室|行|署|公司)$", before))
    if _TITLE_ZH.search(before):
        return False
    return (
        ("关于" not in line and "关于" in "".join(above))
        or before == "中华人民共和国"
        or len(line) < 5
    )


def _english(front: list[str], clauses: list[Clause]) -> Iterator[str]:
    for at, line in enumerate(front):
        if _EU_TITLE.match(line):
            rest = front[at + 1 : at + 5]
            end = next((n for n, each in enumerate(rest) if _EU_TITLE_ENDS.match(each)), None)
            yield " ".join([line, *rest[:end]])
        if order := _ORDER.match(line):
            name = order[2].lstrip(":—– ") or " ".join(filter(is_caption, front[at + 1 : at + 3]))
            name = name.removeprefix("The President").strip()
            yield f"{order[1]}: {name}".rstrip(": ")
        if "AGENCY:" in line:
            above = [*front[max(0, at - 4) : at], line.partition("AGENCY:")[0]]
            start = max((n + 1 for n, each in enumerate(above) if _FILING.match(each)), default=-1)
            yield " ".join(above[start:]).strip()
    for clause in clauses:
        if clause.place == "article" and (cited := _CITATION.search(clause.plain[:600])):
            yield cited["title"]


def _headlines(front: list[str]) -> Iterator[str]:
    """A by-law is known by its municipality too, as each has a Tariff By-law."""
    for before, line in pairwise(["", *front]):
        if is_caption(line) and _KIND_EN.search(line):
            is_municipal = is_caption(before) and re.search("(?i)^city of|municipality$", before)
            yield f"{before} {line}" if is_municipal else line.rstrip("*")


def consultation(title: str | None, document: Outline) -> Found[bool] | None:
    lines = [line for line in header(document.front) if len(line) < 120]
    for line in (*filter(lambda line: "。" not in line, lines), title or ""):
        if _CONSULTATION.search(plain(line, document.language)):
            return Found(value=True, quote=line)
    return None


def marked_as_ended(document: Outline) -> str | None:
    """The line in which a publisher says that the text is no longer in force."""
    return next(filter(_NO_LONGER_LAW.search, header(document.front)), None)


def amended_titles(title: str | None, document: Outline, clauses: list[Clause]) -> list[Found[str]]:
    """What an amending text amends. One that amends others only in passing gives nothing."""
    title = title or ""
    found: dict[str, str] = {}
    if base := re.match(r"(.+)修正案", title):
        found[base[1]] = title
    elif re.search("关于修[改订]|关于废止和修改", title):
        found = dict.fromkeys((name for name, _, _ in bracketed(title)), title)
        for clause in clauses:
            if re.match(r".{0,40}?[对将去]《.*(?:修改|删去)|删去《", clause.plain[:400]):
                found.setdefault(next((n for n, _, _ in bracketed(clause.plain)), ""), clause.words)
    elif amending := re.search(r"\d{4},? amending (.+)", title):
        found = dict.fromkeys(cited_in(amending[1]), title)
    elif re.search(r"\bAmendment\b", title):
        for clause in clauses:
            if re.search(r"\b(?:is|are) amended\b|as the Principal Act", clause.plain):
                found |= dict.fromkeys(cited_in(clause.plain)[:1], clause.words)
    elif any("AGENCY:" in line for line in header(document.front)):
        parts = (re.search(r"\d+ CFR Parts? \d+", line) for line in header(document.front)[:20])
        found = {part[0]: part[0] for part in parts if part}
    return [Found(value=name, quote=quote) for name, quote in found.items() if name]
