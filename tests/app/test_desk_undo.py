"""Any sequence of edits and training undoes to the exact start, and every tab can show each state on the way."""

from collections.abc import Callable
from random import Random

import pytest
from driver import Driver
from PySide6.QtWidgets import QApplication

from model.project import rule_edits, study_edits
from views.selection import Item

LINES = ("if milk then warm cf 0.8\nif warm then mammal cf 0.5\n", "if feathers then", " bird cf 0.4\n", "# A note\n")


def moves(driver: Driver, random: Random) -> list[Callable[[], object]]:
    bench, session, editing = driver.bench, driver.session, driver.bench.editing

    def on_a_rule(edit: Callable[[], object]) -> Callable[[], object]:
        return lambda: (session.select(Item("rule", random.choice([*driver.rules, ""]))), edit())

    def on_a_term(edit: Callable[[], object]) -> Callable[[], object]:
        terms = [node for node in editing.engine.network.nodes if node.term]
        return lambda: (session.select(Item("node", random.choice(terms).key)), edit())

    def write() -> None:
        driver.keys("Ctrl+2", "Ctrl+End")
        bench.text.widget.editor.insertPlainText(random.choice(LINES))
        bench.text.widget.editor.flush()

    def review() -> None:
        ids = [f"r{number}" for number in random.sample(range(1, 22), 5)]
        editing.do("Review", rule_edits.review, ids, accept=random.random() < 0.5)

    def rename() -> None:
        if (node := editing.node) and node.term and node not in editing.engine.network.outputs:
            editing.do("Rename", rule_edits.rename_term, node.term, f"term {random.randrange(99)}")

    return [
        on_a_rule(lambda: editing.set_cf(round(random.uniform(-1, 1), 2))),
        on_a_rule(editing.remove),
        on_a_rule(lambda: editing.toggle(random.choice(["locked", "protected"]))),
        on_a_term(rename),
        on_a_term(editing.collapse),
        *(write, write, review, review, editing.soften, bench.reset, bench.step_case, bench.project.keep_version),
        *(bench.undo, bench.redo),
        *[lambda: bench.runner.go(random.choice(["step", "change", "end"]))] * 4,
        lambda: session.look_at(random.randrange(len(session.study.frames))),
        lambda: editing.do("Seed", study_edits.configure, seed=random.randrange(99)),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_any_sequence_undoes_to_the_start_and_redoes_to_the_end(driver: Driver, seed: int) -> None:
    random, session, editor = Random(seed), driver.session, driver.bench.text.widget.editor
    driver.open_sample("zoo")
    driver.tab("Rules")
    driver.bench.change_speed(9)
    start, text = session.project, editor.toPlainText()
    for _ in range(30):
        random.choice(moves(driver, random))()
        driver.idle()
        driver.keys(f"Ctrl+{random.randint(1, 6)}")
    end, steps = session.project, session.stack.index()
    assert steps > 5
    driver.keys("Ctrl+2", *["Ctrl+Z"] * steps)
    assert session.project is start
    assert editor.toPlainText() == text
    for _ in range(steps):
        driver.bench.redo()
    assert session.project is end


def test_the_events_catch_up_with_a_drag_that_is_still_held(driver: Driver) -> None:
    driver.open_sample("zoo")
    canvas = driver.bench.network.widget
    driver.pick(canvas, Item("rule", "r1"))
    for value in (10, 20, 30):
        canvas.cf.slider.setValue(value)
        QApplication.processEvents()
    driver.until(lambda: "to 0.3." in driver.bench.events.widget.toPlainText())
