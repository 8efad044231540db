"""Cases that are left out for a reason that has to do with the result. Counts are those of `counted.BANDS`."""

from tests.conclusions.counted import VALUE, banded, monthly_volume
from tests.support import assert_worded, evaluate, kinds, message, page_one, prose

ROWS = banded()


def test_decisions_are_not_judged_if_flagged_cases_have_no_outcome():
    report = evaluate(ROWS.assign(y=ROWS.y.where(ROWS.p < 0.5)), 0.5, volume=monthly_volume(value=VALUE))
    headline = "Outcomes are known for none of the 490 cases that the model flags"
    assert_worded(report, "flagged_unknown", "serious", "cannot show how good its decisions are", headline)
    assert "advise_checking" in kinds(report)
    assert "flags none" not in page_one(report) + prose(report)
    assert "are caught" not in page_one(report) + message(report)


def test_nor_if_the_other_cases_seldom_have_one():
    report = evaluate(ROWS.assign(y=ROWS.y.where((ROWS.p >= 0.5) | (ROWS.index % 10 == 0))), 0.5)
    assert_worded(report, "unflagged_unknown", "serious", "only 151 of the 1,510 cases that are not flagged")


def test_outcomes_that_are_missing_evenly_are_only_a_caution():
    assert kinds(evaluate(ROWS.assign(y=ROWS.y.where(ROWS.index % 10 == 0)), 0.5), level="serious") == []


def test_positive_cases_that_often_lack_a_score_are_said_to_flatter_the_model():
    def without_scores(rows):
        return evaluate(ROWS.assign(p=ROWS.p.mask(rows & (ROWS.index % 2 == 0))), 0.5, blank_scores="exclude")

    headline = "160 of the 320 positive cases have no score, and were left out"
    assert_worded(without_scores(ROWS.y == 1), "positives_unscored", "caution", "finds fewer positive cases", headline)
    assert "positives_unscored" not in kinds(without_scores(True))


def test_criteria_that_are_met_without_those_cases_do_not_support_approval():
    rows = ROWS.assign(p=ROWS.p.mask((ROWS.y == 1) & (ROWS.index % 2 == 0)))
    report = evaluate(rows, 0.5, blank_scores="exclude", criteria=[{"metric": "recall", "min": 0.7}])
    assert kinds(report, answers=["verdict", "action"]) == ["unsettled_despite_criteria", "advise_provisional_use"]
