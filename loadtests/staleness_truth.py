"""Which texts of a labelled corpus are in force, where and when. InForce has no say in it."""

import json
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

# Texts that state no date. The orders start when signed, the directive when due in national law.
_SUPPLIED = {
    "eu-directive-95-46-data-protection.html": "1998-10-24",
    "us-eo-13897-revoking-13495.md": "2019-10-31",
    "us-eo-14141-ai-infrastructure.pdf": "2025-01-14",
    "us-eo-14318-data-center-permitting.pdf": "2025-07-23",
}
PLACES = {
    "CN": ("CN-SH", "HK"),
    "CN-BJ": ("CN-BJ", "CN-SH"),
    "EU": ("DE", "CH"),
    "US": ("US-NY", "CA"),
    "ZA-WC": ("ZA-WC", "ZA-GP"),
}
"""For each region that has a change, a place in it and a place outside."""


@dataclass(eq=False)
class Text:
    path: Path
    label: dict[str, Any]
    starts: date
    successor: "Text | None" = None
    articles: list["Article"] = field(default_factory=list)

    def in_force(self, day: date, place: str) -> bool:
        region = self.label["region"]
        within = place in (region, PLACES.get(region, (region,))[0])
        within = within or place.startswith(f"{region}-")
        return within and self.starts <= day < (self.successor or _NEVER).starts


@dataclass(frozen=True)
class Article:
    id: str
    number: str
    words: str
    text: Text


_NEVER = Text(Path(), {}, date.max)


def chained_texts(corpus: Path) -> list[Text]:
    """Oldest first. A text for which no date can be had is left out."""
    labels = map(json.loads, (corpus / "labels.jsonl").read_bytes().splitlines())
    texts = [
        Text(corpus / label["file"], label, date.fromisoformat(start))
        for label in labels
        if label.get("chain") and (start := _start(label))
    ]
    for old in texts:
        old.successor = next((new for new in texts if _replaces(new, old)), None)
    return sorted(texts, key=lambda text: text.starts)


def _start(label: dict[str, Any]) -> str | None:
    """Of this wording: a consolidated text applies from its last amendment."""
    stated = [label.get("effective_from"), label.get("amended_on")]
    return (
        label.get("official", {}).get("effective")
        or max(filter(None, stated), default=None)
        or next(iter(label.get("effective_candidates", ())), _SUPPLIED.get(label["file"]))
    )


def _replaces(new: Text, old: Text) -> bool:
    if new.label["chain"] != old.label["chain"] or new.starts <= old.starts:
        return False
    cited = any(title in old.label["title"] for title in new.label.get("repeals") or ())
    return cited or old.label["file"] in new.label.get("replaces_files", ())
