"""Water in unlabelled photos: a small head on DINOv2's patches finds it, and the fast network sharpens its edge."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn import functional

from navassist_models.labelling.things import grown, small_pieces

_CELLS = 4
"""Across a patch. A patch's features tell where in it an edge lies."""
_STEPS, _PATCHES_A_STEP = 1200, 512
_SURE = 1.5
"""The least logit that makes a label."""


def _patch_shares(water: NDArray[np.bool_], grid: Sequence[int]) -> torch.Tensor:
    size = (grid[1] * _CELLS, grid[0] * _CELLS)
    shares = torch.from_numpy(cv2.resize(water.astype(np.float32), size, interpolation=cv2.INTER_AREA))
    return functional.pixel_unshuffle(shares[None], _CELLS).flatten(1).T


class WaterTeacher:
    """Fitted to photos' features, each with its water mask and its weight."""

    def __init__(self, examples: Sequence[tuple[np.ndarray, NDArray[np.bool_], float]]) -> None:
        torch.manual_seed(0)
        features = torch.cat([torch.from_numpy(grid).flatten(0, 1) for grid, _, _ in examples])
        shares = torch.cat([_patch_shares(water, grid.shape) for grid, water, _ in examples])
        odds = torch.cat([torch.full((grid[..., 0].size,), weight) for grid, _, weight in examples])
        odds *= 1 + 2 * (shares.std(1) > 0.1)
        self._head = nn.Sequential(
            nn.Dropout(0.3), nn.Linear(features.shape[1], 128), nn.GELU(), nn.Linear(128, _CELLS**2)
        )
        optimiser = torch.optim.AdamW(self._head.parameters(), weight_decay=0.2)
        rates = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1.5e-3, _STEPS)
        for chosen in torch.multinomial(odds, _STEPS * _PATCHES_A_STEP, True).view(_STEPS, -1):
            optimiser.zero_grad()
            functional.binary_cross_entropy_with_logits(self._head(features[chosen].float()), shares[chosen]).backward()
            optimiser.step()
            rates.step()
        self._head.eval().requires_grad_(False)

    def logits(self, features: np.ndarray) -> NDArray[np.float32]:
        """On a grid that spans the frame."""
        return functional.pixel_shuffle(self._head(torch.from_numpy(features).float()).permute(2, 0, 1), _CELLS)[
            0
        ].numpy()


def fused(
    teacher: np.ndarray, student: np.ndarray, shape: Sequence[int]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """The water, and where that is unsure, from both networks' logits. The student can tip only what is in balance."""
    coarse, fine = (cv2.resize(logits, (shape[1], shape[0])) for logits in (teacher, student))
    both = cv2.GaussianBlur(coarse, (0, 0), 2) + fine.clip(-2.5, 2.5)
    # What is too small for a patch to show, the student may be right about.
    unsure = cv2.morphologyEx((np.abs(both) < _SURE).astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)) > 0
    return both > 0, unsure | grown(small_pieces(fine < 0, 400), 3)
