"""How much of the machine this process has."""

import cv2


def usable_cores() -> int:
    """How many cores this process may use, by its affinity and by its container's CPU quota (cgroup v1 or v2)."""
    return cv2.getNumberOfCPUs()
