"""Which grades, samples and rivals of a rating model are named, on stored figures that are typed by hand."""

from dataclasses import replace

import pytest

from reportgen.analysis.levels import POOLED
from reportgen.conclusions import grades, rating
from reportgen.core.estimate import Estimate
from reportgen.results.calibration import Grade, GradeSummary
from tests.conclusions.by_hand import (
    UNKNOWN,
    a_dataset,
    a_result,
    an_evaluation,
    assert_figures,
    figures_in,
    kinds_in,
    near,
    usual_evaluation,
)
from tests.conclusions.counted import banded
from tests.conclusions.stored import valued
from tests.support import evaluate

ON_ORDER = ("grades_reversed", "grades_may_be_reversed", "grades_in_order")


def rating_setup(cases=None):
    setup = usual_evaluation().setup
    return replace(setup, columns={"grade": "g"}, volume=cases and replace(valued().setup.volume, cases=cases))


def grade(expected, observed, p=0.5, too_low=False, cases=1000, margin=0.001):
    return Grade(cases, round(cases * observed), expected, near(observed, margin), p, p, too_low)


def concluded(summary=None, **scale):
    return list(grades.of_result(a_result(grades=scale, grade_summary=summary), "m", an_evaluation().setup))


@pytest.mark.parametrize(
    ("observed", "p", "light"),
    [(0.1, 0.05, "green"), (0.1, 0.049, "amber"), (0.1, 0.01, "amber"), (0.1, 0.009, "red"), (0, 0.009, "green")],
)
def test_a_grades_light_follows_its_p_if_it_has_a_positive_case(observed, p, light):
    assert grades.light(grade(0.01, observed, p)) == light


@pytest.mark.parametrize(
    ("tested", "kinds"),
    [
        (grade(0.1, 0.202, 0.001, True), ["grades_far_too_low"]),
        (grade(0.1, 0.2, 0.001, True), ["grades"]),
        (grade(0.1, 0.121, 0.001, True), ["grades"]),
        (grade(0.1, 0.119, 0.001, True), ["grades_to_watch"]),
        (grade(0.1, 0.15, 0.04), ["grades_to_watch"]),
        (grade(0.1, 0.15, margin=0.06), ["grades_too_small"]),
        (grade(0.1, 0.15, margin=0.04), ["grades_hold"]),
        # With two grades, a rate is clearly too high from a p of 97.5%.
        (grade(0.1, 0.083, 0.98), ["grades_too_high", "grades_hold"]),
        (grade(0.1, 0.084, 0.98), ["grades_hold"]),
        (grade(0.1, 0.05, 0.97), ["grades_hold"]),
        (grade(0.1, 0.15, 0.98), ["grades_hold"]),
    ],
)
def test_a_grade_is_judged_by_the_evidence_and_the_size_of_its_gap(tested, kinds):
    assert kinds_in(concluded(A=grade(0.01, 0.01), B=tested)) == [*kinds, "grades_in_order", "grade_scale"]


def test_the_surest_grade_of_each_kind_is_named_first():
    low = {
        "A": grade(0.01, 0.015, 0.003, True),
        "B": grade(0.02, 0.03, 0.001, True),
        "C": grade(0.03, 0.04, 0.002, True),
    }
    high = {"D": grade(0.2, 0.1, 0.995), "E": grade(0.3, 0.15, 0.999)}
    conclusions = concluded(**low, **high, F=grade(0.32, 0.7, 0.0001, True))
    assert_figures(conclusions, "grades_far_too_low", worst="F", also=[], expected=0.32, observed=0.7)
    assert_figures(conclusions, "grades", worst="B", also=["C", "A"], expected=0.02, observed=0.03)
    assert_figures(conclusions, "grades_too_high", worst="E", also=["D"], expected=0.3, observed=0.15)


