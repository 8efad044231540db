"""Counted, weighted, clustered and over-sampled data."""

import numpy as np
import pandas as pd
import pytest

from tests.support import ROOT, evaluate, judged, page_one, prose, result, scored

TWO = {"m": {"score": "p", "cutoff": 0.3}, "n": {"score": "q", "cutoff": 0.3}}
VOLUME = {"cases": 9000, "capacity": 900, "value": {"true_positive": 9, "false_positive": -2}}


@pytest.fixture(scope="module")
def frame():
    rng, cases = np.random.default_rng(1), scored(1500).round(2)
    cases["p"] = cases["p"].clip(0.01, 0.99)
    return cases.assign(
        q=(cases["p"] + rng.normal(0, 0.1, 1500)).clip(0.01, 0.99).round(1), g=rng.choice(["a", "b"], 1500)
    )


def numbers(value, place=""):
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {
            name: number
            for key, item in items
            if key != "account"
            for name, number in numbers(item, f"{place}.{key}").items()
        }
    return {place: value}


def width(report, key):
    figures = result(report)["metrics"][key]
    return figures["high"] - figures["low"]


def test_counted_rows_give_exactly_the_results_of_the_expanded_rows(frame):
    settings = {"models": TWO, "volume": VOLUME, "segments": ["g"], "fairness": ["g"]}
    counted = frame.value_counts().reset_index()
    assert len(counted) < len(frame) / 2
    expected = numbers(judged(evaluate(frame, **settings)))
    assert numbers(judged(evaluate(counted, columns={"count": "count"}, **settings))) == pytest.approx(
        expected, abs=1e-9
    )


def test_scaling_every_weight_changes_no_figure_and_no_interval(frame):
    weights = np.random.default_rng(2).lognormal(size=len(frame))
    small, large = (
        judged(evaluate(frame.assign(w=weights * scale), models=TWO, columns={"weight": "w"})) for scale in (1, 1e6)
    )
    assert numbers(large["models"]["m"]["metrics"]) == pytest.approx(numbers(small["models"]["m"]["metrics"]))
    assert large["comparisons"][0]["p_value"] == pytest.approx(small["comparisons"][0]["p_value"])


@pytest.mark.parametrize("key", ["auc", "recall", "precision", "mcc", "brier", "calibration_slope"])
def test_repeating_each_case_within_its_cluster_adds_no_certainty(frame, key):
    repeated = pd.concat(
        [frame.assign(who=range(len(frame)), serial=len(frame) * visit + frame.index) for visit in range(4)]
    )
    once = width(evaluate(frame), key)
    assert width(evaluate(repeated, columns={"cluster": "who"}), key) == pytest.approx(once, rel=0.02)
    assert width(evaluate(repeated), key) == pytest.approx(once / 2, rel=0.03)


def test_amounts_give_the_share_of_money_caught():
    cases = pd.DataFrame({"y": [1, 1, 1, 0], "p": [0.9, 0.5, 0.1, 0.8], "owed": [700, 100, 200, 5000]})
    report = evaluate(pd.concat([cases] * 20), columns={"amount": "owed"})
    assert result(report)["metrics"]["amount_caught"]["value"] == pytest.approx(0.8)
    assert "80% of the money at stake" in prose(report)


def test_an_over_sampled_test_set_is_corrected_to_the_real_rate(frame):
    rate = frame["y"].mean()
    enriched = pd.concat([frame, *[frame[frame["y"] == 1]] * 3])
    truth, report = result(evaluate(frame, volume=VOLUME)), evaluate(enriched, volume=VOLUME | {"positive_rate": rate})
    figures = result(report)
    for key in ("precision", "average_precision", "npv", "brier", "calibration_slope"):
        assert figures["corrected"][key]["value"] == pytest.approx(truth["metrics"][key]["value"], abs=1e-7)
    assert figures["metrics"]["precision"]["value"] > truth["metrics"]["precision"]["value"] + 0.2
    assert [row["lift"] for row in figures["gains"]] == pytest.approx([row["lift"] for row in truth["gains"]])
    assert figures["volume"]["value"]["value"] == pytest.approx(truth["volume"]["value"]["value"])
    assert "figures that depend on this are corrected" in page_one(report)
    assert figures["calibration"]["verdict"] == truth["calibration"]["verdict"]


def test_a_criterion_on_precision_uses_the_real_rate(frame):
    criteria = [{"metric": "precision", "min": 0.3}, {"metric": "precision", "min": 0.3, "segment": "g"}]
    report = evaluate(frame, criteria=criteria, segments=["g"], volume={"cases": 10, "positive_rate": 0.01})
    assert [check["status"] for check in report.results["checks"]] == ["fail"] * 3


def test_the_flights_get_the_standard_errors_of_their_days():
    flights = pd.read_csv(ROOT / "sample_data" / "flights_later.csv").rename(columns={"late": "y", "boosted": "p"})
    report = evaluate(flights, cutoff=0.25, columns={"date": "date"})
    assert result(report)["standard_error"] == pytest.approx(0.0093, rel=0.04)
    assert [width(report, key) / 3.92 for key in ("recall", "flag_rate")] == pytest.approx([0.025, 0.013], rel=0.04)
    assert "allow for cases on the same date moving together (184 dates)." in prose(report, "data")
    assert "rests on at least 5 dates" in prose(report, "methods")


def test_the_report_says_how_many_cases_had_no_date(frame):
    days = ["", "", "", *(f"2025-{row % 12 + 1:02}" for row in range(len(frame) - 3))]
    report = evaluate(frame.assign(day=days), columns={"date": "day"})
    assert result(report)["dates"] == {"count": 12, "undated": 3, "allowed_for": True, "degrees_of_freedom": 11}
    assert "moving together (12 dates; 3 cases had no date)." in prose(report, "data")


def test_with_few_dates_the_ranges_are_those_of_independent_cases_and_the_report_says_so(frame):
    report, undated = evaluate(frame.assign(day="2025-03-31"), columns={"date": "day"}), evaluate(frame)
    assert numbers(result(report)["metrics"]) == pytest.approx(numbers(result(undated)["metrics"]))
    assert "Too few dates" in prose(report, "data")
    assert "dates" not in prose(undated, "data") + prose(undated, "methods")


def test_a_site_that_is_both_cluster_and_segment_gets_ranges_within_it(frame):
    sites = frame.assign(site=np.arange(len(frame)) % 3)
    clustered, plain = (
        result(evaluate(sites, segments=["site"], columns=columns))["segments"]["site"]
        for columns in ({"cluster": "site"}, {})
    )
    assert clustered["0"]["metrics"]["auc"]["low"] is not None
    assert numbers(clustered) == pytest.approx(numbers(plain))


def test_a_grade_is_not_blamed_for_one_bad_day():
    day = np.arange(2000) % 20
    rows = pd.DataFrame({"day": [f"2025-01-{n + 1:02}" for n in day], "p": 0.1, "grade": "A"})
    rows["y"] = ((day == 0) | (np.arange(2000) // 20 % 10 == 0)).astype(int)
    plain, by_day = (
        result(evaluate(rows, columns={"grade": "grade", **date}))["grades"]["A"] for date in ({}, {"date": "day"})
    )
    assert max(plain["binomial_p"], plain["jeffreys_p"]) < 1e-6
    assert min(by_day["binomial_p"], by_day["jeffreys_p"]) > 0.05
