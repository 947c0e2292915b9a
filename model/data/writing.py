"""Tables out, as CSV or a workbook, with users' text kept as text."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..files import write_file
from ..scoring import Predictions
from ..words import as_number, exact
from .table import Role

Row = Sequence[str | float]


def _inert(cell: str | float) -> str:
    """A spreadsheet would run a cell like =1+1. The apostrophe stops that, and reading takes it off again."""
    if not isinstance(cell, str):
        return "" if cell != cell else exact(cell)
    return f"'{cell}" if len(cell) > 1 and cell[0] in "=+-@\t\r" and as_number(cell) is None else cell


def csv_text(rows: Iterable[Row]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def write_table(path: Path, rows: Iterable[Row]) -> None:
    """A workbook for a name that ends in .xlsx, and otherwise CSV."""
    if path.suffix.lower() != ".xlsx":
        text = csv_text(rows)
        write_file(path, text if text.isascii() else f"\ufeff{text}")  # Excel needs the mark to see UTF-8.
        return
    import xlsxwriter  # noqa: PLC0415 (rarely needed)

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for down, row in enumerate(rows):
            for across, cell in enumerate(row):
                if cell == cell:
                    (sheet.write_string if isinstance(cell, str) else sheet.write_number)(down, across, cell)
        sheet.freeze_panes(1, 0)
    write_file(path, content.getvalue())


def prediction_rows(predictions: Predictions, *, names: bool = False) -> Iterator[Row]:
    """`prediction`, then a score for each class. With `names`, the cases' own labels follow."""
    labels = predictions.table.having(Role.LABEL) if names else ()
    classes = () if predictions.choice is None else predictions.classes
    yield ["prediction", *classes, *(column.name for column in labels)]
    for row, scores in enumerate(predictions.scores.T.round(10).tolist()):
        answer = [predictions.answer(row), *scores] if classes else scores
        yield [*answer, *(column.text(row) for column in labels)]
