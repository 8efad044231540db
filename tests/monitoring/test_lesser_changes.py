"""Changes that lead a report only when nothing worse has happened, on months that can be counted by hand."""

import pytest

from tests.monitoring.made_up import MONEY, both, month, watch
from tests.support import assert_worded

USUAL, WORSE = month(), month(tp=200, fp=300, fn=300, tn=1700)
YES_NO = {"models": {"m": {"prediction": "said"}}}
RANKS_ONLY = {"models": {"m": {"score": "p", "scale": "score", "cutoff": 0.5}}}


def decided(*counts):
    return month(*counts).assign(said=lambda cases: (cases["p"] > 0.5) * 1)


def in_regions(south):
    return both(month(3000, 2000, 2000, 18000), south.assign(region="south"))


CHANGES = {
    "accuracy_fell": (
        [decided(), decided(200, 300, 300, 1700)],
        YES_NO,
        "The model’s decisions are worse: 63% right, down from 75%",
        "serious",
        "The share decided correctly was 63% in February 2025, against 75% in the baseline.",
    ),
    "recall_fell": (
        [month(3000, 4000, 2000, 16000), month(2600, 2900, 2400, 17100)],
        RANKS_ONLY | {"monitor": {"material": {"flag_rate": 0.5}}},
        "The model caught 52% of defaults, down from 60%",
        "serious",
        "The share of defaults caught was 52% in February 2025, against 60% in the baseline.",
    ),
    "precision_fell": (
        [month(3000, 2000, 2000, 18000), month(3000, 2800, 2000, 17200)],
        RANKS_ONLY,
        "52% of those flagged were defaults, down from 60%",
        "serious",
        "flagged in February 2025, 52% were defaults, against 60% in the baseline.",
    ),
    "flag_rate_changed": (
        [USUAL, month(350, 400, 150, 1600)],
        RANKS_ONLY,
        "The model flags 30% of loans, up from 20%",
        "serious",
        "it flagged 30% of loans in February 2025, against 20% in the baseline.",
    ),
    "scores_shifted_from_baseline": (
        [USUAL, month(high=0.7, low=0.2)],
        RANKS_ONLY,
        "The scores have shifted",
        "serious",
        "The scores in February 2025 were unlike those in the baseline",
    ),
    "levels_fell": (
        [in_regions(USUAL), in_regions(WORSE)],
        {"segments": ["region"]},
        "The model does worse for region south: 0.63, down from 0.75",
        "serious",
        "south, the model does worse: the strength of the ranking for region south was 0.63 in February",
    ),
    "value_fell": (
        [month(3000, 2000, 2000, 18000), month(3000, 2400, 2000, 17600)],
        RANKS_ONLY | {"volume": MONEY | {"value": {"true_positive": 100, "false_positive": -120}}},
        "More mistakes cost about €9,600 a month",
        "serious",
        "more mistakes in February 2025 than in the baseline, at a cost of about €9,600 a month.",
    ),
    "worth_watching": (
        [USUAL, month(280, 200, 220, 1800, high=0.6)],
        {"monitor": {"material": {"auc": 0.01}}},
        "No alert, but the strength of the ranking went from 0.75 to 0.73",
        "caution",
        "0.73 in February 2025, against 0.75 in the baseline. That could still be chance.",
    ),
    "slight_shift": (
        [
            both(USUAL, month(x=2)),
            both(USUAL, month(x=2), month(x=2)).eval("n = n * 2 // 3").pipe(both, month(30, 20, 20, 180, x=2)),
        ],
        {"monitor": {"features": ["x"]}},
        "No alert, but the values of x have shifted a little",
        "caution",
        "The values of x have shifted, though not enough for an alert",
    ),
    "workload_just_over": (
        [USUAL, USUAL],
        {"volume": {"cases": 5000, "capacity": 950}},
        "The workload in February 2025 was about 1,000, against a capacity of 950",
        "caution",
        "about 1,000 loans, and the capacity is 950. If that lasts, some will go unhandled.",
    ),
    "probabilities_off": (
        [month(high=0.5, low=0.0)] * 2,
        {},
        "The probabilities are off: 2.00 defaults for each one predicted",
        "caution",
        "there were 2.00, so do not take them at face value.",
    ),
    "outcomes_missing": (
        [USUAL, month(y=None)],
        {},
        "The outcomes for February 2025 are missing",
        "serious",
        "The outcomes of the 2,500 loans in February 2025 are due but missing",
    ),
    "judged_data_missing": (
        [USUAL, None, USUAL],
        {"monitor": {"outcome_delay": "1 month"}},
        "There is no data for February 2025, so performance cannot be checked",
        "serious",
        "There is no data for February 2025, whose outcomes are now due",
    ),
    "no_figure_to_compare": (
        [USUAL, USUAL],
        {"monitor": {"baseline": {"recall": 0.6}}},
        "The baseline has no figure to compare the model’s strength with",
        "unknown",
        "was 0.75 in February 2025, but no such figure was typed for the baseline.",
    ),
    "period_too_few": (
        [month(6, 4, 4, 36), month(5, 4, 4, 37)],
        {},
        "February 2025 has too few loans to judge the model by",
        "unknown",
        "February 2025 has 9 defaults among 50 loans, which is too few to judge by.",
    ),
}

STEPS = dict.fromkeys(("recall_fell", "precision_fell", "value_fell"), "Review the cutoff on recent loans.")
STEPS["levels_fell"] = "Find out what has changed for region south."


@pytest.mark.parametrize("kind", CHANGES)
def test_a_lesser_change_leads_when_it_is_the_only_one(kind):
    months, settings, headline, level, sentence = CHANGES[kind]
    report = watch(months, **settings)
    assert (report.kinds[0], report.headline) == (kind, headline)
    assert_worded(report, kind, level, sentence)
    if kind in STEPS:
        assert report.action == STEPS[kind]


def test_a_change_within_chance_in_the_value_or_the_probabilities_is_watched():
    values = MONEY | {"value": {"true_positive": 100, "false_positive": -120}}
    # At twice the month's size, 120 more are wrongly flagged at 120 each.
    costly = watch([USUAL, month(300, 260, 200, 1740)], volume=values, **RANKS_ONLY)
    assert_worded(
        costly,
        "value_worth_watching",
        "caution",
        "in February 2025 than in the baseline, at a cost of about €14,000 a month. One month is not enough",
        "No alert yet, but more mistakes cost about €14,000 a month",
    )
    # 132 defaults, where 100 * 0.6 + 400 * 0.1 = 100 were predicted.
    off = watch([month(60, 40, 40, 360), month(72, 28, 60, 340)], {"material": {"positive_rate": 0.9}})
    assert_worded(
        off,
        "probabilities_worth_watching",
        "caution",
        "there were 1.32 in February 2025, against 1.00 in the baseline. That could still be chance.",
        "No alert, but February 2025 had 1.32 defaults for each one predicted",
    )
