"""For each kind of model, the right sentence appears and its opposite does not."""

import itertools
import re

import numpy as np
import pytest

import reportgen
from reportgen.core.rounding import whole_counts
from reportgen.document.pages import Pages
from tests.support import ROOT, evaluate, page_one, prose, scored

GOOD = scored()
MODELS = {
    "perfect": (GOOD.assign(p=GOOD["y"] * 0.5 + GOOD["p"] / 4), "too good to be true"),
    "good": (GOOD, "These figures support using the model"),
    "useless": (GOOD.assign(p=GOOD["p"].to_numpy()[::-1]), "does no better than chance"),
    "backwards": (GOOD.assign(p=(1 - GOOD["p"]) / 4), "ranks backwards"),
    "tiny": (GOOD.head(20), "too little data to judge"),
    "constant": (GOOD.assign(p=0.4), "the same answer"),
    "one class": (GOOD.assign(y=0), "holds no positive cases"),
}


@pytest.mark.parametrize("kind", MODELS)
def test_the_verdict_is_this_models_and_no_other(kind):
    text = page_one(evaluate(MODELS[kind][0]))
    assert [other for other, (_, said) in MODELS.items() if said in text] == [kind]
    assert ("runs backwards" in text) == (kind == "backwards")
    assert ("leaked" in text) == (kind == "perfect")


@pytest.mark.parametrize("kind", ["useless", "backwards", "tiny", "constant"])
def test_a_model_that_shows_no_skill_gets_no_praise_anywhere(kind):
    volume = {"cases": 1000, "value": {"true_positive": 10, "false_positive": -2}}
    text = prose(evaluate(MODELS[kind][0], volume=volume))
    assert not re.search("good at telling|support using|the cutoff from|Criteria met", text)


AWKWARD = {name: frame for name, (frame, _) in MODELS.items()} | {
    "all positive": GOOD.assign(y=1),
    "one positive": GOOD.head(60).assign(y=[1] + [0] * 59),
    "one row": GOOD.head(1),
    "no outcomes": GOOD.assign(y=None),
    "zeros and ones": GOOD.assign(p=GOOD["p"].round()),
    "all zero": GOOD.assign(p=0.0),
    "minute": GOOD.assign(p=GOOD["p"] * 1e-12),
}
SETTINGS = {
    "chosen": {"cutoff": None, "volume": {"cases": 900, "capacity": 50, "positive_rate": 0.02}},
    "sampled": {"columns": {"weight": "w", "cluster": "who", "amount": "w", "grade": "g"}},
    "valued": {
        "volume": {"cases": 7, "value": {"true_positive": 0.5, "false_positive": -9}, "budget": 1, "cost_per_flag": 2}
    },
}


@pytest.mark.parametrize(("kind", "settings"), list(itertools.product(AWKWARD, SETTINGS)))
def test_awkward_data_gives_a_clean_report(kind, settings):
    frame = AWKWARD[kind].head(400)
    frame = frame.assign(
        w=frame.index % 7 + 0.5, who=frame.index % 25, g=frame.index % 3, d=frame.index % 2, q=frame["p"] ** 2
    )
    options = dict(SETTINGS[settings])
    models = {"m": {"score": "p", "cutoff": options.pop("cutoff", 0.3)}, "n": {"score": "q"}, "d": {"prediction": "d"}}
    criteria = [{"metric": "auc", "min": 0.6, "segment": "g"}, {"metric": "auc", "beats": "n"}]
    report = evaluate(
        {"a": frame, "b": frame}, main="b", models=models, segments=["g"], fairness=["g"], criteria=criteria, **options
    )
    text = prose(report) + Pages(report.evaluation).fill("email/message.txt.j2", attached="report")["body"].striptags()
    assert not re.findall(r"\b(?:nan|NaN|inf|None|Undefined)\b|−0%|\.\.|\(\)|\w [,.] |(?:about|of|is|to) – ", text)
    assert report.to_bytes("json") and b"</html>" in report.to_bytes("html")


def test_the_hiring_example_counts_false_flags_among_the_negatives():
    report = reportgen.evaluate(ROOT / "configs" / "hiring.yaml")
    assert re.search("1,500.* 750 .* 750 .* 250", page_one(report))
    values = report.metrics().loc["pilot", "Algorithm A"]["value"]
    assert values[["accuracy", "precision", "recall", "false_positive_rate"]].tolist() == pytest.approx(
        [0.8, 0.5, 0.75, 0.1875]
    )
    assert "the same as always answering “no”" in prose(report, "decisions")


def test_the_survey_example_reaches_nine_in_ten_with_half():
    assert "The likeliest half hold 90%" in prose(reportgen.evaluate(ROOT / "configs" / "survey.yaml"), "gains")


@pytest.mark.parametrize("seed", range(20))
def test_rounded_counts_add_up_and_keep_their_side_of_the_capacity(seed):
    rng = np.random.default_rng(seed)
    tp, fp, fn = rng.uniform(1, 3000, 3)
    ranged = {
        key: {"value": expected_count, "low": expected_count * 0.7, "high": expected_count * 1.3}
        for key, expected_count in {"flagged": tp + fp, "tp": tp, "fp": fp, "fn": fn}.items()
    }
    capacity = round(tp + fp) + int(rng.choice([-3, 3]))
    counts = whole_counts(ranged | {"cases": 10_000, "capacity": capacity})
    assert counts["tp"] + counts["fp"] == counts["flagged"]
    assert counts["flagged"] + counts["fn"] + counts["tn"] == 10_000
    assert (counts["flagged"] > capacity) == (tp + fp > capacity)


@pytest.mark.parametrize(("tp", "shown"), [(1149, (1150, 3150)), (1100, (1100, 3100))])
def test_rounded_counts_keep_the_shares_that_a_reader_would_work_out(tp, shown):
    # In hundreds, 1,149 of 3,149 would read as 1,100 of 3,100, which is 35% and not 36%.
    exact = {"flagged": tp + 2000, "tp": tp, "fp": 2000, "fn": 2000}
    ranged = {key: {"value": count, "low": count - 500, "high": count + 500} for key, count in exact.items()}
    counts = whole_counts(ranged | {"cases": 28_000, "capacity": None})
    assert (counts["tp"], counts["flagged"], counts["digits"]) == (*shown, -1 if tp % 100 else -2)


def test_the_methods_give_a_formula_only_for_what_the_report_shows():
    assert "F1 = 2 TP" in prose(evaluate(scored()), "methods")
    methods = prose(evaluate(scored(), style={"sections": ["ranking", "methods"]}), "methods")
    assert "Gini = " in methods and "F1" not in methods
