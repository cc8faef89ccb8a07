"""Robust lines and arcs through a waterline.

A point on the water is its bearing and its dip, w = height / range. In those terms any line or circle is

    w = a cos(bearing) + b sin(bearing) + c / w            (c = 0 for a line)

which is linear in (a, b, c), and whose residual is an angle, as the picture's error is. A fit in metres would be ruled
by the farthest points, which are the worst.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from navassist.common.arrays import Array

MAX_CURVES = 4
MIN_POINTS = 10
MIN_RADIUS_M = 6.0
# Nearer than this many pixels to the horizon, an edge may be the horizon.
_MIN_DIP_PX = 2.0
# A point belongs to a curve within so many pixels plus a share of its range, since real banks are ragged.
_REACH_PX, _REACH_SHARE = 1.3, 0.04
# The bank abeam continues the near part of what is seen, so points count half at this range.
_HALF_WEIGHT_M = 35.0
# How much better an arc must fit than a line, as an F statistic.
_ARC_EVIDENCE = 5.0
# An arc can always match a line, and may span both banks, so its votes count for less.
_ARC_HANDICAP = 0.82
# The shape that lost may be wild, so it adds no more than this share of a distance to its deviation.
_MAX_SHAPE_ERROR = 0.1
# How much worse a curve may fit, in squared residuals, and still be taken as parallel to a better known one.
_PARALLEL_COST = 2.0
_REFITS = 3
_NEIGHBOURS = np.ones((1, 3), np.uint8)
_VOTERS = 110
# The first holds a curve straight.
_RIDGES = np.array([np.diag([1e-12, 1e-12, 1e30]), np.eye(3) * 1e-12])
_NEVER_SINGULAR = 1 + 1e-11 * np.eye(3)

# Trial curves pass through fixed places along the waterline, so that a frame always gives the same answer.
_PLACES = 26
_ENDS = np.array([(i, i + gap) for gap in (1, 2, 3, 5, 8, 13) for i in range(_PLACES - gap)]).T
_LINES = _ENDS.shape[1]
_ENDS = (np.hstack([_ENDS, _ENDS[:, _ENDS[1] - _ENDS[0] > 2]]) + 0.5) / _PLACES
_TRIALS = np.stack([_ENDS[0], _ENDS[1], _ENDS.mean(axis=0)])
_TRIAL_IS_ARC = np.arange(_TRIALS.shape[1]) >= _LINES


@dataclass(frozen=True, slots=True)
class Curve:
    """A line or arc on the water. Lengths are in camera heights."""

    abc: tuple[float, float, float]
    line_ab: tuple[float, float]
    """The best straight line through it."""
    members: NDArray[np.intp]
    """The indices of the points that lie on it."""
    distance_sigma: float
    """From the scatter of its points and the doubt between line and arc, without the camera's attitude."""

    @property
    def distance(self) -> float:
        """From the camera to its nearest point."""
        return _distance(*self.abc)

    @property
    def normal_rad(self) -> float:
        """The bearing of its nearest point."""
        return math.atan2(self.abc[1], self.abc[0])

    @property
    def curvature(self) -> float:
        """Positive when it bends round the camera, as the outer bank of a bend does."""
        a, b, c = self.abc
        return 2 * c / (math.sqrt(a * a + b * b + 4 * c) + 1e-12)


