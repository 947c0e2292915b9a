"""A revision report: one HTML file that needs nothing else."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from html import escape

from model.data.table import Table
from model.errors import InputError
from model.events import Kind
from model.progress import Progress, unwatched
from model.project.dataset import Dataset
from model.project.history import Reviewed, review_changes
from model.project.study import RuleStudy
from model.rapture.engine import Engine
from model.rapture.explain import soft_meaning, soft_tests
from model.rules.printer import print_premise
from model.words import count, percent
from views.event_log import event_details
from views.export import picture_bytes
from views.results_tab import headline
from views.rules.drawing import still_picture

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1d2430; max-width: 62em; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 1.6em }
table { border-collapse: collapse }
th, td { text-align: left; vertical-align: top; padding: 3px 14px 3px 0; border-bottom: 1px solid #d3d8df }
svg { max-width: 100%; height: auto }
pre { background: #f4f5f7; padding: 1em; white-space: pre-wrap }
"""


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = ["".join(f"<td>{escape(str(cell))}</td>" for cell in row) for row in rows]
    head = "".join(f"<th>{escape(each)}</th>" for each in headings)
    return f"<table><tr>{head}</tr>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>" if lines else "<p>None.</p>"


def _results(expert: Engine, revised: Engine, dataset: Dataset, held: Table) -> str:
    rows = []
    for cases, table in (("Held-out", held), ("Training", dataset.training)):
        for name, engine in (("Before", expert), ("Revised", revised)) * bool(len(table)):
            with suppress(InputError):
                rows.append((cases, name, headline(engine.predict(table), interval=table is held)))
    html = _table(("Cases", "Rules", "Result"), rows)
    if not len(held):
        return f"{html}<p>No cases were held out, so these figures say little about new cases.</p>"
    confusion = revised.predict(held).confusion()
    per_class = zip(
        confusion.classes,
        confusion.counts.sum(axis=1),
        map(percent, confusion.precision),
        map(percent, confusion.recall),
        strict=True,
    )
    html += "<h3>The revised rules on the held-out cases</h3>"
    html += _table(("Class", "Cases", "Precision", "Recall"), per_class)
    if dataset.twins:
        twins = count(dataset.twins, "held-out case has", "held-out cases have")
        html += f"<p>{twins} the same findings as a training case, which flatters these figures.</p>"
    return html


def _before_training(study: RuleStudy) -> RuleStudy:
    """The study from the rules that training began with. Accepted changes are still changes to those."""
    untrained = [index for index, frame in enumerate(study.frames) if not frame.state.seen]
    return replace(study, frames=study.frames[max(untrained, default=0) :])


def _changes(study: RuleStudy, reviewed: Iterable[Reviewed]) -> str:
    events = (event for index, _, event in study.events() if index and event.kind == Kind.EDITED)
    by_hand = {rule: event.text for event in events for rule in event.rules}
    rows = [
        (
            each.change.kind,
            f"{each.change.rule.id}: {each.change}",
            each.change.cfs,
            "" if each.effect is None else f"{each.effect:+}" if each.effect else "0",
            f"{each.reason} {by_hand.get(each.change.rule.id, '')}".strip(),
        )
        for each in reviewed
    ]
    return _table(("Change", "Rule", "CF", "Training cases won", "Reason"), rows)


def _soft_thresholds(*engines: Engine) -> dict[str, str]:
    """A section, if any rule has one."""
    tests = soft_tests(rule.premise for engine in engines for rule in engine.network.base.rules)
    rows = sorted((print_premise(test), soft_meaning(test)) for test in tests)
    return {"Soft thresholds (±)": _table(("Condition", "Meaning"), rows)} if rows else {}


def revision_report(study: RuleStudy, dataset: Dataset, held: Table, progress: Progress = unwatched) -> str:
    study, split = _before_training(study), dataset.split
    revised, expert = study.engine, Engine.of(study.frames[0].state.model.base, dataset.training)
    reviewed = review_changes(expert.base, revised, study.frames, dataset.training, progress)
    svg = picture_bytes(still_picture(revised, expert.network), ".svg").decode()
    events = [(epoch, " ".join([event.text, *event_details(event)])) for _, epoch, event in study.events()]
    how = f"the file {dataset.test.name}" if dataset.test else f"{percent(split.share)}, with split seed {split.seed}"
    settings = [
        (
            "cases",
            f"{dataset.name}: {len(dataset.table):,}, of which {len(dataset.training):,} train. {dataset.credit}",
        ),
        ("class column", dataset.table.labels.name),
        ("held out", how + f", keeping together: {split.group}" * bool(split.group)),
        *((name.replace("_", " "), value) for name, value in asdict(study.settings).items()),
    ]
    edited = any(event.kind == Kind.EDITED and index for index, _, event in study.events())
    again = (
        "Revising the first rules below with these settings"
        + ", and making the edits in the log at their epochs," * edited
    )
    sections = {
        "Results": _results(expert, revised, dataset, held),
        "The network": svg[svg.index("<svg") :],
        **_soft_thresholds(expert, revised),
        "Changes": _changes(study, reviewed),
        "Log": _table(("Epoch", "Event"), events),
        "Settings": f"<p>{again} gives the same result.</p>{_table(('Setting', 'Value'), settings)}",
        "The first rules": f"<pre>{escape(str(expert.base))}</pre>",
        "The revised rules": f"<pre>{escape(str(revised.base))}</pre>",
    }
    title = escape(f"Revision of {study.name}")
    body = "".join(f"<h2>{name}</h2>{html}" for name, html in sections.items())
    head = f'<meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style>'
    return f'<!doctype html><html lang="en">{head}<h1>{title}</h1>{body}</html>\n'
