from datetime import date

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen import InputError
from reportgen.monitoring import calendar
from tests.support import ROOT, monthly, page_one, prose

WATCH = {"baseline": {"from": "2025-01", "to": "2025-04"}, "features": ["x", "region"]}
CONFIG = {
    "outcome": "y",
    "models": {"m": {"score": "p", "cutoff": 0.3}},
    "columns": {"date": "day"},
    "segments": ["region"],
}


@pytest.fixture
def watch(tmp_path):
    def watched(data, period="2025-08", monitor=None, **settings):
        options = {"monitor": WATCH | (monitor or {}), "formats": "json"} | settings
        return reportgen.monitor(CONFIG, tmp_path, data=data, period=period, **options)

    return watched


def alerts(report):
    return {
        (check["metric"], check["subject"])
        for check in report.results["monitoring"]["signals"]
        if check["status"] == "fail"
    }


def statuses(report):
    return [period["status"] for period in report.results["periods"].values()]


def test_a_steady_model_is_still_working(watch):
    report = watch(monthly())
    assert not report.needs_attention and "fail" not in statuses(report)
    assert "still working" in page_one(report) and "needs attention" not in page_one(report)


def test_a_decay_that_the_scores_do_not_show_is_caught_dated_and_priced(watch):
    volume = {
        "cases": 10_000,
        "per": "month",
        "value": {"true_positive": 100, "false_positive": -10},
        "currency": "EUR",
    }
    report = watch(monthly(m7={"signal": 0.4}, m8={"signal": 0.4}), volume=volume, formats="html")
    assert [status == "fail" for status in statuses(report)] == [False] * 6 + [True] * 2
    assert ("auc", None) in alerts(report) and ("psi", None) not in alerts(report)
    text = page_one(report)
    assert all(
        said in text for said in ("It has now lasted 2 months", "That costs about €", "The scores are spread as before")
    )
    assert "still working" not in text


def test_a_shifted_feature_is_named_with_the_band_that_moved(watch):
    report = watch(monthly(m8={"shift": 0.9}))
    assert {("psi", None), ("psi", "x")} <= alerts(report) and ("psi", "region") not in alerts(report)
    assert "“over 1.3” went from 10% to 3" in prose(report, "stability")


def test_a_new_category_and_new_blanks_are_named(watch):
    frame = monthly()
    late = frame.index[frame["day"] >= "2025-08"]
    frame.loc[late[:700], "region"], frame.loc[late[:300], "x"] = "abroad", None
    report = watch(frame)
    assert {("psi", "region"), ("missing", "feature:x")} <= alerts(report)
    assert "Empty on one side: “abroad”" in prose(report, "stability")


def test_one_failing_segment_is_named(watch):
    frame = monthly(rows=3000)
    broken = (frame["day"] >= "2025-08") & (frame["region"] == "south")
    frame.loc[broken, "y"] = frame.loc[broken, "y"].to_numpy()[::-1]
    assert "The fall is in region south" in page_one(watch(frame))


def test_a_detectable_but_immaterial_change_raises_no_alarm(watch):
    counts = [("2025-01-31", 500_000, 500_000), ("2025-02-28", 505_000, 495_000)]
    rows = [
        (day, p, y, n * share)
        for day, *sizes in counts
        for p, n in zip((0.1, 0.5), sizes, strict=True)
        for y, share in ((1, p), (0, 1 - p))
    ]
    frame = pd.DataFrame(rows, columns=["day", "p", "y", "n"]).round({"n": 0})
    report = watch(
        frame, "2025-02", {"baseline": None, "features": []}, segments=[], columns={"date": "day", "count": "n"}
    )
    (moved,) = (check for check in report.results["monitoring"]["signals"] if check["metric"] == "psi")
    assert moved["estimate"]["value"] == pytest.approx(0.0001, rel=0.01) and moved["p_value"] < 1e-11
    assert not report.needs_attention


def test_a_breached_criterion_always_shows(watch):
    report = watch(monthly(), criteria=[{"metric": "auc", "min": 0.95}])
    assert report.needs_attention and not alerts(report)
    assert "AUC (how well it ranks cases) at least 0.95" in page_one(report) and "missed 8 times running" in page_one(
        report
    )


def test_immature_periods_are_left_out_whole_and_never_pass(watch):
    frame = monthly()
    # Positives tend to be known first, so the outcomes that are in so far would mislead.
    frame.loc[(frame["day"] >= "2025-07") & (frame["y"] == 0), "y"] = None
    report = watch(frame, monitor={"outcome_delay": "2 months"})
    periods = report.results["periods"]
    assert [bool(period["models"]) for period in periods.values()] == [True] * 6 + [False] * 2
    assert statuses(report)[-2:] == ["not_assessable"] * 2 and not report.needs_attention
    assert periods["2025-08"]["implied"]["auc"] == pytest.approx(0.82, abs=0.02)
    assert "judging by June 2025" in page_one(report) and "assumes that the model is as reliable as before" in prose(
        report, "trends"
    )


