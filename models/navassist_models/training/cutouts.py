"""Things to put into training photos: procedural ones, and real ones cut out of the photos by their labels."""

from collections.abc import Iterator

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from navassist_models.floating import random_floating_thing
from navassist_models.labelled import Photo
from navassist_models.labelled.regions import OBJECTS, OWN_BOAT
from navassist_models.own_boats import random_own_boat
from navassist_models.training.mix import Mix

_OWN_BOAT_SIZE = (240, 320)
_LARGEST_PX, _SMALLEST_PX = 160, 14
_THUMBNAIL = (16, 12)


def _tensor(cutout: NDArray[np.uint8], device: torch.device) -> Tensor:
    """4 x rows x columns from 0 to 1, with the colours multiplied by the opacity."""
    planes = torch.from_numpy(cutout).to(device).permute(2, 0, 1) * (1 / 255)
    return torch.cat([planes[:3] * planes[3:], planes[3:]])


def _objects(photo: Photo) -> Iterator[NDArray[np.uint8]]:
    """Those that are whole, clear of others, and afloat."""
    picture, water = photo.read()
    regions = photo.regions(picture.shape)
    for number, box in regions.boxes().items():
        x0, y0, x1, y1 = (round(edge + 0.5) for edge in box)
        whole = min(x0, y0) > 2 and x1 < picture.shape[1] - 2 and y1 < len(picture) - 4
        if water is None or not whole or max(x1 - x0, y1 - y0) < _SMALLEST_PX:
            continue
        around = regions.objects[y0 - 2 : y1 + 2, x0 - 2 : x1 + 2]
        covered = (regions.objects[y0:y1, x0:x1] == number).astype(np.uint8)
        if np.isin(around, (0, number)).all() and covered.mean() > 0.2 and water[y1 + 1 : y1 + 4, x0:x1].mean() > 0.8:
            cutout = np.dstack([picture[y0:y1, x0:x1], cv2.GaussianBlur(covered * 255, (3, 3), 0)])
            scale = min(1, _LARGEST_PX / max(covered.shape))
            size = [max(1, round(side * scale)) for side in covered.shape[::-1]]
            yield np.asarray(cv2.resize(cutout, size, interpolation=cv2.INTER_AREA), np.uint8)


def _own_boats(photos: list[Photo]) -> Iterator[NDArray[np.uint8]]:
    """One of each outline, since a recording shows the same boat in every photo."""
    seen = np.zeros((1, *_THUMBNAIL[::-1]))
    for photo in photos:
        picture, _ = photo.read()
        covered = photo.regions(picture.shape).own_boat * np.uint8(255)
        thumbnail = cv2.resize(covered, _THUMBNAIL, interpolation=cv2.INTER_AREA) / 255
        if np.abs(seen - thumbnail).mean((1, 2)).min() > 0.012:
            seen = np.concatenate([seen, [thumbnail]])
            resized = cv2.resize(np.dstack([picture, covered]), _OWN_BOAT_SIZE[::-1], interpolation=cv2.INTER_AREA)
            yield np.asarray(resized, np.uint8)


class Cutouts:
    """`count` procedural ones of each kind, and all that the sets marked `cutouts` have."""

    def __init__(self, mix: Mix, count: int, seed: int, device: torch.device) -> None:
        rng, self._device = np.random.default_rng(seed), device
        photos = [photo for photo_set, photos in mix if photo_set.cutouts for photo in photos]
        self._real_objects = [each for photo in photos if photo.region_paths.get(OBJECTS) for each in _objects(photo)]
        self._real_boats = list(_own_boats([photo for photo in photos if photo.region_paths.get(OWN_BOAT)]))
        self._objects = [random_floating_thing(rng) for _ in range(2 * count)]
        self._boats = [random_own_boat(rng, _OWN_BOAT_SIZE) for _ in range(count)]

    def object(self, real: bool) -> Tensor:
        """One at random; a procedural one if there is no real one."""
        return self._draw((real and self._real_objects) or self._objects)

    def own_boat(self, real: bool) -> Tensor:
        """As a whole frame."""
        return self._draw((real and self._real_boats) or self._boats)

    def _draw(self, cutouts: list[NDArray[np.uint8]]) -> Tensor:
        planes = _tensor(cutouts[int(torch.randint(len(cutouts), ()))], self._device)
        return planes.flip(2) if torch.rand(()) < 0.5 else planes
