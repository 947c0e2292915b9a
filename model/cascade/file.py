"""The .cascade file: JSON, with every source inside it."""

from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from ..arrays import Floats
from ..data.seen import Seen
from ..data.sketch import StoredSketch
from ..data.trace import StoredTrace
from ..errors import InputError, in_file
from ..files import read_bytes, write_file
from ..rapture.engine import Engine
from ..rules.parser import parse_premise, parse_rules
from ..rules.printer import print_premise
from ..rules.syntax import Not, Setting, Test
from .inputs import FAR, Input
from .network import Cascade, Source, Unit
from .prototypes import Prototypes, Ruler
from .rule_source import RuleSource

FORMAT = "priorbench cascade"
VERSION = 3


class _Header(msgspec.Struct):
    format: str
    version: int


class _Input(msgspec.Struct, omit_defaults=True):
    mean: float
    scale: Annotated[float, msgspec.Meta(gt=0)]
    column: str = ""
    finding: str = ""
    reach: float = FAR


class _Unit(msgspec.Struct, omit_defaults=True):
    weights: list[list[float]]
    source: Annotated[int, msgspec.Meta(ge=0)] | None = None
    name: str = ""


class _Model(msgspec.Struct, tag_field="kind", kw_only=True, omit_defaults=True):
    name: str
    trained_on: str
    sketches: list[StoredSketch] = []
    seen: bytes = b""  # These two are from versions 1 and 2.
    traces: list[StoredTrace] = []


class _Rules(_Model, tag="rules"):
    rules: str


class _Cascade(_Model, tag="cascade"):
    target: str
    inputs: list[_Input]
    outputs: list[str]
    units: list[_Unit]
    weights: list[list[float]]
    scale: tuple[float, float] | None = None
    named: bool = True
    softmax: bool = False


class _Prototypes(msgspec.Struct, tag_field="kind", tag="prototypes"):
    trained_on: str
    inputs: list[_Input]
    outputs: list[str]
    labels: list[str]
    centres: list[list[float]]
    knots: list[list[float]]
    levels: list[list[float]]
    squared: bool
    weights: list[list[float]]


_Record = _Rules | _Cascade | _Prototypes


class _File(_Header):
    models: Annotated[list[_Record], msgspec.Meta(min_length=1)]


def _input_records(model: Source) -> list[_Input]:
    return [
        _Input(x.mean, x.scale, x.reads, "", x.reach)
        if isinstance(x.reads, str)
        else _Input(x.mean, x.scale, "", print_premise(x.reads))
        for x in model.inputs
    ]


def _record(model: Source, records: dict[Source, _Record]) -> int:
    """Each source is stored once, before those that hold it."""
    if model not in records:
        if isinstance(model, RuleSource):
            text = str(model.engine.base.with_setting(Setting("classes", model.outputs)))
            records[model] = _Rules(text, name=model.name, trained_on=model.trained_on, sketches=model.seen.stored())
        elif isinstance(model, Prototypes):
            records[model] = _Prototypes(
                model.trained_on,
                _input_records(model),
                list(model.outputs),
                list(model.labels),
                model.centres.tolist(),
                model.ruler.knots.tolist(),
                model.ruler.levels.tolist(),
                model.ruler.squared,
                model.weights.tolist(),
            )
        else:
            units = [
                _Unit(unit.weights.tolist(), _record(unit.source, records) if unit.source else None, unit.name)
                for unit in model.units
            ]
            weights = model.weights.tolist()
            records[model] = _Cascade(
                model.target,
                _input_records(model),
                list(model.outputs),
                units,
                weights,
                model.scale,
                model.named,
                model.softmax,
                name=model.name,
                trained_on=model.trained_on,
                sketches=model.seen.stored(),
            )
    return list(records).index(model)


def write_cascade(path: Path, cascade: Cascade) -> None:
    records: dict[Source, _Record] = {}
    _record(cascade, records)
    write_file(path, msgspec.json.encode(_File(FORMAT, VERSION, list(records.values()))))


def _input(record: _Input) -> Input:
    finding = parse_premise(record.finding) if record.finding else None
    if finding is not None and not isinstance(finding.part if isinstance(finding, Not) else finding, Test):
        raise ValueError("an input is not a single test")
    return Input(finding or record.column, record.mean, record.scale, record.reach)


def _weights(rows: list[list[float]]) -> Floats:
    return np.asarray(np.clip(np.array(rows, float), -1e30, 1e30), np.float32)


def check_cascade(cascade: Cascade) -> None:
    """Raises ValueError for a stored cascade that could not answer cases."""
    cascade.check()
    for weights in (cascade.weights, *(unit.weights for unit in cascade.units)):
        if weights.dtype != np.float32 or not np.isfinite(weights).all():
            raise ValueError("a weight is not a number in single precision")
    if not all(each.sound for each in cascade.inputs) or (cascade.scale and not cascade.scale[1] > 0):
        raise ValueError("a spread is not positive")


def _prototypes(record: _Prototypes) -> Prototypes:
    prototypes = Prototypes(
        tuple(map(_input, record.inputs)),
        tuple(record.outputs),
        _weights(record.centres),
        tuple(record.labels),
        Ruler(_weights(record.knots), _weights(record.levels), record.squared),
        _weights(record.weights),
        record.trained_on,
    )
    prototypes.check()
    return prototypes


def _model(record: _Record, earlier: list[Source]) -> Source:
    if isinstance(record, _Prototypes):
        return _prototypes(record)
    seen = Seen.restored(record.seen, record.traces, record.sketches)
    if isinstance(record, _Rules):
        return RuleSource(Engine.of(parse_rules(record.rules)), record.name, record.trained_on, seen)
    units = tuple(
        Unit(_weights(u.weights), None if u.source is None else earlier[u.source], u.name) for u in record.units
    )
    inputs, weights = tuple(map(_input, record.inputs)), _weights(record.weights)
    cascade = Cascade(
        inputs,
        tuple(record.outputs),
        weights,
        units,
        record.target,
        record.scale,
        record.name,
        record.trained_on,
        seen,
        record.named,
        record.softmax,
    )
    check_cascade(cascade)
    return cascade


def read_cascade(path: Path) -> Cascade:
    data = read_bytes(path).removeprefix(b"\xef\xbb\xbf")
    with in_file(path):
        try:
            header = msgspec.json.decode(data, type=_Header)
            if header.format != FORMAT:
                raise ValueError(f"it says it is “{header.format}”")
            if header.version <= VERSION:
                models: list[Source] = []
                for record in msgspec.json.decode(data, type=_File).models:
                    models.append(_model(record, models))
                if not isinstance(models[-1], Cascade):
                    raise ValueError("its last model is not a cascade")
                return models[-1]
        except (ValueError, IndexError, RecursionError, msgspec.MsgspecError) as error:
            raise InputError(f"This is not a cascade file, or it is damaged: {str(error).rstrip('.')}.") from None
        raise InputError(f"It was saved by a newer priorbench (format {header.version}). Update priorbench to open it.")
