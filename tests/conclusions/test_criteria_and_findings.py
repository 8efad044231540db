"""Recall is 75% (65.7% to 82.5%), precision 50%, and the false-positive rate 18.75%."""

import pytest

from reportgen import InputError
from reportgen.document.pages import Pages
from tests.support import (
    assert_worded,
    counted,
    evaluate,
    headed,
    kinds,
    message,
    page_one,
    prose,
    said,
    subject,
    typed_counts,
)

CLEAR, NARROW = {"metric": "recall", "min": 0.6}, {"metric": "precision", "min": 0.45}
MISSED, UNKNOWN = {"metric": "false_positive_rate", "max": 0.1}, {"metric": "auc", "min": 0.7}


def report_with(**settings):
    return typed_counts(tp=75, fp=75, fn=25, tn=325, date="2026-05-01", title="Loans", **settings)


@pytest.mark.parametrize(
    ("criteria", "banner", "sentence", "needs_attention"),
    [
        ([CLEAR], "● Criteria met", "The one criterion was clearly met.", False),
        (
            [CLEAR, NARROW, CLEAR | {"min": 0.5}],
            "▲ Criteria met",
            "All 3 criteria were met, 1 of them narrowly.",
            False,
        ),
        ([CLEAR, NARROW, UNKNOWN], "○ Criteria not fully assessed", "1 of the 3 criteria could not be assessed.", True),
        ([CLEAR, MISSED, NARROW, UNKNOWN], "■ Criteria not met", "1 of the 4 criteria was not met.", True),
    ],
)
def test_the_overall_result_is_the_same_everywhere(criteria, banner, sentence, needs_attention):
    report = report_with(criteria=criteria)
    verdict = "" if needs_attention else "Yes, by its criteria. "
    assert f"{banner} {verdict}{sentence}" in page_one(report)
    assert sentence in prose(report, "criteria") and sentence in message(report)
    assert subject(report).startswith(banner[2:] + ". ") and report.needs_attention == needs_attention


def test_the_console_names_each_criterion_that_failed():
    report = report_with(criteria=[CLEAR, MISSED | {"name": "Policy 4.2"}, {"metric": "sensitivity", "min": 0.8}])
    assert Pages(report.evaluation).console_lines()[1:] == [
        "Policy 4.2: False-positive rate is 19%, but must be at most 10%.",
        "Recall is 75%, but must be at least 80%.",
    ]
    assert kinds(report, answers="action") == ["advise_meeting_criteria"]


@pytest.mark.parametrize(
    ("limits", "light", "uncertain", "status"),
    [
        ({"min": 0.5, "target": 0.6}, "green", False, "pass"),
        ({"min": 0.5, "target": 0.75}, "green", True, "pass"),
        ({"min": 0.5, "target": 0.9}, "amber", False, "warn"),
        ({"min": 0.8, "target": 0.9}, "red", True, "fail"),
        ({"max": 0.9, "target": 0.6}, "amber", False, "warn"),
        ({"max": 0.6, "target": 0.5}, "red", False, "fail"),
    ],
)
def test_lights_follow_the_limit_and_the_target(limits, light, uncertain, status):
    report = report_with(criteria=[{"metric": "recall", **limits}])
    (check,) = report.results["checks"]
    assert (check["light"], check["uncertain"], check["status"]) == (light, uncertain, status)
    mark = {"green": "●", "amber": "▲", "red": "■"}[light]
    assert f"{mark} {light.title()}{' *' * uncertain} Red misses" in prose(report, "criteria")


def test_amber_is_a_caution_and_an_advisory_red_sets_nothing():
    report = report_with(criteria=[CLEAR | {"target": 0.9}, NARROW, MISSED | {"advisory": True}])
    assert (report.results["status"], report.needs_attention) == ("warn", False)
    assert said(report, "criteria_amber") == "No main criterion is red, and 1 of 2 is amber."
    assert said(report, "criterion_amber") == "Recall is 75%, within its limit but short of the target of 90%."
    assert "(advisory) (the share of other cases wrongly flagged) at most 10% 19%" in page_one(report)


def test_a_criterion_over_many_levels_is_one_row_on_page_one():
    levels = {"a": 45, "b": 20, "c": 48, "d": 25}
    rows = [
        row
        for name, caught in levels.items()
        for row in [(1, 1, name, caught), (1, 0, name, 50 - caught), (0, 0, name, 99)]
    ]
    criteria = [{"metric": "recall", "min": 0.6, "segment": "g"}]
    report = evaluate(
        counted(*rows, columns=("y", "p", "g")), models={"m": {"prediction": "p"}}, segments=["g"], criteria=criteria
    )
    assert "Recall for g b (the share of positive cases caught; 2 of 4 groups red) at least 60% 40%" in page_one(report)
    assert "for g d" not in page_one(report) and "for g d" in prose(report, "criteria")


