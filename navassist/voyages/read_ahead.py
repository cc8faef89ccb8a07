"""Decoding the next frames while the step works on this one."""

from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from navassist.voyages.voyage import Moments


def read_ahead(moments: Moments, depth: int = 1) -> Moments:
    """The same moments, read by a thread that stays at most `depth` ahead. Its errors are raised in their turn."""
    with closing(moments), ThreadPoolExecutor(1, "read-ahead") as reader:
        coming = deque(reader.submit(next, moments, None) for _ in range(depth))
        while (moment := coming.popleft().result()) is not None:
            coming.append(reader.submit(next, moments, None))
            yield moment
