"""Compiles the loops of ranking to machine code, with Numba."""

import inspect
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

_unloaded: set[object] = set()
_subroutines: list[Callable[..., Any]] = []
_loading = Lock()


def kernel(function: Function) -> Function:
    """Compiles `function` at its first call, so a process that never ranks doesn't load Numba.

    The machine code is cached on disk until this package or the function's own file changes. A
    kernel releases the GIL, and can call only subroutines and the functions nested in it.
    """

    target: Callable[..., Any]

    def load_and_call(*arguments: object) -> Any:
        nonlocal target
        with _loading:
            if function in _unloaded:
                target, result = _first_call(function, arguments)
                _unloaded.remove(function)
                return result
        return target(*arguments)

    @wraps(function)
    def call(*arguments: object) -> Any:
        return target(*arguments)

    target = load_and_call
    _unloaded.add(function)
    return cast(Function, call)


def subroutine(function: Function) -> Function:
    """Lets kernels call `function`. It must be in this package, or in the kernel's own file."""
    _subroutines.append(function)
    return function


@subroutine
def bit_count(word: np.uint64) -> int:
    count = 0
    while word:  # The compiler makes one instruction of this loop.
        word &= word - np.uint64(1)
        count += 1
    return count


def are_loaded() -> bool:
    """Whether every kernel has been called. A first call takes from 0.1 s to several seconds."""
    return not _unloaded


def _first_call(
    function: Callable[..., Any], arguments: tuple[object, ...]
) -> tuple[Callable[..., Any], Any]:
    """Returns the compiled function, and its result."""
    from numba import extending, njit

    while _subroutines:
        extending.register_jitable(_subroutines.pop())
    # Numba names its cache after the function, and would not notice a change to another file.
    sources = [Path(inspect.getfile(function)), *sorted(Path(__file__).parent.glob("*.*"))]
    function.__qualname__ += f"_{zlib.crc32(b''.join(map(Path.read_bytes, sources))):08x}"
    # The cache may be unwritable, full or damaged. Any other fault is met again without it.
    with suppress(Exception):
        cached = njit(nogil=True, error_model="numpy", cache=True)(function)
        return cached, cached(*arguments)
    compiled = njit(nogil=True, error_model="numpy")(function)
    return compiled, compiled(*arguments)
