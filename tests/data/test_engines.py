"""The same rows in a large file, SQLite, PostgreSQL and Spark, against pandas on the rows themselves."""

import sqlite3
from contextlib import closing
from uuid import uuid4

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.core.errors import InputError
from reportgen.data import PERIOD, source
from reportgen.data.aggregation import binning as bands
from reportgen.data.aggregation import grouping
from reportgen.data.engines import duckdb_engine as duck
from tests.data.reading import levels

SEGMENT = 'my "seg"'
LEVELS = ["it's", "a\\b", "${x}", "100%", ":name", "?", "`q`", 'say "hi"', "é", "'); drop table t; --"]
KEYS = {
    "outcome": {"column": "y", "positive": "bad"},
    "models": {
        "m": {"score": "s", "cutoff": 0.3},
        "low": {"score": "points", "scale": "score", "positive_when": "low"},
        "typed": {"score": "text"},
        "rule": {"prediction": "flag"},
    },
    "columns": {"date": "day", "count": "n", "weight": "w", "amount": "a"},
    "segments": [SEGMENT],
    "blank_scores": "exclude",
}


def make_rows(size=600):
    random = np.random.default_rng(8)
    score = random.random(size).round(2)
    rows = pd.DataFrame(
        {
            "y": np.where(random.random(size) < score, "bad", random.choice(["good", " Good"], size)),
            "s": score.astype(np.float32),
            "points": 700 - 100 * score + random.normal(size=size),
            "text": [f"{100 * share:.0f},0%" for share in score],
            "flag": score > 0.5,
            "day": (pd.Timestamp("2025-01-01") + pd.to_timedelta(random.integers(0, 80, size), "D")).date,
            "n": random.integers(0, 4, size),
            "w": random.random(size) + 0.5,
            "a": random.integers(0, 100, size),
            SEGMENT: random.choice(LEVELS, size),
        }
    )
    rows.loc[::11, "y"], rows.loc[::13, SEGMENT], rows.loc[::17, "points"] = None, None, np.nan
    return rows


ROWS = make_rows()
KEPT = ROWS[(ROWS.n > 0) & ROWS.points.notna()].assign(
    s=lambda rows: rows.s.astype(float).round(2),
    outcome=lambda rows: rows.y.str.strip().str.lower().map({"bad": 1, "good": 0}).fillna(-1).astype(int),
    level=lambda rows: rows[SEGMENT].fillna("(blank)"),
    month=lambda rows: rows.day.astype(str).str[:7],
)
RECORDS = [
    (None if pd.isna(y) else y, round(float(s), 2), *middle, None if pd.isna(level) else level)
    for y, s, *middle, level in ROWS.astype(object).itertuples(index=False)
]
CREATE = (
    "create table {} (y text, s real, points double precision, text varchar(9), flag boolean, day date, n integer, "
    'w double precision, a numeric, "my ""seg""" text)'
)


@pytest.fixture
def in_postgres(postgres):
    connection, keys = postgres
    name = f"Scores {uuid4().hex}"
    connection.execute(CREATE.format(f'"{name}"'))
    connection.cursor().executemany(f'insert into "{name}" values ({", ".join(["%s"] * 10)})', RECORDS)
    yield {**keys, "table": f"public.{name}"}
    connection.execute(f'drop table "{name}"')


@pytest.fixture
def in_sqlite(read):
    with closing(sqlite3.connect(read.folder / "my scores#.db")) as connection, connection:
        connection.execute(CREATE.format("t"))
        connection.executemany(f"insert into t values ({', '.join('?' * 10)})", RECORDS)
    return {"url": "sqlite:///my scores#.db", "query": "select * from t;"}


@pytest.fixture
def in_spark(spark, read):
    ROWS.to_parquet(read.folder / "d.parquet")
    return {"spark": "local[2]", "table": f"parquet.`{read.folder / 'd.parquet'}`"}


@pytest.fixture
def in_large_file(read, monkeypatch):
    monkeypatch.setattr(source, "MAX_ROWS_IN_MEMORY", 0)
    monkeypatch.setattr(duck, "ON_DISK_BYTES", 0)
    ROWS.to_parquet(read.folder / "d.parquet")
    return {"path": "d.parquet"}


@pytest.fixture(params=["in_large_file", "in_sqlite", "in_postgres", "in_spark"])
def dataset(request):
    return request.getfixturevalue(request.param)


def totals(keys, **columns):
    return pd.DataFrame(columns).groupby([np.asarray(key) for key in keys]).sum()


def assert_same(actual, expected):
    pd.testing.assert_frame_equal(actual, expected, check_dtype=False, check_index_type=False, rtol=1e-12)


