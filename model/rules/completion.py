"""What may be typed next in a rule."""

import numpy as np

from ..data.table import Table
from ..words import exact, fold
from .grammar import tokens
from .printer import print_premise, quote
from .syntax import Not, Premise, RuleBase, Test, tests_in


def completions(before: str, base: RuleBase, table: Table | None) -> list[str]:
    """Values after a comparison, conclusions after `then`, and otherwise columns and terms."""
    words = [token[0].strip('"') for token in tokens(before)]
    keys = [word.casefold() for word in words]
    terms = [rules[0].conclusion for rules in base.concluding.values()]
    tests = [test for rule in base.rules for test in tests_in(rule.premise)]
    subject = _subject(keys)
    if subject is not None:
        column = table.by_name.get(fold(subject)) if table else None
        names = [*(column.present if column and not column.numeric else ())]
        names += [term.value for term in terms if term.key.name == fold(subject)]
        names += (
            [] if column else [value for test in tests if fold(test.name) == fold(subject) for value in test.values]
        )
    elif keys[-1:] in (["then"], ["always"]) or keys[:1] == ["classes"]:
        classes = table.classes if table and table.target and not table.target.numeric else ()
        names = [*classes, *base.setting("classes"), *(term.name for term in terms)]
    elif "then" in keys or not keys:
        return ["locked", "protected"] if keys else ["always", "classes", "combine", "forbid", "threshold"]
    else:
        names = [column.name for column in table.inputs] if table else [test.name for test in tests]
        names += [term.name for term in terms]
    return sorted(
        {fold(name): quote(name) for name in names if name}.values(), key=lambda name: name.strip('"').casefold()
    )


def _subject(keys: list[str]) -> str | None:
    """The name whose value is being typed, if one is."""
    if len(keys) > 1 and keys[-1] in ("=", "is"):
        return keys[-3] if keys[-2] == "!" and len(keys) > 2 else keys[-2]
    opening = len(keys) - 1 - keys[::-1].index("(") if "(" in keys else 0
    return keys[opening - 2] if opening > 1 and keys[opening - 1] == "in" and ")" not in keys[opening:] else None


def premise_choices(base: RuleBase, table: Table | None) -> list[str]:
    """Ready-made conditions for a form: the terms, the tests in use, and a test of each column or value."""
    tests = [rule.conclusion.premise for rule in base.rules]
    choices: list[Premise] = [test for rule in base.rules for test in tests_in(rule.premise)]
    for column in table.inputs if table else ():
        if column.yes_no:
            choices += [Test(column.name), Not(Test(column.name))]
        elif column.numeric and column.known.any():
            choices.append(Test(column.name, ">", (exact(float(f"{np.nanmedian(column.cells):.3g}")),)))
        else:
            choices += [Test(column.name, "=", (value,)) for value in column.present[:30]]
    return sorted({print_premise(each) for each in (*tests, *choices)}, key=str.casefold)[:3000]
