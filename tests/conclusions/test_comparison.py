from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.conclusions.ranked import with_conclusions
from tests.conclusions.counted import VALUE, banded, cells, figures, monthly_volume
from tests.support import assert_worded, evaluate, headed, kinds, page_one, prose, said

RULES = {"old": {"prediction": "old"}, "new": {"prediction": "new"}}


def first(frame, caught, wrong):
    """Decisions that flag the first so many positive cases and negative ones."""
    place = frame.groupby("y").cumcount()
    return (place < np.where(frame["y"], caught, wrong)).astype(int)


def rules(old, new, models=RULES, **assumptions):
    frame = banded()
    frame = frame.assign(old=first(frame, *old), new=first(frame, *new))
    return evaluate(frame, models=models, volume=monthly_volume(**assumptions))


def scores(rows, *noises, seed=0, **settings):
    """Scores of one truth, each with its own amount of noise."""
    rng = np.random.default_rng(seed)
    truth = rng.normal(size=rows)
    columns = {f"s{i}": truth + noise * rng.normal(size=rows) for i, noise in enumerate(noises)}
    frame = pd.DataFrame({"y": (truth + rng.normal(size=rows) > 1.2).astype(int), **columns})
    return evaluate(
        frame, models={name: {"score": name, "scale": "score", "cutoff": 1} for name in columns}, **settings
    )


def on_page_one(report):
    answering = kinds(report, topic="comparison", answers=["gain", "action", "worry"])
    return [kind for kind in answering if not kind.startswith("advise_")]


def test_better_decisions_are_counted_and_recommended():
    report = rules((150, 200), (240, 130))
    assert on_page_one(report) == ["rival_catches_more", "switch_decisions"]
    assert said(report, "rival_catches_more") == (
        "Compared with old, new would catch about 90 more positive cases a month and wrongly flag about 70 fewer cases."
    )
    assert headed(report, "rival_catches_more") == "new catches about 90 more positive cases a month than old"
    assert said(report, "switch_decisions").startswith("Switch to new. It would make about 160 fewer mistakes a month.")
    assert figures(report, "switch_decisions")["proposed"] == {"flagged": 370, "tp": 240, "fp": 130, "fn": 80}
    assert "new Better 90 (71 to 109) −70 (−87 to −53)" in prose(report, "comparison")
    assert said(report, "best_on_both_rates") == "new is best on both rates."


def test_a_trivial_loss_on_one_rate_does_not_hide_a_large_gain_on_the_other():
    assert on_page_one(rules((130, 80), (290, 82))) == ["rival_catches_more", "switch_decisions"]
    fewer_errors = rules((200, 600), (199, 100))
    assert headed(fewer_errors, "rival_errs_less") == "new wrongly flags about 500 fewer cases a month than old"


def test_values_settle_a_trade_off_either_way():
    report = rules((150, 100), (250, 400))
    assert on_page_one(report) == ["rival_trades_off"]
    assert "100 more positive cases a month and wrongly flag about 300 more" in said(report, "rival_trades_off")
    gains = rules((150, 100), (250, 400), value=VALUE)  # 10,000 - 6,000
    assert headed(gains, "rival_worth_more") == "new is worth about €4,000 a month more than old"
    assert said(gains, "switch_model").startswith("Switch to new. That adds about €4,000 a month.")
    loses = rules((150, 100), (250, 400), value={"true_positive": 100, "false_positive": -60})
    assert on_page_one(loses) == ["rival_worse"]
    assert "new is worse than old: it would catch about 100 more" in said(loses, "rival_worse")
    assert "That would be worth about €8,000 less (€5,200 to €10,800)" in said(loses, "rival_worse")


def test_a_better_model_that_breaks_a_limit_is_not_recommended():
    report = rules((150, 200), (300, 200), capacity=400)
    assert on_page_one(report) == ["rival_catches_more", "switch_blocked"]
    assert "new is not recommended, because it would not stay within the capacity" in said(report, "switch_blocked")


def test_a_score_is_compared_with_rules_as_both_are_used():
    # The rules flag 150 cases with no mistake, which beats the score at their workload, but they earn 7,600 less.
    models = {"score": {"score": "p", "cutoff": 0.5}, "new": {"prediction": "new"}}
    report = rules((0, 0), (150, 0), models, value=VALUE)
    assert on_page_one(report) == ["rival_worse"]
    assert "120 fewer positive cases a month and wrongly flag about 220 fewer cases" in said(report, "rival_worse")
    assert "€7,600 less (€5,400 to €9,800)" in said(report, "rival_worse")


def test_rules_that_beat_only_a_bad_cutoff_are_not_recommended():
    models = {"score": {"score": "p", "cutoff": 0.9}, "new": {"prediction": "new"}}
    report = rules((0, 0), (230, 260), models, value=VALUE)
    assert on_page_one(report) == ["rival_matched_by_cutoff"]
    assert "but score would do better still" in said(report, "rival_matched_by_cutoff")


