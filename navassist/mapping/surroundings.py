"""All that is known round the boat, as a range on each bearing, for those who avoid obstacles by it."""

import math
from dataclasses import dataclass

import numpy as np

from navassist.common.arrays import Array
from navassist.mapping.scan import SIGMAS
from navassist.mapping.world import World

SECTORS = 72
SECTOR_RAD = math.tau / SECTORS
SECTOR_WAYS = np.exp(1j * SECTOR_RAD * np.arange(SECTORS))
_MARCH_M = np.arange(0.0, 24.0, 0.25)
# Remembered points lie about this far apart, so each stands for that much shore.
_POINT_RADIUS_M = 0.1


@dataclass(frozen=True, slots=True)
class Surroundings:
    """Ranges from the hull's centre in 72 sectors of 5 degrees, clockwise. The first is centred on the bow."""

    shore_m: Array
    """The lower bound of the range to the nearest seen, remembered or presumed shore. Infinite where none is known."""
    seen_m: Array
    """How far out the water has been seen, up to 24 m. Past that, a sector with no shore is unknown, not clear."""


UNKNOWN = Surroundings(np.full(SECTORS, math.inf), np.zeros(SECTORS))


def survey(world: World) -> Surroundings:
    points = world.points[world.points.credited]
    places_m = np.concatenate([points.places_m, points.places_m + points.margins_m])
    ranges_m = np.abs(places_m)
    least_m = np.maximum(ranges_m - SIGMAS * np.tile(points.drifts_m, 2), 0.0)
    ways = SECTOR_WAYS[:, None]
    within = np.abs(np.angle(places_m / ways)) <= SECTOR_RAD / 2 + np.arctan2(_POINT_RADIUS_M, ranges_m)
    shore_m = np.where(within, least_m, math.inf).min(axis=1, initial=math.inf)

    # The water under and just round the hull is never in the picture.
    out_m = world.hull.radius_m + 1 + _MARCH_M
    seen = world.water.is_free(ways * out_m)
    steps = np.where(seen.all(axis=1), len(out_m), seen.argmin(axis=1))
    return Surroundings(shore_m, np.where(steps > 0, np.minimum(out_m[steps - 1], 24.0), 0.0))
