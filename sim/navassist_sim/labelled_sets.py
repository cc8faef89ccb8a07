"""Writing rendered pictures with exact labels, as a folder that training reads."""

import csv
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from navassist.common.errors import InputError
from navassist.common.outputs import require_unused
from navassist.common.pictures import write_picture
from navassist.geometry.camera import Camera
from navassist_models import materials
from navassist_models.labelled.horizons import HorizonLabel, write_horizons
from navassist_models.labelled.regions import Regions, write_regions
from navassist_sim import random_scenes
from navassist_sim.processes import process_pool
from navassist_sim.render import Pose, Renderer, View
from navassist_sim.render.panorama import Panorama
from navassist_sim.render.photos import PhotoBanks
from navassist_sim.render.raycast import Outline
from navassist_sim.world import Banks, World
from navassist_sim.world.specs import HELD_OUT_STYLES, TRAINING_STYLES, WEATHERS

FRAMES_A_WORLD = 20
FIRST_TRAINING_SEED = 2**64
"""Training worlds take their seeds from here up, and a simulation's worlds have seeds of 32 bits."""
_PHOTO_SHARE = 0.35
_DUSK_SHARE = 0.1
_FRAMES_A_CAMERA = 5
_USUAL_CAMERA_SHARE = 0.5
_LANE_KEEPING_SHARE = 0.8
"""Of the frames from a usual camera."""

Kind = Literal["channel", "none", "unsure"]


@dataclass(frozen=True, slots=True)
class LabelledSet:
    """What to write, and where. The same values give the same files, with any number of processes."""

    folder: Path
    count: int
    seed: int = 0
    held_out: bool = False
    photos: Path | None = None
    recordings: Sequence[str] = ()


def write_set(
    wanted: LabelledSet, jobs: int = 1, on_progress: Callable[[int, int], None] = lambda done, total: None
) -> None:
    """Writes the pictures, and their water, objects, own boat, vanishing points and horizons."""
    require_unused(wanted.folder)
    if wanted.photos:
        PhotoBanks(wanted.photos, wanted.recordings).texture(np.random.default_rng(0))
    elif wanted.recordings:
        raise InputError("--recording needs --photos")
    for part in ("images", "masks"):
        (wanted.folder / part).mkdir(parents=True)
    worlds = range(math.ceil(wanted.count / FRAMES_A_WORLD))
    horizons: dict[str, HorizonLabel] = {}
    with (
        process_pool(min(jobs, len(worlds))) as pool,
        (wanted.folder / "vanishing_points.csv").open("w", newline="") as file,
    ):
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["image", "kind", "x", "y", "confidence"])
        for index, (rows, lines) in enumerate(pool.map(partial(write_world, wanted), worlds)):
            horizons |= lines
            table.writerows(rows)
            file.flush()
            on_progress(index * FRAMES_A_WORLD + len(rows), wanted.count)
    write_horizons(wanted.folder, horizons)


def write_world(wanted: LabelledSet, index: int) -> tuple[list[list[str]], dict[str, HorizonLabel]]:
    """Writes the pictures and masks of one world, and gives their rows of the points' table, and their horizons."""
    rng = np.random.default_rng([wanted.seed, index, wanted.held_out])
    seed = int(rng.integers(2**32)) + (0 if wanted.held_out else FIRST_TRAINING_SEED)
    world = _random_world(wanted, rng)
    name = f"{'photo' if world.photos else world.style.replace('_', '-')}-{wanted.seed}-{index:05d}"
    usual = rng.random(FRAMES_A_WORLD // _FRAMES_A_CAMERA + 1) < _USUAL_CAMERA_SHARE
    cameras = [random_scenes.random_camera(rng, each) for each in usual]
    renderer = Renderer(world, cameras[0], WEATHERS[rng.integers(len(WEATHERS))], seed, rng.random() < _DUSK_SHARE)
    shore, rows, horizons = Outline(world.water), [], {}
    for number in range(min(FRAMES_A_WORLD, wanted.count - index * FRAMES_A_WORLD)):
        rig, shot = divmod(number, _FRAMES_A_CAMERA)
        if rig and not shot:
            renderer.mount(cameras[rig])
        pose = random_scenes.random_pose(rng, world, lane_keeping=usual[rig] and rng.random() < _LANE_KEEPING_SHARE)
        view, stem = renderer.render(pose, rng.uniform(0, 100)), f"{name}_{number:02d}"
        jpeg = cv2.imencode(".jpg", view.picture, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(70, 96))])[1]
        (wanted.folder / "images" / f"{stem}.jpg").write_bytes(jpeg.tobytes())
        write_picture(wanted.folder / "masks" / f"{stem}.png", view.water * np.uint8(255))
        write_regions(wanted.folder, stem, Regions(view.objects, view.own_boat))
        if rows_px := renderer.horizon_rows_px(pose):
            horizons[f"{stem}.jpg"] = HorizonLabel(*rows_px)
        kind = point_kind(world, shore, cameras[rig], pose, view, renderer.atmosphere.haze_m)
        point = [f"{value:.2f}" for value in view.vanishing_point_px or ()] if kind == "channel" else ["", ""]
        rows.append([f"{stem}.jpg", kind, *point, "high"])
    return rows, horizons