def test_grades_that_could_not_have_failed_are_named():
    conclusions = concluded(A=grade(0.01, 0.01, margin=0.02), B=grade(0.1, 0.1), C=grade(0.2, 0.2, margin=0.3))
    assert_figures(conclusions, "grades_too_small", unclear=["A", "C"])
    assert_figures(concluded(A=grade(0.01, 0.01), B=grade(0.1, 0.1)), "grades_hold", count=2)


def test_the_scale_is_summed_over_its_cases():
    scale = {
        "A": grade(0.004, 0.01, 0.02, cases=300),
        "B": grade(0.1, 0.12, cases=500),
        "C": grade(0.2, 0.3, cases=200),
    }
    conclusions = concluded(GradeSummary(grade(0.09, 0.12, 0.001), 4, 0.36), **scale)
    # 1.2 + 50 + 40 were expected of 1,000, and 3 + 60 + 60 were seen.
    assert_figures(conclusions, "grade_scale", expected=0.0912, observed=0.123, digits=2, total_light="red")
    assert_figures(conclusions, "grade_scale", lights={"A": "amber", "B": "green", "C": "green"})
    assert_figures(conclusions, "grade_concentration", herfindahl=0.36, even=0.25, count=4, largest="B", share=0.5)
    assert_figures(concluded(A=grade(0.2, 0.2)), "grade_scale", digits=1, total_light=None)
    assert concluded() == []


@pytest.mark.parametrize(
    ("scale", "kinds"),
    [
        # A fall's standard error is 0.01 x 1.414 / 1.96 = 0.0072, and one test needs 2.58 of them.
        ({"A": (0.1, 0.119), "B": (0.2, 0.1)}, ["grades_reversed"]),
        ({"A": (0.1, 0.118), "B": (0.2, 0.1)}, ["grades_may_be_reversed"]),
        ({"A": (0.1, 0.119), "B": (0.2, 0.1), "C": (0.3, 0.3)}, ["grades_may_be_reversed"]),
        ({"A": (0.1, 0.1), "B": (0.2, 0.1)}, ["grades_in_order"]),
        ({"A": (0.1, 0), "B": (0.2, 0.1)}, ["grades_in_order"]),
        ({"A": (0.1, 0), "B": (0.2, 0)}, []),
        ({"A": (0.1, 0.3), "B": (0.1, 0.1)}, []),
        ({"A": (0.1, 0.3), POOLED: (0.2, 0.1)}, []),
    ],
)
def test_a_reversal_needs_a_clear_fall_to_a_riskier_grade(scale, kinds):
    conclusions = concluded(**{name: grade(*rates, margin=0.01) for name, rates in scale.items()})
    assert [kind for kind in kinds_in(conclusions) if kind in ON_ORDER] == kinds


def test_the_clearest_reversal_is_named_and_not_the_largest():
    scale = {"A": grade(0.1, 0.3, margin=0.2), "B": grade(0.2, 0.15), "C": grade(0.3, 0.12), "D": grade(0.4, 0.4)}
    figures = {"safer": "B", "riskier": "C", "safer_rate": 0.15, "riskier_rate": 0.12, "out_of_order": ["B", "C"]}
    assert_figures(concluded(**scale), "grades_reversed", **figures)


def rated(verdict="useful", gini=UNKNOWN, **fields):
    return a_result(verdict, metrics={"gini": gini, "positive_rate": near(0.1)}, **fields)


@pytest.mark.parametrize(
    ("result", "kinds"),
    [
        (rated(gini=near(0.6)), ["rating_gini", "rating_by_sample", "rating_rate_unpredicted", "rating_no_rival"]),
        (rated("perfect", near(1)), ["rating_gini", "rating_by_sample", "rating_rate_unpredicted", "rating_no_rival"]),
        (rated("chance", near(0)), ["rating_by_sample", "rating_rate_unpredicted", "rating_no_rival"]),
        (rated("not_assessable", positives=0, expected_rate=0.1), ["rating_no_positives", "rating_rate"]),
        (rated("not_assessable", rows=0, positives=0), []),
    ],
)
def test_a_gini_is_good_news_only_if_it_beats_chance(result, kinds):
    assert kinds_in(rating.conclude(an_evaluation(a_dataset(result)))) == kinds


