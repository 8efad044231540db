"""Made-up figures with which each kind of conclusion is worded. Within a sentence, no two are the same."""

from dataclasses import dataclass, field

from reportgen.core.estimate import Estimate


@dataclass(frozen=True)
class Samples:
    """For one file of templates/wording. Between them, they take every branch of it."""

    usual: dict
    changes: dict[str, list[dict]] = field(default_factory=dict)
    """A kind that is listed is worded once with each of its changes to the usual figures."""


def share(value):
    return Estimate(value, value - 0.02, value + 0.03)


def asking(rule=None, **limits):
    unlimited = {"min_recall": None, "min_precision": None, "max_false_positive_rate": None}
    return {"choice": {"asked": rule} | unlimited | limits}


def both(first, second):
    return [first, first | second]


def either(**changes):
    """The usual figures, and then these."""
    return [{}, changes]


RATES = {"recall": share(0.62), "precision": share(0.41), "flag_rate": share(0.18), "positive_rate": share(0.12)}
RATES["false_positive_rate"] = share(0.07)
NAMES = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"]
ONE_OR_MANY = either(names=NAMES)
LOSS = {"extra_caught": Estimate(-40), "extra_false_flags": Estimate(30), "extra_value": Estimate(-8000, -9100, -5300)}
OF_NEGATIVES = {"of": "negatives"}
ALSO = {"also": ["north", "south", "coast", "hills"]}
AUC = {"metric": "auc", "value": share(0.43)}
FALSE_FLAGS = {"metric": "false_positive_rate", "others": 0.1, "limit": 0.12}
RANDOM_PICKS = {"cases": 80, "is_everybody": False, "earned": 250, "added": 350}
RISE = {"before": share(0.2), "after": share(0.32)}

