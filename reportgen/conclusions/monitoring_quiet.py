"""Whether a fall in the positive rate explains a monitored model's lower value and recall."""

from dataclasses import replace
from typing import Literal

from reportgen.conclusions import monitoring_kinds as kinds
from reportgen.conclusions.monitoring_causes import Story
from reportgen.conclusions.monitoring_performance import headline_check, is_in_doubt
from reportgen.conclusions.monitoring_use import casts_doubt
from reportgen.results.checks import Check
from reportgen.results.conclusions import Conclusion
from reportgen.results.evaluation import Evaluation
from reportgen.results.periods import HEADLINES, Cost, Period
from reportgen.results.serialization import plain

_SORTS_AS_BEFORE = {kinds.NO_CLEAR_CHANGE.name, kinds.RANKS_AS_BEFORE.name}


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
    if any(map(_suggests_other_cause, judged.signals)):
        return None
    recall = next((check for check in judged.signals if check.metric == "recall" and check.is_overall), None)
    if recall and _foresaw_recall(judged, recall, summary.material["recall"]):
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


def _suggests_other_cause(check: Check) -> bool:
    """Any sign of a weaker ranking, in one level or over several periods too, or of blanks in the data."""
    is_relevant = check.kind == "segment" or check.metric in (*HEADLINES, "ks", "missing")
    return is_relevant and check.status in ("fail", "warn")


def _rules_out_weaker_ranking(period: Period) -> bool:
    """A check that passes may only lack evidence, so the figure's range must exclude a fall that matters."""
    check = headline_check(period)
    if check is None or check.baseline is None or any(map(_suggests_other_cause, period.signals)):
        return False
    return check.estimate.above(check.baseline - kinds.FALL_TO_RULE_OUT)


def _foresaw_recall(judged: Period, recall: Check, material: float) -> bool:
    """Probabilities that still hold implied a materially lower recall, and the real one was close to it.

    A weaker model falls short of what they imply, so a shortfall is allowed only if the ranking is shown to have held.
    """
    expected, found = judged.expected.get("recall"), recall.estimate.value
    if expected is None or found is None or recall.baseline is None:
        return False
    levels = (check for check in judged.signals if check.metric == "observed_to_expected")
    if any(check.status == "fail" or check.accepted for check in levels):
        return False
    shortfall = material if _rules_out_weaker_ranking(judged) else 0
    return expected < recall.baseline - material and expected - shortfall <= found <= expected + material


def clearance(evaluation: Evaluation, alerts: list[Check]) -> Literal["model", "ranking", "nothing"] | None:
    """If a new positive rate is the one serious matter, what the evidence clears of blame for the alerts."""
    conclusions = evaluation.conclusions
    present = {conclusion.kind for conclusion in conclusions}
    serious = {conclusion.kind for conclusion in conclusions if conclusion.level == "serious"}
    is_on_rate = any(check.metric == "positive_rate" for check in alerts)
    if not (is_on_rate and present & _SORTS_AS_BEFORE and serious <= {kind.name for kind in kinds.CHANGES_OF_RATE}):
        return None
    if kinds.RATE_EXPLAINS_RESULTS.name in present and not any(map(casts_doubt, conclusions)):
        return "model"
    assert evaluation.monitoring and evaluation.monitoring.judged
    return "ranking" if _rules_out_weaker_ranking(evaluation.periods[evaluation.monitoring.judged]) else "nothing"


def without_recall(alert: Conclusion) -> Conclusion:
    """An alert need not guess at the cause of a recall that has been explained."""
    named = [check for check in alert.figures["named"] if check["metric"] != "recall"]
    return replace(alert, figures=alert.figures | {"named": named})
