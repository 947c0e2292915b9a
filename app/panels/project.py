"""The project tree."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu

from app.files.opening import Opening
from app.panels.panel import Panel
from app.session import Session
from model.project import study_edits
from model.project.project import Project
from views.project_tree import ProjectTree
from views.widgets.parts import ask_name


class ProjectPanel(Panel[ProjectTree]):
    def __init__(self, session: Session, opening: Opening) -> None:
        super().__init__(session, ProjectTree())
        self._opening = opening
        self.widget.picked.connect(self._pick)
        self.widget.menu_wanted.connect(self._menu)

    def _pick(self, id_: str) -> None:
        """A table leads to a model that uses it."""
        studies = self.session.project.studies
        users = [key for key, study in studies.items() if study.data == id_]
        if id_ in studies or (users and self.session.current not in users):
            self.session.switch_to(id_ if id_ in studies else users[0])

    def keep_version(self) -> None:
        self.session.apply("Keep version", self.change(Project.keep_version, self.session.past), rewind=False)

    def _rename(self, id_: str) -> None:
        def rename(name: str) -> None:
            self.session.apply("Rename", lambda project: study_edits.rename(project, id_, name), rewind=False)

        ask_name(self.widget, "The new name:", self.session.project.studies[id_].name, rename)

    def _menu(self, id_: str, at: QPoint) -> None:
        session, menu = self.session, QMenu(self.widget)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if id_ in session.project.studies:
            menu.addAction("Rename…", lambda: self._rename(id_))
            menu.addAction("Keep this version", self.keep_version)
        elif id_ in session.project.datasets:
            menu.addAction("Use with the model on show", lambda: self.do("Use data", study_edits.use_data, id_))
            menu.addAction("New rule base on these cases", lambda: self._opening.new_rules(id_))
            menu.addAction("New cascade on these cases", lambda: self._opening.new_cascade(id_))
        if id_:
            menu.addAction(
                "Remove",
                lambda: session.apply("Remove", lambda project: study_edits.remove(project, id_), rewind=False),
            )
        menu.addAction("Open…", self._opening.choose)
        menu.popup(at)

    def refresh(self) -> None:
        self.widget.show_project(self.session.project, self.session.current)
