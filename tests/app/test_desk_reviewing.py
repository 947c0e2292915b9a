"""Reviewing what learning changed."""

import pytest
from driver import Driver
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLabel

from model.method import Method
from views.rules.changes_tab import REVIEWED

TEN_RULES = """if hair then mammal cf 0.6
if domestic then mammal cf 0.3
if feathers then bird cf 0.8
if airborne then bird cf 0.4
if fins then fish cf 0.7
if aquatic then fish cf 0.3
if venomous then reptile cf 0.3
if aquatic and legs = 4 then amphibian cf 0.6
if legs = 6 then insect cf 0.7
if not backbone then invertebrate cf 0.5
"""


@pytest.fixture
def revised(driver: Driver) -> Driver:
    driver.open_sample("zoo")
    driver.run()
    driver.tab("Changes")
    return driver


def listed(driver: Driver, kind: str) -> list[str]:
    grid = driver.bench.changes.widget.list
    return [id_ for row, id_ in enumerate(grid.keys) if grid.model().index(row, 0).data() == kind]


def test_ten_typed_rules_are_trained_reviewed_and_trained_again(driver: Driver) -> None:
    driver.open_sample("zoo")
    start = driver.session.project
    driver.keys("Ctrl+N")
    driver.write(TEN_RULES)
    assert len(driver.rules) == 10
    driver.choose(driver.bench.bar.method, Method.PAPER.value)
    driver.run()
    driver.tab("Changes")
    unwanted = driver.rules[listed(driver, "added")[0]]
    driver.cell(driver.bench.changes.widget.list, unwanted.id)
    driver.press("Reject")
    assert unwanted.id not in driver.rules
    driver.run()
    assert driver.session.frame.state.done
    assert unwanted.meaning not in [rule.meaning for rule in driver.rules.values()]
    while driver.session.stack.canUndo():
        driver.keys("Ctrl+Z")
    assert driver.session.project is start


def test_every_change_has_a_reason_and_an_effect(revised: Driver) -> None:
    cells = revised.bench.changes.widget.list.model()
    assert all(listed(revised, kind) for kind in ("added", "deleted", "changed"))
    assert all(cells.index(row, column).data() for row in range(cells.rowCount()) for column in (3, 4))


def test_an_accepted_change_outlasts_reset(revised: Driver) -> None:
    added, grid = listed(revised, "added")[0], revised.bench.changes.widget.list
    revised.cell(grid, added)
    revised.press("Accept")
    assert added not in grid.keys
    revised.press("Reset")
    assert len(revised.rules) == 13
    assert added in revised.rules


def test_a_deleted_rule_has_a_history_and_can_be_brought_back(revised: Driver) -> None:
    deleted, page = listed(revised, "deleted")[0], revised.bench.rule_inspector.widget.rule
    revised.cell(revised.bench.changes.widget.list, deleted)
    assert "In the rules from the start." in page.past.toPlainText()
    assert "Deleted: if" in page.past.toPlainText()
    revised.press("Reject")
    cf = revised.rules[deleted].cf
    assert "You rejected the deletion" in page.past.toPlainText()
    revised.run()
    assert revised.rules[deleted].cf == cf


def one_edit_since_a_version(revised):
    tab = revised.bench.changes.widget
    revised.act("version")
    revised.cell(tab.list, "r1")
    revised.fill(revised.bench.rule_inspector.widget.rule.cf.field, "0.9\n")
    revised.choose(tab.old, tab.old.itemText(tab.old.count() - 1))
    return tab


def test_any_two_versions_are_compared(revised: Driver) -> None:
    tab = one_edit_since_a_version(revised)
    assert tab.list.keys == ["r1"]
    assert not tab.reject.isEnabled()


def recurs(driver: Driver) -> dict[str, str]:
    grid = driver.bench.changes.widget.list
    cells = grid.model()
    if cells.headerData(4, Qt.Orientation.Horizontal) != "Recurs":
        return {}
    return {id_: cells.index(row, 4).data() for row, id_ in enumerate(grid.keys)}


def test_how_sure_outlasts_a_decision_but_not_another_run(revised: Driver) -> None:
    revised.press("How sure?")
    shares = recurs(revised)
    assert shares
    for decision, kind in (("Accept", "added"), ("Reject", "deleted")):
        del shares[(id_ := listed(revised, kind)[0])]
        revised.cell(revised.bench.changes.widget.list, id_)
        revised.press(decision)
        assert recurs(revised) == shares
    revised.keys("Shift+F5", "F6")
    revised.idle()
    assert listed(revised, "changed")
    assert not recurs(revised)


def test_after_the_last_decision_the_next_step_is_to_save(revised: Driver) -> None:
    hint = revised.bench.rule_inspector.widget.overview.hint
    assert hint.findChild(QLabel).text().startswith("Accept or reject")
    revised.press("Accept all")
    assert revised.bench.changes.widget.list.empty == hint.findChild(QLabel).text() == REVIEWED
    revised.keys("Ctrl+Z")
    assert hint.findChild(QLabel).text().startswith("Accept or reject")


def test_a_few_changes_stand_out_from_the_other_rules(revised: Driver) -> None:
    tab = one_edit_since_a_version(revised)
    revised.click(tab.canvas, QPoint(2, 2))
    picture = tab.canvas.picture
    assert [link.rule.id for link in picture.diagram.links if picture.strong[link.number]] == ["r1"]
