"""Finding the header and the cases among a sheet's titles, blank rows and footnotes."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from ..errors import InputError
from ..words import count, fold, unused_name
from .cells import clean, is_missing, read_number
from .sheets import Sheet

_SAMPLE = 200
_TOTALS = {"total", "totals", "sum", "summe", "gesamt", "average", "mean", "grand total"}


@dataclass(frozen=True)
class Body:
    names: list[str]
    unnamed: set[str]  # columns that the header leaves blank
    rows: list[list[str]]  # all as wide as `names`
    lines: list[int]
    header_line: int  # 0 without a header
    notes: list[str]


def _reach(row: list[str]) -> int:
    """The number of cells up to the last that holds something."""
    end = len(row)
    while end and not row[end - 1].strip():
        end -= 1
    return end


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _number(cell: str) -> float | None:
    number = read_number(clean(cell))
    return read_number(clean(cell), ",") if number is None else number


def _is_header(first: list[str], rest: list[list[str]]) -> bool:
    """Each column votes: does its first cell look like the cells below it?"""
    rest = [row for row in rest if row != first]
    figures = [number for cell in first if (number := _number(cell)) is not None]
    counting = len(figures) > 2 and all(b - a == 1 for a, b in pairwise(figures)) and first not in rest
    votes = 0
    for index, cell in enumerate(first):
        below = [fold(row[index]) for row in rest if index < len(row) and not is_missing(row[index])]
        numbers = [number for text in below if (number := _number(text)) is not None]
        if is_missing(cell) or not below:
            continue
        if len(numbers) >= 0.8 * len(below):
            number, span = _number(cell), max(numbers) - min(numbers)
            far = number is not None and not min(numbers) - 3 * span - 1 <= number <= max(numbers) + 3 * span + 1
            if number is None:
                votes += 3
            elif counting and (far or len(figures) > 3 or any(each % 1 for each in numbers)):
                votes += 1
            else:
                votes -= 1
        elif fold(cell) in below:
            votes -= 2
        elif len(set(below)) <= 0.7 * len(below):
            votes += 1
    return votes > 0 or (votes == 0 and not figures)


def _first_full_row(rows: list[list[str]]) -> int:
    """Titles above a table fill fewer cells than its rows."""
    sample = [row for row in rows[:_SAMPLE] if _filled(row) > 1] or rows[:_SAMPLE]
    width = Counter(map(_reach, sample)).most_common(1)[0][0]
    usual = Counter(map(_filled, sample)).most_common(1)[0][0]
    for index, row in enumerate(rows[:_SAMPLE]):
        if row[0].startswith("#") and _filled(row) < usual:
            continue
        if (_reach(row) >= width and _filled(row) >= min(usual, max(2, usual / 2))) or _filled(row) >= max(
            3, usual - 1
        ):
            return index
    return 0


def _names(cells: list[str], width: int) -> tuple[list[str], set[str], list[str]]:
    names: dict[str, str] = {}
    unnamed, notes = set(), []
    for index, cell in enumerate([*map(clean, cells), *[""] * width][:width]):
        name = unused_name(cell or f"column{index + 1}", names)
        names[fold(name)] = name
        if not cell:
            unnamed.add(name)
        elif name != cell:
            notes.append(f"Two columns are called “{cell}”. The later one is now “{name}”.")
    return list(names.values()), unnamed, notes


def find_body(sheet: Sheet, header_line: int | None = None, expected: frozenset[str] = frozenset()) -> Body:
    """`header_line` is 0 for no header, and None to detect it. `expected` holds folded names that a header may have."""
    kept = [index for index, row in enumerate(sheet.rows) if _reach(row)]
    rows, lines = [sheet.rows[i] for i in kept], [sheet.lines[i] for i in kept]
    if not rows:
        raise InputError("There are no cases in it.")
    if header_line and header_line not in lines:
        raise InputError("The header cannot be here: the line is empty.", line=header_line)
    start = 0 if sheet.declared else lines.index(header_line) if header_line else _first_full_row(rows)
    notes = [
        f"Line {line} was skipped as a title: {_quote(row)}" for line, row in zip(lines, rows[:start], strict=False)
    ]
    if header_line is None:
        known = bool(expected & set(map(fold, rows[start])))
        headed = not sheet.declared and (known or _is_header(rows[start], rows[start + 1 : start + _SAMPLE]))
        header_line = lines[start] if headed else 0
    header = rows[start] if header_line else [column.name for column in sheet.declared]
    rows, lines = rows[start + bool(header_line) :], lines[start + bool(header_line) :]
    if not rows:
        raise InputError("There is a header, but there are no cases below it.")
    usual = Counter(map(len, rows[:_SAMPLE])).most_common(1)[0][0]
    if header_line and usual == len(header) + 1 and all(_reach(row) == usual for row in rows[:_SAMPLE]):
        if len({row[0] for row in rows}) == len(rows) and sheet.separator != ",":  # row names, as R writes them
            header = ["", *header]
    width = len(header) or usual
    names, unnamed, renamed = _names(header, width)
    body = Body(names, unnamed if header else set(), [], [], header_line, notes + renamed)
    _take_cases(body, rows, lines, header)
    return body


def _quote(row: list[str]) -> str:
    text = " ".join(filter(None, map(clean, row)))
    return f"“{text[:60]}{'…' * (len(text) > 60)}”."


def _take_cases(body: Body, rows: list[list[str]], lines: list[int], header: list[str]) -> None:
    width, short = len(body.names), []
    heading = [fold(cell) for cell in header[: _reach(header)]]
    lead = next((index for index, cell in enumerate(heading) if cell), 0)

    def repeats_header(row: list[str]) -> bool:
        return (
            bool(heading)
            and len(row) > lead
            and fold(row[lead]) == heading[lead]
            and list(map(fold, row[: _reach(row)])) == heading
        )

    def is_remark(row: list[str]) -> bool:
        """One cell of text where a case would have many."""
        return (
            width - lead > 1
            and _reach(row) <= lead + 1
            and _number(row[_reach(row) - 1]) is None
            and (len(row) < width or " " in row[lead].strip())
        )

    def is_total(row: list[str]) -> bool:
        return fold(row[0]).rstrip(":") in _TOTALS and sum(fold(other[0]) == fold(row[0]) for other in rows) == 1

    for index, (row, line) in enumerate(zip(rows, lines, strict=True)):
        if repeats_header(row):
            body.notes.append(f"Line {line} was skipped: it repeats the header.")
        elif is_remark(row) or row[0].startswith("# ") or (index >= len(rows) - 3 and is_total(row)):
            body.notes.append(f"Line {line} was skipped as a remark: {_quote(row)}")
        elif len(row) > width and _reach(row) > width:
            raise InputError(
                f"The row has {_reach(row)} cells, but the table has {count(width, 'column')}. "
                "Put a value that holds the separator in double quotes.",
                line=line,
            )
        else:
            short += [line] if len(row) < _reach(header) else []
            body.rows.append(row if len(row) == width else [*row, *[""] * width][:width])
            body.lines.append(line)
    if short:
        body.notes.append(
            f"{count(len(short), 'row')} ended early, first on line {short[0]}. The rest counts as missing."
        )
    if not body.rows:
        raise InputError("There are no cases in it.")
