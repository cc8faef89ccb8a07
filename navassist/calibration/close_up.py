"""A second, closer look at the shoreline, which a calibration has the time for."""

from dataclasses import replace

import cv2
import numpy as np

from navassist.frame import Frame
from navassist.perception.percept import Percept, Perception


class CloseUp:
    """Shows a network the band round the shoreline at twice the size, in two halves. It sets the edge more finely."""

    def __init__(self, network: Perception) -> None:
        self._network = network

    def __call__(self, frame: Frame, /) -> Percept:
        assert frame.image is not None
        whole = self._network(frame)
        rows, columns = frame.image.shape[:2]
        if min(rows, columns) < 2 or frame.quarter_turns:
            return whole
        logits = np.asarray(cv2.resize(whole.water_logits, (columns, rows)), np.float32)
        shore_row = np.median((logits > 0).argmax(axis=0))
        top = int(np.clip(shore_row - rows / 4, 0, rows // 2))
        for side in (slice(columns // 2), slice(columns // 2, columns)):
            part = np.s_[top : top + rows // 2, side]
            close = self._network(replace(frame, image=np.ascontiguousarray(frame.image[part]))).water_logits
            logits[part] = cv2.resize(close, logits[part].shape[::-1])
        return replace(whole, water_logits=logits)
