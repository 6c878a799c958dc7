"""Articles, dates, territory and repeals from a document's words, with no model."""

from ingestion.extraction.results import Amendment, Article, Extraction, Found, Note, Repealed

__all__ = ["Amendment", "Article", "Extraction", "Found", "Note", "Repealed"]