def two_datasets(criterion):
    """Recall falls from 80% to 60%, and the false-positive rate rises from 10% to 25%."""
    old = counted((1, 1, 80), (1, 0, 20), (0, 1, 40), (0, 0, 360))
    new = counted((1, 1, 60), (1, 0, 40), (0, 1, 100), (0, 0, 300))
    criteria = [criterion | {"drop_from": "old"}]
    return evaluate({"old": old, "new": new}, main="new", models={"m": {"prediction": "p"}}, criteria=criteria)


@pytest.mark.parametrize(
    ("criterion", "text"),
    [
        ({"metric": "recall", "max": 0.1}, "Drop in recall from “old” is 20%, but must be at most 10%."),
        ({"metric": "fpr", "max": 0.02}, "Rise in false-positive rate from “old” is 15%, but must be at most 2%."),
        (
            {"metric": "recall", "max": "22%", "relative": True},
            "Relative drop in recall from “old” is 25%, but must be at most 22%.",
        ),
        ({"metric": "fpr", "max": "50%", "relative": True}, "Relative rise in false-positive rate from “old” is 150%"),
    ],
)
def test_a_limit_on_a_drop_is_on_deterioration(criterion, text):
    assert said(two_datasets(criterion), "criterion_red").startswith(text)


def test_a_drop_in_percent_must_say_what_it_is_a_percentage_of():
    with pytest.raises(InputError, match="add relative: true"):
        two_datasets({"metric": "recall", "max": "20%"})


def test_nothing_is_clearly_met_on_a_handful_of_cases():
    report = typed_counts(tp=5, fp=0, fn=0, tn=20, criteria=[{"metric": "recall", "min": 0.1}])
    assert report.results["status"] == "warn" and "Criteria met" not in subject(report)


@pytest.mark.parametrize(
    ("metric", "claimed", "status"),
    [("fpr", 0.001, "not_reproduced"), ("fpr", 0.0057, "reproduced"), ("specificity", 0.999, "not_reproduced")],
)
def test_the_tolerance_of_a_claim_scales_with_it(metric, claimed, status):
    report = typed_counts(tp=70, fp=58, fn=30, tn=9942, claims=[{"metric": metric, "value": claimed}])
    assert report.results["claims"][0]["status"] == status


def test_claims_are_worded_with_both_figures():
    report = report_with(claims=[{"metric": "recall", "value": value} for value in (0.75, 0.8, 0.9)])
    assert headed(report, "not_reproduced") == "The share of positive cases caught is 75%, not the 90% claimed"
    assert "75%, where the developer claimed 80%" in said(report, "claim_within_range")
    assert said(report, "claims_reproduced") == "1 of the developer’s 3 figures was reproduced."


def test_an_open_critical_finding_leads_everything_and_a_closed_one_nothing():
    finding = {"title": "Uses a prohibited variable. Do not deploy", "severity": "Critical"}
    report = report_with(criteria=[CLEAR], findings=[finding])
    assert subject(report) == "A critical finding is open: “Uses a prohibited variable. Do not deploy”: Loans"
    assert report.needs_attention and kinds(report, answers="action") == ["advise_closing_finding"]
    assert "Do not deploy" in Pages(report.evaluation).fill("email/brief.html.j2", squeeze=0)["body"]
    closed = report_with(criteria=[CLEAR], findings=[finding | {"status": "closed"}])
    assert subject(closed).startswith("Criteria met") and not closed.needs_attention


def test_findings_are_counted_by_their_state():
    findings = [
        {"title": "Late", "severity": "low", "due": "2026-04-30"},
        {"title": "Due today", "severity": "medium", "due": "2026-05-01"},
        {"title": "Grave", "severity": "high"},
        {"title": "Done", "severity": "high", "due": "2026-01-01", "status": "closed"},
    ]
    report = report_with(findings=findings)
    assert said(report, "findings_counted") == "Of the 4 findings, 3 are open, 1 of them overdue."
    assert kinds(report, topic="findings", answers="worry") == ["high_finding", "overdue_finding", "open_findings"]
    assert said(report, "overdue_finding") == "The finding “Late” was due on 30 April 2026, and is still open."


def test_an_opinion_is_shown_as_its_authors_and_takes_the_place_of_our_advice():
    opinion = {
        "rating": "Approved with conditions",
        "by": "Model validation",
        "conditions": ["Close F1"],
        "next_review": "2027-01-31",
    }
    report = report_with(criteria=[MISSED], opinion=opinion)
    assert subject(report).startswith("Approved with conditions. Criteria not met. ")
    text = "The opinion of Model validation is Approved with conditions. The condition is: Close F1. "
    text += "Next review: 31 January 2027."
    assert text in message(report)
    assert text.replace("The condition is: Close F1. ", "") in page_one(report)
    assert "What should we do? Meet the reviewer’s condition: Close F1." in page_one(report)
    assert "Model validation gives conditional approval, although the model fails its criterion" in page_one(report)
    assert "Is it good enough? Yes, but only on conditions. The opinion of Model validation" in page_one(report)
    assert "■ Criteria not met. The one criterion was not met." in page_one(report)
    assert "Do not approve" not in page_one(report)
    reasoned = report_with(criteria=[MISSED], opinion=opinion | {"reason": "It is a pilot."})
    for text in (page_one(reasoned), message(reasoned), prose(reasoned, "approval")):
        assert ": “It is a pilot”." in text


