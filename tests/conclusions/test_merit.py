"""Whether the model is good enough, where no criteria say. Counts are by hand."""

import pytest

import reportgen
from tests.conclusions.counted import at, banded, monthly_volume
from tests.support import counted, evaluate, kinds, page_one, said, typed_counts

VOLUME = {"cases": 1000, "value": {"true_positive": 100, "false_positive": -10}}
# 60% of its picks are positive, against 20% of all cases.
USEFUL = "Yes, it is good enough to be useful: it finds 3.0 times as many positive cases as picking at random"


def merit(report):
    return [kind for kind in kinds(report) if kind.startswith("merit_")]


@pytest.mark.parametrize(
    ("counts", "settings", "kind", "sentence"),
    [
        ((150, 100, 50, 700), {}, "merit_useful", f"{USEFUL}."),
        (
            (60, 40, 140, 760),
            {},
            "merit_useful",
            f"{USEFUL}, although it catches only 30% of positive cases.",
        ),
        ((150, 100, 50, 700), {"volume": VOLUME}, "merit_pays", "Yes, it pays its way on our assumed gains and costs."),
        (
            (60, 40, 140, 760),
            {"volume": VOLUME | {"value": {"true_positive": 100, "false_positive": -30}}},
            "merit_pays",
            "Yes, it pays its way on our assumed gains and costs, although it catches only 30% of positive cases.",
        ),
    ],
)
def test_a_sound_model_is_said_to_be_of_use(counts, settings, kind, sentence):
    report = typed_counts(*counts, **settings)
    assert merit(report) == [kind] and said(report, kind) == sentence
    assert f"Is it good enough? {sentence} No pass mark was set." in page_one(report)


def test_fixed_decisions_that_earn_less_than_flagging_everybody_are_not_said_to_pay():
    # They earn 6,000 - 400, and flagging everybody 20,000 - 8,000.
    report = typed_counts(60, 40, 140, 760, volume=VOLUME)
    assert merit(report) == ["merit_matched_with_no_model"]
    assert "Consider doing without the model" in page_one(report)


@pytest.mark.parametrize(
    ("counts", "settings"),
    [
        ((8800, 700, 200, 300), {}),  # 93% of its picks are right, against 90% at random.
        ((100, 400, 100, 400), {}),
        ((150, 100, 50, 700), {"criteria": [{"metric": "recall", "min": 0.5}]}),
        ((150, 100, 50, 700), {"volume": VOLUME | {"value": {"true_positive": 10, "false_positive": -100}}}),
    ],
)
def test_it_is_not_said_of_a_small_or_unproven_gain_or_beside_criteria(counts, settings):
    assert merit(typed_counts(*counts, **settings)) == []


def test_a_model_that_another_beats_is_not_good_enough_as_it_stands():
    rows = [(1, 1, 1, 100), (1, 0, 1, 80), (1, 0, 0, 20), (0, 1, 1, 40), (0, 1, 0, 60), (0, 0, 0, 700)]
    models = {name: {"prediction": name} for name in ("old", "new")}
    frame = counted(*rows, columns=("y", "old", "new"))
    report = reportgen.evaluate({"outcome": {"column": "y"}, "models": models}, data=frame)
    assert merit(report) == ["merit_replaced"]
    page = page_one(report)
    assert "old is not good enough as it stands, because new does better. No pass mark was set. What should" in page
    assert "Apart from old trailing new, the tests found no problem." in page and "checked for fairness first." in page
    assert "These figures are for old." in page and "Now With new" in page


def test_an_open_question_on_the_data_leaves_it_unsettled():
    frame = counted((1, 1, 150), (0, 1, 100), (1, 0, 50), (0, 0, 700), (None, 0, 1000))
    report = evaluate(frame, models={"m": {"prediction": "p"}})
    assert merit(report) == ["merit_not_settled"]
    assert said(report, "merit_not_settled") == "That cannot be said until the points below are settled."


def test_page_one_names_what_the_tests_did_not_cover():
    assert (
        "The tests found no problem. "
        "They did not check whether the model is fair to all groups, works for every kind of case or holds up on other"
    ) in page_one(typed_counts(150, 100, 50, 700))


