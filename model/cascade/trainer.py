"""KBCC's output and input phases, one epoch at a time."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..data.seen import NOTHING_SEEN, Seen
from ..data.table import Table
from ..errors import InputError
from ..events import Event, Kind
from ..lbfgs import Search
from ..method import Method
from ..rules.syntax import RuleBase
from ..scoring import r_squared
from ..threads import one_blas_thread
from ..words import brief, count, fold, percent
from . import kernels
from .inputs import fitted_input, inputs_for
from .network import MAX_DEPTH, MAX_UNITS, Activations, Cascade
from .pool import Offer, Pool, new_pool, normalised
from .rule_source import RuleSource

OUTPUT_RATE = 0.1
OUTPUT_DECAY = 0.0001
PHASE_EPOCHS = 100
PATIENCE = 8
OUTPUT_CHANGE = 0.01
INPUT_CHANGE = 0.03
GOOD_FIT = 0.9999  # the R² at which a numeric target counts as learned


class Phase(StrEnum):
    START = "Ready"
    OUTPUT = "Output phase"
    INPUT = "Input phase"
    BACKPROP = "Backpropagation"
    DONE = "Finished"


@dataclass(frozen=True)
class CascadeSettings:
    seed: int = 0
    method: Method = Method.PAPER
    max_recruits: int = 15
    candidates: int = 8
    offers: tuple[Offer, ...] = ()
    rules: RuleBase | None = None  # to compile into a KBANN network, instead of growing one
    rules_seen: Seen = NOTHING_SEEN  # the cases that shaped those rules


class Contest(NamedTuple):
    """The candidates of an input phase."""

    pool: Pool
    scores: Floats
    best_scores: Floats  # each candidate's best so far
    best_weights: Floats


class Plan(NamedTuple):
    """Where the regularized method stands."""

    penalty: float  # on the output weights
    best: Cascade | None = None  # by validation
    best_loss: float = 0.0
    final: bool = False  # whether growth is over, and the outputs train on all cases
    search: Search | None = None


class CascadeState(NamedTuple):
    """A snapshot. With the cases and the settings, it alone decides the rest of the run."""

    shape: Cascade  # In an output phase, its output weights are those that the phase began with.
    accuracy: float  # on the training cases; R² for a numeric target
    error: float  # mean squared
    phase: Phase = Phase.START
    epoch: int = 0
    events: tuple[Event, ...] = ()
    descent: Floats | None = None  # QuickProp's stack for the weights in training
    began: int = 0  # the epoch at which the phase began
    gained: int = 0  # the epoch at which its figure last changed enough
    mark: float = 0.0  # that figure
    contest: Contest | None = None
    plan: Plan | None = None  # of the regularized method

    @property
    def weights(self) -> Floats:
        """The output weights."""
        return self.descent[0] if self.phase == Phase.OUTPUT and self.descent is not None else self.shape.weights

    @property
    def model(self) -> Cascade:
        return replace(self.shape, weights=self.weights.copy()) if self.phase == Phase.OUTPUT else self.shape

    @property
    def done(self) -> bool:
        return self.phase == Phase.DONE

    @property
    def seen(self) -> Seen:
        return self.shape.seen


class Gauge:
    """Measures a growing cascade on one table."""

    def __init__(self, table: Table) -> None:
        self.table, self.activations = table, Activations(table)
        self._outputs: tuple[str, ...] = ()
        self._truth = np.empty(0, np.int32)

    def truth(self, cascade: Cascade) -> np.ndarray:
        if cascade.outputs is not self._outputs:
            self._outputs = cascade.outputs
            if cascade.scale is None:
                self._truth = self.table.truth(cascade.outputs).astype(np.int32)
            else:
                assert self.table.target is not None
                self._truth = (self.table.target.numbers() - cascade.scale[0]) / cascade.scale[1]
        return self._truth

    def measure(self, cascade: Cascade, weights: Floats) -> tuple[Floats, float]:
        """The outputs' net input under `weights`, and the accuracy."""
        net, truth = weights @ self.activations.of(cascade), self.truth(cascade)
        if cascade.scale is not None:
            return net, r_squared(net[0], truth)
        return net, kernels.count_right(net, truth) / len(truth)


