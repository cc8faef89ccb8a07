"""When to ask the autopilot for HOLD: until it agrees, and never against an operator who has taken over."""

import math

MANUAL, HOLD = 0, 4
"""Rover's numbers for them."""

# One spoilt frame is no reason to stop.
_BLIND_FOR_S = 0.3
_REPEAT_S, _HEARTBEAT_S, _OVERDUE_S = 0.3, 1.1, 2.0
# Sight that comes and goes must not stop the boat again and again under an operator who is bringing it home.
_TRUST_AFTER_S = 5.0


class Hold:
    """It never leaves HOLD: that is for the operator."""

    def __init__(self) -> None:
        self._mode: int | None = None
        self._blind_from_s: float | None = None
        self._blind_s = self._asked_s = -math.inf
        self._asking_from_s: float | None = None
        self._settled = self._overruled = False

    @property
    def over(self) -> bool:
        """Whether this spell of blindness needs no more asking."""
        return self._settled or self._overruled

    def overdue(self, now_s: float) -> bool:
        """Whether the autopilot should have agreed by now."""
        return self._asking_from_s is not None and now_s - self._asking_from_s > _OVERDUE_S

    def due(self, now_s: float, blind: bool) -> bool:
        """Whether to send the command now."""
        if not blind:
            self._overruled &= now_s - self._blind_s < _TRUST_AFTER_S
            self._blind_from_s, self._asking_from_s, self._settled = None, None, False
            return False
        self._blind_s = now_s
        self._blind_from_s = now_s if self._blind_from_s is None else self._blind_from_s
        if self.over or now_s - self._blind_from_s < _BLIND_FOR_S or now_s - self._asked_s < _REPEAT_S:
            return False
        self._asked_s, self._asking_from_s = now_s, self._asking_from_s or now_s
        return True

    def confirm(self) -> None:
        """The autopilot has accepted the command. That comes sooner than the heartbeat that shows it."""
        if self._asking_from_s is not None:
            self._mode, self._settled, self._asking_from_s = HOLD, True, None

    def hear_mode(self, mode: int, now_s: float) -> None:
        """From each heartbeat. A change that we did not ask for, while blind, is the operator's."""
        changed, self._mode = self._mode not in (None, mode), mode
        if mode == HOLD:
            self.confirm()
        # The first heartbeat after we ask may bring a change that was made before.
        elif changed and (self._settled or now_s - (self._asking_from_s or now_s) > _HEARTBEAT_S):
            self._overruled, self._asking_from_s = True, None
