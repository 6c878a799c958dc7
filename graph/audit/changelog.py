"""The change log, as it is read and exported."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from datetime import datetime

from pydantic import Field

from graph.access import Actor
from graph.store import log
from graph.store.database import Database
from graph.store.decisions import Decision, decisions
from graph.store.domains import Head
from rules.errors import NotFound
from rules.model import Model

_COLUMNS = (
    *("revision", "approved_at", "title", "submitted_by", "submitted_at", "drafter", "document"),
    *("edited_by", "approved_by", "self_approved"),
    *Decision._fields,
    *("warnings_accepted", "hash"),
)
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_MOST_IN_A_CELL = 32_000  # A spreadsheet spills a longer cell into the rows below.


class LogPage(Model):
    entries: list[log.Logged] = Field(description="Newest first.")
    next: int | None = Field(description="Give it as `before` for the next page.")


def page(database: Database, head: Head, before: int | None, limit: int) -> LogPage:
    through = head.revision if before is None else min(before - 1, head.revision)
    after = max(through - limit, 0)
    entries = log.entries(database, head.domain.name, after, through)
    return LogPage(entries=entries[::-1], next=after + 1 if after else None)


def entry(database: Database, head: Head, revision: int) -> log.Logged:
    name = head.domain.name
    if 0 < revision <= head.revision:
        for found in log.entries(database, name, revision - 1, revision):
            return found
    raise NotFound(f"{name} has no revision {revision}")


def decided(database: Database, head: Head, revision: int) -> list[Decision]:
    changes = log.changes_of(database, head.domain.name, revision)
    return decisions(database, head.domain, revision, changes)


def as_csv(database: Database, head: Head) -> Iterator[str]:
    """A row for each decision. The byte order mark tells Excel that the file is UTF-8."""
    yield "\ufeff" + _csv([_COLUMNS])
    for revision in range(1, head.revision + 1):
        yield _csv(_rows(entry(database, head, revision), decided(database, head, revision), head))


def as_json(database: Database, head: Head) -> Iterator[str]:
    """`hashed` is the very text that `hash` is of, so the chain can be checked without InForce."""
    name = head.domain.name
    yield f'{{"domain":{json.dumps(name)},"revision":{head.revision},"entries":['
    for revision in range(1, head.revision + 1):
        row = log.stored(database, name, revision)
        if row is None:
            raise NotFound(f"{name} has no revision {revision}")
        made = decided(database, head, revision)
        member = json.loads(row["entry"]) | {
            "decisions": [decision._asdict() for decision in made],
            "hash": row["hash"],
            "hashed": row["entry"],
            "changes": row["changes"],
        }
        yield ("\n" if revision == 1 else ",\n") + json.dumps(member, ensure_ascii=False)
    yield "\n]}\n"


def _rows(logged: log.Logged, made: list[Decision], head: Head) -> Iterator[tuple[object, ...]]:
    def local(at: datetime) -> str:
        return at.astimezone(head.domain.zone).isoformat(timespec="seconds")

    approval = (
        *(logged.revision, local(logged.at), logged.title),
        *(_who(logged.submitted.by), local(logged.submitted.at), logged.drafter, logged.document),
        "; ".join(dict.fromkeys(_who(edit.by) for edit in logged.edits)),
        *(_who(logged.approved_by), "yes" if logged.self_approved else "no"),
    )
    # A warning stands once: on the first row that names its rule, or else on the very first.
    first_rows: dict[str | None, int] = {}
    for number, decision in enumerate(made):
        first_rows.setdefault(decision.id, number)
        first_rows.setdefault(decision.other or decision.id, number)
    warnings: list[list[str]] = [[] for _ in made]
    for warning in logged.warnings_accepted:
        warnings[first_rows.get(warning.place, 0)].append(f"{warning.code}: {warning.message}")
    for decision, accepted in zip(made, warnings, strict=True):
        yield *approval, *decision, "\n".join(accepted), logged.hash


def _who(actor: Actor) -> str:
    return f"{actor.name} ({actor.id})"


def _csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([map(_cell, row) for row in rows])
    return text.getvalue()


def _cell(value: object) -> str:
    text = "" if value is None else str(value)
    if len(text) > _MOST_IN_A_CELL:
        text = text[:_MOST_IN_A_CELL] + "…"
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) else text
