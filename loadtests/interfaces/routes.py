"""The features of the HTTP interface that need no model."""

import json
from datetime import UTC, datetime
from functools import partial

from loadtests.interfaces.tour import ASKED, CITATION, PASSPHRASE, REPLY, RULE, Tour, succeeded
from loadtests.workspace import CASE, LAW, QUESTION, USER, sentence
from tests.support.client import CONFIRM, ok
from tests.support.generator import cities
from tests.support.receiver import receiving


def ask(tour: Tour) -> None:
    listed = {"context_scope": {"region": list(cities())[:20]}}
    wordings = {"query": [QUESTION, *map(sentence, range(4))]}
    for name, path, body in (
        ("", "/context", ASKED),
        (" with a reference", "/context", ASKED | {"reference": "case"}),
        (" with a user", "/context", ASKED | {"user": "ada", "session": "first"}),
        (" with no fact", "/context", {"query": QUESTION}),
        (" with listed facts", "/context", ASKED | listed),
        (" with five wordings", "/context", ASKED | wordings),
        (" at a past revision", "/context", ASKED | {"revision": 1}),
        (" with known_at", "/context", ASKED | {"known_at": datetime.now(UTC).isoformat()}),
        ("", "/context/batch", {"requests": [ASKED] * 20}),
        ("", "/explain", CASE | {"rule": RULE}),
        ("", "/verify", ASKED | {"reply": REPLY}),
        ("", "/provisions", CASE | {"citation": CITATION}),
        (" since a revision", "/changes", {"from_revision": 1}),
        (" between dates", "/changes", {"from_date": "2021-01-01", "to_date": "2024-12-31"}),
        ("", f"{tour.draft}/preview", ASKED),
    ):
        tour.repeat(f"POST {tour.named(path)}{name}", partial(tour.post, path, body))
    dify = {"knowledge_id": tour.domain.name, "query": QUESTION, "retrieval_setting": {"top_k": 5}}
    tour.repeat("Dify", lambda: ok(tour.client.post("/v1/dify/retrieval", json=dify)))


def read(tour: Tour) -> None:
    draft, log = tour.draft, f"/audit/log/{tour.revision}"
    for path in (
        *("", "/dimensions", "/documents", f"{tour.document}/file", "/documents/template"),
        *("/drafts", draft, f"{draft}/overview", f"{draft}/passages", f"{draft}/impact"),
        *(f"{draft}/comparison?new={tour.new}&old={tour.old}", f"{draft}/edits"),
        *(f"{draft}/moved?since=1", "/members", "/channels", "/anchors/flagged"),
        *("/rules", f"/rules?q={QUESTION}", "/rules?status=in_force&scope=region=CN-SH"),
        *(f"/rules/{RULE}", f"/rules/{tour.old}", "/expectations", "/expectation-results"),
        *("/audit/log", log, f"{log}/cases", "/audit/export", "/audit/verification"),
        *("/audit/requests?reference=case-7", f"/audit/requests/{tour.case}", "/health"),
        *(f"{USER}/facts", f"{USER}/sessions/first/turns", "/users?text=电池"),
    ):
        tour.get(f"GET {tour.named(path)}", tour.domain.path + path)
    for path in ("/metrics", "/v1/domains", "/v1/keys", "/v1/people"):
        tour.get(f"GET {path}", path)


def review(tour: Tour) -> None:
    domain, draft = tour.domain, tour.draft
    shown = ok(domain.get(draft))
    edit = {"edit": "revise", "ids": [shown["changes"]["rules"][0]["id"]], "pinned": True}
    for method, action, body in (
        ("PUT", "", {"cypher": shown["cypher"]}),
        ("POST", "/edits", {"edits": [edit]}),
        ("POST", "/answers", {"answers": {"title": LAW}}),
    ):
        tour.send(method, draft + action, body | {"digest": ok(domain.get(draft))["digest"]})
    tour.send("POST", f"{draft}/comments", {"text": sentence("comment")})
    tour.send("PUT", f"{draft}/assignment", {"to": "admin"})
    tour.send("POST", f"{draft}/send-back", {"reason": sentence("reason")})
    tour.send("POST", f"{draft}/resubmit")


