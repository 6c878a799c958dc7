"""The one door to the Neo4j driver."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import neo4j
from neo4j.exceptions import AuthError, DriverError, IncompleteCommit, Neo4jError

from graph.settings import Address
from graph.store.pulse import Pulse
from rules.errors import Unavailable

Row = dict[str, Any]

_ENDED_BY_THE_SERVER = ("Transaction.Terminated", "Transaction.LockClientStopped")


class Transaction:
    def __init__(self, runner: neo4j.Transaction | neo4j.Session) -> None:
        self._runner = runner

    def rows(self, query: str, /, **parameters: object) -> list[Row]:
        result = self._runner.run(query, parameters)
        keys = result.keys()
        return [dict(zip(keys, record, strict=True)) for record in result]

    def value(self, query: str, /, **parameters: object) -> Any:
        """The first column of the first row, or None if there is no row."""
        rows = self.rows(query, **parameters)
        return next(iter(rows[0].values())) if rows else None


class Database:
    """One Neo4j server or cluster. Make one in each process, after any fork."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self._driver = self._connect(address.uri)
        # Every session is a writer's, and so goes to a cluster's leader. But leaders change, and
        # bookmarks make the next one wait until it has all that this process has read or written.
        is_routed = address.uri.lower().startswith("neo4j")
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager() if is_routed else None
        self._pulse = Pulse(address.uri, self._answers, self._busy_sockets, self._hang_up)

    def rows(self, query: str, /, **parameters: object) -> list[Row]:
        """Runs one statement in a transaction of its own."""
        with self._session() as session:
            return Transaction(session).rows(query, **parameters)

    def value(self, query: str, /, **parameters: object) -> Any:
        with self._session() as session:
            return Transaction(session).value(query, **parameters)

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """Commits if the block ends normally, and otherwise leaves nothing."""
        with self._session() as session, session.begin_transaction() as transaction:
            yield Transaction(transaction)

    def plan(self, query: str, /, **parameters: object) -> Row:
        """Runs a statement, and gives its plan with the rows and database hits of each step."""
        with self._session() as session:
            return session.run("PROFILE " + query, parameters).consume().profile or {}

    def close(self) -> None:
        self._pulse.stop()
        self._driver.close()

    @contextmanager
    def _session(self) -> Iterator[neo4j.Session]:
        try:
            with (
                self._pulse.call(),
                self._driver.session(bookmark_manager=self._bookmarks) as session,
            ):
                yield session
        except AuthError as error:
            raise Unavailable("Neo4j refused the user name or password") from error
        except IncompleteCommit as error:
            message = "Neo4j was lost while committing, so either all was saved or nothing was"
            raise Unavailable(message) from error
        except DriverError as error:
            raise Unavailable("Neo4j can't be reached") from error
        except Neo4jError as error:
            if error.is_retryable() or (error.code or "").endswith(_ENDED_BY_THE_SERVER):
                raise Unavailable("Neo4j is busy; try again") from error
            raise

    def _connect(self, uri: str) -> neo4j.Driver:
        return neo4j.GraphDatabase.driver(
            uri,
            auth=(self._address.user, self._address.password.get_secret_value()),
            connection_timeout=3,
            connection_acquisition_timeout=5,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )

    def _answers(self, uri: str) -> bool:
        try:
            with suppress(Neo4jError), self._connect(uri) as driver:  # A refusal is an answer.
                driver.verify_connectivity()
        except Exception:  # The driver lets some of its inner errors through a handshake.
            return False
        return True

    def _busy_sockets(self) -> dict[str, list[socket.socket]]:
        """By server. The driver has no public way to interrupt a call; tests/faults guards this."""
        scheme = self._address.uri.partition(":")[0].lower().replace("neo4j", "bolt")
        pool: Any = self._driver._pool
        with pool.lock:
            return {
                f"{scheme}://{address}": busy
                for address, connections in pool.connections.items()
                if (busy := [each.socket._socket for each in connections if each.in_use])
            }

    def _hang_up(self, server: str) -> None:
        for each in self._busy_sockets().get(server, ()):
            with suppress(OSError):
                # Beneath TLS, whose state belongs to the thread that is reading.
                socket.socket.shutdown(each, socket.SHUT_RDWR)


Reader = Database | Transaction
