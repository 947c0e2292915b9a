"""The bundled samples, as tables, rule bases and projects."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from .cascade.trainer import CascadeSettings
from .catalogue import SAMPLES, samples
from .data.reading import read_table
from .data.split import Split
from .data.table import Table
from .errors import InputError
from .lessons import Lesson
from .project.dataset import Dataset
from .project.project import Project
from .project.rule_edits import new_rule_study
from .project.study_edits import change_dataset, new_cascade_study
from .rapture.trainer import RaptureSettings
from .rules.parser import parse_rules
from .rules.reading import expected_by, read_rules
from .rules.soften import soften
from .rules.syntax import RuleBase
from .words import listing


@cache
def sample_table(name: str) -> Table:
    return read_table(SAMPLES / f"{name.removesuffix('.csv')}.csv").table


def sample_rules(name: str, *, softened: bool = False) -> RuleBase:
    base = read_rules(SAMPLES / f"{name.removesuffix('.rules')}.rules").base if name else RuleBase()
    return soften(base) if softened else base


def add_sample(project: Project, name: str) -> tuple[Project, str]:
    """The project with the sample's parts, and the id of the first."""
    if name not in samples():
        raise InputError(f"There is no sample “{name}”. The samples are {listing(list(samples()))}.")
    sample, ids = samples()[name], []
    for part in sample.parts:
        project, data = project.add_dataset(
            Dataset(sample_table(part.data), Split(part.held_out), credit=sample.credit)
        )
        if part.rules is None:
            project, id_ = new_cascade_study(
                project, part.name, data, CascadeSettings(max_recruits=part.recruits), part.hint
            )
        else:
            base = sample_rules(part.rules, softened=part.soften)
            project, id_ = new_rule_study(project, part.name, base, data, RaptureSettings(), part.hint)
        ids.append(id_)
    return project, ids[0]


def add_lesson(project: Project, lesson: Lesson, folder: Path) -> tuple[Project, str]:
    """What a lesson starts from: a sample, or its own rules and cases."""
    if lesson.sample:
        project, id_ = add_sample(project, lesson.sample)
        data = project.studies[id_].data
        for key, study in project.studies.items():  # The lesson says what to do.
            project = project.with_study(key, replace(study, hint=""))
        if lesson.held_out is not None:
            project = change_dataset(project, data, replace(project.datasets[data], split=Split(lesson.held_out)))
    else:
        base, data = parse_rules(lesson.rules), ""
        if lesson.data:
            beside, bundled = (each / Path(lesson.data).name for each in (folder, SAMPLES))
            path = bundled if bundled.exists() and not beside.exists() else beside
            table = read_table(path, expected=expected_by(base)).table
            project, data = project.add_dataset(Dataset(table, Split(lesson.held_out or 0)))
        project, id_ = new_rule_study(project, lesson.title, base, data, RaptureSettings(method=lesson.method))
    if lesson.cascade:
        return new_cascade_study(project, "Cascade", data, CascadeSettings(method=lesson.method))
    return project, id_
