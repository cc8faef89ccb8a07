"""A calibration as it is built up, and the folder that it is written to."""

import math
from pathlib import Path

import numpy as np
import yaml
from numpy.typing import NDArray

from navassist.calibration.check_picture import draw_check
from navassist.calibration.clip import Clip, ClipReader
from navassist.calibration.finding import Finding, Found, Undetermined
from navassist.calibration.lens import LENS_KEYS, Lens
from navassist.calibration.mounting import KEYS, Mounting, find_mounting
from navassist.common.errors import InputError
from navassist.common.outputs import require_unused
from navassist.common.pictures import write_picture
from navassist.common.yaml_files import validate
from navassist.geometry.camera import Camera

_DECIMALS = {"height_m": 3, "latency_s": 3}
_LEVEL_DEG, _MOST_LEARNT_DEG = 1.0, 0.85


class Calibration:
    """Starts from what the user gave. A figure that is found replaces theirs, and any other stays as it was."""

    def __init__(self, given: Camera, source: object) -> None:
        """`source` is the file that an error in the picture's size names."""
        self._source = source
        self._keys = given.model_dump(mode="json", exclude_defaults=True)
        self._check: NDArray[np.uint8] | None = None
        self.report: list[str] = []
        """What was found and what was not, a line each."""

    @property
    def camera(self) -> Camera:
        return validate(Camera, self._keys, "the calibration")

    def add_lens(self, lens: Lens) -> None:
        self._resize(lens.camera.width or 0, lens.camera.height or 0)
        self._keys = {key: value for key, value in self._keys.items() if key not in LENS_KEYS}
        self._keys |= lens.camera.model_dump(mode="json", include=LENS_KEYS, exclude_none=True)
        self.report.append(f"lens: from {lens.views} views, whose corners it fits to {lens.error_px:.2f} px")
        self.report += [f"  left out {each}" for each in lens.left_out]

    def add_clip(self, reader: ClipReader, reach_width: Found | None) -> None:
        """Finds the own bow, the mounting and the delay. `reach_width` is in metres."""
        self._resize(*reader.size)
        lines = [self._add_bow(reader)]
        clip, mounting = (
            None,
            Mounting(dict.fromkeys(KEYS, Undetermined("give the lens: --boards, --camera or --hfov"))),
        )
        if self.camera.has_field_of_view:
            clip = reader.read(self.camera)
            mounting = find_mounting(clip, self.camera, reach_width)
        findings = dict(mounting.findings)
        if clip:
            lines += self._add_learnt(reader, findings, clip)
        lines += [self._add(key, finding) for key, finding in findings.items()]
        self.report += lines + (_imu_note(clip) if clip else [])
        self._check = draw_check(reader.picture_at(mounting.shown_s), self.camera, mounting.hull_rad, lines)

    def write(self, folder: Path) -> list[Path]:
        """camera.yaml, with the report as its opening comment, and check.png if there was a clip."""
        require_unused(folder)
        keys = self.camera.model_dump(mode="json", exclude_unset=True)
        # The escapes keep a line break in a photo's name inside the comment.
        comment = "".join(f"# {line.encode('unicode_escape').decode()}\n" for line in self.report)
        folder.mkdir(parents=True, exist_ok=True)
        written = [folder / "camera.yaml"]
        body = "".join(
            yaml.safe_dump({key: value}, default_flow_style=None if isinstance(value, list) else False)
            for key, value in keys.items()
        )
        written[0].write_text(comment + body)
        if self._check is not None:
            written.append(folder / "check.png")
            write_picture(written[1], self._check)
        return written

    def _resize(self, width: int, height: int) -> None:
        wanted = {"width", "height", *self._keys}
        try:
            self._keys = self.camera.for_frame(width, height).model_dump(mode="json", include=wanted)
        except InputError as error:
            raise InputError(f"{self._source}: {error}") from None

    def _add_bow(self, reader: ClipReader) -> str:
        outline = reader.find_bow()
        if isinstance(outline, Undetermined):
            return self._add("bow_outline_px", outline)
        if not outline:
            kept = "; kept as given" if self._keys.get("bow_outline_px") else ""
            return f"bow_outline_px: no part of the boat was found in view{kept}"
        self._keys["bow_outline_px"] = outline
        return f"bow_outline_px: {len(outline)} corners"

    def _add_learnt(self, reader: ClipReader, findings: dict[str, Finding], clip: Clip) -> list[str]:
        """Where neither the banks nor the user give the tilt or the height, the step's own estimate stands in."""
        if isinstance(findings["pitch_deg"], Found):
            self._keys.pop("pitch_sigma_deg", None)
        wanted = {
            key for key in ("pitch_deg", "height_m") if isinstance(findings[key], Undetermined)
        } - self._keys.keys()
        wanted -= set() if np.isfinite(clip.series("speed_mps")).any() else {"height_m"}
        if not wanted:
            return []
        found = {key: each.value for key, each in findings.items() if isinstance(each, Found)}
        learnt, lines = reader.learn(self.camera.model_copy(update=found)), []
        if "height_m" in wanted and learnt.height_m and learnt.height_sigma_m:
            findings["height_m"] = Found(learnt.height_m, learnt.height_sigma_m)
            lines.append("The height is from the speed over the ground. A tape is better.")
        if "pitch_deg" in wanted and learnt.pitch_deg is not None and (learnt.pitch_sigma_deg or 90) < _MOST_LEARNT_DEG:
            assert learnt.pitch_sigma_deg
            findings["pitch_deg"] = Found(learnt.pitch_deg, learnt.pitch_sigma_deg)
            findings["roll_deg"] = Found(learnt.roll_deg, 2 * learnt.pitch_sigma_deg)
            self._keys = {key: value for key, value in self._keys.items() if key not in LENS_KEYS}
            self._keys |= learnt.model_dump(mode="json", include={*LENS_KEYS, "pitch_sigma_deg"}, exclude_defaults=True)
            lines.append("The tilt is from the horizon, and goes on being refined under way.")
        return lines

    def _add(self, key: str, finding: Finding) -> str:
        if isinstance(finding, Undetermined):
            fate = "kept as given" if key in self._keys else "left out"
            return f"{key}: not determined, {fate} ({finding.reason})"
        decimals = _DECIMALS.get(key, 2)
        self._keys[key] = round(finding.value, decimals)
        if key == "height_m":
            self._keys["height_sigma_m"] = math.ceil(finding.sigma * 1000) / 1000
        return f"{key}: {finding.value:.{decimals}f} +/- {finding.sigma:.{decimals}f}"


def _imu_note(clip: Clip) -> list[str]:
    means_deg = {
        name: np.nanmean(angles)
        for name in ("pitch", "roll")
        if np.isfinite(angles := clip.series(f"{name}_deg")).any()
    }
    return [
        f"The IMU's {name} reads {mean_deg:+.1f} degrees on average. Level it under way for the best ranges."
        for name, mean_deg in means_deg.items()
        if abs(mean_deg) > _LEVEL_DEG
    ]
