"""One photo and its labels."""

from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from navassist.common.errors import InputError
from navassist.common.pictures import read_picture
from navassist_models.description import HEADS, Architecture
from navassist_models.labelled.horizons import HorizonLabel
from navassist_models.labelled.labelme import read_labelme
from navassist_models.labelled.masks import colours_in, read_levels, read_water
from navassist_models.labelled.points import PointLabel
from navassist_models.labelled.regions import OBJECTS, OWN_BOAT, UNSURE, Regions


@dataclass(frozen=True)
class Photo:
    """`point` is None where the photo has no such label, or an unsure one."""

    path: Path
    recording: str
    mask_path: Path | None
    """A picture, or a LabelMe file."""
    point: PointLabel | None
    water: str | None = None
    """The colour or the LabelMe label that marks water, where it is not the usual one."""
    draft: bool = False
    """Its labels are a network's, and nobody has changed them."""
    horizon: HorizonLabel | None = None
    region_paths: dict[str, Path | None] = field(default_factory=dict, hash=False)
    """For each of the regions' folders that its set has, its file there if it has one."""

    def teaches(self, network: Architecture) -> bool:
        """Whether it has a label for one of the network's heads."""
        return any({"water": self.mask_path, "point": self.point}[head] for head in HEADS[network])

    def read(self) -> tuple[NDArray[np.uint8], NDArray[np.bool_] | None]:
        """The picture and its water mask."""
        picture = read_picture(self.path)
        if self.mask_path is None:
            return picture, None
        rows, columns = picture.shape[:2]
        if self.mask_path.suffix.lower() == ".json":
            drawn = read_labelme(self.mask_path, self.water)
            self._require_size(drawn.size or (columns, rows), (columns, rows), self.mask_path)
            return picture, drawn.mask((columns, rows))
        mask = read_water(self.mask_path, self.water)
        self._require_size(mask.shape[::-1], (columns, rows), self.mask_path)
        return picture, mask

    def regions(self, shape: tuple[int, ...]) -> Regions:
        """Its objects, own boat and unsure parts, given the picture's shape. They are empty where it has no label."""
        planes = {name: np.zeros(shape[:2], np.uint8) for name in (OBJECTS, OWN_BOAT, UNSURE)}
        for name, path in self.region_paths.items():
            if path:
                planes[name] = read_levels(path)
                self._require_size(planes[name].shape[::-1], shape[1::-1], path)
        objects: np.ndarray = planes[OBJECTS]
        if objects.max() == 255 and not ((objects > 0) & (objects < 255)).any():
            objects = cv2.connectedComponents(objects)[1]
        return Regions(objects, planes[OWN_BOAT] > 0, planes[UNSURE])

    def no_water(self) -> str:
        """The message for a set in which no mask has any, with this one's colours."""
        path = self.mask_path
        assert path is not None
        hint = "" if path.suffix.lower() == ".json" else f"; {path.name} has {colours_in(path)}: name one with --water"
        return f"{path.parent}: no mask has any water{hint}"

    @staticmethod
    def _require_size(mask: tuple[int, ...], photo: tuple[int, ...], path: Path) -> None:
        if mask != photo:
            turned = "; a photo is turned as its EXIF tag says, so turn the mask to match" * (mask == photo[::-1])
            raise InputError(f"{path}: the mask is {mask[0]}x{mask[1]}, but its photo is {photo[0]}x{photo[1]}{turned}")
