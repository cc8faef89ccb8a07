"""How alike sets of photos are in texture: grey-level co-occurrence features, and the Mahalanobis distance."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from skimage.feature import graycomatrix, graycoprops

from navassist.common.cores import usable_cores
from navassist.common.pictures import read_picture

FEATURES = {
    "ASM": "ASM",
    "entropy": "entropy",
    "contrast": "contrast",
    "inverse difference moment": "homogeneity",
    "correlation": "correlation",
}
"""Haralick's, each with its name in scikit-image."""
SIZE = (300, 300)
"""Texture depends on scale, so every photo is first brought to the vanishing-point paper's size."""
LEVELS = 16
_DIRECTIONS_RAD = np.radians([0, 45, 90, 135])
_USUAL_SPREAD = np.array([0.01, 0.3, 0.6, 0.05, 0.03])
"""Roughly each feature's deviation over one recording."""

Features = NDArray[np.float64]


def _grey(path: Path) -> NDArray[np.uint8]:
    # A JPEG holds its grey apart, and at several sizes, which makes a large one ten times as quick to read.
    with suppress(OSError, Image.DecompressionBombError), Image.open(path, formats=["JPEG"]) as image:
        image.draft("L", (2 * SIZE[0], 2 * SIZE[1]))
        return np.asarray(image.convert("L"))
    return np.asarray(cv2.cvtColor(read_picture(path), cv2.COLOR_BGR2GRAY), np.uint8)


def texture(grey: NDArray[np.uint8]) -> Features:
    """The five features between neighbouring pixels, averaged over four directions. Entropy is in bits."""
    small = cv2.resize(grey, SIZE, interpolation=cv2.INTER_AREA)
    pairs = graycomatrix(small // (256 // LEVELS), [1], _DIRECTIONS_RAD, LEVELS, symmetric=True)
    features = np.array([graycoprops(pairs, name).mean() for name in FEATURES.values()])
    features[1] /= np.log(2)
    return features


def textures(paths: Sequence[Path]) -> Features:
    """A row of features for each picture file."""
    pool = ThreadPoolExecutor(usable_cores())
    try:
        return np.array(list(pool.map(lambda path: texture(_grey(path)), paths)))
    finally:
        pool.shutdown(cancel_futures=True)


def distance(first: Features, second: Features) -> float:
    """Between the means of two sets, in units of the covariance within them, pooled over the photos of both."""
    within = np.vstack([rows - rows.mean(0) for rows in (first, second)])
    # One photo's worth of the usual spread keeps the covariance invertible for tiny sets, and for identical photos.
    covariance = (within.T @ within + np.diag(_USUAL_SPREAD**2)) / (len(within) - 1)
    gap = first.mean(0) - second.mean(0)
    return float(np.sqrt(gap @ np.linalg.solve(covariance, gap)))


def ranking(target: Features, candidates: Sequence[Features]) -> list[tuple[int, float]]:
    """Each candidate's index and its distance from the target, nearest first."""
    return sorted(enumerate(distance(target, each) for each in candidates), key=lambda ranked: ranked[1])
