"""Files as grids of text, before anything is known about their columns."""

import csv
import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import IO

import python_calamine

from ..errors import InputError
from ..files import read_bytes
from ..progress import checkpoint
from ..words import exact, fold
from .cells import ERRORS, Type
from .table import Role

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_CELLS = 50_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 20_000
MAX_UNPACKED = 1_000_000_000
_SAMPLE_LINES = 60
_PART = 100_000  # bytes or characters, taken at once
_CELL = rb"([A-Z]{1,3})([0-9]{1,9})"
_DIMENSION = re.compile(rb'dimension ref="[A-Z0-9]+:' + _CELL)
_FILLED_CELL = re.compile(rb'c r="' + _CELL + rb'"[^<>/]*><(?!/)')


@dataclass(frozen=True)
class Declared:
    """A column as its file describes it."""

    name: str
    type: Type | None = None
    role: Role | None = None


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    rows: list[list[str]]
    lines: list[int]  # where each row stands in the file
    separator: str = ""  # of delimited text
    declared: list[Declared] = field(default_factory=list)

    def __post_init__(self) -> None:
        check_size(len(self.rows), max(map(len, self.rows), default=0))


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"The table is past the limit of {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells."
        )


def headings(sheets: list[Sheet]) -> frozenset[str]:
    """The folded texts that could be names of columns."""
    declared = {fold(column.name) for sheet in sheets for column in sheet.declared}
    return frozenset(declared | {fold(cell) for sheet in sheets for row in sheet.rows[:20] for cell in row})


def _letters(column: int) -> str:
    """A column's name in a spreadsheet, counting from 0."""
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def error_cells(rows: list[list[str]], lines: list[int]) -> Iterator[tuple[int, str]]:
    """The column of each cell that holds a spreadsheet's error, and words like `#REF! in C2`."""
    for row, line in zip(rows, lines, strict=True):
        if not ERRORS.isdisjoint(row):
            yield from ((i, f"{cell} in {_letters(i)}{line}") for i, cell in enumerate(row) if cell in ERRORS)


def _is_one_column(lines: list[str]) -> bool:
    """A lone heading over numbers with decimal commas."""
    numbers = [re.fullmatch(r"-?[0-9]+(,[0-9]+)?", line) for line in lines[1:]]
    return bool(numbers) and all(numbers) and not set(lines[0]) & set(",;\t|")


def _lines(text: str) -> Iterator[str]:
    """With their ends. A buffer of the whole would take four bytes a character, and hold up the other threads."""
    start = 0
    while start < len(text):
        checkpoint()
        end = text.find("\n", start + _PART) + 1 or len(text)
        yield from io.StringIO(text[start:end], newline="")
        start = end


def delimited(text: str, name: str = "", separator: str = "") -> Sheet:
    """CSV, TSV and their kin."""
    import clevercsv  # noqa: PLC0415 (slow to load, and only text tables need it)

    if stated := re.match(r'"?sep=(.)"?[,;]*\r?(?=\n)', text, re.IGNORECASE):
        separator, text = stated[1], text[stated.end() :]
    if "\0" in text:
        raise InputError("This is not text: it holds a NUL character.", line=text.count("\n", 0, text.index("\0")) + 1)
    sample = [line[:2000] for line in text[:500_000].splitlines()[:_SAMPLE_LINES] if line.strip()]
    if not separator and _is_one_column(sample):
        separator = ";"
    dialect = clevercsv.Detector().detect("\n".join(sample), delimiters=list(separator or ",;\t|"))
    separator = separator or (dialect.delimiter if dialect else ",")
    if not separator and len({len(line.split()) for line in sample}) == 1:
        separator, text = " ", "\n".join(line.strip() for line in text.splitlines())
    widest = max((line.count(separator or "\t") for line in text[:500_000].splitlines() if '"' not in line), default=0)
    check_size(text.count("\n"), widest if separator != " " else 0)  # before the cells take up memory
    quote = "'" if dialect and dialect.quotechar == "'" and '"' not in text else '"'
    reader = csv.reader(_lines(f"{text}\n\n"), delimiter=separator or "\t", quotechar=quote, skipinitialspace=True)
    rows, lines, line = [], [], 1
    try:
        for row in reader:
            if reader.line_num > line and any(cell.count(separator) >= 2 * len(row) for cell in row if "\n" in cell):
                raise InputError("A quotation mark is not closed.", line=line)
            rows.append(row)
            lines.append(line)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"The row cannot be read ({error}). Is a quotation mark not closed?", line=line) from None
    if rows[-1]:  # An open quote has swallowed the empty line that was added above.
        raise InputError("A quotation mark is not closed.", line=lines[-1])
    return Sheet(name, rows, lines, separator)


def _cell_text(cell: object) -> str:
    match cell:
        case float():
            return exact(float(f"{cell:.15g}"))
        case datetime.datetime() if cell.time() == datetime.time():
            return str(cell.date())
        case python_calamine.CellError():
            return cell.value if cell.value in ERRORS else "#VALUE!"
    return str(cell).replace("\0", "")


def _check_extent(part: IO[bytes]) -> None:
    """Of a sheet of an .xlsx file. The reader makes room for all up to the furthest cell before it can be asked."""
    text, rows, letters = part.read(_PART), 0, b""
    if stated := _DIMENSION.search(text):
        with suppress(InputError):  # It counts cells that have only a style too.
            return check_size(int(stated[2]), _column_count(stated[1]))
    while text:
        checkpoint()
        for column, row in _FILLED_CELL.findall(text):
            rows, letters = max(rows, int(row)), max(letters, column, key=_column_count)
        check_size(rows, _column_count(letters))
        text = (more := part.read(_PART)) and text[-200:] + more
    return None


@cache
def _column_count(letters: bytes) -> int:
    """Up to the column of this name."""
    return _column_count(letters[:-1]) * 26 + letters[-1] - ord("A") + 1 if letters else 0


def _check_package(package: zipfile.ZipFile) -> None:
    if sum(part.file_size for part in package.infolist()) > MAX_UNPACKED:
        raise InputError(f"The workbook unpacks to more than the limit of {MAX_UNPACKED // 10**6:,} MB.")
    for each in package.infolist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", each.filename) and each.compress_type <= zipfile.ZIP_DEFLATED:
            # Damage is for the reader to report.
            with suppress(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError), package.open(each) as part:
                _check_extent(part)


def workbook(path: Path) -> list[Sheet]:
    data = io.BytesIO(read_bytes(path))
    try:
        if zipfile.is_zipfile(data):
            _check_package(zipfile.ZipFile(data))
        data.seek(0)
        book = python_calamine.CalamineWorkbook.from_filelike(data)
        hidden_last = sorted(
            book.sheets_metadata, key=lambda sheet: sheet.visible != python_calamine.SheetVisibleEnum.Visible
        )
        pages = [book.get_sheet_by_name(sheet.name, load_merged_cells=False) for sheet in hidden_last]
        for last_row, last_column in (page.end for page in pages if page.end):
            check_size(last_row + 1, last_column + 1)
        grids = {page.name: page.to_python(skip_empty_area=False, preserve_errors=True) for page in pages}
    except (python_calamine.CalamineError, zipfile.BadZipFile, NotImplementedError, OSError, UnicodeError) as error:
        raise InputError(f"This is not a workbook that can be read ({error}).") from None
    return [
        Sheet(name, [list(map(_cell_text, row)) for row in grid], list(range(1, len(grid) + 1)))
        for name, grid in grids.items()
    ]
