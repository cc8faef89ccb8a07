"""DINOv2, DETR and SAM 2, downloaded by name. Each takes seconds a photo on a CPU, so their answers are cached."""

import math
import zlib
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor

from navassist.common.outputs import whole_file
from navassist.common.pictures import read_picture

_FLOATING = ("boat", "person", "bird", "surfboard")
"""DETR's classes that count. It often calls a kayak a surfboard."""
_LEAST_SCORE = 0.3
_MEAN, _DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)


def _shown(picture: np.ndarray, area_px: int, multiple: int) -> Tensor:
    """The picture as all three take it, in its own aspect and with about so many pixels."""
    scale = math.sqrt(area_px / picture[..., 0].size)
    size = [multiple * max(1, round(side * scale / multiple)) for side in picture.shape[1::-1]]
    resized = cv2.resize(picture, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    return torch.from_numpy((resized[..., ::-1] / np.float32(255) - _MEAN) / _DEVIATION)[None].permute(0, 3, 1, 2)


def _load(kind: str, name: str) -> Any:
    import transformers

    return getattr(transformers, kind).from_pretrained(name).eval()


class Teachers:
    """Boxes are x0, y0, x1, y1 as shares of the frame."""

    def __init__(self, cache: Path) -> None:
        self._cache = cache

    def features(self, photo: Path) -> np.ndarray:
        """Rows x columns x channels of DINOv2's patches, from a middle layer and the last."""

        def work(picture: np.ndarray) -> np.ndarray:
            shown = _shown(picture, 420 * 308, 14)
            layers = self._dino(shown, output_hidden_states=True).hidden_states
            patches = torch.cat([self._dino.layernorm(layers[index][0, 1:]) for index in (8, 12)], 1)
            return patches.view(shown.shape[2] // 14, shown.shape[3] // 14, -1).half().numpy()

        return self._cached("dino", photo, work)

    def boxes(self, photo: Path) -> np.ndarray:
        """A row for each boat, person or bird that DETR finds: its box, its score, and whether it is a person."""

        def work(picture: np.ndarray) -> np.ndarray:
            found = self._detr(_shown(picture, 640 * 448, 32))
            classes = [self._detr.config.label2id[name] for name in _FLOATING]
            score, which = found.logits[0].softmax(1)[:, classes].max(1)
            centre, size = found.pred_boxes[0].chunk(2, 1)
            corners = torch.cat([centre - size / 2, centre + size / 2], 1).clamp(0, 1)
            return torch.column_stack([corners, score, which == _FLOATING.index("person")])[
                score > _LEAST_SCORE
            ].numpy()

        return self._cached("detr", photo, work)

    def outlines(self, photo: Path, boxes: Sequence[Sequence[float]]) -> np.ndarray:
        """SAM's logits for the thing in each box, on a grid that spans the frame."""

        def work(picture: np.ndarray) -> np.ndarray:
            sam, shown = self._sam, _shown(picture, 704 * 512, 32)
            # It was trained on squares of 1024, which have three times the pixels and far more than these photos.
            sizes = [(shown.shape[2] // stride, shown.shape[3] // stride) for stride in (4, 8, 16)]
            sam.backbone_feature_sizes, sam.prompt_encoder.image_embedding_size = sizes, sizes[-1]
            prompts = torch.tensor(np.array([boxes], np.float32)) * sam.prompt_encoder.input_image_size
            return sam(shown, input_boxes=prompts, multimask_output=False).pred_masks[0, :, 0].half().numpy()

        return self._cached("sam", photo, work, np.round(boxes, 3).tobytes())

    @cached_property
    def _dino(self) -> Any:
        return _load("AutoModel", "facebook/dinov2-base")

    @cached_property
    def _detr(self) -> Any:
        return _load("DetrForObjectDetection", "facebook/detr-resnet-50").to(memory_format=torch.channels_last)

    @cached_property
    def _sam(self) -> Any:
        return _load("Sam2Model", "facebook/sam2.1-hiera-tiny")

    def _cached(
        self, teacher: str, photo: Path, work: Callable[[np.ndarray], np.ndarray], prompt: bytes = b""
    ) -> np.ndarray:
        path = self._cache / teacher / f"{photo.stem}-{zlib.crc32(photo.read_bytes() + prompt):08x}.npy"
        if not path.exists():
            with torch.inference_mode():
                answer = work(read_picture(photo))
            with whole_file(path) as draft:
                np.save(draft, answer)
        return np.load(path)
