"""Says how far an answer meets an expectation."""

import json
import re
from functools import cached_property
from typing import get_args

from pydantic import Field

from base.errors import Invalid
from base.i18n import StoredWording, message_of, stored
from graph.context.answer import RenderedAnswer
from graph.context.service import ContextService
from graph.store.breaches import Demand, Presence, RuleExcerpt
from ingestion.expectations.model import SavedExpectation
from rules.model import Model
from rules.tree import fold
from text.numerals import CHINESE_DIGITS

_PRESENCES: tuple[Presence, ...] = get_args(Presence)
_NUMERAL = f"[{CHINESE_DIGITS}万亿]"
_SPACE_BESIDE_CHINESE = re.compile(r"(?<=[^\x00-\u2e7f]) | (?=[^\x00-\u2e7f])")


class UnmetDemand(Model):
    demand: Demand
    subject: str = Field(description="A rule's id, or words.")
    found: Presence


class ExpectationResult(Model):
    name: str
    holds: bool
    unmet: list[UnmetDemand] = []
    error: str | None = Field(None, description="Why its request was refused.")
    error_wording: StoredWording = None


class ServedRules:
    """The rules that an answer shows. One that the budget cut is absent, as the agent lacks it."""

    def __init__(self, answer: RenderedAnswer | None) -> None:
        shown = json.loads(answer.json()) if answer else {}
        lists: dict[str, Presence] = {"rules": "in_force", "conditional": "conditional"}
        self.by_id = {
            rule["id"]: RuleExcerpt(id=rule["id"], text=rule["text"], presence=presence)
            for name, presence in lists.items()
            for rule in shown.get(name, ())
        }

    def unmet(self, expectation: SavedExpectation) -> list[UnmetDemand]:
        return [
            UnmetDemand(demand=demand, subject=subject, found=found)
            for demand, subject in expectation.demands()
            if shortfall(demand, found := self.presence(demand, subject))
        ]

    def presence(self, demand: Demand, subject: str) -> Presence:
        found = (rule.presence for rule in self.matching(demand, subject))
        return max(found, key=_PRESENCES.index, default="absent")

    def matching(self, demand: Demand, subject: str) -> list[RuleExcerpt]:
        if demand in ("includes", "excludes"):
            return [self.by_id[subject]] if subject in self.by_id else []
        pattern = _pattern(_normalised(subject))
        return [self.by_id[id] for id, text in self._texts.items() if pattern.search(text)]

    @cached_property
    def _texts(self) -> dict[str, str]:
        return {id: _normalised(rule.text) for id, rule in self.by_id.items()}


def shortfall(demand: Demand, presence: Presence) -> int:
    """Returns 0 if the demand is met, 1 if that depends on facts left open, and otherwise 2."""
    rank = _PRESENCES.index(presence)
    return 2 - rank if demand in ("includes", "says") else rank


def run(
    context_service: ContextService, domain: str, expectation: SavedExpectation, revision: int
) -> ExpectationResult:
    request = expectation.request.model_copy(update={"revision": revision})
    try:
        served = ServedRules(context_service.answer(domain, request))
    except Invalid as error:
        wording = stored(message_of(error))
        return ExpectationResult(
            name=expectation.name, holds=False, error=str(error), error_wording=wording
        )
    unmet = served.unmet(expectation)
    return ExpectationResult(name=expectation.name, holds=not unmet, unmet=unmet)


def _normalised(text: str) -> str:
    return _SPACE_BESIDE_CHINESE.sub("", fold(text))


def _pattern(words: str) -> re.Pattern[str]:
    """Matches the words, but not as part of a longer number or as the end of a longer word.

    So "5000元" is not in "15000元", nor "valid" in "invalid", while "refund" is in "refunds".
    """
    starts = {r"\d": r"(?<!\d)(?<!\d[.,])", "[a-z]": "(?<![a-z])", _NUMERAL: f"(?<!{_NUMERAL})"}
    ends = {r"\d": r"(?![.,]?\d)", _NUMERAL: f"(?!{_NUMERAL})"}
    start = "".join(guard for kind, guard in starts.items() if re.match(kind, words[:1]))
    end = "".join(guard for kind, guard in ends.items() if re.match(kind, words[-1:]))
    return re.compile(start + re.escape(words) + end)
