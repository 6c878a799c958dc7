"""What a turn makes untrue of earlier turns, whether or not either was read as a fact.

People seldom say "correction". They give another value of the same kind for the same thing, name
the old one as dropped, or say that something else takes its place.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from memory.items import Item
from memory.language import acts
from memory.language.tags import tags
from memory.language.topics import Clause, clauses, keys_of
from memory.language.values import Value, values

_REPLACING = re.compile(
    r"\b(?:instead|(?:switch|swap)\w*|(?:chang|replac)(?:e|ed|ing)|tak(?:es|ing) over|is now"
    r"|are now|after all|second thoughts?)\b|[改换]|接手",
    re.IGNORECASE,
)
_CHANGING = re.compile(
    rf"{_REPLACING.pattern}|\b(?:now|actually|sorry|oops|typo|mistake|wrong|meant|turn(?:s|ed) out"
    r"|(?:up|down|back|forward) to|c[oa]me back"
    r"|(?:mov|updat|revis|rais|reduc|increas|postpon|reschedul)\w+"
    r"|(?:push|shift|delay|lower|extend|bump|drop|cut)\w*|make (?:it|that|do)|let's|only|new"
    r"|ha(?:s|ve) to|no longer|any ?more|rather|in the end|final\w*)\b"
    r"|[挪调推提延涨降压加减增缩升砍宽变][到至成为迟前后整期限]|放宽|只[能好有剩]|[得还]是|现在"
    r"|最[后终新]|其实|[错新]|不对|算了|临时|重新|下来|[那就].*吧|按.*来",
    re.IGNORECASE,
)
_ADDING = re.compile(
    r"\b(?:also|too(?! \w)|as well|another|other|second(?! thought)|extra|plus|return|additional"
    r"|of (?:them|those|these|which)|still|stays|remains|unchanged|used to|last (?:year|time))\b"
    r"|另|也|还[有要得]|再[加来订买]|其中|第二|[回返]程|不变|照旧|仍|去年|上次|以前",
    re.IGNORECASE,
)
_UNSAID = re.compile(
    r"[?吗呢]\W*$|^\W*(?:what )?(?:if|suppose|imagine)\b|如果|假如|假设|要是", re.IGNORECASE
)
_DROPPED = re.compile(
    r"\b(?:instead of|rather than|in place of|no longer|gone off|given up(?: on)?|scrap|ditch) (.+)"
    r"|\b(?:switch|chang|mov|swapp?|go|gone|went)\w* (?:\w+ ){0,3}from (.+?) to "
    r"|\b(?:swap|replace) (.+?) (?:for|with) |\b(?:don't|doesn't|not) (.+) any ?more"
    r"|(?:^|(?<=\S) )(?-i:not) (?=[^,]{1,30}$)(?P<contrast>.+)|^(?:it's )?not (.+)"
    r"|不是(.+?)(?:而?是|$)|从(.+?)[改换]|不再(.+)|不[要用去住选找坐订](.+)了|嫌(.+?)[太不]"
    r"|(.+?)就?(?:没必要|不要了|算了|不考虑)",
    re.IGNORECASE,
)
_FAILED = re.compile(
    r"(.+?)(?: (?:is|are|was|has|have|been|now|just))* (?:full|fully booked"
    r"|double-booked|sold out|closed|cancell?ed|left|quit|clash(?:es)?"
    r"|unavailable|fell through|(?:pulled|dropped) out|(?:can't|won't|doesn't) (?:make|work|do))\b"
    r"|(.+?)(?:满了|没[房位货票]|关门|停[业产]|不行|来不了|去不了|离职|取消|黄了)",
    re.IGNORECASE,
)
# "The rent is 900" has one answer. "Check order 900" and "I spent 900" can be said again and again.
_STATING = re.compile(
    r"(?:\b(?:is|are|be|costs?|weighs?|starts?|ends?|closes|opens|leaves|arrives|comes to)"
    r"(?: due)?(?: on| at| about| around)? |[是为] ?|定[在到])$",
    re.IGNORECASE,
)
_LEAVING = re.compile(r"(?:\b(?:not|from|instead of|than)(?: \w+)? |不是|从)$", re.IGNORECASE)
_REQUIRING = re.compile(r"\b(?:needs?|must|ha(?:s|ve) to|never|don't)\b|必须|需要|要有|一定|[不别]")
_TELLING_KINDS = ("email", "phone", "code", "count")
_JUST_SAID = 2
"""A value with no subject answers one of this many turns."""


class Revision(NamedTuple):
    source: Item
    old: str
    new: str | None = None


class _Turn:
    def __init__(self, item: Item) -> None:
        self.item = item

    @cached_property
    def clauses(self) -> list[Clause]:
        return [c for c in clauses(self.item.text) if not _UNSAID.search(c.sentence)]


class _Mention(NamedTuple):
    turn: _Turn
    clause: Clause
    value: Value

    @property
    def words(self) -> str:
        return self.clause.whole[self.value.start : self.value.end]

    @property
    def before(self) -> str:
        return self.clause.whole[self.clause.start : self.value.start][-40:]

    @property
    def sentence(self) -> list[Clause]:
        return [c for c in self.turn.clauses if c.sentence == self.clause.sentence]


EndedBy = Callable[[Item, str], str | None]
"""The turn that has already ended these words of an earlier one, if any has."""


def may_revise(text: str) -> bool:
    """Quickly false for most turns, which then need no look at the past."""
    signs = (_REPLACING.search, _DROPPED.search, _FAILED.match)
    return any(c.values or any(sign(c.text.strip()) for sign in signs) for c in clauses(text))


def revisions(turn: Item, earlier: Sequence[Item], ended_by: EndedBy) -> list[Revision]:
    """`earlier` are the turns that it may revise, newest first."""
    new, olds = _Turn(turn), [_Turn(item) for item in earlier]
    found = [each for mention in _mentions(new) for each in _replaced(mention, olds, ended_by)]
    for clause in new.clauses:
        dropped = list(_dropped(new, clause, olds))
        found += dropped or _displaced(clause, olds)
    distinct = {(each.source.id, each.old): each for each in reversed(found)}
    return [each for each in distinct.values() if not ended_by(each.source, each.old)]


def _mentions(turn: _Turn) -> Iterator[_Mention]:
    return (_Mention(turn, clause, value) for clause in turn.clauses for value in clause.values)


def _replaced(new: _Mention, olds: list[_Turn], ended_by: EndedBy) -> Iterator[Revision]:
    """By another value of its kind: "140 guests", and then "we're down to 115 guests"."""
    if _ADDING.search(new.clause.text) or _is_left_behind(new):
        return
    like = [old for turn in olds for old in _mentions(turn) if old.value.is_like(new.value)]
    if new.value.kind != "number":
        like = [old for old in like if old.value.kind == new.value.kind] or like
    old = _meant(new, [old for old in like if not _is_of_another(new, old)], olds)
    # What took that value's place may not have repeated the subject.
    while old and (later := ended_by(old.turn.item, old.words)):
        after = (each for each in like if each.turn.item.id == later and each is not old)
        gone = old
        old = next((each for each in after if each.value.gist != gone.value.gist), None)
        like = [each for each in like if each is not gone]
    if old and old.value.gist != new.value.gist:
        yield Revision(old.turn.item, old.words, new.words)


def _is_left_behind(mention: _Mention) -> bool:
    """The old value, named beside the new: "from Monday to Friday", "Friday, not Monday"."""
    return bool(_LEAVING.search(mention.before))


def _is_of_another(new: _Mention, old: _Mention) -> bool:
    mine, theirs = (
        {tag for tag in tags(each.clause.text) if tag.startswith(("person:", "project:"))}
        for each in (new, old)
    )
    return bool(mine and theirs and mine != theirs)


def _meant(new: _Mention, like: list[_Mention], olds: list[_Turn]) -> _Mention | None:
    """The earlier value that is about the same thing. With no sign of a change, only if sure."""
    if not like:
        return None
    near, far = keys_of([new.clause]), keys_of(new.turn.clauses)
    others = [each for each in _mentions(new.turn) if not _ADDING.search(each.clause.text)]
    named = {each.value.gist for each in others if each.value is not new.value}

    def closeness(old: _Mention) -> float:
        around = sum(clause.shared(near) for clause in old.sentence)
        return 2 * old.clause.shared(near) + old.clause.shared(far) + around / 2

    def fit(old: _Mention) -> tuple[float, bool]:
        return closeness(old) + 2 * (old.value.gist in named), old.value.kind == new.value.kind

    best = max(like, key=fit)
    rivals = [old for old in like if old.value.gist != best.value.gist]
    unshared = new.clause.size - new.clause.shared(keys_of(best.sentence))
    is_same_subject = unshared < 1 and best.clause.shared(near) >= 1 and _STATING.search(new.before)
    if best.value.gist in named:
        # Of two values in one turn, the later is the news.
        is_later = any(
            each.value.gist == best.value.gist and each.value.start < new.value.start
            for each in others
        )
        is_named_old = any(_is_left_behind(e) for e in others if e.value.gist == best.value.gist)
        is_news = is_later and (closeness(best) >= 1 or not new.clause.size)
        return best if is_named_old or (is_news and _is_set_against(new, best)) else None
    if any(old.clause is best.clause and old.value.kind == best.value.kind for old in rivals):
        return None
    is_only_contact = new.value.kind in ("email", "phone") and not rivals and new.clause.size < 1
    if is_same_subject or is_only_contact:
        return best
    if not _announces_change(new):
        return None
    if best.clause.shared(near) >= 1 or (closeness(best) >= 1 and unshared < 2):
        return best
    here = [old for old in like if old.turn.item.session == new.turn.item.session]
    if here and here[0].value.kind.startswith(_TELLING_KINDS) and not rivals:
        return here[0]
    just_said = [old for old in here if old.turn in olds[: _JUST_SAID + 1]]
    latest = {old.value.gist for old in just_said if old.turn is just_said[0].turn}
    return just_said[0] if len(latest) == 1 and new.clause.size < 1 else None


def _is_set_against(new: _Mention, old: _Mention) -> bool:
    """In "Monday and Friday" both stand. In "Monday clashes, so Friday" the first does not."""
    named = next(each for each in _mentions(new.turn) if each.value.gist == old.value.gist)
    is_restated = named.clause.size >= 1 and named.clause.shared(keys_of([old.clause])) >= 1
    return named.clause is not new.clause and _announces_change(new) and not is_restated


def _announces_change(new: _Mention) -> bool:
    turn = new.turn.item
    return turn.act == "correct" or bool(_CHANGING.search(new.clause.whole, 0, new.clause.end))


def _dropped(new: _Turn, clause: Clause, olds: list[_Turn]) -> Iterator[Revision]:
    """By name: "from peonies to dahlias", "Harewood Barn is fully booked"."""
    text = acts.without_objection(clause.text).strip()
    match = _DROPPED.search(text) or _FAILED.match(text)
    if not match or (match.lastgroup == "contrast" and new.item.act != "correct"):
        return
    what = match[match.lastindex or 0]
    if text.lower().startswith(("not ", "不是")) and new.item.act != "correct":
        return
    keys, gists = keys_of(clauses(what)), {value.gist for value in values(what)}
    kept = keys_of(other for other in new.clauses if other is not clause)
    for old in olds:
        runs = [run for each in old.clauses for run in each.runs(keys - kept, among=True)]
        # What fails is often the subject, which stays: "the hotel is full". So take only names.
        if match.re is _FAILED:
            runs = [run for run in runs if (run[0].isupper() if run.isascii() else len(run) > 2)]
        runs += [each.words for each in _mentions(old) if each.value.gist in gists]
        run = max(runs, key=len, default="")
        if run and 2 * len(run) >= len(what.strip()) - 4:
            yield Revision(old.item, run)
            return


def _displaced(clause: Clause, olds: list[_Turn]) -> list[Revision]:
    """By a choice for the same thing: "Priya signs it off", and "Tomasz signs it off instead"."""
    if clause.values or not _REPLACING.search(clause.text) or _ADDING.search(clause.text):
        return []
    keys = keys_of([clause])
    alike = [
        (shared / each.size, old, each)
        for old in olds
        for each in old.clauses
        if not each.values and not _REQUIRING.search(each.text)
        if 1 <= (shared := each.shared(keys)) < each.size <= 3 * shared
        if clause.runs(keys_of([each]), among=False)
    ]
    if not alike:
        return []
    _, old, each = max(alike, key=lambda found: found[0])
    rest = each.runs(keys, among=False)
    return [Revision(old.item, rest[0])] if len(rest) == 1 else []
