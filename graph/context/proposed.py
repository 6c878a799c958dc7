"""Answers requests as if a change set had been approved, by the code that serves agents."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from functools import cache, cached_property, partial
from heapq import merge
from itertools import groupby

from graph.context.answer import RenderedAnswer, choose, render
from graph.context.request import ContextRequest
from graph.context.resolution import Resolution, combined, resolve
from graph.context.service import cases_asked
from graph.context.supports import CaseReferences
from graph.context.unstated import unstated_facts
from graph.index.compiling import RecordedMasks, footprint_rows, index_changes
from graph.index.groups import (
    BY_ORDER,
    Candidates,
    Group,
    group_of,
    in_batches,
    read_order,
)
from graph.index.ranker import Ranker
from graph.index.references import Served, StoredReferences
from graph.index.rendered_rules import read_rendered
from graph.index.seeks import seek
from graph.store.database import Reader
from graph.store.domains import Head
from graph.store.rulebooks import serials_of
from rules.cases import Cases, ListedCases, split_cases
from rules.footprint import Footprint
from rules.model import Rule
from rules.proposal import Proposal
from rules.resolver import Resolver

_AFTER_EVERY_SERIAL = 2**60
_MOST_RESOLUTIONS = 64
_shared_ranker: ContextVar[Ranker | None] = ContextVar("shared_ranker", default=None)


@contextmanager
def sharing_text_index() -> Iterator[None]:
    """Has the proposals made within it, which must be of one domain, index each rule only once."""
    token = _shared_ranker.set(Ranker())
    try:
        yield
    finally:
        _shared_ranker.reset(token)


class ProposedRevision:
    """The revision that a proposal would become, if it were approved on top of `head`.

    It follows only the references that are stored, since a proposal's own are derived on approval.
    """

    def __init__(self, reader: Reader, head: Head, proposal: Proposal) -> None:
        self._reader = reader
        self._head = head
        self._proposal = proposal
        index = index_changes(proposal, RecordedMasks.read(reader, head.revision, proposal))
        self._rows = index.added + footprint_rows(proposal.after, index.remasked)
        self._outdated = {*index.outdated, *index.remasked}
        # Requests share the groups that they find, so that each rule's text is indexed only once.
        self._found: dict[int, Group] = {}
        self._merged = cache(partial(_merged, self._outdated))
        self._ranker = _shared_ranker.get() or Ranker()
        self._now = datetime.now(head.domain.zone).isoformat()
        self._resolutions: dict[object, Resolution] = {}

    def before(self, request: ContextRequest) -> RenderedAnswer:
        references = StoredReferences(self._reader, self._head.domain.name)
        return self._answer(request, self._head.revision, self._approved, references)

    def after(self, request: ContextRequest) -> RenderedAnswer:
        references = _ProposedReferences(self._reader, self._head, self._outdated, self._groups)
        return self._answer(request, self._head.revision + 1, self._proposed, references)

    @cached_property
    def changed_footprints(self) -> set[Footprint]:
        """The old and new footprints of the rules that change. No other case's answer changes."""
        book = self._proposal.before
        old = {book.footprint(id) for id in self._outdated if isinstance(book.entries[id], Rule)}
        return old | {self._proposal.footprints[row["id"]] for row in self._rows}

    def _answer(
        self,
        request: ContextRequest,
        revision: int,
        find: Callable[[Cases], Candidates],
        index: StoredReferences,
    ) -> RenderedAnswer:
        domain = self._head.domain
        dated = request.model_copy(update={"context_time": request.context_time or self._now})
        time, cases = cases_asked(domain, dated)
        each = [self._resolved(revision, find, part) for part in split_cases(cases)]
        resolution = combined(cases, each) if type(cases) is ListedCases else each[0]
        unstated = unstated_facts(domain, self._head.revision, request, resolution)
        is_linked = self._head.links and self._head.revision <= self._head.linked
        references = CaseReferences(index, self._head.revision, cases) if is_linked else None
        shown = choose(
            domain, request, resolution, self._ranker, references=references, unstated=unstated
        )
        lines, tokens = render(domain, resolution, shown)
        return RenderedAnswer(
            domain, request, revision, time, resolution, shown, lines, tokens, unstated=unstated
        )

    def _resolved(
        self, revision: int, find: Callable[[Cases], Candidates], cases: Cases
    ) -> Resolution:
        """Many expectations ask different questions about one case, which is resolved once."""
        if (key := (revision, frozenset(cases.items()))) not in self._resolutions:
            if len(self._resolutions) == _MOST_RESOLUTIONS:
                del self._resolutions[next(iter(self._resolutions))]
            self._resolutions[key] = resolve(find(cases), cases)
        return self._resolutions[key]

    def _approved(self, cases: Cases) -> Candidates:
        found = seek(self._reader, self._head, self._head.revision, cases)
        further = (group for batch in found.open for group in batch.groups)
        return Candidates(list(self._shared(found.closed)), in_batches(self._shared(further)))

    def _shared(self, groups: Iterable[Group]) -> Iterator[Group]:
        return (self._found.setdefault(group.order, group) for group in groups)

    def _proposed(self, cases: Cases) -> Candidates:
        """Returns what a seek would find if the proposal's footprints had been written."""
        found = self._approved(cases)
        orders, resolver = {group.order for group in found.closed}, Resolver(cases)
        closed: list[Group] = []
        further: list[Group] = []
        for group in self._groups:
            is_closed = group.order in orders or resolver.needs(group) == ()
            (closed if is_closed else further).append(group)
        unsifted = (group for batch in found.open for group in batch.groups)
        return Candidates(
            list(self._joined(found.closed, closed)), in_batches(self._joined(unsifted, further))
        )

    def _joined(self, old: Iterable[Group], new: list[Group]) -> Iterator[Group]:
        drafted = {group.order: group for group in new}
        for order, alike in groupby(merge(old, new, key=BY_ORDER), BY_ORDER):
            own = drafted.get(order)
            stored = next((group for group in alike if group is not own), None)
            if group := self._merged(stored, own) if stored else own:
                yield group

    @cached_property
    def _groups(self) -> list[Group]:
        new = enumerate(self._proposal.changes.rules, _AFTER_EVERY_SERIAL)
        serials = {rule.id: serial for serial, rule in new}
        older = [row["id"] for row in self._rows if row["id"] not in serials]
        serials |= serials_of(self._reader, self._head.domain.name, older)
        rules = defaultdict(list)
        for row in self._rows:
            rendered = read_rendered(row["card"])
            rendered.serial = serials[rendered.id]
            rules[read_order(row["order"])].append(rendered)
        footprints = self._proposal.footprints
        return [group_of(order, footprints[its[0].id], its) for order, its in sorted(rules.items())]


class _ProposedReferences(StoredReferences):
    """Finds each cited rule as the proposal would leave it."""

    def __init__(self, reader: Reader, head: Head, outdated: set[str], groups: list[Group]) -> None:
        super().__init__(reader, head.domain.name)
        self._outdated = outdated
        self._groups = groups

    def served(self, ids: Collection[str], revision: int) -> dict[str, Served]:
        wanted = set(ids)
        return super().served(wanted - self._outdated, revision) | {
            rule.id: (group, rule)
            for group in self._groups
            for rule in group.rules
            if rule.id in wanted
        }


def _merged(outdated: set[str], stored: Group, drafted: Group | None) -> Group | None:
    """Returns a stored group as the proposal would leave it, or None if it would be empty."""
    rules = [rule for rule in stored.rules if rule.id not in outdated]
    if drafted:  # It has the new shared masks.
        return group_of(stored.order, drafted, [*rules, *drafted.rules])
    if len(rules) == stored.size:
        return stored
    return group_of(stored.order, stored, rules) if rules else None
