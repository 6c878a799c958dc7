"""What places a text among its earlier and later versions, whichever is uploaded first."""

from datetime import date

from cypher.statements import queries
from graph.store.database import Reader, Transaction
from rules.model import Model

_QUERIES = queries("editions")


class Citation(Model):
    title: str
    articles: list[str] = []
    """As written. Empty for the whole text."""
    effective_from: date | None = None


class Edition(Model):
    is_titled: bool = True
    """False where the file's name stands in for a title, which then makes no namesakes."""
    is_consultation: bool = False
    place: str | None = None
    issued: date | None = None
    """When this wording was last amended or published."""
    repeals: list[Citation] = []


def of_document(reader: Reader, domain: str, id: str) -> Edition | None:
    stored = reader.value(_QUERIES["edition"], domain=domain, id=id)
    return Edition.model_validate_json(stored) if stored else None


def approve(transaction: Transaction, domain: str, document: str, instrument: str) -> None:
    transaction.rows(_QUERIES["approve"], domain=domain, id=document, instrument=instrument)


def approved(reader: Reader, domain: str) -> dict[str, Edition]:
    """By instrument. One that no upload made has none."""
    pairs = reader.value(_QUERIES["approved"], domain=domain)
    return {id: Edition.model_validate_json(stored) for id, stored in pairs}


def titles(reader: Reader, domain: str) -> dict[str, str]:
    """Of each instrument that is approved and not withdrawn."""
    return dict(reader.value(_QUERIES["titles"], domain=domain))


def articles(reader: Reader, domain: str, instrument: str) -> dict[str, str]:
    """Each of an instrument's rules, with its article's number as written."""
    rows = reader.rows(_QUERIES["articles"], domain=domain, instrument=instrument)
    return {row["id"]: row["article"] for row in rows}
