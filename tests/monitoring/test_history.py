import json
import re
import resource
import shutil
import subprocess
import time
from pathlib import Path

import pandas as pd
import pytest

import reportgen
from reportgen.monitoring import measuring
from reportgen.results import history
from tests.support import command, files_in, monthly, page_one, project, prose, run

SETTINGS = {
    "datasets": {"live": {"path": "months/*.csv"}},
    "columns": {"date": "day"},
    "segments": ["region"],
    "monitor": {"baseline": {"from": "2025-01", "to": "2025-03"}, "features": ["x"]},
}
FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "version_1" / "five_months"


def deliver(folder, frame):
    (folder / "months").mkdir(exist_ok=True)
    for month, cases in frame.groupby(frame["day"].str[:7]):
        cases.to_csv(folder / "months" / f"{month}.csv", index=False)


@pytest.fixture
def site(tmp_path):
    deliver(tmp_path, monthly(5, 600))
    project(tmp_path, **SETTINGS)
    return tmp_path


def watch(site, period, formats="json", **settings):
    return reportgen.monitor(site / "model.yaml", site / "out", period=period, formats=formats, **settings)


def aucs(report):
    return {
        name: period["models"]["m"]["metrics"]["auc"]["value"]
        for name, period in report.results["periods"].items()
        if period["models"]
    }


def test_a_rerun_changes_nothing_even_on_another_day(site, monkeypatch):
    project(site, **SETTINGS, date=None)
    (site / "model.yaml").write_text((site / "model.yaml").read_text().replace("date: null\n", ""))
    watch(site, "2025-05", "html")
    before = {path: path.stat().st_mtime_ns for path in (site / "out").rglob("*.*") if not path.name.endswith(".lock")}
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1790000000")
    deliver(site, monthly(6, 600))
    watch(site, "2025-05", "html")
    assert {
        path: path.stat().st_mtime_ns for path in (site / "out").rglob("*.*") if not path.name.endswith(".lock")
    } == before


def test_stored_results_read_back_as_the_same_bytes(site):
    watch(site, "2025-05", volume={"cases": 900, "capacity": 90}, criteria=[{"metric": "flagged"}])
    path = site / "out" / "2025-05" / "results.json"
    assert reportgen.load(path).to_bytes("json") == path.read_bytes()


def test_only_the_new_period_is_computed(site, monkeypatch):
    watch(site, "2025-04")
    calls, real = [], measuring.with_outcomes
    monkeypatch.setattr(measuring, "with_outcomes", lambda *arguments: calls.append(1) or real(*arguments))
    assert len(aucs(watch(site, "2025-05"))) == 5
    assert len(calls) == 1


def test_the_trend_and_baseline_survive_the_deletion_of_old_inputs(site):
    before = aucs(watch(site, "2025-05"))
    shutil.rmtree(site / "months")
    assert watch(site, "2025-06").results["monitoring"]["verdict"] == "no_data"
    frame = monthly(6, 600)
    deliver(site, frame[frame["day"] >= "2025-05-20"])
    report = watch(site, "2025-06")
    assert {name: aucs(report)[name] for name in before} == before
    assert not report.needs_attention and not any(period["restated"] for period in report.results["periods"].values())


def test_a_header_only_file_is_missing_data(site):
    (site / "months" / "2025-06.csv").write_text("day,y,p,x,region\n")
    done = run("monitor", site / "model.yaml", "--out", site / "out", "--period", "2025-06", "--format", "json")
    assert (done.returncode, "No data arrived for June 2025" in done.stdout, "\x1b" in done.stdout + done.stderr) == (
        3,
        True,
        False,
    )


def test_corrected_data_restates_the_period_and_keeps_the_issued_report(site):
    watch(site, "2025-05", "html")
    issued = files_in(site / "out" / "2025-05")
    frame = monthly(5, 600)
    frame.loc[len(frame) - 1, "y"] = 1 - frame["y"].iloc[-1]
    deliver(site, frame)
    report = watch(site, "2025-05", "html")
    assert [period["restated"] for period in report.results["periods"].values()] == [False] * 4 + [True]
    assert "May 2025 is restated" in prose(report, "history")
    assert files_in(site / "out" / "2025-05" / "issued" / "1") == issued


