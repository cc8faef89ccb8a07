"""Every alert that the assistant can raise, and the board that steadies them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from navassist.advice import Alert

RANK = {"caution": 1, "warning": 2, "alarm": 3}

BLIND = {
    name: Alert(name, "alarm", text)
    for name, text in {
        "no_picture": "Blind: no picture from the camera",
        "black": "Blind: the picture is black",
        "washed_out": "Blind: the picture is washed out",
        "covered": "Blind: the lens is covered",
        "smeared": "Blind: the picture is smeared",
        "noisy": "Blind: the picture is noise",
        "frozen": "Blind: the picture is frozen",
        "no_water": "Blind: no water in view",
        "bad_mounting": "Blind: the picture does not suit the camera file",
    }.items()
}

WALL_FILLS_VIEW = Alert("wall_fills_view", "caution", "The shore fills the picture: going by memory")
LITTLE_WATER = Alert("little_water", "warning", "Hardly any water in view")
NO_EDGE = Alert("no_edge", "caution", "Neither shore nor horizon in view")
BLOCKED_AHEAD = Alert("blocked_ahead", "caution", "Something ahead is too near to range (own bow? set bow_outline_px)")
POINT_LOST = Alert("point_lost", "caution", "The channel's direction is predicted, not seen")
NO_METRES = Alert("no_metres", "caution", "No distances: a collision cannot be warned of")
CALIBRATING = Alert("calibrating", "caution", "The pitch is uncertain until far shore is seen")
MIST = Alert("mist", "caution", "Mist shortens the view")
STALE_TELEMETRY = Alert("stale_telemetry", "caution", "Telemetry is stale")
LENS_OBSCURED = Alert("lens_obscured", "caution", "Part of the lens shows nothing")
UNSTEADY = Alert("unsteady", "caution", "The view has been poor off and on")
BAD_MOUNTING = Alert("bad_mounting", "warning", "Check the camera")
CAMERA_KNOCKED = Alert("camera_knocked", "warning", "The camera is out of line: calibrate it again")

COLLISION = Alert("collision", "warning", "Shore on the track: slow down or turn")
COLLISION_NOW = Alert("collision", "alarm", "Shore on the track: stop now")
SHORE_NEAR = Alert("shore_near", "warning", "Shore close by")
SHORE_TOUCHING = Alert("shore_near", "alarm", "Shore very close")
UNSEEN_WATER = Alert("unseen_water", "warning", "Moving toward unseen water")
UNSEEN_DRIFT = Alert("unseen_water", "caution", "Drifting toward unseen water")
WAY_BLOCKED = Alert("way_blocked", "warning", "No way through ahead: stop")
NO_QUAY = Alert("no_quay", "caution", "No quay found to berth at")
NO_VESSEL = Alert("no_vessel", "caution", "Berthing needs the hull's outline: set --vessel")
TOO_FAST = Alert("berth_too_fast", "warning", "Too fast for the quay")
TOO_FAST_TO_STOP = Alert("berth_too_fast", "alarm", "Too fast for the quay: stop now")
TOO_STEEP = Alert("berth_too_steep", "warning", "Wrong angle to the quay")

CLEARS_AFTER_S = 1.0
# These come early enough to wait a moment, in case they were only a swerve or a sensor's noise.
_PATIENT, _PATIENCE_S = {COLLISION.id, UNSEEN_WATER.id, TOO_FAST.id, TOO_STEEP.id}, 0.25
# Across a longer gap between frames, nothing says that it is still the same situation.
_LONGEST_GAP_S = 2.0


def about(alert: Alert, names: Iterable[str]) -> Alert:
    """The alert, naming the sides or sensors that it is about."""
    return replace(alert, text=f"{alert.text}: {', '.join(names)}")


def is_pressing(alert: Alert) -> bool:
    """Whether it should sound."""
    return alert.priority != "caution" and not alert.acknowledged


def sounds_anew(alert: Alert, before: Alert | None) -> bool:
    """Whether it should sound even for someone who has silenced `before`, which is what they last had of its id."""
    if not is_pressing(alert):
        return False
    return before is None or before.acknowledged or RANK[alert.priority] > RANK[before.priority]


def covered_by(seen: Iterable[Alert], current: Iterable[Alert]) -> list[str]:
    """The ids that someone who acknowledges what they have `seen` speaks for: none that is new or graver since."""
    ranks = {alert.id: RANK[alert.priority] for alert in seen}
    return [alert.id for alert in current if RANK[alert.priority] <= ranks.get(alert.id, 0)]


@dataclass(slots=True)
class _Entry:
    alert: Alert
    held_s: float
    """When its situation last held at this priority."""
    present_s: float
    """When it last held at all."""


class AlertBoard:
    """One alert a situation. It is raised or made graver promptly, but eased or cleared only after a second.

    An acknowledgement ends when the alert clears or grows graver.
    """

    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}
        self._waiting_s: dict[str, float] | None = None
        self._shown: tuple[Alert, ...] = ()

    def update(self, t_s: float, holding: Iterable[Alert]) -> tuple[Alert, ...]:
        """The alerts to show, the gravest first, given the situations that hold in this frame."""
        entries = {name: each for name, each in self._entries.items() if t_s - each.present_s <= _LONGEST_GAP_S}
        for alert in self._due(t_s, list(holding)):
            entry = entries.get(alert.id)
            if entry is None or RANK[alert.priority] > RANK[entry.alert.priority]:
                entries[alert.id] = _Entry(alert, t_s, t_s)
                continue
            entry.present_s = t_s
            if alert.priority == entry.alert.priority or t_s - entry.held_s >= CLEARS_AFTER_S:
                entry.alert, entry.held_s = replace(alert, acknowledged=entry.alert.acknowledged), t_s
        # Blindness is steadied where it is judged, and these alerts must agree with the status.
        self._entries = {
            name: each
            for name, each in entries.items()
            if t_s == each.present_s or (t_s - each.present_s < CLEARS_AFTER_S and name not in (*BLIND, NO_METRES.id))
        }
        shown = (each.alert for each in self._entries.values())
        self._shown = tuple(sorted(shown, key=lambda alert: (-RANK[alert.priority], alert.id not in BLIND)))
        return self._shown

    def _due(self, t_s: float, holding: list[Alert]) -> list[Alert]:
        """In the very first frame nothing waits, as it may be the only one."""
        before = self._waiting_s
        self._waiting_s = {alert.id: -math.inf if before is None else before.get(alert.id, t_s) for alert in holding}
        waiting = {
            name for name, since_s in self._waiting_s.items() if name in _PATIENT and t_s - since_s < _PATIENCE_S
        }
        waiting -= {alert.id for alert in self._shown}
        return [alert for alert in holding if alert.id not in waiting or alert.priority == "alarm"]

    def acknowledge(self, alert_id: str | None = None) -> tuple[str, ...]:
        """Marks one alert that is up, or all of them, and gives the ids of those that it marked."""
        ids = tuple(alert.id for alert in self._shown if alert_id in (None, alert.id))
        for name in ids:
            self._entries[name].alert = replace(self._entries[name].alert, acknowledged=True)
        return ids
