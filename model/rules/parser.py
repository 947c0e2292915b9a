"""A whole rule text to a rule base: statements over several lines, notes, ids and cycles."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter

from ..errors import RuleError
from ..progress import checkpoint
from .grammar import parse_statement, tokens
from .syntax import Comment, Line, Premise, Rule, RuleBase, Setting, Term, ids_after

MAX_RULES = 50_000
MAX_STATEMENT = 100_000
_HEADING = re.compile(r"\s*+rule\s*+[:#]?\s*+([0-9]+)\s*+[:.]?(?=\s+if\b|\s*$)", re.IGNORECASE)
_GOES_ON = re.compile(r"\s*((and|or|then|cf|cnf)(?![^\s(=:\"])|(locked|protected)$|[({\[)])", re.IGNORECASE)
_STARTS = re.compile(r"\s*(\S+\s*:\s*)?(if|always)\s", re.IGNORECASE)
_UNFINISHED = re.compile(r"(?:^|[\s)])(if|and|or|not|then)$|[,(]$", re.IGNORECASE)


@dataclass
class Statement:
    """The lines of one statement. A comment or an empty line has no `code`."""

    line: int
    code: str
    note: str


def _split_note(line: str) -> tuple[str, str]:
    mark = next((token.start() for token in tokens(line) if token[0] == "#"), None) if "#" in line else None
    return (line.rstrip(), "") if mark is None else (line[:mark].rstrip(), line[mark:].rstrip())


def _continues(before: str, code: str) -> bool:
    if before.endswith(":"):
        return True
    return bool(_GOES_ON.match(code) or (_UNFINISHED.search(before[-6:]) and not _STARTS.match(code)))


def statements(text: str) -> list[Statement]:
    found: list[Statement] = []
    last, place = None, 0
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), start=1):
        checkpoint()
        if len(line) > MAX_STATEMENT:
            raise RuleError(f"The line is longer than the limit of {MAX_STATEMENT:,} characters.", line=number)
        heading = _HEADING.match(line)
        code, note = _split_note(f"r{heading[1]}:{line[heading.end() :]}" if heading else line)
        if code and last and not heading and _continues(last.code, code):
            if len(last.code) > MAX_STATEMENT:
                raise RuleError(f"The rule is longer than the limit of {MAX_STATEMENT:,} characters.", line=last.line)
            between, found[place:] = found[place:], []
            last.code += "\n" * (len(between) + 1) + code
            last.note = " ".join(filter(None, [last.note, *(each.note for each in between), note]))
        else:
            found.append(Statement(number, code, note))
        if code:
            last, place = found[-1], len(found)
    return found


def _parse(statement: Statement) -> Line:
    if not statement.code:
        return Comment(statement.note)
    code = statement.code.removesuffix(";").removesuffix(".")
    try:
        line = parse_statement(code.replace("\n", " "))
    except RuleError as error:
        before = code[: max(error.column - 1, 0)]
        column = error.column and len(before) - before.rfind("\n")
        raise RuleError(error.cause, line=statement.line + before.count("\n"), column=column) from None
    note = statement.note[1:].strip()
    return replace(line, note=note, line=statement.line) if isinstance(line, Rule) else replace(line, note=note)


def _with_ids(lines: list[Line], earlier: RuleBase | None, first_id: int) -> Iterator[Line]:
    """Give each rule without an id the one that it had before, or else a new one."""
    taken = {line.id for line in lines if isinstance(line, Rule)}
    fresh = ids_after([*taken, *(earlier.by_id if earlier else ())], first_id)
    spare: dict[object, list[str]] = {}
    for rule in earlier.rules if earlier else ():
        if rule.id not in taken:
            spare.setdefault(rule.meaning, []).append(rule.id)
    for line in lines:
        if isinstance(line, Rule) and not line.id:
            known = spare and spare.get(line.meaning)
            yield replace(line, id=known.pop(0) if known else next(fresh))
        else:
            yield line


def check_acyclic(base: RuleBase) -> list[Term]:
    """The keys of the concluded terms, each after those that it depends on."""
    needs = {
        term: [used for rule in rules for used in base.terms_in(rule.premise)]
        for term, rules in base.concluding.items()
    }
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        cycle = error.args[1]
        path = " → ".join(str(base.concluding[term][0].conclusion) for term in cycle)
        closing = next(rule for rule in base.concluding[cycle[-1]] if cycle[-2] in base.terms_in(rule.premise))
        raise RuleError(f"The rules go round in a cycle: {path}.", line=closing.line) from None


def parse_leniently(text: str, earlier: RuleBase | None = None, first_id: int = 1) -> tuple[RuleBase, list[RuleError]]:
    """The lines that parse, and an error for each that does not. Rules without an id take theirs from `earlier`."""
    lines: list[Line] = []
    errors: list[RuleError] = []
    first_seen: dict[str, int] = {}
    try:
        found = statements(text)
    except RuleError as error:
        return RuleBase(), [error]
    if sum(bool(statement.code) for statement in found) > MAX_RULES:
        return RuleBase(), [RuleError(f"There are more rules than the limit of {MAX_RULES:,}.")]
    for statement in found:
        checkpoint()
        try:
            line = _parse(statement)
        except RuleError as error:
            errors.append(error)
            continue
        once = ""
        if isinstance(line, Rule) and line.id:
            once = f"The id “{line.id}”"
        elif isinstance(line, Setting) and line.name in ("threshold", "combine"):
            once = f"“{line.name}”"
        if once and (first := first_seen.setdefault(once, statement.line)) != statement.line:
            errors.append(RuleError(f"{once} already stands on line {first}.", line=statement.line))
        else:
            lines.append(line)
    base = RuleBase(tuple(_with_ids(lines, earlier, first_id)))
    try:
        check_acyclic(base)
    except RuleError as error:
        errors.append(error)
    return base, errors


def parse_rules(text: str) -> RuleBase:
    """Parse a rule text, or raise its first error.

    >>> print(parse_rules("IF fever AND rash THEN measles CF 0.7"), end="")
    r1: if fever and rash then measles cf 0.7
    """
    base, errors = parse_leniently(text)
    if errors:
        raise errors[0]
    return base


def _link(text: str) -> Rule:
    try:
        rule = parse_statement(text)
    except RuleError as error:
        raise RuleError(error.cause) from None
    assert isinstance(rule, Rule)
    return rule


def parse_premise(text: str) -> Premise | None:
    return None if text.strip().casefold() == "always" else _link(f"if {text} then x").premise


def parse_term(text: str) -> Term:
    return _link(f"always {text} cf 1").conclusion
