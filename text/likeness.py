"""How alike two texts are: the cosine of their sets of shingles, exactly or from sketches.

A shingle is six bytes of UTF-8, so two Chinese characters or about one English word. A sketch
adds each shingle, with a sign, into one of a few counters, which keeps cosines to within about
0.09. Sketches are stored at approval, so the way in which they are made must never change.
"""

from collections.abc import Sequence
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from text.normal_form import normalised

SKETCH_BYTES = 128

_SHINGLE_BYTES = 6
_MOST_CHARACTERS = 2_000
_BATCH = 500  # Texts at a time, which bounds the memory taken.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def shingles(texts: Sequence[str]) -> list[set[int]]:
    found: list[set[int]] = []
    for batch in _batches(texts):
        owners, hashes = _hashed(batch)
        bounds = np.searchsorted(owners, np.arange(1, len(batch)))
        found += [set(each.tolist()) for each in np.split(hashes, bounds)]
    return found


def likeness(first: set[int], second: set[int]) -> float:
    return len(first & second) / (sqrt(len(first) * len(second)) or 1)


def sketches(texts: Sequence[str]) -> list[bytes]:
    found: list[bytes] = []
    for batch in _batches(texts):
        owners, hashes = _hashed(batch)
        counters = owners * SKETCH_BYTES + (hashes >> 1) % SKETCH_BYTES
        sums = np.bincount(counters, (hashes & 1) * 2 - 1, len(batch) * SKETCH_BYTES)
        found += map(bytes, sums.clip(-127, 127).astype(np.int8).reshape(len(batch), -1))
    return found


def directions(packed: Sequence[bytes]) -> NDArray[np.float32]:
    """Returns a unit vector for each sketch. The dot product of two estimates their likeness."""
    rows = np.frombuffer(b"".join(packed), np.int8).reshape(-1, SKETCH_BYTES).astype(np.float32)
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows)).clip(min=1)[:, None]
    return rows


def _batches(texts: Sequence[str]) -> list[Sequence[str]]:
    return [texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH)]


def _hashed(texts: Sequence[str]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Returns each text's distinct shingles as 32-bit hashes, beside the index of the text."""
    padding = bytes(_SHINGLE_BYTES - 1)
    encoded = [_plain(text).encode() + padding for text in texts]
    joined = b"".join(encoded)
    data = np.frombuffer(joined, np.uint8)
    # These are where characters start.
    starts = np.flatnonzero((data != 0) & (data & 0xC0 != 0x80))
    windows = np.ndarray(len(joined), "<u8", joined + bytes(8), strides=(1,))[starts]
    mixed = (windows & np.uint64(256**_SHINGLE_BYTES - 1)) * _MIXER
    mixed = (mixed ^ mixed >> np.uint64(29)) * _MIXER >> np.uint64(32)
    owners = np.repeat(np.arange(len(texts)), list(map(len, encoded)))[starts]
    pairs = np.sort(owners << 32 | mixed.astype(np.int64))
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    return pairs >> 32, pairs & 0xFFFFFFFF


def _plain(text: str) -> str:
    """Returns the letters and digits of the text's start, normalised."""
    folded = normalised(text[:_MOST_CHARACTERS]).casefold()
    characters = np.frombuffer(folded.encode("utf-32-le", "surrogatepass"), "<U1")
    return characters[np.strings.isalnum(characters)].tobytes().decode("utf-32-le")
