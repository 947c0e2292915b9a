"""The file formats that describe their own columns: ARFF, Orange's .tab, and C4.5's .names with .data."""

import re
from dataclasses import replace
from pathlib import Path

from ..errors import InputError, in_file
from ..files import read_text
from ..words import fold
from .cells import Type
from .sheets import WORKBOOKS, Declared, Sheet, check_size, delimited, workbook
from .table import Role

SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".arff", ".names", ".data", ".test", *WORKBOOKS)
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ARFF_TOKEN = re.compile(rf"{_QUOTED}|[{{}},]|%.*|[^\s{{}},%]+")
_ORANGE_TYPES = {"d": Type.CATEGORY, "discrete": Type.CATEGORY, "c": Type.NUMBER, "continuous": Type.NUMBER}
_ORANGE_TEXTS = {"s", "string", "text", "t", "time"}
_ORANGE_ROLES = {"class": Role.TARGET, "meta": Role.LABEL, "ignore": Role.IGNORED, "weight": Role.IGNORED}


def read_sheets(path: Path) -> list[Sheet]:
    """The sheets of a workbook, or the one table of any other file."""
    suffix = path.suffix.lower()
    with in_file(path):
        if suffix in WORKBOOKS:
            return workbook(path)
        if suffix in (".names", ".data", ".test"):
            return [_c45(path)]
        text = read_text(path)
        if suffix == ".arff":
            return [_arff(text.replace("\0", ""))]
        return [_orange(delimited(text, separator="\t" if suffix in (".tab", ".tsv") and "\t" in text else ""))]


def _unquote(token: str) -> str:
    return re.sub(r"\\(.)", r"\1", token[1:-1]) if len(token) > 1 and token[0] == token[-1] in "'\"" else token


def _fields(tokens: list[str]) -> list[list[str]]:
    fields: list[list[str]] = [[]]
    for token in tokens:
        if token == ",":
            fields.append([])
        else:
            fields[-1].append(_unquote(token))
    return fields


def _arff_row(tokens: list[str], defaults: list[str]) -> list[str]:
    if tokens[0] != "{":
        cells = tokens[: tokens.index("{") - 1] if "{" in tokens else tokens  # A weight may follow in braces.
        row = [" ".join(field) for field in _fields(cells)] if "," in cells else list(map(_unquote, cells))
        if len(row) != len(defaults):
            raise InputError(f"The row has {len(row)} values, but {len(defaults)} attributes are declared.")
        return row
    row = defaults.copy()
    for index, *value in filter(None, _fields(tokens[1 : tokens.index("}") if "}" in tokens else None])):
        if not (index.isdecimal() and len(index) < 9 and int(index) < len(row)):
            raise InputError(f"“{index}” is not the number of an attribute.")
        row[int(index)] = " ".join(value)
    return row


def _arff(text: str) -> Sheet:
    declared, lines = [], []
    rows: list[list[str]] = []
    defaults: list[str] = []  # what a sparse row leaves out
    in_data = False
    for number, line in enumerate(text.splitlines(), start=1):
        tokens = [token for token in _ARFF_TOKEN.findall(line) if token[0] != "%"]
        if not tokens:
            continue
        if in_data:
            try:
                check_size(len(rows), len(defaults))
                rows.append(_arff_row(tokens, defaults))
            except InputError as error:
                raise InputError(error.cause, line=number) from None
            lines.append(number)
        elif tokens[0].lower() == "@attribute":
            kind = tokens[2].lower() if len(tokens) > 2 else ""
            if kind == "{" and len(tokens) > 3:
                declared.append(Declared(_unquote(tokens[1]), Type.CATEGORY))
                defaults.append(" ".join(_fields([token for token in tokens[3:] if token != "}"])[0]))
            elif kind in ("numeric", "real", "integer", "string", "date"):
                numeric = kind not in ("string", "date")
                declared.append(Declared(_unquote(tokens[1]), Type.NUMBER if numeric else None))
                defaults.append("0" if numeric else "")
            else:
                raise InputError("An attribute needs a name, and numeric, string, date or {values}.", line=number)
        else:
            in_data = tokens[0].lower() == "@data"
    if not (in_data and declared):
        raise InputError("An ARFF file needs @attribute lines and then @data.")
    return Sheet("", rows, lines, ",", declared)


