"""Every expected figure is a hand count."""

import numpy as np
import pytest

from tests.support import assert_worded, counted, evaluate, headed, kinds, said, scored, typed_counts

# Of 100 x 400 pairs: 60 x 360 + 30 x 280 = 30,000 are in order, and 60 x 40 + 30 x 80 + 10 x 280 = 7,600 are tied.
GRADED = counted((1, 0.9, 60), (1, 0.5, 30), (1, 0.1, 10), (0, 0.9, 40), (0, 0.5, 80), (0, 0.1, 280))


def worries(report):
    return kinds(report, level=["serious", "caution"], topic=["ranking", "data"])


def test_a_healthy_model_is_described_and_has_no_worry():
    report = evaluate(scored())
    assert said(report, "ranks") == "The model is good at telling positive cases from other cases."
    assert worries(report) == [] and "pairs_with_ties" not in kinds(report)
    # scikit-learn gives an AUC of 0.8156.
    assert "right order 82% of the time, counting ties as half" in said(report, "pairs_in_order")


def test_ties_are_not_called_the_right_order():
    text = said(evaluate(GRADED, model={"scale": "score"}), "pairs_with_ties")
    assert "right order 75% of the time, and gives them the same score 19% of the time" in text
    assert "an AUC of 0.85" in text


def test_the_top_of_the_list_is_read_from_the_gains():
    report = evaluate(GRADED, model={"scale": "score"})
    # The first 50 cases are half of the top group. The first 250 are two groups and 40 of the last 290.
    assert "hold 30% of all positive cases, 3.0 times as many as a random 10%. The likeliest half hold 91%." in said(
        report, "top_of_list"
    )
    assert said(report, "thins_out").startswith("Beyond the first 40%, no tenth holds more")


@pytest.mark.parametrize(("start", "word"), [(0.75, "fine"), (0.751, "poor")])
def test_strength_words_can_be_replaced_and_start_exactly_at_their_edge(start, word):
    frame = counted((1, 0.9, 20), (1, 0.6, 20), (0, 0.7, 20), (0, 0.1, 20))
    assert f"rates as “{word}”" in said(
        evaluate(frame, 0.8, settings={"auc_bands": {"poor": 0.5, "fine": start}}), "ranks"
    )


def test_a_backwards_ranking_is_serious_and_stops_the_advice():
    report = evaluate(GRADED.assign(p=1 - GRADED["p"]), 0.7, model={"scale": "score"})
    assert worries(report) == ["backwards"]
    assert "runs backwards (AUC 0.1" in said(report, "backwards")
    assert headed(report, "backwards").endswith("puts other cases ahead of positive cases")
    assert kinds(report, answers="action") == ["advise_checking"] and "order_may_be_luck" in kinds(report)


def test_no_better_than_chance_is_said_only_where_a_useful_model_is_ruled_out():
    def useless(copies):
        return counted(*((y, p, copies * (4 - 3 * y)) for y in (0, 1) for p in (0.2, 0.4, 0.6)))

    many, few = evaluate(useless(100)), evaluate(useless(5))
    assert (worries(many), kinds(many, answers="action")) == (["no_better_than_chance"], ["advise_against_use"])
    assert (kinds(few, level="serious"), kinds(few, answers="action")) == (
        ["not_shown_to_beat_chance"],
        ["advise_more_data"],
    )
    assert said(few, "not_shown_to_beat_chance").startswith("With 15 positive cases among 75 cases, the test cannot")


def test_a_model_that_is_good_only_at_the_top_is_not_called_useless():
    frame = counted((1, 0.9, 100), (1, 0.1, 100), (0, 0.9, 20), (0, 0.5, 1760), (0, 0.1, 20))
    report = evaluate(frame, 0.8, model={"scale": "score"})
    assert worries(report) == ["useful_only_at_cutoff"]
    assert said(report, "beats_random").startswith("83% of the cases it picks are positive cases, against 10%")


def test_decisions_that_are_worse_than_chance():
    report = typed_counts(tp=20, fp=240, fn=80, tn=160)
    assert said(report, "worse_than_chance").startswith(
        "The model flags 60% of other cases but only 20% of positive cases"
    )


@pytest.mark.parametrize(("missed", "is_suspicious"), [(1, True), (30, False)])
def test_results_that_are_too_good_are_doubted(missed, is_suspicious):
    report = typed_counts(tp=1000 - missed, fp=2, fn=missed, tn=3998)
    assert worries(report) == ["too_good"] * is_suspicious


def test_a_rivals_faults_are_cautions_on_the_rival():
    frame = scored().assign(leak=lambda rows: rows["y"] / 2 + rows["p"] / 4, reverse=lambda rows: 1 - rows["p"] ** 2)
    models = {
        name: {"score": column, "cutoff": 0.3} for name, column in (("m", "p"), ("leaky", "leak"), ("odd", "reverse"))
    }
    report = evaluate(frame, models=models)
    assert worries(report) == kinds(report, level="caution", topic="ranking") == ["rival_too_good", "rival_backwards"]
    assert "those of leaky are rare" in said(report, "rival_too_good")
    assert said(report, "rival_backwards").startswith("The ranking of odd runs backwards")


@pytest.mark.parametrize(
    ("frame", "kind", "text"),
    [
        (counted((0, 0.2, 7), (0, 0.6, 5)), "one_class", "The data holds no positive cases"),
        (counted((1, 0.2, 7), (1, 0.6, 5)), "one_class", "The data holds only positive cases"),
        (counted((1, 0.4, 12), (0, 0.4, 30)), "constant", "The model’s output never varies"),
    ],
)
def test_data_that_cannot_show_a_ranking(frame, kind, text):
    assert said(evaluate(frame), kind).startswith(text)


