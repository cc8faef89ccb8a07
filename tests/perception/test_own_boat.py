import numpy as np

from canal import Canal, rig, scenery
from cruise import ids
from navassist import Assistant
from navassist.perception.percept import Percept

WATER = Canal().mask(rig())
ROWS, COLUMNS = np.mgrid[:320, :640]
BOW = 220 + np.abs(COLUMNS - 320) < ROWS


def advice_on(frames):
    """Each frame is what is not water, and what is called the own boat."""
    percepts = [
        Percept(np.float32(WATER & ~land) - 0.5, None, own_boat_logits=np.float32(own[2::4, 2::4]) - 0.5)
        for land, own in frames
    ]
    assistant = Assistant(rig(), "otter", perception=lambda frame: percepts[round(5 * frame.t_s)])
    return [assistant.step(scenery(rig(), index / 5)) for index in range(len(frames))]


def test_the_own_bow_is_no_shore():
    assert {(each.status, each.alerts, each.advised_speed_mps) for each in advice_on([(BOW, BOW)] * 10)} == {
        ("ok", (), 1.5)
    }
    assert advice_on([(BOW, BOW & False)])[0].advised_speed_mps == 0


def test_what_comes_under_the_bow_is_shore_though_it_is_called_the_own_boat():
    last = advice_on([(BOW & False, BOW & False)] * 20 + [(BOW, BOW)] * 30)[-1]
    assert last.advised_speed_mps == 0 and "shore_near" in ids(last)