def test_every_engine_gives_the_totals_of_the_rows(read, dataset):
    with read.open(None, dataset, period="month", features=["points", SEGMENT], **KEYS) as data:
        cases, pair = data.cases(["m"], by=[SEGMENT, PERIOD]), data.cases(["typed", "rule"])
        assert (data.account.read, data.account.used) == (600, (KEPT.outcome >= 0).sum())
        assert data.account.excluded["zero_count"] == (ROWS.n == 0).sum()
        assert {day: counts.read for day, counts in data.days().items()} == ROWS.n.groupby(
            ROWS.day.astype(str)
        ).sum().to_dict()
        assert data.auc_error("m") == 0
        edges = data.feature_deciles("points", ["2025-01"])
        bands, categories = data.feature_counts("points", edges), data.feature_counts(SEGMENT, None)
    by_level = totals(
        [cases.outcome, cases.scores["m"], levels(cases, SEGMENT), levels(cases, PERIOD)],
        n=cases.count,
        w=cases.weight,
        w2=cases.weight_squared,
        a=cases.amount,
    )
    mass = KEPT.n * KEPT.w
    keys = [KEPT.outcome, KEPT.s, KEPT.level, KEPT.month]
    assert_same(by_level, totals(keys, n=KEPT.n, w=mass, w2=mass * KEPT.w, a=mass * KEPT.a))
    assert_same(totals(pair.scores.values(), n=pair.count), totals([KEPT.s, KEPT.flag * 1.0], n=KEPT.n))
    january = KEPT[KEPT.month == "2025-01"]
    assert edges == pytest.approx(np.quantile(january.points.repeat(january.n), np.arange(11) / 10), rel=1e-14)
    assert bands.count.sum(0).tolist() == np.bincount(np.searchsorted(edges, KEPT.points), KEPT.n, 13).tolist()
    by_band = KEPT.points.groupby(np.searchsorted(edges, KEPT.points))
    assert bands.least.min(0)[list(by_band.groups)].tolist() == by_band.min().tolist()
    assert bands.greatest.max(0)[list(by_band.groups)].tolist() == by_band.max().tolist()
    assert dict(zip(categories.bands, categories.count.sum(0), strict=True)) == KEPT.groupby("level").n.sum().to_dict()


def figures(value, path=""):
    """Every number and word in a part of results.json, by its path."""
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {place: leaf for key, item in items for place, leaf in figures(item, f"{path}.{key}").items()}


def test_every_engine_gives_the_report_of_a_csv_file(read, dataset, monkeypatch):
    def build(rows):
        keys = {**KEYS, "models": {name: KEYS["models"][name] for name in ("m", "low")}}
        config = {"datasets": {"d": rows}, **keys, "volume": {"cases": 5000, "capacity": 800}}
        config |= {"fairness": [["n", SEGMENT]], "features": ["a", "text", "points", "day"]}
        read.write("report.yaml", yaml.safe_dump(config, sort_keys=False))
        results = figures(reportgen.evaluate(read.folder / "report.yaml").results["datasets"])
        return {path: value for path, value in results.items() if ".inputs." not in path}

    in_engine = build(dataset)
    monkeypatch.undo()
    read.write("rows.csv", ROWS.to_csv(index=False))
    expected = build({"path": "rows.csv"})
    assert in_engine == {
        path: pytest.approx(value, rel=1e-9, abs=1e-12) if isinstance(value, float) else value
        for path, value in expected.items()
    }
    assert in_engine[".d.models.m.metrics.auc.value"] > 0.7
    assert {path.split(".")[3] for path in in_engine if path.startswith(".d.features.")} == {
        "a",
        "text",
        "points",
        "day",
    }
    assert any(".fairness.n × " in path for path in in_engine)


def test_bands_keep_counts_at_cuts_and_bound_the_auc(read, dataset, monkeypatch):
    monkeypatch.setattr(grouping, "MAX_GROUPS", 40)
    monkeypatch.setattr(grouping, "BANDS", 40)
    monkeypatch.setattr(bands, "PIECES", 3)
    monkeypatch.setattr(bands, "ROUNDS", 1)
    cut = KEPT.points.iloc[5]
    with read.open(None, dataset, **KEYS) as data:
        alone, error = data.cases(["low"]).known(), data.auc_error("low")
        pair = data.cases(["m", "low"], cuts={"low": [cut]})
    assert all(set(pair.scores[name]) <= set(KEPT[column]) for name, column in (("m", "s"), ("low", "points")))
    assert len(set(alone.scores["low"])) < 50
    assert set(alone.scores["low"]) <= set(KEPT.points)
    known = KEPT[KEPT.outcome >= 0]
    exact = roc_auc_score(known.outcome, -known.points, sample_weight=known.n * known.w)
    assert (
        0 < abs(roc_auc_score(alone.outcome, -alone.scores["low"], sample_weight=alone.weight) - exact) <= error < 0.02
    )
    assert_same(
        totals([pair.outcome, pair.scores["m"] >= 0.3, pair.scores["low"] <= cut], n=pair.count),
        totals([KEPT.outcome, KEPT.s >= 0.3, KEPT.points <= cut], n=KEPT.n),
    )


