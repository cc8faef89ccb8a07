"""Bank textures cut from photos, above the waterline that their masks give."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from navassist.common.errors import InputError
from navassist.common.pictures import list_pictures, read_mask, read_picture
from navassist_sim.render.atlas import Texture
from navassist_sim.render.pixels import noise
from navassist_sim.render.scenery import cut_out

_ROWS, _COLUMNS, _OVERLAP_PX = 192, 1024, 24
_STRIP_OF_WIDTH = 0.09
"""The least height of a useful strip, as a share of its photo's width."""
_STEEPEST = 0.3
"""A waterline that slopes more is a bank seen too much from the side to pass for its face."""
_TRIES = 200


class PhotoBanks:
    """A folder with `images/` and `masks/`, or only the photos of some recordings in it."""

    def __init__(self, folder: Path, recordings: Sequence[str] = ()) -> None:
        self._folder = folder
        photos = list_pictures(folder / "images")
        for recording in recordings:
            if not any(photo.name.startswith(f"{recording}_") for photo in photos):
                raise InputError(f"{folder / 'images'}: no photos of the recording {recording}")
        photos = [
            photo for photo in photos if not recordings or photo.name.startswith(tuple(f"{r}_" for r in recordings))
        ]
        masks = {mask.stem: mask for mask in list_pictures(folder / "masks")}
        self._pairs = [(photo, masks[photo.stem]) for photo in photos if photo.stem in masks]
        if not self._pairs:
            raise InputError(f"{folder}: no photo in images/ has a mask of the same name in masks/")

    def texture(self, rng: np.random.Generator) -> Texture:
        """Strips of photos, faded into each other end to end."""
        strips: list[np.ndarray] = []
        first = rng.integers(len(self._pairs))
        for attempt in range(_TRIES):
            # Photos that are near in the folder are mostly of one place in one light.
            strip = _strip(*self._pairs[(first + 3 * attempt + rng.integers(3)) % len(self._pairs)])
            if strip is not None:
                strips.append(strip[:, :: rng.choice([-1, 1])].astype(np.float32))
            if sum(each.shape[1] - _OVERLAP_PX for each in strips) >= _COLUMNS:
                break
        if not strips:
            raise InputError(f"{self._folder}: found no photo with a stretch of bank above the water of its mask")
        fade = np.linspace(0, 1, _OVERLAP_PX, dtype=np.float32)[:, None]
        for before, strip in zip(strips[-1:] + strips[:-1], strips, strict=True):
            strip[:, :_OVERLAP_PX] = fade * strip[:, :_OVERLAP_PX] + (1 - fade) * before[:, -_OVERLAP_PX:]
        joined = cv2.resize(np.hstack([each[:, :-_OVERLAP_PX] for each in strips]), (_COLUMNS, _ROWS)).astype(np.uint8)
        return Texture(cut_out(joined, _land(joined, rng)), rng.uniform(0.02, 0.04), land_m=1.0)


def _strip(photo_path: Path, mask_path: Path) -> np.ndarray | None:
    """The longest stretch of a photo's bank, sheared so that its waterline is the bottom row."""
    photo, water = read_picture(photo_path), read_mask(mask_path)
    if water.shape != photo.shape[:2]:
        raise InputError(f"{mask_path}: {water.shape[1]}x{water.shape[0]}, which is not the size of its photo")
    width = water.shape[1]
    edge = water.argmax(axis=0).astype(np.float32)
    smooth = cv2.blur(edge[None], (width // 30 + 1, 1))[0]
    usable = (edge > _STRIP_OF_WIDTH * width) & (np.abs(np.gradient(smooth)) < _STEEPEST)
    starts, stops = np.flatnonzero(np.diff(usable, prepend=False, append=False)).reshape(-1, 2).T
    if not len(starts) or (stops - starts).max() < width / 5:
        return None
    longest = (stops - starts).argmax()
    start, stop = starts[longest], stops[longest]
    foot = np.minimum(edge, smooth)[start:stop] - 1.5
    tall = min(float(foot.min()), 0.6 * (stop - start))
    x = np.tile(np.arange(start, stop, dtype=np.float32), (int(tall) + 1, 1))
    y = foot - np.arange(len(x), dtype=np.float32)[::-1, None]
    sheared = cv2.remap(photo, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(sheared, (round((stop - start) * _ROWS / len(x)), _ROWS), interpolation=cv2.INTER_AREA)


def _land(strip: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Opacity that leaves out the photo's sky, and frays the straight line where the photo ended."""
    down = np.linspace(0, 1, _ROWS, dtype=np.float32)[:, None]
    bright = (strip[..., 0] > 215) & (strip[..., 1] > 190) & (down < 0.8)
    regions = cv2.connectedComponents(bright.astype(np.uint8))[1]
    sky = cv2.dilate((bright & np.isin(regions, regions[0])).astype(np.uint8), np.ones((3, 3), np.uint8))
    fringe = 0.13 + 0.05 * noise(rng, _ROWS, _COLUMNS, 60, 60) + 0.025 * noise(rng, _ROWS, _COLUMNS, 5, 5)
    return (down > fringe) & (sky == 0)
