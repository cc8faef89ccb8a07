"""The chart: the boat from above, with all that it knows of the water round it."""

import cmath
import math
from functools import lru_cache

import numpy as np
import shapely

from navassist.advice import Advice
from navassist.chart import ChartFrame
from navassist.common.arrays import Place, Places
from navassist.geometry.camera import Camera
from navassist.geometry.pose import Pose
from navassist.presentation import theme
from navassist.presentation.canvas import Canvas, Picture, bgr
from navassist.presentation.logbook import Logbook
from navassist.presentation.placing import (
    MAX_STEP_S,
    Track,
    as_pairs,
    as_places,
    best_track,
    joined_shore,
    rings,
    true_world,
)
from navassist.presentation.plots import round_step
from navassist.viewer import chart_furniture
from navassist.viewer.outlines import Remembered, outline
from navassist.viewer.player import Player

SPANS_M = (3.0, 20_000.0)
"""The least and the most that the chart's height can cover."""
_MOST_TRACK_POINTS = 1_500
# A structure whose outline is shorter than this on the canvas is a speck, and a wide view may hold hundreds.
_LEAST_GIRTH = 6
_ARROW = np.array([3, -10 + 6j, -7, -10 - 6j])
_CAMERA_MARK = np.array([9, -7 + 6j, -3, -7 - 6j])


class Viewport:
    """What part of the map the chart shows. It follows the boat until it is dragged."""

    def __init__(self, span_m: float) -> None:
        self.span_m = self._first_span_m = span_m
        self.north_up = False
        self.middle_m, self.up, self.following = 0j, 1 + 0j, True
        self.scale = 1.0
        """Units of the canvas to a metre."""
        self._middle = 0j

    def aim(self, canvas: Canvas, boat: Pose, *, on_map: bool, has_north: bool) -> None:
        self.scale, self._middle = canvas.height / self.span_m, canvas.box.middle
        self.following |= not on_map
        north_up = self.north_up and has_north
        if self.following or north_up:
            self.up = 1 + 0j if north_up else boat.bow
        if self.following:
            # More is known ahead than astern.
            self.middle_m = boat.place_m + on_map * 0.2 * self.span_m * boat.bow

    def to_canvas(self, places_m: Place) -> Place:
        return self._middle + (places_m - self.middle_m) * self._turn

    def to_map(self, points: Place) -> Place:
        return self.middle_m + (points - self._middle) / self._turn

    def zoom(self, factor: float, about: complex | None = None) -> None:
        """Keeps the boat where it is when following it, and otherwise the point."""
        before_m, self.span_m = self.span_m, min(max(self.span_m / factor, SPANS_M[0]), SPANS_M[1])
        if about is not None and not self.following:
            self.middle_m += (self.to_map(about) - self.middle_m) * (1 - self.span_m / before_m)
        self.scale *= before_m / self.span_m

    def pan(self, shift: complex) -> None:
        self.middle_m, self.following = self.middle_m - shift / self._turn, False

    def reset(self) -> None:
        self.span_m, self.following = self._first_span_m, True

    @property
    def _turn(self) -> complex:
        return -1j * self.scale / self.up


