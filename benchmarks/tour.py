"""The actions whose stalls are timed, in an order in which each can follow the one before."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit

from benchmarks.expert_system import expert_system
from benchmarks.stopwatch import Action, Stopwatch
from model.method import Method
from model.project.dataset import Dataset
from model.project.project import Project
from model.project.rule_edits import new_rule_study
from model.project.study import RuleStudy
from model.rapture.network import TERM
from model.samples import add_sample
from views.selection import Item

Tour = Iterator[tuple[str, Action]]


def _tabs(watch: Stopwatch, when: str) -> Tour:
    for tab in reversed(watch.bench.tabs):
        if isinstance(watch.session.study, tab.kinds):
            yield f"the {tab.title} tab {when}", partial(watch.bench.show_tab, tab.title)


def _editing(watch: Stopwatch) -> Tour:
    bench, select, network = watch.bench, watch.session.select, watch.bench.editing.engine.network
    rule = next(rule for rule in network.base.rules if not rule.locked)
    term = next(node for node in network.nodes if node.kind == TERM)
    yield "selecting a rule", partial(select, Item("rule", rule.id))
    yield "setting a CF", partial(bench.editing.set_cf, 0.33)
    yield "locking a rule", watch.act("lock")
    yield "removing a rule", watch.act("remove rule")
    yield "undo", watch.act("undo")
    yield "selecting a term", partial(select, Item("node", term.key))
    yield "focusing", watch.act("focus")
    yield "showing all", watch.act("focus")
    yield "moving a node", partial(bench.network.widget.node_moved.emit, term.key, QPointF(0, 20))
    yield "tidying", watch.act("tidy")
    yield "stepping one case", watch.act("step case")
    yield "the Rules tab", partial(bench.show_tab, "Rules")
    yield "filtering the rules", partial(bench.text.widget.filter.setText, term.label)
    yield "listing every rule", bench.text.widget.filter.clear
    yield "typing a rule", partial(_type, watch, f"always {term.label} cf 0.1\n")
    yield "undoing the typing", watch.act("undo")
    yield "completing a name", partial(bench.text.widget.editor.complete, "if ")
    yield "the form for a rule", watch.act("add rule")
    yield "closing it", watch.close_dialogs
    yield "the Network tab", partial(bench.show_tab, "Network")


def _type(watch: Stopwatch, text: str) -> None:
    editor = watch.bench.text.widget.editor
    editor.insertPlainText(text)
    editor.flush()


def _exporting(watch: Stopwatch, name: str) -> Tour:
    def choose() -> None:
        dialog = watch.dialog(QFileDialog)
        dialog.findChildren(QLineEdit, "fileNameEdit")[0].setText(str(watch.folder / name))
        dialog.accept()

    yield f"asking where to export {name}", watch.act("export picture")
    yield f"exporting {name}", choose
    (watch.folder / name).unlink()


def _opener(watch: Stopwatch, make: Callable[[Project], tuple[Project, str]]) -> Action:
    """Closes any open project, and gives the action that opens the next."""
    watch.session.saved = watch.session.project
    watch.stall(watch.bench.opening.new_project)
    return partial(watch.bench.opening.open_alone, make, lambda: None)


def sample(watch: Stopwatch, name: str) -> Action:
    return _opener(watch, partial(add_sample, name=name))


def generated(watch: Stopwatch, rules: int, cases: int) -> Action:
    def make(project: Project) -> tuple[Project, str]:
        base, table = expert_system(rules, cases)
        project, data = project.add_dataset(Dataset(table))
        return new_rule_study(project, "Generated", base, data)

    return _opener(watch, make)


def steps(watch: Stopwatch, opening: Action) -> Tour:
    bench, session, path = watch.bench, watch.session, watch.folder / "tour.priorbench"
    yield "opening", opening
    yield from _tabs(watch, "at first")
    if isinstance(session.study, RuleStudy) and len(session.study.engine.cf):
        yield from _editing(watch)
    yield "the Cases tab", partial(bench.show_tab, "Cases")
    for column in (0, 2, 3, -1):
        yield (
            f"sorting by column {column}",
            partial(bench.cases.widget.grid.sortByColumn, column, Qt.SortOrder.DescendingOrder),
        )
    yield "leaving the Cases tab", partial(bench.show_tab, "Network")
    assert session.dataset is not None
    yield "explaining", partial(session.select_row, session.dataset.table, 0)
    yield "hiding the case", partial(session.select_case, None)
    yield "a step", watch.act("step")
    yield "training", watch.run_at_full_speed
    yield "pausing", bench.runner.pause
    yield from _tabs(watch, "after training")
    yield "rewinding", partial(session.look_at, 1)
    yield "returning", partial(session.look_at, None)
    for name in ("dark", "light"):
        yield f"the {name} theme", watch.act(name)
    yield "presenting", watch.act("present")
    yield "leaving the presentation", watch.act("present")
    for suffix in (".png", ".svg", ".pdf"):
        yield from _exporting(watch, f"picture{suffix}")
    session.path = path
    yield "saving", watch.act("save")
    yield "opening a saved project", partial(bench.opening.open, [path])
    yield "changing the method", partial(bench.bar.method.chosen.emit, Method.REGULARIZED)
    yield "resetting", watch.act("reset")
    path.unlink()
    if isinstance(session.study, RuleStudy):
        yield "a new cascade", watch.act("new cascade")
        yield "growing it", watch.run_at_full_speed
        yield "pausing it", bench.runner.pause
        yield from _tabs(watch, "of the cascade")


def tour(watch: Stopwatch, opening: Action) -> dict[str, float]:
    """The longest stall of each action."""
    return {name: watch.stall(action, 3) for name, action in steps(watch, opening)}
