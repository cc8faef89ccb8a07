"""The shore round the boat, as points that gather evidence by an inverse sensor model in bearing and dip.

Each return of a scan becomes a point, and inherits from the old point within its gate. A confirmed point follows its
returns. A tentative one stays where it was first seen: what is really there comes down through the picture as the
boat's motion predicts, whereas a reflection keeps its place in the picture, and so leaves the gate.
"""

import math
from dataclasses import replace

import numpy as np

from navassist.common.arrays import Array, Mask, Places
from navassist.estimation.odometry import Motion
from navassist.geometry.hull import Outline
from navassist.geometry.pose import Pose
from navassist.mapping.points import CONFIRM_S, MAX_EVIDENCE_S, NO_POINTS, SUSPECT_S, Points
from navassist.mapping.scan import FARTHEST_M, SIGMAS, Scan
from navassist.mapping.water_map import MAX_DRIFT_M, WaterMap

MAX_POINTS = 300
"""Of those that are not in the present picture."""
_SMOOTHING_S = 0.25
# The gate's half-width, and how far odometry may misplace a point between frames.
_BEAM_RAD, _SLIP_M = 0.03, 0.1
# In water that was seen to be free, evidence grows by parallax, at between these shares of the time.
_SLOWEST, _FASTEST = 0.1, 0.45
# A miss counts this many times as much as a return.
_MISS = 1.5
# A first return has this evidence, which is not yet worth a mention.
_FIRST_S = 1e-3
# A sure detection starts with this much, so its second frame confirms it, wherever a reflection puts its foot.
_SURE_S = 0.4
# Returns on a point's bearing, within this ratio of its dip, give it evidence at this rate and up to this much.
_MISPLACED, _HINT, _HINTED_S = 3.5, 0.4, 0.17
# Out of view, a tentative point loses evidence at this rate. It counts for the bound as long as it is a suspect.
_FADING = 0.015
# Remembered points are thinned to this spacing at the hull, which doubles at the second distance.
_SPACING_M, _SPACING_DOUBLES_M = 0.1, 2.5
_ASTERN_M = 20.0


class ShoreMap:
    """What leaves the view is moved by odometry until it is far astern or too uncertain. Without odometry, nothing
    outlasts the view.
    """

    def __init__(self, hull: Outline) -> None:
        self._hull = hull
        self._points = NO_POINTS
        self._blocked_s = self._near_m = 0.0

    def update(self, motion: Motion, scan: Scan | None, water: WaterMap) -> Points:
        """All that is known now, confirmed or not."""
        old = self._points.carried(motion)
        if scan is None:
            self._points = self._lasting(old, np.ones(len(old), bool), motion) if motion.reckoned else NO_POINTS
            return self._points
        self._near_m = scan.camera_m.real + 1.15 * scan.near_m
        fresh, missed, in_view = _observe(old, scan, motion, water)
        kept = self._lasting(missed, in_view, motion)
        self._points = Points.joined(fresh, kept)
        too_near = self._too_near(scan, motion, motion.dt_s if len(old) else CONFIRM_S)
        known = Points.joined(self._points if motion.reckoned else fresh, too_near)
        return known[known.evidence_s > _FIRST_S] if motion.reckoned else known

    def _lasting(self, points: Points, in_view: Mask, motion: Motion) -> Points:
        """Those that are worth keeping without a return."""
        places_m, hull = points.places_m, self._hull
        ranges_m = np.abs(places_m)
        if not motion.reckoned:
            at = (in_view & (points.evidence_s > 0)).nonzero()[0]
            return points[at[_thinned(places_m[at], ranges_m[at], motion.pose)]]
        # What lies unseen under the bow is never forgotten, or a stop for it would be lifted by time alone.
        under_bow = (places_m.real > 0) & (places_m.real < self._near_m) & (np.abs(places_m.imag) < hull.radius_m)
        under_bow &= points.confirmed
        # What left the view near the horizon could be anywhere along its ray, even where the boat now is.
        sure = (points.drifts_m < MAX_DRIFT_M + 0.03 * ranges_m) & (np.abs(points.margins_m) < ranges_m + 1)
        keep = under_bow | (sure & (points.evidence_s > np.where(in_view, 0.0, SUSPECT_S)))
        # In open water, the nearest shore may be far astern.
        nearest_m = ranges_m.min(initial=math.inf, where=keep)
        keep &= places_m.real > -max(_ASTERN_M, 1.5 * nearest_m)
        if nearest_m < hull.radius_m:
            # What the hull has sailed into without stopping was not there.
            keep &= hull.depths_m(places_m) < _SLIP_M + SIGMAS * np.minimum(points.drifts_m, 0.1)
        at = keep.nonzero()[0]
        at = at[_thinned(places_m[at], ranges_m[at], motion.pose)]
        return replace(points, drifts_m=np.where(under_bow, points.drifts_m.clip(max=MAX_DRIFT_M), points.drifts_m))[at]

    def _too_near(self, scan: Scan, motion: Motion, dt_s: float) -> Points:
        """What runs out of the bottom of the picture, and is not on the map, may be anywhere up to the camera."""
        blocked_s, self._blocked_s = self._blocked_s, 0.0
        if not scan.blocked.any():
            return NO_POINTS
        rays = scan.rays[scan.blocked] * scan.facing
        local_m = self._points.places_m[self._points.confirmed] - scan.camera_m
        local_m = local_m[np.abs(local_m) < 1.6 * scan.near_m, None] * rays.conj()
        unexplained = ~((np.abs(local_m.imag) < 0.3) & (local_m.real > -0.3)).any(axis=0)
        if not unexplained.any():
            return NO_POINTS
        # To a boat that runs straight, real shore comes from afar. What has water beyond it is then a reflection.
        running = motion.reckoned and motion.present_velocity_mps.real > 0.3 and abs(motion.rate_rad_s) < 0.2
        self._blocked_s = blocked_s + dt_s * (scan.unranged[scan.blocked][unexplained].any() or not running)
        rays_m = rays[unexplained] * scan.near_m
        return Points.new(scan.camera_m + rays_m, -rays_m, self._blocked_s)


