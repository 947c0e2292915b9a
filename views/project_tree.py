"""The project's data, rule bases and cascades."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from model.project.project import Project
from model.project.study import RuleStudy
from model.words import count
from views.theme import theme
from views.widgets.parts import describe, tip

_ID = Qt.ItemDataRole.UserRole


class ProjectTree(QTreeWidget):
    picked = Signal(str)  # the id of a study or a dataset
    menu_wanted = Signal(str, QPoint)

    def __init__(self) -> None:
        super().__init__()
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setIndentation(10)
        self.setItemsExpandable(False)
        self.items: dict[str, QTreeWidgetItem] = {}
        self._shown: object = None
        self._current = ""
        describe(self, "Project", "The project. Right-click an entry for more")
        self.setStyleSheet("QTreeWidget::item { padding: 3px 2px; }")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._menu)
        self.currentItemChanged.connect(self._pick)

    def _pick(self, item: QTreeWidgetItem | None) -> None:
        if item and (id_ := item.data(0, _ID)):
            self.picked.emit(id_)

    def _menu(self, point: QPoint) -> None:
        item = self.itemAt(point)
        self.menu_wanted.emit((item and item.data(0, _ID)) or "", self.viewport().mapToGlobal(point))

    def show_project(self, project: Project, current: str) -> None:
        entries = [
            (
                "Rule bases" if isinstance(study, RuleStudy) else "Cascades",
                id_,
                study.name,
                study.version_of,
                study.name,
            )
            for id_, study in project.studies.items()
        ]
        entries += [
            ("Data", id_, each.name, "", f"{count(len(each.table), 'case')}. {each.credit}")
            for id_, each in project.datasets.items()
        ]
        self.blockSignals(True)
        if (entries, theme.colours) != self._shown:
            self._shown, self.items = (entries, theme.colours), {}
            self.clear()
            for group, id_, name, parent, help_ in entries:
                if group not in self.items:
                    heading = self.items[group] = QTreeWidgetItem(self, [group])
                    heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
                    heading.setForeground(0, QColor(theme.colours.muted))
                item = self.items[id_] = QTreeWidgetItem(self.items.get(parent) or self.items[group], [name])
                if parent in project.studies:
                    item.setText(0, name.removeprefix(f"{project.studies[parent].name} "))
                item.setData(0, _ID, id_)
                item.setToolTip(0, tip(help_))
            self.expandAll()
            self._current = ""
        if current in self.items and (current != self._current or not self.hasFocus()):
            self.setCurrentItem(self.items[current])
        self._current = current
        self.blockSignals(False)
