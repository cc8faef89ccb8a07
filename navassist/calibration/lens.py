"""A lens's intrinsics from photos of a checkerboard."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from navassist.common.arrays import Array
from navassist.common.errors import InputError
from navassist.common.pictures import read_picture
from navassist.geometry.camera import Camera

LEAST_VIEWS = 6
LENS_KEYS = {"width", "height", "fx", "fy", "cx", "cy", "hfov_deg", "distortion", "distortion_model"}
_LEAST_CORNERS = (4, 5)
# Larger photos are searched at this size. That is still finer than any network sees them.
_SEARCH_PX = 1280
# The boards must lean this much, one against another, or focal length cannot be told from distance.
_LEAST_LEAN_RAD = math.radians(20)
# Views count as one unless a corner of the board has moved by this share of the picture's width.
_LEAST_MOVE = 0.03
# The corners must reach this share of the way to each side, or the distortion there is a guess.
_LEAST_REACH = 0.65
_REFINE_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 0.001)
_MOST_FOCAL_ERROR = 0.01
# In pixels of a picture 640 wide.
_SHARP_PX, _MOST_ERROR_PX = 0.3, 1.0
# From the simplest. With terms to spare, the rational one puts a pole and a zero together, which may be in the picture.
_MODELS = (
    cv2.CALIB_FIX_K3,
    0,
    cv2.CALIB_RATIONAL_MODEL | cv2.CALIB_FIX_K3 | cv2.CALIB_FIX_K6,
    cv2.CALIB_RATIONAL_MODEL,
)


@dataclass(frozen=True, slots=True)
class Lens:
    """A camera with no mounting yet, and how well it fits its photos."""

    camera: Camera
    views: int
    error_px: float
    left_out: list[str]
    """Each photo that was not used, and why."""


@dataclass(frozen=True, slots=True)
class _View:
    name: str
    grid: np.ndarray
    corners_px: np.ndarray


@dataclass(frozen=True, slots=True)
class _Fit:
    camera: Camera
    focal_error: float
    errors_px: Array
    normals: Array


def calibrate_lens(photos: Iterable[Path], folder: Path) -> Lens:
    """The board may have any number and size of squares. Views that cannot settle the lens are refused."""
    views, size, left_out = _find_views(photos)

    def refuse(cause: str) -> InputError:
        return InputError(f"{folder}: {cause}" + "".join(f"\n  left out {each}" for each in left_out))

    while True:
        if len(views) < LEAST_VIEWS:
            raise refuse(f"{len(views)} different views of a checkerboard, and at least {LEAST_VIEWS} are needed")
        try:
            fit = _fit(views, size)
        except (cv2.error, ValueError):
            raise refuse(
                "no lens fits these views: lean the board by about 30 degrees, in several directions"
            ) from None
        worst, unit_px = int(fit.errors_px.argmax()), size[0] / 640
        if fit.errors_px[worst] <= max(3 * np.median(fit.errors_px), _SHARP_PX * unit_px):
            break
        left_out.append(f"{views.pop(worst).name}: blurred or bent, {fit.errors_px[worst]:.1f} px off the fit")

    error_px = math.sqrt(np.mean(fit.errors_px**2))
    corners = np.vstack([view.corners_px for view in views]) / size * 2 - 1
    if math.acos(min(np.abs(fit.normals @ fit.normals.T).min(), 1)) < _LEAST_LEAN_RAD:
        raise refuse("the views are too alike: lean the board by about 30 degrees, in several directions")
    if min(*corners.max(axis=0), *-corners.min(axis=0)) < _LEAST_REACH:
        raise refuse("the views are too alike: show the board near each side and corner of the picture too")
    if error_px > _MOST_ERROR_PX * unit_px:
        raise refuse(f"the best lens misses the corners by {error_px:.1f} px: keep the board flat and the zoom fixed")
    if fit.focal_error > _MOST_FOCAL_ERROR:
        raise refuse(f"the focal length is uncertain by {fit.focal_error:.1%}: add views, nearer and leaning more")
    return Lens(fit.camera, len(views), error_px, left_out)


def _find_views(photos: Iterable[Path]) -> tuple[list[_View], tuple[int, int], list[str]]:
    views: list[_View] = []
    size, left_out = (0, 0), []
    for path in photos:
        try:
            picture = read_picture(path)
        except InputError as error:
            left_out.append(str(error))
            continue
        if (view := _find_board(picture, path.name)) is None:
            left_out.append(f"{path.name}: no checkerboard found")
            continue
        height, width = picture.shape[:2]
        if views and size != (width, height):
            raise InputError(f"{path}: is {width}x{height}, but {views[0].name} is {size[0]}x{size[1]}")
        size = width, height
        if twin := next((other for other in views if _move_px(view, other) < _LEAST_MOVE * width), None):
            left_out.append(f"{path.name}: the same view as {twin.name}")
        else:
            views.append(view)
    return views, size, left_out


def _find_board(picture: np.ndarray, name: str) -> _View | None:
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    if (scale := _SEARCH_PX / max(grey.shape)) < 1:
        grey = cv2.resize(grey, [round(side * scale) for side in grey.shape[::-1]], interpolation=cv2.INTER_AREA)
    flags = cv2.CALIB_CB_LARGER | cv2.CALIB_CB_ACCURACY
    found, corners, meta = cv2.findChessboardCornersSBWithMeta(grey, _LEAST_CORNERS, flags)
    if not found:
        return None
    # The search's own corners are biased by enough to put the focal length 1 % out.
    grid_px = corners.reshape(*meta.shape, 2)
    square_px = min(np.linalg.norm(np.diff(grid_px, axis=axis), axis=2).min() for axis in (0, 1))
    window = (int(np.clip(0.4 * square_px, 2, 11)),) * 2
    corners = cv2.cornerSubPix(cv2.GaussianBlur(grey, (0, 0), 1), corners, window, (-1, -1), _REFINE_UNTIL)
    rows, columns = np.indices(meta.shape).reshape(2, -1)
    corners_px = (corners.reshape(-1, 2) + 0.5) * np.divide(picture.shape[1::-1], grey.shape[::-1]) - 0.5
    return _View(name, np.column_stack([columns, rows, 0 * rows]).astype(np.float32), corners_px.astype(np.float32))


def _move_px(view: _View, other: _View) -> float:
    """How far the farthest corner of one view is from any of the other's."""
    apart_px = np.linalg.norm(view.corners_px[:, None] - other.corners_px, axis=2)
    return float(max(apart_px.min(axis=0).max(), apart_px.min(axis=1).max()))


