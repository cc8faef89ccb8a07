"""When to ask the autopilot for HOLD: until it agrees, and never against an operator who is driving."""

import math

MANUAL, ACRO, STEERING, HOLD, SIMPLE, RTL, SMART_RTL, INITIALISING = 0, 1, 3, 4, 7, 11, 12, 16
"""Rover's numbers for them."""

_BY_HAND = (MANUAL, ACRO, STEERING, SIMPLE)
# Failsafes choose these, and after the battery's or the fence's nothing in the heartbeat says that nobody else did.
_RETURNING = (RTL, SMART_RTL)
# One spoilt frame is no reason to stop.
_BLIND_FOR_S = 0.3
_REPEAT_S, _OVERDUE_S = 0.3, 2.0
# Sight that comes and goes must not stop the boat again and again under an operator who is bringing it home.
_TRUST_AFTER_S = 5.0


def drives_itself(mode: int | None) -> bool:
    """Any mode that is not known to be another kind is taken to."""
    return mode not in (*_BY_HAND, HOLD, INITIALISING)


class Hold:
    """It never leaves HOLD: that is for the operator."""

    def __init__(self) -> None:
        self.stopped_return = False
        """Whether the boat lies in a HOLD of ours that ended its way home."""
        self._mode: int | None = None
        self._blind_from_s: float | None = None
        self._blind_s = self._asked_s = -math.inf
        self._asking_from_s: float | None = None
        self._granted = self._overruled = False

    @property
    def needed(self) -> bool:
        """Whether a boat that is blind in this mode is to be stopped."""
        return drives_itself(self._mode) and (self._mode in _RETURNING or not self._overruled)

    def overdue(self, now_s: float) -> bool:
        """Whether the autopilot should have agreed by now."""
        return self._asking_from_s is not None and now_s - self._asking_from_s > _OVERDUE_S

    def due(self, now_s: float, blind: bool) -> bool:
        """Whether to send the command now."""
        if not blind:
            self._overruled &= now_s - self._blind_s < _TRUST_AFTER_S
            self._blind_from_s, self._asking_from_s, self._granted = None, None, False
            return False
        self._blind_s = now_s
        self._blind_from_s = now_s if self._blind_from_s is None else self._blind_from_s
        if not self.needed or now_s - self._blind_from_s < _BLIND_FOR_S or now_s - self._asked_s < _REPEAT_S:
            return False
        self._asked_s, self._asking_from_s = now_s, self._asking_from_s or now_s
        return True

    def hurry(self) -> None:
        """Sight will not return, so there is nothing to wait for."""
        self._blind_from_s = -math.inf

    def confirm(self) -> None:
        """The autopilot has accepted the command. That may come sooner than the heartbeat that shows it."""
        if self._asking_from_s is not None:
            self.stopped_return = self._mode in _RETURNING
            self._mode, self._granted, self._asking_from_s = HOLD, True, None

    def hear_mode(self, mode: int) -> None:
        """From each heartbeat, of which Rover sends one as its mode changes."""
        if mode == HOLD:
            self.confirm()
        else:
            self._overruled |= self._granted and mode not in (*_RETURNING, INITIALISING)
            self._granted = self.stopped_return = False
        self._mode = mode
        if not self.needed:
            self._asking_from_s = None
