import re

import numpy as np
import pytest

import reportgen
from reportgen.conclusions.front_page import front_page
from reportgen.document.pages import Pages
from tests.conclusions.counted import VALUE, at, banded, figures, monthly_volume
from tests.support import ROOT, assert_worded, evaluate, headed, kinds, page_one, prose, result, said, scored

# At 100 for a catch and -20 for a wrong flag, the five cutoffs are worth 11,600, 19,400, 22,600, 16,200 and -1,600.


def actions(report):
    return kinds(report, topic="cutoff", answers="action")


def test_an_overload_gets_the_least_move_that_fits_and_its_cost():
    report = at(0.5, capacity=300, value={"true_positive": 1000, "false_positive": -250})
    assert said(report, "move_cutoff_for_limits") == (
        "To stay within the capacity, raise the cutoff from 0.5 to 0.7. That costs about €25,000 a month."
    )
    move = figures(report, "move_cutoff_for_limits")
    assert move["now"] == {"flagged": 490, "tp": 270, "fp": 220, "fn": 50, "value": 215_000, "cutoff": 0.5}
    assert move["proposed"] == {"flagged": 290, "tp": 210, "fp": 80, "fn": 110, "value": 190_000, "cutoff": 0.7}
    table = "Flagged 490 290 Rightly flagged 270 210 Wrongly flagged 220 80 Missed 50 110 Value €215,000 €190,000"
    assert f"Now Proposed {table}" in page_one(report)
    section = prose(report, "cutoff")
    assert "0.7 290 210 80 110 65.6% 72.4% €190,000 Proposed." in section
    assert "0.5 490 270 220 50 84.4% 55.1% €215,000 In use. Over the capacity." in section


def test_an_offer_keeps_the_budget_as_well_and_without_values_is_priced_in_cases():
    assert said(at(0.5, capacity=300, budget=400, cost_per_flag=2), "move_cutoff_for_limits") == (
        "To stay within the capacity and the budget, raise the cutoff from 0.5 to 0.9. That would catch about 150 "
        "fewer positive cases a month and wrongly flag about 200 fewer cases."
    )


def test_a_failed_criterion_gets_the_cutoff_that_meets_it_even_without_a_volume():
    report = evaluate(banded(), 0.7, criteria=[{"metric": "recall", "min": 0.8}])
    assert said(report, "move_cutoff_for_limits") == (
        "To meet the criterion on recall, lower the cutoff from 0.7 to 0.5. That would catch about 60 more positive "
        "cases in this data and wrongly flag about 140 more cases."
    )


def test_a_clearly_wrong_cutoff_is_moved_and_the_best_one_is_kept():
    report = at(0.9, value=VALUE)
    assert said(report, "move_cutoff_for_value") == (
        "Lower the cutoff from 0.9 to 0.5, to flag about 350 more cases. That adds about €11,000 a month."  # 490 - 140
    )
    assert headed(report, "move_cutoff_for_value") == "A cutoff of 0.5 would add about €11,000 a month"
    best = at(0.5, value=VALUE)
    assert actions(best) == []
    assert said(best, "keep_cutoff") == "The cutoff of 0.5 can stay: no other is clearly and usefully better."


def test_a_gain_that_chance_could_explain_is_not_offered():
    tenth = banded([(0.9, 12, 2), (0.7, 9, 6), (0.5, 6, 14), (0.3, 3, 47), (0.1, 2, 99)])
    report = at(0.7, tenth, value=VALUE)
    assert actions(report) == []
    assert kinds(report, topic="cutoff", level="unknown") == ["best_cutoff_unclear"]


def test_a_sure_gain_that_is_too_small_to_matter_is_not_offered():
    frame = banded([(0.9, 5000, 0), (0.6, 60, 0), (0.1, 10, 2000)])
    report = at(0.9, frame, value=VALUE)
    assert actions(report) == []
    assert "any cutoff from 0.6 to 0.9 keeps at least 95%" in said(report, "near_best_range")


@pytest.mark.parametrize(
    "criterion",
    [
        {"metric": "precision", "min": 0.7},
        {"metric": "false_positive_rate", "max": 0.05},
        {"metric": "flagged", "max": 290},
        {"metric": "accuracy", "min": 0.888},
    ],
)
def test_an_offer_meets_the_criteria(criterion):
    assert figures(at(0.9, value=VALUE, criteria=[criterion]), "move_cutoff_for_value")["proposed"]["cutoff"] == 0.7


