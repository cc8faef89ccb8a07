import math

import pytest
from pyproj import Geod

from navassist import Telemetry
from navassist.onboard.sensors import Sensors, sensor_clock
from navassist.onboard.timing import Backoff, SenderClock
from navassist.telemetry.reading import Reading


def test_a_backlog_shows_its_age_and_a_reboot_does_not():
    clock = sensor_clock()
    for index in range(50):
        t_s = clock.local_s(7 + index / 10, 100 + index / 10 + (0.005, 0.04, 0.02)[index % 3])
        assert t_s == pytest.approx(100 + index / 10, abs=0.02)
    assert clock.local_s(12.0, 108.0) == pytest.approx(105.0, abs=0.1)
    assert clock.local_s(0.2, 109.0) == 109.0


def test_a_clock_that_stands_still_or_runs_a_little_slow_does_not_age_its_messages():
    still, slow = SenderClock(0.05), SenderClock(0.05)
    for index in range(600):
        last_s = still.local_s(0.0, index / 10), slow.local_s(0.97 * index / 10, index / 10)
    assert last_s == pytest.approx((59.9, 59.9))


def test_retries_back_off_but_never_past_a_second():
    backoff, now_s, waits_s = Backoff(), 0.0, []
    for _ in range(20):
        waits_s.append(backoff.wait_s(now_s))
        now_s += waits_s[-1]
    assert waits_s[:3] == [0.1, 0.2, 0.4] and 0.4 < max(waits_s) < 1
    assert backoff.wait_s(now_s + 60) == 0.1


def test_telemetry_is_brought_to_the_frames_time():
    sensors = Sensors()
    sensors.add(
        "a", 0, Reading({"latitude_deg": 52.0, "longitude_deg": 4.0, "speed_mps": 2.0, "course_deg": 90.0}), 0.0
    )
    for index in range(13):
        t_s = index / 25
        attitude = {"roll_deg": 3 * math.sin(3 * t_s), "heading_deg": (357 + 10 * t_s) % 360, "yaw_rate_dps": 10.0}
        sensors.add("a", 0, Reading(attitude), t_s)
    for t_s in (0.1, 0.3, 0.51):
        at = sensors.at(t_s)
        assert at.roll_deg == pytest.approx(3 * math.sin(3 * t_s), abs=0.04)
        assert math.remainder(at.heading_deg - 357 - 10 * t_s, 360) == pytest.approx(0, abs=1e-6)
        assert Geod(ellps="WGS84").inv(4, 52, at.longitude_deg, at.latitude_deg)[::2] == pytest.approx((90, 2 * t_s))


def test_a_dead_sensors_last_value_expires():
    sensors = Sensors()
    sensors.add("a", 0, Reading({"roll_deg": 1.0, "heading_deg": 20.0}), 5.0)
    assert sensors.at(4.0) == sensors.at(7.0) == Telemetry()
    assert sensors.at(5.5) == Telemetry(heading_deg=20.0)


def test_two_links_compasses_are_not_mixed():
    sensors = Sensors()
    for index in range(10):
        sensors.add("mavlink", 0, Reading({"heading_deg": 10.0}), index / 10)
        sensors.add("nmea", 1, Reading({"heading_deg": 14.0}), index / 10 + 0.05)
    assert sensors.at(0.97).heading_deg == 10.0
    sensors.add("nmea", 1, Reading({"heading_deg": 14.0}), 5.0)
    assert sensors.at(5.0).heading_deg == 14.0
