"""A large study's edits and layouts are made on workers. The zoo stands in for one."""

import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import pytest
from driver import Driver
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox, QScrollBar
from test_saving import answering

from model.project.archive import read_project
from model.project.project import Project
from views.rules.editor import MOST_LINES
from views.selection import Item
from views.widgets.canvas import Message


@pytest.fixture
def large(driver: Driver, monkeypatch: pytest.MonkeyPatch) -> Driver:
    monkeypatch.setattr("app.session.MANY_RULES", 0)
    driver.open_sample("zoo")
    return driver


@contextmanager
def behind_a_slow_edit(driver: Driver) -> Iterator[None]:
    release = Event()
    driver.session.apply("Wait", lambda project: (release.wait(60), project)[1])
    try:
        yield
    finally:
        release.set()
    driver.idle()


def test_edits_and_menu_actions_land_in_the_order_they_were_made(large: Driver) -> None:
    canvas, actions = large.bench.network.widget, large.bench.menus.actions
    large.pick(canvas, Item("rule", "r6"))
    with behind_a_slow_edit(large):
        canvas.cf.slider.setValue(30)
        actions["lock"].trigger()
        actions["remove rule"].trigger()
        actions["undo"].trigger()
        assert not large.rules["r6"].locked
    assert large.rules["r6"].locked
    assert large.rules["r6"].cf == 0.3
    assert "r6" in canvas.picture.diagram.by_rule


def test_a_drag_that_outruns_its_scoring_is_one_step_and_ends_on_its_last_value(large: Driver) -> None:
    before, slider = large.session.project, large.bench.network.widget.cf.slider
    large.pick(large.bench.network.widget, Item("rule", "r6"))
    with behind_a_slow_edit(large):
        for value in range(10, 20):
            slider.setValue(value)
    assert large.session.frame.state.model.base.by_id["r6"].cf == 0.19
    large.keys("Ctrl+Z")
    assert large.session.project is before


def test_an_edit_of_a_rule_that_an_earlier_edit_removed_is_refused(large: Driver) -> None:
    canvas = large.bench.network.widget
    large.pick(canvas, Item("rule", "r6"))
    with behind_a_slow_edit(large):
        QTest.keyClick(canvas, Qt.Key.Key_Delete)
        QTest.keyClick(canvas, ".")
    assert "r6" not in large.rules
    assert "deleted meanwhile" in large.bench.space.notice_text


def test_an_edit_does_not_land_in_the_next_project(large: Driver) -> None:
    with behind_a_slow_edit(large):
        large.bench.editing.remove(["r6"])
        large.session.start(empty := Project())
    assert large.session.project is empty


def test_closing_saves_the_edit_that_is_still_on_its_way(large: Driver, tmp_path: Path) -> None:
    large.session.path = tmp_path / "zoo.priorbench"
    large.bench.editing.remove(["r6"])
    with answering(QMessageBox.StandardButton.Save):
        assert large.bench.saving.may_discard()
    project, id_ = read_project(large.session.path)
    assert "r6" not in project.rule_study(id_).engine.base.by_id


def test_typing_goes_on_while_earlier_typing_lands(large: Driver) -> None:
    large.tab("Rules")
    editor = large.bench.text.widget.editor
    editor.setFocus()
    large.keys("Ctrl+End")
    with behind_a_slow_edit(large):
        editor.insertPlainText("if milk then mammal cf 0.9\n")
        editor.flush()
    large.write("if feathers then bird cf 0.8\n")
    assert [rule.cf for rule in large.rules.values()][-2:] == [0.9, 0.8]


def test_a_long_text_arrives_whole_and_follows_edits_and_undo(driver: Driver, tmp_path: Path) -> None:
    path = tmp_path / "long.rules"
    path.write_text("".join(f"if f{n % 50} then c{n % 3} cf 0.1  # 🦉 {n}\n" for n in range(MOST_LINES + 200)), "utf-8")
    driver.open(path)
    driver.tab("Rules")
    editor, base = driver.bench.text.widget.editor, driver.session.study.engine.base
    driver.until(lambda: not editor.isReadOnly())
    assert editor.toPlainText() == str(base)
    driver.bench.editing.remove(["r2", f"r{MOST_LINES + 100}"])
    driver.until(lambda: editor.toPlainText() == str(driver.session.study.engine.base) != str(base))
    driver.act("undo")
    driver.until(lambda: editor.toPlainText() == str(base))


