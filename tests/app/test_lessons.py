"""Every bundled lesson is played to its end through the window, and a teacher's own file plays too."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from driver import Driver
from PySide6.QtWidgets import QMessageBox
from test_saving import answering

from model.errors import InputError
from model.events import Kind
from model.lessons import bundled_lessons, fill, holds, read_lesson
from model.words import percent
from views.selection import Item

RIGHT, WRONG = "Your prediction was right.", "Not as you predicted."
Script = Callable[[Driver], Iterator[None]]  # yields when a step should be done


def text(driver: Driver) -> str:
    return driver.bench.lessons.widget.text.text()


def press(driver: Driver, name: str) -> None:
    driver.press(name)
    driver.idle()


def answer(driver: Driver, finding: str) -> None:
    box = driver.bench.consult.widget.rows[finding].answer
    assert driver.bench.lessons.pointer.target is box
    driver.choose(box, "yes")


def combining(driver: Driver) -> Iterator[None]:
    yield driver.tab("Consult")
    yield answer(driver, "clouds")
    assert "rain is 0.6." in text(driver)
    yield press(driver, "The sum of the two")
    yield answer(driver, "low-pressure")
    assert text(driver).startswith(f"{WRONG} The belief is 0.8.")
    yield answer(driver, "red-sunset")
    assert "down to 0.5." in text(driver)


def fixing(driver: Driver) -> Iterator[None]:
    canvas, aquatic = driver.bench.network.widget, Item("rule", "r6")
    yield driver.pick(canvas, aquatic)
    yield press(driver, "It rises")
    driver.pick(canvas, aquatic, double=True)
    yield driver.type("0\n")
    by_hand = percent(driver.session.frame.training)
    assert text(driver).startswith(RIGHT)
    yield driver.keys("Shift+F6")
    yield press(driver, "Hide the case")
    yield press(driver, "Run")
    assert f"By hand you reached {by_hand}. Training reached 100%" in text(driver)
    yield press(driver, "Next")
    assert "weight decay" in text(driver)


def deleting_and_adding(driver: Driver) -> Iterator[None]:
    yield press(driver, "if domestic then mammal")
    yield press(driver, "Next change")
    assert text(driver).startswith(RIGHT)
    yield press(driver, "Next change")
    kinds = [event.kind for *_, event in driver.session.study.events()]
    yield driver.follow(driver.bench.events.widget, str(kinds.index(Kind.ADDED)))
    yield press(driver, "Run")
    yield driver.tab("Changes")


def hidden_terms(driver: Driver) -> Iterator[None]:
    yield press(driver, "No, more is needed")
    yield press(driver, "Run")
    assert text(driver).startswith(RIGHT)
    assert "Accuracy is 100%" in text(driver)
    yield press(driver, "Next")
    nodes = driver.session.frame.state.model.network.nodes
    hidden = next(node.label for node in nodes if node.label.startswith(("missed-", "mistaken-for-")))
    yield driver.pick(driver.bench.network.widget, driver.node(hidden))
    yield driver.tab("Rules")
    assert f"then {hidden} cf" in driver.bench.text.widget.editor.toPlainText()


def growing(driver: Driver) -> Iterator[None]:
    yield driver.tab("Regions")
    yield press(driver, "Next change")
    yield driver.tab("Contests")
    yield press(driver, "From 8 to 24")
    yield press(driver, "Run")
    assert text(driver).startswith(f"{RIGHT} It took {len(driver.session.frame.state.shape.units)} units")
    driver.tab("Network")
    yield driver.pick(driver.bench.cascade.widget.canvas, Item("unit", "5"))


def borrowing(driver: Driver) -> Iterator[None]:
    yield press(driver, "Run")
    tree, studies = driver.bench.project.widget, driver.session.project.studies
    men = next(id_ for id_, study in studies.items() if study.name == "Men")
    yield driver.click(tree, tree.visualItemRect(tree.items[men]).center())
    yield press(driver, "Women")
    yield press(driver, "The women's network")
    yield press(driver, "Next change")
    assert text(driver).startswith(f"{RIGHT} Recruited the source “Women”")
    yield press(driver, "Run")
    yield driver.pick(driver.bench.cascade.widget.canvas, Item("unit", "0"))
    yield driver.tab("Regions")
    assert len(driver.bench.regions.widget.picture.panels) == 2


def recruiting_rules(driver: Driver) -> Iterator[None]:
    canvas = driver.bench.cascade.widget.canvas
    assert "only 50 DNA" in text(driver)
    yield press(driver, "Run")
    alone = percent(driver.session.frame.held_out)
    yield press(driver, "Reset")
    yield press(driver, "Splice theory")
    yield press(driver, "Raise it")
    yield press(driver, "Run")
    assert text(driver).startswith(f"{RIGHT} Held-out accuracy went from {alone} to")
    yield driver.pick(canvas, Item("unit", "0"), double=True)
    driver.tab("Cases")
    grid = driver.bench.cases.widget.grid
    yield driver.cell(grid, grid.keys[0])
    yield driver.tab("Network")
    assert canvas.picture.marks.values.any()


SCRIPTS: list[Script] = [combining, fixing, deleting_and_adding, hidden_terms, growing, borrowing, recruiting_rules]


def check_step(driver: Driver, number: int) -> None:
    lessons = driver.bench.lessons
    assert lessons.step == number
    assert "–" not in text(driver), "a figure is missing"
    assert lessons.pointer.isVisible() == bool(lessons.lesson.steps[number].point_at)


@pytest.mark.parametrize(("name", "script"), list(zip(bundled_lessons(), SCRIPTS, strict=True)))
def test_a_lesson_is_played_to_its_end(driver: Driver, name: str, script: Script) -> None:
    driver.follow(driver.window.start.lessons, name)
    assert driver.bench.runner.speed == (bundled_lessons()[name].speed or 3)
    driver.bench.change_speed(9)
    check_step(driver, 0)
    for number, _ in enumerate(script(driver), start=1):
        driver.idle()
        check_step(driver, number)
    driver.press("Finish")
    assert not driver.bench.lessons.widget.isVisible()
    assert not driver.bench.lessons.pointer.isVisible()


def test_a_teachers_lesson_opens_as_a_file_and_its_steps_can_be_skipped(driver: Driver, tmp_path: Path) -> None:
    (path := tmp_path / "own.lesson").write_text(
        'title = "Own"\ndata = "zoo.csv"\nrules = "if milk then mammal cf 0.5"\n'
        '[[steps]]\ntext = "Guess"\nchoices = [{ text = "A & B", right_if = "epoch > 0" }]\n'
        '[[steps]]\ntext = "<b>{rules}</b> rule"\nuntil = "epoch >= 1"\npoint_at = "no such thing"\n'
        '[[steps]]\ntext = "Done"\nreveal = true\n'
    )
    driver.open(path)
    driver.press("A & B")
    assert text(driver) == "<b>1</b> rule"
    driver.press("Skip")
    assert text(driver) == "Done"
    driver.press("Leave")
    assert driver.bench.lessons.lesson is None
    assert len(driver.session.dataset.table) == 101


@pytest.mark.parametrize("reply", [QMessageBox.StandardButton.Cancel, QMessageBox.StandardButton.Discard])
def test_a_lesson_asks_before_it_replaces_unsaved_work(driver: Driver, reply: QMessageBox.StandardButton) -> None:
    driver.open_sample("zoo")
    press(driver, "Step")
    work = driver.session.project
    driver.act("start")
    with answering(reply):
        driver.follow(driver.window.start.lessons, "1-combining")
    cancelled = reply == QMessageBox.StandardButton.Cancel
    assert (driver.session.project is work, driver.bench.lessons.lesson is None) == (cancelled, cancelled)


def test_a_presented_lesson_keeps_its_controls_and_goes_back(driver: Driver) -> None:
    driver.follow(driver.window.start.lessons, "1-combining")
    driver.idle()
    first = text(driver)
    driver.act("present")
    driver.tab("Consult")
    second, project = text(driver), driver.session.project
    press(driver, "Back")
    assert text(driver) == first != second
    press(driver, "Next")
    assert (text(driver), driver.session.project) == (second, project)
    press(driver, "Leave")
    assert not driver.bench.space.tabs.tabBar().isVisible()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("title = ", "not a lesson"),
        ('title = "A"\n[[steps]]\ntext = "B"\nuntill = "epoch > 1"', "untill"),
        ('title = "A"\n[[steps]]\ntext = "B"\nuntil = "finished"', "Step 1"),
    ],
)
def test_a_faulty_lesson_is_refused_with_its_cause(tmp_path: Path, content: str, cause: str) -> None:
    (path := tmp_path / "bad.lesson").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_lesson(path)


def test_conditions_compare_numbers_words_and_facts() -> None:
    facts = {"epoch": 1200, "phase": "Finished", "training": 0.9, "held-out": 0.75, "tab": "Training"}
    assert holds("tab = Training and tab != epoch", facts)
    assert holds("epoch >= 1200 and phase = finished and training > held-out", facts)
    assert not any(holds(each, facts) for each in ("epoch < 5", "unknown = 1", "epoch = soon", "phase = training"))
    assert fill("{epoch}, {held-out%},\n{Phase}, {unknown}", facts) == "1,200, 75%, Finished, –"
