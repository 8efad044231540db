"""Each cause, on months whose figures can be counted by hand."""

import re
from dataclasses import replace

import pytest

from reportgen.conclusions.ranked import concluded
from reportgen.core.estimate import Estimate
from reportgen.results.checks import Check
from tests.monitoring.made_up import MONEY, Watched, both, month, watch
from tests.support import assert_worded

USUAL = month()
WORSE = month(tp=200, fp=300, fn=300, tn=1700)
"""As many are flagged and positive, but 40% are caught at a false-positive rate of 15%: an AUC of 0.625."""


def test_a_steady_model_is_still_working_and_needs_nothing():
    report = watch([USUAL, USUAL], volume=MONEY)
    assert (report.evaluation.status, report.evaluation.cautions) == ("pass", [])
    assert (report.headline, report.action) == ("The model is still working", "Nothing needs doing.")
    assert "flagged 500 of 2,500 loans, and caught 300 of the 500 defaults" in watch([USUAL] * 2).said("period_counts")
    assert report.statuses == ["not_assessable", "pass"]


def test_a_loss_of_ranking_is_one_story_with_its_cost():
    report = watch([USUAL, WORSE, WORSE], volume=MONEY)
    assert report.alerts == ["ranking_fell"] and report.evaluation.monitoring.verdict == "degraded"
    assert report.headline == "The model ranks loans less well, at 0.63 against 0.75"
    assert "the share caught (60% to 40%)" in report.said("ranking_fell")
    assert "It has now lasted 2 months" in report.said("ranking_fell")
    # At twice the month's size: 200 more missed at 100, and 200 more false flags at 10.
    cost = report.said("mistakes_changed")
    assert "misses about 200 more defaults and wrongly flags about 200 more" in cost and "costs about €22,000" in cost
    assert report.action.startswith("The scores are spread as before")


def test_an_improvement_and_a_recovery_are_called_so():
    better = watch([USUAL, month(tp=400, fp=100, fn=100, tn=1900)], volume=MONEY)
    assert (better.headline, better.evaluation.status) == (
        "The model has improved: its strength rose from 0.75 to 0.88",
        "pass",
    )
    assert "misses about 200 fewer defaults" in better.said("mistakes_changed")
    assert "gains about €22,000" in better.said("mistakes_changed")
    assert watch([USUAL, WORSE, WORSE, USUAL]).headline == "The model has recovered, after 2 alerts"


STORIES = {
    "positive_rate_fell": (
        month(150, 225, 100, 2025),
        "Defaults fell from 20% to 10% of loans",
        "Check whether the change is seasonal",
        "Defaults were 10% of loans in February 2025, against 20% in the baseline.",
    ),
    "positive_rate_rose": (
        month(600, 150, 400, 1350),
        "Defaults rose from 20% to 40% of loans",
        "Check whether the change is seasonal",
        "Defaults were 40% of loans in February 2025, against 20% in the baseline.",
    ),
    "probabilities_drifted_high": (
        month(high=0.8, low=0.3),
        "The probabilities are too high: 0.50 defaults for each one predicted",
        "Find out why the probabilities",
        "there were 0.50 in February 2025, against 1.00 in the baseline.",
    ),
    "probabilities_drifted_low": (
        month(high=0.5, low=0.0),
        "The probabilities are too low: 2.00 defaults for each one predicted",
        "Find out why the probabilities",
        "there were 2.00 in February 2025, against 1.00 in the baseline.",
    ),
    "inputs_shifted": (
        month(x=2),
        "The input “x” shifted",
        "Ask whether the change in x is real",
        "The values of x in February 2025 were unlike those in the baseline.",
    ),
    "inputs_moved_positive_rate": (
        month(750, 500, 125, 1125, x=2),
        "Defaults rose from 20% to 35% of loans, with a shift in the input “x”",
        "Check whether this is seasonal",
        "Defaults were 35% of loans, up from 20%. The input x moved too.",
    ),
    "blanks_rose": (
        month(x=[None, None, 1, 1]),
        "20% of values of x are blank, up from 0%",
        "Find out why values are blank",
        "20% of values of x were blank in February 2025, against 0% in the baseline.",
    ),
    "sudden_leak": (
        month(500, 0, 0, 2000),
        "A jump from 0.75 to 1.00 suggests that the outcome has leaked",
        "Find out whether an input is filled in",
        "1.00 in February 2025, against 0.75 in the baseline. That is too good to be true",
    ),
    "ranking_reversed": (
        month(20, 480, 480, 1520),
        "The model ran backwards: its strength fell from 0.75 to 0.40",
        "Check the job that scores",
        "0.40 in February 2025, against 0.75 in the baseline. That is worse than guessing",
    ),
    "outcomes_all_alike": (
        month(0, 500, 0, 2000),
        "All outcomes are the same, which suggests a fault in the data",
        "Check the feed of outcomes",
        "Defaults were 0% of loans in February 2025, against 20% in the baseline. Chance cannot explain that",
    ),
    "scores_all_alike": (
        month(high=0.2, low=0.2),
        "All 2,500 loans got the same score",
        "Check the job that scores",
        "All 2,500 loans in February 2025 have the same score, so the scoring is probably broken.",
    ),
    "many_outcomes_missing": (
        month(y=[1, 0, 1, None]),
        "72% of the outcomes for February 2025 are missing",
        "Check the feed of outcomes",
        "72% of the outcomes for February 2025 are still missing",
    ),
    "cases_changed": (
        month(900, 600, 600, 5400),
        "The data has 7,500 loans, where about 2,300 are usual",
        "Check whether the data for February 2025 has rows that do not belong",
        "The data for February 2025 has 7,500 loans, where about 2,300 are usual.",
    ),
}


