"""A lower value and recall are put down to a lower positive rate only on evidence. The figures are typed by hand."""

from dataclasses import replace

import pytest

from reportgen.conclusions import monitoring_kinds, monitoring_quiet
from reportgen.conclusions.monitoring_causes import Story
from reportgen.core.estimate import Estimate
from reportgen.results.periods import Cost
from tests.conclusions.by_hand import near
from tests.monitoring.by_hand import FEBRUARY, MARCH, a_period, monitored, signal

STEADY = signal("auc", 0.74, 0.75, "pass")
COST = Cost(near(40), near(-300), near(-50, 400), near(1000), 4000, positives=300, baseline_positives=600)


def explained(cost=COST, ranking=STEADY, expected_recall=None, period=MARCH):
    march = a_period(ranking, signal("recall", 0.35, 0.5, "pass"), expected={"recall": expected_recall})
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
