"""The level, sentence and headline of what monitoring concludes, on months whose figures can be counted by hand."""

import pandas as pd
import pytest

from tests.monitoring.made_up import MONEY, both, dated, month, watch
from tests.support import assert_worded, words_of

USUAL, WORSE = month(), month(200, 300, 300, 1700)
LATE = {"outcome_delay": "1 month"}


def against(now, before):
    return f"{now} in February 2025, against {before} in the baseline"


def test_a_fall_in_ranking_is_answered_and_its_months_are_counted():
    report = watch([USUAL, WORSE, USUAL, WORSE, WORSE])
    figures = "the strength of the ranking was 0.63 in May 2025, against 0.75 in the baseline."
    assert_worded(report, "ranking_fell", "serious", f"worse at telling defaults from other loans: {figures}")
    assert_worded(report, "ranks_worse_than_before", "info", figures.removeprefix("the "))
    assert "Of the last 5 months, 3 raised an alert: May 2025, April 2025 and February 2025." in words_of(
        report.pages.report()
    )


@pytest.mark.parametrize(
    ("months", "kind", "sentence"),
    [
        (
            [USUAL, month(290, 200, 210, 1800)],
            "still_working",
            f"as well as before: the strength of the ranking was {against(0.74, 0.75)}.",
        ),
        (
            [USUAL, month(400, 100, 100, 1900)],
            "improved",
            f"better than before: the strength of the ranking was {against(0.88, 0.75)}.",
        ),
        ([USUAL, WORSE, USUAL], "recovered", "It has recovered, after 1 month with an alert"),
    ],
)
def test_good_news(months, kind, sentence):
    assert_worded(watch(months), kind, "good", sentence)


def test_a_shift_leaves_the_ranking_and_the_mistakes_as_before():
    report = watch([USUAL, month(290, 200, 210, 1800, x=2)], {"features": ["x"]})
    assert_worded(
        report,
        "ranks_as_before",
        "info",
        f"about as well as before: the strength of the ranking was {against(0.74, 0.75)}.",
    )
    assert_worded(report, "mistakes_as_before", "info", "not clearly more or fewer than in the baseline.")
    assert report.evaluation.monitoring.verdict == "shifted"


def test_a_possible_fall_is_watched():
    report = watch([USUAL, month(280, 200, 220, 1800)], {"material": {"auc": 0.01}})
    assert_worded(
        report, "may_rank_worse", "info", f"It may have slipped: the strength of the ranking was {against(0.73, 0.75)}."
    )
    assert report.action == "Nothing is urgent. Look again at the next report."


@pytest.mark.parametrize(
    ("march", "accepted", "ending"),
    [
        (
            USUAL,
            False,
            "the inputs raised no alert in March 2025, whose outcomes are still to come.",
        ),
        (month(x=2), False, "It went on in March 2025."),
        (month(x=2), True, None),
        (None, False, None),
    ],
)
def test_an_earlier_shift_has_ended_only_if_it_was_tested_and_is_gone(march, accepted, ending):
    entry = {"check": "psi", "feature": "x", "from": "2025-03", "until": "2025-06", "by": "Risk", "reason": "Campaign"}
    monitor = LATE | {"features": ["x"], "accepted": [entry] if accepted else []}
    report = watch([USUAL, month(750, 500, 125, 1125, x=2), march], monitor)
    told = [kind for kind in ("inputs_moved_positive_rate", "inputs_back_to_normal") if kind in report.kinds]
    said = " ".join(map(report.said, told))
    assert said.endswith(ending) if ending else "March" not in said


@pytest.mark.parametrize(
    ("cases", "headline"),
    [
        (month(350, 400, 150, 1600), "The model flags 30% of loans, up from 20%"),
        (month(275, 25, 225, 1975), "The model flags 12% of loans, down from 20%"),
    ],
)
def test_a_flag_rate_moves_either_way(cases, headline):
    report = watch([USUAL, cases], models={"m": {"score": "p", "scale": "score", "cutoff": 0.5}})
    assert_worded(report, "flag_rate_changed", "serious", "The model’s answers have moved", headline)
    assert report.action == "Find out whether the loans have changed, or the way that they are scored."