OUTPUT_PHASE = Event(Kind.PHASE, "Output phase: training the weights into the outputs.")


def _fit(state: CascadeState) -> str:
    if state.shape.scale:
        return f"R² is {brief(state.accuracy, 3)}"
    return f"{percent(state.accuracy)} of the training cases are right"


class CascadeTrainer:
    """Grows a cascade on the labelled cases of `table`, and never sees any other case."""

    planned = False  # whether its states carry a plan

    def __init__(self, table: Table, settings: CascadeSettings) -> None:
        self.table, self.settings = table.labelled, settings
        self._gauge = Gauge(self.table)
        self._targets: tuple[object, Floats] | None = None
        self._tracking: tuple[object, Floats, Floats] | None = None

    def start(self, name: str = "") -> CascadeState:
        """Outputs wired straight to the inputs, with small random weights."""
        target, inputs = self.table.target, inputs_for(self.table)
        assert target is not None
        scale = (float(target.cells.mean()), float(target.cells.std()) or 1.0) if target.numeric else None
        outputs = (target.name,) if scale else self.table.classes
        weights = self._rng(0).uniform(-1, 1, (len(outputs), 1 + len(inputs))) / np.sqrt(1 + len(inputs))
        cascade = Cascade(
            inputs, outputs, weights.astype(np.float32), (), target.name, scale, name, named=self.table.named
        )
        return self.resume(cascade)

    def resume(self, cascade: Cascade, epoch: int = 0) -> CascadeState:
        """A state from which `cascade` trains on, with a new output phase."""
        _, accuracy, error = self._outputs(cascade, cascade.weights)
        return CascadeState(cascade, accuracy, error, epoch=epoch)

    def run(self, state: CascadeState) -> Iterator[CascadeState]:
        while not state.done:
            with one_blas_thread():
                state = self.step(state)
            yield state

    @one_blas_thread()
    def finish(self, state: CascadeState) -> CascadeState:
        while not state.done:
            state = self.step(state)
        return state

    def step(self, state: CascadeState) -> CascadeState:
        """One epoch, or one change of phase."""
        if state.done:
            return state
        if state.phase == Phase.START:
            return self._begin(state)
        if (state.plan is not None) != self.planned:  # The user went back to a frame of the other method.
            return self._begin(self.resume(state.model, state.epoch))
        over = state.epoch - state.gained >= PATIENCE or state.epoch - state.began >= PHASE_EPOCHS
        if state.phase == Phase.INPUT:
            return self.recruit(state) if over else self._input_epoch(state)
        learned = state.accuracy >= (GOOD_FIT if state.shape.scale else 1)
        return self._end_output_phase(state, learned) if over or learned else self._output_epoch(state)

    def _rng(self, epoch: int, purpose: int = 0) -> np.random.Generator:
        return np.random.default_rng((self.settings.seed, epoch, purpose))

    def _outputs(self, cascade: Cascade, weights: Floats) -> tuple[Floats, float, float]:
        """The residual, the accuracy and the mean squared error."""
        if self._targets is None or self._targets[0] is not cascade.outputs:
            self._targets = cascade.outputs, cascade.wanted(self._gauge.truth(cascade))
        net, accuracy = self._gauge.measure(cascade, weights)
        return net, accuracy, kernels.residuals(net, self._targets[1], cascade.scale is not None) / net.size

    def _begin(self, state: CascadeState) -> CascadeState:
        trained_on = f"{count(len(self.table), 'case')}" + (f" of {self.table.name}" if self.table.name else "")
        return self._first_phase(
            replace(state.shape, seen=state.seen | Seen.of(self.table), trained_on=trained_on), state.epoch
        )

    def _first_phase(self, cascade: Cascade, epoch: int) -> CascadeState:
        return self._output_phase(replace(cascade, softmax=False), epoch, OUTPUT_PHASE)

    def _output_phase(self, cascade: Cascade, epoch: int, event: Event) -> CascadeState:
        descent = np.zeros((4, *cascade.weights.shape), np.float32)
        descent[0] = cascade.weights
        accuracy, error = self._output_slopes(cascade, descent)
        return CascadeState(cascade, accuracy, error, Phase.OUTPUT, epoch, (event,), descent, epoch, epoch, error)

    def _output_slopes(self, cascade: Cascade, descent: Floats) -> tuple[float, float]:
        residual, accuracy, error = self._outputs(cascade, descent[0])
        descent[1] = residual @ self._gauge.activations.of(cascade).T + OUTPUT_DECAY * descent[0]
        return accuracy, error

    def _output_epoch(self, state: CascadeState) -> CascadeState:
        assert state.descent is not None
        rates = np.full(len(state.shape.outputs), OUTPUT_RATE / len(self.table), np.float32)
        if state.shape.scale:  # A linear output has no flat ends to damp a step that is too long.
            rates /= state.descent.shape[2]
        descent, epoch = kernels.quickprop(state.descent, rates), state.epoch + 1
        accuracy, error = self._output_slopes(state.shape, descent)
        gain = (epoch, error) if abs(error - state.mark) > OUTPUT_CHANGE * state.mark else (state.gained, state.mark)
        return CascadeState(state.shape, accuracy, error, Phase.OUTPUT, epoch, (), descent, state.began, *gain)

    def _end_output_phase(self, state: CascadeState, learned: bool) -> CascadeState:
        if learned:
            return self._stopped(state, "the task is learned")
        if len(state.shape.units) >= self.settings.max_recruits:
            return self._stopped(state, f"the limit of {count(self.settings.max_recruits, 'recruit')} is reached")
        return self._input_phase(state, self._offers(state.shape))

    def _stopped(self, state: CascadeState, reason: str) -> CascadeState:
        event = Event(Kind.STOPPED, f"Stopped: {reason}.", f"{_fit(state)}.")
        return CascadeState(state.model, state.accuracy, state.error, Phase.DONE, state.epoch, (event,))

    def _input_phase(self, state: CascadeState, offers: list[Offer]) -> CascadeState:
        cascade, epoch = self._with_findings(state.model) if offers else state.model, state.epoch
        pool, weights = new_pool(cascade, offers, self.settings.candidates, self._rng(epoch, 1))
        descent = np.zeros((4, *weights.shape), np.float32)
        descent[0] = weights
        scores = self._input_slopes(cascade, pool, descent)
        why = "The error stopped falling" if epoch - state.began < PHASE_EPOCHS else f"{PHASE_EPOCHS} epochs are up"
        text = f"Input phase: {count(len(scores), 'candidate')} compete to track the error that is left."
        return state._replace(
            shape=cascade,
            phase=Phase.INPUT,
            events=(Event(Kind.PHASE, text, f"{why}, and {_fit(state)}."),),
            descent=descent,
            began=epoch,
            # After a recruit that changed nothing, the leader's plateau must not end the next contest as well.
            gained=epoch + PHASE_EPOCHS * bool(cascade.units and state.gained == state.began),
            mark=float(scores.max()),
            contest=Contest(pool, scores, scores, descent[0]),
        )

    def _offers(self, cascade: Cascade) -> list[Offer]:
        """Those that keep the cascade within the limits of what can be saved and opened."""
        offers = self.settings.offers
        if any(offer.source.depth >= MAX_DEPTH for offer in offers):
            raise InputError(f"Sources cannot be nested more than {MAX_DEPTH} deep.")
        return [offer for offer in offers if cascade.size + offer.source.size < MAX_UNITS and offer.source.inputs]

    def _with_findings(self, cascade: Cascade) -> Cascade:
        """Add an input for each finding of an offered rule base that the data can supply."""
        have = {each.key for each in cascade.inputs}
        columns = {fold(column.name) for column in self.table.inputs}
        for offer in self.settings.offers:
            wanted = offer.source.inputs if isinstance(offer.source, RuleSource) else ()
            if extra := [each for each in wanted if each.key not in have and fold(each.column) in columns]:
                have.update(each.key for each in extra)
                # The findings may have been learned, so they bring their source's cases with them.
                cascade = replace(cascade, seen=cascade.seen | offer.source.seen)
                cascade = cascade.with_inputs(tuple(fitted_input(each.reads, self.table) for each in extra))
        return cascade

    def _tracked_error(self, cascade: Cascade) -> Floats:
        return normalised(self._outputs(cascade, cascade.weights)[0])

    def _residual(self, cascade: Cascade, pool: Pool) -> tuple[Floats, Floats]:
        """What stays fixed in an input phase: the error to track, and the candidates' rates."""
        if self._tracking is None or self._tracking[0] is not pool:
            error = self._tracked_error(cascade)
            self._tracking = pool, error, pool.rates(len(self.table), cascade.weights.shape[1])
        return self._tracking[1:]

    def _input_slopes(self, cascade: Cascade, pool: Pool, descent: Floats) -> Floats:
        scores, descent[1] = pool.score(
            descent[0], self._gauge.activations.of(cascade), self._residual(cascade, pool)[0]
        )
        return scores

    def _input_epoch(self, state: CascadeState) -> CascadeState:
        assert state.descent is not None
        assert state.contest is not None
        pool, _, best_scores, best_weights = state.contest
        descent, epoch = kernels.quickprop(state.descent, self._residual(state.shape, pool)[1]), state.epoch + 1
        scores = self._input_slopes(state.shape, pool, descent)
        best_weights = np.where((scores > best_scores)[pool.owners, None], descent[0], best_weights)
        contest = Contest(pool, scores, np.fmax(scores, best_scores), best_weights)
        top = float(scores.max())
        gain = (
            (max(epoch, state.gained), top)
            if abs(top - state.mark) > INPUT_CHANGE * state.mark
            else (state.gained, state.mark)
        )
        return CascadeState(
            state.shape,
            state.accuracy,
            state.error,
            Phase.INPUT,
            epoch,
            (),
            descent,
            state.began,
            *gain,
            contest,
            state.plan,
        )

    def recruit(self, state: CascadeState, chosen: int | None = None) -> CascadeState:
        """Install the best candidate, or the `chosen` one, with the best weights that it had in the phase."""
        assert state.contest is not None
        pool, _, scores, weights = state.contest
        ranking = np.argsort(-scores, kind="stable").tolist()
        winner = ranking[0] if chosen is None else chosen
        unit, old = pool.unit(weights, winner), state.shape
        error = self._residual(old, pool)[0]
        cascade = old.with_unit(unit)
        covariance = error @ self._gauge.activations.of(cascade)[unit.first :].T
        cascade.weights[:, unit.first :] = -np.sign(covariance) * self._rng(state.epoch, 2).uniform(
            0, 0.1, covariance.shape
        )
        what = f"the source “{unit.source.name or 'source'}”" if unit.source else "a sigmoid unit"
        why = "because it tracked the remaining error best" if winner == ranking[0] else "by your choice"
        event = Event(
            Kind.RECRUITED,
            f"Recruited {what} as unit {len(cascade.units)}, {why}.",
            "Its input weights are now frozen, and the output weights train again.",
            gain=float(scores[winner]),
            runners_up=tuple((pool.names[i], float(scores[i])) for i in ranking if i != winner)[:3],
        )
        return self._after_recruit(state, cascade, event)

    def _after_recruit(self, state: CascadeState, cascade: Cascade, event: Event) -> CascadeState:
        return self._output_phase(cascade, state.epoch, event)
