"""Made-up figures for the wording of monitoring. The reported month is March 2025, and the judged one February."""

from dataclasses import replace

from reportgen.core.estimate import Estimate
from reportgen.results.bands import Spread
from reportgen.results.checks import Acceptance, Check
from tests.document.sample_figures import RANDOM_PICKS, Samples, both, either, share


def moved(metric, now, baseline, **place):
    return Check(metric, "m", "fail", share(now), baseline=baseline, streak=1, **place)


def in_full(check, *others, **figures):
    """Alone, and then with every sentence that may follow it."""
    return both({"check": check, "subject": check.subject or check.level} | figures, FOLLOWED | {"others": others})


def lasted(streak, **figures):
    return {"check": replace(AUC, streak=streak, since="2024-10")} | figures


AUC, RECALL, PRECISION = moved("auc", 0.63, 0.75), moved("recall", 0.4, 0.6), moved("precision", 0.35, 0.55)
RATE, FLAG_RATE = moved("positive_rate", 0.1, 0.2), moved("flag_rate", 0.3, 0.18)
HIGHER_RATE, CALIBRATION = moved("positive_rate", 0.32, 0.2), moved("observed_to_expected", 1.4, 0.95)
SCORES, AGE, DEBT, TERM = (moved("psi", 0.4, 0.01, subject=column) for column in (None, "age", "debt", "term"))
BLANK_SCORES, BLANK_OUTCOMES, BLANK_AGES = (
    moved("missing", 0.3, 0.04, subject=subject) for subject in ("score:", "outcome:", "feature:age")
)
NORTH, SOUTH = (moved("auc", 0.63, 0.75, subject="region", segment="region", level=name) for name in ("north", "south"))
IMPACT = replace(NORTH, metric="impact_ratio", baseline=0.95)
EARLY_RATE = replace(HIGHER_RATE, kind="early", subject="arrears")
WORKLOAD, ROWS = moved("flagged", 1000, 700), moved("rows", 900, 2512)
VALUE = replace(moved("value", 0, 0), estimate=Estimate(-22_000, -25_000, -19_000))
ACCEPTANCE = Acceptance("Risk", "Retraining", "2025-06", None, "holds")
ACCEPTED = replace(AUC, accepted=ACCEPTANCE)
BOUNDED = replace(AUC, accepted=replace(ACCEPTANCE, up_to=0.65))
MIX = {"column": "region", "level": "south", "metric": "positive_rate", "baseline": 0.25, "current": 0.65, "share": 0.8}
MOVE = {"spread": Spread(["young", "old"], None, [0.85, 0.15], [0.55, 0.45], False), "band": 1}
FOLLOWED = {"period": "2025-02", "compared_with": "2024-02", "went_on": "2025-03", "named": [FLAG_RATE], "mix": MIX}
ENDED = {"period": "2025-02", "ended": "2025-03"}
COUNTS = [{"count": count, "total": total} for count, total in ((1, 1), (1, 2), (2, 5))]
OF_A_CLASS = {"level": "high"}
FELL = {"rose": False}
NAMED = [
    *(replace(check, **OF_A_CLASS) for check in (RECALL, RATE, FLAG_RATE)),
    *(replace(AUC, metric=key) for key in ("ks", "accuracy", "balanced_accuracy", "f1")),
    *(SCORES, AGE, BLANK_AGES, EARLY_RATE, IMPACT, WORKLOAD, ROWS, VALUE, CALIBRATION, RATE, PRECISION, NORTH),
]
SEVERAL_INPUTS = [{"check": AGE, "others": [DEBT, TERM]}]
FIGURES = ["auc", "recall", "precision"]

