"""The manual and the list of shortcuts."""

from collections.abc import Sequence
from html import escape

from PySide6.QtCore import Qt, QUrl
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from model.catalogue import RESOURCES
from views.widgets.parts import button, column, row

MANUAL = RESOURCES.parent / "docs" / "manual.md"
_VIEW_KEYS = [
    ("Ctrl+1 to Ctrl+6", "Go to a tab"),
    ("Arrows", "On a picture: move the selection along links and layers. On the curves: look back and forth"),
    ("Shift+arrows", "Move the selected node"),
    ("Ctrl+arrows", "Pan"),
    ("+  −  0", "Zoom in, zoom out, fit"),
    ("Enter", "Type the selected rule's CF, collapse a term, or open a source"),
    (",  .", "Lower or raise the selected rule's CF"),
    ("Delete", "Remove the selected rule"),
    ("Backspace", "Back out of a source"),
    ("Ctrl+Space, Tab", "In the rule text: list the names that fit, take one"),
    ("Space, S, N, C, R", "In presentation mode: run or pause, step, next change, one case, reset"),
]


class HelpDialog(QDialog):
    def __init__(self, parent: QWidget, shortcuts: Sequence[tuple[str, str]] = ()) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keyboard shortcuts" if shortcuts else "Manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.text = QTextBrowser(openExternalLinks=True)
        self.text.setAccessibleName(self.windowTitle())
        self.text.document().setDocumentMargin(16)
        back = button("Back", self.text.backward)
        back.setVisible(not shortcuts)
        if shortcuts:
            rows = "".join(
                f"<tr><td><b>{escape(keys)}</b></td><td>{escape(what)}</td></tr>"
                for keys, what in (*shortcuts, *_VIEW_KEYS)
            )
            self.text.setHtml(f"<table cellpadding=3>{rows}</table>")
        else:
            self.text.setSource(QUrl.fromLocalFile(str(MANUAL)))
        self.setLayout(column(self.text, row(back, None, button("Close", self.reject), margin=6)))
        self.resize(960 if not shortcuts else 720, 660)
