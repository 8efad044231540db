"""What a monitored model did in its latest judged period, at the user's volume, and what that adds."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.conclusions import classes, decisions, rating, value, volume
from reportgen.conclusions import monitoring_kinds as kinds
from reportgen.conclusions.kinds import Figure
from reportgen.conclusions.monitoring_causes import Story
from reportgen.conclusions.monitoring_kinds import MOVED_WORKLOAD
from reportgen.conclusions.monitoring_performance import has_improved, headline_check, is_in_doubt
from reportgen.core.estimate import Estimate
from reportgen.core.rounding import rough_count, whole_counts
from reportgen.results.conclusions import Conclusion
from reportgen.results.evaluation import Evaluation
from reportgen.results.periods import Cost, Monitoring, Period

# The gains that `build` finds. Those that could lead its report are retold, since they are not news here.
_RETOLD = {
    decisions.BEATS_RANDOM.name: kinds.LIFT,
    classes.ABOVE_LARGEST_CLASS.name: kinds.CLASS_GAIN,
    classes.NOT_ABOVE_LARGEST_CLASS.name: kinds.CLASS_GAIN,
    classes.BELOW_LARGEST_CLASS.name: kinds.CLASS_GAIN,
}
_AT_VOLUME = (volume.EFFECT_AT_VOLUME.name, volume.NONE_AT_VOLUME.name)
_WORTH = {value.ADDS_VALUE.name: kinds.WORTH, value.VALUE_UNCLEAR.name: kinds.WORTH_UNCLEAR}
_KEPT = {
    kind.name
    for kind in (
        decisions.ADDS_NOTHING,
        value.VALUE_ON_FEW_CASES,
        value.VALUE_WITHOUT_SKILL,
        value.VALUE_IF_NET,
    )
}


def conclude(evaluation: Evaluation, stories: list[Story]) -> Iterator[Conclusion]:
    summary, model = evaluation.monitoring, evaluation.reviewed
    assert summary
    judged, now = evaluation.periods.get(summary.judged or ""), evaluation.periods[summary.period]
    if judged and judged.models and not is_in_doubt(stories):
        is_new_rate = any(story.kind in kinds.CHANGES_OF_RATE for story in stories)
        yield from _counts(evaluation, summary, judged, is_new_rate)
        yield from _gains(evaluation, judged, is_new_rate)
        if summary.cost and not judged.in_baseline:
            yield from _cost(evaluation, summary.cost, judged, is_new_rate)
    elif rate := _flag_rate(evaluation, summary):
        assumptions = evaluation.setup.volume
        cases = assumptions.cases if assumptions else now.rows
        yield kinds.FLAGS_ONLY(model, period=summary.period, cases=cases, flagged=rate.times(cases))
    if now.outcomes == "pending" and not now.scores_alike and (recall := now.implied.get("recall")) is not None:
        yield kinds.IMPLIED(model, period=summary.period, recall=recall, tested=summary.implied_tested)
    if now.outcomes == "pending" and summary.implied_untracked:
        yield kinds.IMPLIED_WITHHELD(model, metrics=summary.implied_untracked, tested=summary.implied_tested)


def _flag_rate(evaluation: Evaluation, summary: Monitoring) -> Estimate | None:
    """The reported period's, which needs no outcomes. That of a sample or of broken scoring is not that of real use."""
    if summary.is_sampled or evaluation.periods[summary.period].scores_alike:
        return None
    rates = (check.estimate for check in summary.signals if check.metric == "flag_rate" and check.is_overall)
    return next((rate for rate in rates if rate.value is not None), None)


def _at_volume(evaluation: Evaluation) -> Conclusion | None:
    return next((one for one in volume.conclude(evaluation) if one.kind in _AT_VOLUME), None)


def workload_as_shown(evaluation: Evaluation, period: str | None) -> int | None:
    """Rounded as page one's counts are, if those are of the same cases. A day's workload is its actual count."""
    summary, result = evaluation.monitoring, evaluation.judged.models.get(evaluation.reviewed)
    if not (summary and result and period) or period != summary.judged or summary.unit == "day":
        return None
    at_volume = _at_volume(evaluation) if result.rows == evaluation.periods[period].rows else None
    return at_volume.figures["flagged"] if at_volume else None


