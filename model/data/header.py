"""Finding the header and the cases among a sheet's titles, blank rows and footnotes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from ..errors import InputError
from ..words import count, fold, unused_name
from .cells import clean, is_missing, plain_numbers, read_number
from .sheets import Sheet

_SAMPLE = 200
_PREAMBLE = 10
_BLOCK = 256  # rows
_TOTALS = {"total", "totals", "sum", "summe", "gesamt", "average", "mean", "grand total"}


@dataclass(frozen=True)
class Body:
    names: list[str]
    unnamed: set[str]  # columns that the header leaves blank
    rows: list[list[str]]  # all as wide as `names`
    lines: list[int]
    header_line: int  # 0 without a header
    notes: list[str]

    def columns(self) -> Iterator[list[str]]:
        """Packed a block of rows at a time: a walk down a whole column would miss the cache at every cell."""
        blocks = [
            list(map("\0".join, zip(*self.rows[start : start + _BLOCK], strict=True)))
            for start in range(0, len(self.rows), _BLOCK)
        ]
        return ("\0".join(parts).split("\0") for parts in zip(*blocks, strict=True))


def _reach(row: list[str]) -> int:
    """The number of cells up to the last that holds something."""
    end = len(row)
    while end and not row[end - 1].strip():
        end -= 1
    return end


def _filled(row: list[str]) -> int:
    return sum(map(bool, map(str.strip, row)))


def _number(cell: str) -> float | None:
    number = read_number(clean(cell))
    return read_number(clean(cell), ",") if number is None else number


def _header_votes(first: list[str], rest: list[list[str]]) -> int:
    """Each column votes: does its first cell differ from the cells below it? At 0, nothing tells."""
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
    return votes or -bool(figures)


def _numeric_columns(rows: list[list[str]]) -> list[int]:
    """Judged by the later rows of a sample, which lie below any headings."""
    later = rows[:_SAMPLE][min(len(rows) // 2, _PREAMBLE) :]
    return [i for i, cells in enumerate(zip_longest(*later, fillvalue="")) if _is_numeric(cells)]


def _is_numeric(cells: Sequence[str]) -> bool:
    if plain_numbers(cells, ".") is not None:
        return True
    filled = [cell for cell in cells if not is_missing(cell)]
    return sum(_number(cell) is not None for cell in filled) > 0.8 * len(filled)


def _is_wording(rows: list[list[str]], index: int, numeric: list[int]) -> bool:
    """Whether a row has words where cases have numbers, and shares no value with the rows below."""
    cells = {i: fold(cell) for i, cell in enumerate(rows[index]) if not is_missing(cell)}
    figures = [_number(cells[i]) for i in numeric if i in cells]
    below = rows[index + 1 : _SAMPLE]
    return (
        bool(figures and below)
        and all(figure is None for figure in figures)
        and not any(cells.get(i) == fold(cell) for row in below if row != rows[index] for i, cell in enumerate(row))
    )


def _is_units(row: list[str], numeric: list[int]) -> bool:
    """Whether a row of wording speaks only of the numeric columns, or only in brackets."""
    filled = [i for i, cell in enumerate(row) if not is_missing(cell)]
    return set(filled) <= set(numeric) or all(row[i].strip()[0] in "([" for i in filled)


def _below_preamble(rows: list[list[str]], start: int, numeric: list[int], expected: frozenset[str]) -> int:
    """Lines like `Exported,today` can be as wide as the table. The header is then the last line of wording."""
    found = start
    for index in range(start + 1, min(start + _PREAMBLE, len(rows))):
        row = rows[index]
        if expected & set(map(fold, rows[found])) or row == rows[found]:
            break
        if _is_wording(rows, index, numeric) and not _is_units(row, numeric) and _filled(row) >= _filled(rows[found]):
            found = index
        elif all(_number(row[i]) is not None for i in numeric if i < len(row)):
            break
    return found


def _first_full_row(rows: list[list[str]]) -> int:
    """Titles above a table fill fewer cells than its rows."""
    sample = [row for row in rows[:_SAMPLE] if _filled(row) > 1] or rows[:_SAMPLE]
    width = Counter(map(_reach, sample)).most_common(1)[0][0]
    usual = Counter(map(_filled, sample)).most_common(1)[0][0]
    for index, row in enumerate(rows[:_SAMPLE]):
        if row[0].startswith("#") and _filled(row) < usual:
            continue
        spans = _reach(row) >= width and _filled(row) >= min(usual, max(2, usual / 2))
        if spans or _filled(row) >= max(3, usual - 1):
            return index
    return 0


def _naming_order(cells: list[str], spelled: frozenset[str]) -> list[int]:
    """From left to right. But headings that differ only in letter case get the names that a model knows them by."""
    alike: dict[str, list[int]] = {}
    for index in sorted(range(len(cells)), key=lambda i: (f"{cells[i]}-2" in spelled) - (cells[i] in spelled)):
        alike.setdefault(fold(cells[index]), []).append(index)
    turns = {name: iter(places) for name, places in alike.items()}
    return [next(turns[fold(cell)]) for cell in cells]


def _names(header: list[str], width: int, spelled: frozenset[str]) -> tuple[list[str], set[str], list[str]]:
    cells = [*map(clean, header), *[""] * width][:width]
    names, taken, notes = list(cells), set[str](), []
    for index in _naming_order(cells, spelled):
        name = names[index] = unused_name(cells[index] or f"column{index + 1}", taken)
        taken.add(fold(name))
        if cells[index] and name != cells[index]:
            notes.append(f"Two columns are called “{cells[index]}”. Column {index + 1} is now “{name}”.")
    return names, {name for name, cell in zip(names, cells, strict=True) if not cell}, notes


def find_body(sheet: Sheet, header_line: int | None = None, spelled: frozenset[str] = frozenset()) -> Body:
    """`header_line` is 0 for no header, and None to detect it. `spelled` holds names that a header may have."""
    expected = frozenset(map(fold, spelled))
    kept = [index for index, row in enumerate(sheet.rows) if _reach(row)]
    rows, lines = [sheet.rows[i] for i in kept], [sheet.lines[i] for i in kept]
    if not rows:
        raise InputError("There are no cases in it.")
    if header_line and header_line not in lines:
        raise InputError("The header cannot be here: the line is empty.", line=header_line)
    numeric, notes = _numeric_columns(rows), []
    if header_line is None and not sheet.declared:
        start = _below_preamble(rows, _first_full_row(rows), numeric, expected)
        known = (expected | {"class"}) & set(map(fold, rows[start]))
        votes = 1 if known else _header_votes(rows[start], rows[start + 1 : start + _SAMPLE])
        header_line = lines[start] if votes >= 0 else 0
        if not votes:
            notes.append(f"Line {header_line} was taken as the header. If it is a case, state that there is none.")
    else:
        start = lines.index(header_line) if header_line else 0 if sheet.declared else _first_full_row(rows)
    while not header_line and start and _is_sparse_case(rows[start - 1], rows[start:]):
        start -= 1
    notes += [f"Line {lines[i]} was skipped as a title: {_quote(rows[i])}" for i in range(start)]
    below = start + 1
    if header_line and below < len(rows) and _is_wording(rows, below, numeric) and _is_units(rows[below], numeric):
        notes.append(f"Line {lines.pop(below)} was skipped as units: {_quote(rows.pop(below))}")
    header = rows[start] if header_line else [column.name for column in sheet.declared]
    rows, lines = rows[start + bool(header_line) :], lines[start + bool(header_line) :]
    if not rows:
        raise InputError("There is a header, but there are no cases below it.")
    usual = Counter(map(len, rows[:_SAMPLE])).most_common(1)[0][0]
    one_more = usual == len(header) + 1 and all(_reach(row) == usual for row in rows[:_SAMPLE])
    if header_line and one_more and sheet.separator != "," and len({row[0] for row in rows}) == len(rows):
        header = ["", *header]  # row names, as R writes them
    width = len(header) or usual
    names, unnamed, renamed = _names(header, width, spelled)
    body = Body(names, unnamed if header else set(), [], [], header_line or 0, notes + renamed)
    _take_cases(body, rows, lines, header)
    return body


def _is_sparse_case(row: list[str], rest: list[list[str]]) -> bool:
    """Whether a nearly empty row holds only numbers, or values that other cases have too."""
    return len(row) == len(rest[0]) and all(
        is_missing(cell) or _number(cell) is not None or any(other[i : i + 1] == [cell] for other in rest[:_SAMPLE])
        for i, cell in enumerate(row)
    )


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

    full = [index for index, row in enumerate(rows) if _reach(row) > lead + 1]
    last_full, firsts = max(full, default=len(rows)), Counter(rows[index][lead].strip() for index in full)
    numbered = bool(_numeric_columns([[rows[index][lead]] for index in full[:_SAMPLE] if index < _SAMPLE]))

    def is_remark(index: int, row: list[str]) -> bool:
        """A ruled line, a comment, or one cell of text that cannot be a case with its other cells missing."""
        ruled = index == 0 and width > 1 and not "".join(row).strip("-–=: ")
        if ruled or (row[0].startswith("#") and len(row) < width):
            return True
        if width - lead < 2 or (reach := _reach(row)) > lead + 1:
            return False
        if (text := row[reach - 1].strip()) in firsts or is_missing(text):
            return False
        outside = index > last_full or (index + 1 < len(rows) and repeats_header(rows[index + 1]))
        prose = len(row) < width or " " in text
        return _number(text) is None and (numbered or text[0] == "#" or (outside and prose))

    def is_total(index: int, row: list[str]) -> bool:
        if index < len(rows) - 3 or (word := fold(row[0]).rstrip(":")) not in _TOTALS or firsts[row[0].strip()] > 1:
            return False
        return numbered or "total" in word or _filled(row) < _filled(rows[0])

    for index, (row, line) in enumerate(zip(rows, lines, strict=True)):
        if repeats_header(row):
            body.notes.append(f"Line {line} was skipped: it repeats the header.")
        elif is_remark(index, row) or is_total(index, row):
            body.notes.append(f"Line {line} was skipped as a remark: {_quote(row)}")
        elif len(row) > width and _reach(row) > width:
            raise InputError(
                f"The row has {_reach(row)} cells, but the table has {count(width, 'column')}. "
                "Put a value that holds the separator in double quotes.",
                line=line,
            )
        else:
            short += [line] if len(row) < len(heading) else []
            body.rows.append(row if len(row) == width else [*row, *[""] * width][:width])
            body.lines.append(line)
    if short:
        body.notes.append(
            f"{count(len(short), 'row')} ended early, first on line {short[0]}. The rest counts as missing."
        )
    if not body.rows:
        raise InputError("There are no cases in it.")
