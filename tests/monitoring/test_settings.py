"""Known changes, versions, early outcomes, other periods and other kinds of model."""

import re

import pandas as pd
import pytest

import reportgen
from reportgen import InputError
from reportgen.core.progress import quietly
from reportgen.jobs.verify import verify
from tests.monitoring.made_up import CONFIG, both, dated, month, watch
from tests.support import project, words_of

USUAL, WORSE, SHIFTED = month(), month(200, 300, 300, 1700), month(x=[2, 2, 1, 1])
ACCEPTED = {"check": "psi", "feature": "x", "from": "2025-02", "until": "2025-03", "by": "Risk", "reason": "Campaign"}


def accepting(months, **entry):
    return watch([USUAL, *[SHIFTED] * months], {"features": ["x"], "accepted": [ACCEPTED | entry]})


def test_an_accepted_alert_stays_visible_until_it_expires_or_passes_its_bound():
    report = accepting(2, up_to=5)
    assert (report.evaluation.status, report.evaluation.needs_attention) == ("warn", False)
    assert "Risk accepted it until March 2025, as far as 5.00: “Campaign”" in report.said("alert_accepted")
    expired = accepting(3)
    assert expired.statuses[1:] == ["warn", "warn", "fail"] and expired.check("psi", "x").streak == 3
    assert "only until March 2025" in expired.said("acceptance_expired")
    exceeded = accepting(1, up_to=0.5)
    assert exceeded.alerts == ["inputs_shifted"] and "only as far as 0.50" in exceeded.said("acceptance_exceeded")
    assert accepting(2, **{"from": "2025-03"}).statuses[1:] == ["fail", "warn"]


def test_accepting_a_cause_accepts_what_follows_from_it_and_nothing_else():
    entry = {"check": "auc", "until": "2025-06", "up_to": 0.6, "by": "Risk", "reason": "Retraining"}
    assert not watch([USUAL, WORSE], {"accepted": [entry]}).evaluation.needs_attention
    assert watch([USUAL, WORSE.assign(x=2)], {"accepted": [entry], "features": ["x"]}).alerts == ["inputs_shifted"]
    assert watch([USUAL, WORSE], {"accepted": [entry | {"up_to": 0.7}]}).alerts == ["ranking_fell"]


def test_a_closed_month_is_not_missing_data_and_a_note_is_shown():
    settings = {"season": {"closed": [3]}, "notes": {"2025-03": "The <office> was shut."}}
    report = watch([USUAL, USUAL, None], settings, criteria=[{"metric": "flag_rate", "max": 0.5}])
    assert (report.headline, report.evaluation.needs_attention) == (
        "March 2025 is closed, so no data was expected",
        False,
    )
    assert "Note on March 2025. The <office> was shut." in words_of(report.pages.summary(0)["body"])
    assert watch([USUAL, USUAL, None, USUAL], settings | {"outcome_delay": "1 month"}).evaluation.status == "pass"
    assert watch([USUAL, USUAL, None]).alerts == ["no_period_data"]


def test_a_season_is_compared_with_last_years():
    peak, season = month(750, 500, 125, 1125, x=2), {"features": ["x"], "season": {"compare": "last_year"}}
    year = [USUAL, peak, *[USUAL] * 10]
    again = watch([*year, USUAL, peak], season)
    assert again.evaluation.status == "pass" and "a year before" in again.said("still_working")
    assert again.statuses[1] == "fail"
    assert (
        watch([*year, USUAL, USUAL], season).headline
        == "Defaults fell from 35% to 20% of loans, with a shift in the input “x”"
    )


def test_a_new_version_is_judged_only_on_its_own_cases():
    months, late = [USUAL] * 5, {"outcome_delay": "2 months", "baseline": {"from": "2025-01", "to": "2025-01"}}
    criteria = [{"metric": "auc", "min": 0.7}]
    first = watch(months[:4], late, about={"version": "1"}, criteria=criteria)
    assert "criteria_met" in first.kinds
    second = watch(months, late, history=first.history, about={"version": "2"}, criteria=criteria)
    assert second.evaluation.monitoring.judged is None and "criteria_met" not in second.kinds
    assert "Version 2 is judged only on its own loans, and the report for July 2025" in second.said(
        "new_version_unjudged"
    )


