"""Smooth lines, shapes and text on part of a picture. A point is x + i y, in units that grow with the window."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal, Self

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from navassist.presentation import theme
from navassist.presentation.placing import pieces
from navassist.presentation.theme import Colour

Picture = NDArray[np.uint8]
Align = Literal["left", "centre", "right"]

_FONT = cv2.FontFace("sans")
_BITS = 4
_FAR_PX = 2.0**26
_MOST_DASHES = 400
_QUARTER = np.exp(0.5j * np.pi * np.linspace(0, 1, 5))


@dataclass(frozen=True, slots=True)
class Box:
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def corner(self) -> complex:
        return complex(self.x, self.y)

    @property
    def middle(self) -> complex:
        return complex(self.x + self.width / 2, self.y + self.height / 2)

    def __contains__(self, point: complex) -> bool:
        return self.x <= point.real < self.right and self.y <= point.imag < self.bottom


@cache
def bgr(colour: Colour) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:]))[::-1]


class Canvas:
    """Draws in place on a BGR picture, at `scale` pixels a unit."""

    def __init__(self, pixels: Picture, scale: float = 1.0) -> None:
        self.pixels, self.scale = pixels, scale
        self.width, self.height = pixels.shape[1] / scale, pixels.shape[0] / scale
        self.box = Box(0, 0, self.width, self.height)

    def part(self, box: Box) -> Self:
        """A canvas on that part of this one."""
        left, top, right, bottom = (max(round(edge * self.scale), 0) for edge in (box.x, box.y, box.right, box.bottom))
        return type(self)(self.pixels[top:bottom, left:right], self.scale)

    def clear(self, colour: Colour, alpha: float = 1.0) -> None:
        if not self.pixels.size:
            return
        if alpha == 1:
            cv2.rectangle(self.pixels, (0, 0), self.pixels.shape[1::-1], bgr(colour), cv2.FILLED)
        else:
            mixing = np.column_stack([np.eye(3) * (1 - alpha), np.multiply(bgr(colour), alpha)])
            cv2.transform(self.pixels, mixing, self.pixels)

    def fill(self, rings: Iterable[ArrayLike], colour: Colour, alpha: float = 1.0) -> None:
        """A ring inside another is a hole."""
        if not (corners := [self._fixed(ring) for ring in rings]):
            return
        if alpha == 1:
            cv2.fillPoly(self.pixels, corners, bgr(colour), cv2.LINE_AA, _BITS)
            return
        x, y, width, height = cv2.boundingRect(np.concatenate(corners) >> _BITS)
        left, top = max(x - 2, 0), max(y - 2, 0)
        under = self.pixels[top : max(y + height + 2, 0), left : max(x + width + 2, 0)]
        if under.size:
            over, offset = under.copy(), np.array([left, top], np.int32) << _BITS
            cv2.fillPoly(over, [ring - offset for ring in corners], bgr(colour), cv2.LINE_AA, _BITS)
            cv2.addWeighted(over, alpha, under, 1 - alpha, 0, under)

    def line(self, points: ArrayLike, colour: Colour, width: float = 1, closed: bool = False) -> None:
        """NaN breaks it."""
        parts = [self._fixed(piece) for piece in pieces(np.asarray(points, complex))]
        self._stroke(parts, colour, width, closed)

    def segments(self, starts: ArrayLike, ends: ArrayLike, colour: Colour, width: float = 1) -> None:
        self._stroke(list(self._fixed(np.column_stack([starts, ends])).reshape(-1, 2, 2)), colour, width)

    def dashes(self, points: ArrayLike, colour: Colour, width: float = 1, on: float = 7, off: float = 6) -> None:
        for piece in pieces(np.asarray(points, complex)):
            along = np.concatenate([[0], np.cumsum(np.abs(np.diff(piece)))])
            starts = np.arange(0, min(along[-1], _MOST_DASHES * (on + off)), on + off)
            self.segments(np.interp(starts, along, piece), np.interp(starts + on, along, piece), colour, width)

    def circle(self, at: complex, radius: float, colour: Colour, width: float | None = None) -> None:
        """Filled, unless it has a width."""
        centre, size = self._fixed([at])[0].tolist(), round(radius * self.scale * 2**_BITS)
        thickness = cv2.FILLED if width is None else self._thickness(width)
        cv2.circle(self.pixels, centre, size, bgr(colour), thickness, cv2.LINE_AA, _BITS)

    def plate(self, box: Box, colour: Colour, alpha: float = 1.0, radius: float = 5) -> None:
        """A box with round corners."""
        half = complex(box.width / 2 - radius - 0.5, box.height / 2 - radius - 0.5)
        centres = np.array([half, -half.conjugate(), -half, half.conjugate()]) + box.middle - (0.5 + 0.5j)
        self.fill([(centres[:, None] + radius * np.outer([1, 1j, -1, -1j], _QUARTER)).ravel()], colour, alpha)

    def alert_mark(self, at: complex, priority: str, radius: float, colour: Colour | None = None) -> None:
        self.fill([at + radius * np.array(theme.ALERT_SHAPES[priority])], colour or theme.PRIORITY[priority])

    def text(
        self,
        words: str,
        at: complex,
        size: float = 13,
        colour: Colour = theme.TEXT,
        align: Align = "left",
        weight: int = 400,
        room: float | None = None,
    ) -> float:
        """Writes on a baseline, cut short to fit any `room`, and gives the width."""
        words = _printable(words)
        while room is not None and len(words) > 1 and self.measure(words, size, weight) > room:
            words = words[:-2] + "…"
        width = self.measure(words, size, weight)
        x = at.real - width * {"left": 0, "centre": 0.5, "right": 1}[align]
        if words and -width < x < self.width and -size < at.imag < self.height + size:
            origin = round(x * self.scale), round(at.imag * self.scale)
            cv2.putText(self.pixels, words, origin, bgr(colour), _FONT, round(size * self.scale), weight)
        return width

    def measure(self, words: str, size: float, weight: int = 400) -> float:
        return _width_px(words, round(size * self.scale), weight) / self.scale

    def wrap(self, words: str, size: float, room: float) -> list[str]:
        lines: list[str] = []
        for word in _printable(words).split():
            if lines and self.measure(f"{lines[-1]} {word}", size) <= room:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
        return lines

    def tag(self, words: str, at: complex, colour: Colour, size: float = 12, back: Colour = theme.BEZEL) -> None:
        """Words on a plate, centred on a point, that can be read over anything."""
        width, height = self.measure(words, size, 500) + size, 1.6 * size
        self.plate(Box(at.real - width / 2, at.imag - height / 2, width, height), back, 0.8, 4)
        self.text(words, at + 0.35j * size, size, colour, "centre", 500)

    def _stroke(self, parts: Sequence[np.ndarray], colour: Colour, width: float, closed: bool = False) -> None:
        if parts:
            cv2.polylines(self.pixels, parts, closed, bgr(colour), self._thickness(width), cv2.LINE_AA, _BITS)

    def _thickness(self, width: float) -> int:
        return max(int(width * self.scale), 1)

    def _fixed(self, points: ArrayLike) -> NDArray[np.int32]:
        pairs = (np.asarray(points, complex).ravel() * self.scale).view(np.float64).reshape(-1, 2)
        return np.rint(pairs.clip(-_FAR_PX, _FAR_PX) * 2**_BITS).astype(np.int32)


@lru_cache(4096)
def _width_px(words: str, size_px: int, weight: int) -> int:
    return cv2.getTextSize((0, 0), words, (0, 0), _FONT, size_px, weight)[2] if words else 0


def _printable(words: str) -> str:
    """A name from a file may be of any length, and hold line breaks or bytes that are no text."""
    words = words[:400]
    return words if words.isprintable() else "".join(letter if letter.isprintable() else "?" for letter in words)