def fit_curves(bearing_rad: Array, dip: Array, pixel_rad: float, height_m: float) -> list[Curve]:
    """The few curves that explain most of a waterline, the best supported first. Posts and the like are left out."""
    usable = np.flatnonzero(dip > _MIN_DIP_PX * pixel_rad)
    if len(usable) < MIN_POINTS:
        return []
    w, cos, sin = dip[usable], np.cos(bearing_rad[usable]), np.sin(bearing_rad[usable])
    # The equation's terms, and then those of its gradient.
    terms = np.array([cos, sin, inverse := 1 / w, w, sin, -cos, inverse * inverse])
    reach = _REACH_PX * pixel_rad + _REACH_SHARE * w
    seeds = _vote(terms, reach, height_m)
    if not len(seeds):
        return []

    # Each seed is refitted twice over, as a line and as an arc, on the points that no better seed has claimed.
    miss, gradient = _residuals(seeds, terms)
    claims = miss * miss < reach * reach * gradient
    free = np.cumsum(claims, axis=0) - claims == 0
    nearness = _twice(free / (1 + (height_m / _HALF_WEIGHT_M / w) ** 2))
    residual = _twice(miss / np.sqrt(gradient))
    abc, normal, residual, cut = _refit(residual, _twice(gradient), terms, nearness, reach, pixel_rad)

    count = len(seeds)
    on_curve = (np.abs(residual) < cut) & (nearness > 0)
    tighter = _twice(np.minimum(cut[:count], cut[count:]))
    cost = np.minimum(residual * residual, tighter * tighter) * nearness
    gentle = _gentle(abc, height_m)
    curves = []
    for line, arc in enumerate(range(count, 2 * count)):
        gain = (cost[line] - cost[arc]).sum() / ((cost[arc] @ on_curve[arc]) + 1e-30)
        evidence = gain * _independent(residual[arc, on_curve[arc]]) / _ARC_EVIDENCE
        best = arc if gentle[arc] and evidence > 1 else line
        if np.count_nonzero(on := on_curve[best]) >= MIN_POINTS:
            scatter = residual[best, on]
            variance = max(scatter @ scatter / len(scatter), pixel_rad**2 / 12) * nearness[best] @ on
            sigma = _distance_sigma(abc[best], normal[best], variance / _independent(scatter))
            if gentle[arc]:
                straight, bent = _distance(*abc[line]), _distance(*abc[arc])
                sigma = math.hypot(sigma, min(abs(bent - straight) / 2, _MAX_SHAPE_ERROR * bent) / max(evidence, 1))
            curves.append(Curve(tuple(abc[best].tolist()), tuple(abc[line, :2].tolist()), usable[on], sigma))
    lead = min(curves, key=lambda curve: curve.distance_sigma / curve.distance, default=None)
    return [_alongside(lead, curve, terms, usable) for curve in curves if lead]


def _twice(rows: Array) -> Array:
    return np.concatenate([rows, rows])


def _alongside(lead: Curve, curve: Curve, terms: Array, usable: NDArray[np.intp]) -> Curve:
    """`curve` with the shape of `lead`, if that fits its points about as well as its own shape does.

    The inner bank of a bend shows too little of itself to be extended abeam, but the outer one shows the bend.
    """
    if curve.distance_sigma <= 2 * lead.distance_sigma:
        return curve
    terms = terms[:, usable.searchsorted(curve.members)]
    # Scaling (a, b, c) gives every parallel line or concentric circle.
    lead_dip = lead.abc @ terms[:3]
    abc = np.array(lead.abc) * (lead_dip @ terms[3] / (lead_dip @ lead_dip))
    miss, gradient = _residuals(np.array([curve.abc, abc]), terms)
    own, borrowed = (miss * miss / gradient).sum(axis=1)
    a, b, c = abc.tolist()
    if not borrowed < _PARALLEL_COST * own or a * a + b * b + 4 * c <= 0:
        return curve
    # The two shapes cannot be told apart, so what lies between them is doubt too.
    sigma = min(curve.distance_sigma, max(2 * lead.distance_sigma, abs(_distance(a, b, c) - curve.distance) / 2))
    return Curve((a, b, c), curve.line_ab, curve.members, sigma)


