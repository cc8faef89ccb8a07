import pytest

from canal import Canal, scenery
from cruise import SMALL, cruise
from navassist import Advice, InputError
from navassist.safety.alerts import BLIND, COLLISION, COLLISION_NOW, MIST, SHORE_NEAR, SHORE_TOUCHING, AlertBoard


def test_an_alert_that_flickers_stays_up_and_clears_a_second_after():
    board = AlertBoard()
    shown = [board.update(step / 4, [SHORE_NEAR] * (step in (1, 3))) for step in range(9)]
    assert [bool(each) for each in shown] == [False] + [True] * 6 + [False] * 2


def test_one_situation_has_one_alert_and_the_gravest_comes_first():
    board = AlertBoard()
    assert board.update(0, [MIST, SHORE_NEAR, COLLISION_NOW]) == (COLLISION_NOW, SHORE_NEAR, MIST)
    assert board.update(0.5, [COLLISION])[0] == COLLISION_NOW
    assert board.update(1.1, [COLLISION]) == (COLLISION,)


def test_a_swerve_is_no_warning_but_an_alarm_never_waits():
    board = AlertBoard()
    assert [board.update(step / 10, held) for step, held in enumerate([[], [COLLISION], [], [COLLISION_NOW]])] == [
        (),
        (),
        (),
        (COLLISION_NOW,),
    ]


def test_acknowledgement_lasts_until_it_grows_graver():
    board = AlertBoard()
    board.update(0, [SHORE_NEAR, MIST])
    assert (board.acknowledge("shore_near"), board.acknowledge("frozen")) == (("shore_near",), ())
    assert [alert.acknowledged for alert in board.update(1, [SHORE_NEAR, MIST])] == [True, False]
    assert not board.update(2, [SHORE_TOUCHING])[0].acknowledged


@pytest.mark.parametrize("alert", [COLLISION_NOW, SHORE_NEAR, BLIND["covered"]])
def test_an_alert_that_has_cleared_comes_back_unacknowledged(alert):
    board = AlertBoard()
    board.update(0, [alert])
    board.acknowledge()
    assert board.update(0.1, [alert])[0].acknowledged and not board.update(1.2, [])
    assert board.update(1.3, [alert]) == (alert,)


def test_an_alarm_that_has_eased_sounds_again_when_it_returns():
    board = AlertBoard()
    board.update(0, [COLLISION_NOW])
    board.acknowledge()
    assert board.update(1.1, [COLLISION])[0].acknowledged
    assert board.update(1.2, [COLLISION_NOW]) == (COLLISION_NOW,)


def test_the_assistant_takes_an_acknowledgement_and_a_change_of_mode():
    assistant, _ = cruise(Canal(starboard_m=1.5), 4, mode="monitor")
    assert assistant.acknowledge() == ("shore_near",)
    advice = assistant.step(scenery(SMALL, 4.1))
    assert Advice.from_json(advice.to_json()).alerts[0].acknowledged
    assistant.set_mode("berth", "starboard")
    advice = assistant.step(scenery(SMALL, 4.2))
    assert (advice.mode, advice.guidance) == ("berth", "berth")
    with pytest.raises(InputError, match="mode"):
        assistant.set_mode("dock")
