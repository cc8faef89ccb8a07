"""A lost camera and a stalled step, on a clock that the tests turn."""

from unittest.mock import Mock, call

import numpy as np
import pytest

from navassist import Advice, Assistant, InputError, Telemetry
from navassist.advice import Alert
from navassist.onboard.bulletin import Watchdog
from navassist.onboard.feeds import Feed, Shot
from navassist.onboard.obstacles import CLEAR, LEAST_CM, UNKNOWN, Obstacles
from navassist.onboard.options import Options
from navassist.onboard.sensors import Sensors
from navassist.onboard.service import LOST_SHARE
from navassist.onboard.watch import Watch
from navassist.perception.networks import load_networks
from navassist.safety.alerts import COLLISION, COLLISION_NOW, MIST, SHORE_NEAR
from navassist.telemetry.reading import Reading
from navassist.vessel import Vessel
from onboard.bridge import Clock, report

EXPIRY_S = Options(source="0").expiry_s
AHEAD = Telemetry(heading_deg=0.0, yaw_rate_dps=0.0, speed_mps=1.0, course_deg=0.0)
WALL = {sector % 72: 8 / np.cos(np.radians(5 * sector)) for sector in range(-6, 7)}


def test_a_lost_camera_is_announced_in_time_and_the_shore_is_remembered(passage):
    simulation, seen = passage
    clock, sensors = Clock(), Sensors()
    assistant = Assistant(simulation.camera, simulation.vessel, perception=load_networks(threads=1))
    watch = Watch(assistant, Feed("camera"), sensors, LOST_SHARE * EXPIRY_S, surveys=True, clock=clock)
    watchdog, obstacles = Watchdog(clock(), EXPIRY_S, "channel"), Obstacles(simulation.vessel, sensors.at)
    said = []
    for index, each in enumerate(seen):
        clock.now_s += 0.1
        values = {name: getattr(each.telemetry, name) for name in Telemetry.__slots__}
        sensors.add("link", 0, Reading(values), clock())
        shot = None if 12 <= index < 24 else Shot(clock(), clock(), lambda each=each: each.frame.image)
        watchdog.report = watch.turn(shot) or watchdog.report
        said.append((bulletin := watchdog.bulletin(clock() + 0.05), obstacles.distances_cm(bulletin)))
    blind = [index for index, (bulletin, _) in enumerate(said) if bulletin.blind]
    assert blind[0] - 11 <= 4 and blind[-1] == 23
    assert said[11][0].advice.steer_deg is not None and said[26][0].advice.steer_deg is not None
    for bulletin, distances_cm in said[blind[0] : 24]:
        assert bulletin.advice.steer_deg is None and bulletin.advice.alerts[0].id == "no_picture"
        # The starboard bank is 3.5 m off the hull's side.
        assert 200 < min(distances_cm) < 700


def test_only_the_newest_frame_is_given_and_a_stale_one_is_not_stepped():
    feed, clock = Feed("camera"), Clock()
    for t_s in (1.0, 2.0, 3.0):
        feed._offer(Shot(t_s, t_s, lambda: pytest.fail("a stale frame was decoded")))
    assert (shot := feed.newest(0)).t_s == 3.0 and feed.newest(0) is None
    assert Watch(None, feed, Sensors(), 0.3, clock=clock).turn(shot) is None


def test_advice_expires_when_the_step_stalls():
    watchdog = Watchdog(0.0, EXPIRY_S, "channel")
    assert watchdog.bulletin(1.0) is None
    watchdog.report = report(2.0, guidance="channel", steer_deg=5.0, port_m=3.0, clearance_m=2.0, heading_deg=9.0)
    assert watchdog.bulletin(2.2).advice.steer_deg == 5.0
    stalled = watchdog.bulletin(2.45)
    assert {key for key, value in stalled.advice.to_dict().items() if value is not None} == {
        *("t_s", "frame", "status", "mode", "guidance", "advised_speed_mps", "alerts")
    }
    assert stalled.blind and stalled.advice.advised_speed_mps == 0 and stalled.age_s == pytest.approx(0.45)
    assert [(alert.id, alert.priority) for alert in stalled.advice.alerts] == [("stalled", "alarm")]


def test_a_step_that_never_gives_anything_is_announced_too():
    assert Watchdog(0.0, EXPIRY_S, "channel").bulletin(4.0).advice.alerts[0].id == "stalled"


