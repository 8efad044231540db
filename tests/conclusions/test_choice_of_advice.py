"""The general advice that follows from a list of conclusions. They are typed in here, worst first."""

from dataclasses import replace
from itertools import pairwise

import pytest

from reportgen.conclusions.advice import with_advice
from reportgen.conclusions.ranked import KINDS
from reportgen.core.estimate import Estimate
from reportgen.results.authored import Opinion
from reportgen.results.checks import Check
from tests.conclusions.stored import changed, plain, valued, with_result

MOVE = "move_cutoff_for_value"


def advised(*kinds, evaluation=None):
    return with_advice(evaluation or plain(), [KINDS[kind]("m") for kind in kinds], KINDS)


def answering(question, *kinds, **settings):
    return [one.kind for one in advised(*kinds, **settings) if KINDS[one.kind].answers == question]


def actions(*kinds, **settings):
    return answering("action", *kinds, **settings)


def merit(*kinds, **settings):
    return [kind for kind in answering("good_enough", *kinds, "no_criteria", **settings) if kind != "no_criteria"]


@pytest.mark.parametrize(
    ("kinds", "advice"),
    [
        *(([kind], "advise_more_data") for kind in ("one_class", "too_few", "no_outcomes", "not_shown_to_beat_chance")),
        *(([kind], "advise_against_use") for kind in ("constant", "worse_than_chance", "no_better_than_chance")),
        *(([kind], "advise_against_use") for kind in ("one_answer", "classes_at_chance")),
        (["value_unclear"], "advise_confirming_values"),
        (["cutoff_unmet"], "advise_reviewing_cutoff"),
        (["critical_finding", "too_good"], "advise_closing_finding"),
        (["overlap", "backwards", "too_few"], "advise_checking"),
        (["overlap", "loses_value"], "advise_resolving"),
        (["over_budget", "few_caught"], "advise_reviewing_cutoff"),
        (["cutoff_at_chance", "over_budget"], "advise_reviewing_cutoff"),
    ],
)
def test_the_advice_for_each_cause(kinds, advice):
    assert actions(*kinds) == [advice]


def test_the_order_of_the_topics_decides_between_cautions():
    advice = {
        "recall_gap": "advise_reviewing_fairness",
        "few_cases": "advise_provisional_use",
        "money_missed": "advise_confirming_values",
        "over_budget": "advise_making_room",
        "rival_catches_more": "advise_testing_rival",
        "fell": "advise_use_and_monitoring",
        "miscalibrated": "advise_use_as_ranking",
        "weak_levels": "advise_use_with_care",
    }
    for first, second in pairwise(advice):
        assert actions(second, first) == [advice[first]]


def test_figures_in_doubt_take_out_the_specific_advice():
    assert actions("too_good", MOVE) == ["advise_checking"]


def test_more_data_is_the_answer_to_a_fault_in_the_data_only_if_there_is_too_little():
    small = with_result(plain(), verdict="too_few")
    assert actions("weights_leave_too_little", "backwards", evaluation=small) == ["advise_more_data"]
    assert actions("backwards", "too_few", evaluation=small) == actions("ranked_code") == ["advise_checking"]
    assert actions("few_caught", evaluation=changed(plain(), {"models": {"m": {"cutoff": None}}})) == [
        "advise_more_data"
    ]


@pytest.mark.parametrize(
    ("kind", "further"),
    [
        ("loses_value", []),
        ("cutoff_unmet", []),
        ("flags_nobody", []),
        ("few_cases", []),
        ("fails_later", ["advise_retraining"]),
        ("recall_gap", ["advise_reviewing_fairness"]),
    ],
)
def test_a_specific_action_stands_alone_if_it_answers_the_worst_conclusion(kind, further):
    assert actions(kind, MOVE) == [MOVE, *further]


