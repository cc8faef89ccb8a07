"""Exact water masks of known canals. The projection is written out here, apart from the product's own."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from navassist import Assistant, Camera, Frame, Settings
from navassist.perception.percept import Percept

REFERENCE = dict(width=640, height=320, hfov_deg=72, height_m=1.0, pitch_deg=9.0)


def rig(**changes):
    return Camera(**(REFERENCE | changes))


@dataclass
class Canal:
    """The camera is at the origin, and the canal runs along x."""

    port_m: float = 4.0
    starboard_m: float = 6.0
    heading_deg: float = 0.0
    radius_m: float | None = None
    """Of a bend through the camera; positive to starboard."""
    bend_from_m: float = -np.inf
    end_m: float = np.inf
    boxes: tuple = ()
    """Things that stand in the water, taller than the camera: (x from, x to, y from, y to)."""

    def holds(self, x, y):
        if self.radius_m:
            along = np.maximum(x - self.bend_from_m, 0) if self.bend_from_m > 0 else x
            y = self.radius_m - np.sign(self.radius_m) * np.hypot(along, y - self.radius_m)
        return (y > -self.port_m) & (y < self.starboard_m) & (x < self.end_m)

    def mask(self, camera, hull_pitch_deg=0.0, hull_roll_deg=0.0):
        pixels = np.mgrid[: camera.height, : camera.width][::-1].reshape(2, -1).T.astype(float)
        if camera.distortion:
            until = (cv2.TERM_CRITERIA_COUNT, 30, 0)
            right, down = (
                cv2.undistortPoints(pixels[:, None], camera.matrix, np.array(camera.distortion), criteria=until)
                .reshape(-1, 2)
                .T
            )
        else:
            right, down = ((pixels - camera.matrix[:2, 2]) / np.diag(camera.matrix)[:2]).T
        hull = Rotation.from_euler("ZYX", [self.heading_deg, hull_pitch_deg, hull_roll_deg], degrees=True)
        mounting = Rotation.from_euler("ZYX", [camera.yaw_deg, -camera.pitch_deg, camera.roll_deg], degrees=True)
        x, y, z = (hull * mounting).as_matrix() @ np.array([np.ones_like(right), right, down])
        with np.errstate(all="ignore"):
            x, y = x * camera.height_m / z, y * camera.height_m / z
            water = (z > 0) & self.holds(x, y)
            # Banks hide the water behind them.
            for share in np.linspace(0.1, 0.9, 9) if self.radius_m else ():
                water &= self.holds(share * x, share * y)
            for x0, x1, y0, y1 in self.boxes:
                enters = np.maximum(np.minimum(x0 / x, x1 / x), np.minimum(y0 / y, y1 / y))
                leaves = np.minimum(np.maximum(x0 / x, x1 / x), np.maximum(y0 / y, y1 / y))
                water &= ~((enters < leaves) & (enters < 1) & (leaves > 0))
        return water.reshape(camera.height, camera.width)


class Shown:
    """A perception that gives whatever it was last told to."""

    hashes = {"shown": "0"}  # noqa: RUF012
    device = "cpu"

    def __init__(self, mask, point=None):
        self.mask, self.point = mask, point

    def __call__(self, frame):
        return Percept(np.where(self.mask, 1, -1).astype(np.float32), self.point)


def scenery(camera, t_s=0.0):
    """A frame that passes for a live picture, and shows nothing in particular."""
    patches = np.random.default_rng(round(1000 * t_s)).integers(40, 200, (12, 21, 3), np.uint8)
    return Frame(cv2.resize(patches, (camera.width, camera.height), interpolation=cv2.INTER_NEAREST), t_s)


def advise(camera, mask, telemetry=None, point=None, **settings):
    return Assistant(camera, perception=Shown(mask, point), settings=Settings(**settings)).step(
        scenery(camera), telemetry
    )
