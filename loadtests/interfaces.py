"""Times each feature through HTTP, pages, MCP and the command line, at one size and ten times it.

A feature that changes nothing is used once to warm it and then timed. CPU time is that of the API,
the worker and a command together, without Neo4j's, in which Java's compiling would hide the work.
"""

import json
import resource
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import click
import psutil

from loadtests.rig import INFORCE, Rig, await_resident, cpu_seconds
from loadtests.workspace import CASE, LAW, QUESTION, USER, Workspace, article, sentence
from tests.support.client import CONFIRM, Client, ok
from tests.support.generator import DEFINITION, Record
from tests.support.model_server import ModelServer, Says

T = TypeVar("T")

_ASKED = CASE | {"query": QUESTION}
_RULE = "notice0-7"
_MODEL = "scripted"
_SEALED = {"passphrase": "for a benchmark"}
_CITATION = LAW + article(5)
_REPLY = f"根据《{LAW}》{article(5)}，赔付上限为99元。"


def interfaces(rig: Rig, size: int) -> Record:
    with (
        ModelServer(lambda _: Says(_REPLY)) as model,
        rig.api(chat_url=f"{model.url}/v1", gateway_models=_MODEL) as (api, client),
        rig.worker() as worker,
    ):
        processes = [api.process, psutil.Process(worker)]
        environment = rig.environment | {"INFORCE_URL": api.url}
        small, large = (Tour(client, n, processes, environment).take() for n in (size, 10 * size))
    return {name: {"usual": small[name], "ten_times": large[name]} for name in small}


