"""A line for each rule of a domain, held in memory for as long as people are searching it.

It is read from the change log, so an approval pays nothing for it, and it finds any run of
characters, which an index of words or of pairs of characters would not.
"""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from sys import intern
from threading import Lock, Timer

import msgspec
from pydantic import TypeAdapter

from cypher.statements import queries
from graph.browsing.status import Life
from graph.store.database import Database
from graph.store.domains import Head
from graph.store.rulebooks import load_rulebook
from rules.model import Scope
from rules.scopes import Boxes, boxes_of

_QUERIES = queries("browsing")
_IDLE_SECONDS = 1800
_CHARACTERS_A_READ = 8 << 20
_SCOPE: TypeAdapter[Scope] = TypeAdapter(Scope)


class Line(msgspec.Struct, gc=False):
    id: str
    type: str
    words: str
    """Its id, article, document and text, in lower case."""
    document: str
    instrument: str | None
    dates: Hashable
    """Equal for rules that take their dates from the same place."""
    scope: bytes
    order: int
    """The newest revision first, and within it as written."""


class _Source(msgspec.Struct, frozen=True, gc=False):
    document: str = ""
    article: str = ""


class _Entry(msgspec.Struct, gc=False):
    id: str
    type: str = "Instrument"
    title: str = ""
    text: str = ""
    instrument: str | None = None
    effective_from: str | None = ""
    effective_to: str | None = None
    scope: msgspec.Raw = msgspec.Raw(b"[]")
    source: _Source = _Source()


class _Edge(msgspec.Struct, gc=False):
    rule: str = ""
    loser: str = ""


class _Changes(msgspec.Struct):
    instruments: list[_Entry] = []
    rules: list[_Entry] = []
    correct: list[_Entry] = []
    withdraw: list[str] = []
    repeals: list[_Edge] = []
    overrides: list[_Edge] = []
    drop_repeals: list[_Edge] = []
    drop_overrides: list[_Edge] = []


class Directory:
    def __init__(self, database: Database, head: Head) -> None:
        self.lock = Lock()
        self.domain, self.revision = head.domain, 0
        self.lines: dict[str, Line] = {}
        self.rules: list[Line] = []
        self.instruments: list[Line] = []
        self._database = database
        self._singular: set[str] = set()
        """Those whose own dates may not tell their status, or their rules' status."""
        self._lives: dict[Hashable, Life] = {}
        self._boxes: dict[bytes, Boxes] = {}

    def catch_up(self, head: Head) -> None:
        if head.revision < self.revision:
            return
        self.domain = head.domain
        if head.revision > self.revision:
            try:
                for text in self._change_sets(head.revision):
                    self._apply(msgspec.json.decode(text, type=_Changes))
            finally:
                lines = sorted(self.lines.values(), key=lambda line: line.order)
                self.rules = [line for line in lines if line.type != "Instrument"]
                self.instruments = [line for line in lines if line.type == "Instrument"]

    def boxes(self, scope: bytes) -> Boxes:
        if scope not in self._boxes:
            self._boxes[scope] = boxes_of(_SCOPE.validate_json(scope), self.domain)
        return self._boxes[scope]

    def kinds(self, lines: list[Line]) -> list[Hashable]:
        """Lines of one kind have one status, in any case that their own scopes admit."""
        singular = self._singular
        return [
            line.id
            if line.id in singular
            else (line.dates, line.scope)
            if line.instrument in singular
            else line.dates
            for line in lines
        ]

    def lives(self, samples: dict[Hashable, Line]) -> dict[Hashable, Life]:
        """Of each kind, given one line of it."""
        new = {kind: line for kind, line in samples.items() if kind not in self._lives}
        ids = [line.id for line in new.values()]
        book = load_rulebook(self._database, self.domain, self.revision, ids)
        for kind, line in new.items():
            life = Life.of(book, line.id)
            self._lives[kind] = life.dates_alone() if kind == line.dates else life
        return {kind: self._lives[kind] for kind in samples}

    def _change_sets(self, through: int) -> Iterator[str]:
        count = 1
        while self.revision < through:
            last = min(through, self.revision + count)
            where = {"domain": self.domain.name, "after": self.revision, "through": last}
            rows = self._database.rows(_QUERIES["change_sets"], **where)
            texts = [row["changes"] for row in rows]
            yield from texts
            self.revision = last
            count = max(1, min(2 * count, count * _CHARACTERS_A_READ // sum(map(len, texts))))

    def _apply(self, changes: _Changes) -> None:
        self.revision += 1
        shared: dict[Hashable, Hashable] = {}
        for order, entry in enumerate(changes.instruments + changes.rules, -self.revision << 32):
            self.lines[entry.id] = _line(entry, order, shared)
        for entry in changes.correct:
            self.lines[entry.id] = _line(entry, self.lines[entry.id].order, shared)
        edges = changes.repeals + changes.overrides + changes.drop_repeals + changes.drop_overrides
        holders = changes.instruments + changes.correct
        self._singular.update(
            changes.withdraw,
            (edge.rule or edge.loser for edge in edges),
            (entry.id for entry in holders if entry.title and len(entry.scope) > len("[]")),
        )
        if edges or changes.correct or changes.withdraw:
            self._lives.clear()


def _line(entry: _Entry, order: int, shared: dict[Hashable, Hashable]) -> Line:
    source = entry.source
    words = f"{entry.id}\n{source.article}\n{source.document}\n{entry.title or entry.text}"
    dates = (entry.instrument, entry.effective_from, entry.effective_to)
    return Line(
        entry.id,
        intern(entry.type),
        words.lower(),
        intern((entry.title or source.document).lower()),
        entry.instrument and intern(entry.instrument),
        shared.setdefault(dates, dates),
        bytes(entry.scope),
        order,
    )


_held: dict[tuple[Database, str], tuple[Directory, Timer]] = {}
_holding = Lock()


@contextmanager
def directory_of(database: Database, head: Head) -> Iterator[Directory]:
    """At `head` or later, and for one reader at a time."""
    key = (database, head.domain.name)
    forget = Timer(_IDLE_SECONDS, _held.pop, (key, None))
    forget.daemon = True
    with _holding:
        directory, timer = _held.get(key) or (Directory(database, head), forget)
        if timer is not forget:
            timer.cancel()
        _held[key] = directory, forget
        forget.start()
    with directory.lock:
        directory.catch_up(head)
        yield directory