ADVICE = Samples(
    {
        "cutoff": 0.3,
        "loss": 17000,
        "misses_most": False,
        "has_idle_capacity": False,
        "column": "region",
        "levels": [],
        "corrects_claim": False,
        "has_other_cautions": False,
    },
    {
        "advise_deciding": [
            *either(cutoff=None, has_other_cautions=True),
            {"corrects_claim": True, "levels": ["north"], "has_other_cautions": True},
        ],
        "advise_use": either(cutoff=None, misses_most=True, has_idle_capacity=True),
        "advise_also_improving": [{"levels": ["north", "south"]}],
        "advise_use_and_improving": [{"levels": ["north", "south"]}, {"corrects_claim": True}],
    },
)
MERIT = Samples(
    {"subject": "new", "misses_most": False, "recall": share(0.32), "money_caught": None, "lift": 1.8},
    {
        "merit_pays": [*either(misses_most=True), {"misses_most": True, "money_caught": share(0.61)}],
        "merit_useful": [*either(misses_most=True), {"lift": None}],
    },
)
CALIBRATION = Samples(
    {"of": "positives", "expected": 0.2, "observed": 0.21, "band_expected": 0.6, "band_observed": 0.76},
    {
        "probabilities_too_low": both({"observed": 0.27}, {"expected": 0.9, "observed": 0.996} | OF_NEGATIVES),
        "probabilities_too_high": both({"observed": 0.14}, {"expected": 0.996, "observed": 0.9} | OF_NEGATIVES),
        "probabilities_too_extreme": both({"band_expected": 0.9}, {"band_expected": 0.996} | OF_NEGATIVES),
        "probabilities_too_timid": either(band_observed=0.996, **OF_NEGATIVES),
        "miscalibrated": either(**OF_NEGATIVES),
        "probabilities_unclear": either(**OF_NEGATIVES),
        "probabilities_of_rival": both({"model": "new"}, OF_NEGATIVES),
        "probabilities_right_on_average": either(**OF_NEGATIVES),
        "probabilities_sound": either(**OF_NEGATIVES),
    },
)
CLASSES = Samples(
    {"subject": "high", "predicted": "mid", "others": [], "rows": 500, "accuracy": 0.8, "largest": 0.5}
    | {"share": 0.6, "wrong": 0.2, "recall": share(0.3), "auc": share(0.74)}
    | {"mean_error": share(0.22), "far_errors": share(0.04)},
    {
        "one_answer": [{"accuracy": share(0.35)}],
        "classes_at_chance": [{"accuracy": share(0.35)}],
        "missed_classes": [*either(others=NAMES), {"recall": Estimate(0, 0, 0.02)}],
        "below_largest_class": [{"accuracy": 0.25}],
        "not_above_largest_class": [{"accuracy": 0.52}],
    },
)
COMPARISON = Samples(
    {"subject": "new", "names": ["a"], "same_workload": False, "metric": "accuracy", "cutoff": 0.9, "rows": 500}
    | {"ours": share(0.7), "theirs": share(0.85), "first": "new", "until": 0.24, "limits": ["capacity"]}
    | {"extra_caught": Estimate(90), "extra_false_flags": Estimate(-70), "extra_value": Estimate(4000, 2500, 5200)}
    | {"proposed": {"cutoff": 0.4}, "change": {"tp": 90, "fp": -70, "value": 9600}, "mistakes": -160}
    | {"recall": [0.9, 0.75], "false_positive_rate": [0.05, 0.19]},
    {
        "rival_worth_more": [{}, {"same_workload": True}, {"same_workload": True, "extra_caught": Estimate(0)}],
        "rival_catches_more": [
            {"extra_value": None},
            {"extra_value": Estimate(300), "extra_caught": Estimate(1), "same_workload": True},
            {"extra_value": Estimate(0, -50, 60), "extra_caught": Estimate(0)},
        ],
        "rival_errs_less": [{"extra_false_flags": Estimate(count)} for count in (-70, -1, 0)],
        "typed_counts_ahead": [{"names": []}, *ONE_OR_MANY],
        "switch_model": either(proposed={}, change={"tp": 90, "fp": -70}),
        "switch_decisions": either(mistakes=-1),
        "switch_blocked": either(limits=["budget", "recall", "precision", "requirements"]),
        "rival_trades_off": [{"extra_false_flags": Estimate(300)}],
        "rival_worse_at_workload": [LOSS | {"same_workload": True}],
        "rival_at_own_cutoff": either(cutoff=None, **LOSS),
        "rival_curves_cross": either(first="m"),
        "rivals_alike": either(names=NAMES, same_workload=True),
        "rival_worse": both(LOSS, {"same_workload": True}),
    }
    | dict.fromkeys(("rivals_untested", "rivals_not_compared_as_used", "rivals_unclear"), ONE_OR_MANY)
    | dict.fromkeys(("rivals_not_trusted", "rivals_also_better", "rivals_rank_better", "rivals_worse"), ONE_OR_MANY)
    | dict.fromkeys(("typed_counts_not_ahead", "best_on_both_rates", "rivals_identical"), ONE_OR_MANY)
    | dict.fromkeys(("rivals_at_chance", "rivals_below_chance"), ONE_OR_MANY),
)
CUTOFF = Samples(
    {"subject": "other", "limits": ["capacity"], "criteria": ["recall"], "instead_of": None, "is_limited": False}
    | {"now": {"cutoff": 0.5}, "proposed": {"cutoff": 0.7}, "change": {"tp": -60, "fp": -140, "value": 2500}}
    | {"cutoff": 0.3, "lowest": 0.2, "highest": 0.6, "overlap": 0.25, "rows": 500, "extra": 8000}
    | {"at_best": None}
    | {"flagged": 490, "caught": 270, "estimate": Estimate(270, 240, 300)}
    | asking(min_recall=0.9)
    | RATES,
    {
        "cutoff_unmet": [
            asking(min_recall=0.9, min_precision=0.8, max_false_positive_rate=0.02),
            asking("capacity", min_precision=0.8),
            asking("budget", max_false_positive_rate=0.02),
            asking("best_value", min_recall=0.9),
        ],
        "best_cutoff_unclear": either(is_limited=True),
        "better_to_flag_nobody": either(instead_of="new", is_limited=True),
        "everybody_but_for_limits": either(at_best=19_000),
        "better_to_flag_everybody": either(instead_of="new"),
        "move_cutoff_for_limits": [{"change": {"value": -2500}}, {"change": {"value": 0}, "instead_of": "new"}],
        "move_cutoff_for_value": [
            {"change": {"flagged": -200, "value": 2500}},
            {"change": {"flagged": 0, "value": 2500}, "now": {"cutoff": 0.9}, "instead_of": "new"},
            {"change": {"flagged": 200, "value": 2500}, "now": {"cutoff": None}},
        ],
        "take_the_top": either(estimate=Estimate(270)),
        "rival_cutoff_could_move": [{}, {"limits": []}, {"proposed": {"cutoff": None}}],
        "spare_room": [{"now": {"cutoff": 0.9}, "change": {"tp": 90, "fp": 60}}],
        "net_benefit": either(highest=0.2),
        "keep_cutoff": [*either(is_limited=True), *both({"cutoff": None}, {"is_limited": True})],
    },
)
DATA = Samples(
    {"subject": "train", "code": 9999, "cases": 200, "files": ["a.csv", "b.csv"], "share": 0.25, "clusters": 9}
    | {"side": "positives", "count": 60, "effective": 22, "rate": share(0.3), "weighted": False}
    | {"left_out": 11, "total": 211, "in_rows": False, "reasons": {"blank_outcome": 11}, "positives": 7}
    | {"measured": share(0.3), "stated": 0.05, "all_positives": 40},
    {
        "ranked_code": either(model="new"),
        "weights_leave_too_little": both({"effective": 4}, {"side": "negatives"}),
        "excluded": [
            *either(in_rows=True, reasons={"blank_score": 8, "no_score": 3}),
            {"reasons": {"filtered": 2, "zero_count": 4, "zero_weight": 5}},
        ],
        "few_clusters": both({"subject": "site"}, {"clusters": 1}),
        "weights_leave_little": either(side="negatives"),
        "few_cases": both({"count": 40}, {"side": "negatives"}),
        "tested_on": both({"positives": 60}, {"weighted": True}),
        "typed_counts": [{"positives": 60}],
        "few_excluded": both({"total": 900}, {"left_out": 1, "positives": 0, "in_rows": True}),
        "slight_overlap": [{"share": 0.005}],
    },
)
DECISIONS = Samples(
    {"subject": "train", "cutoff": 0.3, "rows": 500, "caught": 4, "accuracy": 0.87, "one_answer": 0.9, "answer": "no"}
    | RATES
    | {"extra_caught": None},
    {
        "beats_random": [*either(extra_caught=260), {"extra_caught": 1}],
        "flags_everybody": both({"flag_rate": share(0.96)}, {"cutoff": None}),
        "flags_most_negatives": [{"false_positive_rate": share(0.85)}],
        "adds_nothing": [{"precision": share(0.13)}],
        "accuracy_above_one_answer": [{"accuracy": 0.95, "answer": "yes"}],
    },
)
FOLDS = Samples(
    {"repeats": 2, "folds": 6, "metric": "auc"}
    | {"lowest": Estimate(0.6), "highest": Estimate(0.9), "mean": Estimate(0.7)},
    {"fold_spread": either(model="new", metric="accuracy")},
)
LEAKS = Samples(
    {"subject": "x", "auc": share(0.96)}, {"input_leaks": [{"others": NAMES[:count]} for count in (0, 1, 2)]}
)
MISTAKES = Samples(
    {"subject": "q", "score": "p", "cases": 100, "models": 3, "share": 0.7, "mean_score": 0.78, "rate": 0.3}
    | {"known": 4}
)
RANKING = Samples(
    {"subject": "p", "rows": 500, "positives": 15, "auc": share(0.82), "metric": "accuracy", "figure": share(0.96)}
    | {"in_order": 0.73, "tied": 0.18, "tenth_gain": 0.34, "tenth_lift": 3.4, "half_gain": 0.91, "depth": 0.4}
    | RATES,
    {
        "one_class": [{"positives": count} for count in (0, 500, None)],
        "backwards": [{"auc": share(0.23)}],
        "too_few": both({"positives": 5}, {"positives": None}),
        "worse_than_chance": [{"false_positive_rate": share(0.85)}],
        "useful_only_at_cutoff": [{"auc": share(0.51)}],
        "rival_backwards": [{"auc": share(0.23)}],
        "pairs_in_order": either(model="new", auc=Estimate(0.52, 0.5004, 0.54)),
        "pairs_with_ties": either(model="new", auc=Estimate(0.52, 0.5004, 0.54), in_order=0.43),
        "top_of_list": either(model="new"),
        "ranks": [
            {"strength": word} for word in (None, "very weak", "weak", "moderate", "strong", "very strong", "fine")
        ],
    },
)