@pytest.mark.parametrize("kind", STORIES)
def test_one_change_is_one_alert_with_its_numbers_and_its_next_step(kind):
    cases, headline, action, sentence = STORIES[kind]
    report = watch([USUAL, cases], {"features": ["x"]})
    assert (report.alerts, report.headline, report.evaluation.needs_attention) == ([kind], headline, True)
    assert report.action.startswith(action)
    assert_worded(report, kind, "serious", sentence)
    assert report.evaluation.status == report.statuses[-1] == "fail"
    assert report.evaluation.periods["2025-02"].reason.kind == kind


def test_a_new_positive_rate_is_sized_in_cases_and_money():
    report = watch([USUAL, STORIES["positive_rate_fell"][0]], volume=MONEY)
    assert report.said("positives_at_volume") == "That makes 500 defaults, against 1,000 before."
    # 300 caught and 450 false flags, against 600 and 400.
    assert "€26,000 a month more than doing nothing, against €56,000 in the baseline." in report.said("period_worth")


def test_a_new_mix_leads_with_the_share_that_it_explains():
    def mixed(north, south, south_tp=60):
        risky = month(south_tp * south, (100 - south_tp) * south, 10 * south, 90 * south, region="south")
        return both(month(6 * north, 4 * north, 19 * north, 171 * north), risky)

    report = watch([mixed(16, 4), mixed(8, 12)], segments=["region"])
    assert report.alerts == ["mix_changed"]
    assert report.headline == "The mix changed: region south went from 20% to 60% of loans"
    assert "explains 100% of the change in the share of defaults" in report.said("mix_changed")
    # The rate goes from 17% to 29%, of which 3 points come from a rise within the south.
    partly = watch([mixed(16, 4), mixed(8, 12, south_tp=70)], segments=["region"])
    assert "explains 75% of the change" in partly.said("mix_changed")


def test_late_performance_is_explained_by_the_scores_of_its_own_month():
    moved = month(200, 300, 300, 1700, high=0.65, low=0.09)
    report = watch([USUAL, moved, USUAL.assign(y=None)], {"outcome_delay": "1 month"})
    assert report.headline == "The model ranks loans less well in February 2025, at 0.63 against 0.75"
    assert report.action.startswith("The scores moved in February 2025 too")
    assert report.statuses[1:] == ["fail", "not_assessable"]


def test_a_lasting_fall_is_caught_though_no_month_shows_it():
    small, sagging = month(28, 40, 12, 320), month(21, 28, 19, 332)
    settings = {"baseline": {"from": "2025-01", "to": "2025-03"}}
    report = watch([small] * 3 + [sagging] * 6, settings)
    assert report.statuses[3] != "fail" and report.evaluation.status == "fail"
    pooled = [check for check in report.evaluation.monitoring.signals if check.status == "fail"]
    assert {(check.metric, check.pooled, round(check.estimate.value, 3)) for check in pooled} >= {("recall", 6, 0.525)}
    assert watch([small] * 3 + [sagging] * 6 + [month(29, 40, 11, 320)], settings).evaluation.status != "fail"