class ChartPanel:
    def __init__(self, log: Logbook) -> None:
        self._log = log
        self._length_m = log.vessel.length_m if log.vessel else 2.0
        self.track: Track | None = best_track(log)
        self.viewport = Viewport((24 if self.track else 34) + 3 * self._length_m)
        self._world = true_world(log)
        self._world_index = shapely.STRtree([shape for _, shape in self._world])
        self._world_girths_m = shapely.length(self._world_index.geometries).tolist()
        self._hull_m = as_places(np.array(log.vessel.outline_m)) if log.vessel else None
        self._camera_m = complex(*log.vessel.camera_m) if log.vessel else 0j
        self._outlined: tuple[tuple[Pose, bytes], Remembered] | None = None
        self._remembered = lru_cache(1)(self._outline)

    def refresh(self) -> None:
        """Follows the logbook, when that has grown."""
        self.track = best_track(self._log)

    def draw(self, canvas: Canvas, player: Player, advice: Advice, geometry: ChartFrame | None) -> None:
        view, track = self.viewport, self.track
        # What was measured stays where it was seen from, while the boat glides on toward the next frame.
        seen_from = track.pose(player.index) if track else None
        if track and track.source == "dead reckoning" and player.index and not (geometry and geometry.reckoned):
            seen_from = None
        on_map = seen_from is not None
        boat = (track.pose(player.index, player.share) if track and on_map else None) or Pose()
        seen_from = seen_from or boat
        has_north = bool(track and on_map and track.has_north)
        view.aim(canvas, boat, on_map=on_map, has_north=has_north)

        canvas.pixels[:] = _hatching(canvas.pixels.shape, max(round(9 * canvas.scale), 4))
        banks, decks = self._draw_world(canvas) if on_map else ([], [])
        # Without dead reckoning the memory is only a recent view, which blindness makes void.
        holds = geometry and (geometry.reckoned or advice.status != "blind")
        remembered = self._remembered(player.index) if holds else None
        if geometry and remembered:
            self._draw_memory(canvas, remembered, _between(geometry.pose, seen_from))
        self._draw_grid(canvas, boat, on_map)
        for bank in banks:
            canvas.line(bank, theme.COAST)
        for deck in decks:
            canvas.fill([deck], theme.DECK, 0.22)
            canvas.dashes(deck, theme.DECK, 1, 4, 4)
        if track and on_map:
            self._draw_track(canvas, track, player.index, boat)
        if geometry and advice.status != "blind":
            self._draw_field_of_view(canvas, geometry, boat)
        if geometry:
            self._draw_measured(canvas, geometry, seen_from, boat)
        self._draw_advised(canvas, advice, seen_from, boat)
        self._draw_hull(canvas, advice, boat)
        if geometry and len(geometry.clearance_m) == 2 and advice.clearance_m is not None:
            ends_m = np.array([boat.to_map(geometry.clearance_m[0]), seen_from.to_map(geometry.clearance_m[1])])
            _draw_clearance(canvas, view.to_canvas(ends_m), advice.clearance_m)

        north = view.to_canvas(view.middle_m + 1) - canvas.box.middle if has_north else None
        if north is None and advice.heading_deg is not None:
            north = -1j * cmath.rect(1.0, -math.radians(advice.heading_deg))
        orientation = "BOW UP" if not on_map else "NORTH UP" if view.north_up and has_north else "COURSE UP"
        orientation = orientation if view.following or orientation == "NORTH UP" else "PANNED"
        chart_furniture.draw_compass(canvas, north, orientation)
        if self._log.camera.has_field_of_view and self._log.camera.height_m:
            chart_furniture.draw_scale(canvas, view.scale)
            chart_furniture.draw_legend(canvas, true_banks=bool(self._world))
        chart_furniture.draw_notes(canvas, chart_furniture.missing(self._log, advice, geometry, on_map))

    def _outline(self, index: int) -> Remembered | None:
        if (memory := self._log.memory(index)) is None:
            return None
        key = memory.pose, memory.shore_m.tobytes() + np.packbits(memory.free).tobytes()
        if self._outlined is None or self._outlined[0] != key:
            self._outlined = key, outline(memory)
        return self._outlined[1]

    def _corners_m(self, canvas: Canvas) -> Places:
        """Of the canvas and a small margin, on the map."""
        corners = np.array([0, canvas.width, canvas.width + 1j * canvas.height, 1j * canvas.height])
        return self.viewport.to_map(canvas.box.middle + 1.05 * (corners - canvas.box.middle))

    def _draw_world(self, canvas: Canvas) -> tuple[list[Places], list[Places]]:
        """The true land. It gives the banks and the decks of bridges, to be drawn over what the boat believes."""
        corners_m, banks, decks = self._corners_m(canvas), [], []
        bounds_m = corners_m.real.min(), corners_m.imag.min(), corners_m.real.max(), corners_m.imag.max()
        frame = shapely.box(*bounds_m)
        # The water comes first, and counts even when it is out of sight: then all is land.
        for number in sorted({0, *self._world_index.query(frame).tolist()}) if self._world else ():
            kind, shape = self._world[number]
            if kind == "water":
                shape = shapely.clip_by_rect(shape, *bounds_m)
            elif self._world_girths_m[number] * self.viewport.scale < _LEAST_GIRTH:
                continue
            outlines = [self.viewport.to_canvas(ring) for ring in rings(shape)]
            if kind == "water":
                canvas.fill([self.viewport.to_canvas(rings(frame)[0]), *outlines], theme.LAND)
                banks += outlines
            elif kind == "deck":
                decks += outlines
            elif kind in theme.STRUCTURES:
                canvas.fill(outlines, theme.STRUCTURES[kind])
        return banks, decks

    def _draw_memory(self, canvas: Canvas, remembered: Remembered, placing: Pose) -> None:
        def drawn(places_m: Places) -> Places:
            return self.viewport.to_canvas(placing.to_map(places_m))

        canvas.fill(map(drawn, remembered.water_m), theme.WATER)
        canvas.fill(map(drawn, remembered.doubt_m), theme.DOUBT_BAND, 0.72)
        for places_m, width in ((remembered.presumed_m, 1), (remembered.seen_m, 2)):
            points = drawn(places_m)
            points = points[np.abs(points - canvas.box.middle) < abs(canvas.box.middle)]
            canvas.segments(points, points + 0.6, theme.DOUBT, width)

    def _draw_grid(self, canvas: Canvas, boat: Pose, on_map: bool) -> None:
        """Crosses that stay on the ground and so show the boat's motion, and rings of range round the camera."""
        view = self.viewport
        step_m = round_step(70 / view.scale)
        if on_map:
            reach = math.ceil(abs(canvas.box.middle) / view.scale / step_m)
            steps = np.arange(-reach, reach + 1)
            points = view.to_canvas(step_m * (np.round(view.middle_m / step_m) + steps + 1j * steps[:, None])).ravel()
            points = points[np.abs(points - canvas.box.middle) < abs(canvas.box.middle)]
            for arm in (2.5 / view.up, 2.5j / view.up):
                canvas.segments(points - arm, points + arm, theme.GRID)
        elif self._log.camera.has_field_of_view and self._log.camera.height_m:
            middle = view.to_canvas(boat.to_map(self._camera_m))
            for number in range(1, 6):
                radius = number * step_m * view.scale
                canvas.circle(middle, radius, theme.GRID, 1)
                canvas.text(f"{number * step_m:g} m", middle + radius + 5 + 4j, 11, theme.MUTED)

    def _draw_track(self, canvas: Canvas, track: Track, index: int, boat: Pose) -> None:
        reach_m = 1.5 * abs(canvas.box.middle) / self.viewport.scale
        shown = np.flatnonzero(np.abs(track.places_m[: index + 1] - self.viewport.middle_m) < reach_m)
        stride = len(shown) // _MOST_TRACK_POINTS + 1
        shown = shown[::stride]
        points_m = np.append(track.places_m[shown], boat.place_m)
        shown = np.append(shown, index)
        breaks = (np.diff(shown) > stride) | (np.diff(track.times_s[shown]) > MAX_STEP_S * stride)
        canvas.line(self.viewport.to_canvas(np.insert(points_m, np.flatnonzero(breaks) + 1, math.nan)), theme.WAKE)

    def _draw_field_of_view(self, canvas: Canvas, geometry: ChartFrame, boat: Pose) -> None:
        if not (self._log.camera.has_field_of_view and all(geometry.size_px)):
            return
        rays = view_rays(self._log.camera, geometry.size_px)
        reach_m = min(0.48 * self.viewport.span_m, 60.0)
        fan = self.viewport.to_canvas(boat.to_map(self._camera_m + np.concatenate([[0], reach_m * rays])))
        canvas.fill([fan], theme.WHITE, 0.07)
        for edge in (1, -1):
            canvas.dashes(fan[[0, edge]], theme.FIELD_OF_VIEW, 1, 2, 4)

    def _draw_measured(self, canvas: Canvas, geometry: ChartFrame, seen_from: Pose, boat: Pose) -> None:
        def drawn(places_m: Places, pose: Pose = seen_from) -> Places:
            return self.viewport.to_canvas(pose.to_map(places_m))

        canvas.dashes(drawn(geometry.quay_m), theme.WHITE, 1, 12, 4)
        canvas.line(drawn(joined_shore(geometry.shore_m)), theme.SHORE, 2)
        canvas.dashes(drawn(geometry.lane_m), theme.LANE, 1.5, 11, 7)
        canvas.dashes(predicted := drawn(geometry.track_m, boat), theme.PREDICTED, 2, 1, 7)
        if len(predicted) and cmath.isfinite(predicted[-1]):
            canvas.circle(predicted[-1], 4, theme.PREDICTED, 1)

    def _draw_advised(self, canvas: Canvas, advice: Advice, seen_from: Pose, boat: Pose) -> None:
        if advice.steer_deg is None:
            return
        view = self.viewport
        start = view.to_canvas(boat.place_m)
        way = view.to_canvas(boat.place_m + seen_from.bow * cmath.rect(1 / view.scale, math.radians(advice.steer_deg)))
        way -= start
        tip = start + way * (self._length_m / 2 * view.scale + 0.17 * canvas.height)
        canvas.line([start, tip - 6 * way], theme.ADVISED, 2)
        canvas.fill([tip + 1.3 * way * _ARROW], theme.ADVISED)

    def _draw_hull(self, canvas: Canvas, advice: Advice, boat: Pose) -> None:
        view = self.viewport
        middle = view.to_canvas(boat.place_m)
        ahead = view.to_canvas(boat.to_map(1 / view.scale + 0j)) - middle
        if self._hull_m is None or self._length_m * view.scale < 12:
            hull = middle + ahead * _CAMERA_MARK
        else:
            hull = view.to_canvas(boat.to_map(self._hull_m))
        canvas.fill([hull], theme.TEXT)
        canvas.line(hull, theme.BEZEL, 1, closed=True)
        if self._hull_m is not None and self._length_m * view.scale >= 24:
            canvas.fill([middle + 0.6 * ahead * _CAMERA_MARK], theme.FAINT)
            canvas.circle(view.to_canvas(boat.to_map(self._camera_m)), 2.5, theme.ADVISED)
        chart_furniture.draw_unseen(canvas, middle, ahead, float(np.abs(hull - middle).max()) + 8, advice.unseen or ())


