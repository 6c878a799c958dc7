"""The draft language: a small subset of Cypher that is read into a change set and never run."""

from cypher.language.printing import show
from cypher.language.reading import parse

__all__ = ["parse", "show"]
