"""Real footage, with only a field of view and a height. None of it has measured ranges."""

import statistics

import pytest

from cruise import ids
from navassist import Assistant, Camera, Frame, open_voyage
from navassist.common.pictures import list_pictures, read_picture
from navassist.perception.networks import load_networks


@pytest.fixture(scope="module")
def advise():
    networks = load_networks("fast", "cpu")

    def run(frames, hfov_deg=72):
        assistant = Assistant(Camera(hfov_deg=hfov_deg, height_m=1.0), perception=networks)
        return [assistant.step(frame) for frame in frames]

    return run


@pytest.mark.parametrize("name", ["swans", "river-moored-boats", "wooded-shore.mp4"])
def test_a_voyage_with_far_shore_finds_its_pitch(advise, real_data, name):
    advice = advise(moment.frame for moment in open_voyage(real_data / "voyages" / name))
    assert not any("no_metres" in ids(each) for each in advice)
    assert statistics.mean(each.status == "ok" for each in advice[-len(advice) // 3 :]) > 0.6


def test_a_voyage_along_a_wall_is_not_ok(advise, real_data):
    advice = advise(moment.frame for moment in open_voyage(real_data / "voyages" / "flow-scene2.gif"))
    assert {each.status for each in advice} == {"degraded"}


def test_one_boats_voyages_agree_on_its_pitch_and_its_bow_is_no_shore(advise, real_data):
    photos, pitches_deg = list_pictures(real_data / "water" / "tampere" / "train" / "images"), []
    for name in ("channel", "dock", "open"):
        paths = [path for path in photos if path.name.startswith(name)][::2]
        advice = advise((Frame(read_picture(path), index / 5) for index, path in enumerate(paths)), 90)
        pitches_deg.append(statistics.median(each.camera_pitch_deg for each in advice if each.camera_pitch_deg))
        assert name == "dock" or not any(ids(each) & {"blocked_ahead", "way_blocked"} for each in advice)
    assert max(pitches_deg) - min(pitches_deg) < 2
