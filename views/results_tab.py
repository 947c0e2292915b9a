"""How well a model does, and on which cases it is judged."""

from collections.abc import Sequence
from html import escape

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from model.project.results import typical_errors
from model.scoring import Confusion, Predictions, wilson_interval
from model.words import brief, count, percent
from views.theme import blend, theme
from views.widgets.parts import Choice, Prose, button, column, holder, label, link, paragraph, row, spin_box

MOST_CLASSES = 40
KEY = (
    "Click a count to list its cases. Precision is how often an answer is right, "
    "and recall is how many of a class's cases are found."
)


def _cell(html: str, align: str = "center", colour: str = "") -> str:
    style = f"white-space: nowrap; color: {colour or theme.colours.ink}"
    return f'<td align={align} style="{style}">{html}</td>'


def _count_cell(confusion: Confusion, truth: int, answer: int) -> str:
    colours, cases = theme.colours, int(confusion.counts[truth, answer])
    share = 0.1 + 0.3 * cases / confusion.counts[truth].sum() if cases else 0
    ground = blend(colours.panel, colours.held_out if truth == answer else colours.error, share).name()
    text = link(f"{truth} {answer}", f"\N{NO-BREAK SPACE}{cases:,}\N{NO-BREAK SPACE}", colours.ink) if cases else ""
    return f"<td align=center bgcolor={ground}>{text}</td>"


def _matrix(confusion: Confusion) -> str:
    muted, counts, names = theme.colours.muted, confusion.counts, confusion.classes
    shown = [index for index in range(len(names)) if counts[index].any() or counts[:, index].any()][:MOST_CLASSES]
    answers = shown + [-1] * bool(confusion.undecided)
    numbered = sum(len(names[index]) for index in shown) > 70
    titles = ["undecided" if i < 0 else f"{shown.index(i) + 1:02}" if numbered else names[i] for i in answers]
    heads = (_cell(f"&nbsp;{escape(title)}&nbsp;", colour=muted) for title in (*titles, "precision", "recall"))
    rows = [_cell("is ↓ &nbsp;answered →", "left", muted) + "".join(heads)]
    for number, truth in enumerate(shown, start=1):
        cells = [_cell(f"{number:02} " * numbered + escape(names[truth]), "left")]
        cells += [_count_cell(confusion, truth, answer) for answer in answers]
        cells += [_cell(percent(shares[truth]), "right") for shares in (confusion.precision, confusion.recall)]
        rows.append("".join(cells))
    table = "".join(f"<tr>{each}</tr>" for each in rows)
    return f'<table cellspacing=1 cellpadding=3 style="margin-top: 10px">{table}</table>' + paragraph(
        KEY, muted, above=6
    )


def headline(predictions: Predictions, *, interval: bool) -> str:
    if predictions.choice is None:
        return f"R² is {brief(predictions.accuracy, 3)} on {count(len(predictions.table), 'case')}."
    confusion = predictions.confusion()
    low, high = wilson_interval(confusion.right, confusion.cases)
    text = f"{percent(predictions.accuracy)} right: {confusion.right:,} of {count(confusion.cases, 'case')}"
    return (
        text
        + f", with {confusion.undecided:,} undecided" * bool(confusion.undecided)
        + f". 95% interval: {percent(low)} to {percent(high)}" * interval
        + "."
    )


def _errors(predictions: Predictions) -> str:
    if (errors := typical_errors(predictions)) is None:
        return ""
    typical, guessing = (f"{float(f'{each:.3g}'):,.12g}" for each in errors)
    key = f"That is the mean absolute error. Always answering these cases' average would be off by {guessing}."
    text = f"An answer is typically off by {typical}, in the units of “{predictions.classes[0]}”."
    return paragraph(text, bold=True) + paragraph(key, theme.colours.muted, above=6)


def results_html(title: str, predictions: Predictions | None, notes: Sequence[str], *, interval: bool) -> str:
    html = paragraph(title, theme.colours.muted, above=0)
    if predictions is not None and len(predictions.table):
        html += paragraph(headline(predictions, interval=interval), bold=True)
        html += _matrix(predictions.confusion()) if predictions.choice is not None else _errors(predictions)
    return html + "".join(paragraph(note, above=8) for note in notes)


class ResultsTab(QWidget):
    split_changed = Signal()
    test_file_wanted = Signal()
    validate_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.text = Prose("Results")
        self.on = Choice(
            "Judge on",
            [("held", "Held-out cases"), ("training", "Training cases"), ("folds", "Cross-validation")],
            width=13,
        )
        self.share = spin_box("Share of the cases held out", 0, 99, lambda _: self.split_changed.emit(), "%")
        self.seed = spin_box("Seed of the split", 0, 9999, lambda _: self.split_changed.emit())
        self.group = Choice(
            "Keep on one side", help_="Cases that share this value all train, or are all held out", width=11
        )
        self.test_file = button(
            "Test file…", self.test_file_wanted.emit, "Hold out a separate file instead of a share of the cases"
        )
        self.folds = spin_box("Folds", 2, 1000, lambda _: None, " folds")
        self.folds.setValue(10)
        self.validate = button(
            "Cross-validate", self.validate_wanted.emit, "Train afresh once for each fold, and pool the answers"
        )
        self.group.chosen.connect(self.split_changed)
        self.tools = holder(row(self.on, margin=2))
        self.validation = holder(row(self.folds, self.validate, None, margin=6))
        words = [label(text, wrap=False) for text in ("Hold out", "Keep together", "Seed")]
        self.split = holder(
            row(words[0], self.share, words[1], self.group, words[2], self.seed, self.test_file, None, margin=6)
        )
        self.setLayout(column(self.split, self.validation, self.text, spacing=0))
