"""The labels and property names that the reader and the printer share."""

import re

from rules.model import Coexistence, Model, Override, RepealEnds

NOTES: dict[str, tuple[str, type[Model]]] = {
    "DroppedRepeal": ("drop_repeals", RepealEnds),
    "DroppedOverride": ("drop_overrides", Override),
    "BothApply": ("both_apply", Coexistence),
}
"""Labels of nodes that only name two entries, each with its list in the change set."""

ANY = "any"
"""The operator of a condition that names a dimension and asks nothing of it."""

_CONDITION_KEY = re.compile(rf"(.+?)[._](not_in|in|gte|gt|lte|lt|{ANY})", re.DOTALL)


def condition_key(dimension: str, operator: str) -> str:
    # A dot keeps `in` on a dimension "x_not" apart from `not_in` on "x".
    clashes = operator == "in" and dimension.endswith(("_not", ".not"))
    return f"{dimension}{'.' if clashes else '_'}{operator}"


def dimension_and_operator(key: str) -> tuple[str, str] | None:
    match = _CONDITION_KEY.fullmatch(key)
    return (match[1], match[2]) if match else None
