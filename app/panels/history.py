"""The timeline and the event log."""

from app.panels.panel import Panel
from app.session import Session
from model.events import Event
from model.project.study import approximates
from views.event_log import EventLog
from views.selection import Item
from views.timeline import Timeline


class TimelinePanel(Panel[Timeline]):
    def __init__(self, session: Session) -> None:
        super().__init__(session, Timeline())
        self.widget.looked.connect(session.look_at)

    def refresh(self) -> None:
        study = self.session.study
        assert study is not None
        measure = "R²" if approximates(study.last) else "Accuracy"
        self.widget.show_history(study.frames, len(self.session.frames) - 1, measure)


class EventPanel(Panel[EventLog]):
    def __init__(self, session: Session) -> None:
        super().__init__(session, EventLog())
        self.widget.chosen.connect(self._choose)

    def _choose(self, frame: int, event: Event) -> None:
        self.session.look_at(frame)
        self.session.select(Item("rule", event.rules[0]) if event.rules else None)

    def refresh(self) -> None:
        study = self.session.study
        assert study is not None
        self.widget.show_events(list(study.events()), len(self.session.frames) - 1)
