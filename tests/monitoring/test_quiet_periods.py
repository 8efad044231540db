"""A lower value and recall are put down to a lower positive rate only on evidence. The figures are typed by hand."""

from dataclasses import replace

import pytest

from reportgen.conclusions import monitoring_kinds, monitoring_quiet
from reportgen.conclusions.monitoring_causes import Story
from reportgen.conclusions.ranked import KINDS
from reportgen.core.estimate import Estimate
from reportgen.results.periods import Cost
from tests.conclusions.by_hand import near
from tests.monitoring.by_hand import ACCEPTANCE, FEBRUARY, MARCH, a_period, monitored, signal

STEADY = signal("auc", 0.74, 0.75, "pass")
UNSURE = signal("auc", near(0.74, 0.041), 0.75, "pass")
WEAK_LEVEL = signal("auc", kind="segment", subject="region", segment="region", level="east", status="warn")
COST = Cost(near(40), near(-300), near(-50, 400), near(1000), 4000, positives=300, baseline_positives=600)


def explained(cost=COST, ranking=STEADY, expected_recall=None, period=MARCH, others=()):
    march = a_period(ranking, signal("recall", 0.35, 0.5, "pass"), *others, expected={"recall": expected_recall})
    stories = [Story(monitoring_kinds.RATE_FELL, period, [])]
    conclusion = monitoring_quiet.explanation(monitored(march, cost=cost), stories)
    return conclusion and conclusion.kind


@pytest.mark.parametrize(
    ("change", "is_explained"),
    [
        ({}, True),
        ({"value_change": near(-190, 400)}, True),
        ({"value_change": near(-210, 400)}, False),
        ({"value_change": near(210, 400)}, False),
        ({"value_change": Estimate(-50, -90, -10)}, False),
        ({"baseline_gain": 1240}, False),
        ({"baseline_gain": 1260}, True),
        ({"positives": 700}, False),
        ({"gain": None}, False),
        ({"baseline_gain": None}, False),
    ],
)
def test_the_earlier_error_rates_must_give_about_the_same_value(change, is_explained):
    assert explained(replace(COST, **change)) == ("rate_explains_value" if is_explained else None)


def test_nothing_is_explained_by_another_periods_rate_or_if_the_ranking_may_have_slipped():
    assert explained(period=FEBRUARY) is None
    assert explained(ranking=replace(STEADY, status="warn")) is None


@pytest.mark.parametrize(("expected", "is_foreseen"), [(0.33, True), (0.39, True), (0.41, False), (0.29, False)])
def test_the_recall_is_explained_only_if_the_probabilities_foresaw_it(expected, is_foreseen):
    assert explained(expected_recall=expected) == ("rate_explains_results" if is_foreseen else "rate_explains_value")


@pytest.mark.parametrize(
    ("ranking", "expected", "is_foreseen"),
    [(UNSURE, 0.34, True), (UNSURE, 0.36, False), (replace(UNSURE, estimate=near(0.74, 0.039)), 0.36, True)],
)
def test_a_recall_short_of_the_expected_is_normal_only_if_a_weaker_ranking_is_ruled_out(ranking, expected, is_foreseen):
    assert (explained(ranking=ranking, expected_recall=expected) == "rate_explains_results") == is_foreseen


def test_a_recall_that_was_not_expected_to_fall_materially_is_not_explained():
    march = a_period(STEADY, signal("recall", 0.46, 0.5, "pass"), expected={"recall": 0.46})
    stories = [Story(monitoring_kinds.RATE_FELL, MARCH, [])]
    assert monitoring_quiet.explanation(monitored(march, cost=COST), stories).kind == "rate_explains_value"


@pytest.mark.parametrize(
    ("other", "kind"),
    [
        (WEAK_LEVEL, None),
        (replace(WEAK_LEVEL, status="pass"), "rate_explains_results"),
        (signal("auc", pooled=3), None),
        (signal("ks", status="warn"), None),
        (signal("missing", status="warn", subject="outcome:"), None),
        (signal("precision", status="warn"), "rate_explains_results"),
        (signal("observed_to_expected"), "rate_explains_value"),
        (signal("observed_to_expected", status="warn", accepted=ACCEPTANCE), "rate_explains_value"),
        (signal("observed_to_expected", status="warn"), "rate_explains_results"),
    ],
)
def test_the_rate_is_not_blamed_beside_a_sign_of_another_cause(other, kind):
    assert explained(expected_recall=0.33, others=[other]) == kind


QUIET = ("positive_rate_fell", "ranks_as_before")


@pytest.mark.parametrize(
    ("kinds", "signals", "cleared"),
    [
        ((*QUIET, "rate_explains_results"), [UNSURE], "model"),
        ((*QUIET, "rate_explains_results", "high_finding"), [STEADY], "ranking"),
        (QUIET, [STEADY], "ranking"),
        (QUIET, [UNSURE], "nothing"),
        (QUIET, [STEADY, WEAK_LEVEL], "nothing"),
        ((*QUIET, "levels_fell"), [STEADY], None),
        (("positive_rate_fell", "may_rank_worse"), [STEADY], None),
    ],
)
def test_only_what_the_evidence_covers_is_cleared_of_blame(kinds, signals, cleared):
    evaluation = replace(monitored(a_period(*signals)), conclusions=[KINDS[kind]("m") for kind in kinds])
    assert monitoring_quiet.clearance(evaluation, [signal("positive_rate")]) == cleared
    assert monitoring_quiet.clearance(evaluation, [signal("flag_rate")]) is None


def test_nothing_is_explained_from_figures_that_are_in_doubt():
    stories = [Story(kind, MARCH, []) for kind in (monitoring_kinds.RATE_FELL, monitoring_kinds.LEAK)]
    assert monitoring_quiet.explanation(monitored(a_period(STEADY), cost=COST), stories) is None


def test_an_alert_does_not_guess_at_a_recall_that_is_explained():
    alert = monitoring_kinds.RATE_FELL("m", named=[{"metric": "recall"}, {"metric": "flag_rate"}])
    assert monitoring_quiet.without_recall(alert).figures["named"] == [{"metric": "flag_rate"}]
