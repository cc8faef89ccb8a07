"""Procedural plants, buildings and railings. Each picture tiles sideways, and its fourth channel is its opacity."""

from typing import Literal

import cv2
import numpy as np

from navassist_sim.render.pixels import hsv, noise, to_bytes

Crown = Literal["round", "conifer", "bare", "poplar", "willow"]
Roof = Literal["flat", "gabled"]
TREE_PX, TREES_A_SHEET = 256, 4


def cut_out(colours: np.ndarray, opacity: np.ndarray) -> np.ndarray:
    """8-bit BGR with an opacity from 0 to 1, as a texture's picture."""
    share = to_bytes(opacity.astype(np.float32), 255)
    return cv2.multiply(cv2.cvtColor(colours, cv2.COLOR_BGR2BGRA), cv2.merge([share] * 4), scale=1 / 255)


def over(front: np.ndarray, back: np.ndarray) -> np.ndarray:
    """One picture in front of another of the same size."""
    return cv2.add(front, cv2.multiply(back, cv2.merge([~front[..., 3]] * 4), scale=1 / 255))


def leaf_colour(rng: np.random.Generator) -> np.ndarray:
    """Mostly a summer green, at times autumn's or winter's brown."""
    hue_deg = rng.uniform(62, 112) if rng.random() < 0.85 else rng.uniform(25, 60)
    return hsv(hue_deg, rng.uniform(0.25, 0.68), rng.uniform(0.17, 0.42))


def foliage(
    rng: np.random.Generator, depth: np.ndarray, colour: np.ndarray, leaf_px: float, droop: float = 1.0
) -> np.ndarray:
    """Leaves in clumps that are lit from above, wherever `depth` is more than about zero. At one they have no gaps."""
    rows, columns = depth.shape
    clumps = noise(rng, rows, columns, 11 * leaf_px * droop**0.5, 13 * leaf_px)
    sprays = noise(rng, rows, columns, 3.5 * leaf_px * droop, 4 * leaf_px)
    leaves = noise(rng, rows, columns, leaf_px * droop, leaf_px)
    relief = clumps + 0.4 * sprays
    lit = relief - np.roll(relief, round(3 * leaf_px), axis=0)
    tone = np.exp(0.22 * clumps + 0.3 * lit + rng.uniform(0.25, 0.45) * leaves - 0.1)
    warmth = 0.07 * noise(rng, rows, columns, 40 * leaf_px, 30 * leaf_px) + 0.04 * lit
    blue, green, red = colour
    colours = cv2.merge(
        [to_bytes(tone * (1 - warmth), blue), to_bytes(tone, green), to_bytes(tone * (1 + warmth), red)]
    )
    return cut_out(colours, 0.5 + 14 * (depth + 0.12 * clumps + 0.09 * sprays + 0.07 * leaves))


def hedge(
    rng: np.random.Generator, shape: tuple[int, int], tall_px: float, gaps: float, colour: np.ndarray, droop: float
) -> np.ndarray:
    """A row of bushes of about the given height. With `gaps` at one, about half of it is missing."""
    rows, columns = shape
    swell = noise(rng, 1, columns, 1, 0.9 * tall_px + 20)
    skyline = np.minimum(tall_px * (1 - gaps + (0.22 + 0.6 * gaps) * swell), 0.78 * rows)
    up = np.arange(rows, 0, -1, dtype=np.float32)[:, None]
    return foliage(rng, (skyline - up) / (0.2 * rows + 0.3 * tall_px), colour, rng.uniform(1.6, 3.5), droop)


def trees(rng: np.random.Generator, crowns: tuple[Crown, ...], colour: np.ndarray) -> np.ndarray:
    """A sheet of square pictures of trees, side by side."""
    up = np.linspace(1, 0, TREE_PX, dtype=np.float32)[:, None]
    across = np.linspace(-1, 1, TREE_PX, dtype=np.float32)
    sheet = []
    for _ in range(TREES_A_SHEET):
        crown, foot = crowns[rng.integers(len(crowns))], rng.uniform(-0.25, 0.25)
        height = (up - foot) / (0.88 - foot)
        if crown == "conifer":
            depth = np.minimum(0.85 * (1 - height) - np.abs(across), 4 * height)
        else:
            depth = 1 - np.hypot(across / (0.42 if crown == "poplar" else 0.74), 2 * height - 1)
        if crown == "bare":
            depth = np.minimum(depth, -0.1)
        tint = colour * rng.uniform(0.7, 1.35) * rng.uniform(0.92, 1.08, 3)
        leaves = foliage(rng, depth.astype(np.float32), tint, rng.uniform(1.4, 2.4), 6 if crown == "willow" else 1)
        tree = over(leaves, _branches(rng, 40 if crown == "bare" else 5))
        tree[:, :2] = tree[:, -2:] = 0
        sheet.append(tree)
    return np.hstack(sheet)


