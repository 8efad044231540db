import sqlite3

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.data.aggregation import joint_bands
from tests.support import counted, evaluate, judged, result

FEATURES = ["age", "phone", "noise"]


def customers(rows=8000, seed=0, odds=4.0):
    """Made up. The model misses the higher odds of those over 60 with a mobile phone."""
    rng = np.random.default_rng(seed)
    age, phone = rng.integers(21, 71, rows), rng.choice(["mobile", "landline", "none"], rows)
    log_odds = -2 + rng.normal(size=rows) + (phone == "none")
    true_odds = np.exp(log_odds) * np.where((age > 60) & (phone == "mobile"), odds, 1)
    outcome, chance = rng.random(rows) < true_odds / (1 + true_odds), 1 / (1 + np.exp(-log_odds))
    columns = {"age": age, "phone": phone, "noise": rng.normal(size=rows).round(2)}
    return pd.DataFrame(columns | {"y": outcome.astype(int), "p": chance.round(4)})


def spots(frame, **settings):
    return result(evaluate(frame, **{"features": FEATURES} | settings))["weak_spots"]


def members(frame, spot):
    inside = np.ones(len(frame), dtype=bool)
    for condition in spot["conditions"]:
        values = frame[condition["column"]]
        if not condition["is_range"]:
            inside &= values.isin(condition["values"])
        if condition["low"] is not None:
            inside &= values >= condition["low"] if condition["low_included"] else values > condition["low"]
        if condition["high"] is not None:
            inside &= values <= condition["high"] if condition["high_included"] else values < condition["high"]
    return frame[inside]


def is_the_planted_group(frame, spot):
    group = members(frame, spot)
    return set(group.phone) == {"mobile"} and 56 <= group.age.min() <= 63 and group.age.max() == 70


def test_a_planted_group_is_found_once_and_its_figures_are_those_of_its_rows():
    frame = customers().assign(sum=lambda frame: frame.age * 10)
    value = {"true_positive": {"fixed": 50, "per_amount": 0.1}, "false_positive": -20}
    (spot,) = spots(frame, columns={"amount": "sum"}, volume={"cases": 2000, "value": value})
    group = members(frame, spot)
    missed, wrong = group[(group.y == 1) & (group.p < 0.3)], group[(group.y == 0) & (group.p >= 0.3)]
    assert is_the_planted_group(frame, spot)
    assert (spot["rows"], spot["positives"], spot["amount"]) == (len(group), group.y.sum(), group["sum"].sum())
    assert (spot["observed"]["value"], spot["predicted"]) == pytest.approx((group.y.mean(), group.p.mean()))
    assert spot["cases_at_volume"] == pytest.approx(len(group) / 4)
    assert spot["cost_of_mistakes"] == pytest.approx(((50 + 0.1 * missed["sum"]).sum() + 20 * len(wrong)) / 4)


@pytest.mark.parametrize("wrong", [lambda p: p / 100, lambda p: 0 * p, lambda p: 0.99 + 0 * p])
def test_a_group_so_misjudged_that_no_other_case_scores_alike_is_found(wrong):
    frame = customers(odds=1)
    frame["p"] = frame.p.mask(frame.phone == "mobile", wrong(frame.p))
    (spot,) = spots(frame)
    assert set(members(frame, spot).index) == set(frame[frame.phone == "mobile"].index)


@pytest.mark.parametrize(("sign", "positive_when"), [(1, "high"), (-1, "low")])
def test_such_a_group_is_found_from_the_order_of_the_scores_alone(sign, positive_when):
    frame = customers(odds=1)
    is_unscored = (frame.phone == "none") & (frame.age > 60)
    frame["phone"], frame["p"] = frame.phone.mask(is_unscored, "unknown"), sign * frame.p.mask(is_unscored, 0)
    spot = spots(frame, model={"scale": "score", "positive_when": positive_when})[0]
    assert set(members(frame, spot).index) == set(frame[is_unscored].index)


@pytest.mark.parametrize("scale", ["probability", "score"])
def test_a_group_that_is_rightly_scored_below_all_others_is_no_weak_spot(scale):
    frame = customers(odds=1)
    frame.loc[frame.phone == "mobile", ["y", "p"]] = 0, 1e-6
    assert spots(frame, model={"scale": scale}) == []


def test_the_rate_elsewhere_is_that_of_the_other_cases_alone():
    frame = customers(20_000, odds=1)
    frame["p"] = frame.p.mask(frame.phone == "mobile", frame.p / 4)
    (spot,) = spots(frame)
    # Every other case has its true probability.
    assert spot["expected"] == pytest.approx(spot["predicted"], abs=0.01)