def test_a_sampled_month_is_told_at_the_stated_rate():
    # 60% of the 2% that are defaults, and 10% of the other 98%. The sample's own share is 20%.
    report = watch([USUAL, USUAL], volume=MONEY | {"positive_rate": 0.02})
    assert_worded(
        report,
        "period_at_volume",
        "info",
        "about 550 of 5,000 loans a month, 490 of them wrongly. It catches 60 defaults",
    )


def test_a_lasting_fall_gives_its_mean_and_its_length():
    baseline = {"baseline": {"from": "2025-01", "to": "2025-03"}}
    small = month(28, 40, 12, 320)
    # Recall falls from 70% to 55%, and the AUC with it, which leads unless so small a fall is said not to matter.
    fewer_caught = watch([small] * 3 + [month(22, 40, 18, 320)] * 6, baseline | {"material": {"auc": 0.2}})
    assert_worded(
        fewer_caught,
        "lasting_fall_in_decisions",
        "serious",
        "The share caught averaged 55% over the 6 months to September 2025, against 70% in the baseline.",
        "The share caught has been 55% for 6 months, down from 70%",
    )
    sagging = watch([small] * 3 + [month(22, 40, 18, 320)] * 6, baseline)
    assert_worded(
        sagging,
        "lasting_fall_in_ranking",
        "serious",
        "averaged 0.72 over the 6 months to September 2025, against 0.79 in the baseline.",
        "The model has done worse for 6 months: 0.72, down from 0.79",
    )


def test_an_early_outcome_is_worded_with_its_direction():
    def lent(cases):
        return cases.assign(arrears=cases["y"], y=None)

    monitor = {"outcome_delay": "1 year", "early": [{"column": "arrears", "delay": "1 month"}]}
    report = watch([lent(USUAL), lent(month(400, 100, 600, 1400)), lent(USUAL)], monitor)
    assert_worded(report, "early_ranking_fell", "serious", f"the strength of the ranking was {against(0.67, 0.75)}.")
    assert_worded(
        report,
        "early_rate_changed",
        "serious",
        against("40%", "20%"),
        "The early outcome arrears rose from 20% to 40% in February 2025",
    )
    assert report.action == "Look into the loans of February 2025 now, without waiting for their final outcomes."


def classified(**counts):
    """Each key is a true class and the answer given."""
    return pd.DataFrame([(*pair, count) for pair, count in counts.items()], columns=["y", "said", "n"])


def test_changes_in_classes():
    keys = {"outcome": {"column": "y", "classes": list("abc")}, "models": {"m": {"prediction": "said"}}}
    usual = {"aa": 900, "ab": 100, "bb": 720, "ba": 80, "cc": 180, "ca": 20}

    def after(**counts):
        return watch([classified(**usual), classified(**usual | counts)], **keys)

    lost = after(cc=140, ca=60)
    assert_worded(lost, "class_recall_fell", "serious", f"c that the model found was {against('70%', '90%')}.")
    assert_worded(lost, "period_accuracy", "info", "put 88% of 2,000 loans in the right class.")
    assert lost.action == "Look at what c is now being taken for."
    grown = after(aa=810, ab=90, bb=630, ba=70, cc=360, ca=40)
    assert_worded(
        grown,
        "class_share_changed",
        "serious",
        f"that are c was {against('20%', '10%')}.",
        "The class c rose from 10% to 20% of loans",
    )
    moved = after(ab=0, ac=100, ba=0, bc=80)
    assert_worded(
        moved,
        "answers_shifted",
        "serious",
        f"put in c was {against('18%', '9%')}.",
        "The answer c rose from 9% to 18% of loans",
    )


def test_a_new_mix_and_a_group_that_falls_behind():
    def mixed(north, south):
        risky = month(60 * south, 40 * south, 10 * south, 90 * south, region="south")
        return both(month(6 * north, 4 * north, 19 * north, 171 * north), risky)

    report = watch([mixed(16, 4), mixed(8, 12)], segments=["region"])
    assert_worded(
        report, "mix_changed", "serious", "south was 60% of loans in February 2025, against 20% in the baseline."
    )
    assert report.action == "Find out whether the new mix of region is here to stay. If it is, set a new baseline."
    fair = both(USUAL, month(region="south"))
    unfair = both(month(375, 250, 125, 1750), month(225, 150, 275, 1850, region="south"))
    report = watch([fair, unfair], fairness=["region"], flag_is="benefit")
    assert_worded(
        report,
        "impact_ratio_fell",
        "serious",
        "against 1.00 in the baseline.",
        "The impact ratio for region south fell from 1.00 to 0.60",
    )
    assert_worded(report, "review_fairness", "info", "Have the treatment of region south reviewed.")


