import numpy as np
import pytest

import reportgen
from reportgen.document.pages import Pages
from tests.support import assert_worded, counted, evaluate, headed, kinds, page_one, prose, said, scored, words_of

WORDS = {"case": "customer", "positive": "subscriber", "action": "call"}


def levels(**counts):
    """By level of x: its cases, its positives and its score."""
    rows = []
    for level, (cases, positives, score) in counts.items():
        rows += [(1, score, level, positives), (0, score, level, cases - positives)]
    return counted(*rows, columns=("y", "p", "x"))


def compared(earlier, later, **settings):
    config = {"outcome": "y", "models": {"m": {"score": "p", "cutoff": 0.3}}, "main": "later", "features": ["x"]}
    return reportgen.evaluate(config | {"words": WORDS} | settings, data={"earlier": earlier, "later": later})


def worries(report):
    return kinds(report, topic="features", level=["serious", "caution"])


def healthy(rows, seed):
    frame, rng = scored(rows, seed), np.random.default_rng(seed + 50)
    return frame.assign(x=(frame.p + rng.normal(0, 0.1, rows)).round(2), z=rng.choice(["a", "b"], rows))


def test_a_healthy_model_gets_only_good_news():
    report = compared(healthy(5000, 1), healthy(12_000, 2), features=["x", "z"])
    assert kinds(report, topic="features") == ["picked", "strongest_input", "no_weak_spots", "inputs_steady"]
    assert said(report, "strongest_input").startswith("Taken alone, x says most")
    assert "Of the 2 inputs compared, none has shifted much from “earlier”" in said(report, "inputs_steady")
    assert "Held" in prose(report, "inputs")
    assert "input" not in page_one(report)


def test_little_data_gives_no_reassurance():
    report = compared(healthy(130, 1), healthy(150, 2))
    assert {"weak_spots_unclear", "input_shift_unclear"} <= set(kinds(report))
    assert kinds(report, topic="features", level="good") == []
    assert_worded(
        report, "input_shift_unclear", "unknown", "too little data to rule out a large shift from “earlier” in x."
    )


def test_who_gets_picked():
    frame = levels(before=(55, 20, 0.4), never=(900, 90, 0.1), once=(45, 20, 0.4))
    frame.loc[frame.x == "once", "x"] = "never"
    report = evaluate(frame, features=["x"], words=WORDS, labels={"x": "history"})
    assert said(report, "picked") == "55% of the customers called have history before, against 5.5% of all customers."
    assert "They do not show causes" in prose(report, "picked")
    assert "5.5% of all customers" in Pages(report.evaluation).gallery.drawing("picked").text
    unrelated = evaluate(healthy(2000, 1), features=["z"])
    assert kinds(unrelated, section="picked") == ["nothing_sets_apart"]
    assert_worded(unrelated, "nothing_sets_apart", "info", "No listed input clearly sets the cases flagged apart")


@pytest.mark.parametrize("sign", [1, -1])
def test_an_input_that_gives_away_even_a_rare_outcome_is_serious(sign):
    frame = scored(6000, intercept=-5.5)
    frame["x"] = sign * (frame.y * 8 + np.random.default_rng(1).normal(size=6000))
    report = evaluate(frame, cutoff=0.02, features=["x"])
    assert worries(report) == ["input_leaks"]
    assert report.evaluation.conclusions[0].level == "serious"
    assert "The input x gives away the outcome" in page_one(report)


def test_a_strong_input_is_a_leak_only_if_it_is_far_better_than_the_model():
    frame = levels(a=(1000, 960, 0.96), b=(1000, 40, 0.04))
    assert worries(evaluate(frame, features=["x"])) == []
    report = evaluate(frame.assign(p=scored(2000).p), features=["x"])
    assert "x alone predicts the outcome almost perfectly (AUC 0.96)" in said(report, "input_leaks")
    assert headed(report, "input_leaks") == "The input x gives away the outcome (AUC 0.96 alone)"


@pytest.fixture(scope="module")
def shifted():
    earlier = levels(shop=(800, 80, 0.1), web=(200, 80, 0.4)).assign(z="a")
    later = levels(shop=(450, 45, 0.1), web=(550, 220, 0.4)).assign(z="a")
    criteria = [
        {"metric": "psi", "feature": "each", "max": 0.25},
        {"metric": "iv", "feature": "x", "min": 0.9},
        {"metric": "missing", "feature": "z", "max": "5%"},
    ]
    return compared(earlier, later, features=["x", "z"], criteria=criteria)


def test_a_large_shift(shifted):
    # 0.35 ln(0.55 / 0.2) + 0.35 ln(0.8 / 0.45) = 0.555
    assert worries(shifted) == ["input_moved"]
    assert said(shifted, "input_moved") == (
        "The input x has shifted a lot (PSI 0.555): it is web for 55% of customers, against 20% in “earlier”."
    )
    assert headed(shifted, "input_moved") == "The input x has shifted a lot from “earlier” (PSI 0.555)"
    assert "web 550 55.0% 20.0% 40.0% 40.0% −0.61" in prose(shifted, "inputs")
    workbook = words_of(Pages(shifted.evaluation, workbook=True).fill("sections/inputs.html.j2")["body"])
    assert "earlier x shop 800 80.0% 10.0% 10.0% 0.54" in workbook


