"""The latest dataset is held to the user's limits. Counts are those of `counted.BANDS`, five times over."""

import pandas as pd

from tests.conclusions.counted import BANDS, VALUE, banded, monthly_volume
from tests.support import assert_worded, evaluate, kinds, prose, scored


def bands(changed=None):
    """With other numbers of positives and negatives at some scores."""
    counts = {score: pair for score, *pair in BANDS} | (changed or {})
    return banded([(score, 5 * positives, 5 * negatives) for score, (positives, negatives) in counts.items()])


def judged_first(first, later, cutoff=0.5, **settings):
    return evaluate({"test": first, "new": later}, cutoff, main="test", model={"scale": "score"}, **settings)


def test_a_criterion_that_only_the_later_data_misses_is_a_caution():
    later = bands({0.5: (36, 140), 0.3: (54, 470)})
    report = judged_first(bands(), later, criteria=[{"metric": "recall", "min": 0.8}])
    assert_worded(report, "later_misses_criterion", "caution", "it is 77% there, against a limit of 80%")
    assert kinds(report, section="datasets", level="good") == []
    assert kinds(report, answers=["verdict", "action"]) == ["unsettled_despite_criteria", "advise_testing_latest"]
    assert "77% there" in prose(report, "datasets")
    within_noise = judged_first(bands(), later, criteria=[{"metric": "recall", "min": 0.78}])
    assert "later_misses_criterion" not in kinds(within_noise)


def test_a_workload_that_outgrows_the_capacity_is_a_caution_and_stops_a_proposal():
    volume = monthly_volume(capacity=550, value={"true_positive": 100, "false_positive": -65})
    report = judged_first(bands(), bands({0.5: (60, 250), 0.3: (30, 360)}), volume=volume)
    assert_worded(report, "later_over_capacity", "caution", "about 600 a month, which is over the capacity of 550")
    assert kinds(report, answers="action") == ["advise_making_room"]
    assert kinds(judged_first(bands(), bands(), volume=volume), answers="action") == ["move_cutoff_for_value"]


def test_a_loss_on_the_later_data_is_a_caution_though_recall_and_false_flags_hold():
    rare = banded([(score, positives // 2, 5 * negatives) for score, positives, negatives in BANDS])
    report = judged_first(bands(), rare, volume=monthly_volume(value=VALUE))
    # 135 caught and 1,100 wrong among 8,560 cases: (13,500 - 22,000) * 2,000 / 8,560.
    assert_worded(report, "later_loses_value", "caution", "loses about €2,000 a month")
    assert "merit_pays" not in kinds(report)


def test_a_gap_between_groups_that_opens_later_is_a_caution():
    def by_sex(men, women):
        return pd.concat([men.assign(sex="m"), women.assign(sex="f")])

    fair, unfair = by_sex(bands(), bands()), by_sex(bands(), bands({0.5: (0, 0), 0.3: (90, 610)}))
    settings = {"fairness": ["sex"], "flag_is": "benefit"}
    assert_worded(judged_first(fair, unfair, **settings), "later_impact", "caution", "That ratio, 0.59, is clearly")
    assert "later_impact" not in kinds(judged_first(unfair, unfair, **settings))


def test_a_rival_that_fails_on_the_later_data_is_not_recommended():
    rows = scored(3000)
    rows = rows.assign(q=rows.p, p=(rows.p + scored(3000, seed=1).p) / 2)
    models = {"m": {"score": "p", "cutoff": 0.3}, "b": {"score": "q", "cutoff": 0.3}}
    assert "switch_model" in kinds(judged_first(rows, rows, models=models))
    report = judged_first(rows, rows.assign(q=scored(3000, seed=2).p), models=models)
    assert_worded(report, "rival_worse_later", "info", "not recommended, because it does worse on the later data")
    assert "switch_model" not in kinds(report)
    assert "Worse on later data" in prose(report, "comparison")
