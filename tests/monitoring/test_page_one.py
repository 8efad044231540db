"""Page one says whether a monitored model is still good enough, whether to keep it, what it does and what it adds."""

import re

import pandas as pd
import pytest

from reportgen.conclusions.front_page import front_page
from reportgen.document import room
from tests.monitoring.made_up import MONEY, both, month, watch
from tests.support import words_of

USUAL, WORSE, PENDING = month(), month(200, 300, 300, 1700), month(y=None)
LATE = {"outcome_delay": "1 month"}
BACKWARDS = month(50, 1000, 450, 1000)
ACCEPTED = {"accepted": [{"check": "auc", "until": "2025-06", "by": "Risk", "reason": "Retraining"}]}
KEEP, FOR_NOW = "Keep using the model.", "Keep using the model for now."
STOP, UNSUPPORTED = "Do not act on the model until", "This report does not support using the model as it is."
MEND, UNTESTED = "Put the data right before deciding", "The results cannot yet show whether to keep"


def auc_of(least):
    return {"criteria": [{"metric": "auc", "min": least}]}


def page_of(report):
    return words_of(report.pages.summary(0)["body"])


# The months, monitor's settings, other settings, and how the first two answers open.
SITUATIONS = {
    "steady": ([USUAL] * 2, {}, auc_of(0.6), "Yes. It works", KEEP),
    "no pass mark": ([USUAL] * 2, {}, {}, "Yes, if the baseline was.", KEEP),
    "narrowly met": ([USUAL] * 2, {}, auc_of(0.74), "Yes, by its criteria. It works", KEEP),
    "criterion missed": ([USUAL] * 2, {}, auc_of(0.8), "No. The one criterion was not met.", UNSUPPORTED),
    "weaker": ([USUAL, WORSE], {}, {}, "Some results are worse.", FOR_NOW),
    "at chance": ([USUAL, month(100, 400, 400, 1600)], {}, {}, "No: there is a serious problem.", STOP),
    "backwards": ([USUAL, BACKWARDS], {}, {}, "No.", STOP),
    "losing money": (
        [USUAL] * 2,
        {},
        {"volume": MONEY | {"value": {"true_positive": 10, "false_positive": -100}}},
        "No: it loses money.",
        STOP,
    ),
    "leaking": ([USUAL, month(500, 0, 0, 2000)], {}, auc_of(0.6), "This report cannot tell.", MEND),
    "no data": ([USUAL, None], {}, {}, "This report cannot tell.", MEND),
    "too few": ([USUAL, month(3, 2, 2, 18)], {"material": {"volume": 1000}}, {}, "This report cannot tell.", UNTESTED),
    "no outcomes yet": ([PENDING], LATE, auc_of(0.6), "It is too early to say.", "Wait for its outcomes"),
    "only the baseline judged": ([USUAL, PENDING], LATE, auc_of(0.6), "Yes, by its criteria in January 2025.", KEEP),
    "shifted since": (
        [USUAL, USUAL, month(y=None, x=2)],
        LATE | {"features": ["x"]},
        {},
        "It seemed so in February 2025, but there has been an alert since.",
        FOR_NOW,
    ),
    "refused": (
        [USUAL] * 2,
        {},
        {"opinion": {"rating": "Rejected", "by": "Validation"}},
        "Yes",
        "The reviewer’s opinion is against using the model. What does it do?",
    ),
    "always unfair": (
        [both(USUAL, month(100, 50, 400, 1950, region="south"))] * 2,
        {},
        {"fairness": ["region"], "flag_is": "benefit"},
        "Not for every group.",
        "Review whether to keep using the model. Have the differences between groups reviewed.",
    ),
    "early outcome worse": (
        [month(y=None, arrears=[1, 0, 1, 0]), WORSE.assign(arrears=WORSE["y"], y=None)],
        {"outcome_delay": "1 year", "early": [{"column": "arrears", "delay": "0 days"}]},
        {},
        "The early signs are worse",
        "Review whether to keep using the model.",
    ),
    "closed after a fall": ([USUAL, WORSE, None], {"season": {"closed": [3]}}, auc_of(0.7), "No.", UNSUPPORTED),
    "accepted but backwards": ([USUAL, BACKWARDS], ACCEPTED, {}, "No. The strength", STOP),
    "critical finding": (
        [USUAL] * 2,
        {},
        {"findings": [{"title": "No owner", "severity": "critical"}]},
        "No: there is a serious problem.",
        f"{UNSUPPORTED} Resolve the open findings.",
    ),
}


