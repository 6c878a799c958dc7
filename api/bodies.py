"""Limits on the size of a request's body, enforced as it arrives."""

from starlette.datastructures import MutableHeaders
from starlette.types import Message, Receive, Scope

from ingestion.reading import MAX_BYTES as MAX_UPLOAD
from rules.errors import TooLarge

MAX_BODY = 1 << 20
MAX_DRAFT = 32 << 20
_FORM_OVERHEAD = 1 << 16
_DOMAINS = "/v1/domains/"


def assume_json(scope: Scope) -> None:
    """`curl -d` calls its body a form. With a bearer key there is no cross-site risk in this."""
    headers = MutableHeaders(scope=scope)
    if not _is_upload(headers):
        headers["content-type"] = "application/json"


def limited(scope: Scope, receive: Receive) -> Receive:
    headers = MutableHeaders(scope=scope)
    limit, seen = _limit(scope["path"], headers), 0

    def check(size: int) -> None:
        if size > limit:
            raise TooLarge(f"the body is over the limit of {limit >> 20} MB")

    async def counting() -> Message:
        nonlocal seen
        message = await receive()
        seen += len(message.get("body", b""))
        check(seen)
        return message

    check(int(headers.get("content-length", 0)))
    return counting


def replaying(first: Message, receive: Receive) -> Receive:
    waiting = [first]

    async def replay() -> Message:
        return waiting.pop() if waiting else await receive()

    return replay


def _is_upload(headers: MutableHeaders) -> bool:
    return headers.get("content-type", "").lower().startswith("multipart/")


def _limit(path: str, headers: MutableHeaders) -> int:
    if _is_upload(headers) and not path.endswith("/context"):
        return MAX_UPLOAD + _FORM_OVERHEAD
    is_domain = path.startswith(_DOMAINS) and path.count("/") == _DOMAINS.count("/")
    return MAX_DRAFT if is_domain or "/drafts" in path or path.endswith("/messages") else MAX_BODY
