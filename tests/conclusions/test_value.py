import pytest

from tests.conclusions.counted import VALUE, at, banded, monthly_volume
from tests.support import counted, evaluate, headed, kinds, page_one, prose, said


def test_the_gain_is_over_doing_nothing():
    # 270 * 100 - 220 * 20 - 50 * 20 = 21,600, against -6,400 for doing nothing.
    report = at(0.5, value=VALUE | {"false_negative": -20})
    assert kinds(report, topic="value", level="good") == ["adds_value"]
    # Flagging every case gains 320 * 120 - 1,680 * 20 = 4,800.
    assert said(report, "adds_value") == (
        "Acting on the model is worth about €28,000 a month more than doing nothing. "
        "With no model, flagging every case would earn €4,800, so the model itself adds €23,200."
    )
    assert headed(at(0.5, value=VALUE), "adds_value") == "The model is worth about €23,000 a month"  # 27,000 - 4,400
    assert "gain of €100 for each case rightly flagged, a cost of €20 for each case wrongly" in prose(report, "volume")
    assert "Doing nothing comes to −\u2060€6,000 a month" in prose(report, "volume")


@pytest.mark.parametrize(
    ("limits", "ending"),
    [
        ({}, "flagging every case would earn €15,000, so the model itself adds €10,000."),
        ({"capacity": 1000}, "flagging 1,000 cases at random would earn €7,600, so the model itself adds €17,400."),
        ({"budget": 3000, "cost_per_flag": 5}, "flagging 600 cases at random would earn €4,600,"),
        ({"capacity": 300}, "flagging 490 cases at random would earn €3,700,"),
    ],
)
def test_what_random_picks_would_earn_is_not_credited_to_the_model(limits, ending):
    # The model earns 270 * 100 - 220 * 10 = 24,800. A random pick earns 0.16 * 100 - 0.84 * 10 = 7.60.
    report = at(0.5, value={"true_positive": 100, "false_positive": -10}, **limits)
    assert f"more than doing nothing. With no model, {ending}" in said(report, "adds_value")


def test_the_headline_gives_only_what_the_model_itself_adds():
    report = at(0.5, value={"true_positive": 100, "false_positive": -10})
    assert headed(report, "adds_value") == ("The model is worth about €10,000 a month more than flagging every case")
    limited = at(0.5, value={"true_positive": 100, "false_positive": -10}, capacity=1000)
    assert headed(limited, "adds_value") == "The model is worth about €17,400 a month more than random picks"
    assert "of those picked at random" not in page_one(report)


def test_a_lead_over_no_model_that_chance_could_explain_is_not_stated():
    # 270 * 100 - 220 * 4 = 26,120, against 320 * 100 - 1,680 * 4 = 25,280.
    report = at(0.5, value={"true_positive": 100, "false_positive": -4})
    assert said(report, "adds_value").endswith("With no model, flagging every case would earn €25,000.")


def test_a_model_that_random_picks_could_match_is_not_called_good_enough():
    # 120 * 100 - 20 * 2 = 11,960, against 900 * (16 - 0.84 * 2) = 12,888 from filling the capacity at random.
    behind = at(0.9, value={"true_positive": 100, "false_positive": -2}, capacity=900)
    assert "it does not clearly earn more than we could with no model." in page_one(behind)
    assert kinds(behind, answers="action") == ["move_cutoff_for_value"]
    # At its best cutoff: 300 * 100 - 690 * 2.2 = 28,482, against 28,304 from flagging every case.
    level = at(0.3, banded(), value={"true_positive": 100, "false_positive": -2.2})
    assert "merit_matched_with_no_model" in kinds(level)
    assert kinds(level, answers="action") == ["advise_weighing_no_model"]


def test_a_small_lead_over_flagging_everybody_is_tested_on_the_same_cases():
    # 300 * 100 - 690 * 4 = 27,240, against 25,280. The two differ only by the 1,010 cases with the lowest score.
    report = at(0.3, value={"true_positive": 100, "false_positive": -4})
    assert "so the model itself adds €2,000." in said(report, "adds_value")
    assert "merit_pays" in kinds(report)


def test_random_picks_that_earn_next_to_nothing_are_not_mentioned():
    # 320 * 100 - 1,680 * 18.5 = 920, beside the model's 22,930.
    assert "no model" not in said(at(0.5, value={"true_positive": 100, "false_positive": -18.5}), "adds_value")


def test_without_values_the_gain_over_random_picks_is_counted():
    # Of 490 random picks, 78 would be positive. The model's hold 270.
    assert said(at(0.5), "beats_random").endswith("So it finds about 192 more positive cases a month.")
    assert said(at(0.5, value=VALUE), "beats_random").endswith("picked at random.")


def test_losing_money_is_serious():
    report = at(0.3, value={"true_positive": 100, "false_positive": -200})  # 30,000 - 138,000
    assert kinds(report, level="serious") == ["loses_value"]
    assert "loses about €108,000 a month, compared with doing nothing" in said(report, "loses_value")
    assert headed(report, "loses_value") == "Acting on the model loses about €108,000 a month"


