"""The networks on the CPU, in ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from navassist.perception.resizing import stages
from navassist_models.description import Description
from navassist_models.runtime import open_session


class OnnxBackend:
    """One session a file."""

    def __init__(self, paths: Sequence[Path], threads: int | None = None) -> None:
        self._sessions = [open_session(path, threads) for path in paths]
        self.descriptions: Sequence[Description] = [
            Description.from_metadata(session.get_modelmeta().custom_metadata_map, path)
            for session, path in zip(self._sessions, paths, strict=True)
        ]

    def __call__(self, picture: NDArray[np.uint8], /) -> dict[str, NDArray[np.float32]]:
        outputs: dict[str, NDArray[np.float32]] = {}
        for session, description in zip(self._sessions, self.descriptions, strict=True):
            resized: np.ndarray = picture
            for rows, columns in stages(picture.shape[:2], description.size):
                resized = cv2.resize(resized, (columns, rows), interpolation=cv2.INTER_LINEAR)
            results = session.run(description.heads, {"picture": resized[None]})
            outputs |= {head: result[0] for head, result in zip(description.heads, results, strict=True)}
        return outputs
