"""What monitoring says when a period has too little data, or nothing to be compared with."""

import pytest

from tests.monitoring.made_up import dated, month, watch
from tests.support import assert_worded

USUAL, WORSE = month(), month(200, 300, 300, 1700)
LATE = {"outcome_delay": "1 month"}


def test_a_small_month_says_how_low_the_figure_could_be():
    for cases, kind, level, words, headline in [
        (
            month(12, 8, 8, 72),
            "too_small_to_tell",
            "unknown",
            "but it could be as low as",
            "February 2025 gives too little evidence to tell whether the model has slipped",
        ),
        (
            month(30, 20, 20, 180),
            "no_clear_change_in_period",
            "info",
            "in the baseline, though it could be",
            "No clear change, though February 2025 alone cannot rule out a fall",
        ),
    ]:
        report = watch([cases, cases])
        assert_worded(report, kind, level, f"{words} {report.check('auc').estimate.low:.2f}.", headline)


NOTHING_TO_JUDGE = {
    "no_period_data": (
        [USUAL, None],
        {},
        "serious",
        "There is no data for February 2025, so nothing can be said",
        "No data arrived for February 2025",
    ),
    "period_closed": (
        [USUAL, None],
        {"season": {"closed": [2]}},
        "unknown",
        "No data was expected for February 2025",
        None,
    ),
    "baseline_has_no_outcomes": (
        [month(y=None), USUAL],
        {},
        "unknown",
        "The baseline’s outcomes are missing",
        "The baseline has no outcomes to compare with",
    ),
    "period_in_baseline": (
        [USUAL, USUAL],
        {"baseline": {"from": "2025-01", "to": "2025-02"}},
        "unknown",
        "so there is nothing to compare it with yet.",
        "February 2025 is part of the baseline",
    ),
    "outcomes_not_due": (
        [USUAL, USUAL],
        LATE,
        "unknown",
        "No outcomes are in for any month after the baseline.",
        "No alert so far, but performance in February 2025 is not known yet: outcomes take 1 month",
    ),
    "performance_in_doubt": (
        [USUAL, month(500, 0, 0, 2000)],
        {},
        "info",
        "The data for February 2025 must be checked first.",
        None,
    ),
    "figures_without_baseline": (
        [USUAL, USUAL],
        {"baseline": {"auc": 0.75, "recall": 0.6}},
        "info",
        "No figure was typed for KS, precision, positive rate",
        None,
    ),
    "implied_withheld": (
        [WORSE] * 4,
        LATE,
        "info",
        "is not shown, since it has not been seen to track the truth over the 3 months",
        None,
    ),
    "early_unchecked": (
        [month(arrears=[1, 0, 1, 0]), month(arrears=None)],
        {"outcome_delay": "1 year", "early": [{"column": "arrears", "delay": "0 days"}]},
        "caution",
        "arrears is missing for February 2025 or for the baseline",
        "The early outcome arrears could not be checked",
    ),
}


@pytest.mark.parametrize("kind", NOTHING_TO_JUDGE)
def test_what_cannot_be_judged_says_why(kind):
    months, monitor, *wording = NOTHING_TO_JUDGE[kind]
    assert_worded(watch(months, monitor), kind, *wording)


def test_data_that_stops_early_gives_its_last_day():
    days = dated([month(30, 20, 20, 180)] * 41, "2025-01-01", "D")
    report = watch(days, period="2025-02")
    assert_worded(
        report,
        "data_stops_early",
        "serious",
        "stops on 10 February 2025, so it is probably incomplete.",
        "The data stops on 10 February 2025",
    )


@pytest.mark.parametrize(("probability", "is_a_fault"), [(0.0005, False), (0.05, True)])
def test_a_baseline_without_defaults_is_a_fault_only_if_many_were_predicted(probability, is_a_fault):
    # Of 2,500 loans a month, the probabilities predict about 1 default or about 100.
    quiet = month(0, 500, 0, 2000, high=probability * 2, low=probability / 2)
    report = watch([quiet, quiet], models={"m": {"score": "p", "cutoff": "none"}})
    assert ("baseline_has_no_outcomes" in report.kinds) == is_a_fault == report.evaluation.needs_attention
