"""Where the two banks of a straight reach meet, which is a point on the horizon."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from navassist.common.arrays import Array

EDGE_BIAS_PX = 0.7
"""A network puts the water's edge about this far out all along a bank, which no number of frames averages away."""

_LEAST_POINTS = 24
# Lines flatter than this cross too gently to say where.
_LEAST_SLOPE = 0.012
# A point is on a line within so many pixels plus a share of its dip, since real banks are ragged.
_REACH_PX, _REACH_SHARE = 1.3, 0.03
# Each line needs the first share of the waterline, and the two together the second.
_LEAST_SHARE, _LEAST_JOINT_SHARE = 0.1, 0.5
# Each must run this share of the way from its near end to the meeting. On a bend, or before narrows, it turns off.
_LEAST_RUN = 0.6
# Water further than this beyond the meeting shows that it is not on the horizon.
_MOST_BEYOND_PX = 2.5
# Banks that seem parallel are so only to about this angle, and this share of the unseen stretch is further error.
_UNPARALLEL_RAD, _UNSEEN_ERROR = 0.015, 0.2
# Nor is any real reach straight and even to the horizon.
_LEAST_SIGMA_RAD = math.radians(0.15)


@dataclass(frozen=True, slots=True)
class Meeting:
    """Two lines `down = dip + slope * (starboard - across)`, on the plane one unit ahead of the camera."""

    across: float
    dip: float
    port_slope: float
    """Negative."""
    starboard_slope: float
    sigma_rad: float
    """How far from the horizon the meeting may lie, by the banks' shape and scatter."""

    @property
    def ray(self) -> Array:
        """Ahead, to starboard and down."""
        return np.array([1.0, self.across, self.dip])

    @property
    def bearing_rad(self) -> float:
        return math.atan(self.across)

    @property
    def slopes_rad(self) -> tuple[float, float]:
        """How steeply one would look down on the port and the starboard bank abeam, whatever the boat's heading."""
        stretch = math.hypot(1, self.across) / math.hypot(1, self.dip)
        return math.atan(-self.port_slope * stretch), math.atan(self.starboard_slope * stretch)

    @property
    def width(self) -> float:
        """From bank to bank if they are parallel, in camera heights."""
        return sum(1 / math.tan(slope_rad) for slope_rad in self.slopes_rad)

    @property
    def corner_rad(self) -> float:
        """The angle between the lines on the water, if the frame is truly level. 0 for parallel banks."""
        port, starboard = (
            math.atan2(self.dip - s * self.across, abs(s)) for s in (self.port_slope, self.starboard_slope)
        )
        return port + starboard


def meet_banks(rays: Array, pixel_rad: float) -> Meeting | None:
    """From a waterline's rays (N x 3, from port to starboard) in a frame that is roughly level; any pitch will do.

    None unless the waterline is two straight lines that run most of the way to each other. Moored boats and the
    mouths of junctions are passed over.
    """
    ahead, starboard, down = rays[rays[:, 0] > 0.2].T
    count = len(ahead)
    if count < _LEAST_POINTS:
        return None
    x, y = starboard / ahead, down / ahead
    top = float(y.min())
    tightness = (_REACH_PX * pixel_rad + _REACH_SHARE * (y - top)) ** -2
    terms = np.array([np.ones(count), x, y])

    first, second = _trials(count)
    slopes = (y[second] - y[first]) / (np.abs(x[second] - x[first]) + 1e-9)
    lines = np.array([y[first] - slopes * x[first], slopes, np.full(len(slopes), -1.0)]).T
    votes = _votes(lines, terms, tightness)
    sides = votes.sum(axis=1) * np.array([slopes < -_LEAST_SLOPE, slopes > _LEAST_SLOPE])
    if sides.max(axis=1).min() < _LEAST_SHARE * count / 2:
        return None

    weights = votes[sides.argmax(axis=1)]
    products = np.array([terms[0], x, y, x * x, x * y, y * y]).T
    for _ in range(3):
        (a0, b0, _), (a1, b1, _) = fits = [_line(*sums) for sums in ((weights * tightness) @ products).tolist()]
        if b0 > -_LEAST_SLOPE or b1 < _LEAST_SLOPE:
            return None
        across = (a0 - a1) / (b1 - b0)
        weights = _votes(np.array([[a0, b0, -1], [a1, b1, -1]]), terms, tightness) * [x < across, x > across]
    dip = a0 + b0 * across

    on = weights > 0.3
    port, starboard = y[on[0]].tolist(), y[on[1]].tolist()
    if min(len(port), len(starboard)) < _LEAST_SHARE * count or len(port + starboard) < _LEAST_JOINT_SHARE * count:
        return None
    # The second farthest point, since a line also crosses other things.
    unseen = port[-2] - dip, starboard[1] - dip
    if unseen[0] > (1 - _LEAST_RUN) * (port[0] - dip) or unseen[1] > (1 - _LEAST_RUN) * (starboard[-1] - dip):
        return None
    if dip - top > _MOST_BEYOND_PX * pixel_rad:
        return None
    height_over_width = b0 * b1 / (b0 - b1)
    shape_rad = math.hypot(_LEAST_SIGMA_RAD, _UNPARALLEL_RAD * height_over_width, _UNSEEN_ERROR * max(unseen))
    return Meeting(across, dip, b0, b1, math.hypot(shape_rad, fits[0][2], fits[1][2]))


@cache
def _trials(count: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Pairs of fixed places along the waterline, so that a frame always gives the same answer."""
    places = np.array([(start, start + gap) for gap in (2, 4, 7) for start in range(20 - gap)]).T
    first, second = ((places + 0.5) * count / 20).astype(np.intp)
    return first, second


def _votes(lines: Array, terms: Array, tightness: Array) -> Array:
    """For each line and point: 1 on the line, falling to 0 at the point's reach."""
    miss = lines @ terms
    return np.maximum(1 - miss * miss * tightness, 0)


def _line(total: float, x: float, y: float, xx: float, xy: float, yy: float) -> tuple[float, float, float]:
    """The intercept, slope and scatter of a least-squares line, from its weighted sums."""
    total += 1e-12
    xx, xy, yy = xx - x * x / total, xy - x * y / total, yy - y * y / total
    slope = xy / (xx + 1e-12)
    return (y - slope * x) / total, slope, math.sqrt(abs(yy - slope * xy) / total)
