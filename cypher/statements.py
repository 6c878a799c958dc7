"""The store's fixed statements. Values reach them only as parameters."""

import re
from importlib.resources import files

_NAME = re.compile(r"^// name: (\w+)$", re.MULTILINE)
_BY_ID = re.compile(
    r"MATCH \((?P<node>\w*):(?P<label>Entry|Draft|Document)"
    r"(?P<rest> \{domain: \$domain, id: .*?\))(?=\s)"
)


def queries(file: str) -> dict[str, str]:
    """Returns the statements of `queries/FILE.cypher`, keyed by their `// name:` lines."""
    text = (files("cypher") / "queries" / f"{file}.cypher").read_text(encoding="utf-8")
    _, *parts = _NAME.split(_BY_ID.sub(_with_seek, text))
    return dict(zip(parts[::2], (body.strip().rstrip(";") for body in parts[1::2]), strict=True))


def _with_seek(match: re.Match[str]) -> str:
    """Makes a look-up by id use its index.

    While Neo4j takes an index to be empty, it may plan a scan of it for every id, and keep that
    plan as the store grows.
    """
    node, label = match["node"] or f"found{match.start()}", match["label"]
    return f"MATCH ({node}:{label}{match['rest']} USING INDEX SEEK {node}:{label}(domain, id)"


def migrations() -> dict[int, list[str]]:
    """Returns the statements of each `schema/NUMBER_NAME.cypher`, in order."""
    return {
        int(path.name.partition("_")[0]): [
            statement.strip()
            for statement in path.read_text(encoding="utf-8").split(";\n")
            if statement.strip()
        ]
        for path in sorted((files("cypher") / "schema").iterdir(), key=lambda path: path.name)
    }
