"""`--view`: the viewer, kept at the end of the segment that is being recorded. So it holds a minute at most.

Only the chart and the picture come from the recording. The status, figures and alerts are always the present's.
"""

import time
from collections.abc import Callable
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path
from typing import Self

from navassist.advice import Alert
from navassist.common.errors import InputError
from navassist.onboard.bulletin import Bulletin
from navassist.onboard.recorder import SEGMENT_S, Recording
from navassist.safety.alerts import sounds_anew
from navassist.viewer import showing
from navassist.viewer.screen import Screen
from navassist.viewer.window import Window

_FRAME_RATE = 15
_BEHIND_S = 1.0
_HELP = {
    "A": "Acknowledge the alerts",
    "1, 2, 3": "Channel, monitor or berth mode",
    "Q": "Stop the assistant, after asking",
}


class LiveView:
    """The window opens with the first frame. Use it in a `with` block, on the main thread."""

    def __init__(
        self, recording: Recording, latest: Callable[[], Bulletin | None], letters: dict[str, Callable[[], None]]
    ) -> None:
        self._recording, self._latest, self._letters = recording, latest, letters
        self._alerts: dict[str, Alert] = {}
        self._window: Window | None = None
        self._segment: Path | None = None
        self._opened = ExitStack()
        self._grown_s, self._abandoned = 0.0, False

    def tick(self) -> bool:
        """Draws once. False when the operator has confirmed that the assistant is to stop."""
        # A disk that fails, or a segment that the cap has taken, must neither end the advice nor freeze the window.
        with suppress(OSError, InputError) if self._window else nullcontext():
            if (newest := self._recording.newest) and newest != self._segment:
                self._show(newest)
        if self._window is None:
            time.sleep(1 / _FRAME_RATE)
            return True
        with suppress(OSError, InputError):
            self._catch_up(self._window.screen)
        self._follow(self._window.screen)
        with suppress(OSError, InputError):
            self._window.tick(_FRAME_RATE)
        return self._window.is_open

    def abandon(self) -> None:
        """For when the display has gone, and the window can no longer even be closed."""
        self._abandoned = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._window and not self._abandoned:
            self._window.close()
        self._opened.close()

    def _catch_up(self, screen: Screen) -> None:
        frames = len(screen.log)
        screen.refresh()
        if len(screen.log) > frames:
            self._grown_s = time.monotonic()

    def _follow(self, screen: Screen) -> None:
        """A new warning or alarm brings the window back to the present, with nothing in front of it."""
        if bulletin := self._latest():
            screen.present = bulletin.advice_at(time.monotonic())
            before, self._alerts = self._alerts, {alert.id: alert for alert in screen.present.alerts}
            if any(sounds_anew(alert, before.get(name)) for name, alert in self._alerts.items()):
                screen.player.playing, screen.helping = True, False
        if screen.player.playing:
            screen.player.go_to(len(screen.log))
        if time.monotonic() - self._grown_s > _BEHIND_S:
            screen.banner = "NOT LIVE: the chart and picture have stopped. The figures and alerts are live"
        else:
            screen.banner = "" if screen.player.playing else "PAUSED: the chart and picture are past. Space returns"

    def _show(self, segment: Path) -> None:
        opened = ExitStack()
        screen, pictures = opened.enter_context(showing.opened(segment, planned_s=SEGMENT_S))
        self._opened.close()
        self._opened = opened
        screen.help |= _HELP
        screen.player.playing = True
        self._segment, self._grown_s = segment, time.monotonic()
        if self._window is None:
            self._window = Window(screen, pictures)
            self._window.live, self._window.letters = True, self._letters
            self._window.quit_question = "Stop the assistant?"
            return
        before = self._window.screen
        screen.camera_large, screen.chart.viewport = before.camera_large, before.chart.viewport
        screen.question = before.question
        screen.chart.viewport.following = True
        self._window.screen, self._window.pictures = screen, pictures
