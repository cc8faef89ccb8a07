"""The boat's own motion between frames, from whatever telemetry there is."""

import cmath
import math
from collections import deque
from dataclasses import dataclass

from navassist.common.arrays import Place
from navassist.estimation.fixes import FixFollower
from navassist.estimation.visual_odometry import VisualMotion
from navassist.frame import Telemetry
from navassist.geometry.pose import Pose
from navassist.settings import Settings
from navassist.vessel import Vessel

# The gyro is smooth but drifts, and the compass is noisy but does not: the heading follows the compass this slowly.
COMPASS_LAG_S = 1.5
VELOCITY_LAG_S = 1.5
PRESENT_LAG_S = 0.45
# A boat's velocity in its own frame changes slowly, so it outlasts a short loss of GNSS.
VELOCITY_KEEPS_S = 10.0
# One from the picture outlasts frames that cannot be followed, and blind ones, for these times.
_SEEN_KEEPS_S = (2.0, 0.35)
# A speed from the picture is used if its deviation is under the first of these, plus this share of it.
_SEEN_MPS, _SEEN_SHARE = 0.3, 0.3
TURN_KEEPS_S = 1.0
# How fast the place goes astray: with a set that nothing measures, with fixes alone, and for each second without GNSS.
_SET_MPS, _FIXES_ALONE_MPS, _COASTING_MPS2 = 0.12, 0.03, 0.03
_UNKNOWN_TURN_RAD_S = math.radians(5)
# Nothing shows a compass's bias, so one that jitters more than usual is taken to be this much more biased.
_BIAS_PER_JITTER = 2.0


@dataclass(frozen=True, slots=True)
class Motion:
    """How the hull moved since the last frame."""

    dt_s: float
    turn_rad: float
    shift_m: complex
    """In the hull's frame as it was."""
    velocity_mps: complex
    """Over the ground and smoothed, in the hull's frame. It is the pivot's, so its sideways part is the set alone."""
    present_velocity_mps: complex
    """The same, less smoothed."""
    rate_rad_s: float
    turn_measured: bool
    """If not, the turn is taken to go on for a moment, and then as zero."""
    speed_measured: bool
    """Or stated. If not, the boat is taken to make its cruising speed."""
    looming_s: float
    """The time to contact with the land dead ahead, by how it grows in the picture."""
    sway_measured: bool
    """If not, the sideways velocity is the last that was measured, or zero."""
    reckoned: bool
    """Whether the motion is known well enough to remember things by."""
    drift_m: float
    turn_sigma_rad: float
    """What this step adds to the deviations of the place and the heading."""
    pose: Pose
    """It stands still while nothing is remembered."""
    exposure: Pose
    """The hull as it was when the latest picture was taken, in its frame as it is now."""

    @property
    def back(self) -> complex:
        """Turns a fixed direction from the hull's frame as it was into the frame as it is."""
        return cmath.rect(1.0, -self.turn_rad)

    def carry(self, places: Place) -> Place:
        """Fixed places, from the hull's frame as it was into the frame as it is."""
        return (places - self.shift_m) * self.back