@pytest.mark.parametrize(
    ("false_positive", "kind", "level", "text"),
    [(-130, "may_lose_value", "caution", "lose about €1,600"), (-120, "value_unclear", "unknown", "a gain of €600")],
)
def test_a_gain_or_loss_within_chance_is_not_stated_as_fact(false_positive, kind, level, text):
    report = at(0.5, value={"true_positive": 100, "false_positive": false_positive})
    assert kinds(report, topic="value", level=level) == kinds(report, topic="value") == [kind]
    assert text in said(report, kind)
    if level == "caution":
        assert headed(report, kind) == "Acting on the model may lose about €1,600 a month"


def test_a_gain_from_a_handful_of_cases_is_only_a_guess():
    report = at(0.5, banded([(0.7, 4, 0), (0.2, 2, 30)]), value=VALUE)
    assert kinds(report, topic="value") == ["value_on_few_cases"]
    assert "over doing nothing, but it rests on too few cases" in said(report, "value_on_few_cases")


def test_a_model_gets_no_credit_for_what_picking_at_random_earns():
    report = at(0.7, banded([(0.7, 400, 400), (0.2, 600, 600)]), value=VALUE)
    assert "€32,000 a month more than doing nothing, but picking" in said(report, "value_without_skill")
    assert "adds_value" not in kinds(report)


def test_handling_that_costs_more_than_the_gain_is_a_caution():
    report = at(0.5, value={"true_positive": 60, "false_positive": -10}, cost_per_flag=50)
    assert kinds(report, topic="value", answers=["worry", "gain"]) == ["handling_exceeds_value", "value_if_net"]
    assert said(report, "handling_exceeds_value") == (
        "Handling costs about €25,000 a month, more than the gain of €14,000. "
        "Unless the values are already after the €50 for each case flagged, the model loses money."
    )
    assert headed(report, "handling_exceeds_value") == "Handling costs of €25,000 a month may wipe out the gain"
    assert "as this report takes them, acting on the model is worth about €14,000" in said(report, "value_if_net")


def test_the_page_says_how_values_stand_to_the_cost_of_handling():
    net, gross = at(0.5, value=VALUE, cost_per_flag=20), at(0.5, value=VALUE, cost_per_flag=21)
    assert "That is after handling costs." in said(net, "adds_value")
    assert said(gross, "adds_value").endswith("No handling costs were taken off the values given.")
    assert "values_look_gross" not in kinds(net)
    assert said(gross, "values_look_gross") == (  # 490 flags at 21 each
        "The values seem to leave out the €21 that handling each case costs, "
        "since one wrongly flagged is said to cost less than that. If so, take about €10,000 a month off the value."
    )


def test_missing_most_of_the_money_is_a_caution():
    def with_amounts(largest):
        frame = banded().assign(amount=lambda rows: (rows["p"] < 0.4) * (largest - 10) + 10)
        return evaluate(frame, 0.5, columns={"amount": "amount"})

    missed, caught = with_amounts(486), with_amounts(6)  # 2,700 caught, of 27,000 and of 3,000
    assert kinds(missed, topic="value", level="caution") == ["money_missed"]
    assert "misses 90% of the money at stake in positive cases. By number, it catches 84%" in said(
        missed, "money_missed"
    )
    assert headed(missed, "money_missed") == "The model misses 90% of the money at stake"
    assert kinds(caught, topic="value") == ["money_caught"]
    assert "hold 90% of the money" in said(caught, "money_caught")


def test_missing_money_in_proportion_to_the_cases_is_no_caution():
    report = evaluate(
        counted((1, 0.8, 100), (1, 0.2, 300), (0, 0.8, 20), (0, 0.2, 900)).assign(amount=10),
        0.5,
        columns={"amount": "amount"},
    )
    assert kinds(report, topic="value") == ["money_caught"]
    assert "hold 25% of the money" in said(report, "money_caught")


def test_a_value_that_rests_on_the_positive_rate_is_a_worry():
    # At half the rate, 135 are caught and 241 flagged wrongly. At 2%, 34 and 257.
    fragile = at(0.5, value={"true_positive": 100, "false_positive": -50}, scenarios={"Calm": {"positive_rate": 0.02}})
    assert "half as common, the gain falls to about €1,500 a month" in said(fragile, "fall_if_rate_halves")
    assert "scenario Calm, acting on the model loses about €9,500" in said(fragile, "scenario_loses_value")
    losing = at(0.5, value={"true_positive": 100, "false_positive": -80})
    assert "loses about €5,800 a month" in said(losing, "loss_if_rate_halves")


def test_the_users_verb_is_used():
    report = evaluate(banded(), 0.9, volume=monthly_volume(value=VALUE), words={"action": "call"})
    assert "flag" not in (prose(report, "volume") + prose(report, "cutoff")).lower()


@pytest.mark.parametrize("order", [1, -1])
def test_the_scenario_that_loses_most_is_named(order):
    # At 2%, 34 are caught and 257 flagged wrongly. At 5%, 84 and 249, which loses only about 4,000.
    scenarios = [("Calm", {"positive_rate": 0.02}), ("Slow", {"positive_rate": 0.05})][::order]
    report = at(0.5, value={"true_positive": 100, "false_positive": -50}, scenarios=dict(scenarios))
    assert "scenario Calm, acting on the model loses about €9,500" in said(report, "scenario_loses_value")
