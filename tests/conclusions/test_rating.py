"""Rating models: `cutoff: none`."""

import io
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.core.errors import InputError
from tests.conclusions.counted import banded
from tests.support import (
    assert_worded,
    counted,
    evaluate,
    headed,
    kinds,
    message,
    page_one,
    prose,
    result,
    said,
    scored,
)

DECISION_WORDS = re.compile(r"flag|catch|caught|cut-?off|recall|false.positive|\bTP\b", re.IGNORECASE)
GRADED = {"columns": {"grade": "grade"}, "words": {"case": "loan", "positive": "default"}}


def graded(*rows):
    """Each row is a grade, its probability, its cases and its defaults."""
    cells = [cell for grade, p, n, bad in rows for cell in ((1, p, grade, bad), (0, p, grade, n - bad))]
    return counted(*cells, columns=("y", "p", "grade"))


@pytest.fixture(scope="module")
def full():
    def sample(seed):
        frame, rng = scored(3000, seed), np.random.default_rng(seed + 9)
        return frame.assign(
            grade=pd.cut(frame.p, [0, 0.05, 0.15, 0.4, 1], labels=list("ABCD")).astype(str),
            weak=np.log(frame.p) + rng.normal(size=len(frame)),
            region=rng.choice(["north", "south"], len(frame)),
            sex=rng.choice(["f", "m"], len(frame)),
            owed=rng.integers(1, 900, len(frame)),
        )

    frames = {"development": sample(1), "recent": sample(2)}
    config = {
        "datasets": frames,
        "main": "recent",
        "outcome": "y",
        "models": {"m": {"score": "p", "cutoff": "none"}, "bureau": {"score": "weak", "scale": "score"}},
        "columns": {"grade": "grade", "amount": "owed"},
        "segments": ["region"],
        "fairness": ["sex"],
        "features": ["owed"],
        "volume": {"cases": 5000},
        "criteria": [{"metric": "gini", "min": 0.3}, {"metric": "auc", "beats": "bureau"}],
    }
    return reportgen.evaluate(config), frames


def test_no_output_speaks_of_decisions(full):
    report = full[0]
    sheets = openpyxl.load_workbook(io.BytesIO(report.to_bytes("xlsx")))
    cells = " ".join(str(cell) for sheet in sheets for row in sheet.values for cell in row)
    labels = " ".join(text.get_text() for figure in report.charts().values() for text in figure.axes[0].texts)
    assert "Guessing" in labels
    for text in (prose(report), message(report), cells, labels):
        assert not DECISION_WORDS.findall(text)


def test_results_hold_no_decisions(full):
    stored = result(full[0])
    for figures in (stored, stored["segments"]["region"]["north"]):
        assert not {"recall", "flag_rate", "accuracy", "amount_caught"} & set(figures["metrics"])
        assert not any(figures.get(key) for key in ("confusion", "cutoff", "cutoffs", "volume", "fairness", "stance"))
    assert not any(stored["calibration"]["decision_curve"].values())


def test_page_one_gives_each_sample(full):
    report, frames = full
    for name, frame in frames.items():
        gini = 2 * roc_auc_score(frame.y, frame.p) - 1
        assert re.search(
            rf"{name} 3,000 {gini:.2f}.*? {100 * frame.p.mean():.1f}% {100 * frame.y.mean():.1f}%", page_one(report)
        )
    assert said(report, "rating_rivals_worse") == "The model ranks cases better than bureau."


def test_what_needs_decisions_is_listed_as_not_assessed(full):
    listed = prose(full[0], "not_assessed")
    assert "Selection and error rates by group" in listed
    assert "volume" not in listed and "What does it do at our volume? It rates 5,000 cases, and makes no" in page_one(
        full[0]
    )


def test_a_better_rival_is_a_caution(full):
    frame = full[1]["recent"]
    models = {"bureau": {"score": "weak", "scale": "score", "cutoff": "None"}, "new": {"score": "p"}}
    report = evaluate(frame, models=models)
    theirs, ours = (2 * roc_auc_score(frame.y, frame[column]) - 1 for column in ("p", "weak"))
    assert (
        said(report, "rating_rival_better")
        == f"new ranks cases better than the model: Gini {theirs:.2f} against {ours:.2f}."
    )
    assert "predicts no rate" in page_one(report)
    assert not DECISION_WORDS.findall(prose(report))


