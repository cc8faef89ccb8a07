"""The advice in figures: the status bar, the instruments and the alerts. A dash is unknown."""

import math

import numpy as np

from navassist.advice import Advice, Alert
from navassist.presentation import theme
from navassist.presentation.canvas import Box, Canvas
from navassist.presentation.logbook import Logbook
from navassist.safety.alerts import is_pressing

GAP = 4
INSTRUMENTS_HEIGHT = 214
ALERT_HEIGHT = 28
_UNKNOWN = "\N{EN DASH}"
_TAPE_DEG = 45
_GUIDANCE = {"channel": "by the channel", "bank": "by one bank", "berth": "to the berth", "none": "no guidance"}


def draw_status_bar(canvas: Canvas, log: Logbook, advice: Advice, speed_mps: float | None) -> None:
    canvas.clear(theme.PANEL)
    ok = advice.status == "ok"
    canvas.plate(Box(8, 7, 98, 26), theme.STATUS[advice.status])
    # The status is of the picture, and must not read as "all is well" beside an alarm.
    canvas.text(
        "SIGHT OK" if ok else advice.status.upper(), 57 + 25j, 14, theme.WHITE if ok else theme.BLACK, "centre", 700
    )
    heading = _UNKNOWN if advice.heading_deg is None else f"{round(advice.heading_deg) % 360:03d}°"
    x = canvas.width - 14
    speed = _UNKNOWN if speed_mps is None else f"{speed_mps:.1f} m/s"
    fields = {"POS": (_position(advice), 214), "SOG": (speed, 52), "HDG": (heading, 34)}
    for label, (value, width) in (fields | {"MODE": (str(advice.mode).capitalize(), 56)}).items():
        canvas.text(value, complex(x - width, 25), 14, weight=500)
        x -= width + 28 + canvas.text(label, complex(x - width - 8, 25), 10, theme.MUTED, "right", 500)
    left = 134 + canvas.text(log.name, 120 + 25j, 15, weight=600, room=(x - 120) / 2)
    canvas.text(log.origin, complex(left, 25), 12, theme.MUTED, room=x - left)


def draw_instruments(canvas: Canvas, advice: Advice) -> None:
    canvas.clear(theme.BEZEL)
    third = (canvas.width - 2 * GAP) / 3

    def tile(label: str, column: int, top: float, height: float, columns: int = 1) -> Canvas:
        part = canvas.part(Box(column * (third + GAP), top, columns * (third + GAP) - GAP, height))
        part.clear(theme.PANEL)
        part.text(label, 12 + 17j, 10, theme.MUTED, weight=500)
        return part

    _steering(tile("STEER", 0, 0, 74, 2), advice)
    speed = tile("ADVISED SPEED", 2, 0, 74)
    if advice.advised_speed_mps == 0:
        speed.text("STOP", 12 + 46j, 27, theme.PRIORITY["warning"], weight=600)
    else:
        _figure(speed, 12 + 46j, advice.advised_speed_mps, "m/s", 1)
    _remark(speed, "can stop from {:.1f} m/s", advice.max_speed_mps)

    for column, side in enumerate(("port", "ahead", "starboard")):
        distance = tile(side.upper(), column, 74 + GAP, 58)
        _figure(distance, 12 + 46j, getattr(advice, f"{side}_m"), "m", 1)
        if (sigma_m := getattr(advice, f"{side}_sigma_m")) is not None:
            distance.text(f"± {max(sigma_m, 0.1):.1f}", complex(third - 10, 17), 11, theme.MUTED, "right")

    _clearance(tile("HULL CLEARANCE", 0, 132 + 2 * GAP, 74, 2), advice)
    contact = tile("TIME TO CONTACT", 2, 132 + 2 * GAP, 74)
    _figure(contact, 12 + 46j, advice.time_to_contact_s, "s", 1)
    if (closing_mps := advice.closing_speed_mps) is not None:
        _remark(contact, ("closing" if closing_mps >= 0 else "opening") + " at {:.2f} m/s", abs(closing_mps))


