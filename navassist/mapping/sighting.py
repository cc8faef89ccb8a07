"""A frame's rays as measurements of the chain."""

from dataclasses import dataclass

import numpy as np

from navassist.common.arrays import Array, Places
from navassist.geometry.reach import Reach
from navassist.mapping.chain import ARC_M, ARCS, CAMERA_STATION, FRAME_PITCH, FRAME_ROLL, PITCH, ROLL, WIDTHS
from navassist.mapping.scan import FARTHEST_M, Scan

BANK_ROUGHNESS_M = 0.15
_GRAZING_M = 0.5


@dataclass(frozen=True, slots=True)
class Sightings:
    """For each ray: its row of the Jacobian, its dip less the expected one and the variance of that, and its bank."""

    rows: Array
    misses: Array
    variances: Array
    stations: np.ndarray
    sides: Array
    one_bank: bool
    """Whether the chain has next to nothing of one bank in view."""


def sight_banks(reach: Reach, scan: Scan, shifts: Places) -> Sightings:
    """The rays of a levelled scan that should end on a bank.

    All but the miss come from where the bank is expected. Taken where it was seen, they would share its noise, and
    the filter would drift toward a tilt that shrinks the world, and the noise with it.
    """
    rays, seen = scan.rays * scan.facing, scan.dips
    stations, sides, ranges_m, abeam_m = reach.cast(scan.camera_m, rays)
    # The farthest shore in view may be a wall across the channel, which would pass for a tight bend.
    frontal = seen / np.maximum((rays / reach.tangents[CAMERA_STATION]).real, 0.1)
    frontal = np.convolve(np.concatenate([frontal[:2], frontal, frontal[-2:]]), np.full(5, 0.2), "valid")
    bank = frontal > max(frontal.min(), 0.0) * 1.07 + scan.edge_sigma_rad
    hit = np.flatnonzero(bank & (ranges_m < FARTHEST_M) & (ranges_m > 1.05 * scan.near_m))
    misses = seen - scan.height_m / ranges_m
    if one_bank := abs(sides[hit].sum()) > len(hit) - 6:
        # The inner bank of a bend may show where the chain has it out of view. Those rays are taken where they end.
        seen_m = scan.height_m / np.maximum(seen, 1e-6)
        along_m, across_m = reach.locate(scan.camera_m + rays * seen_m)
        inner = np.flatnonzero((across_m * sides < -1) & (seen_m < 0.75 * np.minimum(ranges_m, 40)))
        at = stations[inner] = np.clip(along_m[inner].round().astype(np.intp), 0, ARCS * ARC_M)
        sides[inner], ranges_m[inner], abeam_m[inner] = -sides[inner], seen_m[inner], _GRAZING_M
        misses[inner] = seen[inner] / _GRAZING_M * (reach.half_width_m[at] - np.abs(across_m[inner]))

    stations, sides, rays, dips = stations[hit], sides[hit], scan.rays[hit], scan.height_m / ranges_m[hit]
    # How the dip changes as the bank moves to starboard. It has no bound where the ray only grazes the bank.
    leverage = -sides * dips / np.maximum(abeam_m[hit], _GRAZING_M)
    rows = (shifts[stations] * reach.tangents[stations, None].conj()).imag + sides[:, None] * WIDTHS[stations]
    rows *= leverage[:, None]
    rows[:, PITCH] = rows[:, FRAME_PITCH] = -rays.real
    rows[:, ROLL] = rows[:, FRAME_ROLL] = -rays.imag
    variances = (BANK_ROUGHNESS_M * leverage) ** 2 + scan.edge_sigma_rad**2
    return Sightings(rows, misses[hit], variances, stations, sides, one_bank)
