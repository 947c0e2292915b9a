"""The zoo sample, from the start page to a revised rule base."""

import numpy as np
import pytest
from driver import Driver
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtWidgets import QLineEdit, QPushButton

from model.events import Kind
from views.selection import Item
from views.theme import DARK, theme

HAIR = Item("rule", "r1")


@pytest.fixture
def zoo(driver: Driver) -> Driver:
    driver.open_sample("zoo")
    return driver


def kinds(driver: Driver) -> list[Kind]:
    return [event.kind for *_, event in driver.session.study.events()]


def look_at_epoch(driver: Driver, epoch: int) -> None:
    plot = driver.bench.timeline.widget.accuracy
    at = plot.getViewBox().mapViewToScene(QPointF(epoch, 0.9)).toPoint()
    driver.drag(plot, at + QPoint(40, 0), at)


def test_two_clicks_lead_to_a_network_that_learns(driver: Driver) -> None:
    driver.click(driver.find(QPushButton, "Zoo"))
    canvas = driver.bench.network.widget
    places = dict(canvas.places)
    driver.bench.bar.speed.setValue(driver.bench.bar.speed.maximum())
    driver.press("Run")
    driver.idle()
    assert {Kind.ADDED, Kind.DELETED} <= set(kinds(driver))
    assert "100% training" in driver.bench.bar.status.text()
    assert places.items() <= canvas.places.items()
    assert canvas.picture.diagram.ghosts.any()
    assert canvas.picture.marks.added
    told = driver.bench.events.widget.toPlainText()
    assert all(words in told for words in ("Stopped:", "Added: if", "Deleted: if", "because"))


def test_a_cf_is_edited_on_the_canvas_in_the_inspector_and_in_the_table(zoo: Driver) -> None:
    canvas, page = zoo.bench.network.widget, zoo.bench.rule_inspector.widget.rule
    start, accuracy = zoo.session.project, zoo.session.frame.training
    zoo.pick(canvas, HAIR, double=True)
    zoo.type("0,45\n")
    assert zoo.rules["r1"].cf == 0.45

    slider = page.cf.slider
    handle = QPoint(round(8 + (slider.width() - 16) * 0.725), slider.height() // 3)
    zoo.drag(slider, handle, QPoint(0, handle.y()))
    assert zoo.rules["r1"].cf == -1
    assert zoo.session.frame.training < accuracy
    assert "Broke" in page.effect.toPlainText()

    zoo.tab("Rules")
    zoo.cell(zoo.bench.text.widget.table, "r1", 3, double=True)
    zoo.type("0.25\n")
    assert "if hair then mammal cf 0.25" in zoo.bench.text.widget.editor.toPlainText()
    zoo.keys("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert zoo.session.project is start


def test_a_cf_out_of_range_is_refused(zoo: Driver) -> None:
    zoo.pick(zoo.bench.network.widget, HAIR, double=True)
    zoo.type("1.5\n")
    assert "from −1 to 1" in zoo.bench.space.notice_text
    assert not zoo.session.modified


def test_a_run_goes_on_from_an_edit(zoo: Driver) -> None:
    canvas = zoo.bench.network.widget
    zoo.pick(canvas, HAIR)
    zoo.press("Run")
    zoo.until(lambda: zoo.session.frame.state.epoch >= 1)
    zoo.fill(zoo.find(QLineEdit, within=canvas), "0.99\n")
    edited = next(index for index, _, event in zoo.session.study.events() if event.kind == Kind.EDITED)
    zoo.until(lambda: len(zoo.session.frames) > edited + 1)
    zoo.press("Pause")
    assert not zoo.bench.runner.running
    assert zoo.session.frames[edited + 1].state.model.base.by_id["r1"].cf > 0.8


def test_stepping_and_running_end_alike(zoo: Driver) -> None:
    zoo.run()
    run = zoo.session.study.engine.base
    zoo.press("Reset")
    zoo.press("Step")
    zoo.idle()
    assert zoo.session.frame.state.epoch == 1
    zoo.press("Next change")
    zoo.idle()
    assert any(event.structural for event in zoo.session.frame.state.events)
    zoo.run()
    assert zoo.session.study.engine.base == run


def test_rewinding_only_looks_and_going_on_keeps_the_old_run(zoo: Driver) -> None:
    zoo.run()
    finished = zoo.session.project
    look_at_epoch(zoo, 5)
    assert zoo.session.frame.state.epoch == 5
    assert zoo.session.project is finished
    assert zoo.bench.bar.status.text().startswith("Looking back")
    assert not zoo.bench.network.widget.picture.marks.added
    zoo.keys("F6")
    zoo.idle()
    assert zoo.session.study.last.state.epoch == 6
    [version] = [study for study in zoo.session.project.studies.values() if study.version_of]
    assert version.last is finished.studies[zoo.session.current].last
    zoo.keys("Ctrl+Z")
    assert zoo.session.project is finished
    zoo.keys("Ctrl+Y")
    assert zoo.session.study.last.state.epoch == 6


def test_an_event_leads_back_to_its_rule_and_gives_its_reasons(zoo: Driver) -> None:
    zoo.run()
    index = kinds(zoo).index(Kind.ADDED)
    frame, _, event = list(zoo.session.study.events())[index]
    zoo.follow(zoo.bench.events.widget, str(index))
    assert (zoo.session.past, zoo.session.selected) == (frame, Item("rule", event.rules[0]))
    assert all(words in zoo.bench.events.widget.toPlainText() for words in ("Information gain", "Runners-up", "Cases:"))


def test_reset_drops_training_and_keeps_hand_edits(zoo: Driver) -> None:
    first = zoo.rules
    zoo.run()
    zoo.pick(zoo.bench.network.widget, HAIR, double=True)
    zoo.type("0.8\n")
    zoo.press("Reset")
    assert {id_: rule.cf for id_, rule in zoo.rules.items()} == {id_: r.cf for id_, r in first.items()} | {"r1": 0.8}
    zoo.until(lambda: not zoo.bench.network.widget.picture.diagram.ghosts.any())


def test_one_case_is_stepped_with_its_equations(zoo: Driver) -> None:
    before = zoo.session.study.engine.cf
    zoo.keys("Shift+F6")
    update, canvas = zoo.bench.network.update, zoo.bench.network.widget
    assert np.allclose(zoo.session.study.engine.cf - before, update.steps)
    assert "Equation 1" in zoo.bench.rule_inspector.widget.rule.equations.toPlainText()
    assert canvas.picture.marks.deltas.any()
    first = zoo.session.case.name
    zoo.keys("Shift+F6")
    assert zoo.session.case.name != first
    zoo.press("Hide the case")
    assert canvas.picture.marks.values is None


def test_a_lecture_is_given_by_keys_in_the_dark(zoo: Driver) -> None:
    space = zoo.bench.space
    zoo.act("dark")
    zoo.keys("F11")
    assert not zoo.bench.bar.isVisible()
    assert not zoo.bench.timeline.widget.isVisible()
    assert zoo.bench.network.widget.grab().toImage().pixelColor(1, 1).name() == DARK.paper
    zoo.keys("S")
    zoo.idle()
    assert "epoch 1" in space.caption.text()
    zoo.keys("C")
    assert "Equation 1" in space.caption.text()
    zoo.keys("F11")
    assert zoo.bench.bar.isVisible()
    assert not theme.large
