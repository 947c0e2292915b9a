"""What a room needs: help, named controls, and pictures that print well."""

import re
from pathlib import Path

from driver import Driver
from PIL import Image, ImageColor, ImageQt
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QScrollBar,
    QWidget,
)
from test_exporting import export

from model.lessons import bundled_lessons
from views.experiments import ExperimentsDialog
from views.help import MANUAL, HelpDialog
from views.race import RaceDialog
from views.selection import Item
from views.theme import DARK, LIGHT, theme

CONTROLS = (QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit)


def undescribed(window: QWidget) -> set[str]:
    """The visible controls that lack a tooltip or a name. Parts of other controls go by those of the whole."""
    return {
        f"{type(each).__name__} {each.property('text')}"
        for each in window.findChildren(QWidget)
        if isinstance(each, CONTROLS) and each.isVisible()
        if not (isinstance(each, QScrollBar) or isinstance(each.parent(), CONTROLS))
        if not (each.toolTip() and (each.accessibleName() or each.property("text")))
    }


def test_every_control_has_a_tooltip_and_a_name(driver: Driver) -> None:
    found = undescribed(driver.window)
    for sample, item in (("vowels", Item("outputs")), ("zoo", Item("rule", "r1"))):
        driver.open_sample(sample)
        for selected in (None, item):
            for number in range(1, 7):
                driver.keys(f"Ctrl+{number}")
                driver.session.select(selected)
                driver.idle()
                found |= undescribed(driver.window)
    for action, kind in (("race", RaceDialog), ("experiments", ExperimentsDialog), ("manual", HelpDialog)):
        driver.bench.menus.actions[action].trigger()
        found |= undescribed(dialog := driver.dialog(kind))
        dialog.reject()
    assert not found


def test_help_has_the_manual_and_the_shortcuts_by_their_menus(driver: Driver) -> None:
    driver.keys("F1")
    manual = driver.dialog(HelpDialog)
    assert "Presentation mode" in manual.text.toPlainText()
    pages = re.findall(r"\]\(([\w-]+\.md)\)", MANUAL.read_text("utf-8"))
    assert "lessons.md" in pages
    assert all(MANUAL.with_name(page).exists() for page in pages)
    driver.press("Close", manual)
    driver.act("shortcuts")
    assert "File ▸ New ▸ Rule base" in driver.dialog(HelpDialog).text.toPlainText()


def test_exports_are_light_in_the_dark_theme(driver: Driver, tmp_path: Path) -> None:
    driver.open_sample("zoo")
    driver.act("dark")
    driver.run()
    with Image.open(export(driver, "picture", tmp_path / "rules.png")) as picture:
        assert picture.convert("RGB").getpixel((0, 0)) == (255, 255, 255)
    curves = export(driver, "curves", tmp_path / "curves.svg").read_text("utf-8")
    assert curves.rindex(LIGHT.held_out) > curves.index(">training<"), "green is for held-out, as on the timeline"
    assert DARK.ink not in curves
    assert theme.colours is DARK


def test_the_example_lesson_of_the_docs_plays(driver: Driver, tmp_path: Path) -> None:
    example = MANUAL.with_name("lessons.md").read_text("utf-8").split("```")[1].removeprefix("toml")
    (path := tmp_path / "milk.lesson").write_text(example, "utf-8")
    driver.open(path)
    driver.press("More than ten")
    driver.run()
    assert f"It took {len(driver.rules)} rules to reach 100%." in driver.bench.lessons.widget.text.text()


def test_the_theme_follows_the_system_unless_one_is_chosen(driver: Driver, monkeypatch):
    hints = QGuiApplication.styleHints()

    def system_turns(scheme):
        """No platform of the tests has a scheme of its own."""
        monkeypatch.setattr(hints, "colorScheme", lambda: scheme)
        hints.colorSchemeChanged.emit(scheme)
        return theme.colours

    assert system_turns(Qt.ColorScheme.Dark) is DARK
    assert system_turns(Qt.ColorScheme.Light) is LIGHT
    driver.act("light")
    assert system_turns(Qt.ColorScheme.Dark) is LIGHT


def test_escape_drops_the_selection_and_then_leaves_presentation_mode(driver: Driver) -> None:
    driver.open_sample("zoo")
    driver.keys("F11")
    driver.pick(driver.bench.network.widget, Item("rule", "r1"))
    driver.keys("Esc")
    assert driver.session.selected is None
    assert driver.bench.presentation.on
    driver.keys("Esc")
    assert not driver.bench.presentation.on


def test_a_lessons_buttons_keep_their_places_at_a_question(driver: Driver) -> None:
    driver.window.start.lesson_wanted.emit(next(iter(bundled_lessons())))
    driver.idle()
    card = driver.bench.lessons.widget
    across = card.back.x()
    while not card.choices:
        driver.click(card.next)
    assert card.back.x() == across
    assert not card.next.isEnabled()


def test_a_change_of_theme_reaches_the_tabs_that_were_hidden(driver: Driver) -> None:
    def light_pixels(title: str) -> int:
        driver.tab(title)
        picture = ImageQt.fromqimage(driver.window.grab().toImage()).convert("RGB")
        light = {ImageColor.getrgb(each) for each in (LIGHT.paper, LIGHT.panel, LIGHT.line, LIGHT.accent, LIGHT.muted)}
        return sum(pixels for pixels, colour in picture.getcolors(10**6) if colour in light)

    driver.open_sample("zoo")
    titles = ("Rules", "Consult", "Cases", "Changes", "Results", "Network")
    assert min(map(light_pixels, titles)) > 100_000
    driver.act("dark")
    driver.until(lambda: max(map(light_pixels, titles)) < 50)  # A few come of smoothing.


def test_a_consultation_can_be_presented_with_larger_labels(driver: Driver) -> None:
    driver.open_sample("promoters")
    driver.tab("Consult")
    tab = driver.bench.consult.widget
    zoom = tab.canvas.transform.m11()
    driver.keys("F11")
    driver.window.showNormal()  # The offscreen screen is smaller than the window.
    driver.choose(next(iter(tab.rows.values())).answer, "a")
    assert tab.canvas.isVisible()
    assert tab.canvas.transform.m11() > max(1, 1.4 * zoom)


def test_the_floating_slider_keeps_off_the_legend(driver: Driver) -> None:
    driver.open_sample("promoters")
    canvas = driver.bench.network.widget
    for rule in sorted(driver.rules, key=lambda id_: canvas.position_of(Item("rule", id_)).y())[-8:]:
        driver.pick(canvas, Item("rule", rule))
        assert canvas.editor.isVisible()
        assert canvas.editor.geometry().bottom() < canvas.transform.mapRect(canvas.picture.legend).top()
