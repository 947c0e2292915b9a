"""Immutable values as JSON records and one block of numbers, with shared parts stored once.

Only the types in RECORDS are ever built, and every field is checked against its annotation.
"""

import dataclasses
import math
import types
import typing
from collections.abc import Mapping
from enum import Enum
from functools import cache
from typing import Any

import numpy as np

from ..cascade import inputs, network, pool, prototypes, rule_source
from ..cascade import trainer as cascade
from ..data import rough, seen, sketch, split, table, trace
from ..events import Event
from ..lbfgs import Search
from ..progress import checkpoint
from ..rapture import trainer as rapture
from ..rapture.engine import Engine
from ..rapture.network import Network
from ..rapture.objective import Descent, Tuning
from ..rules import syntax
from ..rules.parser import parse_rules
from . import dataset, project, study

# The names are part of the file format, as are the fields of these types.
RECORDS: dict[str, Any] = {
    "project": project.Project,
    "dataset": dataset.Dataset,
    "table": table.Table,
    "column": table.Column,
    "split": split.Split,
    "seen": seen.Seen,
    "trace": trace.Trace,
    "rough": rough.Rough,
    "sketch": sketch.Sketch,
    "event": Event,
    "frame": study.Frame,
    "rule study": study.RuleStudy,
    "prior": study.Prior,
    "draft": study.Draft,
    "place": study.Place,
    "rules": syntax.RuleBase,
    "term": syntax.Term,
    "test": syntax.Test,
    "not": syntax.Not,
    "network": Network,
    "engine": Engine,
    "scored": rapture.Scored,
    "rapture state": rapture.RaptureState,
    "rapture settings": rapture.RaptureSettings,
    "cascade study": study.CascadeStudy,
    "cascade state": cascade.CascadeState,
    "cascade settings": cascade.CascadeSettings,
    "plan": cascade.Plan,
    "search": Search,
    "descent": Descent,
    "tuning": Tuning,
    "contest": cascade.Contest,
    "cascade": network.Cascade,
    "unit": network.Unit,
    "input": inputs.Input,
    "rule source": rule_source.RuleSource,
    "prototypes": prototypes.Prototypes,
    "ruler": prototypes.Ruler,
    "pool": pool.Pool,
    "group": pool.Group,
}
_NAMES = {kind: name for name, kind in RECORDS.items()}
_DTYPES = {"<f4": np.float32, "<f8": np.float64, "<i8": np.int64, "<u8": np.uint64}


@cache
def _fields(kind: Any) -> dict[str, Any]:
    if kind is Network:
        return {"base": syntax.RuleBase, "class_terms": Mapping[str, syntax.Term]}
    hints = typing.get_type_hints(kind)
    return {name: hints[name] for name in getattr(kind, "_fields", None) or [f.name for f in dataclasses.fields(kind)]}


class Encoder:
    def __init__(self) -> None:
        self.records: list[dict[str, Any]] = []
        self.arrays: list[np.ndarray] = []  # of bytes, which follow each other in the block of numbers
        self.size = 0
        self._known: dict[int, tuple[object, dict[str, int]]] = {}

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, str | int):
            return value
        if isinstance(value, float):
            return value if math.isfinite(value) else str(value)
        if type(value) in _NAMES or isinstance(value, np.ndarray):
            if id(value) not in self._known:
                self.records.append(self._record(value))
                self._known[id(value)] = value, {"at": len(self.records) - 1}
            return self._known[id(value)][1]
        if isinstance(value, Mapping):
            return [[key, self.encode(each)] for key, each in value.items()]
        return [self.encode(each) for each in (sorted(value) if isinstance(value, frozenset) else value)]

    def _record(self, value: Any) -> dict[str, Any]:
        checkpoint()
        if isinstance(value, np.ndarray):
            dtype = "<i8" if value.dtype.kind == "i" else value.dtype.newbyteorder("<").str
            self.arrays.append(np.ascontiguousarray(value, dtype).reshape(-1).view(np.uint8))
            start, self.size = self.size, self.size + len(self.arrays[-1])
            return {"is": "array", "dtype": dtype, "shape": value.shape, "start": start}
        if isinstance(value, syntax.RuleBase):
            return {"is": "rules", "text": str(value)}
        name = _NAMES[type(value)]
        fields = {key: self.encode(getattr(value, key)) for key in _fields(RECORDS[name])}
        return {"is": name, **fields}


class Decoder:
    """Raises ValueError, TypeError or LookupError for anything that does not fit."""

    def __init__(self, numbers: memoryview) -> None:
        self.values: list[Any] = []
        self._numbers, self._used = numbers, 0

    def add(self, record: dict[str, Any]) -> None:
        checkpoint()
        name = record["is"]
        if name == "array":
            native, size = _DTYPES[record["dtype"]], math.prod(_checked(side, int) for side in record["shape"])
            array = np.frombuffer(self._numbers, record["dtype"], size, record["start"])
            self._used += array.nbytes
            if self._used > len(self._numbers):
                raise ValueError("its arrays overlap")
            self.values.append(array.astype(native).reshape(record["shape"]))
        elif name == "rules":
            self.values.append(parse_rules(record["text"]))
        else:
            hints = _fields(RECORDS[name])
            fields = {key: _reader(hints[key])(self, each) for key, each in record.items() if key != "is"}
            self.values.append(RECORDS[name](**fields))


Reader = typing.Callable[[Decoder, Any], Any]


@cache
def _reader(hint: Any) -> Reader:
    """The function that checks and builds a field of this type."""
    origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
    if isinstance(hint, typing.TypeVar):
        return _either([_reader(each) for each in hint.__constraints__])
    if origin in (types.UnionType, typing.Union):
        return _either([_reader(each) for each in sorted(arguments, key=lambda each: each is not types.NoneType)])
    if hasattr(origin, "__value__"):  # an alias made with `type`, as NDArray is from numpy 2.5
        return _reader(origin.__value__)
    if origin in _NAMES or origin is np.ndarray:
        return lambda decoder, value: _checked(decoder.values[abs(value["at"])], origin)
    if origin is Mapping:
        item = _reader(arguments[1])
        return lambda decoder, value: {_checked(key, str): item(decoder, each) for key, each in value}
    if origin in (tuple, frozenset):
        items = [_reader(each) for each in arguments if each is not ...]
        if len(items) == 1:
            return lambda decoder, value: origin(items[0](decoder, each) for each in _checked(value, list))
        return lambda decoder, value: tuple(item(decoder, each) for item, each in zip(items, value, strict=True))
    if origin is float:
        return lambda _, value: float(value)
    if isinstance(origin, type) and issubclass(origin, Enum):
        return lambda _, value: origin(value)
    return lambda _, value: _checked(value, origin)


def _either(readers: list[Reader]) -> Reader:
    def read(decoder: Decoder, value: Any) -> Any:
        for reader in readers[:-1]:
            try:
                return reader(decoder, value)
            except TypeError:
                continue
        return readers[-1](decoder, value)

    return read


def _checked(value: Any, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError("a field has the wrong type")
    return value
