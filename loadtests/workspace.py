"""Fills a domain as months of use would, with everything in proportion to one size.

For each 1,000 rules it has a 200-article law and a pending next version of it, 8 further revisions,
10 pending drafts, 10 expectations, 500 kept cases, and a user with 50 facts and 50 turns.
"""

from collections.abc import Iterator
from io import BytesIO
from random import Random
from zipfile import ZipFile

import cn2an

from tests.support import documents
from tests.support.client import DomainClient, ok
from tests.support.generator import DEFINITION, Record, cities
from tests.support.processes import eventually

LAW = "机动车理赔管理条例"
QUESTION = "电池起火的免赔额是多少"
CASE = {"context_time": "2025-06-01", "context_scope": {"region": "CN-SH"}}
USER = "/users/ada"
_A_NOTICE = 100
_A_BATCH = 50
_WORDS = [chr(0x4E00 + 7 * n) + chr(0x5E00 + 11 * n) for n in range(1500)]
_WORDS += ["电池", "起火", "免赔额"] * 10


def sentence(seed: object) -> str:
    random = Random(str(seed))
    clauses = ("".join(random.choices(_WORDS, k=8)) for _ in range(4))
    return f"{'，'.join(clauses)}，赔付上限为{random.randrange(100, 9000)}元。"


def article(number: int) -> str:
    return f"第{cn2an.an2cn(number)}条"


class Workspace:
    def __init__(self, domain: DomainClient, size: int) -> None:
        self.domain, self.size = domain, size
        ok(domain.put("", DEFINITION))

    def law(self, year: int) -> bytes:
        """A tenth of its articles differ from year to year, and a tenth cite another."""
        count, lines = self.size // 5, [LAW]
        for number in range(1, count):
            cited = f"依照本条例{article(number - 1)}的规定，" if number % 10 == 5 else ""
            text = sentence(number if number % 10 else (number, year))
            lines.append(f"{article(number)} {cited}{text}")
        lines.append(f"{article(count)} 本条例自{year}年1月1日起施行。")
        return "\n".join(lines).encode()

    def table(self) -> bytes:
        rows = (f"row{n},{sentence(('row', n))},2024-03-01" for n in range(self.size // 5))
        return "\n".join(["id,text,effective_from", *rows]).encode()

    def other_law(self, subject: str) -> str:
        """A law of half the size, which shares no article with one on another subject."""
        count = self.size // 10
        articles = (f"{article(n)} {sentence((subject, n))}" for n in range(1, count))
        start = f"{article(count)} 本办法自2024年1月1日起施行。"
        return "\n".join([f"{subject}管理办法", *articles, start])

    def word_file(self) -> bytes:
        return bytes(documents.docx(*map(documents.paragraph, self.other_law("文档").splitlines())))

    def pdf_file(self) -> bytes:
        lines = self.other_law("版式").splitlines()
        rows = [line[n : n + 45] for line in lines for n in range(0, len(line), 45)]
        pages = (documents.lines(rows[n : n + 40]) for n in range(0, len(rows), 40))
        return bytes(documents.pdf(*pages))

    def transcript(self) -> bytes:
        said = (f"{'甲乙'[n % 2]}：{sentence(n)}" for n in range(self.size // 20))
        return "\n".join(said).encode()

    def upload(self, year: int) -> Record:
        return self.drafted(f"{year}.txt", self.law(year))

    def amend(self) -> Record:
        """Uploads a decision that rewords one article of the law."""
        lines = [
            f"关于修改《{LAW}》的决定",
            f"一、将{article(2)}修改为：“{sentence('amended')}”",
            "本决定自2026年1月1日起施行。",
        ]
        return self.drafted("decision.txt", "\n".join(lines).encode())

    def upload_archive(self) -> list[Record]:
        with ZipFile(packed := BytesIO(), "w") as archive:
            for number in range(10):
                articles = (f"{article(n)} {sentence((number, n))}" for n in range(1, 21))
                archive.writestr(f"{number}.txt", "\n".join([f"第{number}号通知", *articles]))
        sent = self.domain.post("/library", files={"file": ("library.zip", packed.getvalue())})
        return [self.draft_of(each["document"]) for each in ok(sent, 202)]

    def drafted(self, name: str, data: bytes) -> Record:
        sent = self.domain.post("/documents", files={"file": (name, data)}, data={"region": "CN"})
        return self.draft_of(ok(sent, 202))

    def draft_of(self, sent: Record) -> Record:
        """Returns a document's draft, once a worker has made it."""
        id = eventually(lambda: ok(self.domain.get(f"/documents/{sent['id']}"))["draft_id"], 600)
        draft: Record = ok(self.domain.get(f"/drafts/{id}"))
        return draft

    def notice(self, number: int, rules: int = _A_NOTICE) -> Record:
        """A change set. Every other notice is for one city."""
        id, region = f"notice{number}", list(cities())[number % 300] if number % 2 else "CN"
        terms = {
            "effective_from": f"{2020 + number % 5}-03-01",
            "scope": [{"region": {"in": [region]}}],
        }
        return {
            "instruments": [{"id": id, "title": f"第{number}号理赔通知", **terms}],
            "rules": [
                {
                    "id": f"{id}-{n}",
                    "type": "PolicyRule",
                    "text": sentence((id, n)),
                    "instrument": id,
                    "source": {"article": article(n)},
                }
                for n in range(1, rules + 1)
            ],
        }

    def fill(self) -> None:
        for number in range(max(1, self.size * 4 // 5 // _A_NOTICE)):
            self.domain.commit(**self.notice(number))
        for number in range(max(1, self.size // 100)):
            self.domain.draft(**self.notice(10_000 + number, rules=5))
            wanted = number % _A_NOTICE + 1
            request = CASE | {"query": sentence(("notice0", wanted))}
            expectation = {"request": request, "includes": [f"notice0-{wanted}"]}
            ok(self.domain.put(f"/expectations/e{number}", expectation))
        for batch in self._kept_cases():
            ok(self.domain.post("/context/batch", {"requests": batch}))
        for number in range(self.size // 20):
            ok(self.domain.put(f"{USER}/facts/k{number}", {"value": sentence(number)[:12]}))
            turn = {"role": "user", "text": sentence(("turn", number))}
            ok(self.domain.post(f"{USER}/sessions/first/turns", turn), 202)

    def _kept_cases(self) -> Iterator[list[Record]]:
        places = list(cities())
        for first in range(0, self.size // 2, _A_BATCH):
            yield [
                CASE
                | {"context_scope": {"region": places[n % 300]}, "reference": f"case-{n}"}
                | {"query": QUESTION, "max_tokens": 1000}
                for n in range(first, first + _A_BATCH)
            ]