def test_the_rate_and_the_failing_grades_are_named():
    report = evaluate(graded(("A", 0.01, 1000, 10), ("B", 0.02, 1000, 29), ("C", 0.06, 1000, 111)), "none", **GRADED)
    assert said(report, "rating_rate") == (
        "The model predicted that 3.0% of loans would be defaults, and 5.0% were. "
        "Among these 3,000 loans, that is 90 predicted and 150 seen."
    )
    assert said(report, "rating_grades_fail") == (
        "Of the 3 grades, C is red, with more defaults than predicted. "
        "That grade holds 33% of the loans tested. Grade B is amber."
    )


def test_a_healthy_rating_has_no_worry():
    report = evaluate(graded(("A", 0.01, 2000, 20), ("B", 0.05, 2000, 100), ("C", 0.2, 1000, 200)), "none", **GRADED)
    assert not kinds(report, level=["serious", "caution"])
    frame = graded(("A", 0.01, 2000, 20), ("B", 0.05, 2000, 100), ("C", 0.2, 1000, 200))
    assert f"with a Gini of {2 * roc_auc_score(frame.y, frame.p) - 1:.2f}" in headed(report, "rating_gini")
    assert "among the 3 tested" in said(report, "rating_grades_pass")


@pytest.mark.parametrize("settings", [GRADED, {"words": GRADED["words"]}])
def test_it_works_with_no_defaults(settings):
    report = evaluate(graded(("A", 0.001, 600, 0), ("B", 0.006, 400, 0)), "none", **settings)
    text = page_one(report)
    assert "With no defaults among 1,000 loans, the ranking cannot be tested" in text
    assert "predicted that 0.30% of loans would be defaults, and none were. The true rate could be up to 0.38%" in text
    assert not DECISION_WORDS.findall(prose(report))
    assert report.to_bytes("html")


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"volume": {"cases": 100, "capacity": 10}}, "volume.capacity needs a cutoff"),
        ({"volume": {"cases": 100, "value": {"true_positive": 5}}}, "volume.value needs a cutoff"),
        ({"criteria": [{"metric": "recall", "min": 0.5}]}, "is about recall, which needs a cutoff"),
        ({"claims": [{"metric": "f1", "value": 0.5}]}, "is about f1, which needs a cutoff"),
        ({"flag_is": "burden"}, "flag_is needs a cutoff"),
        ({"words": {"action": "refuse"}}, "words.action needs a cutoff"),
        ({"models": {"m": {"score": "p", "cutoff": "none"}, "b": {"prediction": "y"}}}, "gives only decisions"),
        ({"models": {"m": {"score": "p", "cutoff": "none"}, "b": {"score": "p", "cutoff": 0.2}}}, "is not used"),
        ({"models": {"m": {"score": "p"}, "b": {"score": "p", "cutoff": "none"}}}, "first model makes decisions"),
    ],
)
def test_settings_that_need_a_cutoff_are_refused(settings, named):
    with pytest.raises(InputError, match=named):
        evaluate(scored(200), "none", **settings)


def test_a_grade_with_no_defaults_does_not_fail_its_test():
    frame = graded(("A", 0.000001, 50, 0), ("B", 0.01, 1000, 100))
    criteria = [{"metric": "jeffreys_p", "segment": "grade", "min": 0.05}]
    checks = evaluate(frame, "none", criteria=criteria, **GRADED).evaluation.checks
    assert checks[0].estimate.value < 0.05
    assert [(check.level, check.light) for check in checks] == [("A", "green"), ("B", "red")]


# Of 100 x 400 pairs, 30,000 are in order and 7,600 are tied, so the Gini is 0.69. With the top score alone it is 0.50.
RANKED = counted((1, 0.9, 60), (1, 0.5, 30), (1, 0.1, 10), (0, 0.9, 40), (0, 0.5, 80), (0, 0.1, 280))
COARSE = RANKED["p"].where(RANKED["p"] > 0.7, 0.1)


def rated(frame, *columns):
    models = {column: {"score": column, "scale": "score", "cutoff": "none"} for column in columns}
    return evaluate(frame, models=models)


