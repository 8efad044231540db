"""Conclusions on a monitored period: its alerts by cause, what build's rules find in it, and what to do."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.conclusions import classes, criteria, data, decisions, fairness, findings, grades, ranking, value, volume
from reportgen.conclusions import monitoring_course as course
from reportgen.conclusions import monitoring_effects as effects
from reportgen.conclusions import monitoring_kinds as kinds
from reportgen.conclusions import monitoring_performance as performance
from reportgen.conclusions import monitoring_quiet as quiet
from reportgen.conclusions import monitoring_remarks as remarks
from reportgen.conclusions import monitoring_use as use
from reportgen.conclusions.kinds import WORRYING, Figure, Kind
from reportgen.conclusions.monitoring_causes import Story, has_risen, size_of_change, stories_of, with_later_alerts
from reportgen.results.checks import Check
from reportgen.results.conclusions import Conclusion
from reportgen.results.evaluation import Evaluation
from reportgen.results.periods import Monitoring, Period
from reportgen.results.serialization import plain

CATALOGUE = kinds.CATALOGUE

_MOST_NAMED = 2
_SHARED_RULES = (ranking, decisions, classes, value, volume, fairness, grades)
# Scores with two values are no news in any one period, and monitoring has its own checks on the workload.
_NOT_SHARED = {ranking.TWO_VALUES.name, volume.OVER_CAPACITY.name}
_TOLD_BY = {
    ranking.TOO_GOOD.name: kinds.LEAK,
    ranking.BACKWARDS_RANKING.name: kinds.REVERSED,
    ranking.CONSTANT.name: kinds.SCORES_ALIKE,
    fairness.IMPACT.name: kinds.IMPACT_FELL,
}
_STEPS: dict[Kind, tuple[Kind, ...]] = {
    kinds.CHECK_DELIVERY: (kinds.NO_DATA, kinds.STOPS_EARLY, kinds.JUDGED_DATA_MISSING, kinds.CASES_CHANGED),
    kinds.CHECK_OUTCOMES: (
        kinds.OUTCOMES_MISSING,
        kinds.MANY_OUTCOMES_MISSING,
        kinds.OUTCOMES_ALIKE,
        kinds.NO_BASELINE,
    ),
    kinds.CHECK_SCORING: (kinds.SCORES_ALIKE, kinds.REVERSED, kinds.OTHER_ANSWERS_ROSE, data.RANKED_CODE),
    kinds.CHECK_LEAK: (kinds.LEAK, ranking.TOO_GOOD),
    kinds.CHECK_BLANKS: (kinds.BLANKS_ROSE,),
    kinds.RETRAIN: (kinds.RANKING_FELL, kinds.DECISIONS_FELL, kinds.RANKING_SAGGED),
    kinds.ASK_ABOUT_MIX: (kinds.MIX_CHANGED,),
    kinds.ASK_IF_SEASONAL: (kinds.RATE_FELL, kinds.RATE_ROSE, kinds.CLASS_SHARE_CHANGED),
    kinds.ASK_IF_REAL: (kinds.INPUTS_MOVED_RATE,),
    kinds.CHECK_INPUTS: (kinds.INPUTS_SHIFTED,),
    kinds.RECALIBRATE: (kinds.DRIFTED_LOW, kinds.DRIFTED_HIGH, grades.FAR_TOO_LOW),
    kinds.LOOK_AT_EARLY: (kinds.EARLY_RANKING_FELL, kinds.EARLY_RATE_CHANGED),
    kinds.LOOK_AT_LEVELS: (kinds.LEVELS_FELL,),
    kinds.LOOK_AT_CLASS: (kinds.CLASS_RECALL_FELL,),
    kinds.REVIEW_FAIRNESS: (kinds.IMPACT_FELL,),
    kinds.FIND_SHIFT: (kinds.FLAG_RATE_CHANGED, kinds.SCORES_SHIFTED, kinds.ANSWERS_SHIFTED),
    kinds.REVIEW_DECISIONS: (kinds.RECALL_FELL, kinds.PRECISION_FELL, kinds.DECISIONS_SAGGED, kinds.VALUE_FELL),
    kinds.MEET_CAPACITY: (kinds.WORKLOAD_OVER,),
    kinds.CHECK_RESTATEMENT: (kinds.RESTATED_WORSE,),
    kinds.TELL_APPROVER: (criteria.NOT_MET,),
    kinds.CLOSE_FINDINGS: (findings.CRITICAL,),
}
_STEP_FOR = {cause.name: step for step, causes in _STEPS.items() for cause in causes}
_STEP_FOR_TOPIC = {"fairness": kinds.REVIEW_GROUPS, "findings": kinds.CLOSE_FINDINGS}
_CALLS_FOR_CHANGE = {
    *(kinds.RETRAIN, kinds.RETRAIN_SAME_SCORES, kinds.RETRAIN_MOVED_SCORES, kinds.RECALIBRATE),
    *(kinds.REVIEW_DECISIONS, kinds.REVIEW_USE, kinds.MEET_CAPACITY),
}
_CAN_WAIT = {kind.name for kind in (*CATALOGUE.kinds, criteria.AMBER, ranking.NOT_SHOWN_TO_BEAT_CHANCE)}


def conclude(evaluation: Evaluation) -> Iterator[Conclusion]:
    summary = evaluation.monitoring
    assert summary
    stories = stories_in(evaluation)
    alerts = [_told(evaluation, story) for story in stories]
    explanation = quiet.explanation(evaluation, stories)
    if explanation and explanation.kind == kinds.RATE_EXPLAINS_RESULTS.name:
        alerts = [quiet.without_recall(alert) for alert in alerts]
    conclusions = [
        *_missing_data(evaluation, summary),
        *alerts,
        *([explanation] if explanation else []),
        *course.on_return_to_normal(evaluation, alerts),
        *_shared(evaluation, summary, stories),
        *remarks.on_accepted(evaluation, summary),
        *remarks.on_restated(evaluation, summary),
        *remarks.on_days_over(evaluation, summary),
        *remarks.on_early(evaluation, summary),
    ]
    if account := evaluation.judged.account:
        codes = account.score_codes.items()
        conclusions += [data.RANKED_CODE(model, code=code.value, cases=code.cases) for model, code in codes]
    conclusions += remarks.on_criteria(evaluation, summary)
    if not performance.is_in_doubt(stories):
        conclusions += remarks.on_watched(evaluation, summary, has_alerts=bool(stories))
        conclusions += remarks.on_standing_figures(evaluation, summary)
    has_worries = any(conclusion.level in WORRYING for conclusion in conclusions)
    conclusions += [
        *performance.still_working(evaluation, stories, has_worries),
        *effects.conclude(evaluation, stories),
    ]
    yield from conclusions
    with_findings = [*findings.conclude(evaluation), *conclusions]
    yield from use.conclude(evaluation, with_findings)
    yield from _steps(evaluation, with_findings)


def _alerts(period: Period, *of_kinds: str) -> list[Check]:
    return [check for check in period.signals if check.status == "fail" and check.kind in of_kinds]


def stories_in(evaluation: Evaluation) -> list[Story]:
    """Performance is explained by the cases of its own period, which may be earlier than the reported one."""
    summary = evaluation.monitoring
    assert summary
    periods, name, judged = evaluation.periods, summary.period, summary.judged
    with_outcomes = ("performance", "segment", "class")
    alerts, stories = _alerts(periods[name], "stability", *with_outcomes), []
    if judged and judged != name:
        earlier = stories_of(judged, periods[judged], _alerts(periods[judged], "stability", *with_outcomes))
        # The reported period has its own story of any other shift.
        stories = [
            story
            for story in earlier
            if any(check.kind in with_outcomes for check in (*story.checks, *filter(None, [story.rate])))
        ]
        alerts = with_later_alerts(stories, name, alerts)
    stories += stories_of(name, periods[name], alerts)
    for column, period in summary.early.items():
        early = [check for check in _alerts(periods[period], "early") if check.subject == column]
        stories += stories_of(period, replace(periods[period], data="present", scores_alike=False), early)
    return stories


def _missing_data(evaluation: Evaluation, summary: Monitoring) -> Iterator[Conclusion]:
    model, judged = evaluation.reviewed, evaluation.periods.get(summary.judged or "")
    if evaluation.periods[summary.period].data == "missing":
        yield kinds.NO_DATA(model, period=summary.period)
    if judged and judged.outcomes == "missing" and judged.rows:
        yield kinds.OUTCOMES_MISSING(model, period=summary.judged, rows=judged.rows)
    elif judged and judged.outcomes == "missing" and summary.judged != summary.period:
        yield kinds.JUDGED_DATA_MISSING(model, period=summary.judged)


def _told(evaluation: Evaluation, story: Story) -> Conclusion:
    assert evaluation.monitoring
    period, names = evaluation.periods[story.period], list(evaluation.periods)
    symptoms = [{"period": name, "check": plain(check)} for name, check in story.symptoms]
    figures: dict[str, Figure] = {"period": story.period, "compared_with": period.compared_with, "symptoms": symptoms}
    figures |= {
        "named": _named_symptoms(story, evaluation.monitoring.is_sampled),
        "last_day": period.last_day,
        "rows": period.rows,
        "mix": None,
    }
    if not story.signs:
        return story.kind(evaluation.reviewed, **figures)
    signs = (
        sorted(story.signs, key=size_of_change, reverse=True)
        if story.signs[0].subject or story.signs[0].level
        else story.signs
    )
    sign, subject = signs[0], signs[0].subject or signs[0].level
    periods_since = names.index(story.period) - names.index(sign.since) + 1 if sign.since in names else 0
    figures |= {"check": plain(sign), "others": plain(signs[1:]), "rose": has_risen(sign)}
    figures |= {"unbroken": periods_since == sign.streak, "move": remarks.move_of(evaluation, story.period, sign)}
    figures |= {"rate": plain(story.rate), "rate_rose": story.rate is not None and has_risen(story.rate)}
    figures["rate_lasted"] = course.periods_off(evaluation, story.period, story.rate) if story.rate else 0
    figures["flag_rate"] = next(
        (check for check in plain(figures["named"]) if check["metric"] == "flag_rate" and not check["level"]), None
    )
    figures["flagged"] = effects.workload_as_shown(evaluation, story.period)
    figures["where"] = _levels_at_fault(story, period)
    figures |= course.in_reported_period(evaluation, story)
    if figures["ended"] and story.rate:
        # The flag rate has moved on since, and page one gives the latest.
        figures["named"] = [check for check in plain(figures["named"]) if check["metric"] != "flag_rate"]
    if story.mix and story.explained:
        change = story.mix
        shares = {"baseline": change.baseline, "current": change.current, "share": change.explains[story.explained]}
        figures["mix"] = {"column": change.column, "level": change.level, "metric": story.explained, **shares}
        subject = change.column if story.kind is kinds.MIX_CHANGED else subject
    return story.kind(evaluation.reviewed, subject, **figures)


def _levels_at_fault(story: Story, period: Period) -> Figure:
    """If performance fell in only some levels of a column, those."""
    fallen = [check for _, check in story.symptoms if check.kind == "segment"]
    for column in dict.fromkeys(check.subject for check in fallen):
        levels = [check.level for check in fallen if check.subject == column]
        others = [
            check
            for check in period.signals
            if (check.kind, check.subject) == ("segment", column) and check.level not in levels
        ]
        if others and all((check.estimate.value or 0) >= (check.min or 0) for check in others):
            return {"column": column, "levels": levels}
    return None


def _named_symptoms(story: Story, is_sampled: bool) -> list[Figure]:
    """The few that a sentence has room for, with one for each figure. A sample's flag rate is not that of real use."""
    unnamed = ("ks", "value", "flag_rate") if is_sampled else ("ks", "value")
    named: dict[tuple[str, str | None], Check] = {}
    told = [(check.metric, check.subject) for check in (*story.signs, story.rate) if check]
    for check in (*(check for name, check in story.symptoms if name == story.period), *story.watched):
        if check.metric not in unnamed and check.segment is None and (check.metric, check.subject) not in told:
            named.setdefault((check.metric, check.subject), check)
    in_order = sorted(named.values(), key=lambda check: check.metric not in ("flag_rate", "recall"))
    return [plain(check) for check in in_order[:_MOST_NAMED]]