@pytest.mark.parametrize("situation", SITUATIONS)
def test_the_first_two_answers_open_with_the_verdict_and_the_advice(situation):
    months, monitor, settings, verdict, advice = SITUATIONS[situation]
    page = page_of(watch(months, monitor, **settings))
    assert f"Is it still good enough? {verdict}" in page
    assert f"What should we do? {advice}" in page


def test_the_page_and_the_email_say_what_the_model_does_and_adds():
    # At twice the month's size: 600 caught, 300 false flags and 400 missed, so 60,000 - 3,000.
    report = watch([month(300, 150, 200, 1850)] * 2, volume=MONEY)
    email = words_of(report.pages.fill("email/message.txt.j2", attached="report")["body"])
    for text in (page_of(report), email):
        assert (
            "What does it do at our volume? At February 2025’s rates, it flags about 900 of 5,000 loans a month, "
            "300 of them wrongly. It catches 600 defaults and misses 400. "
            "What does it add? 67% of those it picks are defaults, against 20% at random. "
            "It is worth about €57,000 a month more than doing nothing."
        ) in text


def test_a_model_with_no_cutoff_adds_its_ranking():
    page = page_of(watch([USUAL] * 2, models={"m": {"score": "p", "cutoff": "none"}}))
    assert "It ranks defaults ahead of other loans 75% of the time" in page


def test_the_workload_is_known_before_the_outcomes():
    assert "it flags about 1,000 of 5,000 loans a month." in page_of(watch([PENDING], LATE, volume=MONEY))


def test_a_criterion_that_is_only_waiting_for_outcomes_needs_no_attention():
    report = watch([PENDING], LATE, **auc_of(0.6))
    assert (report.evaluation.status, report.evaluation.needs_attention) == ("not_assessable", False)
    assert "The one criterion is waiting for outcomes." in page_of(report)
    assert watch(
        [USUAL, month(3, 2, 0, 0, y=1)], {"material": {"volume": 1e4}}, **auc_of(0.6)
    ).evaluation.needs_attention


def test_a_month_without_its_outcomes_is_said_to_await_them():
    report = watch([USUAL, USUAL, PENDING], LATE)
    assert "March 2025 ○ Awaiting outcomes" in words_of(report.pages.report())


def test_a_shift_that_seems_over_gives_its_length_and_what_the_return_to_normal_rests_on():
    busy = month(750, 500, 125, 1125, x=2)
    report = watch([USUAL, busy, busy, PENDING], LATE | {"features": ["x"]})
    assert report.headline == "Defaults stayed high in March 2025, at 35% against the usual 20%"
    assert report.action == "Leave the cutoff unchanged until the next outcomes."
    told = report.said("inputs_moved_positive_rate")
    assert told.startswith(
        "Defaults were unusually common for 2 months running: 35% of loans in March 2025, against 20%"
    )
    assert "the share flagged" not in told
    assert report.said("forecast_back_to_normal").startswith(
        "The busy spell may be over: for April 2025 the model forecasts 20% defaults,"
    )


def test_a_shift_that_seems_over_leads_with_its_effect_on_the_value():
    # At twice the data's volume, 750 catches and 500 false flags are worth 140,000, and 300 and 200 are worth 56,000.
    busy = month(750, 500, 125, 1125, x=2)
    report = watch([USUAL, busy, busy, PENDING], LATE | {"features": ["x"]}, volume=MONEY)
    assert report.headline == (
        "With many defaults in March 2025, the model added €140,000 a month, not its usual €56,000"
    )
    assert report.said("period_worth") == (
        "In March 2025 it was worth about €140,000 a month more than doing nothing, against €56,000 in the baseline. "
        "Flagging all would earn €143,000."  # 1,750 * 100 - 3,250 * 10
    )


def test_a_new_rate_sets_the_counts_beside_the_baselines():
    page = page_of(watch([month(300, 150, 200, 1850), month(150, 170, 100, 2080)], volume=MONEY))
    assert "Of 5,000 loans Baseline Feb 2025 Flagged 900 640 Rightly flagged 600 300" in page
    assert "Wrongly flagged 300 340 Missed 400 200" in page
    assert "Alert Raised by the unusual share of defaults, not by how well the model sorts loans." in page