def _observe(old: Points, scan: Scan, motion: Motion, water: WaterMap) -> tuple[Points, Points, Mask]:
    """A point for each return; the old points that none replaces; and which of those are in view."""
    height_m, dt_s = scan.height_m, motion.dt_s
    edge = (scan.rays * (height_m / scan.ranges_m))[~scan.unranged]
    returns = np.concatenate([edge, scan.islands, scan.detections])
    order, speed_mps = np.arange(len(returns)), abs(motion.present_velocity_mps) * motion.reckoned
    detected = order >= len(returns) - len(scan.detections)
    if not len(old):
        # With nothing on the map, only what stands off the shore is in doubt, and the boat's way will test that.
        evidence_s = np.where((order >= len(edge)) & (speed_mps > 0.2), 2 * _FIRST_S, CONFIRM_S)
        return _on_rays(scan, returns, evidence_s), old, np.zeros(0, bool)

    local_m = (old.places_m - scan.camera_m) / scan.facing
    ranges_m, bearings = np.maximum(np.abs(local_m), 1e-3), np.angle(local_m)
    dips, confirmed = height_m / ranges_m, old.confirmed
    slip_m = _SLIP_M if motion.reckoned else 0.3 + 4 * dt_s
    gates = 3 * (scan.edge_sigma_rad + scan.tilt_sigma_rad) + slip_m * dips / ranges_m
    beams = np.maximum(_BEAM_RAD + 0.3 * dt_s * (not motion.reckoned), _SLIP_M / ranges_m)
    near = ((bearings + beams > scan.bearings[0]) & (bearings - beams < scan.bearings[-1])).nonzero()[0]
    across = ((np.angle(returns)[:, None] - bearings[near]) / beams[near]) ** 2
    nearer = (np.abs(returns)[:, None] - dips[near]) / gates[near]
    hits = (costs := across + nearer**2) < 1
    # When most of the picture has jumped, it is the tilt or the odometry that is wrong, and the picture is followed.
    steady = motion.reckoned and 3 * np.count_nonzero(hits[: len(edge)].any(axis=1)) > len(edge)
    if not steady:
        hits = (costs := across + nearer**2 / 9) < 1

    afloat = water.is_open(old.places_m) & motion.reckoned
    rates = np.where(afloat, (speed_mps * dips / ranges_m * CONFIRM_S / (1.5 * gates)).clip(_SLOWEST, _FASTEST), 1.0)
    evidence_s, blended = _FIRST_S + detected * min(0.8 * dt_s, SUSPECT_S / 1.5), returns
    if len(near):
        known = hits.any(axis=1)
        parents = near[np.where(hits, costs - 3 * old.evidence_s[near], math.inf).argmin(axis=1)]
        # Perception is trained not to detect reflections, so a detection needs no parallax.
        gains = np.maximum(np.where(confirmed, 1.0, rates)[parents], detected)
        evidence_s[known] = np.minimum(old.evidence_s[parents] + dt_s * gains, MAX_EVIDENCE_S)[known]
        if steady:
            inertia = known * np.where(confirmed[parents], math.exp(-dt_s / _SMOOTHING_S), 1.0)
            blended = returns + inertia * ((local_m * (dips / ranges_m))[parents] - returns)
    sure = len(returns) - len(scan.sure) + scan.sure.nonzero()[0]
    evidence_s[sure] = np.maximum(evidence_s[sure], _SURE_S)
    fresh = _on_rays(scan, blended, evidence_s)

    # A ray that is blocked, or ends at what may yet prove false, says nothing of the shore that it hides.
    unsure = (evidence_s < MAX_EVIDENCE_S) | (order >= len(edge))
    beside, ratios = across[unsure] < 1, np.abs(returns[unsure, None]) / dips[near]
    replaced, hidden, hinted = np.zeros((3, len(old)), bool)
    replaced[near], hidden[near] = hits.any(axis=0), (beside & (ratios > 1)).any(axis=0)
    # A thin thing's foot is often misplaced, up the thing or down its reflection, but its bearing is right.
    hinted[near] = (beside & (ratios < _MISPLACED) & (ratios > 1 / _MISPLACED)).any(axis=0)
    blocked = scan.blocked[scan.bearings.searchsorted(bearings).clip(max=len(scan.rays) - 1)]
    # The outermost rays count as out of view, or their points would be replaced just before they left it.
    in_view = (bearings > scan.bearings[1]) & (bearings < scan.bearings[-2])
    in_view &= (local_m / scan.axis).real > 1.15 * scan.near_m
    gains = np.where(in_view & ~((hidden | blocked) & confirmed), -_MISS * rates, -_FADING * ~confirmed)
    gains[afloat & hinted & (old.evidence_s < _HINTED_S)] = _HINT
    left = ~(replaced & in_view)
    return fresh, replace(old, evidence_s=old.evidence_s + dt_s * gains)[left], in_view[left]


