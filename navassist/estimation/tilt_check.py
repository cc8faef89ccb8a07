"""Whether the picture bears out the pitch and roll that the camera file gives, and if not, the likely slip."""

import math

import numpy as np

from navassist.common.arrays import Array
from navassist.estimation.imu import RunningMean
from navassist.geometry.camera import Camera

# A pitch or a roll is contradicted when it is this far out, beyond the errors of the picture and the IMU or waves.
_SLIPS_RAD = np.radians([2.0, 4.0])
_MEMORY_S, _GIVE_UP_S = 2.0, 0.5
# After a file has been borne out for this long, only a sharp horizon counts. Water above it is more likely a wall.
_BORNE_OUT_S, _SHARP_RAD = 5.0, math.radians(0.8)


class TiltCheck:
    """Angles come in pairs, pitch and then roll."""

    def __init__(self, camera: Camera) -> None:
        self._told_rad = np.radians([camera.pitch_deg or 0.0, camera.roll_deg])
        has_pitch = camera.pitch_deg is not None
        # What was itself learnt is learnt again without a word.
        self._stated = np.array([has_pitch, has_pitch or camera.roll_deg % 90 != 0]) & (camera.pitch_sigma_deg is None)
        self._misses, self._agreed_s = (RunningMean(_MEMORY_S), RunningMean(_MEMORY_S)), 0.0
        self._wrong, self._t_s = np.zeros(2, bool), 0.0
        self.relied_on = has_pitch
        """Whether the file's tilt is still in use."""
        self.slips: tuple[str, ...] = ()

    def judge_file(
        self, offs_rad: Array, sigma_rad: float, wet_rad: float, t_s: float, imu_bias_rad: float | None
    ) -> None:
        """`offs_rad` is how far the horizon shows the file to be out, and `wet_rad` how far water is above its own."""
        dt_s, self._t_s = min(t_s - self._t_s, 1.0), t_s
        waves_rad = 1.5 * _SLIPS_RAD / (1 + self._misses[0].span_s)
        slips_rad = _SLIPS_RAD + (waves_rad if imu_bias_rad is None else 2 * imu_bias_rad)
        borne_out = self._agreed_s > _BORNE_OUT_S
        shares = offs_rad / (slips_rad + 3 * sigma_rad) * (not borne_out or sigma_rad < _SHARP_RAD)
        if not borne_out and wet_rad > slips_rad[0] and abs(shares[1]) < 1:
            shares[0], offs_rad[0] = wet_rad / slips_rad[0], max(offs_rad[0], wet_rad)
        for miss, share in zip(self._misses, shares.tolist(), strict=True):
            miss.add(share, dt_s)
        pitch, roll = (miss.value for miss in self._misses)
        self._agreed_s += dt_s * (max(abs(pitch), abs(roll)) < 1)
        # Any near wall passes for a low horizon, and believing that would lengthen every range. So it is only named.
        lasted = self._misses[0].span_s >= _GIVE_UP_S
        self._name(np.array([pitch > 1 or (pitch < -1 and lasted), abs(roll) > 1]), self._told_rad + offs_rad)
        self.relied_on = not (lasted and max(pitch, abs(roll)) > 1)

    @property
    def keeps_pitch(self) -> bool:
        """Whether the file's pitch is still the best guess, once the file is given up."""
        return self._misses[0].value <= 1

    def judge_learnt(self, learnt_rad: Array, sigma_rad: float) -> None:
        """Holds the file against a mounting that has been learnt without it."""
        self._name(np.abs(learnt_rad - self._told_rad) > _SLIPS_RAD + 2 * sigma_rad * ~self._wrong, learnt_rad)

    def _name(self, wrong: np.ndarray, shown_rad: Array) -> None:
        self._wrong = wrong
        angles = zip(("pitch", "roll"), np.degrees(self._told_rad), np.degrees(shown_rad), strict=True)
        self.slips = tuple(_slip(*each) for each, named in zip(angles, wrong & self._stated, strict=True) if named)


def _slip(name: str, told_deg: float, shown_deg: float) -> str:
    said = f"its {name} is about {round(shown_deg)} degrees, not {told_deg:g}"
    if abs(shown_deg + told_deg) < abs(shown_deg) / 2:
        return f"{said} (wrong sign? positive is {'down' if name == 'pitch' else 'starboard side down'})"
    return f"{said} (radians?)" if abs(shown_deg - math.degrees(told_deg)) < abs(shown_deg) / 4 else said
