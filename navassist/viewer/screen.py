"""The whole display, as a picture. It needs no window."""

from collections.abc import Hashable
from functools import lru_cache

import numpy as np

from navassist.advice import Advice
from navassist.presentation import theme
from navassist.presentation.camera_panel import draw_camera, draw_camera_legend
from navassist.presentation.canvas import Box, Canvas, Picture
from navassist.presentation.logbook import Logbook
from navassist.presentation.pictures import Shot
from navassist.safety.alerts import is_pressing
from navassist.viewer import readouts, timeline
from navassist.viewer.chart_furniture import draw_alert, draw_blind
from navassist.viewer.chart_panel import ChartPanel
from navassist.viewer.player import Player
from navassist.viewer.readouts import GAP

SIZE_PX = (1280, 720)
LEAST_SIZE_PX = (640, 360)
_BAR_HEIGHT, _COLUMN_WIDTH, _INSET_HEIGHT, _LEGEND_HEIGHT = 40, 432, 238, 22

HELP = {
    "Space": "Play or pause",
    "Left, Right": "Step a frame; with Shift, 10 seconds",
    "Up, Down": "Faster, slower",
    "N, P": "Next alert, previous alert",
    "Home, End": "First frame, last frame",
    "Drag the timeline": "Seek",
    "Wheel, + and -": "Zoom",
    "Drag the chart": "Pan",
    "C": "Follow the boat again",
    "U": "North up or course up",
    "V": "Swap the chart and the camera",
    "?, F1": "This help",
    "Q": "Quit",
}


