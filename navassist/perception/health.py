"""Whether a picture can be believed. It is judged on a thumbnail, so the cost is the same for any frame."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from navassist.common.arrays import Mask

Fault = Literal["no_picture", "black", "washed_out", "covered", "smeared", "noisy", "frozen", "bad_mounting"]
Grey = NDArray[np.float32]

# All of these are grey levels, of 255, or shares of the picture.
_BLACK_BELOW, _DARKEST_WALL = 28, 10
_WASHED_ABOVE, _WHITE, _MOST_WHITE = 215, 245, 0.7
_MOST_GRAIN, _PATCH, _ROUGHNESS_PER_GRAIN = 17.0, 8, 2.4
_LEAST_SPAN, _LEAST_SHAPES, _LEAST_DETAIL = 30, 4.0, 0.4
# The sharpest fine detail against the boldest shapes. A blur of 4 pixels in 640 brings it down to about this.
_LEAST_SHARPNESS = 0.47
# Of pure noise, the 99th percentile is this many medians.
_NOISE_PEAK = 3.8
_CODEC_NOISE, _KEY_FRAME_NOISE, _LEAST_CHANGED = 3.6, 8.0, 0.01
_LEAST_KEY_SPACING = 3
FROZEN_AFTER_S = 0.85
_LEAST_REPEATS = 2
# A fault that has lasted ends only after this long without it, so that a borderline picture does not flicker.
_LASTED_S, _RECOVERY_S = 0.5, 0.25
# A wall comes into view gradually, but covering a lens changes the picture by more than this on average.
_SUDDEN = 12.0
# Two neighbouring strips are obscured if their sharpest detail is under this level, and this share of the best strip's.
_STRIPS, _OBSCURED_DETAIL, _OBSCURED_SHARE = 8, 4.6, 0.12
# The own boat, text and bars are widened by these cells, and ignored unless they leave less than this share.
_OVERLAY_MARGIN, _LEAST_JUDGED = np.ones((3, 5), np.uint8), 0.2


@dataclass(frozen=True, slots=True)
class ImageHealth:
    """What one picture is worth."""

    fault: Fault | None
    grey: Grey | None = None
    """The thumbnail, 128 x 64 whatever the frame's aspect."""
    repeated: bool = False
    """It is the last picture again, up to codec noise, so it shows the past."""
    featureless: bool = False
    """A bare wall that fills the view would give this fault too, and as gradually."""
    obscured: Mask | None = None
    """Which upright strips of it show nothing, if any."""
    cause: str = ""
    """Of a bad mounting, in words."""

    def blanked(self, water_logits: Grey) -> Grey:
        """What shows nothing is not known to be water."""
        if self.obscured is None:
            return water_logits
        columns = water_logits.shape[1]
        return np.where(self.obscured[np.arange(columns) * _STRIPS // columns], np.float32(-1), water_logits)


class HealthMonitor:
    """Call `check` with every frame, in order of time."""

    def __init__(self) -> None:
        self._repeats: _Repeats | None = None
        self._spell: tuple[Fault, float, float] | None = None
        self._last: Grey | None = None
        self._sudden = False
        self._overlay: NDArray[np.uint8] = np.zeros((16, 32), np.uint8)
        self._judged: tuple[Mask, Mask] = np.ones((16, 32), bool), np.ones((64, 128), bool)

    def ignore(self, mask: Mask) -> None:
        """A burnt-in clock stays sharp, bright and ticking behind any lens, so later checks leave it out."""
        overlay = (cv2.resize(mask.astype(np.float32), (32, 16), interpolation=cv2.INTER_AREA) > 0.1).view(np.uint8)
        if not np.array_equal(overlay, self._overlay):
            self._overlay, judged = overlay, cv2.dilate(overlay, _OVERLAY_MARGIN) == 0
            judged |= judged.mean() < _LEAST_JUDGED
            self._judged = judged, judged.repeat(4, axis=0).repeat(4, axis=1)

    def check(self, image: NDArray[np.uint8], t_s: float) -> ImageHealth:
        # Pixels are picked before they are averaged, which keeps their noise and the edges' sharpness in sight.
        picked = cv2.cvtColor(cv2.resize(image, (256, 128), interpolation=cv2.INTER_NEAREST), cv2.COLOR_BGR2GRAY)
        grey = cv2.resize(picked, (128, 64), interpolation=cv2.INTER_AREA).astype(np.float32)
        soft = np.asarray(cv2.blur(grey, (3, 3)), np.float32)
        fine = np.asarray(cv2.absdiff(grey, soft), np.float32)
        fault = _spoilt(image, grey, fine, *self._judged)
        if self._repeats is None or not self._repeats.continues_with(soft, self._judged[1]):
            self._repeats = _Repeats(soft, t_s)
        repeats = self._repeats
        frozen = repeats.count >= _LEAST_REPEATS and t_s - repeats.began_s >= FROZEN_AFTER_S
        fault = fault or ("frozen" if frozen else None)

        if fault is not None:
            self._spell = fault, self._spell[1] if self._spell else t_s, t_s
        elif self._spell and self._spell[2] - self._spell[1] >= _LASTED_S and t_s - self._spell[2] < _RECOVERY_S:
            fault = self._spell[0]
        else:
            self._spell = None
        bare = fault in ("covered", "smeared", "frozen") or (fault == "black" and grey.mean() > _DARKEST_WALL)
        last, self._last = self._last, soft
        changed = last is None or cv2.norm(soft, last, cv2.NORM_L1) > _SUDDEN * soft.size
        # A blurred wall that slides past changes as much, so this tells nothing of a smear.
        self._sudden = fault in ("covered", "black") and (self._sudden or changed)
        featureless = bool(bare) and not self._sudden and not (frozen and repeats.exact)
        return ImageHealth(
            fault, grey, repeats.count > 0, featureless, None if fault else _obscured(fine, self._judged[1])
        )


class _Repeats:
    """A run of pictures that are all the same. Each is held against the first, so that a slow change adds up."""

    def __init__(self, first: Grey, t_s: float) -> None:
        self._first = self._anchor = self._last = first
        self._since_anchor = 0
        self.began_s, self.count, self.exact = t_s, 0, False

    def continues_with(self, soft: Grey, judged: Mask) -> bool:
        self.exact = cv2.norm(soft, self._last, cv2.NORM_INF) == 0
        if _differ(soft, self._anchor, _CODEC_NOISE, judged):
            # A codec's key frame redraws a frozen picture a little differently, all at once and now and then.
            sudden = self._since_anchor >= _LEAST_KEY_SPACING and _differ(soft, self._last, _CODEC_NOISE, judged)
            if not sudden or _differ(soft, self._first, _KEY_FRAME_NOISE, judged):
                return False
            self._anchor, self._since_anchor = soft, 0
        self._last = soft
        self._since_anchor += 1
        self.count += 1
        return True


def _differ(one: Grey, other: Grey, noise: float, judged: Mask) -> bool:
    changed = (cv2.absdiff(one, other) > noise) & judged
    return bool(np.count_nonzero(changed) >= _LEAST_CHANGED * np.count_nonzero(judged))


def _obscured(fine: Grey, judged: Mask) -> Mask | None:
    strips = (fine * judged)[1:-1].T.reshape(_STRIPS, -1)
    sharpest = np.partition(strips, -12, axis=1)[:, -12]
    bare = sharpest < min(_OBSCURED_DETAIL, _OBSCURED_SHARE * sharpest.max())
    # A black bar hides nothing that the camera could have seen.
    bare &= judged.T.reshape(_STRIPS, -1).any(axis=1)
    if not (pairs := bare[1:] & bare[:-1]).any():
        return None
    # The cover's rim lies in the next strip.
    return np.convolve(pairs, np.ones(4))[1:-1] > 0


def _grain(image: NDArray[np.uint8]) -> float:
    """The deviation of the pixels' noise in the smoother parts, by Immerkaer's filter on patches at full size."""
    rows, columns = image.shape[0] // 4, image.shape[1] // 8
    if min(rows, columns) < 2 * _PATCH:
        return 0.0
    patches = image[: 4 * rows, : 8 * columns, 1].reshape(4, rows, 8, columns)[:, -2 * _PATCH :, :, : 2 * _PATCH]
    # Averaging pairs halves noise, but takes out most of a GIF's dithering.
    halved = cv2.resize(patches.reshape(8 * _PATCH, -1), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    rough = np.abs(cv2.Sobel(halved, cv2.CV_32F, 2, 2)).reshape(4, _PATCH, 8, _PATCH)[:, 1:-1, :, 1:-1]
    return _at(np.sort(rough.mean(axis=(1, 3)), axis=None), 0.2) / _ROUGHNESS_PER_GRAIN


def _spoilt(image: NDArray[np.uint8], grey: Grey, fine: Grey, coarse_judged: Mask, judged: Mask) -> Fault | None:
    coarse = cv2.resize(grey, (32, 16), interpolation=cv2.INTER_AREA)
    levels = np.sort(coarse[coarse_judged])
    dark, bright = _at(levels, 0.03), _at(levels, 0.97)
    if bright < _BLACK_BELOW:
        return "black"
    if dark > _WASHED_ABOVE or _at(levels, 1 - _MOST_WHITE) > _WHITE:
        return "washed_out"
    details = np.sort(fine[1:-1, 1:-1:2][judged[1:-1, 1:-1:2]])
    # Noise that would spoil a picture also roughens its thumbnail, which is quicker to tell.
    if _at(details, 0.5) > _MOST_GRAIN / 12 and _grain(image) > _MOST_GRAIN:
        return "noisy"
    shapes = _at(np.sort(cv2.absdiff(coarse, cv2.blur(coarse, (3, 3)))[1:-1, 1:-1][coarse_judged[1:-1, 1:-1]]), 0.95)
    sharpest = _at(details, 0.99)
    detail = sharpest - _NOISE_PEAK * _at(details, 0.5)
    # Mist over open water is nearly as bare as a cover, but has a sky and a faint horizon.
    if shapes < _LEAST_SHAPES and detail < _LEAST_DETAIL * (4 if bright - dark < _LEAST_SPAN else 1):
        return "covered"
    only_noise = detail < _LEAST_SHARPNESS / 4 * shapes and sharpest < 2 * shapes and shapes < 3 * _LEAST_SHAPES
    return "smeared" if sharpest < _LEAST_SHARPNESS * shapes or only_noise else None


def _at(ordered: np.ndarray, share: float) -> float:
    return float(ordered[int(share * len(ordered))])
