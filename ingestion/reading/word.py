"""Word documents, and the RTF and OpenDocument files that pass for them."""

from collections.abc import Iterator

import anydoc

from ingestion.reading.formats import PASSWORD
from ingestion.reading.model import Reading
from ingestion.reading.prose import table_row, tidied
from rules.errors import Invalid, TooLarge


def read(data: bytes) -> Reading:
    try:
        document = anydoc.to_document(data)
    except anydoc.EncryptedError:
        raise Invalid(PASSWORD) from None
    except anydoc.ResourceLimitError as error:
        raise TooLarge(f"the document is too large or too deeply nested: {error}") from None
    except anydoc.ConvertError as error:
        raise Invalid(f"the file is corrupt: {error}") from None
    return Reading(
        str(anydoc.format_from_bytes(data)),
        list(_paragraphs(document.blocks)),
        notes=[" ".join(_paragraphs(note.blocks)) for note in document.notes],
    )


def _paragraphs(blocks: list[anydoc.Block]) -> Iterator[str]:
    for block in blocks:
        if listing := block.list:
            for number, item in enumerate(listing.items, listing.start):
                first, *rest = list(_paragraphs(item.blocks)) or [""]
                yield from tidied([f"{item.marker_label or f'{number}.'} {first}", *rest])
        elif table := block.table:
            for row in table.grid:
                yield from table_row(list(_paragraphs(s.cell.blocks)) for s in row if s.cell)
        elif block.blocks:
            yield from _paragraphs(block.blocks)
        else:
            yield from tidied((block.text or _text(block.content or [])).split("\n"))


def _text(inlines: list[anydoc.Inline]) -> str:
    return "".join(
        "\n" if inline.kind == "line_break" else inline.text or _text(inline.content or [])
        for inline in inlines
    )
