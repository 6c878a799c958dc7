import asyncio
import socket
from contextlib import ExitStack

from api.accepting import EagerLoop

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


def test_a_crowd_of_new_connections_is_not_taken_one_a_turn():
    with asyncio.Runner(loop_factory=EagerLoop) as runner:
        assert runner.run(turns_to_accept_a_crowd()) < CROWD // 2
