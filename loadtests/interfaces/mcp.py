"""The MCP tools, over HTTP."""

from functools import partial

from loadtests.interfaces.tour import ASKED, CITATION, REPLY, RULE, Tour
from loadtests.workspace import CASE, QUESTION
from tests.support.client import ok
from tests.support.generator import Record


def call_each(tour: Tour) -> None:
    domain = {"domain": tour.domain.name}
    tour.repeat("MCP list_domains", partial(_call, tour, "list_domains", {}))
    for name, arguments in (
        ("get_context", ASKED),
        ("explain_rule", CASE | {"rule": RULE}),
        ("read_rule", {"rule": RULE}),
        ("read_provision", CASE | {"citation": CITATION}),
        ("verify_reply", ASKED | {"reply": REPLY}),
        ("describe_domain", {}),
        ("list_facts", {"user": "ada"}),
    ):
        tour.repeat(f"MCP {name}", partial(_call, tour, name, arguments | domain))
    for name, arguments in (
        ("put_fact", {"key": "city", "value": "上海"}),
        ("retract_fact", {"key": "city"}),
        ("record_turn", {"session": "first", "role": "user", "text": QUESTION}),
    ):
        tour.time(f"MCP {name}", partial(_call, tour, name, arguments | domain | {"user": "ada"}))


def _call(tour: Tour, name: str, arguments: Record) -> None:
    call = {"name": name, "arguments": arguments}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    sent = tour.client.post("/mcp", json=message, headers={"Accept": "application/json"})
    assert not ok(sent)["result"].get("isError"), sent.text