def draw_alerts(canvas: Canvas, alerts: tuple[Alert, ...]) -> None:
    canvas.clear(theme.PANEL)
    if not alerts:
        canvas.text("No alerts", 12 + 20j, 12, theme.FAINT)
    rows = max(int((canvas.height + 2) // ALERT_HEIGHT), 1)
    for row, alert in enumerate(alerts[:rows]):
        line = canvas.part(Box(0, row * ALERT_HEIGHT, canvas.width, ALERT_HEIGHT - 2))
        colour, loud = theme.PRIORITY[alert.priority], is_pressing(alert)
        line.clear(colour if loud else theme.RAISED)
        ink = theme.BLACK if loud else colour
        line.alert_mark(18 + 13j, alert.priority, 6, ink)
        line.text(alert.priority.upper(), 33 + 17j, 10, ink, weight=700)
        room = line.width - 104
        if row == rows - 1 and len(alerts) > rows:
            room -= 10 + line.text(f"+{len(alerts) - rows}", complex(line.width - 8, 18), 13, ink, "right", 700)
        size = 13 if line.measure(alert.text, 13, 500) <= room else 11
        line.text(alert.text, 96 + 18j, size, theme.BLACK if loud else theme.TEXT, weight=500, room=room)


def _steering(tile: Canvas, advice: Advice) -> None:
    tile.text(_GUIDANCE.get(advice.guidance, ""), complex(tile.width - 10, 17), 11, theme.MUTED, "right")
    steer_deg = advice.steer_deg
    if steer_deg is None:
        _figure(tile, 12 + 46j, None)
    else:
        tile.text(f"{abs(steer_deg):.1f}°", 12 + 46j, 27, theme.ADVISED, weight=500)
        _remark(tile, "steady" if abs(steer_deg) < 0.5 else "to starboard" if steer_deg > 0 else "to port", steer_deg)
    half = (tile.width - 128) / 2
    middle = complex(tile.width - 16 - half, 44)

    def on_tape(angle_deg: float) -> complex:
        return middle + half * min(max(angle_deg / _TAPE_DEG, -1), 1)

    tile.plate(Box(middle.real - half - 3, 39, 2 * half + 7, 11), theme.RAISED, radius=3)
    for angle_deg in range(-_TAPE_DEG, _TAPE_DEG + 1, 15):
        tile.line([on_tape(angle_deg) + 7j, on_tape(angle_deg) + 10j], theme.FAINT)
        label = {-_TAPE_DEG: "P", _TAPE_DEG: "S"}.get(angle_deg, str(abs(angle_deg)))
        tile.text(label, on_tape(angle_deg) + 22j, 9, theme.MUTED, "centre")
    if steer_deg is not None:
        tile.fill([[middle - 3j, on_tape(steer_deg) - 3j, on_tape(steer_deg) + 3j, middle + 3j]], theme.ADVISED)
        tile.fill([on_tape(steer_deg) + np.array([-6j, 5 - 15j, -5 - 15j])], theme.ADVISED)
    tile.line([middle - 5j, middle + 5j], theme.TEXT)
    if advice.channel_bearing_deg is not None:
        tile.circle(on_tape(advice.channel_bearing_deg), 4.5, theme.LANE, 1)


def _clearance(tile: Canvas, advice: Advice) -> None:
    _figure(tile, 12 + 46j, advice.clearance_m, "m", 1 if (advice.clearance_m or 0) >= 2 else 2)
    if advice.clearance_min_m is not None:
        # Rounded down, since it is a bound.
        _remark(tile, "at least {:.2f} m", math.floor(100 * advice.clearance_min_m + 1e-6) / 100)
    x = tile.width / 2 + GAP / 2 + 12
    tile.text("UNSEEN SIDES", complex(x, 17), 10, theme.MUTED, weight=500)
    sides = _UNKNOWN if advice.unseen is None else ", ".join(advice.unseen) or "none"
    colour = theme.PRIORITY["warning"] if advice.unseen else theme.MUTED
    for row, line in enumerate(tile.wrap(sides, 14, tile.width - x - 4)):
        tile.text(line, complex(x, 42 + 19 * row), 14, colour)


def _figure(tile: Canvas, at: complex, value: float | None, unit: str = "", decimals: int = 1) -> None:
    if value is None:
        tile.text(_UNKNOWN, at, 27, theme.FAINT)
    else:
        width = tile.text(f"{value:.{decimals}f}", at, 27, weight=500)
        tile.text(unit, at + width + 5, 13, theme.MUTED)


def _remark(tile: Canvas, wording: str, value: float | None) -> None:
    if value is not None:
        tile.text(wording.format(value), 12 + 64j, 11, theme.MUTED)


def _position(advice: Advice) -> str:
    if advice.latitude_deg is None or advice.longitude_deg is None:
        return _UNKNOWN
    parts = []
    for angle_deg, digits, hemispheres in ((advice.latitude_deg, 2, "NS"), (advice.longitude_deg, 3, "EW")):
        degrees, thousandths = divmod(round(abs(angle_deg) * 60_000), 60_000)
        parts.append(f"{degrees:0{digits}d}°{thousandths / 1000:06.3f}' {hemispheres[angle_deg < 0]}")
    return "   ".join(parts)
