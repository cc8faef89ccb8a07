"""Prints how many bytes a frame the step holds on to. Given `leak`, its perception keeps a number a frame."""

import gc
import sys
import tracemalloc
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from canal import Canal, Shown, rig, scenery
from navassist import Assistant, Telemetry
from navassist.perception.percept import VanishingPoint

SETTLING, MEASURED = 350, 300


def held_bytes():
    # NumPy looks methods up by names that it makes anew each time, and CPython's cache of look-ups holds up to 4096 of
    # those, in slots chosen by their addresses. It fills by tens of kilobytes, at a pace that the heap's layout sets.
    (sys._clear_internal_caches if sys.version_info >= (3, 13) else sys._clear_type_cache)()
    gc.collect()
    return tracemalloc.get_traced_memory()[0]


def perceive(frame):
    if "leak" in sys.argv:
        kept.append(frame.t_s)
    return shown(frame)


camera, kept = rig(width=160, height=80, pitch_deg=None, latency_s=0.2), []
shown = Shown(Canal().mask(rig())[::4, ::4], VanishingPoint(80, 22, 1))
assistant = Assistant(camera, perception=perceive)
tracemalloc.start()
for index in range(SETTLING + MEASURED):
    if index == SETTLING:
        before = held_bytes()
    assistant.step(scenery(camera, index / 10), Telemetry(pitch_deg=0.0, yaw_rate_dps=0.0))
print((held_bytes() - before) / MEASURED)
