"""What a user can do to any study: make it, reset it, and change its data or settings."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ..cascade.network import Cascade
from ..cascade.trainer import CascadeSettings, CascadeState
from ..data.reading import map_labels
from ..data.table import Table
from ..errors import InputError
from ..events import Event, Kind
from ..learners import cascade_trainer
from .dataset import Dataset
from .project import Project
from .rule_edits import go_on, measured
from .run import Run
from .study import NAN, CascadeStudy, Frame, RuleStudy
from .thinning import thinned


def _cascade_frame(project: Project, study: CascadeStudy, cascade: Cascade, epoch: int = 0) -> Frame[CascadeState]:
    frame = Frame(CascadeState(cascade, NAN, NAN, epoch=epoch))
    if project.data_of(study) is None:
        return frame
    run = Run(project, replace(study, frames=(frame,)))
    return run.frame(run.trainer.resume(cascade, epoch))


def _untrained(project: Project, study: CascadeStudy) -> Frame[CascadeState]:
    dataset = project.data_of(study)
    if dataset is None:
        raise InputError("A cascade grows from cases. Open a table of cases first.")
    return _cascade_frame(project, study, cascade_trainer(dataset.training, study.settings).start().model)


def new_cascade_study(
    project: Project,
    name: str,
    data: str,
    settings: CascadeSettings | None = None,
    hint: str = "",
    grown: Cascade | None = None,
) -> tuple[Project, str]:
    study = CascadeStudy(name, (), data, hint=hint, settings=settings or CascadeSettings())
    frame = _cascade_frame(project, study, grown) if grown else _untrained(project, study)
    return project.add_study(replace(study, frames=(frame,)))


def extend(project: Project, id_: str, frames: Iterable[Frame[Any]]) -> Project:
    study: Any = project.studies[id_]
    return project.with_study(id_, replace(study, frames=thinned((*study.frames, *frames))))


def rename(project: Project, id_: str, name: str) -> Project:
    return project.with_study(id_, replace(project.studies[id_], name=" ".join(name.split()) or "Untitled"))


def reset(project: Project, id_: str) -> Project:
    """Drop training, and keep hand edits."""
    study = project.studies[id_]
    if isinstance(study, CascadeStudy):
        return project.with_study(id_, replace(study, frames=(_untrained(project, study),)))
    frame = measured(project, study, study.prior.base, study.prior, seen=study.prior.seen)
    return project.with_study(id_, replace(study, frames=(frame,)))


def remeasure(project: Project, id_: str, text: str) -> Project:
    """After a change of data or settings: go on from the same model, in a new phase."""
    study = project.studies[id_]
    if len(study.frames) == 1 and not study.last.state.seen and project.data_of(study):
        return reset(project, id_)
    event = Event(Kind.EDITED, text)
    if isinstance(study, RuleStudy):
        return go_on(project, id_, study.engine.base, study.prior, event)
    frame = _cascade_frame(project, study, study.last.state.model, study.last.state.epoch)
    return extend(project, id_, [replace(frame, state=frame.state._replace(events=(event,)))])


def configure(project: Project, id_: str, /, **settings: Any) -> Project:
    study: Any = project.studies[id_]
    changed = project.with_study(id_, replace(study, settings=replace(study.settings, **settings)))
    text = ", ".join(f"{name.replace('_', ' ')} to {value}" for name, value in settings.items())
    return remeasure(changed, id_, f"You set {text}.")


def offer(project: Project, id_: str, source: str, mapping: tuple[tuple[str, str], ...] | None) -> Project:
    """Offer the study `source` with a mapping of inputs, or withdraw it for None."""
    study = project.cascade_study(id_)
    if source not in project.studies:
        raise InputError("That source has just been removed from the project.")
    offered = {key: value for key, value in {**study.offered, source: mapping}.items() if value is not None}
    verb = "withdrew" if mapping is None else "offered"
    changed = project.with_study(id_, replace(study, offered=offered))
    return remeasure(changed, id_, f"You {verb} the source “{project.studies[source].name}”.")


def use_data(project: Project, id_: str, data: str) -> Project:
    study = project.studies[id_]
    changed = project.with_study(id_, replace(study, data=data))
    return remeasure(changed, id_, f"You chose the cases “{project.datasets[data].name}”.")


def relabel(project: Project, data: str, labels: Mapping[str, str]) -> Project:
    def mapped(table: Table) -> Table:
        return replace(table, columns=tuple(map_labels(c, labels) if c is table.target else c for c in table.columns))

    dataset = project.datasets[data]
    renamed = replace(dataset, table=mapped(dataset.table), test=dataset.test and mapped(dataset.test))
    users = (study for study in project.studies.values() if study.data == data and study.last.state.seen)
    if any(isinstance(study, CascadeStudy) or study.last.state.epoch for study in users):
        raise InputError("A model has already been trained on these labels. Reset it first, or open the file again.")
    return change_dataset(project, data, renamed, "You mapped the labels.")


def change_dataset(
    project: Project, data: str, dataset: Dataset, text: str = "You changed which cases are held out."
) -> Project:
    project = project.with_dataset(data, dataset)
    for id_, study in project.studies.items():
        if study.data == data:
            project = remeasure(project, id_, text)
    return project


def remove(project: Project, id_: str) -> Project:
    """Remove a study or a dataset. A cascade that had the study on offer begins a new phase."""
    smaller = project.without(id_)
    for key, study in project.studies.items():
        if study.data == id_:
            smaller = remeasure(smaller, key, "You removed the cases.")
        elif isinstance(study, CascadeStudy) and id_ in study.offered:
            smaller = smaller.with_study(key, offer(project, key, id_, None).studies[key])
    return smaller


def choose_recruit(project: Project, id_: str, candidate: int) -> Project:
    study = project.cascade_study(id_)
    run = Run(project, study)
    return extend(project, id_, [run.frame(run.trainer.recruit(study.last.state, candidate))])