def test_a_faultless_model_whose_picks_are_mostly_wrong_says_so():
    assert (
        "Bear in mind that 80% of the cases the model picks are not positive cases, and that it misses 25% of"
    ) in page_one(typed_counts(150, 600, 50, 9200))
    assert "Bear in mind" not in page_one(typed_counts(150, 100, 50, 700))


def test_a_cutoff_that_flagging_everybody_beats_is_not_called_good_enough():
    report = at(0.7, value={"true_positive": 1000, "false_positive": -1})
    assert merit(report) == ["merit_needs_other_cutoff"]
    assert "Not at its present cutoff, since flagging every case would be worth more." in page_one(report)


def test_use_is_not_advised_on_a_gain_that_the_data_cannot_show():
    # 15,000 for the catches, less 14,000 for the false flags.
    report = typed_counts(150, 100, 50, 700, volume=VOLUME | {"value": {"true_positive": 100, "false_positive": -140}})
    assert kinds(report, answers="action") == ["advise_confirming_values"]
    assert merit(report) == ["merit_not_settled"]


def test_an_advisory_criterion_is_no_pass_mark_but_missing_it_is_a_problem():
    page = page_one(typed_counts(150, 100, 50, 700, criteria=[{"metric": "recall", "min": 0.9, "advisory": True}]))
    assert "The criteria are only advisory." in page and "The tests found no other problem." in page


def test_a_model_that_misses_most_cases_is_not_to_be_relied_on_alone():
    page = page_one(typed_counts(60, 40, 140, 760))
    assert "using the model, while keeping any other ways of finding positive cases." in page
    assert "What should worry us? It misses 70% of positive cases. The tests found no other problem." in page
    assert "other ways" not in page_one(typed_counts(150, 100, 50, 700))


@pytest.mark.parametrize(("next_review", "stands"), [("2030-01-01", True), ("2029-12-31", False)])
def test_an_approval_is_not_said_to_stand_once_its_review_is_overdue(next_review, stands):
    opinion = {"rating": "Approved", "conditions": ["Retrain"], "next_review": next_review}
    criteria = [{"metric": "recall", "min": 0.9}]
    report = typed_counts(150, 100, 50, 700, criteria=criteria, opinion=opinion, date="2030-01-01")
    assert ("The approval stands" in page_one(report)) == stands


@pytest.mark.parametrize(("false_flag", "is_left_unused"), [(-2, False), (-20, True)])
def test_spare_capacity_is_not_called_worthless_if_only_the_budget_stands_in_the_way(false_flag, is_left_unused):
    # The next band fits the capacity but not the budget. It has 30 catches, worth 3,000, and 470 false flags.
    value = {"true_positive": 100, "false_positive": false_flag}
    report = at(0.5, value=value, capacity=1500, budget=600, cost_per_flag=1)
    assert ("Leave the spare capacity unused" in page_one(report)) == is_left_unused


def test_values_that_follow_the_amount_are_worded_as_gains_and_costs():
    value = {
        "true_positive": {"per_amount": 0.8, "fixed": -5},
        "false_positive": {"per_amount": -0.1, "fixed": -4},
        "false_negative": {"per_amount": -1},
        "true_negative": {"per_amount": 0, "fixed": 2},
    }
    report = evaluate(banded().assign(a=100), 0.5, columns={"amount": "a"}, volume=monthly_volume(value=value))
    assert (
        "The money assumes a gain of 80% of the amount, less €5, for each case rightly flagged,"
        " a cost of 10% of the amount, plus €4, for each case wrongly flagged,"
        " a cost of 100% of the amount for each case missed and a gain of €2 for each case correctly not flagged."
    ) in page_one(report)


def test_a_better_cutoff_that_flags_fewer_gives_no_reason_to_fill_the_capacity():
    # A cutoff of 0.7 would save 140 false flags, worth 7,000, for 60 catches, worth 6,000. Its recall is too low.
    value = {"true_positive": 100, "false_positive": -50}
    assert "Leave the spare capacity unused" in page_one(at({"min_recall": 0.75}, value=value, capacity=1500))
