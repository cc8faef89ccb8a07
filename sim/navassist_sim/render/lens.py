"""What the camera adds: drops on the lens, the own bow, vignetting, a colour cast, sharpening and noise."""

import cv2
import numpy as np

from navassist_models.own_boats import paint_deck
from navassist_sim.render import pixels
from navassist_sim.render.panorama import Projection
from navassist_sim.world import Weather

_NOISE_MARGIN_PX = 64
_NOISE_MIDDLE = 128


class Lens:
    """One draw of a camera's faults."""

    def __init__(self, projection: Projection, weather: Weather, dusk: bool, rng: np.random.Generator) -> None:
        rows, columns = projection.height, projection.width
        self._seed = int(rng.integers(2**32))
        y, x = np.linspace(-1, 1, rows, dtype=np.float32)[:, None], np.linspace(-1, 1, columns, dtype=np.float32)
        falloff = 1 - rng.uniform(0, 0.15) * (x**2 + y**2)
        self._gain = cv2.merge([pixels.to_bytes(falloff, 134 * cast) for cast in rng.uniform(0.95, 1.05, 3)])
        self._sharpening = rng.uniform(-0.6, 1.2)
        grain = rng.standard_normal((rows + _NOISE_MARGIN_PX, columns + _NOISE_MARGIN_PX), np.float32)
        self._noise = cv2.merge([pixels.to_bytes(grain * rng.uniform(1, 3) * (1 + dusk) + _NOISE_MIDDLE)] * 3)
        self._raining = weather == "rain"
        self._drops = [self._drop(rng, rows, columns) for _ in range(rng.integers(3, 10) if self._raining else 0)]
        self.covered = projection.unseen.astype(np.uint8)
        """1 where the own boat, or a black corner, hides the scene."""
        self._cover = np.zeros((rows, columns, 3), np.uint8)
        if projection.camera.bow_outline_px:
            bow = cv2.fillPoly(
                np.zeros_like(self.covered), [np.rint(projection.camera.bow_outline_px).astype(np.int32)], [1]
            )
            cv2.copyTo(paint_deck(np.asarray(bow, np.uint8), rng), bow, self._cover)
            self.covered[bow > 0] = 1

    @staticmethod
    def _drop(rng: np.random.Generator, rows: int, columns: int) -> tuple[tuple[slice, slice], np.ndarray]:
        """Where a drop sits, and how much of each pixel there it blurs."""
        size = max(4, min(int(columns * rng.uniform(0.04, 0.17)), rows // 2))
        top, left = rng.integers(max(1, rows - size)), rng.integers(max(1, columns - size))
        reach = np.linspace(-1, 1, size, dtype=np.float32)
        share = np.clip(4 * (1 - np.hypot(reach[:, None], reach)), 0, rng.uniform(0.6, 1))[
            : rows - top, : columns - left
        ]
        return (slice(top, top + size), slice(left, left + size)), share

    def develop(self, picture: np.ndarray, coverage: np.ndarray, t_s: float) -> np.ndarray:
        """The picture as the camera gives it. What the bow hides is taken out of `coverage`."""
        rng = np.random.default_rng([self._seed, abs(round(t_s * 1000))])
        rows, columns = coverage.shape
        cv2.copyTo(self._cover, self.covered, picture)
        cv2.copyTo(np.zeros_like(coverage), self.covered, coverage)
        if self._raining:
            starts = rng.uniform(0, (columns, rows), (60, 1, 2))
            streaks = np.concatenate([starts, starts + rng.uniform(5, 25, (60, 1, 1)) * (0.15, 1)], axis=1)
            streaked = cv2.polylines(picture.copy(), list(streaks.astype(np.int32)), False, (210, 210, 210))
            picture = cv2.addWeighted(picture, 0.85, streaked, 0.15, 0)
        for box, share in self._drops:
            blurred = cv2.convertScaleAbs(cv2.blur(picture[box], (len(share) // 3 + 1,) * 2), beta=14)
            picture[box] = cv2.blendLinear(picture[box], blurred, 1 - share, share)
        soft = cv2.GaussianBlur(picture, (3, 3), 0)
        picture = pixels.scaled(
            cv2.addWeighted(picture, 1 + self._sharpening, soft, -self._sharpening, 0), self._gain, 128
        )
        top, left = rng.integers(_NOISE_MARGIN_PX, size=2)
        return cv2.addWeighted(picture, 1, self._noise[top : top + rows, left : left + columns], 1, -_NOISE_MIDDLE)
