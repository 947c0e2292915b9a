"""RAPTURE's regularized method: the same loop, on a loss that holds the CFs near the expert's."""

from dataclasses import replace
from math import log

import numpy as np

from ..arrays import Floats
from ..events import Event, Kind
from ..rules.printer import print_link
from ..rules.syntax import Rule, RuleBase
from ..words import brief, percent
from .adding import Additions, add_always_rules
from .deleting import kept
from .engine import Engine
from .objective import NOISE, Descent, Objective
from .proposals import Prices, add_worthwhile, propose
from .pruning import prune
from .thresholds import move_threshold
from .trainer import DECIMALS, Phase, RaptureState, RaptureTrainer
from .tuning import scaled_start, tune

FIRST_EPOCHS, LATER_EPOCHS = 100, 20
MOST_ROUNDS = 200
SHARPEST = 200
RETHOUGHT = 8  # the most learned rules that are worth rethinking
RETHINKING_WORK = 50_000  # rules × cases; past this, it would take many times as long as the rest
MARGIN = 1.0  # nats by which a replacement must be better


def _occam(rules: int, sharper: float) -> float:
    """The price of more sharpness, under which every CF can be fitted more finely."""
    return 0.42 * rules * log(sharper)


class RegularizedTrainer(RaptureTrainer):
    _cached: Objective | None = None

    def sharpness(self, state: RaptureState) -> float:
        return state.descent.tuning.sharpness if state.descent else super().sharpness(state)

    def _objective(self, state: RaptureState) -> Objective:
        assert state.descent is not None
        assert state.expert is not None
        cached, wanted = self._cached, (state.model.network, state.descent.tuning)
        if cached is None or (cached.network, cached.tuning) != wanted or cached.expert is not state.expert:
            cached = self._cached = Objective.of(wanted[0], self.table, wanted[1], state.expert)
        return cached

    def _additions_to(self, engine: Engine, state: RaptureState) -> Additions:
        return self._additions(replace(state, now=replace(state.now, engine=engine)))

    def _begin(self, state: RaptureState) -> RaptureState:
        expert = state.model.base if state.expert is None else state.expert
        state = super()._begin(replace(state, expert=expert))
        unrevised = self._additions_to(state.model.rebuilt(expert), state)
        add_always_rules(unrevised)
        tuning = tune(state.model.rebuilt(unrevised.base), self.table, expert, self.settings.seed)
        state = replace(state, descent=Descent(tuning), best=None)
        cf = state.model.cf if state.epoch else scaled_start(self._objective(state), state.model.cf)
        if (cf == state.model.cf).all():
            return state
        text = f"Scaled the CFs to {percent(tuning.scale)} of yours, because so many strong rules saturate belief."
        event = Event(Kind.PHASE, text, "Cross-validation inside the training cases chose this.")
        now = self.score(self._tidy(Engine(state.model.network, cf), state))
        return replace(state, now=now, events=(*state.events, event))

    def _cfbp(self, state: RaptureState) -> RaptureState:
        """One full-batch epoch."""
        assert state.descent is not None
        problem = self._objective(state).problem()
        search = state.descent.search or problem.start(state.model.cf)
        if search.settled or state.epoch - state.began >= (LATER_EPOCHS if state.rounds else FIRST_EPOCHS):
            return replace(state, phase=Phase.DELETE, descent=state.descent._replace(search=None))
        search = problem.step(search)
        now = self.score(self._tidy(Engine(state.model.network, search.point), state))
        return replace(state, now=now, epoch=state.epoch + 1, descent=state.descent._replace(search=search))

    def _tidy(self, engine: Engine, before: RaptureState) -> Engine:
        """With the CFs that moved rounded for reading."""
        was, places = before.model.cf, before.model.network.rule_index
        if engine.network is not before.model.network:
            was = np.append(was, np.nan)[[places.get(rule.id, -1) for rule in engine.network.base.rules]]
        return Engine(engine.network, np.where(engine.cf == was, was, engine.cf.round(DECIMALS) + 0.0))

    def _prices(self, state: RaptureState, new: Additions) -> Prices:
        """What a rule must bring.

        Beside an expert's rules, a test must stand out from all that were tried: less so, the more have been found.
        From no rules, it must only beat what the doubt that is left would give by chance.
        """
        objective, classes = self._objective(state), len(new.terms)
        expert: RuleBase = objective.expert
        search = log(max(len(new.tests), 2))
        doubt = max(
            objective.misfit(state.model.cf) / classes - len(self.table) * NOISE * (classes - 1) / classes**2, 0
        )
        # Among very many cases, countless rules are real but too slight to be worth reading.
        slight = len(self.table) / 1000
        chance = max(0.3 + 5 * doubt / (doubt + 30), slight)
        if not (covered := min(sum(rule.premise is not None for rule in expert.rules) / classes, 1)):
            return Prices(chance, 1.5 * search)
        standing_out = max(search - log(max((~objective.theirs).sum() - 1, 1)), 2, slight)
        return Prices(chance + (standing_out - chance) * covered, 0.85 * search, 0.7)

    def _changed(self, state: RaptureState, engine: Engine, events: list[Event]) -> RaptureState:
        now = self.score(self._tidy(engine, state))
        return replace(
            state, now=now, events=tuple(events), phase=Phase.CFBP, began=state.epoch, rounds=state.rounds + 1
        )

    def _pruned(self, state: RaptureState, *, settled: bool) -> RaptureState | None:
        if not self.settings.delete:
            return None
        prices = self._prices(state, self._additions(state))
        engine, events = prune(state.model, self._objective(state), prices, settled=settled)
        return self._changed(state, engine, events) if events else None

    def _delete(self, state: RaptureState) -> RaptureState:
        if state.rounds >= MOST_ROUNDS or state.epoch >= self.settings.max_epochs:
            return self._stopped(state, "the limit of changes or epochs is reached")
        if self._objective(state).costly and state.rounds % 8:
            return replace(state, phase=Phase.ADD)
        return self._moved(state) or self._pruned(state, settled=False) or replace(state, phase=Phase.ADD)

    def _moved(self, state: RaptureState) -> RaptureState | None:
        engine, events = move_threshold(state.model, self._objective(state), self.table)
        return self._changed(state, engine, events) if events else None

    def _add(self, state: RaptureState) -> RaptureState:
        """When nothing is left to add, the expert's own rules come up for deletion."""
        changed = (None if state.rounds else self._rethought(state)) or self._with_new_rules(state)
        changed = changed or self._sharpened(state) or self._pruned(state, settled=True)
        changed = changed or (self._moved(state) if self._objective(state).costly else self._rethought(state))
        if changed:
            return changed
        tuning = self._objective(state).tuning
        detail = f"The sharpness was {brief(tuning.sharpness, 0)}, and the stiffness {brief(tuning.stiffness, 1)}."
        return self._stopped(state, "no further change is worth making on these cases", detail)

    def _with_new_rules(self, state: RaptureState) -> RaptureState | None:
        objective, cf = self._objective(state), state.model.cf
        searches: list[tuple[Floats, bool]] = [(cf, False), (cf, True)]
        if (objective.penalties(cf)[objective.theirs] > 1.5).sum() > 1:
            searches.append((objective.restored(cf), False))  # Several CFs may have bent round one missing rule.
        for start, thorough in searches * self.settings.add:
            new = self._additions_to(Engine(objective.network, start), state)
            prices = self._prices(state, new)
            if proposals := propose(new, objective.probabilities(start), prices, thorough=thorough):
                add_worthwhile(new, objective, proposals, prices, objective.total(cf))
            if new.rules:
                return self._with(state, new, [])
        return None

    def _rethought(self, state: RaptureState) -> RaptureState | None:
        """Early additions may only have patched a gap. Take them out, and see whether one better rule fills it."""
        objective, network, cf = self._objective(state), state.model.network, state.model.cf
        learned = [i for i in np.flatnonzero(~objective.theirs) if not kept(network.base.rules[i])]
        rules = [network.base.rules[i] for i in learned if network.conclusions[i] in network.outputs]
        if not (objective.theirs.any() and self.settings.add and self.settings.delete and len(learned) <= RETHOUGHT):
            return None
        if len(cf) * len(self.table) > RETHINKING_WORK:
            return None
        turned = cf * objective.anchor < 0
        start = np.where(turned, -objective.anchor, objective.restored(cf))
        tries = [
            (rules, start, 3.0),
            (rules, start, 1.0),
            *[(rules, objective.restored(cf), 1.0)] * int(turned.sum() > 1),
        ]
        tries += [([rule], start, 1.0) for rule in rules if 1 < len(rules) <= 4]
        return next(filter(None, (self._replaced(state, *each) for each in tries)), None)

    def _replaced(self, state: RaptureState, dropped: list[Rule], start: Floats, sharper: float) -> RaptureState | None:
        """With other rules in place of those `dropped`, if from the CFs `start` they do better."""
        objective, ids = self._objective(state), [rule.id for rule in dropped]
        without = state.model.rebuilt(Engine(objective.network, start).base.replacing(dict.fromkeys(ids)))
        new = self._additions_to(without, replace(state, next_id=state.unused_id))
        prices = self._prices(state, new)
        tuning = objective.tuning._replace(
            sharpness=min(objective.tuning.sharpness * sharper, max(SHARPEST, objective.tuning.sharpness))
        )
        smaller = Objective.of(without.network, self.table, tuning, objective.expert)
        blunt = replace(smaller, tuning=smaller.tuning._replace(sharpness=min(smaller.tuning.sharpness, 20)))
        bar = objective.total(state.model.cf) + sum(prices.of(rule.premise) for rule in dropped) - MARGIN
        bar -= _occam(len(start), tuning.sharpness / objective.tuning.sharpness)
        if proposals := propose(new, blunt.probabilities(without.cf), prices, thorough=True):
            add_worthwhile(new, smaller, proposals, prices, bar)
        if not new.rules or [rule.meaning for rule in new.rules] == [rule.meaning for rule in dropped]:
            return None
        why = "because a better rule takes its place"
        events = [Event(Kind.DELETED, f"Deleted: {print_link(rule)}, {why}.", rules=(rule.id,)) for rule in dropped]
        return self._with(replace(state, descent=Descent(tuning)), new, events)

    def _with(self, state: RaptureState, new: Additions, earlier: list[Event]) -> RaptureState:
        state = replace(state, next_id=int(next(new.ids)[1:]))
        return self._changed(state, new.engine.rebuilt(new.base), earlier + new.events)

    def _sharpened(self, state: RaptureState) -> RaptureState | None:
        """The sharpness was chosen for the unrevised rules. Mended ones may have earned more trust."""
        objective, cf = self._objective(state), state.model.cf
        if not objective.theirs.any() or objective.tuning.sharpness >= SHARPEST:
            return None
        sharper = objective.tuning._replace(sharpness=1.8 * objective.tuning.sharpness)
        if objective.total(cf) - replace(objective, tuning=sharper).refit(cf, 20).value < _occam(len(cf), 1.8):
            return None
        return self._changed(replace(state, descent=Descent(sharper)), state.model, [])
