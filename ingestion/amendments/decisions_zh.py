"""Splits a Chinese decision into the texts that it amends and their instructions."""

import re
from collections.abc import Iterator

from pydantic import ValidationError

from ingestion.amendments.grammar_zh import ChineseParser
from ingestion.amendments.operations import Address, Instruction
from ingestion.amendments.statements_zh import (
    NAMES_PLACE,
    VERB,
    outside_quotes,
    statements_of,
    unlabelled,
)
from ingestion.amendments.tokens import InstructionStatement, Lines, OutsideGrammar
from ingestion.amendments.tokens_zh import TITLE, tokens_of
from ingestion.extraction.labels import Label, label_of
from ingestion.extraction.shapes import is_caption, is_dateline, opens_annex
from text.numerals import NUMBER_ZH

_ANNOUNCES = re.compile(
    r"(?:[作做]出?|进行|予以)(?:如下|以下|下列)?修[改正订]|^修[改订]《|的修改[:：]?$|修[改订]如下"
)
_CLOSES = re.compile(
    r"本(?:决定|修正案|修改决定|通知|公告|令|规定|办法).{0,30}(?:施行|生效|实施|执行)"
    r"|根据本(?:决定|修正案)|重新[公发]布|^特此"
)
_NUMBERED = re.compile(rf"第[（(]?{NUMBER_ZH}[）)]?[条款项]")
_RENUMBERS = re.compile("顺序|序号|顺延|次序")
_REPEALS = re.compile("废止|宣布失效")
_UNSPECIFIED = re.compile("文字|表述|用语|措辞")
_REMARK = re.compile(r"(?:此外|另外|同时)?[，,]?还?并?对[^“”第]*(?:调整|修改|处理|规范)。?$")
_OF_ALL_TEXTS = re.compile("(?:相关|有关|上述|以上).{0,8}(?:法规|法律|规章|解释)")
_INSTRUMENT = re.compile(r"(?:法|条例|规定|办法|细则|规则|解释|决定)(?:[（(].{2,30}[）)])?$")
_OF_LISTED_TEXTS = re.compile("^将(?:下列|以下)[^“”]*中的?“”")
_CHANGE = re.compile("中的?“.*", re.DOTALL)
_SHORT_TITLES = ("条例", "办法", "规定", "细则", "实施细则", "实施办法", "规则", "解释")

Found = Iterator[tuple[str | None, Instruction]]


def instructions_zh(lines: Lines) -> Found:
    """Gives each instruction with the title of the text that it amends."""
    reader = _Reader()
    for statement in statements_of(lines):
        yield from reader.read(statement)


