"""`--view`: the viewer, kept at the end of the segment that is being recorded. So it holds a minute at most."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from navassist.onboard.recorder import SEGMENT_S, Recording
from navassist.onboard.service import Service
from navassist.viewer import showing
from navassist.viewer.window import Window

_FRAME_RATE = 15
_BEHIND_S = 1.0
_HELP = {"A": "Acknowledge the alerts", "1, 2, 3": "Channel, monitor or berth mode"}


class LiveView:
    """The window opens with the first frame. Use it in a `with` block, on the main thread."""

    def __init__(self, recording: Recording, service: Service, letters: dict[str, Callable[[], None]]) -> None:
        self._recording, self._service, self._letters = recording, service, letters
        self._window: Window | None = None
        self._segment: Path | None = None
        self._opened = ExitStack()
        self._grown_s = 0.0

    def tick(self) -> bool:
        """Draws once. False when the window has been closed."""
        if (newest := self._recording.newest) and newest != self._segment:
            self._show(newest)
        if self._window is None:
            time.sleep(1 / _FRAME_RATE)
            return True
        screen, bulletin = self._window.screen, self._service.bulletin
        frames = len(screen.log)
        screen.refresh()
        if len(screen.log) > frames:
            self._grown_s = time.monotonic()
        if screen.player.playing:
            screen.player.go_to(len(screen.log))
        if (bulletin and bulletin.expired) or time.monotonic() - self._grown_s > _BEHIND_S:
            screen.banner = "NOT LIVE: no new advice is coming to this window"
        else:
            screen.banner = "" if screen.player.playing else "PAUSED: this is the past. Space returns to the present"
        self._window.tick(_FRAME_RATE)
        return self._window.is_open

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._window:
            self._window.close()
        self._opened.close()

    def _show(self, segment: Path) -> None:
        self._opened.close()
        screen, pictures = self._opened.enter_context(showing.opened(segment, planned_s=SEGMENT_S))
        screen.help |= _HELP
        screen.player.playing = True
        self._segment, self._grown_s = segment, time.monotonic()
        if self._window is None:
            self._window = Window(screen, pictures)
            self._window.live, self._window.letters = True, self._letters
            return
        before = self._window.screen
        screen.camera_large, screen.chart.viewport = before.camera_large, before.chart.viewport
        screen.chart.viewport.following = True
        self._window.screen, self._window.pictures = screen, pictures
