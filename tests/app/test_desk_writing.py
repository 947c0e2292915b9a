"""Writing and checking rules: as text, in the table, by form and on the graph."""

import pytest
from driver import Driver
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QInputDialog

from views.rules.rule_form import RuleForm
from views.selection import Item

CLINIC = """# A first try
if fever and rash then measles cf 0.7
if temperature > 38.5 then feverish cf 0.9
if feverish and (cough or "sore throat") then flu cf 0.6  # from the handbook
if season = summer then flu cf -0.3
"""


@pytest.fixture
def blank(driver: Driver) -> Driver:
    driver.press("Write new rules")
    return driver


@pytest.fixture
def zoo(driver: Driver) -> Driver:
    driver.open_sample("zoo")
    return driver


def text(driver: Driver) -> str:
    return driver.bench.text.widget.editor.toPlainText()


def problems(driver: Driver) -> str:
    listed = driver.bench.text.widget.problems
    return "\n".join(listed.item(row).text() for row in range(listed.count()))


def test_text_table_and_graph_are_one_model(blank: Driver) -> None:
    blank.write(CLINIC)
    assert text(blank) == CLINIC
    assert blank.bench.text.widget.table.keys == ["r1", "r2", "r3", "r4"]
    assert problems(blank) == "No problems found."
    blank.tab("Network")
    assert blank.bench.network.widget.picture.diagram.by_rule.keys() == blank.rules.keys()


def test_text_that_does_not_parse_outlasts_training_and_edits(zoo: Driver) -> None:
    zoo.keys("Ctrl+2", "Ctrl+End")
    zoo.write("if milk then mammal cf")
    typed = text(zoo)
    assert problems(zoo).startswith("Line 16:")
    zoo.run()
    zoo.tab("Network")
    zoo.pick(zoo.bench.network.widget, Item("rule", "r1"), double=True)
    zoo.type("0.77\n")
    learned = zoo.rules
    zoo.keys("Ctrl+2")
    assert text(zoo) == typed
    zoo.keys("Ctrl+End")
    zoo.write(" 0.9")
    assert [rule.cf for id_, rule in zoo.rules.items() if id_ not in learned] == [0.9]
    assert all(zoo.rules[id_].cf == rule.cf for id_, rule in learned.items())


def test_typing_pauses_a_run_and_changes_only_what_was_typed(zoo: Driver) -> None:
    first = zoo.rules
    zoo.keys("Ctrl+2", "F5")
    zoo.until(lambda: zoo.session.frame.state.epoch >= 1)
    zoo.keys("Ctrl+End")
    zoo.write("if milk then mammal cf 0.9")
    assert not zoo.bench.runner.running
    expert = zoo.session.study.prior.base
    assert [rule.cf for rule in expert.rules] == [*(rule.cf for rule in first.values()), 0.9]


def test_typing_stays_with_its_rule_base(zoo: Driver) -> None:
    first = zoo.session.current
    zoo.keys("Ctrl+2", "Ctrl+End")
    zoo.type("if half a")
    zoo.keys("Ctrl+N")
    assert text(zoo) == ""
    tree = zoo.bench.project.widget
    zoo.click(tree, tree.visualItemRect(tree.items[first]).center())
    assert text(zoo).endswith("if half a")


def test_columns_and_classes_are_completed(zoo: Driver) -> None:
    zoo.keys("Ctrl+N")
    zoo.type("if fea")
    zoo.keys("Tab")
    zoo.type("and air\nthen bi")
    zoo.keys("Tab")
    zoo.write("cf 0.9\nif milk then mam\n")
    assert text(zoo) == "if feathers and airborne then bird cf 0.9\nif milk then mam\n"


def test_problems_are_named_and_lead_to_their_line(zoo: Driver) -> None:
    zoo.keys("Ctrl+2", "Ctrl+End")
    zoo.write("if hair then mammal cf 0.1\nif fethers then bird cf 0.5\n")
    assert "Line 17: “fethers” is not a column, and no rule concludes it. Did you mean “feathers”?" in problems(zoo)
    assert "repeats r1" in problems(zoo)
    tab = zoo.bench.text.widget
    assert "fethers" in [each.cursor.selectedText() for each in tab.editor.extraSelections()]
    zoo.click(tab.problems, tab.problems.visualItemRect(tab.problems.item(0)).center())
    assert tab.editor.textCursor().blockNumber() == 16


