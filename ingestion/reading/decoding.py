"""Bytes to text."""

import chardet

from rules.errors import Invalid


def decode(data: bytes) -> str:
    encoding = chardet.detect(data, max_bytes=len(data), prefer_superset=True)["encoding"]
    if encoding is None:
        raise Invalid("the file is corrupt, or in a format that can't be read: it is not text")
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise Invalid(
            f"the file is corrupt: byte {error.start} is not {encoding} text; save it as UTF-8"
        ) from None
