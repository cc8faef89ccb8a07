"""The water's surface: ripples that break up the mirror image, over the water's own colour."""

import math

import cv2
import numpy as np

from navassist_sim.render import pixels
from navassist_sim.render.atmosphere import Atmosphere
from navassist_sim.render.land import SHADE_UNDER_BRIDGES, Canvas
from navassist_sim.world import Weather

_TILE_PX = 256
_PX_A_RIPPLE = 8
_SWELL_RATIO = 5.3
_COLUMNS_A_SAMPLE = 3
_SKY_EXCESS_UNIT = 40
"""The value of the sky's fourth channel at which its reflection is twice as strong."""


class Water:
    """One draw of a water's colour and state, from a perfect mirror to a chop."""

    def __init__(self, weather: Weather, atmosphere: Atmosphere, rng: np.random.Generator) -> None:
        self._atmosphere = atmosphere
        hue_deg = rng.uniform(35, 105) if rng.random() < 0.72 else rng.uniform(130, 220)
        self.colour = pixels.hsv(hue_deg, rng.uniform(0.1, 0.6), rng.uniform(0.1, 0.52))
        self._gloss, self._sheen = rng.uniform(0.6, 1.0), rng.uniform(0.14, 0.4)
        self._bank_shade, self._bank_shade_m = rng.uniform(0, 0.7), rng.uniform(0.3, 3)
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
        panorama = canvas.panorama
        rows = panorama.band(float(panorama.row_of(0, canvas.bank_m.max())), panorama.rows)
        if rows is None:
            return
        slopes = np.maximum(panorama.slopes[rows], 1e-3)
        range_m = panorama.height_m / slopes
        row_m = range_m / slopes / panorama.px_per_rad
        # Perspective stretches ripples sideways, so the surface is worked out in fewer columns.
        azimuths_rad, bank_m = (_thinned(values) for values in (panorama.azimuths_rad % math.tau, canvas.bank_m))
        turned = azimuths_rad - self._wind_rad
        cos, sin = math.cos(self._wind_rad), math.sin(self._wind_rad)
        eye_m = np.array([[cos, -sin], [sin, cos]]) @ panorama.eye_m
        offsets_m = (range_m * np.sin(turned), range_m * np.cos(turned))

        tile = cv2.addWeighted(self._phases[0], math.cos(4 * t_s), self._phases[1], math.sin(4 * t_s), 0)
        px_per_m, drift_m = _PX_A_RIPPLE / self._ripple_m, np.array([0, 0.2 * t_s])
        ripples = pixels.tiled(tile, *offsets_m, eye_m + drift_m, px_per_m)
        swell = pixels.tiled(self._phases[1], *offsets_m, eye_m + 2.5 * drift_m, px_per_m / _SWELL_RATIO)
        # Ripples smaller than a row average out, but for a little glitter.
        ripples *= np.clip(self._ripple_m / row_m, 0.3, 1)
        tilt = cv2.scaleAdd(swell, 0.5, ripples)

        # The image of a bank is moved less the nearer the water is to it, and hardly at all at the waterline.
        offshore = np.maximum(1 - range_m / bank_m, 0)
        swing = (offshore + 0.03) * (2 * self._tilt_rad * panorama.px_per_rad)
        y = pixels.widened((tilt + 0.4) * swing + panorama.row_numbers[rows], panorama.columns)
        x = pixels.widened((ripples - swell) * swing * (0.12 + np.minimum(slopes, 1) / 2), panorama.columns)
        x += np.arange(panorama.columns, dtype=np.float32)
        image = cv2.remap(mirror, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

        # Fresnel's law, softened for a picture's gamma. A facet tilted toward the eye shows more of the depths.
        fresnel = self._gloss * (self._sheen + (0.96 - self._sheen) * (1 - np.sin(np.arctan(slopes))) ** 3.5)
        share = pixels.widened(
            pixels.to_bytes(fresnel * (1 - tilt * (0.01 + 4 * self._tilt_rad)), 255), panorama.columns
        )
        share = cv2.add(share, pixels.scaled(share, cv2.extractChannel(image, 3), _SKY_EXCESS_UNIT))
        surface = pixels.widened(self._own_colour(range_m, offshore * bank_m, canvas.roofed_m), panorama.columns)
        pixels.mix(surface, image, share)
        if self._flecks is not None:
            flecks = pixels.to_bytes(pixels.tiled(self._flecks, *offsets_m, eye_m, 45) * np.minimum(0.1 / row_m, 1))
            colour = pixels.filled(self._fleck_colour * self._atmosphere.light, *share.shape)
            cv2.copyTo(colour, pixels.widened(flecks, panorama.columns) & 128, surface)
        pixels.mix(canvas.scene[rows], surface, canvas.water[rows])

    def _own_colour(self, range_m: np.ndarray, to_bank_m: np.ndarray, roofed_m: np.ndarray) -> np.ndarray:
        """The light that comes up from the depths, which is less beside a bank and under a bridge."""
        clear, haze = self._atmosphere.veil(range_m)
        lit = 1 - self._bank_shade * np.exp(to_bank_m * np.float32(-1 / self._bank_shade_m))
        if roofed_m.any():
            under_m = np.minimum(range_m - _thinned(roofed_m[0]), _thinned(roofed_m[1]) - range_m)
            lit *= 1 - (1 - SHADE_UNDER_BRIDGES) * np.clip(under_m, 0, 1)
        lit *= clear[..., 0] * self._atmosphere.light
        channels = [cv2.convertScaleAbs(lit * float(self.colour[k]) + haze[..., k]) for k in range(3)]
        return cv2.merge([*channels, np.zeros_like(channels[0])])


def _thinned(values: np.ndarray) -> np.ndarray:
    """A value for each column as one for each of fewer, at the places that `widened` takes them to stand."""
    count = len(values) // _COLUMNS_A_SAMPLE + 1
    return values[((np.arange(count) + 0.5) * len(values) / count).astype(np.intp)].astype(np.float32)
