"""Treats the files that have stood at one path as versions of one text, whatever their titles."""

from collections.abc import Iterator

from graph.store import documents, drafts
from graph.store.database import Reader
from graph.store.domains import Head
from graph.store.drafts import Draft
from graph.store.rulebooks import load_entries
from ingestion.questions import NONE
from rules.findings import Candidate, Finding, error
from rules.model import Instrument, Repeal
from rules.moments import span


def with_path_repeals(
    reader: Reader, head: Head, draft: Draft, repeals: list[Repeal]
) -> list[Repeal]:
    """Returns `repeals`, with each earlier file at the draft's path repealed by the later one."""
    own = draft.changes.instruments[0]
    is_earlier = documents.approved_at_path(reader, head.domain.name, str(draft.document))
    if not is_earlier:
        return repeals
    book = load_entries(reader, head.domain, head.revision, is_earlier)
    for other in (book.entries[id] for id in sorted(is_earlier) if id in book.entries):
        old, new = (other, own) if is_earlier[other.id] else (own, other)
        repeals = [each for each in repeals if {each.rule, each.by} != {old.id, new.id}]
        # The old version ends everywhere, even if the new one reaches less far.
        repeals.append(Repeal(rule=old.id, by=new.id, scope=None if old.scope == new.scope else []))
    return repeals


def start_is_its_own(
    reader: Reader, head: Head, draft: Draft, findings: list[Finding]
) -> Iterator[Finding]:
    """Asks when a changed file starts, unless that is after the start of the file before it.

    An edited file, or its row in a sheet, usually keeps the old date. The new wording would then
    be served for events that the old one governed.
    """
    own = next(iter(draft.changes.instruments), None)
    asked = [each.question for each in findings] + [each.question for each in draft.answers]
    if not (draft.document and own and isinstance(own.effective_from, str)) or "date" in asked:
        return
    document, zone = documents.get(reader, head.domain.name, draft.document), head.domain.zone
    is_changed, previous = _previous(reader, head, document.earlier)
    before = previous.effective_from if previous else ""
    if not is_changed or before is None:  # The earlier version never commenced.
        return
    if before and isinstance(before, str) and span(before, zone) < span(own.effective_from, zone):
        return
    uploaded = document.uploaded.at.astimezone(zone).date()
    days = dict.fromkeys([str(uploaded), own.effective_from])
    question = {"question": "date", "field": "date", "words": [NONE]}
    yield error("changed_file_start", own.id, day=own.effective_from).model_copy(
        update=question | {"candidates": [Candidate(value=day) for day in days]}
    )


def _previous(reader: Reader, head: Head, earlier: list[str]) -> tuple[bool, Instrument | None]:
    """Says whether an earlier file counts, and gives its instrument once it has been drafted.

    One that failed or was rejected doesn't count.
    """
    for id in reversed(earlier):
        document = documents.get(reader, head.domain.name, id)
        if document.status in ("queued", "processing"):
            return True, None
        draft = document.draft_id and drafts.get(reader, head.domain.name, document.draft_id)
        if draft and draft.status != "rejected" and draft.changes.instruments:
            own = draft.changes.instruments[0]
            approved = load_entries(reader, head.domain, head.revision, [own.id]).known(own.id)
            return True, approved if isinstance(approved, Instrument) else own
    return False, None
