"""Users' own cases and rules come in by menu, drop and paste, through previews that they can correct."""

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QComboBox, QFileDialog, QMessageBox

from model.project import study_edits
from model.project.study import CascadeStudy
from views.drawing_dialog import DrawingDialog
from views.import_dialog import ImportDialog
from views.rules.import_dialog import RuleImportDialog
from views.rules.mapping import MappingDialog

CASES = "name,fever,rash,illness\nAnn,1,0,flu\nBob,0,1,measles\nCy,1,0,flu\nDi,0.5,1,measles\nEd,1,-999,flu\n"
MATRIX = "illness,fever,rash\nflu,0.8,-0.5\nmeasles,0.2,0.9\n"
THEORY = "A theory of promoters:\n\npromoter :- p-2=a, p1 g.\n"
STARTS = ["aag", "ccg", "acg", "att", "gtg", "tac"] * 2
SEQUENCES = "".join(f"{'+' if s[::2] == 'ag' else '-'},S{i},{s}tacgtacgt\n" for i, s in enumerate(STARTS))
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def preview(driver, kind=ImportDialog):
    dialog = driver.dialog(kind)
    driver.idle()
    return dialog


def accept(driver, kind=ImportDialog):
    driver.click(preview(driver, kind).ok)


def choose_file(driver, path):
    driver.dialog(QFileDialog)
    driver.type(f"{path}\n")


def drop(driver, widget, *paths):
    """Through the native window, so that Qt chooses the widget as it does for a real drop."""
    data, window = QMimeData(), driver.window
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    at, actions = widget.mapTo(window, widget.rect().center()), Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
    QApplication.sendEvent(window.windowHandle(), QDragEnterEvent(QPointF(at), actions, data, LEFT, PLAIN))
    QApplication.sendEvent(window.windowHandle(), QDropEvent(QPointF(at), actions, data, LEFT, PLAIN))
    driver.idle()


def accuracy(driver):
    return driver.session.study.engine.predict(driver.session.dataset.table).accuracy


def test_the_preview_takes_corrections(driver, file):
    driver.keys("Ctrl+O")
    choose_file(driver, file("ward.csv", CASES))
    dialog = preview(driver)
    assert dialog.summary.text() == "5 cases, with 2 columns of evidence, and the class “illness”"
    driver.fill(dialog.missing, "-999\n")
    assert dialog.preview.item(2, 2).text() == "1"
    driver.choose(dialog.roles["fever"], "the class")
    driver.choose(driver.find(QComboBox, "Type of rash"), "category")
    driver.click(dialog.ok)
    table = driver.session.dataset.table
    assert table.target.name == "fever"
    assert [column.name for column in table.inputs] == ["rash", "illness"]
    assert table.input("rash").present == ("0", "1")


