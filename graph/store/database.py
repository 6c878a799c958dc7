"""The one door to the Neo4j driver."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from graph.settings import Address
from rules.errors import Unavailable

Row = dict[str, Any]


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
        self._driver = neo4j.GraphDatabase.driver(
            address.uri,
            auth=(address.user, address.password.get_secret_value()),
            connection_timeout=3,
            connection_acquisition_timeout=5,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )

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
        self._driver.close()

    @contextmanager
    def _session(self) -> Iterator[neo4j.Session]:
        try:
            with self._driver.session() as session:
                yield session
        except AuthError as error:
            raise Unavailable("Neo4j refused the user name or password") from error
        except DriverError as error:
            raise Unavailable("Neo4j can't be reached") from error
        except Neo4jError as error:
            if error.is_retryable():
                raise Unavailable("Neo4j is busy; try again") from error
            raise


Reader = Database | Transaction