def test_reordered_rows_and_outcomes_that_arrive_on_time_restate_nothing(site):
    frame, late = monthly(6, 600), {"monitor": SETTINGS["monitor"] | {"outcome_delay": "1 month"}}
    deliver(site, frame.assign(y=frame["y"].where(frame["day"] < "2025-05")))
    watch(site, "2025-05", **late)
    deliver(site, frame.sample(frac=1, random_state=0))
    report = watch(site, "2025-06", **late)
    assert "2025-05" in aucs(report) and not any(period["restated"] for period in report.results["periods"].values())


def test_a_changed_cutoff_is_shown_and_earlier_periods_keep_theirs(site):
    watch(site, "2025-04")
    report = watch(site, "2025-05", "html", models={"m": {"score": "p", "cutoff": 0.5}})
    assert [period["models"]["m"]["cutoff"] for period in report.results["periods"].values()] == [0.3] * 4 + [0.5]
    assert "From May 2025, the cutoff changed from “0.3” to “0.5”" in page_one(report)


def test_a_chosen_cutoff_and_the_bands_stay_frozen_when_the_baseline_is_corrected(site):
    chosen = {"models": {"m": {"score": "p"}}}
    first = watch(site, "2025-04", **chosen).results
    deliver(site, monthly(3, 600, seed=7))
    second = watch(site, "2025-05", **chosen).results
    assert second["models"]["m"]["cutoff"] == first["models"]["m"]["cutoff"]
    assert second["monitoring"]["scores"]["edges"] == first["monitoring"]["scores"]["edges"]


def test_the_index_links_every_period_to_something_that_exists(site):
    watch(site, "2025-04", "html")
    watch(site, "2025-05", "html")
    links = re.findall(r'href="([^"#]+)#?([^"]*)"', (site / "out" / "index.html").read_text())
    assert len(links) == 5
    assert all(f'id="{anchor or "summary"}"' in (site / "out" / file).read_text() for file, anchor in links)


def test_a_period_still_verifies_after_later_ones_arrive_but_not_after_its_own_data_changes(site):
    watch(site, "2025-05")
    frame = monthly(6, 600)
    deliver(site, frame)
    watch(site, "2025-06")
    assert run("verify", site / "out" / "2025-05").returncode == 0
    late = frame[frame["day"].str.startswith("2025-05")].head(9).assign(p=0.123)
    late.to_csv(site / "months" / "late.csv", index=False)
    done = run("verify", site / "out" / "2025-05")
    assert (done.returncode, "is 600 in the report, but is now 609" in done.stdout) == (3, True)


LATE = {"monitor": SETTINGS["monitor"] | {"outcome_delay": "1 month"}}


def test_renaming_the_model_changes_no_figure(site):
    deliver(site, monthly(6, 600))
    criteria = [{"metric": "auc", "min": 0.6}]
    watch(site, "2025-05", criteria=criteria, **LATE)
    report = watch(site, "2025-06", "html", criteria=criteria, models={"new": {"score": "p", "cutoff": 0.3}}, **LATE)
    periods = list(report.results["periods"].values())
    assert [next(iter(period["models"].values()))["cutoff"] for period in periods[:5]] == [0.3] * 5
    assert not report.needs_attention and all(period["status"] == "pass" for period in periods[3:5])


def test_an_older_period_is_not_reported_under_another_model(site):
    watch(site, "2025-05")
    with pytest.raises(reportgen.InputError, match="differ from those that 2025-04 was judged by"):
        watch(site, "2025-04", models={"m": {"score": "x", "scale": "score", "cutoff": 1}})


def test_a_baseline_is_not_frozen_until_its_outcomes_are_in(site):
    frame = monthly(5, 600, m5={"signal": 0.1})
    deliver(site, frame.assign(y=frame["y"].where(frame["day"] >= "2025-04")))
    blind = watch(site, "2025-04", "html")
    assert (blind.results["monitoring"]["verdict"], blind.needs_attention) == ("no_baseline", True)
    deliver(site, frame)
    assert watch(site, "2025-05").results["monitoring"]["verdict"] == "degraded"


