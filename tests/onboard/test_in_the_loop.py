"""A simulated boat, steered and braked through nothing but the bytes of its links.

Where it ends up is judged in lockstep, on a clock that the test turns. The real processes are only waited for.
"""

import signal
from itertools import pairwise

import yaml

from navassist import Assistant
from navassist.onboard.bulletin import Watchdog
from navassist.onboard.feeds import Feed, Shot
from navassist.onboard.mavlink import MavlinkOutput
from navassist.onboard.nmea import NmeaOutput
from navassist.onboard.options import Options
from navassist.onboard.sensors import Sensors
from navassist.onboard.service import LOST_SHARE
from navassist.onboard.watch import Watch
from navassist.perception.networks import load_networks
from navassist_sim import Scenario, Simulation
from navassist_sim.serving.boat import LinkedBoat
from onboard.bridge import Clock, Running

CANAL = {"waterway": {"centreline_m": [[0, 0], [0, 300]], "width_m": 12}, "rig": {"fps": 5}}


def sail(folder, scenario, **options):
    """Gives the truth at each frame, and the autopilot's last state."""
    (folder / "scenario.yaml").write_text(yaml.safe_dump(scenario))
    simulation, clock, sensors = Simulation(Scenario.load(folder / "scenario.yaml")), Clock(), Sensors()
    options = Options(source="0", mavlink="tcp:127.0.0.1:1", nmea="tcp:127.0.0.1:2", **options)
    mavlink = MavlinkOutput(options, simulation.vessel, sensors, None, clock)
    nmea = NmeaOutput(options.nmea[0], options, sensors, clock)
    boat = LinkedBoat(simulation, mavlink.new_reader(), nmea.new_reader(), clock)
    mavlink.link.send, nmea.link.send = boat.mavlink_reader(), boat.nmea_reader()
    assistant = Assistant(simulation.camera, simulation.vessel, perception=load_networks(threads=1))
    watch = Watch(assistant, Feed("camera"), sensors, LOST_SHARE * options.expiry_s, surveys=True, clock=clock)
    watchdog, start_s, track = Watchdog(clock(), options.expiry_s, "channel"), clock(), []
    while not simulation.done:
        frame = boat.seen.frame
        clock.now_s = start_s + frame.t_s
        boat.report(frame.t_s)
        watchdog.report = watch.turn(Shot(clock(), clock(), lambda frame=frame: frame.image))
        mavlink.publish(bulletin := watchdog.bulletin(clock(), mavlink.troubles))
        if len(track) % 3 == 0:
            nmea.publish(bulletin)
        boat.step()
        track.append(simulation.truth)
    return track, boat.state


def test_it_steers_down_a_canal(tmp_path):
    """Left alone, this boat meets the bank after 9 s."""
    start = {"start": {"offset_m": 2.0, "heading_error_deg": 15}, "duration_s": 10}
    track, _ = sail(tmp_path, CANAL | start, send_steering=True)
    assert min(truth.clearance_m for truth in track) > 1.5
    assert track[-1].along_m > 18 and abs(track[-1].cross_track_m) < 1.5


def test_blinded_5_m_from_a_quay_it_keeps_rovers_brake_on(tmp_path):
    """With no HOLD, and a Rover that would release its brake and gather way again once the lens is covered."""
    quay = {"waterway": {"centreline_m": [[0, 0], [0, 15.5]], "width_m": 10, "end": "dead_end"}, "duration_s": 9}
    covered = {"faults": [{"sensor": "camera", "kind": "covered", "at_s": 3}]}
    track, state = sail(tmp_path, CANAL | quay | covered, send_obstacles=True)
    assert 4.5 < 15.5 - 1 - track[14].along_m < 6.5
    assert min(truth.clearance_m for truth in track) > 1 and track[-1].speed_mps < 0.4
    assert all(after.speed_mps < before.speed_mps + 0.01 for before, after in pairwise(track[15:]))
    assert "brakes for obstacles" in state


def test_serve_is_steered_and_braked_by_a_separate_onboard(tmp_path):
    """The run outlasts the test's patience, and until it is steered the boat runs straight."""
    long_canal = {"waterway": {"centreline_m": [[0, 0], [0, 1500]], "width_m": 12}, "duration_s": 600}
    (tmp_path / "scenario.yaml").write_text(yaml.safe_dump(CANAL | long_canal))
    options = ["--expiry-s", 5, "--send-steering", "--send-obstacles"]
    with Running("serve", tmp_path / "scenario.yaml", "--out", tmp_path / "boat") as boat:
        boat.until(lambda: boat.out)
        with Running("onboard", "--config", tmp_path / "boat" / "onboard.yaml", *options) as onboard:
            onboard.until(lambda: any("steers as told, and brakes for obstacles" in line for line in boat.out))
            assert onboard.finish(signal.SIGTERM) == 0
        assert boat.finish(signal.SIGTERM) == 128 + signal.SIGTERM
    assert len((tmp_path / "boat" / "truth.csv").read_text().splitlines()) > 1
