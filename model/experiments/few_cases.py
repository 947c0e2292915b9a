"""The regularized methods against the standard learners, from few cases."""

from ..cascade.rule_source import RuleSource
from ..cascade.trainer import CascadeSettings
from ..learners import cascade_trainer
from ..method import Method
from ..rapture.engine import Engine
from ..rules.syntax import RuleBase
from ..samples import sample_rules, sample_table
from .comparisons import curve_trials, fold_trials
from .contestants import Net, Rules, standard
from .experiment import Setup, Trial

REGULARIZED = CascadeSettings(method=Method.REGULARIZED)


def revision_trials(setup: Setup) -> list[Trial]:
    trials = []
    for name, sizes in (("promoters", (20, 90)), ("splice", (20, 100, 2000)), ("soybean", (300,))):
        base = RuleBase() if name == "soybean" else sample_rules(name, softened=True)
        learners = [*(Rules(f"RAPTURE, {method}", base, method) for method in reversed(Method)), *standard()]
        splits = 100 if name == "promoters" else 25  # From 90 cases, a split leaves only 16 to test on.
        trials += curve_trials(
            learners, sample_table(name), sizes[:1] if setup.quick else sizes, 2 if setup.quick else splits, setup
        )
    return trials


def borrowing_trials(setup: Setup) -> list[Trial]:
    grower = cascade_trainer(sample_table("vowels-women"), CascadeSettings(setup.seed, Method.REGULARIZED))
    women, rules = (
        grower.finish(grower.start("women")).model,
        RuleSource(Engine.of(sample_rules("splice", softened=True)), "rules"),
    )
    trials = []
    for name, source, size in (("vowels-men", women, 10), ("splice", rules, 50)):
        learners = [
            Net(f"cascade with the {source.name}", REGULARIZED, [source]),
            Net("cascade alone", REGULARIZED),
            *standard(),
        ]
        trials += curve_trials(
            learners, sample_table(name), [size], 2 if setup.quick else 25, setup, f"{name}, borrowing"
        )
    for group in ("men", "women", "children")[: 0 if setup.quick else 3]:
        trials += fold_trials(
            [Net("cascade alone", REGULARIZED), *standard()], sample_table(f"vowels-{group}"), 10, setup
        )
    return trials
