import json
import math

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.formats import Formats
from reportgen.metrics.bands import band_sums, banding_of, psi
from tests.support import result

CONFIG = {"outcome": "y", "models": {"m": {"score": "p", "cutoff": 0.5}}, "columns": {"date": "day", "count": "n"}}


def two_months(before, after):
    """Each is a dict of a value's cases."""
    months = {"2025-01-31": before, "2025-02-28": after}
    rows = [
        (day, value, cases, 0.5, y) for day, counts in months.items() for value, cases in counts.items() for y in (0, 1)
    ]
    return pd.DataFrame(rows, columns=["day", "x", "n", "p", "y"])


def psi_checks(folder, frame, features=("x",)):
    report = reportgen.monitor(
        CONFIG, folder, data=frame, period="2025-02", formats="json", monitor={"features": list(features)}
    )
    summary = report.results["monitoring"]
    return {check["subject"]: check for check in summary["signals"] if check["metric"] == "psi"}, summary["features"]


def test_a_flag_that_turns_over_has_the_psi_of_its_two_values(tmp_path):
    checks, spreads = psi_checks(tmp_path, two_months({1: 475, 0: 25}, {1: 25, 0: 475}))
    assert checks["x"]["estimate"]["value"] == pytest.approx(2 * 0.9 * math.log(19))
    assert checks["x"]["status"] == "fail"
    shown = dict(zip(Formats("en_GB").bands(spreads["x"]), spreads["x"]["current"], strict=True))
    assert {name: share for name, share in shown.items() if share} == {"0 to under 1": 0.95, "1": 0.05}


@pytest.mark.parametrize(("code", "declared"), [(-999, {}), (9999, {}), (-1, {"special": [-1]})])
def test_a_special_code_is_left_out_of_the_deciles_as_it_is_in_a_build(tmp_path, code, declared):
    # The code holds a third of the cases, and each tenth of the rest has ten values. The lowest tenth then triples.
    before = {code: 500} | dict.fromkeys(range(1, 101), 10)
    frame = two_months(before, before | dict.fromkeys(range(1, 11), 30))
    expected = (3 / 17 - 1 / 15) * math.log(45 / 17) + 14 * (1 / 17 - 1 / 15) * math.log(15 / 17)
    config = CONFIG | {"features": {"x": declared}}
    monitored = reportgen.monitor(config | {"monitor": {}}, tmp_path, data=frame, period="2025-02", formats="json")
    shift = next(
        check for check in monitored.evaluation.monitoring.signals if (check.metric, check.subject) == ("psi", "x")
    )
    built = reportgen.evaluate(config, data=dict(iter(frame.groupby("day"))), main="2025-02-28")
    assert shift.estimate.value == pytest.approx(expected)
    assert built.evaluation.judged.features["x"].psi.value == pytest.approx(expected)


def test_a_tied_score_is_seen_between_datasets():
    frames = {
        name: pd.DataFrame({"y": [0, 1] * 100, "p": [0.9] * high + [0.1] * (200 - high)})
        for name, high in (("before", 190), ("after", 10))
    }
    report = reportgen.evaluate({"outcome": "y", "models": CONFIG["models"]}, data=frames, main="after")
    assert result(report)["metrics"]["psi"]["value"] == pytest.approx(2 * 0.9 * math.log(19))


TAIL = {f"c{i}": 20 for i in range(60)}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({0: 475, 1: 25}, {-1: 475, 1: 25}),
        ({0: 475, 1: 25}, {0: 475, 2: 25}),
        ({1: 40, 2: 400, 3: 60}, {-9: 40, 2: 400, 3: 60}),
        ({"a": 300, "b": 200}, {"a": 300, "z": 200}),
        (TAIL, {name if i < 20 else f"new{i}": 20 for i, name in enumerate(sorted(TAIL, key=lambda n: int(n[1:])))}),
        (TAIL, {f"c{i}": 20 for i in range(20)} | {"c50": 800}),
    ],
    ids=["below the least", "above the greatest", "below a floor", "unseen", "unseen behind a pool", "within the pool"],
)
def test_a_move_to_other_values_alerts(tmp_path, before, after):
    assert psi_checks(tmp_path, two_months(before, after))[0]["x"]["status"] == "fail"


