"""Prolog-style clauses, rewritten in the rule language."""

import re
from collections.abc import Iterator

from .printer import quote

_CLAUSE = re.compile(r"\s*+([\w-]++|'[^']+')\s*+(::?-)(?![0-9.])(.*)", re.DOTALL)
_OF_THE_CASE = re.compile(r"(?<![\w-])(?!not\b)([a-z][\w-]*+)\([A-Z_]\w*(?:, *([\w'-][\w' .-]*))?\)")
_SEQUENCE = re.compile(r"@([+-]?[0-9]{1,6})\s*[`'\"]([A-Za-z]+)['\"]")
_SLIP = re.compile(r"(?<![\w-])(?!not\b)([A-Za-z][\w-]*+)[ \t]++(?!of\b)(\w+)(?=\s*(?:[,;)]|$))")
_AMBIGUOUS = {"m": "a, c", "r": "a, g", "w": "a, t", "s": "c, g", "y": "c, t", "k": "g, t"}


def is_prolog(text: str) -> bool:
    return any(_CLAUSE.match(_without_variable(line)) for line in text.splitlines() if ":-" in line)


def _without_variable(code: str) -> str:
    """The variable stands for the case: `fever(X)` is `fever`, and `colour(X, red)` is `colour = red`."""

    def test(match: re.Match[str]) -> str:
        name, value = match.groups()
        return name if value is None else match[0] if value[0].isupper() else f"{name} = {value}"

    return _OF_THE_CASE.sub(test, code)


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    """Numbered lines, split where a second clause starts on one."""
    for number, line in enumerate(text.splitlines(), start=1):
        code, mark, comment = line.partition("%")
        *earlier, last = re.split(r"(?<=\.)\s++(?=[\w-]++\s*+::?-)", _without_variable(code))
        yield from ((number, piece) for piece in [*earlier, last + mark + comment])


def _bases(match: re.Match[str]) -> str:
    """`@-3 'TAR'` as tests of p-3, p-2 and p-1."""
    start, letters = int(match[1]), match[2].lower()
    positions = [position for position in range(start, start + len(letters) + 1) if position]
    return ", ".join(
        f"p{position} in [{_AMBIGUOUS[letter]}]" if letter in _AMBIGUOUS else f"p{position} = {letter}"
        for position, letter in zip(positions, letters, strict=False)
    )


def _premise(body: str) -> str:
    """Commas are `and`, except in a list."""
    parts, listing = [], [False]
    for piece in re.split(r"(\bof\s*\(|[(),;\[\]])", _SEQUENCE.sub(_bases, body)):
        if piece.endswith(("(", "[")):
            listing.append(piece != "(")
        elif piece in (")", "]") and len(listing) > 1:
            listing.pop()
        parts.append({",": "," if listing[-1] else " and ", ";": " or ", "[": "(", "]": ")"}.get(piece, piece))
    text = "".join(parts).replace("\\+", " not ").replace("\\=", "!=").replace("=<", "<=")
    return " ".join(text.split())


def from_prolog(text: str) -> tuple[list[tuple[int, str]], list[int], list[str]]:
    """Statements with the lines that they came from, the lines that were skipped, and what was mended."""
    found: list[tuple[int, str]] = []
    skipped: list[int] = []
    mended: list[str] = []
    clause, first = "", 0
    for number, line in [*_pieces(text), (0, "end :- end")]:
        code, mark, comment = line.partition("%")
        if clause and (clause.rstrip().endswith(".") or _CLAUSE.fullmatch(code)):
            head, arrow, body = _CLAUSE.findall(clause.rstrip().removesuffix("."))[0]
            mended += [
                f"Line {first}: “{slip[0]}” lacks its “=”, and was read as “{slip[1]} = {slip[2]}”."
                for slip in _SLIP.finditer(body)
            ]
            conclusion = quote(head.strip("'"))
            premise = _premise(_SLIP.sub(r"\1 = \2", body))
            found.append((first, f"if {premise} then {conclusion}{' locked' * (arrow == '::-')}"))
            clause = ""
        if clause:
            clause += f"\n{code}"
        elif _CLAUSE.fullmatch(code):
            clause, first = code, number
        elif code.strip():
            skipped.append(number)
        elif mark:
            found.append((number, f"# {comment.strip()}"))
    return found, skipped, mended
