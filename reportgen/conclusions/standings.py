"""Where each other model stands against the one under review."""

from typing import Literal

from reportgen.analysis.leads import is_material, on_both_rates
from reportgen.conclusions.ranking import is_too_good
from reportgen.core.estimate import Estimate, significant
from reportgen.results.comparison import Comparison
from reportgen.results.evaluation import Evaluation
from reportgen.results.result import Result

NO_REAL_GAP = 0.02
"""Two models are alike only if the data rules out a gap of this size in AUC, accuracy or kappa, ..."""
NO_REAL_GAP_AT_WORKLOAD = 0.05
"""... and one of this share of the positive cases, of their value, or of the workload."""

Standing = Literal[
    "better",
    "not_trusted",
    "worse_later",
    "ranks_better",
    "matched_by_cutoff",
    "trade_off",
    "worse_here",
    "worse",
    "alike",
    "identical",
    "unclear",
    "untested",
    "not_as_used",
    "typed_ahead",
    "typed_not_ahead",
]


def standings(evaluation: Evaluation) -> dict[str, Standing]:
    compared = {comparison.b: comparison for comparison in evaluation.judged.comparisons}
    reviewed, smallest = evaluation.result, evaluation.setup.trivial_difference
    by_rival = {
        name: _tested(compared[name], reviewed, rival) if name in compared else _by_counts(reviewed, rival, smallest)
        for name, rival in evaluation.judged.models.items()
        if name != evaluation.reviewed
    }
    if (name := later_data(evaluation)) is None or not evaluation.setup.has_cutoff:
        return by_rival
    later = evaluation.datasets[name]
    for comparison in later.comparisons:
        is_behind = _tested(comparison, later.models[evaluation.reviewed], later.models[comparison.b]) == "worse"
        if is_behind and by_rival[comparison.b] in ("better", "ranks_better"):
            by_rival[comparison.b] = "worse_later"
    return by_rival


def later_data(evaluation: Evaluation) -> str | None:
    """The last dataset, if it comes after the judged one and has the model under review."""
    name, dataset = list(evaluation.datasets.items())[-1]
    return name if name != evaluation.main and evaluation.reviewed in dataset.models else None


def _by_counts(reviewed: Result, rival: Result, smallest: float) -> Standing:
    if "not_assessable" in (reviewed.verdict, rival.verdict) or reviewed.classes:
        return "untested"
    return "typed_ahead" if on_both_rates(rival, reviewed, smallest) == "better" else "typed_not_ahead"


def _tested(comparison: Comparison, reviewed: Result, rival: Result) -> Standing:
    if comparison.verdict == "not_assessable":
        return "untested"
    if comparison.verdict == "identical":
        return "identical"
    if comparison.basis == "workload" and rival.headline != "auc":
        # Results of version 1 compared a score with rival decisions only at the rival's workload.
        return "not_as_used"
    if comparison.favours_b:
        return _ahead(comparison, rival)
    if comparison.verdict == "too_close" or comparison.trivial:
        return "alike" if _rules_out_a_gap(comparison, reviewed) else "unclear"
    if comparison.verdict == "depends":
        return "worse_here"
    return "trade_off" if comparison.verdict == "trade_off" else "worse"


def _ahead(comparison: Comparison, rival: Result) -> Standing:
    if is_too_good(rival):
        return "not_trusted"
    if comparison.basis == "auc" and not rival.classes:
        lead, p = comparison.swap.lead if comparison.swap else (0, None)
        return "better" if lead > 0 and significant(p) else "ranks_better"
    lead, p = comparison.at_rival_workload.lead if comparison.at_rival_workload else (0, None)
    return "matched_by_cutoff" if lead < 0 and significant(p) else "better"


def _reach(estimate: Estimate) -> float:
    """The largest gap, in either direction, that the data leaves possible."""
    if estimate.low is None or estimate.high is None:
        return float("inf")
    return max(-estimate.low, estimate.high)


def _rules_out_a_gap(comparison: Comparison, reviewed: Result) -> bool:
    overall = comparison.auc_difference if comparison.basis == "auc" else comparison.differences.get(comparison.basis)
    if overall and _reach(overall) >= NO_REAL_GAP:
        return False
    swap = comparison.swap
    if not swap or not reviewed.confusion:
        return overall is not None
    projection, recall = reviewed.volume, reviewed.metrics["recall"].value or 0
    positives = reviewed.confusion.tp + reviewed.confusion.fn
    if projection and projection.positive_rate:
        positives = projection.positive_rate * projection.cases
    gaps = [_reach(swap.extra_caught) / positives]
    if swap.extra_value and projection and projection.gain_per_positive:
        gaps.append(_reach(swap.extra_value) / abs(projection.gain_per_positive * positives))
    if not swap.equal_workload and _reach(swap.extra_false_flags) > NO_REAL_GAP_AT_WORKLOAD * swap.flagged:
        return False
    return not is_material(max(gaps), min(recall, 0.5), NO_REAL_GAP_AT_WORKLOAD)
