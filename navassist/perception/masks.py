"""Given water masks in place of the network's."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from navassist.common.errors import InputError
from navassist.common.pictures import list_pictures, read_mask
from navassist.frame import Frame
from navassist.geometry.camera import same_aspect
from navassist.perception.percept import Percept, Perception
from navassist_models.decoding import islands


class MaskFolder:
    """Masks named like the frames, `names`. A video's frames have none, so its masks end in their index from 0."""

    def __init__(self, folder: Path, names: Sequence[str] | None) -> None:
        self.folder = folder
        # Where a photo and its mask share a folder, the PNG is the mask.
        paths = sorted(list_pictures(folder), key=lambda path: path.suffix.lower() == ".png")
        if names is None:
            self._paths = {str(int(end[0])): path for path in paths if (end := re.search(r"\d+$", path.stem))}
        else:
            self._paths = {path.stem: path for path in paths}
        for name in names or ["0"]:
            self.path(name)

    def path(self, name: str | None) -> Path:
        if name not in self._paths:
            raise InputError(f"{self.folder}: no mask for frame {name}")
        return self._paths[name]


class MaskedWater:
    """A perception whose water and objects come from masks. The rest still comes from `network`."""

    def __init__(self, masks: MaskFolder, network: Perception) -> None:
        self._masks = masks
        self._network = network
        self.problem: str | None = None
        """Why the last frame's mask could not be read. Such a frame shows no water."""

    def __call__(self, frame: Frame, /) -> Percept:
        assert frame.image is not None
        path, self.problem = self._masks.path(frame.name), None
        try:
            mask = read_mask(path)
        except InputError as error:
            self.problem = str(error)
            mask = np.zeros(frame.image.shape[:2], bool)
        size, frame_size = mask.shape[::-1], frame.image.shape[1::-1]
        if not same_aspect(size, frame_size):
            raise InputError(
                f"{path}: the mask is {size[0]}x{size[1]}, but its frame is {frame_size[0]}x{frame_size[1]}"
            )
        water = np.subtract(mask, 0.5, dtype=np.float32)
        return replace(self._network(frame), water_logits=water, objects=islands(water, frame.image.shape))
