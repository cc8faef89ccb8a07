"""A whole run from above, as inline SVG."""

import cmath
import math
from xml.etree.ElementTree import Element

import numpy as np
import shapely

from navassist.common.arrays import Place, Places
from navassist.presentation import theme
from navassist.presentation.logbook import Logbook
from navassist.presentation.placing import Track, as_pairs, as_places, pieces, rings, shoreline, true_world
from navassist.presentation.plots import clock, clock_ticks, length, round_step
from navassist.report.graphs import WIDTH, alert_mark, legend, path, svg
from navassist.report.markup import tag

_HEIGHTS = (340, 620)
_MARGIN_M = 9.0
_TOLERANCE = 0.3
_MOST_SHORE_POINTS = 60_000
_LABEL_GAP = 44


class _Sheet:
    """Fits the track to the page: north up, unless it lies much larger along the page."""

    def __init__(self, places_m: Places, margin_m: float) -> None:
        centred_m = places_m - places_m.mean()
        along = cmath.rect(1.0, cmath.phase(np.sum(centred_m**2)) / 2)
        along *= math.copysign(1, ((places_m[-1] - places_m[0]) / along).real)
        upright, turned = (self._fit(places_m, turn, margin_m) for turn in (-1j, 1 / along))
        self.scale, self.north, self._middle, self.height = turned if turned[0] > 1.3 * upright[0] else upright

    @staticmethod
    def _fit(places_m: Places, turn: complex, margin_m: float) -> tuple[float, complex, complex, int]:
        pairs_m = as_pairs(places_m * turn)
        low_m, high_m = pairs_m.min(axis=0), pairs_m.max(axis=0)
        width_m, height_m = 1.06 * (high_m - low_m) + 2 * margin_m
        scale = min(WIDTH / width_m, _HEIGHTS[1] / height_m)
        return scale, turn, complex(*(low_m + high_m) / 2), max(round(height_m * scale), _HEIGHTS[0])

    def __call__(self, places_m: Place) -> Place:
        return complex(WIDTH, self.height) / 2 + (places_m * self.north - self._middle) * self.scale


def track_map(log: Logbook, track: Track) -> Element:
    known = np.flatnonzero(np.isfinite(track.places_m))
    sheet = _Sheet(track.places_m[known], max(_MARGIN_M, log.vessel.length_m if log.vessel else 0.0))
    world, shore = _world(log, sheet), _thinned([sheet(line) for line in shoreline(log, track)])
    shore = shore[:: math.ceil(sum(map(len, shore)) / _MOST_SHORE_POINTS) or 1]
    parts = [
        tag("rect", width=WIDTH, height=sheet.height, fill=theme.LAND if world else theme.UNKNOWN),
        *world,
        path(shore, stroke=theme.SHORE, stroke_width=2),
        path(_thinned(pieces(sheet(track.line()))), stroke=theme.TEXT, stroke_width=2),
        *_times(log, track, sheet, int(known[0]), int(known[-1])),
    ]
    marked = [each for each in log.episodes if cmath.isfinite(track.places_m[each.first])]
    points = [sheet(complex(track.places_m[each.first])) for each in marked]
    # Of marks that would lie on top of each other, the gravest is drawn.
    by_rank = sorted(zip(marked, points, strict=True), key=lambda pair: pair[0].rank)
    marks = {(round(at.real / 10), round(at.imag / 10)): (each, at) for each, at in by_rank}
    parts += [alert_mark(log, each, at, 7) for each, at in marks.values()]
    parts += _furniture(sheet, track.has_north)
    entries = [(f"track, by {track.source}" if track.source != "truth" else "true track", theme.TEXT)]
    entries += [("shore that the camera measured", theme.SHORE)] * bool(shore)
    entries += [("true water", theme.WATER), ("true banks", theme.COAST)] * bool(world)
    return tag("div", svg(sheet.height, "The track", *parts), legend(None, entries))


def _world(log: Logbook, sheet: _Sheet) -> list[Element]:
    parts = []
    for kind, shape in true_world(log):
        placed = shapely.transform(shape, lambda pairs: as_pairs(sheet(as_places(pairs))))
        outlines = rings(shapely.clip_by_rect(placed, -5, -5, WIDTH + 5, sheet.height + 5).simplify(_TOLERANCE))
        if kind == "water":
            parts.append(path(outlines, True, fill=theme.WATER, stroke=theme.COAST, fill_rule="evenodd"))
        elif outlines and kind == "deck":
            parts.append(path(outlines, True, fill=theme.DECK, fill_opacity=0.35, stroke=theme.DECK))
        elif outlines and kind in theme.STRUCTURES:
            parts.append(path(outlines, True, fill=theme.STRUCTURES[kind]))
    return parts


def _thinned(lines: list[Places]) -> list[Places]:
    simple = (shapely.LineString(as_pairs(line)).simplify(_TOLERANCE, preserve_topology=False) for line in lines)
    return [as_places(shapely.get_coordinates(line)) for line in simple]


def _times(log: Logbook, track: Track, sheet: _Sheet, first: int, last: int) -> list[Element]:
    """The hull, or a dot where that is too small or unknown, at round times."""
    parts, labelled = [], list[complex]()
    hull_m = as_places(np.array(log.vessel.outline_m if log.vessel else [(0, 0)]))
    to_scale = np.abs(hull_m).max() * sheet.scale > 5
    ticks = {log.index_at(tick_s): clock(tick_s) for tick_s in clock_ticks(log.end_s, 10)}
    # The ends come first, since a label that is too near an earlier one is left out.
    ends = {first: "start", last: "end"}
    for index, label in (ends | ticks | ends).items():
        at, pose = sheet(complex(track.places_m[index])), track.pose(index)
        if not cmath.isfinite(at) or any(abs(at - other) < _LABEL_GAP for other in labelled):
            continue
        labelled.append(at)
        if pose and to_scale:
            solid = 1.0 if index == last else 0.25
            parts.append(
                path([sheet(pose.to_map(hull_m))], True, fill=theme.TEXT, fill_opacity=solid, stroke=theme.TEXT)
            )
        else:
            parts.append(tag("circle", cx=at.real, cy=at.imag, r=3.5, fill=theme.TEXT))
        at += (np.abs(hull_m).max() * sheet.scale * to_scale + 15) * 1j
        parts.append(tag("text", label, x=at.real, y=at.imag, text_anchor="middle", class_="halo"))
    return parts


def _furniture(sheet: _Sheet, has_north: bool) -> list[Element]:
    length_m = round_step(70 / sheet.scale)
    width, end = length_m * sheet.scale, complex(WIDTH - 26, sheet.height - 18)
    parts = [
        tag("rect", x=end.real - width - 12, y=end.imag - 24, width=width + 24, height=33, rx=5, fill=theme.BEZEL),
        path([np.array([end - width - 6j, end - width, end, end - 6j])], stroke=theme.TEXT),
        tag("text", length(length_m), x=end.real - width / 2, y=end.imag - 7, text_anchor="middle"),
    ]
    if has_north:
        middle = complex(WIDTH - 42, 42)
        parts += [
            tag("circle", cx=middle.real, cy=middle.imag, r=27, fill=theme.BEZEL),
            path([middle + sheet.north * np.array([24, 12 + 6j, 12 - 6j])], True, fill=theme.TEXT),
            tag("text", "N", x=middle.real, y=middle.imag + 4, text_anchor="middle", font_weight="700"),
        ]
    return parts
