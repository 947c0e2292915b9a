"""The figures of a run, by the names that lessons use."""

from collections.abc import Sequence
from typing import Any

from ..events import Kind
from ..rapture.trainer import RaptureState
from ..words import fold
from .project import Project
from .study import Frame


def study_facts(project: Project, id_: str, frames: Sequence[Frame[Any]]) -> dict[str, float | str]:
    study, first, last = project.studies[id_], frames[0], frames[-1]
    events = [event for frame in frames for event in frame.state.events]
    facts: dict[str, float | str] = {
        "model": study.name,
        "epoch": last.state.epoch,
        "phase": last.state.phase.value,
        "training": last.training,
        "held-out": last.held_out,
        "first training": first.training,
        "first held-out": first.held_out,
        "last change": next((event.text for event in reversed(events) if event.structural), "none"),
        "trained models": sum(each.last.state.done for each in project.studies.values()),
    }
    for name, kind in (
        ("added", Kind.ADDED),
        ("deleted", Kind.DELETED),
        ("edits", Kind.EDITED),
        ("cases stepped", Kind.CASE),
    ):
        facts[name] = sum(event.kind == kind for event in events)
    if isinstance(last.state, RaptureState):
        engine, base = last.state.model, last.state.model.network.base
        hidden = (
            base.concluding.keys()
            - first.state.model.network.base.concluding.keys()
            - {t.key for t in engine.network.class_terms.values()}
        )
        facts |= {"rules": len(base), "hidden terms": len(hidden)}
        return facts | {f"cf {fold(rule.id)}": float(cf) for rule, cf in zip(base.rules, engine.cf, strict=True)}
    units = last.state.shape.units
    before = next((frame for frame in reversed(frames) if not frame.state.shape.units), first)
    facts |= {"training before recruits": before.training, "held-out before recruits": before.held_out}
    return facts | {
        "recruits": len(units),
        "sources recruited": sum(bool(unit.source) for unit in units),
        "offered": len(getattr(study, "offered", ())),
    }
