"""Obstacles as upright prisms."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
import shapely

from navassist_sim.world.specs import Bridge, Buoy, Craft, MooredBoat, Obstacle, Post, Quay

if TYPE_CHECKING:
    from navassist_sim.world.world import World

DECK_THICKNESS_M = 1.0
_SIGN = {"port": -1.0, "starboard": 1.0}
_BOX = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
_HULL = (
    np.array([(-0.8, -1), (0.8, -1), (1, -0.5), (1, 0.3), (0.6, 0.75), (0, 1), (-0.6, 0.75), (-1, 0.3), (-1, -0.5)]) / 2
)
_ROUND = np.array([(math.cos(turn), math.sin(turn)) for turn in np.arange(16) * math.pi / 8]) / 2
# From the water up, each part's outline, width, length and top in metres.
_KAYAK = ((_ROUND, 0.65, 4.0, 0.22), (_ROUND, 0.48, 0.3, 0.72), (_ROUND, 0.18, 0.2, 0.95))
_SWIMMER = ((_ROUND, 0.5, 0.7, 0.05), (_ROUND, 0.18, 0.22, 0.26))


@dataclass(frozen=True, slots=True)
class Structure:
    """An outline raised between two heights above the water. All but quays are convex."""

    kind: Literal["quay", "deck", "pier", "hull", "cabin", "post", "buoy"]
    outline: shapely.Polygon
    bottom_m: float
    top_m: float
    material: str | None = None
    object_id: int = 0
    """Shared by the parts of one boat, post or buoy; 0 for what counts as shore."""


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


def _cabin_boat(pose: tuple[float, float, float], beam_m: float, length_m: float, height_m: float) -> list[Structure]:
    cabin = _placed(_BOX - (0, 0.2), pose, 0.7 * beam_m, 0.45 * length_m)
    return [
        Structure("hull", _placed(_HULL, pose, beam_m, length_m), 0, height_m),
        Structure("cabin", cabin, height_m, height_m + min(0.45 * beam_m, 2.2)),
    ]


def _moored(world: "World", boat: MooredBoat) -> list[Structure]:
    offset = _SIGN[boat.side] * (world.bank_m(boat.at_m, boat.side) - boat.beam_m / 2 - 0.15)
    return _cabin_boat(world.centreline.pose_at(boat.at_m, offset), boat.beam_m, boat.length_m, boat.height_m)


def _craft(world: "World", craft: Craft) -> list[Structure]:
    east, north, tangent = world.centreline.pose_at(craft.at_m, craft.offset_m)
    pose, scale = (east, north, tangent + math.radians(craft.heading_deg)), craft.scale
    if craft.shape == "boat":
        return _cabin_boat(pose, 1.9 * scale, 5 * scale, 0.6 * scale)
    parts: list[Structure] = []
    for unit, across_m, along_m, top_m in _KAYAK if craft.shape == "kayak" else _SWIMMER:
        outline = _placed(unit, pose, across_m * scale, along_m * scale)
        bottom_m = parts[-1].top_m if parts else 0
        parts.append(Structure("cabin" if parts else "hull", outline, bottom_m, top_m * scale, "plastic"))
    return parts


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
            return _moored(world, obstacle)
        case Craft():
            return _craft(world, obstacle)
        case _:
            return _pile(world, obstacle)