@pytest.mark.parametrize(
    ("criteria", "kind", "level", "sentence", "headline"),
    [
        ([CLEAR], "criteria_met", "good", "was clearly met", "The model meets its criterion: recall is 75%"),
        (
            [CLEAR, NARROW | {"min": 0.3}],
            "criteria_met",
            "good",
            "Both criteria were clearly met.",
            "The model meets both criteria",
        ),
        (
            [NARROW],
            "criteria_met_narrowly",
            "good",
            "was met, but narrowly.",
            "The model narrowly meets its one criterion",
        ),
        (
            [CLEAR, NARROW, CLEAR | {"min": 0.7}],
            "criteria_met_narrowly",
            "good",
            "All 3 criteria were met, 2 of them narrowly.",
            "The model meets all 3 criteria, 2 of them narrowly",
        ),
        (
            [CLEAR | {"target": 0.9}, NARROW],
            "criteria_amber",
            "caution",
            "1 of 2 is amber",
            "The model meets every limit, but misses 1 target",
        ),
        (
            [UNKNOWN],
            "criteria_not_assessed",
            "unknown",
            "could not be assessed.",
            "The one criterion could not be assessed",
        ),
        (
            [MISSED],
            "criteria_not_met",
            "serious",
            "The one criterion was not met.",
            "The model fails its criterion: false-positive rate is 19%",
        ),
        (
            [MISSED, CLEAR | {"min": 0.8}],
            "criteria_not_met",
            "serious",
            "Not one of the 2 criteria was met.",
            "The model fails every criterion: false-positive rate is 19%",
        ),
        (
            [CLEAR, MISSED, CLEAR | {"min": 0.8}],
            "criteria_not_met",
            "serious",
            "2 of the 3 criteria were not met.",
            "The model fails 2 of its 3 criteria: false-positive rate is 19%",
        ),
    ],
)
def test_the_overall_result_counts_the_criteria(criteria, kind, level, sentence, headline):
    assert_worded(report_with(criteria=criteria), kind, level, sentence, headline)


def test_a_criterion_that_is_in_doubt_says_why():
    report = report_with(criteria=[NARROW, UNKNOWN])
    assert (
        said(report, "criterion_narrow")
        == "Precision is 50%, which meets the limit of at least 45% but not beyond doubt."
    )
    assert said(report, "criterion_unassessed").startswith("AUC must be at least 0.70, but cannot be assessed, because")
    tiny = typed_counts(tp=5, fp=0, fn=0, tn=20, criteria=[{"metric": "recall", "min": 0.1}])
    assert_worded(tiny, "criteria_met_on_little_data", "unknown", "was met, but on too little data to be sure of it.")


def test_each_claim_stands_by_its_own_status():
    claims = [{"metric": "recall", "value": value} for value in (0.75, 0.8, 0.9, 0.95)]
    report = report_with(claims=[*claims, {"metric": "auc", "value": 0.85}])
    assert_worded(
        report,
        "not_reproduced",
        "caution",
        "caught is 75%, but the developer claimed 90%. 1 more claim was not reproduced either.",
    )
    rows = prose(report, "criteria").split(" of m on ")[1:]
    statuses = [
        "● Reproduced",
        "▲ Not reproduced, but within",
        "■ Not reproduced",
        "■ Not reproduced",
        "○ Not assessable",
    ]
    for row, claimed, status in zip(rows, ["75%", "80%", "90%", "95%", "0.85"], statuses, strict=True):
        assert row.split()[1] == claimed and status in row


def test_each_open_finding_is_worded_for_its_severity():
    severities = {"Banned": "critical", "Grave": "high", "Also grave": "high", "Minor": "low"}
    findings = [{"title": title, "severity": severity} for title, severity in severities.items()]
    report = report_with(findings=[*findings, {"title": "Late", "severity": "low", "due": "2026-04-30"}])
    assert_worded(report, "critical_finding", "serious", "The reviewer raised a critical finding: “Banned”.")
    assert_worded(
        report,
        "high_finding",
        "caution",
        "a finding of high severity: “Grave”. 1 more like it is open.",
        "A finding of high severity is open: “Grave”",
    )
    assert_worded(report, "overdue_finding", "caution", "still open", "A finding is overdue: “Late”")
    assert said(report, "open_findings") == "A finding is open: “Minor”."
    lesser = report_with(findings=[finding | {"severity": "low"} for finding in findings])
    assert said(lesser, "open_findings").startswith("4 lesser findings are open, including")