def test_bands_of_known_scores_count_as_their_lowest_and_are_split_at_new_cuts(read, dataset, monkeypatch):
    monkeypatch.setattr(grouping, "MAX_GROUPS", 150)
    monkeypatch.setattr(bands, "PIECES", 3)
    monkeypatch.setattr(bands, "ROUNDS", 1)
    with read.open(None, dataset, **KEYS | {"columns": {"count": "n"}}) as data:
        cases = data.cases(["m"], [SEGMENT], cuts={"m": [0.42, 0.775]})
    starts = np.unique(cases.scores["m"])
    assert {0.3, 0.42, 0.78} < set(starts)
    assert len(starts) < 20
    band = starts[np.searchsorted(starts, KEPT.s, side="right") - 1]
    assert_same(
        totals([cases.outcome, cases.scores["m"], levels(cases, SEGMENT)], n=cases.count),
        totals([KEPT.outcome, band, KEPT.level], n=KEPT.n),
    )


def test_every_engine_works_with_no_outcome_and_no_period(read, dataset):
    keys = {
        "outcome": None,
        "models": {"m": {"prediction": "flag"}},
        "fairness": [SEGMENT],
        "columns": {"cluster": "a"},
    }
    with read.open(None, dataset, features=["a"], **keys) as data:
        cases = data.cases(["m"])
        assert data.feature_counts("a", [50]).count.tolist() == [[(ROWS.a <= 50).sum(), (ROWS.a > 50).sum(), 0]]
    assert (set(cases.outcome), cases.count @ cases.scores["m"]) == ({-1}, ROWS.flag.sum())
    assert sorted(np.bincount(cases.cluster, cases.count)) == sorted(ROWS.a.value_counts())


def test_every_engine_checks_the_rows(read, dataset):
    models = {"m": {"score": "points"}, "n": {"score": "y"}}
    problems = read.problems(None, dataset, outcome={"column": "y", "positive": "bda"}, models=models, segments=["dya"])
    text = "\n".join(problem.text for problem in problems)
    for said in ('Did you mean "day"?', 'Did you mean "bad"?', "is not a number", "outside the probability scale"):
        assert said in text
    assert f"blank_scores: exclude. {ROWS.points.isna().sum()} rows" in text


SKEWS = pytest.mark.parametrize(
    "shape",
    [lambda u: u, lambda u: u**40, lambda u: 1 - u**3 * 1e-6, lambda u: np.tan(np.pi * (u - 0.5))],
    ids=["even", "near zero", "near one", "heavy tails"],
)


@SKEWS
def test_the_bound_is_under_one_in_a_hundred_thousand_however_scores_are_skewed(read, monkeypatch, shape):
    monkeypatch.setattr(source, "MAX_ROWS_IN_MEMORY", 0)
    monkeypatch.setattr(grouping, "MAX_GROUPS", 250_000)
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"y": random.random(400_000) < 0.1, "s": shape(random.random(400_000))})
    with read.open(None, {"frame": frame}, models={"m": {"score": "s", "scale": "score"}}) as data:
        cases, error = data.cases(["m"]), data.auc_error("m")
    banded = roc_auc_score(cases.outcome, cases.scores["m"], sample_weight=cases.count)
    assert 0 < abs(banded - roc_auc_score(frame.y, frame.s)) <= error < 1e-5


@SKEWS
def test_a_segment_is_finely_banded_when_only_the_whole_is_exact(read, monkeypatch, shape):
    monkeypatch.setattr(source, "MAX_ROWS_IN_MEMORY", 0)
    monkeypatch.setattr(grouping, "MAX_GROUPS", 100_000)
    random = np.random.default_rng(2)
    even = random.integers(1, 90_000, 300_000) / 90_000
    frame = pd.DataFrame(
        {"y": random.random(len(even)) < even, "s": shape(even), "g": random.integers(0, 2, len(even))}
    )
    with read.open(None, {"frame": frame}, models={"m": {"score": "s", "scale": "score"}}, segments=["g"]) as data:
        assert set(data.cases(["m"]).scores["m"]) == set(frame.s)
        cases = data.cases(["m"], ["g"])
    level, rows = cases.take(cases.groups["g"].codes == 0), frame[frame.g == 0]
    banded = roc_auc_score(level.outcome, level.scores["m"], sample_weight=level.count)
    assert 0 < abs(banded - roc_auc_score(rows.y, rows.s)) < 1e-6


