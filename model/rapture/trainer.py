"""The RAPTURE loop (the paper's Figure 2), one step at a time."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..data.seen import NOTHING_SEEN, Seen
from ..data.table import Table
from ..events import Event, Kind
from ..method import Method
from ..progress import checked, checkpoint
from ..rules.printer import print_link
from ..rules.syntax import RuleBase, Setting, ids_after
from ..words import brief, count, fold, listing
from . import kernels
from .adding import NAMED_CASES, Additions, add_always_rules, add_by_id3, add_conjunctions
from .classes import check_classes, class_terms
from .deleting import kept, with_stranded
from .engine import Engine
from .findings import findings_matrix
from .id3 import Tests
from .network import Network
from .objective import Descent
from .upstart import add_hidden_terms

NEAR_ZERO = 0.01
ROUNDS = 3  # of adding, before errors must have fallen
PATIENCE = 20
CFBP_EPOCHS = 200
UPSTART_DEPTH = 2
EPOCH_PART = 2_000_000  # cases × rules between checkpoints
DECIMALS = 4  # Trained CFs are kept this short, so that the rule text is both exact and readable.


class Phase(StrEnum):
    START = "Ready"
    CFBP = "Adjusting CFs"
    DELETE = "Deleting rules"
    ADD = "Adding rules"
    UPSTART = "Adding hidden terms"
    CONJOIN = "Joining tests"
    DONE = "Finished"


@dataclass(frozen=True)
class RaptureSettings:
    seed: int = 0
    method: Method = Method.PAPER
    rate: float = 0.05
    decay: float = 0.005  # taken off the size of each CF in every epoch
    add: bool = True
    delete: bool = True
    upstart: bool = True
    max_epochs: int = 5000


@dataclass(frozen=True, eq=False)
class Scored:
    """A network with its training errors."""

    engine: Engine
    wrong: int
    error: float  # mean squared

    @classmethod
    def of(cls, engine: Engine, scores: Floats, choice: Ints, truth: Ints) -> Scored:
        return cls(engine, int(np.count_nonzero(choice != truth)), kernels.squared_error(scores, truth))


@dataclass(frozen=True, eq=False)
class RaptureState:
    """A snapshot. With the cases and the settings, it alone decides the rest of the run."""

    now: Scored
    phase: Phase = Phase.START
    epoch: int = 0
    events: tuple[Event, ...] = ()  # of the step that led here
    seen: Seen = NOTHING_SEEN
    best: Scored | None = None  # of this run of CFBP
    began: int = 0  # the epoch at which this run of CFBP began
    gained: int = 0  # the epoch of its last gain
    fallback: Scored | None = None  # from before the rounds of adding that are on trial
    rounds: int = 0  # of adding on trial or, in UPSTART, classes tried
    resort: Phase = Phase.ADD  # how rules are being added
    expert: RuleBase | None = None  # what the regularized method holds the CFs to; at first, the rules themselves
    descent: Descent | None = None  # of the regularized method
    next_id: int = 1  # The ids of deleted rules are never given out again.

    @property
    def model(self) -> Engine:
        return self.now.engine

    @property
    def error(self) -> float:
        return self.now.error

    @property
    def done(self) -> bool:
        return self.phase == Phase.DONE

    def new_ids(self) -> Iterator[str]:
        return ids_after(self.model.network.base.by_id, self.next_id)

    @property
    def unused_id(self) -> int:
        return int(next(self.new_ids())[1:])


class RaptureTrainer:
    """Revises rules against the labelled cases of `table`, and never sees any other case."""

    def __init__(self, table: Table, settings: RaptureSettings, depth: int = 0) -> None:
        self.table, self.settings, self._depth = table.labelled, settings, depth
        self._bound: tuple[Network, Floats, np.ndarray, Mask] | None = None
        self._tests: tuple[object, Tests] | None = None

    def start(self, base: RuleBase) -> RaptureState:
        return RaptureState(self.score(Engine.of(base, self.table)))

    def run(self, state: RaptureState) -> Iterator[RaptureState]:
        while not state.done:
            yield (state := self.step(state))

    def finish(self, state: RaptureState) -> RaptureState:
        while not state.done:
            state = self.step(state)
        return state

    def step(self, state: RaptureState) -> RaptureState:
        """One epoch of CFBP, or one change of structure. A stage with nothing to do is passed over."""
        steps = {
            Phase.START: self._begin,
            Phase.CFBP: self._cfbp,
            Phase.DELETE: self._delete,
            Phase.ADD: self._add,
            Phase.UPSTART: self._upstart,
            Phase.CONJOIN: self._conjoin,
        }
        epoch, state = state.epoch, replace(state, events=())
        while not (state.done or state.events or state.epoch > epoch):
            checkpoint()
            state = steps[state.phase](state)
        return state

    def sharpness(self, _state: RaptureState) -> float:
        """T, where softmax(T × CF) gives probabilities. This method fits none, so it is a round figure."""
        return 10.0

    def step_case(self, state: RaptureState, row: int) -> RaptureState:
        """Equations 1 to 3 for one training case. A new run of CFBP follows."""
        network, cases, truth, free = self._bind(state.model.network)
        cf = state.model.cf.copy()
        kernels.cfbp_epoch(network.wiring, cf, free, cases, truth, np.array([row]), self.settings.rate)
        moved = tuple(network.base.rules[index].id for index in np.flatnonzero(cf != state.model.cf))
        text = f"Learned from {self.table.case_name(row)}: {count(len(moved), 'CF')} moved."
        now, seen = self.score(Engine(network, cf)), state.seen | Seen.of(self.table)
        return RaptureState(
            now,
            epoch=state.epoch,
            events=(Event(Kind.CASE, text, rules=moved),),
            seen=seen,
            expert=state.expert,
            next_id=state.next_id,
        )

    def _bind(self, network: Network) -> tuple[Network, Floats, np.ndarray, Mask]:
        """The cases × findings, their classes, and which CFs may move."""
        if self._bound is None or self._bound[0] is not network:
            cases = np.ascontiguousarray(findings_matrix(network, self.table).T)
            free = np.array([not rule.locked for rule in network.base.rules], bool)
            self._bound = network, cases, self.table.truth(network.classes), free
        return self._bound

    def score(self, engine: Engine) -> Scored:
        bound = self._bound
        truth = bound[2] if bound and bound[0] is engine.network else self.table.truth(engine.classes)
        return Scored.of(engine, *engine.propagate(findings_matrix(engine.network, self.table)), truth)

    def _begin(self, state: RaptureState) -> RaptureState:
        """Also where a run goes on after an edit, with nothing to fall back on that could undo the edit."""
        base = state.model.base
        check_classes(base, self.table)
        names = {fold(name): name for name in (*self.table.classes, *class_terms(base, self.table))}
        declared = base.setting("classes")
        covered = self.table.truth(declared) >= 0
        if not covered.all():
            missing = self.table.take(np.flatnonzero(~covered)).classes
            extra = missing if declared else tuple(names.values())
            base = base.with_setting(Setting("classes", (*declared, *extra)))
        seen = state.seen | Seen.of(self.table)
        now = self.score(Engine.of(base, self.table))
        state = RaptureState(now, epoch=state.epoch, seen=seen, expert=state.expert, next_id=state.unused_id)
        new = self._additions(state)
        add_always_rules(new)
        return self._added(state, new)

    def _cfbp(self, state: RaptureState) -> RaptureState:
        best = state.best or state.now
        stale = state.epoch - state.gained >= PATIENCE or state.epoch - state.began >= CFBP_EPOCHS
        if not best.wrong or stale or state.epoch >= self.settings.max_epochs:
            return replace(state, now=best, best=None, phase=Phase.DELETE)
        network, cases, truth, free = self._bind(state.model.network)
        order = np.random.default_rng((self.settings.seed, state.epoch)).permutation(len(truth))
        old = state.model.cf
        cf = old.copy()
        for part in checked(np.array_split(order, 1 + len(order) * len(cf) // EPOCH_PART)):
            kernels.cfbp_epoch(network.wiring, cf, free, cases, truth, part, self.settings.rate)
        cf -= np.clip(cf, -self.settings.decay, self.settings.decay) * free
        now = self.score(Engine(network, np.where(cf == old, old, cf.round(DECIMALS) + 0.0)))
        gained = state.epoch + 1 if now.wrong < best.wrong else state.gained
        # Of equally good CFs the latest are kept, because decay has had longer to work on them.
        return replace(
            state, now=now, epoch=state.epoch + 1, best=now if now.wrong <= best.wrong else best, gained=gained
        )

    def _delete(self, state: RaptureState) -> RaptureState:
        """Delete links within 0.01 of zero, except where that adds errors."""
        engine, wrong = state.model, state.now.wrong
        rules = engine.network.base.rules
        weak = np.flatnonzero(np.abs(engine.cf) < NEAR_ZERO).tolist() if self.settings.delete else []
        gone: set[int] = set()
        events = []
        for index in weak:
            checkpoint()
            if index in gone or kept(rules[index]) or not (going := with_stranded(engine.network, {*gone, index})):
                continue
            trial = engine.with_cf(index, 0.0)
            after = self.score(trial).wrong if engine.cf[index] else wrong
            if after <= wrong:
                stranded = sorted(going - gone - {index})
                detail = f"{count(len(stranded), 'stranded rule')} went with it. " if stranded else ""
                text = f"Deleted: {print_link(rules[index])}, because its CF fell to {brief(engine.cf[index], 3)}."
                detail += (
                    f"Without it, {count(after, 'training case')} {'is' if after == 1 else 'are'} wrong; with it, "
                    f"{wrong}."
                )
                events.append(Event(Kind.DELETED, text, detail, tuple(rules[i].id for i in [index, *stranded])))
                engine, wrong, gone = trial, after, going
        state = replace(state, phase=state.resort)
        if not gone:
            return state
        now = self.score(engine.rebuilt(engine.base.replacing({rules[index].id: None for index in gone})))
        return replace(state, now=now, events=tuple(events)) if now.wrong <= state.now.wrong else state

    def _add(self, state: RaptureState) -> RaptureState:
        if state.fallback is None or state.now.wrong < state.fallback.wrong:
            state = replace(state, fallback=state.now, rounds=0)
        if stopped := self._stop(state):
            return stopped
        if state.rounds < ROUNDS:
            new = self._additions(state)
            add_by_id3(new)
            if new.rules:
                return self._added(replace(state, rounds=state.rounds + 1), new)
        assert state.fallback is not None
        earlier = state.fallback.engine.network.base.by_id
        undone = tuple(id_ for id_ in state.model.network.base.by_id if id_ not in earlier)
        text = f"Went back to before the last {count(state.rounds, 'round')} of adding, because errors did not fall."
        event = Event(Kind.UNDONE, text, f"{count(len(undone), 'added rule')} went.", undone)
        events = (event,) if state.rounds else ()
        return replace(state, now=state.fallback, fallback=None, rounds=0, phase=Phase.UPSTART, events=events)

    def _upstart(self, state: RaptureState) -> RaptureState:
        """Each class gets one try. The loop resumes after a term that helps."""
        if stopped := self._stop(state):
            return stopped
        if not self.settings.upstart or self._depth >= UPSTART_DEPTH or state.rounds >= len(state.model.classes):
            return replace(state, phase=Phase.CONJOIN)
        new = self._additions(state)
        add_hidden_terms(new, self._revise_unit, state.rounds)
        state = replace(state, rounds=state.rounds + 1, resort=Phase.UPSTART)
        return self._added(state, new) if new.rules else state

    def _revise_unit(self, base: RuleBase, table: Table) -> RuleBase:
        trainer = RaptureTrainer(table, replace(self.settings, max_epochs=CFBP_EPOCHS), self._depth + 1)
        return trainer.finish(trainer.start(base)).model.base

    def _conjoin(self, state: RaptureState) -> RaptureState:
        if stopped := self._stop(state):
            return stopped
        if self.settings.upstart:
            new = self._additions(state)
            add_conjunctions(new)
            added = self._added(replace(state, resort=Phase.CONJOIN), new)
            if added.now.wrong < state.now.wrong:
                return added
        if torn := self.table.contradictions():
            names = self.table.case_names(np.concatenate(torn)[:NAMED_CASES])
            detail = f"The same findings have different classes in {listing(self.table.case_names(torn[0]))}."
            return self._stopped(state, "100% is impossible, because some cases contradict each other", detail, names)
        return self._stopped(state, "no rule that may be added lowers the errors")

    def _stop(self, state: RaptureState) -> RaptureState | None:
        if not state.now.wrong:
            return self._stopped(state, f"all {count(len(self.table), 'training case')} are right")
        if not self.settings.add:
            return self._stopped(state, "adjusting CFs gains no more, and adding rules is switched off")
        if state.epoch >= self.settings.max_epochs:
            best = min(state.fallback or state.now, state.now, key=lambda scored: scored.wrong)
            return self._stopped(
                replace(state, now=best), f"the limit of {self.settings.max_epochs:,} epochs is reached"
            )
        return None

    def _stopped(self, state: RaptureState, reason: str, detail: str = "", cases: tuple[str, ...] = ()) -> RaptureState:
        if state.now.wrong:
            detail = f"Still wrong: {state.now.wrong} of {count(len(self.table), 'training case')}. {detail}".strip()
            cases = cases or self.table.case_names(np.flatnonzero(~state.model.predict(self.table).right)[:NAMED_CASES])
        event = Event(Kind.STOPPED, f"Stopped: {reason}.", detail, cases=cases)
        return replace(state, phase=Phase.DONE, events=(event,))

    def _tests_for(self, base: RuleBase) -> Tests:
        barred = Tests.depends_on(self.table, base)
        if self._tests is None or self._tests[0] != barred:
            self._tests = barred, Tests(self.table, base)
        return self._tests[1]

    def _additions(self, state: RaptureState) -> Additions:
        return Additions(state.model, self.table, self._tests_for(state.model.network.base), state.new_ids())

    def _added(self, state: RaptureState, new: Additions) -> RaptureState:
        """Take the new rules in, and begin a run of CFBP."""
        now = self.score(state.model.rebuilt(new.base)) if new.rules else state.now
        return replace(
            state,
            now=now,
            best=now,
            phase=Phase.CFBP,
            began=state.epoch,
            gained=state.epoch,
            events=tuple(new.events),
            next_id=int(next(new.ids)[1:]),
        )
