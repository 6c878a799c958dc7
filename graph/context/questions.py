"""The facts to ask for, each with the values that it may take."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

import msgspec

from rules.cases import Facts
from rules.diagram import Needs
from rules.domain import TIME, Domain
from rules.tree import Tree, label

_WHOLE_SUBTREE = 50


def questions(domain: Domain, revision: int, needs: Needs, facts: Facts) -> bytes:
    """A JSON object with a member for each need."""
    members = []
    for name in needs:
        tree, given = domain.trees.get(name), facts.get(name)
        node = tree.code(str(given)) if tree and given is not None else None
        known_from = max(
            (r for r in domain.added.get(name, {}).values() if r <= revision), default=0
        )
        members.append(_question(domain, name, node, known_from))
    return b"{%b}" % b",".join(members)


@lru_cache(maxsize=4096)
def _question(domain: Domain, name: str, node: str | None, revision: int) -> bytes:
    question: dict[str, object] = {"kind": "instant" if name == TIME else domain.kinds[name]}
    if tree := domain.trees.get(name):
        # Names added later are left out, so that an answer at this revision never changes.
        later = {added for added, since in domain.added.get(name, {}).items() if since > revision}
        codes = list(islice(_below(tree, node, later), _WHOLE_SUBTREE + 1))
        if len(codes) > _WHOLE_SUBTREE:
            codes = [code for code in tree.children.get(node, ()) if code not in later]
        question["values"] = {
            code: label(
                code, [a for a in tree.values[code].aliases if a not in later], domain.language
            )
            for code in sorted(codes)
        }
    return msgspec.json.encode({name: question})[1:-1]


def _below(tree: Tree, node: str | None, later: set[str]) -> Iterator[str]:
    for child in tree.children.get(node, ()):
        if child not in later:
            yield child
            yield from _below(tree, child, later)