def test_an_offer_that_fails_a_criterion_in_one_segment_is_withheld():
    frame = banded().assign(site=lambda rows: np.where((rows["p"] == 0.7) | (rows.index % 2 == 0), "east", "west"))

    def held_to(cutoff, criterion, **assumptions):
        criteria = [{"segment": "site", **criterion}]
        return evaluate(frame, cutoff, volume=monthly_volume(**assumptions), segments=["site"], criteria=criteria)

    # The west's recall is 90/115 at 0.5 and 60/115 at 0.7. Its precision at 0.5 is 90/170.
    over = held_to(0.5, {"metric": "recall", "min": 0.6}, capacity=300)
    assert actions(over) == []
    assert "stay within the capacity fails the criterion on recall" in said(over, "fitting_cutoff_blocked")
    assert actions(held_to(0.5, {"metric": "recall", "min": 0.5}, capacity=300)) == ["move_cutoff_for_limits"]
    strict = held_to(0.9, {"metric": "precision", "min": 0.54}, value=VALUE)
    assert "fails the criterion on precision" in said(strict, "better_cutoff_blocked")


def test_every_cutoff_that_is_offered_keeps_the_requirements():
    report = at({"rule": "best_value", "min_recall": 0.9}, value=VALUE)
    assert actions(report) == []
    assert {scenario["best_cutoff"] for scenario in result(report)["scenarios"]} == {0.3}


def test_flagging_nobody_or_everybody_is_advised_where_that_is_best():
    nobody = at(0.9, value={"true_positive": 100, "false_positive": -2000})
    assert "Stop flagging cases: at these values no cutoff clearly pays. That adds about €28,000" in said(
        nobody, "better_to_flag_nobody"
    )
    generous = {"true_positive": 1000, "false_positive": -1}  # 209,920 at 0.7, and 318,320 for all
    everybody = at(0.7, value=generous)
    assert headed(everybody, "better_to_flag_everybody") == "Flagging every case would add about €108,000 a month"
    assert kinds(everybody, topic="cutoff", level="caution") == ["worse_than_everybody"]
    assert "worth about €108,000 a month more than the cutoff in use" in said(everybody, "worse_than_everybody")
    assert "would beat the model by €108,000" in headed(everybody, "worse_than_everybody")
    limited = at(0.7, value=generous, capacity=300)
    assert actions(limited) == kinds(limited, topic="cutoff", level="caution") == []
    assert "Were it not for the capacity, flagging every case" in said(limited, "everybody_but_for_limits")


def test_a_move_that_adds_work_names_the_capacity_that_it_keeps():
    # From 0.9 to 0.5 is from 140 flags to 490, and from 0.3 to 0.5 is from 990.
    assert "about 350 more cases, within the capacity of 1,200." in said(
        at(0.9, value=VALUE, capacity=1200), "move_cutoff_for_value"
    )
    assert "about 350 more cases. That" in said(at(0.9, value=VALUE), "move_cutoff_for_value")
    assert "about 500 fewer cases. That" in said(at(0.3, value=VALUE, capacity=1200), "move_cutoff_for_value")


def test_flagging_everybody_is_set_beside_what_the_model_could_earn_without_the_limit():
    # 11,920 now; 32,000 - 6,720 = 25,280 from everybody; 30,000 - 2,760 = 27,240 at a cutoff of 0.3.
    report = at(0.9, value={"true_positive": 100, "false_positive": -4}, capacity=150)
    assert said(report, "everybody_but_for_limits") == (
        "Were it not for the capacity, flagging every case would earn €13,400 a month more than now, "
        "and the model up to €15,300 more than now."
    )
    assert [gain.kind for gain in front_page(report.evaluation).gains] == ["adds_value", "everybody_but_for_limits"]


def test_more_flags_are_not_advised_if_handling_that_the_values_omit_would_take_the_gain():
    # From 0.7, flagging everybody adds 110 catches worth 11,000, and 1,710 flags to handle.
    cheap, dear = (at(0.7, value={"true_positive": 100}, cost_per_flag=cost) for cost in (6, 7))
    assert {"better_to_flag_everybody", "worse_than_everybody"} <= set(kinds(cheap))
    assert "cutoff_awaits_values" in kinds(dear) and "worse_than_everybody" not in kinds(dear)
    assert actions(dear) == []