def test_a_new_version_may_have_a_column_that_old_files_lack_and_old_reports_still_verify(tmp_path):
    frame = dated([USUAL] * 5)
    (tmp_path / "months").mkdir()
    settings = CONFIG | {"datasets": {"live": {"path": "months/*.csv"}}}
    settings["monitor"] = {"baseline": {"from": "2025-01", "to": "2025-02"}}

    def run(number, column, version):
        for day, cases in list(frame.groupby("day"))[:number]:
            if not (path := tmp_path / "months" / f"{day}.csv").exists():
                cases.rename(columns={"p": column}).to_csv(path, index=False)
        models = {"m": {"score": column, "cutoff": 0.5}}
        config = project(tmp_path, **settings | {"models": models, "about": {"version": version}})
        return reportgen.monitor(config, tmp_path / "out", period=f"2025-0{number}", formats="json").results

    run(3, "p", "1")
    run(4, "p2", "2")
    results = run(5, "p2", "2")
    assert [period["version"] for period in results["periods"].values()] == list("11122")
    assert (results["monitoring"]["baseline_periods"], results["status"]) == (["2025-04"], "pass")
    verification = verify(tmp_path / "out" / "2025-03", None, True, quietly)
    assert verification.differences == [] and "has been edited since" in verification.not_checked[0]
    assert verify(tmp_path / "out" / "2025-04", None, True, quietly).differences == []


def test_an_early_outcome_shows_a_change_long_before_the_real_one():
    def lent(cases):
        return cases.assign(arrears=cases["y"], y=None)

    settings = {"outcome_delay": "1 year", "early": [{"column": "arrears", "delay": "1 month"}]}
    steady = watch([lent(USUAL)] * 3, settings)
    assert steady.alerts == [] and "20% in February 2025, against 20%" in steady.said("early_as_before")
    report = watch(
        [lent(USUAL), lent(month(600, 150, 400, 1350)).assign(n=[400, 100, 600, 1400]), lent(USUAL)], settings
    )
    assert "was 40% in February 2025, against 20% in the baseline" in report.said("early_rate_changed")
    assert report.headline == "The model foresees arrears less well in February 2025: 0.67, down from 0.75"


def test_implied_figures_are_shown_only_where_they_have_tracked_the_truth():
    late = {"outcome_delay": "1 month"}
    assert "imply that 60% of defaults will be caught" in watch([USUAL] * 4, late).said("implied_recall")
    assert watch([USUAL] * 3, late).evaluation.periods["2025-03"].implied == {}
    wrong = watch([WORSE] * 4, late)
    assert (
        list(wrong.evaluation.periods["2025-04"].implied) == ["positive_rate"] and "implied_recall" not in wrong.kinds
    )


@pytest.mark.parametrize(("unit", "period", "days"), [("day", "2025-02-28", 30), ("month", "2025-02", 28)])
def test_days_over_capacity_are_counted(unit, period, days):
    quiet, busy = month(30, 20, 20, 180), month(36, 25, 20, 180)
    frame = dated([quiet] * 56 + [busy] * 3, "2025-01-01", "D")
    report = watch(frame, {"period": unit}, period, volume={"cases": 250, "per": "day", "capacity": 60})
    said = report.said("days_over_capacity")
    assert re.search(f"capacity of 60 on 3 of (the last )?{days} days. The busiest had 61", said)
    assert len(report.evaluation.monitoring.baseline_periods) == (28 if unit == "day" else 1)
    report.pages.for_screen(report.pages.summary(0)["body"])


def test_years_and_closed_weekdays():
    years = watch(dated([USUAL, USUAL, WORSE], "2022", "Y"), {"period": "year"}, "2024")
    assert list(years.evaluation.periods) == ["2022", "2023", "2024"] and "in 2024" in years.said("ranking_fell")
    weekdays = dated([USUAL] * 5, "2025-01-06", "D")
    assert not watch(weekdays, {"period": "day", "season": {"closed": "Saturday"}}, "2025-01-11").alerts


