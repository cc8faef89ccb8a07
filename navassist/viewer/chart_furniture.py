"""What stands on the chart without being part of the map: north, the scale, the legend, notes and warnings."""

from collections.abc import Iterable

import numpy as np

from navassist.advice import Advice, Alert
from navassist.chart import ChartFrame
from navassist.presentation import theme
from navassist.presentation.canvas import Box, Canvas
from navassist.presentation.logbook import Logbook
from navassist.presentation.plots import length, round_step

_SIDES = {"ahead": 1, "starboard": 1j, "astern": -1, "port": -1j}
_ARC = np.exp(1j * np.linspace(-0.6, 0.6, 9))
_ROOM_FOR_LEGEND, _NOTE_WIDTH = 560, 270


def missing(log: Logbook, advice: Advice, geometry: ChartFrame | None, on_map: bool) -> list[str]:
    """What the chart lacks at this frame, and what would supply it."""
    camera, notes = log.camera, []
    if not camera.has_field_of_view:
        notes.append("No field of view, so no bearings or chart. Replay with --hfov or --camera.")
    if camera.height_m is None:
        notes.append("No camera height, so no metres. Replay with --camera-height.")
    if not notes and geometry is None:
        notes.append("This frame has no record in chart.bin.")
    if (
        not notes
        and geometry
        and camera.pitch_deg is None
        and advice.status != "blind"
        and not geometry.horizon_px.size
    ):
        notes.append("No pitch until two straight banks meet, so no metres. Replay with --camera-pitch.")
    if not notes and log.vessel is None:
        notes.append("No vessel, so no hull or clearance. Replay with --vessel.")
    if not on_map:
        notes.append(f"No {'position' if advice.latitude_deg is None else 'heading'}: bow up, centred on the boat.")
    if geometry and geometry.shore_m.size and not geometry.reckoned and advice.frame:
        notes.append("No speed and heading, so nothing is remembered.")
    return notes


def draw_notes(canvas: Canvas, notes: list[str]) -> None:
    if not (lines := [line for note in notes for line in canvas.wrap(note, 12, _NOTE_WIDTH)]):
        return
    width = max(canvas.measure(line, 12) for line in lines)
    canvas.plate(Box(14, 14, width + 22, 18 * len(lines) + 12), theme.BEZEL, 0.85)
    for row, line in enumerate(lines):
        canvas.text(line, complex(25, 33 + 18 * row), 12)


def draw_compass(canvas: Canvas, north: complex | None, orientation: str) -> None:
    middle = complex(canvas.width - 52, 44)
    if north is not None:
        north /= abs(north)
        canvas.circle(middle, 28, theme.BEZEL)
        canvas.circle(middle, 28, theme.RULE, 1)
        canvas.fill([middle + north * np.array([25, 13 + 6j, 13 - 6j])], theme.TEXT)
        ticks = north * np.exp(0.25j * np.pi * np.arange(1, 8))
        canvas.segments(middle + 21 * ticks, middle + 25 * ticks, theme.FAINT)
        canvas.text("N", middle + 5.5j, 15, theme.TEXT, "centre", 600)
    canvas.tag(orientation, middle + (42j if north is not None else -18j), theme.MUTED, 10)


def draw_scale(canvas: Canvas, scale: float) -> None:
    """`scale` is in units of the canvas to a metre."""
    length_m = round_step(55 / scale)
    width, end = length_m * scale, complex(canvas.width - 26, canvas.height - 24)
    canvas.plate(Box(end.real - width - 12, end.imag - 24, width + 24, 34), theme.BEZEL, 0.8)
    canvas.line([end - width - 6j, end - width, end, end - 6j], theme.TEXT)
    canvas.text(length(length_m), end - width / 2 - 7j, 12, theme.TEXT, "centre", 500)


