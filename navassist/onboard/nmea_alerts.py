"""Alerts as NMEA 0183 sentences: ALF and its list, ALC, with HBT; and ALR for older displays.

No sentence states a time, since a small board's wall clock is often wrong.
"""

import math
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from navassist.advice import Alert
from navassist.onboard.bulletin import STOPPED
from navassist.onboard.nmea_lines import ours, with_text
from navassist.safety.alerts import BLIND, RANK, is_pressing

# Displays and their users know an alert by its place here, counted from 1, so new ones go at the end.
NUMBERED = (
    *("collision", "shore_near", "unseen_water", "way_blocked", "berth_too_fast", "berth_too_steep", "no_quay"),
    *("no_vessel", "no_picture", "black", "washed_out", "covered", "smeared", "noisy", "frozen", "no_water"),
    *("bad_mounting", "wall_fills_view", "little_water", "no_edge", "blocked_ahead", "mist", "stale_telemetry"),
    *("camera_knocked", "point_lost", "stalled", "stopped", "autopilot_lost", "no_obstacles", "hold_failed"),
    *("no_hold", "motoring_blind", "return_stopped", "steering_lost", "recording_stopped", "recording_gaps"),
    *("no_metres", "calibrating", "lens_obscured", "unsteady"),
)
REPEAT_S = 5.0

# The standard leaves the identifiers from 10000 up to each maker, who is named by three letters.
_MAKER, _FIRST_OWN = "NVA", 10000
_PRIORITIES = {"alarm": "A", "warning": "W", "caution": "C"}
_TITLE_LENGTH, _LISTED_A_SENTENCE = 16, 4
_CLEARING_S = 3 * REPEAT_S


@dataclass(slots=True)
class _Entry:
    alert: Alert
    changed_s: float
    active: bool = True
    revision: int = 1
    escalation: int = 0
    sent_s: float = -math.inf
    """Of this revision."""


class AlertSentences:
    """What one link's displays have yet to be told. `described` adds ALF's second sentence, with the whole text."""

    def __init__(self, now_s: float, *, described: bool) -> None:
        self._described = described
        self._numbers = {name: number for number, name in enumerate(NUMBERED, 1)}
        # A display may still show the last words of the process before.
        self._entries = {STOPPED.id: _Entry(STOPPED, now_s, active=False)}
        self._listed_s = -math.inf
        self._messages = self._lists = 0

    @property
    def has_news(self) -> bool:
        return any(each.sent_s == -math.inf for each in self._entries.values())

    def follow(self, now_s: float, alerts: Iterable[Alert]) -> None:
        current = {alert.id: alert for alert in alerts}
        for name, entry in self._entries.items():
            alert, active = current.get(name, entry.alert), name in current
            if (alert, active) != (entry.alert, entry.active):
                graver = RANK[alert.priority] > RANK[entry.alert.priority]
                escalation = (entry.escalation % 9 + 1 if graver else entry.escalation) if entry.active else 0
                self._entries[name] = _Entry(alert, now_s, active, entry.revision % 99 + 1, escalation)
        for name, alert in current.items():
            self._numbers.setdefault(name, len(self._numbers) + 1)
            self._entries.setdefault(name, _Entry(alert, now_s))

    def take(self, now_s: float, room: float, *, at_least_one: bool) -> bytes:
        """As much of what is due as fits in `room` bytes: the news first, and of that the gravest."""
        data = b""
        for entry in self._due(now_s):
            message = self._told(entry) if entry else self._list()
            if len(data + message) > room and (data or not at_least_one):
                break
            data += message
            if entry:
                self._listed_s = -math.inf if entry.sent_s == -math.inf else self._listed_s
                entry.sent_s, self._messages = now_s, self._messages + 1
            else:
                self._listed_s, self._lists = now_s, self._lists + 1
        return data

    def _due(self, now_s: float) -> Iterator[_Entry | None]:
        """None stands for the list. All is said again now and then, for a display that has missed it."""
        entries = sorted(
            self._entries.values(), key=lambda each: (each.sent_s, -RANK[each.alert.priority] * each.active)
        )
        yield from (each for each in entries if each.sent_s == -math.inf)
        if now_s - self._listed_s >= REPEAT_S:
            yield None
        for each in entries:
            if now_s - each.sent_s >= REPEAT_S and (each.active or each.sent_s - each.changed_s < _CLEARING_S):
                yield each

    def _told(self, entry: _Entry) -> bytes:
        alert, sounds = entry.alert, entry.active and is_pressing(entry.alert)
        state = "V" if sounds else "A" if entry.active else "N"
        count, message = 1 + (self._described and entry.active), self._messages % 10
        which = f"{self._identity(entry)},{entry.escalation}"
        # Category A is acknowledged at its source, and not on the display.
        bodies = [with_text(f"ALF,{count},1,{message},,A,{_PRIORITIES[alert.priority]},{state},{which}", _title(alert))]
        bodies += [with_text(f"ALF,2,2,{message},,,,,{which}", alert.text)] * (count - 1)
        condition, acknowledged = "A" if entry.active else "V", "V" if sounds else "A"
        bodies.append(with_text(f"ALR,,{self._numbers[alert.id]:03d},{condition},{acknowledged}", alert.text))
        return ours(bodies)

    def _list(self) -> bytes:
        active = [self._identity(each) for each in self._entries.values() if each.active]
        parts = [active[first : first + _LISTED_A_SENTENCE] for first in range(0, len(active) or 1, _LISTED_A_SENTENCE)]
        bodies = [
            ",".join([f"ALC,{len(parts):02d},{number:02d},{self._lists % 100:02d},{len(part)}", *part])
            for number, part in enumerate(parts, 1)
        ]
        # HBT states the interval after which a listener should take our silence for a fault.
        return ours([*bodies, f"HBT,{2 * REPEAT_S:.0f},A,{self._lists % 10}"])

    def _identity(self, entry: _Entry) -> str:
        return f"{_MAKER},{_FIRST_OWN + self._numbers[entry.alert.id]},1,{entry.revision}"


def _title(alert: Alert) -> str:
    words = "blind " * (alert.id in BLIND and alert.priority == "alarm") + alert.id.replace("_", " ")
    return textwrap.wrap(words.upper(), _TITLE_LENGTH)[0]
