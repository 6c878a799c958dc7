"""Drafts without a model, making an instrument with one rule per article, word for word."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any

from anyascii import anyascii

from base.errors import Invalid, TooLarge
from base.i18n import msg
from graph.store.documents import Document
from ingestion.drafting.territory import document_scope
from ingestion.extraction import Article, Extraction
from rules.domain import Domain
from rules.model import MAX_RULES, MAX_TEXT, ChangeSet, Instrument, Rule, RuleType, Source

NAME = "built-in"

_LONGEST_TITLE = 1_000
_PREAMBLE = re.compile(r"中华人民共和国|^.*?关于|\b(?:the|of|on|and|for|to|in|no)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Frame:
    """Holds what both drafters take from the extraction: the instrument and its articles."""

    document: Document
    extraction: Extraction
    domain: Domain

    @cached_property
    def title(self) -> str:
        return (self.extraction.title or PurePath(self.document.filename).stem)[:_LONGEST_TITLE]

    @cached_property
    def id(self) -> str:
        """Returns an id such as gsf2024-3fa2.

        The file's hash keeps pending drafts' ids distinct.
        """
        words = re.findall("[A-Z][a-z']*|[a-z']+", anyascii(_PREAMBLE.sub(" ", self.title).title()))
        initials = "".join(word[0] for word in words if word[0].isalpha())[:4].lower() or "doc"
        start = self.extraction.wording_starts
        return f"{initials}{start.year if start else ''}-{self.document.id[-4:]}"

    @cached_property
    def instrument(self) -> Instrument:
        """Returns the instrument.

        If the text gives no date it has none, and a reviewer must decide.
        """
        start, end = self.extraction.wording_starts, self.extraction.effective_to
        fields = {"id": self.id, "title": self.title, "effective_to": end and end.value}
        fields |= {"effective_from": start} if start else {}
        scope = document_scope(self.extraction, self.domain)
        return Instrument.model_validate(fields | {"scope": scope})

    @cached_property
    def articles(self) -> dict[str, Article]:
        """Returns the articles and annexes by key, without those that can't be rules."""
        articles = {a.key: a for a in self._all if a.key not in self.not_rules}
        if len(articles) > MAX_RULES:
            raise TooLarge(
                msg("the document has over {limit:,} articles; split it", limit=MAX_RULES)
            )
        for article in articles.values():
            if len(article.text) > MAX_TEXT:
                raise TooLarge(
                    msg(
                        "{number} is longer than {limit:,} characters; split it",
                        number=article.number,
                        limit=MAX_TEXT,
                    )
                )
        return articles

    @cached_property
    def not_rules(self) -> dict[str, str]:
        return {a.key: reason for a in self._all if (reason := self._why_no_rule(a))}

    def source(self, article: Article, quote: str | None = None) -> Source:
        return Source(
            document=self.title,
            article=article.number[:_LONGEST_TITLE] or None,
            heading=(article.heading or "")[:_LONGEST_TITLE] or None,
            quote=quote,
        )

    def dates(self, article: Article) -> dict[str, Any]:
        """Returns the dates in which an article differs from its instrument."""
        dates: dict[str, Any] = {}
        if article.effective_to:
            dates["effective_to"] = article.effective_to.value.isoformat()
        if article.undated:
            dates["effective_from"] = None
        elif article.effective_from:
            start, amended = article.effective_from.value, self.extraction.amended_on
            # A consolidated wording is never served for times before its last amendment.
            is_superseded = amended and start <= amended.value.on
            if not is_superseded and start != self.extraction.wording_starts:
                dates["effective_from"] = start.isoformat()
        return dates

    @cached_property
    def _all(self) -> list[Article]:
        if articles := [*self.extraction.articles, *self.extraction.annexes]:
            return articles
        raise Invalid(msg("the document has no articles or paragraphs to draft"))

    def _why_no_rule(self, article: Article) -> str | None:
        if article.deleted or not article.text.strip():
            return msg("Deleted: only its number is left.")
        if article.amends:
            return msg("It amends another text, and is served as part of that.")
        end, amended = article.effective_to, self.extraction.amended_on
        if end and amended and end.value <= amended.value.on:
            return msg("It expired before this wording starts.")
        return None


def draft_verbatim(frame: Frame) -> ChangeSet:
    rules = [
        Rule(
            id=f"{frame.id}-{key}",
            type=RuleType.POLICY_RULE,
            text=article.text,
            instrument=frame.id,
            source=frame.source(article),
            **frame.dates(article),
        )
        for key, article in frame.articles.items()
    ]
    return ChangeSet(title=frame.title, instruments=[frame.instrument], rules=rules)
