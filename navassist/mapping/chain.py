"""The waterway as a vector of numbers: a chain of arcs, 8 m astern to 60 m ahead, with a half-width at each joint."""

import numpy as np

from navassist.common.arrays import Array, Places
from navassist.geometry.reach import Reach

ARC_M = 4
ARCS = 18
ARCS_ASTERN = 2
CAMERA_STATION = (ARCS_ASTERN + 1) * ARC_M
"""Roughly. Stations are 1 m apart."""

# The state. The chain's start is kept apart, as a pose, so the first two are only ever corrections to it.
ACROSS, TURN, SLIP, PITCH, ROLL, FRAME_PITCH, FRAME_ROLL = range(7)
CURVATURES = slice(7, 7 + ARCS)
HALF_WIDTHS = slice(CURVATURES.stop, CURVATURES.stop + ARCS + 1)
SIZE = HALF_WIDTHS.stop

_STATIONS_M = np.arange(ARCS * ARC_M + 1.0)
_JOINTS_M = np.arange(ARCS + 1.0) * ARC_M
IDENTITY = np.eye(SIZE)
# How each station's direction and half-width follow from the state.
DIRECTIONS = np.tile(IDENTITY[TURN], (len(_STATIONS_M), 1))
DIRECTIONS[:, CURVATURES] = np.clip(_STATIONS_M[:, None] - _JOINTS_M[:-1], 0, ARC_M)
STEP_DIRECTIONS = (DIRECTIONS[1:] + DIRECTIONS[:-1]) / 2
WIDTHS = np.clip(1 - np.abs(_STATIONS_M[:, None] - _JOINTS_M) / ARC_M, 0, 1) @ IDENTITY[HALF_WIDTHS]


def lay_out(start_m: complex, start_rad: float, state: Array) -> Reach:
    """The reach that a state describes, from the pose of its start."""
    steps = np.exp(1j * (start_rad + STEP_DIRECTIONS @ state))
    centre_m = np.concatenate([[start_m], steps]).cumsum()
    return Reach(centre_m, np.exp(1j * (start_rad + DIRECTIONS @ state)), WIDTHS @ state)


def station_shifts(reach: Reach) -> Places:
    """How far each station moves for a change in each part of the state."""
    centre_m, shifts = reach.centre_m, np.zeros(DIRECTIONS.shape, complex)
    bending = slice(TURN, CURVATURES.stop)
    steps = 1j * (centre_m[1:] - centre_m[:-1])
    shifts[1:, bending] = (steps[:, None] * STEP_DIRECTIONS[:, bending]).cumsum(axis=0)
    shifts[:, ACROSS] = 1j * reach.tangents[0]
    return shifts