def test_one_case_is_never_an_alert():
    report = watch(
        [month(3, 2, 2, 18)] * 6 + [month(3, 2, 2, 3, x=[1, 1, 1, 1]).pipe(both, month(0, 0, 0, 1, x=None))],
        {"features": ["x"], "baseline": {"from": "2025-01", "to": "2025-06"}},
    )
    # Fisher's test: the one blank among 161 cases falls among this month's 11.
    assert report.check("missing", "feature:x").p_value == pytest.approx(11 / 161)
    assert report.check("missing", "feature:x").status == "pass"


def test_what_the_baselines_months_vary_by_is_no_alert():
    def with_rate(positives):
        return month(positives * 3 // 5, (2500 - positives) // 10, positives * 2 // 5, (2500 - positives) * 9 // 10)

    settings = {"baseline": {"from": "2025-01", "to": "2025-06"}}
    assert "positive_rate_rose" in watch([with_rate(500)] * 6 + [with_rate(700)], settings).alerts
    assert watch([*map(with_rate, (300, 700, 400, 600, 350, 650, 700))], settings).alerts == []


def test_a_run_of_alerts_has_a_direction_and_survives_an_unrelated_change():
    low, high = STORIES["positive_rate_fell"][0], STORIES["positive_rate_rose"][0]
    assert watch([USUAL, low, low, high]).check("positive_rate").streak == 1
    assert watch([USUAL, month(x=0), month(x=2)], {"features": ["x"]}).check("psi", "x").streak == 1
    history = watch([USUAL, WORSE, WORSE]).history
    assert watch([USUAL, WORSE, WORSE, WORSE], {"features": ["x"]}, history=history).check("auc").streak == 3


def test_a_standing_fault_is_never_still_working():
    losing = MONEY | {"value": {"true_positive": 10, "false_positive": -100}}
    assert watch([USUAL, USUAL], volume=losing).alerts == ["loses_value"]
    assert "backwards" in watch([month(20, 480, 480, 1520)] * 2).alerts
    over = watch([USUAL, USUAL], volume={"cases": 5000, "capacity": 700})
    assert over.headline == "The model flags about 1,000 loans, over the capacity of 700"
    assert over.action.startswith("Add capacity")


def test_a_group_that_falls_behind_is_an_alert():
    fair = both(month(region="north"), month(region="south"))
    unfair = both(month(375, 250, 125, 1750), month(225, 150, 275, 1850, region="south"))
    report = watch([fair, unfair], fairness=["region"], flag_is="benefit")
    assert "impact_ratio_fell" in report.alerts
    assert "south (region) got the favourable result 0.60 times as often" in report.said("impact_ratio_fell")


def test_a_sample_is_corrected_to_the_stated_rate():
    report = watch([USUAL, WORSE], volume=MONEY | {"positive_rate": 0.02, "capacity": 900})
    cost = report.evaluation.monitoring.cost
    assert (cost.extra_missed.value, cost.extra_false_flags.value) == pytest.approx((20, 245))
    assert report.check("flagged").estimate.value == pytest.approx(40 + 735)
    assert not watch([USUAL, WORSE], volume=MONEY | {"positive_rate": 0.21}).evaluation.monitoring.is_sampled


def test_a_small_month_does_not_reassure_or_disclose():
    small = watch([month(12, 8, 8, 72)] * 2)
    assert (small.evaluation.status, small.evaluation.needs_attention) == ("not_assessable", False)
    assert "too_small_to_tell" in small.kinds
    tiny = watch([USUAL, month(1, 0, 0, 1)]).evaluation
    assert tiny.result.confusion is None and {figure.value for figure in tiny.result.metrics.values()} == {None}


def test_a_restated_month_that_turns_out_bad_is_news_once():
    late, before = {"outcome_delay": "1 month"}, watch([USUAL] * 4, {"outcome_delay": "1 month"})
    restated = watch([USUAL, WORSE, USUAL, USUAL], late, history=before.history)
    assert restated.alerts == ["restated_worse"] and "is now 0.63, and not 0.75" in restated.said("restated_worse")
    assert watch([USUAL, WORSE, USUAL, USUAL, USUAL], late, history=restated.history).alerts == []


def test_an_alert_with_no_cause_of_its_own_still_leads():
    evaluation = watch([USUAL, USUAL]).evaluation
    fallen = Check("f1", "m", "fail", Estimate(0.4, 0.35, 0.45), kind="performance", baseline=0.6)
    period = replace(evaluation.periods["2025-02"], signals=[fallen])
    report = Watched(concluded(replace(evaluation, periods=evaluation.periods | {"2025-02": period})), None)
    assert (report.alerts, report.evaluation.status) == (["figure_moved"], "fail")
    assert re.fullmatch(r"F1.* fell from (0.60|60%) to (0.40|40%)", report.headline)