def test_the_gini_of_each_sample_and_the_observed_rate():
    report = evaluate({"a": RANKED.assign(p=COARSE), "b": RANKED}, "none", main="b", model={"scale": "score"})
    assert said(report, "rating_by_sample") == "Its Gini is 0.50 on “a” and 0.69 on “b”."
    assert_worded(report, "rating_gini", "good", "Its Gini is 0.69 (")
    assert said(report, "rating_rate_unpredicted").startswith("Of the cases, 20% were positive cases.")


def test_each_standing_of_a_rival_has_its_own_sentence():
    leak = np.repeat([0.9, 0.5, 0.5, 0.1], [92, 8, 40, 360])
    jitter = RANKED["p"] + np.random.default_rng(0).uniform(0, 0.1, 500)
    frame = RANKED.assign(coarse=COARSE, leak=leak, copy=RANKED["p"] * 10, jitter=jitter)
    assert_worded(
        rated(frame, "coarse", "p"),
        "rating_rival_better",
        "caution",
        "Gini 0.69 against 0.50.",
        "p ranks cases better than the model: Gini 0.69 against 0.50",
    )
    report = rated(frame, "p", "leak", "copy", "jitter")
    assert_worded(report, "rating_rivals_not_trusted", "info", "The lead of leak is too large to trust.")
    assert_worded(
        report, "rating_rivals_alike", "good", "no practical difference in ranking between the model and copy."
    )
    assert_worded(
        report, "rating_rivals_unclear", "unknown", "cannot tell whether the model ranks better or worse than jitter."
    )
    assert_worded(
        rated(frame[::20], "p", "coarse"),
        "rating_rivals_untested",
        "unknown",
        "too little data to compare the model with coarse.",
    )


def test_no_positives_is_serious():
    assert_worded(
        rated(RANKED.assign(y=0), "p"),
        "rating_no_positives",
        "serious",
        "holds no positive cases, so it cannot show whether",
    )


def test_a_corrected_or_weighted_rate_is_not_given_as_counts():
    loans = graded(("A", 0.01, 1000, 10), ("B", 0.06, 1000, 90))
    weighted = evaluate(loans.assign(w=1 + loans["y"]), "none", columns={"weight": "w"})
    assert "Among these" not in said(weighted, "rating_rate")


@pytest.mark.parametrize(
    ("volume", "phrase"),
    [
        ({"cases": 5000, "positive_rate": 0.02}, "against 100 at the assumed rate (2.0%):"),
        ({"cases": 5000}, "against 800 at the rate seen (16.0%):"),
    ],
)
def test_a_stated_rate_is_not_said_to_have_been_seen(volume, phrase):
    report = evaluate(banded(), "none", volume=volume)
    assert phrase in said(report, "rating_at_volume")
    assert ("Predicted Assumed" if "positive_rate" in volume else "Predicted Observed") in page_one(report)


@pytest.mark.parametrize(
    ("defaults", "ending"),
    [
        (56, "(5.6%): 60 too few, which chance could explain."),
        (80, "(8.0%): 300 too few."),
        (30, "(3.0%): 200 too many."),
        (50, "(5.0%)."),
    ],
)
def test_the_gap_in_a_ratings_count_is_told_from_chance(defaults, ending):
    loans = graded(("A", 0.02, 500, 10), ("B", 0.08, 500, defaults - 10))
    assert said(evaluate(loans, "none", volume={"cases": 10_000}), "rating_at_volume").endswith(ending)


def test_a_small_gap_is_not_put_down_to_chance_beside_a_red_grade():
    loans = graded(("A", 0.01, 1000, 25), ("B", 0.2, 1000, 195))
    report = evaluate(loans, "none", volume={"cases": 2000}, **GRADED)
    assert said(report, "rating_at_volume").endswith("(11.0%): 10 too few.")


def test_a_rating_with_no_rival_says_so():
    assert "This report compares no other model and gives no value in money." in page_one(evaluate(banded(), "none"))


def test_one_positive_case_at_the_volume_is_singular():
    report = evaluate(banded(), "none", model={"scale": "score"}, volume={"cases": 7})
    assert "gives about 1 positive case." in said(report, "rating_at_volume")
