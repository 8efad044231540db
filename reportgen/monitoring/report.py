"""What a report says of one period: its own stability, beside the performance of the latest period with outcomes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

from reportgen.conclusions.checks import unassessed
from reportgen.conclusions.ranked import KINDS, concluded
from reportgen.core.cases import Account
from reportgen.data import period_of
from reportgen.evaluation.setup import models_of
from reportgen.monitoring import calendar, criteria
from reportgen.monitoring.back_test import BackTest, back_test
from reportgen.monitoring.trend import Trend
from reportgen.results.checks import WORST_FIRST, Check
from reportgen.results.conclusions import Conclusion
from reportgen.results.datasets import DatasetResult
from reportgen.results.evaluation import Evaluation
from reportgen.results.history import Baseline
from reportgen.results.periods import Change, Monitoring, Period


@dataclass(frozen=True)
class Report:
    trend: Trend
    common: dict[str, Any]
    """The Evaluation's fields that need no data."""

    def evaluation(self, not_read_again: list[str], account: Account | None) -> Evaluation:
        name, settings = self.trend.reported, self.trend.settings
        own_version = self._of_version(name)
        judged = next((other for other in reversed(own_version) if self.periods[other].outcomes != "pending"), None)
        early = {}
        for outcome in settings.early:
            due = [other for other in own_version if calendar.is_mature(other, name, outcome.delay)]
            if with_rows := [other for other in due if self.periods[other].rows]:
                early[outcome.column] = with_rows[-1]
        summary = self._summary(self.periods, name, judged, early)
        summary = replace(summary, not_read_again=not_read_again, changes=list(self._changes()))
        return concluded(self._with_summary(self.periods, summary, account))

    @cached_property
    def periods(self) -> dict[str, Period]:
        """Each with the status that a report on its own cases alone would have."""
        periods: dict[str, Period] = {}
        unreviewed = replace(self.common["authored"], findings=[], opinion=None)
        for name, period in self.trend.periods.items():
            implied = {key: value for key, value in period.implied.items() if key in self._back_test.tracked}
            periods[name] = replace(period, implied=implied)
            early = {check.subject: name for check in period.signals if check.kind == "early" and check.subject}
            summary = self._summary(periods, name, None if period.outcomes == "pending" else name, early)
            if period.outcomes == "pending":
                summary = replace(summary, criteria=period.checks)
            alone = concluded(replace(self._with_summary(periods, summary, None), authored=unreviewed))
            reason = next((conclusion for conclusion in alone.conclusions if KINDS[conclusion.kind].leads), None)
            periods[name] = replace(
                periods[name], status=alone.status or "not_assessable", reason=reason and _brief(reason)
            )
        return periods

    @cached_property
    def _back_test(self) -> BackTest:
        trend = self.trend
        judged = [name for name in self._of_version(trend.reported) if trend.periods[name].models]
        return back_test([trend.history.periods[name] for name in judged], trend.settings.material)

    def _baseline(self, name: str) -> Baseline:
        return self.trend.history.baselines[self.trend.periods[name].regime - 1]

    def _of_version(self, name: str) -> list[str]:
        """The periods up to this one that the same version of the model scored."""
        model = self._baseline(name).model
        return [other for other in self.trend.periods if other <= name and self._baseline(other).model == model]

    def _summary(self, periods: dict[str, Period], name: str, judged: str | None, early: dict[str, str]) -> Monitoring:
        settings, baseline, now = self.trend.settings, self._baseline(name), periods[name]
        performance = periods[judged] if judged else None
        signals = (
            [check for check in performance.signals if check.kind not in ("stability", "early")] if performance else []
        )
        for column, period in early.items():
            signals += [check for check in periods[period].signals if (check.kind, check.subject) == ("early", column)]
        signals += [check for check in now.signals if check.kind == "stability"]
        spreads = self.trend.spreads.get(name, {})
        return Monitoring(
            period=name,
            unit=settings.period,
            verdict="unknown",
            judged=judged,
            outcome_delay=settings.outcome_delay,
            baseline_kind=baseline.kind,
            baseline_dataset=baseline.dataset,
            baseline_periods=baseline.periods,
            baseline_rows=baseline.rows,
            signals=sorted(signals, key=lambda check: (WORST_FIRST.index(check.status), check.kind == "segment")),
            criteria=self._criteria(now, performance),
            scores=spreads.get(None),
            features={column: spread for column, spread in spreads.items() if column},
            cost=performance.cost if performance else None,
            changes=[],
            material=settings.material.model_dump(),
            early=early,
            first_outcomes=None if judged else self._first_outcomes(name),
            is_sampled=baseline.is_sampled,
            implied_tested=self._back_test.periods,
            implied_largest_errors=self._back_test.largest_errors,
            implied_untracked=self._back_test.untracked if self.trend.periods[name].implied else [],
        )

    def _first_outcomes(self, name: str) -> str | None:
        """If this period's version is new and has no outcomes, the period by whose end its first are due."""
        settings, own = self.trend.settings, self._of_version(name)
        first = own[0]
        if first == next(iter(self.trend.periods)) or any(self.trend.periods[other].models for other in own):
            return None
        return period_of(calendar.due_on(first, settings.outcome_delay), settings.period)

    def _criteria(self, now: Period, judged: Period | None) -> list[Check]:
        config = self.trend.config
        checks = [check for check in judged.checks if check.needs_outcomes] if judged else []
        latest = judged if judged and now.data == "closed" else now
        checks += [check for check in latest.checks if not check.needs_outcomes]
        covered = {(check.metric, check.model) for check in checks}
        reason = "no outcomes are in yet" if now.rows else "there is no data"
        return checks + [
            unassessed(config, criterion, reason)
            for criterion in criteria.applicable(config)
            if (criterion.metric, criterion.model or config.reviewed) not in covered
        ]

    def _with_summary(self, periods: dict[str, Period], summary: Monitoring, account: Account | None) -> Evaluation:
        config, baseline = self.trend.config, self._baseline(summary.period)
        models = periods[summary.judged].models if summary.judged else {}
        result = next(iter(models.values()), None)
        if result and config.reviewed not in models:
            models = {config.reviewed: result}
        rows, positives = (result.rows, result.positives) if result else (0, None)
        datasets = {config.judged: DatasetResult(rows, positives, models, account=account)}
        if baseline.dataset and baseline.results:
            datasets[baseline.dataset] = replace(baseline.results, account=baseline.account)
        return Evaluation(
            **self.common,
            status=None,
            needs_attention=False,
            checks=summary.criteria + summary.signals,
            models=models_of(config, baseline.choices),
            datasets=datasets,
            periods=periods,
            monitoring=summary,
        )

    def _changes(self) -> Iterator[Change]:
        for before, name in pairwise(self.trend.periods):
            old, new = self._baseline(before).identity, self._baseline(name).identity
            for what in (what for what in new if what != "reading" and old.get(what) != new[what]):
                yield Change(name, what, old.get(what), new[what])


def _brief(reason: Conclusion) -> Conclusion:
    """Without the figures that only its full wording needs."""
    return replace(
        reason,
        figures={key: value for key, value in reason.figures.items() if key not in ("symptoms", "named", "move")},
    )
