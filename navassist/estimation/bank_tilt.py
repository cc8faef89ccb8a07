"""What the banks' meetings say of the camera over time: its lasting error in pitch, its roll, and sudden knocks."""

import math
import statistics
from collections import deque
from collections.abc import Sequence

from navassist.geometry.horizon import Meeting

_KEPT_SECONDS = 30
_CONFIRMING_SECONDS = 3
# Seconds whose banks are this much poorer than the better ones are left out.
_POORER = 1.6
_LEAST_SHIFT_RAD = math.radians(1.0)

# The distance to a bank wanders by this much in a second, as a share of itself.
_SWAY_SHARE = 0.035
_SLOPE_NOISE_RAD, _SLOPE_NOISE_SHARE = math.radians(0.1), 0.02
_LOST_AFTER_S = 2.0

_SLOPE_MEMORY_S, _DIRECTION_MEMORY_S, _WANDER_LOST_S = 0.7, 2.5, 10.0
_DOUBT_PER_CHANGE, _DOUBT_PER_SWING = 0.12, 0.3
_USUAL_WANDER_RAD, _MOST_WANDER_RAD = math.radians(0.2), math.radians(1.5)

_STEP_FRAMES = 4
_STEP_SIGMAS = 6.0
_SAME_BANKS = 0.25
_STEADY_BANKS_RAD = math.radians(0.3)
_LEAST_ROLL_STEP_RAD, _LEAST_YAW_STEP_RAD = math.radians(2.0), math.radians(4.0)
# Steep banks sway more, so a step in roll must also be this share of their slope.
_LEAST_ROLL_STEP_SHARE = 0.15


