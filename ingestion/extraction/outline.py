"""Parts a document into its front matter, articles, closing matter and annexes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ingestion.extraction.citations import masked
from ingestion.extraction.markers import ARTICLE_ZH, Marker, find_markers
from ingestion.extraction.numerals import NUMBER_ZH, number
from ingestion.extraction.results import Article, Language
from ingestion.extraction.shapes import (
    LIST_LABEL,
    division,
    ends_body,
    is_caption,
    is_dateline,
    is_sentence,
    opens_annex,
)

_ARTICLE = re.compile(ARTICLE_ZH)
_RUN_IN = re.compile(rf"第(?P<n>{NUMBER_ZH})(?P<unit>[条章节])")
_CITES = re.compile(r"(?:[依按参]照|[根依]据|违反|适用|本\w{1,3}|[》、，,和及至将的])$")
_DELETED = re.compile(
    r"[\[(（]?\s*(?:已?(?:删去|删除|废止)|(?:Repealed|Revoked|Reserved|Deleted|Omitted)\b"
    r"(?:,[^\]\n]{0,80}(?=\]))?)\.?\s*[\])）]?[.。]?|[. \n…]+",
    re.IGNORECASE,
)
_HAS_VERB = re.compile(r"\b(?:shall|must|may|is|are|will|means|applies|apply|comes?|has|have)\b")
_AMENDATORY_TEXT = re.compile(r"List of Subjects|For the reasons (?:set|stated|discussed)")
_DUTY = re.compile(r"应当|不得|禁止|必须|严禁|\b(?:must|shall)\b")
_RECITAL = re.compile(r"\(\d+\)|(?i:whereas|having regard|description:)")
_HISTORY = re.compile(r"[(（]?\s*[\d一二]\S{3}\s*年.*(?:通过|[公发]布|修[正订]|批准)[^。]*$")


@dataclass
class Outline:
    language: Language
    front: list[str]
    articles: list[Article]
    back: list[str]
    annexes: list[Article]
    divisions: dict[str, dict[str, int]] = field(default_factory=dict)
    """By article key, the chapter and the like that hold it: {"chapter": 3, "section": 4}."""


def outline(paragraphs: Sequence[str], language: Language) -> Outline:
    lines = list(_unrun(paragraphs) if language == "zh" else paragraphs)
    markers = find_markers(lines, language, _end_of_preamble(lines))
    if not markers:
        return _by_paragraph(lines, language)
    end = _end_of_body(lines[: _restart(lines, markers[-1])], markers[-1].line + 1)
    result = Outline(language, lines[: markers[0].line], [], *_after_body(lines[end:], language))
    _add_articles(result, lines[:end], markers)
    result.annexes += _operative_preamble(result.front, language)
    return result


def _unrun(paragraphs: Sequence[str]) -> Iterator[str]:
    """Breaks a paragraph where the next article or chapter runs on inside it."""
    last = dict.fromkeys("条章节", 0)
    for paragraph in paragraphs:
        start = 0
        for match in _RUN_IN.finditer(paragraph):
            at, unit, n = match.start(), match["unit"], number(match["n"])
            if at == 0 or (
                (n == 1 or 0 <= n - last[unit] <= 2) and _runs_in(paragraph, start, match)
            ):
                yield from filter(None, [paragraph[start:at].strip()])
                start, last[unit] = at, n
        yield paragraph[start:].strip()


def _runs_in(paragraph: str, start: int, match: re.Match[str]) -> bool:
    before = paragraph[max(start, match.start() - 300) : match.start()].rstrip()
    if before.rfind("“") > before.rfind("”"):
        return False
    is_spaced = bool(re.match(r"(?:之.)?\s", paragraph[match.end() : match.end() + 3]))
    if match["unit"] == "条" and not _ARTICLE.match(paragraph, match.start()):
        return False
    if before.endswith("。"):
        return is_spaced or match["unit"] == "条"
    return is_spaced and (division(before) is not None or not _CITES.search(before[-4:]))


def _end_of_preamble(lines: Sequence[str]) -> int:
    """A Federal Register rule gives its numbered reasons before its operative text."""
    if not any("SUPPLEMENTARY INFORMATION" in line for line in lines):
        return 0
    return next((at for at, line in enumerate(lines) if _AMENDATORY_TEXT.match(line)), 0)


def _restart(lines: Sequence[str], last: Marker) -> int:
    """Where the numbering begins again: a translation, a republished text, a bare schedule."""
    for at in range(last.line + 1, len(lines)):
        if last.scheme.kind == "item" and lines[at].startswith(("第一条 ", "第一条\u3000")):
            return at
        if match := last.scheme.pattern.match(lines[at]):
            is_inner_list = lines[at - 1].endswith((":", "：", "—")) or at == last.line + 1
            return at if match["n"] in ("1", "一") and not is_inner_list else len(lines)
    return len(lines)


def _end_of_body(lines: Sequence[str], start: int) -> int:
    closings = (
        at
        for at in range(start, len(lines))
        if opens_annex(lines[at]) or ends_body(lines[at]) or is_dateline(lines[at])
    )
    end = next(closings, len(lines))
    last_sentence = next(
        (at for at in range(end, start - 1, -1) if is_sentence(lines[at - 1])), end
    )
    if lines[last_sentence - 1].endswith((":", "：", "—")):
        return end
    return next((at for at in range(last_sentence, end) if is_caption(lines[at])), end)


def _add_articles(result: Outline, lines: list[str], markers: list[Marker]) -> None:
    above: dict[str, tuple[int, str]] = {}
    # English captions may stand before the number. Before a first article that has its own,
    # the line is more likely the title.
    captions_lead = result.language == "en"
    first_is_bare = captions_lead and not _own_caption(_body(lines, markers, 0))
    _, leading = _split_headings(result.front, first_is_bare, keep=0)
    for position, marker in enumerate(markers):
        captions = _enter_divisions(above, leading)
        body = _body(lines, markers, position)
        is_last = marker is markers[-1]
        body, leading = (body, []) if is_last else _split_headings(body, captions_lead, keep=1)
        if result.language == "en" and _own_caption(body):
            captions = list(dict.fromkeys([*captions, body.pop(0).removesuffix(".")]))
        text = "\n".join(body)
        result.divisions[marker.key] = {level: n for level, (n, _) in above.items()}
        result.articles.append(
            Article(
                number=marker.number,
                key=marker.key,
                text=text or marker.number,
                heading=" / ".join([*(line for _, line in above.values()), *captions]) or None,
                kind=marker.scheme.kind,
                deleted=not text or bool(_DELETED.fullmatch(text)),
            )
        )


def _body(lines: list[str], markers: list[Marker], position: int) -> list[str]:
    marker = markers[position]
    end = markers[position + 1].line if position + 1 < len(markers) else len(lines)
    return list(filter(None, [marker.rest, *lines[marker.line + 1 : end]]))


def _own_caption(body: list[str]) -> bool:
    if len(body) < 2 or _HAS_VERB.search(body[0]):
        return False
    first = body[0].removesuffix(".")
    return is_caption(first) and (first == body[0] or len(first.split()) <= 9)


def _split_headings(body: list[str], captions_lead: bool, keep: int) -> tuple[list[str], list[str]]:
    """Takes from the end of `body` the headings that belong to the next article."""
    run = len(body)
    while run > keep and (division(body[run - 1]) or is_caption(body[run - 1])):
        run -= 1
    divisions = [at for at in range(run, len(body)) if division(body[at])]
    cut = divisions[0] if divisions else len(body)
    ends_a_list = keep and body and not body[run - 1].rstrip("”’\"')] ").endswith(".")
    if captions_lead and not divisions and not ends_a_list and len(body) > 1:
        cut = max(run, len(body) - (2 if keep else 1))
        cut = len(body) if any(map(_DUTY.search, body[cut:])) else cut
    return body[:cut], body[cut:]


def _enter_divisions(above: dict[str, tuple[int, str]], headings: list[str]) -> list[str]:
    """Updates `above` with the chapters that `headings` open. Returns the other headings."""
    captions = []
    unnamed = None
    for line in headings:
        if opened := division(line):
            level, numeral = opened
            # A contents list may run into the first headings: a level opened again starts afresh.
            while above and (level in above or level == "附则" or "附则" in above):
                above.popitem()
            above[level] = number(numeral), line
            unnamed = level if line.rstrip(level + " ").endswith(numeral) else None
        elif unnamed:
            above[unnamed] = above[unnamed][0], f"{above[unnamed][1]} {line}"
            unnamed = None
        else:
            captions.append(line)
    return captions


def _by_paragraph(lines: list[str], language: Language) -> Outline:
    prose = (at for at, line in enumerate(lines) if is_sentence(line) and not _HISTORY.match(line))
    start = next(prose, min(1, len(lines) - 1))
    end = _end_of_body(lines, start + 1) if lines else 0
    blocks: list[list[str]] = []
    for line in lines[start:end]:
        introduced = blocks and (is_caption(blocks[-1][-1]) or blocks[-1][-1][-1] in ":：—;；,，")
        if introduced or (blocks and LIST_LABEL.match(line)):
            blocks[-1].append(line)
        else:
            blocks.append([line])
    name = "第{}段" if language == "zh" else "Paragraph {}"
    articles = [
        Article(number=name.format(n), key=str(n), text="\n".join(block), kind="paragraph")
        for n, block in enumerate(blocks, 1)
    ]
    return Outline(language, lines[:start], articles, *_after_body(lines[end:], language))


def _after_body(lines: list[str], language: Language) -> tuple[list[str], list[Article]]:
    """Signatures and notes, and the annexes among them."""
    back: list[str] = []
    parts: list[tuple[str, list[str]]] = []
    current = back
    for line in lines:
        if name := opens_annex(line):
            current = []
            parts.append((name, current))
            line = line.removeprefix(name).lstrip(" :：—–-、.\u3000")
        elif line.lower().startswith("explanatory") or (is_dateline(line) and len(current) < 8):
            current = back
        if line:
            current.append(line)
    if unheaded := _unheaded(back):
        parts.insert(0, ("附文" if language == "zh" else "Closing text", unheaded))
    filled = [(name, body) for name, body in parts if body]
    return back, [_annex(name, f"annex-{n}", body) for n, (name, body) in enumerate(filled, 1)]


def _unheaded(back: list[str]) -> list[str]:
    """Provisions after the signature, such as a schedule that has lost its heading."""
    notes = (at for at, line in enumerate(back) if line.lower().startswith(("explanatory", "note")))
    text = back[: next(notes, len(back))]
    provisions = [line for line in text if is_sentence(line) and not _RECITAL.match(line)]
    return text if len(provisions) > 10 or any(map(_DUTY.search, provisions)) else []


def _operative_preamble(front: list[str], language: Language) -> list[Article]:
    duties = [line for line in front if is_sentence(line) and _DUTY.search(masked(line))]
    duties = [line for line in duties if not _RECITAL.match(line)]
    if not duties or sum(map(is_sentence, front)) > 10:
        return []
    return [_annex("前言" if language == "zh" else "Preamble", "preamble", duties)]


def _annex(name: str, key: str, body: list[str]) -> Article:
    heading = body[0] if is_caption(body[0]) else None
    return Article(number=name, key=key, text="\n".join(body), heading=heading, kind="annex")
