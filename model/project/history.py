"""What a study's history says about one rule, one edit or one change."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Ints
from ..data.table import Table
from ..events import Event, Kind
from ..progress import Progress, unwatched
from ..rapture.engine import Engine
from ..rapture.measures import Effects
from ..rapture.rescoring import rescored
from ..rapture.trainer import NEAR_ZERO, RaptureState
from ..rules.changes import Change, changes
from ..rules.syntax import RuleBase
from ..words import brief, listing, percent
from .study import Frame

Frames = tuple[Frame[RaptureState], ...]


@dataclass(frozen=True)
class RuleHistory:
    origin: str
    cfs: list[tuple[int, float]]  # by epoch; NaN while the rule is not there
    events: list[tuple[int, Event]]


def rule_history(frames: Frames, rule_id: str) -> RuleHistory:
    cfs, events = [], []
    for frame in frames:
        engine, epoch = frame.state.model, frame.state.epoch
        index = engine.network.rule_index.get(rule_id)
        cfs.append((epoch, float("nan") if index is None else float(engine.cf[index])))
        events += [(when, event) for when, event in frame.story if rule_id in event.rules]
    if rule_id in frames[0].state.model.network.rule_index:
        origin = "In the rules from the start."
    else:
        origin = "Added by training." if events and events[0][1].kind == Kind.ADDED else "Added by you."
    return RuleHistory(origin, cfs, events)


@dataclass(frozen=True)
class EditEffect:
    """Training accuracy at the start, before the latest step, and now."""

    original: float
    previous: float
    current: float
    fixed: Ints
    broken: Ints


def edit_effect(frames: Frames, training: Table) -> EditEffect | None:
    """Frames from before the rules had cases that fit have no accuracy, and do not count."""
    if np.isnan((now := frames[-1]).training):
        return None
    first = next(frame for frame in frames if not np.isnan(frame.training))
    before = next((frame for frame in frames[-2::-1] if not np.isnan(frame.training)), now)
    is_right = rescored(now.state.model, training).right
    try:
        was_right = rescored(before.state.model, training).right
    except ValueError:  # The earlier rules did not fit these cases.
        was_right = is_right
    fixed, broken = np.flatnonzero(is_right & ~was_right), np.flatnonzero(was_right & ~is_right)
    return EditEffect(first.training, before.training, now.training, fixed, broken)


@dataclass(frozen=True)
class Reviewed:
    change: Change
    reason: str
    effect: int | None  # how many more training cases are right with it than without


def common_scale(frames: Frames, old: RuleBase, new: RuleBase) -> float:
    """The share of the `old` CFs at which the `new` ones stand. It is below 1 where training scaled them all down.

    Accepting or rejecting everything ends that, so it is the nearest of 1 and the scales that training chose.
    """
    scales = {1.0, *(frame.state.descent.tuning.scale for frame in frames if frame.state.descent)}
    pairs = [(old.by_id[rule.id].cf, rule.cf) for rule in new.rules if rule.id in old.by_id] if len(scales) > 1 else []
    return min(sorted(scales, reverse=True), key=lambda scale: sum(abs(now - scale * was) for was, now in pairs))


def scale_note(frames: Frames) -> str:
    """What to know before setting a CF, where training has scaled them all down."""
    prior, base = frames[-1].prior, frames[-1].state.model.base
    if prior is None or (scale := common_scale(frames, prior.base, base)) == 1:
        return ""
    note = f"These CFs stand at {percent(scale)} of yours, so your 0.5 is {brief(scale / 2, 3)} here."
    own = prior.base.by_id
    full = [r.id for r in base.rules if r.locked and abs(r.cf) > scale and r.id in own and own[r.id].cf == r.cf]
    return note + f" Locked at full size, {listing(full)} may outweigh the rest." * bool(full)


def to_take_back(change: Change, scale: float) -> Change:
    """What rejecting undoes: all but the scaling, and that too once a first rejection has locked the rule."""
    scaled, before, after = change.at_scale(scale), change.before, change.after
    only_scaled = scale < 1 and scaled is change
    if only_scaled and before and after and not after.locked:
        return Change(replace(before, cf=after.cf), after)
    return scaled


def review_changes(
    old: RuleBase, new: Engine, frames: Frames, training: Table | None, progress: Progress = unwatched
) -> list[Reviewed]:
    """Each change from `old` to `new`, with the reason that `frames` give and its measured effect."""
    reasons = {
        (rule, event.kind): event
        for frame in frames
        for _, event in frame.story
        if event.structural
        for rule in event.rules
    }
    effects = Effects(new, training) if training is not None else None
    found, reviewed, scale = changes(old, new.base), dict[str, Reviewed](), common_scale(frames, old, new.base)
    for change in sorted(found, key=lambda change: change.rule.conclusion.key):
        progress(len(reviewed) / len(found))
        event = reasons.get(
            (change.rule.id, {"deleted": Kind.DELETED, "added": Kind.ADDED, "changed": Kind.MOVED}[change.kind])
        )
        if event:
            reason = _reason(event, change.rule.id)
        elif change.before and change.after and frames:
            reason = _moved(change.before.cf, change.after.cf, scale)
        else:
            reason = "The versions differ."
        try:
            effect = effects.of_change(to_take_back(change, scale), old) if effects else None
        except ValueError:  # The old rule does not fit these cases.
            effect = None
        reviewed[change.rule.id] = Reviewed(change, reason, effect)
    return [reviewed[change.rule.id] for change in found]


def _reason(event: Event, rule_id: str) -> str:
    """An event names its main rule first. Any others came or went along with it."""
    _, because, why = event.text.partition(", because ")
    if not because:
        return event.text
    return f"Because {why}" if event.rules[0] == rule_id else f"Along with {event.rules[0]}, because {why}"


def _moved(before: float, after: float, scale: float = 1.0) -> str:
    if scale < 1:
        scaled = f"Scaled to {percent(scale)} with the rest."
        return scaled if abs(after - before * scale) < NEAR_ZERO / 2 else f"{scaled} {_moved(before * scale, after)}"
    if abs(after) < NEAR_ZERO <= abs(before):
        return "Training brought it to almost nothing."
    way = "reversed" if before * after < 0 else "strengthened" if abs(after) > abs(before) else "weakened"
    return f"Training {way} it."
