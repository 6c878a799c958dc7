"""What a file gives once read, and the limits on it."""

from dataclasses import dataclass, field

MEGABYTE = 2**20
MAX_BYTES = 32 * MEGABYTE
MAX_EXPANDED_BYTES = 128 * MEGABYTE
MAX_LINES = 500_000
MAX_TAGS = 500_000
MAX_PAGES = 2_000
MAX_OCR_PAGES = 100


@dataclass(frozen=True)
class Reading:
    format: str
    paragraphs: list[str]
    """The body in reading order, with wrapped lines joined. A table row is one paragraph."""
    title: str | None = None
    """A hint from the file's metadata."""
    margins: list[str] = field(default_factory=list)
    """Running headers and footers, and publication metadata, each once."""
    unread_pages: list[int] = field(default_factory=list)
    """Pages that show something but gave no usable text, counted from 1."""
    ocr_pages: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Footnotes, kept apart so that none lands inside a clause."""
