"""Made-up figures for the wording of a review: criteria, findings, fairness, inputs and grades."""

from dataclasses import replace

from reportgen.core.estimate import Estimate, undefined
from reportgen.results.checks import Check
from reportgen.results.features import Condition
from tests.document.sample_figures import NAMES, Samples, both, either, share

RECALL = Check("recall", "m", "fail", share(0.62), min=0.7, target=0.8)
AUC = Check("auc", "m", "fail", share(0.64), min=0.7)
GRADE_TEST = Check("jeffreys_p", "m", "fail", Estimate(0.004), min=0.05, segment="grade", level="D")
ADVISORY = {"has_advisory": True}
COUNTS = [{"count": count, "total": total} for count, total in ((1, 1), (1, 2), (2, 5), (3, 3))]
OVERALL = [*COUNTS, *(counts | ADVISORY for counts in COUNTS)]
OF_A_RIVAL = {"model": "new", "subject": "older"}
CHECKS = [
    replace(RECALL, name="Policy 4.2", model="new", dataset="older", advisory=True),
    replace(RECALL, max=0.9, segment="region", level="north"),
    replace(RECALL, segment="region"),
    replace(AUC, beats="new", min=0, estimate=share(-0.04)),
    replace(AUC, beats="new", min=0.02, estimate=share(-0.04)),
    replace(AUC, drop_from="older", min=None, max=0.05, estimate=share(0.08)),
    replace(AUC, drop_from="older", relative=True, min=None, max=0.05, estimate=share(0.08)),
    *(replace(AUC, metric=key, drop_from="older", min=None, max=0.5) for key in ("brier", "calibration_slope")),
    replace(AUC, metric="calibration_intercept", drop_from="older", min=None, max=0.5),
    *(replace(AUC, metric=key, min=500, estimate=Estimate(320)) for key in ("flagged", "positives")),
    replace(AUC, metric="psi", min=None, max=0.25),
    replace(AUC, metric="psi", feature="each", min=None, max=0.25),
    *(replace(AUC, metric=key, feature="age", subject="age") for key in ("psi", "iv", "blank_share")),
    replace(AUC, metric="iv", feature="age", subject="age", drop_from="older", min=None, max=0.5),
]
CRITERIA = Samples(
    {"check": RECALL, "count": 1, "total": 1, "has_advisory": False}
    | {"subject": "data", "metric": "recall", "claimed": 0.9, "ours": share(0.62), "others": 0},
    {
        "criteria_not_met": [
            *OVERALL,
            {"check": replace(GRADE_TEST, name="Policy 5.2")},
            {"check": replace(GRADE_TEST, advisory=True)},
            {"check": replace(GRADE_TEST, segment=None, level=None)},
            {"check": replace(GRADE_TEST, min=None, max=0.001)},
            {"check": replace(RECALL, segment="region", level="north")},
        ],
        "criteria_amber": OVERALL,
        "criteria_not_assessed": OVERALL,
        "criteria_met_narrowly": OVERALL,
        "criteria_met": [*OVERALL, {"check": replace(GRADE_TEST, status="pass", estimate=Estimate(0.4))}],
        "criterion_red": [{}, {"count": 2, "total": 5, "subject": None}, *({"check": check} for check in CHECKS)],
        "criterion_unassessed": both({"check": replace(RECALL, estimate=undefined("it has no cases"))}, COUNTS[2]),
        "criterion_amber": both({"check": replace(RECALL, min=0.5)}, COUNTS[2]),
        "criterion_narrow": both({"check": replace(RECALL, min=0.61)}, COUNTS[2]),
        "not_reproduced": [{}, OF_A_RIVAL | {"others": 1}, {"others": 2}],
        "claim_within_range": both({"claimed": 0.64}, OF_A_RIVAL),
        "claims_reproduced": COUNTS,
    },
)

LONG_TITLE = {"title": "The limits that apply to each of the portfolios were not written down" + ", nor agreed" * 8}
MORE_LIKE_IT = [{}, {"others": 1, "count": 2}, {"others": 2, "count": 3} | LONG_TITLE]
FINDINGS = Samples(
    {"title": "No challenger.", "due": "2026-04-30", "others": 0, "count": 1}
    | {
        "rating": "Approved",
        "by": None,
        "reason": None,
        "conditions": [],
        "next_review": None,
        "is_review_overdue": False,
    },
    {
        **dict.fromkeys(["critical_finding", "high_finding", "overdue_finding", "open_findings"], MORE_LIKE_IT),
        "opinion": [
            {},
            {"by": "Model validation", "conditions": ["Close F1."], "next_review": "2027-01-31"},
            {"conditions": ["Close F1.", "Retest in June"]},
            {"reason": "Only one grade is affected."},
            {"next_review": "2025-01-31", "is_review_overdue": True},
        ],
        "findings_counted": [
            {"total": total, "open": still_open, "overdue": overdue}
            for total, still_open, overdue in (
                (1, 0, 0),
                (1, 1, 0),
                (1, 1, 1),
                (2, 0, 0),
                (2, 1, 0),
                (3, 2, 2),
                (5, 3, 2),
            )
        ],
    },
)