def _orange_columns(rows: list[list[str]], separator: str) -> list[Declared]:
    """Empty unless the three rows are names, types and roles."""
    names, types, roles = ([*row, *[""] * len(rows[0])][: len(rows[0])] for row in rows)
    kinds = list(map(fold, types))
    flags = [[flag for flag in fold(cell).split() if "=" not in flag] for cell in roles]
    found = [[role for name, role in _ORANGE_ROLES.items() if {name, name[0]} & set(cell)] for cell in flags]
    named = [kind in _ORANGE_TYPES or kind in _ORANGE_TEXTS for kind in kinds]
    typed = all(known or not kind or " " in kind for known, kind in zip(named, kinds, strict=True))
    flagged = list(map(len, found)) == list(map(len, flags)) and not all(flags)
    if separator == "\t" and ["class"] in flags and sum(named) > len(named) / 2:  # Stray text does not hide them.
        typed = flagged = True
    if not (typed and flagged and (any(flags) or (any(named) and separator == "\t"))):
        return []
    return [
        Declared(name, _ORANGE_TYPES.get(kind), next(iter(role), Role.LABEL if kind in _ORANGE_TEXTS else None))
        for name, kind, role in zip(names, kinds, found, strict=True)
    ]


def _orange(sheet: Sheet) -> Sheet:
    """Orange's three header lines, if the sheet has them, below any title."""
    filled = [index for index, row in enumerate(sheet.rows[:12]) if "".join(row).strip()]
    for names, types, roles in zip(filled, filled[1:], filled[2:], strict=False):
        for last in (roles, types + 1):  # The line of roles may be empty.
            if declared := _orange_columns([sheet.rows[i] for i in (names, types, last)], sheet.separator):
                return replace(sheet, rows=sheet.rows[last + 1 :], lines=sheet.lines[last + 1 :], declared=declared)
        if len(sheet.rows[names]) > 2 and all(sheet.rows[names]):
            break
    return sheet


def _c45_columns(text: str) -> list[Declared]:
    """Empty where the file is prose, as most .names files are."""
    entries = "\n".join(line.partition("|")[0] for line in text.splitlines())
    first, *rest = [
        entry.strip().rstrip(".") for entry in re.sub(r",\s*\n", ",", entries).splitlines() if entry.strip()
    ] or [""]
    if ":" in first or not rest or not all(":" in entry for entry in rest):
        return []
    columns = []
    for entry in rest:
        name, kind = (part.strip() for part in entry.split(":", 1))
        role = (
            Role.TARGET if fold(name) == fold(first) else {"ignore": Role.IGNORED, "label": Role.LABEL}.get(fold(kind))
        )
        columns.append(Declared(name, Type.NUMBER if fold(kind) == "continuous" else Type.CATEGORY, role))
    has_class = any(column.role == Role.TARGET for column in columns)
    return columns if has_class else [*columns, Declared("class", Type.CATEGORY, Role.TARGET)]


def _c45(path: Path) -> Sheet:
    names = path if path.suffix.lower() == ".names" else path.with_suffix(".names")
    data = path.with_suffix(".data") if path == names else path
    if not data.exists() and path == names:
        raise InputError(f"A .names file only describes columns. The cases belong in {data.name}, beside it.")
    declared = _c45_columns(read_text(names)) if names.is_file() else []
    text = read_text(data)
    with in_file(data):
        return replace(
            delimited(re.sub(r"(?m)\|[^\r\n]*|\.[ \t]*(?=\r|$)", "", text) if declared else text), declared=declared
        )
