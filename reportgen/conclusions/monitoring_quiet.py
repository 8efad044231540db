"""Whether a fall in the positive rate explains a monitored model's lower value and recall."""

from dataclasses import replace

from reportgen.conclusions import monitoring_kinds as kinds
from reportgen.conclusions.monitoring_causes import Story
from reportgen.conclusions.monitoring_performance import headline_check, is_in_doubt
from reportgen.results.conclusions import Conclusion
from reportgen.results.evaluation import Evaluation
from reportgen.results.periods import Cost, Period
from reportgen.results.serialization import plain


def explanation(evaluation: Evaluation, stories: list[Story]) -> Conclusion | None:
    summary = evaluation.monitoring
    assert summary
    judged, cost = evaluation.periods.get(summary.judged or ""), summary.cost
    is_new_rate = any(story.kind in kinds.CHANGES_OF_RATE and story.period == summary.judged for story in stories)
    if not (judged and cost and is_new_rate) or is_in_doubt(stories):
        return None
    ranking = headline_check(judged)
    if ranking is None or ranking.status != "pass" or not _explains_value(cost):
        return None
    recall = next((check for check in judged.signals if check.metric == "recall" and check.is_overall), None)
    if recall and _foresaw_recall(judged, recall.estimate.value, recall.baseline, summary.material["recall"]):
        return kinds.RATE_EXPLAINS_RESULTS(evaluation.reviewed, check=plain(recall), expected=judged.expected["recall"])
    return kinds.RATE_EXPLAINS_VALUE(evaluation.reviewed, compared_with=judged.compared_with)


def _explains_value(cost: Cost) -> bool:
    """The value fell with fewer positive cases, and the baseline's error rates would have given about the same."""
    change, gain = cost.value_change, cost.gain.value if cost.gain else None
    if change is None or change.value is None or gain is None or cost.baseline_gain is None or change.below(0):
        return False
    has_fewer_positives = (cost.positives or 0) < (cost.baseline_positives or 0)
    has_fallen = cost.baseline_gain - gain > kinds.SAME_VALUE * abs(cost.baseline_gain)
    return has_fewer_positives and has_fallen and abs(change.value) <= kinds.SAME_VALUE * gain


def _foresaw_recall(judged: Period, recall: float | None, baseline: float | None, material: float) -> bool:
    """The probabilities implied a materially lower recall, and the real one was close to it."""
    expected = judged.expected.get("recall")
    if expected is None or recall is None or baseline is None:
        return False
    return expected < baseline - material and abs(recall - expected) <= material


def without_recall(alert: Conclusion) -> Conclusion:
    """An alert need not guess at the cause of a recall that has been explained."""
    named = [check for check in alert.figures["named"] if check["metric"] != "recall"]
    return replace(alert, figures=alert.figures | {"named": named})
