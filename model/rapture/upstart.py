"""UPSTART (Frean, 1990): hidden terms that stand for a class's false negatives or false positives."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..arrays import Mask
from ..data.table import Column, Role, Table
from ..events import Event, Kind
from ..progress import checkpoint
from ..rules.syntax import Premise, Rule, RuleBase, Setting, Term, Test
from ..words import count, fold, unused_name
from .adding import NAMED_CASES, STRENGTHS, Additions
from .engine import Engine

# Revises a rule base against a table: RAPTURE itself, one level down.
Revise = Callable[[RuleBase, Table], RuleBase]
FEWEST_CASES = 3  # A term for fewer would only memorise them.


def _train_unit(new: Additions, name: str, active: Mask, matter: Mask, revise: Revise) -> RuleBase:
    """Rules that put the term `name` above 0 on the `active` cases, and on no other that can `matter`.

    It is learned against a rival that stands for all other cases. What speaks for the rival then counts against it.
    """
    base, unit, rival = new.engine.network.base, Term(name), Term(f"other-than-{name}")
    target = Column(f"{name}?", active.astype(np.intp), (rival.name, name), role=Role.TARGET)
    start = RuleBase((Setting("forbid", (*base.setting("forbid"), *sorted(base.concluded_names))),))
    learned = revise(start, Table((*new.table.inputs, target)).take(np.flatnonzero(matter)))
    cfs: dict[Premise | None, float] = {}
    for rule in learned.rules:
        if rule.conclusion in (unit, rival):
            cfs[rule.premise] = cfs.get(rule.premise, 0) + (rule.cf if rule.conclusion == unit else -rule.cf)
    deeper = [rule for rule in learned.rules if rule.conclusion not in (unit, rival)]
    scale = min(1.0, 0.9 / max([*map(abs, cfs.values()), 1e-9]))
    own = [Rule(f"u{i}", premise, unit, round(cf * scale, 4)) for i, (premise, cf) in enumerate(cfs.items())]
    own = [rule for rule in own if rule.cf]
    if len(own) == 1 and own[0].cf > 0:  # A term that only passes another on takes over that one's rules.
        passed = [rule for rule in deeper if rule.conclusion.premise == own[0].premise]
        if passed:
            deeper, own = (
                [rule for rule in deeper if rule not in passed],
                [replace(rule, conclusion=unit) for rule in passed],
            )
    return RuleBase((*deeper, *own) if any(rule.premise for rule in own) else ())


def _errors(new: Additions, engine: Engine) -> int:
    checkpoint()
    return int(np.count_nonzero(engine.predict(new.table).choice != new.truth))


def add_hidden_terms(new: Additions, revise: Revise, index: int) -> None:
    """Try a term for the false negatives of one class, and one for its false positives. Keep those that help."""
    term, label = new.terms[index], new.engine.classes[index]
    errors = _errors(new, new.engine)
    false_negatives: Mask = (new.truth == index) & (new.choice != index)
    false_positives: Mask = (new.truth != index) & (new.choice == index)
    # More belief in the class can only spoil other classes' cases, and less belief only those that it has won.
    at_risk = false_negatives | (new.truth != index), new.choice == index
    for active, matter, sign, role in zip(
        (false_negatives, false_positives), at_risk, (1, -1), ("missed", "mistaken-for"), strict=True
    ):
        if not FEWEST_CASES <= active.sum() < matter.sum() or not new.allowed(Test(f"{role}-{label}"), term):
            continue
        name = unused_name(f"{role}-{label}", new.base.concluded_names | set(new.table.by_name))
        unit = _train_unit(new, name, active, matter, revise)
        if Term(fold(name)) not in unit.concluding:
            continue
        trial = [replace(rule, id=f"{name}/{rule.id}") for rule in unit.rules]
        link = Rule(f"{name}/link", Test(name), term)
        engine = new.engine.rebuilt(new.base.adding([*trial, link]))
        fewest, cf = min((_errors(new, engine.with_cf(-1, sign * strength)), strength) for strength in STRENGTHS[:-1])
        if fewest >= errors:
            continue
        rules = [new.add(rule.premise, rule.conclusion, rule.cf) for rule in trial]
        rules.insert(0, new.add(link.premise, term, sign * cf))
        cases = f"{count(int(active.sum()), 'case')} " + (f"of {label} missed" if sign > 0 else f"taken for {label}")
        new.events.append(
            Event(
                Kind.ADDED,
                f"Added the hidden term {name}, for {cases}.",
                f"UPSTART trained its {count(len(trial), 'rule')} to single those cases out, and it counts "
                f"{'for' if sign > 0 else 'against'} {label}. Errors fell from {errors} to {fewest}.",
                tuple(rule.id for rule in rules),
                new.table.case_names(np.flatnonzero(active)[:NAMED_CASES]),
            )
        )
        errors = fewest
