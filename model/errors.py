"""The one error that bad input raises."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Something the user can mend, with its cause and, where known, its place."""

    def __init__(self, cause: str, *, line: int = 0, column: int = 0, file: str = "") -> None:
        super().__init__(cause)
        self.cause, self.line, self.column, self.file = cause, line, column, file

    def __str__(self) -> str:
        parts = [self.file, self.line and f"line {self.line}", self.column and f"column {self.column}"]
        place = ", ".join(str(part) for part in parts if part)
        return f"{place}: {self.cause}" if place else self.cause


class RuleError(InputError):
    """A fault whose place is in the rules, not in the data."""


@contextmanager
def in_file(file: object, kind: type[InputError] = InputError) -> Iterator[None]:
    """Name `file` in errors of `kind` that do not name one yet."""
    try:
        yield
    except kind as error:
        error.file = error.file or str(file)
        raise
