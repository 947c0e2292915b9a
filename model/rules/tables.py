"""Rules in spreadsheets: a row per rule, or a matrix of classes by findings."""

import re
from collections.abc import Collection, Iterator

from ..data.cells import clean, is_missing, read_number
from ..data.header import Body, find_body
from ..data.sheets import Sheet, error_cells
from ..errors import InputError, RuleError
from ..words import as_truth, exact, fold, listing
from .printer import print_line, print_premise, print_term, quote
from .syntax import Comment, Rule, RuleBase
from .textbook import as_written

_HEADINGS = {
    "if": ("if", "premise", "premises", "condition", "conditions", "antecedent", "evidence", "finding", "symptom"),
    "then": ("then", "conclusion", "consequent", "hypothesis", "class", "diagnosis", "disease"),
    "cf": ("cf", "cnf", "certainty", "certainty factor", "confidence", "weight"),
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


def _role(heading: str) -> str:
    """What a column holds: `Condition 2` and `AND` are premises, and `CF (%)` is the CF."""
    name = re.sub(r"[ _-]*([0-9]+|\(.*\)|%|value|:)$", "", fold(clean(heading)))
    return "if" if name == "and" else next((role for role, words in _HEADINGS.items() if name in words), "")


def _headings(row: list[str]) -> dict[str, int]:
    """The first column of each role."""
    return {role: place for place, role in reversed(list(enumerate(map(_role, row)))) if role}


def _part(cell: str, *, conclusion: bool = False) -> str:
    """A cell as a part of a rule. A # in a cell belongs to a name, and starts no note."""
    text = re.sub(r"(?i)^(if|and|then) ", "", cell)
    return quote(text) if "#" in text and '"' not in text else as_written(text, conclusion=conclusion)


def _refuse_errors(body: Body, columns: Collection[int]) -> None:
    """A rule would be lost or changed without a word."""
    cells = error_cells([body.names, *body.rows], [body.header_line, *body.lines])
    if errors := [where for column, where in cells if column in columns]:
        raise RuleError(f"Mend or empty the cells that hold an error: {listing(errors)}.")


def _rule_rows(body: Body, scale: int, notes: list[str]) -> Iterator[tuple[int, str]]:
    places = _headings(body.names)
    premises = [i for i, name in enumerate(body.names) if _role(name) == "if"]
    _refuse_errors(body, {*premises, *(place for role, place in places.items() if role != "note")})
    notes += [
        f"The column “{name}” is no part of a rule, and was skipped."
        for i, name in enumerate(body.names)
        if i not in {*premises, *places.values()} and any(row[i].strip() for row in body.rows)
    ]
    if "cf" in places and "%" in body.names[places["cf"]]:
        scale = 100
    conclusion = ""
    for line, row in zip(body.lines, body.rows, strict=True):
        cells = dict.fromkeys(_HEADINGS, "") | {role: clean(row[place]) for role, place in places.items()}
        parts = [_part(clean(row[i])) for i in premises if clean(row[i])]
        if not (parts or cells["then"]) and cells["note"]:
            yield line, cells["note"]  # a comment or a setting
            continue
        conclusion = cells["then"] or conclusion  # Merged cells hold their text only once.
        if not (parts and conclusion):
            raise RuleError("A rule needs both its “if” and its “then”.", line=line)
        if cells["cf"]:
            cf = _cf(cells["cf"], line, scale)
        elif cells["mb"] or cells["md"]:
            cf = round(_cf(cells["mb"] or "0", line, scale) - abs(_cf(cells["md"] or "0", line, scale)), 12)
        else:
            cf = 1.0
            notes += [f"Line {line} has no CF, so it counts as 1."] * bool({"cf", "mb", "md"} & set(places))
        name = cells["id"] and quote(f"r{cells['id']}" if cells["id"].isdecimal() else cells["id"]) + ": "
        premise = parts[0] if len(parts) == 1 else " and ".join(f"({part})" for part in parts)
        start = "always" if fold(premise) == "always" else f"if {premise} then"
        flags = "".join(f" {flag}" for flag in ("locked", "protected") if as_truth(cells[flag]))
        yield line, f"{name}{start} {_part(conclusion, conclusion=True)} cf {exact(cf)}{flags} # {cells['note']}"


def _is_name(cell: str) -> bool:
    return not is_missing(cell) and read_number(cell) is None and read_number(cell, ",") is None


def _matrix(
    body: Body, scale: int, columns: frozenset[str], classes_in: str | None
) -> tuple[list[tuple[int, str]], list[str]]:
    _refuse_errors(body, {i for i, name in enumerate(body.names) if not i or name not in body.unnamed})
    rows = [list(map(clean, row)) for row in body.rows]
    texts = [i for i in range(len(body.names)) if all(_is_name(row[i]) for row in rows)]
    if not texts:
        raise InputError("Rules need the columns if, then and cf (or MB and MD), or a matrix of classes by findings.")
    side = max(texts, key=lambda i: len(columns & {fold(row[i]) for row in rows}))
    numbering = [i for i in range(side) if [row[i] for row in rows] == [str(n + 1) for n in range(len(rows))]]
    across = [i for i, name in enumerate(body.names) if i not in {*texts, *numbering} and name not in body.unnamed]
    notes = [
        f"The column “{name}” {'holds no CFs' if i in texts else 'has no heading'}, and was skipped."
        for i, name in enumerate(body.names)
        if i not in {side, *across, *numbering} and any(row[i] for row in rows)
    ]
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
    return found, [*notes, f"The matrix was read with its classes in the {classes_in}."]


def _headers(sheets: list[Sheet]) -> Iterator[tuple[Sheet, int, list[str]]]:
    """The rows that head a table with a row per rule."""
    for sheet in sheets:
        for line, row in zip(sheet.lines, sheet.rows[:30], strict=False):
            roles = set(_headings(row))
            # A matrix may be headed Disease, Symptom 1, Symptom 2.
            numbered = any(re.match(r"(?i)(symptom|finding|disease|class)\W*[0-9]", cell) for cell in row)
            if {"if", "then"} <= roles and (not numbered or {"cf", "mb"} & roles):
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
        return list(_rule_rows(body, scale, body.notes)), body.notes
    sheet = next((sheet for sheet in sheets if sum(sum(map(bool, row)) > 1 for row in sheet.rows) > 1), None)
    if sheet is None:
        raise InputError("There are no rules in it.")
    body = find_body(sheet)
    if "cf" in _headings(body.names) and "weight" not in map(fold, body.names):
        raise InputError("A table with a column of CFs also needs the columns “if” and “then”.")
    found, notes = _matrix(body, scale, columns, classes_in)
    return found, [*body.notes, *notes]


def rule_rows(base: RuleBase) -> Iterator[list[str | float]]:
    """A row per rule. Comments and settings stand in the last column, so that reading it gives the same rules."""
    yield ["id", "if", "then", "cf", "locked", "protected", "note"]
    for line in base.lines:
        if isinstance(line, Rule):
            flags = ["yes" if flag else "" for flag in (line.locked, line.protected)]
            yield [line.id, print_premise(line.premise), print_term(line.conclusion), line.cf, *flags, line.note]
        elif line != Comment():
            yield ["", "", "", "", "", "", print_line(line)]