def _branches(rng: np.random.Generator, count: int) -> np.ndarray:
    picture = np.zeros((TREE_PX, TREE_PX, 4), np.uint8)
    bark, middle = [*hsv(30, 0.3, rng.uniform(0.08, 0.35)).tolist(), 255], TREE_PX // 2
    cv2.line(picture, (middle, TREE_PX), (middle, TREE_PX // 3), bark, int(rng.integers(4, 9)))
    for fork in rng.uniform(0.35, 0.75, count) * TREE_PX:
        tip = (middle + rng.uniform(-0.35, 0.35) * TREE_PX, fork - rng.uniform(0.1, 0.3) * TREE_PX)
        cv2.line(picture, (middle, int(fork)), (int(tip[0]), int(tip[1])), bark, int(rng.integers(1, 3)))
    return picture


def buildings(rng: np.random.Generator, shape: tuple[int, int], metres_per_px: float, roof: Roof) -> np.ndarray:
    """A row of fronts with windows, and gaps between some of them."""
    rows, columns = shape
    picture, left = np.zeros((rows, columns, 4), np.uint8), 0
    while left < columns - 8:
        width = min(int(rng.uniform(5, 12 if roof == "gabled" else 30) / metres_per_px), columns - left)
        top = int(rows * rng.uniform(0.15, 0.8))
        wall = hsv(rng.uniform(0, 50) if rng.random() < 0.7 else 210, rng.uniform(0, 0.7) ** 2, rng.uniform(0.35, 1))
        bay, storey = rng.uniform(1.6, 4) / metres_per_px, rng.uniform(2.8, 3.6) / metres_per_px
        windows = np.outer(np.arange(rows - top) / storey % 1 > 0.5, np.arange(width) / bay % 1 > rng.uniform(0.1, 0.6))
        glass = wall * rng.uniform(0.15, 0.6) + (12, 5, 0)
        picture[top:, left : left + width] = np.where(windows[..., None], [*glass, 255], [*wall, 255])
        ridge = max(2, top - width // 2) if roof == "gabled" else top
        eaves = np.array([(left, top + 2), (left, top), (left + width // 2, ridge), (left + width, top)], np.int32)
        cv2.fillPoly(picture, [eaves], [*hsv(15, rng.uniform(0, 0.6), rng.uniform(0.15, 0.5)).tolist(), 255])
        left += width + int(max(0, rng.uniform(-12, 14)) / metres_per_px)
    return picture


def railing(rng: np.random.Generator, shape: tuple[int, int], foot_px: int, metres_per_px: float) -> np.ndarray:
    """Thin bars or a stone balustrade, standing `foot_px` above the bottom row."""
    rows, columns = shape
    stone = rng.random() < 0.45
    thick_m, tall_m = rng.uniform(0.1, 0.22) if stone else rng.uniform(0.03, 0.07), rng.uniform(0.7, 1.15)
    up_m = (np.arange(rows, 0, -1)[:, None] - foot_px) * metres_per_px
    bay = np.arange(columns) / columns * rng.integers(6, 12)
    bay_m = columns * metres_per_px / np.ceil(bay[-1])
    posts = (bay % 1 * bay_m < 1.4 * thick_m) & (up_m < tall_m + thick_m)
    rails = (tall_m - up_m) % (tall_m / rng.integers(1, 4)) < thick_m
    bars = bay * rng.integers(1, 9) % 1 < 0.2
    solid = (posts | ((rails | bars) & (up_m < tall_m))) & (up_m > 0)
    paint = hsv(40, 0.08, rng.uniform(0.5, 0.95)) if stone else hsv(*rng.uniform((0, 0, 0.1), (360, 0.8, 0.9)))
    tone = 1 + 0.1 * noise(rng, rows, columns, 9, 9)
    return cut_out(cv2.merge([to_bytes(tone, channel) for channel in paint]), solid)
