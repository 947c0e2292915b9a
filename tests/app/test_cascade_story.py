"""The vowel sample: the women's network is recruited by the men's, and that by the children's."""

import numpy as np
import pytest
from driver import Driver
from PySide6.QtWidgets import QApplication

from model.cascade.inputs import encode
from model.project import study_edits
from views.cascade.sources import WiringDialog
from views.selection import Item

FIRST = Item("unit", "0")


def id_of(driver: Driver, name: str) -> str:
    return next(id_ for id_, study in driver.session.project.studies.items() if study.name == name)


def show(driver: Driver, name: str) -> None:
    tree = driver.bench.project.widget
    driver.click(tree, tree.visualItemRect(tree.items[id_of(driver, name)]).center())


def next_change(driver: Driver) -> None:
    driver.press("Next change")
    driver.idle()


@pytest.fixture
def men(driver: Driver) -> Driver:
    """The men's task, with a small network of the women's on offer."""
    driver.open_sample("vowels")
    driver.bench.cascade.do("Fewer recruits", study_edits.configure, max_recruits=3)
    driver.bench.bar.speed.setValue(driver.bench.bar.speed.maximum())
    show(driver, "Men")
    driver.click(driver.bench.cascade_inspector.widget.sources.buttons[id_of(driver, "Women")])
    driver.press("Women")
    return driver


def test_sources_are_recruited_and_open_to_any_depth(men: Driver) -> None:
    tab, inspector = men.bench.cascade.widget, men.bench.cascade_inspector.widget
    next_change(men)
    assert "Recruited the source “Women”" in men.bench.events.widget.toPlainText()
    men.pick(tab.canvas, FIRST)
    assert "Without it, held-out accuracy" in inspector.text.text()
    assert "F1" in inspector.text.text()

    show(men, "Children")
    men.press("Men")
    next_change(men)
    men.pick(tab.canvas, FIRST, double=True)
    men.pick(tab.canvas, FIRST, double=True)
    assert tab.canvas.picture.live.heading == "Inside “Women”"
    assert len(tab.canvas.picture.cascade.units) == 3
    assert [each.text() for each in tab.breadcrumb.buttons] == ["Children", "Men"]
    men.keys("Backspace")
    assert tab.canvas.picture.live.heading == "Inside “Men”"
    men.click(tab.breadcrumb.buttons[0])
    assert not tab.breadcrumb.isVisible()


def test_another_candidate_is_recruited_from_a_rewound_contest(men: Driver) -> None:
    canvas = men.bench.cascade.widget.canvas
    next_change(men)
    recruited = men.session.project
    men.bench.timeline.widget.accuracy.setFocus()
    men.keys("Left", "Left")
    assert canvas.picture.live.heading == "Input phase"
    assert not canvas.picture.live.training_outputs
    assert canvas.picture.live.candidates[0][0] == "sigmoid 1"
    men.pick(canvas, Item("candidate", "0"))
    men.press("Recruit this one")
    assert [unit.source for unit in men.session.study.last.state.shape.units] == [None]
    men.tab("Contests")
    assert men.bench.contests.widget.outcome.text().startswith("sigmoid 1 was recruited")
    men.keys("Ctrl+Z")
    assert men.session.project is recruited


def test_regions_set_a_source_as_trained_beside_it_as_wired(men: Driver) -> None:
    next_change(men)
    men.tab("Regions")
    assert len(men.bench.regions.widget.picture.panels) == 1
    men.tab("Network")
    men.pick(men.bench.cascade.widget.canvas, FIRST)
    men.tab("Regions")
    titles = [panel.title for panel in men.bench.regions.widget.picture.panels]
    assert titles == ["Women as it was trained", "Women as wired in"]


def test_the_wiring_of_a_source_is_chosen(men: Driver) -> None:
    women = id_of(men, "Women")
    men.click(men.bench.cascade_inspector.widget.sources.buttons[women])
    dialog = men.dialog(WiringDialog)
    first, second = dialog.choices
    men.choose(dialog.choices[first], "F2")
    men.press("OK", dialog)
    assert men.session.study.offered[women] == ((first, second),)


def test_the_inspector_settles_at_every_height(driver: Driver) -> None:
    """Where the figure only just fits, a scroll bar must not come and go for ever."""
    driver.open_sample("vowels")
    figure, heights = driver.bench.cascade_inspector.widget.regions, set()
    for height in range(700, 860, 8):
        driver.window.resize(1366, height)
        QApplication.processEvents()
        heights.add(figure.height())
    assert len(heights) == 1


def test_a_recruited_rule_base_opens_as_rules(driver: Driver) -> None:
    driver.open_sample("spirals")
    driver.keys("Ctrl+N")
    driver.write("if x > 0 and y > 0 then first cf 0.8\nif x < 0 then second cf 0.6\n")
    show(driver, "Spirals")
    driver.press("New rules")
    driver.bench.change_speed(9)
    next_change(driver)
    driver.bench.timeline.widget.accuracy.setFocus()
    driver.keys("Left", "Left")
    canvas = driver.bench.cascade.widget.canvas
    driver.pick(canvas, Item("candidate", str(len(canvas.picture.live.candidates) - 1)))
    driver.press("Recruit this one")
    driver.pick(canvas, FIRST, double=True)
    assert canvas.picture.diagram.by_rule.keys() == {"r1", "r2"}
    driver.pick(canvas, Item("rule", "r1"))
    assert driver.bench.cascade_inspector.widget.title.text() == "The source “New rules”"
    driver.tab("Regions")
    assert len(driver.bench.regions.widget.picture.panels) == 2


def test_the_regions_of_many_inputs_are_the_cascades_own_answers(driver: Driver) -> None:
    driver.open_sample("promoters")
    driver.act("new cascade")
    driver.run()
    driver.session.select_row(driver.session.dataset.table, 0)
    driver.tab("Regions")
    picture, cascade = driver.bench.regions.picture(), driver.session.frame.state.model
    parts = list(picture.plane.parts())
    assert len(parts) > 1
    points, held = np.hstack(parts), encode(cascade.inputs, driver.session.case.table)
    assert np.flatnonzero((points != held).any(axis=1)).tolist() == [picture.plane.x, picture.plane.y]
    assert np.allclose(picture.panels[0].scores, cascade.weights @ cascade.rows(points)[0], atol=1e-4)


def test_cases_with_yes_or_no_inputs_do_not_hide_each_other(driver: Driver) -> None:
    driver.open_sample("promoters")
    driver.act("new cascade")
    driver.tab("Regions")
    plane = driver.bench.regions.picture().plane
    for axis, places in plane.places.items():
        assert len(set(places)) == len(plane.table)
        assert np.array_equal(places.round(), plane.values(axis))


def test_regions_follow_recruits_rewinding_and_another_run(driver: Driver) -> None:
    def assert_as_if_fresh() -> None:
        view, model = driver.bench.view, driver.session.frame.state.model
        fresh = np.hstack([model.rows(part)[0] for part in view.plane.parts()])
        for unit in model.units:
            assert np.allclose(view.response((), unit), fresh[unit.first : unit.end], atol=1e-5)

    driver.open_sample("spirals")
    driver.bench.bar.speed.setValue(driver.bench.bar.speed.maximum())
    while len(driver.session.frame.state.shape.units) < 3:
        driver.keys("F7")
        driver.idle()
        assert_as_if_fresh()
    driver.session.look_at(next(i for i, each in enumerate(driver.session.frames) if each.state.shape.units))
    assert_as_if_fresh()
    driver.keys("F7")
    driver.idle()
    assert len(driver.session.frame.state.shape.units) == 2
    assert_as_if_fresh()