def _counts(evaluation: Evaluation, summary: Monitoring, judged: Period, is_new_rate: bool) -> Iterator[Conclusion]:
    model, result = evaluation.reviewed, evaluation.result
    figures: dict[str, Figure] = {
        "period": summary.judged,
        "rows": result.rows,
        "all_known": result.rows == judged.rows,
    }
    if result.matrix:
        yield kinds.CLASS_COUNTS(model, accuracy=result.metrics["accuracy"], **figures)
    elif not evaluation.setup.has_cutoff and result.positives is not None:
        yield from rating.of_result(result, model, evaluation.setup)
    elif at_volume := _at_volume(evaluation):
        latest = list(_latest_workload(evaluation, summary, at_volume))
        baseline = _baseline_counts(judged, at_volume) if is_new_rate or latest else None
        compared = {"baseline": baseline, "compared_with": judged.compared_with}
        yield kinds.AT_VOLUME(model, period=summary.judged, **compared, **at_volume.figures)
        yield from latest
    elif result.confusion and not evaluation.setup.columns.get("weight") and not result.corrected:
        counts = result.confusion
        yield kinds.COUNTS(
            model, flagged=counts.tp + counts.fp, caught=counts.tp, positives=result.positives, **figures
        )
    elif result.confusion and result.metrics["recall"].value is not None:
        yield kinds.SHARES(
            model, flag_rate=result.at_stated_rate("flag_rate"), recall=result.metrics["recall"], **figures
        )


def _baseline_counts(judged: Period, at_volume: Conclusion) -> dict[str, int] | None:
    """What the baseline's rates come to at the same volume, rounded as the judged period's counts are."""
    cost = judged.cost
    if judged.in_baseline or cost is None:
        return None
    positives, tp, fp = cost.baseline_positives, cost.baseline_caught, cost.baseline_false_flags
    if positives is None or tp is None or fp is None:
        return None
    exact = {"flagged": tp + fp, "tp": tp, "fp": fp, "fn": positives - tp}
    projection = {key: {"value": count} for key, count in exact.items()}
    volume_figures = {"cases": at_volume.figures["cases"], "capacity": None}
    counts = whole_counts(projection | volume_figures, at_volume.figures["digits"])
    return {key: counts[key] for key in exact}


def _latest_workload(evaluation: Evaluation, summary: Monitoring, at_volume: Conclusion) -> Iterator[Conclusion]:
    """The judged period's counts would mislead a plan if the workload has since moved far from them."""
    rate = _flag_rate(evaluation, summary)
    if summary.judged == summary.period or rate is None:
        return
    flagged, flagged_when_judged = rate.times(at_volume.figures["cases"]), at_volume.figures["flagged"]
    rose = flagged.above(flagged_when_judged * MOVED_WORKLOAD)
    if not rose and not flagged.below(flagged_when_judged / MOVED_WORKLOAD):
        return
    yield kinds.LATEST_WORKLOAD(evaluation.reviewed, period=summary.period, flagged=flagged, rose=rose)


def _gains(evaluation: Evaluation, judged: Period, is_new_rate: bool) -> Iterator[Conclusion]:
    model, result = evaluation.reviewed, evaluation.result
    if not evaluation.setup.has_cutoff:
        if result.verdict in ("useful", "perfect"):
            yield kinds.PAIRS(model, auc=result.metrics["auc"])
        return
    if result.verdict == "not_assessable":
        return
    before = judged.cost.baseline_gain if judged.cost and is_new_rate else None
    for gain in (gain for rules in (decisions, classes, value) for gain in rules.conclude(evaluation)):
        if gain.kind in _WORTH:
            yield _WORTH[gain.kind](model, baseline_gain=before, compared_with=judged.compared_with, **gain.figures)
        elif gain.kind in _RETOLD:
            yield _RETOLD[gain.kind](model, **gain.figures)
        elif gain.kind in _KEPT:
            yield replace(gain, level="info")


def _is_clear(change: Estimate | None) -> bool:
    return change is not None and (change.above(0) or change.below(0))


def _cost(evaluation: Evaluation, cost: Cost, judged: Period, is_new_rate: bool) -> Iterator[Conclusion]:
    model = evaluation.reviewed
    if is_new_rate and cost.positives is not None and cost.baseline_positives is not None:
        # Rounded as the counts beside it are, so that those caught and missed add up to it.
        at_volume = _at_volume(evaluation)
        positives = at_volume.figures["tp"] + at_volume.figures["fn"] if at_volume else round(cost.positives)
        baseline = _baseline_counts(judged, at_volume) if at_volume else None
        before = rough_count(cost.baseline_positives)
        before = baseline["tp"] + baseline["fn"] if baseline else before
        yield kinds.VOLUME_CHANGED(
            model, compared_with=judged.compared_with, positives=positives, baseline_positives=before
        )
        return
    has_moved = any(check.status in ("fail", "warn") for check in judged.signals if check.kind == "performance")
    has_risen = has_improved(headline_check(judged), 0)
    if not any(map(_is_clear, (cost.extra_missed, cost.extra_false_flags, cost.value_change))):
        if not has_moved:
            yield kinds.MISTAKES_AS_BEFORE(model, compared_with=judged.compared_with)
    elif has_moved or has_risen or _is_clear(cost.value_change):
        change = cost.value_change
        yield kinds.MISTAKES_CHANGED(
            model,
            compared_with=judged.compared_with,
            missed=cost.extra_missed,
            false_flags=cost.extra_false_flags,
            loss=change.times(-1) if change and change.below(0) else None,
            gain=change if change and change.above(0) else None,
        )
