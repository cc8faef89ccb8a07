"""Obstacles as upright prisms."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
import shapely

from navassist_sim.world.specs import Bridge, Buoy, MooredBoat, Obstacle, Post, Quay

if TYPE_CHECKING:
    from navassist_sim.world.world import World

DECK_THICKNESS_M = 1.0
_SIGN = {"port": -1.0, "starboard": 1.0}
_BOX = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
_HULL = (
    np.array([(-0.8, -1), (0.8, -1), (1, -0.5), (1, 0.3), (0.6, 0.75), (0, 1), (-0.6, 0.75), (-1, 0.3), (-1, -0.5)]) / 2
)
_ROUND = np.array([(math.cos(turn), math.sin(turn)) for turn in np.arange(16) * math.pi / 8]) / 2


@dataclass(frozen=True, slots=True)
class Structure:
    """An outline raised between two heights above the water. All but quays are convex."""

    kind: Literal["quay", "deck", "pier", "hull", "cabin", "post", "buoy"]
    outline: shapely.Polygon
    bottom_m: float
    top_m: float
    material: str | None = None


def _placed(unit: np.ndarray, pose: tuple[float, float, float], across_m: float, along_m: float) -> shapely.Polygon:
    east, north, heading = pose
    cos, sin = math.cos(heading), math.sin(heading)
    return shapely.Polygon(unit * (across_m, along_m) @ np.array([[cos, -sin], [sin, cos]]) + (east, north))


def _quay(world: "World", quay: Quay) -> Structure:
    """Reaches a little into the land, so that it always covers the bank."""
    face, back = [], []
    for along in np.linspace(quay.at_m, quay.at_m + quay.length_m, math.ceil(quay.length_m / 2) + 1):
        bank = world.bank_m(along, quay.side)
        face.append(world.centreline.pose_at(along, _SIGN[quay.side] * (bank - quay.jut_m))[:2])
        back.append(world.centreline.pose_at(along, _SIGN[quay.side] * (bank + 0.5))[:2])
    parts = shapely.get_parts(shapely.make_valid(shapely.Polygon(face + back[::-1])).buffer(0))
    return Structure("quay", max(parts, key=shapely.area).simplify(0.002), 0, quay.height_m, quay.material)


def _bridge(world: "World", bridge: Bridge) -> list[Structure]:
    line, at_m, under_m = world.centreline, bridge.at_m, bridge.clearance_m
    port, starboard = world.bank_m(at_m, "port"), world.bank_m(at_m, "starboard")
    deck = _placed(_BOX, line.pose_at(at_m, (starboard - port) / 2), port + starboard + 8, bridge.deck_width_m)
    piers = [(offset, bridge.pier_width_m) for offset in bridge.piers_m]
    abutments = [(-port - 2, 4.0), (starboard + 2, 4.0)]
    return [
        Structure("deck", deck, under_m, under_m + DECK_THICKNESS_M),
        *(
            Structure("pier", _placed(_BOX, line.pose_at(at_m, offset), width, bridge.deck_width_m), 0, under_m)
            for offset, width in piers + abutments
        ),
    ]


def _boat(world: "World", boat: MooredBoat) -> list[Structure]:
    offset = _SIGN[boat.side] * (world.bank_m(boat.at_m, boat.side) - boat.beam_m / 2 - 0.15)
    pose = world.centreline.pose_at(boat.at_m, offset)
    cabin = _placed(_BOX - (0, 0.2), pose, 0.7 * boat.beam_m, 0.45 * boat.length_m)
    return [
        Structure("hull", _placed(_HULL, pose, boat.beam_m, boat.length_m), 0, boat.height_m),
        Structure("cabin", cabin, boat.height_m, boat.height_m + min(0.45 * boat.beam_m, 2.2)),
    ]


def _pile(world: "World", pile: Post | Buoy) -> list[Structure]:
    pose, size = world.centreline.pose_at(pile.at_m, pile.offset_m), pile.diameter_m
    if isinstance(pile, Post) or pile.height_m < size:
        return [Structure(pile.kind, _placed(_ROUND, pose, size, size), 0, pile.height_m)]
    return [
        Structure("buoy", _placed(_ROUND, pose, size, size), 0, pile.height_m / 2),
        Structure("buoy", _placed(_ROUND, pose, size / 2, size / 2), pile.height_m / 2, pile.height_m),
    ]


def build(world: "World", obstacle: Obstacle) -> list[Structure]:
    """The parts of one obstacle, placed against the world's banks."""
    match obstacle:
        case Quay():
            return [_quay(world, obstacle)]
        case Bridge():
            return _bridge(world, obstacle)
        case MooredBoat():
            return _boat(world, obstacle)
        case _:
            return _pile(world, obstacle)
