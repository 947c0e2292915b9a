"""The rival account of the cases: the expert's CFs are right as they stand, but for a few faults.

Descent bends every CF a little, which can hide a fault. This search changes one thing at a time and pays for each.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import log

import numpy as np

from ..arrays import Floats, Mask
from ..events import Event, Kind
from ..rules.changes import changes
from ..rules.printer import print_link
from ..rules.syntax import ON_TRIAL, Rule, RuleBase, Setting
from ..words import brief, count
from .adding import Additions
from .deleting import kept, with_stranded
from .engine import Engine
from .network import TERM
from .objective import NOISE, Objective, Tuning
from .prices import Prices
from .scanning import best_premise
from .trainer import RaptureSettings
from .tuning import natural_sharpness

SHARPNESSES = (0.5, 1.0, 2.0, 4.0, 8.0, 16.0)  # times the natural one
CRISP = 8.0  # Cases that follow the rules less sharply than this cannot vouch for exact CFs.
SETTINGS = np.array([-0.9, -0.7, -0.55, -0.4, -0.25, -0.1, 0.1, 0.25, 0.4, 0.55, 0.7, 0.9])
NEW_CF = 2.0  # nats that a number costs, where deleting or reversing needs none
MOST_CHANGES, MOST_RETRIES = 12, 25
MOST_TERMS = 30  # that new rules may use or conclude
CASES_PER_RULE = 8  # Fewer cannot tell exact CFs from rough ones.
COSTLY, MOST_WORK = 20_000, 300_000  # rules × cases, past which the search is narrower, and is left out
CLEARLY = 2.0  # nats
HOPELESS = 25.0  # nats behind, after a first search
_PROBE = f"{ON_TRIAL}probe "


@dataclass(frozen=True, eq=False)
class Draft:
    """The expert's rules and some new ones. A rule at 0 is absent."""

    objective: Objective
    cf: Floats
    prices: Floats  # of each rule that is not at its anchor, NEW_CF apart

    @cached_property
    def changed(self) -> Mask:
        return np.asarray((self.cf != self.objective.anchor) & (self.prices > 0))

    @cached_property
    def loose(self) -> Mask:
        """Which CFs were fitted to the cases."""
        return np.asarray(self.objective.free & (self.cf != 0) & (np.abs(self.cf) != np.abs(self.objective.anchor)))

    @cached_property
    def cost(self) -> float:
        return self.objective.misfit(self.cf) + float(self.prices @ self.changed + NEW_CF * self.loose.sum())

    def setting(self, rules: int | Mask, cf: float | Floats) -> Draft:
        moved = self.cf.copy()
        moved[rules] = cf
        return replace(self, cf=moved)

    def at(self, sharpness: float) -> Draft:
        return replace(self, objective=self.objective.sharpened(sharpness))

    def refitted(self, sharpnesses: list[float]) -> Draft:
        """At the best of `sharpnesses`, and with the loose CFs at their best."""
        draft = min(map(self.at, sharpnesses), key=lambda each: each.cost)
        return replace(draft, cf=draft.objective.refit(draft.cf, 6, ~draft.loose).point) if draft.loose.any() else draft


