"""What reading and extraction could not settle, for the reviewer to look at."""

from collections.abc import Iterator

from ingestion.checks.comparison import Comparison, excerpt
from rules.findings import Finding, warning

Findings = Iterator[Finding]


def pages_were_read(both: Comparison) -> Findings:
    if pages := both.source.unread_pages:
        message = f"These pages gave no text, so the draft has nothing from them: {_listed(pages)}."
        advice = "Read them in the original, and upload a better copy if they hold rules."
        yield warning("pages_unread", None, message, advice)
    if pages := both.source.ocr_pages:
        message = f"These pages were read by OCR, which can misread a figure: {_listed(pages)}."
        yield warning("pages_by_ocr", None, message, "Compare their rules with the original.")


def _listed(pages: list[int]) -> str:
    shown = ", ".join(map(str, pages[:30]))
    return shown if len(pages) <= 30 else f"{shown} and {len(pages) - 30} more"


def extraction_is_sure(both: Comparison) -> Findings:
    for note in both.extraction.notes:
        message = f"{note.message} {excerpt(note.quote)}" if note.quote else note.message
        dates = " or ".join(map(str, note.candidates))
        advice = f"Check the original. It may mean {dates}." if dates else "Check the original."
        yield warning(note.code, None, message, advice)


def dates_are_stated(both: Comparison) -> Findings:
    extraction, amended = both.extraction, both.extraction.amended_on
    start = None if amended else extraction.effective_from  # The amendment's date is used instead.
    for name, found in (("start", start), ("end", extraction.effective_to)):
        if found and found.inferred:
            message = f"The {name}, {found.value}, is inferred from {excerpt(found.quote)}."
            yield warning("date_inferred", None, message, "Check it against the official gazette.")
    if amended and amended.value.adoption_only:
        message = (
            f"The text gives only the day on which its last amendment was adopted, "
            f"{amended.value.on}: {excerpt(amended.quote)}. It may have commenced later."
        )
        advice = "Look up when the amendment commenced, and start the draft then."
        yield warning("amendment_date_unsure", None, message, advice)


def text_is_final(both: Comparison) -> Findings:
    if found := both.extraction.consultation:
        message = f"This is a draft for consultation, not law: {excerpt(found.quote)}."
        advice = "Reject it, or approve it with a null date so that it is not served."
        yield warning("consultation_draft", None, message, advice)


def approved_rules_are_left_alone(both: Comparison) -> Findings:
    """A document can repeal and override. Rewriting the record is for a person to intend."""
    changes = both.proposal.changes
    ids = [*(entry.id for entry in changes.correct), *changes.withdraw]
    ids += [repeal.rule for repeal in changes.drop_repeals]
    ids += [override.loser for override in changes.drop_overrides]
    if ids := list(dict.fromkeys(ids)):
        message = (
            f"The draft rewrites what was approved, for past times too: {', '.join(ids[:10])}."
        )
        advice = "To change a rule from a date, repeal it and add its successor."
        yield warning("rewrites_approved", ids[0], message, advice, ids[1:])


CHECKS = (
    text_is_final,
    pages_were_read,
    extraction_is_sure,
    dates_are_stated,
    approved_rules_are_left_alone,
)
