"""The checks that need only a change set and the rules around it. One small function a check."""

from collections.abc import Iterable

from rules.checks import meaning, precedence, structure
from rules.findings import Finding
from rules.proposal import Proposal

_UNCOMPILABLE = ("bad_scope", "too_complex")


def structural_errors(proposal: Proposal) -> list[Finding]:
    return [finding for check in structure.CHECKS for finding in check(proposal)]


def compiles(findings: Iterable[Finding]) -> bool:
    """Whether a proposal with these findings has footprints that further checks can use."""
    return not any(finding.code in _UNCOMPILABLE for finding in findings)


def check(proposal: Proposal, now: int) -> list[Finding]:
    findings = structural_errors(proposal)
    if compiles(findings):
        findings += meaning.backdating(proposal, now)
        for each in (*meaning.CHECKS, *precedence.CHECKS):
            findings += each(proposal)
    return findings
