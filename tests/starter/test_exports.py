"""Made-up predictions, laid out as tools export them. Each gives the right AUC, or a question that a flag answers."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.config import load_config
from reportgen.core.errors import ReportgenError
from reportgen.starter import Answers, start

ROWS = 200
RANDOM = np.random.default_rng(1)
P = RANDOM.beta(1.2, 2, ROWS).round(4)
Y = (RANDOM.random(ROWS) < P).astype(int)
NOISE = RANDOM.random(ROWS).round(4)
AUC = roc_auc_score(Y, P)
D = (P > 0.5).astype(int)
SURE = np.maximum(P, 1 - P).round(4)
IDS = np.arange(1000, 1000 + ROWS)
SHARES = RANDOM.dirichlet([1, 1, 1], ROWS).round(4)
CLASS = (RANDOM.random(ROWS)[:, None] > SHARES.cumsum(axis=1)[:, :2]).sum(axis=1)
ACCURACY = np.mean(SHARES.argmax(axis=1) == CLASS)


def named(codes, *labels):
    return np.array(labels)[codes]


def csv(*parts, **options):
    return pd.concat(map(pd.DataFrame, parts)).to_csv(**{"index": False, **options})


def vectors(form):
    return [form % (round(1 - p, 4), p) for p in P]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def config_for(content, name="d.csv", **answers):
    Path(name).write_text(content)
    return start(name, None, Answers(**answers)).path


def results_for(content, name="d.csv", **answers):
    return list(reportgen.evaluate(config_for(content, name, **answers)).evaluation.judged.models.values())


TRAINING = {"y": Y, "p": (0.1 + 0.8 * Y) + NOISE / 20}
WEKA = {"inst#": np.arange(ROWS) % 20 + 1, "actual": named(Y, "1:no", "2:yes"), "predicted": named(D, "1:no", "2:yes")}
STARRED = [[f"{'*' * int(p > 0.5)}{p:.4f}" for p in column] for column in (1 - P, P)]
CLEAR = {
    "confidence in percent": (csv({"conf": SURE * 100, "pred": D, "target": Y}, sep=";", decimal=","), {}),
    "confidence with text labels": (
        csv({"gold": named(Y, "NEG", "POS"), "label": named(D, "NEG", "POS"), "score": SURE}, sep="\t"),
        {"positive": "POS"},
    ),
    "confidence at another threshold": (
        csv({"churn": Y, "prediction_label": (P > 0.3) * 1, "prediction_score": np.where(P > 0.3, P, 1 - P).round(4)}),
        {},
    ),
    "a column for each class, positive first": (csv({"prob_1": P, "prob_0": 1 - P, "y": Y}), {}),
    "tidymodels": (
        csv({".pred_class": named(D, "No", "Yes"), ".pred_No": 1 - P, ".pred_Yes": P, "left": named(Y, "No", "Yes")}),
        {"positive": "Yes"},
    ),
    "caret": (
        csv({"pred": named(D, "M", "R"), "obs": named(Y, "M", "R"), "M": 1 - P, "R": P, "rowIndex": IDS}),
        {"positive": "R"},
    ),
    "KNIME": (csv({"Churn": Y, "P (Churn=0)": 1 - P, "P (Churn=1)": P, "Prediction (Churn)": D}), {}),
    "only the negative class": (csv({"status": named(Y, "good", "bad"), "p_good": 1 - P}), {"positive": "bad"}),
    "a decision that is called label": (csv({"label": D, "score": P, "fraud": Y}), {}),
    "test rows by name": (csv({**TRAINING, "set": "Training"}, {"y": Y, "p": P, "set": "Validation"}), {}),
    "test rows by file": (csv({**TRAINING, "from": "X_train.csv"}, {"y": Y, "p": P, "from": "X_test.csv"}), {}),
    "an estimation sample": (csv({**TRAINING, "s": "estimation"}, {"y": Y, "p": P, "s": "holdout"}), {}),
    "the arms of an experiment": (csv({"y": Y, "p": P, "arm": named(IDS % 2, "test", "control")}), {}),
    "a mark for right answers": (csv({"fraud": Y, "proba": P, "prediction": D, "prediction_correct": Y == D}), {}),
    "Hugging Face's numbered labels": (csv({"gold": Y, "label": named(D, "LABEL_0", "LABEL_1"), "score": SURE}), {}),
    "a probability and its confidence": (csv({"actual": Y, "predicted": D, "prob": P, "confidence": SURE}), {}),
    "a probability and its range": (csv({"y": Y, "prob_lower": P * NOISE, "prob": P, "prob_std": NOISE / 9}), {}),
    "SPSS Modeler": (csv({"churn": Y, "age": IDS % 9, "$R-churn": D, "$RC-churn": SURE}), {"outcome": "churn"}),
    "one of several parts": (
        csv({**TRAINING, "s": "dev"}, {"y": Y, "p": NOISE, "s": "oos"}, {"y": Y, "p": P, "s": "oot"}),
        {"where": {"s": ["OOT"]}},
    ),
    "no header": (csv({"a": IDS, "b": P, "c": named(Y, "no", "yes")}, header=False, sep=";"), {"positive": "yes"}),
    "numpy's savetxt": (csv({"y": Y * 1.0, "p": P}, header=False, sep=" ", float_format="%.18e"), {}),
    "columns that pandas numbered": (csv({"y": Y, 0: 1 - P, 1: P}, index=True), {}),
    "numpy vectors": (csv({"y_test": Y, "proba": vectors("[%s %s]")}), {}),
    "Spark's records": (csv({"label": Y, "probability": vectors('{"type":1,"values":[%s,%s]}')}), {}),
    "tensors": (csv({"label": Y, "out": [f"tensor({p})" for p in P]}), {}),
    "Weka's distribution": (csv({**WEKA, "distribution": STARRED[0], "": STARRED[1]}), {"positive": "2:yes"}),
    "labels of -1 and +1": (csv({"y": named(Y, "-1.0", "+1.0"), "p": P}), {"positive": "1"}),
    "rounding in 32 bits": (
        csv({"y": Y, "p": np.where(P.max() == P, 1.0000001, np.where(P.min() == P, -1e-9, P))}),
        {},
    ),
}


@pytest.mark.parametrize("name", CLEAR)
def test_an_export_gives_one_model_with_the_right_auc(name):
    content, answers = CLEAR[name]
    (result,) = results_for(content, **answers)
    assert (result.rows, result.metrics["auc"].value) == (ROWS, pytest.approx(AUC))


@pytest.mark.parametrize("orient", ["columns", "records", "split", "index", "table"])
def test_json_as_pandas_writes_it(orient):
    content = pd.DataFrame({"label": Y, "prob": P}).to_json(orient=orient, indent=orient == "records")
    assert results_for(content, "d.json")[0].metrics["auc"].value == pytest.approx(AUC)


def test_json_columns_of_different_lengths_are_refused():
    with pytest.raises(ReportgenError, match="differ in length"):
        config_for(json.dumps({"y": [0, 1], "p": [0.5]}), "d.json")


REPEATS = [{"id": IDS, "y": Y, "p": p, "run": run} for run, p in (("a", P), ("b", NOISE))]
IN_DOUBT = {
    "PyCaret 2": (csv({"Churn": Y, "Label": D, "Score": SURE}), "could be that prediction", {"outcome": "Churn"}),
    "a backwards probability": (csv({"y": Y, "p": 1 - P}), "other class", {"positive_when": "low"}),
    "unnamed classes": (csv({"y": Y, "u": P, "v": 1 - P}), "sum to 1", {"scores": ["u"]}),
    "a share that is an input": (csv({"y": Y, "ltv": NOISE, "m7": P}), "scores or inputs", {"scores": ["m7"]}),
    "a name that misleads": (csv({"status": NOISE > 0.5, "gone": Y, "p": P}), "--outcome", {"outcome": "gone"}),
    "a marker of test rows": (
        csv({**TRAINING, "is_test": False}, {"y": Y, "p": P, "is_test": True}),
        "--where is_test=",
        {"where": {"is_test": ["true"]}},
    ),
    "stacked models with no id": (
        csv({"algo": "glm", "y": Y, "p": P}, {"algo": "rf", "y": Y, "p": NOISE}),
        "--where algo=",
        {"where": {"algo": ["glm"]}},
    ),
    "stacked models on different cases": (
        csv({"id": IDS, "model": "A", "y": Y, "p": P}, {"id": IDS[:90] + ROWS, "model": "B", "y": Y[:90], "p": 0.5}),
        "--where model=",
        {"where": {"model": ["A"]}},
    ),
    "SAS's partitions": (
        csv({**TRAINING, "_PartInd_": 1}, {"y": Y, "p": P, "_PartInd_": 0}),
        "training and test sets",
        {"where": {"_PartInd_": ["0"]}},
    ),
    "stacked by an unknown name": (csv(*REPEATS), "--models-in", {"models_in": "run"}),
    "stacked with no id and no telling name": (
        csv({"net": "ResNet", "y": Y, "p": P}, {"net": "ViT", "y": Y, "p": NOISE}),
        "--where net=",
        {"where": {"net": ["ResNet"]}},
    ),
    "training rows in another language": (
        csv({**TRAINING, "muestra": "entrenamiento"}, {"y": Y, "p": P, "muestra": "test"}),
        "training and test sets",
        {"where": {"muestra": ["test"]}},
    ),
    "PyCaret 2 with text labels": (
        csv({"age": IDS % 40, "Purchase": named(Y, "CH", "MM"), "Label": named(D, "CH", "MM"), "Score": SURE}),
        "--positive",
        {"outcome": "Purchase", "positive": "MM"},
    ),
    "true positives beside the outcome": (
        csv({"label": Y, "p": P, "true_positive": Y * D}),
        "Which column holds the outcome",
        {"outcome": "label"},
    ),
    "a test beside its reference": (csv({"test_result": D, "disease": Y}), "Which column holds the outcome", None),
    "whether the model was right": (csv({"prediction": D, "conf": SURE, "correct": Y == D}), "was right", None),
    "classes numbered in two ways": (csv({"label": CLASS + 1, "pred": SHARES.argmax(axis=1)}), "from 0", None),
    "a one-hot outcome": (
        csv(
            {f"y_{n}": (i == CLASS) * 1 for i, n in enumerate("abc")}
            | {f"p_{n}": SHARES[:, i] for i, n in enumerate("abc")}
        ),
        "0/1 column for each class",
        None,
    ),
    "grades with at most one default each": (
        csv({"pd": [0.001, 0.002, 0.01, 0.03], "obligors": [400, 300, 90, 20], "defaults": [0, 1, 0, 1]}),
        "table of counts",
        None,
    ),
    "a regression": (csv({"y_true": P * 90, "y_pred": NOISE * 90}), "not regression", None),
    "logits for each class": (csv({"y": Y, "logit_0": NOISE * 3, "logit_1": P * 9 - 4}), "raw outputs", None),
    "a vector of logits": (
        csv({"y": Y, "pred": [f"[{a:.2f}, {b:.2f}]" for a, b in zip(P * 5, -NOISE, strict=True)]}),
        "raw outputs",
        None,
    ),
    "inputs and predictions alone": (csv({"status": IDS % 2, "predict": D, "p1": P}), "--outcomes FILE", None),
    "a submission": (csv({"id": IDS, "target": D, "prob": P}), "model's own decision", None),
    "a label and its confidence alone": (csv({"label": D, "score": SURE}), "never under 0.5", None),
    "multi-label cells": (csv({"labels": named(CLASS, "a", "b", "a|b"), "p": P}), "multi-label", None),
    "multi-label words": (csv({"labels": named(CLASS, "a", "b", "a b"), "p": P}), "multi-label", None),
    "multi-label lists": (csv({"y": named(CLASS, "[1, 0]", "[0, 1]", "[1, 1]"), "p": P}), "multi-label", None),
    "multi-label columns": (
        csv({"toxic": Y, "rude": (NOISE > 0.5) * 1, "p_toxic": P, "p_rude": SHARES[:, 0]}),
        "multi-label",
        {"outcome": "toxic"},
    ),
}


@pytest.mark.parametrize("name", IN_DOUBT)
def test_what_is_in_doubt_is_asked_and_a_flag_answers(name):
    content, question, answers = IN_DOUBT[name]
    with pytest.raises(ReportgenError, match=question):
        config_for(content)
    if answers:
        assert results_for(content, **answers)[0].metrics["auc"].value == pytest.approx(AUC)


@pytest.mark.parametrize(("score", "answers"), [(P, {}), (900 - 500 * P, {"positive_when": "low"})])
def test_decisions_give_the_cutoff(score, answers):
    (result,) = results_for(csv({"y": Y, "score": score, "alert": P > 0.35}), **answers)
    assert (result.confusion.tp, result.confusion.fp) == (sum(Y[P > 0.35]), sum(1 - Y[P > 0.35]))


def test_stacked_models_are_compared_on_their_test_rows():
    parts = [{"row_id": IDS, "name": name, "y": Y, "p": p, "split": "test"} for name, p in (("xgb", P), ("lr", NOISE))]
    training = {**parts[0], "row_id": IDS + ROWS, **TRAINING, "split": "train"}
    aucs = [result.metrics["auc"].value for result in results_for(csv(training, *parts, sep=";"))]
    assert aucs == pytest.approx([AUC, roc_auc_score(Y, NOISE)])


@pytest.mark.parametrize(
    "marks",
    [lambda fold, rep: {"fold": fold, "rep": rep}, lambda fold, rep: {"Resample": [f"Fold{f}.Rep{rep}" for f in fold]}],
)
def test_repeated_folds_count_each_case_once(marks):
    parts = [{"id": IDS, "y": Y, "p": p, **marks((IDS + rep) % 4, rep)} for rep, p in ((1, P), (2, P**2))]
    judged = reportgen.evaluate(config_for(csv(*parts))).evaluation.judged
    assert judged.rows == ROWS
    assert judged.cross_validation.spreads["p"].folds in (4, 8)


def test_outcomes_in_another_file():
    Path("truth.csv").write_text(csv({"Id": IDS[::-1], "Expected": Y[::-1], "Usage": "Public"}))
    (result,) = results_for(csv({"id": IDS, "p": P}), outcomes="truth.csv")
    assert result.metrics["auc"].value == pytest.approx(AUC)


def test_a_table_of_goods_and_bads():
    content = csv({"band": [1, 2, 3], "goods": [10, 30, 60], "bads": [12, 8, 0], "bad_rate": [0.55, 0.21, 0]})
    with pytest.raises(ReportgenError, match="table of counts"):
        config_for(content)
    (result,) = results_for(content, outcome="bads", out_of=["goods", "bads"], scores=["band"], positive_when="low")
    # Of 20 x 100 pairs, 12 x 90 + 8 x 60 are in order and 12 x 10 + 8 x 30 are tied.
    assert (result.rows, result.positives, result.metrics["auc"].value) == (120, 20, pytest.approx(0.87))
    Path("d.yaml").unlink()
    with pytest.raises(ReportgenError, match='row 2, column bads: "12" is more than'):
        config_for(content, outcome="bads", out_of=["goods"], scores=["band"], positive_when="low")


def test_a_confusion_matrix_as_rows():
    content = csv({"actual": [0, 0, 1, 1], "predicted": [0, 1, 0, 1], "patients": [80, 5, 10, 25]})
    with pytest.raises(ReportgenError, match='--count and one of: "patients"'):
        config_for(content)
    (result,) = results_for(content, count="patients")
    assert (result.confusion.tp, result.confusion.fp, result.confusion.fn) == (25, 5, 10)


@pytest.mark.parametrize(
    ("case_id", "said"),
    [
        ({"id": IDS}, "400 rows repeat another"),
        ({"account": IDS}, "400 rows repeat another"),
        ({"who": [f"C{number}" for number in IDS]}, "400 rows repeat another"),
        ({}, "comes 3 times"),
    ],
)
def test_a_file_that_holds_itself_three_times_is_refused(case_id, said):
    content = csv(*[{**case_id, "y": Y, "p": P}] * 3)
    with pytest.raises(ReportgenError, match=said):
        config_for(content)
    with pytest.raises(ReportgenError, match="comes 3 times"):
        config_for(content, id="none")


def test_a_customer_number_is_the_id_and_no_input():
    config = load_config(config_for(csv({"CustomerNumber": IDS[::-1], "y": Y, "p": P, "serial": 7 * IDS[::-1]})))
    assert (config.columns.id, list(config.features)) == ("CustomerNumber", [])


def test_the_rows_of_one_patient_are_a_cluster():
    columns = load_config(config_for(csv({"patient_id": IDS // 5, "y": Y, "p": P}))).columns
    assert (columns.id, columns.cluster) == (None, "patient_id")


def test_amounts_are_no_outcome():
    with pytest.raises(ReportgenError, match="not regression"):
        config_for(csv({"price": P * 90, "pred": NOISE * 90}), outcome="price")


def test_groups_whose_labels_only_alternate_alike_are_not_models():
    (result,) = results_for(csv({"y": IDS % 2, "p": 0.2 * (IDS % 2) + 0.8 * P, "site": named(IDS // 1100, "a", "b")}))
    assert result.rows == ROWS


def test_a_code_for_no_score():
    content = csv({"y": [*Y, *[1] * 9], "points": [*(P * 1000), *[-999] * 9]})
    with pytest.raises(ReportgenError, match="9 cases have -999"):
        config_for(content, positive_when="high")
    assert results_for(content, positive_when="high", no_score=["-999"])[0].metrics["auc"].value == pytest.approx(AUC)


@pytest.mark.parametrize(
    "columns",
    [
        {"species": named(CLASS, "cat", "dog", "eel"), **{f"p{i}": SHARES[:, i] for i in range(3)}},
        {"label": CLASS + 1, "probs": [str(row) for row in SHARES.tolist()]},
        {"y": named(CLASS, "a", "b", "c"), "P(d)": 0, **{f"P({name})": SHARES[:, i] for i, name in enumerate("abc")}},
    ],
)
def test_several_classes(columns):
    assert results_for(csv(columns))[0].metrics["accuracy"].value == pytest.approx(ACCURACY)


def test_class_columns_in_an_unknown_order():
    content = csv({"y": CLASS, "p_red": SHARES[:, 2], "p_green": SHARES[:, 0], "p_blue": SHARES[:, 1]})
    with pytest.raises(ReportgenError, match="--probability CLASS=COLUMN"):
        config_for(content)
    (result,) = results_for(content, probabilities={"0": "p_green", "1": "p_blue", "2": "p_red"})
    assert result.metrics["accuracy"].value == pytest.approx(ACCURACY)


def test_a_class_with_no_cases_builds():
    shares = {f"p_{name}": SHARES[:, position] * 0.9 for position, name in enumerate("abc")}
    (result,) = results_for(csv({"y": named(SHARES.argmax(axis=1), "a", "b", "c"), **shares, "p_d": 0.1}))
    assert (list(result.classes), result.metrics["accuracy"].value) == (list("abcd"), 1)


def test_scores_that_cannot_be_read_are_named():
    Path("d.csv").write_text(csv({"y": Y, "pred": D, "scores": vectors("{'no': %s, 'yes': %s}")}))
    assert '"scores" is left out' in start("d.csv", None, Answers()).summary


def test_an_answer_that_is_no_class_is_wrong():
    (result,) = results_for(csv({"truth": list("abab"), "prediction": ["a", "b", "unsure", "a"]}))
    assert result.metrics["accuracy"].value == 0.5


def test_the_id_segments_and_features_are_proposed_but_no_copy_of_the_result():
    copies = {"word": named(Y, "stayed", "left"), "cell": named(2 * Y + D, "TN", "FP", "FN", "TP"), "hit": Y == D}
    of_score = {"y_pred": D, "z": np.log(P / (1 - P)), "tier": named((P > 0.7) * 1, "low", "high")}
    inputs = {"shop_id": IDS % 7, "region": named(CLASS, "n", "s", "w"), "income": NOISE * 9e4, "kids": IDS % 3}
    config = load_config(config_for(csv({"customer_id": IDS, "y": Y, "p": P, **copies, **of_score, **inputs})))
    assert (config.columns.id, config.segments, list(config.features)) == (
        "customer_id",
        ["region"],
        ["income", "kids"],
    )


@pytest.mark.parametrize(("rival", "top"), [("logistic", 1), ("old_prob", 1), ("old_score", 900), ("points", 90)])
def test_the_scores_of_a_model_that_was_not_chosen_are_no_input(rival, top):
    columns = {"y": Y, "boosted": P, rival: NOISE * top, "debt_ratio": SHARES[:, 0], "fico": 600 + IDS % 97}
    config = load_config(config_for(csv(columns), scores=["boosted"]))
    assert list(config.features) == ["debt_ratio", "fico"]
