"""Web pages, without the site around them."""

import re
from collections.abc import Iterator

from lxml import etree
from lxml.etree import _Element as Element

from ingestion.reading.decoding import decode
from ingestion.reading.model import Reading
from ingestion.reading.prose import table_row, tidied, tidy
from ingestion.reading.wrapping import unwrap

_UNSEEN = ("script", "style", "noscript", "template", "svg", "select", "button", "iframe", "head")
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "br", "caption", "center", "dd", "div", "dl"),
    *("dt", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main"),
    *("nav", "ol", "p", "pre", "section", "table", "td", "th", "tr", "ul"),
}
_PUBLICATION = re.compile(r"pub.*(date|time)|date|issued|ArticleTitle", re.IGNORECASE)
_PAGE_MARK = re.compile(r"\s*\[\[Page \d+\]\]\s*\n")
_BREAK = "\0"


def read(data: bytes) -> Reading:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    page = etree.fromstring(decode(data).encode(), parser)
    title = tidy(page.findtext(".//title") or "") or None
    margins = [
        f"{name}: {tidy(meta.get('content', ''))}"
        for meta in page.iter("meta")
        if _PUBLICATION.search(name := meta.get("name") or meta.get("property") or "")
    ]
    etree.strip_elements(page, *_UNSEEN, with_tail=False)
    return Reading("html", _paragraphs(page), title, margins)


def _paragraphs(element: Element) -> list[str]:
    return tidied("".join(_content(element)).split(_BREAK))


def _content(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        edge = _BREAK if child.tag in _BLOCKS else ""
        yield edge
        if child.tag == "tr":
            yield _BREAK.join(table_row(map(_paragraphs, child)))
        elif child.tag == "pre":
            yield _BREAK.join(unwrap(_PAGE_MARK.sub("\n", "".join(_content(child))).splitlines()))
        else:
            yield from _content(child)
        yield edge + (child.tail or "")
