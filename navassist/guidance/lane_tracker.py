"""Tracks the shape of the waterway round the boat, from its banks and its vanishing point.

The waterway is a chain of arcs with a half-width at each joint, laid from just astern to 60 m ahead. The joints stay
fixed on the water as the boat passes them, so a Kalman filter over the chain remembers the stretch abeam, which the
camera saw some seconds ago. The same filter holds the sideways slip that odometry misses, which is the integral
action against a set, and the camera's tilt, which would otherwise read as banks that spread or lean.
"""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from navassist.guidance.bank_memory import Array, Scan
from navassist.guidance.odometry import Motion, Places

ARC_M = 4
ARCS = 18
CHORD_M = 30.0
"""The vanishing point lies along the chord to the centreline this far ahead."""

# The state. The chain's start is kept apart, as a pose, so the first two are only ever corrections to it.
ACROSS, TURN, SLIP, PITCH, ROLL, FRAME_PITCH, FRAME_ROLL = range(7)
CURVATURES = slice(7, 7 + ARCS)
HALF_WIDTHS = slice(CURVATURES.stop, CURVATURES.stop + ARCS + 1)
SIZE = HALF_WIDTHS.stop

# What waterways are like, from one arc to the next.
CURVATURE_KEPT = 0.85
CURVATURE_SIGMA = 0.010
WIDTH_SIGMA_SHARE = 0.025
BANK_ROUGHNESS_M = 0.15
# Errors last from frame to frame and from point to point, so it takes this long to see a bank point afresh.
POINT_MEMORY_S = 0.6
CHORD_MEMORY_S = 3.0
CHORD_SIGMA_RAD = math.radians(2.0)
PITCH_SIGMA_RAD = math.radians(0.5)
ROLL_SIGMA_RAD = math.radians(0.1)
MIN_BANK_M = 4.0
LOST_AFTER_S = 2.0
RETRY_S = 0.5

STATIONS_M = np.arange(ARCS * ARC_M + 1.0)
_JOINTS_M = np.arange(ARCS + 1.0) * ARC_M
# How each station's direction and half-width follow from the state.
_DIRECTIONS = np.zeros((len(STATIONS_M), SIZE))
_DIRECTIONS[:, TURN] = 1
_DIRECTIONS[:, CURVATURES] = np.clip(STATIONS_M[:, None] - _JOINTS_M[:-1], 0, ARC_M)
_STEP_DIRECTIONS = (_DIRECTIONS[1:] + _DIRECTIONS[:-1]) / 2
_WIDTHS = np.zeros((len(STATIONS_M), SIZE))
_WIDTHS[:, HALF_WIDTHS] = np.clip(1 - np.abs(STATIONS_M[:, None] - _JOINTS_M) / ARC_M, 0, 1)
_IDENTITY = np.eye(SIZE)
_DIAGONAL = np.diag_indices(SIZE)


@dataclass(frozen=True, slots=True)
class Channel:
    """The waterway's centreline in the hull's frame, at stations 1 m apart."""

    centre_m: Places
    tangents: Places
    """Of unit length."""
    half_width_m: Array

    def locate(self, places_m: Places) -> tuple[np.ndarray, Array, Array]:
        """For each place: the nearest station, and its distance along the centreline and to starboard of it."""
        centre = self.centre_m.view(np.float64).reshape(-1, 2)
        nearness = places_m.view(np.float64).reshape(-1, 2) @ centre.T - np.abs(self.centre_m) ** 2 / 2
        nearest = nearness.argmax(axis=1)
        local = (places_m - self.centre_m[nearest]) / self.tangents[nearest]
        return nearest, nearest + local.real, local.imag

    def locate_one(self, place_m: complex) -> tuple[float, float]:
        """A place's distance along the centreline and to starboard of it."""
        nearest = int(np.abs(self.centre_m - place_m).argmin())
        local = complex((place_m - self.centre_m[nearest]) / self.tangents[nearest])
        return nearest + local.real, local.imag

    def at(self, along_m: float) -> complex:
        """The centreline's point at a distance along it."""
        nearest = min(max(round(along_m), 0), len(self.centre_m) - 1)
        return complex(self.centre_m[nearest] + self.tangents[nearest] * (along_m - nearest))

    def chord_rad(self, start_m: float, end_m: float) -> float:
        return cmath.phase(self.at(end_m) - self.at(start_m))