def _residuals(abc: np.ndarray, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each curve and point, the equation's miss and its squared gradient. Miss / |gradient| is an angle."""
    miss, along, across = abc @ terms[:3], abc[:, :2] @ terms[4:6], abc[:, 2:] @ terms[6:]
    miss -= terms[3]
    across += 1
    across *= across
    across += along * along
    across += 1e-12
    return miss, across


def _gentle(abc: np.ndarray, height_m: float) -> np.ndarray:
    """Whether a curve is wide enough to be a bank, with the camera well off its centre."""
    a, b, c = abc.T
    steepness = a * a + b * b
    return (steepness + 4 * c > (2 * c * MIN_RADIUS_M / height_m) ** 2) & (steepness > 2 * c)


def _vote(terms: Array, reach: Array, height_m: float) -> Array:
    """The trial curves that, taken in turn, pass closest to most of the points that are left."""
    (c0, c1, c2), (s0, s1, s2), (i0, i1, i2), (w0, w1, w2) = terms[:4, (_TRIALS * terms.shape[1]).astype(np.intp)]
    # Cramer's rule, since a library solver stops at the first trial whose points coincide.
    k0, k1, k2 = c1 * s2 - c2 * s1, c2 * s0 - c0 * s2, c0 * s1 - c1 * s0
    with np.errstate(all="ignore"):
        c = np.where(_TRIAL_IS_ARC, (k0 * w0 + k1 * w1 + k2 * w2) / (k0 * i0 + k1 * i1 + k2 * i2), 0.0)
        w0, w1 = w0 - c * i0, w1 - c * i1
        trials = np.array([(w0 * s1 - w1 * s0) / k2, (c0 * w1 - c1 * w0) / k2, c]).T
        trials = trials[_gentle(trials, height_m) & (np.abs(k2) > 1e-6)]

    stride = math.ceil(terms.shape[1] / _VOTERS)
    miss, gradient = _residuals(trials.astype(np.float32), terms[:, ::stride].astype(np.float32))
    gradient *= (reach[::stride] ** 2).astype(np.float32)
    miss *= miss
    votes = gradient / (gradient + 9 * miss)
    handicap = np.where(trials[:, 2] == 0, 1.0, _ARC_HANDICAP)
    left = np.ones(votes.shape[1], np.float32)
    winners: list[np.intp] = []
    while len(trials) and len(winners) < MAX_CURVES:
        best = (votes @ left * handicap).argmax()
        won = miss[best] < gradient[best]
        if left @ won * stride < MIN_POINTS:
            break
        winners.append(best)
        left[won] = 0
    return trials[winners]


def _refit(
    residual: Array, gradient: Array, terms: Array, nearness: Array, reach: Array, pixel_rad: float
) -> tuple[Array, ...]:
    """Reweighted least squares on all curves at once, from their seeds' residuals; the first half are held straight.

    The cut for outliers shrinks to each curve's own scatter, so a clean edge is fitted as finely as it allows.
    """
    products = (terms[:3, None] * terms[:4]).reshape(12, -1).T
    ridge, cut = _RIDGES.repeat(len(residual) // 2, axis=0), reach
    for _ in range(_REFITS):
        # A curve also crosses other things, at a point or two, and those must not lever it. So neighbours must agree.
        agreed = cv2.erode(np.maximum(1 - (residual / cut) ** 2, 0), _NEIGHBOURS)
        weight = agreed * agreed * nearness
        sums = ((weight / gradient) @ products).reshape(-1, 3, 4)
        normal = sums[:, :, :3] * _NEVER_SINGULAR + ridge
        abc = np.linalg.solve(normal, sums[:, :, 3:])[:, :, 0]
        miss, gradient = _residuals(abc, terms)
        residual = miss / np.sqrt(gradient)
        scatter = np.vecdot(weight, np.abs(residual)) / (weight.sum(axis=1) + 1e-30)
        cut = np.minimum(np.maximum(4.5 * scatter, pixel_rad)[:, None], reach)
    abc[: len(abc) // 2, 2] = 0
    return abc, normal, residual, cut


def _independent(residuals: Array) -> int:
    """How many independent samples a run of residuals is worth: neighbours share their error until it changes sign."""
    above = residuals > 0
    return max(int(np.count_nonzero(above[1:] != above[:-1])), 1)


def _distance(a: float, b: float, c: float) -> float:
    return 2 / (math.hypot(a, b) + math.sqrt(a * a + b * b + 4 * c) + 1e-12)


def _distance_sigma(abc: Array, normal: Array, variance: float) -> float:
    """Carries the variance of the residuals through the normal equations to the distance."""
    a, b, c = abc.tolist()
    distance = _distance(a, b, c)
    steepness, root = math.hypot(a, b) + 1e-12, math.sqrt(a * a + b * b + 4 * c) + 1e-12
    slope = np.array([a / steepness, b / steepness, distance]) * (distance / root)
    return math.sqrt(abs(variance * slope @ cv2.solve(normal, slope[:, None])[1][:, 0]))
