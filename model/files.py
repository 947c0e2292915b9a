"""Reading text, and writing files whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import chardet

from .errors import InputError

MAX_BYTES = 500_000_000
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1251", "cp932", "gb18030"]


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise InputError(f"The file is larger than the limit of {limit // 10**6} MB.", file=str(path))
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot be read: {error.strerror}.", file=str(path)) from error


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    data = read_bytes(path, limit)
    if data.isascii() and b"\0" not in data:  # Any other codec would hold the interpreter's lock for long.
        return data.decode("ascii")
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    try:
        return data.decode(str(encoding))
    except (UnicodeError, LookupError) as error:
        raise InputError("This is not a text file. Save it as UTF-8 text.", file=str(path)) from error


def write_file(path: Path, content: bytes | str) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that replaces `path` in one step, so that a crash or a full disk leaves the old file whole."""
    target = path.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.is_file():
            if not os.access(target, os.W_OK):
                raise InputError("Cannot be written: the file is read-only.", file=str(path))
            shutil.copymode(target, draft)
        elif target.exists():
            raise InputError("Cannot be written: it is a folder or a device, not a file.", file=str(path))
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot be written: {error.strerror}.", file=str(path)) from error
    finally:
        if draft.exists():
            draft.unlink()
