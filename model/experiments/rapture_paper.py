"""The experiments of Mahoney and Mooney (1994)."""

from functools import partial

import numpy as np

from ..cascade.trainer import CascadeSettings
from ..rules.syntax import RuleBase
from ..samples import sample_rules, sample_table
from .comparisons import comparison, curve_trials, fold_trials
from .contestants import Contestant, Net, Rules, Standard, contest, standard
from .experiment import Plot, Record, Report, Setup, Summary, Trial
from .generated import monk, parity
from .statistics import distinct, line, mean, values, with_interval

PUBLISHED_ERRORS = {"KBANN": "4", "backpropagation": "8", "entropy tree": "19 (ID3)"}
WITH_AND_WITHOUT = [Rules("with UPSTART", RuleBase()), Rules("without UPSTART", RuleBase(), upstart=False)]


def _promoter_learners() -> list[Contestant]:
    softened = sample_rules("promoters", softened=True)
    kbann = Net("KBANN", CascadeSettings(rules=sample_rules("promoters")))
    return [Rules("RAPTURE", softened), kbann, Rules("CF-KBANN", softened, connected=True)]


def promoter_trials(setup: Setup) -> list[Trial]:
    sizes, trials = ((20, 90), 2) if setup.quick else ((10, 20, 40, 60, 90), 25)
    return curve_trials([*_promoter_learners(), *standard()], sample_table("promoters"), sizes, trials, setup)


def promoter_report(records: list[Record]) -> Report:
    report = comparison(records)
    report.notes.insert(
        0,
        "The paper's Figure 3 prints no figures. It claims that RAPTURE is significantly better than "
        "CF-KBANN, and above KBANN.",
    )
    return report


def leave_one_out_trials(setup: Setup) -> list[Trial]:
    table = sample_table("promoters")
    trials = fold_trials(
        [*_promoter_learners(), Standard("backpropagation"), Standard("entropy tree")], table, len(table), setup
    )
    return trials[:: 11 if setup.quick else 1]


def leave_one_out_report(records: list[Record]) -> Report:
    rows, learners = [["learner", "errors", "of", "published errors in 106"]], distinct(records, "learner")
    samples = [values(records, "accuracy", learner=name) for name in learners]
    rows += [
        [name, f"{(each < 50).sum()}", f"{len(each)}", PUBLISHED_ERRORS.get(name, "")]
        for name, each in zip(learners, samples, strict=True)
    ]
    plot = Plot(
        "Promoters, leave-one-out",
        "",
        "accuracy, %",
        [line(name, [0], [each]) for name, each in zip(learners, samples, strict=True)],
        [""],
    )
    return Report(
        [plot],
        [Summary("Promoters, leave-one-out", rows)],
        ["The published figures are Towell, Shavlik and Noordewier's (1990)."],
    )


def soybean_trials(setup: Setup) -> list[Trial]:
    sizes, trials = ((50, 150), 2) if setup.quick else ((50, 100, 150, 200, 300), 25)
    return curve_trials(
        [*WITH_AND_WITHOUT, Standard("entropy tree"), Standard("logistic regression")],
        sample_table("soybean"),
        sizes,
        trials,
        setup,
    )


def soybean_report(records: list[Record]) -> Report:
    report, sizes = comparison(records), sorted(distinct(records, "cases"))
    rows = [["", *(f"{size} cases" for size in sizes)]]
    for figure, title, factor, decimals in (
        ("converged", "runs that converge, %", 100, 0),
        ("seconds", "seconds", 1, 2),
    ):
        samples = {
            each.name: [factor * values(records, figure, learner=each.name, cases=n) for n in sizes]
            for each in WITH_AND_WITHOUT
        }
        rows += [
            [f"{name}: {title}", *(f"{mean(each):.{decimals}f}" for each in sample)] for name, sample in samples.items()
        ]
        report.plots.append(
            Plot(
                f"Soybean: {title}",
                "training cases",
                title,
                [line(name, sizes, each) for name, each in samples.items()],
            )
        )
    report.summaries.append(Summary("Convergence and time", rows))
    report.notes[:0] = [
        "Revision starts from no rules here, because the expert's rules that the paper used could not be found.",
        "A run converges if it gets every training case right, apart from contradictions. “With UPSTART” "
        "includes the last resort of joining tests.",
        "The paper: no convergence past 150 cases without UPSTART, convergence up to 300 with it, less time, "
        "and no gain in accuracy.",
    ]
    return report


def logic_trials(setup: Setup) -> list[Trial]:
    return [
        partial(contest, WITH_AND_WITHOUT, table, table, setup.trial_seed(trial), task=table.name, trial=trial)
        for trial in range(1 if setup.quick else 10)
        for table in (parity(), monk(1), monk(2))
    ]


def logic_report(records: list[Record]) -> Report:
    tasks, names = distinct(records, "task"), distinct(records, "learner")
    rows = [["task", "learner", "training accuracy, %", "rules"]]
    for task in tasks:
        rows += [
            [
                task,
                name,
                *(with_interval(values(records, each, task=task, learner=name)) for each in ("training", "size")),
            ]
            for name in names
        ]
    lines = [
        line(
            name,
            np.arange(len(tasks)).tolist(),
            [values(records, "training", task=task, learner=name) for task in tasks],
        )
        for name in names
    ]
    note = (
        "The cases are generated from the tasks' definitions, and all of them train. “With UPSTART” includes the "
        "last resort of joining tests."
    )
    return Report(
        [Plot("Tasks that no single test helps with", "", "training accuracy, %", lines, tasks)],
        [Summary("Parity and MONK", rows)],
        [note],
    )
