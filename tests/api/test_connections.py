"""Requests that the quick path takes, mixed on one connection with those that it passes on."""

import json
import socket
import time
from http.client import HTTPResponse

import pytest

from tests.support.client import ok, rule
from tests.support.processes import eventually


class Connection:
    def __init__(self, domain):
        url = domain.client.base_url
        self.socket = socket.create_connection((url.host, url.port), timeout=60)
        self.file, self.domain = self.socket.makefile("rb"), domain

    def request(self, fields, headers="", token=None):
        body = json.dumps(fields)
        return (
            f"POST {self.domain.path}/context HTTP/1.1\r\nHost: localhost\r\n{headers}"
            f"Authorization: Bearer {token or self.domain.client.token}\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}"
        ).encode()

    def makefile(self, _):
        return self.file

    def response(self):
        response = HTTPResponse(self)
        response.begin()
        body, response.fp = self.file.read(response.length), None
        return response.status, json.loads(body).get("context_time"), response.headers


@pytest.fixture
def connection(domain):
    domain.commit(rules=[rule("a")])
    connection = Connection(domain)

    def takes_the_quick_path():
        connection.socket.sendall(connection.request({}))
        return "x-request-id" not in connection.response()[2]  # Only the application gives one.

    with connection.socket, connection.file:
        eventually(takes_the_quick_path)
        yield connection


def test_pipelined_requests_are_answered_in_order(connection):
    days = [{"context_time": f"2024-01-0{day}"} for day in range(1, 6)]
    requests = [
        connection.request(days[0]),
        connection.request(days[1] | {"known_at": "2999-01-01"}),
        connection.request(days[2]),
        connection.request(days[3], token="wrong"),
        connection.request(days[4]),
    ]
    connection.socket.sendall(b"".join(requests))
    assert [connection.response()[:2] for _ in requests] == [
        *((200, "2024-01-01"), (200, "2024-01-02"), (200, "2024-01-03")),
        *((401, None), (200, "2024-01-05")),
    ]


@pytest.mark.parametrize(
    "fields", [{"user": "u"}, {"user": "u", "max_tokens": 1}, {"revision": 9}, {"min_revision": 9}]
)
def test_a_request_that_must_block_is_answered_as_the_route_answers_it(connection, fields):
    path, body = f"{connection.domain.path}/context", {"context_time": "2024-01-01"} | fields
    quick, routed = (
        connection.domain.client.post(path, json=body, headers=headers)
        for headers in ({}, {"Connection": "close"})
    )
    assert (quick.status_code, quick.json()) == (routed.status_code, routed.json())
    assert quick.headers["content-type"] == routed.headers["content-type"]


def test_a_request_may_come_a_byte_at_a_time(connection):
    connection.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    for byte in connection.request({"context_time": "2024-01-01"}):
        connection.socket.send(bytes([byte]))
    assert connection.response()[:2] == (200, "2024-01-01")


def test_a_connection_is_closed_on_request(connection):
    connection.socket.sendall(connection.request({}, "Connection: close\r\n"))
    assert connection.response()[0] == 200
    assert connection.file.read() == b""


def test_a_body_may_follow_its_head(connection):
    connection.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    for day in ("2024-01-01", "2024-01-02"):
        head, end, body = connection.request({"context_time": day}).partition(b"\r\n\r\n")
        for part in (head + end, body[:5], body[5:]):
            connection.socket.sendall(part)
            time.sleep(0.01)
        assert connection.response()[:2] == (200, day)


def test_a_body_that_looks_like_a_request_is_only_a_body(connection):
    inner = connection.request({"context_time": "2024-01-01"})
    head = connection.request("x" * (len(inner) - 2)).partition(b"\r\n\r\n")[0]
    connection.socket.sendall(head.replace(b"/context", b"/explain") + b"\r\n\r\n")
    time.sleep(0.01)
    connection.socket.sendall(inner)
    assert connection.response()[0] == 422
    connection.socket.sendall(connection.request({"context_time": "2024-01-02"}))
    assert connection.response()[:2] == (200, "2024-01-02")