def test_clusters_are_exact_and_class_probabilities_are_exact_or_refused(read, in_large_file, monkeypatch):
    clustered = {**KEYS, "columns": {"cluster": SEGMENT}, "segments": None}
    rows = ROWS.dropna()
    cases = read.cases(rows.to_parquet(), in_large_file, **clustered)
    assert np.bincount(cases.cluster, cases.count).tolist() == rows.groupby(SEGMENT).size().tolist()
    classes = {
        "outcome": {"column": "y", "classes": ["a", "b"]},
        "models": {"m": {"probabilities": {"a": "p", "b": "q"}}},
    }
    shares = "y,p,q\na,1,0\nb,0.2,0.8\na,1,0\n"
    cases = read.cases(shares, **classes)
    assert sorted(zip(cases.probabilities["m"].tolist(), cases.count, strict=True)) == [([0.2, 0.8], 1), ([1, 0], 2)]
    monkeypatch.setattr(grouping, "MAX_GROUPS", 1)
    assert "models.m.probabilities cannot be used" in read.refusal(shares, **classes)


def test_a_spark_frame_is_read_in_its_own_session_which_is_left_as_it_was(read, spark):
    frame = spark.sql("select 1 as y, 0.25 as s, timestamp'2026-02-01 01:00:00Z' as d, 'x' as `a.b`")
    with read.open(None, {"frame": frame}, columns={"date": "d"}, segments=["a.b"]) as data:
        assert (data.cases(["m"]).scores["m"].tolist(), data.account.last_date) == ([0.25], "2026-02-01")
    assert spark.catalog.listTables() == []


@pytest.mark.parametrize("given", [{"table": "missing"}, {"query": "create table made (y int) using parquet"}])
def test_spark_refuses_a_missing_table_or_a_command(read, spark, given):
    assert "Spark cannot read it" in read.refusal(None, {"spark": "local[2]", **given})
    assert not spark.catalog.tableExists("made")


def test_postgres_failures_are_explained_without_the_secret(read, postgres, monkeypatch):
    _, keys = postgres
    assert 'relation "missing" does not exist' in read.refusal(None, {**keys, "table": "missing"})
    monkeypatch.setenv(keys["password_env"], "wrong-secret")
    said = read.refusal(None, {**keys, "table": "missing"})
    assert "password authentication failed" in said
    assert "wrong-secret" not in said
    monkeypatch.delenv(keys["password_env"])
    assert "environment variable that is not set" in read.refusal(None, {**keys, "table": "missing"})


def test_postgres_is_only_read(read, postgres):
    connection, keys = postgres
    name = f"counter_{uuid4().hex}"
    connection.execute(f"create sequence {name}")
    assert "read-only" in read.refusal(None, {**keys, "query": f"select 1 as y, nextval('{name}') as s"})
    second_statement = f"select 1) as a; commit; select * from (select 1 as y, nextval('{name}') as s"
    assert "multiple commands" in read.refusal(None, {**keys, "query": second_statement})
    assert connection.execute(f"select is_called from {name}").fetchone() == (False,)
    connection.execute(f"drop sequence {name}")


def test_a_lost_connection_is_our_error(read, postgres):
    connection, keys = postgres
    name = uuid4().hex
    dataset = {**keys, "url": f"{keys['url']}?application_name={name}", "query": "select 1 as y, 0.5 as s"}
    with pytest.raises(InputError, match="failed while reading it"), read.open(None, dataset) as data:
        connection.execute(
            "select pg_terminate_backend(pid, 5000) from pg_stat_activity where application_name = %s", [name]
        )
        data.cases(["m"])


@pytest.mark.parametrize(
    ("dataset", "said"),
    [
        ({"url": "postgresql://me:hunter2@127.0.0.1/risk", "table": "t"}, "holds a password"),
        ({"spark": "sc://127.0.0.1/;token=hunter2", "table": "t"}, "holds a password or token"),
        ({"url": "hunter2", "table": "t"}, "is not a database address"),
        ({"url": "nosuch:///risk", "table": "t"}, "which SQLAlchemy does not know"),
        ({"url": "sqlite:///absent.db", "table": "t"}, "unable to open"),
        ({"url": "sqlite:///absent.db"}, "exactly one of table or query"),
        ({"path": "https://127.0.0.1/d.csv?key=hunter2"}, "only local files"),
    ],
)
def test_bad_addresses_are_refused_without_being_repeated(read, dataset, said):
    refusal = read.refusal(None, dataset)
    assert said in refusal
    assert "hunter2" not in refusal
    assert not (read.folder / "absent.db").exists()