AS_A_BURDEN = {"reading": "burden", "assumed": True, "small_reference": 25}
FAIRNESS = Samples(
    {"subject": "origin", "reading": "benefit", "assumed": False, "worst": "a", "reference": "b", "ahead": "c"}
    | {"rates": {"a": share(0.3), "b": share(0.5), "c": share(0.7)}, "ratio": share(0.6), "also": [], "cases": 12}
    | {"small_reference": None, "higher": "b", "lower": "a", "high": 0.45, "low": 0.15},
    {
        "impact": [
            {},
            AS_A_BURDEN | {"also": ["d", "e"]},
            {"rates": {"a": Estimate(0), "b": share(0.5)}, "ratio": Estimate(0, 0, 0.1)},
        ],
        "possible_impact": either(**AS_A_BURDEN),
        **{
            kind: [{"ratio": share(0.86)}]
            for kind in ("impact_not_ruled_out", "selection_unclear", "no_impact", "selection_alike")
        },
    },
)

WEB, OVER_60 = Condition("channel", values=["web"]), Condition("age", is_range=True, low=60)
OTHER_INPUTS = either(others=NAMES)
TRAITS = [
    {"condition": WEB, "of_flagged": 0.6, "of_all": 0.3},
    {"condition": OVER_60, "of_flagged": 0.4, "of_all": 0.2},
]
FEATURES = Samples(
    {"subject": "channel", "reference": "older", "others": [], "psi": share(0.56), "iv": share(0.34), "traits": TRAITS}
    | {"band": {"condition": WEB, "share": 0.55, "reference_share": 0.2}},
    {
        "input_reversed": OTHER_INPUTS,
        "input_weakened": OTHER_INPUTS,
        "input_moved": either(band=None, others=NAMES),
        "input_shift_unclear": OTHER_INPUTS,
        "input_shifted": both({"psi": share(0.16)}, {"others": NAMES}),
        "inputs_steady": both({"psi": share(0.04), "compared": 1}, {"compared": 2}),
    },
)

SPOT = {"conditions": [WEB, OVER_60], "share": 0.04, "observed": share(0.31), "expected": 0.18, "predicted": 0.12}
SAFE_SPOT = SPOT | {"observed": share(0.06)}
WEAK_SPOTS = Samples(
    {"spot": SPOT, "is_biased_elsewhere": False, "groups": 1250, "share": 0.08},
    {
        "weak_spot_above": [{}, {"is_biased_elsewhere": True}, {"spot": SPOT | {"predicted": None}}],
        "weak_spot_below": both({"spot": SAFE_SPOT}, {"is_biased_elsewhere": True}),
        "further_weak_spot": either(is_biased_elsewhere=True),
        "weak_spots_unclear": both({"share": 0.4}, {"share": None}),
    },
)

GRADES = Samples(
    {"subject": "grade", "worst": "C", "also": [], "expected": 0.05, "observed": 0.12, "count": 7, "unclear": NAMES}
    | {"safer": "A", "riskier": "B", "safer_rate": 0.09, "riskier_rate": 0.04, "out_of_order": ["B"]}
    | {"largest": "D", "share": 0.35, "herfindahl": 0.22, "even": 1 / 7},
    {
        **{kind: either(also=NAMES) for kind in ("grades_far_too_low", "grades", "grades_to_watch")},
        "grades_too_high": both({"observed": 0.02}, {"also": ["E"]}),
        "grades_may_be_reversed": either(out_of_order=["B", "E"]),
    },
)

