"""Orders the rules that apply to a request by how well they answer its query."""

from graph.ranking.index import Selection, TextIndex, Wording

__all__ = ["Selection", "TextIndex", "Wording"]
