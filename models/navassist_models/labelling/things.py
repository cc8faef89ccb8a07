"""The objects and the own boat in one photo, from its water and the teachers' boxes and outlines."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from navassist_models.labelled.regions import ONLY_WATER_KNOWN, Regions
from navassist_models.labelling.teachers import Teachers

Mask = NDArray[np.bool_]
Boxes = Sequence[Sequence[float]]

_SURE_SCORE = 0.75
_MOST_OUTLINED = 12
_MOST_WATER = 0.1
_SMALLEST_ISLAND_PX = 20
_LARGEST_ISLAND = 0.01
"""Of the photo. A larger one may be land."""


def small_pieces(mask: Mask, area_px: int) -> Mask:
    """The connected parts that are smaller than this."""
    pieces = np.asarray(cv2.connectedComponents(mask.view(np.uint8))[1], np.int32)
    return mask & (np.bincount(pieces.ravel()) < area_px)[pieces]


def grown(mask: Mask, pixels: int) -> Mask:
    """By so many pixels all round."""
    return np.asarray(cv2.dilate(mask.view(np.uint8), np.ones((2 * pixels + 1,) * 2, np.uint8)) > 0)


def _inside(box: Sequence[float], shape: tuple[int, ...], margin: int = 3) -> Mask:
    x0, y0, x1, y1 = np.rint(np.multiply(box[:4], shape[::-1] * 2)).astype(int)
    mask = np.zeros(shape, bool)
    mask[max(y0 - margin, 0) : y1 + margin, max(x0 - margin, 0) : x1 + margin] = True
    return mask


def _islands(water: Mask) -> tuple[np.ndarray, Mask]:
    """The numbered small things with water all round; and those that are too small, too large or cut off to tell."""
    _, pieces, stats, _ = cv2.connectedComponentsWithStats((~water).view(np.uint8))
    left, top, width, height, area = stats.T
    apart = (top > 0) & (np.arange(len(stats)) > 0)
    whole = (left > 0) & (left + width < water.shape[1]) & (top + height < water.shape[0])
    small = apart & whole & (area < _LARGEST_ISLAND * water.size) & (area > _SMALLEST_ISLAND_PX)
    return pieces * small[pieces], (apart & ~small)[pieces]


def undetected(water: Mask, own_boat: Mask, boats_rare: bool) -> Regions:
    """For a photo with a true mask that the teachers are not shown. Where boats are common, any land may be one."""
    objects, doubtful = _islands(water)
    objects[own_boat] = 0
    unsure = (doubtful if boats_rare else ~water & (objects == 0)) & ~own_boat
    return Regions(objects, own_boat, unsure * np.uint8(ONLY_WATER_KNOWN))


def detected(
    photo: Path, water: Mask, teachers: Teachers, *, exact: bool, own_boxes: Boxes = (), object_boxes: Boxes = ()
) -> Regions:
    """`exact` says that the water mask is true, so that it overrules the outlines."""
    found = teachers.boxes(photo)
    found = found[np.argsort(-found[:, 4])]
    sure = found[found[:, 4] > _SURE_SCORE][:_MOST_OUTLINED]
    prompts = [*own_boxes, *object_boxes, *sure[:, :4].tolist()]
    outlines = [
        (cv2.resize(logits.astype(np.float32), water.shape[::-1]) > 0) & _inside(box, water.shape, 6)
        for logits, box in zip(teachers.outlines(photo, prompts) if prompts else (), prompts, strict=True)
    ]
    own_boat = np.any([np.zeros_like(water), *outlines[: len(own_boxes)]], 0)
    islands, unsure = _islands(water | own_boat)
    objects = islands if exact else np.zeros_like(islands)
    unsure |= (islands > 0) & (not exact)
    people = [False] * len(object_boxes) + sure[:, 5].astype(bool).tolist()
    # People come last, so that they can join the boat that they sit in.
    for person, outline in sorted(zip(people, outlines[len(own_boxes) :], strict=True), key=lambda each: each[0]):
        outline = outline & ~water if exact else outline
        # Given a box round the own boat's rigging, SAM outlines the sea behind it.
        if not outline.any() or own_boat[outline].mean() > 0.3 or (outline & water).mean() > _MOST_WATER:
            continue
        rim = grown(outline, 4) & ~outline
        beside = objects[grown(outline, 2)]
        if beside.any() and (person or (objects[outline] > 0).mean() > 0.5):
            objects[outline] = np.bincount(beside[beside > 0]).argmax()
        elif water[rim].mean() > (0.4 if person else 0.1):
            objects[outline & (objects == 0)] = objects.max() + 1
    for box in [*found, *own_boxes]:
        unsure |= _inside(box, water.shape, 6) & ~(water & exact)
    # Teachers miss posts, small boats and parts of boats, and those stand along the water's edge.
    unsure |= ~water & grown(water, 12) & (not exact or len(found) > 0)
    objects[own_boat] = 0
    outlined = (objects > 0) | own_boat
    unsure &= ~outlined & ~(water & ~grown(~water & ~outlined, 1) & grown(outlined, 25))
    return Regions(objects, own_boat, unsure * np.uint8(ONLY_WATER_KNOWN))