def test_rivals_are_not_judged_where_the_model_cannot_be():
    models = {"m": rated("not_assessable", positives=0), "n": rated("not_assessable", positives=0)}
    conclusions = list(rating.conclude(an_evaluation(a_dataset(models=models))))
    assert kinds_in(conclusions) == ["rating_no_positives", "rating_rate_unpredicted"]
    assert_figures(conclusions, "rating_no_positives", rows=1000)


@pytest.mark.parametrize(
    ("expected", "observed", "digits"), [(0.3, 0.2, 1), (0.3, 0.004, 2), (0.0004, 0.2, 3), (0.004, 0, 2)]
)
def test_the_rarer_of_the_two_rates_keeps_two_figures(expected, observed, digits):
    result = replace(rated(expected_rate=expected), corrected={"positive_rate": Estimate(observed, 0, 1)})
    conclusions = list(rating.of_result(result, "m", rating_setup()))
    assert_figures(conclusions, "rating_rate", expected=expected, observed=observed, digits=digits)


@pytest.mark.parametrize(
    ("ps", "kind", "figures"),
    [
        ((0.001, 0.02, 0.5, 0.002), "rating_grades_fail", {"red": ["A", "D"], "amber": ["B"], "total": 4}),
        ((0.001, 0.5), "rating_grades_fail", {"red": ["A"], "amber": []}),
        ((0.5, 0.02), "rating_grades_fail", {"red": [], "amber": ["B"]}),
        ((0.5, 0.6, 0.7), "rating_grades_pass", {"total": 3}),
    ],
)
def test_page_one_lists_the_grades_by_their_lights(ps, kind, figures):
    scale = {name: grade(0.1, 0.1, p) for name, p in zip("ABCD", ps, strict=False)}
    assert_figures(list(rating.of_result(rated(grades=scale), "m", rating_setup())), kind, subject="g", **figures)


def test_the_best_of_the_better_rivals_is_named():
    # A model that sees only one cutoff has a Gini of its recall less its false-positive rate.
    frame = banded().assign(top=lambda cases: cases["p"] // 0.8, half=lambda cases: (cases["p"] > 0.4) * 1)
    frame = frame.assign(upper=(frame["p"] > 0.6) * 1, copy=frame["top"] * 2)
    models = {name: {"score": name, "scale": "score", "cutoff": "none"} for name in ("top", "upper", "half", "copy")}
    conclusions = evaluate(frame, models=models).evaluation.conclusions
    figures = figures_in(conclusions, "rating_rival_better")
    assert (figures["subject"], figures["also"]) == ("half", ["upper"])
    assert [figures["ours"], figures["theirs"]] == pytest.approx([120 / 320 - 20 / 1680, 270 / 320 - 220 / 1680], 1e-5)
    assert_figures(conclusions, "rating_rivals_alike", names=["copy"])


def test_a_rating_is_counted_at_the_users_volume():
    # The data has 290 positive cases where 250 were predicted, and the volume is six times the data.
    rate = {"positive_rate": near(0.145)}
    result = a_result(rows=2000, positives=290, metrics=rate, expected_rate=0.125)
    conclusions = list(rating.of_result(result, "m", rating_setup(12_000)))
    assert figures_in(conclusions, "rating_at_volume")["counts"] == {
        "cases": 12_000,
        "positives": 1700,
        "predicted": 1500,
    }


@pytest.mark.parametrize(
    ("cases", "counts"), [(12_000, {"cases": 12_000, "positives": 1700, "predicted": 36}), (6, None)]
)
def test_a_count_at_the_volume_is_not_rounded_to_nothing(cases, counts):
    result = a_result(rows=2000, positives=290, metrics={"positive_rate": near(0.145)}, expected_rate=0.003)
    first = next(rating.of_result(result, "m", rating_setup(cases)))
    assert (first.figures["counts"] if first.kind == "rating_at_volume" else None) == counts
