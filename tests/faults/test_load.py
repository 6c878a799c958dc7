import json
import selectors
from contextlib import ExitStack, closing
from http.client import HTTPConnection

from tests.faults.traffic import ASKED, undisturbed
from tests.processes import eventually

CROWD = 400


def test_approving_under_load_gives_no_error_and_no_mixed_answer(near, far):
    with undisturbed(near, near, near, far, far, far):
        for domain in (near, far) * 10:
            assert domain.advance() == domain.context()["revision"]


def test_far_past_capacity_the_excess_is_shed_and_the_rest_is_answered(up, near):
    """Each request needs Neo4j, which stands still until the first has been shed."""
    body = json.dumps(ASKED | {"known_at": "2999-01-01"})
    with ExitStack() as stack, undisturbed(near):
        replied = stack.enter_context(selectors.DefaultSelector())
        crowd = [HTTPConnection("127.0.0.1", up.api.base_url.port, 100) for _ in range(CROWD)]
        with up.frozen("neo4j"):
            for agent in crowd:
                stack.enter_context(closing(agent))
                headers = {"Authorization": f"Bearer {near.agent}"}
                agent.request("POST", f"{near.path}/context", body, headers)
                replied.register(agent.sock, selectors.EVENT_READ)
            eventually(lambda: replied.select(0))
        responses = [agent.getresponse() for agent in crowd]
        shed = [response for response in responses if response.status != 200]
        assert 0 < len(shed) <= CROWD // 2
        for response in shed:
            assert (response.status, response.headers["retry-after"]) == (503, "1")
            assert b"overloaded" in response.read()
    assert near.ask(known_at="2999-01-01").status_code == 200
