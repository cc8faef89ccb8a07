"""The camera's pitch, roll, yaw and height, from a run and a weave along a straight reach.

The banks meet on the horizon, and the weave draws that point along it, which gives pitch and roll. The banks' slopes
then give the reach's width in camera heights, and the boat's place across it. Yaw is the heading at which that place
does not change. All are against the hull as it floats on average, so an IMU's bias does not enter.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.integrate import cumulative_trapezoid
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from navassist.calibration.clip import Clip
from navassist.calibration.finding import Finding, Found, Undetermined
from navassist.calibration.latency import find_latency
from navassist.calibration.series import jackknife, known_at, smoothed
from navassist.common.arrays import Array
from navassist.geometry.bank_meeting import EDGE_BIAS_PX, meet_banks
from navassist.geometry.camera import Camera, rotation

KEYS = ("pitch_deg", "roll_deg", "yaw_deg", "height_m", "latency_s")

_LEAST_FRAMES, _LEAST_S, _LEAST_SHARE = 24, 8.0, 0.3
_FIRST_ROLLS_DEG = (0, -5, 5, -10, 10, -17, 17)
_PASSES = 3
# Long enough to take out waves that no IMU told of, and short enough to leave the weave.
_WAVE_S = 0.9
_LEAST_WEAVE_RAD = math.radians(3)
# A camera whose roll is not found is taken to be level to about this, for the doubt in its pitch.
_UNKNOWN_ROLL_RAD = math.radians(3)
_LEAST_ROLL_SIGMA_RAD, _LEAST_YAW_SIGMA_RAD = math.radians(0.07), math.radians(0.4)
# A wet band or its mirror image puts the edge this far up or down a bank, all along it.
_EDGE_SIGMA_M = 0.02
_MOST_SIGMA_DEG = {"pitch_deg": 0.4, "roll_deg": 0.4, "yaw_deg": 2.0}
_MOST_HEIGHT_ERROR = 0.1
# The least that the horizon (in radians) and the width (as a share) are taken to scatter.
_LEAST_MISSES = (2e-4, 0.02)
_GAP_S = 2.0
_UNDER_WAY_MPS = 0.3
# More than a compass is likely to be out.
_MOST_CRAB_DEG = 8.0


@dataclass(frozen=True, slots=True)
class Mounting:
    """A finding for each of `KEYS`, and the frame that best shows them."""

    findings: dict[str, Finding]
    shown_s: float = 0.0
    hull_rad: tuple[float, float] = (0.0, 0.0)
    """The hull's pitch and roll in that frame, by the IMU."""


@dataclass(frozen=True, slots=True)
class _Track:
    """The frames whose banks meet, in the level frame of some trial mounting."""

    times_s: Array
    across: Array
    dip: Array
    port_rad: Array
    starboard_rad: Array
    sigma_rad: Array

    def calmed(self) -> "_Track":
        names = ("across", "dip", "port_rad", "starboard_rad")
        return replace(self, **{name: smoothed(self.times_s, getattr(self, name), _WAVE_S) for name in names})

    def distances(self, roll_rad: float = 0.0) -> tuple[Array, Array]:
        """To port and to starboard, in camera heights, if the camera has that much more roll."""
        turn_rad = roll_rad / np.hypot(1, self.across)
        port, starboard = 1 / np.tan(np.maximum([self.port_rad - turn_rad, self.starboard_rad + turn_rad], 1e-3))
        return port, starboard


def find_mounting(clip: Clip, camera: Camera, width: Found | None) -> Mounting:
    """`camera` says only which way up the lens is. `width` is the reach's, in metres."""
    hull_rad = np.zeros((len(clip.times_s), 2))
    camera = _first_guess(clip, camera)
    for _ in range(_PASSES):
        track = _follow(clip, camera, hull_rad)
        count = len(track.times_s)
        if count < max(_LEAST_FRAMES, _LEAST_SHARE * len(clip.times_s)) or np.ptp(track.times_s) < _LEAST_S:
            reason = (
                f"two straight banks meet in {count} of {len(clip.times_s)} frames: film a straight reach for a minute"
            )
            return Mounting(dict.fromkeys(KEYS, Undetermined(reason)))
        latency = find_latency(clip, track.times_s, np.arctan(track.across))
        # Telemetry that is out of step with the picture would add waves, not take them out.
        hull_rad = _rocking(clip, latency.value) if isinstance(latency, Found) else 0 * hull_rad
        calm = track.calmed()
        weaves = bool(np.std(np.arctan(calm.across)) > _LEAST_WEAVE_RAD)
        if not weaves and clip.channel_share < _LEAST_SHARE and not (clip.series("speed_mps") > _UNDER_WAY_MPS).any():
            reason = "the view may be of a corner, and not along a reach: run and weave along one"
            return Mounting(dict.fromkeys(KEYS, Undetermined(reason)))
        pitch_rad, roll_rad = _tilt(calm, np.ones(count, bool), weaves)
        yaw = _yaw(clip, track, calm, roll_rad, weaves)
        camera = _turned(camera, yaw.value if isinstance(yaw, Found) else 0.0, pitch_rad, roll_rad)

    findings = _angles(camera, calm, yaw, weaves, clip.pixel_rad)
    findings |= {"height_m": _height(calm, findings["roll_deg"], width), "latency_s": latency}
    # The stillest frame with the reach near the bow.
    shown_s = track.times_s[np.argmin(np.hypot(track.dip, track.port_rad - calm.port_rad) + np.abs(track.across) / 30)]
    return Mounting(findings, float(shown_s), tuple(hull_rad[clip.times_s.searchsorted(shown_s)]))


