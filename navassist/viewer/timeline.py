"""The strip under the chart: buttons, the run's status and alerts, and two plots."""

import numpy as np

from navassist.common.arrays import Place
from navassist.presentation import theme
from navassist.presentation.canvas import Box, Canvas
from navassist.presentation.logbook import STATUSES, Column, Logbook
from navassist.presentation.plots import Plot, clock, clock_ticks, envelope, run_plots, spaced_marks, status_spans
from navassist.viewer.player import Player

HEIGHT = 128
_LEFT, _LABELS, _RIGHT = 236, 152, 16
_PLOTS_TOP, _PLOTS_HEIGHT = 30, 78
_PREFERRED = ("steering", "point", "clearance", "banks", "ahead")

BUTTONS = {
    **{
        action: Box(12 + 43 * column, 48, 39, 32)
        for column, action in enumerate(("previous_alert", "step_back", "play", "step", "next_alert"))
    },
    "slower": Box(12, 88, 39, 28),
    "faster": Box(98, 88, 39, 28),
    "help": Box(141, 88, 82, 28),
}
_FORWARD = np.array([-5 - 6j, 4, -5 + 6j])


class Timeline:
    """`planned_s` is how long a run that is still going may last."""

    def __init__(self, log: Logbook, planned_s: float = 0.0) -> None:
        self._log, self._planned_s = log, planned_s
        self._backdrop: tuple[tuple[int, ...], np.ndarray] | None = None
        self.axis = Box(0, 0, 1, HEIGHT)
        """The part in which x is time."""

    def time_at(self, x: float) -> float:
        return (x - self.axis.x) / self.axis.width * self._end_s

    def draw(self, canvas: Canvas, player: Player, hovered: str | None) -> None:
        self.axis = Box(_LEFT + _LABELS, 0, canvas.width - _LEFT - _LABELS - _RIGHT, HEIGHT)
        key = (len(self._log), *canvas.pixels.shape)
        if self._backdrop is None or self._backdrop[0] != key:
            self._draw_backdrop(canvas)
            self._backdrop = key, canvas.pixels.copy()
        canvas.pixels[:] = self._backdrop[1]
        x = self._x(player.t_s)
        canvas.line([complex(x, 20), complex(x, _PLOTS_TOP + _PLOTS_HEIGHT)], theme.WHITE)
        canvas.circle(complex(x, 22), 5, theme.WHITE)
        canvas.text(clock(player.t_s, tenths=True), 12 + 34j, 25, weight=500)
        canvas.text(f"of {clock(self._end_s)}", 223 + 21j, 11, theme.MUTED, "right")
        canvas.text(f"frame {player.index}", 223 + 35j, 11, theme.FAINT, "right")
        canvas.text(f"{player.speed:g}\N{MULTIPLICATION SIGN}", 74.5 + 107j, 13, align="centre", weight=500)
        for action, box in BUTTONS.items():
            canvas.plate(box, theme.RULE if action == hovered else theme.RAISED)
            _draw_icon(canvas, "pause" if action == "play" and player.playing else action, box.middle - (0.5 + 0.5j))

    @property
    def _end_s(self) -> float:
        return max(self._log.end_s, self._planned_s, 0.1)

    def _x(self, t_s: float) -> float:
        return self.axis.x + t_s / self._end_s * self.axis.width

    def _draw_backdrop(self, canvas: Canvas) -> None:
        log, bottom = self._log, _PLOTS_TOP + _PLOTS_HEIGHT
        xs = self.axis.x + log["t_s"] / self._end_s * self.axis.width
        canvas.clear(theme.PANEL)
        canvas.part(Box(_LEFT - 1, 0, 4, HEIGHT)).clear(theme.BEZEL)
        canvas.text("STATUS, ALERTS", complex(_LEFT + 14, 21), 10, theme.MUTED, weight=500)
        for start, end, status in status_spans(log, xs):
            canvas.part(Box(start, 19, end - start, 6)).clear(theme.STATUS[STATUSES[status]])
        for episode in spaced_marks(log, xs):
            canvas.alert_mark(complex(xs[episode.first], 10), episode.priority, 4.5)
        plots = run_plots(log)
        shown = [plots[name] for name in _PREFERRED if name in plots][:2]
        for row, plot in enumerate(shown):
            height = _PLOTS_HEIGHT / len(shown)
            _draw_plot(canvas, log, plot, xs, Box(self.axis.x, _PLOTS_TOP + row * height, self.axis.width, height - 3))
        for tick_s in clock_ticks(self._end_s, self.axis.width / 70):
            at = complex(self._x(tick_s), bottom)
            canvas.line([at - 2j, at + 2j], theme.FAINT)
            canvas.text(clock(tick_s), at + 14j, 10, theme.MUTED, "centre")


def _draw_plot(canvas: Canvas, log: Logbook, plot: Plot, xs: Column, box: Box) -> None:
    low, high = plot.span()

    def drawn(points: Place) -> Place:
        return points.real + 1j * (box.bottom - 2 - (points.imag - low) / (high - low) * (box.height - 4))

    canvas.part(box).clear(theme.BEZEL)
    canvas.line([drawn(complex(box.x)), drawn(complex(box.right))], theme.RULE)
    canvas.text(plot.title.upper(), complex(_LEFT + 14, box.y + 14), 10, theme.MUTED, weight=500)
    at = complex(_LEFT + 14, box.y + 28)
    for series in plot.series:
        canvas.line(drawn(envelope(log, xs, series.values)), series.colour)
        dots = drawn(xs + 1j * series.values)[np.isfinite(series.values)]
        if len(dots) < box.width / 8:
            canvas.segments(dots, dots + 0.5, series.colour, 2)
        at += 5 + canvas.text(series.label, at, 10, series.colour)
    limit = f"{'±' * plot.signed}{high:g}{plot.unit if plot.unit == '°' else ' ' + plot.unit}"
    canvas.text(limit, complex(box.x - 8, box.y + 14), 10, theme.FAINT, "right")


def _draw_icon(canvas: Canvas, action: str, at: complex) -> None:
    way = -1 if action in ("previous_alert", "step_back") else 1
    match action:
        case "play":
            canvas.fill([at + 1.5 + 1.3 * _FORWARD], theme.ADVISED)
        case "pause":
            for x in (-5, 2):
                canvas.part(Box(at.real + x, at.imag - 7, 4, 15)).clear(theme.ADVISED)
        case "step" | "step_back":
            canvas.fill([at + way * 0.85 * _FORWARD], theme.TEXT)
            canvas.line([at + way * 6 - 5j, at + way * 6 + 5j], theme.TEXT)
        case "next_alert" | "previous_alert":
            canvas.alert_mark(at - way * 4, "warning", 4.5)
            canvas.line(at + way * np.array([5 - 4j, 9, 5 + 4j]), theme.TEXT)
        case "help":
            canvas.text("?  Help", at + 5j, 12, align="centre")
        case _:
            canvas.text("+" if action == "faster" else "\N{EN DASH}", at + 6j, 17, align="centre")