def test_rows_left_in_a_later_file_do_not_restate_a_deleted_period(site):
    frame = monthly(6, 600)
    late = frame[frame["day"].str.startswith("2025-04")].tail(3).assign(p=0.123)
    late.to_csv(site / "months" / "late.csv", index=False)
    before = aucs(watch(site, "2025-05"))
    (site / "months" / "2025-04.csv").unlink()
    deliver(site, frame[frame["day"] >= "2025-06"])
    for _ in range(2):
        report = watch(site, "2025-06")
        assert (aucs(report)["2025-04"], report.results["monitoring"]["not_read_again"]) == (
            before["2025-04"],
            ["2025-04"],
        )


def test_the_latest_period_follows_its_data_when_it_shrinks_or_is_emptied(site):
    watch(site, "2025-05")
    frame = monthly(5, 600)
    shutil.rmtree(site / "months")
    deliver(site, frame[frame["day"] > "2025-05-01"])
    assert watch(site, "2025-05").results["periods"]["2025-05"]["restated"]
    (site / "months" / "2025-05.csv").write_text("day,y,p,x,region\n")
    assert watch(site, "2025-05").results["monitoring"]["verdict"] == "no_data"
    assert "2025-05" in history.read(site / "out", "month").periods


@pytest.mark.parametrize("baseline", [None, SETTINGS["monitor"]["baseline"]])
def test_a_new_baseline_is_never_made_from_what_is_left(site, baseline):
    watch(site, "2025-04", monitor={"baseline": baseline})
    (site / "months" / "2025-01.csv").unlink()
    with pytest.raises(reportgen.InputError, match="the data for 2025-01 is gone"):
        watch(site, "2025-05", monitor={"baseline": baseline}, segments=[])


def test_a_mistyped_date_is_not_the_first_period(site):
    monthly(1, 1).assign(day="2024-06-01").to_csv(site / "months" / "typo.csv", index=False)
    assert watch(site, "2025-05", monitor={"period": "month"}).results["monitoring"]["baseline_periods"] == ["2025-01"]


def test_another_file_for_the_baseline_dataset_is_a_new_baseline(site):
    def against(file, period):
        monthly(1, 2000, seed=4).to_csv(site / file, index=False)
        datasets = SETTINGS["datasets"] | {"dev": {"path": file}}
        return watch(site, period, "html", datasets=datasets, main="live", monitor={"baseline": {"dataset": "dev"}})

    assert "first.csv" in prose(against("first.csv", "2025-04"), "record")
    assert [check["what"] for check in against("second.csv", "2025-05").results["monitoring"]["changes"]] == [
        "baseline"
    ]


def test_a_report_from_before_the_baseline_was_complete_still_verifies(site):
    watch(site, "2025-02")
    watch(site, "2025-05")
    assert run("verify", site / "out" / "2025-02").returncode == 0


def test_monitoring_can_start_before_any_outcome_file_has_arrived(site):
    deliver(site, monthly(5, 600).drop(columns="y").rename_axis("id").reset_index())
    datasets = {"live": {"path": "months/*.csv", "outcomes": "outcomes/*.csv"}}
    report = watch(site, "2025-01", "html", datasets=datasets, columns={"date": "day", "id": "id"}, **LATE)
    assert (report.results["periods"]["2025-01"]["outcomes"], report.needs_attention) == ("pending", False)


def arguments(site, period):
    return "monitor", site / "model.yaml", "--out", site / "out", "--period", period, "--format", "json"


def test_runs_at_once_lose_nothing(site):
    running = [
        subprocess.Popen(command(*arguments(site, period)), stdout=subprocess.DEVNULL)
        for period in ("2025-05", "2025-04", "2025-05")
    ]
    assert [process.wait(120) for process in running] == [0, 0, 0]
    assert len(history.read(site / "out", "month").periods) == 5
    assert not list((site / "out").rglob("issued"))


