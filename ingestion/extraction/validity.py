"""Settles a document's dates from all that its clauses say. A doubt gives a question."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date, time

from ingestion.extraction.clauses import Clause
from ingestion.extraction.commencement_en import ends_en, starts_en
from ingestion.extraction.commencement_zh import ends_zh, starts_zh
from ingestion.extraction.history import History
from ingestion.extraction.outline import Outline
from ingestion.extraction.provisions import keys_dated, keys_named
from ingestion.extraction.results import (
    Amendment,
    Candidate,
    Extracted,
    ExtractionQuestion,
    question,
)
from ingestion.extraction.statements import Statement
from ingestion.extraction.timing import Timing
from ingestion.extraction.unread import unread_dates
from text.days import DATE_EN, DATE_ZH, first_date, later

_MAX_STAGGERED = 200
_EXCEPTION = re.compile(r"with the exception of (.+?)[.;]?$")
_NAMES_PROVISIONS = re.compile(
    r"(?:本\D{1,4}?)?第.{1,9}[条章节]"
    r"|(?i:(?:article|section|regulation|chapter|part|schedule)s? [\dIVX])"
)
# The term of each customer's contract is not the life of the terms.
_CONTRACT = re.compile(r"本\w{0,4}(?:合同|协议)|[Tt]his (?:Agreement|Policy|Contract)")
_EDITION = re.compile(r"[(（](?:(?P<year>\d{4})\D{0,8}修[正订訂改]|as amended|consolidated)", re.I)
_OPENS_WITH_A_DATE = re.compile(
    rf"(?:经研究[，]?)?(?:现?决定，?)?[自从]({DATE_ZH})起"
    rf"|(?:From|With effect from|Effective|Starting|Beginning|As of) ({DATE_EN}),"
)


@dataclass
class Validity:
    start: Extracted[date] | None = None
    clock: time | None = None
    end: Extracted[date] | None = None
    articles: dict[str, dict[str, object]] = field(default_factory=dict)
    """This maps an article's key to the fields in which it differs from the document."""
    amended: Extracted[Amendment] | None = None
    questions: list[ExtractionQuestion] = field(default_factory=list)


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
    if statements := whole or _opening_date(document, clauses):
        _settle_start(result, statements)
    else:
        _suggest_start(result, clauses, history)
    _settle_wording(result, history, title or "")
    history = replace(history, commenced=_entry_into_force(starts) or result.start)
    ends = list(ends_zh(clauses, title, result.start) if chinese else ends_en(clauses, history))
    ends = [each for each in ends if each.timing.day or not _CONTRACT.search(each.clause.plain)]
    _settle_end(result, [each for each in ends if each.part is None])
    commencing = {each.clause.key for each in whole}
    for statement in _of_parts(result, starts):
        _stagger(result, statement, document, statement.clause.key in commencing)
    for statement in _of_parts(result, ends):
        if found := _found(statement):
            keys, in_part = keys_dated(statement.part or "", document)
            for key in keys:
                result.articles.setdefault(key, {})["effective_to"] = found
            if in_part:
                result.questions.append(question("text", "unread_date", found.quote))
    _ask_about_unread(result, clauses, [*starts, *ends])
    return result


def _ask_about_unread(result: Validity, clauses: list[Clause], read: list[Statement]) -> None:
    """Asks about each sentence on the text's own dates that has left no trace in the result."""
    traced = {each.quote for each in result.questions}
    traced |= {each.clause.words for each in read if _NAMES_PROVISIONS.match(each.part or "")}
    days = {each.timing.day for each in read if each.part is None}
    for clause, day, ends in unread_dates(clauses):
        about, settled = ("effective_to", result.end) if ends else ("", result.start)
        is_read = not {day, later(day, ends)}.isdisjoint(days - {None}) if day else bool(settled)
        if is_read or clause.words in traced or (not day and _CONTRACT.search(clause.plain)):
            continue
        candidates = [Candidate(value=str(settled.value), quote=settled.quote)] if settled else []
        candidates += [Candidate(value=str(later(day, ends)), quote=clause.words)] if day else []
        if asked := next((each for each in result.questions if each.about == about), None):
            known = {each.value: each for each in (*candidates, *asked.candidates)}
            update = {"candidates": list(known.values())}
            result.questions[result.questions.index(asked)] = asked.model_copy(update=update)
        else:
            result.questions.append(
                question("date", "unread_date", clause.words, candidates, about=about)
            )


def _of_parts(result: Validity, statements: list[Statement]) -> list[Statement]:
    parts = [each for each in statements if each.part and each.clause.place == "article"]
    if len(parts) > _MAX_STAGGERED:
        beyond = parts[_MAX_STAGGERED].clause
        result.questions.append(
            question("date", "too_many_dates", beyond.words, about=beyond.key, count=_MAX_STAGGERED)
        )
    return parts[:_MAX_STAGGERED]


def _found(statement: Statement) -> Extracted[date] | None:
    day, inferred = statement.timing.day, statement.timing.inferred
    return Extracted(value=day, quote=statement.clause.words, inferred=inferred) if day else None


def _opening_date(document: Outline, clauses: list[Clause]) -> list[Statement]:
    """Finds the start of a short notice that opens with its only date, as in
    自…起，免赔额下调至…
    """
    if len(document.articles) > 3 or any(a.kind != "paragraph" for a in document.articles):
        return []
    body = [each for each in clauses if each.place == "article"]
    dated = [each for each in body if first_date(each.plain)]
    if dated == body[:1] and dated and _OPENS_WITH_A_DATE.match(dated[0].plain):
        return [Statement(dated[0], Timing(first_date(dated[0].plain), inferred=True))]
    return []


