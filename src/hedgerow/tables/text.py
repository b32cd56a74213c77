"""From compressed or encoded bytes to a plain UTF-8 file."""

import codecs
import re
from collections.abc import Iterator
from importlib import import_module

import numpy as np

from hedgerow.errors import HedgerowError
from hedgerow.tables import limits
from hedgerow.tables.files import CHUNK_BYTES, File, Scratch, chunks, reading
from hedgerow.tables.parts import cause, quoted

COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz")
_COMPRESSIONS = {rb"\x1f\x8b": "gzip", rb"BZh\d1AY": "bz2", rb"\xfd7zXZ": "lzma"}
# Tables hold too few words to tell code pages apart: offered more, the detector takes a pound
# sign for a Polish or Serbian letter, and a degree sign for Chinese.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]
# The encoding is judged from this much, so that a huge file is not read twice.
_CHECKED_BYTES = 16 << 20
# Small enough to stay in the processor's cache.
_COUNTED_BYTES = 1 << 18
_LONE_RETURN = re.compile(rb"\r[^\n]")


def unpack(file: File, scratch: Scratch) -> File:
    """Return the file itself, or its content if it is compressed."""
    return scratch.keep_bytes(content(file), file.name) if _compression(file) else file


def content(file: File) -> Iterator[bytes]:
    """Yield a file's bytes in chunks of one size, unpacked if it is compressed."""
    if module := _compression(file):
        return _unpacked(file, module)
    return (file.read(start, CHUNK_BYTES) for start in range(0, file.size, CHUNK_BYTES))


def _compression(file: File) -> str | None:
    start = file.read(0, 8)
    return next((module for mark, module in _COMPRESSIONS.items() if re.match(mark, start)), None)


def _unpacked(file: File, module: str) -> Iterator[bytes]:
    size = 0
    try:
        with import_module(module).open(file.path) as stream:
            for chunk in chunks(stream):
                size += len(chunk)
                check_unpacked_size(file, size)
                yield chunk
    except HedgerowError:
        raise
    except Exception as error:  # The three modules share no base class for their errors.
        raise HedgerowError(
            f"{file.name} is damaged or cut short: {cause(error)}. Fetch or compress it again."
        ) from None


def check_unpacked_size(file: File, size: int) -> None:
    limit = max(limits.MAX_UNPACKED_BYTES, limits.MAX_UNPACKED_RATIO * file.size)
    if size > limit:
        raise HedgerowError(
            f"{file.name} unpacks to more than {limit:,} bytes, the limit for a file of its size. "
            "If that is as it should be, give the table as an uncompressed CSV file."
        )


def as_utf8(file: File, encoding: str | None, scratch: Scratch, notices: list[str]) -> File:
    """Return the file itself if polars can read it in place, or else a copy that it can."""
    if encoding is None and (foreign := _foreign_bytes(file)):
        from charset_normalizer import from_bytes

        # A table is full of signs that would count as noise in prose, hence the threshold.
        match = from_bytes(foreign, cp_isolation=_ENCODINGS, threshold=1.0).best()
        if match is None:
            raise HedgerowError(
                f"{file.name} is not a workbook, a Parquet file, or text in a usual encoding. "
                'If it is text, name its encoding, as in `encoding="cp1251"`.'
            )
        encoding = match.encoding
        if not match.bom:
            word = re.search(r"\w{0,20}[^\0-\x7f]+\w*", str(match))
            example = f", as in {quoted(word[0])}" if word else ""
            notices.append(
                f"Read {file.name} as {encoding} text{example}. Use `encoding` to change that."
            )
    encoding = codecs.lookup(encoding or "utf-8").name
    if encoding == "utf-8" and not _LONE_RETURN.search(file.read(0, 1 << 16)):
        return file
    return scratch.keep_bytes((text.encode() for text in _decoded(file, encoding)), file.name)


def _foreign_bytes(file: File) -> bytes:
    """Return the first chunk that is not plain UTF-8, if there is one."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    for start in range(0, min(file.size, _CHECKED_BYTES), CHUNK_BYTES):
        chunk = file.read(start, CHUNK_BYTES)
        try:
            if "\0" in decoder.decode(chunk, final=start + CHUNK_BYTES >= file.size):
                return chunk
        except UnicodeDecodeError:
            return chunk
    return b""


def _decoded(file: File, encoding: str) -> Iterator[str]:
    try:
        with reading(file.name), file.path.open(encoding=encoding) as stream:
            yield from chunks(stream)
    except UnicodeError:
        raise wrong_encoding(file.name, encoding) from None


def lines_of(file: File) -> Iterator[str]:
    """Yield the lines of a UTF-8 file, without their ends."""
    with file.unchanged(), file.path.open("rb") as stream:
        for number, line in enumerate(iter(lambda: stream.readline(limits.MAX_LINE_BYTES), b""), 1):
            if len(line) == limits.MAX_LINE_BYTES:
                raise line_too_long(file.name, number)
            yield decode(line, file.name, number).lstrip("\ufeff").rstrip("\r\n\x1a")


def decode(data: bytes, name: str, first_line: int) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = first_line + data.count(b"\n", 0, error.start)
        raise wrong_encoding(f"Line {line} of {name}", "UTF-8") from None


def count_in(data: bytes, character: str) -> int:
    """Like bytes.count, but several times as fast."""
    codes = np.frombuffer(data, np.uint8)
    return sum(
        int(np.count_nonzero(codes[start : start + _COUNTED_BYTES] == ord(character)))
        for start in range(0, len(codes), _COUNTED_BYTES)
    )


def wrong_encoding(what: str, encoding: str) -> HedgerowError:
    return HedgerowError(
        f'{what} is not {encoding} text. Name its encoding, as in `encoding="cp1252"`.'
    )


def line_too_long(name: str, line: int) -> HedgerowError:
    return HedgerowError(
        f"The row on line {line} of {name} is longer than the limit of "
        f"{limits.MAX_LINE_BYTES:,} bytes. Check for a missing line end or an unclosed quote."
    )