class Repair:
    def __init__(self, new: Additions, descended: Objective, prices: Prices, settings: RaptureSettings) -> None:
        """`new` and `descended` have the rules as descent left them."""
        # Wrong labels must be cheap enough that no rule is made just for a few of them.
        noise = float(np.clip(1.5 * np.mean(new.choice != new.truth), NOISE, 0.3))
        self._descended = replace(descended, tuning=descended.tuning._replace(noise=noise, blur=0.0))
        self._new, self._prices, self._settings = new, replace(prices, threshold=NEW_CF), settings
        self._expert, self._now = descended.expert, new.engine.base
        self._learned = [rule for rule in self._now.rules if rule.id not in self._expert.by_id]
        self._fault = log(len(self._expert) + 1)  # nats that it costs to say which rule is wrong
        self._costly = len(new.table) * len(self._now) > COSTLY
        self._ids = (f"{ON_TRIAL}{number}" for number in itertools.count())

    def found(self) -> tuple[RuleBase, float, list[Event]] | None:
        """The mended rules, their sharpness and what changed, if they account for the cases clearly better."""
        descended, cf, cases = self._descended, self._new.engine.cf, len(self._new.table)
        judged = sum(bool(rule.premise) and not rule.locked for rule in self._expert.rules)
        added = [rule.premise for rule in self._learned if rule.premise]
        deleted = sum(rule.id not in self._now.by_id for rule in self._expert.rules)
        if not (0 < CASES_PER_RULE * judged <= cases and 0 < cases * len(cf) <= MOST_WORK):
            return None
        if self._costly and len(added) + deleted > 5 + judged / 10:
            return None
        bar = descended.total(cf) + descended.fine_tuning(cf) + sum(map(self._prices.of, added)) - CLEARLY
        bar += self._fault * deleted
        if (draft := self._best(bar)) is None:
            return None
        base = self._rules(draft)
        if not self._settings.delete and self._now.by_id.keys() - base.by_id.keys():
            return None
        return base, draft.objective.tuning.sharpness, list(self._told(base, bar + CLEARLY - draft.cost))

    @cached_property
    def _start(self) -> Draft:
        """Every rule of the expert's at its CF, with thresholds as they were moved, and the learned rules."""
        theirs = self._expert.by_id
        base = self._expert.replacing({r.id: replace(r, cf=theirs[r.id].cf) for r in self._now.rules if r.id in theirs})
        base = base.with_setting(Setting("classes", self._now.setting("classes"))).adding(self._learned)
        return self._draft(base.adding(self._spare(self._new.engine.rebuilt(base)) if self._settings.add else ()))

    @cached_property
    def _natural(self) -> float:
        return natural_sharpness(self._new.engine.rebuilt(self._expert), self._new.table)

    def _spare(self, engine: Engine) -> Iterator[Rule]:
        """At 0: a probe of each conclusion that may gain rules, and a link from each term to each class."""
        network = engine.network
        inner = [node for node in network.nodes if node.kind == TERM and node not in network.outputs][:MOST_TERMS]
        for node in (*network.outputs, *inner):
            assert node.term is not None
            if node in network.outputs or not all(network.base.rules[rule].locked for rule in node.rules):
                yield Rule(f"{_PROBE}{node.index}", None, node.term, 0.0)
            for source in inner if node in network.outputs and not network.users[node] else ():
                if source not in node.sources and self._new.allowed(source.premise, node.term):
                    yield Rule(next(self._ids), source.premise, node.term, 0.0)

    def _draft(self, base: RuleBase) -> Draft:
        network = self._new.engine.rebuilt(base).network
        objective = Objective(
            network, self._new.table, Tuning(self._natural, 0.0, noise=self._descended.tuning.noise), self._expert
        )
        ours = [self._prices.of(rule.premise) if rule.premise else 0.0 for rule in base.rules]
        return Draft(objective, network.cf, np.where(objective.theirs, self._fault + 0.5, ours))

    def _best(self, bar: float) -> Draft | None:
        """The cheapest account that is found, if it costs less than `bar`."""
        start, now = self._start, self._now.by_id
        rules, anchor = start.objective.network.base.rules, start.objective.anchor
        fitted = np.array([now[rule.id].cf if rule.id in now else 0.0 for rule in rules])
        untouched = start.setting(start.changed, anchor[start.changed])
        share = np.divide(fitted, anchor, out=np.ones(len(rules)), where=anchor != 0)
        rounded = np.where(share < -0.3, -anchor, np.where((share < 0.4) & self._may_go(start), 0, start.cf))
        # At a low sharpness, a change that is nearly right shows. At a high one, only a real fault does.
        starts = (untouched, CRISP), (untouched, SHARPNESSES[0]), (replace(start, cf=rounded), 2.0)
        best = min(
            (self._descend(self._descend(each, (t,))) for each, t in starts[2 * self._costly :]),
            key=lambda each: each.cost,
        )
        retries = self._retries(best)
        for _ in range(MOST_RETRIES):
            hopeful = best.cost < bar + HOPELESS and best.objective.tuning.sharpness >= CRISP * self._natural / 4
            if not hopeful or (tried := next(retries, None)) is None:
                break
            if tried.cost < best.cost - 0.5:
                best, retries = tried, self._retries(tried)
        return best if best.cost < bar and best.objective.tuning.sharpness >= CRISP * self._natural else None

    def _retries(self, draft: Draft) -> Iterator[Draft]:
        """A change may only have patched another fault. Take back the added rules, or one change, and search again."""
        anchor, places = draft.objective.anchor, np.arange(len(draft.cf))
        added, bent = draft.changed & ~draft.objective.theirs, draft.changed & draft.loose
        singly = [places == rule for rule in np.flatnonzero(draft.changed)[:MOST_CHANGES]]
        for back in {each.tobytes(): each for each in (added, bent, *singly) if each.any()}.values():
            yield self._descend(draft.setting(back, anchor[back]), barred=back)

    def _may_go(self, draft: Draft) -> Mask:
        rules = draft.objective.network.base.rules
        return np.where(draft.objective.theirs, [self._settings.delete and not kept(rule) for rule in rules], True)

    def _descend(self, draft: Draft, factors: tuple[float, ...] = SHARPNESSES, barred: Mask | None = None) -> Draft:
        """Make the best change until none pays. The first may not touch the `barred` rules."""
        sharpnesses = [self._natural * each for each in factors]
        draft = draft.refitted(sharpnesses)
        for _ in range(MOST_CHANGES):
            options = (self._with_cf(draft, barred), self._with_rule(draft))
            best = min((each.refitted(sharpnesses) for each in options if each), key=lambda e: e.cost, default=draft)
            if best.cost > draft.cost - 0.1:
                break
            draft, barred = best, None
        return draft

    def _with_cf(self, draft: Draft, barred: Mask | None) -> Draft | None:
        objective, cf, may_go = draft.objective, draft.cf, self._may_go(draft)
        probes = np.array([rule.id.startswith(_PROBE) for rule in objective.network.base.rules])
        paid = draft.prices * draft.changed + NEW_CF * draft.loose
        most, best = 0.0, None
        rules = np.flatnonzero(objective.free & ~probes & (True if barred is None else ~barred))
        for rule, batch in ((rule, batch) for group, batch in objective.by_conclusion(cf, rules) for rule in group):
            anchor = objective.anchor[rule]
            settings = np.array([anchor, -anchor, 0 if may_go[rule] else anchor, *SETTINGS])
            paying = draft.prices[rule] * (settings != anchor) + NEW_CF * (np.arange(len(settings)) > 2)
            falls = paid[rule] - paying - batch.sweep(cf, rule, settings)
            if falls.max() > most:
                most, best = falls.max(), (rule, settings[falls.argmax()])
        return draft.setting(*best) if best else None

    def _with_rule(self, draft: Draft) -> Draft | None:
        objective, rules = draft.objective, draft.objective.network.base.rules
        probes = [index for index, rule in enumerate(rules) if rule.id.startswith(_PROBE)]
        present = {rule.meaning for rule in rules}
        most, best = NEW_CF / 2, None
        for (probe,), batch in objective.by_conclusion(draft.cf, probes):
            gains, term = batch.gains(draft.cf, probe, SETTINGS), rules[probe].conclusion
            for fall, premise, setting in best_premise(self._new, gains, self._prices):
                rule = Rule(next(self._ids), premise, term, float(SETTINGS[setting]))
                if fall > most and rule.meaning not in present and self._new.allowed(premise, term):
                    most, best = fall, rule
        return self._draft(Engine(objective.network, draft.cf).base.adding([best])) if best else None

    def _rules(self, draft: Draft) -> RuleBase:
        """Without the rules that are absent, and with real ids for those that are new."""
        base, theirs = Engine(draft.objective.network, draft.cf).base, self._expert.by_id
        spare = [rule for rule in base.rules if rule.id.startswith(ON_TRIAL)]
        base = base.replacing({rule.id: replace(rule, id=next(self._new.ids)) if rule.cf else None for rule in spare})
        network, gone = self._new.engine.rebuilt(base).network, set[int]()
        for index, rule in enumerate(base.rules):
            if not rule.cf and (rule.id not in theirs or theirs[rule.id].cf):
                gone = with_stranded(network, {*gone, index}) or gone
        return base.replacing({base.rules[index].id: None for index in gone})

    def _told(self, base: RuleBase, lead: float) -> Iterator[Event]:
        faults = changes(self._expert, base)
        left = f"but for {count(len(faults), 'change')}" if faults else "all of them"
        text = f"Went back to your own CFs, {left}, because they account for the cases as they stand."
        yield Event(Kind.UNDONE, text, f"The loss is {brief(lead, 1)} lower than with every CF adjusted.")
        for change in faults:
            if change.kind == "changed" and not change.rewritten:
                text = f"Changed the CF of {print_link(change.rule)}: {change.cfs}, because the cases contradict yours."
                yield Event(Kind.PHASE, text, rules=(change.rule.id,))
        for change in changes(self._now, base):
            link, ids = print_link(change.rule), (change.rule.id,)
            if change.rule.id in self._expert.by_id:
                if change.kind == "added":
                    yield Event(Kind.UNDONE, f"Put back: {link}, because the fault lay elsewhere.", rules=ids)
                elif change.kind == "deleted":
                    yield Event(Kind.DELETED, f"Deleted: {link}, because the cases speak against it.", rules=ids)
            elif change.kind == "added":
                text = f"Added: {link} (CF {brief(change.rule.cf)}), because your other rules leave just this gap."
                yield Event(Kind.ADDED, text, rules=ids)
            elif change.kind == "deleted":
                yield Event(Kind.DELETED, f"Deleted: {link}, because it only patched another fault.", rules=ids)