def sized(misses, false_flags, cost=None, cost_is=None):
    return {"size": {"extra_misses": misses, "extra_false_flags": false_flags, "cost": cost, "cost_is": cost_is}}


SEGMENTS = Samples(
    {"subject": "site", "worst": "east", "also": [], "metric": "recall", "value": share(0.23), "others": 0.59}
    | {"limit": 0.35, "share": 0.72, "observed": 0.33, "expected": 0.2, "unclear": ["west"], "count": 4}
    | {"other_level": None, "size": None, "in_return": None},
    {
        "backwards_within_levels": [AUC],
        "levels_backwards": both(AUC, ALSO),
        "levels_at_chance": both(AUC | {"value": share(0.51)}, ALSO),
        "levels_under_recall_limit": either(value=Estimate(0, 0, 0.04), **ALSO),
        "levels_miss_limit": both(FALSE_FLAGS, {"metric": "auc", "value": share(0.699), "limit": 0.7} | ALSO),
        "levels_missed": [
            *either(value=Estimate(0, 0, 0.04), **ALSO),
            {"other_level": "west", "in_return": {"value": 0.04, "others": 0.11}},
            sized(1, 30),
            sized(90, 30, 7500, "loss"),
            sized(90, -320, 3400, "loss") | {"in_return": {"value": 0.04, "others": 0.11}},
            sized(90, -1, 400, "unclear") | {"in_return": {"value": 0.04, "others": 0.11}},
        ],
        "weak_levels": both(AUC | {"value": share(0.66), "others": 0.75}, ALSO),
        "levels_wrongly_flagged": [
            *both(FALSE_FLAGS, {"others": 0.004} | ALSO),
            FALSE_FLAGS | {"other_level": "west", "in_return": {"value": 0.72, "others": 0.33}},
            FALSE_FLAGS | sized(-2, 700),
            FALSE_FLAGS | sized(-360, 700, -76_000, "gain") | {"in_return": {"value": 0.72, "others": 0.33}},
        ],
        "levels_miscalibrated": [*either(expected=0.996, **ALSO), {"observed": 0.996}],
        "levels_misscored": both({"metric": "positive_rate", "expected": 0.06}, ALSO),
        "rival_weaker_in_level": [{"model": "new", "metric": "auc", "value": share(0.52), "ours": 0.76}],
        "levels_may_miss_limit": either(**ALSO),
        "levels_fail_criterion": either(**ALSO),
        "levels_caught_less": either(others=0.996, **ALSO),
        "levels_flagged_more": both(FALSE_FLAGS, {"value": Estimate(0.996)} | ALSO),
        "levels_somewhat_miscalibrated": [*either(expected=0.996, **ALSO), {"observed": 0.996}],
    },
)
STABILITY = Samples(
    {"subject": "train", "earlier": "spring", "later": "autumn", "metric": "auc"}
    | {"before": share(0.9), "after": share(0.8)},
    {
        "fails_later": [{"after": share(0.51)}],
        "dipped": [{"before": share(0.55)}],
        "catches_fewer": [{"metric": "recall"}],
        "flags_more": [RISE | {"metric": "flag_rate"}],
        "more_false_flags": [RISE | {"metric": "false_positive_rate"}],
        "flags_fewer": [{"metric": "flag_rate", "after": share(0.4)}],
        "probabilities_drifted": [{"metric": "observed_to_expected", "after": share(0.5)}],
        "scores_moved": [{"psi": share(0.72)}, {"psi": share(0.2504)}],
        "slipped": [{"after": share(0.88)}],
        "rose": [{"before": share(0.7)}],
        "scores_shifted": [{"psi": share(0.16)}],
        "shift_unclear": [{"psi": share(0.0996)}],
        "holds": [{"after": share(0.91)}],
        "scores_steady": [{"psi": share(0.04)}],
    },
)
DECLINE = Samples(
    {"earlier": ["2025-01-01", "2025-04-30"], "later": ["2025-09-01", "2025-12-31"], "metric": "auc"}
    | {"before": share(0.9), "after": share(0.8)},
    {
        "stopped_working": [{"after": share(0.51), "later": ["2025-12-01", "2025-12-01"]}],
        "positives_declined": [{"metric": "positive_rate", "before": share(0.2), "after": share(0.04)}],
        "recall_declined": [{"metric": "recall", "after": share(0.6)}],
        "workload_grew": [RISE | {"metric": "flag_rate"}],
    },
)
LATER = Samples(
    {"subject": "autumn", "loss": 4000, "metric": "recall", "value": share(0.6), "limit": 0.7}
    | {"flagged": 900, "capacity": 600},
    {
        "later_impact": [
            {
                "impact": {"subject": "sex", "reading": "benefit", "assumed": False, "worst": "f", "reference": "m"}
                | {
                    "rates": {"f": share(0.3), "m": share(0.5)},
                    "ratio": share(0.6),
                    "also": [],
                    "small_reference": None,
                }
            }
        ],
        "rival_worse_later": [
            {"subject": "new", "later": "autumn", "metric": "auc", "ours": share(0.8), "theirs": share(0.55)}
        ],
    },
)
VALUE = Samples(
    {"subject": "Calm", "gain": Estimate(600, -900, 2100), "loss": Estimate(1600, 400, 2900), "cost": 2500}
    | {"cost_per_flag": 50, "looks_gross": False, "caught": share(0.1), "missed": share(0.9), "recall": share(0.84)}
    | {"no_model": None},
    {
        "adds_value": [
            *either(no_model=RANDOM_PICKS),
            {"no_model": RANDOM_PICKS | {"is_everybody": True, "added": None}},
        ],
        "value_unclear": either(cost_per_flag=None, gain=Estimate(600)),
        "handling_exceeds_value": [{"gain": 1400}],
        "scenario_loses_value": [{"loss": 9500}],
        "loss_if_rate_halves": [{"loss": 9500}],
        "fall_if_rate_halves": [{"gain": 1400}],
    },
)
VOLUME = Samples(
    {"subject": "Peak", "cases": 2000, "flagged": 490, "tp": 270, "fp": 220, "fn": 50, "positives": 320}
    | {"capacity": 400, "cost": 1500, "budget": 1460},
    {
        "effect_at_volume": either(flagged=2, tp=1, fp=1, fn=0),
        "effect_in_data": [{}, {"flagged": 320, "tp": 320, "fp": 0, "fn": 0}, {"tp": 0, "fp": 490, "positives": 0}],
        "effect_none_in_data": [{"fn": count} for count in (50, 1, 0)],
        "near_budget": [{"budget": 1520}],
        "within_budget": [{"budget": 2000}],
    },
)

SAMPLES = {
    "advice": ADVICE,
    "calibration": CALIBRATION,
    "classes": CLASSES,
    "comparison": COMPARISON,
    "cutoff": CUTOFF,
    "data": DATA,
    "decisions": DECISIONS,
    "folds": FOLDS,
    "leaks": LEAKS,
    "merit": MERIT,
    "mistakes": MISTAKES,
    "decline": DECLINE,
    "later": LATER,
    "ranking": RANKING,
    "segments": SEGMENTS,
    "stability": STABILITY,
    "value": VALUE,
    "volume": VOLUME,
}