class Odometry:
    """Turns each frame's telemetry into the motion since the last."""

    def __init__(self, vessel: Vessel, latency_s: float = 0.0, settings: Settings | None = None) -> None:
        self._latency_s, self._pivot_m, self._settings = latency_s, vessel.pivot_m, settings or Settings()
        self._cruise_mps = self._settings.cruise_speed_mps or vessel.cruise_speed_mps
        self._recent: deque[tuple[float, float, complex, float]] = deque()
        self._camera_m, self._follower = complex(*vessel.camera_m), FixFollower()
        self._pose = Pose()
        self._t_s: float | None = None
        self._gyro_rad_s: float | None = None
        self._heading_rad: float | None = None
        self._compass_miss_rad = self._jitter_rad = self._rate_rad_s = 0.0
        self._velocity_mps = self._present_mps = 0j
        self._fixes = 0
        self._speed_at_s = self._sway_at_s = self._turn_at_s = self._seen_at_s = self._sure_at_s = -math.inf
        self.has_turn = self.has_speed = False
        """Whether telemetry gives them."""

    def update(
        self, t_s: float, telemetry: Telemetry, visual: VisualMotion | None = None, *, blind: bool = False
    ) -> Motion:
        """`visual` stands in for what the telemetry lacks."""
        if self._t_s is None and telemetry.heading_deg is not None:
            self._pose = Pose(0j, cmath.rect(1.0, math.radians(telemetry.heading_deg)))
        dt_s = 0.0 if self._t_s is None else max(t_s - self._t_s, 0.0)
        self._t_s = t_s
        turn_rad = self._turn_rad(t_s, dt_s, telemetry)
        self.has_turn = self._turn_at_s == t_s
        if visual and not self.has_turn:
            self._rate_rad_s, self._turn_at_s, self._heading_rad = visual.turn_rad / visual.dt_s, t_s, None
            turn_rad = self._rate_rad_s * dt_s
        turn_measured, turn_known = self._turn_at_s == t_s, t_s - self._turn_at_s <= TURN_KEEPS_S
        skid_mps = -1j * self._pivot_m * turn_rad / dt_s if dt_s else 0j
        bow = None if self._heading_rad is None else cmath.rect(1.0, self._heading_rad)

        logged_mps = self._logged_velocity_mps(t_s, telemetry, bow, skid_mps)
        by_gnss = logged_mps if self._sway_at_s == t_s else None
        fixed_mps, pull_m = self._follower.update(t_s, dt_s, telemetry, bow, by_gnss)
        if by_gnss is None and fixed_mps is not None:
            logged_mps, self._speed_at_s, self._sway_at_s = fixed_mps, t_s, t_s
        self.has_speed = logged_mps is not None
        if logged_mps is None and visual:
            logged_mps = self._seen_velocity_mps(t_s, visual)
        speed_measured = t_s - self._speed_at_s <= VELOCITY_KEEPS_S or t_s - self._seen_at_s <= _SEEN_KEEPS_S[blind]
        velocity_mps = self._smooth(dt_s, logged_mps, skid_mps, speed_measured)
        shift_m = velocity_mps * dt_s * cmath.rect(1.0, turn_rad / 2) + pull_m

        coasted_s = t_s - self._sway_at_s
        # Over a long gap between frames the boat may have done anything.
        reckoned = speed_measured and turn_known and dt_s <= 2 * TURN_KEEPS_S
        if reckoned:
            self._pose = Pose(self._pose.to_map(shift_m), self._pose.bow * cmath.rect(1.0, turn_rad))
        drift_mps = self._settings.drift_mps * (1 if self._follower.holds else 2)
        drift_mps += min(_COASTING_MPS2 * coasted_s, _SET_MPS) + _FIXES_ALONE_MPS * (by_gnss is None)
        askew_rad = max(math.radians(self._settings.heading_noise_deg), _BIAS_PER_JITTER * self._jitter_rad)
        return Motion(
            dt_s=dt_s,
            turn_rad=turn_rad,
            shift_m=shift_m,
            velocity_mps=self._velocity_mps,
            present_velocity_mps=self._present_mps,
            rate_rad_s=self._rate_rad_s,
            turn_measured=turn_measured,
            speed_measured=speed_measured,
            looming_s=visual.contact_s if visual else math.inf,
            sway_measured=coasted_s <= VELOCITY_KEEPS_S,
            reckoned=reckoned,
            drift_m=math.hypot(drift_mps * dt_s, askew_rad * abs(shift_m)) if reckoned else math.inf,
            turn_sigma_rad=0.0 if turn_measured else _UNKNOWN_TURN_RAD_S * dt_s,
            pose=self._pose,
            exposure=self._exposure(t_s, dt_s, shift_m, turn_rad),
        )

    def _exposure(self, now_s: float, dt_s: float, shift_m: complex, turn_rad: float) -> Pose:
        taken_s, place_m, bow = now_s - self._latency_s, 0j, 1 + 0j
        self._recent.append((now_s, dt_s, shift_m, turn_rad))
        while self._recent and self._recent[0][0] <= taken_s:
            self._recent.popleft()
        for t_s, dt_s, shift_m, turn_rad in self._recent:
            share = 1.0 if t_s - taken_s >= dt_s else (t_s - taken_s) / dt_s
            back = cmath.rect(1.0, -turn_rad * share)
            place_m, bow = (place_m - shift_m * share) * back, bow * back
        return Pose(place_m, bow)

    def _turn_rad(self, t_s: float, dt_s: float, telemetry: Telemetry) -> float:
        gyro = None if telemetry.yaw_rate_dps is None else math.radians(telemetry.yaw_rate_dps)
        compass = None if telemetry.heading_deg is None else math.radians(telemetry.heading_deg)
        before, self._gyro_rad_s = self._gyro_rad_s, gyro
        if t_s - self._turn_at_s > TURN_KEEPS_S and gyro is None:
            self._heading_rad, self._rate_rad_s = None, 0.0
        turn = (self._rate_rad_s if gyro is None else (gyro + (gyro if before is None else before)) / 2) * dt_s
        if compass is not None and self._heading_rad is not None:
            miss_rad = math.remainder(compass - self._heading_rad - turn, math.tau)
            if gyro is not None:
                jitter_rad = min(abs(miss_rad - self._compass_miss_rad), 0.1)
                self._jitter_rad += (jitter_rad - self._jitter_rad) * min(dt_s / COMPASS_LAG_S, 1.0)
            self._compass_miss_rad = miss_rad
            turn += miss_rad if gyro is None else miss_rad * -math.expm1(-dt_s / COMPASS_LAG_S)
        if self._heading_rad is None:
            self._heading_rad = compass
        else:
            self._heading_rad += turn
        if gyro is not None or compass is not None:
            self._turn_at_s = t_s
        if gyro is not None:
            self._rate_rad_s = gyro
        elif dt_s:
            self._rate_rad_s += (turn / dt_s - self._rate_rad_s) * -math.expm1(-dt_s / PRESENT_LAG_S)
        return turn

    def _logged_velocity_mps(
        self, t_s: float, telemetry: Telemetry, bow: complex | None, skid_mps: complex
    ) -> complex | None:
        """The centre's, in the hull's frame."""
        speed_mps = telemetry.speed_mps
        if speed_mps is None and t_s - self._sway_at_s > VELOCITY_KEEPS_S:
            speed_mps = self._settings.stated_speed_mps
        if speed_mps is None:
            return None
        self._speed_at_s = t_s
        if bow is None or (telemetry.course_deg is None and speed_mps) or telemetry.speed_mps is None:
            return complex(speed_mps, self._velocity_mps.imag) + skid_mps
        self._sway_at_s = t_s
        return cmath.rect(speed_mps, math.radians(telemetry.course_deg or 0.0)) / bow

    def _seen_velocity_mps(self, t_s: float, visual: VisualMotion) -> complex | None:
        """The centre's, if two pairs of pictures in a row are sure of it."""
        was_sure = self._sure_at_s > t_s - 1.5 * visual.dt_s
        if not visual.speed_sigma_mps < _SEEN_MPS + _SEEN_SHARE * abs(visual.velocity_mps):
            return None
        self._sure_at_s, self._seen_at_s = t_s, t_s if was_sure else self._seen_at_s
        return visual.velocity_mps - 1j * self._rate_rad_s * self._camera_m if was_sure else None

    def _smooth(self, dt_s: float, logged_mps: complex | None, skid_mps: complex, known: bool) -> complex:
        """Updates the pivot's two velocities, and gives the centre's for this step."""
        if logged_mps is None:
            if not known:
                self._velocity_mps = self._present_mps = complex(self._cruise_mps, self._velocity_mps.imag)
                self._fixes = 0
            return complex(self._present_mps.real, self._velocity_mps.imag) + skid_mps
        self._fixes += 1
        slow, quick = (max(-math.expm1(-dt_s / lag_s), 1 / self._fixes) for lag_s in (VELOCITY_LAG_S, PRESENT_LAG_S))
        self._velocity_mps += (logged_mps - skid_mps - self._velocity_mps) * slow
        self._present_mps += (logged_mps - skid_mps - self._present_mps) * quick
        return logged_mps
