"""Defines the source: an upload's text, which its draft is made from and checked against."""

from functools import lru_cache

from graph.store import documents
from graph.store.database import Reader
from ingestion.amendments import TextAmendment
from ingestion.extraction import Extraction
from rules.model import Model


class DocumentSource(Model):
    paragraphs: list[str]
    unread_pages: list[int] = []
    ocr_pages: list[int] = []
    extraction: Extraction
    """The uploader's hints stand in place of the text's values, and have an empty quote.

    `ingestion.drafting.territory` gives the territory and scope in a domain's own terms.
    """
    answers: dict[str, str] = {}
    """The extraction already takes in these answers, which are keyed by question."""
    amendments: list[TextAmendment] = []
    """These are its instructions to change other texts."""
    derived: list[str] = []
    """A draft's rules under these instruments come from the amended texts, and not this one."""

    def outside_articles(self) -> list[int]:
        """Returns the passages that are in no article, whether set aside or not.

        A source that an earlier release stored doesn't place its articles, and so gives none.
        """
        articles = (*self.extraction.articles, *self.extraction.annexes)
        placed = {index for article in articles for index in article.passages}
        indices = range(len(self.paragraphs) if placed else 0)
        return [
            index for index in indices if index not in placed and self.paragraphs[index].strip()
        ]

    def lost(self) -> list[int]:
        """Returns the passages that are in no article, and that no reason sets aside."""
        set_aside = {each.passage for each in self.extraction.set_aside}
        return [index for index in self.outside_articles() if index not in set_aside]


def load_source(reader: Reader, domain: str, document_id: str) -> DocumentSource | None:
    """Returns the stored source, or None for a table or a file that is not yet read."""
    stored = documents.source_of(reader, domain, document_id)
    return parsed_source(stored) if stored else None


@lru_cache(maxsize=1)
def parsed_source(stored: str) -> DocumentSource:
    """Several steps of one check ask for the same source, which none of them changes."""
    return DocumentSource.model_validate_json(stored)