def write(tour: Tour) -> None:
    domain = tour.domain
    postponement = {"action": "postpone", "id": tour.old, "effective_from": "2020-02-01"}
    tour.send("POST", "/amendments", postponement)
    tour.send("POST", "/health/snapshots")
    tour.send("POST", "/health/reports")
    tour.time("approve the next version", partial(domain.approve, ok(domain.get(tour.draft))))
    changes = tour.workspace.notice(20_000, tour.size // 5)
    submitted = tour.time("submit a change set", partial(domain.draft, **changes))
    tour.time("submit it as Cypher", partial(tour.post, "/drafts", {"cypher": submitted["cypher"]}))
    rejection = f"/drafts/{submitted['id']}/reject", {"reason": sentence("rejection")}
    tour.time("reject it", partial(tour.post, *rejection))
    _approve_together(tour)


def _approve_together(tour: Tour) -> None:
    small = [{"id": d["id"]} for d in ok(tour.domain.get("/drafts")) if d["rule_count"] == 5]
    post = partial(tour.domain.post, token=tour.domain.reviewer)
    shown = tour.time("rehearse a batch", lambda: ok(post("/batches/rehearse", {"drafts": small})))
    turns = [{"id": draft["id"], "digest": draft["digest"]} for draft in shown["drafts"]]
    decision = {"drafts": turns, "confirm": CONFIRM}
    tour.time("approve the batch", lambda: ok(post("/batches/approve", decision)))


def accept_breach(tour: Tour) -> None:
    draft = ok(tour.domain.post("/amendments", {"action": "withdraw", "id": "notice0-1"}), 201)
    body = {"digest": draft["digest"], "expectation": "e0", "reason": sentence("breach")}
    tour.send("POST", "/drafts/{id}/accept", body, draft["id"], token=tour.domain.reviewer)


def upload(tour: Tour) -> None:
    workspace = tour.workspace
    for kind, name, data in (
        ("a table", "rules.csv", workspace.table()),
        ("a Word file", "rules.docx", workspace.word_file()),
        ("a PDF", "rules.pdf", workspace.pdf_file()),
    ):
        tour.time(f"upload {kind}", partial(workspace.drafted, name, data))
    tour.time("upload an amending decision", workspace.amend)
    listed = [{"path": f"library/{n}.docx", "size": 1000} for n in range(tour.size // 10)]
    tour.send("POST", "/library/plan", files={"files": (None, json.dumps(listed))})
    tour.time("upload a ZIP of ten notices", workspace.upload_archive)


def cancel_and_retry(tour: Tour) -> None:
    """No worker may be running, or the job could end before it is cancelled."""
    file = {"file": ("cancelled.txt", tour.workspace.other_law("撤销").encode())}
    id = tour.send("POST", "/documents", files=file).json()["id"]
    for action in ("cancel", "retry", "cancel", "dismiss"):
        tour.send("POST", f"/documents/{{id}}/{action}", id=id)


def remember(tour: Tour) -> None:
    turns, sealed = f"{USER}/sessions/first/turns", {"passphrase": PASSPHRASE}
    turn = tour.send("POST", turns, {"role": "user", "text": "记住我住在上海"}).json()
    tour.send("DELETE", turns + "/{id}", id=turn["id"])
    tour.send("PUT", f"{USER}/facts/car", {"value": "电动车"})
    tour.send("DELETE", f"{USER}/facts/car")
    transcript = {"file": ("meeting.txt", tour.workspace.transcript())}
    tour.send("POST", f"{USER}/meetings/first", files=transcript)
    tour.send("GET", f"{USER}/meetings/first")
    exported = tour.send("POST", f"{USER}/export", sealed).content
    tour.time("erase a user", lambda: succeeded(tour.domain.request("DELETE", USER)))
    tour.send("POST", f"{USER}/import", files={"file": exported}, data=sealed)


def administer(tour: Tour) -> None:
    client, name = tour.client, tour.domain.name
    sheet = "\n".join(f"cover{n},险种{n}" for n in range(tour.size // 10))
    tour.send("POST", "/dimensions/product/values", {"sheet": f"Code,Name\n{sheet}"})
    tour.send("POST", "/dimensions/product/move", {"values": ["cover1"], "parent": "cover0"})
    tour.send("POST", "/dimensions/product/remove", {"values": ["cover0"]})
    tour.send("PUT", "/review-policy", {"approvals": 2})
    ok(tour.domain.put("/review-policy", {"approvals": 1}))
    tour.send("PUT", "/expectations/new", {"request": ASKED, "includes": [RULE]})
    tour.send("DELETE", "/expectations/new")
    key = tour.time("make a key", partial(client.new_key, "agent", [name]))
    tour.time("revoke it", lambda: succeeded(client.delete(f"/v1/keys/{key['id']}")))
    grant = {"name": name, "role": "editor", "domains": [name]}
    new = grant | {"login": name, "password": PASSPHRASE}
    added = tour.time("add a person", lambda: succeeded(client.post("/v1/people", json=new)))
    person = f"/v1/people/{added.json()['id']}"
    tour.time("change their access", lambda: ok(client.put(person, json=grant)))
    tour.time("remove them", lambda: succeeded(client.delete(person)))


def notify(tour: Tour) -> None:
    with receiving() as receiver:
        for path, body in (
            ("/channels/team", {"address": receiver.url.replace("http", "json")}),
            ("/health/webhook", {"url": receiver.url}),
        ):
            tour.send("PUT", path, body)
            tour.send("POST", f"{path}/test")
            tour.send("DELETE", path)
