"""KBANN, CF-KBANN, UPSTART, regression and the regularized methods, stepped and watched in the window."""

import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from driver import Driver
from sklearn.datasets import make_friedman1

from model.cascade.trainer import CascadeSettings
from model.data.frames import table_from_frame
from model.data.table import Column
from model.lessons import LESSONS
from model.method import Method
from model.project import study_edits
from model.project.archive import read_project, write_project
from model.project.dataset import Dataset
from model.project.project import Project
from views.export import picture_bytes
from views.import_dialog import ImportDialog
from views.selection import Item

FIRST = Item("unit", "0")


def step(driver: Driver, keys: str = "F6") -> None:
    driver.keys(keys)
    driver.idle()


def open_table(driver: Driver, path: Path, purpose: str) -> None:
    driver.open(path)
    dialog = driver.dialog(ImportDialog)
    driver.idle()
    texts = map(dialog.purpose.itemText, range(dialog.purpose.count()))
    driver.choose(dialog.purpose, next(text for text in texts if purpose in text and not text.startswith("Use")))
    driver.click(dialog.ok)


@pytest.fixture
def zoo(driver: Driver) -> Driver:
    driver.open_sample("zoo")
    return driver


def test_kbann_trains_every_weight_and_recruits_nothing(zoo: Driver) -> None:
    zoo.act("new kbann")
    inspector, before = zoo.bench.cascade_inspector.widget, zoo.session.frame.state.model
    assert "2 hidden units" in inspector.text.text()
    assert not inspector.sources.isVisible()
    step(zoo)
    step(zoo)
    assert zoo.bench.cascade.widget.canvas.picture.live.training_units
    assert (zoo.session.frame.state.model.units[0].weights != before.units[0].weights).any()
    zoo.run()
    assert "100% training" in zoo.bench.bar.status.text()
    zoo.tab("Contests")
    assert "holds no contests" in zoo.bench.contests.widget.canvas.picture.text


def test_cf_kbann_trains_its_links_and_keeps_them_all(zoo: Driver) -> None:
    zoo.act("new cf-kbann")
    links, accuracy = zoo.rules.keys(), zoo.session.frame.training
    assert len(links) > 100
    step(zoo)
    assert zoo.session.frame.state.epoch == 1
    zoo.run()
    assert zoo.session.frame.training > accuracy
    assert zoo.bench.network.widget.picture.diagram.by_rule.keys() == links


def test_hidden_terms_get_room_on_the_canvas(driver: Driver) -> None:
    open_table(driver, LESSONS / "stairs.csv", "rule")
    driver.choose(driver.bench.bar.method, "paper")
    driver.tab("Network")
    driver.bench.change_speed(9)
    step(driver, "F7")
    step(driver, "F7")
    assert "Added the hidden term" in driver.bench.events.widget.toPlainText()
    boxes = driver.bench.network.widget.picture.diagram.box_list
    assert not [(a.node.label, b.node.label) for a, b in combinations(boxes, 2) if a.rect.intersects(b.rect)]


def test_a_regularized_run_goes_on_from_an_edit_and_says_how_sure_it_is(zoo: Driver) -> None:
    zoo.choose(zoo.bench.bar.method, "regularized")
    step(zoo)
    zoo.pick(zoo.bench.network.widget, Item("rule", "r1"), double=True)
    zoo.type("0.95\n")
    step(zoo)
    assert zoo.rules["r1"].cf > 0.85
    zoo.press("Lock CF")
    locked = zoo.rules["r1"].cf
    zoo.run()
    assert zoo.rules["r1"].cf == locked
    assert "Stopped: no further change" in zoo.bench.events.widget.toPlainText()
    zoo.tab("Changes")
    zoo.press("How sure?")
    model = zoo.bench.changes.widget.list.model()
    assert model.index(0, 4).data().endswith("%")


def test_a_curve_is_fitted_and_then_recruited_by_a_classifier(driver: Driver, tmp_path: Path) -> None:
    xs = np.linspace(-3, 3, 120)
    (tmp_path / "wave.csv").write_text("x,y\n" + "".join(f"{x:.3f},{50 + 10 * np.sin(2 * x):.3f}\n" for x in xs))
    (tmp_path / "band.csv").write_text(
        "x,kind\n" + "".join(f"{x:.3f},{'up' if np.sin(2 * x) > 0 else 'down'}\n" for x in xs)
    )
    open_table(driver, tmp_path / "wave.csv", "cascade")
    driver.tab("Regions")
    step(driver)
    assert "R²" in driver.bench.bar.status.text()
    driver.run()
    [fit] = driver.bench.regions.widget.picture.panels
    assert np.percentile(fit.scores, [10, 90]) == pytest.approx([40, 60], abs=2)
    assert driver.bench.timeline.widget.picture("").y_name == "R²"

    open_table(driver, tmp_path / "band.csv", "cascade")
    driver.press("Cascade for wave")
    driver.run()
    driver.tab("Contests")
    driver.bench.contests.widget.contests.setCurrentRow(0)
    driver.idle()
    assert driver.bench.contests.widget.canvas.picture.y_name == "fall in loss on unseen cases"
    assert driver.bench.contests.widget.outcome.text().startswith("Cascade for wave")
    driver.tab("Network")
    driver.pick(driver.bench.cascade.widget.canvas, FIRST)
    driver.tab("Regions")
    trained, _ = driver.bench.regions.widget.picture.panels
    assert np.median(trained.scores) == pytest.approx(50, abs=3), "in the source's own units"