def test_approvers_are_asked_to_decide_on_criteria_unless_fairness_is_in_question():
    with_approvers = changed(plain(), {"authored": {"approvers": ["Head of risk"]}})
    checks = {"checks": [Check("recall", "m", "pass", Estimate(0.84))]}
    for_signing = changed(with_approvers, checks)
    for kind, has_cautions in (("ranks", False), ("few_cases", True)):
        advice = advised(kind, evaluation=for_signing)[-1]
        assert (advice.kind, advice.figures["has_other_cautions"]) == ("advise_deciding", has_cautions)
    assert actions("recall_gap", evaluation=for_signing) == ["advise_reviewing_fairness"]
    for evaluation in (with_approvers, changed(plain(), {"authored": {"approvers": []}} | checks)):
        assert actions("ranks", evaluation=evaluation) == ["advise_use"]


@pytest.mark.parametrize(
    ("kinds", "expected"),
    [
        (["too_few"], "cannot_tell"),
        (["too_good"], "cannot_tell"),
        (["rating_no_positives"], "cannot_tell"),
        (["overlap"], "not_as_it_stands"),
        *(([kind], "merit_not_settled") for kind in ("cutoff_at_chance", "recall_gap", "few_cases", "money_missed")),
        (["rival_catches_more", "worse_than_everybody"], "merit_outdone"),
        (["rival_catches_more", "switch_classifier"], "merit_replaced"),
        (["money_missed", MOVE], "merit_not_settled"),
        (["worse_than_everybody"], "merit_needs_other_cutoff"),
        (["fell", "rivals_worse"], "merit_useful"),
    ],
)
def test_without_criteria_the_worst_conclusion_says_whether_the_model_is_good_enough(kinds, expected):
    assert merit(*kinds, "beats_random") == [expected]


def test_a_few_catches_by_fixed_decisions_leave_it_unsettled():
    assert merit("few_caught", evaluation=changed(plain(), {"models": {"m": {"cutoff": None}}})) == [
        "merit_not_settled"
    ]


def test_with_values_a_model_is_good_enough_only_if_it_clearly_pays():
    assert merit("adds_value", "beats_random", evaluation=valued()) == ["merit_pays"]
    assert merit("beats_random", evaluation=valued()) == merit("adds_value", evaluation=valued()) == []
    assert merit("beats_random", evaluation=with_result(valued(), volume={"value": None})) == ["merit_useful"]


@pytest.mark.parametrize(("precision", "expected"), [(0.625, ["merit_useful"]), (0.62, [])])
def test_without_values_its_picks_must_beat_random_ones_by_a_quarter_in_real_use(precision, expected):
    corrected = {"precision": Estimate(precision), "positive_rate": Estimate(0.5)}
    assert merit("beats_random", evaluation=with_result(plain(), corrected=corrected)) == expected


@pytest.mark.parametrize(("most", "misses_most"), [(0.49, True), (0.51, False)])
def test_it_misses_most_cases_only_if_it_clearly_does(most, misses_most):
    evaluation = with_result(plain(), metrics={"recall": Estimate(0.4, 0.3, most)})
    on_merit = advised("beats_random", "no_criteria", evaluation=evaluation)[2]
    assert (on_merit.figures["misses_most"], on_merit.figures["recall"]["value"]) == (misses_most, 0.4)


@pytest.mark.parametrize(
    ("accuracy", "expected"), [(0.625, [("merit_useful", {"lift": None, "misses_most": False})]), (0.62, [])]
)
def test_a_classifier_is_useful_if_it_beats_the_largest_class_by_a_quarter(accuracy, expected):
    ranked = [KINDS["above_largest_class"]("m", accuracy=accuracy, largest=0.5), KINDS["no_criteria"]("m")]
    concluded = with_advice(plain(), ranked, KINDS)
    assert [(one.kind, one.figures) for one in concluded if one.kind.startswith("merit_")] == expected


@pytest.mark.parametrize(
    ("proposed", "nobody", "losses"),
    [
        ({"flagged": 290, "value": -5000}, 0, [5000]),
        ({"flagged": 290, "value": -5000}, -2000, [3000]),
        ({"flagged": 290, "value": -5000}, -6000, []),
        ({"flagged": 0, "value": -2100}, -2000, []),
        ({"flagged": 290}, 0, []),
    ],
)
def test_the_first_proposal_is_a_caution_if_it_still_trails_doing_nothing(proposed, nobody, losses):
    proposals = [KINDS[MOVE]("m", proposed=one) for one in (proposed, {"flagged": 490, "value": -9000})]
    conclusions = with_advice(with_result(valued(), volume={"value_of_nobody": nobody}), proposals, KINDS)
    assert [one.figures["loss"] for one in conclusions if one.kind == "proposal_still_loses"] == losses


