"""Rules, answers, pictures and reports go out as they are shown, with users' names kept as text."""

import csv
import zipfile
from xml.etree import ElementTree

import pytest
from PIL import Image
from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QFileDialog, QMessageBox

from model.cascade.file import read_cascade
from model.project import rule_edits
from model.rules.reading import read_rules
from views.import_dialog import ImportDialog

RULES = 'if "<b>x</b>" then "=1+1" cf 0.75\nif y then other cf 0.5\n'
CASES = "<b>x</b>;y;class\n1;0;=1+1\n0;0,5;other\n0,5;0;=1+1\n0;1;other\n"


def export(driver, what, path):
    driver.act(f"export {what}")
    driver.dialog(QFileDialog)
    driver.type(f"{path}\n")
    return path


def open_odd_names(driver, folder):
    (folder / "odd.rules").write_text(RULES)
    (folder / "odd.csv").write_text(CASES)
    driver.open(folder / "odd.rules", folder / "odd.csv")
    dialog = driver.dialog(ImportDialog)
    driver.idle()
    driver.click(dialog.ok)


def test_odd_names_stay_text_in_every_export(driver, tmp_path):
    open_odd_names(driver, tmp_path)
    export(driver, "rules", tmp_path / "out.xlsx")
    for suffix in (".rules", ".csv"):
        path = export(driver, "rules", tmp_path / f"out{suffix}")
        assert str(read_rules(path).base) == str(driver.session.study.engine.base)
    export(driver, "predictions", tmp_path / "answers.xlsx")
    export(driver, "predictions", tmp_path / "answers.csv")
    for name in ("out", "answers"):
        cells = [cell for row in csv.reader((tmp_path / f"{name}.csv").read_text().splitlines()) for cell in row]
        assert any("=1+1" in cell for cell in cells)
        assert not any(cell.startswith("=") for cell in cells)
        with zipfile.ZipFile(tmp_path / f"{name}.xlsx") as book:
            assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")
            assert b"=1+1" in book.read("xl/sharedStrings.xml")
    drawing = ElementTree.parse(export(driver, "picture", tmp_path / "out.svg"))
    assert {"<b>x</b>", "=1+1"} <= {text.strip() for text in drawing.getroot().itertext()}
    report = export(driver, "report", tmp_path / "out.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;x&lt;/b&gt;" in report
    assert "<b>" not in report


def test_the_same_results_under_a_german_locale(driver, tmp_path):
    def results(folder):
        folder.mkdir()
        driver.session.saved = driver.session.project
        driver.act("new project")
        open_odd_names(driver, folder)
        driver.run()
        kinds = {"rules": "a.rules", "predictions": "a.csv", "report": "a.html"}
        return [export(driver, what, folder / name).read_bytes() for what, name in kinds.items()]

    usual, expected = QLocale(), results(tmp_path / "usual")
    QLocale.setDefault(QLocale("de_DE"))
    try:
        assert results(tmp_path / "german") == expected
    finally:
        QLocale.setDefault(usual)


@pytest.mark.parametrize("sample", ["zoo", "spirals"])
def test_pictures_and_the_animation(driver, tmp_path, sample):
    driver.open_sample(sample)
    for _ in range(3):
        driver.keys("F6")
        driver.idle()
    assert export(driver, "picture", tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    for what in ("picture", "curves"):
        with Image.open(export(driver, what, tmp_path / f"{what}.png")) as image:
            assert image.convert("L").getextrema()[0] < 100
    with Image.open(export(driver, "animation", tmp_path / "a.gif")) as image:
        assert image.n_frames > 2


def test_an_exported_cascade_opens_with_its_cases(driver, tmp_path):
    driver.open_sample("spirals")
    path, before = export(driver, "cascade", tmp_path / "mine.cascade"), driver.session.frame
    assert read_cascade(path).weights.tolist() == before.state.model.weights.tolist()
    driver.open(path)
    assert (driver.session.study.name, driver.session.frame.training) == ("mine", before.training)


def test_the_report_keeps_the_changes_that_were_accepted(driver, tmp_path):
    driver.open_sample("zoo")
    session = driver.session
    driver.run()
    ids = [*driver.rules, *session.study.prior.base.by_id]
    session.apply("Accept", lambda project: rule_edits.review(project, session.current, ids, accept=True))
    report = export(driver, "report", tmp_path / "a.html").read_text(encoding="utf-8")
    for part in ("<svg", "<td>deleted</td>", "<td>added</td>", "Because", "You accepted", "Held-out", "split seed"):
        assert part in report
    assert "src=" not in report


def test_no_export_replaces_the_cases(driver, tmp_path):
    open_odd_names(driver, tmp_path)
    driver.act("export predictions")
    driver.dialog(QFileDialog).setOption(QFileDialog.Option.DontConfirmOverwrite)
    driver.type(f"{tmp_path / 'odd.csv'}\n")
    assert "Your cases came from this file" in driver.dialog(QMessageBox).text()
    assert (tmp_path / "odd.csv").read_text() == CASES
