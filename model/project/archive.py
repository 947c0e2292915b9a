"""The .priorbench file: a zip archive of records and numbers."""

import io
import math
import zipfile
import zlib
from functools import reduce
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from ..arrays import Floats
from ..cascade.file import check_cascade
from ..cascade.network import Cascade
from ..cascade.pool import Pool
from ..cascade.prototypes import Prototypes
from ..cascade.trainer import CascadeSettings, CascadeState, Phase
from ..data.seen import Seen
from ..data.split import Split
from ..data.table import Column, Table
from ..data.trace import Trace
from ..errors import InputError
from ..files import read_bytes, replacing
from ..progress import checkpoint
from ..rapture.engine import Engine
from ..rapture.trainer import RaptureSettings, RaptureState
from ..rules.parser import parse_premise
from ..rules.printer import print_premise
from ..rules.syntax import Not, Test
from .codec import Decoder, Encoder
from .project import Project
from .study import CascadeStudy, RuleStudy

SUFFIX = ".priorbench"
FORMAT = "priorbench project"
VERSION = 3
MAX_NUMBERS = 1_500_000_000  # bytes, unpacked
MAX_RECORDS = 200_000_000
_PART = 4_000_000  # bytes read at once; a larger copy would hold up the other threads
_DAMAGE = (
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError, EOFError, RuntimeError),
    *(zipfile.BadZipFile, zlib.error, msgspec.MsgspecError),
)


class Origin(msgspec.Struct):
    """The file that the unsaved work in a recovery file belongs to."""

    path: bytes  # as the system spells it, which need not be UTF-8
    stamp: int | None  # when it was last written, in nanoseconds


class _Header(msgspec.Struct):
    format: str
    version: int
    current: str = ""  # the id of the study on show
    origin: Origin | None = None


def write_project(
    path: Path, project: Project, current: str = "", *, verify: bool = False, origin: Origin | None = None
) -> None:
    """With `verify`, a file that would not open again never replaces the old one."""
    encoder = Encoder()
    encoder.encode(project)
    records = msgspec.json.encode(encoder.records)
    if len(records) > MAX_RECORDS or encoder.size > MAX_NUMBERS:
        raise InputError(
            "The project is too large to be opened again. Remove old versions, or reset long runs.", file=str(path)
        )
    if verify:
        try:
            _decode(records, np.concatenate([np.empty(0, np.uint8), *encoder.arrays]).data)
        except _DAMAGE as error:
            raise InputError(f"The project would not open again: {error}", file=str(path)) from error
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("format.json", msgspec.json.encode(_Header(FORMAT, VERSION, current, origin)))
        archive.writestr("records.json", records)
        with archive.open("numbers.bin", "w") as member:
            for array in encoder.arrays:
                checkpoint()
                member.write(array.data)


def _member(archive: zipfile.ZipFile, name: str, limit: int) -> memoryview:
    info = archive.getinfo(name)
    if info.file_size > limit:
        raise ValueError(f"{name} unpacks to more than the limit of {limit:,} bytes")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # Only these unpack within a bound.
        raise ValueError(f"{name} is packed in an unknown way")
    content, size = np.empty(info.file_size, np.uint8).data, 0
    with archive.open(name) as member:
        while part := member.read(_PART):
            content[size : size + len(part)], size = part, size + len(part)
    return content[:size]


def _holds(weights: Floats | None, shape: tuple[int, ...]) -> bool:
    return weights is not None and weights.shape == shape and weights.dtype == np.float32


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
        case RaptureState() | CascadeState() if value.epoch < 0:
            return False
        case Cascade():
            check_cascade(value)
        case Prototypes():
            value.check()
        case Seen():
            return value.keys.ndim == 1 and value.keys.dtype == np.uint64
        case Test():
            return isinstance(parse_premise(print_premise(value)), Test)
        case Not():
            return isinstance(value.part, Test)
        case RaptureSettings():
            return value.seed >= 0 and math.isfinite(value.rate + value.decay)
        case CascadeSettings():
            return value.seed >= 0 and 0 < value.candidates <= 1000
        case Pool():
            return bool(value.groups) and all(0 < group.copies <= 1000 for group in value.groups)
        case CascadeState(phase=Phase.OUTPUT):
            return _holds(value.descent, (4, *value.shape.weights.shape))
        case CascadeState(phase=Phase.INPUT):
            if value.contest is None:
                return False
            pool, scores, best_scores, weights = value.contest
            shape = (len(pool.owners), value.shape.weights.shape[1])
            return (
                _holds(value.descent, (4, *shape))
                and _holds(weights, shape)
                and scores.shape == best_scores.shape == (len(pool.names),)
            )
        case RuleStudy():
            return bool(value.frames) and all(isinstance(f.state, RaptureState) and f.prior for f in value.frames)
        case CascadeStudy():
            return bool(value.frames) and all(isinstance(frame.state, CascadeState) for frame in value.frames)
    return True


def _decode(records: bytes | memoryview, numbers: memoryview) -> Project:
    decoder = Decoder(numbers)
    for record in msgspec.json.decode(records, type=list[dict[str, Any]]):
        decoder.add(record)
        if not _fits(decoder.values[-1]):
            raise ValueError(f"the parts of a {record['is']} do not fit together")
        if isinstance(value := decoder.values[-1], Trace) and not value.rough:  # from version 2
            decoder.values[-1] = reduce(Trace.renewed, (t for t in decoder.values if isinstance(t, Table)), value)
    if not isinstance(project := decoder.values[-1], Project):
        raise ValueError("it holds no project")
    return project


def read_project(path: Path) -> tuple[Project, str]:
    """The project, and the id of the study that was on show."""
    return read_with_origin(path)[:2]


def read_with_origin(path: Path) -> tuple[Project, str, Origin | None]:
    data = read_bytes(path, MAX_NUMBERS)
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        header = msgspec.json.decode(_member(archive, "format.json", 100_000), type=_Header)
        if header.format != FORMAT:
            raise ValueError(f"it says it is “{header.format}”")
        if header.version <= VERSION:
            records = _member(archive, "records.json", MAX_RECORDS)
            return _decode(records, _member(archive, "numbers.bin", MAX_NUMBERS)), header.current, header.origin
    except _DAMAGE as error:
        cause = f"This is not a priorbench project, or it is damaged: {str(error).rstrip('.')}."
    else:
        cause = f"It was saved by a newer priorbench (format {header.version}). Update priorbench to open it."
    raise InputError(cause, file=str(path))