def _entry_into_force(starts: list[Statement]) -> Extracted[date] | None:
    whole = (each for each in starts if each.part is None and each.verb == "commences")
    return next(filter(None, map(_found, whole)), None)


def _candidates(statements: Iterable[Statement]) -> list[Candidate]:
    """Returns each day that the statements allow, with the first words that allow it."""
    days: dict[date, str] = {}
    for each in statements:
        for day in filter(None, (each.timing.day, *each.timing.candidates)):
            days.setdefault(day, each.clause.words)
    return [Candidate(value=str(day), quote=days[day]) for day in sorted(days)]


def _ask(result: Validity, code: str, statements: list[Statement], *, about: str = "") -> None:
    quote = statements[0].clause.words if statements else ""
    result.questions.append(question("date", code, quote, _candidates(statements), about=about))


def _settle_start(result: Validity, statements: list[Statement]) -> None:
    """Sets the start, preferring the day of application to that of entry into force."""
    transposed = [each for each in statements if each.verb == "transposed"]
    if len({each.timing.day for each in transposed if each.timing.day}) > 1:
        result.start = _entry_into_force(statements)
        _ask(result, "conflicting_dates", transposed)
        return
    statements = transposed or [each for each in statements if each.verb == "applies"] or statements
    statements.sort(key=lambda each: (each.timing.relative, each.clause.place != "article"))
    dated = [each for each in statements if each.timing.day]
    days = {each.timing.day for each in dated}
    if len(days) == 1:
        result.start, result.clock = _found(dated[0]), dated[0].timing.clock
    elif days:
        _ask(result, "conflicting_dates", dated)
    elif counted := [each for each in statements if each.timing.candidates]:
        _ask(result, "ambiguous_date", counted)
    else:
        _ask(result, "date_not_in_text", statements)


def _suggest_start(result: Validity, clauses: list[Clause], history: History) -> None:
    """Asks for the start of a text with no commencement clause, offering the days that it names."""
    leads = [each for each in clauses if _OPENS_WITH_A_DATE.match(each.plain)][:5]
    days = {first_date(each.plain): each.words for each in leads}
    if issued := history.published or history.signed or history.enacted:
        days.setdefault(issued.value, issued.quote)
    candidates = [Candidate(value=str(day), quote=quote) for day, quote in days.items() if day]
    result.questions.append(question("date", "no_commencement", "", candidates))


def _settle_wording(result: Validity, history: History, title: str) -> None:
    """A consolidated wording starts when its last amendment does, which its adoption doesn't tell.

    An amendment that the commencement clause already postdates changes nothing.
    """
    start = result.start
    amended = history.amended or (history.reenacted if start else None)
    if amended is None:
        edition = _EDITION.search(title)
        if start and edition and not (edition["year"] and int(edition["year"]) <= start.value.year):
            result.questions = [question("date", "wording_start_unknown", title)]
    elif start is None or amended.value.on > start.value:
        result.amended = amended
        if amended.value.adoption_only or start is None:
            day = Candidate(value=str(amended.value.on), quote=amended.quote)
            result.questions = [question("date", "wording_start_unknown", amended.quote, [day])]


def _settle_end(result: Validity, statements: list[Statement]) -> None:
    if not statements:
        return
    ends = sorted(filter(None, map(_found, statements)), key=lambda end: end.value)
    if not ends:
        _ask(result, "expiry_not_in_text", statements, about="effective_to")
    elif (ends[-1].value - ends[0].value).days > 1 or (
        result.start and ends[0].value <= result.start.value
    ):
        _ask(result, "conflicting_expiry", statements, about="effective_to")
    else:
        result.end = ends[-1]


def _stagger(result: Validity, statement: Statement, document: Outline, commences: bool) -> None:
    """Dates the articles that start on a day of their own, or asks when they do."""
    part, timing, start = statement.part or "", statement.timing, result.start
    if start and timing.day == start.value:
        return
    keys, in_part = keys_dated(part, document)
    # What started before a consolidated wording did needs no decision.
    is_past = result.amended and (
        timing.day <= result.amended.value.on if timing.day else timing.relative
    )
    if (timing.day or timing.relative) and not is_past:
        is_unplaced = not (keys or in_part) and (commences or _NAMES_PROVISIONS.match(part))
        for key in [statement.clause.key] if is_unplaced else sorted(in_part):
            _ask(result, "staggered_dates", [statement], about=key)
    if is_past and not timing.day:
        return
    if excepted := _EXCEPTION.search(statement.clause.plain):
        keys -= keys_named(excepted[1], document) or set()
    found = _found(statement)
    # The articles of a Chinese text that start "on publication" may mean a later amendment's.
    is_early = found and start and timing.relative and found.value < start.value
    if found is None or (is_early and document.language == "zh"):
        code = "ambiguous_article_date" if timing.candidates else "article_date_not_in_text"
        for key in (article.key for article in document.articles if article.key in keys):
            _ask(result, "staggered_dates" if found else code, [statement], about=key)
        if found:
            return
    for key in keys:
        result.articles.setdefault(key, {}).update(effective_from=found, undated=found is None)
