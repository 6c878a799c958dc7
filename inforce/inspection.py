"""`inforce inspect`: what extraction finds in files, with no service and no model."""

import json
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import click

from ingestion.extraction import Article, Extraction, Found, extract
from ingestion.extraction.scoring import labelled_fields
from ingestion.reading import MAX_BYTES, Reading, read
from rules.errors import InForceError
from rules.moments import read_moment
from rules.regions import region_tree


def report(files: Sequence[str], published_on: str | None, *, as_json: bool) -> bool:
    """Prints what is found in each file, and says whether all could be read."""
    published = date.fromordinal(read_moment(published_on).toordinal()) if published_on else None
    failed = False
    for file in files:
        try:
            with Path(file).open("rb") as stream:
                reading = read(stream.read(MAX_BYTES + 1))
        except (InForceError, OSError) as error:
            failed = True
            cause = error.strerror if isinstance(error, OSError) else str(error)
            line = _json({"file": file, "error": cause}) if as_json else f"{file}: {cause}\n"
            click.echo(line, err=not as_json)
            continue
        found = extract(reading, published_on=published)
        if as_json:
            click.echo(_json(_record(file, reading, found)))
        else:
            click.echo("\n".join([file, *_summary(reading, found), ""]))
    return not failed


def _json(record: dict[str, Any]) -> str:
    return json.dumps(record, ensure_ascii=False)


def _record(file: str, reading: Reading, found: Extraction) -> dict[str, Any]:
    evidence = found.model_dump(mode="json", exclude={"title", "articles", "annexes", "notes"})
    return {
        "file": file,
        "title": found.title,
        "language": evidence.pop("language"),
        **labelled_fields(found),
        "articles": [_article(article) for article in found.articles],
        "annexes": [_article(annex) for annex in found.annexes],
        "place": found.region and found.region.value,
        "published_on": found.published_on and found.published_on.value.isoformat(),
        "amended_on": found.amended_on and found.amended_on.value.on.isoformat(),
        "unread_pages": reading.unread_pages,
        "notes": [note.data() for note in found.notes],
        "evidence": {name: value for name, value in evidence.items() if value},
    }


def _article(article: Article) -> dict[str, Any]:
    dates = {"effective_from": article.effective_from, "effective_to": article.effective_to}
    return article.data() | {name: day.value.isoformat() for name, day in dates.items() if day}


def _summary(reading: Reading, found: Extraction) -> Iterator[str]:
    yield _row("Title", found.title)
    numbers = [article.number for article in found.articles]
    yield _row("Articles", f"{len(numbers)} ({numbers[0]} … {numbers[-1]})" if numbers else "0")
    if found.annexes:
        yield _row("Annexes", ", ".join(annex.number for annex in found.annexes))
    if found.consultation:
        yield _row("Status", "consultation draft, not in force", found.consultation)
    start, end, region = found.effective_from, found.effective_to, found.region
    yield _row("In force from", start and start.value, start)
    if end:
        yield _row("Not from", end.value, end)
    if amended := found.amended_on:
        yield _row("Amended", amended.value.on, amended)
    places: Sequence[Found[str] | None] = found.places or (region,)
    for place in places:
        name = place and f"{place.value} {region_tree().label(place.value, found.language)}"
        yield _row("Region", name, place)
    for title in found.amends:
        yield _row("Amends", title.value)
    for repeal in found.repeals:
        yield _row("Repeals", " ".join([repeal.value.title, *repeal.value.articles]))
    if reading.unread_pages:
        yield _row("Unread pages", ", ".join(map(str, reading.unread_pages)))
    for note in found.notes:
        yield _row("Check", " ".join([note.message, *map(str, note.candidates)]))


def _row(label: str, value: object, source: Found[Any] | None = None) -> str:
    row = f"  {label:<14}{value or 'not determined'}"
    if source is None:
        return row
    words = " ".join(source.quote.split())
    excerpt = words if len(words) <= 100 else f"{words[:30]}…{words[-69:]}"
    return f"{row}{' (inferred)' if source.inferred else ''}  “{excerpt}”"