def test_the_cause_is_named_when_no_cutoff_fits():
    assert "too many cases share the top score" in said(at(0.5, capacity=100), "ties_at_top")
    small = at(0.5, scored(500), cases=1_000_000, capacity=1000)
    assert "test of 500 cases is too small" in said(small, "too_few_to_set_cutoff")
    conflict = at(0.5, capacity=300, criteria=[{"metric": "recall", "min": 0.8}])
    assert kinds(conflict, topic="cutoff", level="caution") == ["limits_conflict"]
    assert actions(conflict) == []
    assert "not the way to stay within the capacity." in said(conflict, "limits_conflict")


def test_requirements_that_no_cutoff_meets_need_attention():
    report = evaluate(banded(), {"min_recall": 0.9, "min_precision": 0.8})
    assert report.needs_attention
    assert kinds(report, level="serious") == ["cutoff_unmet"]
    assert "catch at least 90% of positive cases, be right about at least 80%" in said(report, "cutoff_unmet")


def test_a_cutoff_chosen_on_the_judged_cases_is_called_optimistic():
    frame = banded().assign(id=range(2000))
    assert "optimistic" in kinds(evaluate(frame, None))
    assert "optimistic" not in kinds(evaluate(frame, 0.5))
    for first_id, expected in [(2000, []), (1000, ["optimistic_by_overlap"])]:
        both = {"earlier": frame.assign(id=frame["id"] + first_id), "later": frame}
        report = evaluate(both, {"chosen_on": "earlier"}, main="later", columns={"id": "id"})
        assert kinds(report, topic="cutoff", answers="worry") == expected


def test_a_list_that_fills_the_capacity_is_the_advice():
    text = said(at(None, capacity=500), "take_the_top")
    assert "Flag the top 490 cases a month (scores of 0.5 or above), and expect about 270 positive cases" in text
    assert "anywhere from 241 to 301" in text  # Wilson's interval for 270 of 2,000


def test_spare_capacity_is_mentioned_but_not_advised_without_values():
    report = at(0.9, capacity=300)
    assert actions(report) == []
    assert "room to lower the cutoff from 0.9 to 0.7. That would catch about 90 more" in said(report, "spare_room")
    assert "flags 7% of all cases and catches 38% of positive cases" in said(report, "cutoff_depends_on_costs")


def test_no_cutoff_is_advised_for_useless_scores_or_doubtful_values():
    useless = at(0.7, banded([(0.7, 400, 400), (0.2, 600, 600)]), value=VALUE)
    assert kinds(useless, topic="cutoff", level="unknown") == ["cutoff_not_advised"]
    doubtful = at(0.9, value={"true_positive": 50}, cost_per_flag=50)
    assert "cutoff_awaits_values" in kinds(doubtful)
    assert actions(useless) == actions(doubtful) == []


@pytest.mark.parametrize("positive_when", ["high", "low"])
def test_a_proposed_cutoff_is_short_and_still_fits(positive_when):
    frame = scored(5000).assign(p=lambda rows: rows["p"] if positive_when == "high" else 1 - rows["p"])
    cutoff, volume = 0.2 if positive_when == "high" else 0.8, {"cases": 5000, "capacity": 1200}
    report = evaluate(frame, cutoff, model={"positive_when": positive_when}, volume=volume)
    proposed = figures(report, "move_cutoff_for_limits")["proposed"]["cutoff"]
    flagged = (frame["p"] >= proposed if positive_when == "high" else frame["p"] <= proposed).sum()
    assert proposed == round(proposed, 2)
    assert 1140 <= flagged <= 1200


def test_the_workbook_has_the_rows_that_the_report_leaves_out():
    report = at(0.3, scored(), value=VALUE)
    sections = {section["name"]: section["body"] for section in Pages(report.evaluation, workbook=True).sections}
    assert "est value" in sections["cutoff"]
    assert "est value" not in prose(report, "cutoff")