MONITORING = Samples(
    {"period": "2025-03", "judged": "2025-02", "compared_with": None, "check": AUC, "others": [], "rose": True}
    | {"named": [], "mix": None, "where": None, "move": None, "flag_rate": None, "unbroken": True}
    | {"forecast": 0.21, "largest_error": 0.034, "margin": 0.034, "no_model": None}
    | {"ended": None, "went_on": None, "last_day": "2025-03-12", "rows": 2500, "positives": 480, "caught": 310}
    | {
        "flagged": Estimate(1040, 990, 1090),
        "all_known": True,
        "days": 31,
        "over": 4,
        "busiest": 73,
        "capacity": 60,
        "tested": 5,
    }
    | {"version": None, "first_outcomes": "2025-05", "alerts": 1, "subject": "region", "before": 0.74}
    | {"rate_lasted": 1, "cases": 5000, "gain": Estimate(25_000), "baseline_gain": None},
    {
        "scores_all_alike": in_full(AUC),
        "many_outcomes_missing": in_full(BLANK_OUTCOMES),
        "outcomes_all_alike": in_full(replace(RATE, estimate=Estimate(0))),
        "sudden_leak": in_full(moved("auc", 0.97, 0.75)),
        "ranking_reversed": in_full(moved("auc", 0.27, 0.75)),
        "blanks_rose": [*in_full(BLANK_AGES, BLANK_SCORES), {"check": BLANK_SCORES, "others": [BLANK_AGES] * 2}],
        "other_answers_rose": in_full(moved("flag_rate", 0.12, 0.01, level="other")),
        "ranking_fell": [
            *in_full(AUC),
            {"check": moved("ks", 0.3, 0.5), "period": "2025-02", "in_table": True},
            lasted(2),
            lasted(3, unbroken=False),
            lasted(4, **ENDED),
            {"where": {"column": "region", "levels": ["north", "south"]}},
            {"named": [RECALL, SCORES, AGE, PRECISION]},
            {"check": moved("auc", 0.751, 0.754)},
        ],
        "accuracy_fell": in_full(moved("accuracy", 0.7, 0.9)),
        "lasting_fall_in_ranking": [{"check": replace(AUC, pooled=6)}],
        "lasting_fall_in_decisions": [{"check": replace(RECALL, pooled=3)}],
        "mix_changed": both({"mix": MIX}, FOLLOWED),
        "positive_rate_fell": in_full(RATE),
        "positive_rate_rose": in_full(HIGHER_RATE),
        "inputs_moved_positive_rate": [
            {"check": AGE, "subject": "age", "rate": HIGHER_RATE, "rate_rose": True},
            {"check": AGE, "subject": "age", "rate": RATE, "rate_rose": False, "others": [DEBT]} | FOLLOWED,
            {"check": AGE, "subject": "age", "rate": HIGHER_RATE, "rate_rose": True, "rate_lasted": 2},
            {"check": AGE, "subject": "age", "rate": RATE, "rate_rose": False, "rate_lasted": 3} | ENDED,
            {"check": AGE, "subject": "age", "rate": HIGHER_RATE, "rate_rose": True} | ENDED,
        ],
        "inputs_shifted": [
            *in_full(AGE, DEBT, TERM),
            {"check": AGE, "subject": "age", "move": MOVE, "flag_rate": FLAG_RATE},
        ],
        "probabilities_drifted_low": in_full(CALIBRATION),
        "probabilities_drifted_high": in_full(moved("observed_to_expected", 0.6, 0.95)),
        "early_ranking_fell": in_full(replace(AUC, kind="early", subject="arrears")),
        "early_rate_changed": [
            *in_full(EARLY_RATE),
            {"check": replace(EARLY_RATE, baseline=0.5), "subject": "arrears"} | FELL,
        ],
        "class_recall_fell": in_full(replace(RECALL, **OF_A_CLASS), RECALL),
        "class_share_changed": in_full(replace(RATE, **OF_A_CLASS), RATE, RATE, **FELL),
        "answers_shifted": in_full(replace(FLAG_RATE, **OF_A_CLASS), FLAG_RATE),
        "impact_ratio_fell": in_full(IMPACT, SOUTH),
        "flag_rate_changed": [*in_full(FLAG_RATE), {"check": replace(FLAG_RATE, baseline=0.5)} | FELL],
        "scores_shifted_from_baseline": [*in_full(SCORES), {"check": SCORES, "move": MOVE}],
        "recall_fell": in_full(RECALL),
        "precision_fell": in_full(PRECISION),
        "value_fell": in_full(VALUE),
        "levels_fell": in_full(NORTH, SOUTH),
        "cases_changed": in_full(ROWS),
        "workload_over_capacity": in_full(WORKLOAD),
        "figure_moved": in_full(moved("f1", 0.4, 0.6), **FELL),
        "alert_accepted": [
            {"check": ACCEPTED},
            {"check": BOUNDED},
            *({"check": replace(check, accepted=ACCEPTANCE)} for check in NAMED),
        ],
        "acceptance_expired": [{"check": ACCEPTED}],
        "acceptance_exceeded": [{"check": BOUNDED}],
        "criterion_unmet_again": [lasted(3)],
        "days_over_capacity": either(days=1, over=1),
        "workload_just_over": both({"check": WORKLOAD}, {"flagged": 980}),
        "watch_workload": [{"check": WORKLOAD}],
        "criteria_missed_but_accepted": COUNTS,
        "criteria_waiting": COUNTS,
        "worth_watching": in_full(RECALL),
        "probabilities_worth_watching": [{"check": CALIBRATION}],
        "value_worth_watching": in_full(VALUE),
        "slight_shift": [{"subject": None}, {"subject": "age", "move": MOVE}],
        "probabilities_off": in_full(CALIBRATION),
        "early_unchecked": [{"subject": "arrears"}],
        "early_as_before": [{"subject": "arrears", "check": replace(EARLY_RATE, baseline=0.31)}],
        "period_restated": [{"periods": ["2025-01", "2025-02"]}],
        "figures_without_baseline": [{"metrics": FIGURES}],
        "new_version_unjudged": either(version="2.1"),
        "outcomes_not_due": either(judged=None),
        "period_too_few": both({"rows": 40, "positives": 3}, {"positives": None}),
        "recovered": both({"check": moved("auc", 0.74, 0.75)}, {"alerts": 2}),
        "improved": [{"check": moved("auc", 0.88, 0.75)}],
        "ranks_as_before": [{"check": moved("auc", 0.74, 0.75)}],
        "still_working": both({"check": moved("auc", 0.74, 0.75)}, {"judged": "2025-03"}),
        "latest_workload": [{}, FELL],
        "rate_explains_results": [{"check": RECALL, "expected": 0.38}],
        "period_counts": both({"flagged": 520}, {"all_known": False}),
        "period_at_volume": both({"flagged": 1000, "tp": 620, "fp": 380, "fn": 340}, {"tp": 1000, "fp": 0, "fn": 0}),
        "period_lift": [{"precision": share(0.6), "positive_rate": share(0.2)}],
        "period_gain_over_largest_class": [{"accuracy": 0.88, "largest": 0.5}],
        "period_pairs_in_order": [{"auc": share(0.75)}],
        "period_worth": [
            *either(baseline_gain=56_300),
            *both({"no_model": RANDOM_PICKS}, {"no_model": RANDOM_PICKS | {"is_everybody": True}}),
        ],
        "period_worth_unclear": either(baseline_gain=56_300, compared_with="2024-03"),
        "period_shares": [{"flag_rate": share(0.11), "recall": share(0.6)}],
        "period_accuracy": [{"accuracy": share(0.88)}],
        "mistakes_changed": [
            {"missed": Estimate(200), "false_flags": Estimate(-70), "loss": Estimate(19_000), "gain": None},
            {"missed": Estimate(-90), "false_flags": Estimate(0), "loss": None, "gain": Estimate(9000)},
        ],
        "positives_at_volume": both({"baseline_positives": 1020}, {"compared_with": "2024-03"}),
        "implied_recall": [{"recall": 0.58}],
        "implied_withheld": [{"metrics": FIGURES[1:]}],
        "ask_if_seasonal_or_faulty": SEVERAL_INPUTS,
        "check_inputs": SEVERAL_INPUTS,
        "look_at_levels": [{"check": NORTH, "others": [SOUTH]}],
        "review_fairness": [{"check": IMPACT}],
        "look_at_class": [{"subject": "high"}],
    },
)
