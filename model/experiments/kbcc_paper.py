"""The experiments of Rivest and Shultz (2002), and Fahlman and Lebiere's two spirals."""

from functools import partial

import numpy as np

from ..cascade.pool import Offer
from ..cascade.trainer import CascadeSettings, CascadeTrainer, Gauge, Phase
from ..data.table import Table
from ..samples import sample_table
from .contestants import Net, contest
from .experiment import Line, Plot, Record, Report, Setup, Summary, Trial
from .statistics import anova, line, mean, p_text, scheffe, values, with_interval

GROUPS = ("men", "women", "children")
NONE = "none"
SOURCE_RECRUITS, FOLDS = 10, 10
CURVE = np.arange(0, 1500, 10)  # the epochs at which the averaged curves are sampled
# By target, and then by source in the order none, men, women, children.
PAPER = {
    "first training": (
        "Table 1: training accuracy after the first recruit",
        ((80, 0, 86, 84), (81, 86, 0, 87), (76, 81, 84, 0)),
    ),
    "first test": (
        "Table 2: test accuracy after the first recruit",
        ((78, 0, 84, 82), (78, 83, 0, 83), (71, 76, 80, 0)),
    ),
    "peak test": (
        "Table 3: test accuracy at the peak, chosen on the test fold",
        ((89, 0, 88, 88), (89, 89, 0, 89), (84, 85, 85, 0)),
    ),
}
PAPER_EPOCHS = {("men", NONE): 1279, ("men", "women"): 827}


def _vowels(group: str) -> Table:
    return sample_table(f"vowels-{group}")


