"""The web app's pages and forms."""

import re
from functools import partial
from typing import Any

from loadtests.interfaces.tour import REPLY, RULE, Tour
from loadtests.workspace import QUESTION, sentence
from tests.support.client import CONFIRM, ok
from tests.support.generator import Record


def read(tour: Tour) -> None:
    _sign_in(tour, tour.client.token)
    draft, log = tour.draft, f"/audit/revisions/{tour.revision}"
    for path in (
        *("/queue", draft, f"{draft}/comparison?new={tour.new}&old={tour.old}"),
        *(f"{draft}/preview?query={QUESTION}", f"{draft}/rivals?q={QUESTION}"),
        *("/rules", f"/rules?q={QUESTION}", f"/rules/{RULE}", f"/rules/{tour.old}"),
        *(f"/rules/-/amend/postpone?id={tour.old}", f"/playground?query={QUESTION}"),
        *("/expectations", "/audit", log, f"{log}/cases", "/audit/cases", "/audit/integrity"),
        *(f"/audit/cases/{tour.case}", "/health", "/health/reports", "/health/alerts", "/team"),
    ):
        tour.get(f"page {tour.named(path)}", f"/app/{tour.domain.name}{path}")
    tour.get("page of the domain's settings", f"/app/-/admin/domains/{tour.domain.name}")
    for name in ("people", "keys"):
        tour.get(f"page of {name}", f"/app/-/admin/{name}")


def write(tour: Tour) -> None:
    domain, workspace = tour.domain, tour.workspace
    submit = partial(_submit, tour, _sign_in(tour, tour.client.token))
    submit(f"/playground/reply?query={QUESTION}", {"reply": REPLY})
    submit("/audit/integrity", {})
    submit("/health/reports", {})
    report = ok(domain.get("/health/reports"))[0]["id"]
    tour.get("page /health/reports/ID", f"/app/{domain.name}/health/reports/{report}")

    file = {"file": ("form.txt", workspace.other_law("表单").encode())}
    submit("/queue/uploads", {"region": "CN"}, files=file)
    draft = workspace.draft_of(ok(domain.get("/documents"))[0])
    id, rule = draft["id"], draft["changes"]["rules"][0]["id"]

    def seen() -> Record:
        digest = ok(domain.get(f"/drafts/{id}"))["digest"]
        return {"digest": digest, "seen_revision": 0, "seen_edits": 0}

    submit("/drafts/{id}/answer", seen() | {"question": "title", "value": "网页管理办法"}, id)
    submit("/drafts/{id}/hold-back", seen() | {"rule": rule, "reason": sentence("held")}, id)
    submit("/drafts/{id}/restore", seen() | {"rule": rule}, id)

    submit = partial(_submit, tour, _sign_in(tour, domain.reviewer))
    submit("/drafts/{id}/approve", seen() | {"confirm": CONFIRM}, id)
    small = [domain.draft(**workspace.notice(30_000 + n, 5)) for n in range(1 + tour.size // 500)]
    ticked = {"draft": [f"{each['id']}:{each['digest']}" for each in small]}
    submit("/queue/batch", ticked)
    submit("/queue/batch/approve", ticked | {"confirm": CONFIRM})
    # A form that approves nothing also answers with a page or a redirect.
    assert all(ok(domain.get(f"/drafts/{each['id']}"))["revision"] for each in (draft, *small))


def _sign_in(tour: Tour, key: str) -> str:
    """Returns the CSRF token of the new session."""
    tour.client.post("/app/-/sign-in/key", data={"key": key})
    page = tour.client.get("/app/-/account").text
    return str(re.findall(r'name="csrf" value="(\w+)"', page)[0])


def _submit(tour: Tour, csrf: str, path: str, form: Record, id: str = "", **options: Any) -> None:
    address = f"/app/{tour.domain.name}{path.format(id=id)}"
    send = partial(tour.client.post, address, data=form | {"csrf": csrf}, **options)
    reply = tour.time(f"form {path.format(id='ID')}", send)
    assert not reply.is_error, reply.text
