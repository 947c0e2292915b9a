"""What happened, in words. The chosen event, or else the newest, shows its reasons in full."""

from collections.abc import Sequence
from html import escape

from PySide6.QtCore import QTimer, Signal

from model.events import Event, Kind
from model.words import listing
from views.theme import theme
from views.widgets.parts import Prose, link, paragraph

MOST_SHOWN = 60
Entry = tuple[int, int, Event]  # frame, epoch, event


def event_details(event: Event) -> list[str]:
    lines = [event.detail] if event.detail else []
    if event.gain is not None:
        gain = (
            f"Score {event.gain:.3g}." if event.kind == Kind.RECRUITED else f"Information gain {event.gain:.3g} bits."
        )
        others = "; ".join(f"{name} ({figure:.3g})" for name, figure in event.runners_up)
        lines.append(gain + f" Runners-up: {others}." * bool(others))
    return lines + [f"Cases: {listing(event.cases, 12)}."] * bool(event.cases)


class EventLog(Prose):
    chosen = Signal(int, object)  # the frame and its event

    def __init__(self) -> None:
        super().__init__("Events")
        self._entries: Sequence[Entry] = ()
        self._open: Event | None = None
        self._shown: object = None
        self.followed.connect(self._choose)

    def _choose(self, target: str) -> None:
        frame, _, self._open = self._entries[int(target)]
        self.chosen.emit(frame, self._open)

    def show_events(self, entries: Sequence[Entry], frame: int) -> None:
        """Newest first, up to the frame on show."""
        past = [index for index, entry in enumerate(entries) if entry[0] <= frame]
        newest = entries[past[-1]][:2] if past else (-1, -1)
        opened = next((i for i in past if entries[i][2] is self._open and entries[i][0] == newest[0]), None)
        if opened is None:
            self._open = None
        elif entries[opened][:2] != newest:  # Its own frame was thinned out, and a later one is on show.
            past, newest = past[: opened + 1], entries[opened][:2]
        key = (len(entries), entries[-1][2] if entries else None, newest, self._open, theme.colours)
        if key == self._shown:
            return
        self._entries, self._shown, colours = entries, key, theme.colours
        html, top = [], min(len(past) + MOST_SHOWN // 3, len(entries))
        for index in range(top - 1, max(top - MOST_SHOWN, 0) - 1, -1):
            at, epoch, event = entries[index]
            now = (at, epoch) == newest
            colour = colours.muted if at > frame or (event.kind == Kind.PHASE and not now) else colours.ink
            anchor = '<a name="now"></a>' * bool(past and index == past[-1])
            when = f'<span style="color: {colours.accent}">Epoch {epoch}</span>'
            html.append(f'<p style="margin: 0 0 6px 0">{anchor}{when} {link(str(index), event.text, colour)}')
            if event is self._open or (now and self._open is None):
                html += [
                    f'<br><span style="color: {colours.muted}">{escape(line)}</span>' for line in event_details(event)
                ]
            html.append("</p>")
        self.show_html(
            "".join(html)
            or paragraph(
                "What training does will be told here, in words. Click an event to go back to it.", colours.muted
            )
        )
        QTimer.singleShot(
            0, self, lambda: self.scrollToAnchor("now") if top > len(past) else self.verticalScrollBar().setValue(0)
        )
