"""What the operator can order, and how that comes from shore: by a MAVLink command or an RC switch."""

from typing import Any, Protocol

from navassist.advice import Mode

MODES: tuple[Mode, ...] = ("channel", "monitor", "berth")
BERTHS = (None, "port", "starboard", "bow")
ACKNOWLEDGE, SET_MODE = 31010, 31011
"""MAV_CMD_USER_1 and MAV_CMD_USER_2."""

_ACCEPTED, _DENIED, _UNSUPPORTED = 0, 2, 3
# ArduPilot's own limits, in microseconds. Outside the outer ones the receiver has failed.
_LEAST_US, _LOW_US, _HIGH_US, _MOST_US = 800, 1200, 1800, 2200


class Operator(Protocol):
    """Takes orders, on any thread."""

    def acknowledge(self) -> None: ...

    def set_mode(self, mode: Mode, berth: str | None = None) -> None: ...


def obey(command: Any, operator: Operator) -> int:
    """Carries out a COMMAND_LONG or COMMAND_INT that is addressed to us, and gives its MAV_RESULT."""
    if command.command == ACKNOWLEDGE:
        operator.acknowledge()
    elif command.command != SET_MODE:
        return _UNSUPPORTED
    elif command.param1 in (1, 2, 3):
        # Ground stations send NaN for a parameter that is left out.
        if command.param2 == command.param2 and command.param2 not in (0, 1, 2, 3):
            return _DENIED
        berth = BERTHS[int(command.param2)] if command.param2 > 0 else None
        operator.set_mode(MODES[int(command.param1) - 1], berth)
    else:
        return _DENIED
    return _ACCEPTED


class RcSwitches:
    """A switch acts when it is moved, so that it does not undo an order that came another way."""

    def __init__(self, mode_channel: int | None, acknowledge_channel: int | None, operator: Operator) -> None:
        self.used = bool(mode_channel or acknowledge_channel)
        self._channels, self._operator = (mode_channel, acknowledge_channel), operator
        self._mode: int | None = None
        self._acknowledge: int | None = None

    def hear(self, channels: Any) -> None:
        """Takes an RC_CHANNELS."""
        mode, acknowledge = (_position(channels, number) for number in self._channels)
        if mode is not None and mode != self._mode:
            self._mode = mode
            self._operator.set_mode(MODES[mode])
        if acknowledge == 2 and self._acknowledge in (0, 1):
            self._operator.acknowledge()
        self._acknowledge = acknowledge


def _position(channels: Any, number: int | None) -> int | None:
    """0, 1 or 2 for low, middle or high."""
    width_us = getattr(channels, f"chan{number}_raw") if number and number <= channels.chancount else 0
    return (width_us >= _LOW_US) + (width_us > _HIGH_US) if _LEAST_US < width_us < _MOST_US else None
