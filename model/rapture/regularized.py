"""RAPTURE's regularized method: the same loop, on a loss that holds the CFs near the expert's."""

from dataclasses import replace
from math import log

import numpy as np

from ..events import Event, Kind
from ..scoring import softmax
from ..threads import one_blas_thread
from ..words import percent
from .adding import Additions, add_always_rules, add_base_rates
from .engine import Engine
from .objective import Descent, Objective
from .prices import Prices, Search, prices_at
from .proposals import propose
from .pruning import prune
from .repair import Repair
from .soft_proposals import propose_soft
from .thresholds import move_threshold
from .trainer import DECIMALS, Phase, RaptureState, RaptureTrainer
from .trials import add_worthwhile
from .tuning import scaled_start, tune

FIRST_EPOCHS, LATER_EPOCHS = 100, 20
MOST_ROUNDS = 200
SHARPEST = 200
_NO_MORE = "no further change is worth making on these cases"


def _occam(rules: int, sharper: float) -> float:
    """The price of more sharpness, under which every CF can be fitted more finely."""
    return 0.42 * rules * log(sharper)


class RegularizedTrainer(RaptureTrainer):
    _cached: Objective | None = None

    def step(self, state: RaptureState) -> RaptureState:
        if state.descent is None and not state.done:  # The user may have gone back to a frame of the other method.
            state = replace(state, phase=Phase.START)
        with one_blas_thread():
            return super().step(state)

    def sharpness(self, state: RaptureState) -> float:
        return state.descent.tuning.sharpness if state.descent else super().sharpness(state)

    def _objective(self, state: RaptureState) -> Objective:
        assert state.descent is not None
        assert state.expert is not None
        cached, wanted = self._cached, (state.model.network, state.descent.tuning)
        if cached is None or (cached.network, cached.tuning) != wanted or cached.expert is not state.expert:
            cached = self._cached = Objective(wanted[0], self.table, wanted[1], state.expert)
        return cached

    def _additions_to(self, engine: Engine, state: RaptureState) -> Additions:
        return self._additions(replace(state, now=replace(state.now, engine=engine)))

    def _begin(self, state: RaptureState) -> RaptureState:
        expert = state.model.base if state.expert is None else state.expert
        state = super()._begin(replace(state, expert=expert))
        unrevised = self._additions_to(state.model.rebuilt(expert), state)
        add_always_rules(unrevised)
        plain = state.model.rebuilt(unrevised.base)
        add_base_rates(unrevised)
        tuning = tune(plain, plain.rebuilt(unrevised.base), self.table, expert, self.settings.seed)
        if tuning.scale < 1:
            add_base_rates(new := self._additions(state))
            state = replace(self._added(state, new), events=(*state.events, *new.events))
        state = replace(state, descent=Descent(tuning), best=None)
        cf = state.model.cf if state.epoch else scaled_start(self._objective(state), state.model.cf)
        if (cf == state.model.cf).all():
            return state
        text = f"Scaled the CFs to {percent(tuning.scale)} of yours, so that each further finding still counts."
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

    def _prices(self, state: RaptureState) -> Prices:
        return prices_at(self._objective(state), state.model.cf, len(self._tests_for(state.model.network.base)))

    def _changed(self, state: RaptureState, engine: Engine, events: list[Event]) -> RaptureState:
        now = self.score(self._tidy(engine, state))
        return replace(
            state, now=now, events=tuple(events), phase=Phase.CFBP, began=state.epoch, rounds=state.rounds + 1
        )

    def _pruned(self, state: RaptureState, *, settled: bool) -> RaptureState | None:
        if not self.settings.delete:
            return None
        engine, events = prune(state.model, self._objective(state), self._prices(state), settled=settled)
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
        changed = self._sharpened(state) or self._with_new_rules(state)
        changed = changed or self._pruned(state, settled=True)
        changed = changed or (self._moved(state) if self._objective(state).costly else None)
        if changed:
            return changed
        return self._repaired(state) or self._stopped(state, _NO_MORE)

    def _repaired(self, state: RaptureState) -> RaptureState | None:
        """The end of the run, if a few changes to the expert's rules account for the cases clearly better."""
        repair = Repair(self._additions(state), self._objective(state), self._prices(state), self.settings)
        if (found := repair.found()) is None:
            return None
        base, sharpness, events = found
        now = self.score(self._tidy(state.model.rebuilt(base), state))
        descent = Descent(self._objective(state).tuning._replace(sharpness=sharpness))
        end = self._stopped(replace(state, now=now, descent=descent, next_id=state.unused_id), _NO_MORE)
        return replace(end, events=(*events, *end.events))

    def _with_new_rules(self, state: RaptureState) -> RaptureState | None:
        objective, cf, usual = self._objective(state), state.model.cf, self._prices(state)
        tuning = objective.tuning
        searches = [(cf, search) for search in Search if tuning.soft or search is not Search.SOFT]
        if (objective.penalties(cf)[objective.theirs] > 1.5).sum() > 1:  # Several may have bent round one missing rule.
            searches.append((objective.restored(cf), Search.QUICK))
        for start, search in searches * self.settings.add:
            new, prices = self._additions_to(Engine(objective.network, start), state), usual.during(search)
            probabilities, thorough = softmax(tuning.sharpness * new.scores), search is Search.THOROUGH
            proposals = [] if search is Search.SOFT else propose(new, probabilities, prices, thorough=thorough)
            if prices.alone and (tuning.soft or thorough):
                proposals += propose_soft(new, objective, probabilities, prices)
            add_worthwhile(new, objective, proposals, prices, objective.total(cf))
            if new.rules:
                state = replace(state, next_id=int(next(new.ids)[1:]))
                return self._changed(state, new.engine.rebuilt(new.base), new.events)
        return None

    def _sharpened(self, state: RaptureState) -> RaptureState | None:
        """The sharpness was chosen for the unrevised rules. Mended ones may have earned more trust."""
        objective, cf = self._objective(state), state.model.cf
        if not objective.theirs.any() or objective.tuning.sharpness >= SHARPEST:
            return None
        sharper = objective.tuning._replace(sharpness=1.8 * objective.tuning.sharpness)
        if objective.total(cf) - replace(objective, tuning=sharper).refit(cf, 20).value < _occam(len(cf), 1.8):
            return None
        return self._changed(replace(state, descent=Descent(sharper)), state.model, [])