class LaneTracker:
    """Follows one waterway. `channel` is None until a bank is found, and again once the banks are lost."""

    def __init__(self, camera_m: complex = 0j) -> None:
        self._camera_m = camera_m
        self.channel: Channel | None = None
        self._start_m, self._start_rad = 0j, 0.0
        self._state, self._covariance = np.zeros(SIZE), np.zeros((SIZE, SIZE))
        self._unsupported_s = 0.0
        self._retry_in_s = 0.0
        self.banks_seen = [False, False]
        """Whether the port and the starboard bank have been seen since the channel was found."""

    @property
    def slip_mps(self) -> float:
        """The sideways velocity that the banks show and odometry does not."""
        return float(self._state[SLIP])

    def update(self, motion: Motion, scan: Scan | None, bearing_rad: float | None) -> None:
        """Moves with the boat, and takes in one frame's shore and the bearing of its vanishing point."""
        if self.channel is not None:
            self._unsupported_s += motion.dt_s
            self._predict(motion)
            channel = self._shape()
            if scan is not None and self._correct(channel, scan, bearing_rad, motion.dt_s):
                self._unsupported_s = 0.0
            self.channel = self._plausible() if self._unsupported_s <= LOST_AFTER_S else None
        self._retry_in_s -= motion.dt_s
        if self.channel is None and scan is not None and self._retry_in_s <= 0:
            self._retry_in_s = RETRY_S
            self._find(motion, scan, bearing_rad)

    def _shape(self) -> Channel:
        steps = np.exp(1j * (self._start_rad + _STEP_DIRECTIONS @ self._state))
        centre_m = np.cumsum(np.concatenate([[self._start_m], steps]))
        return Channel(centre_m, np.exp(1j * (self._start_rad + _DIRECTIONS @ self._state)), _WIDTHS @ self._state)

    def _plausible(self) -> Channel | None:
        """The channel, if the boat is in it and heads along it."""
        channel = self._shape()
        along_m, across_m = channel.locate_one(0j)
        station = min(max(round(along_m), 0), len(STATIONS_M) - 1)
        inside = abs(across_m) < channel.half_width_m[station] + 0.5 and -ARC_M < along_m < CHORD_M
        return channel if inside and channel.tangents[station].real > 0.35 else None

    def _find(self, motion: Motion, scan: Scan, bearing_rad: float | None) -> None:
        """Starts from a straight channel through the boat, and fits it to this frame alone."""
        ranges_m = np.abs(scan.points_m)
        usable = ranges_m < _reach_m(scan)
        if usable.sum() < 4:
            return
        farthest = scan.points_m[ranges_m >= 0.95 * ranges_m.max()]
        self._start_rad = float(np.angle(farthest).mean()) if bearing_rad is None else bearing_rad
        self._start_m = cmath.rect(-ARC_M, self._start_rad)
        across_m = (scan.points_m[usable] * cmath.rect(1.0, -self._start_rad)).imag
        half_width_m = max(float(np.median(np.abs(across_m))), 1.0)

        prior = np.zeros(SIZE)
        prior[HALF_WIDTHS] = half_width_m
        arcs, joints = np.arange(ARCS), np.arange(ARCS + 1)
        covariance = np.zeros((SIZE, SIZE))
        slip_mps = 0.03 if motion.sway_measured else 0.2
        covariance[range(5), range(5)] = np.square([half_width_m / 2, 0.3, slip_mps, PITCH_SIGMA_RAD, ROLL_SIGMA_RAD])
        covariance[CURVATURES, CURVATURES] = (
            CURVATURE_SIGMA**2 / (1 - CURVATURE_KEPT**2) * CURVATURE_KEPT ** np.abs(arcs[:, None] - arcs)
        )
        covariance[HALF_WIDTHS, HALF_WIDTHS] = half_width_m**2 * (
            0.25 + WIDTH_SIGMA_SHARE**2 * np.minimum(joints[:, None], joints)
        )
        self._state, moved, found = prior.copy(), np.zeros(SIZE), False
        # Gauss-Newton: each pass looks at the shore from the last one's channel, but pulls toward the same prior.
        for _ in range(6):
            self._covariance, self.banks_seen = covariance.copy(), [False, False]
            found = self._correct(self._shape(), scan, bearing_rad, 0.1, moved)
        self._unsupported_s = 0.0
        self.channel = self._plausible() if found else None

    def _predict(self, motion: Motion) -> None:
        dt_s, state = motion.dt_s, self._state
        self._start_m = motion.carry(self._start_m) - 1j * state[SLIP] * dt_s
        self._start_rad -= motion.turn_rad
        tangent = cmath.rect(1.0, self._start_rad)
        astern_m = -(self._start_m / tangent).real

        covariance = self._covariance
        covariance[ACROSS] -= covariance[SLIP] * dt_s * tangent.real
        covariance[:, ACROSS] -= covariance[:, SLIP] * dt_s * tangent.real
        blind_reckoning = not (motion.turn_measured and motion.speed_measured)
        noise = np.zeros(SIZE)
        noise[:5] = 0.02, 0.0, (0.002 if motion.sway_measured else 0.02), 1e-4, 2e-5
        noise[CURVATURES] = 0.002 if blind_reckoning else 0.0002
        noise[HALF_WIDTHS] = 0.02
        covariance[_DIAGONAL] += noise**2 * dt_s
        # An error in the boat's turn swings the chain about the boat, not about its start.
        swing = np.array([-astern_m, 1.0]) * math.radians(0.1 if motion.turn_measured else 6.0)
        covariance[:2, :2] += np.outer(swing, swing) * dt_s

        for _ in range(min(int(astern_m / ARC_M) - 1, ARCS)):
            self._pass_arc()

    def _pass_arc(self) -> None:
        """Drops the arc astern, and adds one ahead that carries on from the last."""
        state, channel = self._state, self._shape()
        self._start_m, self._start_rad = complex(channel.centre_m[ARC_M]), cmath.phase(channel.tangents[ARC_M])
        transition = _IDENTITY.copy()
        transition[ACROSS, [TURN, CURVATURES.start]] = ARC_M, ARC_M**2 / 2
        transition[TURN, CURVATURES.start] = ARC_M
        for part in (CURVATURES, HALF_WIDTHS):
            transition[part.start : part.stop - 1] = _IDENTITY[part.start + 1 : part.stop]
        transition[CURVATURES.stop - 1] *= CURVATURE_KEPT
        self._state = transition @ state
        self._state[:2] = 0
        self._covariance = transition @ self._covariance @ transition.T
        self._covariance[CURVATURES.stop - 1, CURVATURES.stop - 1] += CURVATURE_SIGMA**2
        self._covariance[-1, -1] += (WIDTH_SIGMA_SHARE * state[-1]) ** 2

    def _correct(
        self, channel: Channel, scan: Scan, bearing_rad: float | None, dt_s: float, moved: Array | None = None
    ) -> bool:
        """Updates the state from one frame, and says whether a bank agrees with it.

        `moved` is how far earlier passes over the same frame have taken the state from its prior; it is added to.
        """
        state, covariance = self._state, self._covariance
        for index in (FRAME_PITCH, FRAME_ROLL):
            covariance[index] = covariance[:, index] = 0
            covariance[index, index] = scan.tilt_sigma_rad**2
            if moved is None:
                state[index] = 0

        # How far each station moves for a change in the state.
        shifts = np.zeros(_DIRECTIONS.shape, complex)
        np.cumsum(1j * np.diff(channel.centre_m)[:, None] * _STEP_DIRECTIONS, axis=0, out=shifts[1:])
        shifts[:, ACROSS] = 1j * channel.tangents[0]
        rows, misses, variances, along_m, sides = self._bank_rows(channel, shifts, scan)
        banks = len(rows)
        freshness = np.full(banks + (bearing_rad is not None), min(dt_s / POINT_MEMORY_S, 1.0))
        if bearing_rad is not None:
            first = min(max(round(start_m := channel.locate_one(self._camera_m)[0]), 0), ARCS * ARC_M - int(CHORD_M))
            chord = channel.at(start_m + CHORD_M) - channel.at(start_m)
            rows = np.vstack([rows, ((shifts[first + int(CHORD_M)] - shifts[first]) / chord).imag])
            misses = np.append(misses, bearing_rad - cmath.phase(chord))
            variances = np.append(variances, CHORD_SIGMA_RAD**2)
            freshness[-1] = min(dt_s / CHORD_MEMORY_S, 1.0)

        # Posts, moored boats, side channels and wrong patches are not the bank. A point is first judged against what
        # was expected of it, then against the fit that this gives.
        pull = np.zeros(SIZE) if moved is None else -moved
        spread = variances + ((rows @ covariance) * rows).sum(axis=1)
        trust = _trust(misses**2 / spread)
        for _ in range(2):
            weighted = rows.T * (trust * freshness / variances)
            updated = np.linalg.solve(_IDENTITY + covariance @ (weighted @ rows), covariance)
            change = pull + updated @ (weighted @ (misses - rows @ pull))
            trust = _trust((misses - rows @ change) ** 2 / variances)
        self._covariance = (updated + updated.T) / 2
        if moved is not None:
            moved += change
        self._start_m += 1j * complex(channel.tangents[0]) * float(change[ACROSS])
        self._start_rad += float(change[TURN])
        state[2:] += change[2:]
        state[HALF_WIDTHS] = np.maximum(state[HALF_WIDTHS], 0.5)
        state[CURVATURES] = np.clip(state[CURVATURES], -0.15, 0.15)

        agree = trust[:banks] > 0.3
        seen = [len(set(along_m[agree & (sides == side)].tolist())) >= MIN_BANK_M for side in (-1, 1)]
        self.banks_seen = [now or before for now, before in zip(seen, self.banks_seen, strict=True)]
        return any(seen) and agree.mean() > 0.25

    def _bank_rows(self, channel: Channel, shifts: Places, scan: Scan) -> tuple[Array, Array, Array, Array, Array]:
        """Each shore point as a measurement: its row of the Jacobian, its miss and variance, its station and side."""
        state, height_m = self._state, scan.height_m
        pitch, roll = state[PITCH] + state[FRAME_PITCH], state[ROLL] + state[FRAME_ROLL]
        shrink = 1 + (pitch * scan.points_m.real + roll * scan.points_m.imag) / height_m
        usable = np.abs(scan.points_m) < _reach_m(scan) * shrink
        points_m = scan.points_m[usable] / shrink[usable]
        stations, _, across_m = channel.locate(points_m + self._camera_m)
        on_chain = stations < len(STATIONS_M) - 1
        points_m, stations, across_m = points_m[on_chain], stations[on_chain], across_m[on_chain]

        sides = np.where(across_m < 0, -1.0, 1.0)
        tangents = channel.tangents[stations]
        rows = (shifts / channel.tangents[:, None]).imag[stations] + sides[:, None] * _WIDTHS[stations]
        # A change of depression slides a point along its ray, of which only the part across the bank shows.
        leverage = (points_m / tangents).imag / height_m
        rows[:, PITCH] = rows[:, FRAME_PITCH] = leverage * points_m.real
        rows[:, ROLL] = rows[:, FRAME_ROLL] = leverage * points_m.imag
        ranges_m = np.abs(points_m)
        variances = BANK_ROUGHNESS_M**2 + ((leverage * ranges_m) ** 2 + 4 * ranges_m**2) * scan.edge_sigma_rad**2
        return rows, across_m - sides * channel.half_width_m[stations], variances, stations, sides


def _reach_m(scan: Scan) -> float:
    """The range at which the edge's noise is a sixth of the range."""
    return min(scan.height_m / scan.edge_sigma_rad / 6, 70.0)


def _trust(squared_sigmas: Array) -> Array:
    """Geman and McClure's weight: near 1 within a deviation, and next to nothing beyond five."""
    return 1 / (1 + squared_sigmas / 5) ** 2
