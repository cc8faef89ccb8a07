import asyncio
import errno
import json
import logging
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from navassist import Assistant, InputError, open_voyage
from navassist.onboard.bulletin import Bulletin, Watchdog
from navassist.onboard.feeds import Feed, Shot
from navassist.onboard.recorder import RecorderOutput, Recording
from navassist.onboard.sensors import Sensors
from navassist.onboard.watch import Watch
from navassist.perception.networks import load_networks
from navassist.viewer import showing
from navassist.voyages.run_folder import Run
from navassist.voyages.run_lines import segment_folders
from onboard.bridge import Clock


@pytest.fixture(scope="module")
def steps(passage):
    """The keywords of a recording, and the passage's bulletins."""
    simulation, seen = passage
    networks, clock = load_networks(threads=1), Clock()
    assistant = Assistant(simulation.camera, simulation.vessel, perception=networks)
    watch, bulletins = Watch(assistant, Feed("camera"), Sensors(), 0.3, charts=True, clock=clock), []
    for each in seen:
        clock.now_s += 0.1
        report = watch.turn(Shot(clock(), clock(), lambda each=each: each.frame.image, each.jpeg, each.telemetry))
        bulletins.append(Bulletin(clock(), report.advice, report))
    about = {"source": "camera", "settings": {}, "models": networks.hashes}
    return about | {"camera": simulation.camera, "vessel": simulation.vessel}, bulletins


def record(folder, steps, cap_bytes=1e9, complete=True, **changes):
    about, bulletins = steps
    recording = Recording(folder, cap_bytes, about | changes)
    recording.open()
    for bulletin in bulletins:
        recording.add(bulletin)
    recording.close(complete=complete)


def size_bytes(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def test_segments_replay_and_view_as_one_run(cli, steps, tmp_path):
    record(run := tmp_path / "run", steps, cap_bytes=4e6)
    assert len(segment_folders(run)) >= 3
    expected = [json.loads(bulletin.advice.to_json()) for bulletin in steps[1]]
    assert [advice.to_dict() for advice in Run(run).advice()] == expected
    assert list(map(json.loads, (run / "advice.jsonl").read_text().splitlines())) == expected
    assert cli("replay", run, "--out", tmp_path / "again").returncode == 0
    for again, first in zip(Run(tmp_path / "again").advice(), expected, strict=True):
        assert (again.t_s, again.port_m) == pytest.approx((first["t_s"], first["port_m"]), abs=0.01)
    with showing.opened(run) as (screen, pictures):
        last = len(expected) - 1
        assert (pictures.at(last).picture == steps[1][last].report.picture).all()
        assert screen.log.geometry(last).pose.place_m == pytest.approx(steps[1][last].report.chart.pose.place_m)
        assert screen.log.memory(last) is not None and screen.log.advice(last).frame == last
    assert cli("report", run).returncode == 0
    assert next(Run(segment_folders(run)[-1]).advice()).frame == 0


def test_the_cap_deletes_only_its_own_oldest_segments_and_says_so(steps, tmp_path, caplog):
    record(run := tmp_path / "run", steps, cap_bytes=3e6)
    oldest, *_, newest = segment_folders(run)
    (oldest / "frames" / "mine.jpg").write_text("mine")
    shutil.copytree(newest, copy := run / "segments" / "000000")
    copied_bytes = size_bytes(copy)
    with caplog.at_level(logging.INFO):
        for _ in range(3):
            record(run, steps, cap_bytes=1e6)
    assert f"deleted its oldest segment, {oldest}" in caplog.text
    assert [path.name for path in oldest.rglob("*.*")] == ["mine.jpg"] and size_bytes(copy) == copied_bytes
    shutil.rmtree(copy)
    assert 0.5e6 < size_bytes(run) <= 1e6
    advice = list(Run(run).advice())
    assert (advice[0].t_s, advice[0].frame, advice[-1].port_m) == (0, 0, round(steps[1][-1].advice.port_m, 3))


def test_a_restart_carries_on_after_files_that_were_cut_short(steps, tmp_path):
    record(run := tmp_path / "run", steps, complete=False)
    for name, cut in (("advice.jsonl", 10), ("telemetry.csv", 300), ("chart.bin", 9000)):
        path = segment_folders(run)[0] / name
        path.write_bytes(path.read_bytes()[:-cut])
    (run / "segments" / "000002").mkdir()
    record(run, steps)
    moments, count = list(open_voyage(run)), len(steps[1])
    assert 2 * count - 4 <= len(moments) == len(list(Run(run).advice())) < 2 * count
    assert moments[-count].frame.t_s - moments[-count - 1].frame.t_s >= 60
    assert (moments[-1].frame.image == steps[1][-1].report.picture).all()
    with showing.opened(run) as (screen, pictures):
        for index in range(count - 8, count):
            screen.player.go_to(index)
            assert screen.draw(pictures.at(index)).any()


def test_a_stall_is_recorded_as_it_was_announced(steps, tmp_path):
    about, (first, second, *_) = steps
    watchdog, output = Watchdog(0.0, 0.05, "channel"), RecorderOutput(Recording(tmp_path, 1e9, about))
    watchdog.report = first.report
    output.take(first)
    output.publish(watchdog.bulletin(first.now_s + 0.12))
    output.take(second)
    asyncio.run(output.close(None, unexpected=False))
    output.run_writer()
    with showing.opened(tmp_path) as (screen, _):
        assert [screen.log.advice(index).status for index in range(3)] == ["ok", "blind", "ok"]
        assert screen.log.episodes[0].id == "stalled" and not len(screen.log.geometry(1).shore_m)


def test_segments_of_another_calibration_are_not_mixed_in(steps, tmp_path):
    record(tmp_path, steps)
    record(tmp_path, steps, camera=steps[0]["camera"].model_copy(update={"height_m": 2.0}))
    voyage = open_voyage(tmp_path)
    assert (voyage.camera.height_m, len(voyage.names)) == (2.0, len(steps[1]))
    assert "000001" in voyage.notes[0]


def test_a_folder_that_holds_something_else_or_is_in_use_is_refused(steps, voyage, tmp_path):
    with pytest.raises(InputError, match="never overwritten"):
        Recording(voyage, 1e9, steps[0])
    (first := Recording(tmp_path, 1e9, steps[0])).open()
    with pytest.raises(InputError, match="another process"):
        Recording(tmp_path, 1e9, steps[0]).open()
    first.close(complete=False)


def test_a_full_disk_stops_the_recording_with_an_alert(steps, tmp_path, monkeypatch):
    write_bytes = Path.write_bytes

    def filling(path, data):
        if path.name >= "000010.jpg":
            raise OSError(errno.ENOSPC, "No space left on device")
        write_bytes(path, data)

    monkeypatch.setattr(Path, "write_bytes", filling)
    output = RecorderOutput(Recording(tmp_path, 1e9, steps[0]))
    for bulletin in steps[1]:
        output.take(replace(bulletin, report=replace(bulletin.report, jpeg=None)))
    assert [alert.id for alert in output.troubles] == ["recording_gaps"]
    output.run_writer()
    assert [alert.text for alert in output.troubles] == ["Recording stopped: No space left on device"]
    assert len(list(open_voyage(tmp_path))) == 10