def _shared(evaluation: Evaluation, summary: Monitoring, stories: list[Story]) -> Iterator[Conclusion]:
    """The worries that `build` would have with the judged period, whatever the baseline was like."""
    result, judged = evaluation.judged.models.get(evaluation.reviewed), evaluation.periods.get(summary.judged or "")
    if not (result and judged) or result.verdict in ("too_few", "not_assessable"):
        return
    told = {story.kind for story in stories}
    if kinds.MANY_OUTCOMES_MISSING in told:
        return
    headline = performance.headline_check(judged)
    was_as_good = headline is not None and (headline.baseline or 0) >= kinds.LEAK_FROM
    for conclusion in (conclusion for rules in _SHARED_RULES for conclusion in rules.conclude(evaluation)):
        is_wanted = conclusion.level in WORRYING or conclusion.kind == grades.SCALE.name
        if not is_wanted or conclusion.model != evaluation.reviewed:
            continue
        if conclusion.kind in _NOT_SHARED or _TOLD_BY.get(conclusion.kind) in told:
            continue
        # Neither is news: one is the period's size, and the other was so when the baseline was chosen.
        is_standing = conclusion.kind == ranking.TOO_GOOD.name and was_as_good
        is_mild = is_standing or conclusion.kind == ranking.NOT_SHOWN_TO_BEAT_CHANCE.name
        yield replace(conclusion, level="caution") if is_mild else conclusion


