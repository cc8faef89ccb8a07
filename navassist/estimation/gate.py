"""Keeping frozen and spiked readings of position, speed and heading out of the step."""

import cmath
import math
from collections import deque
from dataclasses import replace
from itertools import pairwise

from navassist.frame import Telemetry

STALE_AFTER_S = 1.0
_CHANGES = 12
# A reading that disagrees for longer than this is no spike, but the new truth.
_SPIKE_S = 0.45
# A position or heading that stands still while the other sensors say that it has moved this far is frozen.
_UNSHOWN_M, _UNSHOWN_DEG, _UNSHOWN_S = 2.0, 8.0, 2.5
_FIELDS = {
    "position": ("latitude_deg", "longitude_deg"),
    "speed": ("speed_mps", "course_deg"),
    "heading": ("heading_deg",),
    "yaw rate": ("yaw_rate_dps",),
}


class _Reading:
    """One sensor's value. A change of more than `jump`, beyond its usual changes, is doubted."""

    def __init__(self, jump: float) -> None:
        self._jump, self._usual = jump, jump
        self._changes: deque[tuple[float, complex]] = deque(maxlen=_CHANGES)
        self._value: complex | None = None
        self._raw: complex | None = None
        self._sound_s: float | None = None
        self._raw_s = 0.0
        self.unshown = 0.0
        """How far other sensors say that it should have moved since it last did."""
        self.still_s = 0.0
        self.frozen = self.stale = False

    def accepts(self, t_s: float, value: complex | None, contradicted: bool = False) -> bool:
        if value is not None and value != self._raw:
            if self._raw is not None:
                self._changes.append((t_s, value - self._raw))
            self._raw, self._raw_s, self.unshown, self.frozen = value, t_s, 0.0, False
        elif value is not None:
            self.frozen = contradicted or (value != 0 and self._stopped_jittering(t_s))
        self.still_s = t_s - self._raw_s
        sound = value is not None and not self.frozen and not self._is_spike(t_s, value)
        if sound:
            self._value, self._sound_s = value, t_s
        self.stale = self.frozen or (self._sound_s is not None and t_s - self._sound_s > STALE_AFTER_S)
        return sound

    def _is_spike(self, t_s: float, value: complex) -> bool:
        if self._value is None or self._sound_s is None or self._jump == math.inf:
            return False
        change = abs(value - self._value)
        if change > self._jump + 5 * self._usual and t_s - self._sound_s <= _SPIKE_S:
            return True
        self._usual += (min(change, 3 * self._jump) - self._usual) / 4
        return False

    def _stopped_jittering(self, t_s: float) -> bool:
        """A live sensor's noise does not stop. An exact or coarse one may well repeat, and is not judged."""
        if t_s - self._raw_s <= STALE_AFTER_S or len(self._changes) < _CHANGES:
            return False
        pairs = list(pairwise(self._changes))
        reversals = sum((after * before.conjugate()).real < 0 for (_, before), (_, after) in pairs)
        return reversals >= 3 and t_s - self._raw_s > 6 * max(after - before for (before, _), (after, _) in pairs)


class SensorGate:
    """Pitch and roll pass through, as do jumps in position: the attitude and odometry check those."""

    def __init__(self) -> None:
        self._readings = {
            "position": _Reading(math.inf),
            "speed": _Reading(0.6),
            "heading": _Reading(math.radians(6)),
            "yaw rate": _Reading(12.0),
        }
        self._t_s = 0.0

    @property
    def stale(self) -> list[str]:
        """The sensors that once spoke, and are now silent or frozen."""
        return [name for name, reading in self._readings.items() if reading.stale]

    def __call__(self, t_s: float, telemetry: Telemetry | None) -> Telemetry:
        """The telemetry in plain floats, with NaN and whatever else cannot be believed as unknown."""
        values = (getattr(telemetry, name, None) for name in Telemetry.__match_args__)
        given = Telemetry(*(float(each) if each is not None and math.isfinite(each) else None for each in values))
        dt_s, self._t_s = min(t_s - self._t_s, STALE_AFTER_S), t_s
        position, speed, heading, rate = self._readings.values()
        place = velocity = bow = None
        if given.latitude_deg is not None and given.longitude_deg is not None:
            place = complex(given.latitude_deg, given.longitude_deg)
        if given.speed_mps is not None:
            velocity = cmath.rect(given.speed_mps, math.radians(given.course_deg or 0.0))
        if given.heading_deg is not None:
            bow = cmath.rect(1.0, math.radians(given.heading_deg))
        # A slow creep may be a gyro's bias, or the noise of a GNSS that holds its position when moored.
        position.unshown += dt_s * (given.speed_mps or 0.0) * ((given.speed_mps or 0.0) > 0.3)
        heading.unshown += dt_s * (given.yaw_rate_dps or 0.0) * (abs(given.yaw_rate_dps or 0.0) > 1.5)
        stuck = position.unshown > _UNSHOWN_M and position.still_s > _UNSHOWN_S
        unturned = abs(heading.unshown) > _UNSHOWN_DEG and heading.still_s > _UNSHOWN_S / 2
        sound = {"position": position.accepts(t_s, place, stuck), "heading": heading.accepts(t_s, bow, unturned)}
        # What has stood still along with a frozen reading of the same instrument is frozen too.
        sound["speed"] = speed.accepts(t_s, velocity, position.frozen and speed.still_s > STALE_AFTER_S)
        sound["yaw rate"] = rate.accepts(t_s, given.yaw_rate_dps, heading.frozen and rate.still_s > STALE_AFTER_S)
        unknown = {field: None for name, ok in sound.items() if not ok for field in _FIELDS[name]}
        return replace(given, **unknown) if unknown else given