def _on_rays(scan: Scan, returns: Places, evidence_s: Array) -> Points:
    """`returns` are rays whose lengths are their dips."""
    dips = np.maximum(np.abs(returns), 0.9 * scan.height_m / FARTHEST_M)
    rays, ranges_m = returns / dips, scan.height_m / dips
    along, margins_m = rays * scan.facing, scan.least_ranges_m(rays, dips) - ranges_m
    return Points(scan.camera_m + along * ranges_m, along * margins_m, np.zeros(len(dips)), evidence_s)


def _thinned(places_m: Places, ranges_m: Array, pose: Pose) -> np.ndarray:
    """The indices, in order, of the first place in each cell of a grid that coarsens with distance.

    The grid lies on the map. One that moved with the boat would in time bring any two neighbours into one cell.
    """
    levels = np.frexp(1 + ranges_m / _SPACING_DOUBLES_M)[1]
    cells = (pose.to_map(places_m) * np.ldexp(2 / _SPACING_M, -levels)).round()
    first = np.unique(cells + levels / 64, return_index=True)[1]
    if len(first) > MAX_POINTS:
        remoteness_m = ranges_m[first] - np.minimum(places_m.real[first], 0) / 2
        first = first[remoteness_m.argpartition(MAX_POINTS)[:MAX_POINTS]]
    return np.sort(first)
