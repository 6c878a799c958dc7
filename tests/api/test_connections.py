"""Requests that the quick path takes, mixed on one connection with those that it passes on."""

import json
import socket
import time
from http.client import HTTPResponse

import pytest

from tests.client import rule
from tests.processes import eventually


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