ONE_OR_MORE = [{}, {"others": 1}, {"others": 2}]
BEFORE, AFTER = replace(RECALL, target=None), replace(RECALL, min=0.55, target=0.6, advisory=True)
OF_EACH_INPUT = replace(AUC, metric="iv", feature="each", subject="age")
PREVIOUS = Samples(
    {"before": BEFORE, "after": AFTER, "others": 0, "title": "No challenger.", "same_limits": False}
    | {"worse_by_limit": 0, "better_by_limit": 0, "versions": None, "cutoffs": None, "unlisted": []}
    | {"figures": [{"metric": key, "before": share(0.6), "after": share(0.7)} for key in ("auc", "positive_rate")]},
    {
        "limit_loosened_to_pass": [*ONE_OR_MORE, {"same_limits": True}],
        "limit_loosened": [*ONE_OR_MORE, {"same_limits": True}],
        "setup_since": [
            {"versions": ["1.0", "2.1"], "unlisted": ["age"]},
            {"cutoffs": [0.3, 0.45], "unlisted": ["age", "debt"]},
            {"cutoffs": [0.3, 0.45], "unlisted": []},
        ],
        "criterion_dropped": [
            *ONE_OR_MORE,
            {"before": replace(BEFORE, name="Policy 4.2")},
            {"before": replace(BEFORE, segment="region", level="north", model="old", dataset="older")},
            {"before": OF_EACH_INPUT},
            {"before": replace(OF_EACH_INPUT, feature="age")},
        ],
        "finding_carried_over": [*ONE_OR_MORE, LONG_TITLE],
        "criteria_since": [
            dict(zip(("compared", "worse", "better", "changed_limits"), counts, strict=True))
            for counts in (
                (0, 0, 0, 0),
                (1, 1, 0, 0),
                (1, 0, 1, 0),
                (1, 0, 0, 1),
                (2, 0, 0, 0),
                (2, 1, 0, 0),
                (2, 0, 1, 0),
                (4, 1, 3, 2),
                (7, 2, 4, 3),
            )
        ]
        + [
            {"compared": 9, "worse": 4, "better": 5, "changed_limits": 3, "worse_by_limit": 1, "better_by_limit": 2},
            {"compared": 9, "worse": 4, "better": 5, "changed_limits": 3, "worse_by_limit": 2, "better_by_limit": 1},
        ],
        "findings_since": [
            dict(zip(("were_open", "closed", "open", "overdue", "reopened", "new"), counts, strict=True))
            for counts in (
                *((0, 0, 0, 0, 0, 1), (1, 1, 0, 0, 1, 0), (1, 0, 1, 0, 0, 0), (1, 0, 1, 1, 0, 0)),
                *((2, 0, 2, 0, 0, 0), (2, 2, 0, 0, 0, 0), (2, 1, 1, 0, 0, 0), (9, 4, 5, 3, 2, 6)),
            )
        ],
    },
)

GINIS = [{"name": name, "gini": share(gini)} for name, gini in (("older", 0.7), ("recent", 0.6), ("latest", 0.5))]
RATING = Samples(
    {"subject": "new", "rows": 900, "expected": 0.03, "observed": share(0.052), "digits": 1, "total": 12}
    | {"counts": None, "is_assumed": False, "is_within_chance": False, "red_share": 0.24}
    | {"gini": share(0.61), "ours": share(0.5), "theirs": share(0.69), "also": [], "names": ["new", "bureau"]},
    {
        "rating_rate": [
            {},
            {"counts": {"rows": 900, "predicted": 27, "positives": 47}},
            {"observed": Estimate(0, 0, 0.004)},
            {"observed": Estimate(0)},
        ],
        "rating_at_volume": [
            {"counts": {"cases": 9000, "predicted": 270, "positives": 470}},
            {"counts": {"cases": 9000, "predicted": None, "positives": 470}, "expected": None},
            {"counts": {"cases": 9000, "predicted": 270, "positives": 470}, "is_assumed": True},
            {"counts": {"cases": 9000, "predicted": 490, "positives": 470}, "is_within_chance": True}
            | {"expected": 0.054},
        ],
        "rating_grades_fail": [
            {"red": ["C"], "amber": []},
            {"red": [], "amber": ["B"]},
            {"red": NAMES[:8], "amber": ["A", "B"]},
        ],
        "rating_by_sample": [{"samples": GINIS[:1]}, {"samples": GINIS}],
        "rating_rival_better": [{}, {"also": ["a"]}, {"also": ["a", "b"]}],
    },
)

REVIEW_SAMPLES = {
    "criteria": CRITERIA,
    "fairness": FAIRNESS,
    "features": FEATURES,
    "findings": FINDINGS,
    "grades": GRADES,
    "previous": PREVIOUS,
    "rating": RATING,
    "weak_spots": WEAK_SPOTS,
}
