"""Consulting the rules, and judging them on cases."""

import re
from pathlib import Path

import pytest
from driver import Driver
from PySide6.QtWidgets import QDialogButtonBox, QFileDialog, QSpinBox

from model.catalogue import SAMPLES
from model.rapture.measures import SWEEP
from views.import_dialog import ImportDialog
from views.selection import Item


@pytest.fixture
def zoo(driver: Driver) -> Driver:
    driver.open_sample("zoo")
    return driver


def explanation(driver: Driver) -> str:
    prose = driver.bench.rule_inspector.widget.explanation
    assert prose.isVisible()
    return prose.toPlainText()


def results(driver: Driver) -> str:
    return driver.bench.results.widget.text.toPlainText()


def import_table(driver: Driver) -> None:
    dialog = driver.dialog(ImportDialog)
    driver.idle()
    driver.click(driver.find(QDialogButtonBox, within=dialog).button(QDialogButtonBox.StandardButton.Ok))


def choose_table(driver: Driver, path: Path, *rows: str) -> None:
    path.write_text("\n".join(rows))
    driver.dialog(QFileDialog)
    driver.type(f"{path}\n")
    import_table(driver)


def test_findings_are_entered_with_their_certainty(zoo: Driver) -> None:
    zoo.pick(zoo.bench.network.widget, Item("rule", "r1"))
    zoo.tab("Consult")
    rows = zoo.bench.consult.widget.rows
    assert "Undecided" in explanation(zoo)
    assert "Ask about" in explanation(zoo)
    zoo.choose(rows["backbone"].answer, "no")
    assert "invertebrate, with CF 0.5." in explanation(zoo)
    zoo.choose(rows["backbone"].answer, "unknown")
    zoo.choose(rows["hair"].answer, "yes")
    zoo.fill(rows["hair"].sure, "50\n")
    assert "mammal, with CF 0.3." in explanation(zoo)
    assert "CF 0.6 × premise 0.5 = 0.3" in explanation(zoo)
    zoo.follow(zoo.bench.rule_inspector.widget.explanation, "why insect")
    assert "WHY NOT insect" in explanation(zoo)
    assert "It would win if legs were 6." in explanation(zoo)
    zoo.fill(rows["legs"].answer, "6\n")
    assert "insect, with CF 0.7." in explanation(zoo)


def test_an_empty_consultation_leaves_the_network_as_it_was(zoo: Driver) -> None:
    zoo.tab("Consult")
    zoo.tab("Network")
    assert zoo.bench.network.widget.picture.marks.values is None


def test_the_advice_of_why_not_mends_a_wrong_case(zoo: Driver) -> None:
    zoo.tab("Consult")
    zoo.press("Next wrong")
    name = zoo.session.case.name
    assert "That is wrong" in explanation(zoo)
    rule, cf = re.search(r"It would win if (r\d+), .*, had CF (\S+)", explanation(zoo)).groups()
    zoo.follow(zoo.bench.rule_inspector.widget.explanation, f"rule {rule}")
    page = zoo.bench.rule_inspector.widget.rule
    zoo.fill(page.cf.field, cf.replace("−", "-") + "\n")
    assert re.search(f"Fixed .*{name}", page.effect.toPlainText())


def test_the_sweep_is_what_each_cf_would_give(zoo: Driver) -> None:
    zoo.pick(zoo.bench.network.widget, Item("rule", "r1"))
    page = zoo.bench.rule_inspector.widget.rule
    promised = page.sweep.curve[1][SWEEP == -0.5]
    zoo.fill(page.cf.field, "-0.5\n")
    assert promised == pytest.approx([zoo.session.frame.training])


def test_a_cell_of_the_matrix_lists_its_cases(zoo: Driver) -> None:
    zoo.tab("Results")
    assert all(words in results(zoo) for words in ("of 25 cases", "95% interval", "precision", "recall"))
    zoo.follow(zoo.bench.results.widget.text, "0 2")
    cases = zoo.bench.cases
    assert zoo.bench.tab is cases
    assert "mammal cases answered fish" in cases.widget.summary.text()
    assert {cases.table.labels.text(row) for row in cases.widget.grid.keys} == {"mammal"}
    zoo.cell(cases.widget.grid, 0)
    assert "That is wrong: it is mammal." in explanation(zoo)


def test_the_split_is_chosen_and_identical_rows_are_pointed_out(zoo: Driver) -> None:
    zoo.tab("Results")
    assert "the same findings as a training case" in results(zoo)
    zoo.fill(zoo.find(QSpinBox, "Share of the cases held out"), "50\n")
    assert len(zoo.session.held_out) in (50, 51)
    zoo.choose(zoo.bench.results.widget.group, "identical rows")
    assert "the same findings" not in results(zoo)


def test_trained_cases_never_count_as_held_out(zoo: Driver) -> None:
    zoo.run()
    trained = set(zoo.session.dataset.training.keys.tolist())
    zoo.tab("Results")
    zoo.fill(zoo.find(QSpinBox, "Seed of the split"), "7\n")
    assert "cannot count as held out" in results(zoo)
    assert trained.isdisjoint(zoo.session.held_out.keys.tolist())


def test_cross_validation_tests_every_case_once(zoo: Driver) -> None:
    zoo.tab("Results")
    tab = zoo.bench.results.widget
    zoo.choose(tab.on, "Cross-validation")
    zoo.fill(tab.folds, "3\n")
    zoo.press("Cross-validate")
    assert "each of 3 folds" in results(zoo)
    assert "of 101 cases" in results(zoo)
    assert not zoo.session.modified


HEADER = "hair,eggs,airborne,aquatic,toothed,backbone,breathes,venomous,fins,legs,domestic,catsize"
YETI, WASP = "yes,no,no,no,yes,yes,yes,no,no,4,no,yes", "no,yes,yes,no,no,no,yes,yes,no,6,no,no"


def test_a_file_of_unlabelled_cases_is_scored(zoo: Driver, tmp_path: Path) -> None:
    zoo.act("score")
    choose_table(zoo, tmp_path / "new.csv", HEADER, YETI, WASP)
    cells = zoo.bench.cases.widget.grid.model()
    assert [cells.index(row, 1).data() for row in range(cells.rowCount())] == ["mammal", "insect"]


def test_a_separate_file_is_held_out(zoo: Driver, tmp_path: Path) -> None:
    header, aardvark = (SAMPLES / "zoo.csv").read_text().splitlines()[:2]
    zoo.tab("Results")
    zoo.press("Test file…")
    choose_table(zoo, tmp_path / "later.csv", header, aardvark.replace("aardvark", "yeti").replace(",4,", ",3,"))
    assert "on the test file later" in results(zoo)
    assert (len(zoo.session.dataset.training), len(zoo.session.held_out)) == (101, 1)


def test_rules_written_without_cases_are_measured_once_there_are_some(driver: Driver) -> None:
    driver.press("Write new rules")
    driver.write("if milk then mammal cf 0.9\nif feathers then bird cf 0.9\n")
    assert not driver.bench.timeline.widget.isVisible()
    driver.open(SAMPLES / "zoo.csv")
    import_table(driver)
    assert len(driver.rules) == 2
    assert 0.55 < driver.session.frame.training < 0.65
    assert driver.bench.timeline.widget.isVisible()
