"""Turns every failure into an RFC 9457 problem document."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import Scope

from base.errors import InForceError, Invalid
from base.validation import described

_MEDIA_TYPE = "application/problem+json"
_DIFY = "/v1/dify/"
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    408: {"Connection": "close"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "1"},
}


class Problem(BaseModel):
    model_config = ConfigDict(extra="allow")

    type: str = "about:blank"
    title: str
    status: int
    detail: str


DOCUMENTED: dict[int | str, dict[str, Any]] = {
    status: {
        "description": description,
        "content": {_MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
    }
    for status, description in (("4XX", "Refused; `detail` says why."), (503, "Unavailable."))
}


def problem(error: InForceError, scope: Scope | None = None) -> Response:
    members = _dify_members(error, scope) if scope and scope["path"].startswith(_DIFY) else {}
    return _document(error.status, str(error), error.details | members)


def _dify_members(error: InForceError, scope: Scope) -> dict[str, object]:
    """Dify has codes for a malformed header, a refused key and an unknown knowledge base."""
    has_key = Headers(scope=scope).get("authorization", "").lower().startswith("bearer ")
    codes = {401: 1002 if has_key else 1001, 403: 1002, 404: 2001}
    return {"error_code": codes.get(error.status, error.status), "error_msg": str(error)}


def _document(
    status: int,
    detail: str,
    details: Mapping[str, object] | None = None,
    headers: Mapping[str, str] | None = None,
) -> Response:
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail="").model_dump()
    text = json.dumps({**(details or {}), **body, "detail": detail}, ensure_ascii=False)
    # A message may quote a lone surrogate from the request.
    content = text.encode(errors="replace")
    return Response(content, status, headers or _HEADERS.get(status), _MEDIA_TYPE)


def response_to(error: Exception, scope: Scope) -> Response:
    match error:
        case InForceError():
            return problem(error, scope)
        case RequestValidationError():
            return problem(described(error.errors()), scope)
        case HTTPException(__cause__=InForceError() as cause):
            return problem(cause, scope)
        case HTTPException(__cause__=RecursionError() | ValueError()):
            unreadable = Invalid("the body is not UTF-8 JSON, or is nested too deeply")
            return problem(unreadable, scope)
        case HTTPException():
            return _document(error.status_code, error.detail, headers=error.headers)
    return _document(500, "InForce failed; its log has the cause")


async def _handle(request: Request, error: Exception) -> Response:
    return response_to(error, request.scope)


def install(app: FastAPI) -> None:
    for kind in (InForceError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _handle)
