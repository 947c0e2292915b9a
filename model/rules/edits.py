"""Edits that keep a rule base whole."""

from collections.abc import Collection, Hashable, Iterable
from dataclasses import fields, replace

from ..errors import RuleError
from ..words import fold
from .syntax import Line, Premise, Rejected, Rule, RuleBase, Setting, Term, Test, map_tests, tests_in


def rename(base: RuleBase, old: Term, new_name: str) -> RuleBase:
    """Rename a term wherever it stands. Of `order is tubenose`, the value is renamed."""
    key, new_name = old.key, " ".join(new_name.split())
    new = Term(old.name, new_name) if old.value else Term(new_name)
    if not new_name:
        raise RuleError("A name cannot be empty.")
    if new.key != key and (new.key in base.concluding or (not old.value and fold(new_name) in base.columns)):
        raise RuleError(f"“{new}” is already in use.")

    def in_test(test: Test) -> Premise:
        if fold(test.name) != key.name:
            return test
        if old.value:
            return replace(test, values=tuple(new_name if fold(v) == key.value else v for v in test.values))
        return replace(test, name=new_name) if not base.terms_in(test) or not test.values else test

    def in_line(line: Line) -> Line:
        if isinstance(line, Rule | Rejected):
            conclusion = new if line.conclusion.key == key else line.conclusion
            return replace(line, premise=line.premise and map_tests(line.premise, in_test), conclusion=conclusion)
        if isinstance(line, Setting) and line.name == "classes":
            return replace(
                line, values=tuple(new_name if fold(v) == (key.value or key.name) else v for v in line.values)
            )
        return line

    return RuleBase(tuple(map(in_line, base.lines)))


def toggle_forbidden(base: RuleBase, column: str) -> RuleBase:
    forbidden = base.setting("forbid")
    others = tuple(name for name in forbidden if fold(name) != fold(column))
    return base.with_setting(Setting("forbid", others if others != forbidden else (*others, column)))


def remove(base: RuleBase, ids: Collection[str]) -> RuleBase:
    """Without these rules, and without those that test a term which nothing concludes any more."""
    while ids:
        smaller = base.replacing(dict.fromkeys(ids))
        lost = base.concluding.keys() - smaller.concluding.keys()
        ids = [rule.id for rule in smaller.rules if lost.intersection(base.terms_in(rule.premise))] if lost else []
        base = smaller
    return base


def restore(base: RuleBase, rules: Iterable[Rule], origin: RuleBase) -> RuleBase:
    """With `rules` of `origin`, and any that their premises need, each after its neighbour there."""
    wanted, pending = {}, list(rules)
    while pending:
        rule = pending.pop()
        if rule.id not in wanted:
            wanted[rule.id] = rule
            pending += [
                r
                for term in origin.terms_in(rule.premise)
                if term not in base.concluding
                for r in origin.concluding[term]
            ]
    keys = _keys(base)
    after: dict[Hashable, list[Line]] = {}
    neighbour: Hashable = None
    for key in _keys(origin):
        if key in keys:
            neighbour = key
        elif isinstance(key, str) and key in wanted:
            after.setdefault(neighbour, []).append(wanted[key])
    lines = after.get(None, [])
    for key, line in keys.items():
        lines += [wanted.get(key, line) if isinstance(key, str) else line, *after.get(key, ())]
    return RuleBase(tuple(lines))


def _keys(base: RuleBase) -> dict[Hashable, Line]:
    """Rules go by id, and other lines by their text and how often it has come before."""
    keys: dict[Hashable, Line] = {}
    seen: dict[Line, int] = {}
    for line in base.lines:
        if isinstance(line, Rule):
            keys[line.id] = line
        else:
            seen[line] = seen.get(line, 0) + 1
            keys[line, seen[line]] = line
    return keys


def carry_edit(before: RuleBase, after: RuleBase, onto: RuleBase) -> RuleBase:
    """Make the edit that led from `before` to `after` in another version too, and leave the rest of it alone."""
    if onto == before:
        return after
    old, theirs = _keys(before), _keys(onto)
    lines: list[Line] = []
    edited: list[Rule] = []
    for key, line in _keys(after).items():
        was, other = old.get(key), theirs.get(key)
        if line == was:
            lines += [other] if other else []
        elif isinstance(line, Rule) and isinstance(was, Rule) and isinstance(other, Rule):
            changed = [f.name for f in fields(Rule) if getattr(line, f.name) != getattr(was, f.name)]
            held = ["cf"] if line.locked else []  # A lock holds the CF that the user saw.
            edited.append(replace(other, **{name: getattr(line, name) for name in changed + held}))
            lines.append(edited[-1])
        else:
            lines.append(line)
            edited += [line] if isinstance(line, Rule) else []
    merged = RuleBase(tuple(lines))
    merged = restore(
        merged, [rule for rule in onto.rules if rule.id not in before.by_id and rule.id not in after.by_id], onto
    )
    for key, line in theirs.items():
        if key not in old and isinstance(line, Setting) and not merged.setting(line.name):
            merged = merged.with_setting(line)
        elif key not in old and isinstance(line, Rejected) and line not in merged.lines:
            merged = merged.adding([line])
    merged = restore(merged, edited, after)
    lost = onto.concluded_names - merged.concluded_names - after.columns
    return remove(
        merged, [rule.id for rule in merged.rules if any(fold(t.name) in lost for t in tests_in(rule.premise))]
    )
