"""Labels beside the water mask: the objects, the own boat, and where the labeller was unsure."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from navassist.common.pictures import write_picture
from navassist_models.percept import Box

OBJECTS, OWN_BOAT, UNSURE = "objects", "own_boat", "unsure"
"""The folders, each with a PNG named like any photo that has something for it."""
ONLY_WATER_KNOWN, NOTHING_KNOWN = 128, 255


@dataclass(frozen=True)
class Regions:
    """Each has the photo's size."""

    objects: NDArray[np.integer]
    """0, or a number for each object."""
    own_boat: NDArray[np.bool_]
    unsure: NDArray[np.uint8] | None = None
    """0, `ONLY_WATER_KNOWN` or `NOTHING_KNOWN`."""

    def boxes(self) -> dict[int, Box]:
        """Each object's, by its number."""
        from scipy.ndimage import find_objects

        return {
            number: (at[1].start - 0.5, at[0].start - 0.5, at[1].stop - 0.5, at[0].stop - 0.5)
            for number, at in enumerate(find_objects(self.objects), 1)
            if at
        }


def write_regions(folder: Path, stem: str, regions: Regions) -> None:
    """Into a labelled folder."""
    renumbered = np.searchsorted(np.union1d(regions.objects, [0]), regions.objects).clip(max=254)
    for name, plane in ((OBJECTS, renumbered), (OWN_BOAT, regions.own_boat * 255), (UNSURE, regions.unsure)):
        if plane is not None:
            (folder / name).mkdir(exist_ok=True)
            if plane.any():
                write_picture(folder / name / f"{stem}.png", plane.astype(np.uint8))
