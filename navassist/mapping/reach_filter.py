"""A Kalman filter on the waterway, held as a chain of arcs from 8 m astern to 60 m ahead, with a width at each joint.

The joints stay fixed on the water as the boat passes them, so the filter remembers the stretch abeam, which the camera
saw some seconds ago. It also holds the sideways slip that odometry misses, which is the integral action against a set,
and the camera's tilt, which would otherwise read as banks that spread or lean.
"""

import cmath
import copy
import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from navassist.common.arrays import Array, Places, within
from navassist.estimation.odometry import Motion
from navassist.geometry.reach import CHORD_M, Reach
from navassist.mapping.scan import FARTHEST_M, Scan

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

BANK_ROUGHNESS_M = 0.15
_GRAZING_M = 0.5
# What waterways are like, from one arc to the next.
CURVATURE_KEPT = 0.85
CURVATURE_SIGMA = 0.010
MAX_CURVATURE = 0.08
WIDTH_SIGMA_SHARE = 0.02
# Errors last from frame to frame and from ray to ray, so it takes this long to measure something afresh.
RAY_MEMORY_S = 3.5
CHORD_MEMORY_S = 3.0
# A vanishing point is plain to see on a straight reach. On a bend it errs by a share of its lead over the tangent.
POINT_SIGMA_RAD = math.radians(0.6)
POINT_LEAD_SHARE = 0.3
# An edge that is a pixel or two out all along one bank turns the chain by this much, however long it is watched.
BANKS_SIGMA_RAD = math.radians(0.7)
# How much the part of the chain that no bank has borne out may change in a second.
GUESS_CURVATURE = 0.007
GUESS_WIDTH_SHARE = 0.01
_POOR_TILT_RAD = math.radians(0.5)

_WIDTH_STEPS = np.diff(IDENTITY[HALF_WIDTHS], axis=0).T @ np.diff(IDENTITY[HALF_WIDTHS], axis=0)
_LEAD = STEP_DIRECTIONS[CAMERA_STATION:][:CHORD_M].mean(axis=0) - DIRECTIONS[CAMERA_STATION]
_ARCS_APART = np.abs(np.subtract.outer(np.arange(ARCS), np.arange(ARCS)))
_CURVATURE_PRIOR = CURVATURE_SIGMA**2 / (1 - CURVATURE_KEPT**2) * CURVATURE_KEPT**_ARCS_APART
_WIDTH_WALK = np.minimum.outer(np.arange(ARCS + 1), np.arange(ARCS + 1))


@dataclass(frozen=True, slots=True)
class Agreement:
    """How one frame's shore bears out the chain."""

    agreeing: int
    """Rays that end on a bank."""
    disagreeing: int
    """Rays that should, and do not."""
    banks: tuple[bool, bool]
    """Whether several metres of the port and the starboard bank agree."""


@dataclass(frozen=True, slots=True)
class _Sightings:
    """For each ray: its row of the Jacobian, its dip less the expected one and the variance of that, and its bank."""

    rows: Array
    misses: Array
    variances: Array
    stations: np.ndarray
    sides: Array
    one_bank: bool
    """Whether the chain has next to nothing of one bank in view."""


