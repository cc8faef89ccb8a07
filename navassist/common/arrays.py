"""Array types. A place or a velocity is a complex number, ahead + i starboard, so its angle is a bearing."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Places = NDArray[np.complex128]
Place = TypeVar("Place", complex, Places)


def within(value: float, limit: float) -> float:
    """The value, held between plus and minus the limit."""
    return min(max(value, -limit), limit)
