"""Tests thousands of boxes against a request at once. A box is a number for each condition."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rules.cases import Cases
from rules.extents import LINES, Extent, Point, Stretch
from rules.resolver import Resolver
from rules.scopes import EVERYWHERE

Table = dict[str, NDArray[Any]]
"""Columns of one length, by name."""

_FAILS, _PASSES, _OPEN, _UNTRIED = range(-1, 3)
_MOST_TRIED = 2_000_000
_BYTES_AN_ARRAY = 400
_WHOLE_LINES = {(line.none, line.end) for line in LINES.values()}


def condition_column(dimension: str) -> str:
    """Names the column with the number of each box's condition on a dimension, or 0 for none."""
    return f"condition on {dimension}"


class _Lists:
    """The conditions on a tree or a prefix. The resolver tries each that a request meets."""

    def __init__(self, dimension: str, extents: Sequence[Extent]) -> None:
        self._dimension = dimension
        self._extents = extents
        self._tried: dict[Stretch, NDArray[np.int8]] = {}

    def outcomes(self, numbers: NDArray[Any], stretch: Stretch) -> NDArray[np.int8]:
        if (tried := self._tried.get(stretch)) is None:
            count = 1 + len(self._extents)
            if len(self._tried) * (count + _BYTES_AN_ARRAY) > _MOST_TRIED:
                self._tried = {}
            tried = np.full(count, _UNTRIED, np.int8)
            tried[0] = _PASSES
            self._tried[stretch] = tried
        outcomes = tried.take(numbers)
        if _UNTRIED not in outcomes.tobytes():  # This is quicker than any search of NumPy's.
            return outcomes
        clip = Resolver({self._dimension: stretch}).clip_boxes
        for number in distinct(numbers[outcomes == _UNTRIED]).tolist():
            left = clip((((self._dimension, self._extents[number - 1]),),))
            tried[number] = _PASSES if left is EVERYWHERE else _OPEN if left else _FAILS
        return tried.take(numbers)


class _Ranges:
    """The conditions on a number or a date. A request meets hundreds, but each is one stretch."""

    def __init__(self, extents: Sequence[Extent]) -> None:
        kind = type(extents[0][0])
        line = LINES["date" if kind is int else "number"]
        self._bounds = np.array([(line.none, line.end), *extents], kind)

    def outcomes(self, numbers: NDArray[Any], stretch: Stretch) -> NDArray[np.int8]:
        if len(self._bounds) < len(numbers):
            return _against(self._bounds, *stretch).take(numbers)
        return _against(self._bounds.take(numbers, axis=0), *stretch)


def _against(bounds: NDArray[Any], start: Point, stop: Point) -> NDArray[np.int8]:
    lows, highs = bounds.T
    outcomes: NDArray[np.int8] = ((start < lows) | (highs < stop)).view(np.int8)
    outcomes[(stop <= lows) | (highs <= start)] = _FAILS
    return outcomes


def is_listed(extents: Sequence[Extent]) -> bool:
    """Whether these are conditions on a tree or a prefix."""
    return isinstance(extents[0][0], str)


class Conditions:
    """Each dimension's distinct conditions, numbered from 1."""

    def __init__(self, conditions: Mapping[str, Sequence[Extent]]) -> None:
        self._bits: Any = np.int8 if len(conditions) < np.iinfo(np.int8).bits else np.int64
        """Narrow numbers are several times quicker, and few domains need wide ones."""
        self._dimensions = [
            (
                name,
                condition_column(name),
                _Lists(name, each) if is_listed(each) else _Ranges(each),
                self._bits(1 << place),
            )
            for place, (name, each) in enumerate(conditions.items())
        ]

    def undecided(self, boxes: Table, rows: NDArray[Any], cases: Cases) -> NDArray[Any]:
        """Returns for each row a bit mask of undecided dimensions, or a negative number if it
        fails.
        """
        undecided: NDArray[Any] = np.zeros(len(rows), self._bits)
        for name, column, conditions, bit in self._dimensions:
            numbers = boxes[column].take(rows)
            if name not in cases or cases[name] in _WHOLE_LINES:
                undecided |= (numbers > 0).view(np.int8) * bit
            else:
                undecided |= conditions.outcomes(numbers, cases[name]) * bit
        return undecided

    def named(self, bits: int) -> tuple[str, ...]:
        return tuple([each[0] for bit, each in enumerate(self._dimensions) if bits >> bit & 1])


def distinct(numbers: NDArray[Any]) -> NDArray[Any]:
    """Returns the same as `np.unique`, but several times faster on small arrays."""
    if numbers.min() == numbers.max():
        return numbers[:1]
    ordered = np.sort(numbers)
    return np.concatenate((ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]))
