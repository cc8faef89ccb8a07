"""The shore round the boat: what is in view, and what has left it."""

from collections.abc import Sequence

import numpy as np

from navassist.geometry.camera import Array
from navassist.geometry.shore import Bank
from navassist.guidance.odometry import Motion, Places, Pose
from navassist.guidance.scan import Scan
from navassist.safety.points import CONFIRM_S, NO_POINTS, SIGMAS, Points
from navassist.safety.presumed_bank import PresumedBank
from navassist.safety.water_map import MAX_DRIFT_M, WaterMap

MAX_POINTS = 300
"""Of those that are not in the present picture."""
_MAX_EVIDENCE_S = 1.4
# Remembered points are thinned to this spacing at the hull, which doubles at the second distance.
_SPACING_M, _SPACING_DOUBLES_M = 0.1, 2.5
_ASTERN_M = 20.0
_STEERING_DOUBT_M = 3.5
_SAME_BEARING_RAD = 0.05
# To a boat that is running straight, real shore comes from afar. What appears within this range is believed slowly.
_UNDER_WAY_MPS, _STRAIGHT_RAD_S = 0.3, 0.2
_SUDDEN_M, _SUDDEN_BELIEF = 9.0, 0.6


class ShoreMemory:
    """What is in view is replaced at each frame, or fades when water shows there. What leaves the view is moved by
    odometry until it is far astern or too uncertain. Without odometry, nothing outlasts the view.

    `astern_m` is from the camera to a little past the stern.
    """

    def __init__(self, astern_m: float) -> None:
        self._astern_m = astern_m
        self.water = WaterMap()
        self.points = NO_POINTS
        """All that is known now, confirmed or not."""
        self._seen = self._too_near = NO_POINTS
        self._presumed = PresumedBank(-1, astern_m), PresumedBank(1, astern_m)
        self._blocked_s = 0.0
        self._fresh = 0

    def to_steer_by(self) -> tuple[Places, Array]:
        """The places that have been seen long and well enough, and for each a certainty that grows to 1."""
        seen = Points.joined([self._too_near, self._seen])
        vague = np.abs(seen.doubts_m) > _STEERING_DOUBT_M
        vague[: len(self._too_near) + self._fresh] = False
        usable = (seen.evidence_s >= CONFIRM_S) & (seen.places_m.real > -self._astern_m) & ~vague
        return seen.places_m[usable], np.minimum(seen.evidence_s[usable] / _MAX_EVIDENCE_S, 1.0) ** 1.5

    def update(self, motion: Motion, scan: Scan | None, banks: Sequence[Bank | None] = (None, None)) -> None:
        """`banks` are the port and the starboard one that were fitted to the same picture as `scan`."""
        self.water.move(motion)
        old = self._seen.carried(motion)
        for presumed in self._presumed:
            presumed.move(motion)
        if scan is None:
            self._seen = known = old[_lasts(old) & motion.reckoned]
            self._too_near, self._fresh = NO_POINTS, 0
        else:
            least_m = scan.least_ranges_m(SIGMAS)
            self.water.add(scan, least_m)
            running = len(old) > 0 and _runs_straight(motion)
            fresh, kept = _merged(old, scan, least_m, motion, running)
            self._seen, self._fresh = Points.joined([fresh, kept]), len(fresh)
            self._too_near = self._unexplained(scan, kept, motion.dt_s if len(old) else CONFIRM_S, running)
            for presumed, bank in zip(self._presumed, banks, strict=True):
                presumed.look(bank, scan, self.water)
            known = self._seen if motion.reckoned else fresh
        self.points = Points.joined([known, self._too_near, *(presumed.points for presumed in self._presumed)])

    def _unexplained(self, scan: Scan, kept: Points, dt_s: float, running: bool) -> Points:
        """What runs out of the bottom of the picture, and is not in memory, may be anywhere up to the camera."""
        blocked_s, self._blocked_s = self._blocked_s, 0.0
        if not scan.blocked.any():
            return NO_POINTS
        rays = scan.rays[scan.blocked] * scan.facing
        local_m = kept.places_m[kept.evidence_s >= CONFIRM_S] - scan.camera_m
        local_m = local_m[np.abs(local_m) < 1.6 * scan.near_m, None] * rays.conj()
        unexplained = ~((np.abs(local_m.imag) < 0.3) & (local_m.real > -0.3)).any(axis=0)
        if not unexplained.any():
            return NO_POINTS
        # What has water beyond it, and did not come down through the picture, is more likely a reflection.
        tall = scan.unranged[scan.blocked][unexplained].any()
        self._blocked_s = blocked_s + dt_s * (tall or not running)
        rays = rays[unexplained]
        evidence_s = np.full(len(rays), self._blocked_s)
        return Points(scan.camera_m + rays * scan.near_m, -rays * scan.near_m, np.zeros(len(rays)), evidence_s)


def _runs_straight(motion: Motion) -> bool:
    under_way = motion.present_velocity_mps.real > _UNDER_WAY_MPS
    return motion.reckoned and under_way and abs(motion.rate_rad_s) < _STRAIGHT_RAD_S


