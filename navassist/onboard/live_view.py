"""`--view`: the viewer, kept at the end of the segment that is being recorded. So it holds a minute at most."""

import time
from collections.abc import Callable
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path
from typing import Self

from navassist.onboard.recorder import SEGMENT_S, Recording
from navassist.viewer import showing
from navassist.viewer.window import Window
from navassist_models.errors import InputError

_FRAME_RATE = 15
_BEHIND_S = 1.0
_HELP = {"A": "Acknowledge the alerts", "1, 2, 3": "Channel, monitor or berth mode"}


class LiveView:
    """The window opens with the first frame. Use it in a `with` block, on the main thread."""

    def __init__(self, recording: Recording, letters: dict[str, Callable[[], None]]) -> None:
        self._recording, self._letters = recording, letters
        self._window: Window | None = None
        self._segment: Path | None = None
        self._opened = ExitStack()
        self._grown_s = 0.0

    def tick(self) -> bool:
        """Draws once. False when the window has been closed."""
        # A disk that fails, or a segment that the cap has taken, must not end the advice.
        with suppress(OSError, InputError) if self._window else nullcontext():
            if (newest := self._recording.newest) and newest != self._segment:
                self._show(newest)
            if self._window:
                return self._draw(self._window)
        time.sleep(1 / _FRAME_RATE)
        return True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._window:
            self._window.close()
        self._opened.close()

    def _draw(self, window: Window) -> bool:
        screen = window.screen
        frames = len(screen.log)
        screen.refresh()
        if len(screen.log) > frames:
            self._grown_s = time.monotonic()
        if screen.player.playing:
            screen.player.go_to(len(screen.log))
        if time.monotonic() - self._grown_s > _BEHIND_S:
            screen.banner = "NOT LIVE: the recording that this window shows has stopped"
        else:
            screen.banner = "" if screen.player.playing else "PAUSED: this is the past. Space returns to the present"
        window.tick(_FRAME_RATE)
        return window.is_open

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
            return
        before = self._window.screen
        screen.camera_large, screen.chart.viewport = before.camera_large, before.chart.viewport
        screen.chart.viewport.following = True
        self._window.screen, self._window.pictures = screen, pictures
