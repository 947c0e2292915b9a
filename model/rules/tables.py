"""Rules in spreadsheets: a row per rule, or a matrix of classes by findings."""

from collections.abc import Iterator

from ..data.cells import clean, is_missing, read_number
from ..data.header import Body, find_body
from ..data.sheets import Sheet
from ..errors import InputError, RuleError
from ..words import as_number, as_truth, exact, fold
from .printer import print_line, print_premise, print_term, quote
from .syntax import Comment, Rule, RuleBase
from .textbook import as_written

_HEADINGS = {
    "if": ("if", "premise", "premises", "condition", "conditions", "antecedent", "evidence", "finding", "symptom"),
    "then": ("then", "conclusion", "consequent", "hypothesis", "class", "diagnosis", "disease"),
    "cf": ("cf", "cnf", "certainty", "certainty factor", "weight", "cf (%)", "cf %"),
    "mb": ("mb", "belief"),
    "md": ("md", "disbelief"),
    "id": ("id", "rule", "rule id"),
    "locked": ("locked",),
    "protected": ("protected",),
    "note": ("note", "notes", "comment"),
}


def _cf(cell: str, line: int, scale: int) -> float:
    number = read_number(cell) if "," not in cell else read_number(cell, ",")
    if number is None:
        raise RuleError(f"“{cell}” is not a certainty factor.", line=line)
    number /= 100 if cell.endswith("%") else scale
    if abs(number) > 1:
        hint = " If the scale is 100, state it (on the command line, --scale 100)." if scale == 1 else ""
        raise RuleError(f"The CF {cell} is outside −1 to 1.{hint}", line=line)
    return round(number, 12)


def _headings(row: list[str]) -> dict[str, int]:
    names = [fold(clean(cell)) for cell in row]
    places = {
        role: next((names.index(word) for word in words if word in names), -1) for role, words in _HEADINGS.items()
    }
    return {role: place for role, place in places.items() if place >= 0}


def _rule_rows(body: Body, scale: int) -> Iterator[tuple[int, str]]:
    places = _headings(body.names)
    conclusion = ""
    for line, row in zip(body.lines, body.rows, strict=True):
        cells = dict.fromkeys(_HEADINGS, "") | {role: clean(row[place]) for role, place in places.items()}
        if not (cells["if"] or cells["then"]) and cells["note"]:
            yield line, cells["note"]  # a comment or a setting
            continue
        conclusion = cells["then"] or conclusion  # Merged cells hold their text only once.
        if not (cells["if"] and conclusion):
            raise RuleError("A rule needs both its “if” and its “then”.", line=line)
        if cells["cf"] or not (cells["mb"] or cells["md"]):
            cf = _cf(cells["cf"], line, scale) if cells["cf"] else 1.0
        else:
            cf = round(_cf(cells["mb"] or "0", line, scale) - abs(_cf(cells["md"] or "0", line, scale)), 12)
        name = cells["id"] and quote(f"r{cells['id']}" if cells["id"].isdecimal() else cells["id"]) + ": "
        premise = cells["if"][3:] if cells["if"].casefold().startswith("if ") else cells["if"]
        start = "always" if fold(premise) == "always" else f"if {as_written(premise)} then"
        flags = "".join(f" {flag}" for flag in ("locked", "protected") if as_truth(cells[flag]))
        yield line, f"{name}{start} {as_written(conclusion, conclusion=True)} cf {exact(cf)}{flags} # {cells['note']}"


def _matrix(
    body: Body, scale: int, columns: frozenset[str], classes_in: str | None
) -> tuple[list[tuple[int, str]], str]:
    rows = [list(map(clean, row)) for row in body.rows]
    texts = [
        i
        for i in range(len(body.names))
        if all(row[i] and as_number(row[i].replace(",", ".").rstrip("%")) is None for row in rows)
    ]
    if not texts or texts[0] > 2:
        raise InputError("Rules need the columns if, then and cf (or MB and MD), or a matrix of classes by findings.")
    side = max(texts, key=lambda i: len(columns & {fold(row[i]) for row in rows}))
    across = [i for i in range(texts[0] + 1, len(body.names)) if i not in texts and body.names[i] not in body.unnamed]
    down_known = len(columns & {fold(row[side]) for row in rows})
    across_known = len(columns & {fold(body.names[i]) for i in across})
    if classes_in is None:
        corner = _headings([body.names[side]])
        by_size = "then" in corner or ("if" not in corner and len(rows) <= len(across))
        classes_in = "rows" if across_known > down_known or (across_known == down_known and by_size) else "columns"
    found = []
    for line, row in zip(body.lines, rows, strict=True):
        for i in across:
            if not is_missing(row[i]) and (cf := _cf(row[i], line, scale)):
                finding, name = (body.names[i], row[side]) if classes_in == "rows" else (row[side], body.names[i])
                premise = as_written(finding) if set(finding) & set("<=>") else quote(finding)
                found.append((line, f"if {premise} then {quote(name)} cf {exact(cf)}"))
    return found, f"The matrix was read with its classes in the {classes_in}."


def _headers(sheets: list[Sheet]) -> Iterator[tuple[Sheet, int, list[str]]]:
    """The rows that head a table with a row per rule."""
    for sheet in sheets:
        for line, row in zip(sheet.lines, sheet.rows[:30], strict=False):
            if {"if", "then"} <= set(_headings(row)):
                yield sheet, line, row


def has_rule_rows(sheets: list[Sheet]) -> bool:
    """Whether these are surely rules. Cases too may have the columns `symptom` and `diagnosis`."""
    return any(
        ({"cf", "mb"} & set(_headings(row)) and "weight" not in map(fold, row)) or "if" in map(fold, row)
        for _, _, row in _headers(sheets)
    )


def from_sheets(
    sheets: list[Sheet], scale: int, columns: frozenset[str], classes_in: str | None
) -> tuple[list[tuple[int, str]], list[str]]:
    """Statements with the lines that they came from, and notes. `columns` are the data's, and settle a matrix."""
    for sheet_, line, _ in _headers(sheets):
        body = find_body(sheet_, line)
        return list(_rule_rows(body, scale)), body.notes
    sheet = next((sheet for sheet in sheets if sum(sum(map(bool, row)) > 1 for row in sheet.rows) > 1), None)
    if sheet is None:
        raise InputError("There are no rules in it.")
    body = find_body(sheet)
    found, note = _matrix(body, scale, columns, classes_in)
    return found, [*body.notes, note]


def rule_rows(base: RuleBase) -> Iterator[list[str | float]]:
    """A row per rule. Comments and settings stand in the last column, so that reading it gives the same rules."""
    yield ["id", "if", "then", "cf", "locked", "protected", "note"]
    for line in base.lines:
        if isinstance(line, Rule):
            flags = ["yes" if flag else "" for flag in (line.locked, line.protected)]
            yield [line.id, print_premise(line.premise), print_term(line.conclusion), line.cf, *flags, line.note]
        elif line != Comment():
            yield ["", "", "", "", "", "", print_line(line)]
