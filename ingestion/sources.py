"""What an upload says: the text that its draft is made from, and checked against."""

from graph.store import documents
from graph.store.database import Reader
from ingestion.extraction import Extraction
from rules.model import Model


class Source(Model):
    paragraphs: list[str]
    unread_pages: list[int] = []
    ocr_pages: list[int] = []
    extraction: Extraction
    """With the uploader's hints in place of the text's values. Those have an empty quote.

    `ingestion.drafting.territory` gives its territory and scope in a domain's own terms.
    """


def load_source(reader: Reader, domain: str, document_id: str) -> Source | None:
    """None for a table, which has no text behind its rules, and for a file not yet read."""
    stored = documents.source_of(reader, domain, document_id)
    return Source.model_validate_json(stored) if stored else None
