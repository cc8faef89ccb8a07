"""Land that the network finds in reflections, against things that are really there."""

from dataclasses import replace

import numpy as np
import pytest

from navassist import Settings, Telemetry, Vessel
from navassist.mapping.shore import Range
from navassist.navigator import Navigator
from ranged_loop import RAYS, pilotage, scan_of

UNDER_WAY = Telemetry(heading_deg=0.0, yaw_rate_dps=0.0, speed_mps=1.5, course_deg=0.0)
AHEAD = np.abs(RAYS.imag) < 0.06


def watch(scan_at, seconds):
    navigator, outlooks = Navigator(Vessel.load("otter"), Settings(mode="monitor")), []
    for t_s in np.arange(0, seconds, 0.1):
        pilotage(navigator, t_s, UNDER_WAY, scan_at(t_s))
        outlooks.append(navigator.outlook)
    return outlooks


def lake(t_s):
    return scan_of((50 - 1.5 * t_s) / RAYS.real)


@pytest.mark.parametrize("seed", range(4))
def test_a_ragged_patch_that_keeps_ahead_of_the_boat_raises_no_alert(seed):
    rng = np.random.default_rng(seed)
    outlooks = watch(lambda t_s: replace(lake(t_s), islands=RAYS[AHEAD] / rng.uniform(2.5, 6)), 12)
    assert not any(outlook.alerts for outlook in outlooks if outlook.unseen == ())
    assert min(outlook.gap.value_m or np.inf for outlook in outlooks) > 25


def test_a_buoy_that_is_missed_in_a_quarter_of_the_frames_is_warned_of_in_time():
    def scan_at(t_s):
        return replace(lake(t_s), islands=RAYS[AHEAD & (round(10 * t_s) % 4 > 0)] / (14 - 1.5 * t_s))

    outlooks = watch(scan_at, 8)
    first = next(index for index, outlook in enumerate(outlooks) if outlook.alerts)
    assert 14 - 0.15 * first > Vessel.load("otter").stopping_m(1.5) + 1.5
    assert outlooks[-1].gap.value_m == pytest.approx(14 - 0.15 * 79, abs=0.2)


def test_a_bulge_in_two_frames_is_not_remembered_as_part_of_the_quay():
    def scan_at(t_s):
        bulge = (RAYS.imag > 0.5) * 0.4 * (2.95 < t_s < 3.15)
        return scan_of(np.where(RAYS.imag > 0, 2 - bulge, 8) / np.abs(RAYS.imag))

    gaps_m = [outlook.gap.value_m for outlook in watch(scan_at, 7)[40:]]
    assert gaps_m == pytest.approx([2 - 0.54] * len(gaps_m), abs=0.05)


def test_what_the_hull_sails_through_is_forgotten():
    def scan_at(t_s):
        return replace(lake(t_s), islands=RAYS[39:41][: 2 * (t_s < 5.5)] / (10 - 1.5 * t_s))

    outlooks = watch(scan_at, 8)
    assert outlooks[62].gap.value_m < 1
    assert outlooks[-1].gap.value_m > 25


def test_a_wall_that_rushes_up_between_few_frames_is_still_warned_of_without_telemetry():
    navigator = Navigator(Vessel.load("otter"), Settings(mode="monitor", alert_range_m=4))
    for frame in range(9):
        said = pilotage(navigator, frame / 3, Telemetry(), scan_of((12 - 1.2 * frame) / RAYS.real))
    assert "shore_near" in {alert.id for alert in said.alerts}
    assert navigator.outlook.gap.value_m == pytest.approx(2.4, abs=0.1)


@pytest.mark.parametrize(("closing_mps", "ahead_m"), [(1.5, 8 - 1.5 * 2.9), (0, 20 - 1.5 * 2.9)])
def test_the_range_ahead_is_to_an_island_only_if_it_comes_nearer(closing_mps, ahead_m):
    navigator = Navigator(Vessel.load("otter"), Settings(mode="monitor"))
    for t_s in np.arange(0, 2.95, 0.1):
        island_m = 8 - 1.5 * t_s if closing_mps else 4
        scan = replace(scan_of((20 - 1.5 * t_s) / RAYS.real), islands=RAYS[AHEAD] / island_m)
        pilotage(navigator, t_s, UNDER_WAY, scan)
    assert navigator.ahead(Range(island_m, 0.1)).value_m == pytest.approx(ahead_m, rel=0.02)


def test_a_new_post_is_warned_of_though_every_other_frame_is_lost():
    def scan_at(t_s):
        post_m = np.where(AHEAD & (t_s > 2), 14 - 1.5 * t_s, np.inf)
        return None if round(10 * t_s) % 2 else scan_of(np.minimum(post_m, (60 - 1.5 * t_s) / RAYS.real))

    for outlook in watch(scan_at, 7)[-2:]:
        assert "collision" in {alert.id for alert in outlook.alerts}
        assert outlook.gap.value_m == pytest.approx(3.7, abs=0.2)
