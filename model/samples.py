"""The bundled samples, as tables, rule bases and projects."""

from functools import cache

from .cascade.trainer import CascadeSettings
from .catalogue import SAMPLES, samples
from .data.reading import read_table
from .data.split import Split
from .data.table import Table
from .project.dataset import Dataset
from .project.project import Project
from .project.rule_edits import new_rule_study
from .project.study_edits import new_cascade_study
from .rapture.trainer import RaptureSettings
from .rules.reading import read_rules
from .rules.soften import soften
from .rules.syntax import RuleBase


@cache
def sample_table(name: str) -> Table:
    return read_table(SAMPLES / f"{name.removesuffix('.csv')}.csv").table


def sample_rules(name: str, *, softened: bool = False) -> RuleBase:
    base = read_rules(SAMPLES / f"{name.removesuffix('.rules')}.rules").base if name else RuleBase()
    return soften(base) if softened else base


def sample_project(name: str) -> Project:
    project, sample = Project(), samples()[name]
    for part in sample.parts:
        project, data = project.add_dataset(Dataset(sample_table(part.data), Split(part.held_out), credit=sample.credit))
        if part.rules is None:
            settings = CascadeSettings(max_recruits=part.recruits)
            project, _ = new_cascade_study(project, part.name, data, settings, part.hint)
        else:
            base = sample_rules(part.rules, softened=part.soften)
            project, _ = new_rule_study(project, part.name, base, data, RaptureSettings(), part.hint)
    return project