def answers(*rows):
    return pd.DataFrame(rows, columns=["y", "said", "n"]).assign(region="north")


def test_several_classes_with_answers_outside_the_list():
    usual = answers(("a", "a", 900), ("a", "b", 100), ("b", "b", 800), ("b", "c", 200), ("c", "c", 140), ("c", "a", 60))
    keys = {
        "outcome": {"column": "y", "classes": list("abc")},
        "models": {"m": {"prediction": "said", "other_answers": "wrong"}},
        "segments": ["region"],
    }
    assert watch([usual, usual], **keys).evaluation.status == "pass"
    lost = both(usual[usual["y"] != "c"], answers(("c", "c", 90), ("c", "a", 60), ("c", "sorry", 50)))
    report = watch([usual, lost], **keys)
    assert report.alerts == ["other_answers_rose"]
    assert "explains the change in the share found of c (70% to 45%)" in report.said("other_answers_rose")
    assert report.check("accuracy").estimate.value == pytest.approx(1790 / 2200)
    shares = {check.level: check for check in report.evaluation.monitoring.signals if check.metric == "flag_rate"}
    assert (shares["(another answer)"].estimate.value, shares["(another answer)"].status) == (
        pytest.approx(50 / 2200),
        "fail",
    )
    assert "Recall of c" in words_of(report.pages.report())


def test_a_rating_model_is_monitored_with_its_grades_and_no_word_of_decisions():
    keys = {"models": {"m": {"score": "p", "cutoff": "none"}}, "columns": CONFIG["columns"] | {"grade": "grade"}}
    usual, worse = (cases.assign(grade=list("BBAA")) for cases in (USUAL, month(300, 200, 400, 1600)))
    assert watch([usual, usual], **keys).evaluation.status == "pass"
    report = watch([usual, worse], criteria=[{"metric": "jeffreys_p", "segment": "grade", "min": 0.01}], **keys)
    assert {"grades", "criteria_not_met", "rating_grades_fail"} <= set(report.kinds)
    assert re.findall(r"(?i)\w*(?:flag|catch|caught|cutoff|recall)\w*", words_of(report.pages.report())) == []


def test_the_configs_features_are_monitored_in_their_own_bands():
    keys = {"features": {"x": {"bands": [5]}, "region": {"groups": {"home": ["north", "south"]}}}}
    keys["criteria"] = [{"metric": "psi", "feature": "each", "max": 0.25}]
    assert watch([USUAL, month(x=4, region="south")], **keys).alerts == []
    assert watch([USUAL, month(x=6)], **keys).alerts == ["inputs_shifted", "criteria_not_met"]


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("accepted: [{check: pis, until: 2025-03, by: A, reason: B}]", "Did you mean"),
        ("accepted: [{check: psi, feature: z, until: 2025-03, by: A, reason: B}]", "monitor.features"),
        ("accepted: [{check: psi, until: soon, by: A, reason: B}]", "not a period"),
        ("accepted: [{check: psi, from: 2025-04, until: 2025-03, by: A, reason: B}]", "comes before from"),
        ("accepted: [{check: psi, until: 2025-03, reason: B}]", "by"),
        ("notes: {May: Late}", "is not a month"),
        ("season: {closed: [13]}", "from 1 to 12"),
        ("early: [{column: y, delay: 1 month}]", "already an outcome"),
        ("early: [{column: a, delay: 3 months}]", "is not early"),
        ("early: [{column: a, delay: 1 month}]", r"monitor.early\[1\].column is \"a\", but"),
    ],
)
def test_a_bad_setting_is_refused_at_its_line(tmp_path, setting, said):
    config = project(tmp_path, dated([USUAL] * 2), **CONFIG)
    lines = [*config.read_text().splitlines(), "monitor:", "  outcome_delay: 2 months", f"  {setting}"]
    config.write_text("\n".join(lines))
    with pytest.raises(InputError, match=f"line {len(lines)}: .*{said}"):
        reportgen.monitor(config, tmp_path / "out", period="2025-02", formats="json")
    assert not (tmp_path / "out").exists()