@pytest.mark.parametrize("header", ["Transfer-Encoding: chunked", "Content-Length: 9", "A B: c"])
def test_a_head_that_could_be_read_two_ways_is_refused(connection, header):
    connection.socket.sendall(connection.request({}, f"{header}\r\n"))
    assert connection.file.readline().startswith(b"HTTP/1.1 400")


H2C = "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n"
WEBSOCKET = "Connection: Upgrade\r\nUpgrade: websocket\r\n"


@pytest.mark.parametrize("offer", [H2C, WEBSOCKET])
@pytest.mark.parametrize("fields", [{}, {"reference": "case-1"}, {"query": "火" * 9000}])
def test_an_offer_of_another_protocol_loses_no_body(connection, offer, fields):
    requests = [
        connection.request(fields | {"context_time": f"2024-01-0{n}"}, offer) for n in "123"
    ]
    head, end, body = requests[0].partition(b"\r\n\r\n")
    for part in (head[:30], head[30:] + end, body, requests[1] + requests[2]):
        connection.socket.sendall(part)
        time.sleep(0.01)
    assert [connection.response()[:2] for _ in "123"] == [(200, f"2024-01-0{n}") for n in "123"]
    assert len(connection.domain.get("/audit/requests").json()["requests"]) == (
        3 if "reference" in fields else 0
    )


def test_an_offer_of_another_protocol_keeps_the_quick_path(connection):
    connection.socket.sendall(connection.request({"context_time": "2024-01-01"}, H2C))
    _, day, headers = connection.response()
    assert (day, headers["x-request-id"]) == ("2024-01-01", None)


def test_an_offer_of_another_protocol_loses_no_chunk(connection):
    head = connection.request({}, H2C).partition(b"Content-Length")[0]
    body = b'{"context_time": "2024-01-01"}'
    chunked = b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)
    connection.socket.sendall(head + chunked)
    assert connection.response()[:2] == (200, "2024-01-01")


def test_a_field_in_the_address_is_refused_rather_than_ignored(domain):
    problem = ok(domain.post("/context?context_time=2020-01-01&trace=1"), 422)
    assert problem["detail"] == "send context_time in the JSON body, not in the address"


@pytest.mark.parametrize(
    "head", [b"CONNECT localhost:1 HTTP/1.1\r\n\r\n", b"GET / HTTP/1.1\r\nA: " + b"a" * 66_000]
)
def test_a_tunnel_or_an_endless_head_is_refused(connection, head):
    connection.socket.sendall(head)
    assert connection.file.readline().startswith(b"HTTP/1.1 400")


@pytest.mark.parametrize(
    ("path", "kind", "role", "status"),
    [
        ("/app/{}/drafts/1/approve", "application/x-www-form-urlencoded", None, 401),
        ("/app/{}/queue/uploads", "multipart/form-data; boundary=b", None, 401),
        ("/app/-/sign-in", "multipart/form-data; boundary=b", None, 401),
        ("/v1/domains/{}/drafts", "application/json", "agent", 403),
        ("/v1/domains/{}/documents", "multipart/form-data; boundary=b", "auditor", 403),
    ],
)
def test_a_large_body_is_refused_unread_if_its_sender_may_not_send_it(
    connection, path, kind, role, status
):
    domain = connection.domain
    key = f"Authorization: Bearer {domain.token(role)}\r\n" if role else ""
    connection.socket.sendall(
        f"POST {path.format(domain.name)} HTTP/1.1\r\nHost: localhost\r\n{key}"
        f"Content-Type: {kind}\r\nContent-Length: 30000000\r\n\r\n".encode()
    )
    assert connection.file.readline().split()[1] == b"%d" % status


def test_a_body_that_is_refused_as_it_comes_is_no_failure_of_mcp(api):
    headers = {"Accept": "application/json, text/event-stream"}
    assert (
        "1 MB"
        in ok(api.post("/mcp", content=iter([b" " * 1_100_000]), headers=headers), 413)["detail"]
    )
