"""From a text file's bytes to its text."""

import codecs
import re

from herdlib.errors import HerdError
from herdlib.progress import notice

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_CODE_FENCE = re.compile(r"\s*?```\w*[ \t]*(\n.*\n)```\s*", re.DOTALL)


def decode(name: str, data: bytes) -> str:
    """The text, with "\\n" line ends. Reads UTF-8, UTF-16, UTF-32 and Windows-1252."""
    encoding = _evident_encoding(data)
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        if encoding or not _is_windows_1252(data):
            line = data.count(b"\n", 0, error.start) + 1
            raise HerdError(
                f"{name}, line {line}: the encoding is damaged, mixed or unknown. "
                'Save the file as UTF-8 (in Excel, "CSV UTF-8").'
            ) from None
        notice(f"{name} is not UTF-8, so it was read as Windows-1252. Check its accents.")
        text = data.decode("cp1252")
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n").lstrip("\ufeff")
    fenced = _CODE_FENCE.fullmatch(text)  # as copied from a chat
    return fenced[1] if fenced else text


def _evident_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows as a zero beside most Latin letters.
    start = data[:200]
    for encoding, halves in (("utf-16-le", start[1::2]), ("utf-16-be", start[::2])):
        if halves.count(0) > len(halves) / 2:
            return encoding
    return None


def _is_windows_1252(data: bytes) -> bool:
    """Almost any bytes decode as Windows-1252, so rule out other scripts and damaged UTF-8."""
    if re.search(rb"[\x81\x8d\x8f\x90\x9d]|[\xc0-\xff]{4}|[\x80-\xff]{8}", data):
        return False
    as_utf8 = data.decode("utf-8", "replace")
    beyond_ascii = len(as_utf8) - len(as_utf8.encode("ascii", "ignore"))
    return 2 * as_utf8.count("\ufffd") > beyond_ascii
