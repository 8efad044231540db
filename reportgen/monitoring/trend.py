"""Each period's checks, as the history stood at the end of one period."""

import statistics
from dataclasses import replace
from datetime import date

from reportgen.conclusions.monitoring_performance import has_improved
from reportgen.config import Config
from reportgen.config.monitor import Monitor
from reportgen.core.estimate import exact
from reportgen.monitoring import calendar, criteria, effects, figures
from reportgen.monitoring.accepting import with_acceptances
from reportgen.monitoring.figures import Figures
from reportgen.monitoring.reference import Reference, cases_per_day, reference_for
from reportgen.monitoring.signals import VALUE, Comparison, settled
from reportgen.monitoring.streaks import Streaks
from reportgen.results.bands import Spread
from reportgen.results.checks import Check
from reportgen.results.history import Baseline, History, Record
from reportgen.results.periods import Cost, Period

MOST_SHOWN = 400
_RECENT = 6
_STALE_AFTER = {"week": 3}
_LEAST_STAKE = 0.25
"""A model may be worth next to nothing, so its stake is taken as at least this share of what its catches bring."""


class Trend:
    """Periods have their checks but no status yet, since that follows from the conclusions on them."""

    def __init__(self, config: Config, settings: Monitor, history: History, reported: str, regime: int) -> None:
        """`regime` is the baseline that the config asks for."""
        self.config, self.settings, self.history, self.reported = config, settings, history, reported
        self.periods: dict[str, Period] = {}
        self.spreads: dict[str, dict[str | None, Spread]] = {}
        self._regime, self._reading = regime, config.flag_is or "benefit"
        self._streaks = Streaks()
        self._judged: dict[tuple[str, ...], list[Figures]] = {}
        notes = {calendar.named(name, settings.period): note for name, note in settings.notes.items()}
        first = calendar.span(min([reported, *history.periods]))[0]
        for name in calendar.between(first, calendar.span(reported)[1], settings.period)[-MOST_SHOWN:]:
            period = self._recorded(name) if name in history.periods else self._absent(name)
            version = history.baselines[period.regime - 1].version
            self.periods[name] = replace(period, note=notes.get(name), version=version)

    def _is_due(self, name: str, delay: str | None) -> bool:
        return calendar.is_mature(name, self.reported, delay) and self.config.outcome is not None

    def _absent(self, name: str) -> Period:
        earlier = [record.regime for other, record in self.history.periods.items() if other < name]
        regime = earlier[-1] if earlier and name < max(self.history.periods) else self._regime
        if not calendar.open_days(name, self.settings.season.closed):
            return Period("not_assessable", 0, "closed", "pending", False, regime=regime)
        is_due = self._is_due(name, self.settings.outcome_delay)
        return Period("not_assessable", 0, "missing", "missing" if is_due else "pending", False, regime=regime)

    def _recorded(self, name: str) -> Period:
        record = self.history.periods[name]
        baseline = self.history.baseline_of(record)
        # The outcomes of a version that has been replaced may never be read.
        is_retired = record.results is None and baseline.model != self.history.baselines[self._regime - 1].model
        is_due = self._is_due(name, self.settings.outcome_delay) and not is_retired
        is_judged = is_due and record.results is not None and record.known_outcomes > 0
        reference = reference_for(name, self.history, self.settings, self._reading)
        self.spreads[name] = {column: shift.spread for column, shift in reference.shifts.items()}
        result = record.result if is_judged else None
        cost = (
            effects.cost(result, reference.metrics, self.config.volume.cases if self.config.volume else None)
            if result
            else None
        )
        signals = self._signals(name, record, reference, is_judged, cost)
        checks = criteria.period_checks(self.config, record, baseline, is_judged)
        had_spread = baseline.scores is not None and max(baseline.scores.shares) < 1
        return Period(
            status="not_assessable",
            rows=record.rows,
            data="stale" if self._stops_early(name) else "present",
            outcomes="mature" if is_judged else "missing" if is_due else "pending",
            in_baseline=name in baseline.periods and baseline.kind == "range",
            models=record.results.models if is_judged and record.results else {},
            last_day=record.last_day,
            known_outcomes=record.known_outcomes if is_due else 0,
            signals=self._in_context(signals, name, baseline),
            checks=self._in_context(checks, name, baseline),
            implied={} if is_judged else record.implied,
            expected=record.implied if is_judged else {},
            restated=record.restated_from is not None,
            restated_from=record.restated_from,
            restated_in=record.restated_in,
            regime=record.regime,
            compared_with=reference.period,
            cost=cost,
            mix=effects.mix_changes(record, result, reference.mix, reference.result),
            days_over=record.days_over,
            is_retired=is_retired,
            scores_alike=had_spread and record.scored.distinct_scores == 1,
        )

    def _in_context(self, checks: list[Check], name: str, baseline: Baseline) -> list[Check]:
        outcome = self.config.outcome.column if self.config.outcome else None
        checks = with_acceptances(checks, name, self.settings.accepted, outcome)
        return self._streaks.counted(checks, name, baseline)

    def _signals(
        self, name: str, record: Record, reference: Reference, is_judged: bool, cost: Cost | None
    ) -> list[Check]:
        """Performance, early outcomes and stability are each a family of tests."""
        baseline = self.history.baseline_of(record)
        is_seasonal = reference.period is not None
        # The baseline's early outcomes may come in after one of its own periods has been reported.
        usual = {
            key: figure
            for key, figure in reference.figures.items()
            if key.kind != "early" or name not in baseline.periods
        }
        comparison = Comparison(self.config.reviewed, self.settings.material, record, baseline, usual, is_seasonal)
        due = {early.column for early in self.settings.early if self._is_due(name, early.delay)}
        known = replace(record, early={column: early for column, early in record.early.items() if column in due})
        measured = figures.of_period(known, is_judged, self._reading)
        checks = [*comparison.checks(measured), *self._at_volume(comparison, is_judged, cost)]
        checks += [comparison.psi(shift, column) for column, shift in reference.shifts.items()]
        if reference.cases_per_day and calendar.open_days(name, self.settings.season.closed):
            days = record.rows / cases_per_day(name, self.history, self.settings)
            checks.append(comparison.volume(days, reference.cases_per_day))
        families = (("performance", "segment", "class"), ("early",), ("stability",))
        checks = [check for kinds in families for check in settled([one for one in checks if one.kind in kinds])]
        if is_judged and has_improved(checks[0], self.settings.material.auc):
            checks = [_sharpened(check) for check in checks]
        if name in baseline.periods:
            checks = [_untested(check) if _rests_on(check, baseline) else check for check in checks]
        if is_judged and not is_seasonal and (name not in baseline.periods or baseline.kind == "figures"):
            earlier = self._judged.setdefault((baseline.model, baseline.identity["cutoff"]), [])
            checks += comparison.lasting(checks, earlier)
            earlier.append(measured)
        return checks

    def _at_volume(self, comparison: Comparison, is_judged: bool, cost: Cost | None) -> list[Check]:
        volume, record, checks = self.config.volume, comparison.record, []
        projection = record.result.volume if is_judged and record.result else None
        if cost and cost.value_change and projection and projection.gain and projection.gain.value is not None:
            as_before = projection.gain.value - (cost.value_change.value or 0)
            from_catches = (projection.tp.value or 0) * (projection.gain_per_positive or 0)
            stake = max(abs(as_before), _LEAST_STAKE * abs(from_catches))
            limits = (-stake * self.settings.material.value, None)
            checks.append(comparison.check(VALUE, cost.value_change, exact(0), limits))
        if not (volume and volume.capacity):
            return checks
        if comparison.baseline.is_sampled:
            return checks + ([comparison.workload(projection.flagged, volume.capacity, True)] if projection else [])
        flagged = record.scored.at_stated_rate("flag_rate").times(volume.cases)
        if self.settings.period == "day" and record.days_over and flagged.value:
            flagged = flagged.times(record.days_over.busiest / flagged.value)
        return [*checks, comparison.workload(flagged, volume.capacity, False)]

    def _stops_early(self, name: str) -> bool:
        earlier = [other for other in self.history.periods if other < name][-_RECENT:]
        allowed = self.settings.stale_after
        if allowed is None:
            allowed = _STALE_AFTER.get(self.settings.period, 7)
        usual = statistics.median(map(self._days_short, earlier)) if earlier else None
        return usual is not None and self._days_short(name) > usual + allowed

    def _days_short(self, name: str) -> int:
        last = date.fromisoformat(self.history.periods[name].last_day)
        return sum(day > last for day in calendar.open_days(name, self.settings.season.closed))


def _rests_on(check: Check, baseline: Baseline) -> bool:
    """Whether the check's baseline was measured on the baseline's periods, and not typed or given."""
    if check.metric == "flagged":
        return False
    typed = baseline.figures.get(check.metric)
    is_typed = typed is not None and typed.low == typed.high and check.level is None and check.kind != "early"
    return baseline.kind == "range" or (check.kind in ("stability", "early") and not is_typed)


def _sharpened(check: Check) -> Check:
    """Scores that sort better spread out more, which is no cause for alarm."""
    return (
        replace(check, status="warn") if (check.metric, check.subject, check.status) == ("psi", None, "fail") else check
    )


def _untested(check: Check) -> Check:
    """A period cannot be tested against a baseline that holds it."""
    return replace(check, status="not_assessable", p_value=None)
