"""Who is signed in to the web app. Only a hash of each session's token is stored."""

import hmac
import secrets
from datetime import timedelta

from cypher.statements import queries
from graph.access import FIRST_ADMIN, Principal
from graph.store.database import Database
from graph.store.keys import token_hash

LIFETIME = timedelta(hours=12)

_QUERIES = queries("people")


def start(database: Database, who: Principal, admin_token: str | None) -> str:
    token = secrets.token_urlsafe(32)
    database.rows(_QUERIES["sweep_sessions"])
    database.rows(
        _QUERIES["start_session"],
        hash=token_hash(token.encode()),
        principal=who.id,
        proof=_proof(token, admin_token) if who.id == FIRST_ADMIN.id else None,
        ms=LIFETIME // timedelta(milliseconds=1),
    )
    return token


def holder(database: Database, token: str, admin_token: str | None) -> Principal | None:
    """Read afresh each time, so that a revocation or a change of role holds at once."""
    for row in database.rows(_QUERIES["session"], hash=token_hash(token.encode())):
        if row["principal"]:
            return Principal(**row["principal"])
        if row["proof"] and row["proof"] == _proof(token, admin_token):
            return FIRST_ADMIN
    return None


def end(database: Database, token: str) -> None:
    database.rows(_QUERIES["end_session"], hash=token_hash(token.encode()))


def end_all_of(database: Database, id: str) -> None:
    database.rows(_QUERIES["end_sessions_of"], id=id)


def _proof(token: str, admin_token: str | None) -> str | None:
    """The first admin has no node to revoke, so their sessions end when the token changes."""
    return (
        hmac.digest(token.encode(), admin_token.encode(), "sha256").hex() if admin_token else None
    )