def test_a_score_that_challenges_rules_is_moved_to_their_workload():
    models = {"old": {"prediction": "old"}, "score": {"score": "p", "cutoff": 0.9}}
    report = rules((190, 300), (0, 0), models, value=VALUE)
    assert "At the same workload, score would catch about 80 more positive cases a month than old" in said(
        report, "rival_worth_more"
    )
    assert said(report, "switch_model").startswith(
        "Switch to score, with a cutoff of 0.5. That adds about €9,600 a month."
    )
    assert "cutoff of 0.9, score would instead catch about 70 fewer" in said(report, "rival_at_own_cutoff")
    assert "old has no cutoff to move, so this section is about score" in said(report, "only_rival_has_cutoff")


@pytest.mark.parametrize(
    ("rows", "noises", "expected"),
    [
        (4000, (1.0, 0.2), ["rival_catches_more", "switch_model"]),
        (4000, (0.2, 1.0), ["rival_worse"]),
        (4000, (1.0, 0.5, 0.1, 3.0), ["rival_catches_more", "switch_model", "rivals_also_better", "rivals_worse"]),
        (300, (0.5, 0.5), ["rivals_unclear"]),
        (20_000, (0.2, 0.1), ["rivals_alike"]),
        (25, (3.0, 0.0), ["rivals_untested"]),
        (1000, (0.0, 0.0), ["rivals_identical"]),
    ],
)
def test_reassurance_needs_a_test_with_the_power(rows, noises, expected):
    report = scores(rows, *noises)
    assert on_page_one(report) == expected
    if "switch_model" in expected:
        assert f"Switch to s{np.argmin(noises)}" in said(report, "switch_model")
    sentences = {
        "rivals_also_better": "s1 is also better than s0.",
        "rivals_worse": "s3 is worse than s0.",
        "rival_worse": "s1 is worse than s0: at the same workload it would catch about",
        "rivals_unclear": "It is too close to call between s0 and s1",
        "rivals_untested": "There is too little data to compare s0 with s1.",
        "rivals_identical": "s1 is no different from s0",
    }
    assert all(said(report, kind).startswith(text) for kind, text in sentences.items() if kind in expected)
    if expected == ["rivals_alike"]:
        assert prose(report, "comparison").strip() == (
            "There is no practical difference between s0 and its rival s1 at the workload in use."
        )


def test_a_challenger_that_is_too_good_to_be_true_is_not_recommended():
    report = rules((150, 200), (320, 1))
    assert on_page_one(report) == ["rivals_not_trusted"]
    assert "new is not recommended" in said(report, "rivals_not_trusted")


@pytest.fixture(scope="module")
def crossing():
    """The wide score wins at strict cutoffs, and the narrow one has the higher AUC."""
    rng = np.random.default_rng(0)
    y, noise = rng.integers(0, 2, 6000), rng.normal(size=(2, 6000))
    wide, narrow = np.where(y, 1.4 + 2.5 * noise[0], noise[0]), np.where(y, 1.1 + 0.3 * noise[1], noise[1])

    def compared(*names, **settings):
        models = {name: {"score": name, "scale": "score", "cutoff": 1.5} for name in names}
        return evaluate(pd.DataFrame({"y": y, "wide": wide, "narrow": narrow}), models=models, **settings)

    return compared


def test_the_workload_in_use_outweighs_the_auc(crossing):
    report = crossing("wide", "narrow")
    assert on_page_one(report) == ["rival_worse_at_workload"]
    assert "fewer positive cases in this data than wide" in said(report, "rival_worse_at_workload")
    assert "cross: wide is ahead at strict cutoffs" in said(report, "rival_curves_cross")
    assert on_page_one(crossing("narrow", "wide")) == ["rival_catches_more", "switch_model"]


def test_a_switch_is_not_advised_when_moving_the_cutoff_gains_more(crossing):
    report = crossing("narrow", "wide", volume={"cases": 6000, "value": {"true_positive": 100, "false_positive": -100}})
    assert on_page_one(report) == ["rival_worth_more", "switch_outdone"]
    assert kinds(report, answers="action") == ["switch_outdone", "move_cutoff_for_value"]
    assert "Moving the cutoff of narrow is worth more than switching to wide" in page_one(report)


def test_typed_counts_that_are_ahead_reach_page_one():
    counts = {"a": (75, 76, 25, 324), "best": (90, 20, 10, 380), "coin": (50, 200, 50, 200), "bad": (20, 300, 80, 100)}
    models = {
        name: {"confusion": dict(zip(("tp", "fp", "fn", "tn"), row, strict=True))} for name, row in counts.items()
    }
    report = reportgen.evaluate({"models": models})
    text = "best is ahead of a. In 500 cases it catches 90% against 75%, and wrongly flags 5% against 19%."
    assert text in page_one(report)
    assert kinds(report, answers="action") == ["advise_testing_rival"]
    assert "coin are not clearly better than chance" in said(report, "rivals_at_chance")
    assert "bad are worse than chance" in said(report, "rivals_below_chance")
    del models["best"]
    assert "coin and bad are not ahead of a" in said(reportgen.evaluate({"models": models}), "typed_counts_not_ahead")