@pytest.mark.parametrize(
    "distorted", [lambda p: p**3, lambda p: p.round(1), lambda p: 1 - p, lambda p: p.rank() / 8001]
)
def test_a_distortion_that_all_cases_share_gives_none(distorted):
    frame = customers(odds=1)
    assert spots(frame.assign(p=distorted(frame.p))) == []


@pytest.mark.parametrize("positives", [0, 40])
def test_a_group_is_not_compared_with_others_that_all_have_one_other_score(positives):
    rows = (1, 0.1, "a", positives), (0, 0.1, "a", 1000 - positives), (1, 0.3, "b", 400), (0, 0.3, "b", 600)
    assert spots(counted(*rows, columns=("y", "p", "x")), features=["x"]) == []


def test_a_high_rate_that_is_predicted_or_a_model_that_is_off_everywhere_gives_none():
    frame = customers(odds=1)
    assert spots(frame) == []
    assert spots(frame.assign(p=frame.p / 3)) == []


@pytest.mark.parametrize(
    ("scores", "model"),
    [
        (lambda p: (600 - 50 * np.log(p / (1 - p))).round(), {"scale": "score", "positive_when": "low", "cutoff": 640}),
        (lambda p: 100 - 100 * p, {"scale": "percent", "positive_when": "low", "cutoff": 70}),
    ],
)
def test_any_scale_and_direction_will_do(scores, model):
    frame = customers()
    (spot,) = spots(frame.assign(p=scores(frame.p)), model=model)
    assert is_the_planted_group(frame, spot)
    assert spot["expected"] == pytest.approx(members(frame, spot).p.mean(), abs=0.015)
    assert spot["predicted"] == (None if model["scale"] == "score" else pytest.approx(members(frame, spot).p.mean()))


def test_oversampled_positives_are_brought_back_to_the_stated_rate():
    frame = customers(24_000)
    sample = frame[(frame.y == 1) | (np.arange(len(frame)) % 4 == 0)]
    (spot,) = spots(sample, volume={"cases": 1000, "positive_rate": frame.y.mean()})
    group = members(sample, spot)
    weights = np.where(group.y == 1, frame.y.mean() / sample.y.mean(), (1 - frame.y.mean()) / (1 - sample.y.mean()))
    assert is_the_planted_group(sample, spot)
    assert spot["observed"]["value"] == pytest.approx(np.average(group.y, weights=weights))


@pytest.mark.parametrize("role", ["date", "cluster"])
def test_luck_that_is_shared_by_a_day_or_a_cluster_is_not_a_weak_spot(role):
    rng, frame = np.random.default_rng(3), customers(odds=1)
    unit = rng.integers(0, 30, len(frame))
    odds = frame.p / (1 - frame.p) * np.exp(rng.normal(size=30))[unit]
    frame = frame.assign(y=(rng.random(len(frame)) < odds / (1 + odds)) * 1, noise=rng.normal(size=30)[unit])
    frame["unit"] = np.datetime64("2025-01-01") + unit
    assert spots(frame) != []
    assert spots(frame, columns={role: "unit"}) == []


def test_a_few_heavy_weights_are_not_a_weak_spot():
    frame = customers(odds=1)
    heavy = frame[(frame.y == 1) & (frame.age > 65) & (frame.phone == "mobile")].index[:3]
    assert spots(frame.assign(w=np.where(frame.index.isin(heavy), 100, 1)), columns={"weight": "w"}) == []


def test_a_spot_leaves_no_small_remainder_of_a_band():
    frame = customers(odds=12)
    frame.loc[frame[(frame.age > 60) & (frame.phone != "mobile")].index[5:], "age"] = 30
    for spot in spots(frame, features={"age": {"bands": [60]}, "phone": {}}):
        assert [condition["column"] for condition in spot["conditions"]] == ["age"]
    assert not spots(customers(), settings={"smallest_level": 3000})


def test_a_sample_finds_the_group_in_any_engine_and_any_order_of_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(joint_bands, "MOST_GROUPS", 3000)
    frame = customers(5000, odds=8)
    report = evaluate(frame, features=FEATURES)
    (spot,) = result(report)["weak_spots"]
    assert result(report)["weak_spot_search"]["sampled"]
    assert is_the_planted_group(frame, spot)
    assert spot["rows"] == len(members(frame, spot))

    connection = sqlite3.connect(tmp_path / "scores.db")
    frame.sample(frac=1, random_state=1).to_sql("scores", connection, index=False)
    connection.close()
    dataset = {"url": f"sqlite:///{tmp_path}/scores.db", "table": "scores"}
    config = {"datasets": {"test": dataset}, "outcome": "y", "models": {"m": {"score": "p", "cutoff": 0.3}}}
    shuffled = reportgen.evaluate(config | {"features": FEATURES})
    assert result(shuffled)["weak_spots"] == [spot]
    assert judged(shuffled)["features"] == judged(report)["features"]
