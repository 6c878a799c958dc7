"""What anydoc leaves out of a DOCX file."""

import re
from html import unescape
from io import BytesIO
from zipfile import ZipFile

from ingestion.reading.numerals import ChineseNumerals
from ingestion.reading.prose import raised, tidied

_MARGIN_PART = re.compile(r"word/(header|footer)\d*\.xml")
_RUN_TEXT = re.compile(r"<w:t(?: [^<>]*)?>([^<]*)")
_SUPERSCRIPT = re.compile(
    r'(w:val="superscript" ?/>(?:<[^<>]*/>){,9}</w:rPr><w:t(?: [^<>]*)?>)(\d+)(?=<)'
)


def prepared(data: bytes, numerals: ChineseNumerals) -> bytes:
    """The same document, written so that anydoc loses none of its meaning."""
    edits = {"word/document.xml": _as_plain_runs, "word/numbering.xml": numerals.flag_docx}
    with ZipFile(BytesIO(data)) as source:
        names = dict.fromkeys(source.namelist())
        parts = {n: source.read(n).decode(errors="replace") for n in edits if n in names}
        edited = {n: new for n, xml in parts.items() if (new := edits[n](xml)) != xml}
        if not edited:
            return data
        with ZipFile(copy := BytesIO(), "w") as target:
            for name in names:
                target.writestr(name, edited.get(name) or source.read(name))
    return copy.getvalue()


def margins(data: bytes) -> list[str]:
    with ZipFile(BytesIO(data)) as package:
        parts = [package.read(name) for name in package.namelist() if _MARGIN_PART.fullmatch(name)]
    markup = _as_plain_runs(b"".join(parts).decode(errors="replace"))
    lines = markup.replace("<w:tab/>", "<w:t> </w:t>").split("</w:p>")
    texts = tidied(unescape("".join(_RUN_TEXT.findall(line))) for line in lines)
    return [text for text in dict.fromkeys(texts) if len(text.strip("-–—－ ")) > 3]


def _as_plain_runs(markup: str) -> str:
    """Or non-smoker would lose its hyphen, and 10³ would read as 103."""
    markup = re.sub("<w:noBreakHyphen ?/>", "<w:t>-</w:t>", markup)
    return _SUPERSCRIPT.sub(lambda match: match[1] + raised(match[2]), markup)
