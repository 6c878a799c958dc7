"""The features that need a model. A scripted one answers at once, so the time is InForce's own."""

import json
from functools import partial

from loadtests.interfaces.tour import REPLY, Tour
from loadtests.workspace import QUESTION
from tests.support.client import ok
from tests.support.drafting import as_written
from tests.support.model_server import Request
from tests.support.people import Person
from tests.support.processes import eventually

_DECISION = "We launch Atlas on 3 March"


def respond(request: Request) -> object:
    """The schema that a request asks for tells which feature sent it."""
    fields = (request.schema or {}).get("properties", {})
    if "cypher" in fields:
        return as_written(request)
    if "decisions" in fields:
        decision = {"subject": "launch", "text": _DECISION, "quote": _DECISION}
        return {"decisions": [decision], "todos": []}
    if "summary" in fields:
        said = json.loads(request.prompt.splitlines()[0])["turn"]["text"][:100]
        return {"label": "claim", "summary": said, "entities": [said[:20]], "action": "asks"}
    return REPLY


def use_gateway(tour: Tour) -> None:
    asked = {"model": "any", "messages": [{"role": "user", "content": QUESTION}]}
    chat, counted = asked | {"user": "ada"}, asked | {"metadata": {"user_id": "ada"}}
    message = counted | {"max_tokens": 1000}
    for name, path, body in (
        ("", "chat/completions", chat),
        (", streamed", "chat/completions", chat | {"stream": True}),
        (" for Messages", "messages", message),
        (" for Messages, streamed", "messages", message | {"stream": True}),
        (" for count_tokens", "messages/count_tokens", counted),
    ):
        tour.repeat(f"the gateway{name}", partial(tour.post, f"/gateway/v1/{path}", body))


def use_worker(tour: Tour) -> None:
    """The worker must have the scripted model."""
    law = tour.workspace.other_law("模型").encode()
    tour.time("draft a law with a model", partial(tour.workspace.drafted, "model.txt", law))
    _draft_decision(tour)
    _judge_anchor(tour)


def _draft_decision(tour: Tour) -> None:
    meeting = "/users/team/meetings/launch"
    ok(tour.domain.post(meeting, files={"file": f"Ann: {_DECISION}.".encode()}), 202)
    eventually(lambda: ok(tour.domain.get(meeting))["minutes"])
    rule = {"id": "launch", "effective_from": "2025-03-03"}
    tour.send("POST", f"{meeting}/decisions/1/draft", rule)


def _judge_anchor(tour: Tour) -> None:
    """The third turn shares no entity with the others, so its anchor is flagged."""
    user = Person(tour.domain, "bo")
    for text in ("Find me a quiet hotel", "Book the ferry for my car", "Quote for a new roof"):
        user.say(text)
        eventually(lambda: user.turns()[-1]["anchor"])
    flagged = eventually(lambda: ok(tour.domain.get("/anchors/flagged")))[0]
    tour.send("POST", user.path + "/anchors/{id}/accept", id=flagged["id"])
