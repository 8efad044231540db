"""Each threshold on the data, the inputs, the probabilities and the classes, tried on stored figures."""

from types import SimpleNamespace

import pytest

from reportgen.conclusions import calibration, classes, data, leaks, mistakes
from reportgen.core.cases import Input, Mixture
from reportgen.core.estimate import Estimate
from reportgen.metrics.fit import Band
from reportgen.results.calibration import Grade
from reportgen.results.mistakes import Suspicion
from reportgen.results.result import Mistake
from tests.conclusions.stored import (
    assuming,
    changed,
    drawn,
    picked,
    plain,
    typed_result,
    valued,
    with_account,
    with_judged,
    with_result,
)


def on_data(evaluation):
    return {kind: figures for kind, figures in drawn(data, evaluation).items() if kind != "tested_on"}


@pytest.mark.parametrize(
    ("positives", "effective", "expected"),
    [
        (320, [1680, 50], {}),
        (320, [1680, 49.6], {"weights_leave_little": ("positives", 320)}),
        (320, [20, 30], {"weights_leave_little": ("negatives", 1680)}),
        (320, [30, 10], {"weights_leave_little": ("positives", 320)}),
        (320, [30, 9.9], {"weights_leave_too_little": ("positives", 320)}),
        (40, [1960, 20], {"few_cases": ("positives", 40)}),
        (40, [1960, 19], {"weights_leave_little": ("positives", 40)}),
        (None, [10, 15, 20], {"weights_leave_little": ("cases", 2000)}),
    ],
)
def test_weights_are_blamed_on_the_side_that_they_leave_thinnest(positives, effective, expected):
    said = on_data(with_account(with_result(plain(), positives=positives), effective_cases=effective))
    assert {kind: picked(figures, "side", "count") for kind, figures in said.items()} == expected


def test_clusters_and_weights_are_no_worry_for_single_cases_or_typed_counts():
    assert on_data(with_account(with_result(plain(), rows=8, positives=4), clusters=8)) == {}
    assert list(on_data(with_account(with_result(plain(), positives=4), clusters=8))) == ["few_clusters"]
    thin = with_account(plain(), clusters=3, effective_cases=[20, 30])
    assert list(on_data(changed(thin, {"models": {"m": {"kind": "confusion"}}}))) == ["typed_counts"]


def test_an_exclusion_is_material_from_exactly_one_in_twenty():
    def excluding(cases, positives):
        evaluation = with_judged(plain(), rows=1900, positives=190)
        return list(on_data(with_account(evaluation, excluded={"no_score": cases}, excluded_positives=positives)))

    assert excluding(100, 0) == excluding(60, 10) == ["excluded"]
    assert excluding(10, 10) == ["positives_unscored"]
    assert excluding(99, 9) == ["few_excluded"]
    without_positives = with_account(with_judged(plain(), positives=None), excluded={"no_score": 1})
    assert list(on_data(without_positives)) == ["few_excluded"]


def test_counted_rows_of_unknown_size_are_always_a_caution():
    counted = changed(plain(), {"setup": {"columns": {"count": "n"}}})
    said = on_data(with_account(counted, used=900, excluded={"blank_outcome": 1}))
    assert picked(said["excluded"], "left_out", "total", "in_rows") == (1, 901, True)


def test_without_outcomes_no_case_is_said_to_be_tested_or_left_out():
    unknown = with_account(with_judged(with_result(plain(), rows=0), rows=0), excluded={"blank_outcome": 2000})
    assert drawn(data, unknown) == {}
    beside_another = changed(unknown, {"datasets": {"live": unknown.judged}})
    assert drawn(data, beside_another)["dataset_without_outcomes"]["subject"] == "live"
    assert drawn(data, changed(beside_another, {"setup": {"outcome": None}})) == {}


def test_figures_are_said_to_be_corrected_only_if_they_were():
    assert on_data(assuming(valued(), positive_rate=0.16)) == {}


@pytest.mark.parametrize(
    ("names", "size", "digest", "expected"),
    [
        (["x/a.csv", "y/b.csv"], 11, "same", True),
        (["x/a.csv", "y/b.csv"], 10, "same", False),
        (["x/a.csv", "y/b.csv"], 11, None, False),
        (["r=EU/a.csv", "r=US/a.csv"], 11, "same", False),
        (["r=EU/n=1.csv", "r=EU/n=2.csv"], 11, "same", True),
    ],
)
def test_files_are_copies_unless_they_are_tiny_or_in_different_partitions(names, size, digest, expected):
    inputs = [Input("large.csv", "large", 1000), *(Input(name, digest, size) for name in names)]
    said = on_data(with_account(plain(), inputs=inputs))
    assert [picked(figures, "subject", "files") for figures in said.values()] == [(names[1], names)] * expected


def test_a_score_that_is_known_to_be_a_confidence_is_not_also_suspected_of_it():
    suspected = with_judged(plain(), suspicions=[Suspicion("confidence", "m", mean_score=0.8)])
    assert picked(drawn(mistakes, suspected)["confidence_as_score"], "model", "subject") == ("m", "p")
    known = with_account(suspected, mixtures=[Mixture("confidence", "answer", 2, model="m")])
    assert list(drawn(mistakes, known)) == ["confidence_in_column"]
    assert picked(drawn(mistakes, known)["confidence_in_column"], "subject", "score") == ("answer", "p")


