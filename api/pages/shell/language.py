"""Pages are written in English, and the catalogues give the Chinese."""

import tomllib
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from rules.domain import Language
from rules.moments import read_moment

CATALOGUES = Path(__file__).parent.parent / "catalogues"


@cache
def catalogue(section: str) -> dict[str, str]:
    """Every section's entries. Where they differ, this section's win, and then the shell's."""
    paths = sorted(CATALOGUES.glob("*.toml"), key=lambda p: (p.stem == section, p.stem == "shell"))
    return {
        english: chinese
        for path in paths
        for english, chinese in tomllib.loads(path.read_text(encoding="utf-8")).items()
    }


def pattern(text: str, language: Language, section: str, values: dict[str, Any]) -> str:
    """What `values` are formatted into. In "{n} rule|{n} rules", `n` picks the form."""
    if language == "zh":
        text = catalogue(section).get(text, text)
    if "n" not in values or "|" not in text:
        return text
    one, many = text.split("|", 1)
    return one if values["n"] == 1 else many


def preferred(accept_language: str) -> Language:
    tags = (tag.strip().lower()[:2] for tag in accept_language.split(","))
    return "zh" if next((tag for tag in tags if tag in ("zh", "en")), "en") == "zh" else "en"


def day_in_words(moment: str, language: Language) -> str:
    """The time of day and its offset follow, where the moment has them."""
    read = read_moment(moment)
    if language == "zh":
        day = f"{read.year}年{read.month}月{read.day}日"
    else:
        day = f"{read.day} {read:%B} {read.year}"
    if not isinstance(read, datetime):
        return day
    return f"{day} {read.timetz().isoformat('seconds' if read.second else 'minutes')}"
