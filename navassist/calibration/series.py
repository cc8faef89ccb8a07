"""Sums over a clip's frames, which come unevenly and share their errors with their neighbours."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from navassist.common.arrays import Array

_TICK_S = 0.05
_BLOCKS = 8


def known_at(wanted_s: Array, times_s: Array, values: Array) -> Array:
    """Interpolated, and NaN outside the clip or beside an unknown value."""
    return np.interp(wanted_s, times_s, values, left=np.nan, right=np.nan)


def smoothed(times_s: Array, values: Array, sigma_s: float) -> Array:
    """A Gaussian mean of the known values about each time."""
    ticks, known = np.round((times_s - times_s[0]) / _TICK_S).astype(int), np.isfinite(values)
    total, count = (
        gaussian_filter1d(np.bincount(ticks, weights), sigma_s / _TICK_S, mode="constant")[ticks]
        for weights in (np.where(known, values, 0.0), known)
    )
    return total / np.where(count > 0, count, np.nan)


def jackknife(estimate: Callable[[NDArray[np.bool_]], float | Array], count: int) -> Array:
    """The standard deviation of an estimate, from how it moves as each stretch of `count` frames is left out."""
    blocks = np.arange(count) * _BLOCKS // count
    return np.array([estimate(blocks != block) for block in range(_BLOCKS)]).std(axis=0) * np.sqrt(_BLOCKS - 1)
