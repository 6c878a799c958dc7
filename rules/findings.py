"""What the rule engine has to say about a draft."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from rules.model import Model


class Finding(Model):
    severity: Literal["error", "warning"] = Field(description="An error blocks approval.")
    code: str
    message: str
    suggestion: str
    place: str | None = Field(None, description="The id of the rule or instrument concerned.")
    others: list[str] = Field([], description="Further ids concerned, such as an edge's other end.")


def error(
    code: str, place: str | None, message: str, suggestion: str, others: Iterable[str] = ()
) -> Finding:
    return Finding(
        severity="error",
        code=code,
        place=place,
        message=message,
        suggestion=suggestion,
        others=list(others),
    )


def warning(
    code: str, place: str | None, message: str, suggestion: str, others: Iterable[str] = ()
) -> Finding:
    return error(code, place, message, suggestion, others).model_copy(
        update={"severity": "warning"}
    )


def errors_in(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]