def test_stable_scores_alone_are_not_called_working(watch):
    text = page_one(watch(monthly(), monitor={"outcome_delay": "4 months"}))
    assert "is not known yet" in text and "is still working" not in text


@pytest.mark.parametrize(
    ("spoil", "verdict"),
    [
        (lambda f: f[f["day"] < "2025-08"], "no_data"),
        (lambda f: f[f["day"] < "2025-08-12"], "stale"),
        (lambda f: f.assign(y=f["y"].where(f["day"] < "2025-08")), "no_outcomes"),
        (lambda f: pd.concat([f, f[f["day"] >= "2025-08"]]), "shifted"),
    ],
)
def test_missing_stale_or_doubled_data_is_never_green(watch, spoil, verdict):
    report = watch(spoil(monthly()), formats="html,xlsx")
    assert (report.results["monitoring"]["verdict"], statuses(report)[-1], report.needs_attention) == (
        verdict,
        "fail",
        True,
    )


def test_a_tiny_a_one_class_and_an_absent_month_do_not_stop_the_others(watch):
    frame = monthly(m5={"rows": 10})
    frame.loc[frame["day"].str.startswith("2025-06"), "y"] = 0
    report = watch(frame[~frame["day"].str.startswith("2025-07")], formats="html")
    assert "pass" not in statuses(report)[4:7] and not report.needs_attention
    assert report.results["periods"]["2025-06"]["models"]["m"]["metrics"]["auc"]["value"] is None


def test_the_baseline_can_be_a_dataset_or_typed_figures(watch):
    data = {"development": monthly(2, seed=9).drop(columns="day"), "live": monthly(m8={"signal": 0.4})}
    assert ("auc", None) in alerts(watch(data, main="live", monitor={"baseline": {"dataset": "development"}}))
    assert alerts(watch(monthly(), monitor={"baseline": {"auc": 0.92}})) == {("auc", None)}


@pytest.mark.parametrize(("unit", "period", "count"), [("week", "2025-W21", 21), ("quarter", "2025-q2", 2)])
def test_weeks_and_quarters_and_a_yes_no_model(watch, unit, period, count):
    frame = monthly().assign(d=lambda f: np.where(f["p"] > 0.3, 1, 0))
    report = watch(frame, period, {"period": unit, "baseline": None}, models={"m": {"prediction": "d"}}, formats="html")
    assert len(report.results["periods"]) == count


def test_the_calendar_crosses_years():
    assert [calendar.last_complete(date(2027, 1, 2), unit) for unit in ("week", "month", "quarter")] == [
        "2026-W52",
        "2026-12",
        "2026-Q4",
    ]
    assert calendar.is_mature("2025-10", "2026-01", "3 months") and not calendar.is_mature(
        "2025-11", "2026-01", "3 months"
    )


@pytest.mark.parametrize(
    ("period", "said"), [("2025-13", "is not a month"), ("2025-Q1", "is not a month"), ("2999-01", "not over yet")]
)
def test_a_bad_period_is_refused_and_nothing_is_written(watch, tmp_path, period, said):
    with pytest.raises(InputError, match=said):
        watch(monthly(), period)
    assert list(tmp_path.iterdir()) == []


def test_the_flights_example_reports_on_its_last_month(tmp_path):
    report = reportgen.monitor(ROOT / "configs" / "monitoring.yaml", tmp_path, formats="json")
    assert (report.results["monitoring"]["period"], report.results["monitoring"]["judged"]) == ("2013-12", "2013-11")


def test_missing_outcomes_lead_the_report_before_the_model_is_blamed(watch):
    frame = monthly()
    frame.loc[(frame["day"] >= "2025-08") & (frame["y"] == 0) & (frame.index % 3 > 0), "y"] = None
    report = watch(frame)
    assert report.needs_attention and "are still missing, so the figures on performance may be biased" in page_one(
        report
    )


def test_a_month_with_no_data_does_not_reset_a_run_of_alerts(watch):
    frame = monthly(m6={"signal": 0.3}, m8={"signal": 0.3})
    text = page_one(watch(frame[~frame["day"].str.startswith("2025-07")]))
    assert "2 alerts since June 2025" in text and "There is no data for July 2025" in text


def test_data_that_starts_in_the_middle_of_a_period_does_not_make_full_ones_look_large(watch):
    frame = monthly(3, 3000)
    assert not alerts(watch(frame[frame["day"] >= "2025-01-16"], "2025-03", {"baseline": None}))
