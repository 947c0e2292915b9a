"""Lessons: plain files of short steps that run on the live model."""

import operator
import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated

import msgspec

from .catalogue import RESOURCES
from .errors import InputError, in_file
from .files import read_text
from .method import Method
from .words import as_number, brief, fold, percent

LESSONS = RESOURCES / "lessons"
Facts = Mapping[str, float | str]
_OPERATORS = {
    "=": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
_CONDITION = re.compile(r"(.+?) (>=|<=|>|<|!=|=) (.+)")


class Choice(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    text: str
    right_if: str  # a condition on the run, which the step that reveals the answer checks


class Step(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    text: str
    point_at: str = ""
    until: str = ""  # a condition that ends the step; without one, the reader presses Next
    choices: list[Choice] = []
    reveal: bool = False  # says whether the last prediction was right
    keep: dict[str, str] = {}  # new names for facts, which keep the values that they have as the step ends


class Lesson(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    steps: Annotated[list[Step], msgspec.Meta(min_length=1)]
    sample: str = ""
    data: str = ""  # a table beside the lesson, or of the samples
    rules: str = ""  # rule text
    cascade: bool = False  # whether a cascade on the same cases is added
    method: Method = Method.PAPER
    held_out: Annotated[float, msgspec.Meta(ge=0, lt=1)] | None = None
    speed: Annotated[int, msgspec.Meta(ge=0, le=9)] | None = None  # the notch of the Speed slider


def read_lesson(path: Path) -> Lesson:
    with in_file(path):
        try:
            lesson = msgspec.convert(tomllib.loads(read_text(path, 1_000_000)), Lesson)
        except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
            raise InputError(f"This is not a lesson: {error}.") from None
        for number, step in enumerate(lesson.steps, start=1):
            for condition in filter(None, [step.until, *(choice.right_if for choice in step.choices)]):
                if not all(_CONDITION.fullmatch(part.strip()) for part in condition.split(" and ")):
                    raise InputError(f"Step {number}: “{condition}” is not a condition like “epoch >= 10”.")
        return lesson


@cache
def bundled_lessons() -> dict[str, Lesson]:
    return {path.stem: read_lesson(path) for path in sorted(LESSONS.glob("*.lesson"))}


def holds(condition: str, facts: Facts) -> bool:
    """Comparisons joined by `and`. A word is compared with a word, and a figure with a number or another fact."""
    return all(_compare(*_CONDITION.findall(part.strip())[0], facts=facts) for part in condition.split(" and "))


def _compare(name: str, op: str, other: str, *, facts: Facts) -> bool:
    left, right = facts.get(fold(name)), facts.get(fold(other), as_number(other))
    if isinstance(left, str):
        return op in ("=", "!=") and (fold(left) == fold(other)) == (op == "=")
    if left is None or right is None or isinstance(right, str):
        return left is not None and op == "!="
    return bool(_OPERATORS[op](round(left, 9), round(right, 9)))


def fill(text: str, facts: Facts) -> str:
    """Put the run's own figures in place of {name}, or of {name%} for a percentage."""

    def figure(match: re.Match[str]) -> str:
        value = facts.get(fold(match[1]), "–")
        if isinstance(value, int) and not match[2]:
            return f"{value:,}"
        return value if isinstance(value, str) else percent(value) if match[2] else brief(value, 3)

    return re.sub(r"\{([^{}%]+)(%?)\}", figure, " ".join(text.split()))