def test_the_processes_own_alerts_are_ranked_and_acknowledged():
    watchdog, full = Watchdog(0.0, EXPIRY_S, "channel"), Alert("recording_stopped", "warning", "Full")
    watchdog.report = report(1.0, alerts=(Alert("mist", "caution", "Mist"),))
    before = watchdog.bulletin(1.0, [full])
    watchdog.acknowledge(before.advice.alerts)
    after = watchdog.bulletin(1.1, [full])
    assert [(alert.id, alert.acknowledged) for alert in after.advice.alerts] == [(full.id, True), ("mist", False)]
    assert before.gist != after.gist


def test_an_acknowledgement_does_not_cover_what_came_up_while_it_was_on_its_way():
    assistant, clock = Mock(), Clock()
    watch = Watch(assistant, Feed("camera"), Sensors(), 0.3, clock=clock)
    assistant.step.return_value = Advice(0.0, 0, "ok", alerts=(COLLISION_NOW, SHORE_NEAR, MIST))
    shot = Shot(clock(), clock(), lambda: np.zeros((2, 2, 3), np.uint8))
    watch.turn(shot)
    watch.acknowledge([COLLISION, MIST])
    watch.turn(shot)
    assert assistant.acknowledge.mock_calls == [call("mist")]


def test_a_camera_that_stops_suiting_its_file_is_lost_and_one_that_never_did_is_refused(passage):
    (simulation, seen), clock = passage, Clock()
    assistant = Assistant(simulation.camera, perception=load_networks(threads=1))
    watch = Watch(assistant, Feed("camera"), Sensors(), 0.3, clock=clock)

    def alerts(picture):
        clock.now_s += 0.1
        return [alert.id for alert in watch.turn(Shot(clock(), clock(), lambda: picture)).advice.alerts]

    square = seen[0].frame.image[:, :320]
    with pytest.raises(InputError, match="does not suit"):
        alerts(square)
    assert "no_picture" not in alerts(seen[0].frame.image)
    assert "no_picture" in alerts(square) and "320x320" in watch.problem
    assert "no_picture" not in [alerts(each.frame.image) for each in seen[1:12]][-1]


def test_distances_are_from_the_hull_and_unknown_is_not_clear():
    watchdog, seen_m = Watchdog(0.0, EXPIRY_S, "channel"), np.zeros(72)
    seen_m[1:3] = 24
    watchdog.report = report(1.0, {0: 6.0, 2: 90.0, 3: 90.0, 18: 0.3, 54: 2.54}, seen_m)
    distances_cm = Obstacles(Vessel.load("otter"), None).distances_cm(watchdog.bulletin(1.05))
    assert distances_cm[:5] == [pytest.approx(500, abs=1), CLEAR, CLEAR, UNKNOWN, UNKNOWN]
    assert (distances_cm[18], distances_cm[54]) == (LEAST_CM, pytest.approx(200, abs=1))


def test_through_a_stall_the_shore_comes_nearer_as_the_boat_runs_on():
    watchdog, obstacles = Watchdog(0.0, EXPIRY_S, "channel"), Obstacles(None, lambda _: AHEAD)
    watchdog.report = report(0.0, WALL, seen_m=24, telemetry=AHEAD)
    for tenths in range(1, 60):
        distances_cm = obstacles.distances_cm(watchdog.bulletin(tenths / 10))
        assert 800 - 10 * tenths - 70 < distances_cm[0] <= 800 - 10 * (tenths - 1)
    assert CLEAR not in distances_cm


def test_with_no_telemetry_the_shore_closes_in_and_then_nothing_is_sent():
    watchdog, obstacles = Watchdog(0.0, EXPIRY_S, "channel"), Obstacles(None, lambda _: Telemetry())
    watchdog.report = report(0.0, WALL)
    obstacles.distances_cm(watchdog.bulletin(0.05))
    sent = []
    for tenths in range(2, 40):
        watchdog.report = report(tenths / 10, status="blind")
        sent.append(obstacles.distances_cm(watchdog.bulletin(tenths / 10)))
    assert sent[8][0] <= 800 - 150 + 1 and sent[-1] is None
    assert all(min(distances_cm) < CLEAR for distances_cm in sent if distances_cm)
