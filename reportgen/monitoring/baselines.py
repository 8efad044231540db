"""Making the baseline, and knowing when the config asks for another."""

import statistics
from dataclasses import replace
from datetime import timedelta

from reportgen.analysis import spread
from reportgen.analysis.cutoffs import choose, cutoffs_of
from reportgen.analysis.sample import Sample
from reportgen.config import Config
from reportgen.config.monitor import Monitor
from reportgen.core.cases import Day
from reportgen.core.errors import InputError
from reportgen.core.estimate import exact
from reportgen.data.readers.paths import public_name
from reportgen.metrics.confusion import Confusion
from reportgen.metrics.decisions import positive_rate
from reportgen.monitoring import calendar, limits, measuring, variation
from reportgen.monitoring.figures import TOO_FEW
from reportgen.monitoring.slices import Timeline
from reportgen.results.cutoffs import Choice
from reportgen.results.history import Baseline, History, model_of
from reportgen.results.serialization import digest

_DAYS_IN_BASELINE = 28
_FAR_FROM_STATED = 3
"""With a baseline from elsewhere, a new positive rate is news, so only data this far off is taken for a sample."""


def identity(config: Config, settings: Monitor) -> dict[str, str]:
    """In words, whatever would make figures from before and after a change unlike each other.

    While `reading` stays the same, a period can still be computed with the cutoffs of an earlier baseline.
    """

    def text(values: dict[str, object]) -> str:
        return ", ".join(f"{key} {value}" for key, value in values.items() if value not in (None, [], {}))

    cutoff, asked = config.models[config.reviewed].cutoff, settings.baseline
    columns = {
        name: model.model_dump(exclude={"cutoff"}, exclude_defaults=True) for name, model in config.models.items()
    }
    others = {name: other.model_dump(exclude_defaults=True) for name, other in list(config.models.items())[1:]}
    outcome = config.outcome.model_dump(exclude_defaults=True) if config.outcome else {}
    basis: dict[str, object] = asked.model_dump(by_alias=True) if asked else {"the first": "period"}
    if asked and asked.dataset:
        source = config.datasets[asked.dataset]
        basis["in"] = public_name(config.origin, source.path) if source.path else source.table
        basis["query"] = source.query and digest(source.query)[:8]
    watched: dict[str, object] = {
        "features": sorted(settings.features),
        "groups": sorted(config.group_columns),
        "other models": others,
    }
    declared = {
        name: config.features[name].model_dump(exclude_defaults=True)
        for name in settings.features
        if name in config.features
    }
    watched["bands"] = {name: bands for name, bands in declared.items() if bands}
    return {
        "reading": digest([columns, outcome])[:16],
        "model": text({"name": config.reviewed, "version": config.about.version, **columns[config.reviewed]}),
        "cutoff": f"{cutoff.at:.15g}" if cutoff.at is not None else text(cutoff.model_dump()) or "chosen by default",
        "baseline": text(basis),
        "outcome": text(outcome),
        "columns": text(watched | config.columns.model_dump(exclude={"id", "grade"})),
    }


def of_dataset(config: Config, settings: Monitor, sample: Sample, timeline: Timeline | None) -> Baseline:
    account = sample.source.account
    excluded = account.excluded
    days = Day(
        account.read - excluded.get("filtered", 0), excluded.get("blank_score", 0), excluded.get("blank_outcome", 0)
    )
    features = spread.Features(sample.source, config.settings.smallest_level, config.features)
    baseline = _measured(config, settings, sample, sample, features, None, (days, days))
    is_sampled = timeline is not None and _is_sampled(timeline, list(timeline.days), _FAR_FROM_STATED)
    dataset = settings.baseline.dataset if settings.baseline else None
    baseline = replace(baseline, kind="dataset", dataset=dataset, account=account, is_sampled=is_sampled)
    if is_sampled or not (baseline.result and baseline.result.corrected):
        return baseline
    # Monitored cases come at the real positive rate, so they are compared with the corrected flags and no others.
    return replace(baseline, figures=baseline.figures | baseline.result.corrected, scored=None, mix={})


def of_periods(
    config: Config, settings: Monitor, reported: str, timeline: Timeline | None, history: History
) -> Baseline:
    """From the periods up to the reported one. For typed figures, the first period shows how scores were spread."""
    sizes = {name: timeline.scored_cases(name) for name in timeline.days} if timeline else {}
    periods = _periods(config, settings, reported, {name: size for name, size in sizes.items() if size}, history)
    present = [name for name in periods if name <= reported and sizes.get(name)]
    if not timeline or not present:
        text = f"has no rows up to {reported}. Check its dates, or choose a baseline that has some."
        raise InputError(config.origin.problem(("monitor", "baseline"), text))

    mature = [name for name in present if calendar.is_mature(name, reported, settings.outcome_delay)]
    is_typed = bool(settings.baseline and settings.baseline.figures)
    is_sampled = _is_sampled(timeline, mature, _FAR_FROM_STATED if is_typed else 1 + settings.material.positive_rate)
    timeline = timeline if is_sampled else timeline.uncorrected()
    scored = timeline.sample(present)
    judged = scored if mature == present else timeline.sample(mature)
    days = timeline.total(present), timeline.total(mature)
    baseline = _measured(config, settings, scored, judged, timeline.features, present, days)
    baseline = replace(baseline, is_sampled=is_sampled, days=len(timeline.days_in(present)))
    baseline = replace(baseline, day_variance=variation.between_days(timeline, baseline, present))
    if baseline.result is None:
        return replace(baseline, kind="figures", periods=present)
    complete = is_complete(settings, periods, reported)
    known = all(total.blank_outcome <= total.read / 2 for total in (timeline.total([name]) for name in present))
    return replace(
        baseline,
        periods=present if complete else periods,
        frozen=complete and known and baseline.result.verdict not in TOO_FEW,
        daily_rows=[timeline.cases_per_day(name) for name in present],
    )