def _steps(evaluation: Evaluation, conclusions: list[Conclusion]) -> Iterator[Conclusion]:
    """One for each thing that needs attention."""
    model, given = evaluation.reviewed, set()
    causes = [one for one in conclusions if one.level == "serious" or one.kind == kinds.NO_BASELINE.name]
    steps = [_step_for(evaluation, cause) for cause in causes]
    for conclusion, step in zip(causes, steps, strict=True):
        # "Leave it unchanged" would contradict a call for change.
        is_overruled = step is kinds.CONFIRM_OVER and not _CALLS_FOR_CHANGE.isdisjoint(steps)
        if step not in given and not is_overruled:
            given.add(step)
            about = {key: conclusion.figures.get(key) for key in ("period", "check", "others")}
            yield step(model, conclusion.subject, **about)
    near_capacity = [one for one in conclusions if one.kind == kinds.WORKLOAD_NEAR.name]
    if near_capacity and kinds.MEET_CAPACITY not in given:
        yield kinds.WATCH_WORKLOAD(model, **near_capacity[0].figures)
    if given or findings.is_refusal(evaluation.authored.opinion):
        return
    levels = {conclusion.level for conclusion in conclusions}
    # A change that is only watched can wait for the next report, but a standing fault will not go away.
    standing = [one.topic for one in conclusions if one.level == "caution" and one.kind not in _CAN_WAIT]
    if standing:
        yield _STEP_FOR_TOPIC.get(standing[0], kinds.LOOK_INTO_CAUTIONS)(model)
    elif "caution" in levels:
        yield kinds.KEEP_WATCHING(model)
    elif "good" in levels and "unknown" not in levels:
        yield kinds.NO_ACTION(model)


def _step_for(evaluation: Evaluation, cause: Conclusion) -> Kind:
    step, figures = _STEP_FOR.get(cause.kind, kinds.REVIEW_USE), cause.figures
    if step is kinds.RETRAIN:
        return _why_retrain(evaluation.periods[figures["period"]])
    if cause.kind == kinds.CASES_CHANGED.name and figures["rose"]:
        return kinds.CHECK_EXTRA_ROWS
    if step is kinds.ASK_IF_REAL and figures["ended"]:
        return kinds.CONFIRM_OVER
    if step in (kinds.ASK_IF_SEASONAL, kinds.ASK_IF_REAL) and figures["compared_with"]:
        return kinds.ASK_WHY_NOT_SEASONAL
    return step


def _why_retrain(period: Period) -> Kind:
    """Where to look depends on whether the scores moved in the period in which performance fell."""
    statuses = {check.metric: check.status for check in period.signals if check.is_overall}
    if statuses.get("psi", "not_assessable") == "not_assessable":
        return kinds.RETRAIN
    are_steady = statuses["psi"] == "pass" and statuses.get("flag_rate") not in ("fail", "warn")
    return kinds.RETRAIN_SAME_SCORES if are_steady else kinds.RETRAIN_MOVED_SCORES
