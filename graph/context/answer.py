"""The answer to a context request, joined from bytes that were rendered in advance."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import msgspec

from graph.context import fragment
from graph.context.budget import Budget, Shown, every_need
from graph.context.fragment import Line
from graph.context.questions import questions
from graph.context.ranker import Ranker
from graph.context.request import ContextRequest
from graph.context.standing import Standing
from rules.diagram import Needs
from rules.domain import Domain
from rules.moments import NEVER, spell

_TEMPLATE = (
    b'{"revision":%d,"context_time":"%b","status":"%b","fragment":"%b","rules":[%b],'
    b'"conditional":[%b],"ask":%b,"omitted":%d,"omitted_is_exact":%b,"tokens":%d,'
    b'"valid_until":%b,"stale":%b}'
)
_BOOLEANS = b"false", b"true"
_BREAK = b"\\n"


@dataclass(slots=True)
class Answer:
    domain: Domain
    request: ContextRequest
    revision: int
    context_time: str
    standing: Standing
    shown: Shown
    lines: list[bytes]
    """The fragment's lines, each escaped as in a JSON string."""
    tokens: int
    stale: bool = False

    @property
    def needs(self) -> Needs:
        """Every fact that could decide a conditional rule, shown or not."""
        return every_need(self.standing.conditional.values())

    @property
    def fragment(self) -> str:
        return msgspec.json.decode(b'"%b"' % _BREAK.join(self.lines), type=str)

    def append(self, lines: list[Line]) -> None:
        """Adds a block after the rules."""
        self.lines += [line.text for line in lines]
        self.tokens += sum(line.cost for line in lines)

    def json(self) -> bytes:
        standing, shown, until = self.standing, self.shown, self.standing.valid_until
        status, conditional, ask = b"no_rule_applies", b"", b"{}"
        if standing.conditional:
            status = b"needs_facts"
            conditional = b",".join(
                [
                    card.json[:-1] + _needs_member(standing.conditional[group])
                    for group, card in shown.conditional
                ]
            )
            ask = questions(self.domain, self.revision, self.needs, self.request.context_scope)
        elif standing.in_force:
            status = b"rules_apply"
        return _TEMPLATE % (
            self.revision,
            self.context_time.encode(),
            status,
            _BREAK.join(self.lines),
            b",".join([card.json for card in shown.rules]),
            conditional,
            ask,
            shown.omitted,
            _BOOLEANS[standing.complete],
            self.tokens,
            b"null" if until == NEVER else b'"%b"' % spell(until, self.domain.zone).encode(),
            _BOOLEANS[self.stale],
        )


@lru_cache(maxsize=4096)
def _needs_member(needs: Needs) -> bytes:
    return b',"needs":%b}' % msgspec.json.encode(needs)


def choose(
    domain: Domain,
    request: ContextRequest,
    standing: Standing,
    ranker: Ranker | None,
    *,
    held_back: int = 0,
    may_block: bool = True,
) -> Shown:
    """With no `ranker`, the candidates' text is indexed afresh."""
    budget = Budget(standing, domain.language, request.max_tokens, held_back)
    if request.query and (groups := (*standing.in_force, *standing.conditional)):
        pool = (ranker or Ranker()).pool(groups, may_block=may_block)
        return budget.by_score(pool, request.query)
    return budget.in_order()


def render(domain: Domain, standing: Standing, shown: Shown) -> tuple[list[bytes], int]:
    """The fragment's lines, and their cost."""
    language = domain.language
    after_rules: list[Line] = []
    if shown.conditional:
        needs = [standing.conditional[group] for group, _ in shown.conditional]
        after_rules.append(fragment.phrase(language, "ask", every_need(needs)))
        for (_, card), its_needs in zip(shown.conditional, needs, strict=True):
            suffix = fragment.phrase(language, "depends", its_needs)
            after_rules.append(Line(card.line + suffix.text, card.cost + suffix.cost))
    if shown.omitted:
        if unasked := _needs_of_the_cut(standing, shown):
            after_rules.append(fragment.phrase(language, "cut_ask", unasked))
        after_rules.append(fragment.cut_line(language, shown.omitted, exact=standing.complete))
    elif not (shown.rules or shown.conditional):
        after_rules.append(fragment.phrase(language, "nothing"))
    lines = [card.line for card in shown.rules]
    tokens = sum([card.cost for card in shown.rules]) + fragment.OPEN.cost + fragment.CLOSE.cost
    for line in after_rules:
        lines.append(line.text)
        tokens += line.cost
    return [fragment.OPEN.text, *lines, fragment.CLOSE.text], tokens


def _needs_of_the_cut(standing: Standing, shown: Shown) -> Needs:
    counts = Counter(group for group, _ in shown.conditional)
    left = standing.conditional.copy()
    for group, count in counts.items():
        if count == len(group.cards):
            del left[group]
    return every_need(left.values())
