"""Putting users' own tables, rules and cascades into a project, and checking first that they will do."""

from contextlib import suppress
from dataclasses import replace

from ..cascade.network import Cascade
from ..cascade.trainer import CascadeSettings
from ..data.header import find_body
from ..data.roles import Expected
from ..data.seen import NOTHING_SEEN, Seen
from ..data.sheets import Sheet
from ..data.split import IDENTICAL, Split
from ..data.table import Table
from ..errors import InputError
from ..method import Method
from ..rapture.check import name_problems
from ..rapture.classes import check_classes
from ..rapture.trainer import RaptureSettings
from ..rules.reading import expected_by
from ..rules.record import split_record
from ..rules.syntax import RuleBase
from ..rules.tables import has_rule_rows
from ..words import as_number, listing
from .dataset import Dataset
from .project import Project
from .rule_edits import keep_draft, new_rule_study
from .study import RuleStudy, Study
from .study_edits import new_cascade_study, use_data

FEWEST_TO_SPLIT = 20
MOST_MATRIX_ROWS = 200


def holds_rules(sheets: list[Sheet]) -> bool:
    """Whether a table has a row per rule, or looks like a matrix: a name of its own for each row, and then CFs."""
    if has_rule_rows(sheets):
        return True
    if not sheets or sheets[0].declared or len(sheets[0].rows) > MOST_MATRIX_ROWS:
        return False
    try:
        body = find_body(sheets[0])
    except InputError:
        return False
    columns = [[cell.strip().replace(",", ".") for cell in cells] for cells in zip(*body.rows, strict=True)]
    figures = [[as_number(cell) for cell in cells if cell] for cells in columns]
    texts = [index for index, numbers in enumerate(figures) if None in numbers]
    if not texts or texts[-1] > 2 or any(len(set(columns[index])) < len(body.rows) for index in texts):
        return False
    cfs = [abs(number) for numbers in figures[texts[-1] + 1 :] for number in numbers if number]
    return bool(cfs) and min(cfs) < 1 and max(cfs) <= 1


def _with_table(project: Project, table: Table, share: float = 0.25) -> tuple[Project, str]:
    """Repeated rows are kept on one side, unless the table has so few different ones that repeats are its nature."""
    distinct = len(set(table.findings.tolist()))
    group = IDENTICAL if len(table) > distinct >= 2 * FEWEST_TO_SPLIT else ""
    return project.add_dataset(Dataset(table, Split(share * (len(table) >= FEWEST_TO_SPLIT), group)))


def rules_on(project: Project, table: Table) -> tuple[Project, str]:
    project, data = _with_table(project, table)
    return new_rule_study(
        project, f"Rules for {table.name}", RuleBase(), data, RaptureSettings(method=Method.REGULARIZED)
    )


def cascade_on(
    project: Project, table: Table, method: Method = Method.REGULARIZED, share: float = 0.25
) -> tuple[Project, str]:
    project, data = _with_table(project, table, share)
    return new_cascade_study(project, f"Cascade for {table.name}", data, CascadeSettings(method=method))


def cases_for(project: Project, id_: str, table: Table) -> tuple[Project, str]:
    project, data = _with_table(project, table)
    return use_data(project, id_, data), id_


def opened_rules(
    project: Project, name: str, base: RuleBase, current: str, seen: Seen = NOTHING_SEEN
) -> tuple[Project, str]:
    """The rules get the cases on show if they test any of their columns, and take the place of an empty rule base."""
    study = project.studies.get(current)
    dataset = study and project.data_of(study)
    data = study.data if study and dataset and (base.columns & dataset.table.by_name.keys() or not len(base)) else ""
    if data and isinstance(study, RuleStudy) and len(study.frames) == 1 and not (study.offerable or study.draft):
        project = project.without(current)
    return new_rule_study(project, name, base, data, RaptureSettings(method=Method.REGULARIZED), seen=seen)


def opened_draft(project: Project, name: str, text: str, current: str) -> tuple[Project, str]:
    seen = NOTHING_SEEN
    with suppress(InputError):  # A damaged record stays in the text, to be mended or deleted.
        text, seen = split_record(text)
    project, id_ = opened_rules(project, name, RuleBase(), current, seen)
    return keep_draft(project, id_, text), id_


def opened_cascade(project: Project, name: str, cascade: Cascade, data: str) -> tuple[Project, str]:
    """It gets the cases on show only if they are of its own kind."""
    settings = CascadeSettings(method=Method.REGULARIZED)
    if data:
        with suppress(InputError):
            _check_cascade(cascade, project.datasets[data].table)
            return new_cascade_study(project, name, data, settings, grown=cascade)
    return new_cascade_study(project, name, "", settings, grown=cascade)


def expected_like(table: Table) -> Expected:
    classes = () if table.target is None or table.target.numeric else table.classes
    return Expected(
        frozenset(column.name for column in table.inputs), classes, table.labels.name, categories=table.categories
    )


def expected_by_study(study: Study, dataset: Dataset | None = None) -> Expected:
    expected = (
        expected_by(study.engine.network.base) if isinstance(study, RuleStudy) else study.last.state.shape.expected()
    )
    return replace(expected, target=dataset.table.labels.name) if dataset else expected


def check_new(table: Table, *, rules: bool = True) -> str:
    if not table.inputs:
        raise InputError("No column is left to learn from.")
    target = table.labelled.target
    if target and target.numeric:
        return f"“{target.name}” holds numbers. A cascade can approximate them; rules need classes." * rules
    return "All cases have the same class, so there is nothing to tell apart." * (len(table.classes) == 1)


def _check_cascade(cascade: Cascade, table: Table) -> None:
    cascade.predict(table.labelled)
    if cascade.scale and table.target:
        table.target.numbers()
    elif (table.truth(cascade.outputs) < 0).all():
        raise InputError(f"“{table.labels.name}” holds none of the cascade's classes: {listing(cascade.outputs)}.")


def check_for(study: Study, table: Table) -> str:
    """Misspelt names can be mended later in the rules, but labels must be mapped now."""
    if not isinstance(study, RuleStudy):
        _check_cascade(study.last.state.model, table)
        return ""
    check_classes(study.engine.network.base, table.labelled)
    return next((problem.text for problem in name_problems(study.engine.network.base, table) if problem.error), "")


def check_test(training: Table, test: Table) -> str:
    for column in training.inputs:
        if column.numeric:
            test.input(column.name).numbers(answers=True)
        test.input(column.name)
    if training.target and not training.target.numeric and (test.labelled.truth(training.classes) < 0).all():
        raise InputError(f"“{test.labels.name}” holds none of the classes: {listing(training.classes)}.")
    return ""
