"""The figures of a run, by the names that lessons use."""

from collections.abc import Sequence
from typing import Any

from ..events import Kind
from ..rapture.trainer import RaptureState
from ..rules.syntax import Term
from ..words import fold
from .project import Project
from .study import Frame


def _hidden_terms(frames: Sequence[Frame[Any]]) -> set[Term]:
    """The conclusions that are no classes, and were not there at the start."""
    first, last = (frames[index].state.model.network for index in (0, -1))
    return set(last.base.concluding) - set(first.base.concluding) - {term.key for term in last.class_terms.values()}


def selection_facts(frames: Sequence[Frame[Any]], kind: str, key: str) -> dict[str, str]:
    """What sort of rule, term or unit is selected."""
    first, last = frames[0].state, frames[-1].state
    if not isinstance(last, RaptureState):
        units = last.shape.units
        known = kind == "unit" and int(key) < len(units)
        return {"selected unit": "source" if units[int(key)].source else "sigmoid"} if known else {}
    if kind == "rule":
        return {"selected rule": "original" if key in first.model.network.rule_index else "added"}
    term = next((node.term for node in last.model.network.nodes if node.key == key), None)
    return {"selected term": "hidden" if term.key in _hidden_terms(frames) else "original"} if term else {}


def study_facts(project: Project, id_: str, frames: Sequence[Frame[Any]]) -> dict[str, float | str]:
    study, first, last = project.studies[id_], frames[0], frames[-1]
    dataset = project.data_of(study)
    events = [event for frame in frames for _, event in frame.story]
    facts: dict[str, float | str] = {
        "model": study.name,
        "epoch": last.state.epoch,
        "phase": last.state.phase.value,
        "training": last.training,
        "held-out": last.held_out,
        "first training": first.training,
        "first held-out": first.held_out,
        "error": last.state.error,
        "first error": first.state.error,
        "training cases": len(dataset.training) if dataset else 0,
        "last change": next((event.text for event in reversed(events) if event.structural), "none"),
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
        start = first.state.model.network.base
        facts |= {"rules": len(base), "first rules": len(start), "hidden terms": len(_hidden_terms(frames))}
        facts |= {f"cf {fold(rule.id)}": "gone" for rule in start.rules}
        return facts | {f"cf {fold(rule.id)}": float(cf) for rule, cf in zip(base.rules, engine.cf, strict=True)}
    units = last.state.shape.units
    before = next((frame for frame in reversed(frames) if not frame.state.shape.units), first)
    facts |= {"training before recruits": before.training, "held-out before recruits": before.held_out}
    return facts | {
        "recruits": len(units),
        "sources recruited": sum(bool(unit.source) for unit in units),
        "offered": len(getattr(study, "offered", ())),
    }
