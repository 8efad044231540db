"""Levels against chance, each other and the criteria. Counts are by hand."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.conclusions.front_page import front_page
from reportgen.document.pages import Pages
from tests.support import assert_worded, counted, evaluate, headed, kinds, prose, said, scored

SETTINGS = {
    "segments": ["g"],
    "columns": {"count": "n"},
    "labels": {"g": {"name": "airline", "UA": "United"}},
    "words": {"case": "flight", "positive": "late flight", "negatives": "punctual flights"},
}


def report_of(scores=(0.9, 0.1), scale="score", settings=None, **levels):
    """Each level is its true positives, false negatives, false positives and true negatives."""
    rows = []
    for name, counts in levels.items():
        cells = zip((1, 1, 0, 0), scores * 2, counts, strict=True)
        rows += [(name, *cell) for cell in cells if cell[2]]
    frame = pd.DataFrame(rows, columns=["g", "y", "p", "n"])
    return evaluate(frame, 0.5, model={"scale": scale}, **SETTINGS | (settings or {}))


def on_segments(report):
    return kinds(report, topic="segments")


USUAL = (600, 400, 400, 3600)


def test_a_level_whose_positives_are_missed():
    report = report_of(AA=USUAL, UA=(230, 770, 40, 3960), DL=(1800, 1200, 1200, 10800), VX=(20, 80, 4, 396))
    assert on_segments(report)[:2] == ["levels_missed", "weak_levels"]
    assert said(report, "levels_missed") == (
        "For United, the model catches only 23% of late flights, against 59% for the rest. The problem also affects VX."
    )
    assert (
        headed(report, "levels_missed") == "For United, only 23% of late flights are caught, against 59% for the rest"
    )
    chart = Pages(report.evaluation).gallery.svg("segments:g")
    assert chart.index(">AA<") < chart.index(">United<") < chart.index(">VX<")
    assert "<svg" in report.to_bytes("html").decode()


def test_a_weaker_ranking_is_named_with_both_figures():
    report = report_of(AA=USUAL, UA=(550, 450, 680, 3320))
    assert (
        said(report, "weak_levels") == "The model is weaker for United: its AUC there is 0.69, against 0.75 elsewhere."
    )
    assert headed(report, "weak_levels") == "The model is weaker for United: AUC 0.69, against 0.75 elsewhere"


def test_a_smaller_shortfall_is_mentioned_without_a_caution_or_a_chart():
    report = report_of(AA=USUAL, UA=(510, 490, 240, 3760))
    assert on_segments(report) == ["levels_caught_less", "levels_flagged_more"]
    assert "United, the model catches 51% of late flights, against 60% for airline AA" in said(
        report, "levels_caught_less"
    )
    assert "AA, the model wrongly flags 10% of punctual flights, against 6% for United" in said(
        report, "levels_flagged_more"
    )
    assert "Each bar" not in prose(report, "segments")


def test_false_flags_are_a_caution_only_where_flags_are_less_often_right():
    report = report_of(AA=USUAL, UA=(750, 250, 1000, 3000))
    assert said(report, "levels_wrongly_flagged") == (
        "For United, the model wrongly flags 25% of punctual flights, against 10% for airline AA. "
        "In return, it catches 75% of late flights there, against 60%."
    )
    assert (
        headed(report, "levels_wrongly_flagged")
        == "For United, 25% of punctual flights are flagged, against 10% for the rest"
    )
    assert "levels_wrongly_flagged" not in on_segments(report_of(AA=USUAL, UA=(3000, 1000, 1000, 3000)))


def test_a_gap_near_100_percent_is_judged_by_what_is_missed():
    report = report_of(AA=(9900, 100, 100, 900), UA=(9550, 450, 70, 930))
    assert "catches only 95.5% of late flights, against 99.0% for airline AA" in said(report, "levels_missed")


def test_a_model_that_is_backwards_within_every_level_is_serious():
    report = report_of(AA=(700, 300, 180, 20), UA=(10, 90, 600, 2400))
    assert "backwards_within_levels" in kinds(report, level="serious")
    assert "worse than guessing for 100% of flights. For United, its AUC is 0.45." in said(
        report_of(AA=(700, 300, 180, 20), UA=(40, 360, 6000, 24000)), "backwards_within_levels"
    )


def test_one_backwards_or_useless_level_is_a_caution():
    report = report_of(AA=USUAL, UA=(40, 160, 160, 240), DL=(120, 280, 300, 700))
    assert said(report, "levels_backwards") == "The model does worse than guessing for United: its AUC there is 0.40."
    assert (
        said(report, "levels_at_chance")
        == "The model does no better than guessing for airline DL: its AUC there is 0.50."
    )
    assert not {"weak_levels", "backwards_within_levels"} & set(on_segments(report))


def limited(*criteria, **levels):
    return report_of(settings={"criteria": list(criteria)}, **levels)


def test_a_level_under_a_floor_that_is_met_overall():
    report = limited({"metric": "recall", "min": 0.35}, AA=(450, 550, 400, 3600), UA=(310, 690, 0, 4000))
    assert said(report, "levels_under_recall_limit") == (
        "For United, the model catches only 31% of late flights, short of the 35% required overall."
    )
    assert (
        headed(report, "levels_under_recall_limit")
        == "For United, 31% of late flights are caught, against 35% required"
    )
    assert "levels_caught_less" not in on_segments(report)


def test_a_level_over_a_ceiling_that_is_met_overall():
    report = limited({"metric": "false_positive_rate", "max": 0.12}, AA=USUAL, UA=(320, 180, 300, 1700))
    assert (
        "United, the share of punctual flights wrongly flagged is 15%, which misses the overall limit of 12%"
        in said(report, "levels_miss_limit")
    )


def test_a_miss_that_could_be_chance_is_unknown():
    report = limited({"metric": "recall", "min": 0.58}, AA=USUAL, UA=(56, 44, 40, 360))
    assert on_segments(report) == ["levels_may_miss_limit"]
    assert "is 56%. That misses the overall limit of 58%, though chance" in said(report, "levels_may_miss_limit")


def test_a_criterion_by_level_is_not_repeated_as_a_caution_nor_called_alike():
    report = limited({"metric": "recall", "min": 0.59, "segment": "g"}, AA=USUAL, UA=(580, 420, 400, 3600))
    assert on_segments(report) == ["levels_fail_criterion"]
    assert said(report, "levels_fail_criterion") == "The criterion on recall is not met for United, at 58%."


@pytest.mark.parametrize(
    ("counts", "kind", "sentence"),
    [
        (
            (480, 520, 120, 1880),
            "levels_miscalibrated",
            "far off for United: 33% were late flights, against 20%",
        ),
        (
            (420, 360, 180, 2040),
            "levels_somewhat_miscalibrated",
            "United, 26% were late flights, against 20% predicted",
        ),
    ],
)
def test_probabilities_that_are_off_in_one_level(counts, kind, sentence):
    assert sentence in said(report_of((0.6, 0.1), "probability", AA=(720, 480, 480, 4320), UA=counts), kind)


def test_a_larger_fault_in_all_the_probabilities_comes_before_that_of_a_level():
    report = report_of((0.06, 0.01), "probability", AA=(720, 480, 480, 4320), UA=(480, 520, 120, 1880))
    assert "probabilities_too_low" in kinds(report, level="caution")
    assert "levels_miscalibrated" not in kinds(report) and "levels_somewhat_miscalibrated" in kinds(report)


@pytest.mark.parametrize(
    ("levels", "kind", "sentence"),
    [
        ({"AA": USUAL, "UA": USUAL}, "levels_alike", "No airline stands out among the 2 tested."),
        ({"AA": USUAL, "DL": USUAL, "UA": (6, 4, 4, 36)}, "levels_partly_tested", "cannot rule that out for United."),
        ({"AA": (12, 8, 8, 72), "UA": (11, 9, 8, 72)}, "levels_untested", "too little data to tell"),
    ],
)
def test_nothing_stands_out_only_if_the_tests_could_have_found_it(levels, kind, sentence):
    report = report_of(**levels)
    assert on_segments(report) == [kind]
    assert sentence in said(report, kind)


def test_dates_that_all_levels_share_do_not_hide_a_gap():
    rng = np.random.default_rng(0)
    day, level, y = rng.integers(0, 40, 12_000), rng.integers(0, 2, 12_000), rng.integers(0, 2, 12_000)
    chance = np.where(y, rng.choice([0.15, 0.95], 40)[day] - 0.1 * level, 0.05)
    frame = pd.DataFrame({"g": level, "y": y, "p": (rng.random(12_000) < chance) * 1})
    frame["day"] = pd.Timestamp("2025-01-01") + pd.to_timedelta(day, "D")
    report = evaluate(frame, 0.5, model={"scale": "score"}, segments="g", fairness="g", columns={"date": "day"})
    assert {"levels_caught_less", "recall_gap"} <= set(kinds(report))


def test_healthy_models_seldom_get_a_caution():
    worried = 0
    for seed in range(12):
        rng = np.random.default_rng(seed + 100)
        frame = scored(1500, seed).assign(a=rng.integers(0, 5, 1500), sex=rng.integers(0, 2, 1500))
        report = evaluate(frame, segments=["a"], fairness=["sex"], flag_is="burden")
        worried += any(
            conclusion.level in ("serious", "caution") and conclusion.topic in ("segments", "fairness", "calibration")
            for conclusion in report.evaluation.conclusions
        )
    assert worried <= 1


def test_several_classes_are_judged_against_their_own_guessing():
    cells = [("good", true, taken, 80 if true == taken else 10) for true in "abc" for taken in "abc"]
    cells += [("poor", true, taken, 100) for true in "abc" for taken in "abc"]
    config = {"outcome": {"column": "y", "classes": list("abc")}, "models": {"m": {"prediction": "q"}}}
    frame = pd.DataFrame(cells, columns=["site", "y", "q", "n"])
    report = reportgen.evaluate(config | {"segments": ["site"], "columns": {"count": "n"}}, data=frame)
    assert on_segments(report) == ["levels_at_chance"]
    assert "site is poor: its balanced accuracy there is 33%" in said(report, "levels_at_chance")


def test_a_weaker_ranking_on_a_level_that_has_a_caution_is_left_to_its_section():
    report = report_of(AA=USUAL, DL=USUAL, UA=(200, 800, 400, 3600), B6=(900, 100, 1600, 2400))
    worries = front_page(report.evaluation).worries
    on_levels = [(worry.kind, worry.figures["worst"]) for worry in worries if worry.topic == "segments"]
    assert on_levels == [("levels_missed", "UA"), ("levels_wrongly_flagged", "B6")]
    assert "weak_levels" in on_segments(report)


@pytest.mark.parametrize(("usual", "kind"), [(990, "backwards_within_levels"), (1010, "levels_backwards")])
def test_running_backwards_is_serious_from_half_of_the_cases(usual, kind):
    # United has 1,000 flights.
    report = report_of(AA=(450, 50, 20, usual - 520), UA=(40, 160, 320, 480))
    assert [name for name in on_segments(report) if "backwards" in name] == [kind]


def test_each_fault_in_a_level_is_headed_with_its_figures():
    # United has 3,100 of the 4,300 flights, and an AUC of (5% + 75%) / 2.
    assert_worded(
        report_of(AA=(800, 200, 160, 40), UA=(10, 190, 725, 2175)),
        "backwards_within_levels",
        "serious",
        "For United, its AUC is 0.40.",
        "Split by airline, the model is worse than guessing for 72% of flights",
    )
    report = report_of(AA=USUAL, UA=(40, 160, 160, 240), DL=(120, 280, 300, 700))
    assert_worded(
        report, "levels_backwards", "caution", "0.40", "The model does worse than guessing for United (AUC 0.40)"
    )
    assert_worded(
        report, "levels_at_chance", "caution", "0.50", "The model is no better than guessing for airline DL (AUC 0.50)"
    )
    report = limited({"metric": "false_positive_rate", "max": 0.12}, AA=USUAL, UA=(320, 180, 300, 1700))
    assert_worded(
        report,
        "levels_miss_limit",
        "caution",
        "15%",
        "For United, the share of punctual flights wrongly flagged is 15%, against an overall limit of 12%",
    )
    report = report_of((0.6, 0.1), "probability", AA=(720, 480, 480, 4320), UA=(480, 520, 120, 1880))
    assert_worded(
        report, "levels_miscalibrated", "caution", "far off", "For United, 33% were late flights, against 20% predicted"
    )


def test_grades_are_not_compared_as_segments():
    report = report_of(
        (0.6, 0.1), "probability", {"columns": {"count": "n", "grade": "g"}}, AA=USUAL, UA=(23, 77, 4, 396)
    )
    assert on_segments(report) == ["levels_are_grades"]
    assert said(report, "levels_are_grades").startswith("Results by airline are not compared, because each grade")


@pytest.mark.parametrize(("sign", "positive_when"), [(1, "high"), (-1, "low")])
def test_a_level_with_scores_of_its_own_is_judged_by_its_place_in_the_ranking(sign, positive_when):
    def report(positives):
        bands = [("old", 900, 500, 500), ("old", 700, 200, 800), ("old", 500, 20, 980)]
        bands += [("new", 110, positives, 100 - positives), ("new", 100, positives // 2, 100 - positives // 2)]
        rows = [
            (y, sign * score, site, count)
            for site, score, *counts in bands
            for y, count in zip((1, 0), counts, strict=True)
        ]
        model = {"scale": "score", "positive_when": positive_when}
        return evaluate(counted(*rows, columns=("y", "p", "site")), "none", model=model, segments=["site"])

    # The three lowest scores are out of order, and so share one rate: (20 + 60 + 30) / 1200.
    sentence = "45% were positive cases, against 9.2% expected from their scores"
    assert_worded(report(60), "levels_misscored", "caution", sentence)
    assert "levels_misscored" not in kinds(report(2))


def test_a_recommended_switch_names_the_level_that_it_would_set_back():
    rows = scored(6000).assign(site=np.where(np.arange(6000) % 10, "south", "north"))
    rows = rows.assign(q=rows.p, p=(rows.p + scored(6000, seed=1).p) / 2)
    models = {"m": {"score": "p", "cutoff": 0.3}, "b": {"score": "q", "cutoff": 0.3}}
    assert "rival_weaker_in_level" not in kinds(evaluate(rows, models=models, segments=["site"]))
    report = evaluate(rows.assign(q=rows.q.mask(rows.site == "north", 0.2)), models=models, segments=["site"])
    assert_worded(report, "rival_weaker_in_level", "info", "north: the AUC of b there is 0.50, against 0.7")
