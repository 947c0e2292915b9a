"""How sure a change is: how often it recurs when the rules are revised on resamples of the cases."""

from dataclasses import replace

import numpy as np

from ..data.table import Table
from ..learners import rapture_trainer
from ..progress import Progress, unwatched, watched
from ..rules.changes import Change, changes
from ..rules.syntax import RuleBase
from .adding import outline
from .trainer import RaptureSettings

RESAMPLES = 20
SHARE = 0.7  # Drawn without replacement, so that no case falls on both sides of a method's own validation.


def _recurs(change: Change, other: RuleBase) -> bool:
    """A deletion or an addition of the same kind, or a move of the CF the same way and at least half as far."""
    if change.before is None:
        wanted = outline(change.rule.premise, change.rule.conclusion)
        return any(
            outline(rule.premise, rule.conclusion) == wanted and rule.cf * change.rule.cf >= 0 for rule in other.rules
        )
    again = other.by_id.get(change.before.id)
    if change.after is None:
        return again is None
    if change.rewritten:
        return again is not None and again.meaning != change.before.meaning
    return ((again.cf if again else 0) - change.before.cf) / (change.after.cf - change.before.cf or 1) >= 0.5


def recurrence(
    expert: RuleBase, revised: RuleBase, table: Table, settings: RaptureSettings, progress: Progress = unwatched
) -> dict[str, float]:
    """For each change, by its rule's id, the share of the resamples in which it recurs."""
    found, rng = changes(expert, revised), np.random.default_rng(settings.seed)
    counts = np.zeros(len(found))
    for trial in range(RESAMPLES):
        rows = np.sort(rng.permutation(len(table))[: max(round(SHARE * len(table)), 1)])
        trainer = rapture_trainer(table.take(rows), replace(settings, seed=settings.seed + trial + 1))
        with watched(progress, trial / RESAMPLES):
            for state in trainer.run(trainer.start(expert)):  # noqa: B007
                progress(trial / RESAMPLES)
        other = state.model.base
        counts += [_recurs(change, other) for change in found]
    return {change.rule.id: float(each / RESAMPLES) for change, each in zip(found, counts, strict=True)}
