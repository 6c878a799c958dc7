"""Checks tokens without a query for each request."""

import hmac
import time

from graph.access import FIRST_ADMIN, Principal
from graph.store.database import Database
from graph.store.keys import token_hash, valid_keys
from rules.errors import Unauthenticated, Unavailable


class Keyring:
    """Remembers the keys in use. `refresh` forgets those that have been revoked."""

    def __init__(self, database: Database, admin_token: str | None, max_stale: float) -> None:
        self._database = database
        self._admin_token = admin_token.encode() if admin_token else None
        self._max_stale = max_stale
        self._known: dict[bytes, tuple[Principal, float]] = {}

    @property
    def has_first_admin(self) -> bool:
        return self._admin_token is not None

    def recall(self, token: bytes) -> Principal | None:
        """Never blocks. None means that `authenticate` must be asked."""
        if known := self._known.get(token):
            principal, trusted_until = known
            return principal if time.monotonic() < trusted_until else None
        if self._admin_token and hmac.compare_digest(token, self._admin_token):
            return FIRST_ADMIN
        return None

    def authenticate(self, token: bytes) -> Principal:
        if not token:
            raise Unauthenticated("send a key, as Authorization: Bearer KEY")
        if principal := self.recall(token) or self._check([token]).get(token):
            return principal
        raise Unauthenticated("the key is unknown, revoked or expired")

    def refresh(self) -> None:
        try:
            if tokens := list(self._known):
                self._check(tokens)
        except Unavailable:
            pass  # Each key stays trusted for as long as stale answers may be served.

    def _check(self, tokens: list[bytes]) -> dict[bytes, Principal]:
        hashes = {token: token_hash(token) for token in tokens}
        keys = valid_keys(self._database, list(hashes.values()))
        trusted_until = time.monotonic() + max(self._max_stale, 1)
        for token, hashed in hashes.items():
            if hashed in keys:
                self._known[token] = keys[hashed], trusted_until
            else:
                self._known.pop(token, None)
        return {token: keys[hashed] for token, hashed in hashes.items() if hashed in keys}