def leaking(model_at_most=0.9, **aucs):
    features = {name: SimpleNamespace(auc=Estimate(auc, auc - 0.01, 1)) for name, auc in aucs.items()}
    evaluation = with_result(plain(), metrics={"auc": Estimate(0.8, 0.7, model_at_most)})
    return [
        picked(said, "subject", "auc", "others")
        for said in drawn(leaks, with_judged(evaluation, features=features)).values()
    ]


def test_an_input_leaks_if_it_is_near_perfect_or_strong_and_clearly_above_the_model():
    assert leaking(1, x=0.98, y=0.979) == [("x", 0.98, [])]
    assert leaking(0.939, x=0.95) == [("x", 0.95, [])]
    assert leaking(0.941, x=0.95) == leaking(x=0.949) == []
    assert leaking(x=0.96, y=0.99, z=0.97) == [("y", 0.99, ["z", "x"])]


@pytest.mark.parametrize(
    ("verdict", "observed", "grade_expected", "too_low", "kind"),
    [
        ("uneven", 0.124, 0.01, True, "probabilities_right_on_average"),
        ("uneven", 0.126, 0.01, True, "miscalibrated"),
        ("uneven", 0.124, 0.02, True, "miscalibrated"),
        ("uneven", 0.124, 0.01, False, "miscalibrated"),
        ("too_timid", 0.124, 0.01, True, "probabilities_too_timid"),
        ("sound", 0.1, 0.02, True, "probabilities_right_on_average"),
        ("sound", 0.1, 0.02, False, "probabilities_sound"),
    ],
)
def test_a_failing_grade_speaks_for_the_worst_band_if_the_average_is_right(
    verdict, observed, grade_expected, too_low, kind
):
    grades = {"A": Grade(1000, 50, grade_expected, Estimate(0.05), 0, 0, too_low)}
    figures = {"expected": 0.1, "observed": observed, "bands": [Band(1000, 0.01, Estimate(0.05))], "worst_band": 0}
    assert list(
        drawn(calibration, with_result(plain(), calibration=figures | {"verdict": verdict, "grades": grades}))
    ) == [kind]


@pytest.mark.parametrize(
    ("verdict", "kind"), [("too_low", "probabilities_too_high"), ("too_high", "probabilities_too_low")]
)
def test_a_chance_of_the_negative_class_errs_the_other_way(verdict, kind):
    evaluation = changed(
        with_result(plain(), calibration={"verdict": verdict}), {"models": {"m": {"positive_when": "low"}}}
    )
    assert list(drawn(calibration, evaluation)) == [kind]


def of_classes(recalls=(0.9, 0.8, 0.7), least_balanced=0.7, **changes):
    """Three classes with 50%, 30% and 20% of the cases, and a fourth with none."""
    by_class = {
        name: typed_result(positives=round(1000 * rate), positive_rate=rate, recall=recall)
        for name, rate, recall in zip("abcd", (0.5, 0.3, 0.2, 0), (*recalls, 0), strict=True)
    }
    metrics = {"accuracy": Estimate(0.8, 0.7, 0.9), "balanced_accuracy": Estimate(0.8, least_balanced, 0.9)}
    confused = [Mistake("c", "b", 60, 0.3), Mistake("a", "b", 50, 0.1)]
    evaluation = with_result(plain(), classes=by_class, metrics=metrics, mistakes=confused)
    return drawn(classes, with_result(evaluation, **changes))


def test_guessing_is_measured_over_the_classes_that_have_cases():
    assert "classes_at_chance" in of_classes(least_balanced=0.33)
    assert "classes_at_chance" not in of_classes(least_balanced=0.34)
    assert of_classes(classes={"b": {"positives": 0}, "c": {"positives": 0}}) == {}
    assert "commonest_mistake" in of_classes(classes={"c": {"positives": 0}})


def test_a_class_is_an_answer_whether_it_is_right_or_wrong():
    never = {"confusion": {"tp": 0, "fp": 0}}
    assert of_classes(classes={"a": never, "c": never, "d": never})["one_answer"]["subject"] == "b"
    assert "one_answer" not in of_classes(classes={"a": never, "c": never})
    for wrong in (0, 5):
        sometimes = {"confusion": {"tp": 5, "fp": wrong}}
        assert "one_answer" not in of_classes(classes={"a": sometimes, "c": never, "d": never})


def test_the_classes_that_are_clearly_mostly_missed_are_listed_from_the_worst():
    said = of_classes((0.4, 0.2, 0.497))
    assert picked(said["missed_classes"], "subject", "recall", "others") == ("b", 0.2, ["a", "c"])
    said = of_classes((0.9, 0.499, 0.7))  # Its range reaches 50.1%.
    assert "missed_classes" not in said and picked(said["hardest_class"], "subject", "recall") == ("b", 0.499)


def test_predictions_disagree_from_a_quarter_of_the_cases():
    assert "predictions_disagree" in of_classes(disagreement=0.25)
    assert "predictions_disagree" not in of_classes(disagreement=0.249)


def test_too_few_cases_of_several_classes_get_only_a_description():
    assert list(of_classes(verdict="too_few")) == ["commonest_mistake", "hardest_class"]
