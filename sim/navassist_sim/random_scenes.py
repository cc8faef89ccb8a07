"""Worlds, cameras and poses drawn at random, for labelled sets."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from navassist.geometry.camera import Camera
from navassist_models import own_boats
from navassist_sim.render import Pose
from navassist_sim.world import Obstacle, Waterway, World
from navassist_sim.world.specs import Bridge, Buoy, Craft, CraftShape, Junction, MooredBoat, Post, Quay, Side

LENGTH_M = 300.0
_STEP_M = 2.5
_NEAREST_M = 0.3
_CRAFT: tuple[CraftShape, ...] = ("boat", "kayak", "kayak", "swimmer")


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def _side(rng: np.random.Generator) -> Side:
    return "port" if rng.random() < 0.5 else "starboard"


def random_waterway(rng: np.random.Generator) -> Waterway:
    """Straights and bends, with narrows, junctions and dead ends; or open water."""
    kind = rng.random()
    width_m = _log_uniform(rng, 170, 1200) if kind < 0.07 else _log_uniform(rng, *((8, 22) if kind < 0.5 else (4, 60)))
    count = round(LENGTH_M / _STEP_M)
    turns: list[float] = []
    bendy, heading_rad = rng.random() < 0.65 and kind >= 0.07, 0.0
    while len(turns) < count:
        turns += [0.0] * int(max(0, rng.uniform(-25, 110)) / _STEP_M if bendy else count)
        radius_m = max(25, 2.2 * width_m) * _log_uniform(rng, 1, 5)
        # Keeping within a right angle of the first heading stops the waterway from crossing itself.
        turn_rad = float(np.clip(heading_rad + rng.choice([-1, 1]) * rng.uniform(0.3, 1.7), -1.5, 1.5)) - heading_rad
        steps = int(min(abs(turn_rad) * radius_m, 130) / _STEP_M)
        turns += [math.copysign(_STEP_M / radius_m, turn_rad)] * steps
        heading_rad = sum(turns)
    headings = rng.uniform(0, math.tau) + np.cumsum([0.0, *turns[:count]])
    points = np.cumsum(_STEP_M * np.column_stack([np.sin(headings), np.cos(headings)]), axis=0)
    along_m, widths = np.arange(count + 1) * _STEP_M, np.full(count + 1, width_m)
    if rng.random() < 0.35:
        widths *= np.interp(along_m, np.sort(rng.uniform(0, LENGTH_M, 7)), rng.choice([1, 1, 0.55, 0.75, 1.2], 7))
    if rng.random() < 0.25:
        widths += rng.normal(0, rng.uniform(0.1, 0.5), count + 1)
    junctions = [
        Junction(
            at_m=rng.uniform(30, LENGTH_M - 30),
            side=_side(rng),
            angle_deg=rng.uniform(50, 130),
            width_m=max(3, width_m * rng.uniform(0.4, 1.1)),
        )
        for _ in range(rng.choice([0, 0, 0, 1, 2]) if kind >= 0.07 else 0)
    ]
    return Waterway(
        centreline_m=points.tolist(),
        width_m=np.maximum(widths, 3).tolist(),
        end="dead_end" if rng.random() < 0.2 else "open",
        junctions=junctions,
    )


def random_obstacles(rng: np.random.Generator, waterway: Waterway, materials: Sequence[str]) -> list[Obstacle]:
    """Some of each kind of obstacle, or none of it."""
    width_m = float(np.min(np.array(waterway.width_m)))

    def places(chance: float, most: int) -> list[float]:
        return rng.uniform(5, LENGTH_M - 5, rng.integers(1, most + 1) * (rng.random() < chance)).tolist()

    def offset() -> float:
        return float(np.clip(rng.normal(0, 0.35), -0.48, 0.48)) * width_m

    obstacles: list[Obstacle] = []
    material = str(rng.choice(materials))
    for at_m in places(0.45, 3):
        jut_m = max(0, rng.uniform(-0.2, 0.2)) * min(width_m, 20)
        length_m, height_m = rng.uniform(6, 70), _log_uniform(rng, 0.3, 4)
        obstacles.append(
            Quay(
                kind="quay",
                at_m=at_m,
                side=_side(rng),
                length_m=length_m,
                jut_m=jut_m,
                height_m=height_m,
                material=material,
            )
        )
    width_m -= 2 * max((quay.jut_m for quay in obstacles if isinstance(quay, Quay)), default=0)
    for at_m in places(0.35 * (width_m < 70), 2):
        piers = [[], [0.0], [-width_m / 5, width_m / 5], [-width_m / 4, width_m / 4]][rng.integers(4) * (width_m > 8)]
        clearance_m, deck_m, pier_m = rng.uniform((2, 2, 0.4), (6, 16, 1.6))
        obstacles.append(
            Bridge(
                kind="bridge",
                at_m=at_m,
                clearance_m=clearance_m,
                deck_width_m=deck_m,
                piers_m=piers,
                pier_width_m=pier_m,
            )
        )
    for at_m in places(0.4 * (width_m > 6), 7):
        beam_m = rng.uniform(1.2, min(5, width_m / 4))
        length_m, height_m = beam_m * rng.uniform(2.4, 5), beam_m * rng.uniform(0.2, 0.55)
        obstacles.append(
            MooredBoat(kind="boat", at_m=at_m, side=_side(rng), length_m=length_m, beam_m=beam_m, height_m=height_m)
        )
    for at_m in places(0.5 * (width_m > 6), 7):
        shape = _CRAFT[int(rng.integers(len(_CRAFT)))]
        heading_deg, scale = rng.choice([0, 180]) + rng.uniform(-1, 1) * rng.choice([15, 90]), rng.uniform(0.7, 1.3)
        obstacles.append(
            Craft(kind="craft", shape=shape, at_m=at_m, offset_m=0.7 * offset(), heading_deg=heading_deg, scale=scale)
        )
    for at_m in places(0.7, 40):
        diameter_m, height_m = _log_uniform(rng, 0.07, 0.45), rng.uniform(0.5, 3.5)
        obstacles.append(Post(kind="post", at_m=at_m, offset_m=offset(), diameter_m=diameter_m, height_m=height_m))
    for at_m in places(0.5, 12):
        diameter_m = _log_uniform(rng, 0.12, 1.1)
        height_m = diameter_m * rng.uniform(0.35, 2)
        obstacles.append(Buoy(kind="buoy", at_m=at_m, offset_m=offset(), diameter_m=diameter_m, height_m=height_m))
    return obstacles


def random_bank_shape(rng: np.random.Generator) -> dict[str, float]:
    """The keys of `banks` for upright, sloping or overhung ones."""
    return {
        "slope_deg": rng.uniform(25, 70) if rng.random() < 0.25 else 90,
        "overhang_m": rng.uniform(0.3, 1.4) if rng.random() < 0.15 else 0,
    }


def random_camera(rng: np.random.Generator, usual: bool) -> Camera:
    """A usual camera is near the reference rig or the low one; any other may be anything that a small boat carries."""
    if usual:
        rows, hfov_deg, height_m, pitch_deg = (320, 72.0, 1.0, 9) if rng.random() < 0.7 else (360, 110.0, 0.35, 5)
        return Camera(
            width=640,
            height=rows,
            hfov_deg=hfov_deg + rng.normal(0, 2),
            height_m=height_m * rng.uniform(0.85, 1.15),
            pitch_deg=pitch_deg + rng.normal(0, 1),
        )
    rows, hfov_deg = int(rng.choice([320, 360, 480])), rng.uniform(55, 120)
    bow: tuple[tuple[float, float], ...] = ()
    if rng.random() < 0.12:
        bow = tuple(map(tuple, (own_boats.bow(rng)[0] * (640, rows)).tolist()))
    return Camera(
        width=640,
        height=rows,
        hfov_deg=hfov_deg,
        distortion=(rng.uniform(-0.12, 0), 0.02, 0, 0) if rng.random() < 0.25 and hfov_deg < 100 else (),
        height_m=_log_uniform(rng, 0.25, 3),
        pitch_deg=rng.triangular(-8, 4, 25),
        roll_deg=rng.normal(0, 1.5),
        bow_outline_px=bow,
    )


def random_pose(rng: np.random.Generator, world: World, lane_keeping: bool) -> Pose:
    """A place on the water at least 0.3 m from any shore, with the hull rocked by waves."""
    while True:
        east_m, north_m, heading_rad = _in_lane(rng, world) if lane_keeping else _anywhere(rng, world)
        place = shapely.Point(east_m, north_m)
        if world.water.contains(place.buffer(_NEAREST_M, 2)):
            rocking = 1 if lane_keeping else 1.6
            return Pose(east_m, north_m, heading_rad, *np.radians(rng.normal(0, (rocking, 2 * rocking))).tolist())


def _in_lane(rng: np.random.Generator, world: World) -> tuple[float, float, float]:
    length_m = world.centreline.length_m
    along_m = length_m - rng.uniform(1, 60) if world.dead_end and rng.random() < 0.35 else rng.uniform(0, length_m)
    posts_m = [each.at_m for each in world.obstacles if isinstance(each, Post)]
    if posts_m and rng.random() < 0.6:
        along_m = max(0, rng.choice(posts_m) - rng.uniform(2, 16))
    east_m, north_m, tangent_rad = world.centreline.pose_at(along_m, rng.normal(0, 0.17) * world.width_m(along_m))
    return east_m, north_m, tangent_rad + rng.normal(0, rng.choice([0.07, 0.25]))


def _anywhere(rng: np.random.Generator, world: World) -> tuple[float, float, float]:
    kind, standing = rng.random(), [each.outline for each in world.structures if each.bottom_m == 0]
    if kind < 0.25 and standing:
        outline = standing[rng.integers(len(standing))]
        target = outline.exterior.interpolate(rng.random(), normalized=True)
        range_m, toward_rad = _log_uniform(rng, 0.4, 20), world.centreline.locate(target.x, target.y).tangent_rad
        toward_rad += rng.normal(0, 0.7)
        east_m, north_m = target.x - range_m * math.sin(toward_rad), target.y - range_m * math.cos(toward_rad)
        return east_m, north_m, toward_rad + rng.normal(0, 0.3)
    along_m, side = rng.uniform(0, world.centreline.length_m), _side(rng)
    sign, bank_m = 1 if side == "starboard" else -1, world.bank_m(along_m, side)
    if kind < 0.7:
        # Close to one bank: alongside it in either direction, or turned toward it.
        east_m, north_m, tangent_rad = world.centreline.pose_at(
            along_m, sign * (bank_m - _log_uniform(rng, _NEAREST_M, 8))
        )
        turn_rad = rng.normal(0.1, 0.25) if rng.random() < 0.5 else rng.uniform(0.3, math.pi / 2)
        return east_m, north_m, tangent_rad + sign * (turn_rad if rng.random() < 0.7 else math.pi - turn_rad)
    east_m, north_m, tangent_rad = world.centreline.pose_at(along_m, sign * rng.uniform(0, bank_m))
    return east_m, north_m, tangent_rad + (rng.normal(0, 0.35) if kind < 0.87 else rng.uniform(0, math.tau))
