"""The size of a level's gap, and which of two levels it is told of."""

import pandas as pd
import pytest

from tests.support import counted, evaluate, kinds, said

# True positives, false negatives, false positives and true negatives.
EAGER = (450, 50, 600, 1400)  # Recall 90%, false-positive rate 30%.
WARY = (200, 300, 100, 1900)  # 40% and 5%.
CAUTIONS = {"levels_missed", "levels_wrongly_flagged"}


def by_region(volume=None, amounts=None, **levels):
    rows = pd.concat(
        counted((1, 1, tp), (1, 0, fn), (0, 1, fp), (0, 0, tn)).assign(region=name, amount=10)
        for name, (tp, fn, fp, tn) in levels.items()
    )
    settings = {"volume": {"cases": 10_000, "per": "month", "currency": "EUR"} | volume} if volume is not None else {}
    if amounts:
        settings["columns"] = {"amount": "amount"}
    labels = {"region": {name: name.title() for name in levels}}
    return evaluate(rows, models={"m": {"prediction": "p"}}, segments=["region"], labels=labels, **settings)


def valued(gain, cost):
    return {"value": {"true_positive": gain, "false_positive": -cost}}


def cautions(report):
    return [kind for kind in kinds(report) if kind in CAUTIONS]


@pytest.mark.parametrize(
    ("assumptions", "misses", "false_flags"), [({}, "500", "1,000"), ({"positive_rate": 0.04}, "100", "1,200")]
)
def test_both_sides_of_a_gap_are_counted_at_the_volume(assumptions, misses, false_flags):
    # Each region has half of each outcome. The gaps are 50 points of recall and 25 of the false-positive rate.
    assert said(by_region(assumptions, north=EAGER, south=WARY), "levels_missed") == (
        "For South, the model catches only 40% of positive cases, against 90% for North. "
        f"That is about {misses} extra misses a month, but {false_flags} fewer cases wrongly flagged."
    )


def test_without_a_volume_the_other_side_is_given_as_rates():
    report = by_region(north=EAGER, south=WARY)
    assert cautions(report) == ["levels_missed"]
    assert said(report, "levels_missed").endswith("In return, it wrongly flags 5% of other cases there, against 30%.")


def test_one_finding_is_told_from_the_side_that_costs_money():
    dear_misses = by_region(valued(100, 10), north=EAGER, south=WARY)  # 500 * 100 - 1,000 * 10
    assert cautions(dear_misses) == ["levels_missed"]
    assert said(dear_misses, "levels_missed").endswith("On balance, the gap costs about €40,000 a month.")
    dear_flags = by_region(valued(100, 80), north=EAGER, south=WARY)  # 1,000 * 80 - 500 * 100
    assert cautions(dear_flags) == ["levels_wrongly_flagged"]
    assert said(dear_flags, "levels_wrongly_flagged").endswith(
        "That is about 1,000 extra cases wrongly flagged a month, but 500 fewer misses. "
        "On balance, the gap costs about €30,000 a month."
    )


def test_with_no_costs_it_is_told_of_a_minority_or_else_of_the_wider_gap():
    def tripled(counts):
        return [3 * count for count in counts]

    assert cautions(by_region(north=EAGER, south=tripled(WARY))) == ["levels_wrongly_flagged"]
    assert cautions(by_region(north=tripled(EAGER), south=WARY)) == ["levels_missed"]
    # The odds of a catch differ by a factor of 3.5, and those of a false flag by 8.1.
    assert cautions(by_region(north=(350, 150, 600, 1400), south=WARY)) == ["levels_wrongly_flagged"]
    assert cautions(by_region(north=(1050, 450, 1800, 4200), south=WARY)) == ["levels_missed"]


def test_a_cost_that_chance_could_explain_is_not_stated():
    report = by_region(valued(100, 48), north=EAGER, south=WARY)  # 50,000 - 48,000, with a margin near 6,500
    assert said(report, "levels_missed").endswith("The data cannot show that the gap costs money.")
    # Nor does it decide the side: the north is in the minority.
    unequal = by_region(valued(100, 48), north=EAGER, south=[3 * count for count in WARY])
    assert cautions(unequal) == ["levels_wrongly_flagged"]


def test_among_three_levels_each_end_is_its_own_finding():
    report = by_region(valued(100, 10), north=EAGER, middle=(325, 175, 300, 1700), south=WARY)
    assert cautions(report) == ["levels_missed", "levels_wrongly_flagged"]
    assert said(report, "levels_wrongly_flagged").endswith("On balance, the gap costs no money on the values given.")


def test_a_level_that_is_worse_on_both_rates_keeps_both_cautions_and_gains_nothing_in_return():
    report = by_region(valued(100, 10), north=(450, 50, 100, 1900), south=(200, 300, 600, 1400))
    assert cautions(report) == ["levels_missed", "levels_wrongly_flagged"]
    assert said(report, "levels_missed").endswith(  # 500 * 100 + 1,000 * 10
        "500 extra misses a month. Counting both kinds of mistake, the gap costs about €60,000 a month."
    )


def test_a_gap_in_the_other_rate_that_chance_could_explain_is_no_return():
    report = by_region({}, north=(450, 50, 210, 1790), south=(200, 300, 190, 1810))
    assert said(report, "levels_missed").endswith("That is about 500 extra misses a month.")


def test_values_that_depend_on_amounts_give_a_level_no_cost():
    value = {"value": {"true_positive": {"per_amount": 10}, "false_positive": -10}}
    report = by_region(value, amounts=True, north=EAGER, south=WARY)
    assert said(report, "levels_missed").endswith("fewer cases wrongly flagged.")
