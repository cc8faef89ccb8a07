"""Procedural parts of the boat that carries the camera, for training photos and for the simulator's lens."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Outline = NDArray[np.float64]
"""Corners as x and y, in shares of the frame."""


def _paint(rng: np.random.Generator) -> np.ndarray:
    """Boats are white, grey, black, or any strong colour."""
    saturation, value = [(0.05, 0.9), (0.1, 0.5), (0.2, 0.13), (0.85, 0.8), (0.5, 0.45)][rng.integers(5)]
    hsv = [rng.uniform(0, 360), saturation * rng.uniform(0.6, 1.15), value * rng.uniform(0.7, 1.1)]
    return cv2.cvtColor(np.array([[hsv]], np.float32), cv2.COLOR_HSV2BGR)[0, 0] * 255


def paint_deck(covered: Pixels, rng: np.random.Generator) -> Pixels:
    """A picture of a deck or hull with its gunwale and fittings, wherever `covered` is nonzero."""
    rows, columns = covered.shape
    inside = cv2.distanceTransform((covered > 0).astype(np.uint8), cv2.DIST_L2, 3).clip(max=rows) / rows
    colour = _paint(rng)
    deck = np.empty((rows, columns, 3), np.float32)
    deck[:] = colour
    places = np.argwhere(inside > 0.03)[:, ::-1]
    for x, y in places[rng.integers(len(places), size=rng.integers(14))] if len(places) else ():
        ink = (_paint(rng) if rng.random() < 0.5 else colour * rng.uniform(0.3, 1.3)).tolist()
        wide, tall = (rng.uniform(0.01, 0.09, 2) * (columns, rows)).astype(int).tolist()
        match rng.integers(4):
            case 0:
                cv2.rectangle(deck, (x - wide, y - tall), (x + wide, y + tall), ink, int(rng.choice([-1, -1, 2])))
            case 1:
                cv2.ellipse(deck, (x, y), (wide, tall // 2), 0, 0, 360, ink, int(rng.choice([-1, 3])))
            case _:
                cv2.line(deck, (x, y), places[rng.integers(len(places))].tolist(), ink, int(rng.integers(1, 4)))
    for width in np.sort(rng.uniform(0.005, 0.08, rng.integers(4)))[::-1]:
        deck[inside < width] = _paint(rng) if rng.random() < 0.4 else colour * rng.uniform(0.4, 1.3)

    # Rounded sides catch the light.
    swell = cv2.GaussianBlur(np.sqrt(np.minimum(inside, rng.uniform(0.02, 0.25))), (0, 0), 1.5)
    down, across = np.gradient(swell)
    light = 1 + np.tanh(rows * (rng.normal(0, 0.2) * across + rng.uniform(0, 0.25) * down)) * rng.uniform(0.1, 0.7)
    for cells, strength in ((5, 0.15), (24, 0.06), (rows // 2, 0.05)):
        mottling = rng.standard_normal((cells, cells), np.float32) * rng.uniform(0, strength)
        light = light + cv2.resize(mottling, (columns, rows), interpolation=cv2.INTER_CUBIC)
    return np.asarray(cv2.GaussianBlur(deck * light[..., None], (0, 0), 0.6).clip(0, 255), np.uint8)


def _hull(rng: np.random.Generator, tip: tuple[float, float], foot_x: float, half_beam: float) -> Outline:
    """Pointed, round or square, from its tip to below the frame."""
    aft = np.linspace(0, 1, 24) ** 2
    blunt = max(0, rng.uniform(-0.6, 0.6))
    half = half_beam * (blunt + (1 - blunt) * aft ** rng.uniform(0.35, 1))
    x, y = tip[0] + (foot_x - tip[0]) * aft, tip[1] + (1.03 - tip[1]) * aft
    return np.vstack([np.column_stack([x - half, y])[::-1], np.column_stack([x + half, y])])


def bow(rng: np.random.Generator) -> list[Outline]:
    """One bow, near the middle."""
    middle = 0.5 + rng.normal(0, rng.choice([0.02, 0.15]))
    return [_hull(rng, (middle, rng.uniform(0.5, 0.93)), 0.5 + 1.6 * (middle - 0.5), rng.uniform(0.1, 0.6))]


def _catamaran(rng: np.random.Generator) -> list[Outline]:
    middle, apart, top = rng.normal(0.5, 0.04), rng.uniform(0.17, 0.42), rng.uniform(0.55, 0.9)
    port = _hull(
        rng, (middle - apart, top), middle - apart * (1 + rng.uniform(1, 2.2) * (1 - top)), rng.uniform(0.05, 0.17)
    )
    bar = np.array([(-0.1, 0), (1.1, 0), (1.1, 0.1), (-0.1, 0.1)]) + np.array(
        [0, rng.uniform(max(top + 0.08, 0.88), 1.2)]
    )
    return [port, port * (-1, 1) + (2 * middle, 0), bar]


def _roof(rng: np.random.Generator) -> list[Outline]:
    middle, top, far, near = (
        rng.normal(0.5, 0.05),
        rng.uniform(0.38, 0.65),
        rng.uniform(0.03, 0.13),
        rng.uniform(0.25, 0.7),
    )
    foot = middle + rng.normal(0, 0.12)
    return [
        np.array(
            [
                (foot - near, 1.03),
                (middle - far, top + 0.01),
                (middle, top),
                (middle + far, top + 0.01),
                (foot + near, 1.03),
            ]
        )
    ]


def _side_deck(rng: np.random.Generator) -> list[Outline]:
    return [_hull(rng, (rng.uniform(0, 0.3), rng.uniform(0.5, 0.85)), rng.uniform(-0.35, 0), rng.uniform(0.3, 0.6))]


_KINDS: list[Callable[[np.random.Generator], list[Outline]]] = [
    bow,
    bow,
    bow,
    _catamaran,
    _catamaran,
    _roof,
    _side_deck,
]


def _add_rails(picture: Pixels, covered: Pixels, outline: Outline, rng: np.random.Generator) -> None:
    """A rail on stanchions along the outline, or a mast or an aerial."""
    size = np.array(covered.shape[::-1])
    top = outline[outline[:, 1].argmin()]
    rail = outline - np.outer(1 + 2 * (outline[:, 1] - top[1]), (0, rng.uniform(0.04, 0.14)))
    every = max(1, len(outline) // rng.integers(3, 8))
    lines = [rail, *np.stack([outline, rail], 1)[::every]]
    if rng.random() < 0.3:
        lines = [np.array([top + np.array([0, 0.05]), (top[0] + rng.normal(0, 0.02), top[1] - rng.uniform(0.1, 0.8))])]
    corners, width = [(line * size).astype(np.int32) for line in lines], int(rng.integers(1, 5))
    cv2.polylines(picture, corners, False, _paint(rng).tolist(), width + 2)
    cv2.polylines(covered, corners, False, 255, width, cv2.LINE_AA)


def random_own_boat(rng: np.random.Generator, shape: tuple[int, int]) -> Pixels:
    """A whole frame of BGR and opacity: a bow, two hulls, a roof or a side deck, some with rails or a canopy."""
    outlines = _KINDS[rng.integers(len(_KINDS))](rng)
    if rng.random() < 0.1:
        outlines.append(_hull(rng, (0.5, rng.uniform(0.8, 0.95)), 0.5, rng.uniform(0.7, 2)) * (1, -1) + (0, 1))
    covered = np.zeros(shape, np.uint8)
    for outline in outlines:
        cv2.fillPoly(covered, [(outline * shape[::-1]).astype(np.int32)], 255, cv2.LINE_AA)
    picture = paint_deck(covered, rng)
    if rng.random() < 0.3:
        _add_rails(picture, covered, outlines[0], rng)
    return np.dstack([picture, covered])