@pytest.mark.parametrize(
    ("caught", "false_flags", "is_explained"), [(150, 225, True), (130, 25, True), (125, 225, False)]
)
def test_a_fall_in_value_is_put_down_to_the_rate_only_if_the_earlier_error_rates_give_about_the_same(
    caught, false_flags, is_explained
):
    # The baseline's error rates give 150 catches and 225 false flags here. 20 catches are worth 200 false flags.
    report = watch([USUAL, month(caught, false_flags, 250 - caught, 2250 - false_flags)], volume=MONEY)
    assert ("The quiet month explains the fall in value" in page_of(report)) == is_explained


def test_a_new_rate_does_not_clear_a_model_that_also_sorts_less_well():
    assert "not by how well" not in page_of(watch([USUAL, month(80, 300, 170, 1950)], volume=MONEY))


def test_many_alerts_keep_page_one_short_and_the_rest_goes_overleaf():
    usual = both(USUAL, month(region="south"))
    bad = both(month(400, 900, 350, 1500, x=2), month(100, 200, 400, 900, region="south", x=[None, None, 2, 2]))
    settings = {"volume": MONEY | {"capacity": 1100}, "fairness": ["region"], "flag_is": "benefit"} | auc_of(0.7)
    summary = watch([usual, bad], {"features": ["x"]}, **settings).pages.summary(0)
    not_prose = r'<(header|h2|table|figure|a)\b.*?</\1>|<div class="(key|overall \w+)">.*?</div>'
    assert len(words_of(re.sub(not_prose, "", summary["body"], flags=re.DOTALL)).split()) <= 200
    overleaf = words_of(summary["overleaf"])
    assert "got the favourable result" in overleaf and "Add capacity" in overleaf


def test_a_missed_criterion_that_is_accepted_is_not_called_met():
    report = watch([USUAL, WORSE], ACCEPTED, **auc_of(0.7))
    page = page_of(report)
    assert "The one criterion was not met, which has been accepted." in page and "Not met, but accepted" in page
    assert "was met" not in page and FOR_NOW in page and not report.evaluation.needs_attention
    two = watch([USUAL, WORSE], ACCEPTED, criteria=[{"metric": "auc", "min": 0.7}, {"metric": "flag_rate", "max": 0.1}])
    assert "Not one of the 2 criteria was met." in page_of(two)


def test_a_reason_to_stop_joins_the_cause_in_the_headline():
    # 60 caught and 980 false flags a month, at 100 and -10 each.
    report = watch([USUAL, month(30, 490, 20, 1960)], volume=MONEY)
    assert report.headline.endswith("Acting on the model loses about €3,800 a month")
    assert len(report.pages.wording.conclusions(level="serious")) > 1 and report.headline.count(". ") == 1


def test_with_one_verb_for_both_the_two_shares_are_told_apart():
    words = {"case": "claim", "positive": "fraud", "action": "refer"}
    page = page_of(watch([USUAL, month(200, 100, 300, 1900)], words=words))
    assert "the share of frauds referred (60% to 40%)" in page and "the share of claims referred (20% to 12%)" in page
    assert "referred 300 of 2,500 claims, including 200 of the 500 frauds." in page


def test_answers_outside_the_classes_are_named_as_the_cause():
    def answered(lost):
        return pd.DataFrame({"y": list("abca"), "said": [*"abc", "?"], "n": [1000 - lost, 600, 400, lost]}).query(
            "n > 0"
        )

    model = {"prediction": "said", "other_answers": "wrong"}
    report = watch([answered(0), answered(300)], outcome={"column": "y", "classes": list("abc")}, models={"m": model})
    assert report.headline == "15% of the answers are outside the list of classes, up from 0%"
    assert (report.alerts, report.action) == (["other_answers_rose"], "Check the job that scores loans.")


def test_a_few_stray_answers_do_not_explain_a_large_fall():
    keys = {"outcome": {"column": "y", "classes": list("abc")}}
    keys |= {"models": {"m": {"prediction": "said", "other_answers": "wrong"}}}
    usual = pd.DataFrame({"y": list("abc"), "said": list("abc"), "n": [1000, 600, 400]})
    worse = pd.DataFrame({"y": list("aaabc"), "said": list("a?bbc"), "n": [440, 60, 500, 600, 400]})
    assert watch([usual, worse], **keys).alerts == ["other_answers_rose", "accuracy_fell"]


