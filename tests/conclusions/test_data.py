from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.conclusions.ranked import with_conclusions
from reportgen.core.cases import Input
from reportgen.document.pages import Pages
from tests.support import evaluate, headed, kinds, prose, said, scored


def cases(positives=60, negatives=140):
    """Made-up cases with exactly these outcomes, the positives first."""
    outcome = np.repeat([1, 0], [positives, negatives])
    noise = np.random.default_rng(0).normal(size=len(outcome))
    return pd.DataFrame({"y": outcome, "p": 1 / (1 + np.exp(1.5 - 1.2 * outcome - noise))})


def on_data(report):
    levels = {conclusion.kind: conclusion.level for conclusion in report.evaluation.conclusions}
    return {kind: levels[kind] for kind in kinds(report, section="data") if kind != "tested_on"}


def of_datasets(**datasets):
    config = {"datasets": datasets, "main": "test", "outcome": "y", "models": {"m": {"score": "p", "cutoff": 0.3}}}
    return reportgen.evaluate(config | ({"columns": {"id": "id"}} if "id" in datasets["test"] else {}))


def with_account(report, **changes):
    """The report as if its stored account had been different."""
    evaluation = report.evaluation
    dataset = replace(evaluation.judged, account=replace(evaluation.judged.account, **changes))
    return SimpleNamespace(evaluation=with_conclusions(replace(evaluation, datasets={evaluation.main: dataset})))


@pytest.fixture(scope="module")
def healthy():
    return evaluate(cases())


def test_sound_data_gets_only_its_description(healthy):
    assert on_data(healthy) == {}
    assert prose(healthy, "data").startswith(
        "The model was tested on 200 cases from data, with 60 positive cases (30%)."
    )


def test_typed_counts_and_classes_are_described():
    typed = reportgen.evaluate({"models": {"m": {"confusion": {"tp": 50, "fn": 30, "fp": 20, "tn": 300}}}})
    assert said(typed, "typed_counts").endswith("They add up to 400 cases, with 80 positive cases (20%).")
    config = {"outcome": {"column": "y", "classes": list("abc")}, "models": {"m": {"prediction": "y"}}}
    several = reportgen.evaluate(config, data=pd.DataFrame({"y": list("abc") * 12}))
    assert prose(several, "data").startswith("The model was tested on 36 cases from data.")
    assert "few_cases" not in kinds(several)


@pytest.mark.parametrize(
    ("positives", "negatives", "sentence"),
    [(49, 140, "only 49 positive cases"), (60, 10, "only 10 other cases"), (50, 50, None), (9, 140, None)],
)
def test_few_cases_names_the_rarer_outcome(positives, negatives, sentence):
    report = evaluate(cases(positives, negatives))
    assert on_data(report).get("few_cases") == (sentence and "caution")
    if sentence:
        assert headed(report, "few_cases") == f"The test holds {sentence}"
        assert f"{sentence}, so go by the ranges" in said(report, "few_cases")


def test_exclusions_are_counted_in_cases_and_by_reason():
    extra = pd.DataFrame({"y": [None, 1, 0, 1], "p": [0.9, None, -1, 0.5], "n": [9000, 7, 3, 0]})
    settings = {"columns": {"count": "n"}, "blank_scores": "exclude", "model": {"no_score": -1}}
    report = evaluate(pd.concat([cases().assign(n=5), extra]), **settings)
    assert on_data(report) == {"flagged_unknown": "serious", "excluded": "caution"}
    assert headed(report, "excluded") == "9,010 of 10,010 cases were left out of the test"
    assert said(report, "excluded") == (
        "9,010 of 10,010 cases were left out (9,000 with no outcome yet, 7 with a blank score, 3 with no score), "
        "including 7 positive cases. If they differ from the rest, the figures are biased."
    )
    assert "Rows used Cases Positive cases Rate in the data (range) data 204 1 1 1 1 200 1,000 300 30%" in prose(
        report, "data"
    )
    as_version_1 = with_account(report, excluded_cases=None, excluded_positives=0)
    assert said(as_version_1, "excluded").startswith("3 of 203 rows were left out")


@pytest.mark.parametrize(
    ("excluded", "positives", "kind"),
    [
        ({"blank_outcome": 10}, 0, "few_excluded"),  # 10 of 210 is under 5%.
        ({"blank_outcome": 11}, 0, "excluded"),
        ({"blank_score": 4}, 3, "few_excluded"),  # 3 of 63 positives is under 5%.
        ({"blank_score": 4}, 4, "excluded"),
        ({"filtered": 900, "zero_weight": 900, "zero_count": 900}, 0, None),
    ],
)
def test_only_a_material_and_unintended_exclusion_is_a_caution(healthy, excluded, positives, kind):
    report = with_account(healthy, excluded=excluded, excluded_positives=positives)
    assert on_data(report) == ({kind: "caution" if kind == "excluded" else "info"} if kind else {})


def test_a_slight_exclusion_is_still_stated(healthy):
    report = with_account(healthy, excluded={"blank_outcome": 1})
    assert said(report, "few_excluded") == "1 of 201 cases was left out (with no outcome yet)."