def test_criteria_on_inputs_are_named_and_take_one_row_each_on_page_one(shifted):
    statuses = [(check.metric, check.subject, check.status) for check in shifted.evaluation.checks]
    assert statuses == [("psi", "x", "fail"), ("psi", "z", "pass"), ("iv", "x", "fail"), ("blank_share", "z", "pass")]
    assert "2 of the 3 criteria were not met" in page_one(shifted)
    assert "Shift in x (PSI) (1 of 2 inputs red) at most 0.25 0.555" in page_one(shifted)
    assert "IV of x at least 0.90" in prose(shifted, "criteria")
    assert "Blank share in z at most 5% 0" in prose(shifted, "criteria")


RELATION_HEADLINES = {
    "input_reversed": "The link between x and the outcome has reversed, against “earlier”",
    "input_weakened": "The link between x and the outcome is under 50% of its strength",
}


@pytest.mark.parametrize(
    ("positives", "kind", "words"),
    [
        ((300, 100), "input_reversed", "go with more subscribers in “earlier” go with fewer in “later”"),
        ((250, 150), "input_reversed", "go with more subscribers in “earlier” go with fewer in “later”"),
        ((180, 220), "input_weakened", "is less than 50% as strong in “later” as in “earlier”"),
        ((120, 290), None, ""),
        ((40, 400), None, ""),
    ],
)
def test_a_changed_relation(positives, kind, words):
    earlier = levels(a=(1000, 100, 0.1), b=(1000, 300, 0.3))
    report = compared(earlier, levels(a=(1000, positives[0], 0.1), b=(1000, positives[1], 0.3)))
    assert worries(report) == ([kind] if kind else [])
    if kind:
        assert_worded(report, kind, "caution", words, RELATION_HEADLINES[kind])


@pytest.mark.parametrize(("positives", "kind", "rate"), [(124, "weak_spot_above", "31%"), (8, "weak_spot_below", "2%")])
def test_a_weak_spot_in_either_direction(positives, kind, rate):
    frame = levels(a=(4800, 576, 0.12), b=(4800, 576, 0.12), mobile=(400, positives, 0.12))
    volume = {"cases": 5000, "per": "month", "value": {"true_positive": 100, "false_positive": -5}, "currency": "EUR"}
    report = evaluate(frame, features=["x"], words=WORDS, labels={"x": "phone"}, volume=volume)
    assert worries(report) == [kind]
    assert said(report, kind) == (
        f"Among customers with phone mobile (4% of all), the model predicts 12% but {rate} are subscribers."
    )
    direction = {"weak_spot_above": "more", "weak_spot_below": "fewer"}[kind]
    assert headed(report, kind) == (
        f"Customers with phone mobile have {direction} subscribers than predicted: {rate}, not 12%"
    )
    assert "400 customers in the data. At our volume that is about 200 a month" in prose(report, "weak_spots")
    assert f"mistakes on them cost about €{positives * 50:,}" in prose(report, "weak_spots")


def test_a_weak_spot_with_little_at_stake_stays_off_page_one():
    frame = levels(a=(20_000, 8000, 0.4), b=(120, 110, 0.4))
    frame = frame.value_counts().rename("n").reset_index()
    report = evaluate(frame, features=["x"], columns={"count": "n"})
    assert kinds(report, section="weak_spots") == ["further_weak_spot"]
    assert_worded(report, "further_weak_spot", "info", "the model predicts 40% but 92% are positive cases.")


@pytest.mark.parametrize(
    ("web", "kind", "level", "sentence"),
    [
        (360, "input_shifted", "info", "There is some shift from “earlier” in x (PSI 0.13"),
        (280, "inputs_steady", "good", "The input x has not shifted much from “earlier” (PSI 0.035)."),
    ],
)
def test_a_lesser_shift(web, kind, level, sentence):
    # PSI is the change from 20% in the share of web, times the change in its log odds.
    earlier = levels(shop=(800, 80, 0.1), web=(200, 80, 0.4))
    later = levels(shop=(1000 - web, (1000 - web) // 10, 0.1), web=(web, web * 2 // 5, 0.4))
    assert_worded(compared(earlier, later), kind, level, sentence)


@pytest.mark.parametrize(
    ("cases", "kind", "level", "sentence"),
    [
        (
            300,
            "weak_spots_unclear",
            "unknown",
            "too little data to rule one out. Twice the predicted odds would show only",
        ),
        (3000, "no_weak_spots", "good", "Twice the predicted odds would probably have shown in a group with"),
    ],
)
def test_finding_no_weak_spot_is_good_news_only_if_a_small_one_would_have_shown(cases, kind, level, sentence):
    report = evaluate(levels(a=(cases, cases // 10, 0.1), b=(cases, cases * 2 // 5, 0.4)), features=["x"])
    assert_worded(report, kind, level, sentence)
