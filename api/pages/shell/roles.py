"""Roles as parameter types, so that a page's signature shows who may see it."""

import hmac
from typing import Annotated, Any

from fastapi import Depends, Request

from api.pages.shell.visit import Visit
from graph.access import Role
from rules.errors import Forbidden, NotFound


async def _anyone(request: Request) -> Visit:
    return Visit(request)


async def _csrf_token(request: Request) -> str | None:
    """None where the method changes nothing."""
    if request.method in ("GET", "HEAD"):
        return None
    return request.headers.get("x-csrf-token") or str((await request.form()).get("csrf", ""))


def _at_least(role: Role) -> Any:
    def visitor(request: Request, token: Annotated[str | None, Depends(_csrf_token)]) -> Visit:
        visit, domain = Visit(request), request.path_params.get("domain")
        visit.who.require(role, domain)
        if token is not None and not hmac.compare_digest(token.encode(), visit.csrf_token.encode()):
            raise Forbidden("this form is out of date; load the page again")
        if domain is not None and domain not in visit.domains:
            raise NotFound(f"there is no domain {domain[:64]!r}")
        return visit

    return Depends(visitor)


Anyone = Annotated[Visit, Depends(_anyone)]
Auditor = Annotated[Visit, _at_least(Role.AUDITOR)]
Editor = Annotated[Visit, _at_least(Role.EDITOR)]
Reviewer = Annotated[Visit, _at_least(Role.REVIEWER)]
Admin = Annotated[Visit, _at_least(Role.ADMIN)]