def test_the_selection_is_stated():
    frame = cases().assign(part=["a", "b", "c", "c"] * 50)
    config = {"datasets": {"d": {"frame": frame, "where": {"part": ["a", "c"]}}}, "outcome": "y"}
    text = prose(reportgen.evaluate(config | {"models": {"m": {"score": "p"}}}), "data")
    assert "Rows read Rows outside the selection Rows used" in text
    assert "d 200 50 150 45" in text
    assert "d keeps only the rows in which part is a or c" in text


@pytest.mark.parametrize(
    ("outcome", "heavy", "kind", "level", "words"),
    [
        # (3 * 100 + 57)^2 / (3 * 100^2 + 57) = 4.2, and (20 * 100 + 120)^2 / (20 * 100^2 + 120) = 22.5.
        (1, 3, "weights_leave_too_little", "serious", "the 60 positive cases give only as much evidence as 4."),
        (0, 20, "weights_leave_little", "caution", "the 140 other cases give only as much evidence as 22."),
    ],
)
def test_weights_that_leave_little_evidence_are_named(outcome, heavy, kind, level, words):
    frame = cases().assign(w=1)
    frame.loc[frame.index[frame.y == outcome][:heavy], "w"] = 100
    report = evaluate(frame, columns={"weight": "w"})
    assert on_data(report)[kind] == level
    assert words in said(report, kind)
    assert ("only 4 of 60 positive cases" if outcome else "only 22 other cases") in headed(report, kind)
    assert "by weight" in said(report, "tested_on")
    assert ("ranks" in kinds(report)) == (level == "caution")


@pytest.mark.parametrize("effective", [[140, 60], [50, 30]])
def test_mildly_uneven_weights_are_no_worry(healthy, effective):
    assert on_data(with_account(healthy, effective_cases=effective)) == {}


def test_few_clusters_are_a_caution(healthy):
    report = evaluate(cases().assign(site=np.arange(200) % 9), columns={"cluster": "site"})
    assert on_data(report) == {"few_clusters": "caution"}
    assert said(report, "few_clusters").startswith("The 200 cases come from only 9 groups (by site), so")
    assert headed(report, "few_clusters") == "The test rests on only 9 independent groups of cases"
    assert on_data(with_account(healthy, clusters=10, cluster_column="site")) == {}


def test_overlap_gives_its_share_and_the_other_dataset():
    frame = scored(1400).assign(id=range(1400))
    report = of_datasets(old=frame[:405], edge=frame[:410], dev=frame[:650], apart=frame[:400], test=frame[400:])
    overlaps = [(c.kind, c.level, c.subject) for c in report.evaluation.conclusions if "overlap" in c.kind]
    assert overlaps == [
        ("overlap", "serious", "dev"),
        ("overlap", "serious", "edge"),
        ("slight_overlap", "info", "old"),
    ]
    assert headed(report, "overlap") == "25% of the cases tested are also in dev"
    assert said(report, "overlap").startswith("25% of the cases in test are also in dev")
    assert "too optimistic" in said(report, "overlap")
    assert said(report, "slight_overlap").startswith("0.5% of the cases in test are also in old")


def test_an_undeclared_code_is_serious_and_a_declared_one_is_left_out():
    frame = cases().assign(p=lambda frame: (300 + 500 * frame.p).round())
    frame.loc[190:196, "p"] = 9999
    report = evaluate(frame, 500, model={"scale": "score"})
    assert on_data(report) == {"ranked_code": "serious"}
    assert said(report, "ranked_code").startswith("The model gives 7 cases a value such as 9,999, which looks like")
    assert "9,999 looks like a code" in headed(report, "ranked_code")
    assert "advise_checking" in kinds(report)
    assert Pages(report.evaluation).console_lines()[-1].startswith("To mend the config, set no_score: [9999] on")
    assert on_data(evaluate(frame, 500, model={"scale": "score", "no_score": 9999})) == {"few_excluded": "info"}


def test_identical_files_in_stored_results_are_serious(healthy):
    empty = [Input("e1.csv", "e", 4), Input("e2.csv", "e", 4), Input("a.csv", "a", 900), Input("b.csv", "b", 800)]
    assert on_data(with_account(healthy, inputs=empty)) == {}
    report = with_account(healthy, inputs=[*empty, Input("c.csv", "a", 900)])
    assert on_data(report) == {"copied_file": "serious"}
    assert said(report, "copied_file").startswith("The files a.csv and c.csv are identical.")
    assert headed(report, "copied_file") == "2 of the data files are identical"


def test_a_stated_rate_is_told_apart_from_the_measured_one():
    report = evaluate(cases(), volume={"cases": 1000, "positive_rate": 0.0005})
    assert on_data(report) == {"corrected": "info"}
    assert "are 30% of the test data but are assumed to be 0.05% in real use" in said(report, "corrected")
    assert "Rate in the data (range) data 200 200 60 30%" in prose(report, "data")


def test_another_dataset_without_outcomes_is_not_a_result():
    report = of_datasets(dev=cases(70), test=cases(), live=cases().assign(y=np.nan))
    (conclusion,) = (c for c in report.evaluation.conclusions if c.kind == "dataset_without_outcomes")
    assert (conclusion.subject, conclusion.level) == ("live", "unknown")
    assert "live has no outcomes yet" in prose(report, "data")
