"""Data frames and arrays as tables."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..words import fold
from .cells import Cells, Type, clean, type_column
from .table import Column, Role, Table


def _column(name: str, series: "pd.Series[Any]", categories: frozenset[str]) -> Column:
    if pd.api.types.is_numeric_dtype(series.dtype):
        numbers = series.to_numpy(float, na_value=np.nan)
        if np.isinf(numbers).any():
            raise InputError(f"The column “{name}” holds infinity.")
        return Column(name, numbers)
    codes, distinct = pd.factorize(series.astype(object), use_na_sentinel=False)
    texts = ["" if pd.isna(value) else clean(str(value)) for value in distinct]
    declared = Type.CATEGORY if fold(name) in categories or isinstance(series.dtype, pd.CategoricalDtype) else None
    column, slips = type_column(Cells(name, texts, codes), type_=declared)
    if slips:
        raise InputError(f"The column “{name}” holds numbers, and also “{series.iloc[slips[0]]}”.")
    return column


def table_from_frame(frame: Any, target: Column | None = None, categories: frozenset[str] = frozenset()) -> Table:
    """The columns of an array are named x0, x1 and so on. Text in the columns `categories` is never read as numbers."""
    frame = pd.DataFrame(frame)
    named = all(isinstance(name, str) for name in frame.columns)
    names = [str(name) if named else f"x{i}" for i, name in enumerate(frame.columns)]
    if len({fold(name) for name in names}) < len(names):
        raise InputError("Two columns have the same name, apart from letter case and spaces.")
    columns = [_column(name, series, categories) for name, (_, series) in zip(names, frame.items(), strict=True)]
    if target is not None:
        columns.append(replace(target, role=Role.TARGET))
    return Table(tuple(columns), named=named)