def test_scrolling_the_preview_changes_no_column(driver, file):
    driver.open(file("ward.csv", CASES))
    dialog, at = preview(driver), QPointF(5, 5)
    turn = QWheelEvent(at, at, QPoint(), QPoint(0, -120), LEFT.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(dialog.roles["fever"], turn)
    assert not dialog.options.roles


def test_cancelling_adds_nothing(driver, file):
    driver.open(file("ward.csv", CASES))
    preview(driver)
    driver.keys("Esc")
    assert not driver.session.modified


@pytest.mark.parametrize("order", [1, -1])
def test_a_matrix_and_its_cases_drop_in_either_order(driver, file, order):
    paths, kinds = (
        [file("cfs.csv", MATRIX), file("ward.csv", CASES.replace("-999", "0"))],
        [RuleImportDialog, ImportDialog],
    )
    drop(driver, driver.window.start, *paths[::order])
    for kind in kinds[::order]:
        accept(driver, kind)
    assert [study.name for study in driver.session.project.studies.values()] == ["cfs"]
    assert accuracy(driver) == 1


def test_a_wrong_guess_is_corrected_and_the_next_file_waits(driver, file):
    driver.open(file("cfs.csv", MATRIX), file("ward.csv", CASES))
    driver.press("These are cases, not rules", preview(driver, RuleImportDialog))
    driver.press("These are rules, not cases", preview(driver))
    accept(driver, RuleImportDialog)
    assert len(driver.rules) == 4
    assert preview(driver).windowTitle() == "Cases from ward"


def test_a_file_dropped_on_the_rule_text_opens(driver, file):
    driver.act("new rules")
    editor = driver.bench.text.widget.editor
    drop(driver, editor, file("ward.csv", CASES))
    assert preview(driver).summary.text().startswith("5 cases")
    assert "ward" not in editor.toPlainText()


def test_a_theory_and_then_its_sequences(driver, file):
    driver.open(file("dna.data", SEQUENCES), file("dna.theory", THEORY))
    rules = preview(driver, RuleImportDialog)
    assert "lacks its “=”" in rules.notes.toPlainText()
    assert "Line 1 was skipped" in rules.notes.toPlainText()
    assert rules.soften.isVisible()
    driver.click(rules.ok)
    cases = preview(driver)
    assert not cases.ok.isEnabled()
    assert "command line" not in cases.problem.text()
    driver.choose(cases.mapping.choices["+"], "promoter")
    assert "where the sequence starts" in cases.problem.text()
    driver.fill(cases.start, "-2\n")
    driver.click(cases.ok)
    assert accuracy(driver) == 1


def test_labels_are_mapped_for_rules_that_come_second(driver, file):
    driver.open(file("ward.csv", "fever,class\n1,+\n0,-\n1,+\n"))
    accept(driver)
    driver.open(file("flu.rules", "if fever then flu cf 0.9\n"))
    dialog = driver.dialog(MappingDialog)
    driver.choose(dialog.mapping.choices["+"], "flu")
    driver.press("OK", dialog)
    assert accuracy(driver) == 1


@pytest.mark.parametrize(
    ("text", "kind"), [("t\tclass\n28,7\ta\n3,5\tb\n", ImportDialog), ("IF t > 5\nTHEN a {cf 0.5}", RuleImportDialog)]
)
def test_paste(driver, text, kind):
    QApplication.clipboard().setText(text)
    driver.keys("Ctrl+V")
    accept(driver, kind)
    if kind is ImportDialog:
        assert driver.session.dataset.table.input("t").cells.tolist() == [28.7, 3.5]
    else:
        assert [rule.cf for rule in driver.rules.values()] == [0.5]


def test_rules_with_a_slip_open_to_be_mended(driver, file):
    text = "if a then b cf 0.5\nif then\n"
    driver.open(file("slip.rules", text))
    assert "slip.rules, line 2" in driver.dialog(QMessageBox).text()
    assert driver.bench.text.widget.editor.toPlainText() == text


def test_a_test_file_and_a_file_to_score_match_by_name(driver, file):
    driver.open(file("cfs.csv", MATRIX), file("ward.csv", CASES.replace("-999", "0")))
    accept(driver, RuleImportDialog)
    accept(driver)
    driver.tab("Results")
    driver.click(driver.bench.results.widget.test_file)
    choose_file(driver, file("test.csv", "illness,rash,fever\nmeasles,0.9,0\nflu,0,0.9\n"))
    accept(driver)
    assert (len(driver.session.held_out), driver.session.frame.held_out) == (2, 1)
    driver.act("score")
    choose_file(driver, file("new.csv", "rash,fever\n1,0\n0,1\n"))
    accept(driver)
    answers = driver.session.study.engine.predict(driver.bench.cases.table)
    assert [answers.answer(row) for row in range(2)] == ["measles", "flu"]


def test_cases_drawn_with_the_mouse_train_a_cascade(driver):
    driver.act("draw")
    dialog = driver.dialog(DrawingDialog)
    driver.drag(dialog.sheet, QPoint(30, 30), QPoint(30, 400))
    driver.press("Class C", dialog)
    driver.drag(dialog.sheet, QPoint(400, 30), QPoint(400, 400))
    driver.press("OK", dialog)
    assert isinstance(driver.session.study, CascadeStudy)
    assert driver.session.dataset.table.classes == ("A", "C")
    driver.run()
    assert driver.session.frame.training == 1


def test_an_edit_made_while_a_study_is_being_added_is_kept(driver):
    driver.open_sample("zoo")
    session, zoo = driver.session, driver.session.current
    driver.bench.opening.new_cascade()
    driver.bench.opening.new_rules()
    session.apply("Rename", lambda project: study_edits.rename(project, zoo, "Mine"))
    driver.idle()
    assert [study.name for study in session.project.studies.values()] == ["Mine", "New cascade", "New rules"]
