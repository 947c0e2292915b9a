"""What a rule base asks about a case, and a case made of the answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, floor, log10
from typing import Literal

import numpy as np

from ..data.cells import Cells, type_column
from ..data.table import Column, Table
from ..progress import checkpoint
from ..rules.syntax import ORDERINGS, RuleBase, Test, tests_in
from ..words import as_number, as_truth, exact, fold

OTHER = "something else"


@dataclass(frozen=True)
class Question:
    column: str
    kind: Literal["yes/no", "category", "number"]
    options: tuple[str, ...]  # answers that between them cover every outcome of the rules' tests


def _tests_by_column(base: RuleBase) -> dict[str, list[Test]]:
    tests: dict[str, list[Test]] = {}
    for rule in base.rules:
        checkpoint()
        for test in tests_in(rule.premise):
            if fold(test.name) in base.columns:
                tests.setdefault(fold(test.name), []).append(test)
    return tests


def questions(base: RuleBase, table: Table | None = None) -> list[Question]:
    tests = _tests_by_column(base)
    order = {name: index for index, name in enumerate(table.by_name if table else ())}
    names = sorted(tests, key=lambda name: order.get(name, len(order)))
    return [_question(tests[name], table.by_name.get(name) if table else None) for name in names]


def _along(test: Test) -> list[float]:
    """The ends of a soft threshold, and round numbers between them."""
    low, high = sorted(test.ends)
    if not 1e-100 < high - low < 1e100:
        return [float(test.values[0])]
    digits = -floor(log10((high - low) / 10))
    step = next(size for times in (1, 2, 5, 10) if (size := times * 10.0**-digits) * 15 >= high - low)
    return [low, high, *(round(index * step, digits) for index in range(ceil(low / step), floor(high / step) + 1))]


def _question(tests: list[Test], column: Column | None) -> Question:
    name = tests[0].name
    values = list({fold(value): value for test in tests for value in test.values}.values())
    if any(not test.op for test in tests):
        graded = column is not None and column.numeric and not column.yes_no
        return Question(name, "yes/no", tuple(exact(tenth / 10) for tenth in range(11)) if graded else ("yes", "no"))
    if any(test.op in ORDERINGS for test in tests) or (column is not None and column.numeric and not column.yes_no):
        sharp = (value for test in tests if not test.margin for value in test.values)
        cuts = {number for value in sharp if (number := as_number(value)) is not None}
        digits = max((len(exact(cut).partition(".")[2]) for cut in cuts), default=0)
        near = {round(cut + way * 10.0**-digits, digits) for cut in cuts for way in (-1, 0, 1)}
        near.update(number for test in tests if test.margin for number in _along(test))
        return Question(name, "number", tuple(map(exact, sorted(near))))
    if column is not None and not column.yes_no:
        return Question(name, "category", tuple({fold(v): v for v in [*values, *column.present[:200]]}.values()))
    if all(as_truth(value) is not None and (len(value) > 1 or column is not None) for value in values):
        return Question(name, "yes/no", ("yes", "no")) if column is None else Question(name, "category", column.present)
    return Question(name, "category", (*values, OTHER))


def answer_column(name: str, answers: list[str]) -> Column:
    return type_column(Cells(name, [answer.strip() for answer in answers], np.arange(len(answers))))[0]


@lru_cache(maxsize=4096)
def _answered(name: str, answer: str) -> Column:
    return answer_column(name, [answer])


def case_of(base: RuleBase, answers: Mapping[str, str]) -> Table:
    """One case from cells as users type them, such as `low (0.8)`. What is not answered is unknown."""
    given = {fold(name): answer for name, answer in answers.items()}
    columns = [_answered(tests[0].name, given.get(name, "")) for name, tests in _tests_by_column(base).items()]
    return Table(tuple(columns) or (Column("", np.zeros(1)),))