class ReachFilter:
    """Starts as a straight channel with its banks at those distances from the boat, and wide deviations."""

    def __init__(
        self, direction_rad: float, port_m: float, starboard_m: float, tilt_sigma_rad: float, slip_sigma_mps: float
    ) -> None:
        astern_m, half_width_m = ARCS_ASTERN * ARC_M, (port_m + starboard_m) / 2
        self._start_m = complex(-astern_m, half_width_m - port_m) * cmath.rect(1.0, direction_rad)
        self._start_rad = direction_rad
        self._state = np.zeros(SIZE)
        self._state[HALF_WIDTHS] = half_width_m
        sigmas = np.zeros(SIZE)
        # With one bank to go by, the boat is taken to be near the middle, and so keeps its distance from that bank.
        across_m = 0.6 if port_m == starboard_m else half_width_m / 3
        # A sound attitude is left almost as it is, or narrows and bends would be explained away as a pitch.
        self._pitch_freedom = min((tilt_sigma_rad / _POOR_TILT_RAD) ** 2, 1.0)
        sigmas[:5] = across_m, 0.3, slip_sigma_mps, 1.5 * tilt_sigma_rad * self._pitch_freedom, tilt_sigma_rad / 2
        covariance = np.diag(sigmas**2)
        # A channel that leads off the bow may be one long bend.
        covariance[CURVATURES, CURVATURES] = _CURVATURE_PRIOR + (2 * direction_rad / CHORD_M) ** 2
        covariance[HALF_WIDTHS, HALF_WIDTHS] = half_width_m**2 * (9 + WIDTH_SIGMA_SHARE**2 * _WIDTH_WALK)
        # Those deviations are about the channel abeam, and the chain starts astern of that.
        back = IDENTITY.copy()
        back[TURN] = 2 * IDENTITY[TURN] - DIRECTIONS[astern_m]
        back[ACROSS] -= STEP_DIRECTIONS[:astern_m].sum(axis=0) @ back
        self._covariance = back @ covariance @ back.T
        self._agreed_m = 0.0
        self.reach = self._shape()
        self._chord_variance = math.inf

    @property
    def slip_mps(self) -> float:
        """The sideways velocity that the banks show and odometry does not."""
        return float(self._state[SLIP])

    @property
    def frame_pitch_variance(self) -> float:
        """The expected square of the last frame's error of pitch."""
        return float(self._state[FRAME_PITCH] ** 2 + self._covariance[FRAME_PITCH, FRAME_PITCH])

    @property
    def point_sigma_rad(self) -> float:
        """The error to expect of a vanishing point on this reach."""
        return POINT_SIGMA_RAD + POINT_LEAD_SHARE * abs(_LEAD @ self._state)

    def joined_rad(self, point_rad: float, camera_m: complex) -> float:
        """Where the channel leads, by the point and the banks together. Banks far off the point count for less."""
        apart_rad, sigma_rad = self.reach.leads_rad(camera_m) - point_rad, self.point_sigma_rad
        variance = self._chord_variance + BANKS_SIGMA_RAD**2 + max(abs(apart_rad) - 3 * sigma_rad, 0.0) ** 2
        return point_rad + apart_rad * sigma_rad**2 / (sigma_rad**2 + variance)

    def levelled(self, scan: Scan) -> Scan:
        """The last frame's scan, less the tilt that its banks show."""
        state = self._state
        return scan.tilted(state[PITCH] + state[FRAME_PITCH], state[ROLL] + state[FRAME_ROLL])

    def predict(self, motion: Motion, slip_noise_mps: float) -> None:
        dt_s, state, covariance = motion.dt_s, self._state, self._covariance
        self._start_m = motion.carry(self._start_m) - 1j * float(state[SLIP]) * dt_s
        self._start_rad -= motion.turn_rad
        tangent = cmath.rect(1.0, self._start_rad)
        covariance[ACROSS] -= covariance[SLIP] * (dt_s * tangent.real)
        covariance[:, ACROSS] -= covariance[:, SLIP] * (dt_s * tangent.real)
        state[FRAME_PITCH] = state[FRAME_ROLL] = 0

        # How far each part may wander in a second.
        noise = np.empty(SIZE)
        noise[:7] = 0.02, 0.0, slip_noise_mps, 1e-4 * self._pitch_freedom, 2e-5, 0.0, 0.0
        noise[CURVATURES] = 0.0002 if motion.reckoned else 0.002
        noise[HALF_WIDTHS] = 0.02
        # What lies past the banks that have agreed is a guess, and must stay open to correction.
        variances, first = covariance.diagonal(), int(self._agreed_m / ARC_M)
        noise[CURVATURES][first:] += GUESS_CURVATURE * (variances[CURVATURES][first:] < _CURVATURE_PRIOR[0, 0])
        noise[HALF_WIDTHS][first:] += (
            GUESS_WIDTH_SHARE * state[-1] * (variances[HALF_WIDTHS][first:] < state[-1] ** 2 / 16)
        )
        covariance.flat[:: SIZE + 1] += noise**2 * dt_s
        # An error in the boat's turn swings the chain about the boat, not about its start.
        astern_m = -(self._start_m / tangent).real
        swing = math.radians(0.1 if motion.turn_measured else 6.0) ** 2 * dt_s
        covariance[:2, :2] += (astern_m**2 * swing, -astern_m * swing), (-astern_m * swing, swing)

        for _ in range(min(int(astern_m / ARC_M) - ARCS_ASTERN, ARCS)):
            self._pass_arc()
        self.reach = self._shape()

    def reopened(self, bearing_rad: float | None, camera_m: complex) -> Self:
        """A copy that has forgotten the water ahead, and bends toward the vanishing point instead, or runs straight."""
        fresh = copy.copy(self)
        state, covariance = fresh._state, fresh._covariance = self._state.copy(), self._covariance.copy()
        here_m = self.reach.locate_one(camera_m)[0]
        kept = min(max(int(here_m / ARC_M) + 2, 1), ARCS - 1)
        curvatures, widths = slice(CURVATURES.start + kept, CURVATURES.stop), slice(HALF_WIDTHS.start + kept, SIZE)
        state[curvatures], state[widths] = 0.0, state[widths.start]
        if bearing_rad is not None:
            bent_m = max(here_m + CHORD_M - kept * ARC_M, ARC_M)
            miss_rad = bearing_rad - fresh._shape().chord_rad(here_m, here_m + CHORD_M)
            state[curvatures] = within(miss_rad * 2 * CHORD_M / bent_m**2, MAX_CURVATURE)
        carried = IDENTITY.copy()
        carried[curvatures], carried[widths] = 0.0, IDENTITY[widths.start]
        covariance[:] = carried @ covariance @ carried.T
        covariance[curvatures, curvatures] = _CURVATURE_PRIOR[kept:, kept:]
        covariance[widths, widths] += (3 * WIDTH_SIGMA_SHARE * state[-1]) ** 2 * _WIDTH_WALK[:-kept, :-kept]
        fresh.reach = fresh._shape()
        return fresh

    def correct(self, scan: Scan, bearing_rad: float | None, dt_s: float, passes: int = 1) -> Agreement:
        """Takes in a frame, `dt_s` after the last. A chain that may be far out needs several Gauss-Newton passes."""
        prior, moved = self._covariance, np.zeros(SIZE)
        prior[FRAME_PITCH : FRAME_ROLL + 1] = prior[:, FRAME_PITCH : FRAME_ROLL + 1] = 0
        prior[FRAME_PITCH, FRAME_PITCH] = prior[FRAME_ROLL, FRAME_ROLL] = scan.tilt_sigma_rad**2
        for _ in range(passes):
            shifts = _station_shifts(self.reach)
            seen = _sight_banks(self.reach, self.levelled(scan), shifts)
            chord_row, chord_rad = self._chord(scan.camera_m, shifts)
            rows = np.vstack([seen.rows, chord_row])
            misses = np.append(seen.misses, 0.0 if bearing_rad is None else bearing_rad - chord_rad)
            variances = np.append(seen.variances, self.point_sigma_rad**2)
            weights = min(dt_s / RAY_MEMORY_S, 1.0) / variances
            weights[-1] = (bearing_rad is not None) * min(dt_s / CHORD_MEMORY_S, 1.0) / variances[-1]
            # With one bank in view, a bend cannot be told from a change of width, and is far the likelier.
            stiffness = _WIDTH_STEPS * (100 * dt_s * seen.one_bank)
            pull, held = rows @ moved + misses, stiffness @ (self._state - moved)

            # Posts, moored boats, side channels and wrong patches are not the bank. A ray is first judged against what
            # was expected of it, then against the fit that this gives.
            trust = _trust(misses**2 / (variances + ((rows @ prior) * rows).sum(axis=1)))
            for _ in range(2):
                weighted = rows.T * (trust * weights)
                tightening = IDENTITY + prior @ (weighted @ rows + stiffness)
                change = np.linalg.solve(tightening, prior @ (weighted @ pull - held)) - moved
                trust = _trust((misses - rows @ change) ** 2 / variances)
            moved += change
            self._apply(change)
        covariance = np.linalg.solve(tightening, prior)
        self._covariance = (covariance + covariance.T) / 2
        self._chord_variance = float(chord_row @ covariance @ chord_row)

        agree = trust[:-1] > 0.3
        stations, sides = seen.stations[agree], seen.sides[agree]
        port, starboard = (len(set(stations[sides == side].tolist())) >= 4 for side in (-1, 1))
        if port or starboard:
            self._agreed_m = float(np.sort(stations)[len(stations) * 3 // 4])
        return Agreement(len(stations), len(agree) - len(stations), (port, starboard))

    def _shape(self) -> Reach:
        return _lay_out(self._start_m, self._start_rad, self._state)

    def _apply(self, change: Array) -> None:
        state = self._state
        self._start_m += cmath.rect(change[ACROSS], self._start_rad + math.pi / 2)
        self._start_rad += float(change[TURN])
        state[SLIP:] += change[SLIP:]
        state[HALF_WIDTHS] = np.maximum(state[HALF_WIDTHS], 0.5)
        state[CURVATURES] = np.minimum(np.maximum(state[CURVATURES], -MAX_CURVATURE), MAX_CURVATURE)
        self.reach = self._shape()

    def _pass_arc(self) -> None:
        """Drops the arc astern, and adds one ahead that carries on from the last."""
        reach = self._shape()
        self._start_m, self._start_rad = complex(reach.centre_m[ARC_M]), cmath.phase(reach.tangents[ARC_M])
        transition = IDENTITY.copy()
        transition[ACROSS] += STEP_DIRECTIONS[:ARC_M].sum(axis=0)
        transition[TURN] = DIRECTIONS[ARC_M]
        for part in (CURVATURES, HALF_WIDTHS):
            transition[part.start : part.stop - 1] = IDENTITY[part.start + 1 : part.stop]
        transition[CURVATURES.stop - 1] *= CURVATURE_KEPT
        self._state = transition @ self._state
        self._state[:SLIP] = 0
        self._covariance = transition @ self._covariance @ transition.T
        self._covariance[CURVATURES.stop - 1, CURVATURES.stop - 1] += CURVATURE_SIGMA**2
        self._covariance[-1, -1] += (WIDTH_SIGMA_SHARE * self._state[-1]) ** 2

    def _chord(self, camera_m: complex, shifts: Places) -> tuple[Array, float]:
        """Where the channel leads from the camera: its row of the Jacobian, and its bearing."""
        here_m = self.reach.locate_one(camera_m)[0]
        first = min(max(round(here_m), 0), ARCS * ARC_M - CHORD_M)
        chord = self.reach.at(here_m + CHORD_M) - self.reach.at(here_m)
        return ((shifts[first + CHORD_M] - shifts[first]) / chord).imag, cmath.phase(chord)


def _trust(squared_sigmas: Array) -> Array:
    """Geman and McClure's weight: near 1 within a deviation, and next to nothing beyond five."""
    return 1 / (1 + squared_sigmas / 5) ** 2


def _lay_out(start_m: complex, start_rad: float, state: Array) -> Reach:
    """The reach that a state describes, from the pose of its start."""
    steps = np.exp(1j * (start_rad + STEP_DIRECTIONS @ state))
    centre_m = np.concatenate([[start_m], steps]).cumsum()
    return Reach(centre_m, np.exp(1j * (start_rad + DIRECTIONS @ state)), WIDTHS @ state)


def _station_shifts(reach: Reach) -> Places:
    """How far each station moves for a change in each part of the state."""
    centre_m, shifts = reach.centre_m, np.zeros(DIRECTIONS.shape, complex)
    bending = slice(TURN, CURVATURES.stop)
    steps = 1j * (centre_m[1:] - centre_m[:-1])
    shifts[1:, bending] = (steps[:, None] * STEP_DIRECTIONS[:, bending]).cumsum(axis=0)
    shifts[:, ACROSS] = 1j * reach.tangents[0]
    return shifts


def _sight_banks(reach: Reach, scan: Scan, shifts: Places) -> _Sightings:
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
    return _Sightings(rows, misses[hit], variances, stations, sides, one_bank)
