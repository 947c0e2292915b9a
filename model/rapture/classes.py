"""Which conclusions are the classes."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..data.table import Table
from ..errors import RuleError
from ..rules.syntax import RuleBase, Term
from ..words import as_number, as_truth, fold, listing


class NoClassConcluded(RuleError):  # noqa: N818
    """The labels must be mapped to conclusions, or the rules would be ignored."""


def class_terms(base: RuleBase, table: Table | None = None) -> dict[str, Term]:
    """Each class, with the term that concludes it (or would): `tubenose` with `order is tubenose`."""
    labels = table.classes if table else ()
    declared = base.setting("classes")
    attribute = _class_attribute(base, table, [*declared, *labels])
    finals = base.final_conclusions
    names = list(declared)
    if not declared:
        names = list(labels)
        names += [rules[0].conclusion.value for key, rules in base.concluding.items() if key.name == attribute]
        if len(labels) < 2:  # With one label as the only class, every answer would be right.
            names += [term.value or term.name for term in finals]
    concluded = {key: rules[0].conclusion for key, rules in base.concluding.items()}
    spelling = next((term.name for key, term in concluded.items() if key.name == attribute and key.value), "")
    if not spelling and table and table.target and _unclear_alone(names, base, table):
        spelling = table.target.name
    by_value = {fold(term.value): term for term in finals if term.value and not attribute}
    terms: dict[str, tuple[str, Term]] = {}
    for name in filter(None, names):
        key = fold(name)
        term = concluded.get(Term(attribute, key)) or concluded.get(Term(key)) or by_value.get(key)
        terms.setdefault(key, (name, term or (Term(spelling, name) if spelling else Term(name))))
    return dict(terms.values())


def _unclear_alone(names: Sequence[str], base: RuleBase, table: Table) -> bool:
    """Whether new rules must name the class column: `sick is yes`, or `diagnosis is fever` beside a column `fever`."""
    unruled = [name for name in names if Term(fold(name)) not in base.concluding]
    codes = all(as_truth(name) is not None or as_number(name) is not None for name in unruled)
    return (codes and len(unruled) == len(names)) or any(fold(name) in table.by_name for name in unruled)


def _class_attribute(base: RuleBase, table: Table | None, names: Sequence[str]) -> str:
    """The folded name whose concluded values are the classes, if there is one."""
    valued = [term for term in base.concluding if term.value]
    if table and table.target and any(term.name == fold(table.target.name) for term in valued):
        return fold(table.target.name)
    keys = set(map(fold, names))
    matches = Counter(term.name for term in valued if term.value in keys and Term(term.value) not in base.concluding)
    used = {term.name for term in base.used_terms}
    return max(matches, key=lambda name: (name not in used, matches[name]), default="")


def check_classes(base: RuleBase, table: Table) -> None:
    """Refuse rules that conclude none of the table's classes."""
    if not (len(base) and table.classes):
        return
    terms = class_terms(base, table)
    concluded = [name for name, term in terms.items() if term.key in base.concluding]
    known = terms if base.setting("classes") and len(table.classes) == 1 else concluded
    if not np.isin(table.truth(list(terms)), [list(terms).index(name) for name in known if concluded]).any():
        finals = base.final_conclusions
        raise NoClassConcluded(
            f"The rules conclude {listing([f'“{term}”' for term in finals])}, but the classes in the column "
            f"“{table.labels.name}” are {listing([f'“{name}”' for name in table.classes])}. "
            "Map the labels to the conclusions (on the command line, --map LABEL=CONCLUSION).",
            line=base.concluding[finals[0].key][0].line,
        )