def _first_guess(clip: Clip, camera: Camera) -> Camera:
    """Both banks must slope down from where they meet, so the roll has to be roughly right from the start."""
    upright_deg, some = 90 * round(camera.roll_deg / 90), clip.waterlines[:: len(clip.waterlines) // 60 + 1]

    def meetings(trial: Camera) -> int:
        return sum(meet_banks(rays @ trial.level_from_camera().T, clip.pixel_rad) is not None for rays in some)

    rolls = ({"yaw_deg": 0.0, "pitch_deg": 5.0, "roll_deg": upright_deg + roll_deg} for roll_deg in _FIRST_ROLLS_DEG)
    return max((camera.model_copy(update=roll) for roll in rolls), key=meetings)


def _follow(clip: Clip, camera: Camera, hull_rad: Array) -> _Track:
    rows = [
        (t_s, meeting.across, meeting.dip, *meeting.slopes_rad, meeting.sigma_rad)
        for t_s, rays, hull in zip(clip.times_s, clip.waterlines, hull_rad, strict=True)
        if (meeting := meet_banks(rays @ camera.level_from_camera(*hull).T, clip.pixel_rad))
    ]
    return _Track(*np.reshape(rows, (-1, 6)).T)


def _rocking(clip: Clip, latency_s: float) -> Array:
    """The hull's pitch and roll about their means when each picture was taken, and 0 where the IMU does not say."""
    angles = []
    for field in ("pitch_deg", "roll_deg"):
        angle_rad = np.radians(known_at(clip.times_s - latency_s, clip.times_s, clip.series(field)))
        angles.append(np.nan_to_num(angle_rad - np.nanmean(angle_rad) if np.isfinite(angle_rad).any() else angle_rad))
    return np.column_stack(angles)


def _tilt(track: _Track, on: NDArray[np.bool_], weaves: bool) -> Array:
    """The further pitch and roll that put the meetings on the horizon, and keep the reach one width."""
    if not weaves:
        return np.array([-np.median(track.dip[on]), 0.0])

    def misses(tilt_rad: Array) -> Array:
        widths = np.log(sum(track.distances(tilt_rad[1])))[on]
        return np.array([(track.dip + tilt_rad[0] + tilt_rad[1] * track.across)[on], widths - widths.mean()])

    tilt_rad = -np.polyfit(track.across[on], track.dip[on], 1)[::-1]
    scales = np.maximum(1.48 * np.median(np.abs(misses(tilt_rad)), axis=1), _LEAST_MISSES)[:, None]
    return least_squares(lambda trial: (misses(trial) / scales).ravel(), tilt_rad, loss="soft_l1", x_scale=0.01).x


def _turned(camera: Camera, yaw_rad: float, pitch_rad: float, roll_rad: float) -> Camera:
    """The camera, turned further about the level frame's axes."""
    mounting = rotation(*np.radians([camera.yaw_deg, -(camera.pitch_deg or 0.0), camera.roll_deg]))
    turned = rotation(yaw_rad, -pitch_rad, roll_rad) @ mounting
    yaw_deg, up_deg, roll_deg = Rotation.from_matrix(turned).as_euler("ZYX", degrees=True).tolist()
    return camera.model_copy(update={"yaw_deg": yaw_deg, "pitch_deg": -up_deg, "roll_deg": roll_deg})


def _yaw(clip: Clip, track: _Track, calm: _Track, roll_rad: float, weaves: bool) -> Finding:
    """The further yaw, in radians. The boat crosses the reach at its speed times the sine of its true heading."""
    speeds_mps, crab_deg = clip.series("speed_mps"), clip.series("course_deg") - clip.series("heading_deg")
    under_way = speeds_mps > _UNDER_WAY_MPS
    if not weaves and under_way.mean() < 0.5:
        return Undetermined("the boat neither weaves nor has a speed in its telemetry, so it may be moored")
    if (known := under_way & np.isfinite(crab_deg)).any():
        mean_deg = np.angle(np.exp(1j * np.radians(crab_deg[known])).mean(), deg=True)
        if abs(mean_deg) > _MOST_CRAB_DEG:
            return Undetermined(
                f"heading and course differ by {abs(mean_deg):.0f} degrees, and crabbing looks like yaw"
            )

    heading_rad = smoothed(track.times_s, -np.arctan(track.across), _WAVE_S)
    port, starboard = calm.distances(roll_rad)
    crossed, ran = (cumulative_trapezoid(f(heading_rad), track.times_s, initial=0) for f in (np.sin, np.cos))
    # The boat may have done anything during a gap, so each stretch starts from a place of its own.
    stretch = np.cumsum(np.diff(track.times_s, prepend=track.times_s[0]) > _GAP_S)
    starts = stretch[:, None] == np.arange(stretch[-1] + 1)

    def estimate(on: NDArray[np.bool_], speed: float | None) -> float:
        # The sine's own term is the camera's swing about the pivot, and the hull's skid.
        terms, place = np.column_stack([crossed, ran, np.sin(heading_rad), starts])[on], (port - starboard)[on] / 2
        if speed is not None:
            terms, place = np.delete(terms, 2, axis=1), place - speed * crossed[on]
            terms[:, 0] = 0
        found = np.linalg.lstsq(terms, place)[0]
        return math.atan2(-found[1], speed or found[0])

    everything = np.ones(len(stretch), bool)
    if weaves:
        yaw_rad, sigma_rad = estimate(everything, None), jackknife(lambda on: estimate(on, None), len(stretch))
    else:
        # A steady run does not show the speed in camera heights, but hardly needs it. This spans 0.4 to 2.5 m.
        low, high = (estimate(everything, np.median(speeds_mps[under_way]) / height_m) for height_m in (0.4, 2.5))
        yaw_rad, sigma_rad = (low + high) / 2, np.abs(high - low) / 2
    return Found(yaw_rad, math.hypot(sigma_rad, _LEAST_YAW_SIGMA_RAD))


def _angles(camera: Camera, track: _Track, yaw: Finding, weaves: bool, pixel_rad: float) -> dict[str, Finding]:
    pitch_sigma_rad, roll_sigma_rad = jackknife(lambda on: _tilt(track, on, weaves), len(track.dip))
    roll_sigma_rad = math.hypot(roll_sigma_rad, _LEAST_ROLL_SIGMA_RAD) if weaves else _UNKNOWN_ROLL_RAD
    off_axis = np.mean(track.across) - math.radians(camera.yaw_deg)
    lasting_rad = EDGE_BIAS_PX * pixel_rad, np.median(track.sigma_rad) / 2, roll_sigma_rad * off_axis
    findings: dict[str, Finding] = {
        "pitch_deg": Found(camera.pitch_deg or 0.0, math.degrees(math.hypot(pitch_sigma_rad, *lasting_rad))),
        "roll_deg": Found(camera.roll_deg, math.degrees(roll_sigma_rad))
        if weaves
        else Undetermined("the boat does not weave: swing 15 to 20 degrees to each side, several times"),
        "yaw_deg": Found(camera.yaw_deg, math.degrees(yaw.sigma)) if isinstance(yaw, Found) else yaw,
    }
    for key, finding in findings.items():
        if isinstance(finding, Found) and finding.sigma > _MOST_SIGMA_DEG[key]:
            findings[key] = Undetermined(
                f"it is uncertain by {finding.sigma:.1f} degrees: weave for longer, or find a better reach"
            )
    return findings


def _height(track: _Track, roll: Finding, width: Found | None) -> Finding:
    if width is None:
        return Undetermined("give --reach-width, or measure it and give --camera-height")
    if not isinstance(roll, Found):
        return Undetermined("it needs the roll")
    widths = np.log(sum(track.distances()))
    rolled = [np.median(np.log(sum(track.distances(side * math.radians(roll.sigma)))) - widths) for side in (-1, 1)]
    # The width was measured at one place, so however much the reach varies is doubt, and does not average away.
    varies = 1.48 * np.median(np.abs(widths - np.median(widths)))
    if varies > _MOST_HEIGHT_ERROR:
        return Undetermined(f"the reach's width varies by {varies:.0%}: choose one with even, empty banks")
    error = math.hypot(varies, np.abs(rolled).max(), width.sigma / width.value)
    height_m = width.value / math.exp(np.median(widths))
    return Found(height_m, math.hypot(height_m * error, _EDGE_SIGMA_M))
