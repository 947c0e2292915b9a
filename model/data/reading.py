"""From a sheet to a table: what is detected, and the options that correct it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import InputError, in_file
from ..words import count, fold, listing, suggestion
from .cells import MISSING, Cells, Type, decimal_marks, plain_numbers, type_column
from .formats import read_sheets
from .header import Body, find_body
from .roles import Expected, expand_sequence, guess_target, is_date, is_group, is_label, is_measurement, is_sequence
from .sheets import Sheet, error_cells, headings
from .table import Column, Role, Table

_NOTHING_EXPECTED = Expected()
_WORDS_OF_MISSING = {"null", "n/a"}  # values like any other where a file declares its categories


@dataclass(frozen=True)
class ReadOptions:
    """None, or nothing, leaves a choice to detection."""

    sheet: str | None = None
    header_line: int | None = None  # 0 for no header
    roles: Mapping[str, Role] = field(default_factory=dict)
    types: Mapping[str, Type] = field(default_factory=dict)
    missing: tuple[str, ...] = ()  # further marks for a missing cell
    decimal: str | None = None
    sequence_start: int | None = None
    labels: Mapping[str, str] = field(default_factory=dict)  # a label, and the conclusion that it stands for


@dataclass(frozen=True)
class Reading:
    table: Table
    columns: tuple[Column, ...]  # as the file has them, before sequences are expanded and labels mapped
    sheet: str
    header_line: int
    notes: tuple[str, ...]  # what the user should know about how it was read


def _choose_sheet(sheets: list[Sheet], name: str | None, expected: Expected) -> Sheet:
    if name is not None:
        for sheet in sheets:
            if fold(sheet.name) == fold(name):
                return sheet
        raise InputError(f"There is no sheet “{name}”. It has {listing([f'“{sheet.name}”' for sheet in sheets])}.")
    if not sheets:
        raise InputError("The workbook has no sheets.")

    def fit(sheet: Sheet) -> tuple[int, bool]:
        return len(expected.columns & headings([sheet])), sum(sum(map(bool, row)) > 1 for row in sheet.rows[:50]) > 2

    return max(sheets, key=fit)


def _check_names(chosen: Mapping[str, object], names: list[str]) -> None:
    known = set(map(fold, names))
    for name in chosen:
        if fold(name) not in known:
            hint = suggestion(name, names) or f" The columns are {listing(names, 12)}."
            raise InputError(f"There is no column “{name}”.{hint}")


def _typed(sheet: Sheet, body: Body, options: ReadOptions, expected: Expected, notes: list[str]) -> list[Column]:
    types: dict[str, Type | None] = dict.fromkeys(expected.categories, Type.CATEGORY)
    types |= {fold(column.name): column.type for column in sheet.declared if column.type}
    types |= {fold(name): type_ for name, type_ in options.types.items()}
    missing = MISSING | {mark.casefold() for mark in options.missing}
    proven = decimal_marks({cell.strip() for row in body.rows[:300] for cell in row} if sheet.separator else ())
    in_text = "." if not sheet.separator else proven.pop() if len(proven) == 1 else None
    columns = []
    for name, texts in zip(body.names, body.columns(), strict=True):
        commas = sheet.separator == ";" or any("," in text for text in texts[:300])
        decimal, type_ = options.decimal or in_text or (None if commas else "."), types.get(fold(name))
        plain = type_ != Type.CATEGORY and not options.missing
        if plain and decimal and (numbers := plain_numbers(texts, decimal)) is not None:
            columns.append(Column(name, numbers))
            continue
        marks = missing - _WORDS_OF_MISSING if sheet.declared and type_ == Type.CATEGORY else missing
        column, slips = type_column(Cells.of(name, texts), decimal, type_, marks)
        if name in body.unnamed and not column.known.any():
            continue
        notes += [
            f"Line {body.lines[row]}: “{texts[row].strip()}” under “{name}” is not a number, and counts as missing."
            for row in slips[:5]
        ]
        if len(slips) > 5:
            notes.append(f"{count(len(slips) - 5, 'more cell')} under “{name}” could not be read as numbers.")
        columns.append(column)
    return columns


def _roles(
    sheet: Sheet, body: Body, columns: list[Column], options: ReadOptions, expected: Expected
) -> dict[str, Role]:
    roles = {fold(name): role for name, role in options.roles.items()}
    for declared in sheet.declared:
        if declared.role and not (declared.role == Role.TARGET and Role.TARGET in roles.values()):
            roles.setdefault(fold(declared.name), declared.role)
    if Role.TARGET not in roles.values():
        free = [column for column in columns if fold(column.name) not in roles and not is_sequence(column)]
        if target := guess_target([c for c in free if c.name not in body.unnamed] or free, expected):
            roles[fold(target.name)] = Role.TARGET
    free = [column for column in columns if fold(column.name) not in roles]
    for column in free:
        if fold(column.name) in expected.columns or is_sequence(column):
            continue
        if is_date(column):
            roles[fold(column.name)] = Role.IGNORED
        elif len(free) > 1 and is_label(column, first=column is columns[0]):
            roles[fold(column.name)] = Role.LABEL
        elif column.name in body.unnamed or is_group(column):
            roles[fold(column.name)] = Role.IGNORED
    return roles


def map_labels(column: Column, labels: Mapping[str, str]) -> Column:
    """Rename classes. Those that get the same name become one."""
    if not labels:
        return column
    column = column.categorical
    names = {fold(label): name for label, name in labels.items()}
    renamed = [names.get(fold(value), value) for value in column.values or ()]
    mapped, _ = type_column(
        Cells(column.name, [*renamed, ""], column.codes % (len(renamed) + 1)), type_=Type.CATEGORY, missing=frozenset()
    )
    return replace(mapped, role=column.role)


def _finished(column: Column, options: ReadOptions, sequences: int, notes: list[str]) -> list[Column]:
    if column.role == Role.TARGET:
        if unlabelled := int((~column.known).sum()):
            notes.append(f"{count(unlabelled, 'case')} without a class will not be trained on or scored.")
        return [map_labels(column, options.labels)]
    if column.role != Role.INPUT or not is_sequence(column):
        return [column]
    positions = expand_sequence(column, options.sequence_start or 1, "p" if sequences == 1 else f"{column.name}:")
    notes.append(f"The sequence in “{column.name}” became the columns {positions[0].name} to {positions[-1].name}.")
    if len({len(value) for value in column.values or ()}) > 1:
        notes.append(f"The sequences in “{column.name}” differ in length. All are counted from their first base.")
    return positions


def interpret(
    sheets: list[Sheet], options: ReadOptions, expected: Expected = _NOTHING_EXPECTED, name: str = ""
) -> Reading:
    sheet = _choose_sheet(sheets, options.sheet, expected)
    body = find_body(sheet, options.header_line, expected.names)
    _check_names({**options.roles, **options.types}, body.names)
    notes = [f"The sheet “{sheet.name}” was read, of {len(sheets)}."] * (len(sheets) > 1) + body.notes
    if not (body.header_line or sheet.declared):
        notes.append(f"There is no header, so the columns are called {body.names[0]} to {body.names[-1]}.")
    if not sheet.separator and (errors := [where for _, where in error_cells(body.rows, body.lines)]):
        notes.append(f"Cells that hold an error count as missing: {listing(errors)}.")
    columns = _typed(sheet, body, options, expected, notes)
    roles = _roles(sheet, body, columns, options, expected)
    if sum(role == Role.TARGET for role in roles.values()) > 1:
        raise InputError("Only one column can be the class.")
    stated = {fold(name) for name, type_ in options.types.items() if type_ == Type.NUMBER}
    for index, column in enumerate(columns):
        role = roles.get(fold(column.name), Role.INPUT)
        coded = (
            role == Role.TARGET and column.numeric and fold(column.name) not in stated and not is_measurement(column)
        )
        columns[index] = replace(column.categorical if coded else column, role=role)
        if role in (Role.LABEL, Role.IGNORED) and fold(column.name) not in map(fold, options.roles):
            why = "has no heading" if column.name in body.unnamed else "names or numbers the cases"
            why = "holds dates" if is_date(column) else why
            notes.append(f"“{column.name}” {why}, and is not learned from.")
    sequences = sum(column.role == Role.INPUT and is_sequence(column) for column in columns)
    table = Table(tuple(each for column in columns for each in _finished(column, options, sequences, notes)), name)
    if len(table.by_name) < len(table.columns):
        raise InputError("A position of the sequence has the same name as another column. Rename that column.")
    if expected.labelled and table.target is None:
        raise InputError("No column is left to be the class. Choose one (on the command line, --target).")
    return Reading(table, tuple(columns), sheet.name, body.header_line, tuple(notes))


def read_table(path: Path, options: ReadOptions | None = None, expected: Expected = _NOTHING_EXPECTED) -> Reading:
    with in_file(path):
        return interpret(read_sheets(path), options or ReadOptions(), expected, path.stem)