class Screen:
    """Lays the panels out, and redraws those that have changed. `help` lists the keys, and `banner` says who steers."""

    def __init__(self, log: Logbook, size_px: tuple[int, int] = SIZE_PX, planned_s: float = 0.0) -> None:
        self.log, self.player = log, Player(log)
        self.chart, self.timeline = ChartPanel(log), timeline.Timeline(log, planned_s)
        self.help, self.helping = dict(HELP), False
        self.banner = self.question = ""
        self.present: Advice | None = None
        """On a boat, what holds now. The status, figures and alerts show it, wherever the player is."""
        self.hovered: str | None = None
        # Without metres the chart is empty, and the picture is all that there is to see.
        self.camera_large = not (log.camera.has_field_of_view and log.camera.height_m)
        self._advice, self._geometry = lru_cache(1)(log.advice), lru_cache(1)(log.geometry)
        self._drawn: dict[str, Hashable] = {}
        self.resize(size_px)

    def resize(self, size_px: tuple[int, int]) -> None:
        width_px, height_px = map(max, size_px, LEAST_SIZE_PX)
        # Lettering stays its own size in a somewhat narrower window, where the chart gives way instead.
        scale = min(width_px / 1000, height_px / SIZE_PX[1])
        self.canvas = canvas = Canvas(np.zeros((height_px, width_px, 3), np.uint8), scale)
        top, left = _BAR_HEIGHT + GAP, canvas.width - _COLUMN_WIDTH
        self.timeline_box = Box(0, canvas.height - timeline.HEIGHT, canvas.width, timeline.HEIGHT)
        self.main_box = Box(0, top, left - GAP, self.timeline_box.y - GAP - top)
        self.inset_box = Box(left, top, _COLUMN_WIDTH, _INSET_HEIGHT)
        self._instruments_box = Box(left, self.inset_box.bottom + GAP, _COLUMN_WIDTH, readouts.INSTRUMENTS_HEIGHT)
        below = self._instruments_box.bottom + GAP
        self._alerts_box = Box(left, below, _COLUMN_WIDTH, self.main_box.bottom - below)

    @property
    def chart_box(self) -> Box:
        return self.inset_box if self.camera_large else self.main_box

    def refresh(self) -> None:
        """Takes in what a run that is still going has added."""
        self.log.refresh()
        self.chart.refresh()

    def draw(self, shot: Shot | None) -> Picture:
        """The display at the player's time. `shot` may be of an earlier frame, while a video catches up."""
        canvas, player, view = self.canvas, self.player, self.chart.viewport
        advice = self.present or self._advice(player.index)
        blind = advice.status == "blind"
        cause = advice.alerts[0].text.removeprefix("Blind: ").capitalize() if advice.alerts else ""
        cause = f"{cause}. No steering advice.".lstrip(". ")
        if self._changed("layout", canvas, self.camera_large, self.helping, self.question) or self.helping:
            canvas.clear(theme.BEZEL)
            self._drawn = {"layout": self._drawn["layout"]}

        if self._changed("figures", player.index, self.present, self.banner):
            speed_mps = self._speed_mps()
            readouts.draw_status_bar(canvas.part(Box(0, 0, canvas.width, _BAR_HEIGHT)), self.log, advice, speed_mps)
            readouts.draw_instruments(canvas.part(self._instruments_box), advice)
            readouts.draw_alerts(canvas.part(self._alerts_box), advice.alerts)
        pressing = next(filter(is_pressing, advice.alerts), None)
        panned_m = None if view.following else view.middle_m
        marks = self.banner, blind and cause, pressing
        if self._changed("chart", player.index, player.share, view.span_m, view.north_up, panned_m, marks):
            chart = canvas.part(self.chart_box)
            self.chart.draw(chart, player, self._advice(player.index), self._geometry(player.index))
            if self.banner:
                chart.tag(self.banner, complex(chart.width / 2, 26), theme.TEXT, 13)
            if blind:
                draw_blind(chart, cause, banner=not self.camera_large)
            elif pressing:
                draw_alert(chart, pressing)
        late = shot is None or abs(self.log.t_s(shot.index) - self.log.t_s(player.index)) > max(player.speed, 1) / 2
        if self._changed("camera", shot and shot.index, late, blind and cause):
            self._draw_camera(shot, late, cause if blind else None)
        if self._changed("timeline", player.index, player.t_s, player.playing, player.speed, self.hovered):
            self.timeline.draw(canvas.part(self.timeline_box), player, self.hovered)
        if self.helping:
            self._draw_help()
        if self.question:
            self._draw_question()
        return canvas.pixels

    def _changed(self, panel: str, *state: Hashable) -> bool:
        before, self._drawn[panel] = self._drawn.get(panel), state
        return before != state

    def _speed_mps(self) -> float | None:
        """It comes from the track, which says nothing of the present unless the player is there."""
        if not self.chart.track or (self.present and (self.banner or self.present.latitude_deg is None)):
            return None
        return self.chart.track.speed_mps(self.player.index)

    def _draw_question(self) -> None:
        middle = complex(self.main_box.middle.real, self.main_box.bottom - 108)
        self.canvas.plate(Box(middle.real - 220, middle.imag - 48, 440, 96), theme.TEXT, radius=10)
        self.canvas.text(self.question, middle - 6j, 22, theme.BLACK, "centre", 700)
        self.canvas.text("Y stops it. Any other key carries on.", middle + 24j, 14, theme.BLACK, "centre", 500)

    def _draw_camera(self, shot: Shot | None, late: bool, blind_cause: str | None) -> None:
        panel = self.canvas.part(self.main_box if self.camera_large else self.inset_box)
        panel.clear(theme.PANEL)
        picture = panel.part(Box(0, 0, panel.width, panel.height - _LEGEND_HEIGHT))
        if shot:
            draw_camera(picture, self.log, shot)
        draw_camera_legend(panel, panel.height - 7)
        if late:
            picture.clear(theme.BEZEL, 0.5)
            picture.tag("Seeking", 44 + 20j, theme.TEXT)
        if blind_cause is not None:
            draw_blind(picture, blind_cause, banner=self.camera_large)

    def _draw_help(self) -> None:
        canvas, height = self.canvas, 84 + 27 * len(self.help)
        # On a boat it stands beside the alerts, and does not dim them.
        behind = self.main_box if self.present else canvas.box
        canvas.part(behind).clear(theme.BEZEL, 0.65)
        box = Box(behind.middle.real - 260, (canvas.height - height) / 2, 520, height)
        canvas.plate(box, theme.RAISED, radius=10)
        canvas.text("Keys and mouse", box.corner + 32 + 42j, 19, weight=600)
        for row, (keys, effect) in enumerate(self.help.items()):
            at = box.corner + complex(32, 78 + 27 * row)
            canvas.text(keys, at, 14, theme.ADVISED, weight=500)
            canvas.text(effect, at + 160, 14)
