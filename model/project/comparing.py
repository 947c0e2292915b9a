"""Studies made for comparison with another: KBANN, CF-KBANN, and a race with and without prior knowledge."""

from dataclasses import replace

from ..cascade.trainer import CascadeSettings
from ..errors import InputError
from ..rapture.cf_kbann import cf_kbann_settings, fully_connected
from ..rules.syntax import RuleBase
from .project import Project
from .rule_edits import new_rule_study
from .run import Run
from .study import CascadeStudy, Prior, RuleStudy, Study
from .study_edits import new_cascade_study, reset


def kbann_of(project: Project, id_: str) -> tuple[Project, str]:
    """The expert's rules as a sigmoid network. It counts as trained on whatever shaped those rules."""
    study = project.rule_study(id_)
    settings = CascadeSettings(study.settings.seed, rules=study.prior.base, rules_seen=study.prior.seen)
    return new_cascade_study(
        project, f"KBANN of {study.name}", study.data, settings, "Press Run to train it by backpropagation."
    )


def cf_kbann_of(project: Project, id_: str) -> tuple[Project, str]:
    study = project.rule_study(id_)
    base = fully_connected(study.prior.base, project.datasets[study.data].training, study.settings.seed)
    hint = "Every test now feeds every term of the first layer. Press Run to train all of these links."
    project, new = new_rule_study(
        project, f"CF-KBANN of {study.name}", base, study.data, cf_kbann_settings(study.settings), hint
    )
    made = project.rule_study(new)
    frames = (replace(made.last, prior=Prior(base, study.prior.seen)),)
    return reset(project.with_study(new, replace(made, frames=frames)), new), new


def racers(project: Project, id_: str) -> list[tuple[Study, Run]]:
    """The study from its start, and its twin without prior knowledge, on the same cases and with the same seed."""
    project = reset(project, id_)
    study = project.studies[id_]
    if isinstance(study, RuleStudy):
        if not study.offerable:
            raise InputError("A race needs prior knowledge on one side. Write some rules first.")
        project, other = new_rule_study(project, "Without rules", RuleBase(), study.data, study.settings)
    else:
        assert isinstance(study, CascadeStudy)
        if study.settings.rules is not None:
            raise InputError("A KBANN network cannot do without its rules. Race the rule base that it came from.")
        if not project.cascade_settings(study).offers:
            raise InputError("A race needs prior knowledge on one side. Offer this cascade a source first.")
        project, other = new_cascade_study(project, "Without sources", study.data, study.settings)
    informed = replace(study, name="With your rules" if isinstance(study, RuleStudy) else "With sources")
    seen = project.seen_by(study)
    return [(each, Run(project, each, seen)) for each in (informed, project.studies[other])]
