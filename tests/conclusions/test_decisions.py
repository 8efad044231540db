"""Every expected figure is a hand count."""

import pytest

from tests.conclusions.counted import at, banded
from tests.support import (
    assert_worded,
    counted,
    evaluate,
    headed,
    kinds,
    message,
    page_one,
    prose,
    said,
    scored,
    typed_counts,
)

# Recall 60%, precision 40%, false-positive rate 10%, flag rate 15%, positive rate 10%, accuracy 87%.
COUNTS = {"tp": 600, "fp": 900, "fn": 400, "tn": 8100}


def test_the_gain_over_picking_at_random():
    report = typed_counts(tp=600, fp=900, fn=400, tn=6100)
    assert headed(report, "beats_random") == "By flagging 19% of cases, the model catches 60% of positive cases"
    assert said(report, "beats_random") == (
        "40% of the cases it picks are positive cases, against 13% of those picked at random."
    )


def test_each_key_figure_and_each_count_stands_by_its_own_words():
    report = typed_counts(**COUNTS)
    for tile in ("60% of positive cases are caught Recall", "40% of those flagged are positive cases Precision"):
        assert tile in page_one(report)
    assert "10% of other cases are flagged too False-positive rate" in page_one(report)
    assert (
        "Positive cases 600 caught 400 missed 1,000 Other cases 900 wrongly flagged 8,100 correctly not flagged 9,000 "
        "Total 1,500 8,500 10,000"
    ) in prose(report, "decisions")


@pytest.mark.parametrize(
    ("counts", "text"),
    [
        (COUNTS, "right about 87% of cases, less than the 90% from always answering “no”"),
        (COUNTS | {"fp": 100, "tn": 8900}, "right about 95% of cases, more than the 90% from always answering “no”"),
        (COUNTS | {"fp": 600, "tn": 8400}, "right about 90% of cases, the same as always answering “no”"),
        ({"tp": 760, "fp": 60, "fn": 40, "tn": 140}, "90% of cases, more than the 80% from always answering “yes”"),
    ],
)
def test_accuracy_is_set_against_always_giving_one_answer(counts, text):
    assert text in prose(typed_counts(**counts), "decisions")


def test_a_cutoff_in_the_wrong_units_is_serious_and_never_a_boast():
    percent = scored().assign(p=lambda rows: rows["p"] * 100)
    too_low, too_high = (
        evaluate(percent, 0.3, model={"scale": "percent"}),
        evaluate(scored(), 30, model={"scale": "score"}),
    )
    assert kinds(too_low, level="serious") == ["flags_everybody"] and "beats_random" not in kinds(too_low)
    assert said(too_low, "flags_everybody").startswith("A cutoff of 0.3 flags 99% of all cases")
    assert said(too_high, "flags_nobody").startswith("Not one of the 2,000 cases reaches the cutoff of 30.")


def test_a_good_ranking_can_have_a_useless_cutoff():
    frame = counted((1, 0.9, 5), (0, 0.9, 45), (1, 0.6, 90), (0, 0.6, 55), (1, 0.1, 5), (0, 0.1, 800))
    report = evaluate(frame, 0.8, model={"scale": "score"})
    assert headed(report, "cutoff_at_chance").startswith("At its cutoff the model catches 5% of positive cases")
    assert said(report, "adds_nothing").startswith("Of the cases that it flags, 10% are positive cases, against 10%")


def test_a_few_lucky_catches_show_nothing():
    assert "beats_random" not in kinds(lucky := typed_counts(tp=4, fp=1, fn=16, tn=979))
    assert "only 4 positive cases in the test" in said(lucky, "few_caught")
    assert "beats_random" in kinds(typed_counts(tp=5, fp=1, fn=15, tn=979))