def test_the_churn_of_a_long_tail_is_no_move(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": [f"c{i}" for i in rng.zipf(1.3, 4000)], "y": [0, 1] * 2000, "p": 0.5, "n": 1})
    frame["day"] = np.repeat(["2025-01-31", "2025-02-28"], 2000)
    assert psi_checks(tmp_path, frame)[0]["x"]["status"] == "pass"


def test_coding_a_column_the_other_way_round_never_changes_its_status(tmp_path):
    rng, columns = np.random.default_rng(1), {}
    for i in range(20):
        before = rng.dirichlet(np.full(rng.integers(2, 25), rng.choice([0.3, 1, 5])))
        moved = rng.uniform(0.1, 0.7)
        after = (1 - moved) * before + moved * rng.dirichlet(np.ones(len(before)))
        values = np.concatenate([rng.choice(len(before), 2000, p=shares) for shares in (before, after)])
        columns |= {f"x{i}": values, f"turned{i}": len(before) - values}
    frame = pd.DataFrame(columns).assign(y=[0, 1] * 2000, p=0.5, n=1, day=np.repeat(["2025-01-31", "2025-02-28"], 2000))
    checks, _ = psi_checks(tmp_path, frame, columns)
    statuses = [checks[f"x{i}"]["status"] for i in range(20)]
    assert statuses == [checks[f"turned{i}"]["status"] for i in range(20)]
    assert set(statuses) == {"pass", "warn", "fail"}


def test_values_with_no_ties_keep_the_plain_deciles():
    before, after = np.sort(np.random.default_rng(2).normal([[0], [1]], size=(2, 500)))
    edges = banding_of(before, np.ones(500), 500).edges
    assert edges == pytest.approx(np.quantile(before, np.arange(1, 10) / 10))
    counts = np.histogram(after, [-np.inf, *edges, np.inf])[0]
    assert band_sums(after, np.ones(500), edges).tolist() == counts.tolist()
    assert psi([50] * 10, counts).value > 0.5


def stored_edges(stored):
    if isinstance(stored, dict):
        yield from stored.get("edges") or ()
        stored = list(stored.values())
    for part in stored if isinstance(stored, list) else ():
        yield from stored_edges(part)


@pytest.mark.parametrize(
    ("copies", "keys"),
    [(1, {}), (3, {}), (9, {}), (1, {"columns": {"date": "day", "weight": "w"}})],
    ids=["one case", "ties", "a floor and a cap", "a heavy case"],
)
def test_no_stored_edge_is_the_value_of_a_few_cases(tmp_path, copies, keys):
    # With 41 values, every decile is one of them.
    values = np.sort(np.random.default_rng(3).uniform(0.1, 0.9, 41))
    before, after = values.repeat(copies), values[::2].repeat(2)
    frame = pd.DataFrame({"p": [*before, *after], "day": ["2025-01-31"] * len(before) + ["2025-02-28"] * len(after)})
    frame = frame.assign(x=frame.p * 1000, y=frame.index % 2, w=np.where(frame.p == values[20], 30, 1))
    config = CONFIG | {"columns": {"date": "day"}, "monitor": {"features": ["x"]}} | keys
    results = reportgen.monitor(config, tmp_path, data=frame, period="2025-02", formats="json").results
    history = json.loads((tmp_path / "history.json").read_text())

    edges = np.array([*stored_edges(history), *stored_edges(results["monitoring"])])
    assert not np.isclose(edges[:, None], [*values, *values * 1000], rtol=1e-12).any()
    baseline, weights = history["baselines"][0], frame.w[: len(before)] if keys else None
    for bands, cases in ((baseline["scores"], before), (baseline["features"]["x"], before * 1000)):
        for banding in filter(None, (bands, bands["mirrored"])):
            counts = np.histogram(cases, [-np.inf, *banding["edges"], np.inf], weights=weights)[0]
            assert banding["shares"][: len(counts)] == pytest.approx(counts / counts.sum())
    if not keys:
        # The first band has five of the values and the others four. February has three in the first, and then two.
        in_january, in_february = np.array([5, *[4] * 9]) / 41, np.array([3, *[2] * 9]) / 21
        expected = ((in_february - in_january) * np.log(in_february / in_january)).sum()
        stored = history["periods"]["2025-02"]
        assert [stored["scores"]["psi"]["value"], stored["features"]["x"]["psi"]["value"]] == pytest.approx(
            [expected] * 2
        )


def test_an_edge_that_many_cases_share_or_that_the_config_gives_is_kept(tmp_path):
    # two_months doubles each count, so 7 and -1 are held by two cases, and 1 and 9 by hundreds.
    frame = two_months({-1: 1, 1: 200, 7: 1, 9: 200}, {1: 200, 9: 200})
    features = {"x": {"special": [-1]}, "banded": {"bands": [7]}}
    config = CONFIG | {"features": features, "monitor": {}}
    report = reportgen.monitor(config, tmp_path, data=frame.assign(banded=frame.x), period="2025-02", formats="json")
    spreads = report.results["monitoring"]["features"]
    assert spreads["banded"]["edges"] == [7]
    assert {-1, 1, 9} <= set(spreads["x"]["edges"])
    assert 7 not in spreads["x"]["edges"]