@pytest.mark.parametrize("delay", [0, 0.004, 0.02, 0.06])
def test_a_kill_while_writing_leaves_the_history_whole(site, delay):
    watch(site, "2025-04")
    (site / "out" / ".monitor.lock").unlink(missing_ok=True)
    with subprocess.Popen(command(*arguments(site, "2025-05")), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not (site / "out" / ".monitor.lock").exists():
            time.sleep(0.0005)
        time.sleep(delay)
        process.kill()
    assert len(history.read(site / "out", "month").periods) in (4, 5)
    assert len(aucs(watch(site, "2025-05"))) == 5
    assert not list((site / "out").rglob("*.part"))


def test_a_full_disk_leaves_the_history_whole(site):
    watch(site, "2025-04")
    before = files_in(site / "out")
    done = run(*arguments(site, "2025-05"), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_000,) * 2))
    assert (done.returncode, files_in(site / "out")) == (4, before)


def test_a_damaged_history_is_refused_and_kept(site):
    watch(site, "2025-04")
    (site / "out" / "history.json").write_text('{"format_version": 1, "unit": "mon')
    assert run(*arguments(site, "2025-05")).returncode == 2
    assert (site / "out" / "history.json").read_text().endswith('"mon')


def test_a_history_and_results_of_format_1_still_open(site):
    """The files were written from January to May of the made-up data that `site` holds. Never write them again."""
    shutil.rmtree(site / "months")
    frame = monthly(6, 600)
    deliver(site, frame[frame["day"] >= "2025-06"])
    shutil.copytree(FORMAT_1, site / "out")
    stored = json.loads((FORMAT_1 / "monitoring.json").read_text())
    report = watch(site, "2025-06")
    assert list(aucs(report).values())[:5] == [
        period["models"]["m"]["metrics"]["auc"]["value"] for period in stored["periods"].values()
    ]
    assert report.results["monitoring"]["changes"] == []
    for name in ("monitoring.json", "evaluation.json"):
        loaded = reportgen.load(FORMAT_1 / name)
        assert f"Report {json.loads((FORMAT_1 / name).read_text())['id']}".encode() in loaded.to_bytes("html")


def test_a_late_row_in_a_replaced_file_does_not_replace_its_month(site):
    frame, latest = monthly(5, 600), {"datasets": {"live": {"path": "latest.csv"}}, "monitor": {"period": "month"}}
    months = dict(list(frame.groupby(frame["day"].str[:7])))
    months["2025-04"].to_csv(site / "latest.csv", index=False)
    april = aucs(watch(site, "2025-04", **latest))["2025-04"]
    pd.concat([months["2025-04"].head(1), months["2025-05"]]).to_csv(site / "latest.csv", index=False)
    for period in ("2025-04", "2025-05"):
        report = watch(site, period, **latest)
        assert (report.results["periods"]["2025-04"]["rows"], aucs(report)["2025-04"]) == (600, april)
    assert report.results["monitoring"]["not_read_again"] == ["2025-04"]


def test_outcomes_that_roll_out_of_their_file_do_not_turn_negative(site):
    frame = monthly(6, 600).rename_axis("id").reset_index()
    deliver(site, frame.drop(columns="y"))
    outcomes = {"path": "events.csv", "absent": "negative"}
    keys = {
        "datasets": {"live": {"path": "months/*.csv", "outcomes": outcomes}},
        "columns": {"date": "day", "id": "id"},
    }
    events = frame[frame["y"] == 1]
    events[["id", "y"]].to_csv(site / "events.csv", index=False)
    before = aucs(watch(site, "2025-05", **keys))
    events.loc[events["day"] >= "2025-03-03", ["id", "y"]].to_csv(site / "events.csv", index=False)
    report = watch(site, "2025-06", **keys)
    assert {name: aucs(report)[name] for name in before} == before
    assert report.results["monitoring"]["not_read_again"] == ["2025-01", "2025-02", "2025-03"]


def test_a_restated_period_keeps_the_record_that_it_had(site):
    frame = monthly(5, 600)
    deliver(site, pd.concat([frame, frame[frame["day"].str.startswith("2025-04")][:200]]))
    watch(site, "2025-05")
    deliver(site, frame)
    watch(site, "2025-05")
    watch(site, "2025-05")
    stored = history.read(site / "out", "month")
    assert stored.periods["2025-04"].rows == 600
    assert {name: [record.rows for record in old] for name, old in stored.replaced.items()} == {"2025-04": [800]}
