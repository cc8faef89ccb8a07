"""The camera's picture, with what the assistant made of it."""

import cmath
import math

import cv2
import numpy as np

from navassist.chart import ChartFrame
from navassist.common.arrays import Place, Places
from navassist.geometry.camera import Camera
from navassist.presentation import theme
from navassist.presentation.canvas import Box, Canvas
from navassist.presentation.logbook import Logbook
from navassist.presentation.pictures import Shot
from navassist.presentation.placing import as_pairs, as_places

_RANGES_M = (2, 3, 5, 10, 20)
_MARK = np.exp(1j * np.radians(np.linspace(-7, 7, 5)))
_LABEL_GAP = 15
_SHADOWED = ((1 + 1j, theme.BLACK), (0j, theme.WHITE))


def draw_camera(canvas: Canvas, log: Logbook, shot: Shot) -> None:
    """Fits the picture to the canvas. Without one, the marks are drawn on a plain ground."""
    canvas.clear(theme.BLACK)
    geometry, picture, problem = log.geometry(shot.index), shot.picture, shot.problem
    size_px = geometry.size_px if geometry and all(geometry.size_px) else None
    if picture is not None and size_px not in (None, picture.shape[1::-1]):
        picture, problem = None, "The source's pictures are not of the size that was replayed."
    if size_px := size_px if picture is None else picture.shape[1::-1]:
        zoom = min(canvas.width / size_px[0], canvas.height / size_px[1])
        width, height = zoom * size_px[0], zoom * size_px[1]
        frame = canvas.part(Box((canvas.width - width) / 2, (canvas.height - height) / 2, width, height))
        if picture is None or not frame.pixels.size:
            frame.clear(theme.PANEL)
        else:
            shrunk = zoom * canvas.scale < 0.5
            fitted = frame.pixels.shape[1::-1]
            frame.pixels[:] = cv2.resize(picture, fitted, interpolation=cv2.INTER_AREA if shrunk else cv2.INTER_LINEAR)
        _draw_marks(frame, log, shot.index, geometry, zoom)
    lines = canvas.wrap(problem, 12, canvas.width - 40)[:4]
    for row, line in enumerate(lines):
        canvas.tag(line, complex(canvas.width / 2, canvas.height - 20 * (len(lines) - row)), theme.TEXT)


def draw_camera_legend(canvas: Canvas, baseline: float) -> None:
    at = complex(12, baseline)
    for label, colour in (("Shoreline", theme.SHORE), ("Horizon", theme.ADVISED), ("Range", theme.WHITE)):
        canvas.line([at - 4j, at + 13 - 4j], colour)
        at += 32 + canvas.text(label, at + 19, 11, theme.MUTED)
    canvas.circle(at + 5 - 4j, 4.5, theme.LANE, 1)
    at += 28 + canvas.text("Vanishing point", at + 16, 11, theme.MUTED)
    _cross(canvas, at + 4 - 4j, theme.WHITE)
    canvas.text("raw", at + 14, 11, theme.MUTED)


def range_marks(camera: Camera, geometry: ChartFrame) -> dict[int, Places]:
    """Short arcs dead ahead, in pixels, by their range. The recorded horizon gives the camera's attitude."""
    horizon_px = geometry.horizon_px[np.isfinite(geometry.horizon_px)]
    if camera.height_m is None or not camera.has_field_of_view or len(horizon_px) < 2:
        return {}
    camera = camera.for_frame(*geometry.size_px)
    rays = camera.rays(as_pairs(horizon_px))
    # The horizon runs from port to starboard, so any two of its rays turn about the downward axis.
    down = np.nansum(np.cross(rays[:-1], rays[1:]), axis=0)
    if not down.any():
        return {}
    down /= np.linalg.norm(down)
    ahead = np.array([0.0, 0.0, 1.0]) - down[2] * down
    ahead /= np.linalg.norm(ahead)
    places_m = np.outer(_RANGES_M, _MARK * cmath.rect(1.0, -math.radians(camera.yaw_deg)))
    level_from_camera = np.array([ahead, np.cross(down, ahead), down])
    pixels = as_places(camera.from_water(as_pairs(places_m), level_from_camera))
    return dict(zip(_RANGES_M, pixels, strict=True))


def _draw_marks(canvas: Canvas, log: Logbook, index: int, geometry: ChartFrame | None, zoom: float) -> None:
    def drawn(pixels: Place) -> Place:
        return (pixels + (0.5 + 0.5j)) * zoom - (0.5 + 0.5j) / canvas.scale

    advice = log.advice(index)
    if geometry:
        canvas.dashes(drawn(geometry.horizon_px), theme.ADVISED, 1, 8, 5)
        canvas.line(drawn(geometry.waterline_px), theme.SHORE, 1.5)
        last = complex(math.inf)
        for range_m, mark_px in range_marks(log.camera, geometry).items():
            mark = drawn(mark_px)
            # A range beyond the shore is not on the water, and far marks crowd against the horizon.
            if mark[-1] in canvas.box and abs(mark[2] - last) > _LABEL_GAP and range_m < (advice.ahead_m or math.inf):
                last = mark[2]
                for shift, colour in _SHADOWED:
                    canvas.line(mark + shift, colour)
                canvas.tag(f"{range_m} m", mark[-1] + 19, theme.WHITE, 9)
    if advice.vanishing_point_px:
        for colour, radius in ((theme.BLACK, 12), (theme.BLACK, 8), (theme.LANE, 10.6), (theme.LANE, 9.4)):
            canvas.circle(drawn(complex(*advice.vanishing_point_px)), radius, colour, 1)
    if advice.raw_vanishing_point_px:
        for shift, colour in _SHADOWED:
            _cross(canvas, drawn(complex(*advice.raw_vanishing_point_px)) + shift, colour)


def _cross(canvas: Canvas, at: complex, colour: theme.Colour) -> None:
    arms = np.array([4, 4j])
    canvas.segments(at - arms, at + arms, colour)
