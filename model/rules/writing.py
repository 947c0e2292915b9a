"""Rules out, as text or as a table."""

from pathlib import Path

from ..data.seen import NOTHING_SEEN, Seen
from ..data.writing import write_table
from ..files import write_file
from .record import record_lines, with_record
from .syntax import Comment, RuleBase
from .tables import rule_rows


def write_rules(path: Path, base: RuleBase, seen: Seen = NOTHING_SEEN) -> None:
    """`seen` are the cases that the rules were revised on."""
    if path.suffix.lower() in (".csv", ".xlsx"):
        write_table(path, rule_rows(base.adding(map(Comment, record_lines(seen)))))
    else:
        write_file(path, with_record(str(base), seen))
