"""A table that is too large to split by date or cluster gets about the ranges that its rows get in memory."""

import sqlite3
from contextlib import closing
from uuid import uuid4

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.data import source
from reportgen.data.aggregation import coarse_cells, grouping
from tests.support import judged

MODELS = {
    "m": {"score": "p", "cutoff": 0.3},
    "low": {"score": "q", "scale": "score", "positive_when": "low", "cutoff": 1},
}
KEYS = {"outcome": {"column": "y"}, "models": MODELS, "segments": ["g"]}


def make_rows(size=6000):
    """Dates and customers each move the scores and the outcome. A few dates are blank."""
    rng = np.random.default_rng(5)
    day, customer = rng.integers(0, 40, size), rng.integers(0, size // 6, size)
    shift, surprise = 0.6 * rng.normal(size=(2, 40))[:, day] + 0.7 * rng.normal(size=(2, size // 6))[:, customer]
    odds = rng.normal(size=size) + shift - 1
    dates = (pd.Timestamp("2025-01-01") + pd.to_timedelta(day, "D")).astype(str)
    columns = {
        "y": (rng.random(size) < 1 / (1 + np.exp(-odds - surprise))).astype(int),
        "p": 1 / (1 + np.exp(-odds)),
        "q": (shift - odds + 0.5 * rng.normal(size=size)).round(1),
        "g": rng.choice(["a", "b"], size),
        "day": np.where(np.arange(size) % 100, dates, ""),
        "customer": customer,
    }
    return pd.DataFrame(columns)


ROWS = make_rows()


@pytest.fixture
def dataset(request, tmp_path):
    if request.param == "sqlite":
        with closing(sqlite3.connect(tmp_path / "d.db")) as connection, connection:
            ROWS.to_sql("t", connection, index=False)
        yield {"url": f"sqlite:///{tmp_path / 'd.db'}", "table": "t"}
    elif request.param == "postgres":
        (connection, keys), name = request.getfixturevalue("postgres"), f"t{uuid4().hex}"
        connection.execute(f"create table {name} (y int, p float8, q float8, g text, day text, customer int)")
        with connection.cursor().copy(f"copy {name} from stdin with (format csv)") as copy:
            copy.write(ROWS.to_csv(header=False, index=False))
        yield {**keys, "table": name}
        connection.execute(f"drop table {name}")
    elif request.param == "spark":
        request.getfixturevalue("spark")
        ROWS.to_parquet(tmp_path / "d.parquet")
        yield {"spark": "local[2]", "table": f"parquet.`{tmp_path / 'd.parquet'}`"}
    else:
        yield {"frame": ROWS}


def grouped(monkeypatch, most_groups):
    monkeypatch.setattr(source, "MAX_ROWS_IN_MEMORY", 0)
    monkeypatch.setattr(grouping, "MAX_GROUPS", most_groups)


def widths(figures):
    estimates = {"auc difference": figures["comparisons"][0]["auc_difference"]}
    for name, model in figures["models"].items():
        for level, result in {"all": model, **model["segments"]["g"]}.items():
            estimates |= {(name, level, key): result["metrics"][key] for key in ("auc", "recall", "flag_rate", "mcc")}
    return {key: estimate["high"] - estimate["low"] for key, estimate in estimates.items()}


@pytest.mark.parametrize("columns", [{"date": "day"}, {"cluster": "customer"}, {"date": "day", "cluster": "customer"}])
def test_ranges_are_close_to_those_in_memory(monkeypatch, columns):
    monkeypatch.setattr(coarse_cells, "FEWEST_SAMPLED_CLUSTERS", 20)
    exact = judged(reportgen.evaluate(KEYS, data=ROWS, columns=columns))
    grouped(monkeypatch, 5900)
    coarse = judged(reportgen.evaluate(KEYS, data=ROWS, columns=columns))
    assert widths(coarse) == pytest.approx(widths(exact), rel=0.1)
    assert coarse["models"]["m"].get("dates") == exact["models"]["m"].get("dates")


@pytest.mark.parametrize("dataset", ["large file", "sqlite", "postgres", "spark"], indirect=True)
def test_every_engine_spreads_its_cells_over_the_dates_and_clusters(read, dataset, monkeypatch):
    grouped(monkeypatch, 5000)
    monkeypatch.setattr(coarse_cells, "FEWEST_SAMPLED_CLUSTERS", 20)
    columns = {"date": "day", "cluster": "customer"}
    with read.open(None, dataset, models={"low": MODELS["low"]}, columns=columns) as data:
        cases = data.cases(["low"])
    flagged, rows = cases.count * (cases.scores["low"] <= 1), ROWS.q <= 1
    assert cases.day_shares.spread(np.bincount(cases.day, flagged)) == pytest.approx(rows.groupby(ROWS.day).sum())
    assert cases.cluster_shares.every == 2
    every_other = rows.groupby(ROWS.customer.astype(str)).sum()[::2]
    assert cases.cluster_shares.spread(np.bincount(cases.cluster, flagged)) == pytest.approx(every_other)


def test_too_many_dates_are_counted_in_runs(read, monkeypatch):
    grouped(monkeypatch, 100)
    monkeypatch.setattr(coarse_cells, "FEWEST_RUNS", 10)
    with read.open(None, {"frame": ROWS}, models={"m": MODELS["m"]}, columns={"date": "day"}) as data:
        cases = data.cases(["m"])
    undated, *by_date = ROWS.groupby("day").size()
    by_run = [undated, *np.reshape(by_date, (10, 4)).sum(axis=1)]
    assert cases.day_shares.spread(np.bincount(cases.day, cases.count)) == pytest.approx(by_run)


def test_several_classes_keep_their_decisions_apart(monkeypatch):
    rows = ROWS.assign(y=ROWS.y + (ROWS.q < 0.5), b=(ROWS.p / 2).round(2), c=(0.4 * (ROWS.q < 1)).round(2))
    rows["a"] = (1 - rows.b - rows.c).round(2)
    keys = {
        "outcome": {"column": "y", "classes": ["0", "1", "2"]},
        "models": {"m": {"probabilities": {"0": "a", "1": "b", "2": "c"}}},
        "columns": {"date": "day"},
    }
    exact = judged(reportgen.evaluate(keys, data=rows))["models"]["m"]["metrics"]
    plain = judged(reportgen.evaluate(keys | {"columns": {}}, data=rows))["models"]["m"]["metrics"]
    grouped(monkeypatch, 1000)
    coarse = judged(reportgen.evaluate(keys, data=rows))["models"]["m"]["metrics"]
    assert coarse["accuracy"] == pytest.approx(exact["accuracy"], abs=1e-4)
    assert exact["accuracy"]["low"] < plain["accuracy"]["low"] - 0.003


@pytest.mark.parametrize("dataset", ["large file", "sqlite", "postgres", "spark"], indirect=True)
def test_every_engine_gives_the_first_and_last_dates_about_their_own_figures(dataset, monkeypatch):
    grouped(monkeypatch, 5900)
    keys = {"outcome": "y", "models": {"m": MODELS["m"]}, "columns": {"date": "day"}}
    report = reportgen.evaluate(
        keys | ({} if "frame" in dataset else {"datasets": {"d": dataset}}), data=dataset.get("frame")
    )
    spans = judged(report)["spans"]
    assert (len(spans), spans[0]["first_date"], spans[-1]["last_date"]) == (3, "2025-01-01", "2025-02-09")
    for span in spans:
        rows, metrics = ROWS[ROWS.day.between(span["first_date"], span["last_date"])], span["result"]["metrics"]
        assert span["result"]["rows"] == len(rows)
        assert metrics["recall"]["value"] == pytest.approx((rows.p[rows.y == 1] >= 0.3).mean())
        assert metrics["auc"]["value"] == pytest.approx(roc_auc_score(rows.y, rows.p), abs=0.002)
