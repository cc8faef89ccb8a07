"""Points of shore, each with the evidence for it and how far it may be from where it seems."""

from dataclasses import dataclass

import numpy as np

from navassist.common.arrays import Array, Mask, Places
from navassist.estimation.odometry import Motion
from navassist.mapping.scan import SIGMAS
from navassist.mapping.water_map import MAX_DRIFT_M

CONFIRM_S = 0.45
"""With this much evidence a point is confirmed, so a wrong patch in a frame or two raises no alert."""
SUSPECT_S = 0.12
"""With this much, a thing in open water is steered round, since giving way costs little."""
MAX_EVIDENCE_S = 1.4


@dataclass(frozen=True, slots=True)
class Points:
    """In the hull's frame."""

    places_m: Places
    margins_m: Places
    """From each place to its lower bound, back along the ray that it was seen on."""
    drifts_m: Array
    """The deviation, in any direction, that dead reckoning has added since."""
    evidence_s: Array
    """The time for which it has been seen, less that for which it was missed. Negative if it is only presumed."""

    def __len__(self) -> int:
        return len(self.places_m)

    def __getitem__(self, which: np.ndarray | slice) -> "Points":
        return Points(*[getattr(self, name)[which] for name in self.__slots__])

    @property
    def drift_margins_m(self) -> Array:
        """How far dead reckoning may have moved each, at most."""
        return SIGMAS * self.drifts_m

    @property
    def confirmed(self) -> Mask:
        return self.evidence_s >= CONFIRM_S

    @property
    def credited(self) -> Mask:
        """Which are confirmed, or presumed."""
        return (self.evidence_s >= CONFIRM_S) | (self.evidence_s < 0)

    @classmethod
    def new(cls, places_m: Places, margins_m: Places, evidence_s: float) -> "Points":
        count = len(places_m)
        return cls(places_m, margins_m, np.zeros(count), np.full(count, evidence_s))

    @classmethod
    def joined(cls, *parts: "Points") -> "Points":
        some = [part for part in parts if part.places_m.size]
        if len(some) < 2:
            return some[0] if some else NO_POINTS
        return cls(*[np.concatenate([getattr(part, name) for part in some]) for name in cls.__slots__])

    def carried(self, motion: Motion) -> "Points":
        if not len(self):
            return self
        drifts_m = self.drifts_m + min(motion.drift_m, MAX_DRIFT_M)
        if motion.turn_sigma_rad:
            drifts_m += np.abs(self.places_m) * motion.turn_sigma_rad
        places_m = motion.carry(self.places_m)
        return Points(places_m, self.margins_m * motion.back, drifts_m, self.evidence_s)


NO_POINTS = Points.new(np.empty(0, complex), np.empty(0, complex), 0.0)
