"""What must be visible, and readable, in a window of 1366 × 768."""

from dataclasses import replace
from pathlib import Path
from threading import Event, current_thread, main_thread

import numpy as np
import pytest
from driver import Driver
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from model.cascade.prototypes import Prototypes
from model.method import Method
from model.project import rule_edits, study_edits, thinning
from views.import_dialog import ImportDialog

NAMES = ("Distance to the nearest railway station (km)", "floor_area_in_square_metres", "age", "price")


def preview_houses(driver: Driver, folder: Path) -> ImportDialog:
    inputs = np.random.default_rng(0).random((200, 3))
    price = 200 + 90 * np.sin(6 * inputs[:, 0]) * np.cos(5 * inputs[:, 1])
    np.savetxt(folder / "houses.csv", np.c_[inputs, price], "%.3f", ",", header=",".join(NAMES), comments="")
    driver.open(folder / "houses.csv")
    return driver.dialog(ImportDialog)


@pytest.fixture
def houses(driver: Driver, tmp_path: Path) -> Driver:
    driver.press("OK", preview_houses(driver, tmp_path))
    driver.bench.cascade.do("Fewer recruits", study_edits.configure, max_recruits=2)
    driver.run()
    return driver


def test_the_preview_shows_long_names_whole(driver: Driver, tmp_path: Path) -> None:
    preview = preview_houses(driver, tmp_path).preview
    for index, name in enumerate(NAMES):
        lines = preview.horizontalHeaderItem(index).text().splitlines()
        assert " ".join(lines) == name
        assert max(map(preview.fontMetrics().horizontalAdvance, lines)) < preview.columnWidth(index)


def test_a_numeric_target_has_a_colour_scale_and_an_error_in_its_units(houses: Driver) -> None:
    houses.tab("Regions")
    picture = houses.bench.regions.picture()
    assert picture.scale == (picture.panels[0].scores.min(), picture.panels[0].scores.max())
    houses.tab("Results")
    held = houses.session.held_out
    error = np.abs(houses.session.frame.state.model.predict(held).scores[0] - held.target.numbers()).mean()
    assert f"off by {error:.3g}, in the units of “price”" in houses.bench.results.widget.text.toPlainText()


def test_regions_stay_while_a_job_works_out_the_prototypes_for_a_case(
    houses: Driver, monkeypatch: pytest.MonkeyPatch
) -> None:
    assert isinstance(houses.session.frame.state.shape.units[-1].source, Prototypes)
    houses.tab("Regions")
    forward, go, plane = Prototypes.forward, Event(), houses.bench.regions.picture().plane

    def held_up(source: Prototypes, inputs: np.ndarray) -> object:
        if inputs.shape[1] > 1000:
            assert current_thread() is not main_thread()
            go.wait(30)
        return forward(source, inputs)

    monkeypatch.setattr(Prototypes, "forward", held_up)
    houses.session.select_row(houses.session.dataset.table, 3)
    QApplication.processEvents()
    assert houses.bench.regions.picture().plane is plane
    go.set()
    houses.idle()
    monkeypatch.setattr(Prototypes, "forward", forward)
    picture = houses.bench.regions.picture()
    assert picture.plane.case is houses.session.case.table
    answers = houses.session.frame.state.model.answer(np.hstack(list(picture.plane.parts())))[0]
    assert np.allclose(picture.panels[0].scores, answers, rtol=1e-4)


def test_a_cascades_settings_open_in_view(driver: Driver) -> None:
    driver.open_sample("vowels")
    driver.press("Settings")
    seed = driver.bench.cascade_inspector.widget.seed
    assert seed.visibleRegion().contains(QPoint(5, seed.height() - 1))


def test_small_cfs_are_drawn_wider_only_where_nearly_all_are_small(driver: Driver) -> None:
    driver.open_sample("promoters")
    assert driver.bench.network.picture().magnified == 1
    base = driver.session.study.engine.base
    small = {rule.id: replace(rule, cf=rule.cf / 10) for rule in base.rules}
    driver.bench.network.do("Scale", rule_edits.edit, lambda base: base.replacing(small))
    driver.idle()
    assert driver.bench.network.picture().magnified > 1


def test_a_thinned_out_contest_and_its_events_are_still_told(driver: Driver, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(thinning, "BUDGET", 0)
    monkeypatch.setattr(thinning, "FEWEST_ROUNDS", 3)
    driver.open_sample("spirals")
    driver.bench.cascade.do("Fewer recruits", study_edits.configure, method=Method.PAPER, max_recruits=6)
    driver.run()
    driver.tab("Contests")
    tab, study = driver.bench.contests.widget, driver.session.study
    names = [tab.contests.item(row).text() for row in range(tab.contests.count())]
    assert len(names) == 6
    row = next(row for row, name in enumerate(names) if name.endswith("a sigmoid unit"))
    driver.click(tab.contests, tab.contests.visualItemRect(tab.contests.item(row)).center())
    assert f"as unit {row + 1}" in tab.outcome.text()
    index, (frame, _, event) = next(each for each in enumerate(study.events()) if f"unit {row + 1}," in each[1][2].text)
    driver.follow(log := driver.bench.events.widget, str(index))
    assert driver.session.past == frame
    assert f"Score {event.gain:.3g}." in log.toPlainText()
