"""When two titles name the same text."""

import re
import unicodedata

EU_ACT = (
    r"(?:(?:Council|Commission) )?(?:(?:Implementing|Delegated|Framework) )?"
    r"(?P<kind>Regulation|Directive|Decision)s? (?:\([A-Za-z, ]{2,12}\) )?(?:No\.? ?)?"
    r"(?P<serial>\d{1,4}/\d{1,4})(?:/[A-Za-z]{2,7})?"
)
_NUMBERED = (
    re.compile(rf"(?:the )?{EU_ACT}", re.IGNORECASE),
    re.compile(r"(?P<kind>executive order|e\.? ?o\.?) (?:no\.? ?)?(?P<serial>\d{4,5})"),
)
_SERIAL = re.compile(r"(?:^|\(|no\.? ?)((?:sor/|s\.?i\.? )?\d{1,4}[/-]\d{1,4})(?:$|\))")
_WRAPPER = re.compile(r"关于(?:印发|发布|公布|颁布)[《〈<](.+)[》〉>]的(?:通知|公告)")
_EDITION = re.compile(
    r"\((?:\d{4}[^()]{0,14}|[^()]{0,14}(?:修[正订改]|[〔\[]\d{4}[〕\]]|\d号|征求意见)[^()]{0,8}"
    r"|试行|暂行|草案"
    r"|(?:as )?(?:amended|revised|revoked|repealed|consolidated|version|s\.?i\.?|sor/"
    r"|v\d)[^()]{0,30}"
    r"|(?:act )?(?:no\.? ?)?\d+(?:/| of )\d{4}|c\. ?\d+)\)"
)
_NOISE = re.compile(r"中华人民共和国|^the |\b(?:amended|revised) |\b(?:version |v)\d[\d.]*$|[\W_]")
_RECURRING = re.compile(r"关于(?:修改|废止|宣布).*决定$")


def title_key(title: str) -> str:
    """Equal for all editions of a text, and for the ways in which it is cited."""
    text = _folded(title)
    for pattern in _NUMBERED:
        if act := pattern.match(text):
            kind = "order" if act["kind"].startswith("e") else act["kind"]
            return f"{kind} {act['serial']}"
    if wrapped := _WRAPPER.search(text.replace(" ", "")):
        text = wrapped[1]
    return _NOISE.sub("", _EDITION.sub("", text).strip()) or text


def same_title(a: str, b: str) -> bool:
    """Wider than equal keys: a citation may leave out the issuer, or give a serial number alone."""
    short, long = sorted((title_key(a), title_key(b)), key=len)
    if not short or _RECURRING.search(short):  # Such decisions reuse one title for years.
        return False
    if short == long or (short.startswith("关于") and long.endswith(short)):
        return True
    for cited, full in ((_folded(a), _folded(b)), (_folded(b), _folded(a))):
        serial = _SERIAL.search(cited)
        is_bare = serial and re.fullmatch(r"(?:by-?law)?\W*", cited.replace(serial[0], ""))
        if serial and is_bare and serial[1] in _SERIAL.findall(full):
            return True
    return False


def _folded(title: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", title[:1000]).casefold().split())
