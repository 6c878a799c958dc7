"""Which keys an admin may make, see and revoke."""

from graph.access import Grant, Principal
from graph.store import keys
from graph.store.database import Database
from graph.store.keys import IssuedKey, Key
from rules.errors import Forbidden, NotFound


def issue_key(database: Database, grant: Grant, admin: Principal) -> IssuedKey:
    if not admin.covers(grant):
        raise Forbidden(f"{admin.name} may grant access only to {', '.join(admin.domains or ())}")
    return keys.issue(database, grant)


def keys_managed_by(database: Database, admin: Principal) -> list[Key]:
    return [key for key in keys.all_keys(database) if admin.covers(key)]


def revoke_key(database: Database, id: str, admin: Principal) -> None:
    if all(key.id != id for key in keys_managed_by(database, admin)):
        raise NotFound(f"there is no key {id[:64]!r}")
    keys.revoke(database, id)
