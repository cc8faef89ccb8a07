"""Cameras on their side or upside down. The networks, and the search for the waterline, need the sky at the top."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from navassist.common.arrays import Array
from navassist.frame import Frame
from navassist.perception.percept import Detection, Percept, Perception

# The horizon's deviation, as a share of the picture's height: no picture that is the wrong way up has one under the
# first, and hardly any that is upright has one over the second.
_SHARP, _VAGUE = 0.016, 0.07
_EVERY_S = 0.4
# A way up gains evidence by the logarithm of how much sharper its horizon is, less the first of these.
_HANDICAP, _PROOF = 0.4, 1.5


def from_upright(pixels: ArrayLike, quarter_turns: int, shape: tuple[int, ...]) -> Array:
    """Pixels (... x 2) of the upright picture, in a frame of that shape."""
    pixels = np.asarray(pixels, np.float64)
    if not quarter_turns:
        return pixels
    x, y = pixels[..., 0], pixels[..., 1]
    last_y, last_x = shape[0] - 1, shape[1] - 1
    return np.stack([(y, last_y - x), (last_x - x, last_y - y), (last_x - y, x)][quarter_turns - 1], axis=-1)


def turned_back(upright: Percept, quarter_turns: int, shape: tuple[int, ...]) -> Percept:
    """What the upright picture shows, in a frame of that shape. The horizon stays as it is."""

    def pixel(x: float, y: float) -> tuple[float, float]:
        x, y = from_upright((x, y), quarter_turns, shape).tolist()
        return x, y

    def detection(each: Detection) -> Detection:
        (x0, x1), (y0, y1) = map(sorted, zip(pixel(*each.box_px[:2]), pixel(*each.box_px[2:]), strict=True))
        return Detection((x0, y0, x1, y1), each.foot_px and pixel(*each.foot_px), each.score)

    point, own_boat = upright.vanishing_point, upright.own_boat_logits
    if point:
        x_px, y_px = pixel(point.x_px, point.y_px)
        point = replace(point, x_px=x_px, y_px=y_px)
    return Percept(
        np.ascontiguousarray(np.rot90(upright.water_logits, quarter_turns)),
        point,
        tuple(map(detection, upright.objects)),
        None if own_boat is None else np.ascontiguousarray(np.rot90(own_boat, quarter_turns)),
        upright.horizon,
    )


class WayUpCheck:
    """Until the stated way up is proved, the others are tried too. A network is sure only of an upright horizon."""

    def __init__(self) -> None:
        self._evidence = np.zeros(4)
        self._tried_s = -math.inf
        self._proved = False

    def better_turns(self, frame: Frame, t_s: float, percept: Percept, perception: Perception) -> int | None:
        """The quarter turns that the picture needs, if they are not the frame's own."""
        assert frame.image is not None
        if self._proved or percept.own_boat_logits is None:
            return None
        sides, stated, evidence = frame.image.shape[:2], frame.quarter_turns, self._evidence

        def sigma_px(seen: Percept, turns: int) -> float:
            return max(seen.horizon.sigma_px, 1e-3) if seen.horizon else 0.3 * sides[turns % 2]

        own_px = sigma_px(percept, stated)
        if own_px > _SHARP * sides[stated % 2] and t_s - self._tried_s >= _EVERY_S:
            self._tried_s = t_s
            for turns in np.flatnonzero(evidence > -_PROOF).tolist():
                other_px = (
                    own_px if turns == stated else sigma_px(perception(replace(frame, quarter_turns=turns)), turns)
                )
                gain = math.log(own_px / other_px) - _HANDICAP
                # Against a wall, no way up has a horizon.
                if min(own_px / sides[stated % 2], other_px / sides[turns % 2]) < _VAGUE:
                    evidence[turns] = min(evidence[turns] + gain, 3 * _PROOF)
        evidence[stated] = -_PROOF
        self._proved = own_px <= _SHARP * sides[stated % 2] or evidence.max() <= -_PROOF
        return int(evidence.argmax()) if evidence.max() > _PROOF / 2 and not self._proved else None
