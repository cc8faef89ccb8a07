import cv2
import numpy as np
import pytest

from canal import Canal, Shown, rig, scenery
from navassist import Assistant, Frame, Telemetry, open_voyage
from navassist.common.pictures import list_pictures, read_picture
from navassist.perception.health import HealthMonitor
from navassist_sim import Scenario, Simulation
from navassist_sim.closed_loop import assistant_for, sail
from navassist_sim.faults import Fault, Faults

MASK = Canal().mask(rig())


@pytest.fixture(scope="module")
def moored():
    """Two and a half seconds from a boat that does not move at all, so that only the water does."""
    still = {"start": {"speed_mps": 0}, "waves": {"roll_deg": 0, "pitch_deg": 0}, "weather": "overcast"}
    simulation = Simulation(Scenario.load("straight", still))
    return [simulation.reset().frame.image, *(simulation.step().frame.image for _ in range(25))]


def advice_on(pictures):
    assistant = Assistant(rig(), "otter", perception=Shown(MASK))
    return [assistant.step(Frame(picture, index / 10)) for index, picture in enumerate(pictures)]


@pytest.mark.parametrize("kind", ["black", "washed_out", "covered", "smeared", "noisy", "frozen"])
def test_a_spoilt_picture_is_blind_within_a_second_and_recovers(moored, kind):
    faults = Faults([Fault(sensor="camera", kind=kind, at_s=0.5, for_s=1.5)], 0.1, np.random.default_rng(0))
    advice = advice_on(faults.picture(index / 10, picture) for index, picture in enumerate(moored))
    for blind in advice[14:20]:
        assert (blind.status, blind.alerts[0].id, blind.alerts[0].priority) == ("blind", kind, "alarm")
        assert (blind.steer_deg, blind.port_m, blind.clearance_m, blind.max_speed_mps) == (None, None, None, 0)
    assert [(each.status, each.alerts) for each in (advice[4], advice[24])] == [("ok", ())] * 2


def test_rippling_water_and_a_few_repeated_frames_are_not_frozen(moored):
    assert {each.status for each in advice_on(moored[index - index % 5] for index in range(25))} == {"ok"}
    assert {each.status for each in advice_on(moored)} == {"ok"}


def test_a_frozen_picture_is_known_through_codec_noise(moored):
    rng = np.random.default_rng(0)
    grainy = (cv2.add(moored[0], rng.integers(4, size=moored[0].shape, dtype=np.uint8)) for _ in range(11))
    recoded = (cv2.imencode(".jpg", each, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 90))))[1] for each in grainy)
    assert advice_on(cv2.imdecode(each, cv2.IMREAD_COLOR) for each in recoded)[-1].status == "blind"


@pytest.mark.parametrize("size", [(32, 16), (3840, 2160)])
def test_any_size_of_frame_is_judged(moored, size):
    assert HealthMonitor().check(np.zeros((*size[::-1], 3), np.uint8), 0).fault == "black"
    assert HealthMonitor().check(cv2.resize(moored[0], size), 0).fault is None


def test_mist_degrades_and_lowers_the_stopping_speed():
    def first(weather):
        simulation = Simulation(Scenario.load("straight", {"weather": weather, "start": {}}))
        return next(sail(simulation, assistant_for(simulation, None)))[1]

    clear, misty = first("sunny"), first("mist")
    assert (clear.status, misty.status, misty.alerts[0].id) == ("ok", "degraded", "mist")
    assert 1.5 < misty.max_speed_mps < 0.75 * clear.max_speed_mps


def test_when_blind_the_remembered_shore_still_closes(moored):
    assistant = Assistant(rig(), "otter", perception=Shown(Canal(30, 30, end_m=5).mask(rig())))
    for index in range(10):
        assistant.step(Frame(moored[index], index / 10), Telemetry(heading_deg=0, speed_mps=0, course_deg=0))
    for index in range(10, 50):
        last = assistant.step(Frame(None, index / 10), Telemetry(heading_deg=0, speed_mps=0.5, course_deg=0))
    assert (last.status, last.advised_speed_mps) == ("blind", 0)
    assert last.clearance_m == pytest.approx(3, abs=0.1)


def test_real_photos_and_voyages_are_not_blind(real_data):
    photos = list_pictures(real_data / "water" / "usvinland" / "train" / "images")
    assert {HealthMonitor().check(read_picture(path), 0).fault for path in photos} == {None}
    for name in ("wooded-shore.mp4", "flow-scene2.gif"):
        watch = HealthMonitor()
        frames = (moment.frame for moment in open_voyage(real_data / "voyages" / name))
        assert {watch.check(frame.image, frame.t_s).fault for frame in frames} == {None}


def test_a_picture_that_sticks_while_the_hull_rolls_is_no_knock_to_the_camera(moored):
    assistant, raised = Assistant(rig(), "otter", perception=Shown(MASK)), set()
    for index in range(16):
        telemetry = Telemetry(pitch_deg=0.0, roll_deg=0.0 if index < 10 else 2.3 + 0.01 * index)
        advice = assistant.step(Frame(moored[min(index, 9)], index / 10), telemetry)
        raised |= {alert.id for alert in advice.alerts}
    assert "camera_knocked" not in raised


def test_a_view_that_keeps_going_poor_stays_degraded_until_it_has_been_good_for_a_while():
    shown, sliver = Shown(MASK), MASK & (np.arange(320) > 308)[:, None]
    assistant, statuses = Assistant(rig(), perception=shown), []
    for t_s in range(40):
        shown.mask = sliver if t_s in (2, 5, 8, 11) else MASK
        statuses.append(assistant.step(scenery(rig(), t_s)).status[0])
    assert "".join(statuses) == "oodoo" + "d" * 26 + "o" * 9
