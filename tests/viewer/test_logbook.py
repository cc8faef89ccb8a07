import shutil
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from navassist import InputError, open_voyage
from navassist.common.pictures import write_picture
from navassist.presentation.logbook import Logbook
from navassist.presentation.pictures import Pictures
from navassist.presentation.placing import best_track, positioned_track, shoreline
from navassist.presentation.plots import envelope, status_spans
from navassist.viewer.showing import opened


def test_columns_and_episodes_agree_with_the_advice(simulated):
    with Logbook(simulated) as log:
        advice = list(log.run.advice())
        assert [log.advice(index) for index in range(len(log))] == advice
        np.testing.assert_array_equal(log["port_m"], np.array([each.port_m for each in advice], float))
        (black,) = (each for each in log.episodes if each.id == "black")
        assert list(range(black.first, black.last + 1)) == [each.frame for each in advice if each.status == "blind"]


@examples(max_examples=8)
@given(st.tuples(st.floats(0.05, 1), st.floats(0, 1), st.floats(0, 1)))
def test_a_run_cut_anywhere_opens_to_its_last_whole_line(simulated, tmp_path_factory, shares):
    run = shutil.copytree(simulated, tmp_path_factory.mktemp("cut") / "run", ignore=shutil.ignore_patterns("frames"))
    (run / "summary.json").unlink()
    for name, share in zip(("advice.jsonl", "chart.bin", "truth.csv"), shares, strict=True):
        whole = (run / name).read_bytes()
        (run / name).write_bytes(whole[: round(share * len(whole))])
    with opened(run) as (screen, pictures):
        assert len(screen.log) == (run / "advice.jsonl").read_bytes().count(b"\n")
        screen.player.go_to(len(screen.log))
        assert screen.draw(pictures.at(screen.player.index)).std() > 10


def test_a_growing_run_is_followed(run):
    whole = (run / "advice.jsonl").read_bytes()
    (run / "advice.jsonl").write_bytes(whole[: len(whole) * 11 // 20])
    with Logbook(run) as log:
        (run / "advice.jsonl").write_bytes(whole)
        log.refresh()
        with Logbook(run) as fresh:
            assert (len(log), log.episodes) == (60, fresh.episodes)
            np.testing.assert_array_equal(log["true_east_m"], fresh["true_east_m"])


@pytest.mark.parametrize("change", [{"t_s": None}, {"t_s": 0}, {"status": "fine"}, {"port_m": "4"}, {"alerts": [3]}])
def test_a_damaged_line_is_named(run, edit_advice, change):
    edit_advice(run, lambda row: change if row["frame"] == 6 else {})
    with pytest.raises(InputError, match=r"advice\.jsonl: line 7 is damaged"):
        Logbook(run)


def test_truth_positions_and_reckoning_give_the_same_track(run, edit_advice):
    ways = {}
    for _ in range(3):
        with Logbook(run) as log:
            track = best_track(log)
            ways[track.source] = track.places_m[-1] - track.places_m[0]
            assert track.speed_mps(25) == pytest.approx(1.5, abs=0.15)
        if not (run / "truth.csv").exists():
            edit_advice(run, lambda row: {"latitude_deg": None, "longitude_deg": None})
        (run / "truth.csv").unlink(missing_ok=True)
    assert ways["truth"].imag > 6
    assert abs(ways["GNSS"] - ways["truth"]) < 0.01
    assert abs(ways["dead reckoning"] - ways["truth"]) < 0.4


def test_the_shoreline_lies_on_the_banks(simulated):
    with Logbook(simulated) as log:
        north_m = np.concatenate(shoreline(log, best_track(log))).real
        assert positioned_track(log).projection is not None
    assert north_m.min() < -5 < 5 < north_m.max()
    assert np.median(np.abs(np.abs(north_m) - 6)) < 0.3


def test_thinning_keeps_a_single_spike_and_a_blind_frame(simulated):
    with Logbook(simulated) as log:
        xs, values = np.linspace(0, 2.9, len(log)), np.zeros(len(log))
        values[17] = 9
        line = envelope(log, xs, values)
        assert (len(line), line.imag.max()) == (6, 9)
        assert (1, 2, 2) in status_spans(log, xs) or (1, 3, 2) in status_spans(log, xs)


@pytest.mark.parametrize(
    ("name", "codec", "uneven"),
    [("a.mp4", "libx264", True), ("a.ts", "libx264", False), ("a.h264", "libx264", False), ("a.gif", "gif", False)],
)
def test_seeking_a_video_finds_the_frame_that_was_replayed(filmed, name, codec, uneven):
    run, video = filmed(name, codec, uneven)
    replayed = [moment.frame.image for moment in open_voyage(video)]
    with Logbook(run) as log, closing(Pictures(log)) as pictures:
        for index in (40, 41, 13, 59, 0, 12, 11, 58, *range(57, 30, -1), *range(1, 60, 3)):
            np.testing.assert_array_equal(pictures.at(index).picture, replayed[index])


def test_a_folder_that_has_changed_is_not_shown_under_the_old_marks(filmed, tmp_path):
    run, _ = filmed()
    (stills := tmp_path / "stills").mkdir()
    for index in range(60):
        write_picture(stills / f"frame{index}.png", np.full((48, 64, 3), index, np.uint8))
    with Logbook(run) as log:
        with closing(Pictures(log, stills)) as pictures:
            assert pictures.at(12).picture.mean() == 12
        (stills / "frame3.png").unlink()
        with closing(Pictures(log, stills)) as pictures:
            assert "no longer holds" in pictures.at(12).problem
