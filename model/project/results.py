"""Accuracy on cases that a model has not seen."""

import numpy as np

from ..data.seen import ALL_SEEN
from ..data.table import Table
from ..errors import InputError
from ..learners import cascade_trainer, rapture_trainer
from ..progress import Progress, unwatched, watched
from ..scoring import UNDECIDED, Predictions
from ..words import fold
from .project import Project
from .study import RuleStudy, Study


def typical_errors(found: Predictions) -> tuple[float, float] | None:
    """For a numeric target: the mean absolute error, and that of always answering these cases' mean."""
    target = found.table.target
    if found.choice is not None or target is None or not target.known.any():
        return None
    actual = target.numbers()[target.known]
    return float(np.abs(found.scores[0, target.known] - actual).mean()), float(np.abs(actual - actual.mean()).mean())


def cross_validate(project: Project, study: Study, folds: int, progress: Progress = unwatched) -> Predictions:
    """Train afresh without each fold, and answer that fold. Cases that the prior knowledge has seen are not scored."""
    dataset = project.datasets[study.data]
    table = dataset.table.labelled
    fold_of = dataset.split.folds(table, folds)
    parts = []
    for index in np.unique(fold_of).tolist():
        training, rows = table.take(np.flatnonzero(fold_of != index)), np.flatnonzero(fold_of == index)
        if isinstance(study, RuleStudy):
            trainer = rapture_trainer(training, study.settings)
            states, seen = trainer.run(trainer.start(study.prior.base)), study.prior.seen.among(table)
        else:
            settings = project.cascade_settings(study)
            grower = cascade_trainer(training, settings)
            states = grower.run(grower.start())  # type: ignore[assignment]
            seen = np.any([np.zeros(len(table), bool), *(o.source.seen.among(table) for o in settings.offers)], axis=0)
        if seen.all():
            raise InputError(ALL_SEEN)
        with watched(progress, index / folds):
            for state in states:
                progress(index / folds)
                last = state
        parts.append((rows[~seen[rows]], last.model.predict(table.take(rows[~seen[rows]]))))
    return _pooled(table, parts)


def _pooled(table: Table, parts: list[tuple[np.ndarray, Predictions]]) -> Predictions:
    """The folds' answers side by side. A fold may lack a rare class."""
    names = {fold(name): name for _, part in parts for name in part.classes}
    rows = np.concatenate([rows for rows, _ in parts])
    scores, choice, start = np.zeros((len(names), len(rows))), np.full(len(rows), UNDECIDED), 0
    for _, part in parts:
        place, span = [list(names).index(fold(name)) for name in part.classes], slice(start, start + len(part.table))
        scores[place, span], start = part.scores, span.stop
        if part.choice is not None:
            choice[span] = np.array([*place, UNDECIDED])[part.choice]
    pooled = Predictions(
        table.take(rows), tuple(names.values()), scores, None if parts[0][1].choice is None else choice
    )
    return pooled.take(np.argsort(rows))
