"""The water's surface: ripples that break up the mirror image, over the water's own colour."""

import math

import cv2
import numpy as np

from navassist_sim.render import pixels
from navassist_sim.render.atmosphere import Atmosphere
from navassist_sim.render.land import Canvas
from navassist_sim.world import Weather

_TILE_PX = 256
_PX_A_RIPPLE = 8
_SWELL_RATIO = 5.3


class Water:
    """One draw of a water's colour and state, from a perfect mirror to a chop."""

    def __init__(self, weather: Weather, atmosphere: Atmosphere, rng: np.random.Generator) -> None:
        self._atmosphere = atmosphere
        hue_deg = rng.uniform(35, 105) if rng.random() < 0.7 else rng.uniform(105, 220)
        self.colour = pixels.hsv(hue_deg, rng.uniform(0.12, 0.65), rng.uniform(0.1, 0.52))
        self._gloss = rng.uniform(0.55, 1.0)
        self._tilt_rad = math.exp(rng.uniform(math.log(0.012 if weather == "rain" else 0.003), math.log(0.06)))
        self._ripple_m = rng.uniform(0.05, 0.12) if weather == "rain" else math.exp(rng.uniform(-2.3, -0.5))
        self._wind_rad = rng.uniform(0, math.tau)
        size = (_TILE_PX, _TILE_PX)
        crest, chop = rng.uniform(1, 2.5) * _PX_A_RIPPLE, rng.uniform(0.05, 0.5)
        patches = np.exp(rng.uniform(0.1, 0.5) * pixels.noise(rng, *size, 70, 70))
        self._phases = [
            patches * (pixels.noise(rng, *size, _PX_A_RIPPLE, crest) + chop * pixels.noise(rng, *size, 3, 4))
            for _ in range(2)
        ]
        self._flecks = None
        if rng.random() < 0.35:
            # Leaves and foam, which count as water.
            drifts = pixels.noise(rng, 512, 512, 1.5, 1.5) + 0.5 * pixels.noise(rng, 512, 512, 60, 60)
            self._flecks = pixels.to_bytes(drifts - rng.uniform(2.6, 3.6), 900)
            self._fleck_colour = pixels.hsv(rng.uniform(35, 90), rng.uniform(0, 0.6), rng.uniform(0.4, 0.9))

    def draw(self, canvas: Canvas, mirror: np.ndarray, t_s: float) -> None:
        """Replaces the scene's water with the rippled `mirror`."""
        panorama, atmosphere = canvas.panorama, self._atmosphere
        rows = panorama.band(float(panorama.row_of(0, canvas.bank_m.max())), panorama.rows)
        if rows.start == rows.stop:
            return
        slopes = np.maximum(panorama.slopes[rows], 1e-3)
        range_m = panorama.height_m / slopes
        turned = panorama.azimuths_rad - self._wind_rad
        cos, sin = math.cos(self._wind_rad), math.sin(self._wind_rad)
        eye_m = (panorama.eye_m @ (cos, -sin), panorama.eye_m @ (sin, cos))
        offsets_m = (range_m * np.sin(turned).astype(np.float32), range_m * np.cos(turned).astype(np.float32))

        def sample(tile: np.ndarray, px_per_m: float, drift_m: float = 0.0) -> np.ndarray:
            x = offsets_m[0] * px_per_m + float(eye_m[0] * px_per_m % len(tile))
            y = offsets_m[1] * px_per_m + float((eye_m[1] + drift_m) * px_per_m % len(tile))
            return cv2.remap(tile, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)

        tile = cv2.addWeighted(self._phases[0], math.cos(4 * t_s), self._phases[1], math.sin(4 * t_s), 0)
        px_per_m = _PX_A_RIPPLE / self._ripple_m
        ripples, swell = sample(tile, px_per_m, 0.2 * t_s), sample(self._phases[1], px_per_m / _SWELL_RATIO, 0.5 * t_s)
        # Ripples smaller than a row average out, but for a little glitter.
        row_m = range_m / slopes / panorama.px_per_rad
        ripples *= np.clip(self._ripple_m / row_m, 0.3, 1)
        tilt = cv2.scaleAdd(swell, 0.5, ripples)

        # The image of a bank is moved less the nearer the water is to it, and not at all at the waterline.
        offshore = np.maximum(1 - range_m / canvas.bank_m.astype(np.float32), 0)
        swing = offshore * (2 * self._tilt_rad * panorama.px_per_rad)
        y = (tilt + 0.4) * swing + panorama.row_numbers[rows]
        x = (ripples - swell) * swing * (0.12 + np.minimum(slopes, 1) / 2) + np.arange(
            panorama.columns, dtype=np.float32
        )
        image = cv2.remap(mirror, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

        # Fresnel's law, softened for a picture's gamma. A facet tilted toward the eye shows more of the depths.
        steep = 1 - np.sin(np.arctan(slopes))
        share = self._gloss * (0.16 + 0.8 * steep**3.5) * (1 - tilt * (4 * self._tilt_rad))
        share *= 1 + cv2.extractChannel(image, 3) * np.float32(1 / 40)
        clear, haze = atmosphere.veil(range_m[:, 0])
        own = pixels.filled(self.colour * atmosphere.light * clear + haze, 1, len(range_m)).reshape(-1, 1, 4)
        own = cv2.resize(own, (panorama.columns, len(own)), interpolation=cv2.INTER_NEAREST)
        surface = pixels.mix(own, image, pixels.to_bytes(share, 255))
        if self._flecks is not None:
            flecks = cv2.multiply(sample(self._flecks, 45.0), np.clip(0.1 / row_m, 0, 1) + 0 * share, dtype=cv2.CV_8U)
            surface = pixels.mix(surface, pixels.filled(self._fleck_colour * atmosphere.light, *flecks.shape), flecks)
        canvas.scene[rows] = pixels.mix(canvas.scene[rows], surface, canvas.water[rows])