class Tour:
    """Uses every feature on a new domain."""

    def __init__(
        self, client: Client, size: int, processes: list[psutil.Process], variables: dict[str, str]
    ) -> None:
        self._client, self._processes, self._variables = client, processes, variables
        self._domain = client.new_domain(DEFINITION)
        self._workspace = Workspace(self._domain, size)
        self._times: Record = {}

    def take(self, commands: bool = True) -> Record:
        """The commands and the gateway need the variables and the model that `interfaces` gives."""
        self._prepare()
        self._ask()
        self._read()
        self._pages()
        self._tools()
        if commands:
            self._gateway()
            self._commands()
        self._review()
        self._write()
        self._take_in()
        self._remember()
        self._administer()
        return self._times

    def _prepare(self) -> None:
        domain, workspace = self._domain, self._workspace
        workspace.fill()
        first = self._time("upload a law", partial(workspace.upload, 2020))
        self._revision = self._time("approve it", partial(domain.approve, first))
        draft = self._time("upload its next version", partial(workspace.upload, 2025))
        self._old, self._new = (each["changes"]["instruments"][0]["id"] for each in (first, draft))
        self._draft, self._document = f"/drafts/{draft['id']}", f"/documents/{draft['document']}"
        self._case = ok(domain.get("/audit/requests"))["requests"][0]["id"]
        await_resident(domain)

    def _ask(self) -> None:
        for name, path, body in (
            ("", "/context", _ASKED),
            (" with a reference", "/context", _ASKED | {"reference": "case"}),
            (" with a user", "/context", _ASKED | {"user": "ada", "session": "first"}),
            (" with no fact", "/context", {"query": QUESTION}),
            (" at a past revision", "/context", _ASKED | {"revision": 1}),
            ("", "/context/batch", {"requests": [_ASKED] * 20}),
            ("", "/explain", CASE | {"rule": _RULE}),
            ("", "/verify", _ASKED | {"reply": _REPLY}),
            ("", "/provisions", CASE | {"citation": _CITATION}),
            (" since a revision", "/changes", {"from_revision": 1}),
            (" between dates", "/changes", {"from_date": "2021-01-01", "to_date": "2024-12-31"}),
            ("", f"{self._draft}/preview", _ASKED),
        ):
            self._repeat(f"POST {self._named(path)}{name}", partial(self._post, path, body))
        dify = {
            "knowledge_id": self._domain.name,
            "query": QUESTION,
            "retrieval_setting": {"top_k": 5},
        }
        self._repeat("Dify", lambda: ok(self._client.post("/v1/dify/retrieval", json=dify)))

    def _gateway(self) -> None:
        chat = {"model": _MODEL, "user": "ada", "messages": [{"role": "user", "content": QUESTION}]}
        self._repeat("the gateway", partial(self._post, "/gateway/v1/chat/completions", chat))

    def _read(self) -> None:
        draft, log = self._draft, f"/audit/log/{self._revision}"
        for path in (
            *("", "/dimensions", "/documents", f"{self._document}/file", "/documents/template"),
            *("/drafts", draft, f"{draft}/overview", f"{draft}/passages", f"{draft}/impact"),
            *(f"{draft}/comparison?new={self._new}&old={self._old}", f"{draft}/edits"),
            *(f"{draft}/moved?since=1", "/members", "/channels", "/anchors/flagged"),
            *("/rules", f"/rules?q={QUESTION}", "/rules?status=in_force&scope=region=CN-SH"),
            *(f"/rules/{_RULE}", f"/rules/{self._old}", "/expectations", "/expectation-results"),
            *("/audit/log", log, f"{log}/cases", "/audit/export", "/audit/verification"),
            *("/audit/requests?reference=case-7", f"/audit/requests/{self._case}", "/health"),
            *(f"{USER}/facts", f"{USER}/sessions/first/turns", "/users?text=电池"),
        ):
            self._get(f"GET {self._named(path)}", self._domain.path + path)
        self._get("GET /metrics", "/metrics")

    def _pages(self) -> None:
        self._client.post("/app/-/sign-in/key", data={"key": self._client.token})
        draft, log = self._draft, f"/audit/revisions/{self._revision}"
        for path in (
            *("/queue", draft, f"{draft}/comparison?new={self._new}&old={self._old}"),
            *(f"{draft}/preview?query={QUESTION}", f"{draft}/rivals?q={QUESTION}"),
            *("/rules", f"/rules?q={QUESTION}", f"/rules/{_RULE}", f"/rules/{self._old}"),
            *(f"/rules/-/amend/postpone?id={self._old}", f"/playground?query={QUESTION}"),
            *("/expectations", "/audit", log, f"{log}/cases", "/audit/cases"),
            *(f"/audit/cases/{self._case}", "/health", "/team"),
        ):
            self._get(f"page {self._named(path)}", f"/app/{self._domain.name}{path}")
        self._get("page of the domain's settings", f"/app/-/admin/domains/{self._domain.name}")

    def _tools(self) -> None:
        for name, arguments in (
            ("get_context", _ASKED),
            ("explain_rule", CASE | {"rule": _RULE}),
            ("read_rule", {"rule": _RULE}),
            ("read_provision", CASE | {"citation": _CITATION}),
            ("verify_reply", _ASKED | {"reply": _REPLY}),
            ("describe_domain", {}),
            ("list_facts", {"user": "ada"}),
            ("put_fact", {"user": "ada", "key": "city", "value": "上海"}),
            ("record_turn", {"user": "ada", "session": "first", "role": "user", "text": QUESTION}),
        ):
            self._repeat(f"MCP {name}", partial(self._call_tool, name, arguments))

    def _commands(self) -> None:
        name, case = self._domain.name, ("--time=2025-06-01", "--scope=region=CN-SH")
        with TemporaryDirectory() as folder:
            Path(law := f"{folder}/law.txt").write_bytes(self._workspace.law(2020))
            for command, arguments in {
                "--help": (),
                "context": (name, f"--query={QUESTION}", *case),
                "explain": (name, _RULE, *case),
                "provision": (name, _CITATION, *case),
                "verify": (name, "请稍候。", *case),
                "drafts list": (name,),
                "drafts show": (name, self._draft.removeprefix("/drafts/")),
                "expectations run": (name,),
                "audit affected": (name, str(self._revision)),
                "audit case": (name, "case-7"),
                "audit verify": (name,),
                "memory facts": (name, "ada"),
                "inspect": (law, "--json"),
                "export": (f"{folder}/backup", f"--domain={name}", "--no-encrypt", "--no-keys"),
                "import --check": (f"{folder}/backup",),
            }.items():
                line = [*INFORCE, *command.split(), *arguments]
                run = partial(
                    subprocess.check_output, line, env=self._variables, stderr=subprocess.STDOUT
                )
                self._time(f"inforce {command}", run)

    def _review(self) -> None:
        domain, draft = self._domain, self._draft
        read = ok(domain.get(draft))
        edit = {"edit": "revise", "ids": [read["changes"]["rules"][0]["id"]], "pinned": True}
        for method, action, body in (
            ("PUT", "", {"cypher": read["cypher"]}),
            ("POST", "/edits", {"edits": [edit]}),
            ("POST", "/answers", {"answers": {"title": LAW}}),
        ):
            self._send(method, draft + action, body | {"digest": ok(domain.get(draft))["digest"]})
        self._send("POST", f"{draft}/comments", {"text": sentence("comment")})
        self._send("PUT", f"{draft}/assignment", {"to": "admin"})
        self._send("POST", f"{draft}/send-back", {"reason": sentence("reason")})
        self._send("POST", f"{draft}/resubmit")

    def _write(self) -> None:
        domain, draft, post = self._domain, self._draft, self._post
        postponement = {"action": "postpone", "id": self._old, "effective_from": "2020-02-01"}
        self._send("POST", "/amendments", postponement)
        self._send("POST", "/health/snapshots")
        self._send("POST", "/health/reports")
        self._time("approve the next version", partial(domain.approve, ok(domain.get(draft))))
        changes = self._workspace.notice(20_000, self._workspace.size // 5)
        submitted = self._time("submit a change set", partial(domain.draft, **changes))
        self._time("submit it as Cypher", partial(post, "/drafts", {"cypher": submitted["cypher"]}))
        rejection = f"/drafts/{submitted['id']}/reject", {"reason": sentence("rejection")}
        self._time("reject it", partial(post, *rejection))
        self._approve_together()

    def _take_in(self) -> None:
        workspace = self._workspace
        self._time("upload a table", partial(workspace.drafted, "rules.csv", workspace.table()))
        self._time("upload an amending decision", workspace.amend)
        listed = [{"path": f"library/{n}.docx", "size": 1000} for n in range(workspace.size // 10)]
        self._send("POST", "/library/plan", files={"files": (None, json.dumps(listed))})
        self._time("upload a ZIP of ten notices", workspace.upload_archive)

    def _remember(self) -> None:
        said = (f"{'甲乙'[n % 2]}：{sentence(n)}" for n in range(self._workspace.size // 20))
        transcript = {"file": ("meeting.txt", "\n".join(said).encode())}
        self._send("POST", f"{USER}/meetings/first", files=transcript)
        self._send("GET", f"{USER}/meetings/first")
        exported = self._send("POST", f"{USER}/export", _SEALED)
        self._time("erase a user", lambda: self._domain.request("DELETE", USER).raise_for_status())
        self._send("POST", f"{USER}/import", files={"file": exported}, data=_SEALED)

    def _administer(self) -> None:
        sheet = "\n".join(f"cover{n},险种{n}" for n in range(self._workspace.size // 10))
        self._send("POST", "/dimensions/product/values", {"sheet": f"Code,Name\n{sheet}"})
        self._send("POST", "/dimensions/product/move", {"values": ["cover1"], "parent": "cover0"})
        self._send("POST", "/dimensions/product/remove", {"values": ["cover0"]})
        self._send("PUT", "/review-policy", {"approvals": 2})
        self._send("PUT", "/expectations/new", {"request": _ASKED, "includes": [_RULE]})
        self._time("make a key", partial(self._domain.token, "agent"))

    def _approve_together(self) -> None:
        domain = self._domain
        small = [{"id": d["id"]} for d in ok(domain.get("/drafts")) if d["rule_count"] == 5]
        post = partial(domain.post, token=domain.reviewer)
        shown = self._time(
            "rehearse a batch", lambda: ok(post("/batches/rehearse", {"drafts": small}))
        )
        turns = [{"id": draft["id"], "digest": draft["digest"]} for draft in shown["drafts"]]
        self._time(
            "approve the batch",
            lambda: ok(post("/batches/approve", {"drafts": turns, "confirm": CONFIRM})),
        )

    def _named(self, path: str) -> str:
        """Returns the path without the ids that differ from one tour to the next."""
        ids = {self._draft: "/drafts/ID", self._document: "/documents/ID", self._case: "ID"}
        for id, name in (ids | {self._new: "NEW", self._old: "LAW"}).items():
            path = path.replace(id, name)
        return path.replace(f"/{self._revision}", "/N") or "/"

    def _post(self, path: str, body: Record | None) -> None:
        self._domain.post(path, body).raise_for_status()

    def _send(self, method: str, path: str, body: Record | None = None, **options: Any) -> bytes:
        send = partial(self._domain.request, method, path, body, **options)
        reply = self._time(f"{method} {self._named(path)}", send)
        assert reply.is_success, reply.text
        content: bytes = reply.content
        return content

    def _get(self, name: str, path: str) -> None:
        self._repeat(name, lambda: self._client.get(path).raise_for_status())

    def _call_tool(self, name: str, arguments: Record) -> None:
        call = {"name": name, "arguments": arguments | {"domain": self._domain.name}}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        sent = self._client.post("/mcp", json=message, headers={"Accept": "application/json"})
        assert not ok(sent)["result"].get("isError"), sent.text

    def _repeat(self, name: str, use: Callable[[], object]) -> None:
        use()
        self._time(name, use)

    def _time(self, name: str, use: Callable[[], T]) -> T:
        cpu, started = self._cpu_seconds(), time.perf_counter()
        result = use()
        seconds, cpu = time.perf_counter() - started, self._cpu_seconds() - cpu
        self._times[name] = {"ms": round(1000 * seconds), "cpu_ms": round(1000 * cpu)}
        click.echo(f"{name}, of {self._workspace.size:,}: {self._times[name]}", err=True)
        return result

    def _cpu_seconds(self) -> float:
        commands = resource.getrusage(resource.RUSAGE_CHILDREN)
        return commands.ru_utime + commands.ru_stime + sum(map(cpu_seconds, self._processes))
