"""The checks that need only a change set and the rules around it. One small function a check."""

from rules.checks import meaning, structure
from rules.findings import Finding
from rules.proposal import Proposal


def structural_errors(proposal: Proposal) -> list[Finding]:
    """With none of these, the proposal compiles."""
    return [finding for check in structure.CHECKS for finding in check(proposal)]


def check(proposal: Proposal, now: int) -> list[Finding]:
    return structural_errors(proposal) or [
        *meaning.backdating(proposal, now),
        *(finding for check in meaning.CHECKS for finding in check(proposal)),
    ]
