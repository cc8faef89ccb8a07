"""What a chart draws, taken from an assistant after its step.

Places are complex numbers of metres in the hull's frame, ahead + i starboard, and `pose` puts them on the local map.
Pixels are x + i y in the frame as it came. NaN breaks a line.
"""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from navassist.common.arrays import Array, Places
from navassist.geometry.camera import Camera
from navassist.geometry.pose import Attitude, Pose
from navassist.perception.waterline import Waterline

if TYPE_CHECKING:
    # Reading a run does not need the step, which is slow to import.
    from navassist.assistant import Assistant

TRACK_S = 10.0
_WATERLINE_POINTS = 160
_HORIZON_RAD = np.linspace(-1.3, 1.3, 15)
_QUAY_M = np.array([-10j, 10j])
_NONE: Places = np.empty(0, complex)


@dataclass(frozen=True, slots=True)
class ChartFrame:
    """One frame. What is unknown is empty."""

    pose: Pose
    reckoned: bool
    """Whether the boat's motion is known. If not, the pose stands still and the chart is best drawn bow-up."""
    size_px: tuple[int, int]
    """The frame's width and height; zeros before the first picture."""
    waterline_px: Places
    horizon_px: Places
    """It may run outside the frame."""
    shore_m: Places
    """In this picture, from port to starboard."""
    lane_m: Places
    track_m: Places
    """Of the hull's centre, predicted over `TRACK_S`."""
    clearance_m: Places
    """The two ends of the shortest line from the hull to the shore."""
    quay_m: Places
    """Two points on the line of the quay that is being berthed at."""

    @property
    def memory_lasts_s(self) -> float:
        """How long a `ChartMemory` may be drawn beside this. Without reckoning it cannot be moved with the boat."""
        return 1.0 if self.reckoned or not len(self.shore_m) else 0.1


@dataclass(frozen=True, slots=True)
class ChartMemory:
    """The shore and water that are known at one frame."""

    pose: Pose
    shore_m: Places
    doubts_m: Places
    """From each point to its lower bound, along the ray that it was seen on."""
    drifts_m: Array
    """How much further it may be off in any direction, through dead reckoning."""
    presumed: NDArray[np.bool_]
    """Where a bank is only presumed to go on past the edge of the picture."""
    free: NDArray[np.bool_]
    """Water that was seen to be free. Cell [i, j] lies at corner_m + (i + 1j j) cell_m on the map."""
    corner_m: complex
    cell_m: float = 0.25


def chart_frame(assistant: "Assistant") -> ChartFrame:
    """After a step."""
    last = assistant.snapshot
    assert last, "a chart needs a step"
    world, risk, camera, motion = last.world, last.risk, last.view.camera, last.ego.motion
    scan, quay, offset_m = world.scan, world.quay, last.plan.lane_offset_m
    shore_m = lane_m = _NONE
    if scan is not None:
        ranged = scan.dips * assistant.settings.max_range_error > scan.shore.dip_sigmas(scan.rays, scan.dips)
        shore_m = np.where(ranged & ~scan.blocked, scan.points_m, math.nan)
    if world.reach and offset_m is not None:
        lane_m = world.reach.shape.centre_m[:48:3] + 1j * offset_m * world.reach.shape.tangents[:48:3]
    gap = risk.gap if risk.gap and risk.gap.value_m is not None else None
    return ChartFrame(
        pose=motion.pose,
        reckoned=motion.reckoned,
        size_px=(camera.width or 0, camera.height or 0),
        waterline_px=_waterline_px(last.view.waterline),
        horizon_px=_horizon_px(camera, last.ego.attitude),
        shore_m=shore_m,
        lane_m=lane_m,
        track_m=risk.track.places_m(TRACK_S) if risk.track and risk.track.under_way else _NONE,
        clearance_m=np.array([gap.hull_m, gap.shore_m]) if gap else _NONE,
        quay_m=(quay.distance_m + _QUAY_M) * quay.normal if quay else _NONE,
    )


def chart_memory(assistant: "Assistant") -> ChartMemory:
    """After a step."""
    last = assistant.snapshot
    assert last, "a chart needs a step"
    points, water = last.world.points, last.world.water
    ranged = np.abs(points.margins_m) < 0.6 * np.abs(points.places_m) + 1
    points = points[ranged & points.credited]
    drifts_m, presumed = points.drift_margins_m, points.evidence_s < 0
    return ChartMemory(
        water.pose, points.places_m, points.margins_m, drifts_m, presumed, water.free, water.corner_m, water.cell_m
    )


def _waterline_px(waterline: Waterline | None) -> Places:
    if waterline is None or not len(waterline.pixels):
        return _NONE
    step = math.ceil(len(waterline.pixels) / _WATERLINE_POINTS)
    pixels, columns = _complex(waterline.pixels[::step]), waterline.columns[::step]
    gaps = np.flatnonzero(columns[1:] - columns[:-1] > step)
    return np.insert(pixels, gaps + 1, math.nan) if len(gaps) else pixels


def _horizon_px(camera: Camera, attitude: Attitude | None) -> Places:
    if attitude is None:
        return _NONE
    bearings_rad = _HORIZON_RAD + math.radians(camera.yaw_deg)
    rays = np.array([np.cos(bearings_rad), np.sin(bearings_rad)]).T @ attitude.level_from_camera[:2]
    return _complex(camera.pixels(rays))


def _complex(pairs: Array) -> Places:
    return np.ascontiguousarray(pairs).view(np.complex128)[:, 0]