def test_ordered_classes_are_compared_on_the_size_of_their_errors():
    # Each model is right about 70% of cases, but far's mistakes are two steps wide.
    rows = [(grade, grade, grade, 140) for grade in "abc"] + [("a", "c", "b", 90), ("c", "a", "b", 90)]
    frame = cells(*rows, columns=["y", "far", "near"])
    models = {name: {"prediction": name} for name in ("far", "near")}
    outcome = {"column": "y", "classes": list("abc")}
    assert on_page_one(evaluate(frame, models=models, outcome=outcome)) == ["rivals_alike"]
    report = evaluate(frame, models=models, outcome=outcome | {"ordered": True})
    # Squared errors average 1.2 and 0.3, against 1.533 and 1.233 by chance.
    assert "near is better than far: its weighted kappa is 0.76, against 0.22" in said(
        report, "rival_classifies_better"
    )
    assert "Switch to near. That would raise the weighted kappa from 0.22 to 0.76" in said(report, "switch_classifier")


def test_a_better_ranking_that_changes_nothing_at_the_workload_is_no_reason_to_switch():
    frame = banded().assign(coarse=lambda rows: rows["p"].where(rows["p"] > 0.6, 0.1))
    report = evaluate(frame, models={name: {"score": name, "cutoff": 0.7} for name in ("coarse", "p")})
    assert on_page_one(report) == ["rivals_rank_better"]
    assert "p is better than coarse at ranking overall, but not clearly" in said(report, "rivals_rank_better")


def test_typed_counts_are_still_named_beside_a_better_model():
    vendor = {"vendor": {"confusion": {"tp": 95, "fp": 4, "fn": 5, "tn": 396}}}
    report = rules((160, 168), (240, 130), RULES | vendor)
    assert "vendor is ahead of old. In 500 cases it catches 95% against 50%" in page_one(report)


def test_a_rival_that_errs_less_is_worded_with_both_changes():
    report = rules((200, 600), (199, 100))
    assert_worded(
        report,
        "rival_errs_less",
        "caution",
        "new would catch about 1 fewer positive case a month and wrongly flag about 500 fewer cases.",
    )
    assert said(report, "rivals_compared").startswith("The models were compared on the same 2,000 cases.")


def test_typed_counts_that_are_ahead_are_headed_as_untested():
    models = {"old": RULES["old"], "vendor": {"confusion": {"tp": 95, "fp": 4, "fn": 5, "tn": 396}}}
    assert_worded(
        rules((160, 168), (0, 0), models),
        "typed_counts_ahead",
        "unknown",
        "it catches 95% against 50%, and wrongly flags 1% against 10%.",
        "vendor is ahead of old, on untested counts of 500 cases",
    )


def test_classifiers_are_headed_with_the_better_one_first():
    rows = [(grade, grade, grade, 140) for grade in "abc"] + [("a", "c", "a", 120), ("c", "a", "b", 60)]
    models = {name: {"prediction": name} for name in ("old", "new")}
    report = evaluate(
        cells(*rows, columns=["y", "old", "new"]), models=models, outcome={"column": "y", "classes": list("abc")}
    )
    assert_worded(
        report,
        "rival_classifies_better",
        "caution",
        "its accuracy is 90%, against 70%.",
        "new beats old on accuracy, by 90% to 70%",
    )


def test_many_small_errors_against_a_few_large_ones_is_a_trade_off():
    # One makes 600 errors of one step, and the other 100 of four steps.
    rows = [(grade, grade, grade, 300) for grade in "abcde"]
    rows += [("b", "c", "b", 300), ("d", "c", "d", 300), ("a", "a", "e", 50), ("e", "e", "a", 50)]
    models = {name: {"prediction": name} for name in ("near", "far")}
    outcome = {"column": "y", "classes": list("abcde"), "ordered": True}
    report = evaluate(cells(*rows, columns=["y", "near", "far"]), models=models, outcome=outcome)
    assert on_page_one(report) == ["rivals_differ_in_errors"]
    assert said(report, "rivals_differ_in_errors").startswith("Neither far nor near is simply better")


def test_a_stored_comparison_at_the_rivals_workload_is_no_verdict():
    evaluation = rules((0, 0), (150, 0), {"score": {"score": "p", "cutoff": 0.5}, "new": RULES["new"]}).evaluation
    as_version_1 = [replace(comparison, basis="workload") for comparison in evaluation.judged.comparisons]
    datasets = {evaluation.main: replace(evaluation.judged, comparisons=as_version_1)}
    report = SimpleNamespace(evaluation=with_conclusions(replace(evaluation, datasets=datasets)))
    assert on_page_one(report) == ["rivals_not_compared_as_used"]
    assert "do not compare score with new as both are used" in said(report, "rivals_not_compared_as_used")