def _fit(views: list[_View], size: tuple[int, int]) -> _Fit:
    """The simplest of OpenCV's lens models that fits about as well as any, since spare terms run wild at the edge."""
    fits = [_fit_model(views, size, flags) for flags in _MODELS]
    least_px = min(fit.errors_px.mean() for fit in fits)
    return next(fit for fit in fits if fit.errors_px.mean() <= 1.1 * least_px)


def _fit_model(views: list[_View], size: tuple[int, int], flags: int) -> _Fit:
    _, matrix, distortion, turns, _, sigmas, _, errors_px = cv2.calibrateCameraExtended(
        [view.grid for view in views], [view.corners_px for view in views], size, np.eye(3), np.zeros(14), flags=flags
    )
    (fx, _, cx), (_, fy, cy), _ = matrix.round(2).tolist()
    terms = distortion.ravel()[: 8 if flags & cv2.CALIB_RATIONAL_MODEL else 5].round(6).tolist()
    camera = Camera(width=size[0], height=size[1], fx=fx, fy=fy, cx=cx, cy=cy, distortion=terms)
    normals = np.array([cv2.Rodrigues(turn)[0][:, 2] for turn in turns], float)
    return _Fit(camera, float(sigmas.ravel()[0] / fx), np.asarray(errors_px, float).ravel(), normals)
