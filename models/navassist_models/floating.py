"""Procedural buoys, posts, birds and swimmers, as cut-outs whose bottom row is their waterline."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from navassist_models.materials import paint

Pixels = NDArray[np.uint8]
_ROWS = 96


def _colour(rng: np.random.Generator) -> np.ndarray:
    """Marks are red, orange, yellow, green or blue, or else white, black or weathered."""
    hue = rng.choice([0, 0, 18, 52, 135, 160, 215]) + rng.normal(0, 6)
    saturation, value = [(0.9, 0.85), (0.9, 0.85), (0.75, 0.4), (0.06, 0.92), (0.15, 0.1), (0.3, 0.45)][rng.integers(6)]
    hsv = np.array([[[hue % 360, saturation * rng.uniform(0.75, 1.1), value * rng.uniform(0.7, 1.1)]]], np.float32)
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR)[0, 0] * 255


def _turned(profile: np.ndarray, aspect: float, rng: np.random.Generator, face: np.ndarray | None = None) -> Pixels:
    """A body of revolution, from its radius in each row. `aspect` is its width over its height."""
    columns = max(4, round(_ROWS * aspect))
    across = np.linspace(-1, 1, columns + 2)[1:-1] / np.maximum(profile, 1e-3)[:, None]
    facing, rising = np.sqrt((1 - across**2).clip(0)), np.tanh(np.gradient(profile) * columns / 2)[:, None]
    colours = np.tile(_colour(rng), (_ROWS, columns, 1)) if face is None else cv2.resize(face, (columns, _ROWS)) * 1.0
    for _ in range(rng.choice([0, 0, 0, 1, 2])):
        first = rng.integers(_ROWS)
        colours[first : first + rng.integers(5, 30)] = _colour(rng)
    lit = rng.normal(0, 0.3) * across.clip(-1, 1) + rng.uniform(0, 0.5) * rising + rng.uniform(0, 0.4) * (facing - 0.7)
    wet = 1 - rng.uniform(0, 0.7) * np.exp(-np.arange(_ROWS, 0, -1) / rng.uniform(2, 16))[:, None]
    gleam = rng.choice([0, 120]) * np.exp(-8 * (across - rng.uniform(-0.5, 0.5)) ** 2 - 12 * (rising - 0.6) ** 2)
    picture = colours * ((1 + lit) * wet)[..., None] + gleam[..., None]
    return np.dstack([picture, 255 * (np.abs(across) <= 1)]).clip(0, 255).astype(np.uint8)


def _ball(rng: np.random.Generator) -> Pixels:
    afloat = rng.uniform(0.45, 0.95)
    profile = np.sqrt(1 - np.linspace(-1, 2 * afloat - 1, _ROWS) ** 2)
    if rng.random() < 0.3:
        # The eye that it is moored by.
        profile = np.interp(np.linspace(-0.2, 1, _ROWS), np.linspace(0, 1, _ROWS), profile.clip(0.2))
    return _turned(profile, rng.uniform(0.85, 1.2) / afloat, rng)


def _mark(rng: np.random.Generator) -> Pixels:
    """A can, a cone, or a pillar on a float."""
    shoulder, top = rng.uniform(0.5, 0.9), rng.uniform(0.1, 1)
    radii = [0.7 * top, top, rng.uniform(top, 1), 1, 1]
    profile = np.interp(np.linspace(0, 1, _ROWS), [0, 0.04, shoulder, shoulder + 0.05, 1], radii)
    return _turned(profile, np.exp(rng.uniform(-1.6, 0)), rng)


def _post(rng: np.random.Generator) -> Pixels:
    material = rng.choice(["timber", "timber", "painted_steel", "concrete", ""])
    face = paint(str(material), rng, _ROWS, 64, 0.02)[:, :12] if material else None
    profile, aspect = np.linspace(rng.uniform(0.75, 1), 1, _ROWS), np.exp(rng.uniform(-3.2, -1.4))
    if rng.random() < 0.15:
        # A sign on it.
        profile[rng.integers(8, 22) :] /= 3
        aspect = min(3 * aspect, 0.3)
    return _turned(profile, aspect, rng, face)


def _blobs(parts: Sequence[tuple[tuple[float, ...], np.ndarray]], aspect: float, rng: np.random.Generator) -> Pixels:
    """Ellipses, each as its centre and half sizes in shares of the cut-out and its angle, lit from above."""
    size = np.array([round(_ROWS * aspect), _ROWS])
    picture = np.zeros((*size[::-1], 4), np.uint8)
    for (x, y, wide, tall, angle), colour in parts:
        centre, axes = ((np.array(pair) * size).astype(int).tolist() for pair in ((x, y), (wide, tall)))
        cv2.ellipse(picture, centre, axes, angle, 0, 360, [*colour.clip(0, 255).tolist(), 255], -1)
    mottling = cv2.resize(rng.standard_normal((7, 9), np.float32), size.tolist(), interpolation=cv2.INTER_CUBIC)
    light = np.linspace(1.1, rng.uniform(0.55, 1), _ROWS)[:, None] + rng.uniform(0.02, 0.15) * mottling
    picture[..., :3] = (picture[..., :3] * light[..., None]).clip(0, 255)
    return picture


def _bird(rng: np.random.Generator) -> Pixels:
    """A swan, gull, duck or coot, from the side or from an end."""
    feathers = np.array([(240, 240, 240), (235, 238, 242), (170, 165, 160), (55, 80, 105), (30, 28, 28)], float)
    body, back = feathers[rng.integers(5)], rng.uniform(0.35, 0.7)
    head, neck_x = body if rng.random() < 0.7 else feathers[rng.integers(5)] * 0.6, rng.uniform(0.55, 0.8)
    parts = [
        ((0.48, 0.95, 0.42, 0.95 - (1 - back), 0.0), body),
        ((0.17, 1.1 - back, 0.15, 0.09, 35.0), body),
        ((neck_x, 0.48, 0.06, 0.42, rng.normal(0, 6)), head),
        ((neck_x + 0.14, 0.17, 0.07, 0.03, 20.0), np.array([30.0, 110, 200])),
        ((neck_x + 0.03, 0.12, 0.09, 0.11, 0.0), head),
    ]
    return _blobs(parts, rng.uniform(0.8, 2.2), rng)


def _swimmer(rng: np.random.Generator) -> Pixels:
    skin = np.array([130, 160, 215]) * rng.uniform(0.3, 1.05)
    suit, cap = skin if rng.random() < 0.5 else _colour(rng) * 0.4, _colour(rng) * rng.choice([0.2, 1])
    parts = [((0.5, 1.05, 0.48, rng.uniform(0.1, 0.35), 0.0), suit)]
    parts += [((0.22, 0.6, 0.05, 0.5, rng.uniform(-30, 30)), suit)] * (rng.random() < 0.4)
    parts += [((0.55, 0.5, 0.17, 0.47, 0.0), cap), ((rng.uniform(0.5, 0.6), 0.68, 0.14, 0.32, 0.0), skin)]
    return _blobs(parts, rng.uniform(1.8, 2.8), rng)


_KINDS: list[Callable[[np.random.Generator], Pixels]] = [
    *[_ball] * 5,
    *[_mark] * 3,
    *[_post] * 5,
    _bird,
    _bird,
    _swimmer,
]


def random_floating_thing(rng: np.random.Generator) -> Pixels:
    """BGR and opacity."""
    return _KINDS[rng.integers(len(_KINDS))](rng)