class _Reader:
    def __init__(self) -> None:
        self._title: str | None = None
        self._amended: list[str | None] = []
        self._front = ""
        """The decision's words before its first instruction."""
        self._is_among_instructions = False
        self._is_republished = False
        self._shared_change = ""
        """The change of words that is to be made in each of the texts listed below it."""
        self._context: list[Address] = [()]
        self._landed: Address = ()
        self._outer: list[tuple[str, list[Address]]] = []
        """For each open list of instructions, its style and what its last entry named."""

    def read(self, statement: InstructionStatement) -> Found:
        label, words = unlabelled(statement.head)
        own = outside_quotes(words)
        cited = (_title(each) for each in TITLE.finditer(own))
        titles = [each for each in dict.fromkeys(cited) if each not in _SHORT_TITLES]
        bare = re.sub("[（(]见?附件.?[）)]", "", TITLE.sub("《》", own))
        names_place = bool(NAMES_PLACE.search(bare))
        is_order = names_place and bool(VERB.search(bare))
        if not self._amended:
            self._front += words[:200]
        if not (is_order or label) and _opens_text(words, bare):
            self._is_among_instructions, self._is_republished = False, True
        elif not is_order and _ends_instructions(bare, bool(titles)):
            self._is_among_instructions, self._shared_change = False, ""
            if _UNSPECIFIED.search(bare) and not self._is_republished:
                yield from ((each, statement.unspecified()) for each in self._amended)
        elif self._shared_change and titles and not _ANNOUNCES.search(bare):
            yield from self._instruction(statement, label, words, titles, bare)
        elif not is_order and (title := _announced(titles, bare, label)):
            self._shared_change = ""
            self._begin(title)
            self._is_among_instructions = bool(
                _ANNOUNCES.search(bare) and (label or bare.endswith(("：", ":")))
            )
        elif not names_place and _ANNOUNCES.search(bare) and not _is_vague(bare):
            self._begin(self._title)
            self._is_among_instructions = bool(self._amended) and label is not None
        elif not names_place and _RENUMBERS.search(bare):
            if _UNSPECIFIED.search(bare) and self._is_among_instructions:
                yield from ((each, statement.unspecified()) for each in self._remarked_on(bare))
        elif is_order or self._is_among_instructions or _NUMBERED.search(bare):
            yield from self._instruction(statement, label, words, titles, bare)

    def _remarked_on(self, words: str) -> list[str | None]:
        return self._amended if _OF_ALL_TEXTS.search(words) else [self._title]

    def _begin(self, title: str | None) -> None:
        self._title, self._is_among_instructions = title, False
        self._context, self._landed, self._outer = [()], (), []

    def _instruction(
        self,
        statement: InstructionStatement,
        label: Label | None,
        words: str,
        titles: list[str],
        bare: str,
    ) -> Found:
        is_preamble = not (self._amended or label or _NUMBERED.search(bare) or bare[0] in "将删在")
        is_expected = self._is_among_instructions or (
            not (self._is_republished or is_preamble)
            and bool(re.search("修[改正订]", self._front[:300]))
        )
        if _OF_LISTED_TEXTS.search(bare) and not titles and (change := _CHANGE.search(words)):
            self._shared_change = change[0].rstrip("：:")
            self._begin(None)
            return
        for title, own in self._by_text(words, titles):
            if title and title != self._title:
                self._begin(title)
            self._title = self._title or _named_in(self._front)
            instruction = self._parsed(statement, label, own) if own else statement.unread(words)
            is_unread, targets = instruction.unread is not None, [self._title]
            if is_unread and _REMARK.match(bare):
                instruction = statement.unspecified()
                targets = self._remarked_on(bare)
            if instruction.operations or (is_unread and is_expected):
                self._is_among_instructions = True
                self._amended += [each for each in targets if each not in self._amended]
                yield from ((each, instruction) for each in targets)

    def _by_text(self, words: str, titles: list[str]) -> list[tuple[str | None, str | None]]:
        """Gives each text its own words, or None where they can't be told apart.

        One change of words may serve a list of texts, in the same sentence or in entries below.
        """
        is_entry = self._shared_change and titles and not VERB.search(outside_quotes(words))
        if is_entry:
            words = words.rstrip("。；;") + self._shared_change
        elif len(titles) < 2:
            self._shared_change = ""
            return [(next(iter(titles), None), words)]
        change = _CHANGE.search(words)
        listed = words[: change.start()] if change else ""
        cited = list(TITLE.finditer(listed))
        if not change or [_title(each) for each in cited] != titles or "“" in listed:
            return [(each, None) for each in titles]
        ends = [*(each.start() for each in cited[1:]), len(listed)]
        return [
            (
                _title(each),
                listed[: cited[0].start()]
                + listed[each.start() : end].rstrip("、，和及")
                + change[0],
            )
            for each, end in zip(cited, ends, strict=True)
        ]

    def _parsed(
        self, statement: InstructionStatement, label: Label | None, words: str
    ) -> Instruction:
        if label:  # A numbered instruction starts from what the entry above its own list named.
            styles = [style for style, _ in self._outer]
            del self._outer[styles.index(label.style) if label.style in styles else len(styles) :]
            self._context, self._landed = self._outer[-1][1] if self._outer else [()], ()
        parser = ChineseParser(
            [*tokens_of(words, _names(self._title))], self._context, self._landed
        )
        try:
            instruction = statement.read(parser.parse())
        except (OutsideGrammar, ValidationError) as error:
            stuck = error.start if isinstance(error, OutsideGrammar) else 0
            about = parser.reader.first or self._context[-1]
            instruction = statement.unread(words[stuck:], about)
        self._context, self._landed = parser.reader.context, parser.landed
        if label:
            self._outer.append((label.style, self._context))
        return instruction


def _opens_text(words: str, bare: str) -> bool:
    """Whether a line is the first article of a text that the decision republishes."""
    label = label_of(words)
    is_first = label is not None and label.level == "article" and label.is_first
    return is_first and "“”" not in bare[:12] and not _ANNOUNCES.search(bare)


def _is_vague(words: str) -> bool:
    return bool(_UNSPECIFIED.search(words)) and not re.search("如下|以下|下列", words)


def _ends_instructions(words: str, has_title: bool) -> bool:
    """The repeal of a provision of the text at hand is an instruction."""
    is_repeal = _REPEALS.search(words) and (has_title or not _NUMBERED.search(words))
    return bool(_CLOSES.search(words) or is_repeal or opens_annex(words) or is_dateline(words))


def _announced(titles: list[str], words: str, label: Label | None) -> str | None:
    """The text named by a line that only says which one the next instructions amend."""
    if _NUMBERED.search(words):
        return None
    if titles and (_ANNOUNCES.search(words) or words.strip("：:。关于") == "《》"):
        cited_before = words.partition("对《》")[0].count("《》") if "对《》" in words else 0
        return titles[min(cited_before, len(titles) - 1)]  # Those before it are the legal basis.
    if label and not titles and is_caption(words) and _INSTRUMENT.search(words):
        return words.removeprefix("修改")
    return None


def _title(match: re.Match[str]) -> str:
    return "".join(match["title"].split()).translate(str.maketrans("〈〉", "《》"))


def _named_in(front: str) -> str | None:
    """The text that the decision's own title names."""
    if "修正案" in front and (amendment := re.match(r"(.+?)修正案", front)):
        return amendment[1]
    return next(map(_title, TITLE.finditer(front)), None)


def _names(title: str | None) -> list[str]:
    return [title, title.removeprefix("中华人民共和国")] if title else []