class PitchOffset:
    """How much further down the camera looks than expected: by the last half minute of banks."""

    def __init__(self) -> None:
        self._seconds: deque[tuple[float, float]] = deque(maxlen=_KEPT_SECONDS)
        self._second: list[tuple[float, float]] = []
        self._began_s = -math.inf
        self.value_rad = 0.0
        self.variance = math.inf
        self.seconds = 0
        """How many seconds of banks bear it out."""

    def add(self, t_s: float, offset_rad: float, sigma_rad: float, noise_variance: float) -> None:
        """One frame's offset, with the doubt of its banks and that of the hull's pitch at that moment."""
        if t_s - self._began_s >= 1:
            self._close_second(noise_variance)
            self._began_s = t_s
        self._second.append((offset_rad, sigma_rad))
        if not self._seconds:
            self.value_rad = statistics.fmean(offset for offset, _ in self._second)
            self.variance = sigma_rad**2 + noise_variance

    def _close_second(self, noise_variance: float) -> None:
        if not self._second:
            return
        offsets, sigmas = zip(*self._second, strict=True)
        self._seconds.append((statistics.fmean(offsets), statistics.fmean(sigmas)))
        self._second.clear()
        # When each of the latest seconds is far off on the same side, the camera has moved and the past is void.
        latest = list(self._seconds)[-_CONFIRMING_SECONDS:]
        shifts = [offset - self.value_rad for offset, _ in latest]
        least_rad = max(_LEAST_SHIFT_RAD, 3 * latest[-1][1], math.sqrt(noise_variance))
        if max(min(shifts), -max(shifts)) > least_rad:
            self._seconds = deque(latest, _KEPT_SECONDS)

        best_rad = sorted(sigma for _, sigma in self._seconds)[len(self._seconds) // 5]
        offsets, sigmas = zip(*(second for second in self._seconds if second[1] <= _POORER * best_rad), strict=True)
        self.seconds = len(offsets)
        # Waves cancel in a mean, but a median is safe from a stretch of odd banks. So: the mean of the middle half.
        outer = self.seconds // 4
        middle = sorted(offsets)[outer : self.seconds - outer]
        self.value_rad = statistics.fmean(middle)
        # A reach keeps its shape for minutes, so more frames of it do not lessen the doubt in that.
        banks_variance = statistics.median(sigmas) ** 2
        self.variance = banks_variance + max(noise_variance / 2, (middle[-1] - middle[0]) ** 2) / self.seconds


class Wander:
    """The banks of a straight reach keep their slopes and their direction. Lines that are fitted to a bend do not, and
    they meet below the horizon.
    """

    def __init__(self) -> None:
        self._t_s = -math.inf
        self._slope_rad = self._direction_rad = self.doubt_rad = 0.0

    def update(self, t_s: float, meeting: Meeting, turned_rad: float | None) -> float:
        """How far from the horizon that may put the meeting."""
        slope_rad, direction_rad = sum(meeting.slopes_rad), meeting.bearing_rad + (turned_rad or 0.0)
        dt_s, self._t_s = t_s - self._t_s, t_s
        if dt_s > _WANDER_LOST_S:
            self._slope_rad, self._direction_rad = slope_rad, direction_rad
            return self.doubt_rad
        change, swing_rad = slope_rad / self._slope_rad - 1, direction_rad - self._direction_rad
        self._slope_rad *= 1 + change * min(dt_s / _SLOPE_MEMORY_S, 1.0)
        self._direction_rad += swing_rad * min(dt_s / _DIRECTION_MEMORY_S, 1.0)
        doubt_rad = _DOUBT_PER_CHANGE * abs(change) + _DOUBT_PER_SWING * abs(swing_rad) * (turned_rad is not None)
        doubt_rad = min(max(doubt_rad - _USUAL_WANDER_RAD, 0.0), _MOST_WANDER_RAD)
        self.doubt_rad += (doubt_rad - self.doubt_rad) * min(dt_s / _SLOPE_MEMORY_S, 1.0)
        return self.doubt_rad


class RollFollower:
    """Roll steepens one bank's slope and flattens the other's at once, while the boat's sway changes them slowly."""

    def __init__(self) -> None:
        self._t_s = -math.inf
        # Half the difference of the slopes is the roll plus this lean, which comes of being nearer to one bank.
        self._lean_rad = self._lean_variance = 0.0
        self._mean_rad = 0.0

    def update(self, t_s: float, meeting: Meeting, roll_variance: float) -> tuple[float, float] | None:
        """The roll that the meeting's frame leaves out, and its variance. None while the banks are new."""
        port_rad, starboard_rad = meeting.slopes_rad
        half_rad, mean_rad = (port_rad - starboard_rad) / 2, (port_rad + starboard_rad) / 2
        dt_s, self._t_s = t_s - self._t_s, t_s
        # Roll leaves the mean slope alone, so a change in that is another bank, such as a row of moored boats.
        change_rad, self._mean_rad = mean_rad - self._mean_rad, mean_rad
        noise_variance = _SLOPE_NOISE_RAD**2 + (_SLOPE_NOISE_SHARE * mean_rad) ** 2
        if dt_s > _LOST_AFTER_S:
            self._lean_rad, self._lean_variance = half_rad, roll_variance + noise_variance
            return None
        self._lean_variance += (_SWAY_SHARE * mean_rad) ** 2 * dt_s + max(change_rad**2 - 4 * noise_variance, 0)
        miss_rad, doubt = half_rad - self._lean_rad, self._lean_variance + noise_variance
        # A roll lasts about half a second, so the frames within it count as one.
        gain = self._lean_variance / (doubt + roll_variance * max(0.5 / max(dt_s, 1e-3), 1))
        self._lean_rad += gain * miss_rad
        self._lean_variance *= 1 - gain
        share = roll_variance / (roll_variance + doubt)
        return share * miss_rad, share * doubt


class StepFinder:
    """Sums the sudden steps in roll and yaw that the IMU did not feel. Sway and bends only ever come gradually."""

    def __init__(self) -> None:
        self._frames: deque[tuple[float, ...]] = deque(maxlen=2 * _STEP_FRAMES)
        self.roll_rad = self.yaw_rad = 0.0

    def add(
        self, t_s: float, meeting: Meeting, turned_rad: float | None, roll_variance: float, wander_rad: float
    ) -> bool:
        """Whether this frame completes a step. `turned_rad` is how far the gyro has turned in all."""
        frames = self._frames
        port_rad, starboard_rad = meeting.slopes_rad
        turned_rad = math.nan if turned_rad is None else turned_rad
        lean_rad, mean_rad = (port_rad - starboard_rad) / 2, (port_rad + starboard_rad) / 2
        frames.append(
            (t_s, lean_rad, mean_rad, meeting.bearing_rad + turned_rad, turned_rad, roll_variance, wander_rad)
        )
        if len(frames) < 2 * _STEP_FRAMES or t_s - frames[0][0] > _LOST_AFTER_S:
            return False
        _, leans, means, directions, turns, variances, wanders = zip(*frames, strict=True)
        # On a bend, the lines jump from one stretch of bank to another.
        if wanders[0] > _STEADY_BANKS_RAD:
            return False
        # Waves that no IMU takes out look like a step when frames are missed, or when the IMU comes back.
        roll_rad = _step(
            leans, max(_LEAST_ROLL_STEP_RAD, _LEAST_ROLL_STEP_SHARE * mean_rad, 4 * math.sqrt(max(variances)))
        )
        yaw_rad = -_step(directions, _LEAST_YAW_STEP_RAD)
        # A knock leaves the mean slope alone, where another bank does not. And a step may be the gyro's own.
        other_bank_rad = abs(_rise(means))
        if other_bank_rad > _SAME_BANKS * min(abs(roll_rad), mean_rad):
            roll_rad = 0.0
        gyro_rad = abs(turns[_STEP_FRAMES] - turns[_STEP_FRAMES - 1])
        if other_bank_rad > _SAME_BANKS * mean_rad / 2 or gyro_rad > abs(yaw_rad) / 2:
            yaw_rad = 0.0
        if roll_rad or yaw_rad:
            frames.clear()
            # A camera that is put back leaves a remainder that is only noise.
            self.roll_rad = _beyond(self.roll_rad + roll_rad, _LEAST_ROLL_STEP_RAD)
            self.yaw_rad = _beyond(self.yaw_rad + yaw_rad, _LEAST_YAW_STEP_RAD)
        return bool(roll_rad or yaw_rad)


def _rise(values: Sequence[float]) -> float:
    """From the first half to the second."""
    return (sum(values[_STEP_FRAMES:]) - sum(values[:_STEP_FRAMES])) / _STEP_FRAMES


def _step(values: Sequence[float], least: float) -> float:
    """The rise, if it is large and each half is flatter than a ramp or a wave would be; else 0."""
    if not abs(rise := _rise(values)) > least:
        return 0.0
    variance = statistics.pvariance(values[:_STEP_FRAMES]) + statistics.pvariance(values[_STEP_FRAMES:])
    return rise if rise**2 > _STEP_SIGMAS**2 * variance / 2 else 0.0


def _beyond(angle_rad: float, least_rad: float) -> float:
    return angle_rad if abs(angle_rad) > least_rad else 0.0
