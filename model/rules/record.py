"""The closing comment lines of a rule file, which record the cases that the rules were revised on."""

import base64
import re
import zlib

import msgspec

from ..data.seen import NOTHING_SEEN, Seen
from ..data.sketch import StoredSketch
from ..data.trace import StoredTrace
from ..errors import RuleError
from ..words import count

VERSION = 3
_WIDTH = 4000  # of a line, which must also fit a workbook's cell
_HEADING = "# Revised on {}. Keep the hashes below, so that no training case counts as held out."
_LINE = re.compile(r"\s*#\s?(?:Revised\son\s[0-9,]+\scases?\.\sKeep\sthe\shashes\b|seen:(.*))")
_DAMAGED = (
    "The record of the cases that these rules were revised on is damaged. Restore it from a copy, or delete its "
    "heading and its “#seen:” lines and then test the rules only on other cases."
)


class _Record(msgspec.Struct, omit_defaults=True):
    version: int = 2
    sketches: list[StoredSketch] = []
    keys: bytes = b""  # These two are from version 2.
    traces: list[StoredTrace] = []


class _Header(msgspec.Struct):
    version: int = 2


def record_lines(seen: Seen) -> list[str]:
    if not seen:
        return []
    data = msgspec.msgpack.encode(_Record(VERSION, seen.stored()))
    text = base64.b64encode(_checksum(data) + data).decode()
    heading = _HEADING.format(count(len(seen), "case"))
    return [heading, *(f"#seen: {text[start : start + _WIDTH]}" for start in range(0, len(text), _WIDTH))]


def with_record(text: str, seen: Seen) -> str:
    return "\n".join([*text.splitlines(), "", *record_lines(seen), ""]) if seen else text


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "little")


def _read(parts: list[str], line: int) -> Seen:
    try:
        data = base64.b64decode("".join(parts))
        if data[:4] != _checksum(data[4:]):
            raise ValueError
        if msgspec.msgpack.decode(data[4:], type=_Header).version <= VERSION:
            record = msgspec.msgpack.decode(data[4:], type=_Record)
            return Seen.restored(record.keys, record.traces, record.sketches)
    except (ValueError, RecursionError, msgspec.MsgspecError):
        raise RuleError(_DAMAGED, line=line) from None
    raise RuleError("These rules were revised by a newer priorbench. Update priorbench to open them.", line=line)


def split_record(text: str) -> tuple[str, Seen]:
    """The text without its records, and their cases. Every other line keeps its number."""
    lines = text.splitlines()
    records: list[tuple[list[str], int]] = []
    for index, line in enumerate(lines):
        if found := _LINE.match(line):
            if found[1] is None or not records:
                records.append(([], index + 1))
            records[-1][0].append((found[1] or "").strip())
            lines[index] = ""
    seen = NOTHING_SEEN.joined([_read(*record) for record in records])
    return "\n".join(lines).rstrip() + "\n" if records else text, seen