def test_a_rivals_cutoff_is_discussed_but_not_advised():
    frame = banded().assign(rule=lambda rows: (rows["p"] >= 0.5).astype(int))
    models = {"rule": {"prediction": "rule"}, "m": {"score": "p", "cutoff": 0.9}}
    report = evaluate(frame, models=models, volume=monthly_volume(value=VALUE))
    assert actions(report) == []
    assert said(report, "rival_cutoff_could_move") == (
        "If m is used, lower the cutoff from 0.9 to 0.5. That adds about €11,000 a month."
    )
    models["m"]["cutoff"] = {"min_precision": 0.99}
    unmet = evaluate(frame, models=models)
    assert unmet.needs_attention
    assert "No cutoff of m meets its requirements (be right about at least 99%" in said(unmet, "rival_cutoff_unmet")


def test_net_benefit_is_claimed_only_for_scores_of_some_use():
    # Flagging the 0.6 band, which is 60% positive, beats flagging all from a chance of 20% and none up to 60%.
    useful = evaluate(banded([(0.605, 605, 395), (0.205, 205, 795)]), 0.5)
    assert re.search("at a chance of 2[12]% to 60%", said(useful, "net_benefit"))
    assert "no_net_benefit" in kinds(evaluate(banded([(0.7, 400, 400), (0.2, 600, 600)]), 0.5))


def test_each_unmet_requirement_is_named_with_its_direction():
    requirements = {"min_recall": 0.9, "min_precision": 0.8, "max_false_positive_rate": 0.02}
    models = {"m": {"score": "p", "cutoff": requirements}, "rival": {"score": "p", "cutoff": {"min_precision": 0.99}}}
    report = evaluate(banded(), models=models)
    assert_worded(
        report,
        "cutoff_unmet",
        "serious",
        "(catch at least 90% of positive cases, be right about at least 80% of those flagged, "
        "flag at most 2% of other cases)",
        "No cutoff meets the requirements that were set",
    )
    assert_worded(
        report,
        "rival_cutoff_unmet",
        "caution",
        "Its figures use the default cutoff",
        "No cutoff of rival meets its requirements",
    )
    conflict = at(0.5, capacity=300, criteria=[{"metric": "recall", "min": 0.8}])
    assert headed(conflict, "limits_conflict") == "No cutoff keeps every limit that was set"


def test_nobody_and_everybody_are_not_taken_for_each_other():
    nobody = at(0.9, value={"true_positive": 100, "false_positive": -2000})
    assert headed(nobody, "better_to_flag_nobody") == "At these values it is best to flag no cases at all"
    assert (
        said(at(0.7, value={"true_positive": 1000, "false_positive": -1}), "better_to_flag_everybody")
        == "Flag every case: at these values no cutoff clearly does better. That adds about €108,000 a month."
    )


def test_each_reason_for_giving_no_advice_is_stated():
    useless = at(0.7, banded([(0.7, 400, 400), (0.2, 600, 600)]), value=VALUE)
    assert said(useless, "cutoff_not_advised").startswith("No cutoff can be recommended, because this data does not")
    assert said(useless, "no_net_benefit").startswith("Following the probabilities does not beat flagging all or none")
    tenth = at(0.7, banded([(0.9, 12, 2), (0.7, 9, 6), (0.5, 6, 14), (0.3, 3, 47), (0.1, 2, 99)]), value=VALUE)
    assert (
        said(tenth, "best_cutoff_unclear")
        == "There is too little data to show that any other cutoff is better than the one in use."
    )
    doubtful = at(0.9, value={"true_positive": 50}, cost_per_flag=50)
    assert said(doubtful, "cutoff_awaits_values").startswith("No other cutoff is recommended until it is known whether")
    stored = reportgen.load(ROOT / "tests/fixtures/version_1/validation/out/results.json")
    assert_worded(stored, "cutoff_advice_not_stored", "unknown", "but hold no test of whether one is better")


def test_optimism_names_where_the_cutoff_was_chosen():
    frame = banded().assign(id=range(2000))
    assert (
        said(evaluate(frame, None), "optimistic")
        == "The cutoff was chosen on this same data, so the figures at the cutoff are somewhat optimistic."
    )
    both = {"earlier": frame.assign(id=frame["id"] + 1500), "later": frame}
    report = evaluate(both, {"chosen_on": "earlier"}, main="later", columns={"id": "id"})
    assert "chosen on earlier, which holds 25% of these same cases, so" in said(report, "optimistic_by_overlap")