def test_too_few_cases_get_no_praise():
    report = evaluate(counted((1, 0.9, 4), (1, 0.2, 1), (0, 0.4, 3), (0, 0.1, 17)))
    assert headed(report, "too_few") == "There is too little data to judge the model: 5 positive cases among 25 cases"
    assert kinds(report, level="good") == [] and kinds(report, answers="action") == ["advise_more_data"]


def test_scores_that_are_not_what_the_config_says():
    assert "two_values" in worries(evaluate(scored().assign(p=lambda rows: rows["p"].round())))
    assert "small_percentages" in worries(evaluate(scored(), model={"scale": "percent"}))
    in_percent = scored().assign(p=lambda rows: rows["p"] * 100)
    assert worries(evaluate(in_percent, 30, model={"scale": "percent"})) == []


def test_a_model_with_no_skill_is_headed_with_what_is_wrong():
    def useless(copies):
        return evaluate(counted(*((y, p, copies * (4 - 3 * y)) for y in (0, 1) for p in (0.2, 0.4, 0.6))))

    many = useless(100)
    assert_worded(
        many,
        "no_better_than_chance",
        "serious",
        "no better than guessing would",
        "The model does no better than chance on 1,500 cases",
    )
    assert_worded(many, "order_may_be_luck", "info", "this order is not shown to be better than a random one")
    assert_worded(
        useless(5),
        "not_shown_to_beat_chance",
        "serious",
        "It may still be useful.",
        "A test on 75 cases does not show that the model beats chance",
    )
    assert_worded(
        typed_counts(tp=20, fp=240, fn=80, tn=160),
        "worse_than_chance",
        "serious",
        "the wrong way round",
        "The model does worse than chance, catching only 20% of positive cases",
    )
    assert_worded(
        evaluate(counted((1, 0.4, 12), (0, 0.4, 30))),
        "constant",
        "serious",
        "cannot tell positive cases from the rest",
        "The model gives all 42 cases the same answer",
    )


def test_data_that_cannot_judge_a_model_is_headed_with_what_it_lacks():
    assert_worded(
        evaluate(counted((0, 0.2, 7), (0, 0.6, 5))),
        "one_class",
        "serious",
        "most figures cannot be assessed",
        "The model cannot be assessed: all 12 cases have one outcome",
    )
    assert_worded(
        evaluate(GRADED.assign(y=None)),
        "no_outcomes",
        "unknown",
        "cannot be assessed, because no outcome is known",
        "No outcomes are known, so the model’s accuracy cannot be assessed",
    )
    tiny = typed_counts(tp=4, fp=3, fn=1, tn=17)
    assert_worded(tiny, "too_few", "serious", "a few cases more or less could change every figure")
    assert_worded(tiny, "ranking_unknown", "unknown", "too little data to rely on these figures")


def test_skill_that_is_real_partial_or_suspicious():
    assert_worded(
        typed_counts(75, 76, 25, 324), "beats_chance", "good", "clearly better than chance at picking positive"
    )
    # Of 200 x 1,800 pairs, 100 x 1,780 are in order and 4,000 are tied.
    top_only = counted((1, 0.9, 100), (1, 0.1, 100), (0, 0.9, 20), (0, 0.5, 1760), (0, 0.1, 20))
    assert_worded(
        evaluate(top_only, 0.8, model={"scale": "score"}),
        "useful_only_at_cutoff",
        "caution",
        "beats chance at its cutoff, but not over the whole list",
        "The model’s top picks are good, but its overall ranking is not (AUC 0.50)",
    )
    # Of 100 x 400 pairs, 8 x 40 are tied and the rest are in order.
    leaky = counted((1, 0.9, 92), (1, 0.5, 8), (0, 0.5, 40), (0, 0.1, 360))
    assert_worded(
        evaluate(leaky),
        "too_good",
        "serious",
        "Check that the outcome has not leaked",
        "The results look too good to be true (AUC 0.996)",
    )


def test_a_fault_in_the_scores_is_worded_for_the_model_or_for_its_rival():
    frame = GRADED.assign(yes=(GRADED["p"] > 0.7) * 1, reverse=1 - GRADED["p"] ** 2)
    frame["leak"] = np.repeat([0.9, 0.5, 0.5, 0.1], [92, 8, 40, 360])
    rivals = {"small": {"score": "p", "scale": "percent"}, "rule": {"score": "yes"}, "odd": {"score": "reverse"}}
    report = evaluate(frame, models={"m": {"score": "p"}, "leaky": {"score": "leak"}} | rivals)
    assert headed(report, "rival_too_good") == "The results of leaky look too good to be true (AUC 0.996)"
    assert headed(report, "rival_backwards") == "odd ranks backwards (AUC 0.16), so the comparison may mislead"
    assert_worded(report, "rival_two_values", "info", "yes has only two values, so the ranking figures of rule rest on")
    too_small = "If they are probabilities, they are read as a hundred times too small."
    assert_worded(
        report,
        "rival_small_percentages",
        "caution",
        too_small,
        "The scores of small are declared as percentages, but run only up to 1",
    )
    assert_worded(
        evaluate(frame, model=rivals["small"]),
        "small_percentages",
        "serious",
        too_small,
        "The scores are declared as percentages, but run only up to 1",
    )
    assert_worded(
        evaluate(frame, model=rivals["rule"]),
        "two_values",
        "caution",
        "yes has only two values, so it holds decisions, not scores",
        "The score has only 2 values, so it holds decisions",
    )
