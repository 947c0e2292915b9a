"""The differences between two versions of a rule base, to accept or reject one by one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from ..progress import checked
from ..words import brief
from .edits import remove, restore
from .printer import print_link
from .syntax import Rejected, Rule, RuleBase


@dataclass(frozen=True)
class Change:
    before: Rule | None
    after: Rule | None

    @property
    def rule(self) -> Rule:
        rule = self.after or self.before
        assert rule is not None
        return rule

    @property
    def kind(self) -> Literal["added", "deleted", "changed"]:
        return "added" if self.before is None else "deleted" if self.after is None else "changed"

    @property
    def rewritten(self) -> bool:
        """Whether its premise or conclusion changed, not just its CF."""
        return self.before is not None and self.after is not None and self.before.meaning != self.after.meaning

    @property
    def cfs(self) -> str:
        return " → ".join(brief(rule.cf, 3) for rule in (self.before, self.after) if rule)

    def at_scale(self, scale: float) -> "Change":
        """From the earlier CF times `scale`, if that leaves anything to take back."""
        if scale == 1 or self.before is None:
            return self
        scaled = replace(self.before, cf=round(self.before.cf * scale, 4))
        return self if self.after and self.after.cf == scaled.cf else Change(scaled, self.after)

    def __str__(self) -> str:
        if self.before and self.rewritten:
            return f"{print_link(self.before)} → {print_link(self.rule)}"
        return print_link(self.rule)


def changes(old: RuleBase, new: RuleBase) -> list[Change]:
    """Deleted rules, then added ones, then changed ones with the largest move first."""
    pairs = [(old.by_id[rule.id], rule) for rule in new.rules if rule.id in old.by_id]
    moved = [(a, b) for a, b in checked(pairs) if (a.cf, a.premise, a.conclusion) != (b.cf, b.premise, b.conclusion)]
    return [
        *(Change(rule, None) for rule in old.rules if rule.id not in new.by_id),
        *(Change(None, rule) for rule in new.rules if rule.id not in old.by_id),
        *(Change(a, b) for a, b in sorted(moved, key=lambda pair: -abs(pair[0].cf - pair[1].cf))),
    ]


def aligned(old: RuleBase, new: RuleBase) -> RuleBase:
    """`old` with its ids changed to match `new` by meaning. Two runs may give one id to different rules."""
    spare: dict[object, list[str]] = {}
    for rule in new.rules:
        spare.setdefault(rule.meaning, []).append(rule.id)
    renamed: dict[str, Rule | None] = {}
    for rule in old.rules:
        twins = spare.get(rule.meaning)
        renamed[rule.id] = replace(rule, id=twins.pop(0) if twins else rule.id + "′" * (rule.id in new.by_id))
    return old.replacing(renamed)


def apply_changes(old: RuleBase, chosen: Iterable[Change], new: RuleBase) -> RuleBase:
    """`old` with the `chosen` changes towards `new`."""
    chosen = list(chosen)
    grown = restore(old, [change.after for change in chosen if change.after], new)
    return remove(grown, [change.rule.id for change in chosen if change.after is None])


def revert_changes(new: RuleBase, chosen: Iterable[Change], old: RuleBase) -> RuleBase:
    return apply_changes(new, [Change(change.after, change.before) for change in chosen], old)


def hold_against(base: RuleBase, rejected: Iterable[Change]) -> RuleBase:
    """Write down that training may not make these changes again: a lock, or a `rejected` line."""
    rejected = list(rejected)
    locks = {
        c.rule.id: replace(base.by_id[c.rule.id], locked=True) for c in rejected if c.before and c.rule.id in base.by_id
    }
    return base.replacing(locks).adding(Rejected(c.rule.premise, c.rule.conclusion) for c in rejected if not c.before)
