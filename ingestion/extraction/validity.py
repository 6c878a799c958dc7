"""Settles a document's dates from all that its clauses say. A doubt gives no date, and a note."""

import re
from dataclasses import dataclass, field, replace
from datetime import date, time

from ingestion.extraction.clauses import Clause
from ingestion.extraction.commencement_en import ends_en, starts_en
from ingestion.extraction.commencement_zh import ends_zh, starts_zh
from ingestion.extraction.days import DATE_EN, DATE_ZH, first_date
from ingestion.extraction.history import History
from ingestion.extraction.outline import Outline
from ingestion.extraction.provisions import keys_named
from ingestion.extraction.results import Found, Note, doubt
from ingestion.extraction.statements import Statement
from ingestion.extraction.timing import Timing

_MAX_STAGGERED = 200
_EXCEPTION = re.compile(r"with the exception of (.+?)[.;]?$")
_NAMES_PROVISIONS = re.compile(
    r"(?:本\D{1,4}?)?第.{1,9}[条章节]"
    r"|(?i:(?:article|section|regulation|chapter|part|schedule)s? [\dIVX])"
)
_OPENS_WITH_A_DATE = re.compile(
    rf"(?:经研究[，]?)?(?:现?决定，?)?[自从]({DATE_ZH})起"
    rf"|(?:From|With effect from|Effective|Starting|Beginning|As of) ({DATE_EN}),"
)


@dataclass
class Validity:
    start: Found[date] | None = None
    clock: time | None = None
    end: Found[date] | None = None
    articles: dict[str, dict[str, object]] = field(default_factory=dict)
    """By article key, the fields in which it differs from the document."""
    notes: list[Note] = field(default_factory=list)


def validity_of(
    document: Outline, clauses: list[Clause], history: History, title: str | None
) -> Validity:
    result = Validity()
    chinese = document.language == "zh"
    starts = list(starts_zh(clauses, history, title) if chinese else starts_en(clauses, history))
    if document.language == "en" and any("part" in each for each in document.divisions.values()):
        starts = [
            each for each in starts if not each.clause.plain.startswith("This Part ")
        ] or starts
    whole = [each for each in starts if each.part is None]
    _settle_start(result, whole or _opening_date(document, clauses), clauses)
    history = replace(history, commenced=_entry_into_force(starts) or result.start)
    ends = list(ends_zh(clauses, title, result.start) if chinese else ends_en(clauses, history))
    _settle_end(result, [each for each in ends if each.part is None])
    commencing = {each.clause.key for each in whole}
    for statement in _of_parts(result, starts):
        _stagger(result, statement, document, statement.clause.key in commencing)
    for statement in _of_parts(result, ends):
        if found := _found(statement):
            for key in keys_named(statement.part or "", document) or ():
                result.articles.setdefault(key, {})["effective_to"] = found
    return result


def _of_parts(result: Validity, statements: list[Statement]) -> list[Statement]:
    parts = [each for each in statements if each.part and each.clause.place == "article"]
    if len(parts) > _MAX_STAGGERED:
        result.notes.append(
            doubt("too_many_dates", parts[_MAX_STAGGERED].clause.words, count=_MAX_STAGGERED)
        )
    return parts[:_MAX_STAGGERED]


def _found(statement: Statement) -> Found[date] | None:
    day, inferred = statement.timing.day, statement.timing.inferred
    return Found(value=day, quote=statement.clause.words, inferred=inferred) if day else None


def _opening_date(document: Outline, clauses: list[Clause]) -> list[Statement]:
    """A notice of a few paragraphs that opens with its only date, as 自…起，免赔额下调至…"""
    body = [each for each in clauses if each.place == "article"]
    dated = [each for each in body if first_date(each.plain)]
    is_short = len(document.articles) <= 3 and all(a.kind == "paragraph" for a in document.articles)
    if is_short and dated == body[:1] and dated and _OPENS_WITH_A_DATE.match(dated[0].plain):
        return [Statement(dated[0], Timing(first_date(dated[0].plain), inferred=True))]
    return []


def _entry_into_force(starts: list[Statement]) -> Found[date] | None:
    whole = (each for each in starts if each.part is None and each.verb == "commences")
    return next(filter(None, map(_found, whole)), None)


def _settle_start(result: Validity, statements: list[Statement], clauses: list[Clause]) -> None:
    """The day on which a text applies counts, rather than that of its entry into force."""
    statements = [each for each in statements if each.verb == "applies"] or statements
    statements.sort(key=lambda each: (each.timing.relative, each.clause.place == "front"))
    dated = [each for each in statements if each.timing.day]
    days = {each.timing.day for each in dated if each.timing.day}
    if len(days) == 1:
        result.start, result.clock = _found(dated[0]), dated[0].timing.clock
    elif days:
        result.notes.append(doubt("conflicting_dates", dated[0].clause.words, *days))
    elif readings := [day for each in statements for day in each.timing.candidates]:
        result.notes.append(doubt("ambiguous_date", statements[-1].clause.words, *readings))
    elif statements:
        result.notes.append(doubt("date_not_in_text", statements[0].clause.words))
    else:
        leads = [each for each in clauses if _OPENS_WITH_A_DATE.match(each.plain)]
        suggested = filter(None, (first_date(each.plain) for each in leads))
        quote = leads[0].words if leads else ""
        result.notes.append(doubt("no_commencement", quote, *suggested))


def _settle_end(result: Validity, statements: list[Statement]) -> None:
    if not statements:
        return
    ends = sorted(filter(None, map(_found, statements)), key=lambda end: end.value)
    days = {end.value for end in ends}
    quote = statements[0].clause.words
    if not ends:
        result.notes.append(doubt("expiry_not_in_text", quote))
    elif (ends[-1].value - ends[0].value).days > 1 or (
        result.start and min(days) <= result.start.value
    ):
        result.notes.append(doubt("conflicting_expiry", quote, *days))
    else:
        result.end = ends[-1]


def _stagger(result: Validity, statement: Statement, document: Outline, commences: bool) -> None:
    """Dates the articles that start on a day of their own, or says why it can't."""
    part, quote, timing = statement.part or "", statement.clause.words, statement.timing
    keys = keys_named(part, document)
    if keys is None:
        is_dated = timing.day or timing.relative
        if is_dated and (commences or _NAMES_PROVISIONS.match(part)):
            result.notes.append(doubt("staggered_dates", quote, *filter(None, [timing.day])))
        return
    if excepted := _EXCEPTION.search(statement.clause.plain):
        keys -= keys_named(excepted[1], document) or set()
    found = _found(statement)
    if timing.candidates:
        found = Found(value=max(timing.candidates), quote=quote, inferred=True)
        result.notes.append(doubt("ambiguous_article_date", quote, *timing.candidates))
    if found is None:
        result.notes.append(doubt("article_date_not_in_text", quote))
    elif result.start and found.value == result.start.value:
        return
    elif (
        result.start
        and document.language == "zh"
        and timing.relative
        and found.value < result.start.value
    ):
        result.notes.append(doubt("staggered_dates", quote, found.value, form="on_publication"))
        return
    for key in keys:
        result.articles.setdefault(key, {}).update(effective_from=found, undated=found is None)
