"""Experiments in the window: a quick one on the user's cases, its exports, and cancelling."""

import csv
import multiprocessing
import os
import time
from pathlib import Path

import pytest
from driver import Driver
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from test_saving import answering

from model.data.seen import ALL_SEEN, Seen
from model.experiments.experiment import run_trials
from model.rules.writing import write_rules
from views.experiments import ExperimentsDialog


@pytest.fixture
def dialog(driver: Driver, monkeypatch: pytest.MonkeyPatch) -> ExperimentsDialog:
    """Trials run in this process, because workers take many seconds to start."""
    monkeypatch.setattr("app.experiments.run_trials", lambda trials, **_: run_trials(trials, 1))
    driver.open_sample("zoo")
    driver.keys("Ctrl+Shift+E")
    return driver.dialog(ExperimentsDialog)


def choose(driver: Driver, dialog: ExperimentsDialog, name: str) -> None:
    driver.click(dialog.list, dialog.list.visualItemRect(dialog.list.item(dialog.names.index(name))).center())


def test_the_users_cases_are_cross_validated_and_exported(
    driver: Driver, dialog: ExperimentsDialog, tmp_path: Path
) -> None:
    choose(driver, dialog, "cross-validation")
    driver.press("Quick", dialog)
    driver.press("Run", dialog)
    driver.until(lambda: dialog.run.text() == "Run")
    told = dialog.text.toPlainText()
    assert told.startswith("A quick run with seed 0, on “Zoo guesses”.")
    assert all(name in told for name in ("unrevised rules", "random forest"))
    for title, name in (("Save figures…", "out.csv"), ("Save picture…", "out.svg")):
        with answering(tmp_path / name):
            driver.press(title, dialog)
            driver.until((tmp_path / name).exists)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert {row["learner"] for row in csv.DictReader(file)} == {each.name for each in dialog.canvas.picture.series}
    assert "random forest" in (tmp_path / "out.svg").read_text("utf-8")


def test_a_cancelled_experiment_says_how_far_it_came(driver: Driver, dialog: ExperimentsDialog) -> None:
    choose(driver, dialog, "spirals")
    QTest.mouseClick(dialog.run, Qt.MouseButton.LeftButton)
    driver.until(lambda: dialog.report.plots)
    assert dialog.progress.isVisible()
    driver.press("Cancel", dialog)
    assert not dialog.progress.isVisible()
    assert "Cancelled after" in dialog.text.toPlainText()


def test_an_experiment_says_what_it_lacks_and_the_dialog_opens_once(driver: Driver, dialog: ExperimentsDialog) -> None:
    choose(driver, dialog, "transfer")
    driver.press("Run", dialog)
    driver.until(dialog.problem.isVisible)
    assert "needs a source" in dialog.problem.text()
    driver.act("experiments")
    assert driver.find(ExperimentsDialog) is dialog


def test_rules_that_have_seen_every_case_cannot_be_tested(
    driver: Driver, dialog: ExperimentsDialog, tmp_path: Path
) -> None:
    write_rules(tmp_path / "a.rules", driver.session.study.prior.base, Seen.of(driver.session.dataset.table))
    driver.open(tmp_path / "a.rules")
    choose(driver, dialog, "curve")
    driver.press("Run", dialog)
    assert dialog.problem.text() == ALL_SEEN


def test_closing_the_window_stops_a_trial_midway(
    driver: Driver, dialog: ExperimentsDialog, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    def endless() -> None:
        (tmp_path / "part").write_text(str(os.getpid()))
        (tmp_path / "part").rename(tmp_path / "worker")
        time.sleep(3600)

    monkeypatch.setattr("app.experiments.run_trials", lambda _, **how: run_trials([endless], 1, **how))
    choose(driver, dialog, "spirals")
    QTest.mouseClick(dialog.run, Qt.MouseButton.LeftButton)
    driver.until((tmp_path / "worker").exists)
    assert driver.window.close()
    assert int((tmp_path / "worker").read_text()) not in [each.pid for each in multiprocessing.active_children()]