def test_the_users_own_verb_takes_the_place_of_flag_and_catch():
    report = typed_counts(**COUNTS, words={"case": "customer", "positive": "subscriber", "action": "call"})
    assert headed(report, "beats_random") == "By calling 15% of customers, the model reaches 60% of subscribers"
    assert "flagged" not in page_one(report).lower() and "caught" not in page_one(report)


def test_every_figure_that_depends_on_the_positive_rate_is_corrected_wherever_it_is_shown():
    # At 40% positive, of 100 cases 24 are caught, 16 missed and 6 wrongly flagged.
    report = typed_counts(**COUNTS, volume={"cases": 1000, "positive_rate": 0.4})
    assert said(report, "accuracy_above_one_answer").startswith("It is right about 78% of cases, more than the 60%")
    assert said(report, "beats_random").startswith("80% of the cases it picks are positive cases, against 40% of")
    text = page_one(report)
    assert "80% of those flagged are positive cases Precision, corrected" in text
    assert "30% of cases are flagged" in text
    assert "80% of those flagged are positive cases" in message(report)


def test_page_one_says_what_the_model_was_tested_on():
    assert "Model m, tested on 2,000 cases, including 320 positive cases." in page_one(evaluate(banded()))
    assert "Model m, judged on typed counts of 10,000 cases." in page_one(typed_counts(**COUNTS))
    unknown = evaluate(banded().assign(y=None))
    assert "Model m, applied to the 2,000 rows of the dataset “data”." in page_one(unknown)


def test_useless_decisions_are_headed_with_their_cause():
    assert_worded(
        evaluate(banded(), 0.95),
        "flags_nobody",
        "serious",
        "Not one of the 2,000 cases",
        "At its cutoff of 0.95, the model flags no cases at all",
    )
    assert_worded(
        typed_counts(tp=99, fp=871, fn=1, tn=29),
        "flags_everybody",
        "serious",
        "The model flags 97% of all cases, which needs no model.",
        "The model flags 97% of all cases, so it sorts almost nothing",
    )
    assert_worded(
        at({"rule": "best_value"}, value={"true_positive": 100, "false_positive": -2000}),
        "no_cutoff_flags",
        "serious",
        "The model flags no cases, because no cutoff does better than that.",
        "No cutoff does better than flagging no cases at all",
    )
    assert_worded(
        typed_counts(tp=4, fp=1, fn=16, tn=979),
        "few_caught",
        "unknown",
        "too few to say what it adds",
        "The model catches only 4 positive cases in the test, too few to judge by",
    )
    report = evaluate(banded([(0.9, 5, 45), (0.6, 90, 55), (0.1, 5, 800)]), 0.8, model={"scale": "score"})
    assert_worded(
        report, "cutoff_at_chance", "caution", "is better than chance, but the decisions at this cutoff are not"
    )


def test_a_cutoff_from_other_data_that_flags_nobody_is_not_called_the_best():
    def chosen_on(earlier, later):
        return evaluate({"a": earlier, "b": later}, {"chosen_on": "a"}, main="b")

    frame = banded()
    assert_worded(
        chosen_on(frame, frame.assign(p=frame["p"] / 10)),
        "flags_nobody",
        "serious",
        "Not one of the 2,000 cases reaches the cutoff of 0.5.",
    )
    assert_worded(
        chosen_on(frame.assign(y=0), frame),
        "no_cutoff_chosen",
        "serious",
        "No cutoff could be chosen on a, which does not hold both outcomes.",
        "No cutoff could be chosen, so the model flags no cases",
    )


def test_flagging_most_negative_cases_is_mentioned_though_the_decisions_beat_chance():
    def report(wrong):
        return evaluate(
            counted((1, 0.9, 600), (1, 0.6, 390), (1, 0.1, 10), (0, 0.6, wrong), (0, 0.1, 500 - wrong)), 0.5
        )

    assert_worded(report(450), "flags_most_negatives", "info", "also flags 90% of other cases")
    assert "flags_most_negatives" not in kinds(report(380))
