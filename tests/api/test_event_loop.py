"""What the server assumes of uvloop and uvicorn."""

import asyncio
import socket
import time
from contextlib import ExitStack

import pytest
from uvicorn import Config
from uvicorn.server import ServerState

from api.accepting import EagerLoop
from api.connection import Connection
from api.overload import Gate
from rules.errors import Unavailable

CROWD = 120


class Noted(asyncio.Protocol):
    def __init__(self, connections):
        self.connections = connections

    def connection_made(self, transport):
        self.connections.add(transport)


async def turns_to_accept_a_crowd():
    connections, turns = set(), 0
    loop = asyncio.get_running_loop()
    listening = loop.create_server(lambda: Noted(connections), host="127.0.0.1", backlog=CROWD)
    async with await listening as server:
        with ExitStack() as stack:
            for _ in range(CROWD):
                stack.enter_context(socket.create_connection(server.sockets[0].getsockname()))
            while len(connections) < CROWD:
                turns += 1
                await asyncio.sleep(0)
            for transport in connections:
                transport.close()
    return turns


def run(coroutine):
    with asyncio.Runner(loop_factory=EagerLoop) as runner:
        return runner.run(asyncio.wait_for(coroutine, 60))


def test_a_crowd_of_new_connections_is_not_taken_one_a_turn():
    assert run(turns_to_accept_a_crowd()) < CROWD // 2


def test_a_long_turn_with_a_crowd_sheds_the_rest_and_the_next_turn_starts_afresh():
    async def two_turns():
        gate = Gate()
        gate.admit()
        time.sleep(0.3)
        for _ in range(199):
            gate.admit()
        with pytest.raises(Unavailable, match="overloaded"):
            gate.admit()
        await asyncio.sleep(0)
        gate.admit()

    run(two_turns())


def test_a_process_is_busy_while_many_agents_ask(monkeypatch):
    async def busy_after(requests, seconds):
        gate = Gate()
        monkeypatch.setattr("api.overload.monotonic", lambda: 100)
        for _ in range(requests // 10):
            for _ in range(10):
                gate.admit()
            await asyncio.sleep(0)
        monkeypatch.setattr("api.overload.monotonic", lambda: 100 + seconds)
        return gate.is_busy()

    loads = [(290, 0.5), (300, 0.5), (300, 2)]
    assert [run(busy_after(*load)) for load in loads] == [False, True, False]


def test_a_connection_that_falls_silent_is_closed():
    async def what_the_client_reads():
        config = Config(print, timeout_keep_alive=0.05, log_config=None, ws="none")
        ours, theirs = socket.socketpair()
        theirs.sendall(b"POST /v1/domains/d/context HTTP/1.1\r\nContent-Length: 2\r\n\r\n{")
        connection = Connection(config, ServerState(), {"quick": None})
        await asyncio.get_running_loop().connect_accepted_socket(lambda: connection, ours)
        with theirs:
            return await asyncio.to_thread(theirs.recv, 1)

    assert run(what_the_client_reads()) == b""
