"""`navassist serve`, steered and braked in real time by a separate `navassist onboard`."""

import csv
import signal

import yaml

from onboard.bridge import Running


def sail(folder, scenario, *options):
    """Gives the true track, and what the autopilot said. At five frames a second, a busy machine keeps up."""
    (folder / "scenario.yaml").write_text(yaml.safe_dump(scenario | {"rig": {"fps": 5}}))
    with Running("serve", folder / "scenario.yaml", "--out", folder / "boat") as boat:
        boat.until(lambda: boat.out)
        with Running("onboard", "--config", folder / "boat" / "onboard.yaml", "--expiry-s", 2, *options) as onboard:
            onboard.until(lambda: boat.process.poll() is not None)
            assert (boat.finish(), onboard.finish(signal.SIGTERM)) == (0, 0), "".join(boat.err + onboard.err)
    with (folder / "boat" / "truth.csv").open() as file:
        return [{key: float(cell or "nan") for key, cell in row.items()} for row in csv.DictReader(file)], boat.out


def test_it_steers_down_a_canal(tmp_path):
    """Left alone, this boat meets the bank after 9 s."""
    canal = {"waterway": {"centreline_m": [[0, 0], [0, 300]], "width_m": 12}, "duration_s": 10}
    track, _ = sail(tmp_path, canal | {"start": {"offset_m": 2.0, "heading_error_deg": 15}}, "--send-steering")
    assert min(row["clearance_m"] for row in track) > 1.5
    assert track[-1]["along_m"] > 18 and abs(track[-1]["cross_track_m"]) < 1.5


def test_blinded_5_m_from_a_quay_it_keeps_rovers_brake_on(tmp_path):
    """With no HOLD, and a Rover that would release its brake and meet the quay 4 s after the lens is covered."""
    quay = {"waterway": {"centreline_m": [[0, 0], [0, 15.5]], "width_m": 10, "end": "dead_end"}, "duration_s": 9}
    covered = {"faults": [{"sensor": "camera", "kind": "covered", "at_s": 3}]}
    track, said = sail(tmp_path, quay | covered, "--send-obstacles")
    assert 4.5 < 15.5 - 1 - track[15]["along_m"] < 6.5
    assert min(row["clearance_m"] for row in track) > 1 and track[-1]["speed_mps"] < 0.4
    assert "brakes for obstacles" in said[-2]
