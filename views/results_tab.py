"""How well a model does, and on which cases it is judged."""

from collections.abc import Sequence
from html import escape

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from model.scoring import Confusion, Predictions, wilson_interval
from model.words import brief, count, percent
from views.theme import blend, theme
from views.widgets.parts import Choice, Prose, button, column, holder, label, link, paragraph, row, spin_box

MOST_CLASSES = 40


def _matrix(confusion: Confusion) -> str:
    colours, counts = theme.colours, confusion.counts
    shown = [index for index in range(len(confusion.classes)) if counts[index].any() or counts[:, index].any()][
        :MOST_CLASSES
    ]
    answers = shown + [-1] * bool(confusion.undecided)
    numbered = sum(len(confusion.classes[index]) for index in shown) > 62
    titles = ["undecided" if i < 0 else str(shown.index(i) + 1) if numbered else confusion.classes[i] for i in answers]
    muted = f'style="color: {colours.muted}"'
    html = f"<tr><td {muted}>is ↓ &nbsp;answered →</td>{''.join(f'<td align=center {muted}>{escape(t)}</td>' for t in titles)}"
    html += f"<td align=right {muted}>&nbsp;precision</td><td align=right {muted}>recall</td></tr>"
    for number, truth in enumerate(shown, start=1):
        html += f"<tr><td style='white-space: nowrap'>{f'{number} ' * numbered}{escape(confusion.classes[truth])}</td>"
        for answer in answers:
            cases = int(counts[truth, answer])
            share = 0.1 + 0.3 * cases / max(counts[truth].sum(), 1) if cases else 0
            ground = blend(colours.panel, colours.held_out if truth == answer else colours.error, share).name()
            html += f"<td align=center width=24 bgcolor={ground}>{link(f'{truth} {answer}', f' {cases:,} ') if cases else ''}</td>"
        html += f"<td align=right>{percent(confusion.precision[truth])}</td><td align=right>{percent(confusion.recall[truth])}</td></tr>"
    return f'<table cellspacing=1 cellpadding=3 style="margin-top: 10px">{html}</table>'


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


def results_html(title: str, predictions: Predictions | None, notes: Sequence[str], *, interval: bool) -> str:
    html = paragraph(title, theme.colours.muted, above=0)
    if predictions is not None and len(predictions.table):
        html += paragraph(headline(predictions, interval=interval), bold=True)
        html += _matrix(predictions.confusion()) if predictions.choice is not None else ""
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