def test_workload_and_standing_faults_each_get_their_step():
    losing = MONEY | {"value": {"true_positive": 10, "false_positive": -100}, "capacity": 700}
    report = watch([USUAL, USUAL], volume=losing, criteria=[{"metric": "recall", "min": 0.9}])
    assert_worded(
        report, "workload_over_capacity", "serious", "flags about 1,000 loans a month, and the capacity is 700."
    )
    assert_worded(
        report, "meet_capacity", "info", "Add capacity, or change the cutoff so that fewer loans are flagged."
    )
    assert_worded(
        report, "criterion_unmet_again", "info", "recall has now been missed 2 times running, since January 2025."
    )
    assert_worded(report, "tell_approver", "info", "Take the unmet criteria to whoever approved the model.")
    assert_worded(report, "review_use", "info", "review whether it should stay in use as it is.")


@pytest.mark.parametrize(
    ("period", "kind", "level", "headline"),
    [
        ("2025-02-01", "days_over_capacity", "caution", "The workload was over capacity on 2 of 30 days"),
        ("2025-02-02", "not_over_capacity_now", "info", None),
    ],
)
def test_days_over_capacity_are_a_caution_only_on_such_a_day(period, kind, level, headline):
    quiet = month(30, 20, 20, 180)
    days = dated([quiet] * 30 + [month(38, 25, 20, 180), month(36, 25, 20, 180), quiet], "2025-01-01", "D")
    report = watch(days, {"period": "day"}, period, volume={"cases": 250, "per": "day", "capacity": 60})
    assert_worded(
        report, kind, level, "more than the capacity of 60 on 2 of the last 30 days. The busiest had 63.", headline
    )


def test_a_restatement_is_an_alert_only_if_it_is_for_the_worse():
    history = watch([USUAL] * 4, LATE).history
    worse = watch([USUAL, WORSE, USUAL, USUAL], LATE, history=history)
    assert_worded(
        worse,
        "restated_worse",
        "serious",
        "is now 0.63, and not 0.75. That is an alert.",
        "Corrected data shows that the model did badly in February 2025",
    )
    assert worse.action == "Find out why the data for February 2025 changed, and tell those who had its report."
    alike = watch([USUAL, month(301, 200, 199, 1800), USUAL, USUAL], LATE, history=history)
    assert_worded(alike, "period_restated", "info", "the data changed after it was first read: February 2025.")


def test_an_accepted_alert_is_headed_with_its_end():
    entry = {"check": "auc", "until": "2025-06", "by": "Risk", "reason": "Retraining"}
    assert_worded(
        watch([USUAL, WORSE], {"accepted": [entry]}),
        "alert_accepted",
        "caution",
        "is 0.63, which would be an alert.",
        "A known alert on the strength of the ranking is accepted until June 2025",
    )


def test_retraining_says_nothing_of_scores_that_could_not_be_compared():
    report = watch([WORSE], {"baseline": {"auc": 0.75}})
    assert report.action.startswith("Look at how the loans of January 2025 differ from those that the model was built")


def test_the_methods_give_each_limit_with_its_own_figure():
    names = "auc segment ks calibration positive_rate volume missing psi recall precision value flag_rate capacity"
    material = {name: (place + 11) / 100 for place, name in enumerate(names.split())}
    methods = words_of(watch([USUAL, USUAL], {"material": material}).pages.report())
    assert (
        "a fall of 0.11 in AUC or accuracy (0.12 in a segment) or 0.13 in KS; a relative change of 14% in observed / "
        "expected, 15% in the positive rate or 16% in loans per day; a rise of 0.17 in the share of blanks; or a PSI "
        "of 0.18. For decisions it means a fall of 0.19 in recall or 0.20 in precision, or of 21% in value; a relative "
        "change of 22% in the share flagged; or a workload 23% over capacity."
    ) in methods