def with_opinion(rating, *conditions):
    opinion = Opinion(rating=rating, by=None, conditions=list(conditions), next_review=None)
    return replace(plain(), authored=replace(plain().authored, opinion=opinion))


@pytest.mark.parametrize(
    ("kinds", "opinion", "verdict"),
    [
        (["criteria_met"], None, ["passes_by_criteria"]),
        (["criteria_met_narrowly"], None, ["passes_by_criteria"]),
        (["criteria_amber"], ("Approved",), ["passes_by_criteria"]),
        (["criteria_met"], ("Rejected",), ["fails_despite_criteria"]),
        (["critical_finding", "criteria_met"], None, ["fails_despite_criteria"]),
        (["recall_gap", "criteria_met"], None, ["unsettled_despite_criteria"]),
        (["too_good", "criteria_met"], None, ["unsettled_despite_criteria"]),
        (["criteria_not_assessed"], None, []),
        (["criteria_not_met"], None, []),
        (["criteria_not_met"], ("Approved with conditions", "Close F1"), ["passes_on_conditions"]),
        (["criteria_not_met"], ("Conditionally accepted", "Close F1"), ["passes_on_conditions"]),
        (["criteria_not_met"], ("Approved",), []),
        (["criteria_not_met"], ("Not approved", "Close F1"), []),
        (["criteria_not_met"], ("Approval withheld", "Close F1"), []),
        (["criteria_not_met"], ("Conditional approval withdrawn", "Close F1"), []),
        (["criteria_not_met"], ("Fit for retirement", "Close F1"), []),
        (["criteria_not_met"], ("Fit for purpose", "Close F1"), ["passes_on_conditions"]),
        (["criteria_not_met"], ("Deferred", "Close F1"), []),
        (["critical_finding", "criteria_not_met"], ("Approved", "Close F1"), []),
    ],
)
def test_the_criteria_or_the_reviewer_settle_it_only_if_nothing_else_is_in_the_way(kinds, opinion, verdict):
    assert answering("verdict", *kinds, evaluation=opinion and with_opinion(*opinion)) == verdict


@pytest.mark.parametrize(
    ("other", "advice", "levels"),
    [
        (
            KINDS["weak_levels"]("m", "region", worst="north", also=["east"]),
            "advise_use_and_improving",
            ["north", "south", "east"],
        ),
        (KINDS["weak_levels"]("m", "channel", worst="web"), "advise_use_with_care", None),
        (KINDS["high_finding"]("m"), "advise_use_with_care", None),
    ],
)
def test_the_levels_to_improve_are_named_if_they_are_the_only_worry(other, advice, levels):
    weak = KINDS["weak_levels"]("m", "region", worst="north", also=["south"])
    given = with_advice(plain(), [weak, other], KINDS)[-1]
    assert (given.kind, given.figures.get("levels")) == (advice, levels)


@pytest.mark.parametrize(
    ("searched", "fit", "is_idle"),
    [
        ("keep_cutoff", "fits", True),
        ("best_cutoff_unclear", "fits", True),
        ("keep_cutoff", "tight", False),
        ("ranks", "fits", False),
    ],
)
def test_idle_capacity_is_explained_only_if_other_cutoffs_were_tried(searched, fit, is_idle):
    advice = advised(searched, evaluation=with_result(valued(), volume={"fit": fit}))[-1]
    assert advice.figures["has_idle_capacity"] == is_idle


@pytest.mark.parametrize(("action", "is_asked"), [(MOVE, True), ("switch_classifier", False)])
def test_a_weak_level_is_followed_up_beside_a_new_cutoff_but_not_beside_a_new_model(action, is_asked):
    weak = KINDS["weak_levels"]("m", "region", worst="north")
    ranked = with_advice(plain(), [weak, KINDS[action]("m")], KINDS)
    levels = [conclusion.figures["levels"] for conclusion in ranked if conclusion.kind == "advise_also_improving"]
    assert levels == ([["north"]] if is_asked else [])