def draw_legend(canvas: Canvas, *, true_banks: bool) -> None:
    if canvas.width < _ROOM_FOR_LEGEND:
        return
    lines = {
        "Advised heading": (theme.ADVISED, 2, 20, 0),
        "Predicted track": (theme.PREDICTED, 2, 1, 6),
        "Lane": (theme.LANE, 1.5, 7, 5),
        "Track": (theme.WAKE, 1, 20, 0),
        "Shore in view": (theme.SHORE, 2, 20, 0),
    }
    areas = {"Remembered, with doubt": theme.DOUBT_BAND, "Water seen": theme.WATER, "Unknown": theme.UNKNOWN}
    areas |= {"True land": theme.LAND} if true_banks else {}
    rows = len(lines) + len(areas)
    box = Box(14, canvas.height - 26 - 16 * rows, 190, 16 * rows + 12)
    canvas.plate(box, theme.BEZEL, 0.8)
    for row, label in enumerate([*lines, *areas]):
        at = box.corner + complex(10, 14 + 16 * row)
        if label in lines:
            canvas.dashes([at, at + 19], *lines[label])
        else:
            swatch = canvas.part(Box(at.real - 1, at.imag - 5, 22, 10))
            swatch.clear(areas[label])
            if areas[label] == theme.UNKNOWN:
                swatch.segments(np.arange(0, 30, 6) + 0j, np.arange(-10, 20, 6) + 10j, theme.GRID)
            elif areas[label] == theme.DOUBT_BAND:
                swatch.dashes([4 + 4.5j, 20 + 4.5j], theme.DOUBT, 2, 0.6, 6)
        canvas.text(label, at + 29 + 4j, 11, theme.MUTED)


def draw_unseen(canvas: Canvas, middle: complex, ahead: complex, radius: float, sides: Iterable[str]) -> None:
    """A broken arc on each side of the hull where the water is unknown."""
    for side in sides:
        canvas.dashes(middle + radius * ahead * _SIDES.get(side, 0) * _ARC, theme.PRIORITY["warning"], 1, 3, 3)


def draw_alert(canvas: Canvas, alert: Alert) -> None:
    """A rim round the chart, and the words at its foot, where the eye already is."""
    colour, corner = theme.PRIORITY[alert.priority], complex(canvas.width - 2, canvas.height - 2)
    canvas.line([1 + 1j, corner.real + 1j, corner, 1 + corner.imag * 1j], colour, 3, closed=True)
    width = min(canvas.measure(alert.text, 15, 600) + 54, canvas.width - 2 * 210)
    if width > 100:
        box = Box((canvas.width - width) / 2, canvas.height - 48, width, 34)
        canvas.plate(box, colour)
        canvas.alert_mark(box.corner + 21 + 17j, alert.priority, 7, theme.BLACK)
        canvas.text(alert.text, box.corner + 39 + 22j, 15, theme.BLACK, weight=600, room=width - 48)


def draw_blind(canvas: Canvas, cause: str, *, banner: bool) -> None:
    """A hazard frame, and a banner that reads from across a wheelhouse."""
    alarm, edge = theme.PRIORITY["alarm"], 9
    for strip in (
        Box(0, 0, canvas.width, edge),
        Box(0, canvas.height - edge, canvas.width, edge),
        Box(0, 0, edge, canvas.height),
        Box(canvas.width - edge, 0, edge, canvas.height),
    ):
        part = canvas.part(strip)
        part.clear(theme.BLACK)
        starts = np.arange(0, canvas.width + canvas.height, 32) - strip.corner
        part.fill(starts[:, None] + [0, 16, 16 + canvas.height * (1j - 1), canvas.height * (1j - 1)], alarm)
    width = min(canvas.width - 60, 400) if banner else 0
    if width:
        box = Box((canvas.width - width) / 2, 0.3 * canvas.height - 46, width, 92)
        canvas.plate(box, alarm, radius=8)
        canvas.text("BLIND", box.middle + 6j, 46, theme.BLACK, "centre", 800)
        canvas.text(cause, box.middle + 31j, 14, theme.BLACK, "centre", 500, width - 20)
    else:
        canvas.tag("BLIND", canvas.box.middle, theme.BLACK, 26, alarm)
