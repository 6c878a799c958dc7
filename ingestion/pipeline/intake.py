"""From a file's bytes to what is drafted: a text with its extraction, or a table's rules."""

from importlib import import_module
from pathlib import PurePath
from typing import NamedTuple

from cypher.language import show
from graph.store.documents import Document, Hints
from ingestion.drafting.territory import region_dimension
from ingestion.extraction import Extraction, Found, extract
from ingestion.extraction.results import doubt
from ingestion.reading import read
from ingestion.sources import Source
from ingestion.tables import is_table, read_table
from rules.domain import Domain
from rules.model import ChangeSet, Condition

_READERS = ("reading.word", "reading.pdf", "reading.webpage", "reading.text", "tables.workbook")
_SAMPLES = (
    "上海市示例办法\n第一条 本办法适用于本市。\n"
    "第二条 本办法自2024年1月1日起施行。《旧办法》同时废止。",
    "Sample Act 2024\nSection 1. This Act applies to England.\n"
    "Section 2. This Act comes into force on 1 May 2024. The Old Act 2000 is repealed.",
)


class Intake(NamedTuple):
    """Plain text, which passes cheaply between processes."""

    source: str | None = None
    table_cypher: str | None = None


def take_in(document: Document, data: bytes, domain: Domain) -> Intake:
    if is_table(data, document.filename):
        changes = read_table(data, domain, PurePath(document.filename).stem)
        return Intake(table_cypher=show(_within_region(changes, document.hints, domain)))
    return Intake(source=source_of(data, document.hints).text_form())


def source_of(data: bytes, hints: Hints) -> Source:
    reading = read(data)
    return Source(
        paragraphs=reading.paragraphs,
        unread_pages=reading.unread_pages,
        ocr_pages=reading.ocr_pages,
        extraction=_with_hints(extract(reading, published_on=hints.published_on), hints),
    )


def preload() -> None:
    """Loads libraries, place names and patterns once, so that no forked reader has to."""
    for module in _READERS:
        import_module(f"ingestion.{module}")
    for sample in _SAMPLES:
        source_of(sample.encode(), Hints())


def _with_hints(extraction: Extraction, hints: Hints) -> Extraction:
    update: dict[str, object] = {}
    notes = list(extraction.notes)
    given = {"effective_from": hints.effective_from, "region": hints.region}
    for name, value in given.items():
        found = getattr(extraction, name)
        if value is None or (found and found.value == value and not extraction.places):
            continue
        update[name] = Found(value=value, quote="")
        if (
            found
            and found.value != value
            and not (name == "effective_from" and extraction.amended_on)
        ):
            ours, theirs = str(value), str(found.value)
            notes.append(doubt("hint_differs", found.quote, given=ours, field=name, stated=theirs))
    if hints.region:
        update["places"] = []
    if day := hints.effective_from:
        notes = [note for note in notes if note.code not in ("no_commencement", "date_not_in_text")]
        if extraction.amended_on and extraction.amended_on.value.on <= day:
            update |= {"amended_on": None, "effective_from": Found(value=day, quote="")}
        if "effective_from" in update:
            update["effective_time"] = None
    return extraction.model_copy(update=update | {"notes": notes})


def _within_region(changes: ChangeSet, hints: Hints, domain: Domain) -> ChangeSet:
    """The uploader's region stands in for a row that names none."""
    dimension = region_dimension(domain)
    if not hints.region or not dimension:
        return changes
    where = {dimension: Condition.model_validate({"in": [hints.region]})}
    rules = [
        rule.model_copy(update={"scope": [where | box for box in rule.scope or [{}]]})
        for rule in changes.rules
    ]
    return changes.model_copy(update={"rules": rules})
