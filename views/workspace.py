"""The arrangement of the window: the project, the tabs, the inspector, the curves and the events."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from views.widgets.parts import button, column, holder, label, row, scrolling, splitter


class Workspace(QWidget):
    def __init__(
        self,
        tree: QWidget,
        tabs: Sequence[tuple[str, QWidget]],
        inspectors: Sequence[QWidget],
        timeline: QWidget,
        events: QWidget,
        lesson: QWidget,
    ) -> None:
        super().__init__()
        self.tabs, self._tools = (
            QTabWidget(),
            holder(row(*filter(None, (getattr(tab, "tools", None) for _, tab in tabs)))),
        )
        for title, tab in tabs:
            self.tabs.addTab(tab, title)
        self.tabs.setCornerWidget(self._tools)
        self.tabs.tabBar().setAccessibleName("Views")
        self.inspectors = QStackedWidget()
        self._areas = {each: scrolling(each) for each in inspectors}
        for area in self._areas.values():
            self.inspectors.addWidget(area)
        self._notice_text = label(role="error")
        notice = row(self._notice_text, margin=6)
        self.notice = holder(notice, "hint")
        notice.addWidget(button("OK", self.notice.hide))
        notice.setStretchFactor(self._notice_text, 1)
        self._expiry = QTimer(self, singleShot=True, interval=12_000)
        self._expiry.timeout.connect(self.notice.hide)
        self.caption = label()
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.caption.setStyleSheet("font-size: 19pt; padding: 6px")
        self.caption.setFixedHeight(118)
        middle = column(self.notice, self.tabs, self.caption, spacing=0)
        middle.setStretchFactor(self.tabs, 1)
        left = splitter(
            "left", (splitter("top", (tree, 140), (holder(middle), 930)), 570), (timeline, 132), vertical=True
        )
        side = column(lesson, self.inspectors, spacing=0)
        side.setStretchFactor(self.inspectors, 1)
        right = splitter("right", (holder(side), 470), (events, 232), vertical=True)
        self.setLayout(column(splitter("across", (left, 1070), (right, 295))))
        self._timeline, self._events = timeline, events
        self._panels = (tree, right, self.tabs.tabBar(), self._tools)
        self.notice.hide()
        self.caption.hide()
        self.tabs.currentChanged.connect(self._show_tools)
        self._show_tools()

    def _show_tools(self) -> None:
        for index in range(self.tabs.count()):
            if tools := getattr(self.tabs.widget(index), "tools", None):
                tools.setVisible(index == self.tabs.currentIndex())
        self._tools.adjustSize()

    def show_inspector(self, inspector: QWidget) -> None:
        self.inspectors.setCurrentWidget(self._areas[inspector])

    def show_notice(self, text: str) -> None:
        self._notice_text.setText(text)
        self.notice.show()
        self._expiry.start()

    @property
    def notice_text(self) -> str:
        return self._notice_text.text() if self.notice.isVisible() else ""

    def make_room(self, *, curves: bool, events: bool) -> None:
        """Which of the panels at the foot are shown."""
        self._timeline.setVisible(curves)
        self._events.setVisible(events)

    def present(self, *, on: bool) -> None:
        for panel in self._panels:
            panel.setVisible(not on)
        self.caption.setVisible(on)
