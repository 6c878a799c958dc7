"""Seeds faults into sound drafts of documents, and counts what the checks catch."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from hashlib import sha256
from random import Random

from graph.access import FIRST_ADMIN
from graph.store.documents import Document
from graph.store.drafts import Notes
from ingestion.drafting.succession import Succession, edition_of
from ingestion.drafting.verbatim import Frame, draft_verbatim
from ingestion.extraction import extract
from ingestion.questions.settling import settled
from ingestion.reading import Reading
from ingestion.sources import DocumentSource
from rules.findings import Finding, errors_in
from rules.model import ChangeSet
from tests.support.sandbox import Sandbox
from tests.support.seeder import Fault, Record, Seeder, follow_ups

_SUPPLIED = date(2026, 6, 1)


@dataclass
class Tally:
    seeded: Counter[str] = field(default_factory=Counter)
    missed: list[tuple[str, str]] = field(default_factory=list)
    sound: int = 0
    false_errors: list[tuple[str, str]] = field(default_factory=list)
    false_warnings: list[tuple[str, str]] = field(default_factory=list)
    """Those that accuse a sound draft of a seeded kind of fault."""
    warnings: Counter[str] = field(default_factory=Counter)
    """All on the word-for-word drafts, most of which state a fact about the document."""

    def count_sound(self, name: str, findings: list[Finding], accusing: set[str]) -> None:
        self.sound += 1
        self.false_errors += [
            (name, each.message) for each in errors_in(findings) if not each.question
        ]
        warned = (each for each in findings if each.severity == "warning" and each.code in accusing)
        self.false_warnings += [(name, each.message) for each in warned]

    def count_fault(self, name: str, fault: Fault, new: Iterable[Finding]) -> None:
        self.seeded[fault.kind] += 1
        if not any(finding.code in fault.codes for finding in new):
            self.missed.append((fault.kind, name))

    def report(self) -> str:
        missed = Counter(kind for kind, _ in self.missed)
        total = self.seeded.total()
        lines = [f"{kind:32}{n - missed[kind]:5} of {n}" for kind, n in sorted(self.seeded.items())]
        lines.append(
            f"Caught {total - len(self.missed)} of {total}: {1 - len(self.missed) / total:.1%}"
        )
        lines += [f"  missed: {kind} in {name}" for kind, name in self.missed]
        for kind, alarms in (("errors", self.false_errors), ("warnings", self.false_warnings)):
            lines.append(f"False {kind} on {self.sound} sound drafts: {len(alarms)}")
            lines += [f"  {name}: {message}" for name, message in alarms]
        lines.append(f"All warnings on word-for-word drafts: {dict(self.warnings.most_common())}")
        return "\n".join(lines)


def source_of(reading: Reading) -> DocumentSource:
    pages = {"unread_pages": reading.unread_pages, "ocr_pages": reading.ocr_pages}
    return DocumentSource(
        paragraphs=[each.text for each in reading.passages], extraction=extract(reading), **pages
    )


def drafted(box: Sandbox, name: str, source: DocumentSource) -> tuple[Record, Notes]:
    """As the built-in drafter leaves it."""
    id = sha256(name.encode()).hexdigest()
    document = Document(id=id, filename=name, size=0, uploaded=FIRST_ADMIN.stamp())
    frame = Frame(document, source.extraction, box.head.domain)
    changes: Record = {"rules": []} | draft_verbatim(frame).data()
    return with_repeals(box, changes, source), Notes(not_rules=frame.not_rules)


def with_repeals(box: Sandbox, changes: Record, source: DocumentSource) -> Record:
    edition = edition_of(source.extraction)
    succession = Succession(box.database, box.head, ChangeSet(**changes), edition)
    return changes | {"repeals": [repeal.data() for repeal in succession.repeals()]}


def measure(box: Sandbox, sources: dict[str, DocumentSource], seed: int) -> Tally:
    """The documents are approved into one domain, oldest first, so later ones meet the earlier."""
    tally, random = Tally(), Random(seed)
    for name in sorted(sources, key=lambda name: str(sources[name].extraction.wording_starts)):
        sound = _seed_draft(box, name, sources[name], random, tally)
        box.commit(sound)
        _seed_follow_ups(box, name, sound, random, tally)
    return tally


def _seed_draft(
    box: Sandbox, name: str, source: DocumentSource, random: Random, tally: Tally
) -> Record:
    source = _answered(source)
    sound, notes = drafted(box, name, source)
    seeder = Seeder(sound, source, random)
    faults = list(seeder.faults())
    usual = box.findings(sound, source, notes)
    tally.warnings.update(finding.code for finding in usual)
    accusing = {code for fault in faults for code in fault.codes}
    tally.count_sound(name, usual, accusing)
    tally.count_sound(name, box.findings(seeder.reworded(), source, notes), accusing)
    for fault in faults:
        findings = box.findings(fault.changes, source, notes)
        tally.count_fault(name, fault, _beyond(usual, findings))
    return sound


def _seed_follow_ups(
    box: Sandbox, name: str, approved: Record, random: Random, tally: Tally
) -> None:
    instrument = approved["instruments"][0]
    lasting = [
        rule
        for rule in approved["rules"]
        if len(rule["text"]) > 40 and not {"effective_from", "effective_to"} & rule.keys()
    ]
    is_superseded = any(repeal["rule"] == instrument["id"] for repeal in approved["repeals"])
    if not lasting or instrument.get("effective_to") or is_superseded:
        return
    old = random.choice(lasting)
    for sound, fault in follow_ups(old, instrument.get("scope", [])):
        # Other articles may truly be like this one, so only findings that name it count.
        usual, findings = (
            [f for f in box.findings(each) if f.code != "look_alike" or old["id"] in f.others]
            for each in (sound, fault.changes)
        )
        tally.count_sound(name, usual, fault.codes)
        tally.count_fault(name, fault, _beyond(usual, findings))


def _answered(source: DocumentSource) -> DocumentSource:
    """The reviewer supplies the start, where the text leaves it open."""
    read = source.extraction
    amended, published = read.amended_on, read.published_on
    day = amended.value.on if amended else published.value if published else _SUPPLIED
    return source if read.wording_starts else settled(source, {"date": str(day)})


def _beyond(usual: list[Finding], findings: list[Finding]) -> list[Finding]:
    said = {finding.message for finding in usual}
    return [finding for finding in findings if finding.message not in said]
