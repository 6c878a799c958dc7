"""Writes traditional Chinese in simplified characters, so that either finds the other."""

from opencc import OpenCC

_convert = OpenCC("t2s").convert


class _Table(dict[int, str]):
    """A character converts alike in any context, so a query and a rule always agree."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        self[code] = _convert(character) if character.isalpha() else character
        return self[code]


_TABLE = _Table()


def simplified(text: str) -> str:
    return text if text.isascii() else text.translate(_TABLE)