def test_a_drag_keeps_none_of_the_projects_that_it_passed_through(driver: Driver) -> None:
    driver.open_sample("zoo")
    driver.pick(driver.bench.network.widget, Item("rule", "r6"))
    passed = []
    for value in range(10, 14):
        driver.bench.network.widget.cf.slider.setValue(value)
        passed.append(weakref.ref(driver.session.project))
    driver.idle()
    assert [each() for each in passed] == [None, None, None, driver.session.project]


def test_questions_appear_as_the_form_scrolls(driver: Driver, qtbot) -> None:
    driver.open_sample("promoters")
    driver.tab("Consult")
    tab, columns = driver.bench.consult.widget, driver.session.study.engine.base.columns
    assert 0 < len(tab.rows) < len(columns)
    qtbot.waitUntil(lambda: any(bar.maximum() > 0 and bar.isVisible() for bar in tab.findChildren(QScrollBar)))
    for _ in range(2 * len(columns)):
        if len(tab.rows) < len(columns):
            list(tab.rows.values())[-1].answer.setFocus()
            driver.keys("Shift+Tab", "Tab")
    assert len(tab.rows) == len(columns)


def test_a_kept_backdrop_looks_the_same_as_a_fresh_one(driver: Driver) -> None:
    driver.open_sample("zoo")
    canvas = driver.bench.network.widget
    driver.pick(canvas, Item("rule", "r6"))
    canvas.fit()  # which places the slider
    for value in (10, 50, -80):
        canvas.cf.slider.setValue(value)
        driver.idle()
        kept = canvas.grab().toImage()
    canvas.zoom_by(2)
    canvas.repaint()
    canvas.fit()
    assert canvas.grab().toImage() == kept


def test_cases_sort_by_any_column(driver: Driver) -> None:
    driver.open_sample("zoo")
    driver.tab("Cases")
    grid = driver.bench.cases.widget.grid
    for column in range(grid.model().columnCount()):
        grid.sortByColumn(column, Qt.SortOrder.DescendingOrder)
        cells = [grid.model().index(row, column).data().casefold() for row in range(len(grid.keys))]
        assert cells == sorted(cells, reverse=True)


def test_an_addition_that_waits_its_turn_is_dropped_with_its_study(driver: Driver) -> None:
    driver.open_sample("zoo")
    driver.act("new cf-kbann")
    release, actions = Event(), driver.bench.menus.actions
    driver.bench.opening.add("Wait", lambda project: (release.wait(60), (project, ""))[1])
    actions["new kbann"].trigger()
    actions["undo"].trigger()
    release.set()
    driver.idle()
    assert len(driver.session.project.studies) == 1
    assert "removed meanwhile" in driver.bench.space.notice_text


def test_a_layout_that_starts_late_is_of_the_rules_that_asked_for_it(
    large: Driver, monkeypatch: pytest.MonkeyPatch
) -> None:
    canvas, jobs, release = large.bench.network.widget, large.session.jobs, Event()
    large.pick(canvas, Item("rule", "r6"))
    run = jobs.run

    def late(name, work, *rest):
        if "layout" in name:
            canvas.show_picture(Message(""))  # so that the last layout is drawn anew meanwhile
        run(name, (lambda progress: release.wait(60) and work(progress)) if "layout" in name else work, *rest)

    monkeypatch.setattr(jobs, "run", late)
    large.bench.menus.actions["remove rule"].trigger()
    large.until(lambda: "r6" not in large.rules and "layout Rule network" in jobs.running)
    release.set()
    large.idle()
    assert canvas.picture.diagram.network is large.session.study.engine.network
