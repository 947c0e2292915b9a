"""Finding the way in a large rule base, mostly by keyboard."""

import pytest
from driver import Driver
from PySide6.QtCore import QPoint

from views.rules.picture import RulePicture


@pytest.fixture
def promoters(driver: Driver) -> Driver:
    driver.open_sample("promoters")
    return driver


def picture(driver: Driver) -> RulePicture:
    return driver.bench.network.widget.picture


def labels(driver: Driver) -> set[str]:
    return {box.node.label for box in picture(driver).diagram.box_list}


def test_search_focus_and_collapse(promoters: Driver) -> None:
    everything = labels(promoters)
    promoters.keys("Ctrl+F")
    promoters.type("contact\n")
    assert promoters.session.selected == promoters.node("contact")
    assert promoters.node("conformation").key not in picture(promoters).lit
    promoters.keys("Ctrl+Shift+F")
    assert "contact" in labels(promoters)
    assert "conformation" not in labels(promoters)
    promoters.keys("Ctrl+Shift+F", "Ctrl+1", "Return")
    assert {"contact", "conformation"} <= labels(promoters) < everything
    promoters.keys("Return")
    assert labels(promoters) == everything


def test_a_search_that_finds_nothing_says_so(promoters: Driver) -> None:
    promoters.keys("Ctrl+F")
    promoters.type("contakt\n")
    assert "Did you mean “contact”?" in promoters.bench.space.notice_text


def test_weak_links_are_hidden(promoters: Driver) -> None:
    promoters.bench.network.tools.weak.setFocus()
    promoters.keys("PgUp", "PgUp", "PgUp")
    shown = picture(promoters)
    assert not shown.visible.all()
    assert not (abs(shown.cfs[shown.visible]) < 0.3).any()


def test_moved_nodes_keep_their_places_through_training(driver: Driver) -> None:
    driver.open_sample("zoo")
    canvas, bird = driver.bench.network.widget, driver.node("bird")
    before, at = canvas.places[bird.key], canvas.position_of(bird)
    driver.drag(canvas, at, at + QPoint(-90, 30))
    dragged = canvas.places[bird.key]
    assert dragged.x < before.x
    driver.pick(canvas, bird)
    driver.keys("Shift+Down")
    driver.run()
    assert canvas.places[bird.key] == dragged._replace(y=dragged.y + 10)
    driver.keys("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert canvas.places[bird.key] == before


def test_a_rule_is_reached_and_edited_without_the_mouse(driver: Driver) -> None:
    driver.open_sample("zoo")
    driver.keys("Ctrl+1", "Down", "Left")
    assert driver.session.selected.key == "r1"
    driver.keys(".", "Ctrl+L")
    assert (driver.rules["r1"].cf, driver.rules["r1"].locked) == (0.65, True)
    driver.keys("Return")
    driver.type("0.1\n")
    driver.keys("Down")
    assert driver.rules["r1"].cf == 0.1
    assert driver.session.selected.key == "r2"
    canvas = driver.bench.network.widget
    fitted = canvas.transform
    driver.keys("+", "Ctrl+Left")
    assert canvas.transform.m11() > fitted.m11()
    driver.keys("0")
    assert canvas.transform == fitted