def _merged(old: Points, scan: Scan, least_m: Array, motion: Motion, running: bool) -> tuple[Points, Points]:
    """The scan's points, with the evidence of the old ones that they replace; and the old ones that stay."""
    bearings, ranges_m = np.angle(scan.rays), scan.ranges_m
    local_m = (old.places_m - scan.camera_m) / scan.facing
    old_bearings, old_ranges_m = np.angle(local_m), np.maximum(np.abs(local_m), 1e-3)
    after = bearings.searchsorted(old_bearings)
    rays = np.array([np.maximum(after - 1, 0), np.minimum(after, len(bearings) - 1)])
    # Ranges are compared as dips, whose noise is the same near and far.
    old_dips = scan.height_m / old_ranges_m
    slack = (
        3 * (scan.edge_sigma_rad + scan.tilt_sigma_rad) + (0.15 if motion.reckoned else 0.6) * old_dips / old_ranges_m
    )
    nearer = scan.height_m / ranges_m[rays] - old_dips
    beside = np.abs(bearings[rays] - old_bearings) < _SAME_BEARING_RAD
    same = beside & (np.abs(nearer) < slack)
    # A post's reflection comes and goes, and makes its range jump about, so it is known by its bearing. Steady shore
    # does not vouch for what appears in front of it.
    akin = (
        beside & ~scan.islands[rays] & (nearer < old_dips) & ((nearer < 0) | (old.evidence_s < _MAX_EVIDENCE_S / 1.5))
    )
    # With nothing remembered there is no reason to doubt what is seen.
    evidence_s = np.full(len(bearings), 0.0 if len(old) else CONFIRM_S)
    np.maximum.at(evidence_s, rays.ravel(), ((same | akin) * old.evidence_s).ravel())
    gained_s, doubts_m = np.full(len(bearings), motion.dt_s), least_m - ranges_m
    if running and (new := (evidence_s < CONFIRM_S) & (ranges_m < _SUDDEN_M * scan.height_m)).any():
        gained_s[new] *= _SUDDEN_BELIEF
        # An island must stay where it was first seen until it counts. A patch of reflection moves along with the boat.
        held = same & (new & scan.islands)[rays]
        ranges_m[rays[held]] = old_ranges_m[held.nonzero()[1]]
    along = scan.rays * scan.facing
    evidence_s = np.minimum(evidence_s + gained_s, _MAX_EVIDENCE_S)
    fresh = Points(scan.camera_m + along * ranges_m, along * doubts_m, np.zeros(len(bearings)), evidence_s)

    # The outermost rays count as out of view, or their points would be replaced just before they left it.
    in_view = (after > 1) & (after < len(bearings) - 1) & ((local_m / scan.axis).real > 1.15 * scan.near_m)
    # A ray that is blocked, or ends at an island or at what may yet prove false, says nothing of what it hides.
    hidden = ((scan.islands | (evidence_s < _MAX_EVIDENCE_S))[rays] & (nearer > 0)) | scan.blocked[rays]
    replaced = same[0] | same[1]
    in_view &= replaced | ~(hidden[0] | hidden[1])
    if scan.blocked.any():
        fresh = fresh[~scan.unranged]
    old = Points(old.places_m, old.doubts_m, old.drifts_m, old.evidence_s - in_view * motion.dt_s)
    kept = np.flatnonzero(np.where(in_view, ~replaced & (old.evidence_s > 0), _lasts(old) & motion.reckoned))
    return fresh, old[kept[_thinned(old.places_m[kept], motion.pose)]]


def _lasts(points: Points) -> np.ndarray:
    """Which points are worth keeping out of view. Far shore may drift further, and still say something."""
    ranges_m = np.abs(points.places_m)
    steady = points.drifts_m < MAX_DRIFT_M + 0.03 * ranges_m
    # In open water, the nearest shore may be far astern.
    astern_m = max(_ASTERN_M, 1.5 * ranges_m.min(initial=np.inf))
    # It takes a little more evidence than confirms a point, as the very first frame is given that on trust.
    return steady & (points.evidence_s > CONFIRM_S + 0.15) & (points.places_m.real > -astern_m)


def _thinned(places_m: Places, pose: Pose) -> np.ndarray:
    """The indices, in order, of the first place in each cell of a grid that coarsens with distance.

    The grid lies on the map. One that moved with the boat would in time bring any two neighbours into one cell.
    """
    ranges_m = np.abs(places_m)
    levels = np.frexp(1 + ranges_m / _SPACING_DOUBLES_M)[1]
    cells = (pose.to_map(places_m) * np.ldexp(2 / _SPACING_M, -levels)).round()
    first = np.unique(cells + levels / 64, return_index=True)[1]
    if len(first) > MAX_POINTS:
        remoteness_m = ranges_m[first] - np.minimum(places_m.real[first], 0) / 2
        first = first[remoteness_m.argpartition(MAX_POINTS)[:MAX_POINTS]]
    return np.sort(first)
