"""Rules out, as text or as a table."""

from pathlib import Path

from ..data.writing import write_table
from ..files import write_file
from .syntax import RuleBase
from .tables import rule_rows


def write_rules(path: Path, base: RuleBase) -> None:
    if path.suffix.lower() in (".csv", ".xlsx"):
        write_table(path, rule_rows(base))
    else:
        write_file(path, str(base))
