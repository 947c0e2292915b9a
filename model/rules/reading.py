"""Rule files of every kind."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from ..data.formats import read_sheets
from ..data.roles import Expected
from ..data.seen import NOTHING_SEEN, Seen
from ..data.sheets import WORKBOOKS, Sheet
from ..errors import InputError, RuleError, in_file
from ..files import read_text
from ..words import fold
from .parser import parse_rules
from .prolog import from_prolog, is_prolog
from .record import split_record
from .syntax import Rule, RuleBase, Setting, category_columns, tests_in
from .tables import from_sheets
from .textbook import from_textbook, on_scale, unnumbered

TEXT_SUFFIXES = (".rules", ".theory", ".pl", ".kb", ".kbs")
TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOKS)
MAX_TEXT = 20_000_000  # characters, without the record of cases
MAX_LINES = 500_000
MAX_TEXT_BYTES = 200_000_000


@dataclass(frozen=True)
class RuleOptions:
    scale: int = 1  # or 100
    classes_in: str | None = None  # of a matrix: "rows" or "columns"


@dataclass(frozen=True)
class Imported:
    base: RuleBase
    notes: tuple[str, ...] = ()
    seen: Seen = NOTHING_SEEN  # the cases that the rules were revised on


def _assembled(statements: list[tuple[int, str]], notes: list[str], seen: Seen = NOTHING_SEEN) -> Imported:
    """Parse rewritten statements, with errors and rules pointing at the lines of the original."""
    origin = [0, *(line for line, _ in statements)]
    try:
        text, recorded = split_record("\n".join(text for _, text in statements))
        base = parse_rules(text)
    except RuleError as error:
        cause = re.sub(r"(?<=stands on line )[0-9]+(?=\.$)", lambda line: str(origin[int(line[0])]), error.cause)
        raise RuleError(cause, line=origin[error.line]) from None
    if not len(base):
        raise InputError("There are no rules in it.")
    base = RuleBase(tuple(replace(x, line=origin[x.line]) if isinstance(x, Rule) else x for x in base.lines))
    if not base.setting("combine") and any(rule.cf < 0 for rule in base.rules):
        base = base.with_setting(Setting("combine", ("sum",), "CF = MB + MD. For the textbook form, write emycin."))
        notes.append("The source does not say how belief and disbelief combine. CF = MB + MD is in use.")
    return Imported(base, tuple(notes), seen | recorded)


def import_text(text: str, options: RuleOptions, *, strict: bool = False) -> Imported:
    """The rule language, or Prolog. Unless `strict`, also textbook rules among prose."""
    if max(map(text.count, "\n\r")) > MAX_LINES:
        raise RuleError(f"There are more lines than the limit of {MAX_LINES:,}.")
    text, seen = split_record(text)
    if len(text) > MAX_TEXT:
        raise InputError(f"The rules are longer than the limit of {MAX_TEXT:,} characters.")
    mended: list[str] = []
    if is_prolog(text):
        statements, skipped, mended = from_prolog(text)
    elif strict:
        return Imported(parse_rules(on_scale(text, options.scale)), seen=seen)
    else:
        statements, skipped = from_textbook(text, options.scale)
    lines = text.splitlines()
    return _assembled(
        statements, mended + [f"Line {line} was skipped: {lines[line - 1].strip()[:80]}" for line in skipped], seen
    )


def import_sheets(sheets: list[Sheet], options: RuleOptions, columns: frozenset[str] = frozenset()) -> Imported:
    return _assembled(*from_sheets(sheets, options.scale, columns, options.classes_in))


def read_rules(path: Path, options: RuleOptions | None = None, columns: frozenset[str] = frozenset()) -> Imported:
    """`columns` are the folded names in the data, if there is any."""
    options, suffix = options or RuleOptions(), path.suffix.lower()
    with in_file(path):
        if suffix in TABLE_SUFFIXES:
            return import_sheets(read_sheets(path), options, columns)
        return import_text(read_text(path, MAX_TEXT_BYTES), options, strict=suffix == ".rules")


def looks_like_rules(text: str) -> bool:
    start = "\n".join(map(unnumbered, text[:100_000].splitlines()))
    return is_prolog(text) or bool(re.search(r"(?ims)^[ \t]*+(\S+ ?: *|rule\W*\d+\W*)?if\s.{1,2000}?\bthen\s", start))


def expected_by(base: RuleBase, *, labelled: bool = True) -> Expected:
    """What `base` tells about the table that goes with it."""
    finals = base.final_conclusions
    classes = base.setting("classes") or tuple(term.value or term.name for term in finals)
    target = next((term.name for term in finals if term.value or len(finals) == 1), "")
    premises = [rule.premise for rule in base.rules]
    names = frozenset(test.name for each in premises for test in tests_in(each) if fold(test.name) in base.columns)
    return Expected(names, classes, target, labelled, category_columns(premises))