def test_the_history_says_which_months_of_each_version_await_outcomes():
    first = watch([USUAL] * 3, LATE, about={"version": "1"})
    months = [USUAL.assign(q=None)] * 3 + [USUAL.assign(q=USUAL["p"])] * 3
    new_model = {"models": {"m": {"score": "q", "cutoff": 0.5}}, "blank_scores": "exclude"}
    second = watch(months, LATE, history=first.history, about={"version": "2"}, **new_model)
    reasons = {name: period.reason.kind for name, period in second.evaluation.periods.items()}
    assert (reasons["2025-03"], reasons["2025-06"]) == ("never_judged", "outcomes_not_due")


def test_a_change_from_last_year_is_not_put_down_to_the_season():
    report = watch([USUAL] * 13 + [month(150, 225, 100, 2025)], {"season": {"compare": "last_year"}})
    assert report.action.startswith("Find out what has changed since a year before")
    assert "Feb 2026; a year before 60%" in page_of(report)


def test_too_many_rows_are_not_called_incomplete():
    assert "has rows that do not belong" in watch([USUAL, both(USUAL, USUAL)]).action


@pytest.mark.parametrize(("flagged", "shown"), [(1000, "2,000"), (250, "500"), (560, None)])
def test_a_workload_that_has_moved_since_the_judged_month_is_given_too(flagged, shown):
    # 500 of the judged month's 2,500 loans are flagged, which is 1,000 at the volume.
    latest = month(0, flagged, 0, 2500 - flagged, y=None)
    report = watch([USUAL, USUAL, latest], LATE, volume=MONEY)
    page = page_of(report)
    if shown:
        assert f"Baseline Feb 2025 Mar 2025 Flagged 1,000 1,000 {shown} Rightly flagged 600 600 awaited" in page
        assert f"The workload {'rose' if flagged > 500 else 'fell'} to about {shown} in March 2025" in report.said(
            "latest_workload"
        )
    else:
        assert "At February 2025’s rates, it flags about 1,000 of 5,000 loans a month" in page
    assert ("of loans are flagged" in page) == ("awaited" not in page) == (not shown)


def test_a_workload_just_over_capacity_gets_its_own_step():
    report = watch([USUAL, USUAL], volume=MONEY | {"capacity": 990})
    assert report.action == "Arrange cover in case the workload stays at about 1,000 loans."


def test_the_status_names_one_or_two_alerts():
    assert "Alert Raised by the workload." in page_of(watch([USUAL, USUAL], volume=MONEY | {"capacity": 500}))


def test_the_cost_of_more_mistakes_stays_on_page_one_beside_the_latest_workload():
    # 100 more missed and 100 more false flags in 2,500 loans: twice that at the volume, at 100 and 10 each.
    page = page_of(watch([USUAL, WORSE, month(0, 1000, 0, 1500, y=None)], LATE, volume=MONEY))
    assert "Flagged 1,000 1,000 2,000" in page and "That costs about €22,000 a month." in page


def test_the_workload_of_broken_scoring_is_not_given():
    report = watch([USUAL, USUAL, month(0, 2500, 0, 0, y=None)], LATE, volume=MONEY)
    assert "scores_all_alike" in report.kinds and "latest_workload" not in report.kinds


def test_a_small_period_does_not_clear_the_ranking():
    page = page_of(watch([month(120, 80, 80, 720), month(54, 91, 36, 819)]))
    assert "Alert Raised by the unusual share of defaults. Is it" in page


def test_the_value_of_a_year_before_is_not_called_the_usual_one():
    months = [*[USUAL] * 13, month(750, 500, 125, 1125, x=2), PENDING]
    report = watch(months, LATE | {"features": ["x"], "season": {"compare": "last_year"}}, volume=MONEY)
    assert report.headline.endswith("the model added €140,000 a month, against €56,000 a year before")


def test_an_accepted_alert_is_told_in_full_however_little_room_there_is(monkeypatch):
    report = watch([USUAL, WORSE.assign(x=None)], ACCEPTED | {"features": ["x"]})
    front = front_page(report.evaluation)
    place = [worry.kind for worry in front.worries].index("alert_accepted") + 1
    assert place > 1
    for most in range(0, 250, 5):
        monkeypatch.setattr(room, "MOST_WORDS", most)
        assert room.room_for(front, report.pages.wording).in_full >= place
