"""Learning curves and cross-validation, for any contestants on any cases."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..cascade.trainer import CascadeSettings
from ..data.seen import NOTHING_SEEN, Seen
from ..data.split import Split
from ..data.table import Table
from ..errors import InputError
from ..method import Method
from ..rules.syntax import RuleBase
from .contestants import Contestant, Net, Rules, contest, standard
from .experiment import Plot, Record, Report, Setup, Summary, Trial
from .statistics import distinct, line, mean, p_text, paired_t, values, with_interval

OVERLAP = (
    "Intervals are 95% t intervals over the trials. Trials share cases, so intervals and p-values are on the "
    "hopeful side."
)


def _unseen(contestants: Sequence[Contestant], test: Table) -> Table:
    """Without the cases that a source was trained on."""
    seen: Seen = NOTHING_SEEN
    for source in (source for each in contestants if isinstance(each, Net) for source in each.sources):
        seen |= source.seen
    if (known := seen.among(test)).all():
        raise InputError("A source was trained on all of the test cases, so they cannot test it.")
    return test.take(np.flatnonzero(~known))


def _split_trial(contestants: Sequence[Contestant], table: Table, split: Split, **labels: object) -> list[Record]:
    held = split.held_out(table)
    if not held.any():
        raise InputError("There are too few cases to hold any out.")
    test = _unseen(contestants, table.take(np.flatnonzero(held)))
    return contest(contestants, table.take(np.flatnonzero(~held)), test, split.seed, **labels)


def curve_trials(
    contestants: Sequence[Contestant], table: Table, sizes: Sequence[int], trials: int, setup: Setup, task: str = ""
) -> list[Trial]:
    """Stratified splits, each tested on all the cases that it does not train on."""
    return [
        partial(
            _split_trial,
            contestants,
            table,
            setup.split(trial, 1 - size / len(table)),
            task=task or table.name,
            cases=size,
            trial=trial,
        )
        for trial in range(trials)
        for size in sizes
    ]


def _fold_trial(
    contestants: Sequence[Contestant], table: Table, held: np.ndarray, seed: int, **labels: object
) -> list[Record]:
    test = _unseen(contestants, table.take(np.flatnonzero(held)))
    return contest(contestants, table.take(np.flatnonzero(~held)), test, seed, **labels)


def fold_trials(contestants: Sequence[Contestant], table: Table, folds: int, setup: Setup) -> list[Trial]:
    fold_of = setup.split(0).folds(table, folds)
    labels = {"task": table.name, "cases": round(len(table) * (1 - 1 / folds))}
    return [
        partial(_fold_trial, contestants, table, fold_of == fold, setup.trial_seed(fold), trial=fold, **labels)
        for fold in np.unique(fold_of).tolist()
    ]


def comparison(records: list[Record]) -> Report:
    """For each task and size: every learner's accuracy, with a paired t-test against the first learner."""
    report = Report(notes=[OVERLAP])
    for task in distinct(records, "task"):
        own = [each for each in records if each["task"] == task]
        learners, sizes = distinct(own, "learner"), sorted(distinct(own, "cases"))
        samples = {name: [values(own, "accuracy", learner=name, cases=size) for size in sizes] for name in learners}
        rows = [["learner", *(f"{size:,} cases" for size in sizes), "size at the most cases"]]
        for name in learners:
            tests = [
                p_text(paired_t(mine, first)) for mine, first in zip(samples[name], samples[learners[0]], strict=True)
            ]
            cells = [
                with_interval(sample) + f" ({test})" * bool(test and name != learners[0])
                for sample, test in zip(samples[name], tests, strict=True)
            ]
            sized = [
                each["size"]
                for each in own
                if each["learner"] == name and each["cases"] == sizes[-1] and "size" in each
            ]
            rows.append([name, *cells, f"{mean(np.array(sized)):.0f}" if sized else ""])
        report.summaries.append(
            Summary(f"{task}: held-out accuracy in %, with paired t-tests against {learners[0]}", rows)
        )
        lines = [
            line(name, sizes if len(sizes) > 1 else [0], samples[name], bold=name == learners[0]) for name in learners
        ]
        groups = [f"{sizes[0]:,}"] * (len(sizes) == 1)
        report.plots.append(Plot(f"{task}: held-out accuracy", "training cases", "accuracy, %", lines, groups))
    return report


def _own_table(setup: Setup) -> Table:
    if setup.table is None:
        raise InputError("This experiment needs a table of cases.")
    return setup.table.labelled


def _own_contestants(setup: Setup) -> list[Contestant]:
    target, base = _own_table(setup).target, setup.rules or RuleBase()
    nets: list[Contestant] = [Net("cascade", CascadeSettings(method=Method.REGULARIZED), setup.sources)]
    if target and target.numeric:
        return [*nets, *standard()]
    revised = [Rules(f"RAPTURE, {method}", base, method) for method in reversed(Method)]
    return [*revised, *[Rules("unrevised rules", base, None)] * bool(len(base)), *nets, *standard()]


def _own_sizes(table: Table) -> list[int]:
    fewest = 10 if table.target and table.target.numeric else max(len(table.classes), 10)
    most = max(min(int(0.8 * len(table)), 5000), 2)
    return sorted({min(int(float(f"{size:.2g}")), most) for size in np.geomspace(min(fewest, most), most, 5)})


def own_curve(setup: Setup) -> list[Trial]:
    table = _own_table(setup)
    return curve_trials(_own_contestants(setup), table, _own_sizes(table), 2 if setup.quick else 25, setup)


def own_folds(setup: Setup) -> list[Trial]:
    return fold_trials(_own_contestants(setup), _own_table(setup), 3 if setup.quick else 10, setup)


def own_transfer(setup: Setup) -> list[Trial]:
    table = _own_table(setup)
    if not setup.sources:
        raise InputError("This experiment needs a source: offer one to a cascade (on the command line, --source).")
    nets = [
        Net(f"{method}, {'with' if sources else 'no'} source", CascadeSettings(method=method, max_recruits=5), sources)
        for method in reversed(Method)
        for sources in (setup.sources, ())
    ]
    return curve_trials([*nets, *standard()], table, _own_sizes(table), 2 if setup.quick else 25, setup)