def test_a_cases_activations_are_written_briefly(driver: Driver) -> None:
    driver.open_sample("spirals")
    driver.run()
    driver.tab("Cases")
    driver.cell(driver.bench.cases.widget.grid, driver.bench.cases.widget.grid.keys[0])
    driver.tab("Network")
    texts = re.findall(r">(−?0\.\d+)…?<", picture_bytes(driver.bench.tab.picture(), ".svg").decode())
    assert len(texts) > 5
    assert all(len(text.partition(".")[2]) <= 2 for text in texts)


def test_a_speakers_vowels_stay_on_one_side(driver: Driver) -> None:
    driver.open_sample("vowels")
    driver.bench.cascade.do("Fewer recruits", study_edits.configure, max_recruits=1)
    driver.choose(driver.bench.bar.method, "regularized")
    driver.tab("Results")
    driver.choose(driver.bench.results.widget.group, "speaker")
    driver.run()
    sides = (driver.session.dataset.training, driver.session.held_out)
    trained, held = ({side.by_name["speaker"].text(row) for row in range(len(side))} for side in sides)
    assert held
    assert not trained & held
    assert "right:" in driver.bench.results.widget.text.toPlainText()


def test_a_regularized_cascade_takes_a_source_that_is_offered_mid_run(driver: Driver) -> None:
    driver.open_sample("vowels")
    driver.run()
    driver.session.switch_to(list(driver.session.project.studies)[1])
    driver.tab("Results")
    driver.fill(driver.bench.results.widget.share, "97\n")
    driver.tab("Network")
    driver.choose(driver.bench.bar.method, "regularized")
    step(driver)
    step(driver)
    driver.press("Women")
    step(driver)
    canvas = driver.bench.cascade.widget.canvas
    assert [name for name, _ in canvas.picture.live.candidates] == ["Women, copy 1", "Women, copy 2"]
    driver.pick(canvas, Item("candidate", "1"))
    driver.press("Recruit this one")
    driver.run()
    assert driver.session.frame.state.shape.units[0].source.name == "Women"
    assert driver.session.frame.held_out > 0.6


def test_a_numeric_target_is_offered_to_a_cascade(driver: Driver, tmp_path: Path) -> None:
    (path := tmp_path / "generated.csv").write_text("x,y\n" + "".join(f"{i},{i**1.5:.2f}\n" for i in range(300)))
    driver.open(path)
    dialog = driver.dialog()
    driver.until(dialog.ok.isEnabled)
    assert not dialog.problem.text()
    driver.click(dialog.ok)
    driver.idle()
    assert driver.session.frame.state.shape.scale


def test_prototypes_are_opened_with_a_case_and_saved(driver: Driver, tmp_path: Path) -> None:
    numbers, target = make_friedman1(800, noise=0.5, random_state=0)
    table = table_from_frame(numbers, Column("y", target))
    project, data = Project().add_dataset(Dataset(table))
    project, _ = study_edits.new_cascade_study(project, "Generated", data, CascadeSettings(method=Method.REGULARIZED))
    write_project(path := tmp_path / "generated.priorbench", project)
    driver.open(path)
    driver.run()
    assert "Recruited prototypes" in driver.bench.events.widget.toPlainText()
    canvas, units = driver.bench.cascade.widget.canvas, driver.session.frame.state.shape.units
    driver.pick(canvas, Item("unit", str(len(units) - 1)), double=True)
    assert set(canvas.picture.inputs[:5]) == {0, 1, 2, 3, 4}  # The other five columns are noise.
    assert not canvas.picture.likenesses
    driver.tab("Cases")
    driver.cell(driver.bench.cases.widget.grid, driver.bench.cases.widget.grid.keys[3])
    driver.tab("Network")
    assert canvas.picture.columns[0][0] == driver.session.case.name
    assert 1 >= canvas.picture.likenesses[0] >= canvas.picture.likenesses[-1] > 0
    driver.tab("Regions")
    driver.tab("Contests")
    write_project(path, driver.session.project)
    before, after = (
        next(iter(each.studies.values())).last.state.model for each in (driver.session.project, read_project(path)[0])
    )
    assert np.array_equal(before.predict(table).scores, after.predict(table).scores)
