"""From a path to a table. The content decides the format, since extensions are often wrong."""

import difflib
import io
import re
import zipfile
import zlib
from pathlib import Path

import chardet

from herdlib.base.progress import notice
from herdlib.errors import HerdError
from herdlib.tables.delimited import read_delimited
from herdlib.tables.frames import read_parquet
from herdlib.tables.json_records import RecordFinder, read_json
from herdlib.tables.limits import MAX_BYTES, check_bytes
from herdlib.tables.table import HeaderTest, Table
from herdlib.tables.workbook import read_workbook

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", *JSON_SUFFIXES)
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    b"\x1f\x8b": "compressed with gzip",
    b"%PDF": "a PDF",
    **{bytes([0x80, protocol]): "a pickle" for protocol in range(2, 6)},
    b"version https://git-lfs": "a Git LFS pointer in place of the data",
}
_ZIP = b"PK\x03\x04"
_JSON_START = re.compile(r'\s*(\[\s*)*\{\s*"')
_CODE_FENCE = re.compile(r"\s*?```\w*[ \t]*(\n.*\n)```\s*", re.DOTALL)


def read_table(path: Path, is_header: HeaderTest, find: RecordFinder | None = None) -> Table:
    """The table in a CSV, TSV, JSON, JSON Lines, xlsx or Parquet file.

    `is_header` picks the header out from titles, and the table out from other sheets. If nothing
    passes it, the result has the likeliest columns, for the caller to say what they lack.
    `find` picks the records out of JSON, for a caller that knows its shapes.
    """
    name, data = str(path), read_bytes(path)
    if data.startswith(_ZIP) and (inside := _unzipped(name, data)):
        path, data = inside
    if data.startswith(_ZIP):
        return read_workbook(name, data, is_header)
    if data.startswith(b"PAR1"):
        return read_parquet(name, data)
    for start, kind in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise HerdError(f"{name} is {kind}. Give a CSV, TSV, JSON, xlsx or Parquet file.")
    # Files joined end to end keep their byte-order marks, and text from a chat keeps its fence.
    text = decode(name, data).replace("\n\ufeff", "\n")
    if fenced := _CODE_FENCE.fullmatch(text):
        text = fenced[1]
    if path.suffix.lower() in JSON_SUFFIXES or _JSON_START.match(text):
        return read_json(name, text, is_header, find)
    return read_delimited(name, text, is_header)


def _unzipped(name: str, data: bytes) -> tuple[Path, bytes] | None:
    """The one table in a zip, as Google Forms sends it. None for a workbook, which is a zip too."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                return None
            files = [(Path(x.filename), x) for x in archive.infolist()]
            tables = [x for x in files if x[0].suffix.lower() in SUFFIXES and x[0].name[0] != "."]
            if len(tables) != 1:
                raise HerdError(
                    f"{name} is a zip of {len(tables)} tables. Unpack it, and name one."
                )
            [(path, member)] = tables
            check_bytes(name, member.file_size, "unpacks to")
            with archive.open(member) as file:
                return path, file.read(member.file_size)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError):
        raise HerdError(
            f"{name} is damaged, or has a password. Download or save it again."
        ) from None


def decode(name: str, data: bytes) -> str:
    """A text file's text, with "\\n" line ends."""
    found = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=MAX_BYTES)
    encoding = found["encoding"] or "utf-8"  # chardet takes a terminal's colour codes for binary
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        raise HerdError(
            f'{name} is damaged, or is not text. Save it as UTF-8 (in Excel, "CSV UTF-8").'
        ) from None
    if not encoding.lower().startswith(("utf", "ascii")):
        notice(f"{name} was read as {encoding}. If its accents look wrong, save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: Path) -> bytes:
    """A file's bytes, if it is within the size limit."""
    try:
        if path.is_dir():
            raise HerdError(f"{path} is a folder. Name one file in it.")
        check_bytes(str(path), path.stat().st_size)
        with path.open("rb") as file:
            # A pipe states no size, so stop reading it at the limit.
            data = file.read() if path.is_file() else file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        nearest = difflib.get_close_matches(
            path.name, [p.name for p in path.parent.glob("*.*")], 1, 0.8
        )
        hint = f"Did you mean {path.with_name(nearest[0])}?" if nearest else "Check the path."
        raise HerdError(f"There is no file {path}. {hint}") from None
    except (OSError, ValueError) as error:
        raise HerdError(
            f"Cannot read {path}: {getattr(error, 'strerror', error)}. "
            "Check the path, and close any program that has the file open."
        ) from None
    check_bytes(str(path), len(data))
    return data
