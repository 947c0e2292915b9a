"""The .priorbench file: a zip archive of records and numbers."""

import io
import zipfile
import zlib
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from ..cascade.network import Cascade
from ..cascade.pool import Pool
from ..cascade.trainer import CascadeState, Phase
from ..data.split import Split
from ..data.table import Column, Table
from ..errors import InputError
from ..files import read_bytes, write_file
from ..rapture.engine import Engine
from ..rapture.trainer import RaptureState
from .codec import Decoder, Encoder
from .project import Project
from .study import CascadeStudy, RuleStudy

SUFFIX = ".priorbench"
FORMAT = "priorbench project"
VERSION = 1
MAX_NUMBERS = 1_500_000_000  # bytes, unpacked
MAX_RECORDS = 200_000_000


class _Header(msgspec.Struct):
    format: str
    version: int
    current: str = ""  # the id of the study on show


def write_project(path: Path, project: Project, current: str = "") -> None:
    encoder, content = Encoder(), io.BytesIO()
    encoder.encode(project)
    records = msgspec.json.encode(encoder.records)
    if len(records) > MAX_RECORDS or len(encoder.numbers) > MAX_NUMBERS:
        raise InputError(
            "The project is too large to be opened again. Remove old versions, or reset long runs.", file=str(path)
        )
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("format.json", msgspec.json.encode(_Header(FORMAT, VERSION, current)))
        archive.writestr("records.json", records)
        archive.writestr("numbers.bin", encoder.numbers)
    write_file(path, content.getvalue())


def _member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    if archive.getinfo(name).file_size > limit:
        raise ValueError(f"{name} unpacks to more than the limit of {limit:,} bytes")
    with archive.open(name) as member:
        return member.read(limit + 1)


def _fits(value: Any) -> bool:
    """Whether a value's parts agree. The compiled loops trust these shapes."""
    match value:
        case Column(cells=cells, values=values, certainty=certainty):
            coded = (
                cells.dtype.kind == "f"
                if values is None
                else cells.dtype.kind == "i" and bool(np.all((cells >= -1) & (cells < len(values))))
            )
            return cells.ndim == 1 and coded and (certainty is None or certainty.shape == cells.shape)
        case Table():
            return len({len(column.cells) for column in value.columns}) == 1 and value.whole is None
        case Split():
            return 0 <= value.share < 1 and value.seed >= 0
        case Engine():
            return (
                value.cf.shape == (len(value.network.base),)
                and value.cf.dtype == float
                and bool(np.all(np.abs(value.cf) <= 1))
            )
        case RaptureState():
            return value.epoch >= 0
        case Cascade():
            value.check()
        case Pool():
            return bool(value.groups) and all(0 < group.copies <= 1000 for group in value.groups)
        case CascadeState(phase=Phase.OUTPUT):
            return value.descent is not None and value.descent.shape == (4, *value.shape.weights.shape)
        case CascadeState(phase=Phase.INPUT):
            if value.contest is None or value.descent is None:
                return False
            pool, scores, best_scores, weights = value.contest
            shape = (len(pool.owners), value.shape.weights.shape[1])
            return (
                value.descent.shape == (4, *shape)
                and weights.shape == shape
                and scores.shape == best_scores.shape == (len(pool.names),)
            )
        case RuleStudy():
            return bool(value.frames) and all(isinstance(f.state, RaptureState) and f.prior for f in value.frames)
        case CascadeStudy():
            return bool(value.frames) and all(isinstance(frame.state, CascadeState) for frame in value.frames)
    return True


def read_project(path: Path) -> tuple[Project, str]:
    """The project, and the id of the study that was on show."""
    data = read_bytes(path, MAX_NUMBERS)
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        header = msgspec.json.decode(_member(archive, "format.json", 10_000), type=_Header)
        if header.format != FORMAT:
            raise ValueError(f"it says it is “{header.format}”")
        if header.version <= VERSION:
            decoder = Decoder(_member(archive, "numbers.bin", MAX_NUMBERS))
            for record in msgspec.json.decode(_member(archive, "records.json", MAX_RECORDS), type=list[dict[str, Any]]):
                decoder.add(record)
                if not _fits(decoder.values[-1]):
                    raise ValueError(f"the parts of a {record['is']} do not fit together")
            if not isinstance(project := decoder.values[-1], Project):
                raise ValueError("it holds no project")
            return project, header.current
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        ArithmeticError,
        EOFError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
        msgspec.MsgspecError,
    ) as error:
        raise InputError(
            f"This is not a priorbench project, or it is damaged: {str(error).rstrip('.')}.", file=str(path)
        ) from None
    raise InputError(
        f"It was saved by a newer priorbench (format {header.version}). Update priorbench to open it.", file=str(path)
    )
