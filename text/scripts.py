"""Writes traditional Chinese in simplified characters, so that either finds the other."""

import re

from opencc import OpenCC

_convert = OpenCC("t2s").convert
_MAY_BE_HAN = re.compile("[^\x00-\u2e7f]")


class _Table(dict[int, str]):
    """A character converts alike in any context, so a query and a rule always agree."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        self[code] = _convert(character) if character.isalpha() else character
        return self[code]


_TABLE = _Table()


def simplified(text: str) -> str:
    return text if text.isascii() or not _MAY_BE_HAN.search(text) else text.translate(_TABLE)
