"""The pictures in ROS's Image and CompressedImage messages."""

import re
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from navassist.common.errors import InputError
from navassist.common.pictures import check_size, decode_picture, to_8_bits

# The channels of each layout, and OpenCV's conversion to BGR.
_LAYOUTS: dict[str, tuple[int, int | None]] = {
    "mono": (1, cv2.COLOR_GRAY2BGR),
    "c1": (1, cv2.COLOR_GRAY2BGR),
    "bgr": (3, None),
    "c3": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "c4": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "bayer_rggb": (1, cv2.COLOR_BayerRGGB2BGR),
    "bayer_bggr": (1, cv2.COLOR_BayerBGGR2BGR),
    "bayer_gbrg": (1, cv2.COLOR_BayerGBRG2BGR),
    "bayer_grbg": (1, cv2.COLOR_BayerGRBG2BGR),
    "yuv422": (2, cv2.COLOR_YUV2BGR_UYVY),
    "uyvy": (2, cv2.COLOR_YUV2BGR_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2BGR_YUY2),
    "yuyv": (2, cv2.COLOR_YUV2BGR_YUY2),
}
_ENCODING = re.compile(r"(?:(8|16)u)?(.*?)(8|16)?")


def picture_of(message: Any, source: object) -> NDArray[np.uint8]:
    """As 8-bit BGR. `source` is what an error names."""
    if message is None:
        raise InputError(f"{source}: damaged")
    if not hasattr(message, "encoding"):
        return decode_picture(message.data.tobytes(), f"{source} ({message.format})")
    match = _ENCODING.fullmatch(message.encoding.lower())
    if not match or match[2] not in _LAYOUTS:
        raise InputError(f"{source}: the encoding {message.encoding!r} is not grey, RGB, BGR, Bayer or YUV 4:2:2")
    channels, conversion = _LAYOUTS[match[2]]
    kind = np.dtype((">u2" if message.is_bigendian else "<u2") if "16" in match.groups() else "u1")
    rows, columns = message.height, message.width
    check_size(columns, rows, source)
    # Rows may be padded, and some drivers leave `step` unset.
    row_bytes, step = columns * channels * kind.itemsize, len(message.data) // max(rows, 1)
    step = message.step if row_bytes <= message.step <= step else step
    if not rows or not 0 < row_bytes <= step or (channels == 2 and columns % 2):
        raise InputError(
            f"{source}: {len(message.data)} bytes are not a {columns}x{rows} picture in {message.encoding}"
        )
    samples = np.ascontiguousarray(message.data[: rows * step].reshape(rows, step)[:, :row_bytes]).view(kind)
    picture = to_8_bits(samples.astype(kind.newbyteorder("=")).reshape(rows, columns, channels))
    return picture if conversion is None else np.asarray(cv2.cvtColor(picture, conversion), np.uint8)