def _periods(config: Config, settings: Monitor, reported: str, sizes: dict[str, int], history: History) -> list[str]:
    """Those that the config names. A new version that did not score them starts from its own first period."""
    model, asked = model_of(identity(config, settings)), settings.baseline
    recorded = {name: record.rows for name, record in history.periods.items()}
    earlier = [name for name, record in history.periods.items() if history.baseline_of(record).model != model]
    last_of_earlier = max((name for name in earlier if name < reported), default="")

    def gone(periods: list[str]) -> list[str]:
        return [name for name in periods if name <= reported and sizes.get(name, 0) < recorded.get(name, 0) / 2]

    periods = []
    if asked and asked.start and asked.to:
        periods = calendar.between(calendar.span(asked.start)[0], calendar.span(asked.to)[1], settings.period)
    if not periods or (periods[-1] <= last_of_earlier and gone(periods)):
        periods = _first_periods(
            {name: rows for name, rows in (recorded | sizes).items() if name > last_of_earlier}, settings
        )
    if lost := gone(periods):
        text = (
            f"has to be worked out again, but the data for {lost[0]} is gone. Restore it, or choose another baseline."
        )
        raise InputError(config.origin.problem(("monitor", "baseline"), text))
    return periods


def _first_periods(sizes: dict[str, int], settings: Monitor) -> list[str]:
    """A few rows with mistyped dates are not the first period, and one day is too little for a baseline."""
    first = sorted(name for name, rows in sizes.items() if rows >= statistics.median_high(sizes.values()) / 10)[:1]
    if not first or settings.period != "day" or (settings.baseline and settings.baseline.figures):
        return first
    start = calendar.span(first[0])[0]
    return calendar.between(start, start + timedelta(_DAYS_IN_BASELINE - 1), "day")


def _is_sampled(timeline: Timeline, periods: list[str], factor: float) -> bool:
    """Whether these periods' positive rate is clearly further than a factor from the stated one."""
    config = timeline.config
    stated = config.volume.positive_rate if config.volume else None
    if stated is None:
        return False
    tally = timeline.sample(periods).tally(config.reviewed)
    rate = positive_rate(Confusion.at(tally, 0))
    low, high = limits.of_share(stated, factor - 1)
    return tally.has_both_classes and (rate.above(high) or rate.below(low))


def is_complete(settings: Monitor, periods: list[str], reported: str) -> bool:
    """Whether all of a baseline's outcomes were due by the end of the reported period."""
    return calendar.is_mature(periods[-1], reported, settings.outcome_delay)


def _measured(
    config: Config,
    settings: Monitor,
    scored: Sample,
    judged: Sample,
    features: spread.Features,
    periods: list[str] | None,
    days: tuple[Day, Day],
) -> Baseline:
    """`judged` is the part of `scored` whose outcomes are due, and `days` counts the cases of each."""
    typed, choices = settings.baseline.figures if settings.baseline else {}, _choices(config, judged)
    cutoffs = cutoffs_of(config, choices)
    results = None if typed else measuring.with_outcomes(judged, cutoffs)
    result = results.models[config.reviewed] if results else None
    decisions = measuring.without_outcomes(scored, cutoffs)
    figures = {key: result.at_stated_rate(key) for key in result.metrics} if result else {}
    bands = {column: banded for column in settings.features if (banded := features.bands(column, periods))}
    scores = None
    if config.models[config.reviewed].score:
        is_exact = scored.source.auc_error(config.reviewed) == 0
        scores = spread.own_score_bands(measuring.everyone(scored, cutoffs), config.settings.smallest_level, is_exact)
    return Baseline(
        identity=identity(config, settings),
        kind="range",
        dataset=None,
        periods=[],
        frozen=True,
        choices=choices,
        figures=figures | decisions.metrics | {key: exact(value) for key, value in typed.items()},
        results=results,
        rows=days[0].read,
        daily_rows=[],
        scores=scores,
        features=bands,
        missing=measuring.missing(days[0], None if typed else days[1], bands),
        scored=decisions,
        mix=measuring.mix(scored, cutoffs),
    )


def _choices(config: Config, judged: Sample) -> dict[str, Choice]:
    """A cutoff that is not given is chosen on the baseline, once."""
    choices = {}
    for name, model in config.models.items() if config.has_cutoff else ():
        if model.cutoff.at is not None:
            choices[name] = Choice(model.cutoff.at, "fixed")
        elif model.score:
            choices[name] = choose(model.cutoff, judged.tally(name), judged.config.volume, "the baseline")
            if choices[name].rule == "impossible" or choices[name].unmet:
                text = "cannot be chosen as asked on the baseline's known outcomes. Give a number, such as cutoff: 0.2."
                raise InputError(config.origin.problem(("models", name, "cutoff"), text))
    return choices
