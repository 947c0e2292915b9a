"""Planting faults in generated rule bases, to see whether revision finds them and leaves the rest alone."""

from dataclasses import replace
from functools import partial
from typing import SupportsFloat

import numpy as np

from ..data.table import Column, Role, Table
from ..learners import rapture_trainer
from ..method import Method
from ..rapture.engine import Engine
from ..rapture.trainer import RaptureSettings
from ..rules.parser import parse_rules
from ..rules.syntax import Rule, RuleBase
from .experiment import Plot, Record, Report, Setup, Summary, Trial
from .statistics import distinct, line, values, with_interval

CASES, WRONG_LABELS, FINDINGS = 500, 0.05, 16
KINDS = ("plain", "tangled")
FIGURES = ("spurious deleted", "missing added", "sign mended", "sound rules harmed", "accuracy", "correct base revised")


def _rules(rng: np.random.Generator, *, tangled: bool) -> list[Rule]:
    """Four rules for each of three classes, and then a spurious one. A tangled base has a term besides."""
    shared = [iter(rng.permutation(FINDINGS)) for _ in range(4)] if tangled else [iter(rng.permutation(FINDINGS))] * 4

    def rule(target: int, *, may_oppose: bool = True) -> str:
        premise = " and ".join(f"f{next(shared[target])}" for _ in range(1 + int(tangled and rng.random() < 0.3)))
        sign = -1 if tangled and may_oppose and rng.random() < 0.2 else 1
        return f"if {premise} then {'h' if target == 3 else f'c{target}'} cf {sign * rng.uniform(0.35, 0.8):.2f}"

    lines = [rule(index % 3) for index in range(12)]
    lines += [*(rule(3, may_oppose=False) for _ in range(3)), "if h then c0 cf 0.7"] if tangled else []
    return list(parse_rules("\n".join([*lines, rule(int(rng.integers(3)), may_oppose=False)])).rules)


def _cases(true: RuleBase, rng: np.random.Generator, noise: float, count: int) -> Table:
    columns = tuple(Column(f"f{i}", cells) for i, cells in enumerate((rng.random((FINDINGS, 2 * count)) < 0.4) * 1.0))
    found = Engine.of(true).predict(Table(columns))
    assert found.choice is not None
    labels = (found.choice + rng.integers(1, 3, 2 * count) * (rng.random(2 * count) < noise)) % 3
    target = Column("class", labels, found.classes, role=Role.TARGET)
    return Table((*columns, target)).take(np.flatnonzero(found.choice >= 0)[:count])


def fault_trial(kind: str, seed: int) -> list[Record]:
    rng = np.random.default_rng(seed)
    *sound, spurious = _rules(rng, tangled=kind == "tangled")
    true = parse_rules("classes c0, c1, c2").adding(sound)
    training, test = _cases(true, rng, WRONG_LABELS, CASES), _cases(true, rng, 0, 4000)
    missing, turned = (sound[index] for index in rng.choice(12, 2, replace=False))
    faulty = true.replacing({missing.id: None, turned.id: replace(turned, cf=-turned.cf)}).adding([spurious])
    trainer = rapture_trainer(training, RaptureSettings(seed, Method.REGULARIZED))
    mended, kept = (trainer.finish(trainer.start(base)).model for base in (faulty, true))
    signs = {(rule.meaning, rule.cf > 0) for rule in mended.base.rules}
    holds = {rule.id: (rule.meaning, rule.cf > 0) in signs for rule in (*sound, spurious)}
    harmed = np.mean([not holds[rule.id] for rule in sound if rule not in (missing, turned)])
    shares: tuple[SupportsFloat, ...] = (
        not holds[spurious.id],
        holds[missing.id],
        holds[turned.id],
        harmed,
        *(m.predict(test).accuracy for m in (mended, kept)),
    )
    return [
        {"rule base": kind, "seed": seed}
        | {name: 100 * float(share) for name, share in zip(FIGURES, shares, strict=True)}
    ]


def fault_trials(setup: Setup) -> list[Trial]:
    return [
        partial(fault_trial, kind, setup.trial_seed(trial))
        for trial in range(2 if setup.quick else 25)
        for kind in KINDS
    ]


def fault_report(records: list[Record]) -> Report:
    kinds = distinct(records, "rule base")
    samples = {kind: [values(records, name, **{"rule base": kind}) for name in FIGURES] for kind in kinds}
    rows = [
        ["in %", *kinds],
        *([name, *(with_interval(samples[kind][i]) for kind in kinds)] for i, name in enumerate(FIGURES)),
    ]
    plot = Plot("Planted faults", "", "%", [line(kind, range(4), samples[kind][:4]) for kind in kinds], FIGURES[:4])
    notes = [
        "Rules and cases are generated, and 5% of the training labels are wrong. Test labels are all right.",
        "A plain base gives each finding to one rule. A tangled one shares findings between classes, and has "
        "conjunctions, negative rules and a term.",
    ]
    return Report([plot], [Summary("Planted faults", rows)], notes)
