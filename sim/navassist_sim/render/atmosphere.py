"""The weather's sky, light and haze."""

import math

import cv2
import numpy as np

from navassist_sim.render import pixels
from navassist_sim.render.panorama import Panorama
from navassist_sim.render.raycast import Hits
from navassist_sim.world import Weather

_SKY_ROWS, _SKY_COLUMNS = 128, 768
_WEATHER = {
    # Ranges of: cloud cover, direct sun, and the distance over which contrast falls to a third, in metres.
    "sunny": ((0.0, 0.3), (0.5, 0.9), (700, 4000)),
    "cloudy": ((0.4, 0.8), (0.15, 0.5), (500, 3000)),
    "overcast": ((1.2, 1.6), (0.0, 0.12), (300, 2000)),
    "mist": ((1.5, 2.0), (0.0, 0.05), (35, 120)),
    "rain": ((1.2, 1.6), (0.0, 0.05), (120, 500)),
}


class Atmosphere:
    """One draw of a weather. At dusk the sun is on the horizon and the land is dark."""

    def __init__(self, weather: Weather, dusk: bool, rng: np.random.Generator) -> None:
        cover, self._sun, self.haze_m = (rng.uniform(*span) for span in _WEATHER[weather])
        sun_rad = (rng.uniform(0, math.tau), rng.uniform(0.02, 0.15) if dusk else rng.uniform(0.15, 1.1))
        self._to_sun = np.array([math.sin(sun_rad[0]), math.cos(sun_rad[0])])
        self.light = rng.uniform(0.25, 0.55) if dusk else rng.uniform(0.7, 1.25) - 0.15 * (weather == "rain")
        """The brightness of the land and of the water's own colour."""
        if dusk:
            self._haze = pixels.hsv(rng.choice([25, 215]), rng.uniform(0.1, 0.45), rng.uniform(0.45, 0.9))
        elif weather in ("mist", "rain"):
            self._haze = pixels.hsv(rng.uniform(170, 220), rng.uniform(0, 0.3), rng.uniform(0.7, 0.95))
        else:
            self._haze = pixels.hsv(rng.uniform(190, 230), rng.uniform(0, 0.13), rng.uniform(0.82, 1))
        # A camera that exposes for the banks burns the sky out, and shows its colours only in the water.
        self._exposure = 1.0 if dusk or weather == "mist" else max(1.0, rng.uniform(0.8, 1.45))
        self._sky = self._paint_sky(cover, sun_rad, rng)

    def _paint_sky(self, cover: float, sun_rad: tuple[float, float], rng: np.random.Generator) -> np.ndarray:
        """From the horizon up. The fourth channel is how far it outshines white, which only a reflection shows."""
        up = np.linspace(0, math.pi / 2, _SKY_ROWS, dtype=np.float32)[:, None]
        around = np.linspace(0, math.tau, _SKY_COLUMNS, dtype=np.float32)
        reach = rng.uniform(20, 50) * np.cos(up) / (np.sin(up) + 0.15)
        field = sum(pixels.noise(rng, 256, 256, cell, cell) * (cell / 64) ** 0.8 for cell in (48, 18, 7, 3))
        x, y = reach * np.sin(around), reach * np.cos(around)
        clouds = cv2.remap(np.asarray(field), x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        blue = pixels.hsv(rng.uniform(203, 222), rng.uniform(0.25, 0.65), rng.uniform(0.75, 1)) * min(
            1, self.light + 0.3
        )
        grey = self._haze * (1 - rng.uniform(0.02, 0.13) * (clouds + 0.5))[..., None]
        sky = blue + np.clip(clouds * 1.3 + 4 * cover - 1.6, 0, 1)[..., None] * (grey - blue)
        sky += np.exp(-up / (0.1 + 25 / self.haze_m))[..., None] * (self._haze - sky)
        cosine = np.sin(up) * math.sin(sun_rad[1]) + np.cos(up) * math.cos(sun_rad[1]) * np.cos(around - sun_rad[0])
        glare = self._sun * (np.exp((cosine - 1) * 12) * 0.5 + np.exp((cosine - 1) * 200) * 2)
        sky += glare[..., None] * np.array([150, 190, 210], np.float32)
        excess = 25 * rng.uniform(0.3, 1.5) + 110 * (self._exposure - 1) + 150 * glare
        return pixels.to_bytes(np.dstack([sky, excess]))

    def sky(self, panorama: Panorama) -> np.ndarray:
        """The sky over the whole panorama, mirrored below the horizon."""
        x = (panorama.azimuths_rad % math.tau * ((_SKY_COLUMNS - 1) / math.tau)).astype(np.float32)
        y = np.abs(panorama.depressions_rad) * ((_SKY_ROWS - 1) / (math.pi / 2))
        xs, ys = np.meshgrid(x, y[:, 0])
        sky = cv2.remap(self._sky, xs, ys, cv2.INTER_LINEAR)
        if above := panorama.band(0, float(panorama.row_of(panorama.height_m, 1.0)) - 1):
            sky[above] = cv2.convertScaleAbs(sky[above], alpha=self._exposure)
        return sky

    def lighting(self, hits: Hits) -> np.ndarray:
        """The brightness of each column of a wall, by the way it faces."""
        return self.light * (1 + self._sun * (0.85 * np.maximum(hits.normal @ self._to_sun, 0) - 0.35))

    def veil(self, range_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The share of a surface's colour that survives each range, and the colour that the haze adds."""
        clear = np.exp(-range_m / self.haze_m)[..., None]
        return clear, (1 - clear) * self._haze

    def shade(self, layer: np.ndarray, range_m: np.ndarray, brightness: np.ndarray | float) -> np.ndarray:
        """An opaque layer, lit and hazed column by column."""
        return cv2.add(*self._lit(layer, range_m, brightness))

    def lay(self, scene: np.ndarray, layer: np.ndarray, range_m: np.ndarray, brightness: np.ndarray) -> np.ndarray:
        """Lays a partly clear layer over the scene, lit and hazed column by column. Gives its opacity."""
        opacity = cv2.extractChannel(layer, 3)
        lit, haze = self._lit(layer, range_m, brightness)
        pixels.mix(scene, haze, opacity)
        cv2.add(scene, lit, scene)
        return opacity

    def _lit(
        self, layer: np.ndarray, range_m: np.ndarray, brightness: np.ndarray | float
    ) -> tuple[np.ndarray, np.ndarray]:
        """What reaches the eye of a layer's own colour, and the haze in front of it."""
        clear, haze = self.veil(range_m)
        gain = pixels.filled(clear * np.reshape(brightness, (-1, 1)) * 128, *layer.shape[:2])
        return cv2.multiply(layer, gain, gain, 1 / 128), pixels.filled(haze, *layer.shape[:2])