def test_a_cycle_is_shown_with_its_path(blank: Driver) -> None:
    blank.write("if a then b\nif b then c\nif c then a\n")
    assert problems(blank).count("→") == 3


def test_the_table_measures_sorts_filters_and_removes(zoo: Driver) -> None:
    zoo.tab("Rules")
    tab, training = zoo.bench.text.widget, zoo.session.dataset.training
    hairy = sum(training.input("hair").text(row) == "yes" for row in range(len(training)))
    assert tab.table.model().index(0, 4).data() == str(hairy)
    without = tab.table.model().index(0, 6).data()
    header = tab.table.horizontalHeader()
    zoo.click(header, QPoint(header.sectionViewportPosition(3) + 20, 8))
    assert [zoo.rules[id_].cf for id_ in tab.table.keys] == sorted(rule.cf for rule in zoo.rules.values())
    zoo.keys("Ctrl+F")
    zoo.type("mammal")
    assert tab.table.keys == ["r3", "r2", "r1"]
    zoo.cell(tab.table, "r1")
    zoo.keys("Delete")
    assert "r1" not in zoo.rules
    assert f"{without} training" in zoo.bench.bar.status.text()


def test_a_rule_is_added_by_form(zoo: Driver) -> None:
    zoo.keys("Ctrl+Shift+N")
    form = zoo.dialog(RuleForm)
    zoo.type("milk")
    zoo.press("Another condition", form)
    zoo.type("not eggs")
    zoo.fill(form.conclusion, "mammal")
    zoo.fill(form.cf.field, "0.9\n")
    assert "if milk and not eggs then mammal cf 0.9" in str(zoo.session.study.engine.base)
    assert zoo.session.selected == Item("rule", "r13")


def test_a_rule_is_added_by_dragging_and_removed_by_key(zoo: Driver) -> None:
    canvas = zoo.bench.network.widget
    zoo.drag(canvas, canvas.position_of(zoo.node("eggs")), canvas.position_of(zoo.node("bird")))
    assert "if eggs then bird cf 0.5" in str(zoo.session.study.engine.base)
    zoo.keys("Delete")
    assert len(zoo.rules) == 12


def test_a_drag_that_would_close_a_cycle_is_refused(blank: Driver) -> None:
    blank.write(CLINIC)
    blank.tab("Network")
    canvas = blank.bench.network.widget
    blank.drag(canvas, canvas.position_of(blank.node("flu")), canvas.position_of(blank.node("feverish")))
    assert "→" in blank.bench.space.notice_text
    assert len(blank.rules) == 4


def test_a_term_is_renamed_everywhere_and_markup_stays_text(blank: Driver) -> None:
    blank.write(CLINIC)
    blank.tab("Network")
    blank.pick(blank.bench.network.widget, blank.node("feverish"))
    blank.keys("Shift+Up")
    place = blank.bench.network.widget.places[blank.node("feverish").key]
    blank.keys("F2")
    blank.dialog(QInputDialog)
    blank.type("<b>x</b>\n")
    assert blank.session.selected == blank.node("<b>x</b>")
    assert blank.bench.network.widget.places[blank.session.selected.key] == place
    assert 'then "<b>x</b>"' in blank.bench.rule_inspector.widget.node.rules.toPlainText()
    assert "<b>x</b>" in blank.bench.events.widget.toPlainText()
    blank.tab("Rules")
    assert text(blank).count('"<b>x</b>"') == 2
    assert "feverish" not in text(blank)
    assert "# from the handbook" in text(blank)


def test_training_respects_locks_protection_bans_and_comments(zoo: Driver) -> None:
    canvas = zoo.bench.network.widget
    zoo.pick(canvas, Item("rule", "r2"))
    zoo.press("Lock CF")
    zoo.pick(canvas, Item("rule", "r8"))
    zoo.press("Protect")
    zoo.pick(canvas, zoo.node("eggs"))
    zoo.press("Forbid this column")
    first = zoo.rules
    zoo.run()
    assert zoo.rules["r2"].cf == 0.3
    assert zoo.rules["r8"].cf != 0.3
    added = [rule for id_, rule in zoo.rules.items() if id_ not in first]
    assert added
    assert not any("eggs" in repr(rule.premise) for rule in added)
    zoo.tab("Rules")
    assert text(zoo).startswith("# A beginner's guesses")
