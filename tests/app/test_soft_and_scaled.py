"""Soft thresholds and scaled CFs are put into words where the user meets them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from driver import Driver

from model.rapture.explain import soft_meaning, soft_tests
from views.import_dialog import ImportDialog
from views.report import revision_report
from views.rules.layout import arrange
from views.rules.rule_form import RuleForm
from views.selection import Item


def open_cases(driver: Driver, path: Path, cases: pd.DataFrame) -> None:
    cases.to_csv(path, index=False)
    driver.open(path)
    driver.press("OK", driver.dialog(ImportDialog))


@pytest.fixture
def unruled(driver: Driver, tmp_path: Path) -> Driver:
    """Classes that differ by degree, and no rules."""
    rng = np.random.default_rng(0)
    cases = pd.DataFrame(rng.normal(50, 10, (300, 3)).round(7), columns=["size", "weight", "age"])
    kind = np.where(cases.sum(axis=1) + rng.normal(0, 5, 300) > 150, "large", "small")
    open_cases(driver, tmp_path / "cases.csv", cases.assign(kind=kind))
    return driver


def test_learned_soft_thresholds_are_explained_and_tidied(unruled: Driver) -> None:
    inspector, canvas = unruled.bench.rule_inspector.widget, unruled.bench.network.widget
    assert not inspector.overview.key.isVisible()
    unruled.run()
    assert inspector.overview.key.text().startswith("± marks a soft threshold")
    diagram = canvas.picture.diagram
    assert diagram.soft
    assert arrange(diagram.network).items() <= diagram.places.items()
    rule = next(rule for rule in unruled.rules.values() if soft_tests([rule.premise]))
    unruled.pick(canvas, Item("rule", rule.id))
    assert inspector.rule.meaning.text() == (meaning := soft_meaning(rule.premise))
    assert meaning in canvas.picture.describe(Item("rule", rule.id))
    session = unruled.session
    assert meaning in revision_report(session.study, session.dataset, session.held_out)


def test_the_form_says_what_was_typed_and_grows_to_hold_it(unruled: Driver) -> None:
    unruled.keys("Ctrl+Shift+N")
    form = unruled.dialog(RuleForm)
    unruled.type("size > 50 +- 5")
    unruled.fill(form.conclusion, "large")
    unruled.press("Another condition", form)
    unruled.type("age < 40 +- 2.5")
    assert (
        "size counts by degree: not at all at 45 or less, half at 50, and fully at 55 or more." in form.preview.text()
    )
    assert "not at all at 42.5 or more, half at 40, and fully at 37.5 or less." in form.preview.text()
    assert all(box.height() >= box.sizeHint().height() for box in form.premises)


def test_a_scaled_cf_set_by_hand_returns_at_the_experts_scale(driver: Driver, tmp_path: Path) -> None:
    rng = np.random.default_rng(0)
    signs, findings = rng.choice([-1, 1], (2, 24)), rng.random((160, 24)) < 0.6
    cases = pd.DataFrame(np.where(findings, "yes", "no")).add_prefix("x")
    kind = np.array(["p", "q"])[(findings @ signs.T).argmax(axis=1)]
    open_cases(driver, tmp_path / "cases.csv", cases.assign(kind=kind))
    lines = [f"if x{i} then {'pq'[c]} cf {0.9 * sign}" for (c, i), sign in np.ndenumerate(signs)]
    (rules := tmp_path / "expert.rules").write_text("\n".join(["combine sum", *lines]))
    driver.open(rules)
    driver.run()
    driver.tab("Changes")
    id_, page = next(iter(driver.rules)), driver.bench.rule_inspector.widget.rule
    driver.cell(driver.bench.changes.widget.list, id_)
    half = page.scale.text().partition("your 0.5 is ")[2].split()[0]
    driver.fill(page.cf.field, f"{half}\n")
    assert driver.rules[id_].cf == float(half) < 0.1
    driver.press("Reset")
    assert driver.rules[id_].cf == 0.5
    assert not page.scale.isVisible()
