"""PDF files."""

import pypdfium2 as pdfium

from ingestion.reading.model import Reading
from ingestion.reading.wrapping import unwrap


def read(data: bytes) -> Reading:
    pages = [page.get_textpage().get_text_range() for page in pdfium.PdfDocument(data)]
    return Reading("pdf", unwrap("\n".join(pages).splitlines()))
