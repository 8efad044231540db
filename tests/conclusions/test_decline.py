"""A model that gets worse within one dated file. Scores are high or low, so the AUC is (recall + specificity) / 2."""

import pandas as pd
import pytest

from tests.support import assert_worded, counted, evaluate, judged, kinds, page_one, prose, said, subject

GOOD, WEAK, USELESS = (16, 8), (8, 16), (4, 16)
"""Of a date's 20 positives and 80 negatives, how many are flagged. Their AUCs are 0.85, 0.6 and 0.5."""


def dated(*days, step="D", times=1):
    frames = [
        counted((1, 0.8, caught), (1, 0.2, 20 - caught), (0, 0.8, wrong), (0, 0.2, 80 - wrong)).assign(day=day)
        for (caught, wrong), day in zip(days, pd.date_range("2025-01-01", periods=len(days), freq=step), strict=True)
    ]
    rows = pd.concat(frames * times, ignore_index=True)
    # Each score is split evenly in two, which keeps the AUC and is not mistaken for a yes/no decision.
    return rows.assign(p=rows.p + rows.index % 2 * 0.05, number=rows.index)


def report_on(data, **settings):
    return evaluate(data, 0.5, model={"scale": "score"}, **{"columns": {"date": "day"}} | settings)


def changes(*days, **options):
    return kinds(report_on(dated(*days, **options)), section="datasets")


def test_a_fall_in_ranking_is_told_with_its_dates_and_withholds_approval():
    report = report_on(dated(*[GOOD] * 15, *[WEAK] * 15))
    sentence = (
        "its AUC was 0.85 between 1 January 2025 and 10 January 2025, "
        "but 0.60 between 21 January 2025 and 30 January 2025"
    )
    headline = "The model got worse over time: AUC fell from 0.85 to 0.60"
    assert_worded(report, "ranking_declined", "caution", sentence, headline)
    assert "AUC fell from 0.85 to 0.60" in subject(report)
    assert "judge it on the latest cases alone" in page_one(report)
    assert "merit_not_settled" in kinds(report)
    assert "28 January 2025 to 30 January 2025 300" in prose(report, "datasets")


def test_a_steady_or_improving_model_gets_the_report_that_it_would_get_anyway():
    assert changes(*[WEAK] * 15, *[GOOD] * 15) == []
    report = report_on(dated(*[GOOD] * 30))
    assert [span["result"]["rows"] for span in judged(report)["spans"]] == [1000, 1000, 300]
    assert kinds(report) == kinds(report_on(dated(*[GOOD] * 30), columns={}))
    assert "over time" not in prose(report)


def test_a_recent_collapse_is_serious():
    report = report_on(dated(*[GOOD] * 54, *[USELESS] * 6))
    assert_worded(report, "stopped_working", "serious", "but 0.50 between 24 February 2025 and 1 March 2025")
    assert "advise_retraining" in kinds(report)


def test_a_clear_fall_must_also_be_material():
    assert changes(*[GOOD] * 15, *[(16, 12)] * 15, times=40) == []
    assert changes(*[GOOD] * 15, *[(14, 8)] * 15, times=40) == ["ranking_declined"]


def test_a_gap_that_a_few_bad_days_explain_is_no_decline():
    assert changes(*[GOOD] * 12, WEAK, WEAK, *[GOOD] * 7, WEAK, GOOD, WEAK, *[GOOD] * 6, times=10) == []


def test_a_few_months_can_show_what_a_few_days_cannot():
    assert changes(GOOD, GOOD, WEAK, times=10) == []
    report = report_on(dated(GOOD, GOOD, WEAK, step="MS", times=10))
    assert "0.85 on 1 January 2025, but 0.60 on 1 March 2025" in said(report, "ranking_declined")
    assert changes(GOOD, GOOD, (14, 8), step="MS", times=40) == []


@pytest.mark.parametrize(
    ("before", "after", "kind", "headline"),
    [
        ((16, 20), (12, 4), "recall_declined", "The share of positive cases caught fell over time, from 80% to 60%"),
        ((12, 4), (16, 20), "workload_grew", "The share of cases flagged rose over time, from 16% to 36%"),
    ],
)
def test_the_decisions_can_drift_while_the_ranking_holds(before, after, kind, headline):
    assert_worded(report_on(dated(*[before] * 15, *[after] * 15, times=3)), kind, "caution", "21 January", headline)


def test_a_declining_model_is_not_said_to_hold_up_because_its_average_does():
    earlier, later = dated(*[GOOD, WEAK] * 100, times=3), dated(*[GOOD] * 100, *[WEAK] * 100, times=3)
    assert "scores_steady" in kinds(report_on({"a": later, "b": earlier}, main="b"))
    assert kinds(report_on({"a": earlier, "b": later}, main="b"), section="datasets", level="good") == []


def test_no_small_group_can_be_found_by_subtracting_the_spans():
    rows = dated(GOOD, GOOD, GOOD)
    assert len(judged(report_on(rows))["spans"]) == 2
    assert judged(report_on(rows.drop(index=range(100, 199))))["spans"] == []


def test_no_cutoff_is_proposed_on_figures_that_average_over_a_decline():
    def actions(*days):
        volume = {"cases": 1000, "value": {"true_positive": 100, "false_positive": -1}}
        return kinds(report_on(dated(*days), volume=volume), answers="action")

    assert actions(*[GOOD, WEAK] * 15) == ["better_to_flag_everybody"]
    assert actions(*[GOOD] * 15, *[WEAK] * 15) == ["advise_testing_latest"]


def test_positives_that_vanish_suggest_missing_outcomes():
    rows = dated(*[GOOD] * 30)
    report = report_on(rows.assign(y=rows.y.mask(rows.day > "2025-01-20", 0)))
    assert_worded(report, "positives_declined", "caution", "was 20% between 1 January 2025 and 10 January 2025, but 0")
    assert kinds(report, answers="action") == ["advise_provisional_use"]