@lru_cache(1)
def view_rays(camera: Camera, size_px: tuple[int, int]) -> Places:
    """The directions in the hull's frame that the picture spans, from port to starboard, whatever the lens."""
    camera = camera.for_frame(*size_px)
    row_px = np.linspace(-0.5, size_px[0] - 0.5, 65) + 1j * camera.matrix[1, 2]
    # The edges of a very wide lens have no ray.
    across = np.append(camera.rays(as_pairs(row_px))[:, 0], 0.0)
    bearings_rad = np.linspace(np.arctan(np.nanmin(across)), np.arctan(np.nanmax(across)), 24)
    return np.exp(1j * (bearings_rad + math.radians(camera.yaw_deg)))


def _between(reckoned: Pose, placed: Pose) -> Pose:
    """The move from the assistant's dead-reckoned map to the chart's, given the hull's pose on each."""
    return Pose(placed.to_map(reckoned.from_map(0j)), placed.bow / reckoned.bow)


def _draw_clearance(canvas: Canvas, ends: Places, clearance_m: float) -> None:
    if not np.isfinite(ends).all():
        return
    way = cmath.rect(1.0, cmath.phase(ends[1] - ends[0]))
    canvas.line(ends, theme.WHITE)
    canvas.segments(ends - 4j * way, ends + 4j * way, theme.WHITE)
    # A short line would be hidden by its own label.
    at = ends.mean() if abs(ends[1] - ends[0]) > 70 else ends[1] + 36 * way
    canvas.tag(f"{clearance_m:.1f} m" if clearance_m >= 2 else f"{clearance_m:.2f} m", at, theme.WHITE)


@lru_cache(2)
def _hatching(shape: tuple[int, ...], period_px: int) -> Picture:
    """How unknown water looks."""
    lines = (np.arange(shape[0])[:, None] + np.arange(shape[1])) % period_px == 0
    return np.array([bgr(theme.UNKNOWN), bgr(theme.HATCH)], np.uint8)[lines.view(np.uint8)]