def vowel_network(target: str, source: str, setup: Setup, repeat: int, fold: int, recruits: int) -> list[Record]:
    """One network, with a source of its own."""
    seed, table, offers = setup.trial_seed(repeat * FOLDS + fold), _vowels(target), list[Offer]()
    if source != NONE:
        grower = CascadeTrainer(
            _vowels(source), CascadeSettings(seed + 1000 * (1 + GROUPS.index(target)), max_recruits=SOURCE_RECRUITS)
        )
        offers.append(Offer(grower.finish(grower.start(source)).model))
    held = setup.split(0).folds(table, FOLDS) == fold
    trainer = CascadeTrainer(
        table.take(np.flatnonzero(~held)), CascadeSettings(seed, max_recruits=recruits, offers=tuple(offers))
    )
    gauge, peak = Gauge(table.take(np.flatnonzero(held))), trainer.start()
    record: Record = {"target": target, "source": source, "repeat": repeat, "fold": fold, "peak test": -1.0}
    curve, test = np.zeros(len(CURVE)), 0.0
    for state in trainer.run(peak):
        if state.phase != Phase.INPUT:
            test = 100 * gauge.measure(state.shape, state.weights)[1]
            curve[-(-state.epoch // 10) :] = test
            if len(state.shape.units) <= 1:
                record |= {"first training": 100 * state.accuracy, "first test": test}
            if test > record["peak test"]:
                peak, record["peak test"] = state, test
    others = {group: 100 * peak.model.predict(_vowels(group)).accuracy for group in GROUPS if group != target}
    return [
        record
        | {"epochs to the peak": peak.epoch, "curve": curve}
        | {f"on {group}": each for group, each in others.items()}
    ]


def vowel_trials(setup: Setup) -> list[Trial]:
    repeats, folds, recruits = (1, 3, 3) if setup.quick else (10, FOLDS, 15)
    pairs = [(target, source) for target in GROUPS for source in (NONE, *GROUPS) if source != target]
    return [
        partial(vowel_network, *pair, setup, repeat, fold, recruits)
        for repeat in range(repeats)
        for fold in range(folds)
        for pair in pairs
    ]


def _sources(target: str) -> list[str]:
    return [NONE, *(group for group in GROUPS if group != target)]


def _paper_table(records: list[Record], figure: str) -> Summary:
    title, published = PAPER[figure]
    rows = [["target \\ source", NONE, *GROUPS]]
    for target, theirs in zip(GROUPS, published, strict=True):
        samples = (values(records, figure, target=target, source=source) for source in (NONE, *GROUPS))
        rows.append(
            [
                target,
                *(
                    f"{with_interval(ours)} [{paper}]" if paper else ""
                    for ours, paper in zip(samples, theirs, strict=True)
                ),
            ]
        )
    return Summary(f"{title}, in %, with the paper's in brackets", rows)


def _tested(records: list[Record], figure: str, title: str, decimals: int) -> Summary:
    rows = [["target", "source", "mean", "ANOVA", "Scheffé against none"]]
    for target in GROUPS:
        groups = [values(records, figure, target=target, source=source) for source in _sources(target)]
        f, p = anova(groups)
        for index, source in enumerate(_sources(target)):
            paper = PAPER_EPOCHS.get((target, source)) if figure == "epochs to the peak" else None
            tests = ["", p_text(scheffe(groups, 0, index))] if index else [f"F = {f:.1f}, {p_text(p)}" * (f == f), ""]
            rows.append([target, source, with_interval(groups[index], decimals) + f" [{paper}]" * bool(paper), *tests])
    return Summary(title, rows)


def _retention(records: list[Record]) -> Summary:
    rows = [
        ["target", "source", "on the source's cases", "without the source", "on the third set", "without the source"]
    ]
    for target in GROUPS:
        for source, third in (_sources(target)[1:], _sources(target)[:0:-1]):
            cells = (
                values(records, f"on {group}", target=target, source=each)
                for group in (source, third)
                for each in (source, NONE)
            )
            rows.append([target, source, *map(with_interval, cells)])
    return Summary("Retention and third-set accuracy at the peak, in %", rows)


def vowel_report(records: list[Record]) -> Report:
    curves = {
        source: [r["curve"] for r in records if (r["target"], r["source"]) == ("men", source)]
        for source in _sources("men")
    }
    lines = [
        Line(f"source: {source}", CURVE.astype(float), np.maximum(np.mean(each, axis=0), 60))
        for source, each in curves.items()
        if each
    ]
    epochs = [
        line(
            f"source: {source}",
            range(3),
            [values(records, "epochs to the peak", target=target, source=source) for target in GROUPS],
        )
        for source in (NONE, *GROUPS)
    ]
    plots = [
        Plot("Figure 2: learning the men's vowels", "epoch", "test accuracy, % (from 60)", lines),
        Plot("Figures 4 to 6: epochs to the peak, chosen on the test fold", "target", "epochs", epochs, GROUPS),
    ]
    summaries = [
        *(_paper_table(records, figure) for figure in PAPER),
        _tested(
            records,
            "epochs to the peak",
            "Figures 4 to 6: epochs to the peak, chosen on the test fold, with the paper's in brackets",
            0,
        ),
        _tested(records, "peak test", "Does a source change the accuracy at the peak?", 1),
        _retention(records),
    ]
    return Report(
        plots,
        summaries,
        [
            "A run's peak is its best epoch on its own test fold, as in the paper. That flatters it: it is "
            "no held-out figure."
        ],
    )


def spiral_trials(setup: Setup) -> list[Trial]:
    table, net = sample_table("spirals"), Net("cascade-correlation", CascadeSettings(max_recruits=40))
    return [
        partial(contest, [net], table, table, setup.trial_seed(trial), trial=trial)
        for trial in range(5 if setup.quick else 100)
    ]


def spiral_report(records: list[Record]) -> Report:
    units, solved = values(records, "size"), values(records, "training") == 100
    rows = [
        ["", "runs that reach 100%", "hidden units", "fewest", "most", "epochs"],
        [
            "priorbench",
            f"{solved.sum()} of {len(solved)}",
            with_interval(units),
            f"{units.min():.0f}",
            f"{units.max():.0f}",
            f"{mean(values(records, 'epochs')):.0f}",
        ],
        ["Fahlman and Lebiere", "", "15.2", "12", "19", ""],
    ]
    sizes = np.arange(units.min() - 1, units.max() + 2)
    plot = Plot(
        "Two spirals: hidden units needed",
        "hidden units",
        "runs",
        [Line("runs", sizes, (units == sizes[:, None]).sum(axis=1).astype(float), bold=True)],
    )
    return Report(
        [plot],
        [Summary("Two spirals", rows)],
        ["The 194 points are generated from the task's definition, and all of them train."],
    )
