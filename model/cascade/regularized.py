"""KBCC's regularized method: penalised weights, sources first, and growth that stops by validation."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from ..data.split import IDENTICAL, Split
from ..events import Event, Kind
from ..words import count
from .closing import recruit_prototypes
from .inputs import tamed
from .network import Cascade
from .pool import Group, Offer, Pool, direct_wiring, normalised
from .prototypes import Prototypes
from .readout import Readout
from .rule_source import RuleSource
from .tempering import tempered
from .trainer import OUTPUT_PHASE, PHASE_EPOCHS, CascadeState, CascadeTrainer, Contest, Phase, Plan

PENALTIES = (100.0, 10.0, 2.0, 0.4, 0.07, 0.01)
USUAL_PENALTY, UNUSUAL = 0.4, 3.0  # and the nats that each factor of ten from it must bring
FOLDS = 4  # The first is also the validation set for sigmoid recruits.
MOST_CASES = 1500  # that take part in cross-validation
FEWEST_CASES = 24  # to validate on a part of them
WORTH = 2.0  # nats that a recruit must bring
SLACK = 1.5  # nats
FEW = 150  # cases, below which it must bring more, because their losses are mostly luck
TRIES = 3  # recruits in a row that may bring nothing
MOST_INPUTS = 300  # for prototypes to be tried
REACH = 9.0  # the greatest length of a sigmoid candidate's weights, which keeps it smooth


class RegularizedTrainer(CascadeTrainer):
    planned = True
    _cached: tuple[object, Readout] | None = None

    @cached_property
    def _folds(self) -> Ints | None:
        """None where there are too few cases to validate."""
        distinct = len(np.unique(self.table.findings))
        if distinct < 2 or len(self.table) < max(FEWEST_CASES, 2 * len(self.table.classes) if not self._numeric else 0):
            return None
        return Split(group=IDENTICAL * (distinct >= 2 * FEWEST_CASES), seed=self.settings.seed).folds(self.table, FOLDS)

    @property
    def _numeric(self) -> bool:
        return self.table.target is not None and self.table.target.numeric

    @property
    def _worth(self) -> float:
        return WORTH * max(FEW / len(self.table), 1)

    def _whole(self, cascade: Cascade, penalty: float) -> Readout:
        return Readout(cascade, self._gauge.activations.of(cascade), self._gauge.truth(cascade), penalty)

    def _readout(self, cascade: Cascade, plan: Plan) -> Readout:
        """On the cases that train now: all but the validation set, until growth is over."""
        key = (cascade.units, id(cascade.inputs), plan.penalty, plan.final)
        if self._cached is None or self._cached[0] != key:
            readout = self._whole(cascade, plan.penalty)
            self._cached = (
                key,
                readout if plan.final or self._folds is None else readout.on(np.flatnonzero(self._folds)),
            )
        return self._cached[1]

    def _assess(self, cascade: Cascade) -> tuple[float, float]:
        """The best penalty, and the loss with it on cases that the output weights have not seen."""
        whole = self._whole(cascade, 1.0)
        if self._folds is None:  # A source is then judged by its own answers against chance.
            return 0.03, whole.misfit(whole.weights(whole.anchor.ravel()) @ whole.rows)[0]
        some = np.sort(self._rng(0, 3).permutation(len(self.table))[:MOST_CASES])
        cases = whole.on(some)
        losses = np.array([cases.misfit(net)[0] for net in cases.out_of_fold(self._folds[some], PENALTIES)])
        if any(unit.source for unit in cascade.units):  # The inputs get more freedom only where that clearly pays.
            return PENALTIES[int(np.argmax(losses <= losses.min() + SLACK))], float(losses.min())
        unusual = UNUSUAL * np.abs(np.log10(np.array(PENALTIES) / USUAL_PENALTY))
        return PENALTIES[int(np.argmin(losses + unusual))], float(losses.min())

    def _outputs(self, cascade: Cascade, weights: Floats) -> tuple[Floats, float, float]:
        net, accuracy = self._gauge.measure(cascade, weights)
        residual = (
            net - self._gauge.truth(cascade).astype(np.float32)
            if cascade.scale
            else self._whole(cascade, 0).misfit(net)[1]
        )
        return residual, accuracy, float(np.vdot(residual, residual)) / residual.size

    def _first_phase(self, cascade: Cascade, epoch: int) -> CascadeState:
        events: tuple[Event, ...] = ()
        if old := [index for index, unit in enumerate(cascade.units) if isinstance(unit.source, Prototypes)]:
            cascade = cascade.before(old[0])
            text = "Took out the prototypes, because they have learned the validation cases. They compete again last."
            events = (Event(Kind.UNDONE, text),)
        cascade = replace(self._with_findings(cascade), softmax=cascade.scale is None)
        if not (epoch or cascade.units) and (cut := self._tamed(cascade)) is not cascade:
            wild = [each.name for each, old in zip(cut.inputs, cascade.inputs, strict=True) if each is not old]
            text = f"Limited the wild values of {count(len(wild), 'column')}, because they would drown the others."
            cascade, events = cut, (Event(Kind.PHASE, text, f"Check {', '.join(wild[:10])} for slips."),)
        return self._source_contest(cascade, epoch, events)

    def _tamed(self, cascade: Cascade) -> Cascade:
        """With wild values cut short, unless they clearly help on unseen cases, as a true long tail may."""
        inputs = tuple(tamed(each, self.table) for each in cascade.inputs)
        if inputs == cascade.inputs:
            return cascade
        cut = replace(cascade, inputs=inputs)
        return cascade if self._assess(cascade)[1] < self._assess(cut)[1] - WORTH else cut

    def _wirings(self, offer: Offer, cascade: Cascade) -> list[Floats]:
        """Each input handed on unchanged, and each given the mean and spread that the source was trained on."""
        ways = (False,) if isinstance(offer.source, RuleSource) else (True, False)
        return [np.nan_to_num(direct_wiring(offer, cascade, standardised=way)) for way in ways]

    def _source_contest(self, cascade: Cascade, epoch: int, events: tuple[Event, ...]) -> CascadeState:
        """Sources compete before any output phase, which on wide data would leave no error to recruit against."""
        penalty, loss = self._assess(cascade)
        offers = [
            each for each in self._offers(cascade) if all(unit.source is not each.source for unit in cascade.units)
        ]
        if offers and len(cascade.units) < self.settings.max_recruits:
            wirings = [self._wirings(offer, cascade) for offer in offers]
            pool = Pool(tuple(Group(offer.source, len(each)) for offer, each in zip(offers, wirings, strict=True)))
            weights = np.concatenate([np.stack(each, axis=1).reshape(-1, cascade.weights.shape[1]) for each in wirings])
            trials = [cascade.with_unit(pool.unit(weights, index)) for index in range(len(pool.names))]
            scores = np.array([max(loss - self._assess(trial)[1], 0) for trial in trials], np.float32)
            if scores.max() > WORTH * (self._folds is None):
                descent = np.zeros((4, *weights.shape), np.float32)
                descent[0] = weights
                text = "Input phase: the sources compete, by how far each lowers the loss on unseen cases."
                return self.resume(cascade, epoch)._replace(
                    phase=Phase.INPUT,
                    events=(*events, Event(Kind.PHASE, text)),
                    descent=descent,
                    contest=Contest(pool, scores, scores, weights),
                    plan=Plan(penalty),
                )
            events += (
                Event(Kind.PHASE, f"Passed over {count(len(offers), 'source')} that did not help on unseen cases."),
            )
        final = self._folds is None or len(cascade.units) >= self.settings.max_recruits
        return self._descend(cascade, epoch, events or (OUTPUT_PHASE,), Plan(penalty, final=final))

    def _descend(self, cascade: Cascade, epoch: int, events: tuple[Event, ...], plan: Plan) -> CascadeState:
        """Begin an output phase."""
        readout = self._readout(cascade, plan)
        plan = plan._replace(search=readout.problem.start(readout.point(cascade.weights)))
        descent = np.zeros((4, *cascade.weights.shape), np.float32)
        descent[0] = cascade.weights
        return self.resume(cascade, epoch)._replace(
            phase=Phase.OUTPUT, events=events, descent=descent, began=epoch, plan=plan
        )

    def step(self, state: CascadeState) -> CascadeState:
        plan = state.plan
        if plan is None or state.done:
            return super().step(state)
        if state.phase == Phase.INPUT:
            return self.recruit(state) if plan.best is None else super().step(state)
        assert plan.search is not None
        assert state.descent is not None
        if plan.search.settled or state.epoch - state.began >= PHASE_EPOCHS:
            return self._judge(state, plan._replace(search=None))
        readout = self._readout(state.shape, plan)
        search, descent = readout.problem.step(plan.search), np.zeros_like(state.descent)
        descent[0] = readout.weights(search.point)
        _, accuracy, error = self._outputs(state.shape, descent[0])
        return state._replace(
            accuracy=accuracy,
            error=error,
            epoch=state.epoch + 1,
            events=(),
            descent=descent,
            plan=plan._replace(search=search),
        )

    def _judge(self, state: CascadeState, plan: Plan) -> CascadeState:
        """After an output phase: grow on, or go back to the best cascade and finish it on all cases."""
        cascade, limit = state.model, len(state.shape.units) >= self.settings.max_recruits
        if plan.final or self._folds is None:
            why = (
                "there are too few cases to test a further unit"
                if self._folds is None
                else "further units did not help on the validation cases"
            )
            why = f"the limit of {count(self.settings.max_recruits, 'recruit')} is reached" if limit else why
            return self._tempered(self._with_prototypes(state, plan, why) or self._stopped(state, why), why)
        validation = self._whole(cascade, 0).on(np.flatnonzero(self._folds == 0))
        loss = validation.misfit(cascade.weights @ validation.rows)[0]
        if plan.best is None or loss < plan.best_loss - self._worth:
            plan = plan._replace(best=cascade, best_loss=loss)
        assert plan.best is not None
        idle = len(cascade.units) - len(plan.best.units)
        # Where nothing has beaten guessing yet, the task may need many units before the first of them pays.
        guessing = validation.misfit(np.zeros((len(cascade.outputs), len(validation.truth))))[0]
        if (
            not limit
            and (idle < TRIES or plan.best_loss > guessing - WORTH)
            and (cascade.scale or plan.best_loss > WORTH)
        ):
            return self._input_phase(state, [])._replace(plan=plan)
        text = f"Dropped the last {count(idle, 'recruit')}, because the loss on the validation cases did not fall."
        last = Event(Kind.PHASE, "Last output phase: the validation cases now train too.")
        events = (Event(Kind.UNDONE, text), last) if idle else (last,)
        return self._descend(plan.best, state.epoch, events, plan._replace(final=True))

    def _tempered(self, end: CascadeState, why: str) -> CascadeState:
        grown = end.model
        if (cascade := tempered(grown, self._gauge.activations.of(grown), self.table)) is grown:
            return end
        text = "Made the outputs less sure, because a source has learned some of these very cases."
        events = (*end.events[:-1], Event(Kind.PHASE, text), *end.events[-1:])
        return self._stopped(self.resume(cascade, end.epoch), why)._replace(events=events)

    def _with_prototypes(self, state: CascadeState, plan: Plan, why: str) -> CascadeState | None:
        """The end of the run, if prototypes of the cases help on unseen cases."""
        grown, limit = state.model, self.settings.max_recruits
        full = len(grown.units) >= limit
        if self._folds is None or len(grown.inputs) > MOST_INPUTS or (full and (limit < 2 or grown.units[-1].source)):
            return None
        kept = grown.before(-1) if full else grown
        if (cascade := recruit_prototypes(self._whole(kept, plan.penalty), self._rng(0, 4), self._worth)) is None:
            return None
        text = f"Recruited prototypes as unit {len(cascade.units)}, because likeness to them helps on unseen cases."
        detail = "Each is the mean of three similar cases, or a blend of such means."
        detail += " They take the place of the last sigmoid unit." * full
        end = self._stopped(self.resume(cascade, state.epoch + 1), why)
        return end._replace(events=(Event(Kind.RECRUITED, text, detail), *end.events))

    def _tracked_error(self, cascade: Cascade) -> Floats:
        """Candidates never see the validation cases' errors."""
        residual = self._outputs(cascade, cascade.weights)[0]
        if self._folds is None:
            return normalised(residual)
        tracked = np.zeros_like(residual)
        tracked[:, self._folds > 0] = normalised(residual[:, self._folds > 0])
        return tracked

    def _input_slopes(self, cascade: Cascade, pool: Pool, descent: Floats) -> Floats:
        descent[0] *= np.minimum(REACH / (np.linalg.norm(descent[0, :, 1:], axis=1, keepdims=True) + 1e-9), 1)
        return super()._input_slopes(cascade, pool, descent)

    def _after_recruit(self, state: CascadeState, cascade: Cascade, event: Event) -> CascadeState:
        if state.plan is None:  # The user chose it in a contest of the paper's method.
            return self.resume(cascade, state.epoch)._replace(events=(event,))
        if state.plan.best is not None:
            return self._descend(cascade, state.epoch, (event,), state.plan)
        event = replace(
            event, text=event.text.replace("tracked the remaining error best", "helped most on unseen cases")
        )
        return self._source_contest(cascade, state.epoch, (event,))