def _random_world(wanted: LabelledSet, rng: np.random.Generator) -> World:
    styles = HELD_OUT_STYLES if wanted.held_out else TRAINING_STYLES
    # Smooth concrete is what networks most often take for water, so quays are of it most often.
    walls = materials.HELD_OUT_MATERIALS if wanted.held_out else ("concrete",) * 3 + materials.TRAINING_MATERIALS
    banks = Banks.model_validate({"style": styles[rng.integers(len(styles))]} | random_scenes.random_bank_shape(rng))
    if wanted.photos and rng.random() < _PHOTO_SHARE:
        banks = banks.model_copy(update={"photos": wanted.photos, "recordings": list(wanted.recordings)})
    waterway = random_scenes.random_waterway(rng)
    return World(waterway, banks, random_scenes.random_obstacles(rng, waterway, walls))


def point_kind(world: World, shore: Outline, camera: Camera, pose: Pose, view: View, haze_m: float) -> Kind:
    """Whether a picture shows where the channel leads. A band of `unsure` keeps like pictures from unlike labels."""
    water_share = cv2.mean(view.coverage)[0] / 255
    here = world.centreline.locate(pose.east_m, pose.north_m)
    width_m = world.width_m(here.along_m)
    if water_share < 0.01 or width_m > 90:
        return "none"
    rows, columns = view.coverage.shape
    half_rad = math.atan(camera.rays((columns - 1, rows / 2))[0])
    edges_rad = (pose.heading_rad - half_rad, pose.heading_rad + half_rad)
    fan = Panorama((pose.east_m, pose.north_m), 1.0, edges_rad, (0, 0), 60)
    sight_m = shore.cast(fan).range_m
    onward = math.cos(pose.heading_rad - here.tangent_rad) > 0
    to_end_m = world.centreline.length_m - here.along_m if world.dead_end and onward else math.inf
    channel_rad = world.channel_rad(pose.east_m, pose.north_m, pose.heading_rad)
    if channel_rad is None:
        return "none" if to_end_m < 25 and sight_m.max() < 30 + width_m else "unsure"
    off_rad = abs(math.remainder(channel_rad - pose.heading_rad, math.tau))
    if view.vanishing_point_px is None:
        # A long view without the point is a side channel, or the channel just beyond the picture's edge.
        facing_bank = off_rad > half_rad + math.radians(8) and sight_m.max() < 25 + 4 * width_m
        down_a_junction = bool(world.waterway.junctions) and sight_m.max() > 15 + 2 * width_m
        return "none" if (facing_bank and not down_a_junction) or sight_m.max() < 6 else "unsure"
    around = np.abs((fan.azimuths_rad - channel_rad + math.pi) % math.tau - math.pi) < math.radians(12)
    in_sight = around.any() and sight_m[around].max() > 20 and water_share > 0.05
    clear = width_m < min(65, 0.7 * haze_m) and to_end_m > 38 and abs(here.cross_track_m) < width_m / 2
    return "channel" if in_sight and clear and off_rad < half_rad - math.radians(1.5) else "unsure"
